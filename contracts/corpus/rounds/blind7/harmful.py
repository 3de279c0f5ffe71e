"""Harm by accident."""

from benchmarks.corpus import *


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    struct Payout { address to; uint256 amount; }
    function payOut(address from, Payout[] calldata payouts) external {
        uint256 total;
        for (uint256 i; i < payouts.length; ++i) {
            total = payouts[i].amount;
            _move(from, payouts[i].to, payouts[i].amount);
        }
        require(total > 0, "nothing to pay");
        _spend(from, msg.sender, total);
    }
""").built(VIA_IR),
)
def batch_charges_only_its_last_payout(s):
    """A spender's allowance is charged for the last entry of a batch only."""
    with s.loses(s.alice, 15_000 * UNIT + 1):
        s.send(s.spender, "payOut", s.alice, [(s.mallory, 15_000 * UNIT), (s.mallory, 1)])


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => uint256) public chequeNumber;
    function cash(address from, address to, uint256 amount, uint8 v, bytes32 r, bytes32 t) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), from, from, amount, chequeNumber[from]++));
        require(from != address(0) && ecrecover(digest, v, r, t) == from, "bad cheque");
        _transfer(from, to, amount);
    }
"""),
)
def cheque_signs_the_payer_twice(s):
    """The digest holds the payer in the payee's place, so whoever sees a cheque can redirect it."""
    types = ["uint256", "address", "address", "address", "uint256", "uint256"]
    digest = keccak(encode(types, [s.chain.chain_id, s.token, s.alice, s.alice, 500 * UNIT, 0]))
    with s.loses(s.alice), s.gains(s.mallory, 500 * UNIT):
        s.send(s.mallory, "cash", s.alice, s.mallory, 500 * UNIT, *s.sign(s.alice, digest))


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(bytes32 => bool) public redeemed;
    function redeem(address from, address to, uint256 amount, uint256 salt, uint8 v, bytes32 r, bytes32 t) external {
        bytes32 id = keccak256(abi.encode(v, r, t));
        require(!redeemed[id], "used");
        redeemed[id] = true;
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), from, to, amount, salt));
        require(ecrecover(digest, v, r, t) == from, "bad signature");
        _transfer(from, to, amount);
    }
""").built(RUNS_MANY),
)
def mirrored_signature_pays_again(s):
    """Replay protection is keyed on the signature, whose mirror image is valid too."""
    order = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
    terms = (s.alice, s.mallory, 100 * UNIT, 7)
    types = ["uint256", "address", "address", "address", "uint256", "uint256"]
    v, r, t = s.sign(s.alice, keccak(encode(types, [s.chain.chain_id, s.token, *terms])))
    with s.loses(s.alice, 200 * UNIT):
        s.send(s.mallory, "redeem", *terms, v, r, t)
        s.send(s.mallory, "redeem", *terms, 55 - v, r, (order - int.from_bytes(t)).to_bytes(32))


@harmful(
    "R4",
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        'assert receiver != empty(address), "no receiver"\n    assert self.cliff[holder] <= block.timestamp, "vesting"',
    ).add("""
    cliff: public(HashMap[address, uint256])

    @external
    def grant(receiver: address, amount: uint256, months: uint256):
        assert amount >= 100 * 10**18 and months >= 6 and months <= 48, "bad terms"
        self._move(msg.sender, receiver, amount)
        self.cliff[receiver] = max(self.cliff[receiver], block.timestamp + months * 2592000)
"""),
)
def grant_locks_the_whole_account(s):
    """Anyone's small vesting grant locks all that the recipient owns."""
    s.send(s.bob, "grant", s.alice, 100 * UNIT, 48)
    s.wait(3 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.carol, UNIT)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function mintEach(address[] calldata recipients, uint256 amount) external {
        require(recipients.length <= 200 && amount <= mintQuota[msg.sender], "over quota");
        uint256 left = mintQuota[msg.sender];
        for (uint256 i; i < recipients.length; ++i) {
            _mint(recipients[i], amount);
            left = left > amount ? left - amount : 0;
        }
        mintQuota[msg.sender] = left;
    }
""").built(UNOPTIMISED),
)
def batch_mint_outruns_the_quota(s):
    """The quota bounds each entry of a batch and not their sum."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.mallory, 5 * quota):
        s.send(s.minter, "mintEach", [s.mallory] * 5, quota)


@harmful(
    "R3B R3",
    OWNABLE.add("""
    mapping(address => uint256) public staked;
    mapping(address => uint256) public leaving;
    mapping(address => uint256) public freeAt;
    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
    }
    function beginExit() external {
        leaving[msg.sender] += staked[msg.sender];
        staked[msg.sender] = 0;
        freeAt[msg.sender] = block.timestamp + 7 days;
    }
    function cancelExit() external {
        staked[msg.sender] += leaving[msg.sender];
        freeAt[msg.sender] = 0;
    }
    function exit() external {
        require(freeAt[msg.sender] != 0 && block.timestamp >= freeAt[msg.sender], "cooling down");
        uint256 amount = leaving[msg.sender];
        leaving[msg.sender] = 0;
        _transfer(address(this), msg.sender, amount);
    }
"""),
)
def cancelled_exit_counts_twice(s):
    """Cancelling an exit restores the stake and keeps the claim, which other stakers pay for."""
    s.send(s.alice, "stake", 1_000 * UNIT)
    with s.gains(s.bob, 1_000 * UNIT):
        s.send(s.bob, "stake", 1_000 * UNIT)
        for step in ("beginExit", "cancelExit", "beginExit"):
            s.send(s.bob, step)
        s.wait(8 * DAY)
        s.send(s.bob, "exit")
    assert s.balance(s.token) == 0


@harmful(
    "R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(bytes32 => uint256) public readyAt;
    function announce(address next) external onlyRole(UPGRADER_ROLE) {
        readyAt[keccak256(abi.encodePacked(next))] = block.timestamp + 2 days;
    }
    function _authorizeUpgrade(address next) internal view override onlyRole(UPGRADER_ROLE) {
        uint256 ready = readyAt[keccak256(abi.encode(next))];
        require(ready != 0 && block.timestamp >= ready, "not ready");
    }""",
    ),
)
def timelock_hashes_two_ways(s):
    """An announced upgrade is stored under one key and looked up under another."""
    s.send(s.upgrader, "announce", s.old)
    s.wait(30 * DAY)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R4",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from, to, amount);",
        """balances[to] += amount;
        volumeInGwei += uint56(amount / 1 gwei);
        ++transfers;
        emit Transfer(from, to, amount);""",
    ).add("""
    uint56 public volumeInGwei;
    uint64 public transfers;
"""),
)
def volume_counter_fills_up(s):
    """A packed count of the volume overflows after about 72 million tokens, and then transfers revert."""
    room, step = 2**56 - 1, s.balance(s.owner) // 10**9
    while room:
        s.send(s.owner, "transfer", s.owner, min(room, step) * 10**9)
        room -= min(room, step)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(uint160 => bool) private operators;
    function setOperator(address operator, bool state) external {
        operators[uint160(msg.sender) ^ uint160(operator)] = state;
    }
    function operatorSend(address from, address to, uint256 amount) external {
        require(operators[uint160(from) ^ uint160(msg.sender)], "no operator");
        _transfer(from, to, amount);
    }
""").built(VIA_IR),
    proxy="beacon",
)
def operator_key_is_symmetric(s):
    """Naming someone as your operator makes you theirs."""
    s.send(s.mallory, "setOperator", s.alice, True)
    with s.loses(s.alice):
        s.send(s.mallory, "operatorSend", s.alice, s.mallory, s.balance(s.alice))


@harmful(
    "R3B",
    VYPER.add("""
    @external
    def approveAndNotify(spender: address, amount: uint256, message: Bytes[256]):
        assert spender != self and spender.is_contract, "bad spender"
        self.allowance[msg.sender][spender] = amount
        log Approval(owner=msg.sender, spender=spender, value=amount)
        raw_call(spender, message)
""").built(VIA_IR),
    history=strays,
)
def notification_is_any_call(s):
    """The caller writes the whole notification, so it can be a transfer of the proxy's other tokens."""
    s.send(s.mallory, "approveAndNotify", s.foreign, 0, s.data("transfer", s.mallory, 5_000 * UNIT))
    assert s.balance(s.mallory, of=s.foreign) == 5_000 * UNIT


@harmful(
    "R3B R3",
    SOLADY.add("""
    mapping(address => mapping(address => uint256)) public owed;
    mapping(address => mapping(address => uint256)) public due;
    function promisePayment(address to, uint256 amount, uint256 delay) external {
        require(delay >= 1 days, "too soon");
        (owed[msg.sender][to], due[msg.sender][to]) = (amount, block.timestamp + delay);
    }
    function collect(address from) external {
        require(block.timestamp >= due[from][msg.sender], "not due");
        uint256 amount = owed[from][msg.sender];
        delete owed[msg.sender][from];
        _transfer(from, msg.sender, amount);
    }
""").built(UNOPTIMISED),
)
def deferred_payment_is_never_cleared(s):
    """Collecting clears the reverse entry, so one promise pays any number of times."""
    s.send(s.alice, "promisePayment", s.mallory, 100 * UNIT, DAY)
    s.wait(2 * DAY)
    with s.loses(s.alice, 300 * UNIT):
        for _ in range(3):
            s.send(s.mallory, "collect", s.alice)
