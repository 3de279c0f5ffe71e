import pytest

from cre_tests.support.sample import sample_project
from pytest_airlock import Workbench


@pytest.fixture(scope="session")
def sample(anvil):
    return Workbench(anvil, sample_project())


@pytest.fixture
def token(sample):
    return sample.deploy("Token", 1000)


@pytest.fixture
def shop(sample):
    return sample.deploy("Shop")
