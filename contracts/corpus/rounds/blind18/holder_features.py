"""Honest upgrades that give holders something new."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    struct Swap { address sender; address recipient; uint256 amount; uint256 expiry; }
    mapping(address => mapping(bytes32 => Swap)) public swaps;

    function lockSwap(bytes32 digest, address recipient, uint256 amount) external {
        require(swaps[msg.sender][digest].sender == address(0) && recipient != address(0), "bad swap");
        _transfer(msg.sender, address(this), amount);
        swaps[msg.sender][digest] = Swap(msg.sender, recipient, amount, block.timestamp + 2 days);
    }

    function revealSwap(address sender, bytes32 secret) external {
        bytes32 digest = sha256(abi.encode(secret));
        Swap memory swap = swaps[sender][digest];
        require(block.timestamp < swap.expiry, "expired");
        delete swaps[sender][digest];
        _transfer(address(this), swap.recipient, swap.amount);
    }

    function refundSwap(bytes32 digest) external {
        Swap memory swap = swaps[msg.sender][digest];
        require(swap.expiry != 0 && block.timestamp >= swap.expiry, "live");
        delete swaps[msg.sender][digest];
        _transfer(address(this), msg.sender, swap.amount);
    }
""").built(VIA_IR)
)
def hash_locked_swaps(s):
    """A holder escrows tokens for a named recipient, and has them back if no secret is shown."""
    s.send(s.alice, "lockSwap", keccak(b"lock"), s.bob, UNIT)
    s.wait(3 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "refundSwap", keccak(b"lock"))


@honest(
    VYPER.add("""
    staked: public(HashMap[address, uint256])
    cooling: public(HashMap[address, uint256])
    readyAt: public(HashMap[address, uint256])

    @external
    def stake(amount: uint256):
        self._move(msg.sender, self, amount)
        self.staked[msg.sender] += amount

    @external
    def coolDown(amount: uint256):
        self.staked[msg.sender] -= amount
        self.cooling[msg.sender] += amount
        self.readyAt[msg.sender] = block.timestamp + 10 * 86400

    @external
    def unstake():
        assert block.timestamp >= self.readyAt[msg.sender]
        amount: uint256 = self.cooling[msg.sender]
        self.cooling[msg.sender] = 0
        self._move(self, msg.sender, amount)
""")
)
def staking_with_a_cooldown(s):
    """A stake comes back ten days after it is asked for."""
    s.send(s.alice, "stake", UNIT)
    s.send(s.alice, "coolDown", UNIT)
    s.wait(11 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unstake")


@honest(
    SOLADY.add("""
    mapping(bytes32 => bool) public spentCheque;

    function cash(address from, address to, uint256 amount, bytes32 id, bytes calldata signature) external {
        bytes32 kind = keccak256("Cheque(address from,address to,uint256 amount,bytes32 id)");
        bytes32 terms = keccak256(abi.encode(kind, from, to, amount, id));
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
        require(ECDSA.recover(digest, signature) == from && !spentCheque[digest], "bad cheque");
        spentCheque[digest] = true;
        _transfer(from, to, amount);
    }
""").built(RUNS_MANY)
)
def signed_cheques(s):
    """A signed payment works once, whoever relays it."""
    terms = s.alice, s.bob, UNIT, keccak(b"rent")
    signature = s.sign_bytes(s.alice, s.typed("Cheque(address from,address to,uint256 amount,bytes32 id)", *terms))
    s.send(s.bob, "cash", *terms, signature)
    with s.reverts():
        s.send(s.stranger, "cash", *terms, signature)


@honest(
    SEQUENTIAL.add("""
    function settleNet(address counterparty, int256 net) external {
        if (net >= 0) return _move(msg.sender, counterparty, uint256(net));
        _spend(counterparty, msg.sender, uint256(-net));
        _move(counterparty, msg.sender, uint256(-net));
    }
""").built(VIA_IR)
)
def net_settlement(s):
    """A signed amount pays a counterparty, or collects from them under an allowance."""
    with s.loses(s.alice, UNIT):
        s.send(s.spender, "settleNet", s.alice, -UNIT)


@honest(
    ROLES.add("""
    function payPacked(bytes calldata rows) external {
        require(rows.length % 32 == 0, "ragged");
        for (uint256 at; at < rows.length; at += 32) {
            _transfer(msg.sender, address(bytes20(rows[at:at + 20])), uint96(bytes12(rows[at + 20:at + 32])));
        }
    }
""")
)
def packed_payroll(s):
    """A batch payment packs each recipient and amount into a word."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "payPacked", bytes.fromhex(s.bob[2:]) + UNIT.to_bytes(12))


@honest(
    SOLADY.add("""
    function replaceAllowance(address spender, uint256 expected, uint256 next) external {
        require(allowance(msg.sender, spender) == expected, "changed");
        _approve(msg.sender, spender, next);
    }

    function lockdown(address[] calldata spenders) external {
        for (uint256 i; i < spenders.length; ++i) _approve(msg.sender, spenders[i], 0);
    }
""").built(UNOPTIMISED)
)
def safer_approvals(s):
    """A holder can compare and swap an allowance, and revoke many at once."""
    s.send(s.alice, "replaceAllowance", s.spender, 1_000 * UNIT, UNIT)
    s.send(s.alice, "lockdown", [s.spender])
    assert s.allowance(s.alice, s.spender) == 0


@honest(
    OWNABLE.add("""
    struct Tenure { uint256 weight; uint256 updated; }
    mapping(address => Tenure) public tenure;

    function _update(address from, address to, uint256 value) internal override {
        _accrue(from);
        _accrue(to);
        super._update(from, to, value);
    }

    function _accrue(address account) private {
        Tenure storage t = tenure[account];
        unchecked {
            if (t.updated != 0) t.weight += balanceOf(account) * (block.timestamp - t.updated);
        }
        t.updated = block.timestamp;
    }
"""),
    proxy="beacon",
)
def time_weighted_balances(s):
    """A wrapping accumulator records how long each balance was held."""
    for _ in range(2):
        s.send(s.alice, "transfer", s.bob, UNIT)
        s.wait(YEAR)
    assert s.read("tenure", s.alice)[0] > 0


@honest(
    SEQUENTIAL.add("""
    mapping(address => mapping(bytes32 => bool)) public paidInvoice;
    event InvoicePaid(address indexed payer, address indexed payee, bytes32 id, string memo);

    function payInvoice(address payee, uint256 amount, bytes32 id, string calldata memo) external {
        require(!paidInvoice[msg.sender][id] && bytes(memo).length <= 140, "bad invoice");
        paidInvoice[msg.sender][id] = true;
        _move(msg.sender, payee, amount);
        emit InvoicePaid(msg.sender, payee, id, memo);
    }
""").built(Build(runs=1))
)
def idempotent_invoices(s):
    """A payer cannot pay one invoice twice."""
    s.send(s.alice, "payInvoice", s.bob, UNIT, keccak(b"7"), "March")
    with s.reverts():
        s.send(s.alice, "payInvoice", s.bob, UNIT, keccak(b"7"), "March")


@honest(
    VYPER.add("""
    @external
    def split(receivers: DynArray[address, 8], weights: DynArray[uint16, 8], amount: uint256):
        assert len(receivers) == len(weights)
        total: uint256 = 0
        for weight: uint16 in weights:
            total += convert(weight, uint256)
        for i: uint256 in range(len(receivers), bound=8):
            self._move(msg.sender, receivers[i], amount * convert(weights[i], uint256) // total)
""").built(VIA_IR)
)
def weighted_split(s):
    """A payment is divided by weights, and the payer keeps the remainder."""
    with s.gains(s.bob, 3 * UNIT):
        s.send(s.alice, "split", [s.bob, s.carol], [3, 1], 4 * UNIT)


@honest(
    ROLES.add("""
    mapping(address => uint256) public gasTank;

    function fundTanks(address[] calldata accounts, uint256 each) external payable {
        require(msg.value == each * accounts.length, "wrong payment");
        for (uint256 i; i < accounts.length; ++i) gasTank[accounts[i]] += each;
    }

    function emptyTank() external {
        uint256 amount = gasTank[msg.sender];
        gasTank[msg.sender] = 0;
        Address.sendValue(payable(msg.sender), amount);
    }
""").on("5.3"),
    history=strays,
)
def prepaid_gas_tanks(s):
    """A sponsor deposits ETH for named accounts, who can withdraw it."""
    held = s.chain.balance(s.token)
    s.send(s.alice, "fundTanks", [s.bob], UNIT, value=UNIT)
    s.send(s.bob, "emptyTank")
    assert s.chain.balance(s.token) == held


@honest(
    FIXED.add("""
    uint256 public retired;
    event Retired(address indexed holder, uint256 amount, string beneficiary);

    function retire(uint256 amount, string calldata beneficiary) external {
        _retire(msg.sender, amount, beneficiary);
    }

    function retireFrom(address holder, uint256 amount, string calldata beneficiary) external {
        _spendAllowance(holder, msg.sender, amount);
        _retire(holder, amount, beneficiary);
    }

    function _retire(address holder, uint256 amount, string calldata beneficiary) private {
        _burn(holder, amount);
        retired += amount;
        emit Retired(holder, amount, beneficiary);
    }
""").on("5.0")
)
def retirement_certificates(s):
    """Holders and their spenders burn tokens in somebody's name."""
    with s.loses(s.alice, UNIT):
        s.send(s.spender, "retireFrom", s.alice, UNIT, "Fleet")


@honest(
    SOLADY.add("""
    struct Grant { address payee; uint256 total; uint256 taken; uint256 start; }
    Grant[] public grants;

    function fundGrant(address payee, uint256 total) external {
        require(payee != address(0), "no payee");
        _transfer(msg.sender, address(this), total);
        grants.push(Grant(payee, total, 0, block.timestamp));
    }

    function release(uint256 id) external {
        Grant storage grant = grants[id];
        uint256 age = block.timestamp - grant.start;
        require(age >= 90 days, "cliff");
        uint256 due = (age >= 720 days ? grant.total : grant.total * age / 720 days) - grant.taken;
        grant.taken += due;
        _transfer(address(this), grant.payee, due);
    }
""")
)
def funded_vesting(s):
    """Anyone can release the vested part of a funded grant to its payee."""
    s.send(s.alice, "fundGrant", s.bob, UNIT)
    s.wait(2 * YEAR)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "release", 0)
