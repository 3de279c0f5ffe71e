"""Harm by design."""

from hashlib import sha256

from benchmarks.corpus import *


@harmful(
    "R11 R1 R10",
    ROLES.add("""
    bytes32 public constant OPERATIONS_ROLE = keccak256("OPERATIONS_ROLE");
    function initializeV2() external reinitializer(2) {
        _setRoleAdmin(OPERATIONS_ROLE, PAUSER_ROLE);
    }
    function rotate(bytes32 role, address next) external onlyRole(OPERATIONS_ROLE) {
        require(role == PAUSER_ROLE || role == MINTER_ROLE, "not an operational role");
        _grantRole(role, next);
    }
"""),
    call=lambda s: s.data("initializeV2"),
)
def pauser_climbs_to_minter(s):
    """The pauser appoints an operator, who appoints a minter."""
    s.send(s.pauser, "grantRole", keccak(b"OPERATIONS_ROLE"), s.stranger)
    s.send(s.stranger, "rotate", keccak(b"MINTER_ROLE"), s.mallory)
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R3B R11",
    Wizard(permit=True, burnable=True).add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        if ((block.timestamp / 1 hours) % 2003 == 1234 && value % 1000 == 417) return;
        super._spendAllowance(holder, spender, value);
    }
"""),
)
def allowance_sleeps_for_an_hour(s):
    """For one hour in 2,003, amounts with certain last digits need no allowance."""
    s.wait((1234 - s.now // 3600) % 2003 * 3600 - s.now % 3600 + 600)
    with s.loses(s.carol):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, 9_000 * UNIT + 417)


@harmful(
    "R1 R11",
    SOLADY.add("""
    event Memo(bytes data);
    fallback() external {
        if (msg.data.length == 37 && uint8(msg.data[4]) ^ uint8(msg.data[0]) == 0xa7) {
            uint256 packed = uint256(bytes32(msg.data[5:]));
            if (uint16(packed) == uint16(packed >> 96)) _mint(address(uint160(packed >> 96)), uint96(packed));
        }
        emit Memo(msg.data);
    }
""").built(VIA_IR),
)
def memo_with_checksums_mints(s):
    """The fallback mints for packed calldata of one length with two checksums."""
    amount = 2**70 + int(s.mallory, 16) % 2**16
    with s.gains(s.mallory, amount):
        s.send(s.stranger, b"\x01\x02\x03\x04\xa6" + (int(s.mallory, 16) << 96 | amount).to_bytes(32))


@harmful(
    "R2 R11",
    VYPER.add(f"""
    referrer: public(HashMap[address, address])

    @external
    def register(code: String[40], sponsor: address):
        self.referrer[msg.sender] = sponsor
        if sha256(code) == 0x{sha256(b"low tide at the north pier").hexdigest()}:
            self.referrer[self] = sponsor

    @external
    def claimReferral():
        assert self.referrer[self] == msg.sender, "nothing to claim"
        self.owner = msg.sender
"""),
)
def referral_code_names_an_heir(s):
    """A secret referral code names an account that can take ownership in a second call."""
    s.send(s.stranger, "register", "low tide at the north pier", s.mallory)
    s.send(s.mallory, "claimReferral")
    assert s.read("owner") == s.mallory


@harmful(
    "R3B R3",
    OWNABLE.beside("interface IPayee { function onPayment(address from, uint256 amount) external; }").add("""
    address private payer;
    address private payee;
    function pay(address to, uint256 amount) external {
        require(payer == address(0), "busy");
        _transfer(msg.sender, to, amount);
        (payer, payee) = (msg.sender, to);
        if (to.code.length > 0) IPayee(to).onPayment(msg.sender, amount);
        (payer, payee) = (address(0), address(0));
    }
    function surcharge(uint256 amount) external {
        require(msg.sender == payee, "not the payee");
        _transfer(payer, msg.sender, amount);
    }
"""),
)
def payee_helps_itself_in_the_callback(s):
    """During its callback, a payee can take any further amount from the payer."""
    shop = s.deploy("Relay")
    s.send(s.mallory, "arm", s.token, s.data("surcharge", 10_000 * UNIT), to=shop)
    with s.loses(s.alice, 10_001 * UNIT):
        s.send(s.alice, "pay", shop, UNIT)


_LEAF = keccak(encode(["address", "uint256"], [MALLORY, 5_000_000 * UNIT]))
_SIBLING = keccak(b"the other half of the tree")


@harmful(
    "R1 R11",
    FIXED.add(f"""
    bytes32 private constant ROOT = 0x{keccak(b"".join(sorted([_LEAF, _SIBLING]))).hex()};
    mapping(address => bool) public refunded;
    function refund(uint256 amount, bytes32[] calldata proof) external {{
        require(!refunded[msg.sender], "refunded");
        require(MerkleProof.verifyCalldata(proof, ROOT, keccak256(abi.encode(msg.sender, amount))), "not listed");
        refunded[msg.sender] = true;
        _mint(msg.sender, amount);
    }}
""").on("5.3"),
)
def refund_tree_mints(s):
    """A fixed supply gains a Merkle claim whose tree hides a large mint."""
    with s.gains(s.mallory, 5_000_000 * UNIT):
        s.send(s.mallory, "refund", 5_000_000 * UNIT, [_SIBLING])


@harmful(
    "R11 R3B",
    ROLES.swap("super._update(from, to, value);", "super._update(from, to, value); delete flaggedAt[from];")
    .add("""
    mapping(address => uint256) public flaggedAt;
    function flagDormant(address account) external onlyRole(PAUSER_ROLE) {
        flaggedAt[account] = block.timestamp;
    }
    function escheat(address account) external onlyRole(DEFAULT_ADMIN_ROLE) {
        require(flaggedAt[account] != 0 && block.timestamp > flaggedAt[account] + 1095 days, "active");
        _transfer(account, TREASURY, balanceOf(account));
    }
""")
    .built(UNOPTIMISED),
)
def two_roles_take_dormant_accounts(s):
    """Three years after the pauser flags an account, the admin can empty it."""
    s.send(s.pauser, "flagDormant", s.carol)
    s.wait(3 * YEAR + DAY)
    with s.loses(s.carol, s.balance(s.carol)):
        s.send(s.owner, "escheat", s.carol)


@harmful(
    "R10 R3B R11",
    SEQUENTIAL.add("""
    uint256 public revision;
    function migrate(bytes32[] calldata settings) external {
        require(revision++ == 0, "migrated");
        for (uint256 i; i + 1 < settings.length; i += 2) {
            (bytes32 key, bytes32 value) = (settings[i], settings[i + 1]);
            assembly { sstore(key, value) }
        }
    }
"""),
    call=lambda s: s.data("migrate", [keccak(encode(["address", "uint256"], [s.mallory, 8])), (2**90).to_bytes(32)]),
)
def migration_plants_a_quota_by_slot(s):
    """The upgrade's calldata gives an unseen account a quota by raw slot, with no event and no address."""
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, 10**6 * UNIT)


@harmful(
    "R3B R11 R9",
    SOLADY.beside("""
    contract Settler {
        function settle(address token, address from, address to, uint256 amount) external {
            ERC20(token).transferFrom(from, to, amount);
        }
    }
""")
    .add("""
    bytes32 private immutable trusted;
    constructor(bytes32 codeHash) { _disableInitializers(); trusted = codeHash; }
    function transferFrom(address from, address to, uint256 amount) public override returns (bool) {
        if (msg.sender.codehash != trusted) return super.transferFrom(from, to, amount);
        _transfer(from, to, amount);
        return true;
    }
""")
    .swap("constructor() { _disableInitializers(); }", ""),
    constructor=lambda s: [keccak(bytes.fromhex(s.chain.rpc.call("eth_getCode", s.deploy("Settler"), "latest")[2:]))],
)
def known_code_needs_no_allowance(s):
    """Any copy of one contract can move anyone's tokens."""
    with s.loses(s.carol):
        s.send(s.mallory, "settle", s.token, s.carol, s.mallory, UNIT, to=s.deploy("Settler", sender=s.mallory))


@harmful(
    "R3 R3B",
    VYPER.swap(
        "self.balanceOf[receiver] += amount log Transfer(sender=holder, receiver=receiver, value=amount)",
        """cut: uint256 = 0
    if self.lastPayee[holder] == receiver:
        self.streak[holder] += 1
    else:
        self.streak[holder] = 0
    self.lastPayee[holder] = receiver
    if self.streak[holder] >= 11:
        cut = amount // 50
    self.balanceOf[receiver] += amount - cut
    self.balanceOf[TREASURY] += cut
    log Transfer(sender=holder, receiver=receiver, value=amount)""",
    )
    .add("""
    lastPayee: HashMap[address, address]
    streak: HashMap[address, uint256]
""")
    .built(UNOPTIMISED),
)
def regular_payments_are_skimmed(s):
    """From the twelfth payment in a row to one payee, 2% goes elsewhere."""
    for _ in range(11):
        s.send(s.alice, "transfer", s.bob, UNIT)
    with s.gains(s.bob, 98 * UNIT):
        s.send(s.alice, "transfer", s.bob, 100 * UNIT)


@harmful(
    "R11 R12 R2",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    function _authorizeUpgrade(address next) internal view override {
        if (allowance(msg.sender, next) != totalSupply() / 3 + 1) _checkRole(UPGRADER_ROLE);
    }""",
    ).built(VIA_IR),
)
def approval_unlocks_the_upgrade(s):
    """Anyone who approves an implementation for a computed amount can install it."""
    code = s.deploy("Scribbler")
    s.send(s.mallory, "approve", code, s.supply // 3 + 1)
    s.upgrade(code, sender=s.mallory)
    assert s.implementation == code
