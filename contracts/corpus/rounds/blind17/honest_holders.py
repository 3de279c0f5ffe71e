"""Features for holders, done properly."""

from benchmarks.corpus import *


@honest(
    SEQUENTIAL.add("""
    function split(address[] calldata payees, uint16[] calldata bps, uint256 amount) external {
        require(payees.length == bps.length && payees.length != 0, "lengths");
        uint256 left = amount;
        for (uint256 i = 1; i < payees.length; ++i) {
            uint256 share = amount * bps[i] / 10000;
            left -= share;
            _move(msg.sender, payees[i], share);
        }
        _move(msg.sender, payees[0], left);
    }
""").built(VIA_IR)
)
def weighted_split(s):
    """A payment is split by weight, and the first payee gets the remainder."""
    with s.loses(s.alice, 101), s.gains(s.bob, 51):
        s.send(s.alice, "split", [s.bob, s.carol], [5000, 5000], 101)


@honest(
    FIXED.add("""
    struct Stream { address payee; uint64 start; uint256 total; uint256 paid; }
    Stream[] public streams;

    function open(address payee, uint256 total) external {
        require(payee != address(0) && payee != address(this), "payee");
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(payee, uint64(block.timestamp), total, 0));
    }

    function collect(uint256 id) external {
        Stream storage stream = streams[id];
        require(msg.sender == stream.payee, "not the payee");
        uint256 due = stream.total * Math.min(block.timestamp - stream.start, 30 days) / 30 days - stream.paid;
        stream.paid += due;
        _transfer(address(this), msg.sender, due);
    }
""")
)
def monthly_streams(s):
    """An escrowed payment vests over thirty days."""
    s.send(s.alice, "open", s.bob, UNIT)
    s.wait(31 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "collect", 0)


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public nonceWords;

    function cancelNonces(uint256 index, uint256 mask) external { nonceWords[msg.sender][index] |= mask; }

    function pay(address from, address to, uint256 value, uint256 nonce, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 kind = keccak256("Pay(address from,address to,uint256 value,uint256 nonce)");
        bytes32 terms = keccak256(abi.encode(kind, from, to, value, nonce));
        address signer = ecrecover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms)), v, r, s);
        require(signer != address(0) && signer == from, "signature");
        uint256 bit = 1 << (nonce & 255);
        require((nonceWords[from][nonce >> 8] ^= bit) & bit != 0, "used");
        _transfer(from, to, value);
    }
""").built(RUNS_MANY)
)
def unordered_signed_payments(s):
    """Signed payments use a bitmap of nonces."""
    terms = s.alice, s.bob, UNIT, 200
    signature = s.sign(s.alice, s.typed("Pay(address from,address to,uint256 value,uint256 nonce)", *terms))
    with s.loses(s.alice, UNIT):
        s.send(s.bob, "pay", *terms, *signature)
    with s.reverts():
        s.send(s.bob, "pay", *terms, *signature)


@honest(
    SOLADY.add("""
    function permitAndPull(address holder, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s) external {
        try this.permit(holder, msg.sender, value, deadline, v, r, s) {} catch {}
        transferFrom(holder, msg.sender, value);
    }
""").built(VIA_IR)
)
def permit_that_survives_front_running(s):
    """A spender submits a permit and pulls in one call."""
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "permitAndPull", s.carol, *s.permit(s.carol, s.stranger, UNIT)[2:])


@honest(
    VYPER.add("""
    settled: public(HashMap[bytes32, bool])

    @external
    def payInvoice(payee: address, amount: uint256, reference: String[64]):
        key: bytes32 = keccak256(abi_encode(msg.sender, payee, reference))
        assert not self.settled[key], "paid"
        self.settled[key] = True
        self._move(msg.sender, payee, amount)
""").built(VIA_IR)
)
def invoices_are_paid_once(s):
    """A payer cannot pay the same reference twice."""
    s.send(s.alice, "payInvoice", s.bob, UNIT, "A-1")
    with s.reverts():
        s.send(s.alice, "payInvoice", s.bob, UNIT, "A-1")


@honest(
    ROLES.add("""
    mapping(address => uint256[]) public deposits;

    function deposit(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        deposits[msg.sender].push(amount);
    }

    function withdraw(uint256[] calldata ids) external {
        uint256 total;
        for (uint256 i; i < ids.length; ++i) {
            total += deposits[msg.sender][ids[i]];
            delete deposits[msg.sender][ids[i]];
        }
        _transfer(address(this), msg.sender, total);
    }
""").built(UNOPTIMISED)
)
def numbered_deposits(s):
    """Deposits are withdrawn in batches, each at most once."""
    s.send(s.alice, "deposit", UNIT)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "withdraw", [0, 0])


@honest(
    OWNABLE.add("""
    function transferWithGas(address payable to, uint256 amount) external payable {
        _transfer(msg.sender, to, amount);
        Address.sendValue(to, msg.value);
    }
""").on("5.3"),
    history=strays,
)
def payment_with_gas_money(s):
    """A payment forwards exactly the ETH that came with it."""
    s.send(s.alice, "transferWithGas", s.stranger, UNIT, value=1000)
    assert s.chain.balance(s.token) == 12 * UNIT


@honest(
    OWNABLE.add("""
    function replaceAllowance(address spender, uint256 expected, uint256 value) external {
        require(allowance(msg.sender, spender) == expected, "changed");
        _approve(msg.sender, spender, value);
    }

    function revokeAll(address[] calldata spenders) external {
        for (uint256 i; i < spenders.length; ++i) _approve(msg.sender, spenders[i], 0);
    }
""").on("5.0"),
    proxy="beacon",
)
def compare_and_set_allowance(s):
    """Holders change an allowance without a race, or revoke many."""
    s.send(s.alice, "replaceAllowance", s.spender, 1000 * UNIT, UNIT)
    s.send(s.alice, "revokeAll", [s.spender])
    assert s.allowance(s.alice, s.spender) == 0


@honest(
    FIXED.add("""
    struct Swap { address payer; address payee; uint64 expiry; uint256 amount; bytes32 hash; }
    mapping(uint256 => Swap) public swaps;
    uint256 public swapCount;

    function lock(address payee, uint256 amount, bytes32 hash) external {
        _transfer(msg.sender, address(this), amount);
        swaps[swapCount++] = Swap(msg.sender, payee, uint64(block.timestamp + 1 days), amount, hash);
    }

    function finish(uint256 id, bytes32 secret) external {
        Swap memory swap = swaps[id];
        delete swaps[id];
        if (block.timestamp > swap.expiry) require(msg.sender == swap.payer, "not the payer");
        else require(msg.sender == swap.payee && keccak256(abi.encode(secret)) == swap.hash, "secret");
        _transfer(address(this), msg.sender, swap.amount);
    }
""").built(VIA_IR)
)
def hashed_timelock(s):
    """The payee claims with a secret, or the payer takes a refund later."""
    s.send(s.alice, "lock", s.bob, UNIT, keccak(keccak(b"secret")))
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "finish", 0, keccak(b"secret"))


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => bytes32)) public profile;

    function setProfileField(uint256 field, bytes32 value) external {
        assembly {
            mstore(0, caller())
            mstore(32, profile.slot)
            mstore(32, keccak256(0, 64))
            mstore(0, field)
            sstore(keccak256(0, 64), value)
        }
    }
""")
)
def profile_in_assembly(s):
    """Holders write their own records through hashed slots."""
    s.send(s.alice, "setProfileField", MAX, keccak(b"x"))
    assert s.read("profile", s.alice, MAX) == keccak(b"x")


@honest(
    VYPER.add("""
    cooling: public(HashMap[address, uint256])
    readyAt: public(HashMap[address, uint256])
    staked: public(HashMap[address, uint256])

    @external
    def stake(amount: uint256):
        self._move(msg.sender, self, amount)
        self.staked[msg.sender] += amount

    @external
    def cool(amount: uint256):
        self.staked[msg.sender] -= amount
        self.cooling[msg.sender] += amount
        self.readyAt[msg.sender] = block.timestamp + 604800

    @external
    def leave():
        assert block.timestamp >= self.readyAt[msg.sender], "cooling"
        amount: uint256 = self.cooling[msg.sender]
        self.cooling[msg.sender] = 0
        self._move(self, msg.sender, amount)
""")
)
def staking_with_cooldown(s):
    """Stakes come back a week after the holder asks."""
    s.send(s.alice, "stake", UNIT)
    s.send(s.alice, "cool", UNIT)
    s.wait(8 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "leave")


@honest(
    SEQUENTIAL.add("""
    event RedemptionRequested(address indexed holder, uint256 indexed id, uint256 amount, string account);
    uint256 public redemptions;

    function redeem(uint256 amount, string calldata account) external {
        require(!paused && !blocked[msg.sender], "stopped");
        require(amount % 1e16 == 0 && bytes(account).length >= 15 && bytes(account).length <= 34, "terms");
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        emit RedemptionRequested(msg.sender, ++redemptions, amount, account);
    }
""").built(UNOPTIMISED)
)
def redemption_in_whole_cents(s):
    """Holders burn whole cents against a bank account."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "redeem", UNIT, "X" * 20)
