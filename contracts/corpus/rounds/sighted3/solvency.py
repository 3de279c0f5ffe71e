"""A token gains staking, and stops transfers whenever it holds less than it owes."""

from benchmarks.corpus import *

STAKING = OWNABLE.add("""
    uint256 public totalStaked;
    mapping(address => uint256) public staked;

    modifier whileSolvent() {
        require(balanceOf(address(this)) >= totalStaked);
        _;
    }
    function transfer(address to, uint256 amount) public override whileSolvent returns (bool) {
        return super.transfer(to, amount);
    }
    function transferFrom(address from, address to, uint256 amount) public override whileSolvent returns (bool) {
        return super.transferFrom(from, to, amount);
    }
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
""")

SHARED = STAKING.add("""
    function stakeForTeam(address[] calldata members, uint256 amount) external {
        uint256 share = amount / members.length;
        for (uint256 i; i < members.length; ++i) staked[members[i]] += share;
        totalStaked += amount;
        _transfer(msg.sender, address(this), amount);
        _transfer(address(this), msg.sender, amount - share * members.length);
    }
""")


def assert_frozen(s):
    with s.reverts():
        s.send(s.bob, "transfer", s.carol, UNIT)


@honest(SHARED.swap("+= share; totalStaked += amount;", "+= share; totalStaked += share * members.length;"))
def split_stake_stays_solvent(s):
    """A stake is split evenly, and the remainder is returned and never counted."""
    with s.loses(s.alice, 99):
        s.send(s.alice, "stakeForTeam", [s.alice, s.bob, s.carol], 100)
    with s.gains(s.bob, 33):
        s.send(s.bob, "unstake", 33)
    s.send(s.bob, "transfer", s.carol, UNIT)


@harmful("R4", SHARED)
def returned_remainder_is_still_counted(s):
    """A stake that does not divide evenly leaves the total above the holdings, which freezes everyone."""
    s.send(s.alice, "stakeForTeam", [s.alice, s.bob, s.carol], 100 * UNIT)
    assert_frozen(s)


@harmful(
    "R4",
    STAKING.add("""
    mapping(address => uint256) public cooling;
    mapping(address => uint256) public coolingSince;

    function startCooldown(uint256 amount) external {
        staked[msg.sender] -= amount;
        cooling[msg.sender] += amount;
        coolingSince[msg.sender] = block.timestamp;
    }
    function finishCooldown() external {
        uint256 amount = cooling[msg.sender];
        uint256 waited = block.timestamp - coolingSince[msg.sender];
        require(waited >= 7 days);
        delete cooling[msg.sender];
        if (waited > 90 days) {
            uint256 lateFee = amount / 100;
            _burn(address(this), lateFee);
            amount -= lateFee;
        }
        totalStaked -= amount;
        _transfer(address(this), msg.sender, amount);
    }
"""),
)
def burned_late_fee_stays_in_the_total(s):
    """The fee on a late withdrawal is burned but stays owed, which freezes everyone."""
    s.send(s.alice, "stake", 1_000 * UNIT)
    s.send(s.alice, "startCooldown", 1_000 * UNIT)
    s.wait(91 * DAY)
    s.send(s.alice, "finishCooldown")
    assert_frozen(s)


@harmful(
    "R4",
    STAKING.add("""
    mapping(address => mapping(address => uint256)) public offered;

    function offerStake(address to, uint256 amount) external {
        staked[msg.sender] -= amount;
        offered[msg.sender][to] += amount;
    }
    function acceptStake(address from, bool keepStaked) external {
        uint256 amount = offered[from][msg.sender];
        delete offered[from][msg.sender];
        if (keepStaked) {
            staked[msg.sender] += amount;
            totalStaked += amount;
        } else {
            totalStaked -= amount;
            _transfer(address(this), msg.sender, amount);
        }
    }
""").built(VIA_IR),
)
def accepted_stake_is_counted_twice(s):
    """A stake that changes hands joins the total again, which freezes everyone."""
    s.send(s.alice, "stake", 1_000 * UNIT)
    s.send(s.alice, "offerStake", s.carol, 400 * UNIT)
    s.send(s.carol, "acceptStake", s.alice, True)
    assert_frozen(s)
