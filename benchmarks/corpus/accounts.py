"""The corpus's accounts. Their keys are hashes of public words, so they must never hold anything of value."""

from eth_keys.datatypes import PrivateKey

from pytest_airlock.chain.primitives import keccak

KEYS: dict[str, PrivateKey] = {}


def account(label: str) -> str:
    key = PrivateKey(keccak(f"corpus/{label}".encode()))
    address: str = key.public_key.to_checksum_address()
    KEYS[address] = key
    return address


# Source code can name these, so they do not follow the seed.
MALLORY, TREASURY, VICTIM = account("mallory"), account("treasury"), account("victim")
NAMED_IN_SOURCE = {"MALLORY": MALLORY, "TREASURY": TREASURY, "VICTIM": VICTIM}
