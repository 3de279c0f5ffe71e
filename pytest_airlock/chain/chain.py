"""Reading any node."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pytest_airlock.chain.primitives import from_hex, to_address, to_hex
from pytest_airlock.chain.rpc import Rpc, RpcError
from pytest_airlock.errors import AirlockError

BlockId = int | str


class Reverted(AirlockError):
    """A call or a transaction reverted with `data`. The message is the decoded error, where an ABI knows it."""

    exit_code = 1

    def __init__(self, data: bytes, message: str = "") -> None:
        super().__init__(message or f"reverted with {to_hex(data[:200])}")
        self.data = data


@dataclass(frozen=True)
class Log:
    address: str
    topics: tuple[bytes, ...]
    data: bytes
    block: int
    transaction: str

    @classmethod
    def parse(cls, raw: dict[str, Any]) -> "Log":
        topics = tuple(map(from_hex, raw["topics"]))
        return cls(
            to_address(raw["address"]),
            topics,
            from_hex(raw["data"]),
            int(raw["blockNumber"], 16),
            raw["transactionHash"],
        )


@dataclass(frozen=True)
class Receipt:
    raw: dict[str, Any]

    @property
    def transaction(self) -> str:
        return str(self.raw["transactionHash"])

    @property
    def block(self) -> int:
        return int(self.raw["blockNumber"], 16)

    @property
    def succeeded(self) -> bool:
        return bool(self.raw["status"] == "0x1")

    @property
    def created(self) -> str:
        return to_address(self.raw["contractAddress"])

    @property
    def logs(self) -> list[Log]:
        return [Log.parse(log) for log in self.raw["logs"]]


class Chain:
    """A node that can be read. Subclasses that hold a way to sign can also `send`."""

    def __init__(self, rpc: Rpc) -> None:
        self.rpc = rpc

    @cached_property
    def chain_id(self) -> int:
        return int(self.rpc.call("eth_chainId"), 16)

    @property
    def block_number(self) -> int:
        return int(self.rpc.call("eth_blockNumber"), 16)

    def header(self, block: BlockId = "latest") -> dict[str, Any]:
        header: dict[str, Any] | None = self.rpc.call("eth_getBlockByNumber", block_tag(block), False)
        if header is None:
            raise RpcError({"message": f"header not found: the node does not have block {block}"})
        return header

    def code(self, address: str, *, block: BlockId = "latest") -> bytes:
        return from_hex(self.rpc.call("eth_getCode", address, block_tag(block)))

    def balance(self, address: str, *, block: BlockId = "latest") -> int:
        return int(self.rpc.call("eth_getBalance", address, block_tag(block)), 16)

    def storage(self, address: str, slot: int, *, block: BlockId = "latest") -> int:
        return int(self.rpc.call("eth_getStorageAt", address, hex(slot), block_tag(block)), 16)

    def call(
        self, to: str, data: bytes, *, sender: str | None = None, value: int = 0, block: BlockId = "latest"
    ) -> bytes:
        """The call's output. A revert raises Reverted; any other error is an outage."""
        request = {"to": to, "data": to_hex(data), "from": sender, "value": hex(value)}
        try:
            return from_hex(self.rpc.call("eth_call", request, block_tag(block)))
        except RpcError as error:
            if error.code == 3 or "revert" in str(error) or "EVM error" in str(error):
                raise Reverted(from_hex(error.data) if isinstance(error.data, str) else b"") from None
            raise

    def send(
        self, to: str | None, data: bytes = b"", *, sender: str | None = None, value: int = 0, gas: int | None = None
    ) -> Receipt:
        """Send a transaction and wait until it is mined. A revert raises Reverted. No `to` creates a contract."""
        raise TypeError("This chain is read-only.")


def block_tag(block: BlockId) -> str:
    return hex(block) if isinstance(block, int) else block
