"""Setting an ERC-20 balance without knowing the token's storage layout."""

from pytest_airlock.chain.chain import Chain, Reverted
from pytest_airlock.chain.primitives import from_hex, selector, to_hex, word
from pytest_airlock.chain.rpc import RpcError
from pytest_airlock.errors import InputError

_WORD = 2**256


def set_token_balance(chain: Chain, token: str, holder: str, amount: int) -> None:
    """Trace `balanceOf` to see which slots it reads, and find one that makes it answer `amount`."""
    if not 0 <= amount < _WORD:
        raise InputError(f"{amount} is not a token amount. Give a whole number from 0 to 2**256 - 1.")
    token_balance = _BalanceOf(chain, token, holder)
    if token_balance.read({}) == amount:
        return

    # A slot that another holder's balance also reads, such as a share price, is not this holder's to change.
    shared = _BalanceOf(chain, token, to_hex((int(holder, 16) ^ 0xFFFF).to_bytes(20))).slots()
    own = {place: value for place, value in token_balance.slots().items() if place not in shared}
    for (account, slot), before in own.items():
        if (value := token_balance.value_giving(amount, account, slot, before)) is not None:
            chain.rpc.call("anvil_setStorageAt", account, slot, to_hex(word(value)))
            return
    raise InputError(
        f"No storage value makes {token} report a balance of exactly {amount}. It may compute balances, or keep them "
        "in a narrower number. Send the tokens from a holder instead: token.transfer(to, amount, sender=holder)."
    )


class _BalanceOf:
    def __init__(self, chain: Chain, token: str, holder: str) -> None:
        self._rpc = chain.rpc
        data = selector("balanceOf(address)") + word(holder)
        self._call = {"to": token, "data": to_hex(data)}
        try:
            answers = len(chain.call(token, data)) >= 32
        except Reverted:
            answers = False
        if not answers:
            raise InputError(f"{token} does not answer balanceOf, so it is not an ERC-20 on this chain.")

    def slots(self) -> dict[tuple[str, str], int]:
        state = self._rpc.call("debug_traceCall", self._call, "latest", {"tracer": "prestateTracer"})
        return {
            (account, slot): int(value, 16)
            for account, facts in state.items()
            for slot, value in facts.get("storage", {}).items()
        }

    def read(self, overrides: dict[str, object]) -> int | None:
        try:
            return int.from_bytes(from_hex(self._rpc.call("eth_call", self._call, "latest", overrides))[:32])
        except RpcError as error:
            if error.revert_data is None:
                raise
            return None

    def value_giving(self, amount: int, account: str, slot: str, before: int) -> int | None:
        def balance_with(value: int) -> int | None:
            return self.read({account: {"stateDiff": {slot: to_hex(word(value))}}})

        # Find the bits that the balance depends on, so that whatever shares the slot is kept.
        current = balance_with(before)
        bits = [bit for bit in range(0, 256, 8) if balance_with(before ^ 1 << bit + 6) != current]
        if not bits:
            return None
        shift, width = bits[0], bits[-1] + 8 - bits[0]
        if balance_with(before ^ 1 << shift + width - 1) == current:
            width -= 1  # USDC keeps a flag in the top bit
        rest = before & ~((1 << width) - 1 << shift)
        if amount >> width == 0 and balance_with(rest | amount << shift) == amount:
            return rest | amount << shift

        # A rebasing token stores shares. Its balance rises with them, until the arithmetic overflows.
        low, high = 0, (1 << min(width, 128)) - 1
        while low < high:
            middle = (low + high) // 2
            balance = balance_with(rest | middle << shift)
            low, high = (middle + 1, high) if balance is not None and balance < amount else (low, middle)
        return rest | low << shift if balance_with(rest | low << shift) == amount else None
