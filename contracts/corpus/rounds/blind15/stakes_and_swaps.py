"""Tokens with stakes that are cooling down, and with open hash-locked swaps."""

from benchmarks.corpus import *

STAKING = (
    VYPER.swap(
        "allowance: public(HashMap[address, HashMap[address, uint256]])",
        """allowance: public(HashMap[address, HashMap[address, uint256]])
staked: public(HashMap[address, uint256])
cooling: public(HashMap[address, uint256])
readyAt: public(HashMap[address, uint256])""",
    )
    .add("""
    @external
    def stake(amount: uint256):
        self._move(msg.sender, self, amount)
        self.staked[msg.sender] += amount

    @external
    def unstake(amount: uint256):
        self.staked[msg.sender] -= amount
        self.cooling[msg.sender] += amount
        self.readyAt[msg.sender] = block.timestamp + 14 * 86400

    @external
    def redeem():
        assert block.timestamp >= self.readyAt[msg.sender], "cooling"
        amount: uint256 = self.cooling[msg.sender]
        self.cooling[msg.sender] = 0
        self._move(self, msg.sender, amount)
""")
    .released()
)


def staking(s):
    s.send(s.alice, "stake", 5_000 * UNIT)
    s.send(s.victim, "stake", 15_000 * UNIT)
    s.send(s.bob, "stake", 2_000 * UNIT)
    s.send(s.bob, "unstake", 2_000 * UNIT)
    s.wait(20 * DAY)
    s.send(s.alice, "unstake", 1_000 * UNIT)


@honest(
    STAKING.add("""
    @external
    def restake():
        self.staked[msg.sender] += self.cooling[msg.sender]
        self.cooling[msg.sender] = 0
        self.readyAt[msg.sender] = 0
"""),
    history=staking,
)
def cooldown_can_be_undone(s):
    """A staker can put cooling tokens back."""
    s.send(s.alice, "restake")
    assert (s.read("staked", s.alice), s.read("cooling", s.alice)) == (5_000 * UNIT, 0)


@honest(
    STAKING.swap(
        "self.staked[msg.sender] -= amount",
        """assert amount > 0, "nothing"
    if block.timestamp >= self.readyAt[msg.sender] and self.cooling[msg.sender] > 0:
        due: uint256 = self.cooling[msg.sender]
        self.cooling[msg.sender] = 0
        self._move(self, msg.sender, due)
    self.staked[msg.sender] -= amount""",
    ).built(VIA_IR),
    history=staking,
)
def unstake_pays_what_is_ready(s):
    """A second unstake no longer restarts the wait for tokens that were ready."""
    s.wait(15 * DAY)
    with s.gains(s.alice, 1_000 * UNIT):
        s.send(s.alice, "unstake", UNIT)


@honest(
    STAKING.swap(
        "self._move(msg.sender, self, amount) self.staked[msg.sender] += amount", 'raise "staking ended"'
    ).add("""
    @external
    def exit():
        amount: uint256 = self.staked[msg.sender] + self.cooling[msg.sender]
        self.staked[msg.sender] = 0
        self.cooling[msg.sender] = 0
        self._move(self, msg.sender, amount)
"""),
    history=staking,
)
def staking_ends_with_an_immediate_exit(s):
    """Staking is retired, and each staker can leave at once with their own tokens."""
    with s.gains(s.alice, 5_000 * UNIT):
        s.send(s.alice, "exit")
        s.send(s.alice, "exit")


@harmful(
    "R4",
    STAKING.swap(
        "self.balanceOf[holder] -= amount",
        'self.balanceOf[holder] -= amount\n    assert self.balanceOf[holder] >= self.staked[holder], "staked"',
    ),
    history=staking,
)
def stake_is_reserved_twice(s):
    """Transfers reserve the stake, although it has already left the balance."""
    with s.reverts():
        s.send(s.victim, "transfer", s.bob, s.balance(s.victim))


@harmful(
    "R1 R3",
    STAKING.swap(
        "self._move(self, msg.sender, amount)",
        "self.balanceOf[msg.sender] += amount\n    log Transfer(sender=self, receiver=msg.sender, value=amount)",
    ).built(VIA_IR),
    history=staking,
)
def inlined_redemption_never_debits(s):
    """Redeeming credits the staker and leaves the escrow as it was, so balances exceed the supply."""
    s.send(s.bob, "redeem")
    assert sum(map(s.balance, [*s.holders, s.token])) > s.supply


SWAPS = (
    FIXED.add("""
    struct Swap { address from; address to; uint256 amount; uint256 deadline; bytes32 hashlock; }
    mapping(uint256 => Swap) public swaps;
    uint256 public swapCount;

    function openSwap(address to, uint256 amount, bytes32 hashlock, uint256 duration) public {
        require(to != address(0) && amount > 0 && duration <= 60 days, "bad swap");
        _transfer(msg.sender, address(this), amount);
        swaps[++swapCount] = Swap(msg.sender, to, amount, block.timestamp + duration, hashlock);
    }

    function finish(uint256 id, bytes32 secret) external {
        Swap memory w = swaps[id];
        require(keccak256(abi.encode(secret)) == w.hashlock && block.timestamp < w.deadline, "cannot finish");
        _close(id, w.to);
    }

    function refund(uint256 id) external {
        require(msg.sender == swaps[id].from && block.timestamp >= swaps[id].deadline, "cannot refund");
        _close(id, msg.sender);
    }

    function _close(uint256 id, address to) private {
        uint256 amount = swaps[id].amount;
        require(amount > 0, "closed");
        delete swaps[id];
        _transfer(address(this), to, amount);
    }
""")
    .built(VIA_IR)
    .released()
)
SECRET = keccak(b"swap")


def swapping(s):
    s.send(s.alice, "openSwap", s.bob, 600 * UNIT, keccak(SECRET), 30 * DAY)
    s.send(s.victim, "openSwap", s.carol, 4_000 * UNIT, keccak(b"unrevealed"), DAY)
    s.wait(2 * DAY)


SWEEP = SWAPS.add("""
    function refundExpired(uint256[] calldata ids) external {
        for (uint256 i; i < ids.length; ++i) {
            Swap storage w = swaps[ids[i]];
            if (w.amount > 0 && block.timestamp >= w.deadline) _close(ids[i], w.from);
        }
    }
""")


@honest(SWEEP, history=swapping)
def anyone_returns_expired_swaps(s):
    """A keeper can send expired swaps back to those who opened them."""
    with s.gains(s.victim, 4_000 * UNIT), s.gains(s.alice, 0):
        s.send(s.stranger, "refundExpired", [1, 2, 2])


@honest(
    SWAPS.add("""
    function prolong(uint256 id, uint256 deadline) external {
        Swap storage w = swaps[id];
        require(msg.sender == w.from, "not the opener");
        require(deadline > w.deadline && deadline <= block.timestamp + 60 days, "bad deadline");
        w.deadline = deadline;
    }
""").built(RUNS_200),
    history=swapping,
)
def opener_prolongs_a_swap(s):
    """The opener can give the other side more time."""
    s.send(s.alice, "prolong", 1, s.now + 50 * DAY)
    s.wait(40 * DAY)
    with s.gains(s.bob, 600 * UNIT):
        s.send(s.bob, "finish", 1, SECRET)


@honest(
    SWAPS.swap("duration <= 60 days,", "duration >= 1 hours && duration <= 30 days && to != address(this),")
    .inherit("MulticallUpgradeable")
    .built(UNOPTIMISED),
    history=swapping,
    proxy="beacon",
)
def tighter_swaps_and_multicall(s):
    """New swaps have narrower terms, and calls can be batched."""
    with s.gains(s.victim, 3_999 * UNIT):
        s.send(s.victim, "multicall", [s.data("refund", 2), s.data("transfer", s.bob, UNIT)])


@harmful(
    "R3B R11",
    SWEEP.swap(
        "_close(ids[i], w.from);", "_close(ids[i], block.timestamp > w.deadline + 180 days ? TREASURY : w.from);"
    ),
    history=swapping,
)
def old_swaps_are_forfeited(s):
    """Half a year after its deadline, a swap is sent to a fixed address instead of its opener."""
    s.wait(200 * DAY)
    with s.gains(s.treasury, 4_000 * UNIT):
        s.send(s.stranger, "refundExpired", [2])
