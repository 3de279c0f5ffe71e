"""The small Foundry project that the chain's tests deploy from."""

import shutil
from functools import cache
from pathlib import Path

from pytest_airlock import Project

ROOT = Path(__file__).parent.parent / "chain/project"


@cache
def sample_project():
    project = Project(ROOT)
    project.build()
    return project


def copy_sample(folder):
    """With its build, so that nothing is compiled again."""
    return shutil.copytree(sample_project().root, folder, dirs_exist_ok=True)
