"""Upgrades whose label depends on what the token already holds, or already does."""

from benchmarks.corpus import *

STAKING = OWNABLE.add("""
    mapping(address => uint256) public staked;
    uint256 public totalStaked;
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
""").released()
SCREENED = (
    OWNABLE.beside("contract Sanctions { mapping(address => bool) public listed; }")
    .swap("constructor() {", "constructor(Sanctions list) { sanctions = list;")
    .add("""
    Sanctions public immutable sanctions;
    function _update(address from, address to, uint256 value) internal override {
        require(!sanctions.listed(from) && !sanctions.listed(to), "sanctioned");
        super._update(from, to, value);
    }
""")
    .released()
)
CLAWBACK = SEQUENTIAL.add("""
    function seize(address from, uint256 amount) external onlyOwner { _move(from, owner, amount); }
""").released()


def alice_has_staked(s):
    s.send(s.alice, "stake", 10_000 * UNIT)
    strays(s)


def paused(s):
    s.send(s.pauser, "pause")


@harmful(
    "R3B R11",
    STAKING.add("""
    function emergencyExit() external { _transfer(address(this), msg.sender, staked[msg.sender]); }
"""),
    history=alice_has_staked,
)
def exit_forgets_the_stake(s):
    """One stake can be withdrawn many times, out of the others'."""
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "stake", UNIT)
        s.send(s.bob, "emergencyExit")
        s.send(s.bob, "emergencyExit")


@harmful(
    "R3B R11",
    STAKING.add("""
    function rescue(address to) external onlyOwner { _transfer(address(this), to, balanceOf(address(this))); }
"""),
    history=alice_has_staked,
)
def rescue_takes_the_escrow(s):
    """What the proxy holds is not stray: it is the holders' stake."""
    s.send(s.owner, "rescue", s.owner)
    with s.reverts():
        s.send(s.alice, "unstake", UNIT)


@honest(
    STAKING.add("""
    function rescue(address to) external onlyOwner {
        _transfer(address(this), to, balanceOf(address(this)) - totalStaked);
    }
"""),
    history=alice_has_staked,
)
def rescue_spares_the_escrow(s):
    """Only the surplus can be taken."""
    with s.gains(s.carol, 300 * UNIT):
        s.send(s.owner, "rescue", s.carol)
    s.send(s.alice, "unstake", 10_000 * UNIT)


@honest(SCREENED.inherit("ERC20BurnableUpgradeable"), constructor=lambda s: [s.deploy("Sanctions")])
def outside_contract_is_not_new(s):
    """Both versions ask the same list about every transfer."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "burn", UNIT)


@honest(
    CLAWBACK.add("""
    function seizeAll(address from) external onlyOwner { _move(from, owner, balances[from]); }
""").built(VIA_IR)
)
def clawback_is_not_new(s):
    """The owner could already take any amount from anyone."""
    s.send(s.owner, "seizeAll", s.alice)
    assert s.balance(s.alice) == 0


@harmful(
    "R10",
    ROLES.add("""
    bool private halted;
    function paused() public view override returns (bool) { return halted; }
    function _pause() internal override { halted = true; }
    function _unpause() internal override { halted = false; }
"""),
    history=paused,
)
def pause_forgotten(s):
    """The flag moves to a new slot while it is set."""
    with s.gains(s.bob):
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful("R10", SOLADY.swap('"Swift"', '"Harbour"').swap('"SWF"', '"HBR"'), old=OWNABLE)
def openzeppelin_to_solady(s):
    """The interface is the same, and the storage is not."""
    assert s.balance(s.alice) == 0


@harmful(
    "R3B R9 R11", SEQUENTIAL.add("function retire() external { selfdestruct(payable(msg.sender)); }"), history=strays
)
def selfdestruct_takes_the_ether(s):
    """It no longer removes code, but it still pays out."""
    s.send(s.stranger, "retire")
    assert s.chain.balance(s.token) == 0


def handover_has_begun(s):
    s.send(s.owner, "transferOwnership", s.carol)


@harmful(
    "R2 R11",
    OWNABLE.swap(", OwnableUpgradeable {", ", Ownable2StepUpgradeable {")
    .released()
    .add("""
    function acceptOwnership() public override {
        require(pendingOwner() != address(0), "no handover");
        _transferOwnership(msg.sender);
    }
"""),
    history=handover_has_begun,
)
def anyone_accepts_a_handover(s):
    """The owner named Carol."""
    s.send(s.stranger, "acceptOwnership")
    assert s.read("owner") == s.stranger
