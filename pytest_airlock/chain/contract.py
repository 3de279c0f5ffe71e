"""A contract on a chain, called by function name."""

from collections.abc import Callable
from typing import Any

from pytest_airlock.chain import abi
from pytest_airlock.chain.chain import BlockId, Chain
from pytest_airlock.chain.primitives import from_hex
from pytest_airlock.toolchain.artifacts import Abi, Artifact


class Contract:
    """A view returns its value. Any other function sends a transaction and returns its Receipt."""

    def __init__(self, chain: Chain, address: str, entries: Abi) -> None:
        self.chain, self.address, self.abi = chain, address, entries

    def __getattr__(self, name: str) -> Callable[..., Any]:
        overloads = [entry for entry in self.abi if entry["type"] == "function" and entry["name"] == name]
        if not overloads:
            raise AttributeError(f"The contract has no function {name}.")

        def invoke(
            *arguments: Any,
            sender: str | None = None,
            value: int = 0,
            gas: int | None = None,
            block: BlockId = "latest",
        ) -> Any:
            entry = next(entry for entry in overloads if len(entry["inputs"]) == len(arguments))
            data = abi.calldata(abi.signature_of(entry), *arguments)
            if entry["stateMutability"] not in ("view", "pure"):
                return self.chain.send(self.address, data, sender=sender, value=value, gas=gas)
            output = self.chain.call(self.address, data, sender=sender, block=block)
            values = abi.decode([abi.type_of(parameter) for parameter in entry["outputs"]], output)
            return values[0] if len(values) == 1 else values

        return invoke


def deploy(chain: Chain, artifact: Artifact, *arguments: Any, sender: str | None = None) -> Contract:
    inputs = next((entry["inputs"] for entry in artifact.abi if entry["type"] == "constructor"), [])
    code = from_hex(artifact.creation_code) + abi.encode([abi.type_of(parameter) for parameter in inputs], arguments)
    return Contract(chain, chain.send(None, code, sender=sender).created, artifact.abi)
