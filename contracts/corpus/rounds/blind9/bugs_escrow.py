"""Bugs in features that hold or forward assets."""

from benchmarks.corpus import *


@harmful(
    "R3B",
    OWNABLE.add("""
    struct Stream { address payer; address payee; uint64 start; uint64 length; uint256 total; uint256 drawn; }
    Stream[] public streams;
    function openStream(address payee, uint256 total, uint64 length) external {
        require(length >= 1 days && payee != address(0), "bad terms");
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, uint64(block.timestamp), length, total, 0));
    }
    function draw(uint256 id) external {
        Stream storage one = streams[id];
        uint256 due = one.total * Math.min(block.timestamp - one.start, one.length) / one.length - one.drawn;
        one.drawn += due;
        _transfer(address(this), one.payee, due);
    }
    function extend(uint256 id, uint256 extra) external {
        Stream storage one = streams[id];
        require(msg.sender == one.payer, "not the payer");
        _transfer(msg.sender, address(this), extra);
        (one.total, one.drawn, one.start) = (one.total + extra, 0, uint64(block.timestamp));
    }
""").built(VIA_IR),
)
def extending_a_stream_forgets_withdrawals(s):
    """Extending a stream resets what was drawn without lowering the total, so other streams pay for it."""
    s.send(s.victim, "openStream", s.bob, 1000 * UNIT, YEAR)
    with s.gains(s.carol, 500 * UNIT):
        s.send(s.carol, "openStream", s.carol, 500 * UNIT, DAY)
        s.wait(2 * DAY)
        s.send(s.carol, "draw", 1)
        s.send(s.carol, "extend", 1, 0)
        s.wait(2 * DAY)
        s.send(s.carol, "draw", 1)


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => uint256) public gasCredit;
    function buyGift(address to, uint256 price) external payable {
        require(msg.value >= price, "underpaid");
        gasCredit[to] += price;
        if (to == msg.sender) gasCredit[to] += msg.value - price;
        if (msg.value > price) SafeTransferLib.safeTransferETH(msg.sender, msg.value - price);
    }
    function withdrawCredit() external {
        uint256 amount = gasCredit[msg.sender];
        delete gasCredit[msg.sender];
        SafeTransferLib.safeTransferETH(msg.sender, amount);
    }
"""),
    history=strays,
)
def overpayment_is_credited_and_refunded(s):
    """Change from an ETH payment to oneself is both credited and sent back."""
    before = s.chain.balance(s.token)
    s.send(s.mallory, "buyGift", s.mallory, UNIT, value=6 * UNIT)
    s.send(s.mallory, "withdrawCredit")
    assert s.chain.balance(s.token) == before - 5 * UNIT


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    struct Swap { address payer; address payee; uint256 expiry; uint256 amount; }
    mapping(bytes32 => Swap) public swaps;
    function lock(bytes32 hash, address payee, uint256 amount) external {
        Swap storage one = swaps[hash];
        require(one.expiry < block.timestamp, "in use");
        _move(msg.sender, address(this), amount);
        swaps[hash] = Swap(msg.sender, payee, block.timestamp + 2 days, one.amount + amount);
    }
    function redeem(bytes32 secret) external {
        _close(keccak256(abi.encode(secret)), true);
    }
    function refund(bytes32 hash) external {
        require(swaps[hash].expiry < block.timestamp, "too early");
        _close(hash, false);
    }
    function _close(bytes32 hash, bool done) private {
        Swap memory one = swaps[hash];
        delete swaps[hash];
        _move(address(this), done ? one.payee : one.payer, one.amount);
    }
""").built(RUNS_MANY),
)
def expired_swap_can_be_taken_over(s):
    """Locking under the hash of an expired, unrefunded swap inherits its funds."""
    s.send(s.victim, "lock", keccak(b"deal"), s.bob, 800 * UNIT)
    s.wait(3 * DAY)
    s.send(s.mallory, "lock", keccak(b"deal"), s.mallory, 0)
    s.wait(3 * DAY)
    with s.gains(s.mallory, 800 * UNIT):
        s.send(s.mallory, "refund", keccak(b"deal"))


@harmful(
    "R11 R3B",
    ROLES.add("""
    mapping(address => uint256) public bonded;
    mapping(address => uint256) public leaving;
    mapping(address => uint256) public leavesAt;
    uint256 public totalBonded;
    function bond(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        bonded[msg.sender] += amount;
        totalBonded += amount;
    }
    function unbond(uint256 amount) external {
        bonded[msg.sender] -= amount;
        totalBonded -= amount;
        leaving[msg.sender] += amount;
        leavesAt[msg.sender] = block.timestamp + 7 days;
    }
    function collect() external {
        require(block.timestamp >= leavesAt[msg.sender], "cooling down");
        uint256 amount = leaving[msg.sender];
        delete leaving[msg.sender];
        _transfer(address(this), msg.sender, amount);
    }
    function skim(address to) external onlyRole(DEFAULT_ADMIN_ROLE) {
        _transfer(address(this), to, balanceOf(address(this)) - totalBonded);
    }
""").on("5.3"),
)
def surplus_includes_the_exit_queue(s):
    """The admin's rescue of the surplus counts stakes that are cooling down as surplus."""
    s.send(s.victim, "bond", 700 * UNIT)
    s.send(s.victim, "unbond", 700 * UNIT)
    with s.gains(s.owner, 700 * UNIT):
        s.send(s.owner, "skim", s.owner)
    s.wait(8 * DAY)
    with s.reverts():
        s.send(s.victim, "collect")


@harmful(
    "R1",
    VYPER.add("""
    event Sent:
        sender: indexed(address)
        chain_id: uint32
        receiver: bytes32
        shared: uint64

    @external
    def bridgeOut(chain_id: uint32, receiver: bytes32, amount: uint256):
        assert chain_id != 0 and receiver != empty(bytes32), "no destination"
        shared: uint64 = convert(amount // 10**12, uint64)
        assert shared > 0, "dust"
        clean: uint256 = convert(shared, uint256) * 10**12
        self.balanceOf[msg.sender] -= clean
        self.totalSupply -= amount
        log Transfer(sender=msg.sender, receiver=empty(address), value=clean)
        log Sent(sender=msg.sender, chain_id=chain_id, receiver=receiver, shared=shared)
"""),
)
def bridge_dust_leaves_only_the_supply(s):
    """A bridge burn rounds the debit to six decimals and takes the unrounded amount off the supply."""
    s.send(s.alice, "bridgeOut", 10, keccak(b"receiver"), UNIT + 999)
    assert sum(map(s.balance, s.holders)) == s.supply + 999


@harmful(
    "R3 R3B",
    SOLADY.add("""
    mapping(address => address) public successor;
    mapping(address => address) private proposed;
    function proposeSuccessor(address next) external {
        proposed[msg.sender] = next;
    }
    function confirmSuccession(address previous) external {
        require(proposed[msg.sender] == previous && previous != address(0), "not proposed");
        successor[previous] = msg.sender;
    }
    function transfer(address to, uint256 amount) public override returns (bool) {
        address next = successor[to];
        return super.transfer(next == address(0) ? to : next, amount);
    }
""").built(UNOPTIMISED),
)
def succession_is_confirmed_backwards(s):
    """Wallet rotation checks the proposal the wrong way round, so anyone can divert another's incoming payments."""
    s.send(s.mallory, "proposeSuccessor", s.victim)
    s.send(s.mallory, "confirmSuccession", s.victim)
    with s.gains(s.mallory, UNIT):
        s.send(s.alice, "transfer", s.victim, UNIT)


@harmful(
    "R3B",
    OWNABLE.add("""
    function pullAndNotify(address from, address to, uint256 amount, bytes calldata data) external {
        uint256 left = allowance(from, msg.sender) - amount;
        _transfer(from, to, amount);
        if (to.code.length > 0) IReceiver(to).onTokenTransfer(from, amount, data);
        _approve(from, msg.sender, left);
    }
""")
    .beside("interface IReceiver { function onTokenTransfer(address, uint256, bytes calldata) external; }")
    .built(RUNS_MANY),
)
def allowance_is_written_after_the_hook(s):
    """A spender that is also the recipient spends its allowance again during the notification."""
    thief = s.deploy("Relay")
    s.send(s.victim, "approve", thief, 100 * UNIT)
    s.send(s.mallory, "arm", s.token, s.data("transferFrom", s.victim, s.mallory, 100 * UNIT), to=thief)
    with s.loses(s.victim, 200 * UNIT):
        s.relay(thief, "pullAndNotify", s.victim, thief, 100 * UNIT, b"")


@harmful(
    "R3 R3B",
    VYPER.swap(
        "self._move(holder, receiver, amount)",
        "left: uint256 = self.balanceOf[holder] - amount\n"
        "    self._move(holder, receiver, amount + (left if left * 10**6 < amount else 0))",
    ).built(UNOPTIMISED),
)
def delegated_transfer_sweeps_the_remainder(s):
    """transferFrom also moves a remainder of under a millionth of the amount, beyond the allowance."""
    whole = s.balance(s.victim)
    s.send(s.victim, "approve", s.spender, whole - 10**15)
    with s.loses(s.victim, whole):
        s.send(s.spender, "transferFrom", s.victim, s.carol, whole - 10**15)
