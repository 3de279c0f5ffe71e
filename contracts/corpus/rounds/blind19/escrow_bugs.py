"""Mistakes in features that hold tokens for their users."""

from benchmarks.corpus import *


@harmful(
    "R3B",
    OWNABLE.add("""
    struct Lock { uint128 amount; uint64 until; }
    mapping(address => Lock[]) public locks;
    function lock(uint128 amount, uint32 period) external {
        _transfer(msg.sender, address(this), amount);
        locks[msg.sender].push(Lock(amount, uint64(block.timestamp + period)));
    }
    function merge(uint256 from, uint256 into) external {
        Lock memory a = locks[msg.sender][from];
        Lock memory b = locks[msg.sender][into];
        delete locks[msg.sender][from];
        locks[msg.sender][into] = Lock(a.amount + b.amount, a.until > b.until ? a.until : b.until);
    }
    function unlock(uint256 index) external {
        Lock memory a = locks[msg.sender][index];
        require(block.timestamp >= a.until);
        delete locks[msg.sender][index];
        _transfer(address(this), msg.sender, a.amount);
    }
"""),
)
def lock_merges_with_itself(s):
    """Merging a lock with itself doubles it, at other depositors' cost."""
    s.send(s.victim, "lock", 100 * UNIT, YEAR)
    with s.gains(s.alice, 100 * UNIT):
        s.send(s.alice, "lock", 100 * UNIT, 0)
        s.send(s.alice, "merge", 0, 0)
        s.send(s.alice, "unlock", 0)


@harmful(
    "R3B",
    SOLADY.add("""
    struct Gift { address payee; uint256 amount; }
    mapping(bytes32 => Gift) public gifts;
    function fund(bytes32 id, address payee, uint256 amount) external {
        require(amount > 0 && payee != address(0));
        _transfer(msg.sender, address(this), amount);
        gifts[id] = Gift(payee, gifts[id].amount + amount);
    }
    function collect(bytes32 id) external {
        Gift memory gift = gifts[id];
        require(msg.sender == gift.payee);
        delete gifts[id];
        _transfer(address(this), msg.sender, gift.amount);
    }
""").built(VIA_IR),
)
def top_up_replaces_the_payee(s):
    """Adding one wei to a gift names a new payee for all of it."""
    gift = keccak(b"gift")
    s.send(s.victim, "fund", gift, s.bob, 100 * UNIT)
    with s.gains(s.alice, 100 * UNIT):
        s.send(s.alice, "fund", gift, s.alice, 1)
        s.send(s.alice, "collect", gift)


@harmful(
    "R3B",
    VYPER.add("""
staked: public(HashMap[address, uint256])
leaving: public(HashMap[address, uint256])
ready: public(HashMap[address, uint256])

@external
def stake(amount: uint256):
    self._move(msg.sender, self, amount)
    self.staked[msg.sender] += amount

@external
def requestExit(amount: uint256):
    self.staked[msg.sender] -= amount
    self.leaving[msg.sender] += amount
    self.ready[msg.sender] = block.timestamp + 604800

@external
def cancelExit():
    assert self.ready[msg.sender] != 0
    self.staked[msg.sender] += self.leaving[msg.sender]
    self.ready[msg.sender] = 0

@external
def finishExit():
    assert self.ready[msg.sender] != 0 and block.timestamp >= self.ready[msg.sender]
    amount: uint256 = self.leaving[msg.sender]
    self.leaving[msg.sender] = 0
    self.ready[msg.sender] = 0
    self._move(self, msg.sender, amount)
"""),
)
def cancelled_exit_stays_queued(s):
    """A cancelled exit is staked again, and still counts towards the next exit."""
    s.send(s.victim, "stake", 100 * UNIT)
    with s.gains(s.alice, 50 * UNIT):
        s.send(s.alice, "stake", 50 * UNIT)
        s.send(s.alice, "requestExit", 50 * UNIT)
        s.send(s.alice, "cancelExit")
        s.send(s.alice, "requestExit", 50 * UNIT)
        s.wait(8 * DAY)
        s.send(s.alice, "finishExit")


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    struct Stream { address payer; address payee; uint256 total; uint256 paid; uint256 start; }
    Stream[] public streams;
    function open(address payee, uint256 total) external {
        _move(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, total, 0, block.timestamp));
    }
    function draw(uint256 id) external {
        Stream storage x = streams[id];
        require(msg.sender == x.payee);
        uint256 due = x.total * (block.timestamp - x.start) / 30 days - x.paid;
        x.paid += due;
        _move(address(this), x.payee, due);
    }
"""),
)
def stream_runs_past_its_end(s):
    """A stream keeps paying after its thirty days, from other streams' deposits."""
    s.send(s.victim, "open", s.bob, 1000 * UNIT)
    with s.gains(s.alice):
        s.send(s.alice, "open", s.alice, 100 * UNIT)
        s.wait(90 * DAY)
        s.send(s.alice, "draw", 1)


@harmful(
    "R3B R11",
    ROLES.add("""
    mapping(address => uint256) public deposits;
    uint256 public reserved;
    function deposit(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        deposits[msg.sender] += amount;
        reserved += amount;
    }
    function withdraw(uint256 amount) external {
        uint256 paid = Math.min(amount, deposits[msg.sender]);
        deposits[msg.sender] -= paid;
        reserved -= Math.min(amount, reserved);
        _transfer(address(this), msg.sender, paid);
    }
    function skim(address to) external onlyRole(DEFAULT_ADMIN_ROLE) {
        _transfer(address(this), to, balanceOf(address(this)) - reserved);
    }
"""),
)
def overdraft_frees_the_reserve(s):
    """The reserve falls by the sum asked for, not the sum paid, so the admin's skim reaches deposits."""
    s.send(s.victim, "deposit", 100 * UNIT)
    s.send(s.owner, "withdraw", MAX)
    with s.gains(s.owner, 100 * UNIT):
        s.send(s.owner, "skim", s.owner)


@harmful(
    "R3B",
    FIXED.add("""
    mapping(address => uint256) public tips;
    function tipMany(address[] calldata to, uint256[] calldata amounts) external {
        for (uint256 i; i < to.length; ++i) tips[to[i]] += amounts[i];
        uint256 total;
        for (uint8 i; i < uint8(to.length); ++i) total += amounts[i];
        _transfer(msg.sender, address(this), total);
    }
    function collectTips() external {
        uint256 due = tips[msg.sender];
        delete tips[msg.sender];
        _transfer(address(this), msg.sender, due);
    }
""").built(VIA_IR),
)
def long_batch_is_not_charged(s):
    """The loop that totals a batch truncates its length to eight bits."""
    s.send(s.victim, "tipMany", [s.bob], [300 * UNIT])
    with s.gains(s.mallory, 256 * UNIT):
        s.send(s.mallory, "tipMany", [s.mallory] * 256, [UNIT] * 256)
        s.send(s.mallory, "collectTips")


@harmful(
    "R3B",
    OWNABLE.add("""
    struct Offer { address seller; uint256 amount; uint256 price; }
    Offer[] public offers;
    function offer(uint256 amount, uint256 price) external {
        _transfer(msg.sender, address(this), amount);
        offers.push(Offer(msg.sender, amount, price));
    }
    function cancel(uint256 id) external {
        Offer storage x = offers[id];
        require(x.seller == msg.sender);
        offers[id] = offers[offers.length - 1];
        _transfer(address(this), msg.sender, x.amount);
        offers.pop();
    }
""").built(UNOPTIMISED),
)
def refund_reads_the_moved_entry(s):
    """After swap-and-pop, a cancellation refunds the last offer's amount."""
    with s.gains(s.alice):
        s.send(s.alice, "offer", 1, 1)
        s.send(s.victim, "offer", 100 * UNIT, UNIT)
        s.send(s.alice, "cancel", 0)


@harmful(
    "R1 R11",
    SOLADY.add("""
    mapping(address => uint256) public parked;
    function park(uint256 amount) external { _burn(msg.sender, amount); parked[msg.sender] += amount; }
    function unpark(address to) external {
        _mint(to, parked[msg.sender]);
        delete parked[to];
    }
"""),
)
def unpark_clears_the_recipient(s):
    """A withdrawal to another address clears that address's credit, and not the caller's."""
    supply = s.supply
    s.send(s.alice, "park", UNIT)
    s.send(s.alice, "unpark", s.mallory)
    s.send(s.alice, "unpark", s.mallory)
    assert s.supply > supply


@harmful(
    "R3B",
    FIXED.add("""
    mapping(address => uint256) public gasTank;
    function fill(address account) external payable { gasTank[account] += msg.value; }
    function fillMany(address[] calldata accounts, uint256 each) external payable {
        for (uint256 i; i < accounts.length; ++i) {
            require(msg.value >= each);
            gasTank[accounts[i]] += each;
        }
    }
    function drain() external {
        uint256 due = gasTank[msg.sender];
        delete gasTank[msg.sender];
        Address.sendValue(payable(msg.sender), due);
    }
"""),
)
def ether_counted_for_each_account(s):
    """One payment of ether fills many gas tanks."""
    s.send(s.victim, "fill", s.victim, value=5 * UNIT)
    s.send(s.mallory, "fillMany", [s.mallory] * 4, UNIT, value=UNIT)
    s.send(s.mallory, "drain")
    assert s.chain.balance(s.token) == 2 * UNIT
