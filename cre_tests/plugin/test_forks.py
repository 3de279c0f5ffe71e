import re
import shutil
import subprocess
import sys

import pytest

from cre_tests.support.provider import SECRET
from cre_tests.support.sample import copy_sample
from pytest_airlock import Anvil

PLACE = "0x" + "12" * 20


@pytest.fixture
def sepolia(stand_in, monkeypatch):
    with Anvil(chain_id=11155111) as chain:
        chain.mine(2)
        chain.set_balance(PLACE, 42)
        provider = stand_in(chain)
        monkeypatch.setenv("SEPOLIA_RPC_URL", provider.url)
        yield provider


def test_the_suite_runs_on_a_named_fork(pytester, sepolia):
    pytester.makepyfile(f"""
        def test_sees_the_upstream(w3):
            assert (w3.eth.chain_id, w3.eth.get_balance("{PLACE}")) == (11155111, 42)
        def test_fails(anvil, airlock_fork, w3):
            assert airlock_fork is anvil
    """)
    result = pytester.runpytest_subprocess("--fork", "sepolia", "--showlocals")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["airlock: fork of sepolia (chain id 11155111) at block 2"])
    assert SECRET not in result.stdout.str()


def test_a_bad_fork_stops_the_run(pytester, sepolia, monkeypatch):
    pytester.makepyfile("def test_it(anvil): pass")
    monkeypatch.setenv("MAINNET_RPC_URL", sepolia.url)

    def refusal(*options):
        result = pytester.runpytest_subprocess(*options)
        assert result.ret == pytest.ExitCode.USAGE_ERROR
        assert SECRET not in result.stdout.str() + result.stderr.str()
        return result.stderr.str()

    assert "mainnet has chain id 1" in refusal("--fork", "mainnet")
    assert "needs --fork" in refusal("--fork-block", "1")
    sepolia.close()
    assert "did not answer" in refusal("--fork", sepolia.url)


def test_markers_choose_the_fork_with_one_anvil_for_each(pytester, sepolia):
    pytester.makepyfile("""
        import pytest
        pytestmark = pytest.mark.fork("sepolia")
        pids = {}

        @pytest.fixture(scope="session")
        def start(anvil):
            anvil.mine()
            assert pids.setdefault(anvil.fork, anvil.pid) == anvil.pid
            return anvil.block_number - 1

        def test_module(start): assert start == 2
        @pytest.mark.fork("sepolia", block=1)
        def test_older(start): assert start == 1
        @pytest.mark.fork(None)
        def test_fresh(start, anvil): assert (start, anvil.fork) == (0, None)
        @pytest.mark.fork("nowhere")
        def test_unknown(start): pass
        @pytest.mark.fork(block=1)
        def test_malformed(start): pass
        def test_back(start): assert (start, len(set(pids.values()))) == (2, 3)
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=4, errors=2)
    result.stdout.fnmatch_lines(["No endpoint is known for nowhere*", "Write @pytest.mark.fork*", "*at block 1"])


@pytest.fixture
def remote_worker(pytester):
    """An execnet socket server on loopback. It has no endpoint of its own to resolve."""
    serve = (
        "from execnet.script.socketserver import *; import os, execnet; os.environ['SEPOLIA_RPC_URL'] = 'http://';"
        "listener = bind_and_listen(('127.0.0.1', 0), execnet.gateway_base.get_execmodel('thread'));"
        "import execnet.script.socketserver as module; module.execmodel = execnet.gateway_base.get_execmodel('thread');"
        "print('port', listener.getsockname()[1], flush=True); startserver(listener)"
    )
    with subprocess.Popen([sys.executable, "-c", serve], stdout=subprocess.PIPE, text=True) as server:
        yield "socket=127.0.0.1:" + next(line for line in server.stdout if line.startswith("port")).split()[1]
        server.kill()


def test_workers_share_one_block_one_build_and_one_table(pytester, sepolia, remote_worker, tmp_path):
    copy_sample(pytester.path)
    (pytester.path / "src/New.sol").write_text("contract New {}")
    sepolia.before = lambda method, _: sepolia.anvil.mine() if method == "eth_chainId" else None
    pytester.makepyfile("""
        import pytest
        from pytest_airlock import Depth, Verdict
        from pytest_airlock.plugin.summary import record
        from pytest_airlock.report.entry import Entry

        @pytest.mark.fork("sepolia")
        def test_it(request, anvil, foundry):
            foundry.deploy("New")
            record(request, Entry(Verdict(rule=None, depth=Depth.BOUNDED), f"block{anvil.fork.block}-pid{anvil.pid}"))
    """)
    remote = f"{remote_worker}//chdir={shutil.copytree(pytester.path, tmp_path / 'remote')}"
    result = pytester.runpytest_subprocess("--dist", "each", "--tx", "2*popen", "--tx", remote, timeout=120)
    result.assert_outcomes(passed=3)
    blocks, pids = zip(*re.findall(r"block(\d+)-pid(\d+)", result.stdout.str()), strict=True)
    assert (len(set(blocks)), len(set(pids)), sepolia.methods.count("eth_chainId")) == (1, 3, 1)
