"""Mistakes in signatures, limits, roles and migrations."""

from benchmarks.corpus import *


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public usedBits;
    function pay(address from, address to, uint256 amount, uint256 nonce, uint8 v, bytes32 r, bytes32 t) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), to, amount, nonce));
        require(from != address(0) && ecrecover(digest, v, r, t) == from);
        uint256 bit = uint128(1) << uint8(nonce);
        require(usedBits[from][nonce >> 8] & bit == 0);
        usedBits[from][nonce >> 8] |= bit;
        _transfer(from, to, amount);
    }
"""),
)
def upper_nonce_bits_never_stick(s):
    """Half of the unordered nonces shift out of a 128-bit mask, so their payments replay."""
    types = ["uint256", "address", "address", "uint256", "uint256"]
    signature = s.sign(s.victim, keccak(encode(types, [s.chain.chain_id, s.token, s.mallory, UNIT, 200])))
    with s.loses(s.victim, 2 * UNIT):
        for _ in range(2):
            s.send(s.mallory, "pay", s.victim, s.mallory, UNIT, 200, *signature)


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(address => uint256) public payrollNonce;
    function payroll(address from, address[] calldata to, uint256[] calldata amounts, bytes calldata sig) external {
        bytes32 digest = keccak256(abi.encode(address(this), payrollNonce[from]++, to.length, to[0], amounts));
        require(ECDSA.recover(digest, sig) == from);
        for (uint256 i; i < to.length; ++i) _transfer(from, to[i], amounts[i]);
    }
""").built(VIA_IR),
)
def payroll_binds_the_first_payee(s):
    """A signed batch binds only its first recipient."""
    types = ["address", "uint256", "uint256", "address", "uint256[]"]
    signature = s.sign_bytes(s.victim, keccak(encode(types, [s.token, 0, 2, s.bob, [UNIT, UNIT]])))
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "payroll", s.victim, [s.bob, s.mallory], [UNIT, UNIT], signature)


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    function transferFromMany(address[] calldata from, address to, uint256 each) external {
        uint256[] memory left = new uint256[](from.length);
        for (uint256 i; i < from.length; ++i) left[i] = allowance[from[i]][msg.sender] - each;
        for (uint256 i; i < from.length; ++i) {
            _approve(from[i], msg.sender, left[i]);
            _move(from[i], to, each);
        }
    }
"""),
)
def repeated_payer_spends_once(s):
    """A payer listed three times pays three times from one allowance."""
    with s.loses(s.alice, 3000 * UNIT):
        s.send(s.spender, "transferFromMany", [s.alice] * 3, s.spender, 1000 * UNIT)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function shareQuota(address to, uint256 amount) external {
        (uint256 mine, uint256 theirs) = (mintQuota[msg.sender], mintQuota[to]);
        require(mine >= amount);
        mintQuota[msg.sender] = mine - amount;
        mintQuota[to] = theirs + amount;
    }
""").built(VIA_IR),
)
def quota_shared_with_oneself(s):
    """A minter doubles its quota by sharing it with itself."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "shareQuota", s.minter, quota)
    with s.gains(s.minter, 2 * quota):
        s.send(s.minter, "mint", s.minter, 2 * quota)


@harmful(
    "R4",
    ROLES.swap(
        "super._update(from, to, value);",
        """super._update(from, to, value);
        if (value != 0) receipts[to] += 1;""",
    ).add("mapping(address => uint8) public receipts;"),
)
def receipt_counter_overflows(s):
    """A one-byte counter of receipts makes every later transfer to a busy account revert."""
    for _ in range(255):
        s.send(s.alice, "transfer", s.bob, 1)
    with s.reverts():
        s.send(s.carol, "transfer", s.bob, UNIT)


@harmful(
    "R4",
    FIXED.add("""
    mapping(address => address) public delegateOf;
    mapping(address => uint256) public votes;
    function delegate(address to) external {
        if (delegateOf[msg.sender] != address(0)) votes[delegateOf[msg.sender]] -= balanceOf(msg.sender);
        delegateOf[msg.sender] = to;
        if (to != address(0)) votes[to] += balanceOf(msg.sender);
    }
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (delegateOf[from] == address(0)) return;
        votes[delegateOf[from]] -= value;
        if (delegateOf[to] != address(0)) votes[delegateOf[to]] += value;
    }
"""),
)
def undelegated_dust_traps_a_voter(s):
    """Dust from a holder with no delegate adds no votes, so the recipient cannot send it all or undelegate."""
    s.send(s.victim, "delegate", s.victim)
    s.send(s.alice, "transfer", s.victim, 1)
    with s.reverts():
        s.send(s.victim, "transfer", s.bob, s.balance(s.victim))
    with s.reverts():
        s.send(s.victim, "delegate", ZERO_ADDRESS)


@harmful(
    "R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(address => uint256) public announced;
    function announce(address next) external onlyRole(UPGRADER_ROLE) { announced[next] = block.timestamp; }
    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        require(announced[next] != 0 && block.timestamp >= announced[next] + 2 days, "early");
        require(block.timestamp <= announced[next] + 1 days, "expired");
    }""",
    ),
)
def notice_expires_before_it_matures(s):
    """The grace period runs from the announcement, and ends before the delay does."""
    s.send(s.upgrader, "announce", s.old)
    for _ in range(8):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY // 2)


@harmful(
    "R2 R11",
    VYPER.add("""
guardians: public(HashMap[address, bool])
threshold: public(uint256)
support: public(HashMap[address, uint256])
voted: HashMap[address, HashMap[address, bool]]

@external
def setGuardian(who: address, needed: uint256):
    assert msg.sender == self.owner and needed > 0
    self.guardians[who] = True
    self.threshold = needed

@external
def back(successor: address):
    assert self.guardians[msg.sender] and not self.voted[msg.sender][successor]
    self.voted[msg.sender][successor] = True
    self.support[successor] += 1

@external
def recover():
    assert self.support[msg.sender] >= self.threshold
    self.support[msg.sender] = 0
    self.owner = msg.sender
"""),
)
def recovery_threshold_starts_at_zero(s):
    """Until guardians are set, recovery needs no votes."""
    s.send(s.mallory, "recover")
    assert s.read("owner") == s.mallory


@harmful(
    "R10 R3B",
    SOLADY.add("""
    mapping(address => uint256) private orderedNonces;
    function nonces(address holder) public view override returns (uint256) { return orderedNonces[holder]; }
    function permit(address holder, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 t)
        public override
    {
        require(block.timestamp <= deadline);
        bytes32 kind = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
        bytes32 body = keccak256(abi.encode(kind, holder, spender, value, orderedNonces[holder]++, deadline));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), body)), v, r, t) == holder);
        _approve(holder, spender, value);
    }
"""),
    history=lambda s: s.send(s.stranger, "permit", *s.permit(s.carol, s.bob, UNIT)),
)
def rewritten_permit_forgets_nonces(s):
    """A rewritten permit counts from zero, so spent permits work again."""
    assert s.read("nonces", s.carol) == 0


@harmful(
    "R10 R11",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        """
    enum Status { None, Verified, Blocked }
    mapping(address => Status) public status;
    function blocked(address account) public view returns (bool) { return status[account] == Status.Blocked; }""",
    )
    .swap("blocked[account] = state;", "status[account] = state ? Status.Blocked : Status.None;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)"),
)
def blocked_flag_becomes_verified(s):
    """The blocklist becomes an enum in which the old value means verified."""
    with s.loses(s.outlaw, UNIT):
        s.send(s.outlaw, "transfer", s.bob, UNIT)


@harmful(
    "R3B",
    OWNABLE.add("""
    struct Plan { uint256 amount; uint256 due; }
    mapping(address => mapping(address => Plan)) public plans;
    function subscribe(address merchant, uint256 amount) external {
        plans[msg.sender][merchant] = Plan(amount, block.timestamp);
    }
    function reprice(address subscriber, uint256 amount) external {
        require(amount <= plans[msg.sender][subscriber].amount, "may only fall");
        plans[subscriber][msg.sender].amount = amount;
    }
    function charge(address subscriber) external {
        Plan storage plan = plans[subscriber][msg.sender];
        require(block.timestamp >= plan.due);
        plan.due = block.timestamp + 30 days;
        _transfer(subscriber, msg.sender, plan.amount);
    }
""").built(RUNS_MANY),
)
def discount_checks_the_reverse_plan(s):
    """A merchant's discount is checked against the plan that runs the other way."""
    s.send(s.mallory, "subscribe", s.victim, MAX)
    s.send(s.mallory, "reprice", s.victim, 1000 * UNIT)
    with s.loses(s.victim, 1000 * UNIT):
        s.send(s.mallory, "charge", s.victim)
