import sys
from contextlib import ExitStack

import pytest

from cre_tests.support.provider import StandInProvider


@pytest.fixture
def stand_in():
    """`stand_in(anvil, latency=0.1, ...)` gives a StandInProvider that is closed after the test."""
    with ExitStack() as providers:
        yield lambda anvil, **settings: providers.enter_context(StandInProvider(anvil, **settings))


@pytest.fixture
def high_recursion_limit():
    """As it is once anything has imported py_ecc."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(100_000)
    yield
    sys.setrecursionlimit(limit)
