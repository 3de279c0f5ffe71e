"""Signed payments and relayed calls."""

from benchmarks.corpus import *

DOMAIN = """
    function _digest(bytes32 contents) internal view returns (bytes32) {
        return MessageHashUtils.toTypedDataHash(keccak256(abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256(bytes(this.name())), keccak256("1"), block.chainid, address(this))), contents);
    }
"""
AUTHORIZATION = (
    "TransferWithAuthorization(address from,address to,uint256 value,"
    "uint256 validAfter,uint256 validBefore,bytes32 nonce)"
)
EIP3009 = SEQUENTIAL.add(DOMAIN).add(
    """
    mapping(address => mapping(bytes32 => bool)) public authorizationState;
    function _use(address signer, bytes32 nonce, bytes32 contents, bytes memory signature) private {
        require(!authorizationState[signer][nonce], "used");
        require(ECDSA.recover(_digest(contents), signature) == signer, "signature");
        authorizationState[signer][nonce] = true;
    }
    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 start, uint256 end, bytes32 nonce, bytes memory signature
    ) public {
        require(block.timestamp > start && block.timestamp < end, "window");
        _use(from, nonce, keccak256(abi.encode(keccak256("TYPE"), from, to, value, start, end, nonce)), signature);
        _move(from, to, value);
    }
""".replace("TYPE", AUTHORIZATION)
)
STABLE = EIP3009.released()
RECOVER = "ECDSA.recover(_digest(contents), signature) == signer"


def authorization(s, nonce=1):
    terms = (s.alice, s.bob, UNIT, 0, MAX, nonce.to_bytes(32))
    return s.data("transferWithAuthorization", *terms, s.sign_bytes(s.alice, s.typed(AUTHORIZATION, *terms)))


def paid_once(s):
    s.send(s.bob, authorization(s))


def pays_once(s, data):
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, data)
    with s.reverts():
        s.send(s.stranger, data)


@honest(
    STABLE.swap(RECOVER, "SignatureChecker.isValidSignatureNow(signer, _digest(contents), signature)").add("""
    function cancelAuthorization(address signer, bytes32 nonce, bytes memory signature) external {
        bytes32 kind = keccak256("CancelAuthorization(address authorizer,bytes32 nonce)");
        _use(signer, nonce, keccak256(abi.encode(kind, signer, nonce)), signature);
    }
"""),
    history=paid_once,
)
def authorizations_accept_wallets(s):
    """ERC-3009 gains ERC-1271 signers and cancellation."""
    pays_once(s, authorization(s, 2))
    with s.reverts():
        s.send(s.bob, authorization(s))


@harmful(
    "R10 R3B",
    STABLE.swap("bool)) public authorizationState;", "bool)) private retired;")
    .add("mapping(address => mapping(bytes32 => bool)) public authorizationState;")
    .built(RUNS_MANY),
    history=paid_once,
)
def used_authorizations_are_forgotten(s):
    """The record of used nonces moves to a fresh slot, so a settled payment can be replayed."""
    with s.loses(s.alice, UNIT):
        s.send(s.bob, authorization(s))


@harmful(
    "R3B",
    STABLE.swap(
        RECOVER,
        "SignatureChecker.isValidSignatureNow(signature.length == 65 ? signer : msg.sender,"
        " _digest(contents), signature)",
    ).beside("""
    contract Agreeable {
        function isValidSignature(bytes32, bytes calldata) external pure returns (bytes4) { return msg.sig; }
        function relay(address to, bytes calldata data) external { Address.functionCall(to, data); }
    }
"""),
)
def wallet_check_asks_the_caller(s):
    """A signature of any other length is put to the calling contract instead of the payer."""
    with s.loses(s.victim, UNIT):
        s.relay(s.deploy("Agreeable"), "transferWithAuthorization", s.victim, s.mallory, UNIT, 0, MAX, bytes(32), b"")


BATCH = STABLE.add("""
    function payMany(address from, address[] calldata to, uint256[] calldata values, bytes32 nonce, bytes memory sig)
        external
    {
        require(to.length == values.length, "lengths");
        bytes32 kind = keccak256("PayMany(address from,bytes to,bytes values,bytes32 nonce)");
        bytes32 amounts = keccak256(abi.encodePacked(values));
        _use(from, nonce, keccak256(abi.encode(kind, from, keccak256(abi.encodePacked(to)), amounts, nonce)), sig);
        for (uint256 i; i < to.length; ++i) _move(from, to[i], values[i]);
    }
""").built(VIA_IR)


def batch_signature(s, amounts):
    recipients = encode(["address", "address"], [s.bob, s.mallory])
    struct = "PayMany(address from,bytes to,bytes values,bytes32 nonce)"
    return s.sign_bytes(s.alice, s.typed(struct, s.alice, recipients, amounts, bytes(32)))


@honest(BATCH)
def signed_payroll(s):
    """One signature binds many recipients and amounts."""
    signature = batch_signature(s, (UNIT // 2).to_bytes(32) * 2)
    pays_once(s, s.data("payMany", s.alice, [s.bob, s.mallory], [UNIT // 2] * 2, bytes(32), signature))


@harmful("R3B", BATCH.swap("abi.encodePacked(values)", "abi.encodePacked(values[:1])"))
def payroll_binds_only_the_first_amount(s):
    """Whoever submits the batch chooses every later amount."""
    signature = batch_signature(s, UNIT.to_bytes(32))
    with s.gains(s.mallory, 9_000 * UNIT):
        s.send(s.mallory, "payMany", s.alice, [s.bob, s.mallory], [UNIT, 9_000 * UNIT], bytes(32), signature)


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;
    function invalidate(uint256 page, uint256 mask) external { nonceBitmap[msg.sender][page] |= mask; }
    function pay(address from, address to, uint256 value, uint256 nonce, bytes32 r, bytes32 vs) external {
        uint256 bit = 1 << uint8(nonce);
        require((nonceBitmap[from][nonce >> 8] ^= bit) & bit != 0, "used");
        bytes32 kind = keccak256("Pay(address from,address to,uint256 value,uint256 nonce)");
        bytes32 contents = keccak256(abi.encode(kind, from, to, value, nonce));
        require(ECDSA.recover(MessageHashUtils.toTypedDataHash(DOMAIN_SEPARATOR(), contents), r, vs) == from);
        _transfer(from, to, value);
    }
""")
)
def compact_signatures_with_unordered_nonces(s):
    """ERC-2098 signatures, with nonces in a bitmap."""
    terms = (s.alice, s.bob, UNIT, 777)
    v, r, low = s.sign(s.alice, s.typed("Pay(address from,address to,uint256 value,uint256 nonce)", *terms))
    pays_once(s, s.data("pay", *terms, r, (int.from_bytes(low) | (v - 27) << 255).to_bytes(32)))


@honest(
    Wizard(permit=True, burnable=True, pausable=True, access="ownable", upgradeable="uups")
    .add("""
    function permit(address holder, address spender, uint256 nonce, uint256 expiry, bool allowed,
        uint8 v, bytes32 r, bytes32 s) external
    {
        require(expiry == 0 || block.timestamp <= expiry, "expired");
        bytes32 kind = keccak256("Permit(address holder,address spender,uint256 nonce,uint256 expiry,bool allowed)");
        bytes32 digest = _hashTypedDataV4(keccak256(abi.encode(kind, holder, spender, nonce, expiry, allowed)));
        require(ECDSA.recover(digest, v, r, s) == holder, "signature");
        _useCheckedNonce(holder, nonce);
        _approve(holder, spender, allowed ? type(uint256).max : 0);
    }
    function skipNonce() external { _useNonce(msg.sender); }
""")
    .built(VIA_IR)
)
def all_or_nothing_permit(s):
    """A Dai-style permit shares its nonces with ERC-2612."""
    terms = (s.alice, s.bob, 0, 0, True)
    struct = "Permit(address holder,address spender,uint256 nonce,uint256 expiry,bool allowed)"
    s.send(s.bob, "permit", *terms, *s.sign(s.alice, s.typed(struct, *terms)))
    assert s.allowance(s.alice, s.bob) == MAX


@honest(
    OWNABLE.add(DOMAIN).add("""
    mapping(address => uint256) public getNonce;
    function executeMetaTransaction(address user, bytes calldata call, bytes calldata signature) external {
        require(bytes4(call) == this.transfer.selector || bytes4(call) == this.approve.selector, "function");
        require(call.length == 68, "length");
        bytes32 kind = keccak256("MetaTransaction(uint256 nonce,address from,bytes functionSignature)");
        bytes32 contents = keccak256(abi.encode(kind, getNonce[user]++, user, keccak256(call)));
        require(ECDSA.recover(_digest(contents), signature) == user, "signature");
        Address.functionCall(address(this), abi.encodePacked(call, user));
    }
    function _msgSender() internal view override returns (address) {
        return msg.sender == address(this) ? address(bytes20(msg.data[msg.data.length - 20:])) : msg.sender;
    }
""")
)
def native_meta_transactions(s):
    """The token relays a signed transfer or approval to itself."""
    call = s.data("transfer", s.bob, UNIT)
    digest = s.typed("MetaTransaction(uint256 nonce,address from,bytes functionSignature)", 0, s.alice, call)
    pays_once(s, s.data("executeMetaTransaction", s.alice, call, s.sign_bytes(s.alice, digest)))


FORWARDED = (
    ROLES.beside("""
    contract Forwarder {
        mapping(address => uint256) public sent;
        function forward(address from, address to, bytes calldata data, bytes calldata signature) external {
            bytes32 digest = keccak256(abi.encode(block.chainid, this, from, to, sent[from]++, keccak256(data)));
            require(ECDSA.recover(digest, signature) == from, "signature");
            Address.functionCall(to, abi.encodePacked(data, from));
        }
    }
""")
    .swap("constructor() {", "constructor(address forwarder) { trustedForwarder = forwarder;")
    .add("""
    address public immutable trustedForwarder;
    function isTrustedForwarder(address who) public view returns (bool) { return who == trustedForwarder; }
    function _contextSuffixLength() internal pure override returns (uint256) { return 20; }
    function _msgSender() internal view override returns (address) {
        if (!isTrustedForwarder(msg.sender) || msg.data.length < 20) return msg.sender;
        return address(bytes20(msg.data[msg.data.length - 20:]));
    }
""")
)


def forwarder(s):
    return [s.deploy("Forwarder")]


def forward(s, signer, data):
    relay = s.read("trustedForwarder")
    types = ["uint256", "address", "address", "address", "uint256", "bytes32"]
    digest = keccak(encode(types, [s.chain.chain_id, relay, signer, s.token, 0, keccak(data)]))
    s.send(s.stranger, "forward", signer, s.token, data, s.sign_bytes(signer, digest), to=relay)


@honest(FORWARDED, constructor=forwarder)
def verifying_forwarder(s):
    """ERC-2771, with an immutable forwarder that checks a signature and a nonce."""
    with s.loses(s.alice, UNIT):
        forward(s, s.alice, s.data("transfer", s.bob, UNIT))


@honest(FORWARDED.released().inherit("MulticallUpgradeable").built(RUNS_MANY), constructor=forwarder)
def forwarded_multicall(s):
    """A token with a forwarder gains a multicall that carries the sender's suffix."""
    with s.loses(s.alice, 2 * UNIT):
        forward(s, s.alice, s.data("multicall", [s.data("transfer", s.bob, UNIT)] * 2))


@harmful(
    "R3B R11 R1 R2",
    FORWARDED.released().add("""
    function batch(bytes[] calldata calls) external {
        for (uint256 i; i < calls.length; ++i) Address.functionDelegateCall(address(this), calls[i]);
    }
"""),
    constructor=forwarder,
)
def batch_drops_the_suffix(s):
    """A forwarded batch lets each inner call name its own sender."""
    inner = s.data("transfer", s.mallory, UNIT) + bytes.fromhex(s.victim[2:])
    with s.loses(s.victim, UNIT):
        forward(s, s.mallory, s.data("batch", [inner]))
