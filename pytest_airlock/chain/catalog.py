"""Names for the bytes that a chain gives back: errors, events, calls and addresses."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pytest_airlock.chain import abi
from pytest_airlock.chain.primitives import keccak, to_hex
from pytest_airlock.chain.values import Struct, decode_values, struct
from pytest_airlock.toolchain.artifacts import Abi

_BUILT_IN_ERRORS: Abi = [
    {"type": "error", "name": "Error", "inputs": [{"name": "reason", "type": "string"}]},
    {"type": "error", "name": "Panic", "inputs": [{"name": "code", "type": "uint256"}]},
]
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Decoded:
    entry: abi.Entry
    arguments: Struct

    @property
    def name(self) -> str:
        return str(self.entry["name"])


class Catalog:
    """Every ABI that was used on one chain. They are indexed on the first look-up, which most tests never make."""

    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        """Address to the name that traces show for it."""
        self._unread: dict[int, Abi] = {id(_BUILT_IN_ERRORS): _BUILT_IN_ERRORS}
        self._sources: list[Callable[[], Iterable[Abi]]] = []
        self._entries: dict[tuple[str, bytes], list[abi.Entry]] = {}

    def learn(self, entries: Abi) -> None:
        self._unread[id(entries)] = entries

    def fall_back_on(self, source: Callable[[], Iterable[Abi]]) -> None:
        """`source` is asked once, when the known ABIs first fail to explain something."""
        if source not in self._sources:
            self._sources.append(source)

    def error(self, data: bytes) -> Decoded | None:
        return self._find("error", data[:4], lambda entry: decode_values(entry["inputs"], data[4:]))

    def function(self, data: bytes) -> Decoded | None:
        return self._find("function", data[:4], lambda entry: decode_values(entry["inputs"], data[4:]))

    def event(self, topics: Sequence[bytes], data: bytes) -> Decoded | None:
        return self._find("event", topics[0], lambda entry: _event_values(entry, topics[1:], data)) if topics else None

    def show(self, value: Any) -> str:
        """One printable line, whatever a contract put in the value."""
        if isinstance(value, Decoded):
            return value.name + self.show(value.arguments)
        if isinstance(value, Struct):
            pairs = zip(value._fields, map(self.show, value), strict=True)
            return f"({', '.join(f'{name}={text}' if name else text for name, text in pairs)})"
        if isinstance(value, list):
            text = f"[{', '.join(map(self.show, value[:_LONGEST_VALUE]))}]"
        elif isinstance(value, str) and len(value) == 42 and value.startswith("0x") and value.isalnum():
            text = self.labels.get(value, value)
        else:
            text = to_hex(value[:_LONGEST_VALUE]) if isinstance(value, bytes) else repr(value)
        return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."

    def _find(self, kind: str, key: bytes, decode: Callable[[abi.Entry], Struct]) -> Decoded | None:
        while len(key) >= 4:
            self._index()
            for entry in self._entries.get((kind, key), ()):
                with suppress(ValueError):
                    return Decoded(entry, decode(entry))
            if not self._sources:
                break
            for entries in self._sources.pop()():
                self.learn(entries)
        return None

    def _index(self) -> None:
        while self._unread:
            for entry in self._unread.popitem()[1]:
                if entry.get("type") in ("function", "error", "event"):
                    digest = keccak(abi.signature_of(entry).encode())
                    key = entry["type"], digest if entry["type"] == "event" else digest[:4]
                    if entry not in (known := self._entries.setdefault(key, [])):
                        known.append(entry)


def _event_values(entry: abi.Entry, topics: Sequence[bytes], data: bytes) -> Struct:
    inputs = entry["inputs"]
    # ERC-20's and ERC-721's Transfer share a signature, and differ only in how many values are indexed.
    indexed = iter(
        [_topic_value(*pair) for pair in zip([item for item in inputs if item.get("indexed")], topics, strict=True)]
    )
    others = iter(decode_values([item for item in inputs if not item.get("indexed")], data))
    return struct(inputs, [next(indexed if item.get("indexed") else others) for item in inputs])


def _topic_value(parameter: abi.Entry, topic: bytes) -> Any:
    only_hashed = parameter["type"] in ("string", "bytes", "tuple") or parameter["type"].endswith("]")
    return topic if only_hashed else decode_values([parameter], topic)[0]
