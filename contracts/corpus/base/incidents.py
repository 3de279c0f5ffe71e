"""Upgrades modelled on published incidents. Each takes the kind of fault, and none of the original code."""

from benchmarks.corpus import *


@harmful(
    "R1 R3B R11",
    FIXED.add("""
    function burn(address from, uint256 amount) external onlyOwner { _burn(from, amount); }
    function mint(uint256 amount) external onlyOwner { _mint(msg.sender, amount); }
""").built(UNOPTIMISED),
)
def paid_network(s):
    """A stolen owner key installs code that burns holders' tokens and mints as many."""
    supply = s.supply
    with s.loses(s.treasury, 10_000 * UNIT), s.gains(s.owner, 10_000 * UNIT):
        s.send(s.owner, "burn", s.treasury, 10_000 * UNIT)
        s.send(s.owner, "mint", 10_000 * UNIT)
    assert s.supply == supply


@harmful("R1 R11", SEQUENTIAL.add("function x3b3a(address to, uint256 amount) external { _mint(to, amount); }"))
def ankr(s):
    """A stolen deployer key adds a mint with no check, beside the guarded one."""
    with s.gains(s.stranger):
        s.send(s.stranger, "x3b3a", s.stranger, 10**31)


@harmful(
    "R2 R11 R1",
    SEQUENTIAL.swap(
        'require(!initialized, "initialized");',
        """
    uint8 initializing;
    assembly { initializing := and(shr(8, sload(0)), 0xff) }
    require(initializing != 0 || !initialized, "initialized");
""",
    ),
)
def audius(s):
    """The "initializing" flag shares its slot with an address, so it reads as true for ever."""
    s.send(s.stranger, "initialize", s.stranger, s.stranger)
    assert s.read("owner") == s.stranger


@harmful("R3B R11", OWNABLE.add("function burn(address from, uint256 amount) public { _burn(from, amount); }"))
def safemoon(s):
    """A public burn that takes any address, such as a liquidity pool."""
    with s.loses(s.vault):
        s.send(s.stranger, "burn", s.vault, UNIT)


@harmful(
    "R1 R11",
    ROLES.add("""
    mapping(bytes32 => bytes32) public provenUnder;
    mapping(bytes32 => bool) public acceptedRoot;
    function initializeV2(bytes32 root) external reinitializer(2) { acceptedRoot[root] = true; }
    function prove(bytes32 message, bytes32 root) external onlyRole(MINTER_ROLE) { provenUnder[message] = root; }
    function process(address to, uint256 amount) external {
        bytes32 message = keccak256(abi.encode(to, amount));
        require(acceptedRoot[provenUnder[message]], "not proven");
        provenUnder[message] = bytes32(uint256(1));
        _mint(to, amount);
    }
"""),
    call=lambda s: s.data("initializeV2", word(0)),
)
def nomad(s):
    """The upgrade accepts the zero root, which is the root of every unproven message."""
    with s.gains(s.stranger):
        s.send(s.stranger, "process", s.stranger, UNIT)
