"""The scenarios that choose their own depth."""

from pytest_airlock.demo.conftest import *  # noqa: F403
from pytest_airlock.demo.test_depth import *  # noqa: F403
