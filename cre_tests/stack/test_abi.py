import pytest

from pytest_airlock.chain import abi
from pytest_airlock.chain.primitives import keccak, to_hex
from pytest_airlock.stack.build import bundled_artifact
from pytest_airlock.stack.interface import ABI

CONTRACTS = ["AirlockAdmin", "AirlockReceiver"]


def identifier(entry):
    digest = keccak(abi.signature_of(entry).encode())
    return to_hex(digest if entry["type"] == "event" else digest[:4])


def shape(entry):
    return entry["name"], tuple((it["type"], it["name"], it.get("indexed", False)) for it in entry["inputs"])


@pytest.mark.parametrize("contract", CONTRACTS)
def test_the_original_abi_is_a_subset(contract, original):
    ours = {entry["name"]: identifier(entry) for entry in bundled_artifact(contract).abi if "name" in entry}

    assert original[contract].items() <= ours.items()


@pytest.mark.parametrize(
    ("contract", "types"),
    [
        ("AirlockAdmin", "address,address,address,address[],address,address,uint64,address"),
        ("AirlockReceiver", "address,address,address,bytes32,address"),
    ],
)
def test_the_constructors_are_the_originals(contract, types):
    (constructor,) = [entry for entry in bundled_artifact(contract).abi if entry["type"] == "constructor"]

    assert ",".join(map(abi.type_of, constructor["inputs"])) == types


@pytest.mark.parametrize("contract", CONTRACTS)
def test_python_spells_every_event_and_error_as_the_contracts_do(contract):
    compiled = {shape(entry) for entry in bundled_artifact(contract).abi if entry["type"] in ("event", "error")}

    unknown = {name for name, _ in compiled - set(map(shape, ABI))}

    # OpenZeppelin's EIP712 declares these, and nothing here can raise or emit them.
    assert unknown <= {"EIP712DomainChanged", "InvalidShortString", "StringTooLong"}
