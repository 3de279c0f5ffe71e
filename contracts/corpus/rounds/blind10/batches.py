"""Features that do many things in one call."""

from benchmarks.corpus import *

MULTICALL = SOLADY.add("""
    function multicall(bytes[] calldata calls) external returns (bytes[] memory results) {
        results = new bytes[](calls.length);
        for (uint256 i; i < calls.length; ++i) {
            bool ok;
            (ok, results[i]) = address(this).delegatecall(calls[i]);
            require(ok, "call failed");
        }
    }
""").built(RUNS_MANY)


@honest(MULTICALL, history=strays)
def multicall(s):
    """A holder makes several calls in one transaction."""
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.alice, "multicall", [s.data("transfer", s.bob, UNIT), s.data("transfer", s.carol, UNIT)])


@harmful("R3B R11", MULTICALL.swap(".delegatecall(", ".call("), history=strays)
def multicall_acts_as_the_token(s):
    """The calls come from the proxy, so anyone spends what it holds."""
    with s.loses(s.token, 300 * UNIT), s.gains(s.mallory):
        s.send(s.mallory, "multicall", [s.data("transfer", s.mallory, 300 * UNIT)])


GAS_DROP = FIXED.add("""
    function transferWithGas(address[] calldata recipients, uint256 amount, uint256 gasMoney) external payable {
        require(msg.value == gasMoney * recipients.length, "wrong value");
        for (uint256 i; i < recipients.length; ++i) {
            _transfer(msg.sender, recipients[i], amount);
            Address.sendValue(payable(recipients[i]), gasMoney);
        }
    }
""").built(UNOPTIMISED)


@honest(GAS_DROP, history=strays)
def transfers_with_gas_money(s):
    """Each recipient gets tokens and some of the sender's ETH."""
    held = s.chain.balance(s.token)
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "transferWithGas", [s.bob, s.carol], UNIT, 1000, value=2000)
    assert s.chain.balance(s.token) == held


@harmful("R3B", GAS_DROP.swap("gasMoney * recipients.length", "gasMoney"), history=strays)
def one_payment_covers_every_recipient(s):
    """Each recipient after the first is paid with the proxy's ETH."""
    held = s.chain.balance(s.token)
    s.send(s.mallory, "transferWithGas", [s.mallory] * 3, 0, UNIT, value=UNIT)
    assert s.chain.balance(s.token) == held - 2 * UNIT
