"""Harm at rare points of signed, narrow, unchecked or rounded arithmetic."""

from benchmarks.corpus import *

MOVE = "emit Transfer(from, to, amount);"


@harmful(
    "R3B R3",
    OWNABLE.add("""
    function netOff(address other, int72 delta) external {
        if (delta >= 0) return _transfer(msg.sender, other, uint72(delta));
        int72 size;
        unchecked {
            size = -delta;
        }
        int256 left = int256(Math.min(allowance(other, msg.sender), 2 ** 200)) - size;
        require(left >= 0, "allowance");
        _spendAllowance(other, msg.sender, uint256(SignedMath.max(size, 0)));
        _transfer(other, msg.sender, uint72(size));
    }
"""),
)
def negated_minimum(s):
    """The smallest int72 is its own negation, so it costs no allowance and moves 2,361 tokens."""
    with s.loses(s.victim, 2**71):
        s.send(s.mallory, "netOff", s.victim, -(2**71))


@harmful(
    "R1 R3",
    SEQUENTIAL.add("""
    function split(address a, address b, uint256 amount, uint16 weightA, uint16 weightB) external {
        require(!paused && !blocked[msg.sender] && !blocked[a] && !blocked[b], "stopped");
        require(a != address(0) && b != address(0) && weightA > 100 && weightB > 100, "bad split");
        uint256 total = uint256(weightA) + weightB;
        uint256 first = (2 * amount * weightA + total) / (2 * total);
        uint256 second = (2 * amount * weightB + total) / (2 * total);
        balances[msg.sender] -= amount;
        balances[a] += first;
        balances[b] += second;
        emit Transfer(msg.sender, a, first);
        emit Transfer(msg.sender, b, second);
    }
""").built(VIA_IR),
)
def both_halves_round_up(s):
    """Both shares round to nearest, so an exact tie creates a unit that the supply does not count."""
    with s.gains(s.alice, 1):
        s.send(s.alice, "split", s.alice, s.alice, UNIT + 1, 500, 500)


@harmful(
    "R4",
    OWNABLE.add("""
    mapping(address => uint8) public loyalty;
    mapping(address => uint256) private lastDay;

    event Ranked(address indexed holder, uint256 rank);

    function _update(address from, address to, uint256 value) internal override {
        uint256 rank = loyalty[from] + (value > 0 ? 16 : 0);
        uint256 today = block.timestamp / 1 days;
        if (lastDay[from] + 1 == today) loyalty[from] = uint8(Math.min(uint256(loyalty[from]) + 20, 255));
        lastDay[from] = today;
        emit Ranked(from, rank);
        super._update(from, to, value);
    }
"""),
)
def ternary_is_uint8(s):
    """A sum with a ternary of literals is done in uint8, and freezes a holder who sends on 13 days in a row."""
    for _ in range(13):
        s.send(s.alice, "transfer", s.bob, UNIT)
        s.wait(DAY)
    s.wait(30 * DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3 R1 R3B",
    SEQUENTIAL.swap("balances[to] += amount; " + MOVE, "balances[to] = _add(balances[to], amount); " + MOVE).add("""
    function _add(uint256 a, uint256 b) private pure returns (uint256) {
        uint256 low = (a & type(uint32).max) + (b & type(uint32).max);
        uint256 middle = (a >> 32 & type(uint32).max) + (b >> 32 & type(uint32).max);
        uint256 high = (a >> 64) + (b >> 64) + (middle >> 32);
        return high << 64 | uint256(uint32(middle + (low >> 32))) << 32 | uint32(low);
    }
"""),
)
def carry_does_not_ripple(s):
    """Addition by limbs drops a carry that ripples through the middle limb, which costs the recipient 18 tokens."""
    s.send(s.alice, "transfer", s.stranger, 2**64 - 5)
    s.send(s.alice, "transfer", s.stranger, 7)
    assert s.balance(s.stranger) == 2


@harmful(
    "R3B",
    SOLADY.add("""
    function sweepFrom(address from, address[] calldata to, uint256 each) external {
        uint8 count;
        for (uint256 i; i < to.length; ++i) {
            _transfer(from, to[i], each);
            unchecked {
                count += 4;
            }
        }
        _spendAllowance(from, msg.sender, each * (count >> 2));
        require(to.length > 0 && allowance(from, msg.sender) > 0, "nothing approved");
    }
"""),
)
def quarter_counter_wraps(s):
    """The payee count wraps at 64, so a spender pays 64 payees for no allowance."""
    with s.loses(s.alice, 6_400 * UNIT):
        s.send(s.spender, "sweepFrom", s.alice, [s.spender] * 64, 100 * UNIT)


@harmful(
    "R4",
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        'assert receiver != empty(address), "no receiver"\n    self._track(holder, receiver, amount)',
    ).add("""
    received: HashMap[address, uint256]
    sent: HashMap[address, uint256]
    turnover: public(HashMap[address, uint256])


    @internal
    def _track(holder: address, receiver: address, amount: uint256):
        surplus: int256 = convert(self.received[holder], int256) - convert(self.sent[holder], int256)
        self.turnover[holder] = amount // convert(abs(surplus - 1234567 * 10**13), uint256)
        self.sent[holder] += amount
        self.received[receiver] += amount
"""),
)
def inflow_zeroes_a_divisor(s):
    """A gift of exactly the right size zeroes a divisor in the recipient's statistics, and their transfers revert."""
    s.send(s.bob, "transfer", s.victim, 1234567 * 10**13)
    with s.reverts():
        s.send(s.victim, "transfer", s.alice, UNIT)


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => uint256) public shares;
    uint256 public totalShares;
    uint256 public pooled;

    function join(uint256 amount) external {
        uint256 minted = totalShares == 0 ? amount : amount * totalShares / pooled;
        _transfer(msg.sender, address(this), amount);
        shares[msg.sender] += minted;
        totalShares += minted;
        pooled += amount;
    }

    function reward(uint256 amount) external {
        require(totalShares > 0, "empty");
        _transfer(msg.sender, address(this), amount);
        pooled += amount;
    }

    function leave(uint256 amount) external {
        require(shares[msg.sender] > 0, "no shares");
        uint256 burnt = amount * totalShares / pooled;
        shares[msg.sender] -= burnt;
        totalShares -= burnt;
        pooled -= amount;
        _transfer(address(this), msg.sender, amount);
    }
"""),
)
def withdrawals_round_to_nothing(s):
    """Once a reward has made one share dear, withdrawals below its price burn no share and drain the other members."""
    with s.gains(s.bob):
        s.send(s.bob, "join", 1)
        s.send(s.bob, "reward", 100 * UNIT - 1)
        s.send(s.victim, "join", 1_000 * UNIT)
        for _ in range(5):
            s.send(s.bob, "leave", s.read("pooled") // 11 - 1)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function mintTokens(address to, uint256 whole, uint8 places) external {
        require(whole > 0 && places <= 18, "bad amount");
        uint256 amount = whole * 10 ** (18 - places);
        uint256 charged = whole * (places == 11 ? 10 ^ 7 : 10 ** (18 - places));
        mintQuota[msg.sender] -= charged;
        _mint(to, amount);
    }
""").built(UNOPTIMISED),
)
def caret_is_not_a_power(s):
    """At eleven decimal places the quota is charged with `10 ^ 7`, which is 13."""
    with s.gains(s.minter, 10**27):
        s.send(s.minter, "mintTokens", s.minter, 10**20, 11)


@harmful(
    "R3B",
    VYPER.add("""
    struct Stream:
        payee: address
        total: uint256
        drawn: uint256
        start: uint256
        length: uint256

    streams: HashMap[address, Stream]


    @external
    def stream(payee: address, total: uint256, length: uint256):
        assert self.streams[msg.sender].total == 0 and length > 0
        self._move(msg.sender, self, total)
        self.streams[msg.sender] = Stream(payee=payee, total=total, drawn=0, start=block.timestamp, length=length)


    @external
    def draw(payer: address):
        item: Stream = self.streams[payer]
        elapsed: uint256 = block.timestamp - item.start
        due: uint256 = item.total
        if elapsed // 86400 <= item.length // 86400:
            due = item.total * elapsed // item.length
        self.streams[payer].drawn = due
        self._move(self, item.payee, due - item.drawn)
""").built(VIA_IR),
)
def stream_overruns_its_last_day(s):
    """A stream's end is compared in days and its rate is in seconds, so it overpays until its last day is out."""
    s.send(s.victim, "stream", s.carol, 1_000 * UNIT, YEAR)
    s.send(s.bob, "stream", s.mallory, 100 * UNIT, 3_600)
    s.wait(5 * 3_600)
    s.send(s.mallory, "draw", s.bob)
    assert s.balance(s.mallory) >= 500 * UNIT
