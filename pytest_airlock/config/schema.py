"""What airlock.yaml may hold. docs/config.md explains each key."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.config.oracle import OracleConfig
from pytest_airlock.config.values import MAX_HOLDERS, parse_block, parse_depth, parse_opcode
from pytest_airlock.errors import InputError
from pytest_airlock.judge.verdict import Depth, Rule
from pytest_airlock.stack.arguments import parse_hex

VERSION = 1
MAX_UPGRADES = 1_000

_Item = TypeVar("_Item")


class Mistake(ValueError):
    """A problem that is best shown at one key of the section being checked."""

    def __init__(self, problem: str, *location: str | int) -> None:
        super().__init__(problem)
        self.location = location


def _parsed_by(parse: Callable[[str], Any]) -> PlainValidator:
    def validate(value: Any) -> Any:
        if not isinstance(value, str):
            raise ValueError("give one value here.")
        try:
            return parse(value.strip())
        except InputError as error:
            raise ValueError(str(error)) from None

    return PlainValidator(validate)


def _version(text: str) -> int:
    if text != str(VERSION):
        raise InputError(f"this release reads version {VERSION}. Upgrade pytest-airlock to read {text[:20]!r}.")
    return VERSION


def _culprit(text: str) -> str:
    if not re.fullmatch(r"0[xX][0-9a-fA-F]{8}|[A-Za-z_$][\w$]*(\([\w,()\[\] ]*\))?", text):
        raise InputError(f"{text[:80]!r} is not one function. Give a name, a signature or a 4-byte selector.")
    return text.lower() if text[:2].lower() == "0x" else text.replace(" ", "")


_Text = Annotated[str, Field(min_length=1)]
_Address = Annotated[str, _parsed_by(to_address)]
_Block = Annotated[int, _parsed_by(parse_block)]
_Many = Annotated[tuple[_Item, ...], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        """An unknown key is an error. A known one with no value counts as left out."""
        if not isinstance(given, dict):
            raise ValueError(f"expected keys here, such as `{list(cls.model_fields)[1]}: ...`.")
        for key in given:
            if key not in cls.model_fields:
                close = get_close_matches(key[:60].lower(), list(cls.model_fields), n=1)
                hint = f"Did you mean `{close[0]}`?" if close else f"The keys here are {', '.join(cls.model_fields)}."
                raise Mistake(f"unknown key. {hint}", key)
        return {key: value for key, value in given.items() if value is not None}


class WaiverConfig(_Section):
    rule: Annotated[Rule, _parsed_by(Rule.parse)]
    reason: _Text
    function: Annotated[str, _parsed_by(_culprit)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _stay_narrow(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("function", "") is None:
            raise Mistake("has no value. Name the function, or remove the key to waive the whole rule.", "function")
        return given


class UpgradeConfig(_Section):
    name: _Text | None = None
    candidate: _Text
    proxy: _Text | None = None
    script: _Text | None = None
    fork: _Text | None = Field(None, repr=False)
    block: _Block | None = None
    constructor_args: _Many[Any] = ()
    libraries: dict[str, _Address] = {}
    call: _Text | None = None
    call_args: _Many[Any] = ()
    data: Annotated[bytes, _parsed_by(parse_hex)] = b""
    upgrader: _Address | None = None
    holders: _Many[_Address] = Field((), max_length=MAX_HOLDERS)
    depth: Annotated[Depth, _parsed_by(parse_depth)] = Depth.FULL
    allowed_opcodes: _Many[Annotated[str, _parsed_by(parse_opcode)]] = ()
    waivers: _Many[WaiverConfig] = ()
    invariants: _Many[_Text] = ()
    acknowledge_skipped_rules: bool = False

    @property
    def test_name(self) -> str:
        return self.name or re.split(r"[:/]", self.candidate.removesuffix(".json"))[-1]

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not self.proxy and not self.script:
            raise Mistake("is missing. Give the proxy's address, or a `script` that deploys it.", "proxy")
        for key, value in (("proxy", self.proxy), ("candidate", self.candidate)):
            if value and (value.lower().startswith("0x") or (key == "proxy" and not self.script)):
                try:
                    to_address(value)
                except InputError as error:
                    raise Mistake(str(error), key) from None
        if self.call and self.data:
            raise Mistake("give the upgrade's calldata as `call` or as `data`, not both.", "data")
        if self.call_args and not self.call:
            raise Mistake("these need a `call` to go to.", "call_args")
        if self.script and self.block is not None and not self.fork:
            raise Mistake("a script runs on a fresh chain, unless this upgrade has its own `fork`.", "block")
        if self.invariants and self.depth is Depth.BOUNDED:
            raise Mistake("these are checked only at depth full. Use that depth, or remove them.", "invariants")
        return self


class Settings(_Section):
    version: Annotated[int, _parsed_by(_version)] = VERSION
    upgrades: _Many[UpgradeConfig] = Field((), max_length=MAX_UPGRADES)
    fork: _Text | None = Field(None, repr=False)
    block: _Block | None = None
    oracle: OracleConfig = OracleConfig.model_validate({})

    @model_validator(mode="after")
    def _check_upgrades(self) -> Self:
        names: set[str] = set()
        for index, upgrade in enumerate(self.upgrades):
            if upgrade.test_name in names:
                problem = f"two upgrades are called {upgrade.test_name}. Give each its own `name`."
                raise Mistake(problem, "upgrades", index, "name")
            names.add(upgrade.test_name)
        return self
