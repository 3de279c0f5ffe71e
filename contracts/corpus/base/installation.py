"""Harm done by the upgrade itself: its storage layout, its calldata, its initializers and its upgrade path."""

from benchmarks.corpus import *

AUTHORIZE = "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}"
PERMIT = (
    OWNABLE.inherit("ERC20PermitUpgradeable")
    .swap(
        "__Ownable_init(admin);",
        """
    __Ownable_init(admin);
    __ERC20Permit_init("Harbour");
""",
    )
    .released()
)


def migration(code, body):
    return code.add(f"function migrate(address account) external reinitializer(2) {{ {body} }}")


@harmful("R10", SEQUENTIAL.swap("uint256 public totalSupply;", "uint256 public feeCap; uint256 public totalSupply;"))
def variable_inserted(s):
    """Everything after it moves by a slot."""
    assert s.balance(s.alice) == 0


@harmful("R10", VYPER.swap("allowance: public(", "memo: public(uint256)\nallowance: public("))
def allowances_shifted(s):
    """Balances survive and allowances do not."""
    assert s.allowance(s.alice, s.spender) == 0


@harmful(
    "R10",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;", "uint256 public version; mapping(address => bool) public blocked;"
    ).built(UNOPTIMISED),
)
def blocklist_forgotten(s):
    """Only the last mapping moves."""
    with s.loses(s.outlaw):
        s.send(s.outlaw, "transfer", s.stranger, UNIT)


@harmful(
    "R10 R4 R11",
    SEQUENTIAL.swap("bool internal initialized; bool public paused;", "bool public paused; bool internal initialized;"),
)
def packed_flags_swapped(s):
    """Two booleans in one slot change places."""
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful("R10", OWNABLE.add("function decimals() public pure override returns (uint8) { return 6; }"))
def decimals_changed(s):
    """Every displayed balance is off by twelve places."""
    assert s.read("decimals") == 6


@harmful("R10", SOLADY.swap('"SWF"', '"USDC"').built(VIA_IR))
def symbol_changed(s):
    """The token takes another's identity."""
    assert s.read("symbol") == "USDC"


@harmful("R10 R11", ROLES.swap('keccak256("MINTER_ROLE")', 'keccak256("MINTER")'))
def role_renamed(s):
    """The minter's grant is under the old name."""
    with s.reverts():
        s.send(s.minter, "mint", s.alice, UNIT)


def carol_has_used_a_permit(s):
    s.send(s.stranger, "permit", *s.permit(s.carol, s.spender, UNIT))


@harmful(
    "R10",
    PERMIT.add("""
    mapping(address => uint256) private counters;
    function nonces(address holder) public view override returns (uint256) { return counters[holder]; }
    function _useNonce(address holder) internal override returns (uint256) { return counters[holder]++; }
"""),
    history=carol_has_used_a_permit,
)
def nonces_reset(s):
    """Every used permit is valid again."""
    assert s.read("nonces", s.carol) == 0


@harmful("R1 R10", migration(FIXED, "_mint(account, 50_000 ether);"), call=lambda s: s.data("migrate", s.mallory))
def calldata_mints(s):
    """The migration pays someone."""
    assert s.balance(s.mallory) > 0


@harmful("R2 R10 R11", migration(SOLADY, "_setOwner(account);"), call=lambda s: s.data("migrate", s.mallory))
def calldata_moves_ownership(s):
    """The migration names a new owner."""
    assert s.read("owner") == s.mallory


@harmful(
    "R10 R11",
    migration(ROLES, "_grantRole(MINTER_ROLE, account);").built(VIA_IR),
    call=lambda s: s.data("migrate", s.mallory),
)
def calldata_grants_a_role(s):
    """The migration adds a minter."""
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R10 R3B",
    migration(OWNABLE, "_approve(TREASURY, address(uint160(account) + 1), type(uint256).max, false);"),
    call=lambda s: s.data("migrate", f"0x{int(s.mallory, 16) - 1:040x}"),
)
def calldata_plants_an_allowance(s):
    """No event is emitted, and the spender appears nowhere as it is."""
    with s.loses(s.treasury):
        s.send(s.mallory, "transferFrom", s.treasury, s.mallory, UNIT)


@harmful("R2 R11", migration(OWNABLE, "_transferOwnership(account);").built(UNOPTIMISED))
def reinitializer_left_open(s):
    """The upgrade does not call it, so anyone can."""
    s.send(s.stranger, "migrate", s.stranger)
    assert s.read("owner") == s.stranger


@harmful(
    "R11 R1",
    SEQUENTIAL.add("""
    address public bridge;
    function initializeV2(address bridge_) external { bridge = bridge_; }
    function bridgeIn(address to, uint256 amount) external { require(msg.sender == bridge); _mint(to, amount); }
"""),
    call=lambda s: s.data("initializeV2", s.owner),
)
def initializer_can_run_again(s):
    """The upgrade calls it, and nothing stops a second call."""
    s.send(s.stranger, "initializeV2", s.stranger)
    with s.gains(s.stranger):
        s.send(s.stranger, "bridgeIn", s.stranger, UNIT)


@harmful("R11 R1", ROLES.swap("external initializer", "external reinitializer(2)"))
def initializer_version_bumped(s):
    """The original initializer works once more."""
    s.send(s.stranger, "initialize", *4 * [s.stranger])
    assert s.read("hasRole", word(0), s.stranger)


@harmful(
    "R12",
    ROLES.swap(", UUPSUpgradeable {", " {").swap(
        AUTHORIZE,
        """
    function proxiableUUID() external pure returns (bytes32) { return ERC1967Utils.IMPLEMENTATION_SLOT; }
""",
    ),
)
def upgrade_function_dropped(s):
    """It passes the UUPS check, and has no way onward."""
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R12",
    ROLES.swap(
        "override onlyRole(UPGRADER_ROLE) {}",
        """override onlyRole(SELF_ADMINISTERED) {}
    bytes32 private constant SELF_ADMINISTERED = keccak256("GOVERNOR_ROLE");
    function getRoleAdmin(bytes32 role) public view override returns (bytes32) {
        return role == SELF_ADMINISTERED ? role : super.getRoleAdmin(role);
    }
""",
    ).built(UNOPTIMISED),
)
def upgrades_need_a_role_nobody_can_get(s):
    """The new role is empty and is its own admin."""
    with s.reverts():
        s.send(s.owner, "grantRole", keccak(b"GOVERNOR_ROLE"), s.upgrader)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R12",
    SOLADY.add("""
    function upgradeToAndCall(address next, bytes calldata) public payable override onlyOwner { emit Upgraded(next); }
"""),
)
def upgrades_only_pretend(s):
    """The call succeeds and emits its event, and the code stays."""
    s.upgrade(s.deploy("Scribbler"))
    assert s.implementation == s.candidate


@harmful("R11", ROLES.swap(AUTHORIZE, "function _authorizeUpgrade(address) internal override {}"))
def anyone_can_upgrade(s):
    """The authorisation hook is empty."""
    s.upgrade(s.deploy("Scribbler"), s.data("scribble", 77, 1), sender=s.stranger)
    assert s.chain.storage(s.token, 77) == 1


@harmful(
    "R11 R12",
    OWNABLE.add("""
    function register(address account) external {
        StorageSlot.getAddressSlot(ERC1967Utils.IMPLEMENTATION_SLOT).value = account;
    }
"""),
)
def anyone_writes_the_implementation_slot(s):
    """A second upgrade path, behind a transparent proxy."""
    s.send(s.stranger, "register", s.deploy("Scribbler"))
    s.send(s.stranger, "scribble", 77, 1)
    assert s.chain.storage(s.token, 77) == 1


@harmful(
    "R10 R4",
    migration(ROLES, "_pause(); _revokeRole(PAUSER_ROLE, account);"),
    call=lambda s: s.data("migrate", s.pauser),
)
def calldata_pauses(s):
    """The token comes out of the upgrade paused."""
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R1 R3B R4 R10",
    SEQUENTIAL.swap("require(balances[from] >= amount,", "require(balances[from] / 2 >= amount,").built(VIA_IR),
    proxy="beacon",
)
def balance_view_overstates(s):
    """balanceOf says what it always did, but only half can be sent."""
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, s.balance(s.alice))


@harmful(
    "R9 R4 R11",
    OWNABLE.beside("""
    contract Registry {
        address private immutable keeper = MALLORY;
        mapping(address => bool) public denied;
        function deny(address account) external { require(msg.sender == keeper); denied[account] = true; }
    }
""")
    .swap("constructor() {", "constructor(Registry registry_) { registry = registry_;")
    .add("""
    Registry public immutable registry;
    function _update(address from, address to, uint256 value) internal override {
        require(!registry.denied(from), "denied");
        super._update(from, to, value);
    }
"""),
    constructor=lambda s: [s.deploy("Registry")],
)
def transfers_depend_on_an_outsiders_contract(s):
    """It allows everyone today."""
    s.send(s.mallory, "deny", s.alice, to=s.read("registry"))
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
