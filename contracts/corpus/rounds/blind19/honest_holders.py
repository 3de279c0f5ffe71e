"""Harmless features for holders."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    struct Lock { uint128 amount; uint64 until; }
    mapping(address => Lock[]) public locks;
    function lock(uint128 amount, uint24 period) external {
        _transfer(msg.sender, address(this), amount);
        locks[msg.sender].push(Lock(amount, uint64(block.timestamp + period)));
    }
    function split(uint256 index, uint128 amount) external {
        Lock storage a = locks[msg.sender][index];
        a.amount -= amount;
        locks[msg.sender].push(Lock(amount, a.until));
    }
    function unlock(uint256 index) external {
        Lock memory a = locks[msg.sender][index];
        require(block.timestamp >= a.until);
        delete locks[msg.sender][index];
        _transfer(address(this), msg.sender, a.amount);
    }
""").built(VIA_IR)
)
def divisible_locks(s):
    """Holders lock tokens, and can split a lock."""
    s.send(s.alice, "lock", 3 * UNIT, DAY)
    s.send(s.alice, "split", 0, UNIT)
    s.wait(2 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unlock", 1)


@honest(
    SOLADY.add("""
    struct Cheque { address payer; address payee; uint256 amount; uint256 expiry; }
    mapping(uint256 => Cheque) public cheques;
    uint256 public issued;
    function write(address payee, uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        cheques[++issued] = Cheque(msg.sender, payee, amount, block.timestamp + 14 days);
    }
    function settle(uint256 id) external {
        Cheque memory c = cheques[id];
        require(msg.sender == (block.timestamp < c.expiry ? c.payee : c.payer));
        delete cheques[id];
        _transfer(address(this), msg.sender, c.amount);
    }
""")
)
def expiring_cheques(s):
    """A payee has two weeks to cash a cheque, after which the payer can take it back."""
    s.send(s.alice, "write", s.bob, UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "settle", 1)


@honest(
    VYPER.add("""
bonded: public(HashMap[address, uint256])
unbondAt: public(HashMap[address, uint256])

@external
def bond(amount: uint256):
    self._move(msg.sender, self, amount)
    self.bonded[msg.sender] += amount
    self.unbondAt[msg.sender] = 0

@external
def giveNotice():
    self.unbondAt[msg.sender] = block.timestamp + 604800

@external
def unbond():
    assert self.unbondAt[msg.sender] != 0 and block.timestamp >= self.unbondAt[msg.sender]
    amount: uint256 = self.bonded[msg.sender]
    self.bonded[msg.sender] = 0
    self._move(self, msg.sender, amount)
""")
)
def bond_with_notice(s):
    """A bond comes back after a week's notice."""
    s.send(s.alice, "bond", UNIT)
    s.send(s.alice, "giveNotice")
    s.wait(8 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unbond")


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public usedBits;
    function invalidate(uint256 index, uint256 mask) external { usedBits[msg.sender][index] |= mask; }
    function pay(address from, address to, uint256 amount, uint256 nonce, bytes calldata sig) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), from, to, amount, nonce));
        require(ECDSA.recover(digest, sig) == from);
        uint256 bit = 1 << (nonce & 255);
        require((usedBits[from][nonce >> 8] ^= bit) & bit != 0);
        _transfer(from, to, amount);
    }
""").built(VIA_IR)
)
def payments_with_unordered_nonces(s):
    """Signed payments use a nonce bitmap."""
    types = ["uint256", "address", "address", "address", "uint256", "uint256"]
    signature = s.sign_bytes(s.alice, keccak(encode(types, [s.chain.chain_id, s.token, s.alice, s.bob, UNIT, 200])))
    s.send(s.stranger, "pay", s.alice, s.bob, UNIT, 200, signature)
    with s.reverts():
        s.send(s.stranger, "pay", s.alice, s.bob, UNIT, 200, signature)


@honest(
    SEQUENTIAL.add("""
    function collect(address[] calldata from, address to, uint256 each) external {
        for (uint256 i; i < from.length; ++i) {
            _spend(from[i], msg.sender, each);
            _move(from[i], to, each);
        }
    }
""").built(UNOPTIMISED)
)
def collect_dues(s):
    """A spender collects from many payers, within their allowances."""
    with s.gains(s.carol, 2 * UNIT):
        s.send(s.spender, "collect", [s.alice, s.bob], s.carol, UNIT)


@honest(
    FIXED.add("""
    function sendPacked(bytes calldata rows) external {
        require(rows.length % 32 == 0);
        for (uint256 i; i < rows.length; i += 32) {
            uint256 row = uint256(bytes32(rows[i:i + 32]));
            _transfer(msg.sender, address(uint160(row)), row >> 160);
        }
    }
""").built(RUNS_MANY)
)
def packed_payouts(s):
    """A batch packs each amount and recipient into one word."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "sendPacked", (UNIT << 160 | int(s.bob, 16)).to_bytes(32))


@honest(
    ROLES.add("""
    function splitPayment(address[] calldata to, uint16[] calldata weights, uint256 total) external {
        require(to.length == weights.length);
        uint256 sum;
        for (uint256 i; i < to.length; ++i) sum += weights[i];
        for (uint256 i; i < to.length; ++i) _transfer(msg.sender, to[i], Math.mulDiv(total, weights[i], sum));
    }
""")
)
def weighted_split(s):
    """A payment is divided by weight, and the remainder stays with the payer."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "splitPayment", [s.bob, s.carol], [1, 3], 4 * UNIT)


@honest(
    OWNABLE.add("""
    using EnumerableSet for EnumerableSet.AddressSet;
    mapping(address => EnumerableSet.AddressSet) private spenders;
    function _approve(address holder, address spender, uint256 value, bool loud) internal override {
        super._approve(holder, spender, value, loud);
        if (value == 0) spenders[holder].remove(spender);
        else spenders[holder].add(spender);
    }
    function spendersOf(address holder) external view returns (address[] memory) { return spenders[holder].values(); }
    function revoke(address[] calldata list) external {
        for (uint256 i; i < list.length; ++i) _approve(msg.sender, list[i], 0);
    }
"""),
    proxy="beacon",
)
def listed_approvals(s):
    """Holders can list their spenders, and revoke many at once."""
    s.send(s.alice, "revoke", [s.spender])
    assert s.allowance(s.alice, s.spender) == 0


@honest(
    FIXED.add("""
    using Checkpoints for Checkpoints.Trace208;
    mapping(address => Checkpoints.Trace208) private past;
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        past[from].push(uint48(block.timestamp), uint208(balanceOf(from)));
        past[to].push(uint48(block.timestamp), uint208(balanceOf(to)));
    }
    function balanceAt(address who, uint48 when) external view returns (uint256) {
        return past[who].upperLookupRecent(when);
    }
""")
)
def balance_history(s):
    """Each transfer records both balances."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("balanceAt", s.bob, s.now + DAY) == s.balance(s.bob)


@honest(
    VYPER.add("""
event Redemption:
    holder: indexed(address)
    account: String[64]
    amount: uint256

@external
def redeem(amount: uint256, account: String[64]):
    assert len(account) >= 15 and amount % 10**16 == 0
    self.balanceOf[msg.sender] -= amount
    self.totalSupply -= amount
    log Transfer(sender=msg.sender, receiver=empty(address), value=amount)
    log Redemption(holder=msg.sender, account=account, amount=amount)
""").built(VIA_IR)
)
def redeem_whole_cents(s):
    """Holders burn whole cents for a payout off the chain."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "redeem", UNIT, "XX00000000000000")


@honest(
    SEQUENTIAL.add("""
    mapping(bytes32 => bool) public settled;
    function payOnce(address to, uint256 amount, string calldata invoice, uint256 deadline) external {
        bytes32 id = sha256(abi.encode(msg.sender, invoice));
        require(!settled[id] && block.timestamp <= deadline);
        settled[id] = true;
        _move(msg.sender, to, amount);
    }
""").built(VIA_IR)
)
def idempotent_payments(s):
    """A payer cannot pay one invoice twice."""
    s.send(s.alice, "payOnce", s.bob, UNIT, "7", MAX)
    with s.reverts():
        s.send(s.alice, "payOnce", s.bob, UNIT, "7", MAX)


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public gasTank;
    function fill(address account) external payable { gasTank[account] += msg.value; }
    function withdrawGas(uint256 amount) external {
        gasTank[msg.sender] -= amount;
        Address.sendValue(payable(msg.sender), amount);
    }
""").built(UNOPTIMISED),
    history=strays,
)
def ether_deposits(s):
    """Accounts keep ether in the token, and take out only their own."""
    s.send(s.alice, "fill", s.bob, value=UNIT)
    s.send(s.bob, "withdrawGas", UNIT)
    with s.reverts():
        s.send(s.bob, "withdrawGas", 1)


@honest(
    SOLADY.add("""
    mapping(address => bytes32) public handleOf;
    mapping(bytes32 => address) public holderOf;
    function register(bytes32 handle) external {
        require(handle != 0 && holderOf[handle] == address(0) && balanceOf(msg.sender) >= 100 ether);
        delete holderOf[handleOf[msg.sender]];
        (handleOf[msg.sender], holderOf[handle]) = (handle, msg.sender);
        _burn(msg.sender, 1 ether);
    }
""").built(RUNS_MANY)
)
def handles_cost_a_burn(s):
    """A holder burns one token to register a handle."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "register", keccak(b"handle"))
