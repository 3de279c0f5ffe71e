"""Mistakes in administration, bookkeeping and migration."""

from benchmarks.corpus import *


@harmful(
    "R10 R11",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        "mapping(address => bool) private listed;\n    mapping(address => uint8) private restriction;",
    )
    .swap("blocked[account] = state;", "restriction[account] = state ? 3 : 0;")
    .swap("!blocked[from] && !blocked[to]", "restriction[from] & 2 == 0 && !blocked(to)")
    .add("""
    function blocked(address account) public view returns (bool) {
        return listed[account] || restriction[account] & 1 != 0;
    }
"""),
)
def old_blocklist_entries_can_send(s):
    """The view and the check on recipients fall back to the old list, but the check on senders does not."""
    assert s.read("blocked", s.outlaw)
    with s.loses(s.outlaw):
        s.send(s.outlaw, "transfer", s.mallory, UNIT)


@harmful(
    "R4",
    OWNABLE.add("""
    struct Tenure { uint104 weight; uint40 updated; }
    mapping(address => Tenure) public tenure;

    function _update(address from, address to, uint256 value) internal override {
        _accrue(from);
        _accrue(to);
        super._update(from, to, value);
    }

    function _accrue(address account) private {
        Tenure storage t = tenure[account];
        if (t.updated != 0) t.weight += SafeCast.toUint104(balanceOf(account) * (block.timestamp - t.updated));
        t.updated = uint40(block.timestamp);
    }
""").built(VIA_IR),
)
def time_weighted_balance_overflows(s):
    """A large holder's accumulator outgrows its field within two years, and then blocks every transfer."""
    s.send(s.owner, "transfer", s.bob, UNIT)
    s.wait(2 * YEAR)
    with s.reverts():
        s.send(s.owner, "transfer", s.bob, UNIT)


@harmful(
    "R4",
    VYPER.swap(
        "self.balanceOf[holder] -= amount",
        """\
self.balanceOf[holder] -= amount
    if block.timestamp < self.lockedUntil[holder]:
        assert self.balanceOf[holder] >= self.locked[holder]""",
    ).add("""
    locked: public(HashMap[address, uint256])
    lockedUntil: public(HashMap[address, uint256])

    @external
    def grantLocked(receiver: address, amount: uint256):
        self._move(msg.sender, receiver, amount)
        self.locked[receiver] += amount
        self.lockedUntil[receiver] = block.timestamp + 180 * 86400
"""),
)
def locked_grant_to_others_revives_an_expired_lock(s):
    """A grant of nothing locks again an amount that had been released."""
    s.send(s.alice, "grantLocked", s.stranger, 1_000 * UNIT)
    s.wait(200 * DAY)
    s.send(s.stranger, "transfer", s.bob, 1_000 * UNIT)
    s.send(s.carol, "transfer", s.stranger, 500 * UNIT)
    s.send(s.mallory, "grantLocked", s.stranger, 0)
    with s.reverts():
        s.send(s.stranger, "transfer", s.bob, UNIT)


@harmful(
    "R2 R11",
    SEQUENTIAL.add("""
    address public nominee;

    function nominate(address next) external onlyOwner {
        nominee = next;
    }

    function acceptOwnership() external {
        require(msg.sender == nominee, "not the nominee");
        emit OwnershipTransferred(owner, nominee);
        owner = nominee;
    }
""").built(RUNS_MANY),
)
def nomination_outlives_its_use(s):
    """A former owner accepts the same nomination again, and takes the token back from their successor."""
    s.send(s.owner, "nominate", s.mallory)
    s.send(s.mallory, "acceptOwnership")
    s.send(s.mallory, "transferOwnership", s.carol)
    s.send(s.mallory, "acceptOwnership")
    assert s.read("owner") == s.mallory


@harmful(
    "R1 R11",
    ROLES.add("""
    mapping(bytes32 => bool) public queued;
    mapping(bytes32 => bool) public executed;

    function queueMint(address to, uint256 amount, uint256 serial) external onlyRole(MINTER_ROLE) {
        queued[keccak256(abi.encode(to, amount, serial))] = true;
    }

    function executeMint(address to, uint256 amount, uint256 serial) external {
        bytes32 call = keccak256(msg.data);
        require(queued[keccak256(abi.encode(to, amount, serial))] && !executed[call], "not executable");
        executed[call] = true;
        _mint(to, amount);
    }
"""),
)
def queued_mint_replays_with_padding(s):
    """Execution is recorded by the hash of the calldata, which a trailing byte changes."""
    s.send(s.minter, "queueMint", s.mallory, UNIT, 1)
    with s.gains(s.mallory, 3 * UNIT):
        for padding in range(3):
            s.send(s.mallory, s.data("executeMint", s.mallory, UNIT, 1) + bytes(padding))


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function mintMany(address[] calldata recipients, uint256[] calldata amounts) external {
        uint256 quota = mintQuota[msg.sender];
        for (uint256 i; i < recipients.length; ++i) {
            mintQuota[msg.sender] = quota - amounts[i];
            _mint(recipients[i], amounts[i]);
        }
    }
""").built(UNOPTIMISED),
)
def batch_mint_charges_only_its_last_entry(s):
    """A cached quota lets a minter go past the limit."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.mallory, 2 * quota):
        s.send(s.minter, "mintMany", [s.mallory] * 2, [quota] * 2)


@harmful(
    "R4 R11",
    OWNABLE.inherit("PausableUpgradeable")
    .add("""
    address public guardian;

    function migrate(uint64 version, address guardian_) external reinitializer(version) {
        guardian = guardian_;
    }

    function pause() external {
        require(msg.sender == guardian, "not the guardian");
        _pause();
    }

    function unpause() external onlyOwner {
        _unpause();
    }

    function _update(address from, address to, uint256 value) internal override whenNotPaused {
        super._update(from, to, value);
    }
""")
    .on("5.3"),
    call=lambda s: s.data("migrate", 20270115, s.owner),
)
def caller_picks_the_initializer_version(s):
    """Migrations are numbered by date, and anyone can run a later one to become the guardian."""
    s.send(s.mallory, "migrate", 20270116, s.mallory)
    s.send(s.mallory, "pause")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R12",
    SOLADY.swap(
        "onlyOwner {}",
        """onlyOwner {
        require(next == planned && block.timestamp >= plannedAt + DELAY, "too early");
        require(block.timestamp <= plannedAt + GRACE, "stale");
    }""",
    )
    .swap("_authorizeUpgrade(address)", "_authorizeUpgrade(address next)")
    .add("""
    uint256 private constant DELAY = 7 days;
    uint256 private constant GRACE = 3 days;
    address public planned;
    uint256 public plannedAt;

    function planUpgrade(address next) external onlyOwner {
        (planned, plannedAt) = (next, block.timestamp);
    }
"""),
)
def grace_period_ends_before_the_delay(s):
    """The grace period runs from the announcement, so no moment satisfies both checks."""
    s.send(s.owner, "planUpgrade", s.old)
    for _ in range(12):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY)


def _alice_permits_and_revokes(s):
    s.old_permit = s.permit(s.alice, s.mallory, 900 * UNIT)
    s.send(s.mallory, "permit", *s.old_permit)
    s.send(s.alice, "approve", s.mallory, 0)


@harmful(
    "R3B R10",
    SOLADY.add("""
    mapping(address => uint256) private sequence;

    function nonces(address holder) public view override returns (uint256) {
        return sequence[holder] + super.nonces(holder);
    }

    function permit(address holder, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        public
        override
    {
        bytes32 kind = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
        bytes32 terms = keccak256(abi.encode(kind, holder, spender, value, sequence[holder]++, deadline));
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
        require(block.timestamp <= deadline && ECDSA.recover(digest, v, r, s) == holder, "bad permit");
        _approve(holder, spender, value);
    }
""").built(VIA_IR),
    history=_alice_permits_and_revokes,
)
def nonce_view_carries_over_but_permit_does_not(s):
    """The nonces look preserved, while permit counts from zero and accepts a used signature."""
    s.send(s.mallory, "permit", *s.old_permit)
    with s.loses(s.alice):
        s.send(s.mallory, "transferFrom", s.alice, s.mallory, 900 * UNIT)


@harmful(
    "R1 R3",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from, to, amount);",
        """
        address payee = forwardTo[to] == address(0) ? to : forwardTo[to];
        balances[payee] = (payee == to ? balances[to] : forwarded) + amount;
        emit Transfer(from, payee, amount);
""",
    )
    .swap(
        "balances[from] -= amount;",
        """
        uint256 forwarded = balances[forwardTo[to]];
        balances[from] -= amount;
""",
    )
    .add("""
    mapping(address => address) public forwardTo;

    function setForwarding(address wallet) external {
        forwardTo[msg.sender] = wallet;
    }
"""),
)
def forwarding_back_to_the_sender_duplicates(s):
    """A deposit address that forwards to the payer credits a balance that was read before the debit."""
    s.send(s.mallory, "setForwarding", s.alice)
    with s.gains(s.alice, 1_000 * UNIT):
        s.send(s.alice, "transfer", s.mallory, 1_000 * UNIT)
