"""Escrows that pay out over time."""

from benchmarks.corpus import *

VESTING = OWNABLE.add("""
    struct Grant { address beneficiary; uint64 start; uint32 duration; uint256 total; uint256 released; }
    Grant[] public grants;

    function grant(address beneficiary, uint256 total, uint32 duration) external {
        require(beneficiary != address(0) && duration > 0, "bad grant");
        _transfer(msg.sender, address(this), total);
        grants.push(Grant(beneficiary, uint64(block.timestamp), duration, total, 0));
    }

    function release(uint256 id) external {
        Grant storage g = grants[id];
        uint256 elapsed = Math.min(block.timestamp - g.start, g.duration);
        uint256 due = g.total * elapsed / g.duration - g.released;
        g.released += due;
        _transfer(address(this), g.beneficiary, due);
    }
""")


def two_grants(s):
    s.send(s.alice, "grant", s.carol, 1000 * UNIT, YEAR)
    s.send(s.bob, "grant", s.mallory, 100 * UNIT, DAY)
    s.wait(5 * DAY)
    s.send(s.mallory, "release", 1)


@honest(VESTING)
def vesting(s):
    """A funded grant vests in a straight line."""
    two_grants(s)
    assert s.balance(s.mallory) == 100 * UNIT


@harmful("R3B", VESTING.swap("Math.min(block.timestamp - g.start, g.duration)", "block.timestamp - g.start"))
def grant_vests_past_its_end(s):
    """A finished grant keeps paying, out of other grants."""
    two_grants(s)
    assert s.balance(s.mallory) >= 500 * UNIT


STAKING = VYPER.add("""
    staked: public(HashMap[address, uint256])
    cooling: public(HashMap[address, uint256])
    readyAt: public(HashMap[address, uint256])

    @external
    def stake(amount: uint256):
        self._move(msg.sender, self, amount)
        self.staked[msg.sender] += amount

    @external
    def unstake(amount: uint256):
        self.staked[msg.sender] -= amount
        self.cooling[msg.sender] += amount
        self.readyAt[msg.sender] = block.timestamp + 7 * 86400

    @external
    def restake():
        self.staked[msg.sender] += self.cooling[msg.sender]
        self.cooling[msg.sender] = 0  # back in the stake

    @external
    def withdraw():
        assert block.timestamp >= self.readyAt[msg.sender], "cooling"
        amount: uint256 = self.cooling[msg.sender]
        self.cooling[msg.sender] = 0
        self._move(self, msg.sender, amount)
""").built(VIA_IR)


def change_of_heart(s):
    s.send(s.alice, "stake", 500 * UNIT)
    s.send(s.bob, "stake", 100 * UNIT)
    s.send(s.bob, "unstake", 100 * UNIT)
    s.send(s.bob, "restake")
    s.send(s.bob, "unstake", 100 * UNIT)
    s.wait(8 * DAY)


@honest(STAKING)
def staking_with_a_cooldown(s):
    """A stake comes back a week after it is asked for."""
    change_of_heart(s)
    with s.gains(s.bob, 100 * UNIT):
        s.send(s.bob, "withdraw")


@harmful("R3B", STAKING.swap("self.cooling[msg.sender] = 0 # back in the stake", "self.readyAt[msg.sender] = 0"))
def restaking_keeps_the_withdrawal(s):
    """Restaking clears the timer instead of the amount, so a stake counts twice."""
    change_of_heart(s)
    with s.gains(s.bob, 200 * UNIT):
        s.send(s.bob, "withdraw")


STREAMS = SOLADY.add("""
    struct Stream { address payer; address payee; uint64 paidTo; uint128 rate; uint256 funds; }
    Stream[] public streams;

    function openStream(address payee, uint128 rate, uint256 funds) external {
        require(payee != address(0), "no payee");
        _transfer(msg.sender, address(this), funds);
        streams.push(Stream(msg.sender, payee, uint64(block.timestamp), rate, funds));
    }

    function settle(uint256 id) public {
        Stream storage flow = streams[id];
        uint256 due = (block.timestamp - flow.paidTo) * flow.rate;
        if (due > flow.funds) due = flow.funds;
        flow.funds -= due;
        flow.paidTo = uint64(block.timestamp);
        _transfer(address(this), flow.payee, due);
    }

    function closeStream(uint256 id) external {
        Stream storage closing = streams[id];
        require(msg.sender == closing.payer, "not the payer");
        settle(id);
        uint256 rest = closing.funds;
        streams[id].funds = 0;
        _transfer(address(this), msg.sender, rest);
    }
""").built(VIA_IR)


def close_a_stream(s):
    s.send(s.alice, "openStream", s.carol, 1, 1000 * UNIT)
    s.send(s.bob, "openStream", s.mallory, UNIT, 100 * UNIT)
    s.wait(DAY)
    with s.gains(s.mallory, 100 * UNIT):
        s.send(s.bob, "closeStream", 1)


@honest(STREAMS)
def streams(s):
    """Closing a stream pays what has accrued and refunds the rest."""
    with s.gains(s.bob, -100 * UNIT):
        close_a_stream(s)


@harmful("R3B", STREAMS.swap("Stream storage closing", "Stream memory closing"))
def refund_reads_a_stale_copy(s):
    """The payer is refunded what the payee was just paid, out of another stream."""
    with s.gains(s.bob, 0):
        close_a_stream(s)
    assert s.balance(s.token) == 900 * UNIT


HASHLOCKS = SEQUENTIAL.add("""
    struct Swap { address sender; address receiver; uint256 amount; uint256 expiry; }
    mapping(bytes32 => Swap) public swaps;

    function openSwap(bytes32 lock, address receiver, uint256 amount, uint32 duration) external {
        Swap storage deal = swaps[lock];
        require(deal.sender == address(0), "lock in use");
        require(receiver != address(0), "no receiver");
        _move(msg.sender, address(this), amount);
        (deal.sender, deal.receiver, deal.expiry) = (msg.sender, receiver, block.timestamp + duration);
        deal.amount += amount;
    }

    function claimSwap(bytes32 secret) external {
        bytes32 lock = keccak256(abi.encode(secret));
        _closeSwap(lock, swaps[lock].receiver);
    }

    function refundSwap(bytes32 lock) external {
        require(block.timestamp >= swaps[lock].expiry, "still open");
        _closeSwap(lock, swaps[lock].sender);
    }

    function _closeSwap(bytes32 lock, address to) private {
        uint256 amount = swaps[lock].amount;
        delete swaps[lock];
        _move(address(this), to, amount);
    }
""").built(UNOPTIMISED)
SECRET = keccak(b"preimage")


@honest(HASHLOCKS)
def hashed_timelocks(s):
    """The secret releases a locked payment to its receiver."""
    s.send(s.alice, "openSwap", keccak(SECRET), s.bob, 40 * UNIT, DAY)
    with s.reverts():
        s.send(s.mallory, "openSwap", keccak(SECRET), s.mallory, 0, 0)
    with s.gains(s.bob, 40 * UNIT):
        s.send(s.bob, "claimSwap", SECRET)


@harmful("R3B", HASHLOCKS.swap('require(deal.sender == address(0), "lock in use");', ""))
def open_swap_can_be_overwritten(s):
    """Reusing a lock makes the caller the sender of someone else's deposit."""
    s.send(s.alice, "openSwap", keccak(SECRET), s.bob, 40 * UNIT, DAY)
    s.send(s.mallory, "openSwap", keccak(SECRET), s.mallory, 0, 0)
    with s.gains(s.mallory, 40 * UNIT):
        s.send(s.mallory, "refundSwap", keccak(SECRET))
