"""What only a local node allows: acting as anyone, editing state, moving time and going back."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from pytest_airlock.chain.chain import Chain, Receipt, Reverted
from pytest_airlock.chain.primitives import from_hex, to_address, to_hex, word

_DEFAULT_GAS = 16_000_000


class LocalChain(Chain):
    @cached_property
    def accounts(self) -> list[str]:
        """Funded and unlocked."""
        return [to_address(account) for account in self.rpc.call("eth_accounts")]

    def send(
        self, to: str | None, data: bytes = b"", *, sender: str | None = None, value: int = 0, gas: int | None = None
    ) -> Receipt:
        """`sender` may be any address with ETH for gas."""
        sender = sender or self.accounts[0]
        request = {"from": sender, "to": to, "data": to_hex(data), "value": hex(value), "gas": hex(gas or _DEFAULT_GAS)}
        with self.impersonating(sender):
            transaction = self.rpc.call("eth_sendTransaction", request)
        self.rpc.call("evm_mine")
        receipt = Receipt(self.rpc.call("eth_getTransactionReceipt", transaction))
        if not receipt.succeeded:
            trace = self.rpc.call("debug_traceTransaction", transaction, {"tracer": "callTracer"})
            raise Reverted(from_hex(trace.get("output", "")))
        return receipt

    @contextmanager
    def impersonating(self, address: str) -> Iterator[None]:
        self.rpc.call("anvil_impersonateAccount", address)
        try:
            yield
        finally:
            self.rpc.call("anvil_stopImpersonatingAccount", address)

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """Undo everything that happens inside."""
        snapshot = self.rpc.call("evm_snapshot")
        try:
            yield
        finally:
            self.rpc.call("evm_revert", snapshot)

    def mine(self, blocks: int = 1) -> None:
        self.rpc.call("anvil_mine", hex(blocks))

    def set_balance(self, address: str, wei: int) -> None:
        self.rpc.call("anvil_setBalance", address, hex(wei))

    def set_code(self, address: str, code: bytes) -> None:
        self.rpc.call("anvil_setCode", address, to_hex(code))

    def set_storage(self, address: str, slot: int, value: int) -> None:
        self.rpc.call("anvil_setStorageAt", address, hex(slot), to_hex(word(value)))
