import subprocess
import sys
from pathlib import Path

import pytest

from pytest_airlock.chain.anvil import Anvil

ROOT = Path(__file__).parents[2]
INSTALLED = Path(sys.executable).with_name("airlock")
SEPOLIA = 11155111


def demo(folder, *options, command=INSTALLED):
    return subprocess.run([command, "demo", *options], cwd=folder, capture_output=True, text=True)


def test_it_runs_from_an_empty_folder_and_leaves_it_empty(tmp_path):
    run = demo(tmp_path, "-k", "EvilDrainImpl", "-q")

    assert run.returncode == 0, run.stdout + run.stderr
    (row,) = [line for line in run.stdout.splitlines() if line.startswith("EvilDrainImpl")]
    assert row.split()[:5] == ["EvilDrainImpl", "VETO", "R3B", "THIRD_PARTY_FUNDS", "rescue(address,address,uint256)"]
    assert row.endswith("execute reverts ProposalVetoed")
    assert not list(tmp_path.iterdir())


def test_it_takes_only_the_forks_url_from_the_project_around_it(tmp_path):
    (tmp_path / "conftest.py").write_text("raise SystemExit('imported')")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    (tmp_path / "src").mkdir()
    (tmp_path / "src/DemoBTCV2.sol").write_text("this does not compile")
    with Anvil(chain_id=SEPOLIA) as upstream:
        upstream.mine(3)
        (tmp_path / "foundry.toml").write_text(f'[rpc_endpoints]\nstand-in = "{upstream.url}"')

        run = demo(tmp_path, "--fork", "stand-in", "-k", "honest_upgrade")

        assert run.returncode == 0, run.stdout + run.stderr
        assert str(SEPOLIA) in run.stdout
        assert upstream.block_number == 3


def test_it_exits_as_pytest_does(tmp_path):
    assert demo(tmp_path, "-k", "no_such_scenario").returncode == pytest.ExitCode.NO_TESTS_COLLECTED


@pytest.mark.soak
def test_it_runs_when_installed_from_a_wheel(tmp_path):
    scripts, empty = tmp_path / "venv/bin", tmp_path / "empty"
    empty.mkdir()
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    subprocess.run([scripts / "pip", "install", "--quiet", *tmp_path.glob("*.whl")], check=True)

    run = demo(empty, command=scripts / "airlock")

    assert run.returncode == 0, run.stdout + run.stderr
    assert "site-packages" in run.stdout
    assert not list(empty.iterdir())
