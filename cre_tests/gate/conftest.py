import pytest

from cre_tests.gate.world import CASES
from pytest_airlock.chain.anvil import Anvil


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
