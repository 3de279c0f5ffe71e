"""A compiled contract, read from a Foundry or Hardhat artifact."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from pytest_airlock.errors import InputError

Abi = list[dict[str, Any]]


@dataclass(frozen=True)
class Artifact:
    name: str
    abi: Abi = field(repr=False)
    creation_code: str = field(repr=False)
    """Hex, which may hold placeholders for libraries."""
    raw: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def read(cls, path: Path) -> "Artifact":
        try:
            raw = orjson.loads(path.read_text(encoding="utf-8-sig"))
            code = raw["bytecode"]
            return cls(
                raw.get("contractName", path.stem), raw["abi"], code if isinstance(code, str) else code["object"], raw
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is not a Foundry or Hardhat artifact ({error!r}). Give a JSON file with `abi` and `bytecode`."
            ) from None
