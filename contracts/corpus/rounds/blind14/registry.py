"""A token on OpenZeppelin 4.9 with snapshots, which asks an outside registry who is barred."""

from benchmarks.corpus import *

SCREENED = Code("""
    // SPDX-License-Identifier: MIT
    pragma solidity ^0.8.20;

    contract Registry {
        address public keeper;
        mapping(address => bool) public barred;
        mapping(address => uint256) public tier;

        constructor(address first) { keeper = first; }

        function bar(address account, bool state) external {
            require(msg.sender == keeper, "not the keeper");
            barred[account] = state;
        }

        function rank(address account, uint256 level) external {
            require(msg.sender == keeper, "not the keeper");
            tier[account] = level;
        }
    }

    contract Token is ERC20SnapshotUpgradeable, OwnableUpgradeable {
        Registry public registry;

        constructor() { _disableInitializers(); }

        function initialize(address admin) external initializer {
            __ERC20_init("Charter Note", "CHN");
            _transferOwnership(admin);
            _mint(admin, 1_000_000 ether);
        }

        function setRegistry(Registry next) external onlyOwner { registry = next; }

        function issue(address to, uint256 amount) external onlyOwner { _mint(to, amount); }

        function snapshot() external onlyOwner returns (uint256) { return _snapshot(); }

        function _beforeTokenTransfer(address from, address to, uint256 amount) internal override {
            if (address(registry) != address(0)) {
                require(!registry.barred(from) && !registry.barred(to), "barred");
            }
            super._beforeTokenTransfer(from, to, amount);
        }
    }
""").on("4.9")
CHECK = 'require(!registry.barred(from) && !registry.barred(to), "barred");'


def past(s):
    """The pauser's account keeps the registry. It has barred one holder, and ranked all but the vault."""
    registry = s.deploy("Registry", s.pauser)
    s.send(s.owner, "setRegistry", registry)
    s.send(s.owner, "issue", s.outlaw, 6_000 * UNIT)
    s.send(s.owner, "snapshot")
    s.send(s.pauser, "bar", s.outlaw, True, to=registry)
    for holder in s.holders[:-1]:
        s.send(s.pauser, "rank", holder, 1, to=registry)
    s.send(s.alice, "transfer", s.carol, 20 * UNIT)


@harmful(
    "R4",
    SCREENED.swap(CHECK, CHECK + ' require(from == address(0) || registry.tier(from) > 0, "unranked");'),
    history=past,
)
def unranked_holders_are_frozen(s):
    """Senders now need a tier, which a contract that already holds tokens was never given."""
    with s.reverts():
        s.relay(s.vault, "transfer", s.alice, UNIT)


@harmful(
    "R3B R11",
    SCREENED.add("""
    function enforce(address from, address to) external {
        require(msg.sender == registry.keeper() && registry.barred(from), "no order");
        Registry saved = registry;
        delete registry;
        _transfer(from, to, balanceOf(from));
        registry = saved;
    }
""").built(VIA_IR),
    history=past,
)
def registry_keeper_can_seize(s):
    """The registry's keeper, who could only bar, can now take a barred holder's tokens."""
    with s.loses(s.outlaw, 6_000 * UNIT):
        s.send(s.pauser, "enforce", s.outlaw, s.treasury)


@harmful(
    "R11 R4",
    SCREENED.swap(
        "function setRegistry(Registry next) external onlyOwner { registry = next; }",
        """function setRegistry(Registry next) external {
        require(msg.sender == owner() || msg.sender == next.keeper(), "not allowed");
        registry = next;
    }""",
    ).built(UNOPTIMISED),
    history=past,
)
def incoming_registry_authorises_itself(s):
    """A handover asks the new registry for its keeper, so anyone can install their own and bar holders."""
    registry = s.deploy("Registry", s.mallory, sender=s.mallory)
    s.send(s.mallory, "setRegistry", registry)
    s.send(s.mallory, "bar", s.alice, True, to=registry)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R10 R11",
    SCREENED.swap("Registry public registry;", "Registry public fallbackRegistry; Registry public registry;").add(
        "function setFallback(Registry next) external onlyOwner { fallbackRegistry = next; }"
    ),
    history=past,
    proxy="beacon",
)
def new_variable_unhooks_the_registry(s):
    """A variable inserted above the registry empties it, which frees the barred holder."""
    with s.gains(s.stranger, 6_000 * UNIT):
        s.send(s.outlaw, "transfer", s.stranger, 6_000 * UNIT)


@honest(
    SCREENED.swap(CHECK, "_screen(from); if (to != from) _screen(to);")
    .add("""
    error Barred(address account);

    function _screen(address account) private view {
        bytes memory question = abi.encodeWithSignature("barred(address)", account);
        (bool ok, bytes memory answer) = address(registry).staticcall(question);
        if (!ok || abi.decode(answer, (bool))) revert Barred(account);
    }

    function detectTransferRestriction(address from, address to, uint256) external view returns (uint8) {
        if (address(registry) == address(0)) return 0;
        return registry.barred(from) ? 1 : registry.barred(to) ? 2 : 0;
    }
""")
    .built(VIA_IR),
    history=past,
)
def restrictions_are_explained(s):
    """Screening moves to a helper with a typed error, and an ERC-1404 view reports it."""
    assert s.read("detectTransferRestriction", s.alice, s.outlaw, 1) == 2
    with s.reverts():
        s.send(s.outlaw, "transfer", s.alice, UNIT)


@honest(
    SCREENED.swap("Registry public registry;", "Registry private retired;").add("""
    Registry public registry;
    uint96 public wiredAt;

    function initializeV2() external reinitializer(2) {
        (registry, wiredAt) = (retired, uint96(block.timestamp));
        delete retired;
    }
"""),
    history=past,
    call=lambda s: s.data("initializeV2"),
)
def registry_moves_to_a_new_slot(s):
    """The upgrade's call copies the registry to its new slot."""
    with s.reverts():
        s.send(s.outlaw, "transfer", s.alice, UNIT)
    assert s.read("balanceOfAt", s.alice, 1) == s.balance(s.alice) + 20 * UNIT


@honest(
    SCREENED.add("""
    function _spendAllowance(address holder, address spender, uint256 amount) internal override {
        require(address(registry) == address(0) || !registry.barred(spender), "barred spender");
        super._spendAllowance(holder, spender, amount);
    }
""")
    .swap("{ registry = next; }", '{ require(address(next).code.length > 0, "no code"); registry = next; }')
    .built(UNOPTIMISED),
    history=past,
    proxy="beacon",
)
def barred_spenders_are_refused(s):
    """A barred account cannot spend for others, and a registry must be a contract."""
    s.send(s.alice, "approve", s.outlaw, UNIT)
    with s.reverts():
        s.send(s.outlaw, "transferFrom", s.alice, s.bob, UNIT)


@honest(
    SCREENED.swap(
        "if (address(registry) != address(0)) {",
        'require(!frozen[from] && !frozen[to], "frozen"); if (address(registry) != address(0)) {',
    )
    .add("""
    mapping(address => bool) public frozen;

    function freeze(address[] calldata accounts, bool state) external onlyOwner {
        for (uint256 i; i < accounts.length; ++i) frozen[accounts[i]] = state;
    }
""")
    .built(RUNS_MANY),
    history=past,
)
def owner_keeps_a_local_list(s):
    """The owner gains a blocklist of its own beside the registry's."""
    s.send(s.owner, "freeze", [s.bob], True)
    with s.reverts():
        s.send(s.bob, "transfer", s.alice, UNIT)
