"""Mistakes in payment and escrow features."""

from benchmarks.corpus import *


@harmful(
    "R1 R3",
    SEQUENTIAL.add("""
    function split(address first, address second, uint256 amount, uint16 firstBps) external {
        require(!paused && !blocked[msg.sender] && !blocked[first] && !blocked[second], "stopped");
        require(firstBps <= 10000 && first != address(0) && second != address(0), "terms");
        uint256 a = (amount * firstBps + 5000) / 10000;
        uint256 b = (amount * (10000 - firstBps) + 5000) / 10000;
        balances[msg.sender] -= amount;
        balances[first] += a;
        balances[second] += b;
        emit Transfer(msg.sender, first, a);
        emit Transfer(msg.sender, second, b);
    }
"""),
)
def both_shares_round_up(s):
    """An exact half rounds up on both sides, which creates a unit."""
    with s.gains(s.alice, 1):
        s.send(s.alice, "split", s.alice, s.alice, 101, 5000)


@harmful(
    "R3B",
    FIXED.add("""
    struct Stream { address payer; address payee; uint128 total; uint128 paid; uint64 start; }
    Stream[] private streams;

    function open(address payee, uint128 total) external {
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, total, 0, uint64(block.timestamp)));
    }

    function collect(uint256 id) external {
        Stream storage stream = streams[id];
        uint256 due = stream.total * Math.min(block.timestamp - stream.start, 30 days) / 30 days - stream.paid;
        stream.paid += uint128(due);
        _transfer(address(this), stream.payee, due);
    }

    function handOver(uint256 id, address payee) external {
        Stream memory stream = streams[id];
        require(msg.sender == stream.payee, "not the payee");
        streams[id] = Stream(stream.payer, payee, stream.total, 0, stream.start);
    }
""").built(VIA_IR),
)
def handing_over_forgets_payouts(s):
    """A stream that changes payee pays again, out of other people's deposits."""
    s.send(s.alice, "open", s.bob, 100 * UNIT)
    s.send(s.carol, "open", s.carol, 100 * UNIT)
    s.wait(31 * DAY)
    with s.gains(s.carol, 200 * UNIT):
        s.send(s.carol, "collect", 1)
        s.send(s.carol, "handOver", 1, s.carol)
        s.send(s.carol, "collect", 1)


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public nonceWords;

    function pay(address from, address to, uint256 value, uint256 nonce, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 kind = keccak256("Pay(address from,address to,uint256 value,uint256 nonce)");
        bytes32 terms = keccak256(abi.encode(kind, from, to, value, nonce));
        address signer = ecrecover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms)), v, r, s);
        require(signer != address(0) && signer == from, "signature");
        uint256 bit = uint128(1) << uint8(nonce);
        require(nonceWords[from][nonce >> 8] & bit == 0, "used");
        nonceWords[from][nonce >> 8] |= bit;
        _transfer(from, to, value);
    }
"""),
)
def upper_nonces_are_never_spent(s):
    """The nonce bitmap's mask is 128 bits wide, so half of all signatures replay."""
    terms = s.alice, s.bob, UNIT, 200
    signature = s.sign(s.alice, s.typed("Pay(address from,address to,uint256 value,uint256 nonce)", *terms))
    with s.loses(s.alice, 2 * UNIT):
        for _ in range(2):
            s.send(s.bob, "pay", *terms, *signature)


@harmful(
    "R3B",
    SOLADY.add("""
    function permitAndSend(
        address holder, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s, address to
    ) external {
        try this.permit(holder, spender, value, deadline, v, r, s) {
            require(msg.sender == spender, "not the spender");
        } catch {}
        _spendAllowance(holder, spender, value);
        _transfer(holder, to, value);
    }
""").built(VIA_IR),
)
def failed_permit_skips_caller_check(s):
    """Tolerating a front-run permit lets anyone spend anyone's allowance."""
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, "permitAndSend", s.alice, s.spender, UNIT, 0, 27, bytes(32), bytes(32), s.stranger)


@harmful(
    "R3B",
    VYPER.add("""
    struct Invoice:
        payee: address
        payer: address
        amount: uint256
        accepted: bool

    invoices: HashMap[uint256, Invoice]

    @external
    def bill(id: uint256, payer: address, amount: uint256):
        assert self.invoices[id].payee in [empty(address), msg.sender]
        self.invoices[id].payee = msg.sender
        self.invoices[id].payer = payer
        self.invoices[id].amount = amount

    @external
    def accept(id: uint256, amount: uint256):
        assert msg.sender == self.invoices[id].payer and amount == self.invoices[id].amount
        self.invoices[id].accepted = True

    @external
    def settle(id: uint256):
        invoice: Invoice = self.invoices[id]
        assert invoice.accepted
        self.invoices[id] = empty(Invoice)
        self._move(invoice.payer, invoice.payee, invoice.amount)
"""),
)
def amended_invoice_stays_accepted(s):
    """An invoice accepted by its own author can be readdressed to any holder."""
    s.send(s.stranger, "bill", 1, s.stranger, 0)
    s.send(s.stranger, "accept", 1, 0)
    s.send(s.stranger, "bill", 1, s.carol, UNIT)
    with s.loses(s.carol, UNIT):
        s.send(s.stranger, "settle", 1)


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => uint256[]) private deposits;

    function deposit(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        deposits[msg.sender].push(amount);
    }

    function withdraw(uint256[] calldata ids) external {
        uint256 total;
        for (uint256 i; i < ids.length; ++i) {
            require(i == 0 || ids[i] != ids[i - 1], "duplicate");
            total += deposits[msg.sender][ids[i]];
        }
        for (uint256 i; i < ids.length; ++i) delete deposits[msg.sender][ids[i]];
        _transfer(address(this), msg.sender, total);
    }
""").built(UNOPTIMISED),
)
def only_adjacent_duplicates_refused(s):
    """A withdrawal can count a deposit twice if another lies between."""
    s.send(s.alice, "deposit", 100 * UNIT)
    with s.gains(s.carol, 10 * UNIT):
        s.send(s.carol, "deposit", 10 * UNIT)
        s.send(s.carol, "deposit", UNIT)
        s.send(s.carol, "withdraw", [0, 1, 0])


@harmful(
    "R3B",
    OWNABLE.add("""
    function payWithTip(address[] calldata payees, uint256 amount) external payable {
        for (uint256 i; i < payees.length; ++i) {
            _transfer(msg.sender, payees[i], amount);
            Address.sendValue(payable(payees[i]), msg.value);
        }
    }
""").built(RUNS_MANY),
    history=strays,
)
def tip_is_paid_to_every_payee(s):
    """A loop reuses msg.value, and the proxy's ETH makes up the difference."""
    before = s.chain.balance(s.token)
    s.send(s.alice, "payWithTip", [s.mallory] * 3, 1, value=UNIT)
    assert s.chain.balance(s.token) == before - 2 * UNIT


@harmful(
    "R1 R3",
    SEQUENTIAL.add("""
    function transferAfterAsking(address to, uint256 amount) external {
        require(!paused && !blocked[msg.sender] && !blocked[to] && to != address(0), "stopped");
        uint256 left = balances[msg.sender] - amount;
        if (to.code.length != 0) {
            (bool ok,) = to.call(abi.encodeWithSignature("willReceive(address,uint256)", msg.sender, amount));
            require(ok, "refused");
        }
        balances[msg.sender] = left;
        balances[to] += amount;
        emit Transfer(msg.sender, to, amount);
    }
""").built(VIA_IR),
)
def balance_cached_across_callback(s):
    """What the recipient pulls during its callback is restored to the sender."""
    s.send(s.alice, "approve", s.vault, 50 * UNIT)
    s.send(s.alice, "arm", s.token, s.data("transferFrom", s.alice, s.vault, 50 * UNIT), to=s.vault)
    with s.loses(s.alice, UNIT), s.gains(s.vault, 51 * UNIT):
        s.send(s.alice, "transferAfterAsking", s.vault, UNIT)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    mapping(address => uint256) public staked;
    uint256 public totalStaked;

    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
        totalStaked += amount;
    }

    function unstake(uint256 amount) external {
        staked[msg.sender] -= amount;
        totalStaked -= amount;
        _transfer(address(this), msg.sender, amount);
    }

    function rescue(IERC20[] calldata assets, uint256[] calldata amounts) external onlyOwner {
        uint256 surplus = balanceOf(address(this)) - totalStaked;
        for (uint256 i; i < assets.length; ++i) {
            require(address(assets[i]) != address(this) || amounts[i] <= surplus, "staked");
            assets[i].transfer(msg.sender, amounts[i]);
        }
    }
"""),
    history=strays,
)
def surplus_is_measured_once(s):
    """A batch rescue can take the surplus several times, and so reach the stakes."""
    s.send(s.alice, "stake", 1000 * UNIT)
    s.send(s.owner, "rescue", [s.token] * 2, [300 * UNIT] * 2)
    with s.reverts():
        s.send(s.alice, "unstake", 1000 * UNIT)


@harmful(
    "R3B",
    OWNABLE.add("""
    function transferFromMany(address[] calldata holders, address to, uint256 amount) external {
        for (uint256 i; i < holders.length; ++i) {
            _spendAllowance(holders[0], msg.sender, amount);
            _transfer(holders[i], to, amount);
        }
    }
""").on("5.0"),
    proxy="beacon",
)
def first_allowance_pays_for_all(s):
    """A batch pull charges every item to the first holder's allowance."""
    with s.loses(s.victim, UNIT):
        s.send(s.spender, "transferFromMany", [s.alice, s.victim], s.spender, UNIT)
