"""A Foundry project on disk: building it with its own settings, and finding its artifacts."""

import os
import subprocess
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from pytest_airlock.errors import InputError
from pytest_airlock.toolchain import tools
from pytest_airlock.toolchain.artifacts import Artifact


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._built = False

    def forge(self, *arguments: str, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        """Run forge here, with a solc that the project accepts."""
        return self._run(*arguments, env={"FOUNDRY_SOLC": str(tools.solc(self.config.get("solc"))), **(env or {})})

    @cached_property
    def config(self) -> dict[str, Any]:
        shown = self._run("config", "--json", env={})
        if shown.returncode:
            raise InputError(f"forge cannot read {self.root / 'foundry.toml'}:\n{shown.stderr.strip()}")
        config: dict[str, Any] = orjson.loads(shown.stdout)
        return config

    def build(self) -> None:
        if not self._built:
            built = self.forge("build")
            if built.returncode:
                raise InputError(f"`forge build` failed in {self.root}:\n{built.stderr.strip()}")
            self._built = True

    def artifact(self, name: str) -> Artifact:
        """The contract `Name` or `src/File.sol:Name`, built first."""
        self.build()
        source, _, contract = name.rpartition(":")
        found = list((self.root / self.config["out"]).glob(f"**/{Path(source).name or '*'}/{contract}.json"))
        if len(found) != 1:
            raise InputError(f"{len(found)} contracts in {self.root} match {name}. Name one as src/File.sol:Contract.")
        return Artifact.read(found[0])

    def _run(self, *arguments: str, env: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
        command = [str(tools.foundry_tool("forge")), *arguments]
        return subprocess.run(command, cwd=self.root, env={**os.environ, **env}, capture_output=True, text=True)
