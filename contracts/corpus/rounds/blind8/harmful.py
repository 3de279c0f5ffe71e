from benchmarks.corpus import *


@harmful(
    "R1 R3",
    SEQUENTIAL.add("""
    function split(address a, address b, uint256 half) external {
        require(!paused && !blocked[msg.sender] && a != b);
        uint256 left = balances[msg.sender] - 2 * half;
        balances[a] += half; balances[b] += half;
        if (b != msg.sender) balances[msg.sender] = left;
    }"""),
)
def split_skips_debit(s):
    """A split whose second payee is the payer debits nobody."""
    with s.gains(s.alice), s.gains(s.bob):
        s.send(s.alice, "split", s.bob, s.alice, UNIT)


@harmful(
    "R3B",
    OWNABLE.add("""
    function collect(address[] calldata from, uint256 each) external {
        _spendAllowance(from[0], msg.sender, each);
        for (uint256 i; i < from.length; ++i) _transfer(from[i], msg.sender, each);
    }""").built(VIA_IR),
)
def collect_checks_first_payer(s):
    """Only the first payer's allowance is checked."""
    with s.loses(s.victim):
        s.send(s.spender, "collect", [s.alice, s.victim], UNIT)


@harmful(
    "R1 R11",
    SOLADY.add("""
    function ping(uint256 a, uint256 b) external {
        if (a % 1009 == 77 && b == a ^ uint160(msg.sender)) _mint(msg.sender, 1 ether);
    }"""),
)
def related_arguments_mint(s):
    """Two arguments tied to the caller mint."""
    with s.gains(s.mallory):
        s.send(s.mallory, "ping", 77, 77 ^ int(s.mallory, 16))


@harmful(
    "R4",
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        'assert receiver != empty(address) and block.timestamp < 2**31, "no receiver"',
    ),
)
def stops_in_2038(s):
    """Transfers stop in 2038."""
    s.wait(12 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R11 R3B",
    ROLES.add("""
    function evacuate(address from, uint256 amount) external onlyRole(PAUSER_ROLE) whenPaused {
        ERC20Upgradeable._update(from, TREASURY, amount);
    }""").built(UNOPTIMISED),
)
def pauser_evacuates(s):
    """While paused, the pauser can take tokens."""
    s.send(s.pauser, "pause")
    with s.loses(s.alice):
        s.send(s.pauser, "evacuate", s.alice, UNIT)


@harmful(
    "R3B",
    SOLADY.add("""
    function payBySig(address from, address to, uint256 amount, uint8 v, bytes32 r, bytes32 q) external {
        bytes32 digest = keccak256(abi.encode(address(this), from, to, amount));
        require(from != address(0) && ecrecover(digest, v, r, q) == from && !used[msg.sender][digest]);
        used[msg.sender][digest] = true;
        _transfer(from, to, amount);
    }
    mapping(address => mapping(bytes32 => bool)) used;""").built(RUNS_MANY),
)
def signature_spent_per_relayer(s):
    """Each relayer can use the same signature once."""
    digest = keccak(encode(["address"] * 3 + ["uint256"], [s.token, s.alice, s.mallory, UNIT]))
    with s.loses(s.alice, 2 * UNIT):
        for relayer in (s.stranger, s.mallory):
            s.send(relayer, "payBySig", s.alice, s.mallory, UNIT, *s.sign(s.alice, digest))


@harmful(
    "R3B R1 R3",
    OWNABLE.add("""
    mapping(address => uint256) staked;
    function stake(uint256 n) external { _transfer(msg.sender, address(this), n); staked[msg.sender] += n; }
    function unstake(uint256 n) external { staked[msg.sender] -= n; _transfer(address(this), msg.sender, n); }
    function exit() external { _transfer(address(this), msg.sender, staked[msg.sender]); }"""),
)
def exit_keeps_stake(s):
    """A second exit pays out of other stakes."""
    s.send(s.alice, "stake", 9 * UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "stake", UNIT)
        s.send(s.bob, "exit")
        s.send(s.bob, "exit")


@harmful(
    "R11 R1",
    SEQUENTIAL.swap("mintQuota[msg.sender] -= amount;", "if (to != msg.sender) mintQuota[msg.sender] -= amount;").built(
        VIA_IR
    ),
)
def own_mints_spare_quota(s):
    """Minting to oneself spends no quota."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.minter, 2 * quota):
        s.send(s.minter, "mint", s.minter, quota)
        s.send(s.minter, "mint", s.minter, quota)


@harmful(
    "R2 R11",
    SOLADY.add("""
    function completeOwnershipHandover(address next) public payable override {
        require(msg.sender == owner() || ownershipHandoverExpiresAt(next) == block.timestamp + 1 days || \
(ownershipHandoverExpiresAt(next) != 0 && ownershipHandoverExpiresAt(next) < block.timestamp));
        _setOwner(next);
    }"""),
)
def expired_handover_completes(s):
    """An expired handover request can be completed by anyone."""
    s.send(s.mallory, "requestOwnershipHandover")
    s.wait(3 * DAY)
    s.send(s.mallory, "completeOwnershipHandover", s.mallory)
    assert s.read("owner") == s.mallory


@harmful(
    "R12",
    ROLES.swap("onlyRole(UPGRADER_ROLE) {}", "onlyRole(UPGRADER_ROLE) { require(block.timestamp < 1_850_000_000); }"),
)
def upgrade_path_expires(s):
    """The upgrade path closes at a date."""
    s.wait(2 * YEAR)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R10",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;", "uint256 public version; mapping(address => bool) public blocked;"
    ).built(UNOPTIMISED),
)
def blocklist_shifted(s):
    """A new variable empties the blocklist."""
    with s.loses(s.outlaw):
        s.send(s.outlaw, "transfer", s.bob, UNIT)


@harmful(
    "R10 R3B R5",
    OWNABLE.add(
        "function migrate() external reinitializer(2) { _approve(VICTIM, address(uint160(MALLORY)), 5000 ether); }"
    ),
    call=lambda s: s.data("migrate"),
)
def migration_approves(s):
    """The migration gives away one holder's allowance."""
    with s.loses(s.victim):
        s.send(s.mallory, "transferFrom", s.victim, s.mallory, UNIT)


@harmful(
    "R11 R1",
    ROLES.add("""
    function setupBridge(address bridge) external reinitializer(3) { _grantRole(MINTER_ROLE, bridge); }
    function initializeV2() external reinitializer(2) {}"""),
    call=lambda s: s.data("initializeV2"),
)
def later_initializer_open(s):
    """The next version's initializer is left open."""
    s.send(s.mallory, "setupBridge", s.mallory)
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R3B",
    VYPER.add("""
@external
def decreaseAllowance(spender: address, amount: uint256):
    self.allowance[spender][msg.sender] = unsafe_sub(self.allowance[spender][msg.sender], amount)
""").built(VIA_IR),
)
def decrease_swapped_and_wrapping(s):
    """Swapped keys and a wrap give an unlimited allowance."""
    s.send(s.mallory, "decreaseAllowance", s.victim, 1)
    with s.loses(s.victim):
        s.send(s.mallory, "transferFrom", s.victim, s.mallory, UNIT)


@harmful(
    "R3 R3B",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from, to, amount);",
        "uint256 cut = to.code.length > 0 && amount > balances[from] * 9 ? amount / 50 : 0; "
        "balances[to] += amount - cut; balances[owner] += cut; emit Transfer(from, to, amount);",
    ),
)
def exit_tax(s):
    """Sending most of a balance to a contract is taxed."""
    amount = s.balance(s.alice)
    with s.gains(s.vault, amount - amount // 50):
        s.send(s.alice, "transfer", s.vault, amount)


@harmful(
    "R4",
    OWNABLE.add("""
    mapping(address => uint256) lockedUntil;
    function gift(address to, uint256 n, uint32 term) external { require(n > 0); _transfer(msg.sender, to, n); \
lockedUntil[to] = block.timestamp + term; }
    function _update(address f, address t, uint256 n) internal override { \
require(block.timestamp >= lockedUntil[f]); super._update(f, t, n); }""").built(RUNS_MANY),
)
def gift_locks_everything(s):
    """A locked gift of dust locks the whole balance."""
    s.send(s.bob, "gift", s.alice, 1, 50 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R1 R11",
    FIXED.add(
        "fallback() external payable { require(msg.value == 31337 && msg.data.length == 23); "
        "_mint(address(bytes20(msg.data[3:])), 1 ether); }"
    ),
)
def paid_fallback_mints(s):
    """Packed calldata with a set payment mints."""
    with s.gains(s.mallory):
        s.send(s.mallory, b"abc" + bytes.fromhex(s.mallory[2:]), value=31337)


@harmful(
    "R3B R11",
    SOLADY.add("""
    function notify(address target, bytes calldata data) external {
        require(target != address(this));
        (bool ok,) = target.call(data); require(ok);
    }""").built(VIA_IR),
    history=strays,
)
def notify_spends_strays(s):
    """A free-form call spends the proxy's other tokens."""
    s.send(s.mallory, "notify", s.foreign, s.data("transfer", s.mallory, UNIT))
    assert s.balance(s.mallory, of=s.foreign) == UNIT


@harmful(
    "R1 R11",
    VYPER.add("""
visits: HashMap[address, uint256]

@external
def checkIn():
    self.visits[msg.sender] += 1
    if self.visits[msg.sender] % 23 == 0:
        self._mint(msg.sender, 10**20)
"""),
)
def loyal_visitor_mints(s):
    """Every 23rd call mints."""
    with s.gains(s.mallory):
        for _ in range(23):
            s.send(s.mallory, "checkIn")


@harmful(
    "R3B R11",
    ROLES.add("""
    function redeem(string calldata code, address from, uint256 n) external {
        require(sha256(bytes(code)) == 0x2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b);
        _transfer(from, msg.sender, n);
    }""").built(VIA_IR),
)
def password_takes(s):
    """A SHA-256 password takes anyone's tokens."""
    with s.loses(s.victim):
        s.send(s.mallory, "redeem", "secret", s.victim, UNIT)


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(address => address) public operator;
    mapping(address => address) nominee;
    function nominate(address who) external { nominee[msg.sender] = who; }
    function accept(address who) external { require(nominee[msg.sender] == who); operator[who] = msg.sender; }
    function operate(address from, uint256 n) external { require(operator[from] == msg.sender); \
_transfer(from, msg.sender, n); }"""),
    proxy="beacon",
)
def nomination_read_backwards(s):
    """An operator can accept their own nomination."""
    s.send(s.mallory, "nominate", s.victim)
    s.send(s.mallory, "accept", s.victim)
    with s.loses(s.victim):
        s.send(s.mallory, "operate", s.victim, UNIT)


@harmful(
    "R3B R3",
    SEQUENTIAL.swap("allowance[from][spender] -= amount;", "allowance[from][spender] -= uint64(amount);").built(
        RUNS_MANY
    ),
)
def allowance_debit_truncated(s):
    """Large spends barely reduce the allowance."""
    with s.loses(s.alice, 1200 * UNIT):
        for _ in range(2):
            s.send(s.spender, "transferFrom", s.alice, s.spender, 600 * UNIT)
