import json
import re
import sys
from typing import NamedTuple

import pytest

from cre_tests.gate.world import CASES, project
from cre_tests.support.provider import SECRET
from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.cli import main
from pytest_airlock.toolchain.cache import cache_root


@pytest.fixture(scope="session", autouse=True)
def _keep_the_toolchain():
    """pytester moves HOME, and the cache with it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIRLOCK_CACHE_DIR", str(cache_root()))
        yield


@pytest.fixture(scope="session")
def public_chain():
    """Stands in for a public chain."""
    with Anvil() as chain:
        yield chain


@pytest.fixture(scope="session")
def cases(public_chain):
    return {name: build(public_chain) for name, build in CASES.items()}


@pytest.fixture
def world(public_chain, cases):
    with public_chain.isolated():
        yield public_chain


@pytest.fixture
def airlock(monkeypatch, capsys):
    """Runs the command in this process, in the test project unless told otherwise."""

    def run(*arguments, folder=None):
        monkeypatch.chdir(folder or project().root)
        monkeypatch.setattr(sys, "argv", ["airlock", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Run(stopped.value.code, *capsys.readouterr())

    monkeypatch.delenv("AIRLOCK_RPC_URL", raising=False)
    return run


@pytest.fixture
def check(airlock, world, stand_in):
    """`airlock check --json` against the stand-in for a public chain, which must come to no harm."""

    def run(proxy, candidate, *options, provider=None):
        provider = provider or stand_in(world)
        ran = airlock(
            "check", "--rpc-url", provider.url, "--proxy", proxy, "--candidate", candidate, "--json", *options
        )
        assert not [
            method for method in provider.methods if re.match(r"eth_send|anvil_(?!nodeInfo|metadata)|evm_", method)
        ]
        assert SECRET not in ran.out + ran.err
        return ran

    return run


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)
