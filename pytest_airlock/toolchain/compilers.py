"""Gives forge the solc that a project asks for."""

import re
import subprocess
from collections.abc import Callable

from pytest_airlock.toolchain import tools

Run = subprocess.CompletedProcess[str]


def version_key(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def run_with_compilers(pinned: str | None, run: Callable[[dict[str, str]], Run]) -> Run:
    """`pinned` is the project's `solc` setting: a version, a path or nothing. `run` takes environment variables."""
    if pinned and not re.fullmatch(r"\d+\.\d+\.\d+", pinned):
        return run({})
    return run({"FOUNDRY_SOLC": str(tools.solc(pinned))})
