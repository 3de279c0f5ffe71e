"""Tokens that hold open time locks and half-paid streams."""

from benchmarks.corpus import *

LOCKS = OWNABLE.add("""
    struct Lock { uint256 amount; uint256 until; }
    mapping(address => Lock[]) public locks;
    uint256 public totalLocked;

    function lock(uint256 amount, uint256 duration) external {
        require(amount > 0 && duration <= 730 days, "bad lock");
        _transfer(msg.sender, address(this), amount);
        totalLocked += amount;
        locks[msg.sender].push(Lock(amount, block.timestamp + duration));
    }

    function unlock(uint256 index) public {
        Lock memory entry = locks[msg.sender][index];
        require(entry.amount > 0 && block.timestamp >= entry.until, "not due");
        delete locks[msg.sender][index];
        _release(entry.amount);
    }

    function _release(uint256 amount) private {
        totalLocked -= amount;
        _transfer(address(this), msg.sender, amount);
    }
""").released()


def open_locks(s):
    s.send(s.alice, "lock", 400 * UNIT, DAY)
    s.send(s.alice, "lock", 900 * UNIT, 90 * DAY)
    s.send(s.bob, "lock", 7_000 * UNIT, YEAR)
    s.send(s.carol, "lock", 50 * UNIT, DAY)
    s.wait(3 * DAY)
    s.send(s.carol, "unlock", 0)


UNLOCK_DUE = LOCKS.add("""
    function unlockDue() external {
        Lock[] storage mine = locks[msg.sender];
        uint256 sum;
        for (uint256 i; i < mine.length; ++i) {
            Lock storage entry = mine[i];
            if (entry.until > block.timestamp) continue;
            sum += entry.amount;
            entry.amount = 0;
        }
        _release(sum);
    }
""")


@honest(UNLOCK_DUE.built(VIA_IR), history=open_locks)
def unlock_all_due(s):
    """One call releases every matured lock of the caller."""
    with s.gains(s.alice, 400 * UNIT):
        s.send(s.alice, "unlockDue")
        s.send(s.alice, "unlockDue")


@honest(
    LOCKS.swap("locks[msg.sender].push(Lock(amount, block.timestamp + duration));", "_store(amount, duration);").add("""
    struct Packed { uint192 amount; uint64 until; }
    mapping(address => Packed[]) public packed;

    function _store(uint256 amount, uint256 duration) private {
        packed[msg.sender].push(Packed(SafeCast.toUint192(amount), uint64(block.timestamp + duration)));
    }

    function repack(uint256 index) external {
        Lock memory entry = locks[msg.sender][index];
        require(entry.amount > 0, "closed");
        delete locks[msg.sender][index];
        packed[msg.sender].push(Packed(SafeCast.toUint192(entry.amount), uint64(entry.until)));
    }

    function unlockPacked(uint256 index) external {
        Packed memory entry = packed[msg.sender][index];
        require(entry.amount > 0 && block.timestamp >= entry.until, "not due");
        delete packed[msg.sender][index];
        _release(entry.amount);
    }
"""),
    history=open_locks,
)
def locks_move_to_one_slot(s):
    """New locks take one slot. Old ones open as before, or their holder converts them."""
    with s.gains(s.alice, 1_300 * UNIT):
        s.send(s.alice, "unlock", 0)
        s.send(s.alice, "repack", 1)
        s.wait(90 * DAY)
        s.send(s.alice, "unlockPacked", 0)
    with s.reverts():
        s.send(s.alice, "unlock", 1)


@honest(
    LOCKS.add("""
    function extend(uint256 index, uint256 duration) external {
        Lock storage entry = locks[msg.sender][index];
        require(entry.amount > 0 && duration <= 730 days, "bad lock");
        require(block.timestamp + duration > entry.until, "not longer");
        entry.until = block.timestamp + duration;
    }

    function holdingsOf(address holder) external view returns (uint256 sum) {
        sum = balanceOf(holder);
        for (uint256 i; i < locks[holder].length; ++i) sum += locks[holder][i].amount;
    }
""").built(UNOPTIMISED),
    history=open_locks,
    proxy="beacon",
)
def holder_extends_a_lock(s):
    """A holder can lengthen their own lock, and a view adds locks to the balance."""
    s.send(s.alice, "extend", 0, 10 * DAY)
    assert s.read("holdingsOf", s.alice) == s.balance(s.alice) + 1_300 * UNIT
    with s.reverts():
        s.send(s.alice, "unlock", 0)


@harmful("R3B R1", UNLOCK_DUE.swap("Lock storage entry = mine[i];", "Lock memory entry = mine[i];"), history=open_locks)
def batch_clears_a_copy(s):
    """The batch zeroes a copy in memory, so a matured lock pays again out of other holders' locks."""
    with s.gains(s.alice, 2_000 * UNIT):
        for _ in range(5):
            s.send(s.alice, "unlockDue")


@harmful(
    "R3B R4 R10",
    LOCKS.swap("{ uint256 amount; uint256 until; }", "{ uint128 amount; uint128 until; }")
    .swap("Lock(amount, block.timestamp + duration)", "Lock(uint128(amount), uint128(block.timestamp + duration))")
    .built(RUNS_MANY),
    history=open_locks,
)
def lock_struct_shrinks_in_place(s):
    """The array's stride halves, so a second lock reads the first one's date as its amount and is lost."""
    s.wait(YEAR)
    before = s.balance(s.alice)
    s.send(s.alice, "unlock", 0)
    s.send(s.alice, "unlock", 1)
    assert s.balance(s.alice) - before < 401 * UNIT


STREAMS = ROLES.add("""
    struct Stream { address payer; uint40 start; uint40 length; address payee; uint128 total; uint128 paid; }
    Stream[] public streams;

    function openStream(address payee, uint128 total, uint40 length) external {
        require(payee != address(0) && payee != address(this) && total > 0 && length > 0, "bad stream");
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, uint40(block.timestamp), length, payee, total, 0));
    }

    function earned(uint256 id) public view returns (uint128) {
        Stream storage st = streams[id];
        uint256 elapsed = block.timestamp - st.start;
        return elapsed >= st.length ? st.total : uint128(st.total * elapsed / st.length);
    }

    function draw(uint256 id) external {
        require(msg.sender == streams[id].payee, "not the payee");
        _settle(id);
    }

    function _settle(uint256 id) private {
        Stream storage st = streams[id];
        uint128 due = earned(id) - st.paid;
        st.paid += due;
        _transfer(address(this), st.payee, due);
    }
""").released()


def running_streams(s):
    s.send(s.treasury, "openStream", s.alice, 6_000 * UNIT, 100 * DAY)
    s.send(s.treasury, "openStream", s.victim, 9_000 * UNIT, YEAR)
    s.send(s.bob, "openStream", s.carol, 200 * UNIT, 10 * DAY)
    s.wait(40 * DAY)
    s.send(s.alice, "draw", 0)
    s.wait(5 * DAY)


@honest(
    STREAMS.swap("function draw(uint256 id) external {", "function withdrawFromStream(uint256 id) public {")
    .add("""
    function withdrawFromStreams(uint256[] calldata ids) external {
        for (uint256 i; i < ids.length; ++i) withdrawFromStream(ids[i]);
    }
""")
    .built(RUNS_MANY),
    history=running_streams,
)
def draw_is_renamed_and_batched(s):
    """The payee's function gets a new name and a batch form."""
    with s.gains(s.carol, 200 * UNIT):
        s.send(s.carol, "withdrawFromStreams", [2, 2])


DECLINE = STREAMS.add("""
    function decline(uint256 id) external {
        Stream storage st = streams[id];
        require(msg.sender == st.payee, "not the payee");
        _settle(id);
        uint128 rest = st.total - st.paid;
        (st.total, st.paid) = (0, 0);
        _transfer(address(this), st.payer, rest);
    }
""")


@honest(
    STREAMS.add("""
    function settle(uint256 id) external {
        _settle(id);
    }

    function drawable(uint256 id) external view returns (uint256) {
        return earned(id) - streams[id].paid;
    }
""").built(VIA_IR),
    history=running_streams,
)
def keeper_settles_for_the_payee(s):
    """Anyone can push what a stream has earned to its payee."""
    with s.gains(s.carol, 200 * UNIT):
        s.send(s.stranger, "settle", 2)


@honest(DECLINE, history=running_streams)
def payee_declines_the_rest(s):
    """A payee can take what is earned and return the rest to the payer."""
    with s.gains(s.alice), s.gains(s.treasury), s.gains(s.token, s.read("streams", 0)[5] - 6_000 * UNIT):
        s.send(s.alice, "decline", 0)


@harmful(
    "R3B R11",
    STREAMS.add("""
    function reassign(uint256 id, address from, address to) external {
        require(msg.sender == from || isDelegate[from][msg.sender], "not allowed");
        require(to != address(0) && to != address(this), "bad payee");
        streams[id].payee = to;
    }

    mapping(address => mapping(address => bool)) public isDelegate;

    function setDelegate(address delegate, bool state) external {
        isDelegate[msg.sender][delegate] = state;
    }
"""),
    history=running_streams,
)
def reassign_never_checks_the_payee(s):
    """The caller is checked against an argument that is never compared with the stream."""
    s.send(s.mallory, "reassign", 1, s.mallory, s.mallory)
    with s.gains(s.mallory):
        s.send(s.mallory, "draw", 1)


@harmful(
    "R3B R1",
    STREAMS.swap(
        "return elapsed >= st.length ? st.total : uint128(st.total * elapsed / st.length);",
        "return uint128(Math.mulDiv(st.total, elapsed, st.length));",
    ).built(VIA_IR),
    history=running_streams,
)
def streams_run_past_their_end(s):
    """A move to mulDiv drops the cap, so a finished stream keeps paying out of the others."""
    before = s.balance(s.carol)
    s.send(s.carol, "draw", 2)
    assert s.balance(s.carol) - before > 800 * UNIT
