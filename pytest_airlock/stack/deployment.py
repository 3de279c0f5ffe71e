"""The deployment file: one flat JSON object, in the shape that the original Upgrade Airlock writes."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import orjson

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.errors import InputError

IMPLEMENTATIONS = ("v1", "v2", "evilMint", "evilOwner", "evilFee", "evilBaseFee", "evilDrain")

_NUMBERS = {"chainId": "chain_id", "startBlock": "start_block", "delayBlocks": "delay_blocks"}
_ADDRESSES = {
    "airlockAdmin": "airlock_admin",
    "receiver": "receiver",
    "proxy": "proxy",
    "proxyAdmin": "proxy_admin",
    "owner": "owner",
    "approver": "approver",
    "attester": "attester",
    "emergencyGuardian": "emergency_guardian",
    "forwarder": "forwarder",
    "paused": "paused_impl",
}
_REQUIRED = ("chainId", "startBlock", "airlockAdmin", "receiver")
_MAX_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Deployment:
    """What was true at deployment. Keys, the delay and the paused implementation can change since: ask the chain."""

    chain_id: int
    start_block: int
    """The head just before the first transaction of the deployment."""
    airlock_admin: str
    receiver: str
    proxy: str | None = None
    proxy_admin: str | None = None
    owner: str | None = None
    approver: str | None = None
    attester: str | None = None
    emergency_guardian: str | None = None
    forwarder: str | None = None
    paused_impl: str | None = None
    delay_blocks: int | None = None
    holders: tuple[str, ...] = ()
    implementations: Mapping[str, str] = field(default_factory=dict)
    """By their keys in the file. `v1` is what the proxy ran at deployment; only the demo has the others."""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open(encoding="utf-8-sig") as stream:
                text = stream.read(_MAX_CHARACTERS + 1)
            if len(text) > _MAX_CHARACTERS:
                raise InputError("It is larger than 1 MB.")
            return cls.parse(orjson.loads(text))
        except FileNotFoundError:
            raise InputError(f"{path} does not exist. Give the file that `airlock deploy` wrote.") from None
        except (OSError, ValueError) as error:
            raise InputError(f"{path} cannot be read as UTF-8 JSON: {error}") from None
        except InputError as error:
            raise InputError(f"{path} is not a deployment file. {error}") from None

    @classmethod
    def parse(cls, document: object) -> Self:
        """Unknown keys are ignored, so that a file from a later release still opens."""
        if not isinstance(document, dict):
            raise InputError("It must hold one JSON object.")
        given = {key: value for key, value in document.items() if value is not None}
        if missing := [key for key in _REQUIRED if key not in given]:
            raise InputError(f"It lacks {', '.join(missing)}.")
        holders = given.get("holders", [])
        if not isinstance(holders, list):
            raise InputError("holders must be a list of addresses.")

        fields: dict[str, Any] = {name: _number(key, given[key]) for key, name in _NUMBERS.items() if key in given}
        fields |= {name: _address(key, given[key]) for key, name in _ADDRESSES.items() if key in given}
        return cls(
            **fields,
            holders=tuple(_address("holders", holder) for holder in holders),
            implementations={key: _address(key, given[key]) for key in IMPLEMENTATIONS if key in given},
        )

    def to_json(self) -> str:
        named = {key: getattr(self, name) for key, name in (_NUMBERS | _ADDRESSES).items()}
        document = {**named, **self.implementations, "holders": self.holders}
        present = {key: value for key, value in document.items() if value is not None}
        return json.dumps(present, indent=2, sort_keys=True) + "\n"

    def write(self, path: Path, *, overwrite: bool = False) -> None:
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists. Move it away, or name another file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        partial.write_text(self.to_json(), encoding="utf-8")
        partial.replace(path)


def _number(key: str, value: object) -> int:
    if type(value) is not int or not 0 <= value < 2**64:
        raise InputError(f"{key} must be a whole number, without quotes.")
    return value


def _address(key: str, value: object) -> str:
    try:
        return to_address(str(value))
    except InputError:
        # The value is left out: it may be a private key pasted in by mistake.
        raise InputError(f"{key} is not an address. Give 0x and 40 hex digits, in quotes.") from None
