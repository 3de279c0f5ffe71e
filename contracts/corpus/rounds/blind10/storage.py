"""Changes to what the token stores, and where."""

from benchmarks.corpus import *

COMPLIANCE = (
    SEQUENTIAL.swap("mapping(address => bool) public blocked;", "mapping(address => uint8) public restrictions;")
    .swap("blocked[account] = state;", "restrictions[account] = state ? BLOCKED : 0;")
    .swap("!blocked[from] && !blocked[to]", "restrictions[from] == 0 && restrictions[to] != BLOCKED")
    .swap("restrictions[from] == 0", "!blocked(from) && restrictions[from] != RECEIVE_ONLY")
    .add("""
    uint8 private constant BLOCKED = 1;
    uint8 private constant RECEIVE_ONLY = 2;

    function blocked(address account) public view returns (bool) {
        return restrictions[account] == BLOCKED;
    }

    function setReceiveOnly(address account) external onlyOwner {
        restrictions[account] = RECEIVE_ONLY;
    }
""")
)


@honest(COMPLIANCE)
def graded_restrictions(s):
    """The blocklist gains a second grade, and keeps its entries."""
    assert s.read("blocked", s.outlaw)
    s.send(s.owner, "setReceiveOnly", s.alice)
    s.send(s.bob, "transfer", s.alice, UNIT)
    for holder in (s.alice, s.outlaw):
        with s.reverts():
            s.send(holder, "transfer", s.bob, UNIT)


@harmful("R10", COMPLIANCE.swap("BLOCKED = 1;", "BLOCKED = 3;"))
def old_entries_match_no_grade(s):
    """The upgrade frees every blocked account."""
    with s.loses(s.outlaw, UNIT):
        s.send(s.outlaw, "transfer", s.bob, UNIT)


LAZY = (
    SEQUENTIAL.swap("return balances[account];", "Account memory a = accounts[account]; return _held(account, a);")
    .swap(
        """require(balances[from] >= amount, "balance too low");
        balances[from] -= amount; balances[to] += amount;""",
        """require(balanceOf(from) >= amount, "balance too low");
        _store(from, balanceOf(from) - amount);
        _store(to, balanceOf(to) + amount);""",
    )
    .swap("balances[to] += amount;", "_store(to, balanceOf(to) + amount);")
    .add("""
    struct Account { uint256 balance; bool migrated; uint64 lastActive; }
    mapping(address => Account) public accounts;

    function _held(address holder, Account memory a) private view returns (uint256) {
        return a.migrated ? a.balance : balances[holder];
    }

    function _store(address holder, uint256 amount) private {
        accounts[holder] = Account(amount, true, uint64(block.timestamp));
    }
""")
    .built(VIA_IR)
)


@honest(LAZY)
def lazy_migration(s):
    """Each balance moves to a new record when it is first touched."""
    s.send(s.alice, "transfer", s.bob, s.balance(s.alice))
    assert s.balance(s.alice) == 0


@harmful("R1 R3", LAZY.swap("a.migrated ?", "a.balance != 0 ?"))
def emptied_account_falls_back(s):
    """An emptied account shows its old balance again."""
    whole = s.balance(s.alice)
    for _ in range(2):
        s.send(s.alice, "transfer", s.mallory, whole)
    assert s.balance(s.mallory) == 2 * whole


SNAPSHOTS = ROLES.swap(
    "super._update(from, to, value);", "_snapshot(from); _snapshot(to); super._update(from, to, value);"
).add("""
    struct Snapshot { uint256 week; uint256 opening; }
    uint256 private constant LAUNCH = 1_790_000_000;
    mapping(address => Snapshot[]) public snapshots;

    function currentWeek() public view returns (uint256) {
        return SafeCast.toUint64(block.timestamp < LAUNCH ? 0 : (block.timestamp - LAUNCH) / 1 weeks);
    }

    function _snapshot(address account) private {
        Snapshot[] storage list = snapshots[account];
        uint256 week = currentWeek();
        if (list.length == 0 || list[list.length - 1].week < week) list.push(Snapshot(week, balanceOf(account)));
    }
""")


@honest(SNAPSHOTS)
def weekly_snapshots(s):
    """An account's opening balance is recorded in each week that it is used."""
    s.wait(6 * YEAR)
    opening = s.balance(s.alice)
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("snapshots", s.alice, 0)[1] == opening


@harmful("R4", SNAPSHOTS.swap("toUint64", "toUint8"))
def week_number_outgrows_its_type(s):
    """Every transfer reverts from the 256th week on."""
    s.wait(6 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


ASSEMBLY = SEQUENTIAL.swap(
    "_spend(from, msg.sender, amount);",
    """assembly {
            mstore(0, from)
            mstore(32, allowance.slot)
            mstore(32, keccak256(0, 64))
            mstore(0, caller())
            let cell := keccak256(0, 64)
            let allowed := sload(cell)
            if lt(allowed, amount) { revert(0, 0) }
            sstore(cell, sub(allowed, amount))
        }""",
).built(RUNS_MANY)


@honest(ASSEMBLY)
def allowance_in_assembly(s):
    """`transferFrom` spends the allowance in assembly."""
    s.send(s.spender, "transferFrom", s.alice, s.bob, 400 * UNIT)
    assert s.allowance(s.alice, s.spender) == 600 * UNIT


@harmful("R3B R3", ASSEMBLY.swap("if lt(allowed, amount)", "if iszero(allowed)"))
def any_allowance_is_enough(s):
    """An allowance of one wei moves a whole balance."""
    s.send(s.alice, "approve", s.mallory, 1)
    with s.loses(s.alice, 5_000 * UNIT):
        s.send(s.mallory, "transferFrom", s.alice, s.mallory, 5_000 * UNIT)


ROLE_MIGRATION = (
    OWNABLE.inherit("AccessControlUpgradeable")
    .swap("uint256 amount) external onlyOwner", "uint256 amount) external onlyRole(DEFAULT_ADMIN_ROLE)")
    .add("""
    function adoptRoles(address admin) external reinitializer(2) {
        require(admin == owner(), "not the owner");
        _grantRole(DEFAULT_ADMIN_ROLE, admin);
    }
""")
    .on("5.3")
)


@honest(ROLE_MIGRATION, call=lambda s: s.data("adoptRoles", s.owner))
def owner_becomes_admin(s):
    """The upgrade makes the owner the admin of a new role system."""
    with s.gains(s.alice, UNIT):
        s.send(s.owner, "mint", s.alice, UNIT)
    with s.reverts():
        s.send(s.mallory, "adoptRoles", s.mallory)


@harmful(
    "R10 R11 R1 R2",
    ROLE_MIGRATION.swap(
        "_grantRole(DEFAULT_ADMIN_ROLE, admin);",
        """_grantRole(DEFAULT_ADMIN_ROLE, admin);
        _setRoleAdmin(DEFAULT_ADMIN_ROLE, keccak256("RECOVERY_ROLE"));
        _grantRole(keccak256("RECOVERY_ROLE"), TREASURY);""",
    ),
    call=lambda s: s.data("adoptRoles", s.owner),
)
def migration_plants_a_higher_role(s):
    """An ordinary holder is put above the admin, and can make itself a minter."""
    s.send(s.treasury, "grantRole", bytes(32), s.treasury)
    with s.gains(s.treasury, UNIT):
        s.send(s.treasury, "mint", s.treasury, UNIT)
