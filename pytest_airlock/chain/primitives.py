"""Hashes, addresses and hex. Cheap to import, unlike eth-utils."""

import re
from functools import lru_cache

from Crypto.Hash import keccak as _keccak

from pytest_airlock.errors import InputError

ZERO_ADDRESS = "0x" + "0" * 40
BLOCK_HASH_HISTORY = "0x0000F90827F1C53a10cb7A02335B175320002935"
"""EIP-2935's contract. Each new block writes to it."""


def keccak(data: bytes) -> bytes:
    return _keccak.new(digest_bits=256, data=data).digest()


@lru_cache(maxsize=4096)
def selector(signature: str) -> bytes:
    return keccak(signature.encode())[:4]


@lru_cache(maxsize=4096)
def to_address(value: str | int | bytes) -> str:
    """The checksummed form. Every address that crosses a module's edge has it, so addresses compare with ==."""
    if isinstance(value, bytes):
        value = "0x" + value.hex()
    elif isinstance(value, int):
        value = f"0x{value:040x}"
    if not isinstance(value, str) or not re.fullmatch(r"0[xX][0-9a-fA-F]{40}", value):
        raise InputError(f"{str(value)[:80]!r} is not an address. Give 0x and 40 hex digits.")
    digits = value[2:].lower()
    casing = keccak(digits.encode()).hex()
    return "0x" + "".join(digit.upper() if case >= "8" else digit for digit, case in zip(digits, casing, strict=False))


def to_hex(data: bytes) -> str:
    return "0x" + data.hex()


def from_hex(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def word(value: int | str) -> bytes:
    """A number or an address as 32 bytes."""
    return (int(value, 16) if isinstance(value, str) else value).to_bytes(32)
