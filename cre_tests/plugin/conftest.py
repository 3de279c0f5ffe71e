import pytest

from pytest_airlock.toolchain.cache import cache_root


@pytest.fixture
def _shared_cache(monkeypatch):
    monkeypatch.setenv("AIRLOCK_CACHE_DIR", str(cache_root()))


@pytest.fixture
def pytester(_shared_cache, pytester):
    """pytester moves HOME, and every tool would be installed again."""
    pytester.makeini("[pytest]")
    return pytester
