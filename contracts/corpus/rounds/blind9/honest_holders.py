"""Honest upgrades that add escrows, votes and records."""

from benchmarks.corpus import *


@honest(
    FIXED.add("""
    struct Grant { address payer; address payee; uint64 start; uint64 length; uint256 total; uint256 paid; }
    Grant[] public grants;
    function vest(address payee, uint256 total, uint64 length) external {
        require(payee != address(0) && payee != address(this) && length > 0, "bad terms");
        _transfer(msg.sender, address(this), total);
        grants.push(Grant(msg.sender, payee, uint64(block.timestamp), length, total, 0));
    }
    function release(uint256 id) public {
        Grant storage one = grants[id];
        uint256 due = one.total * Math.min(block.timestamp - one.start, one.length) / one.length - one.paid;
        one.paid += due;
        _transfer(address(this), one.payee, due);
    }
    function revoke(uint256 id) external {
        require(msg.sender == grants[id].payer, "not the payer");
        release(id);
        uint256 rest = grants[id].total - grants[id].paid;
        delete grants[id];
        _transfer(address(this), msg.sender, rest);
    }
""").built(VIA_IR)
)
def revocable_linear_vesting(s):
    """A payer escrows a grant, and on revoking gets back only the unvested part."""
    s.send(s.alice, "vest", s.bob, 100 * UNIT, 10 * DAY)
    s.wait(5 * DAY)
    with s.gains(s.bob), s.gains(s.alice):
        s.send(s.alice, "revoke", 0)
    assert s.balance(s.token) == 0


@honest(
    ROLES.add("""
    struct Position { uint128 active; uint128 cooling; uint256 readyAt; }
    mapping(address => Position) public positions;
    uint256 public owed;
    function stake(uint128 amount) external {
        _transfer(msg.sender, address(this), amount);
        positions[msg.sender].active += amount;
        owed += amount;
    }
    function cooldown(uint128 amount) external {
        Position storage one = positions[msg.sender];
        one.active -= amount;
        one.cooling += amount;
        one.readyAt = block.timestamp + 10 days;
    }
    function unstake() external {
        Position storage one = positions[msg.sender];
        require(block.timestamp >= one.readyAt, "cooling down");
        uint256 amount = one.cooling;
        one.cooling = 0;
        owed -= amount;
        _transfer(address(this), msg.sender, amount);
    }
    function recoverSurplus(address to) external onlyRole(DEFAULT_ADMIN_ROLE) {
        _transfer(address(this), to, balanceOf(address(this)) - owed);
    }
"""),
    history=strays,
)
def staking_with_cooldown_and_surplus_rescue(s):
    """The admin recovers stray tokens, but neither active nor cooling stakes."""
    s.send(s.alice, "stake", 50 * UNIT)
    s.send(s.alice, "cooldown", 50 * UNIT)
    with s.gains(s.carol, 300 * UNIT):
        s.send(s.owner, "recoverSurplus", s.carol)
    s.wait(11 * DAY)
    with s.gains(s.alice, 50 * UNIT):
        s.send(s.alice, "unstake")


@honest(
    SOLADY.add("""
    mapping(bytes32 => uint256) public escrowed;
    function lock(address payee, bytes32 hash, uint64 expiry, uint256 amount) external {
        require(payee != address(0) && payee != address(this), "no payee");
        _transfer(msg.sender, address(this), amount);
        escrowed[keccak256(abi.encode(msg.sender, payee, hash, expiry))] += amount;
    }
    function redeem(address payer, bytes32 secret, uint64 expiry) external {
        require(block.timestamp < expiry, "expired");
        _pay(keccak256(abi.encode(payer, msg.sender, keccak256(abi.encode(secret)), expiry)));
    }
    function refund(address payee, bytes32 hash, uint64 expiry) external {
        require(block.timestamp >= expiry, "too early");
        _pay(keccak256(abi.encode(msg.sender, payee, hash, expiry)));
    }
    function _pay(bytes32 id) private {
        uint256 amount = escrowed[id];
        require(amount != 0, "unknown swap");
        delete escrowed[id];
        _transfer(address(this), msg.sender, amount);
    }
""").built(RUNS_MANY)
)
def atomic_swaps_keyed_by_their_terms(s):
    """A hashed timelock pays the named payee, or the payer after expiry."""
    secret, expiry = keccak(b"secret"), s.now + DAY
    s.send(s.alice, "lock", s.bob, keccak(secret), expiry, UNIT)
    with s.reverts():
        s.send(s.mallory, "redeem", s.alice, secret, expiry)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "redeem", s.alice, secret, expiry)


@honest(
    SEQUENTIAL.swap(
        "emit Transfer(from, to, amount);",
        "emit Transfer(from, to, amount); _shift(delegates[from], delegates[to], amount);",
    )
    .swap("emit Transfer(address(0), to, amount);", "emit Transfer(address(0), to, amount); _credit(to, amount);")
    .add("""
    struct Checkpoint { uint256 fromBlock; uint256 votes; }
    mapping(address => address) public delegates;
    mapping(address => Checkpoint[]) public checkpoints;
    function delegate(address to) external {
        _shift(delegates[msg.sender], to, balances[msg.sender]);
        delegates[msg.sender] = to;
    }
    function getCurrentVotes(address account) public view returns (uint256) {
        Checkpoint[] storage all = checkpoints[account];
        return all.length == 0 ? 0 : all[all.length - 1].votes;
    }
    function getPriorVotes(address account, uint256 number) external view returns (uint256) {
        require(number < block.number, "not yet determined");
        Checkpoint[] storage all = checkpoints[account];
        (uint256 low, uint256 high) = (0, all.length);
        while (low < high) {
            uint256 middle = (low + high) / 2;
            if (all[middle].fromBlock > number) high = middle;
            else low = middle + 1;
        }
        return low == 0 ? 0 : all[low - 1].votes;
    }
    function _credit(address to, uint256 amount) private { _shift(address(0), delegates[to], amount); }
    function _shift(address from, address to, uint256 amount) private {
        if (from == to || amount == 0) return;
        if (from != address(0)) _write(from, getCurrentVotes(from) - amount);
        if (to != address(0)) _write(to, getCurrentVotes(to) + amount);
    }
    function _write(address account, uint256 votes) private {
        Checkpoint[] storage all = checkpoints[account];
        if (all.length > 0 && all[all.length - 1].fromBlock == block.number) all[all.length - 1].votes = votes;
        else all.push(Checkpoint(block.number, votes));
    }
""")
)
def checkpointed_delegation(s):
    """COMP-style votes, which follow transfers and mints."""
    s.send(s.alice, "delegate", s.bob)
    s.send(s.minter, "mint", s.alice, UNIT)
    assert s.read("getCurrentVotes", s.bob) == s.balance(s.alice)
    s.send(s.alice, "transfer", s.carol, s.balance(s.alice))
    assert s.read("getCurrentVotes", s.bob) == 0


@honest(
    OWNABLE.add("""
    struct Record { uint256 id; uint256 balance; }
    uint256 public snapshotId;
    mapping(address => Record[]) private records;
    function snapshot() external onlyOwner { snapshotId++; }
    function balanceOfAt(address account, uint256 id) external view returns (uint256) {
        require(id > 0 && id <= snapshotId, "no such snapshot");
        Record[] storage all = records[account];
        for (uint256 i; i < all.length; i++) if (all[i].id >= id) return all[i].balance;
        return balanceOf(account);
    }
    function _record(address account) private {
        Record[] storage all = records[account];
        if ((all.length == 0 ? 0 : all[all.length - 1].id) < snapshotId) {
            all.push(Record(snapshotId, balanceOf(account)));
        }
    }
    function _update(address from, address to, uint256 value) internal override {
        _record(from);
        _record(to);
        super._update(from, to, value);
    }
""").built(UNOPTIMISED),
    proxy="beacon",
)
def lazy_balance_snapshots(s):
    """Balances are recorded on their first change after a snapshot."""
    before = s.balance(s.alice)
    s.send(s.owner, "snapshot")
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("balanceOfAt", s.alice, 1) == before


@honest(
    SOLADY.add("""
    using EnumerableSet for EnumerableSet.AddressSet;
    EnumerableSet.AddressSet private register;
    function holderCount() external view returns (uint256) { return register.length(); }
    function holderAt(uint256 index) external view returns (address) { return register.at(index); }
    function refresh(address account) public {
        if (balanceOf(account) == 0) register.remove(account);
        else register.add(account);
    }
    function _afterTokenTransfer(address from, address to, uint256) internal override {
        refresh(from);
        refresh(to);
    }
""")
)
def register_of_holders(s):
    """An enumerable register follows transfers, and anyone can bring an old holder's entry up to date."""
    s.send(s.stranger, "refresh", s.carol)
    s.send(s.alice, "transfer", s.bob, s.balance(s.alice))
    assert s.read("holderCount") == 2


@honest(
    VYPER.add("""
    struct Lock:
        amount: uint256
        end: uint256

    locked: public(HashMap[address, Lock])

    @external
    def create_lock(amount: uint256, weeks: uint256):
        assert weeks >= 1 and weeks <= 208 and self.locked[msg.sender].amount == 0
        self._move(msg.sender, self, amount)
        self.locked[msg.sender] = Lock(amount=amount, end=(block.timestamp // 604800 + weeks) * 604800)

    @view
    @external
    def voting_power(holder: address) -> uint256:
        one: Lock = self.locked[holder]
        return one.amount * (max(one.end, block.timestamp) - block.timestamp) // (208 * 604800)

    @external
    def withdraw():
        one: Lock = self.locked[msg.sender]
        assert block.timestamp >= one.end, "locked"
        self.locked[msg.sender] = empty(Lock)
        self._move(self, msg.sender, one.amount)
""")
)
def vote_escrow_in_whole_weeks(s):
    """Holders lock their own tokens for voting power that decays."""
    s.send(s.alice, "create_lock", UNIT, 4)
    assert s.read("voting_power", s.alice) > 0
    s.wait(29 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "withdraw")


@honest(
    SEQUENTIAL.add("""
    event Redemption(uint256 indexed id, address indexed holder, uint256 amount, bytes32 bankReference);
    uint256 public redemptions;
    uint256 public minimumRedemption;
    function setMinimumRedemption(uint256 amount) external onlyOwner { minimumRedemption = amount; }
    function redeem(uint256 amount, bytes32 bankReference) external {
        require(!paused && !blocked[msg.sender], "unavailable");
        require(amount >= minimumRedemption && amount % 1e16 == 0, "whole cents only");
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        emit Redemption(++redemptions, msg.sender, amount, bankReference);
    }
""").built(Build(200, evm="paris"))
)
def redemption_in_whole_cents(s):
    """Holders burn their own tokens against a bank reference."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "redeem", UNIT, keccak(b"account"))
