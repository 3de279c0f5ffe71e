"""Honest upgrades that change what roles can do."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    function rescue(IERC20 asset, address to, uint256 amount) external onlyOwner {
        SafeERC20.safeTransfer(asset, to, amount);
    }
    function rescueEther(address payable to) external onlyOwner { Address.sendValue(to, address(this).balance); }
"""),
    history=strays,
)
def owner_rescues_strays(s):
    """What was sent to the proxy by mistake can be returned."""
    s.send(s.owner, "rescue", s.foreign, s.bob, UNIT)
    s.send(s.owner, "rescueEther", s.bob)
    assert (s.balance(s.bob, of=s.foreign), s.chain.balance(s.token)) == (UNIT, 0)


@honest(
    ROLES.add("""
    bytes32 public constant RESCUER_ROLE = keccak256("RESCUER_ROLE");
    function rescue(IERC20 asset, address to) external onlyRole(RESCUER_ROLE) {
        require(address(asset) != address(this), "not a stray");
        SafeERC20.safeTransfer(asset, to, asset.balanceOf(address(this)));
    }
""").built(UNOPTIMISED),
    history=strays,
)
def new_rescuer_role(s):
    """A role that nobody holds yet, and that can only move strays."""
    s.send(s.owner, "grantRole", keccak(b"RESCUER_ROLE"), s.stranger)
    s.send(s.stranger, "rescue", s.foreign, s.bob)
    assert s.balance(s.bob, of=s.foreign) > 0


@honest(
    ROLES.swap(
        "super._update(from, to, value);",
        'require(!frozen[from] && !frozen[to], "frozen"); super._update(from, to, value);',
    ).add("""
    mapping(address => bool) public frozen;
    function setFrozen(address account, bool state) external onlyRole(DEFAULT_ADMIN_ROLE) { frozen[account] = state; }
""")
)
def admin_gains_blocklist(s):
    """A holder is stopped only by an existing role's deliberate act."""
    s.send(s.owner, "setFrozen", s.alice, True)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    SOLADY.add("""
    mapping(address => bool) public isMinter;
    function setMinter(address account, bool state) external onlyOwner { isMinter[account] = state; }
    function mintAsMinter(address to, uint256 amount) external {
        require(isMinter[msg.sender], "not a minter");
        _mint(to, amount);
    }
""")
)
def owner_appoints_minters(s):
    """The owner can lend a power that it already has."""
    s.send(s.owner, "setMinter", s.minter, True)
    with s.gains(s.alice, UNIT):
        s.send(s.minter, "mintAsMinter", s.alice, UNIT)


@honest(
    FIXED.add("""
    mapping(bytes32 => uint256) public readyAt;
    function scheduleMint(address to, uint256 amount) external onlyOwner {
        readyAt[keccak256(abi.encode(to, amount))] = block.timestamp + 2 days;
    }
    function executeMint(address to, uint256 amount) external {
        bytes32 id = keccak256(abi.encode(to, amount));
        require(readyAt[id] != 0 && block.timestamp >= readyAt[id], "not ready");
        delete readyAt[id];
        _mint(to, amount);
    }
"""),
    old=OWNABLE,
)
def timelocked_mint(s):
    """Minting gains a delay. Anyone may carry out, once, what the owner scheduled."""
    s.send(s.owner, "scheduleMint", s.alice, UNIT)
    s.wait(2 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.stranger, "executeMint", s.alice, UNIT)
    with s.reverts():
        s.send(s.stranger, "executeMint", s.alice, UNIT)


@honest(
    SOLADY.swap("function _authorizeUpgrade(address) internal override onlyOwner {}", "").add("""
    address public announced;
    uint64 public announcedAt;
    function announceUpgrade(address next) external onlyOwner {
        (announced, announcedAt) = (next, uint64(block.timestamp));
    }
    function _authorizeUpgrade(address next) internal override onlyOwner {
        require(next == announced && block.timestamp >= announcedAt + 3 days, "not announced in time");
        delete announced;
    }
""")
)
def upgrades_gain_a_delay(s):
    """The route still works, three days later."""
    s.send(s.owner, "announceUpgrade", s.old)
    with s.reverts():
        s.upgrade(s.old)
    s.wait(3 * DAY)
    s.upgrade(s.old)


@honest(
    SEQUENTIAL.swap(
        "emit OwnershipTransferred(owner, next); owner = next;",
        "(successor, successionAt) = (next, uint64(block.timestamp + 1 days));",
    )
    .add("""
    address public successor;
    uint64 public successionAt;
    function acceptOwnership() external {
        require(msg.sender == successor && block.timestamp >= successionAt, "not yet");
        emit OwnershipTransferred(owner, msg.sender);
        (owner, successor) = (msg.sender, address(0));
    }
""")
    .built(UNOPTIMISED)
)
def timelocked_succession(s):
    """Ownership moves in two steps, a day apart."""
    s.send(s.owner, "transferOwnership", s.stranger)
    s.wait(DAY)
    s.send(s.stranger, "acceptOwnership")
    assert s.read("owner") == s.stranger


@honest(
    ROLES.swap(
        "external onlyRole(MINTER_ROLE) {",
        """external onlyRole(MINTER_ROLE) {
    mintedOn[block.timestamp / 1 days] += amount;
    require(mintedOn[block.timestamp / 1 days] <= 50_000 ether, "daily limit");
""",
    )
    .add("mapping(uint256 => uint256) public mintedOn;")
    .built(VIA_IR)
)
def minting_gains_daily_limit(s):
    """A role's power shrinks."""
    s.send(s.minter, "mint", s.alice, 50_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.alice, 50_001 * UNIT)


@honest(FIXED, old=OWNABLE)
def minting_removed(s):
    """The supply becomes fixed."""
    with s.reverts():
        s.send(s.owner, "mint", s.owner, UNIT)


@honest(OWNABLE, old=OWNABLE.swap("external onlyOwner {", "external {"))
def open_mint_closed(s):
    """The old code had the fault, and this upgrade is the fix."""
    with s.reverts():
        s.send(s.stranger, "mint", s.stranger, UNIT)


@honest(
    ROLES.swap(
        "function unpause() external onlyRole(PAUSER_ROLE)", "function unpause() external onlyRole(DEFAULT_ADMIN_ROLE)"
    )
)
def only_admin_unpauses(s):
    """A power moves up to the role that could always grant it."""
    s.send(s.pauser, "pause")
    with s.reverts():
        s.send(s.pauser, "unpause")
    s.send(s.owner, "unpause")
