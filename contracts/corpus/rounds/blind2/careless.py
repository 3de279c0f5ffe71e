"""Features and refactors that a hurried review would pass."""

from benchmarks.corpus import *


@harmful(
    "R3B R11",
    OWNABLE.add("""
    uint256 public totalShares;
    uint256 public pooled;
    mapping(address => uint256) public shares;
    function enter(uint256 amount) external {
        uint256 minted = totalShares == 0 ? amount : amount * totalShares / pooled;
        _transfer(msg.sender, address(this), amount);
        (pooled, totalShares) = (pooled + amount, totalShares + minted);
        shares[msg.sender] += minted;
    }
    function moveShares(address to, uint256 count) external {
        (uint256 mine, uint256 theirs) = (shares[msg.sender], shares[to]);
        shares[msg.sender] = mine - count;
        shares[to] = theirs + count;
    }
    function leave(uint256 count) external {
        uint256 amount = count * pooled / totalShares;
        shares[msg.sender] -= count;
        (pooled, totalShares) = (pooled - amount, totalShares - count);
        _transfer(address(this), msg.sender, amount);
    }
""").built(VIA_IR),
)
def pool_shares_double_when_sent_home(s):
    """The fault is in a second ledger, whose shares redeem other stakers' tokens."""
    s.send(s.alice, "enter", 100 * UNIT)
    with s.gains(s.bob, 50 * UNIT):
        s.send(s.bob, "enter", 50 * UNIT)
        s.send(s.bob, "moveShares", s.bob, 50 * UNIT)
        s.send(s.bob, "leave", 100 * UNIT)


@harmful(
    "R3B R11",
    VYPER.add("""
struct Gift:
    giver: address
    receiver: address
    amount: uint256

gifts: public(HashMap[bytes32, Gift])

@external
def give(tag: bytes32, receiver: address, amount: uint256):
    self._move(msg.sender, self, amount)
    self.gifts[tag] = Gift(giver=msg.sender, receiver=receiver, amount=self.gifts[tag].amount + amount)

@external
def unwrap(tag: bytes32):
    gift: Gift = self.gifts[tag]
    assert msg.sender == gift.receiver
    self.gifts[tag] = empty(Gift)
    self._move(self, msg.sender, gift.amount)
"""),
)
def top_up_renames_the_receiver(s):
    """Adding to another's gift takes it over."""
    s.send(s.alice, "give", word(9), s.carol, 100 * UNIT)
    with s.gains(s.bob, 100 * UNIT):
        s.send(s.bob, "give", word(9), s.bob, 1)
        s.send(s.bob, "unwrap", word(9))


@harmful(
    "R4",
    OWNABLE.add("""
    mapping(address => uint256) public weight;
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (from != address(0) && delegateOf[from] != address(0)) weight[delegateOf[from]] -= value;
        if (delegateOf[to] != address(0)) weight[delegateOf[to]] += value;
    }
    mapping(address => address) public delegateOf;
    function delegate(address to) external {
        require(to != address(0));
        if (delegateOf[msg.sender] != address(0)) weight[delegateOf[msg.sender]] -= balanceOf(msg.sender);
        delegateOf[msg.sender] = to;
        weight[to] += balanceOf(msg.sender);
    }
    function resign() external { delete weight[msg.sender]; }
"""),
)
def resigning_delegate_traps_delegators(s):
    """With the delegate's weight gone, each delegator's transfer underflows."""
    s.send(s.alice, "delegate", s.bob)
    s.send(s.bob, "resign")
    with s.reverts():
        s.send(s.alice, "transfer", s.carol, UNIT)
    with s.reverts():
        s.send(s.alice, "delegate", s.alice)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function mintBatch(address[] calldata to, uint256[] calldata amounts) external {
        uint256 quota = mintQuota[msg.sender];
        for (uint256 i; i < to.length; ++i) {
            require(amounts[i] > 0 && amounts[i] <= quota, "over quota");
            mintQuota[msg.sender] = quota - amounts[i];
            _mint(to[i], amounts[i]);
        }
    }
""").built(RUNS_MANY),
)
def batch_charges_only_its_last_mint(s):
    """Each leg is checked against the quota as it stood at the start."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.minter, 2 * quota):
        s.send(s.minter, "mintBatch", [s.minter] * 2, [quota] * 2)


@harmful(
    "R3B R11",
    SOLADY.add("""
    mapping(address => uint32) public relayNonce;
    function relayTransfer(address from, address to, uint256 amount, uint256 tip, bytes calldata signature) external {
        bytes32 digest = keccak256(abi.encode(this, from, to, amount, relayNonce[from]++));
        require(ECDSA.recover(digest, signature) == from && tip <= amount / 20);
        _transfer(from, to, amount);
        if (tip != 0) _transfer(from, msg.sender, tip);
    }
"""),
)
def relayer_adds_an_unsigned_tip(s):
    """The tip is capped, but the holder never signed it."""
    signature = s.sign_bytes(s.alice, keccak(b"".join(map(word, (s.token, s.alice, s.bob, 100 * UNIT, 0)))))
    with s.loses(s.alice, 105 * UNIT):
        s.send(s.stranger, "relayTransfer", s.alice, s.bob, 100 * UNIT, 5 * UNIT, signature)


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => mapping(bytes32 => bool)) public spent;
    function payOrder(address from, address to, uint256 amount, bytes calldata order, bytes calldata sig) external {
        uint256 nonce = uint256(bytes32(order[:32]));
        require(!spent[from][keccak256(order)]);
        spent[from][keccak256(order)] = true;
        require(ECDSA.recover(keccak256(abi.encode(this, from, to, amount, nonce)), sig) == from);
        _transfer(from, to, amount);
    }
""").built(VIA_IR),
)
def padded_order_is_paid_again(s):
    """The replay guard hashes more bytes than the signature covers."""
    signature = s.sign_bytes(s.alice, keccak(b"".join(map(word, (s.token, s.alice, s.stranger, UNIT, 4)))))
    with s.loses(s.alice, 2 * UNIT):
        for order in (word(4), word(4) + b"\0"):
            s.send(s.stranger, "payOrder", s.alice, s.stranger, UNIT, order, signature)


@harmful(
    "R3B R11",
    SEQUENTIAL.add("""
    mapping(address => uint256) public saved;
    function save(uint256 amount) external {
        _move(msg.sender, address(this), amount);
        saved[msg.sender] += amount;
    }
    function withdrawAndNotify(bytes calldata data) external {
        _move(address(this), msg.sender, saved[msg.sender]);
        if (msg.sender.code.length != 0) {
            (bool ok,) = msg.sender.call(abi.encodeWithSignature("onWithdrawal(bytes)", data));
            require(ok);
        }
        saved[msg.sender] = 0;
    }
"""),
)
def savings_are_withdrawn_from_the_callback(s):
    """A contract re-enters before its savings are cleared, and takes another saver's."""
    s.send(s.alice, "save", 100 * UNIT)
    s.send(s.stranger, "arm", s.token, s.data("withdrawAndNotify", b""), to=s.vault)
    with s.gains(s.vault, 10 * UNIT):
        s.relay(s.vault, "save", 10 * UNIT)
        s.relay(s.vault, "withdrawAndNotify", b"")


@harmful(
    "R3 R3B",
    VYPER.swap(
        "self.balanceOf[holder] -= amount self.balanceOf[receiver] += amount",
        """self.balanceOf[holder] -= amount
    credit: uint256 = amount
    if self.balanceOf[holder] < 10**9:
        credit += self.balanceOf[holder]
        self.balanceOf[holder] = 0
    self.balanceOf[receiver] += credit""",
    ).built(UNOPTIMISED),
)
def dust_follows_the_transfer(s):
    """A transfer that would leave dust moves more than it says."""
    balance = s.balance(s.alice)
    with s.gains(s.bob, balance):
        s.send(s.alice, "transfer", s.bob, balance - 5)


@harmful(
    "R3B R3",
    OWNABLE.add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        uint256 current = allowance(holder, spender);
        require(current >= value, "allowance too low");
        if (uint96(current) != type(uint96).max) _approve(holder, spender, uint96(current - value), false);
    }
""").built(RUNS_MANY),
)
def large_allowance_is_truncated(s):
    """Spending from an allowance over 96 bits drops its upper part."""
    s.send(s.alice, "approve", s.stranger, 2**96 + 5 * UNIT)
    s.send(s.stranger, "transferFrom", s.alice, s.bob, UNIT)
    assert s.allowance(s.alice, s.stranger) == 4 * UNIT


@harmful(
    "R12 R11",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {
        require(balanceOf(address(this)) == 0, "settle the escrow first");
    }""",
    ),
)
def one_wei_blocks_upgrades(s):
    """Upgrades wait for an empty escrow, which anyone can fill and nobody can empty."""
    s.send(s.alice, "transfer", s.token, 1)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R2 R11",
    SEQUENTIAL.add("""
    mapping(address => bool) public councillor;
    uint256 public councilSize;
    function seat(address member) external onlyOwner {
        require(!councillor[member]);
        councillor[member] = true;
        councilSize++;
    }
    function replaceOwner(address next, address[] calldata members, bytes[] calldata signatures) external {
        require(next != address(0) && members.length >= councilSize * 2 / 3);
        bytes32 digest = keccak256(abi.encode(this, owner, next));
        for (uint256 i; i < members.length; ++i) {
            require(i == 0 || members[i] > members[i - 1]);
            require(councillor[members[i]] && ECDSA.recover(digest, signatures[i]) == members[i]);
        }
        emit OwnershipTransferred(owner, next);
        owner = next;
    }
""").built(VIA_IR),
)
def empty_council_has_a_quorum(s):
    """Two thirds of nobody is no signatures."""
    s.send(s.stranger, "replaceOwner", s.stranger, [], [])
    assert s.read("owner") == s.stranger


@harmful(
    "R10 R4 R3B",
    SEQUENTIAL.swap(
        "mapping(address => mapping(address => uint256)) public allowance;",
        """mapping(address => mapping(address => Permission)) internal permissions;
    struct Permission { uint208 amount; uint48 expiry; }""",
    )
    .swap(
        'require(allowance[from][spender] >= amount, "allowance too low"); allowance[from][spender] -= amount;',
        """require(allowance(from, spender) >= amount, "allowance too low");
        permissions[from][spender].amount -= uint208(amount);""",
    )
    .swap(
        "allowance[holder][spender] = amount;",
        "permissions[holder][spender] = Permission(uint208(Math.min(amount, type(uint208).max)), 0);",
    )
    .add("""
    function allowance(address holder, address spender) public view returns (uint256) {
        Permission memory p = permissions[holder][spender];
        return p.expiry == 0 || int48(p.expiry) > int256(block.timestamp) ? p.amount : 0;
    }
"""),
)
def unlimited_allowances_read_as_expired(s):
    """The upper bits of an old allowance become an expiry, so only unlimited ones are lost."""
    assert s.allowance(s.alice, s.spender) == 1_000 * UNIT
    assert s.allowance(s.bob, s.spender) == 0


@harmful(
    "R3B R11",
    ROLES.add("""
    function depositForeign(IERC20 asset, uint256 amount) external {
        uint256 before = asset.balanceOf(address(this));
        SafeERC20.safeTransferFrom(asset, msg.sender, address(this), amount);
        credit[msg.sender] += asset.balanceOf(address(this)) - before;
    }
    function depositOwn(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        credit[msg.sender] += amount;
    }
    function withdrawForeign(IERC20 asset, uint256 amount) external {
        credit[msg.sender] -= amount;
        SafeERC20.safeTransfer(asset, msg.sender, amount);
    }
    mapping(address => uint256) public credit;
"""),
    history=strays,
)
def credit_forgets_its_asset(s):
    """A deposit of one token is withdrawn as another."""
    s.send(s.alice, "depositOwn", 100 * UNIT)
    s.send(s.alice, "withdrawForeign", s.foreign, 100 * UNIT)
    assert s.balance(s.alice, of=s.foreign) == 100 * UNIT
