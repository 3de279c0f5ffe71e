"""Mistakes that let one depositor take another's tokens."""

from benchmarks.corpus import *


@harmful(
    "R3B",
    OWNABLE.add("""
    struct Stream { address payer; address payee; uint128 total; uint128 drawn; uint64 start; uint64 length; }
    Stream[] private streams;

    function openStream(address payee, uint128 total, uint64 length) external {
        require(length >= 1 days && length <= 1460 days);
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, total, 0, uint64(block.timestamp), length));
    }

    function topUp(uint256 id, uint128 amount) external {
        Stream storage stream = streams[id];
        require(msg.sender == stream.payer);
        _transfer(msg.sender, address(this), amount);
        stream.total += amount;
    }

    function draw(uint256 id) external {
        Stream storage stream = streams[id];
        uint256 rate = (stream.total + stream.length - 1) / stream.length;
        uint256 due = rate * (block.timestamp - stream.start) - stream.drawn;
        require(stream.drawn < stream.total, "finished");
        stream.drawn += uint128(due);
        _transfer(address(this), stream.payee, due);
    }
"""),
)
def stream_keeps_flowing_past_its_end(s):
    """A stream's first draw after its end is not capped at the deposit, so it takes other deposits."""
    s.send(s.alice, "openStream", s.carol, 10_000 * UNIT, YEAR)
    with s.gains(s.bob):
        s.send(s.bob, "openStream", s.bob, 100 * UNIT, DAY)
        s.wait(30 * DAY)
        s.send(s.bob, "draw", 1)
    assert s.balance(s.token) < 10_000 * UNIT


@harmful(
    "R3B",
    SOLADY.add("""
    struct Deposit { address holder; uint96 amount; }
    Deposit[] private deposits;

    function deposit(uint96 amount) external {
        _transfer(msg.sender, address(this), amount);
        deposits.push(Deposit(msg.sender, amount));
    }

    function merge(uint256 from, uint256 into) external {
        require(deposits[from].holder == msg.sender && deposits[into].holder == msg.sender);
        uint96 moved = deposits[from].amount;
        uint96 kept = deposits[into].amount;
        deposits[from].amount = 0;
        deposits[into].amount = kept + moved;
    }

    function withdraw(uint256 id) external {
        Deposit memory entry = deposits[id];
        require(entry.holder == msg.sender);
        delete deposits[id];
        _transfer(address(this), msg.sender, entry.amount);
    }
""").built(VIA_IR),
)
def merging_a_deposit_with_itself(s):
    """A deposit merged into itself doubles, and is paid out of other holders' deposits."""
    s.send(s.alice, "deposit", 1_000 * UNIT)
    with s.gains(s.bob, 1_000 * UNIT):
        s.send(s.bob, "deposit", 1_000 * UNIT)
        s.send(s.bob, "merge", 1, 1)
        s.send(s.bob, "withdraw", 1)


@harmful(
    "R3B",
    FIXED.beside("""
    interface IBorrower {
        function onFlashLoan(address, address, uint256, uint256, bytes calldata) external returns (bytes32);
    }
""").add("""
    mapping(address => uint256) public pooled;

    function supplyPool(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        pooled[msg.sender] += amount;
    }

    function leavePool(uint256 amount) external {
        pooled[msg.sender] -= amount;
        _transfer(address(this), msg.sender, amount);
    }

    function borrow(uint256 amount, bytes calldata data) external {
        uint256 held = balanceOf(address(this));
        _transfer(address(this), msg.sender, amount);
        IBorrower(msg.sender).onFlashLoan(msg.sender, address(this), amount, 0, data);
        require(balanceOf(address(this)) >= held, "not repaid");
    }
"""),
    proxy="beacon",
)
def pool_loan_is_repaid_by_a_deposit(s):
    """A flash loan from the pool counts a deposit as repayment, and the deposit can then be withdrawn."""
    s.send(s.alice, "supplyPool", 10**22)
    thief = s.deploy("Relay")
    s.send(s.stranger, "arm", s.token, s.data("supplyPool", 10**22), to=thief)
    s.relay(thief, "borrow", 10**22, b"")
    with s.gains(thief, 10**22):
        s.relay(thief, "leavePool", 10**22)


@harmful(
    "R3B",
    OWNABLE.add("""
    struct Cheque { address drawer; address payee; uint256 amount; }
    mapping(bytes32 => Cheque) public cheques;

    function writeCheque(bytes32 id, address payee, uint256 amount) external {
        Cheque storage cheque = cheques[id];
        require(amount > 0 && (cheque.drawer == address(0) || cheque.payee == payee), "id taken");
        _transfer(msg.sender, address(this), amount);
        (cheque.drawer, cheque.payee) = (msg.sender, payee);
        cheque.amount += amount;
    }

    function closeCheque(bytes32 id) external {
        Cheque memory cheque = cheques[id];
        require(msg.sender == cheque.payee || msg.sender == cheque.drawer);
        delete cheques[id];
        _transfer(address(this), msg.sender, cheque.amount);
    }
""")
    .on("5.3")
    .built(RUNS_MANY),
)
def topping_up_a_cheque_replaces_its_drawer(s):
    """Anyone who adds a wei to a cheque becomes its drawer, and can take all of it back."""
    cheque = keccak(b"rent")
    s.send(s.alice, "writeCheque", cheque, s.carol, 10**22)
    with s.gains(s.bob, 10**22):
        s.send(s.bob, "writeCheque", cheque, s.carol, 1)
        s.send(s.bob, "closeCheque", cheque)
