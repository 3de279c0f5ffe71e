"""Honest upgrades that add ways to pay and approve."""

from benchmarks.corpus import *

DIGEST = """
    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        bytes32 kind = keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
        return keccak256(abi.encode(kind, keccak256(bytes(name)), keccak256("1"), block.chainid, address(this)));
    }
    function _digest(bytes memory terms) private view returns (bytes32) {
        return keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), keccak256(terms)));
    }
"""
RECEIVE = (
    "ReceiveWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,"
    "bytes32 nonce)"
)
DAI = "Permit(address holder,address spender,uint256 nonce,uint256 expiry,bool allowed)"
SPONSORED = "Sponsored(address from,address to,uint256 value,address relayer,uint256 fee,uint256 nonce)"


@honest(
    SEQUENTIAL.add(DIGEST)
    .add(f'bytes32 private constant RECEIVE = keccak256("{RECEIVE}");')
    .add("""
    mapping(address => mapping(bytes32 => bool)) public authorizationState;
    function receiveWithAuthorization(
        address from, address to, uint256 value, uint256 start, uint256 end, bytes32 nonce, bytes memory signature
    ) external {
        require(to == msg.sender && block.timestamp > start && block.timestamp < end, "not valid");
        _use(from, nonce, abi.encode(RECEIVE, from, to, value, start, end, nonce), signature);
        _move(from, to, value);
    }
    function cancelAuthorization(address from, bytes32 nonce, bytes memory signature) external {
        bytes32 kind = keccak256("CancelAuthorization(address authorizer,bytes32 nonce)");
        _use(from, nonce, abi.encode(kind, from, nonce), signature);
    }
    function _use(address from, bytes32 nonce, bytes memory terms, bytes memory signature) private {
        require(!authorizationState[from][nonce], "used");
        require(SignatureChecker.isValidSignatureNow(from, _digest(terms), signature), "bad signature");
        authorizationState[from][nonce] = true;
    }
""")
    .built(VIA_IR)
)
def payee_submitted_authorizations(s):
    """EIP-3009 payments that only the payee can submit, with contract signatures and cancellation."""
    terms = s.alice, s.bob, UNIT, 0, MAX, keccak(b"invoice")
    signature = s.sign_bytes(s.alice, s.typed(RECEIVE, *terms))
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "receiveWithAuthorization", *terms, signature)
    with s.reverts():
        s.send(s.bob, "receiveWithAuthorization", *terms, signature)


@honest(
    SEQUENTIAL.add(DIGEST)
    .add("""
    mapping(address => uint256) public nonces;
    function permit(
        address holder, address spender, uint256 nonce, uint256 expiry, bool allowed, uint8 v, bytes32 r, bytes32 s
    ) external {
        bytes32 kind = keccak256("Permit(address holder,address spender,uint256 nonce,uint256 expiry,bool allowed)");
        bytes32 digest = _digest(abi.encode(kind, holder, spender, nonce, expiry, allowed));
        require(holder != address(0) && holder == ecrecover(digest, v, r, s), "bad signature");
        require((expiry == 0 || block.timestamp <= expiry) && nonce == nonces[holder]++, "stale");
        _approve(holder, spender, allowed ? type(uint256).max : 0);
    }
    function push(address to, uint256 amount) external { move(msg.sender, to, amount); }
    function pull(address from, uint256 amount) external { move(from, msg.sender, amount); }
    function move(address from, address to, uint256 amount) public {
        if (from != msg.sender) _spend(from, msg.sender, amount);
        _move(from, to, amount);
    }
""")
    .built(Build(1, via_ir=True))
)
def all_or_nothing_permit_and_aliases(s):
    """DAI's boolean permit, with push, pull and move."""
    terms = s.carol, s.bob, 0, 0, True
    s.send(s.stranger, "permit", *terms, *s.sign(s.carol, s.typed(DAI, *terms)))
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "pull", s.carol, UNIT)


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;
    function sponsored(address from, address to, uint256 value, uint256 fee, uint256 nonce, bytes calldata signature)
        external
    {
        bytes32 kind =
            keccak256("Sponsored(address from,address to,uint256 value,address relayer,uint256 fee,uint256 nonce)");
        bytes32 terms = keccak256(abi.encode(kind, from, to, value, msg.sender, fee, nonce));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms)), signature) == from);
        uint256 bit = 1 << uint8(nonce);
        require((nonceBitmap[from][nonce >> 8] ^= bit) & bit != 0, "used");
        _transfer(from, to, value);
        _transfer(from, msg.sender, fee);
    }
    function invalidateNonces(uint256 index, uint256 mask) external {
        nonceBitmap[msg.sender][index] |= mask;
    }
""").built(VIA_IR)
)
def sponsored_transfers_with_unordered_nonces(s):
    """A signed transfer binds its relayer and fee, and uses up one bit of a bitmap."""
    signature = s.sign_bytes(s.alice, s.typed(SPONSORED, s.alice, s.bob, 9 * UNIT, s.stranger, UNIT, 300))
    with s.loses(s.alice, 10 * UNIT):
        s.send(s.stranger, "sponsored", s.alice, s.bob, 9 * UNIT, UNIT, 300, signature)
    with s.reverts():
        s.send(s.stranger, "sponsored", s.alice, s.bob, 9 * UNIT, UNIT, 300, signature)


@honest(
    ROLES.beside("interface IReceiver { function onTokenTransfer(address, uint256, bytes calldata) external; }")
    .inherit("ERC20BurnableUpgradeable")
    .swap("internal override whenNotPaused", "internal override(ERC20Upgradeable) whenNotPaused")
    .add("""
    event Transfer(address indexed from, address indexed to, uint256 value, bytes data);
    function transferAndCall(address to, uint256 value, bytes calldata data) external returns (bool) {
        transfer(to, value);
        emit Transfer(msg.sender, to, value, data);
        if (to.code.length > 0) IReceiver(to).onTokenTransfer(msg.sender, value, data);
        return true;
    }
""")
    .built(RUNS_MANY)
)
def transfer_and_call_with_its_own_event(s):
    """ERC-677 with its four-argument Transfer event, and burning."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall", s.vault, UNIT, b"order")


@honest(
    VYPER.add("""
    nonces: public(HashMap[address, uint256])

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
        assert holder != empty(address) and block.timestamp <= deadline
        kind: bytes32 = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)")
        terms: bytes32 = keccak256(abi_encode(kind, holder, spender, amount, self.nonces[holder], deadline))
        assert ecrecover(keccak256(concat(x"1901", self._domain(), terms)), v, r, s) == holder
        self.nonces[holder] += 1
        self.allowance[holder][spender] = amount
        log Approval(owner=holder, spender=spender, value=amount)

    @external
    def cancelPermit():
        self.nonces[msg.sender] += 1
""")
)
def cancellable_permit_in_vyper(s):
    """Permit, and a way for the holder to void an outstanding one."""
    s.send(s.stranger, "permit", *s.permit(s.carol, s.bob, UNIT))
    assert s.allowance(s.carol, s.bob) == UNIT
    stale = s.permit(s.carol, s.bob, 2 * UNIT)
    s.send(s.carol, "cancelPermit")
    with s.reverts():
        s.send(s.stranger, "permit", *stale)


@honest(
    SOLADY.add("""
    function packedTransfers(uint256[] calldata entries) external {
        for (uint256 i; i < entries.length; i++) {
            address to = address(uint160(entries[i] >> 96));
            require(to != address(0), "no recipient");
            _transfer(msg.sender, to, uint96(entries[i]));
        }
    }
    function lockdown(address[] calldata spenders) external {
        for (uint256 i; i < spenders.length; i++) _approve(msg.sender, spenders[i], 0);
    }
""").built(UNOPTIMISED)
)
def packed_payouts_and_mass_revocation(s):
    """A payout takes one word for each recipient, to save calldata, and a holder can revoke many approvals at once."""
    with s.loses(s.alice, 2 * UNIT), s.gains(s.carol, UNIT):
        s.send(s.alice, "packedTransfers", [int(to, 16) << 96 | UNIT for to in (s.bob, s.carol)])
    s.send(s.bob, "lockdown", [s.spender])
    assert s.allowance(s.bob, s.spender) == 0


@honest(
    VYPER.add("""
    struct Payment:
        receiver: address
        amount: uint256
        reference: bytes32

    event Paid:
        reference: indexed(bytes32)
        amount: uint256

    @external
    def payFrom(holder: address, payments: DynArray[Payment, 32]):
        total: uint256 = 0
        for one: Payment in payments:
            total += one.amount
        self.allowance[holder][msg.sender] -= total
        for one: Payment in payments:
            self._move(holder, one.receiver, one.amount)
            log Paid(reference=one.reference, amount=one.amount)
""").built(VIA_IR),
    proxy="beacon",
)
def delegated_payroll_with_references(s):
    """A spender pays a list of invoices and is charged their sum."""
    s.send(s.spender, "payFrom", s.alice, [(s.bob, UNIT, bytes(32)), (s.bob, 2 * UNIT, keccak(b"rent"))])
    assert s.allowance(s.alice, s.spender) == 997 * UNIT


@honest(
    OWNABLE.inherit("MulticallUpgradeable")
    .add("""
    error StaleAllowance(uint256 actual);
    function replaceAllowance(address spender, uint256 expected, uint256 value) external {
        uint256 actual = allowance(msg.sender, spender);
        if (actual != expected) revert StaleAllowance(actual);
        _approve(msg.sender, spender, value);
    }
    function transferBefore(address to, uint256 value, uint256 deadline) external {
        require(block.timestamp <= deadline, "expired");
        _transfer(msg.sender, to, value);
    }
""")
    .on("5.3")
)
def guarded_approvals_in_a_batch(s):
    """Compare-and-set approvals, transfers with a deadline, and multicall."""
    calls = [s.data("replaceAllowance", s.spender, 1000 * UNIT, 5), s.data("transferBefore", s.bob, UNIT, MAX)]
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "multicall", calls)
    assert s.allowance(s.alice, s.spender) == 5
