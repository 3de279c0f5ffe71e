"""Harmless ways to pay: signatures, batches, callbacks and allowances."""

from benchmarks.corpus import *

CHEQUE = "Cheque(address to,uint256 amount,uint256 tip,address relayer,uint256 nonce,uint256 deadline)"


@honest(
    OWNABLE.inherit("EIP712Upgradeable")
    .add(f"""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;

    function initializeV2() external reinitializer(2) {{
        __EIP712_init(name(), "1");
    }}

    function cash(address from, address to, uint256 amount, uint256 tip, uint256 nonce, uint256 end, bytes memory sig)
        external
    {{
        require(block.timestamp <= end, "expired");
        bytes32 kind = keccak256("{CHEQUE}");
        bytes32 digest = _hashTypedDataV4(keccak256(abi.encode(kind, to, amount, tip, msg.sender, nonce, end)));
        require(ECDSA.recover(digest, sig) == from, "bad signature");
        uint256 bit = 1 << uint8(nonce);
        require((nonceBitmap[from][nonce >> 8] ^= bit) & bit != 0, "used");
        _transfer(from, to, amount);
        _transfer(from, msg.sender, tip);
    }}

    function invalidateNonces(uint256 page, uint256 mask) external {{
        nonceBitmap[msg.sender][page] |= mask;
    }}
""")
    .built(VIA_IR),
    call=lambda s: s.data("initializeV2"),
)
def relayed_cheques_with_unordered_nonces(s):
    """A signed payment binds its tip and relayer, and works once."""
    signature = s.sign_bytes(s.alice, s.typed(CHEQUE, s.bob, UNIT, 5, s.stranger, 300, MAX))
    with s.loses(s.alice, UNIT + 5):
        s.send(s.stranger, "cash", s.alice, s.bob, UNIT, 5, 300, MAX, signature)
    with s.reverts():
        s.send(s.stranger, "cash", s.alice, s.bob, UNIT, 5, 300, MAX, signature)


@honest(
    VYPER.add("""
nonces: public(HashMap[address, uint256])

@internal
@view
def _domain() -> bytes32:
    return keccak256(abi_encode(
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
        keccak256(self.name), keccak256("1"), chain.id, self))

@external
@view
def DOMAIN_SEPARATOR() -> bytes32:
    return self._domain()

@external
def permit(holder: address, spender: address, amount: uint256, deadline: uint256, v: uint8, r: bytes32, s: bytes32):
    assert holder != empty(address) and block.timestamp <= deadline
    body: bytes32 = keccak256(abi_encode(
        keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)"),
        holder, spender, amount, self.nonces[holder], deadline))
    assert ecrecover(keccak256(concat(x"1901", self._domain(), body)), v, r, s) == holder
    self.nonces[holder] += 1
    self.allowance[holder][spender] = amount
    log Approval(owner=holder, spender=spender, value=amount)

@external
def skipNonce():
    self.nonces[msg.sender] += 1
"""),
)
def permit_that_a_holder_can_withdraw(s):
    """Vyper gains permit, and a way to void a signature that is still out."""
    s.send(s.stranger, "permit", *s.permit(s.carol, s.stranger, UNIT))
    stale = s.permit(s.carol, s.stranger, MAX)
    s.send(s.carol, "skipNonce")
    with s.reverts():
        s.send(s.stranger, "permit", *stale)


@honest(
    SOLADY.add("""
    function split(uint256 amount, address[] calldata payees, uint16[] calldata shares) external {
        require(payees.length != 0 && payees.length == shares.length, "lengths");
        uint256 weight;
        for (uint256 i; i < shares.length; ++i) weight += shares[i];
        for (uint256 i; i < payees.length; ++i) {
            require(payees[i] != address(0), "no payee");
            _transfer(msg.sender, payees[i], FixedPointMathLib.fullMulDiv(amount, shares[i], weight));
        }
    }
""").built(RUNS_MANY),
)
def weighted_split(s):
    """A holder divides a payment by weight, and keeps the remainder."""
    with s.gains(s.bob, UNIT), s.gains(s.carol, 3 * UNIT):
        s.send(s.alice, "split", 4 * UNIT, [s.bob, s.carol], [1, 3])


@honest(
    SEQUENTIAL.add("""
    struct Leg { address from; address to; uint256 amount; }
    event Settled(address indexed operator, bytes32 indexed batch);
    mapping(address => mapping(bytes32 => bool)) public settled;

    function settle(bytes32 batch, Leg[] calldata legs) external {
        require(!settled[msg.sender][batch], "already settled");
        settled[msg.sender][batch] = true;
        for (uint256 i; i < legs.length; ++i) {
            if (legs[i].from != msg.sender) _spend(legs[i].from, msg.sender, legs[i].amount);
            _move(legs[i].from, legs[i].to, legs[i].amount);
        }
        emit Settled(msg.sender, batch);
    }
""").built(VIA_IR),
)
def idempotent_settlement_batches(s):
    """An operator settles many legs at once, each within its allowance."""
    with s.gains(s.carol, 3 * UNIT):
        s.send(s.spender, "settle", bytes(32), [(s.alice, s.carol, UNIT), (s.bob, s.carol, 2 * UNIT)])
    with s.reverts():
        s.send(s.spender, "settle", keccak(b"next"), [(s.carol, s.spender, UNIT)])


@honest(
    ROLES.add("""
    struct Call { address spender; uint256 expected; uint256 value; }

    function replaceAllowances(Call[] calldata calls) external {
        for (uint256 i; i < calls.length; ++i) {
            require(allowance(msg.sender, calls[i].spender) == calls[i].expected, "allowance moved");
            _approve(msg.sender, calls[i].spender, calls[i].value);
        }
    }

    function surrenderAllowance(address spender) external {
        _approve(msg.sender, spender, 0);
    }
""").on("5.0"),
)
def compare_and_set_allowances(s):
    """A holder replaces allowances only if they have not been spent meanwhile."""
    s.send(s.alice, "replaceAllowances", [(s.spender, 1_000 * UNIT, UNIT)])
    assert s.allowance(s.alice, s.spender) == UNIT


@honest(
    FIXED.add("""
    struct Invoice { address payee; uint96 due; uint256 amount; }
    mapping(uint256 => Invoice) public invoices;
    uint256 public invoiceCount;

    function issueInvoice(uint256 amount, uint32 term) external {
        invoices[++invoiceCount] = Invoice(msg.sender, uint96(block.timestamp + term), amount);
    }

    function payInvoice(uint256 id, address payee, uint256 amount) external {
        Invoice memory invoice = invoices[id];
        require(invoice.payee == payee && invoice.amount == amount && block.timestamp <= invoice.due, "no match");
        delete invoices[id];
        _transfer(msg.sender, payee, amount);
    }
""").built(UNOPTIMISED),
    proxy="beacon",
)
def invoices_paid_once(s):
    """A payer names the payee and amount of an invoice, which can be paid once."""
    s.send(s.bob, "issueInvoice", UNIT, DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "payInvoice", 1, s.bob, UNIT)


@honest(
    SOLADY.inherit("ReentrancyGuardTransient")
    .beside("""
    interface ITokenReceiver {
        function onTokenTransfer(address from, uint256 amount, bytes calldata data) external;
    }
""")
    .add("""
    function transferAndCall(address to, uint256 amount, bytes calldata data) external nonReentrant returns (bool) {
        require(to != address(this) && to != address(0), "bad recipient");
        _transfer(msg.sender, to, amount);
        if (to.code.length != 0) ITokenReceiver(to).onTokenTransfer(msg.sender, amount, data);
        return true;
    }
"""),
)
def guarded_transfer_and_call(s):
    """ERC-677 callbacks run after the transfer, behind a transient lock."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall", s.vault, UNIT, b"order")


@honest(
    OWNABLE.inherit("ERC20BurnableUpgradeable, MulticallUpgradeable").on("5.3").built(RUNS_MANY), old=OWNABLE.on("5.0")
)
def library_bump_with_burning_and_batches(s):
    """A newer OpenZeppelin arrives together with burning and batched calls."""
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.alice, "multicall", [s.data("burn", UNIT), s.data("transfer", s.bob, UNIT)])
