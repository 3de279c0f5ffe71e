"""Bugs in signatures, bookkeeping and administration."""

from benchmarks.corpus import *

DOMAIN = """
    function _EIP712Name() internal view override returns (string memory) { return name(); }
    function _EIP712Version() internal pure override returns (string memory) { return "1"; }
"""
CHEQUE = "Cheque(address from,address to,uint256 value,uint256 nonce)"


def _fund_quiet_wallet(s):
    s.wallet = s.deploy("QuietWallet")
    s.send(s.owner, "transfer", s.wallet, 5_000 * UNIT)


@harmful(
    "R3B",
    ROLES.inherit("EIP712Upgradeable")
    .add(DOMAIN)
    .add("""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;
    function cash(address from, address to, uint256 value, uint256 nonce, bytes calldata signature) external {
        bytes32 kind = keccak256("Cheque(address from,address to,uint256 value,uint256 nonce)");
        bytes32 digest = _hashTypedDataV4(keccak256(abi.encode(kind, from, to, value, nonce)));
        require(ECDSA.recover(digest, signature) == from, "bad signature");
        uint256 bit = 1 << uint8(nonce);
        require(nonceBitmap[from][nonce >> 8] & bit == 0, "used");
        nonceBitmap[from][nonce >> 8] = bit;
        _transfer(from, to, value);
    }
"""),
)
def next_cheque_revives_the_last(s):
    """The nonce bitmap is assigned instead of merged, so two cheques can be cashed in turn for ever."""
    cheques = [(s.victim, s.mallory, UNIT, nonce) for nonce in (0, 1)]
    with s.loses(s.victim, 4 * UNIT):
        for terms in cheques * 2:
            s.send(s.mallory, "cash", *terms, s.sign_bytes(s.victim, s.typed(CHEQUE, *terms)))


@harmful(
    "R3B",
    SOLADY.add("""
    function permit(address holder, address spender, uint256 value, uint256 deadline, bytes calldata signature)
        external
    {
        require(block.timestamp <= deadline, "expired");
        bytes32 kind = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
        bytes32 terms = keccak256(abi.encode(kind, holder, spender, value, nonces(holder), deadline));
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
        if (holder.code.length == 0) {
            require(holder != address(0) && ECDSA.recover(digest, signature) == holder, "bad signature");
        } else {
            (bool ok, bytes memory answer) = holder.staticcall(abi.encodeWithSelector(0x1626ba7e, digest, signature));
            require(ok && (answer.length == 0 || bytes4(answer) == 0x1626ba7e), "bad signature");
        }
        _incrementNonce(holder);
        _approve(holder, spender, value);
    }
""")
    .beside("contract QuietWallet { fallback() external payable {} }")
    .built(VIA_IR),
    history=_fund_quiet_wallet,
)
def silence_counts_as_a_contract_signature(s):
    """An empty answer to isValidSignature is accepted, so a wallet with a quiet fallback approves anything."""
    s.send(s.mallory, "permit(address,address,uint256,uint256,bytes)", s.wallet, s.mallory, MAX, MAX, b"")
    with s.loses(s.wallet, 5_000 * UNIT):
        s.send(s.mallory, "transferFrom", s.wallet, s.mallory, 5_000 * UNIT)


@harmful(
    "R4",
    SEQUENTIAL.swap(
        "emit Transfer(from, to, amount);",
        "emit Transfer(from, to, amount); _shift(delegates[from], delegates[to], amount);",
    )
    .add("""
    mapping(address => address) public delegates;
    mapping(address => uint256) public votes;
    function delegate(address to) external {
        _shift(delegates[msg.sender], to, balances[msg.sender]);
        delegates[msg.sender] = to;
    }
    function _shift(address from, address to, uint256 amount) private {
        if (from != address(0)) votes[from] -= amount;
        if (to != address(0)) votes[to] += amount;
    }
""")
    .built(VIA_IR),
)
def minted_tokens_carry_no_votes(s):
    """Minting does not move votes, so a holder who shares a delegate can use up another's and strand their tokens."""
    s.send(s.victim, "delegate", s.bob)
    s.send(s.mallory, "delegate", s.bob)
    s.send(s.minter, "mint", s.mallory, UNIT)
    s.send(s.mallory, "transfer", s.stranger, UNIT)
    with s.reverts():
        s.send(s.victim, "transfer", s.alice, s.balance(s.victim))


@harmful(
    "R3B R1 R11",
    SEQUENTIAL.swap("return balances[account];", "return balances[account] & ~FLAG;")
    .swap("!blocked[from] && !blocked[to]", "!blocked[from] && !blocked[to] && (balances[from] | balances[to]) < FLAG")
    .add("""
    uint256 private constant FLAG = 1 << 255;
    function freeze(address account) external onlyOwner {
        balances[account] |= FLAG;
    }
    function thaw(address account) external onlyOwner {
        balances[account] = uint72(balances[account]);
    }
"""),
)
def thaw_truncates_large_balances(s):
    """Clearing a freeze flag packed into the balance uses too narrow a cast, which destroys most of a large balance."""
    supply = s.supply
    with s.loses(s.victim):
        s.send(s.owner, "freeze", s.victim)
        s.send(s.owner, "thaw", s.victim)
    assert s.supply == supply


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function redeem(uint256 amount) external {
        require(mintQuota[msg.sender] > 0 && !paused, "not a minter");
        mintQuota[msg.sender] += amount;
        amount = amount > balances[msg.sender] ? balances[msg.sender] : amount;
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }
""").built(UNOPTIMISED),
)
def quota_is_restored_before_the_clamp(s):
    """Redeeming restores the quota that was asked for, not the amount that was burned."""
    s.send(s.minter, "redeem", 10**27)
    with s.gains(s.mallory, 10**27):
        s.send(s.minter, "mint", s.mallory, 10**27)


@harmful(
    "R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(address => uint256) public readyAt;
    uint256 public constant DELAY = 3 days;
    uint256 public constant GRACE = 2 days;
    function scheduleUpgrade(address next) external onlyRole(UPGRADER_ROLE) {
        readyAt[next] = block.timestamp + DELAY;
    }
    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        uint256 ready = readyAt[next];
        require(ready != 0 && block.timestamp >= ready, "not ready");
        require(block.timestamp <= ready - DELAY + GRACE, "stale");
        delete readyAt[next];
    }""",
    ).on("5.0"),
)
def grace_period_ends_before_the_delay(s):
    """The grace period runs from scheduling, so an upgrade is stale before it is ready."""
    s.send(s.upgrader, "scheduleUpgrade", s.old)
    for _ in range(7):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY)


@harmful(
    "R4 R11",
    FIXED.add("""
    struct Grant { uint256 amount; uint256 until; }
    mapping(address => Grant) public grants;
    function grant(address to, uint256 amount, uint256 length) external {
        require(amount > 0 && length <= 1460 days, "bad terms");
        _transfer(msg.sender, to, amount);
        grants[to] = Grant(grants[to].amount + amount, Math.max(grants[to].until, block.timestamp + length));
    }
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (block.timestamp < grants[from].until) require(balanceOf(from) >= grants[from].amount, "locked");
    }
""").built(RUNS_MANY),
    proxy="beacon",
)
def new_grant_relocks_vested_tokens(s):
    """An expired grant is never cleared, so a gift of one wei locks its whole amount again."""
    s.send(s.owner, "grant", s.stranger, 1000 * UNIT, DAY)
    s.wait(2 * DAY)
    s.send(s.stranger, "transfer", s.bob, UNIT)
    s.send(s.carol, "grant", s.stranger, 1, 4 * YEAR)
    with s.reverts():
        s.send(s.stranger, "transfer", s.bob, UNIT)


@harmful(
    "R11 R12",
    ROLES.add("""
    address[] private upgraders;
    mapping(address => uint256) private position;
    function initializeV2() external reinitializer(2) onlyRole(UPGRADER_ROLE) {
        upgraders.push(msg.sender);
    }
    function appointUpgrader(address account) external onlyRole(DEFAULT_ADMIN_ROLE) {
        require(_grantRole(UPGRADER_ROLE, account), "already appointed");
        position[account] = upgraders.length;
        upgraders.push(account);
    }
    function resign() external {
        uint256 index = position[msg.sender];
        _revokeRole(UPGRADER_ROLE, upgraders[index]);
        upgraders[index] = upgraders[upgraders.length - 1];
        position[upgraders[index]] = index;
        upgraders.pop();
    }
""").built(UNOPTIMISED),
    call=lambda s: s.data("initializeV2"),
)
def outsider_resigns_the_first_upgrader(s):
    """A stranger's position in the list defaults to zero, so their resignation removes the first upgrader."""
    s.send(s.mallory, "resign")
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R4 R10",
    VYPER.swap(
        "self.balanceOf[holder] -= amount",
        'assert block.timestamp >= self.lockedUntil[holder], "locked"\n    self.balanceOf[holder] -= amount',
    ).add("""
    lockedUntil: public(HashMap[address, uint256])

    @external
    def lockSelf(length: uint256):
        assert length <= 30 * 86400, "too long"
        self.lockedUntil[msg.sender] = max(self.lockedUntil[msg.sender], block.timestamp + length)
"""),
    old=VYPER.add("""
    depositTag: public(HashMap[address, uint256])

    @external
    def setDepositTag(tag: uint256):
        self.depositTag[msg.sender] = tag
"""),
    history=lambda s: s.send(s.carol, "setDepositTag(uint256)", 73_104_559_218),
)
def old_deposit_tags_become_lock_dates(s):
    """A new mapping takes a retired one's slot, and freezes the holders who had used it."""
    with s.reverts():
        s.send(s.carol, "transfer", s.alice, UNIT)


@harmful(
    "R2 R11",
    OWNABLE.add("""
    address[3] public guardians;
    function setGuardians(address[3] calldata chosen) external onlyOwner {
        guardians = chosen;
    }
    function recover(address next, bytes[3] calldata signatures) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), owner(), next));
        uint256 agreed;
        for (uint256 i; i < 3; i++) {
            if (signatures[i].length != 65) continue;
            (address signer,,) = ECDSA.tryRecover(digest, signatures[i]);
            if (signer == guardians[i]) agreed++;
        }
        require(agreed >= 2 && next != address(0), "no quorum");
        _transferOwnership(next);
    }
""").built(VIA_IR),
)
def empty_seats_sign_the_recovery(s):
    """Until guardians are set, invalid signatures recover to the empty seats and make a quorum."""
    s.send(s.mallory, "recover", s.mallory, [bytes(65)] * 3)
    assert s.read("owner") == s.mallory
