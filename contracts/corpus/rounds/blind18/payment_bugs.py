"""Mistakes in features that hold or move other people's money."""

from benchmarks.corpus import *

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


def _carol_saves(s):
    s.send(s.carol, "save", 10_000 * UNIT)


@harmful(
    "R3B",
    SAVINGS.add("""
    struct Stream { address payer; address payee; uint256 total; uint256 taken; uint256 start; }
    mapping(uint256 => Stream) private streams;
    uint256 private count;

    function openStream(address payee, uint256 total) external {
        _transfer(msg.sender, address(this), total);
        streams[count++] = Stream(msg.sender, payee, total, 0, block.timestamp);
    }

    function draw(uint256 id) external {
        Stream storage stream = streams[id];
        uint256 due = _vested(stream) - stream.taken;
        stream.taken += due;
        _transfer(address(this), stream.payee, due);
    }

    function cancelStream(uint256 id) external {
        Stream memory stream = streams[id];
        require(msg.sender == stream.payer, "not the payer");
        delete streams[id];
        uint256 vested = _vested(stream);
        _transfer(address(this), stream.payee, vested);
        _transfer(address(this), stream.payer, stream.total - vested);
    }

    function _vested(Stream memory stream) private view returns (uint256) {
        return stream.total * Math.min(block.timestamp - stream.start, 30 days) / 30 days;
    }
"""),
    history=_carol_saves,
)
def cancelled_stream_pays_the_drawn_part_again(s):
    """Cancelling forgets what was drawn, and takes the difference from savers."""
    s.send(s.alice, "openStream", s.mallory, 4_000 * UNIT)
    s.wait(20 * DAY)
    s.send(s.mallory, "draw", 0)
    s.send(s.alice, "cancelStream", 0)
    assert s.balance(s.token) < 10_000 * UNIT


@harmful(
    "R3B",
    SAVINGS.add("""
    function borrow(uint256 amount, bytes calldata data) external {
        uint256 held = balanceOf(address(this));
        _transfer(address(this), msg.sender, amount);
        IERC3156FlashBorrower(msg.sender).onFlashLoan(msg.sender, address(this), amount, 0, data);
        require(balanceOf(address(this)) >= held, "not repaid");
    }
""").built(VIA_IR),
    history=_carol_saves,
)
def loan_is_repaid_by_saving_it(s):
    """A deposit made during a flash loan counts as its repayment."""
    relay = s.deploy("Relay")
    s.send(s.mallory, "arm", s.token, s.data("save", 9_000 * UNIT), to=relay)
    s.relay(relay, "borrow", 9_000 * UNIT, b"")
    with s.gains(relay, 9_000 * UNIT):
        s.relay(relay, "unsave", 9_000 * UNIT)


@harmful(
    "R3B",
    SAVINGS.add("""
    mapping(address => uint256[]) private tickets;

    function queueExit(uint256 amount) external {
        saved[msg.sender] -= amount;
        tickets[msg.sender].push(amount);
    }

    function claimExits(uint256[] calldata ids) external {
        uint256 total;
        for (uint256 i; i < ids.length; ++i) {
            require(i == 0 || ids[i] != ids[i - 1], "duplicate");
            total += tickets[msg.sender][ids[i]];
        }
        for (uint256 i; i < ids.length; ++i) tickets[msg.sender][ids[i]] = 0;
        _transfer(address(this), msg.sender, total);
    }
""").built(UNOPTIMISED),
    history=_carol_saves,
)
def duplicate_check_sees_only_neighbours(s):
    """A ticket listed twice is paid twice, if another stands between."""
    s.send(s.alice, "save", 200 * UNIT)
    for _ in range(2):
        s.send(s.alice, "queueExit", 100 * UNIT)
    with s.gains(s.alice, 300 * UNIT):
        s.send(s.alice, "claimExits", [0, 1, 0])


@harmful(
    "R3B R11",
    SAVINGS.add("""
    function rescueToken(IERC20 asset, address to, uint256 amount) external onlyOwner {
        require(address(asset) != address(this), "savings");
        asset.transfer(to, amount);
    }

    function releaseCollectible(IERC721 collection, address claimant, uint256 id) external onlyOwner {
        collection.approve(claimant, id);
    }
"""),
    history=_carol_saves,
)
def collectible_rescue_approves_the_savings(s):
    """ERC-721's approve shares its selector with ERC-20's, so the owner can give away the escrow."""
    s.send(s.owner, "releaseCollectible", s.token, s.mallory, 10_000 * UNIT)
    with s.gains(s.mallory):
        s.send(s.mallory, "transferFrom", s.token, s.mallory, 10_000 * UNIT)


@harmful(
    "R3B",
    VYPER.add("""
    @external
    def payOut(holder: address, receivers: DynArray[address, 16], amounts: DynArray[uint256, 16]):
        total: uint256 = 0
        for amount: uint256 in amounts:
            total += amount
        self.allowance[holder][msg.sender] -= total
        for i: uint256 in range(len(receivers), bound=16):
            self._move(holder, receivers[i], amounts[min(i, len(amounts) - 1)])
"""),
)
def repeated_last_amount_is_not_charged(s):
    """A short list of amounts repeats its last entry, and the repeats spend no allowance."""
    with s.loses(s.alice, 3_000 * UNIT):
        s.send(s.spender, "payOut", s.alice, [s.mallory] * 3, [1_000 * UNIT])


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => uint256) public price;
    mapping(address => mapping(address => uint256)) public nextCharge;

    function setPrice(uint256 monthly) external {
        price[msg.sender] = monthly;
    }

    function subscribe(address merchant, uint256 maxPrice) external {
        require(price[merchant] != 0 && price[merchant] <= maxPrice, "price");
        nextCharge[msg.sender][merchant] = block.timestamp;
    }

    function charge(address customer) external {
        uint256 due = nextCharge[customer][msg.sender];
        require(due != 0 && due <= block.timestamp, "not due");
        nextCharge[customer][msg.sender] = due + 30 days;
        _transfer(customer, msg.sender, price[msg.sender]);
    }
"""),
)
def price_limit_is_checked_only_on_subscribing(s):
    """A merchant raises the price past the customer's limit, and charges it."""
    s.send(s.mallory, "setPrice", UNIT)
    s.send(s.alice, "subscribe", s.mallory, UNIT)
    s.send(s.mallory, "setPrice", 15_000 * UNIT)
    with s.loses(s.alice, 15_000 * UNIT):
        s.send(s.mallory, "charge", s.alice)


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => uint256) public gasTank;

    function fundTanks(address[] calldata accounts, uint256 each) external payable {
        for (uint256 i; i < accounts.length; ++i) {
            require(msg.value >= each, "underpaid");
            gasTank[accounts[i]] += each;
        }
    }

    function emptyTank() external {
        uint256 amount = gasTank[msg.sender];
        gasTank[msg.sender] = 0;
        Address.sendValue(payable(msg.sender), amount);
    }
""").built(RUNS_MANY),
    history=strays,
)
def one_payment_fills_many_tanks(s):
    """A loop counts msg.value once for each account, so the proxy's ETH can be withdrawn."""
    held = s.chain.balance(s.token)
    s.send(s.mallory, "fundTanks", [s.mallory] * 4, UNIT, value=UNIT)
    s.send(s.mallory, "emptyTank")
    assert s.chain.balance(s.token) == held - 3 * UNIT


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    function settleNet(address counterparty, int256 net) external {
        if (net >= 0) return _move(msg.sender, counterparty, uint256(net));
        _spend(msg.sender, counterparty, uint256(-net));
        _move(counterparty, msg.sender, uint256(-net));
    }
""").built(Build(runs=10, via_ir=True)),
)
def negative_settlement_spends_the_wrong_allowance(s):
    """Collecting from a counterparty spends the allowance that the collector gave."""
    s.send(s.mallory, "approve", s.carol, 700 * UNIT)
    with s.loses(s.carol, 700 * UNIT):
        s.send(s.mallory, "settleNet", s.carol, -700 * UNIT)


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => mapping(bytes32 => bool)) public spentCheque;

    function cash(address from, address to, uint256 amount, bytes32 id, bytes calldata signature) external {
        bytes32 kind = keccak256("Cheque(address from,address to,uint256 amount,bytes32 id)");
        bytes32 terms = keccak256(abi.encode(kind, from, to, amount, id));
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
        require(ECDSA.recover(digest, signature) == from && !spentCheque[msg.sender][digest], "bad cheque");
        spentCheque[msg.sender][digest] = true;
        _transfer(from, to, amount);
    }
"""),
)
def cheque_is_spent_once_for_each_relayer(s):
    """Used cheques are filed under the caller, so every new caller can cash one again."""
    terms = s.alice, s.mallory, 50 * UNIT, keccak(b"rent")
    signature = s.sign_bytes(s.alice, s.typed("Cheque(address from,address to,uint256 amount,bytes32 id)", *terms))
    with s.loses(s.alice, 100 * UNIT):
        for relayer in (s.mallory, s.stranger):
            s.send(relayer, "cash", *terms, signature)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    mapping(address => uint256) public quorum;
    mapping(address => mapping(address => bool)) public guards;
    mapping(address => mapping(address => uint256)) public votesFor;
    mapping(address => mapping(address => uint256)) public recoveryAt;

    function appoint(address[] calldata guardians) external {
        for (uint256 i; i < guardians.length; ++i) guards[msg.sender][guardians[i]] = true;
        quorum[msg.sender] = guardians.length / 2 + 1;
    }

    function support(address lost, address heir) external {
        require(guards[lost][msg.sender], "not a guardian");
        guards[lost][msg.sender] = false;
        ++votesFor[lost][heir];
    }

    function startRecovery(address lost) external {
        recoveryAt[lost][msg.sender] = block.timestamp + 14 days;
    }

    function finishRecovery(address lost) external {
        uint256 ready = recoveryAt[lost][msg.sender];
        require(ready != 0 && ready <= block.timestamp && votesFor[lost][msg.sender] >= quorum[lost], "not ready");
        _transfer(lost, msg.sender, balanceOf(lost));
    }
"""),
    proxy="beacon",
)
def recovery_needs_no_votes_without_guardians(s):
    """An account that never opted in has a quorum of zero."""
    s.send(s.mallory, "startRecovery", s.bob)
    s.wait(15 * DAY)
    with s.loses(s.bob):
        s.send(s.mallory, "finishRecovery", s.bob)
