"""Tokens with partly frozen balances, and with daily mint limits that are partly used."""

from benchmarks.corpus import *

FREEZES = ROLES.swap(
    "super._update(from, to, value);",
    """super._update(from, to, value);
        if (from != address(0)) require(balanceOf(from) >= frozen[from], "frozen");""",
).add("""
    mapping(address => uint256) public frozen;

    function setFrozen(address holder, uint256 amount) public onlyRole(PAUSER_ROLE) {
        frozen[holder] = amount;
    }
""")
FREEZES = FREEZES.built(RUNS_MANY).released()


def partly_frozen(s):
    s.send(s.pauser, "setFrozen", s.victim, 15_000 * UNIT)
    s.send(s.pauser, "setFrozen", s.treasury, MAX)
    s.send(s.pauser, "pause")
    s.wait(DAY)
    s.send(s.pauser, "unpause")


@honest(
    FREEZES.add("""
    function setFrozenMany(address[] calldata holders, uint256[] calldata amounts) external {
        require(holders.length == amounts.length, "lengths differ");
        for (uint256 i; i < holders.length; ++i) setFrozen(holders[i], amounts[i]);
    }

    function spendable(address holder) external view returns (uint256) {
        return balanceOf(holder) > frozen[holder] ? balanceOf(holder) - frozen[holder] : 0;
    }
""").built(VIA_IR),
    history=partly_frozen,
)
def freezes_in_batches(s):
    """The pauser's existing power gets a batch form."""
    s.send(s.pauser, "setFrozenMany", [s.victim, s.bob], [0, MAX])
    assert (s.read("spendable", s.victim), s.read("spendable", s.bob)) == (s.balance(s.victim), 0)
    with s.reverts():
        s.send(s.stranger, "setFrozenMany", [s.bob], [0])


@honest(
    FREEZES.swap("public onlyRole(PAUSER_ROLE) { frozen", "public { _checkFreezer(); frozen").add("""
    bytes32 public constant FREEZER_ROLE = keccak256("FREEZER_ROLE");

    function _checkFreezer() private view {
        if (!hasRole(FREEZER_ROLE, msg.sender)) _checkRole(PAUSER_ROLE);
    }
"""),
    history=partly_frozen,
)
def freezing_gets_its_own_role(s):
    """The admin can appoint a freezer who cannot pause. Pausers keep their power."""
    s.send(s.owner, "grantRole", keccak(b"FREEZER_ROLE"), s.carol)
    s.send(s.carol, "setFrozen", s.treasury, 0)
    s.send(s.pauser, "setFrozen", s.victim, 0)
    s.send(s.treasury, "transfer", s.bob, UNIT)


@honest(
    FREEZES.swap("frozen[holder] = amount;", "frozen[holder] = amount; delete thawsAt[holder];")
    .swap("balanceOf(from) >= frozen[from],", "balanceOf(from) >= frozen[from] || _thawed(from),")
    .add("""
    mapping(address => uint256) public thawsAt;

    function freezeUntil(address holder, uint256 amount, uint256 until) external {
        require(until > block.timestamp, "in the past");
        setFrozen(holder, amount);
        thawsAt[holder] = until;
    }

    function _thawed(address holder) private view returns (bool) {
        return thawsAt[holder] != 0 && block.timestamp >= thawsAt[holder];
    }
""")
    .built(UNOPTIMISED),
    history=partly_frozen,
)
def freezes_can_have_an_end(s):
    """A new freeze can end by itself. Existing ones stay."""
    s.send(s.pauser, "freezeUntil", s.bob, MAX, s.now + DAY)
    s.wait(2 * DAY)
    s.send(s.bob, "transfer", s.alice, UNIT)
    with s.reverts():
        s.send(s.treasury, "transfer", s.alice, UNIT)


def paused_in_an_incident(s):
    partly_frozen(s)
    s.send(s.pauser, "pause")


@harmful(
    "R10 R11",
    FREEZES.swap("PausableUpgradeable, AccessControlUpgradeable,", "AccessControlUpgradeable,")
    .swap("_pause();", "paused = true;")
    .swap("_unpause();", "paused = false;")
    .add("""
    bool public paused;

    modifier whenNotPaused() {
        require(!paused, "paused");
        _;
    }
"""),
    history=paused_in_an_incident,
)
def inlined_pause_starts_unset(s):
    """The pause moves from the library's namespace to a new variable, so the upgrade lifts it."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "transfer", s.bob, UNIT)


LIMITS = (
    ROLES.swap("_mint(to, amount);", "_charge(amount); _mint(to, amount);")
    .add("""
    uint256 internal windowEnds;
    uint256 internal mintedInWindow;

    function _charge(uint256 amount) private {
        if (block.timestamp >= windowEnds) (windowEnds, mintedInWindow) = (block.timestamp + 1 days, 0);
        mintedInWindow += amount;
        require(mintedInWindow <= 50_000 ether, "over the limit");
    }
""")
    .released()
)


def limit_mostly_used(s):
    s.send(s.minter, "mint", s.treasury, 44_000 * UNIT)


MINT_MANY = LIMITS.add("""
    function mintMany(address[] calldata to, uint256[] calldata amounts) external onlyRole(MINTER_ROLE) {
        require(to.length == amounts.length, "lengths differ");
        uint256 sum;
        for (uint256 i; i < to.length; ++i) {
            sum += amounts[i];
            _mint(to[i], amounts[i]);
        }
        _charge(sum);
    }
""")


@honest(MINT_MANY.built(VIA_IR), history=limit_mostly_used)
def batch_mint_shares_the_limit(s):
    """A batch is charged to the same window."""
    s.send(s.minter, "mintMany", [s.alice, s.bob], [2_000 * UNIT] * 2)
    with s.reverts():
        s.send(s.minter, "mintMany", [s.alice, s.bob], [600 * UNIT] * 2)


@honest(
    LIMITS.swap(
        """if (block.timestamp >= windowEnds) (windowEnds, mintedInWindow) = (block.timestamp + 1 days, 0);
        mintedInWindow += amount; require(mintedInWindow <= 50_000 ether, "over the limit");""",
        """Window memory w = window;
        require(w.ends != 0, "not migrated");
        if (block.timestamp >= w.ends) w = Window(uint64(block.timestamp + 1 days), 50_000 ether);
        require(amount <= w.left, "over the limit");
        window = Window(w.ends, w.left - uint192(amount));""",
    ).add("""
    struct Window { uint64 ends; uint192 left; }
    Window public window;

    function migrateWindow() external reinitializer(2) onlyRole(UPGRADER_ROLE) {
        window = Window(uint64(Math.max(windowEnds, 1)), uint192(50_000 ether - mintedInWindow));
        (windowEnds, mintedInWindow) = (0, 0);
    }
"""),
    history=limit_mostly_used,
    call=lambda s: s.data("migrateWindow"),
)
def window_is_packed_at_the_upgrade(s):
    """The upgrade's call carries the used limit over to one slot that counts down."""
    s.send(s.minter, "mint", s.bob, 5_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 1)


@honest(
    LIMITS.swap("mintedInWindow <= 50_000 ether", "mintedInWindow + reduction <= 50_000 ether")
    .add("""
    uint256 public reduction;

    function setDailyLimit(uint256 limit) external onlyRole(DEFAULT_ADMIN_ROLE) {
        reduction = 50_000 ether - limit;
    }
""")
    .built(UNOPTIMISED),
    history=limit_mostly_used,
)
def admin_can_lower_the_limit(s):
    """The limit becomes adjustable, never above what it was."""
    with s.reverts():
        s.send(s.owner, "setDailyLimit", 50_001 * UNIT)
    s.send(s.owner, "setDailyLimit", 45_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, UNIT)


@harmful("R1 R11", MINT_MANY.swap("sum += amounts[i];", "sum = amounts[i];"), history=limit_mostly_used)
def batch_mint_charges_its_last_entry(s):
    """Only the last amount of a batch counts against the daily limit."""
    with s.gains(s.minter, 9_000_000 * UNIT):
        s.send(s.minter, "mintMany", [s.minter, s.bob], [9_000_000 * UNIT, 1])


@harmful(
    "R1 R11",
    LIMITS.add("""
    function initializeBridge(address bridge) external reinitializer(3) {
        _grantRole(MINTER_ROLE, bridge);
    }

    function initializeWindow() external reinitializer(2) {
        if (windowEnds == 0) windowEnds = block.timestamp;
    }
""").built(VIA_IR),
    history=limit_mostly_used,
    call=lambda s: s.data("initializeWindow"),
)
def second_migration_step_is_left_open(s):
    """The upgrade runs the first of two steps, and anyone can run the one that appoints a minter."""
    s.send(s.mallory, "initializeBridge", s.mallory)
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "mint", s.mallory, UNIT)
