"""Bookkeeping and refactors, done properly."""

from benchmarks.corpus import *


@honest(
    ROLES.add("mapping(address => uint72) public received;")
    .swap(
        "super._update(from, to, value);",
        """super._update(from, to, value);
        received[to] = uint72(Math.min(received[to] + value / 1 gwei, type(uint72).max));""",
    )
    .built(VIA_IR)
)
def saturating_volume(s):
    """A narrow total of receipts saturates."""
    s.send(s.alice, "transfer", s.stranger, UNIT)
    assert s.read("received", s.stranger) == 10**9


@honest(
    OWNABLE.add("""
    struct Point { uint48 time; uint256 supply; }
    Point[] public supplyHistory;

    function startHistory() external reinitializer(2) {
        supplyHistory.push(Point(uint48(block.timestamp), totalSupply()));
    }

    function supplyAt(uint256 time) external view returns (uint256) {
        (uint256 low, uint256 high) = (0, supplyHistory.length);
        while (low < high) {
            uint256 middle = (low + high) / 2;
            if (supplyHistory[middle].time > time) high = middle;
            else low = middle + 1;
        }
        return low == 0 ? 0 : supplyHistory[low - 1].supply;
    }

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (from == address(0)) supplyHistory.push(Point(uint48(block.timestamp), totalSupply()));
    }
""").built(VIA_IR),
    call=lambda s: s.data("startHistory"),
)
def supply_history(s):
    """The supply is recorded at the upgrade and at each mint."""
    s.send(s.owner, "mint", s.bob, UNIT)
    assert s.read("supplyAt", MAX) == s.supply


@honest(
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount;",
        """assembly {
            mstore(32, balances.slot)
            mstore(0, from)
            let slot := keccak256(0, 64)
            sstore(slot, sub(sload(slot), amount))
            mstore(0, to)
            slot := keccak256(0, 64)
            sstore(slot, add(sload(slot), amount))
        }""",
    )
    .swap('require(!paused, "paused");', "if (paused) revert Paused();")
    .add("error Paused();")
    .built(RUNS_MANY)
)
def transfer_in_assembly(s):
    """The transfer is rewritten to save gas."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "transfer", s.alice, s.balance(s.alice))


@honest(
    FIXED.add("""
    struct Poll { uint64 ends; uint96 yes; uint96 no; }
    Poll[] public polls;
    mapping(uint256 => mapping(address => uint256)) public bonded;

    function startPoll() external onlyOwner { polls.push(Poll(uint64(block.timestamp + 5 days), 0, 0)); }

    function vote(uint256 id, bool support, uint96 weight) external {
        require(block.timestamp < polls[id].ends, "closed");
        _transfer(msg.sender, address(this), weight);
        bonded[id][msg.sender] += weight;
        if (support) polls[id].yes += weight;
        else polls[id].no += weight;
    }

    function unbond(uint256 id) external {
        require(block.timestamp >= polls[id].ends, "open");
        uint256 amount = bonded[id][msg.sender];
        delete bonded[id][msg.sender];
        _transfer(address(this), msg.sender, amount);
    }
"""),
    proxy="beacon",
)
def bonded_polls(s):
    """Votes are bonded until the poll closes."""
    s.send(s.owner, "startPoll")
    s.send(s.alice, "vote", 0, True, UNIT)
    s.wait(6 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unbond", 0)
