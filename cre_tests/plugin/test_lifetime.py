import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pytest_airlock import Anvil

HEAVY = "web3 eth_abi eth_utils eth_account pydantic yaml rich typer pexpect hypothesis orjson solcx urllib3"


def test_the_idle_plugin_starts_and_imports_nothing(pytester):
    pytester.makepyfile(
        watcher="""
        import sys
        started = []
        STARTS = ("subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "socket.connect")
        sys.addaudithook(lambda event, _: started.append(event) if event in STARTS else None)
        """,
        test_idle=f"""
        import sys, watcher
        def test_it():
            assert "pytest_airlock.plugin" in sys.modules
            assert not watcher.started
            assert not set("{HEAVY} pytest_airlock.chain pytest_airlock.judge".split()) & set(sys.modules)
        """,
    )
    pytester.runpytest_subprocess("-p", "watcher", "-W", "error").assert_outcomes(passed=1)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_no_anvil_outlives_pytest(pytester, ending):
    pytester.makepyfile("""
        import signal
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # as under nohup
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def test_it(anvil):
            print("\\nanvil", anvil.pid, anvil.rpc._path.parent, flush=True)
            while True:
                anvil.send(anvil.accounts[1])
    """)
    with subprocess.Popen([sys.executable, "-m", "pytest", "-s"], stdout=subprocess.PIPE, text=True) as run:
        _, pid, folder = next(line for line in run.stdout if line.startswith("anvil ")).split()
        os.kill(run.pid, ending)
        try:
            run.communicate(timeout=60)
        finally:
            run.kill()
    deadline = time.monotonic() + 20
    while is_running(pid):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    Anvil().close()  # which removes what a killed run left
    assert not Path(folder).exists()


def resident_megabytes(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


@pytest.mark.soak
def test_100_000_isolated_cycles_on_a_loaded_machine():
    from cre_tests.support.sample import sample_project
    from pytest_airlock import Workbench

    load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())]
    try:
        with Anvil() as chain:
            token = Workbench(chain, sample_project()).deploy("Token", 1000)
            alice, bob = chain.accounts[:2]
            start, memory = chain.rpc.call("anvil_nodeInfo"), []
            for cycle in range(100_000):
                with chain.isolated():
                    token.transfer(bob, amount := 1 + cycle % 1000)
                    assert (token.balanceOf(alice), token.balanceOf(bob)) == (1000 - amount, amount)
                if cycle % 10_000 == 9_999:
                    memory.append((resident_megabytes(os.getpid()), resident_megabytes(chain.pid)))
            assert chain.rpc.call("anvil_nodeInfo") == start
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert all(last - first < 8 for first, last in zip(memory[0], memory[-1], strict=True)), memory


@pytest.mark.soak
def test_the_plugin_works_beside_apes(pytester):
    venv = pytester.path / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", "eth-ape==0.8.*", Path(__file__).parents[2]], check=True)
    pytester.makepyfile("""
        import pytest

        @pytest.mark.parametrize("_", range(2))
        def test_both(accounts, chain, anvil, w3, _):
            accounts[0].transfer(accounts[1], 1)
            w3.eth.send_transaction({"to": anvil.accounts[1], "value": 1})
            assert (chain.blocks.height, anvil.block_number) == (1, 1)
    """)
    pytester.run(venv / "bin/pytest").assert_outcomes(passed=2)
