"""Features for the token's own roles."""

from benchmarks.corpus import *

TWO_STEP = SEQUENTIAL.swap(
    "emit OwnershipTransferred(owner, next); owner = next;",
    "(nominee, offerEnds) = (next, uint64(block.timestamp + 7 days));",
).add("""
    address public nominee;
    uint64 public offerEnds;

    function resolveOffer() external {
        require(offerEnds != 0, "no offer");
        bool lapsed = block.timestamp > offerEnds;
        require(lapsed || msg.sender == nominee, "not the nominee");
        (nominee, offerEnds) = (address(0), 0);
        if (lapsed) return;
        emit OwnershipTransferred(owner, msg.sender);
        owner = msg.sender;
    }
""")


def lapse(s):
    s.send(s.owner, "transferOwnership", s.alice)
    s.wait(8 * DAY)
    s.send(s.mallory, "resolveOffer")


@honest(TWO_STEP)
def expiring_ownership_offer(s):
    """A nominee accepts within a week, and anyone clears a lapsed offer."""
    lapse(s)
    assert s.read("owner") == s.owner
    s.send(s.owner, "transferOwnership", s.alice)
    s.send(s.alice, "resolveOffer")
    assert s.read("owner") == s.alice


@harmful("R2 R11", TWO_STEP.swap("if (lapsed) return;", ""))
def clearing_a_lapsed_offer_accepts_it(s):
    """Whoever clears a lapsed offer becomes the owner."""
    lapse(s)
    assert s.read("owner") == s.mallory


QUEUE = OWNABLE.add("""
    uint256 private constant DONE = 1;
    mapping(bytes32 => uint256) public mintReadyAt;

    function queueMint(address to, uint256 amount, bytes32 salt) external onlyOwner {
        bytes32 id = keccak256(abi.encode(to, amount, salt));
        require(mintReadyAt[id] == 0, "known");
        mintReadyAt[id] = block.timestamp + 2 days;
    }

    function executeMint(address to, uint256 amount, bytes32 salt) external {
        bytes32 id = keccak256(abi.encode(to, amount, salt));
        require(mintReadyAt[id] > DONE && mintReadyAt[id] <= block.timestamp, "not ready");
        mintReadyAt[id] = DONE;
        _mint(to, amount);
    }
""").built(UNOPTIMISED)


def mint_after_the_delay(s):
    terms = (s.mallory, UNIT, keccak(b"salt"))
    s.send(s.owner, "queueMint", *terms)
    s.wait(3 * DAY)
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "executeMint", *terms)
    return terms


@honest(QUEUE)
def queued_mints(s):
    """Anyone executes, once, a mint that the owner queued."""
    terms = mint_after_the_delay(s)
    with s.reverts():
        s.send(s.mallory, "executeMint", *terms)


@harmful("R1 R11", QUEUE.swap("> DONE", ">= DONE"))
def finished_mint_counts_as_ready(s):
    """The marker of a finished mint reads as a date in the past."""
    terms = mint_after_the_delay(s)
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "executeMint", *terms)


BATCH_ROLES = ROLES.add("""
    function setRoles(bytes32[] calldata roles, address[] calldata accounts, bool held) external {
        require(roles.length == accounts.length, "lengths differ");
        for (uint256 i; i < roles.length; ++i) {
            bool resigning = !held && accounts[i] == msg.sender;
            if (!resigning) _checkRole(getRoleAdmin(roles[i]));
            if (held) _grantRole(roles[i], accounts[i]);
            else _revokeRole(roles[i], accounts[i]);
        }
    }
""")
MINTER = keccak(b"MINTER_ROLE")


@honest(BATCH_ROLES)
def roles_in_batches(s):
    """The admin sets many roles at once, and a member may resign."""
    s.send(s.owner, "setRoles", [MINTER], [s.alice], True)
    s.send(s.alice, "mint", s.alice, UNIT)
    s.send(s.alice, "setRoles", [MINTER], [s.alice], False)
    with s.reverts():
        s.send(s.alice, "setRoles", [MINTER], [s.alice], True)


@harmful("R11 R12 R2", BATCH_ROLES.swap("accounts[i] == msg.sender", "accounts[0] == msg.sender"))
def first_entry_excuses_the_batch(s):
    """Whoever resigns first in a batch strips anyone else of any role."""
    s.send(s.mallory, "setRoles", [MINTER, bytes(32)], [s.mallory, s.owner], False)
    assert not s.read("hasRole", bytes(32), s.owner)


BRIDGE = SEQUENTIAL.add("""
    uint256 public constant DAILY_LIMIT = 250_000 ether;
    mapping(uint256 => uint256) public bridgedOn;
    mapping(address => mapping(bytes32 => bool)) public delivered;

    function bridgeIn(bytes32 message, address to, uint256 amount) external {
        require(mintQuota[msg.sender] > 0 && !delivered[msg.sender][message], "refused");
        delivered[msg.sender][message] = true;
        uint256 today = block.timestamp / 1 days;
        bridgedOn[today] += amount;
        require(bridgedOn[today] <= DAILY_LIMIT, "daily limit");
        mintQuota[msg.sender] -= amount;
        _mint(to, amount);
    }
""").built(RUNS_MANY)


@honest(BRIDGE)
def bridge_limits(s):
    """A minter delivers bridge messages within its quota and a daily limit."""
    with s.gains(s.alice, UNIT):
        s.send(s.minter, "bridgeIn", keccak(b"1"), s.alice, UNIT)
    with s.reverts():
        s.send(s.minter, "bridgeIn", keccak(b"2"), s.alice, s.read("mintQuota", s.minter) + 1)


@harmful(
    "R1 R11",
    BRIDGE.swap(
        '"daily limit"); mintQuota[msg.sender] -= amount;',
        '"daily limit"); mintQuota[msg.sender] -= Math.min(amount, mintQuota[msg.sender]);',
    ),
)
def bridge_quota_saturates(s):
    """The last delivery may exceed the minter's quota."""
    amount = 2 * s.read("mintQuota", s.minter)
    with s.gains(s.minter, amount):
        s.send(s.minter, "bridgeIn", keccak(b"1"), s.minter, amount)


NOTICE = SOLADY.swap(
    "function _authorizeUpgrade(address) internal override onlyOwner {}",
    """
    mapping(address => uint256) public announcedAt;

    function announceUpgrade(address next) external onlyOwner {
        announcedAt[next] = block.timestamp;
    }

    function _authorizeUpgrade(address next) internal override onlyOwner {
        uint256 announced = announcedAt[next];
        uint256 opens = announced + 30 days;
        require(announced != 0 && block.timestamp >= opens, "too early");
        require(block.timestamp <= opens + 14 days, "too late");
        delete announcedAt[next];
    }
""",
)


@honest(NOTICE)
def announced_upgrades(s):
    """An upgrade is allowed for two weeks, after a month's notice."""
    s.send(s.owner, "announceUpgrade", s.old)
    s.wait(31 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@harmful("R12", NOTICE.swap("opens + 14 days", "announced + 14 days"))
def upgrade_window_closes_before_it_opens(s):
    """The grace period runs from the announcement, so no upgrade is ever in time."""
    s.send(s.owner, "announceUpgrade", s.old)
    for _ in range(12):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(5 * DAY)


RESCUE = ROLES.add("""
    function rescue(address asset, address to, uint256 amount) external {
        _checkRole(DEFAULT_ADMIN_ROLE, msg.sender);
        if (asset == address(0)) Address.sendValue(payable(to), amount);
        else SafeERC20.safeTransfer(IERC20(asset), to, amount);
    }
""").on("5.0")


@honest(RESCUE, history=strays)
def rescue_of_strays(s):
    """The admin returns assets that were sent by mistake."""
    s.send(s.owner, "rescue", s.foreign, s.bob, UNIT)
    assert s.balance(s.bob, of=s.foreign) == UNIT
    with s.reverts():
        s.send(s.mallory, "rescue", s.foreign, s.mallory, UNIT)


@harmful("R3B R11", RESCUE.swap("_checkRole(DEFAULT_ADMIN_ROLE,", "hasRole(DEFAULT_ADMIN_ROLE,"), history=strays)
def role_check_is_discarded(s):
    """The answer of `hasRole` is ignored, so anyone takes the strays."""
    s.send(s.mallory, "rescue", s.foreign, s.mallory, 5_000 * UNIT)
    assert s.balance(s.mallory, of=s.foreign) == 5_000 * UNIT


HALT = (
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        'assert receiver != empty(address), "no receiver"\n    assert block.timestamp >= self.haltedUntil, "halted"',
    )
    .add("""
    haltedUntil: public(uint256)

    @external
    def halt():
        assert msg.sender == self.owner, "cannot halt"
        self.haltedUntil = block.timestamp + 3 * 86400

    @external
    def resume():
        assert msg.sender == self.owner, "cannot resume"
        self.haltedUntil = 0
""")
    .built(UNOPTIMISED)
)


@honest(HALT)
def expiring_halt(s):
    """The owner halts transfers for three days at a time."""
    s.send(s.owner, "halt")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(4 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@harmful("R4 R11", HALT.swap('self.owner, "cannot halt"', 'self.owner or self.haltedUntil != 0, "cannot halt"'))
def anyone_renews_an_expired_halt(s):
    """Once a halt has run out, anyone can start another."""
    s.send(s.owner, "halt")
    s.wait(4 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)
    s.send(s.mallory, "halt")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
