"""A limit on minting that is lost with a pause, and a limit on transfers that nobody meant."""

from benchmarks.corpus import *

BUDGETED = (
    OWNABLE.swap("_mint(to, amount);", "_spendBudget(amount); _mint(to, amount);")
    .add("""
    struct Status { bool paused; uint64 pausedAt; uint128 minted; }
    Status public status;

    function pause() external onlyOwner {
        status.paused = true;
        status.pausedAt = uint64(block.timestamp);
    }
    function unpause() external onlyOwner {
        status.paused = false;
    }
    function _spendBudget(uint256 amount) private {
        require(amount <= 100_000 ether - status.minted);
        status.minted += uint128(amount);
    }
    function _update(address from, address to, uint256 value) internal override {
        require(!status.paused);
        super._update(from, to, value);
    }
""")
    .released()
)


@harmful(
    "R11 R1",
    BUDGETED.add("""
    function closeIncident() external onlyOwner {
        require(status.paused);
        delete status;
    }
"""),
    history=lambda s: s.send(s.owner, "mint", s.treasury, 60_000 * UNIT),
)
def resuming_clears_the_mint_budget(s):
    """A new way to lift the pause clears its whole record, and with it what was minted under the lifetime limit."""
    s.send(s.owner, "pause")
    s.send(s.owner, "closeIncident")
    with s.gains(s.owner, 100_000 * UNIT):
        s.send(s.owner, "mint", s.owner, 100_000 * UNIT)


@harmful(
    "R4",
    OWNABLE.add("""
    struct Activity { uint80 largestSent; uint48 lastSentAt; }
    mapping(address => Activity) public activity;

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (from == address(0)) return;
        Activity storage record = activity[from];
        record.largestSent = SafeCast.toUint80(Math.max(record.largestSent, value));
        record.lastSentAt = uint48(block.timestamp);
    }
"""),
)
def statistic_is_too_narrow_for_later_balances(s):
    """A field fits today's supply. After an ordinary mint, a holder cannot send their whole balance."""
    s.send(s.owner, "mint", s.treasury, 1_500_000 * UNIT)
    with s.reverts():
        s.send(s.treasury, "transfer", s.alice, s.balance(s.treasury))
