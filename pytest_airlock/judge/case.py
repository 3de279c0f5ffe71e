"""What the judge is asked: the upgrade, and the policy to hold it to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from pytest_airlock.judge.verdict import Depth, Waiver


@dataclass(frozen=True)
class Upgrade:
    proxy: str
    candidate: str
    """The new implementation, already deployed."""
    data: bytes = b""
    block: int | None = None
    """For depth `bounded`; the default is the latest. Depth `full` judges the head of a local chain."""
    seed: bytes | None = None
    """Every choice derives from it. The default is the block's hash."""
    baseline: str | None = None
    """While the proxy is paused: the last working implementation, which then counts as the old one."""
    codehash: bytes | None = None
    """When given, other code at `candidate` is R6."""
    upgrader: str | None = None
    """Who can upgrade, for when that cannot be worked out."""
    signatures: Mapping[bytes, str] = field(default_factory=dict)
    """Function signatures by selector. They only make findings readable."""


class StateView(Protocol):
    """The state that a user's invariant looks at. It can only be read."""

    proxy: str
    accounts: tuple[str, ...]
    """Every account that the judge watches."""

    def call(self, signature: str, *arguments: Any, returns: str = "uint256", to: str | None = None) -> Any: ...

    def balance(self, address: str) -> int: ...

    def storage(self, slot: int) -> int: ...


Invariant = Callable[[StateView], bool | None]
"""Fails by returning False or by raising AssertionError."""


@dataclass(frozen=True)
class Approvals:
    """What an airlock's approver has approved for this upgrade."""

    codehash: bool = False
    data: bool = False


@dataclass(frozen=True)
class ProbeLimits:
    """The size of the bounded probes, which must fit a remote provider."""

    max_calls: int = 250
    requests: int = 2
    call_gas: int = 1_000_000
    read_gas: int = 200_000


@dataclass(frozen=True)
class Policy:
    depth: Depth = Depth.FULL
    holders: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    allowed_opcodes: frozenset[str] = frozenset()
    waivers: tuple[Waiver, ...] = ()
    invariants: tuple[Invariant, ...] = ()
    acknowledge_skipped_rules: bool = False
    """Lets a proxy that is no ERC-20 clear without invariants."""
    strict: bool = False
    approvals: Approvals | None = None
    """None where there is no approver, as in the gate: R5 and R8 then do not apply."""
    limits: ProbeLimits = ProbeLimits()
