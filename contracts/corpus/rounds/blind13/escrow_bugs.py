"""Accounting mistakes in features that hold tokens or ETH for their users."""

from benchmarks.corpus import *


@harmful(
    "R3B R11",
    OWNABLE.add("""
    struct Grant { address funder; address payee; uint128 total; uint128 paid; uint64 start; }
    Grant[] public grants;

    function grant(address payee, uint128 total) external {
        _transfer(msg.sender, address(this), total);
        grants.push(Grant(msg.sender, payee, total, 0, uint64(block.timestamp)));
    }

    function release(uint256 id) external {
        Grant storage g = grants[id];
        uint256 due = g.total * Math.min(block.timestamp - g.start, 100 days) / 100 days - g.paid;
        g.paid += uint128(due);
        _transfer(address(this), g.payee, due);
    }

    function changePayee(uint256 id, address payee) external {
        Grant memory g = grants[id];
        require(msg.sender == g.payee, "not the payee");
        grants[id] = Grant(g.funder, payee, g.total, 0, g.start);
    }
"""),
)
def new_payee_starts_with_nothing_paid(s):
    """Changing a grant's payee forgets what was released, so it pays again from other grants."""
    s.send(s.alice, "grant", s.carol, 1_000 * UNIT)
    s.send(s.bob, "grant", s.bob, 1_000 * UNIT)
    s.wait(101 * DAY)
    s.send(s.bob, "release", 1)
    s.send(s.bob, "changePayee", 1, s.mallory)
    with s.gains(s.mallory, 1_000 * UNIT):
        s.send(s.mallory, "release", 1)
    with s.reverts():
        s.send(s.carol, "release", 0)


@harmful(
    "R3B R11",
    SOLADY.add("""
    struct Ticket { address holder; uint256 amount; }
    Ticket[] public tickets;

    function park(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        tickets.push(Ticket(msg.sender, amount));
    }

    function collect(uint256 id) external {
        Ticket storage ticket = tickets[id];
        require(ticket.holder == msg.sender, "not yours");
        tickets[id] = tickets[tickets.length - 1];
        _transfer(address(this), msg.sender, ticket.amount);
        tickets.pop();
    }
""").built(VIA_IR),
)
def swap_and_pop_pays_the_last_ticket(s):
    """A storage pointer is read after swap-and-pop has put another holder's ticket under it."""
    s.send(s.bob, "park", 1)
    s.send(s.alice, "park", 5_000 * UNIT)
    with s.gains(s.bob, 5_000 * UNIT):
        s.send(s.bob, "collect", 0)


@harmful(
    "R3B R11",
    VYPER.add("""
staked: public(HashMap[address, uint256])
leaving: public(HashMap[address, uint256])
readyAt: public(HashMap[address, uint256])

@external
def stake(amount: uint256):
    self._move(msg.sender, self, amount)
    self.staked[msg.sender] += amount

@external
def beginExit(amount: uint256):
    self.staked[msg.sender] -= amount
    self.leaving[msg.sender] += amount
    self.readyAt[msg.sender] = block.timestamp + 7 * 86400

@external
def cancelExit():
    self.staked[msg.sender] += self.leaving[msg.sender]
    self.readyAt[msg.sender] = 0

@external
def finishExit():
    assert self.readyAt[msg.sender] != 0 and block.timestamp >= self.readyAt[msg.sender]
    amount: uint256 = self.leaving[msg.sender]
    self.leaving[msg.sender] = 0
    self._move(self, msg.sender, amount)
"""),
)
def cancelled_exit_is_counted_twice(s):
    """Cancelling an exit restores the stake but keeps the queued amount."""
    s.send(s.alice, "stake", 900 * UNIT)
    with s.gains(s.bob, 100 * UNIT):
        s.send(s.bob, "stake", 100 * UNIT)
        s.send(s.bob, "beginExit", 100 * UNIT)
        s.send(s.bob, "cancelExit")
        s.send(s.bob, "beginExit", 100 * UNIT)
        s.wait(8 * DAY)
        s.send(s.bob, "finishExit")


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => uint256) public gasCredit;

    function sponsor(address[] calldata users) external payable {
        for (uint256 i; i < users.length; ++i) gasCredit[users[i]] += Math.ceilDiv(msg.value, 1 gwei);
    }

    function drawCredit() external {
        uint256 amount = gasCredit[msg.sender] * 1 gwei;
        delete gasCredit[msg.sender];
        Address.sendValue(payable(msg.sender), amount);
    }
"""),
    history=strays,
)
def sponsorship_counts_the_payment_for_each_user(s):
    """One payment is credited in full to every user in the list."""
    before = s.chain.balance(s.token)
    s.send(s.mallory, "sponsor", [s.mallory] * 4, value=UNIT)
    s.send(s.mallory, "drawCredit")
    assert s.chain.balance(s.token) == before - 3 * UNIT


@harmful(
    "R4 R11",
    OWNABLE.add("""
    mapping(address => uint256) public lockedUntil;

    function lockFor(address holder, uint256 amount, uint32 duration) external {
        require(amount != 0 && duration <= 4 * 365 days, "bad lock");
        _transfer(msg.sender, holder, amount);
        lockedUntil[holder] = Math.max(lockedUntil[holder], block.timestamp + duration);
    }

    function _update(address from, address to, uint256 value) internal override {
        require(block.timestamp >= lockedUntil[from], "locked");
        super._update(from, to, value);
    }
""").built(UNOPTIMISED),
)
def locked_gift_locks_the_whole_account(s):
    """A locked gift of one wei locks everything that its recipient owns."""
    s.send(s.bob, "lockFor", s.carol, 1, 4 * YEAR)
    s.wait(YEAR)
    with s.reverts():
        s.send(s.carol, "transfer", s.alice, UNIT)


@harmful(
    "R3B R11",
    SEQUENTIAL.add("""
    mapping(bytes32 => uint256) public pot;
    mapping(bytes32 => address) public organiser;
    mapping(address => mapping(bytes32 => uint256)) public pledged;

    function openPool(bytes32 id) external {
        require(organiser[id] == address(0), "taken");
        organiser[id] = msg.sender;
    }

    function pledge(bytes32 id, uint256 amount) external {
        require(organiser[id] != address(0), "no pool");
        _move(msg.sender, address(this), amount);
        pot[id] += amount;
        pledged[msg.sender][id] += amount;
    }

    function refund(bytes32[] calldata ids) external {
        uint256 total;
        for (uint256 i; i < ids.length; ++i) total += pledged[msg.sender][ids[i]];
        for (uint256 i; i < ids.length; ++i) {
            pot[ids[i]] -= pledged[msg.sender][ids[i]];
            delete pledged[msg.sender][ids[i]];
        }
        _move(address(this), msg.sender, total);
    }
""").built(RUNS_MANY),
)
def repeated_pool_is_refunded_each_time(s):
    """A batch refund sums before it clears, so a repeated id takes other people's pledges."""
    pool = keccak(b"roof")
    s.send(s.carol, "openPool", pool)
    s.send(s.alice, "pledge", pool, 800 * UNIT)
    s.send(s.bob, "pledge", pool, 100 * UNIT)
    with s.gains(s.bob, 300 * UNIT):
        s.send(s.bob, "refund", [pool] * 3)


SAVINGS = OWNABLE.add("""
    mapping(address => uint256) public saved;

    function save(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        saved[msg.sender] += amount;
    }

    function unsave(uint256 amount) external {
        saved[msg.sender] -= amount;
        _transfer(address(this), msg.sender, amount);
    }
""").released()


def alice_saves(s):
    s.send(s.alice, "save", 4_000 * UNIT)


@harmful(
    "R3B R11",
    SAVINGS.add("""
    function lend(address borrower, uint256 amount, bytes calldata data) external {
        uint256 held = balanceOf(address(this));
        _transfer(address(this), borrower, amount);
        IERC3156FlashBorrower(borrower).onFlashLoan(msg.sender, address(this), amount, 0, data);
        require(balanceOf(address(this)) >= held, "not repaid");
    }
""").built(VIA_IR),
    history=alice_saves,
)
def flash_loan_is_repaid_by_saving(s):
    """A loan from the savings pool counts a deposit as its repayment."""
    borrower = s.deploy("Relay")
    s.send(s.mallory, "arm", s.token, s.data("save", 4_000 * UNIT), to=borrower)
    s.send(s.mallory, "lend", borrower, 4_000 * UNIT, b"")
    with s.gains(borrower, 4_000 * UNIT):
        s.relay(borrower, "unsave", 4_000 * UNIT)


@harmful(
    "R3B R11",
    SAVINGS.add("""
    uint256 public totalSaved;

    function sweepSurplus(address to) external onlyOwner {
        _transfer(address(this), to, balanceOf(address(this)) - totalSaved);
    }
""")
    .swap("saved[msg.sender] += amount;", "saved[msg.sender] += amount; totalSaved += amount;")
    .swap("saved[msg.sender] -= amount;", "saved[msg.sender] -= amount; totalSaved -= Math.min(amount, totalSaved);"),
    history=alice_saves,
)
def surplus_ignores_earlier_savings(s):
    """The new running total starts at zero, so the owner's sweep takes deposits made before the upgrade."""
    with s.gains(s.owner, 4_000 * UNIT):
        s.send(s.owner, "sweepSurplus", s.owner)
    with s.reverts():
        s.send(s.alice, "unsave", UNIT)
