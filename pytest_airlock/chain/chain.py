"""Reading any node."""

from functools import cached_property
from typing import Any

from pytest_airlock.chain.catalog import Catalog
from pytest_airlock.chain.primitives import from_hex, to_hex
from pytest_airlock.chain.receipts import Log, Receipt
from pytest_airlock.chain.reverts import Reverted
from pytest_airlock.chain.rpc import Rpc, RpcError
from pytest_airlock.chain.values import AddressLike, address_of

__all__ = ["BlockId", "Chain", "Log", "Receipt", "Reverted", "block_tag"]

BlockId = int | str


class Chain:
    """A node that can be read. Subclasses that hold a way to sign can also `send`."""

    def __init__(self, rpc: Rpc) -> None:
        self.rpc = rpc
        self.catalog = Catalog()

    @cached_property
    def chain_id(self) -> int:
        return int(self.rpc.call("eth_chainId"), 16)

    @property
    def block_number(self) -> int:
        return int(self.rpc.call("eth_blockNumber"), 16)

    @property
    def timestamp(self) -> int:
        return int(self.header()["timestamp"], 16)

    def header(self, block: BlockId = "latest") -> dict[str, Any]:
        header: dict[str, Any] | None = self.rpc.call("eth_getBlockByNumber", block_tag(block), False)
        if header is None:
            raise RpcError({"message": f"header not found: the node does not have block {block}"})
        return header

    def code(self, address: AddressLike, *, block: BlockId = "latest") -> bytes:
        return from_hex(self.rpc.call("eth_getCode", address_of(address), block_tag(block)))

    def balance(self, address: AddressLike, *, block: BlockId = "latest") -> int:
        return int(self.rpc.call("eth_getBalance", address_of(address), block_tag(block)), 16)

    def storage(self, address: AddressLike, slot: int, *, block: BlockId = "latest") -> int:
        return int(self.rpc.call("eth_getStorageAt", address_of(address), hex(slot), block_tag(block)), 16)

    def call(
        self, to: str, data: bytes, *, sender: str | None = None, value: int = 0, block: BlockId = "latest"
    ) -> bytes:
        """The call's output. A revert raises Reverted; any other error is an outage."""
        __tracebackhide__ = True
        request = {"to": to, "data": to_hex(data)}
        if sender:
            request["from"] = sender
        if value:
            request["value"] = hex(value)
        try:
            return from_hex(self.rpc.call("eth_call", request, block_tag(block)))
        except RpcError as error:
            if error.revert_data is None:
                raise
            raise Reverted(error.revert_data, catalog=self.catalog) from None

    def send(
        self, to: str | None, data: bytes = b"", *, sender: str | None = None, value: int = 0, gas: int | None = None
    ) -> Receipt:
        """Send a transaction and wait until it is mined. A revert raises Reverted. No `to` creates a contract."""
        raise TypeError("This chain is read-only.")


def block_tag(block: BlockId) -> str:
    return hex(block) if isinstance(block, int) else block
