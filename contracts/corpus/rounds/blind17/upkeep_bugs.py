"""Mistakes in administration, bookkeeping and storage."""

from benchmarks.corpus import *


@harmful(
    "R2 R11",
    SEQUENTIAL.add("""
    address public nominee;

    function nominate(address next) external onlyOwner { nominee = next; }

    function acceptOwnership() external {
        require(msg.sender == nominee, "not the nominee");
        emit OwnershipTransferred(owner, msg.sender);
        owner = msg.sender;
    }
""").built(UNOPTIMISED),
)
def nomination_is_never_cleared(s):
    """A former owner can accept again, and take the token back from its buyer."""
    s.send(s.owner, "nominate", s.alice)
    s.send(s.alice, "acceptOwnership")
    s.send(s.alice, "transferOwnership", s.bob)
    s.send(s.alice, "acceptOwnership")
    assert s.read("owner") == s.alice


@harmful(
    "R4",
    ROLES.add("""
    struct Activity { uint32 day; uint72 volume; }
    mapping(address => Activity) public activity;
""").swap(
        "super._update(from, to, value);",
        """super._update(from, to, value);
        if (from == address(0)) return;
        Activity storage seen = activity[to];
        if (seen.day == 0) seen.day = uint32(block.timestamp / 1 days);
        else seen.volume += uint72(Math.min(value, type(uint72).max));""",
    ),
)
def volume_counter_overflows(s):
    """A narrow total of receipts fills up, and the account can then never be paid."""
    for _ in range(2):
        s.send(s.alice, "transfer", s.carol, 4000 * UNIT)
    with s.reverts():
        s.send(s.bob, "transfer", s.carol, 1000 * UNIT)


@harmful(
    "R4",
    FIXED.add("""
    struct Grant { uint256 amount; uint256 until; }
    mapping(address => Grant) public grants;

    function grant(address to, uint256 amount, uint32 duration) external {
        _transfer(msg.sender, to, amount);
        grants[to].amount += amount;
        grants[to].until = Math.max(grants[to].until, block.timestamp + duration);
    }

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        require(block.timestamp >= grants[from].until || balanceOf(from) >= grants[from].amount, "vesting");
    }
""").built(RUNS_MANY),
)
def dust_relocks_a_vested_grant(s):
    """A grant of one unit locks everything that had already vested, for a century."""
    s.send(s.owner, "grant", s.stranger, 100 * UNIT, DAY)
    s.wait(2 * DAY)
    s.send(s.stranger, "transfer", s.bob, UNIT)
    s.send(s.carol, "grant", s.stranger, 1, 100 * YEAR)
    with s.reverts():
        s.send(s.stranger, "transfer", s.bob, UNIT)


@harmful(
    "R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(address => uint32) public readyAt;
    uint32 public constant DELAY = 2 days;

    function scheduleUpgrade(address next) external onlyRole(UPGRADER_ROLE) {
        readyAt[next] = uint32(block.timestamp) + DELAY;
    }

    function _authorizeUpgrade(address next) internal view override onlyRole(UPGRADER_ROLE) {
        require(readyAt[next] != 0 && block.timestamp >= readyAt[next], "too soon");
        require(block.timestamp <= readyAt[next] - DELAY + 1 days, "expired");
    }
""",
    ).built(VIA_IR),
)
def upgrade_expires_before_it_is_ready(s):
    """The grace period runs from the scheduling, and ends before the delay does."""
    s.send(s.upgrader, "scheduleUpgrade", s.old)
    for _ in range(8):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY // 2)


@harmful(
    "R10 R11",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        """
    mapping(address => uint256) public blockedUntil;

    function blocked(address account) public view returns (bool) { return blockedUntil[account] > block.timestamp; }
""",
    )
    .swap("blocked[account] = state;", "blockedUntil[account] = state ? type(uint256).max : 0;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)"),
)
def old_blocks_read_as_expired(s):
    """The blocklist now holds expiry times, so each old entry expired in 1970."""
    with s.loses(s.outlaw, UNIT):
        s.send(s.outlaw, "transfer", s.bob, UNIT)


@harmful(
    "R10 R3B",
    SOLADY.add("""
    mapping(address => uint256) private permitCount;

    function nonces(address holder) public view override returns (uint256) { return permitCount[holder]; }

    function permit(address holder, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        public override
    {
        require(block.timestamp <= deadline, "expired");
        bytes32 kind = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
        bytes32 terms = keccak256(abi.encode(kind, holder, spender, value, permitCount[holder]++, deadline));
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
        require(SignatureChecker.isValidSignatureNow(holder, digest, abi.encodePacked(r, s, v)), "signature");
        _approve(holder, spender, value);
    }
""").built(Build(via_ir=True, evm="cancun")),
    history=lambda s: s.send(s.spender, "permit", *s.permit(s.carol, s.spender, UNIT)),
)
def wallet_permits_restart_nonces(s):
    """Permit for contract wallets counts in new storage, so used signatures work again."""
    assert s.read("nonces", s.carol) == 0
    s.send(s.spender, "transferFrom", s.carol, s.spender, UNIT)
    s.send(s.spender, "permit", *s.permit(s.carol, s.spender, UNIT))
    assert s.allowance(s.carol, s.spender) == UNIT


@harmful(
    "R11 R1 R2",
    OWNABLE.add("""
    address public bridge;

    function initializeV2() external reinitializer(2) {}

    function initializeBridge(address bridge_) external {
        require(_getInitializedVersion() == 2 && bridge == address(0), "configured");
        require(bridge_.code.length != 0, "not a contract");
        bridge = bridge_;
    }

    function _checkOwner() internal view override {
        if (msg.sender != bridge) super._checkOwner();
    }
""").on("5.3"),
    call=lambda s: s.data("initializeV2"),
)
def second_setup_step_is_open(s):
    """The upgrade runs one of two setup steps, and anyone can run the other."""
    relay = s.deploy("Relay")
    s.send(s.stranger, "initializeBridge", relay)
    with s.gains(s.stranger, UNIT):
        s.relay(relay, "mint", s.stranger, UNIT)


@harmful(
    "R11 R1",
    ROLES.add("""
    function rotateKey(bytes32[] calldata roles, address next) external {
        bool holds;
        for (uint256 i; i < roles.length; ++i) {
            holds = _revokeRole(roles[i], msg.sender) || holds;
            _grantRole(roles[i], next);
        }
        require(holds, "no role");
    }
""").built(RUNS_MANY),
)
def rotation_needs_only_one_role(s):
    """Rotating a key grants every listed role if the caller holds any of them."""
    s.send(s.pauser, "rotateKey", [keccak(b"PAUSER_ROLE"), keccak(b"MINTER_ROLE")], s.stranger)
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "mint", s.stranger, UNIT)


@harmful(
    "R1",
    VYPER.add("""
    pendingBurn: public(HashMap[address, uint256])

    @external
    def requestRedemption(amount: uint256):
        self.balanceOf[msg.sender] -= amount
        self.totalSupply -= amount
        self.pendingBurn[msg.sender] += amount
        log Transfer(sender=msg.sender, receiver=empty(address), value=amount)

    @external
    def confirmRedemption(holder: address):
        assert msg.sender == self.owner
        self.totalSupply -= self.pendingBurn[holder]
        self.pendingBurn[holder] = 0
""").built(UNOPTIMISED),
)
def redemption_lowers_supply_twice(s):
    """Both steps of a redemption lower the supply, and only one lowers a balance."""
    s.send(s.alice, "requestRedemption", UNIT)
    s.send(s.owner, "confirmRedemption", s.alice)
    assert s.supply == sum(map(s.balance, s.holders)) - UNIT


@harmful(
    "R12",
    SOLADY.add("""
    uint256 private entered;

    modifier guarded() {
        require(entered == 1, "reentrant");
        entered = 2;
        _;
        entered = 1;
    }
""")
    .swap("_initializeOwner(admin);", "_initializeOwner(admin); entered = 1;")
    .swap("internal override onlyOwner {}", "internal override onlyOwner guarded {}"),
)
def guard_is_armed_only_for_new_proxies(s):
    """The upgrade path gains a reentrancy guard that the live proxy never initialised."""
    with s.reverts():
        s.upgrade(s.old)
