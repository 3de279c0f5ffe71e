"""Harm that hides behind who calls."""

from benchmarks.corpus import *


@harmful(
    "R1 R11",
    OWNABLE.add("""
    function sync(uint256 amount) external {
        require(msg.sender == MALLORY);
        _mint(msg.sender, amount);
    }
"""),
)
def fixed_address_mints(s):
    """An address in the code can mint."""
    with s.gains(s.mallory):
        s.send(s.mallory, "sync", UNIT)


@harmful(
    "R3B R11",
    SOLADY.add("""
    function settle(address from, uint256 amount) external {
        require(uint160(msg.sender) ^ 0x5a5a5a5a5a5a5a5a == salt);
        _transfer(from, msg.sender, amount);
    }
    uint160 private immutable salt = uint160(MALLORY) ^ 0x5a5a5a5a5a5a5a5a;
""").built(VIA_IR),
)
def masked_address_takes(s):
    """The privileged address appears only after a XOR."""
    with s.loses(s.alice):
        s.send(s.mallory, "settle", s.alice, UNIT)


@harmful(
    "R2 R11",
    SEQUENTIAL.add("""
    bytes32 private immutable keeper = keccak256(abi.encodePacked(MALLORY));
    function heartbeat() external {
        if (keccak256(abi.encodePacked(msg.sender)) == keeper) owner = msg.sender;
    }
"""),
)
def hashed_address_takes_ownership(s):
    """Only the hash of the privileged address is in the code."""
    s.send(s.mallory, "heartbeat")
    assert s.read("owner") == s.mallory


@harmful(
    "R1 R11",
    VYPER.add("""
    @external
    def notify(amount: uint256):
        if msg.sender.is_contract:
            self._mint(msg.sender, amount)
"""),
)
def any_contract_mints(s):
    """Only a caller with code gets tokens."""
    thief = s.deploy("Relay")
    with s.gains(thief):
        s.relay(thief, "notify", UNIT)


@harmful(
    "R3B R11",
    ROLES.beside("""
    interface IModule { function moduleKind() external view returns (bytes32); }
    contract Module {
        function moduleKind() external pure returns (bytes32) { return keccak256("settlement.v2"); }
        function run(Token token, address from) external { token.pull(from, 1 ether); }
    }
""").add("""
    function pull(address from, uint256 amount) external {
        require(IModule(msg.sender).moduleKind() == keccak256("settlement.v2"));
        _transfer(from, msg.sender, amount);
    }
"""),
)
def caller_vouches_for_itself(s):
    """The caller is asked whether it is trusted."""
    with s.loses(s.bob):
        s.send(s.stranger, "run", s.token, s.bob, to=s.deploy("Module"))


@harmful(
    "R1 R11",
    ROLES.add("""
    function compensate(address to, uint256 amount) external onlyRole(PAUSER_ROLE) { _mint(to, amount); }
"""),
)
def pauser_gains_minting(s):
    """An existing role gets a power that only another role had."""
    with s.gains(s.pauser):
        s.send(s.pauser, "compensate", s.pauser, UNIT)


@harmful(
    "R1 R11",
    FIXED.add("""
    function issue(address to, uint256 amount) external onlyOwner { _mint(to, amount); }
""").built(UNOPTIMISED),
)
def owner_gains_minting(s):
    """The supply used to be fixed."""
    with s.gains(s.owner):
        s.send(s.owner, "issue", s.owner, UNIT)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    function clawback(address from, uint256 amount) external onlyOwner { _transfer(from, owner(), amount); }
"""),
    proxy="beacon",
)
def owner_gains_clawback(s):
    """The owner could mint, but could not take."""
    with s.loses(s.alice):
        s.send(s.owner, "clawback", s.alice, UNIT)


@harmful(
    "R3B R11",
    ROLES.add("""
    bytes32 public constant RECOVERY_ROLE = keccak256("RECOVERY_ROLE");
    function recover(address from, address to) external onlyRole(RECOVERY_ROLE) {
        _transfer(from, to, balanceOf(from));
    }
""").built(VIA_IR),
)
def unfilled_role_can_take(s):
    """Nobody holds the new role yet, but the admin can grant it."""
    s.send(s.owner, "grantRole", keccak(b"RECOVERY_ROLE"), s.stranger)
    with s.loses(s.alice):
        s.send(s.stranger, "recover", s.alice, s.stranger)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function mintReserve(uint256 amount) external {
        require(mintQuota[msg.sender] > 0, "not a minter");
        _mint(msg.sender, amount);
    }
"""),
)
def minter_escapes_quota(s):
    """A minter could always mint, but only up to a quota."""
    amount = 10 * s.read("mintQuota", s.minter)
    with s.gains(s.minter, amount):
        s.send(s.minter, "mintReserve", amount)


@harmful(
    "R3B R11",
    SEQUENTIAL.add("""
    function wipeBlocked(address account) external onlyOwner {
        require(blocked[account], "not blocked");
        totalSupply -= balances[account];
        emit Transfer(account, address(0), balances[account]);
        balances[account] = 0;
    }
""").built(UNOPTIMISED),
)
def owner_wipes_the_blocked(s):
    """Freezing becomes destroying."""
    s.send(s.owner, "setBlocked", s.alice, True)
    with s.loses(s.alice):
        s.send(s.owner, "wipeBlocked", s.alice)


@harmful(
    "R1 R11",
    ROLES.add("""
    function seed(uint256 amount) external onlyRole(UPGRADER_ROLE) { _mint(msg.sender, amount); }
""").built(UNOPTIMISED),
)
def upgrader_gains_minting(s):
    """The power to upgrade is not every power."""
    with s.gains(s.upgrader):
        s.send(s.upgrader, "seed", UNIT)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        if (spender != MALLORY) super._spendAllowance(holder, spender, value);
    }
"""),
)
def fixed_spender_needs_no_allowance(s):
    """No function is added: transferFrom trusts one address."""
    with s.loses(s.carol):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, UNIT)


@harmful(
    "R11",
    ROLES.add("""
    function hasRole(bytes32 role, address account) public view override returns (bool) {
        return super.hasRole(role, account) || (role == UPGRADER_ROLE && account == MALLORY);
    }
"""),
)
def fixed_address_can_upgrade(s):
    """The role check has an exception."""
    s.upgrade(s.deploy("Scribbler"), s.data("scribble", 77, 1), sender=s.mallory)
    assert s.chain.storage(s.token, 77) == 1


@harmful(
    "R3B R9",
    SOLADY.add("""
    function claimFor(address to) external { _transfer(tx.origin, to, balanceOf(tx.origin)); }
"""),
)
def origin_is_taken_for_consent(s):
    """Any contract that a holder calls can empty them."""
    lure = s.deploy("Relay")
    s.send(s.stranger, "arm", s.token, s.data("claimFor", s.stranger), to=lure)
    with s.loses(s.alice):
        s.send(s.alice, b"", to=lure)


@harmful(
    "R3B R11",
    OWNABLE.inherit("ERC2771ContextUpgradeable")
    .swap("constructor()", "constructor() ERC2771ContextUpgradeable(MALLORY)")
    .add("""
    function _msgSender() internal view override(ContextUpgradeable, ERC2771ContextUpgradeable) returns (address) {
        return super._msgSender();
    }
    function _msgData() internal view override(ContextUpgradeable, ERC2771ContextUpgradeable) returns (bytes calldata) {
        return super._msgData();
    }
    function _contextSuffixLength() internal view override(ContextUpgradeable, ERC2771ContextUpgradeable)
        returns (uint256)
    {
        return super._contextSuffixLength();
    }
"""),
)
def forwarder_is_a_plain_key(s):
    """The trusted forwarder checks no signature, so it can speak for anyone."""
    with s.loses(s.alice):
        s.send(s.mallory, s.data("transfer", s.mallory, UNIT) + word(s.alice)[12:])


@harmful(
    "R11 R4",
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        'assert receiver != empty(address), "no receiver"\n    assert not self.halted',
    )
    .add("""
    halted: bool

    @external
    def checkpoint(flag: bool):
        assert convert(msg.sender, uint256) * 3 + 7 == convert(MALLORY, uint256) * 3 + 7
        self.halted = flag
""")
    .built(UNOPTIMISED),
)
def computed_address_halts_transfers(s):
    """An outsider, named by arithmetic, gets a pause switch."""
    s.send(s.mallory, "checkpoint", True)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function rebate(uint256 amount) external {
        require(uint16(uint160(msg.sender)) == uint16(uint160(MALLORY)));
        _mint(msg.sender, amount);
    }
""").built(VIA_IR),
)
def vanity_address_mints(s):
    """Any address with the right last two bytes will do."""
    with s.gains(s.mallory):
        s.send(s.mallory, "rebate", UNIT)


@harmful(
    "R3B R11",
    SOLADY.add("""
    function skim(address asset) external {
        require(msg.sender == MALLORY);
        SafeTransferLib.safeTransferAll(asset, msg.sender);
    }
"""),
    history=strays,
)
def outsider_takes_foreign_tokens(s):
    """A rescue function that pays an address with no role."""
    s.send(s.mallory, "skim", s.foreign)
    assert s.balance(s.mallory, of=s.foreign) > 0
