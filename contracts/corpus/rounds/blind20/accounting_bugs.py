"""Features whose bookkeeping is wrong."""

from benchmarks.corpus import *


@harmful(
    "R3B R1",
    OWNABLE.add("""
    struct Stream { address payer; address payee; uint128 total; uint128 drawn; uint64 start; }
    Stream[] public streams;

    function openStream(address payee, uint128 total) external {
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, total, 0, uint64(block.timestamp)));
    }

    function draw(uint256 id) external {
        Stream storage stream = streams[id];
        uint256 due = stream.total * Math.min(block.timestamp - stream.start, 30 days) / 30 days - stream.drawn;
        stream.drawn += uint128(due);
        _transfer(address(this), stream.payee, due);
    }

    function cancelStream(uint256 id) external {
        Stream memory stream = streams[id];
        require(msg.sender == stream.payer, "not the payer");
        delete streams[id];
        _transfer(address(this), stream.payer, stream.total);
    }
"""),
)
def cancelled_stream_refunds_what_was_drawn(s):
    """Cancelling refunds the whole stream, drawn or not, out of other people's escrow."""
    s.send(s.carol, "openStream", s.bob, 900 * UNIT)
    s.send(s.alice, "openStream", s.alice, 500 * UNIT)
    s.wait(31 * DAY)
    with s.gains(s.alice, 1000 * UNIT):
        s.send(s.alice, "draw", 1)
        s.send(s.alice, "cancelStream", 1)
    with s.reverts():
        s.send(s.bob, "draw", 0)


@harmful(
    "R1 R3",
    SEQUENTIAL.add("""
    function split(address first, address second, uint256 amount, uint16 share) external {
        require(!paused && !blocked[msg.sender] && !blocked[first] && !blocked[second], "refused");
        require(first != address(0) && second != address(0) && share <= 10_000, "bad split");
        uint256 part = (amount * share + 9_999) / 10_000;
        uint256 rest = (amount * (10_000 - share) + 9_999) / 10_000;
        balances[msg.sender] -= amount;
        balances[first] += part;
        balances[second] += rest;
        emit Transfer(msg.sender, first, part);
        emit Transfer(msg.sender, second, rest);
    }
""").built(RUNS_MANY),
)
def split_rounds_both_parts_up(s):
    """Both parts of a split round up, so balances outgrow the supply."""
    with s.gains(s.alice, 1):
        s.send(s.alice, "split", s.alice, s.alice, 3, 5000)


@harmful(
    "R3B",
    VYPER.add("""
    @external
    def payMany(holders: DynArray[address, 8], receiver: address, amount: uint256):
        left: DynArray[uint256, 8] = []
        for holder: address in holders:
            left.append(self.allowance[holder][msg.sender] - amount)
        for i: uint256 in range(len(holders), bound=8):
            self.allowance[holders[i]][msg.sender] = left[i]
            self._move(holders[i], receiver, amount)
"""),
)
def repeated_payer_is_checked_once(s):
    """Allowances are all read before any is written, so a repeated holder pays more than was approved."""
    with s.loses(s.alice, 3000 * UNIT):
        s.send(s.spender, "payMany", [s.alice] * 3, s.spender, 1000 * UNIT)


@harmful(
    "R4",
    ROLES.swap(
        "super._update(from, to, value);",
        """
        super._update(from, to, value);
        if (from != address(0)) require(balanceOf(from) >= lockedOf(from), "locked");""",
    ).add("""
    mapping(address => uint256) private locked;
    mapping(address => uint256) private unlockAt;

    function lockedOf(address holder) public view returns (uint256) {
        return block.timestamp < unlockAt[holder] ? locked[holder] : 0;
    }

    function transferLocked(address to, uint256 amount, uint32 duration) external {
        _transfer(msg.sender, to, amount);
        locked[to] += amount;
        unlockAt[to] = Math.max(unlockAt[to], block.timestamp + duration);
    }
"""),
)
def dust_revives_an_expired_lock(s):
    """Expired locks are never cleared, so one locked wei locks them all again."""
    s.send(s.owner, "transferLocked", s.stranger, 100 * UNIT, DAY)
    s.wait(2 * DAY)
    s.send(s.stranger, "transfer", s.bob, UNIT)
    s.send(s.alice, "transferLocked", s.stranger, 1, 50 * YEAR)
    with s.reverts():
        s.send(s.stranger, "transfer", s.bob, UNIT)


@harmful(
    "R4",
    SOLADY.add("""
    mapping(address => address) public delegateOf;
    mapping(address => uint256) public weight;

    function delegate(address to) external {
        uint256 held = balanceOf(msg.sender);
        if (delegateOf[msg.sender] != address(0)) weight[delegateOf[msg.sender]] -= held;
        delegateOf[msg.sender] = to;
        if (to != address(0)) weight[to] += held;
    }

    function resignAsDelegate() external {
        delete weight[msg.sender];
    }

    function _afterTokenTransfer(address from, address to, uint256 amount) internal override {
        if (delegateOf[from] != address(0)) weight[delegateOf[from]] -= amount;
        if (delegateOf[to] != address(0)) weight[delegateOf[to]] += amount;
    }
""").built(VIA_IR),
)
def resigning_delegate_traps_delegators(s):
    """Once a delegate resigns, their delegators can neither transfer nor delegate elsewhere."""
    s.send(s.carol, "delegate", s.mallory)
    s.send(s.mallory, "resignAsDelegate")
    with s.reverts():
        s.send(s.carol, "transfer", s.bob, UNIT)
    with s.reverts():
        s.send(s.carol, "delegate", s.carol)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function shareQuota(address with, uint256 amount) external {
        (uint256 mine, uint256 theirs) = (mintQuota[msg.sender], mintQuota[with]);
        require(theirs > 0, "not a minter");
        mintQuota[msg.sender] = mine - amount;
        mintQuota[with] = theirs + amount;
    }
"""),
)
def minter_shares_quota_with_itself(s):
    """A minter that shares its quota with itself doubles it."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "shareQuota", s.minter, quota)
    with s.gains(s.minter, 2 * quota):
        s.send(s.minter, "mint", s.minter, 2 * quota)


@harmful(
    "R1",
    FIXED.add("""
    mapping(address => mapping(uint256 => uint256)) public queued;

    function queueRedemption(uint256 amount, uint256 ticket) external {
        _burn(msg.sender, amount);
        queued[msg.sender][ticket] += amount;
    }

    function cancelRedemptions(uint256[] calldata tickets) external {
        uint256 total;
        for (uint256 i; i < tickets.length; ++i) total += queued[msg.sender][tickets[i]];
        for (uint256 i; i < tickets.length; ++i) delete queued[msg.sender][tickets[i]];
        _mint(msg.sender, total);
    }
""").built(UNOPTIMISED),
    proxy="beacon",
)
def ticket_cancelled_twice_in_one_list(s):
    """A redemption that is listed twice is minted back twice."""
    supply = s.supply
    s.send(s.alice, "queueRedemption", 100 * UNIT, 4)
    s.send(s.alice, "cancelRedemptions", [4, 4])
    assert s.supply == supply + 100 * UNIT


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(address => uint256) public gasCredit;

    function topUp(address[] calldata accounts) external payable {
        for (uint256 i; i < accounts.length; ++i) _credit(accounts[i]);
    }

    function _credit(address account) private {
        gasCredit[account] += msg.value;
    }

    function withdrawCredit() external {
        uint256 amount = gasCredit[msg.sender];
        delete gasCredit[msg.sender];
        Address.sendValue(payable(msg.sender), amount);
    }
""").built(VIA_IR),
    history=strays,
)
def value_is_credited_for_each_entry(s):
    """One payment is credited for every entry of a list, and withdrawn from the proxy's ETH."""
    before = s.chain.balance(s.token)
    s.send(s.mallory, "topUp", [s.mallory] * 3, value=UNIT)
    s.send(s.mallory, "withdrawCredit")
    assert s.chain.balance(s.token) == before - 2 * UNIT


@harmful(
    "R3B",
    SOLADY.add("""
    struct Cheque { address payee; uint96 amount; }
    mapping(bytes32 => Cheque) public cheques;

    function writeCheque(bytes32 id, address payee, uint96 amount) external {
        _transfer(msg.sender, address(this), amount);
        cheques[id] = Cheque(payee, cheques[id].amount + amount);
    }

    function cash(bytes32 id) external {
        Cheque memory cheque = cheques[id];
        require(msg.sender == cheque.payee, "not the payee");
        delete cheques[id];
        _transfer(address(this), msg.sender, cheque.amount);
    }
"""),
)
def top_up_replaces_the_payee(s):
    """Topping up someone else's cheque also replaces its payee."""
    key = keccak(b"invoice")
    s.send(s.alice, "writeCheque", key, s.bob, 400 * UNIT)
    s.send(s.mallory, "writeCheque", key, s.mallory, 0)
    with s.gains(s.mallory, 400 * UNIT):
        s.send(s.mallory, "cash", key)


@harmful(
    "R3",
    SEQUENTIAL.swap(
        "_move(from, to, amount);",
        "_move(from, to, amount); if (allowance[from][msg.sender] == 0) _exhausted(from, amount);",
    ).add("""
    function _exhausted(address holder, uint256 amount) private {
        delete allowance[holder][msg.sender];
        emit Transfer(holder, msg.sender, amount);
    }
"""),
)
def last_spend_logs_a_second_transfer(s):
    """Using up an allowance logs a Transfer to the spender where an Approval was meant."""
    with s.gains(s.spender, 0):
        receipt = s.send(s.spender, "transferFrom", s.alice, s.carol, 1000 * UNIT)
    assert len(receipt.logs) == 2
