"""Honest escrows and ways to pay."""

from hashlib import sha256

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    struct Swap { address sender; address receiver; uint64 timeout; uint256 amount; bytes32 hashlock; }
    Swap[] public swaps;

    function lockSwap(address receiver, uint256 amount, bytes32 hashlock, uint32 duration) external {
        require(receiver != address(0) && receiver != address(this) && duration <= 30 days);
        _transfer(msg.sender, address(this), amount);
        swaps.push(Swap(msg.sender, receiver, uint64(block.timestamp + duration), amount, hashlock));
    }

    function claimSwap(uint256 id, bytes32 secret) external {
        Swap memory swap = swaps[id];
        require(block.timestamp < swap.timeout && sha256(abi.encode(secret)) == swap.hashlock);
        delete swaps[id];
        _transfer(address(this), swap.receiver, swap.amount);
    }

    function refundSwap(uint256 id) external {
        Swap memory swap = swaps[id];
        require(msg.sender == swap.sender && block.timestamp >= swap.timeout);
        delete swaps[id];
        _transfer(address(this), swap.sender, swap.amount);
    }
""").built(VIA_IR)
)
def hashed_timelock_swaps(s):
    """Holders lock tokens for a named receiver under a hash, with a refund after a timeout."""
    secret = keccak(b"swap")
    s.send(s.alice, "lockSwap", s.bob, UNIT, sha256(secret).digest(), DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "claimSwap", 0, secret)


@honest(
    ROLES.add("""
    struct Stream { address payer; address payee; uint128 total; uint128 drawn; uint64 start; uint32 length; }
    Stream[] public streams;

    function openStream(address payee, uint128 total, uint32 length) external {
        require(length > 0 && payee != address(0) && payee != address(this));
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, total, 0, uint64(block.timestamp), length));
    }

    function draw(uint256 id) public {
        Stream storage stream = streams[id];
        require(msg.sender == stream.payee || msg.sender == stream.payer);
        uint256 elapsed = Math.min(block.timestamp - stream.start, stream.length);
        uint128 due = uint128(stream.total * elapsed / stream.length) - stream.drawn;
        stream.drawn += due;
        _transfer(address(this), stream.payee, due);
    }

    function cancelStream(uint256 id) external {
        require(msg.sender == streams[id].payer);
        draw(id);
        uint256 rest = streams[id].total - streams[id].drawn;
        delete streams[id];
        _transfer(address(this), msg.sender, rest);
    }
""")
)
def cancellable_salary_streams(s):
    """A payer streams tokens to a payee, and a cancellation splits what is left fairly."""
    s.send(s.alice, "openStream", s.bob, 100 * UNIT, 10 * DAY)
    s.wait(4 * DAY)
    with s.gains(s.alice), s.gains(s.bob):
        s.send(s.alice, "cancelStream", 0)
    assert s.balance(s.token) == 0


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;

    function invalidateNonces(uint256 index, uint256 mask) external {
        nonceBitmap[msg.sender][index] |= mask;
    }

    function pay(address from, address to, uint256 value, uint256 nonce, uint256 deadline, bytes calldata signature)
        external
    {
        require(block.timestamp <= deadline, "expired");
        bytes32 kind = keccak256("Pay(address from,address to,uint256 value,uint256 nonce,uint256 deadline)");
        bytes32 terms = keccak256(abi.encode(kind, from, to, value, nonce, deadline));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms)), signature) == from);
        uint256 bit = 1 << (nonce & 255);
        require((nonceBitmap[from][nonce >> 8] ^= bit) & bit != 0, "used");
        _transfer(from, to, value);
    }
""").built(VIA_IR)
)
def signed_payments_with_unordered_nonces(s):
    """Signed transfers use a nonce bitmap, and each works once."""
    terms = (s.alice, s.bob, UNIT, 200, MAX)
    digest = s.typed("Pay(address from,address to,uint256 value,uint256 nonce,uint256 deadline)", *terms)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "pay", *terms, s.sign_bytes(s.alice, digest))
    with s.reverts():
        s.send(s.stranger, "pay", *terms, s.sign_bytes(s.alice, digest))


@honest(
    SOLADY.add("""
    function disperse(bytes32[] calldata packed) external {
        for (uint256 i; i < packed.length; ++i) {
            address to = address(bytes20(packed[i]));
            require(to != address(0), "no recipient");
            _transfer(msg.sender, to, uint96(uint256(packed[i])));
        }
    }
""").built(RUNS_MANY)
)
def packed_batch_for_rollups(s):
    """A batch transfer packs each recipient and amount into one word."""
    with s.loses(s.alice, 2 * UNIT), s.gains(s.bob, UNIT):
        s.send(s.alice, "disperse", [bytes.fromhex(to[2:]) + UNIT.to_bytes(12) for to in (s.bob, s.carol)])


@honest(
    SEQUENTIAL.add("""
    mapping(address => mapping(bytes32 => uint256)) public paidOn;
    event InvoicePaid(address indexed merchant, bytes32 indexed invoice, address payer, string note);

    function payInvoice(address merchant, bytes32 invoice, uint256 amount, uint256 due, string calldata note) external {
        require(block.timestamp <= due && bytes(note).length <= 140, "bad invoice");
        paidOn[merchant][invoice] += amount;
        _move(msg.sender, merchant, amount);
        emit InvoicePaid(merchant, invoice, msg.sender, note);
    }
"""),
    proxy="beacon",
)
def invoice_references(s):
    """A payment can carry an invoice number, and the token totals what each invoice has received."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "payInvoice", s.bob, keccak(b"17"), UNIT, MAX, "March")
    assert s.read("paidOn", s.bob, keccak(b"17")) == UNIT


@honest(
    VYPER.add("""
    @external
    def split(receivers: DynArray[address, 16], weights: DynArray[uint16, 16], amount: uint256):
        assert len(receivers) == len(weights), "lengths differ"
        total: uint256 = 0
        for weight: uint16 in weights:
            total += convert(weight, uint256)
        assert total > 0, "no weight"
        for i: uint256 in range(len(receivers), bound=16):
            self._move(msg.sender, receivers[i], amount * convert(weights[i], uint256) // total)
""").built(VIA_IR)
)
def weighted_split(s):
    """A holder shares an amount among named receivers by weight, and keeps the rounding."""
    with s.gains(s.bob, UNIT), s.gains(s.carol, 3 * UNIT):
        s.send(s.alice, "split", [s.bob, s.carol], [1, 3], 4 * UNIT)


@honest(
    OWNABLE.inherit("MulticallUpgradeable")
    .add("""
    function approveIfUnchanged(address spender, uint256 expected, uint256 value) external {
        require(allowance(msg.sender, spender) == expected, "allowance changed");
        _approve(msg.sender, spender, value);
    }

    function lockdown(address[] calldata spenders) external {
        for (uint256 i; i < spenders.length; ++i) _approve(msg.sender, spenders[i], 0);
    }
""")
    .on("5.0")
)
def allowance_hygiene(s):
    """Holders get a compare-and-set approval, a bulk revocation and a multicall."""
    calls = [s.data("lockdown", [s.spender]), s.data("approveIfUnchanged", s.carol, 0, UNIT)]
    s.send(s.alice, "multicall", calls)
    assert (s.allowance(s.alice, s.spender), s.allowance(s.alice, s.carol)) == (0, UNIT)


@honest(
    FIXED.add("""
    struct Exit { uint192 amount; uint64 ready; }
    mapping(address => uint256) public staked;
    mapping(address => Exit) public exits;

    function stake(uint192 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
    }

    function beginExit(uint192 amount) external {
        staked[msg.sender] -= amount;
        exits[msg.sender] = Exit(exits[msg.sender].amount + amount, uint64(block.timestamp + 7 days));
    }

    function abortExit() external {
        staked[msg.sender] += exits[msg.sender].amount;
        delete exits[msg.sender];
    }

    function finishExit(address to) external {
        Exit memory exit = exits[msg.sender];
        require(block.timestamp >= exit.ready, "cooling down");
        delete exits[msg.sender];
        _transfer(address(this), to, exit.amount);
    }
""").built(UNOPTIMISED)
)
def staking_with_an_exit_queue(s):
    """Stakers leave after a week's notice, which they can withdraw."""
    s.send(s.alice, "stake", UNIT)
    s.send(s.alice, "beginExit", UNIT)
    s.wait(8 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "finishExit", s.alice)


@honest(
    SEQUENTIAL.add("""
    uint256 public redemptionCount;
    event Redeemed(uint256 indexed id, address indexed holder, uint256 amount, bytes32 bankReference);

    function redeem(uint256 amount, bytes32 bankReference) external {
        require(!paused && !blocked[msg.sender], "not now");
        require(amount >= 100 ether && amount % 0.01 ether == 0, "whole cents, from 100");
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        emit Redeemed(++redemptionCount, msg.sender, amount, bankReference);
    }
""").built(VIA_IR)
)
def redemption_in_whole_cents(s):
    """Holders burn their own tokens for a bank payout."""
    with s.loses(s.alice, 150 * UNIT):
        s.send(s.alice, "redeem", 150 * UNIT, keccak(b"account"))


@honest(
    VYPER.swap(
        "allowance: public(HashMap[address, HashMap[address, uint256]])",
        "allowance: public(HashMap[address, HashMap[address, uint256]])\nnonces: public(HashMap[address, uint256])",
    ).add("""
    @view
    @internal
    def _domain() -> bytes32:
        kind: bytes32 = keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)")
        return keccak256(abi_encode(kind, keccak256(self.name), keccak256("1"), chain.id, self))

    @view
    @external
    def DOMAIN_SEPARATOR() -> bytes32:
        return self._domain()

    @external
    def permit(holder: address, spender: address, amount: uint256, deadline: uint256, v: uint8, r: bytes32, s: bytes32):
        assert holder != empty(address) and block.timestamp <= deadline, "invalid"
        kind: bytes32 = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)")
        terms: bytes32 = keccak256(abi_encode(kind, holder, spender, amount, self.nonces[holder], deadline))
        assert ecrecover(keccak256(concat(x"1901", self._domain(), terms)), v, r, s) == holder, "signature"
        self.nonces[holder] += 1
        self.allowance[holder][spender] = amount
        log Approval(owner=holder, spender=spender, value=amount)

    @external
    def skipNonces(count: uint16):
        self.nonces[msg.sender] += convert(count, uint256)
""")
)
def permit_with_cancellation(s):
    """Permit, with a way for a holder to void what they have signed."""
    s.send(s.stranger, "permit", *s.permit(s.alice, s.carol, UNIT))
    voided = s.permit(s.alice, s.carol, 2 * UNIT)
    s.send(s.alice, "skipNonces", 1)
    with s.reverts():
        s.send(s.stranger, "permit", *voided)
