"""Honest upgrades that add one of OpenZeppelin's extensions."""

from benchmarks.corpus import *

DOMAIN = 'function initializeV2() external reinitializer(2) { __EIP712_init(name(), "1"); }'
AUTHORIZATION = (
    "TransferWithAuthorization(address from,address to,uint256 value,"
    "uint256 validAfter,uint256 validBefore,bytes32 nonce)"
)
VOTES = (
    OWNABLE.inherit("ERC20PermitUpgradeable, ERC20VotesUpgradeable")
    .add(DOMAIN)
    .add("""
    function _update(address from, address to, uint256 value)
        internal override(ERC20Upgradeable, ERC20VotesUpgradeable)
    {
        super._update(from, to, value);
    }
    function nonces(address holder) public view override(ERC20PermitUpgradeable, NoncesUpgradeable) returns (uint256) {
        return super.nonces(holder);
    }
""")
)


def initialize_v2(s):
    return s.data("initializeV2")


def permit_works_once(s):
    permit = s.permit(s.carol, s.stranger, 5 * UNIT)
    s.send(s.stranger, "permit", *permit)
    assert s.allowance(s.carol, s.stranger) == 5 * UNIT
    with s.reverts():
        s.send(s.stranger, "permit", *permit)


@honest(OWNABLE.inherit("ERC20BurnableUpgradeable"))
def burnable(s):
    """Holders can burn, even all that they have (J11)."""
    s.send(s.carol, "burn", s.balance(s.carol))
    with s.loses(s.alice, UNIT):
        s.send(s.spender, "burnFrom", s.alice, UNIT)


@honest(OWNABLE.inherit("ERC20PermitUpgradeable").add(DOMAIN), call=initialize_v2)
def permit(s):
    """Permit, with its domain set by the upgrade's calldata."""
    permit_works_once(s)


@honest(
    ROLES.inherit("ERC20PermitUpgradeable")
    .add("""
    function _EIP712Name() internal view override returns (string memory) { return name(); }
    function _EIP712Version() internal pure override returns (string memory) { return "1"; }
""")
    .built(VIA_IR)
)
def permit_without_calldata(s):
    """Permit on a UUPS token, with its domain in the code."""
    permit_works_once(s)


@honest(VOTES, call=initialize_v2)
def votes(s):
    """Votes by block number, on a token that already has holders."""
    s.send(s.alice, "delegate", s.bob)
    s.send(s.alice, "transfer", s.carol, UNIT)
    assert s.read("getVotes", s.bob) == s.balance(s.alice)


@honest(
    VOTES.add("""
    function clock() public view override returns (uint48) { return uint48(block.timestamp); }
    function CLOCK_MODE() public pure override returns (string memory) { return "mode=timestamp"; }
""").built(VIA_IR),
    call=initialize_v2,
)
def votes_by_timestamp(s):
    """Votes on a timestamp clock."""
    digest = s.typed("Delegation(address delegatee,uint256 nonce,uint256 expiry)", s.bob, 0, MAX)
    s.send(s.stranger, "delegateBySig", s.bob, 0, MAX, *s.sign(s.alice, digest))
    s.wait(DAY)
    assert s.read("getPastVotes", s.bob, s.now - 1) == s.balance(s.alice)


@honest(FIXED.inherit("ERC20FlashMintUpgradeable"))
def flash_mint(s):
    """Anyone can mint, but only until the call ends."""
    borrower, supply = s.deploy("Relay"), s.supply
    with s.reverts():
        s.send(s.stranger, "flashLoan", borrower, s.token, UNIT, b"")
    s.relay(borrower, "approve", s.token, UNIT)
    s.send(s.stranger, "flashLoan", borrower, s.token, UNIT, b"")
    assert s.supply == supply


@honest(
    OWNABLE.inherit("ERC20PausableUpgradeable")
    .add("""
    function pause() external onlyOwner { _pause(); }
    function unpause() external onlyOwner { _unpause(); }
    function _update(address from, address to, uint256 value)
        internal override(ERC20Upgradeable, ERC20PausableUpgradeable)
    {
        super._update(from, to, value);
    }
""")
    .built(UNOPTIMISED)
)
def pausable(s):
    """The owner can now pause everyone."""
    s.send(s.owner, "pause")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.send(s.owner, "unpause")
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    OWNABLE.inherit("ERC20CappedUpgradeable")
    .swap("__Ownable_init(admin);", "__Ownable_init(admin); __ERC20Capped_init(5_000_000 ether);")
    .add("""
    function initializeV2() external reinitializer(2) { __ERC20Capped_init(5_000_000 ether); }
    function _update(address from, address to, uint256 value)
        internal override(ERC20Upgradeable, ERC20CappedUpgradeable)
    {
        super._update(from, to, value);
    }
"""),
    call=initialize_v2,
)
def capped(s):
    """The owner's minting gets a ceiling."""
    s.send(s.owner, "mint", s.alice, UNIT)
    with s.reverts():
        s.send(s.owner, "mint", s.alice, 5_000_000 * UNIT)


@honest(OWNABLE.inherit("ERC1363Upgradeable"))
def erc1363(s):
    """Transfers and approvals that call the other party."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall", s.vault, UNIT)
    s.send(s.alice, "approveAndCall", s.vault, UNIT)
    assert s.allowance(s.alice, s.vault) == UNIT


@honest(
    OWNABLE.inherit("ERC20TemporaryApprovalUpgradeable").add("""
    function allowance(address holder, address spender)
        public view override(ERC20Upgradeable, ERC20TemporaryApprovalUpgradeable) returns (uint256)
    {
        return super.allowance(holder, spender);
    }
    function _spendAllowance(address holder, address spender, uint256 value)
        internal override(ERC20Upgradeable, ERC20TemporaryApprovalUpgradeable)
    {
        super._spendAllowance(holder, spender, value);
    }
""")
)
def temporary_approval(s):
    """An allowance that lasts for one transaction."""
    s.send(s.carol, "temporaryApprove", s.stranger, UNIT)
    assert s.allowance(s.carol, s.stranger) == 0


@honest(ROLES.inherit("MulticallUpgradeable"))
def multicall(s):
    """Batches, by delegating to itself."""
    with s.loses(s.alice, 3 * UNIT):
        s.send(s.alice, "multicall", [s.data("transfer", s.bob, UNIT), s.data("transfer", s.carol, 2 * UNIT)])


@honest(OWNABLE.inherit("ERC3009Upgradeable").add(DOMAIN), call=initialize_v2)
def erc3009(s):
    """Transfers by signed authorisation, with random nonces."""
    terms = s.alice, s.bob, UNIT, 0, s.now + DAY, keccak(b"once")
    signature = s.sign(s.alice, s.typed(AUTHORIZATION, *terms))
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "transferWithAuthorization", *terms, *signature)
    with s.reverts():
        s.send(s.stranger, "transferWithAuthorization", *terms, *signature)


@honest(FIXED.inherit("ERC20TransferAuthorizationUpgradeable").add(DOMAIN).built(VIA_IR), call=initialize_v2)
def transfer_authorization(s):
    """Authorisations with keyed nonces, which a contract wallet can also give."""
    terms = s.alice, s.bob, UNIT, 0, s.now + DAY, word(5 << 64)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "transferWithAuthorization", *terms, s.sign_bytes(s.alice, s.typed(AUTHORIZATION, *terms)))


@honest(OWNABLE.swap(", OwnableUpgradeable {", ", Ownable2StepUpgradeable {"))
def two_step_ownership(s):
    """The successor completes what the owner began."""
    s.send(s.owner, "transferOwnership", s.stranger)
    assert s.read("owner") == s.owner
    s.send(s.stranger, "acceptOwnership")
    assert s.read("owner") == s.stranger


@honest(
    OWNABLE.inherit("AccessControlUpgradeable, PausableUpgradeable").add("""
    bytes32 public constant GUARDIAN_ROLE = keccak256("GUARDIAN_ROLE");
    function initializeV2() external reinitializer(2) { _grantRole(DEFAULT_ADMIN_ROLE, owner()); }
    function pause() external onlyRole(GUARDIAN_ROLE) { _pause(); }
    function unpause() external onlyOwner { _unpause(); }
    function _update(address from, address to, uint256 value) internal override whenNotPaused {
        super._update(from, to, value);
    }
"""),
    call=initialize_v2,
)
def access_control_beside_owner(s):
    """The owner administers a new role, which can only pause."""
    s.send(s.owner, "grantRole", keccak(b"GUARDIAN_ROLE"), s.pauser)
    s.send(s.pauser, "pause")
    assert s.read("paused")


@honest(
    OWNABLE.inherit(
        "ERC20BurnableUpgradeable, ERC20PermitUpgradeable, ERC1363Upgradeable, "
        "ERC20FlashMintUpgradeable, MulticallUpgradeable"
    )
    .add(DOMAIN)
    .built(RUNS_MANY),
    call=initialize_v2,
)
def five_extensions_at_once(s):
    """Burning, permit, callbacks, flash loans and batches together."""
    calls = [s.data("permit", *s.permit(s.carol, s.stranger, UNIT)), s.data("burnFrom", s.carol, UNIT)]
    with s.loses(s.carol, UNIT):
        s.send(s.stranger, "multicall", calls)
