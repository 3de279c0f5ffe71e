import sys
from dataclasses import dataclass

import pytest

from cre_tests.oracle.world import World
from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.cli import main


@pytest.fixture(scope="session")
def oracle_world():
    with Anvil(history=1000) as chain:
        yield World.deploy(chain)


@pytest.fixture
def world(oracle_world):
    with oracle_world.chain.isolated():
        yield oracle_world


@pytest.fixture
def node(world, stand_in):
    """The world as a remote node, which mines each transaction that it is sent."""
    return stand_in(world.chain)


@pytest.fixture
def site(world, node, tmp_path, monkeypatch):
    """An operator's working folder, with keys and a deployment file."""
    world.write_site(tmp_path)
    monkeypatch.chdir(tmp_path)
    for name in ("AIRLOCK_DEPLOYMENT", "AIRLOCK_KEYS", "AIRLOCK_CONFIG", "AIRLOCK_KEY_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AIRLOCK_RPC_URL", node.url)
    return tmp_path


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def command(site, world, monkeypatch, capsys):
    """Runs `airlock ...` in this process, and checks that it shows no secret."""

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["airlock", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        ran = Ran(ended.value.code or 0, *capsys.readouterr())
        world.assert_no_secret_in(ran.out + ran.err)
        assert ran.code == expect, ran
        return ran

    return run
