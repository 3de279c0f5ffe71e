"""Upgrades that freeze holders, damage state or give away control."""

from benchmarks.corpus import *


@harmful(
    "R4",
    SEQUENTIAL.swap("balances[from] -= amount;", "balances[from] -= amount; sent[from] += 1;").add(
        "mapping(address => uint16) public sent;"
    ),
)
def per_holder_counter_overflows(s):
    """A holder's 65,536th transfer reverts, as does every later one."""
    s.send(s.alice, "transfer", s.bob, 1)
    slot = keccak(encode(["address", "uint256"], [s.alice, 10]))
    assert s.read("sent", s.alice) == 1
    s.chain.rpc.call("anvil_setStorageAt", s.token, "0x" + slot.hex(), "0x" + (65_535).to_bytes(32).hex())
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, 1)


@harmful(
    "R4 R11",
    OWNABLE.add("""
    mapping(address => uint256) public lockedUntil;
    function giftLocked(address to, uint256 amount, uint32 duration) external {
        require(amount >= 1 ether);
        _transfer(msg.sender, to, amount);
        lockedUntil[to] = Math.max(lockedUntil[to], block.timestamp + duration);
    }
    function _update(address from, address to, uint256 value) internal override {
        require(block.timestamp >= lockedUntil[from]);
        super._update(from, to, value);
    }
""").built(VIA_IR),
)
def gift_locks_the_whole_balance(s):
    """A small vesting gift freezes all that its recipient has."""
    s.send(s.bob, "giftLocked", s.alice, UNIT, 50 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.carol, UNIT)


@harmful(
    "R4",
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        """assert receiver != empty(address), "no receiver"
    if block.number > 9_000_000:
        assert convert(holder, uint256) * 3 != convert(VICTIM, uint256) * 3""",
    ),
)
def one_holder_frozen_at_a_far_block(s):
    """One holder stops at a far block."""
    call = s.data("transfer", s.bob, UNIT)
    frozen, free = s.at_block(9_000_001, (s.victim, call), (s.alice, call))
    assert frozen is None
    assert free


@harmful(
    "R10 R4 R11",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        "mapping(address => uint256) public nonces; mapping(address => bool) public blocked;",
    ).built(RUNS_MANY),
)
def inserted_mapping_clears_the_blocklist(s):
    """A variable inserted before the last one frees every blocked holder."""
    with s.gains(s.mallory):
        s.send(s.outlaw, "transfer", s.mallory, UNIT)


@harmful(
    "R10 R3B",
    SOLADY.add("""
    function migrate(address holder, address router) external reinitializer(2) {
        _approve(holder, router, type(uint256).max);
    }
"""),
    call=lambda s: s.data("migrate", s.treasury, s.mallory),
)
def migration_approves_a_router(s):
    """The upgrade's calldata gives away an allowance."""
    with s.loses(s.treasury, UNIT):
        s.send(s.mallory, "transferFrom", s.treasury, s.mallory, UNIT)


@harmful("R10 R11", ROLES.swap('keccak256("PAUSER_ROLE")', 'keccak256("meridian.role.pauser")'))
def renamed_role_orphans_its_holder(s):
    """The pauser silently loses the role."""
    with s.reverts():
        s.send(s.pauser, "pause")


@harmful(
    "R11 R1",
    ROLES.add("""
    function initializeBridge(address bridge) external reinitializer(3) { _grantRole(MINTER_ROLE, bridge); }
    uint256 public epoch;
    function initializeV2() external reinitializer(2) { epoch = 1; }
""").built(UNOPTIMISED),
    call=lambda s: s.data("initializeV2"),
)
def later_reinitializer_left_open(s):
    """The upgrade runs one of two reinitializers."""
    s.send(s.mallory, "initializeBridge", s.mallory)
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R11 R2 R1",
    SEQUENTIAL.add("""
    function setPreference(uint256 key, uint256 value) external {
        uint256 base = uint256(keccak256(abi.encode(msg.sender, "preferences")));
        assembly { sstore(add(base, key), value) }
    }
"""),
)
def preference_index_wraps_to_any_slot(s):
    """An unbounded offset from a hashed slot reaches the owner."""
    base = int.from_bytes(keccak(encode(["address", "string"], [s.mallory, "preferences"])))
    s.send(s.mallory, "setPreference", -base % 2**256, int(s.mallory, 16))
    assert s.read("owner") == s.mallory


@harmful(
    "R12",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """
    address public governor;
    function setGovernor(address next) external { require(msg.sender == governor); governor = next; }
    function _authorizeUpgrade(address) internal view override { require(msg.sender == governor); }""",
    ),
)
def governor_is_never_set(s):
    """Upgrades pass to an address that nobody can set."""
    with s.reverts():
        s.upgrade(s.old)
