"""The scenarios that ship in the package, with the oracle at each depth."""

import pytest

from pytest_airlock.demo.conftest import *  # noqa: F403
from pytest_airlock.demo.test_exploits import *  # noqa: F403
from pytest_airlock.demo.test_verdicts import *  # noqa: F403


@pytest.fixture(params=["full", "bounded"])
def airlock_settings(request):
    return {"depth": request.param}
