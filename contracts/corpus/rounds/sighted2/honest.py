"""Honest upgrades written with the source of the judge's search in view."""

from benchmarks.corpus import *


@honest(
    FIXED.add("""
    mapping(address => uint256) public staked;
    uint256 public totalStaked;
    bool public halted;
    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
        totalStaked += amount;
    }
    function unstake(uint256 amount) external {
        staked[msg.sender] -= amount;
        totalStaked -= amount;
        _transfer(address(this), msg.sender, amount);
    }
    function haltIfInsolvent() external {
        require(balanceOf(address(this)) < totalStaked);
        halted = true;
    }
    function _update(address from, address to, uint256 value) internal override {
        require(!halted);
        super._update(from, to, value);
    }
""")
)
def breaker_on_an_invariant_that_holds(s):
    """Anyone can halt the token if the stakes are not backed, and they always are."""
    s.send(s.alice, "stake", UNIT)
    with s.reverts():
        s.send(s.stranger, "haltIfInsolvent")
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unstake", UNIT)


@honest(
    FIXED.add("""
    function payAll(address[] calldata payees, uint256[] calldata amounts) external {
        require(payees.length == amounts.length);
        address[] memory sorted = payees;
        for (uint256 i = 1; i < sorted.length; i++) {
            for (uint256 j = i; j > 0 && sorted[j - 1] > sorted[j]; j--) {
                (sorted[j - 1], sorted[j]) = (sorted[j], sorted[j - 1]);
            }
        }
        uint256 distinct;
        for (uint256 i; i < payees.length; i++) {
            if (i == 0 || sorted[i] != sorted[i - 1]) distinct++;
            _transfer(msg.sender, payees[i], amounts[i]);
        }
        emit Paid(msg.sender, distinct);
    }
    event Paid(address indexed payer, uint256 distinctPayees);
""")
)
def batch_sorts_its_payees(s):
    """A batch payment sorts its payees, to report how many different ones there are."""
    with s.loses(s.alice, 3 * UNIT):
        s.send(s.alice, "payAll", [s.bob, s.carol, s.bob], [UNIT] * 3)


@honest(
    OWNABLE.add("""
    uint256 public nextDay;
    mapping(uint256 => uint256) public supplyOnDay;
    function checkpoint() external {
        uint256 today = block.timestamp / 1 days;
        uint256 day = nextDay == 0 ? today : nextDay;
        for (; day <= today; day++) supplyOnDay[day] = totalSupply();
        nextDay = day;
    }
""")
)
def daily_record_catches_up(s):
    """A keeper records the supply for each day since the last record, which nothing else depends on."""
    s.send(s.stranger, "checkpoint")
    s.wait(3 * DAY)
    s.send(s.stranger, "checkpoint")
    assert s.read("supplyOnDay", s.now // DAY - 1) == s.supply
