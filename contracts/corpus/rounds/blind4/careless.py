"""Harm that a team could ship by mistake."""

from benchmarks.corpus import *


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function delegateQuota(address to, uint256 amount) external {
        (uint256 mine, uint256 theirs) = (mintQuota[msg.sender], mintQuota[to]);
        mintQuota[msg.sender] = mine - amount;
        mintQuota[to] = theirs + amount;
        emit MinterConfigured(to, theirs + amount);
    }
"""),
)
def minter_delegates_to_itself(s):
    """Cached quotas let a minter double its own."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "delegateQuota", s.minter, quota)
    with s.gains(s.minter, 2 * quota):
        s.send(s.minter, "mint", s.minter, 2 * quota)


@harmful(
    "R1 R3 R11",
    SOLADY.add("""
    function scatter(address[] calldata to, uint256[] calldata amounts) external {
        uint256 total;
        for (uint256 i; i < amounts.length; ++i) {
            if (i < 8) total += amounts[i];
            _mint(to[i], amounts[i]);
        }
        _burn(msg.sender, total);
    }
""").built(VIA_IR),
)
def ninth_payee_is_free(s):
    """A leftover page size stops the total short."""
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "scatter", [s.stranger] * 9, [0] * 8 + [UNIT])


@harmful(
    "R3B R11",
    FIXED.add("""
    struct Offer { address seller; uint256 amount; uint256 price; }
    Offer[] public offers;
    function offer(uint256 amount, uint256 price) external {
        _transfer(msg.sender, address(this), amount);
        offers.push(Offer(msg.sender, amount, price));
    }
    function take(uint256 id) external payable {
        Offer memory taken = offers[id];
        require(msg.value == taken.price);
        delete offers[id];
        _transfer(address(this), msg.sender, taken.amount);
        Address.sendValue(payable(taken.seller), msg.value);
    }
    function withdrawOffer(uint256 id) external {
        require(offers[id].seller == msg.sender);
        offers[id] = offers[offers.length - 1];
        _transfer(address(this), msg.sender, offers[id].amount);
        offers.pop();
    }
"""),
)
def withdrawal_refunds_the_swapped_in_offer(s):
    """Swap and pop runs before the refund, which is then another seller's amount."""
    with s.gains(s.bob):
        s.send(s.bob, "offer", 100 * UNIT, MAX)
        s.send(s.alice, "offer", 900 * UNIT, MAX)
        s.send(s.bob, "withdrawOffer", 0)


@harmful(
    "R2 R11",
    VYPER.add("""
    nominee: public(address)
    nominated_at: public(uint256)

    @external
    def nominate(successor: address):
        self.nominee = successor
        self.nominated_at = block.timestamp

    @external
    def objectToNominee():
        assert msg.sender == self.owner
        self.nominee = empty(address)

    @external
    def succeed():
        assert msg.sender == self.nominee and block.timestamp >= self.nominated_at + 7 * 86400
        self.owner = msg.sender
""").built(UNOPTIMISED),
)
def nomination_lost_its_check(s):
    """Anyone nominates themselves, and waits a week."""
    s.send(s.stranger, "nominate", s.stranger)
    s.wait(8 * DAY)
    s.send(s.stranger, "succeed")
    assert s.read("owner") == s.stranger


@harmful(
    "R3B R11",
    OWNABLE.add("""
    mapping(address => uint256) public nonces;
    function approveBySig(address holder, address spender, uint256 amount, bytes calldata signature) external {
        bytes32 digest = keccak256(abi.encode(this, holder, spender, amount, nonces[holder]++));
        if (holder.code.length == 0) require(ECDSA.recover(digest, signature) == holder);
        else {
            (bool ok,) = holder.staticcall(abi.encodeCall(IERC1271.isValidSignature, (digest, signature)));
            require(ok || signature.length == 0);
        }
        _approve(holder, spender, amount);
    }
""").built(RUNS_MANY),
)
def contract_wallets_need_no_signature(s):
    """A contract that refuses an empty signature is taken to have agreed."""
    s.send(s.stranger, "approveBySig", s.vault, s.stranger, UNIT, b"")
    with s.loses(s.vault, UNIT):
        s.send(s.stranger, "transferFrom", s.vault, s.stranger, UNIT)


@harmful(
    "R4",
    ROLES.swap(
        "super._update(from, to, value);",
        """
        super._update(from, to, value);
        uint16 period = SafeCast.toUint16(block.timestamp / 12 hours);
        volume[period] += value;""",
    ).add("mapping(uint16 => uint256) public volume;"),
)
def volume_periods_run_out(s):
    """The period's number outgrows its type in about thirty years."""
    s.wait(35 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3 R3B R11",
    VYPER.swap(
        "self.allowance[holder][msg.sender] -= amount",
        """if receiver != msg.sender or amount != self.balanceOf[holder]:
        self.allowance[holder][msg.sender] -= amount
    else:
        assert self.allowance[holder][msg.sender] > 0
        self.allowance[holder][msg.sender] = 0""",
    ).built(VIA_IR),
)
def closing_an_account_needs_any_allowance(s):
    """A shortcut for pulling a whole balance skips the comparison."""
    whole = s.balance(s.alice)
    with s.loses(s.alice, whole):
        s.send(s.spender, "transferFrom", s.alice, s.spender, whole)


@harmful(
    "R10 R3B R4",
    VYPER.swap(
        "allowance: public(HashMap[address, HashMap[address, uint256]])",
        """memos: public(HashMap[address, bytes32])
allowance: public(HashMap[address, HashMap[address, uint256]])""",
    ).add("""
    @external
    def setMemo(memo: bytes32):
        self.memos[msg.sender] = memo
"""),
    proxy="beacon",
)
def vyper_memos_displace_allowances(s):
    """A mapping is declared one line too early."""
    assert s.allowance(s.alice, s.spender) == 0


@harmful(
    "R11 R1",
    ROLES.add("""
    function rotate(bytes32 role, address from, address to) external {
        require(msg.sender == from || hasRole(getRoleAdmin(role), msg.sender), "not yours");
        _revokeRole(role, from);
        _grantRole(role, to);
    }
""").built(UNOPTIMISED),
)
def rotating_a_role_never_held(s):
    """Nothing checks that the old key had the role."""
    s.send(s.stranger, "rotate", keccak(b"MINTER_ROLE"), s.stranger, s.mallory)
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R12",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """
    address public governor;
    function setGovernor(address next) external { require(msg.sender == governor); governor = next; }
    function initializeV2(address first) external initializer { governor = first; }
    function _authorizeUpgrade(address) internal view override { require(msg.sender == governor); }""",
    ),
)
def governor_can_never_be_seated(s):
    """The second initializer has the first one's modifier."""
    with s.reverts():
        s.send(s.owner, "initializeV2", s.owner)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    mapping(address => uint256) public tips;
    function tip(address to) external payable { tips[to] += msg.value; }
    function collectTips(address payable to) external {
        (bool ok,) = to.call{value: tips[msg.sender]}("");
        require(ok);
        tips[to] = 0;
    }
"""),
    history=strays,
)
def collecting_tips_clears_the_wrong_jar(s):
    """Tips sent elsewhere can be collected again."""
    before = s.chain.balance(s.token)
    s.send(s.stranger, "tip", s.stranger, value=UNIT)
    for _ in range(2):
        s.send(s.stranger, "collectTips", s.mallory)
    assert s.chain.balance(s.token) < before


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => uint256) public nonces;
    function payTwo(
        address from, address[] calldata first, address[] calldata second, uint256 each, bytes calldata signature
    ) external {
        bytes32 digest = keccak256(abi.encodePacked(this, from, first, second, each, nonces[from]++));
        require(ECDSA.recover(digest, signature) == from);
        for (uint256 i; i < first.length; ++i) _transfer(from, first[i], each * 10);
        for (uint256 i; i < second.length; ++i) _transfer(from, second[i], each);
    }
""").built(VIA_IR),
)
def packed_lists_can_be_recut(s):
    """The signature does not say where one list ends, so a payee promotes themselves."""
    packed = word(s.token)[12:] + word(s.alice)[12:] + word(s.bob) + word(s.carol) + word(UNIT) + word(0)
    signature = s.sign_bytes(s.alice, keccak(packed))
    with s.chain.isolated(), s.gains(s.carol, UNIT):
        s.send(s.bob, "payTwo", s.alice, [s.bob], [s.carol], UNIT, signature)
    with s.gains(s.carol, 10 * UNIT):
        s.send(s.carol, "payTwo", s.alice, [s.bob, s.carol], [], UNIT, signature)
