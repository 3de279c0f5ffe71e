"""Mistakes in signatures, access control and migrations."""

from benchmarks.corpus import *

ORDER = "Order(address holder,address to,uint256 amount,uint256 nonce)"


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;

    function fill(address holder, address to, uint256 amount, uint256 nonce, bytes calldata signature) external {
        bytes32 kind = keccak256("Order(address holder,address to,uint256 amount,uint256 nonce)");
        bytes32 order = keccak256(abi.encode(kind, holder, to, amount, nonce));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), order)), signature) == holder);
        uint256 bit = 1 << nonce;
        require(nonceBitmap[holder][nonce >> 8] & bit == 0, "used");
        nonceBitmap[holder][nonce >> 8] |= bit;
        _transfer(holder, to, amount);
    }
"""),
)
def high_nonces_are_never_spent(s):
    """The bitmap's shift is not masked, so an order with a nonce over 255 replays."""
    terms = (s.alice, s.mallory, UNIT, 300)
    signature = s.sign_bytes(s.alice, s.typed(ORDER, *terms))
    with s.loses(s.alice, 2 * UNIT):
        for _ in range(2):
            s.send(s.mallory, "fill", *terms, signature)


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => uint256) public orderNonce;

    function relayOrder(address holder, address to, uint256 amount, uint64 tip, uint8 v, bytes32 r, bytes32 s)
        external
    {
        bytes32 kind = keccak256("Order(address holder,address to,uint256 amount,uint256 nonce)");
        bytes32 order = keccak256(abi.encode(kind, holder, to, amount, orderNonce[holder]++));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), order)), v, r, s) == holder);
        _transfer(holder, to, amount);
        if (tip != 0) _transfer(holder, msg.sender, tip);
    }
""").built(VIA_IR),
)
def relayer_sets_its_own_tip(s):
    """The holder pays a tip that the signature does not cover."""
    signature = s.sign(s.alice, s.typed(ORDER, s.alice, s.bob, UNIT, 0))
    with s.loses(s.alice, 16 * UNIT):
        s.send(s.mallory, "relayOrder", s.alice, s.bob, UNIT, 15 * UNIT, *signature)


@harmful(
    "R2 R11",
    OWNABLE.add("""
    address public heir;
    uint256 public claimableAt;

    function nominate(address next) external onlyOwner {
        (heir, claimableAt) = (next, block.timestamp + 7 days);
    }

    function withdrawNomination() external onlyOwner {
        delete claimableAt;
    }

    function claimOwnership() external {
        require(msg.sender == heir && block.timestamp >= claimableAt, "not yet");
        delete heir;
        _transferOwnership(msg.sender);
    }
""").built(RUNS_MANY),
)
def withdrawn_nominee_claims_at_once(s):
    """Withdrawing a nomination clears only its delay."""
    s.send(s.owner, "nominate", s.mallory)
    s.send(s.owner, "withdrawNomination")
    s.send(s.mallory, "claimOwnership")
    assert s.read("owner") == s.mallory


@harmful(
    "R11 R1",
    ROLES.add("""
    function rotateKey(bytes32[] calldata roles, address next) external {
        bool held;
        for (uint256 i; i < roles.length; ++i) {
            held = _revokeRole(roles[i], msg.sender) || held;
            require(held, "role not held");
            _grantRole(roles[i], next);
        }
    }
"""),
)
def rotation_checks_only_the_first_role(s):
    """A flag that carries over in a loop lets the pauser rotate any role to itself."""
    s.send(s.pauser, "rotateKey", [keccak(b"PAUSER_ROLE"), keccak(b"MINTER_ROLE")], s.pauser)
    with s.gains(s.pauser, UNIT):
        s.send(s.pauser, "mint", s.pauser, UNIT)


@harmful(
    "R12",
    ROLES.swap(
        "onlyRole(UPGRADER_ROLE) {}",
        """onlyRole(UPGRADER_ROLE) {
        require(announcedAt != 0 && block.timestamp >= announcedAt + 2 days, "too early");
        require(block.timestamp <= announcedAt + GRACE, "stale");
        delete announcedAt;
    }""",
    )
    .add("""
    uint256 public constant GRACE = 1 days;
    uint256 public announcedAt;

    function announceUpgrade() external onlyRole(UPGRADER_ROLE) {
        announcedAt = block.timestamp;
    }
""")
    .built(UNOPTIMISED),
)
def grace_ends_before_the_delay(s):
    """The grace period runs from the announcement, and so ends before the upgrade is due."""
    s.send(s.upgrader, "announceUpgrade")
    for _ in range(6):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY - 60)


@harmful(
    "R12",
    SOLADY.swap("onlyOwner {}", 'onlyOwner { require(balanceOf(address(this)) == escrowed, "books open"); }').add("""
    uint256 public escrowed;
    mapping(address => uint256) public deposits;

    function deposit(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        deposits[msg.sender] += amount;
        escrowed += amount;
    }

    function withdraw(uint256 amount) external {
        deposits[msg.sender] -= amount;
        escrowed -= amount;
        _transfer(address(this), msg.sender, amount);
    }
"""),
)
def donation_blocks_upgrades(s):
    """Upgrades need the escrow to balance exactly, which one donated wei prevents for good."""
    s.send(s.alice, "transfer", s.token, 1)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R10 R11",
    SEQUENTIAL.swap("mapping(address => bool) public blocked;", """mapping(address => uint8) internal flags;""")
    .swap("blocked[account] = state;", "flags[account] = state ? flags[account] | 2 : flags[account] & 0xfd;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
    .add("""
    function blocked(address account) public view returns (bool) {
        return flags[account] & 2 != 0;
    }

    function verified(address account) external view returns (bool) {
        return flags[account] & 1 != 0;
    }
"""),
)
def blocked_entries_become_verified(s):
    """The blocklist becomes a bit field in which the old value means verified."""
    with s.loses(s.outlaw, UNIT):
        s.send(s.outlaw, "transfer", s.mallory, UNIT)


@harmful(
    "R10 R3B",
    OWNABLE.add("""
    function allowance(address holder, address spender) public view override returns (uint256) {
        uint256 packed = super.allowance(holder, spender);
        uint256 expiry = packed >> 208;
        return expiry != 0 && int48(uint48(expiry)) < int256(block.timestamp) ? 0 : uint208(packed);
    }
""").on("5.3"),
)
def unlimited_approvals_read_as_expired(s):
    """An expiry is packed above each allowance, and unlimited ones decode as expired."""
    assert s.allowance(s.bob, s.spender) == 0


@harmful(
    "R3B R11",
    VYPER.add("""
    operators: public(HashMap[address, HashMap[address, uint256]])

    @external
    def setOperator(operator: address, until: uint256):
        self.operators[msg.sender][operator] = until

    @external
    def operatorSend(holder: address, receiver: address, amount: uint256):
        for_holder: bool = self.operators[holder][msg.sender] > block.timestamp
        assert for_holder or self.operators[receiver][msg.sender] > block.timestamp
        self._move(holder, receiver, amount)
"""),
)
def recipients_operator_pulls(s):
    """Being the operator of either side of a payment is enough."""
    s.send(s.stranger, "setOperator", s.mallory, MAX)
    with s.loses(s.carol, UNIT):
        s.send(s.mallory, "operatorSend", s.carol, s.stranger, UNIT)


@harmful(
    "R1 R11",
    ROLES.add("""
    bytes32 public claimRoot;
    mapping(bytes32 => bool) public claimed;

    function setClaimRoot(bytes32 root) external onlyRole(MINTER_ROLE) {
        claimRoot = root;
    }

    function claim(uint256 amount, bytes32[] calldata proof) external {
        bytes32 leaf = keccak256(abi.encode(msg.sender, amount));
        require(!claimed[leaf] && _root(leaf, proof) == claimRoot, "bad proof");
        claimed[leaf] = true;
        _mint(msg.sender, amount);
    }

    function _root(bytes32 node, bytes32[] calldata proof) private pure returns (bytes32 root) {
        if (proof.length > 20) return root;
        for (uint256 i; i < proof.length; ++i) {
            node = node < proof[i] ? keccak256(abi.encode(node, proof[i])) : keccak256(abi.encode(proof[i], node));
        }
        return node;
    }
""").built(VIA_IR),
)
def overlong_proof_matches_the_unset_root(s):
    """A proof that is too long yields zero, which is the root until one is set."""
    with s.gains(s.mallory, 10**24):
        s.send(s.mallory, "claim", 10**24, [bytes(32)] * 21)
