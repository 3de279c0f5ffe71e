"""New ways to pay out withdrawals and mints that were ordered before the upgrade."""

from benchmarks.corpus import *

QUEUE = FIXED.add("""
    struct Withdrawal { address requester; address payee; uint256 amount; uint256 readyAt; }
    Withdrawal[] public withdrawals;

    function request(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        withdrawals.push(Withdrawal(msg.sender, msg.sender, amount, block.timestamp + 7 days));
    }
    function assign(uint256 id, address payee) external {
        require(msg.sender == withdrawals[id].payee && payee != address(0));
        withdrawals[id].payee = payee;
    }
    function claim(uint256 id) external {
        Withdrawal memory one = withdrawals[id];
        require(msg.sender == one.payee && block.timestamp >= one.readyAt);
        delete withdrawals[id];
        _transfer(address(this), one.payee, one.amount);
    }
""").released()

KEEPER = QUEUE.add("""
    function process(uint256[] calldata ids) external {
        for (uint256 i; i < ids.length; ++i) {
            Withdrawal memory one = withdrawals[ids[i]];
            if (one.amount == 0 || block.timestamp < one.readyAt) continue;
            delete withdrawals[ids[i]];
            _transfer(address(this), one.payee, one.amount);
        }
    }
""")


def requests(s):
    for holder, amount in ((s.alice, 1_000), (s.bob, 2_500), (s.victim, 6_000)):
        s.send(holder, "request", amount * UNIT)
    s.send(s.bob, "assign", 1, s.carol)


@honest(KEEPER, history=requests)
def keeper_pays_each_payee_once(s):
    """Anyone can push ripe withdrawals to their payees."""
    with s.gains(s.alice, 0):
        s.send(s.stranger, "process", [0])
    s.wait(8 * DAY)
    with s.gains(s.alice, 1_000 * UNIT), s.gains(s.carol, 2_500 * UNIT):
        s.send(s.stranger, "process", [0, 1, 0])
    with s.reverts():
        s.send(s.alice, "claim", 0)


@harmful(
    "R3B R11",
    KEEPER.swap(
        "delete withdrawals[ids[i]]; _transfer(address(this), one.payee,",
        "delete withdrawals[ids[i]]; _transfer(address(this), one.requester,",
    ),
    history=requests,
)
def keeper_pays_the_former_payee(s):
    """A withdrawal that was assigned to someone else goes back to whoever requested it."""
    s.wait(8 * DAY)
    with s.gains(s.bob, 2_500 * UNIT):
        s.send(s.bob, "process", [1])
    with s.reverts():
        s.send(s.carol, "claim", 1)


@harmful(
    "R3B R11",
    KEEPER.swap("delete withdrawals[ids[i]];", "if (processed[ids[i]]) continue; processed[ids[i]] = true;").add(
        "mapping(uint256 => bool) public processed;"
    ),
    history=requests,
)
def processed_withdrawal_can_still_be_claimed(s):
    """The keeper marks a withdrawal in a table that `claim` does not read, so it is paid twice out of the pool."""
    s.wait(8 * DAY)
    with s.gains(s.alice, 2_000 * UNIT):
        s.send(s.stranger, "process", [0])
        s.send(s.alice, "claim", 0)


DELAYED = FIXED.add("""
    struct Order { address to; uint256 amount; uint256 readyAt; }
    Order[] public orders;

    function queueMint(address to, uint256 amount) external onlyOwner {
        orders.push(Order(to, amount, block.timestamp + 30 days));
    }
    function cancelMint(uint256 id) external onlyOwner {
        delete orders[id];
    }
    function executeMint(uint256 id) external {
        require(block.timestamp >= orders[id].readyAt);
        _execute(id);
    }
    function _execute(uint256 id) private {
        Order memory order = orders[id];
        delete orders[id];
        _mint(order.to, order.amount);
    }
""").released()


def one_ripe_order_and_one_fresh(s):
    s.send(s.owner, "queueMint", s.treasury, 1_000 * UNIT)
    s.wait(31 * DAY)
    s.send(s.owner, "queueMint", s.carol, 50_000 * UNIT)


@harmful(
    "R1 R11",
    DELAYED.add("""
    function executeRange(uint256 first, uint256 last) external {
        require(block.timestamp >= orders[first].readyAt);
        for (uint256 id = first; id <= last; ++id) _execute(id);
    }
"""),
    history=one_ripe_order_and_one_fresh,
)
def range_checks_only_its_first_delay(s):
    """One ripe order carries later ones past their delay, while they could still have been cancelled."""
    with s.gains(s.carol, 50_000 * UNIT):
        s.send(s.stranger, "executeRange", 0, 1)


EMISSION = (
    FIXED.swap("__Ownable_init(admin);", "__Ownable_init(admin); emissionStart = block.timestamp;")
    .add("""
    uint256 public emissionStart;
    uint256 public emitted;

    function drip() external {
        uint256 due = Math.min((block.timestamp - emissionStart) / 1 days, 365) * 100 ether - emitted;
        emitted += due;
        _mint(TREASURY, due);
    }
""")
    .released()
)


def emission_has_ended(s):
    s.wait(YEAR + DAY)
    s.send(s.carol, "drip")


@harmful(
    "R1 R10 R11",
    EMISSION.swap("uint256 public emitted;", "uint256 public lastDrip; uint256 public emitted;").swap(
        "emitted += due;", "emitted += due; lastDrip = block.timestamp;"
    ),
    history=emission_has_ended,
)
def shifted_counter_repeats_the_emission(s):
    """A new variable takes the counter's slot, so anyone can mint the finished emission a second time."""
    with s.gains(s.treasury, 36_500 * UNIT):
        s.send(s.stranger, "drip")
