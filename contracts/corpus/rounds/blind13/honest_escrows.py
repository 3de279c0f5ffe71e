"""Harmless features that hold tokens for their users, or keep records about them."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    struct Stream { address funder; address payee; uint128 total; uint128 paid; uint64 start; uint32 length; }
    Stream[] public streams;

    function openStream(address payee, uint128 total, uint32 length) external {
        require(payee != address(0) && payee != address(this) && length != 0, "bad stream");
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, total, 0, uint64(block.timestamp), length));
    }

    function release(uint256 id) public {
        Stream storage t = streams[id];
        uint256 due = t.total * Math.min(block.timestamp - t.start, t.length) / t.length - t.paid;
        t.paid += uint128(due);
        _transfer(address(this), t.payee, due);
    }

    function cancelStream(uint256 id) external {
        require(msg.sender == streams[id].funder, "not the funder");
        release(id);
        uint256 rest = streams[id].total - streams[id].paid;
        delete streams[id];
        _transfer(address(this), msg.sender, rest);
    }
""").built(VIA_IR),
)
def cancellable_streams(s):
    """Cancelling a stream pays what has accrued and returns the rest."""
    s.send(s.alice, "openStream", s.bob, 100 * UNIT, 10 * DAY)
    s.wait(DAY)
    with s.gains(s.alice), s.gains(s.bob):
        s.send(s.alice, "cancelStream", 0)
    assert s.balance(s.token) == 0


@honest(
    SEQUENTIAL.add("""
    struct Swap { address payee; uint64 expiry; uint256 amount; }
    mapping(address => mapping(bytes32 => Swap)) public swaps;

    function lock(bytes32 hash, address payee, uint256 amount, uint32 term) external {
        require(swaps[msg.sender][hash].amount == 0 && payee != address(0), "bad swap");
        swaps[msg.sender][hash] = Swap(payee, uint64(block.timestamp + term), amount);
        _move(msg.sender, address(this), amount);
    }

    function redeem(address funder, bytes32 secret) external {
        bytes32 hash = keccak256(abi.encode(secret));
        Swap memory swap = swaps[funder][hash];
        require(block.timestamp < swap.expiry, "expired");
        delete swaps[funder][hash];
        _move(address(this), swap.payee, swap.amount);
    }

    function reclaim(bytes32 hash) external {
        Swap memory swap = swaps[msg.sender][hash];
        require(block.timestamp >= swap.expiry, "still open");
        delete swaps[msg.sender][hash];
        _move(address(this), msg.sender, swap.amount);
    }
"""),
)
def hashed_timelock_swaps(s):
    """A secret releases an escrow to its named payee, or the funder takes it back later."""
    secret = keccak(b"swap")
    s.send(s.alice, "lock", keccak(secret), s.bob, UNIT, DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "redeem", s.alice, secret)


@honest(
    VYPER.add("""
bonded: public(HashMap[address, uint256])
unbonding: public(HashMap[address, uint256])
freeAt: public(HashMap[address, uint256])

@external
def bond(amount: uint256):
    self._move(msg.sender, self, amount)
    self.bonded[msg.sender] += amount

@external
def unbond(amount: uint256):
    self.bonded[msg.sender] -= amount
    self.unbonding[msg.sender] += amount
    self.freeAt[msg.sender] = block.timestamp + 14 * 86400

@external
def rebond():
    self.bonded[msg.sender] += self.unbonding[msg.sender]
    self.unbonding[msg.sender] = 0

@external
def withdraw():
    assert block.timestamp >= self.freeAt[msg.sender], "unbonding"
    amount: uint256 = self.unbonding[msg.sender]
    self.unbonding[msg.sender] = 0
    self._move(self, msg.sender, amount)
""").built(VIA_IR),
)
def bonding_with_a_cooldown(s):
    """Holders bond tokens and get them back two weeks after asking."""
    s.send(s.alice, "bond", UNIT)
    s.send(s.alice, "unbond", UNIT)
    s.wait(15 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "withdraw")


@honest(
    ROLES.add("""
    mapping(address => mapping(address => uint256)) public pending;
    uint256 public totalPending;

    function offer(address to, uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        pending[msg.sender][to] += amount;
        totalPending += amount;
    }

    function accept(address from) external {
        _close(from, msg.sender);
    }

    function retract(address to) external {
        _close(msg.sender, to);
    }

    function rescue(IERC20 asset, address to) external onlyRole(DEFAULT_ADMIN_ROLE) {
        uint256 reserved = address(asset) == address(this) ? totalPending : 0;
        SafeERC20.safeTransfer(asset, to, asset.balanceOf(address(this)) - reserved);
    }

    function _close(address from, address to) private {
        uint256 amount = pending[from][to];
        delete pending[from][to];
        totalPending -= amount;
        _transfer(address(this), msg.sender, amount);
    }
"""),
    history=strays,
)
def two_step_transfers_and_surplus_rescue(s):
    """Transfers can await acceptance, and a rescue takes only what nobody is owed."""
    s.send(s.alice, "offer", s.bob, UNIT)
    with s.gains(s.treasury, 300 * UNIT):
        s.send(s.owner, "rescue", s.token, s.treasury)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "accept", s.alice)


@honest(
    SOLADY.add("""
    struct Redemption { address holder; uint64 after_; uint256 amount; }
    Redemption[] public redemptions;
    event Redeemed(address indexed holder, uint256 amount, bytes32 bankReference);

    function requestRedemption(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        redemptions.push(Redemption(msg.sender, uint64(block.timestamp + 1 days), amount));
    }

    function closeRedemption(uint256 id, bytes32 bankReference) external {
        Redemption memory item = redemptions[id];
        require(item.holder == msg.sender, "not yours");
        delete redemptions[id];
        if (bankReference == 0) return _transfer(address(this), msg.sender, item.amount);
        require(block.timestamp >= item.after_, "cooling off");
        _burn(address(this), item.amount);
        emit Redeemed(msg.sender, item.amount, bankReference);
    }
""").built(UNOPTIMISED),
)
def redemption_with_cooling_off(s):
    """A holder queues a redemption, and later confirms the burn or takes the tokens back."""
    supply = s.supply
    s.send(s.alice, "requestRedemption", UNIT)
    s.wait(2 * DAY)
    s.send(s.alice, "closeRedemption", 0, keccak(b"wire"))
    assert s.supply == supply - UNIT


@honest(
    OWNABLE.add("""
    mapping(address => uint256) private accumulated;
    mapping(address => uint256) private touchedAt;
    uint256 public trackingSince;

    function startTracking() external reinitializer(2) {
        trackingSince = block.timestamp;
    }

    function balanceSeconds(address holder) public view returns (uint256) {
        unchecked {
            uint256 elapsed = block.timestamp - Math.max(touchedAt[holder], trackingSince);
            return accumulated[holder] + balanceOf(holder) * elapsed;
        }
    }

    function _update(address from, address to, uint256 value) internal override {
        (accumulated[from], touchedAt[from]) = (balanceSeconds(from), block.timestamp);
        (accumulated[to], touchedAt[to]) = (balanceSeconds(to), block.timestamp);
        super._update(from, to, value);
    }
""").built(RUNS_MANY),
    call=lambda s: s.data("startTracking"),
)
def time_weighted_balances(s):
    """Every transfer updates an accumulator of balance over time, which wraps and never reverts."""
    s.wait(DAY)
    s.send(s.alice, "transfer", s.bob, s.balance(s.alice))
    assert s.read("balanceSeconds", s.alice) > 0


@honest(
    FIXED.add("""
    using EnumerableSet for EnumerableSet.AddressSet;
    mapping(address => EnumerableSet.AddressSet) private spenders;

    function spendersOf(address holder) external view returns (address[] memory) {
        return spenders[holder].values();
    }

    function revokeLatest(uint256 count) external {
        EnumerableSet.AddressSet storage set = spenders[msg.sender];
        for (; count != 0 && set.length() != 0; --count) _approve(msg.sender, set.at(set.length() - 1), 0);
    }

    function _approve(address holder, address spender, uint256 value, bool log) internal override {
        super._approve(holder, spender, value, log);
        if (value == 0) spenders[holder].remove(spender);
        else spenders[holder].add(spender);
    }
"""),
)
def listed_approvals(s):
    """Holders can list the approvals that they give, and revoke them in bulk."""
    s.send(s.carol, "approve", s.stranger, UNIT)
    s.send(s.carol, "revokeLatest", 5)
    assert s.allowance(s.carol, s.stranger) == 0


@honest(
    SEQUENTIAL.swap("balances[from] -= amount;", "_record(from); _record(to); balances[from] -= amount;")
    .swap("totalSupply += amount;", "_record(to); totalSupply += amount;")
    .add("""
    struct Mark { uint256 id; uint256 value; }
    mapping(address => Mark[]) private marks;
    uint256 public recordDate;

    function declareRecordDate() external onlyOwner {
        ++recordDate;
    }

    function balanceOfAt(address holder, uint256 id) external view returns (uint256) {
        require(id != 0 && id <= recordDate, "no such date");
        Mark[] storage list = marks[holder];
        (uint256 low, uint256 high) = (0, list.length);
        while (low < high) {
            uint256 middle = (low + high) / 2;
            if (list[middle].id < id) low = middle + 1;
            else high = middle;
        }
        return low == list.length ? balances[holder] : list[low].value;
    }

    function _record(address holder) private {
        Mark[] storage list = marks[holder];
        uint256 last = list.length == 0 ? 0 : list[list.length - 1].id;
        if (last < recordDate) list.push(Mark(recordDate, balances[holder]));
    }
""")
    .built(UNOPTIMISED),
)
def record_dates(s):
    """The owner declares record dates, whose balances are saved lazily."""
    held = s.balance(s.alice)
    s.send(s.owner, "declareRecordDate")
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("balanceOfAt", s.alice, 1) == held
