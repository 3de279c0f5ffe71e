import pytest


@pytest.fixture(scope="session")
def foundry_project():
    """The demo uses its own contracts, even inside a project that has others of the same names."""
    return None
