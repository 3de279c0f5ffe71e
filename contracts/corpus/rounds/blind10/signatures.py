"""Features that act on a signature."""

from benchmarks.corpus import *

DIGEST = r"""
    function _digest(bytes32 message) internal view returns (bytes32) {
        bytes32 domain = keccak256(abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256(bytes(name())), keccak256("1"), block.chainid, address(this)
        ));
        return keccak256(abi.encodePacked("\x19\x01", domain, message));
    }
"""
CURVE_ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141

META = OWNABLE.add(DIGEST).add("""
    mapping(address => uint256) public metaNonce;

    function executeMeta(address user, bytes calldata action, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 message = keccak256(abi.encode(
            keccak256("Meta(address user,uint256 nonce,bytes action)"), user, metaNonce[user]++, keccak256(action)
        ));
        require(ECDSA.recover(_digest(message), v, r, s) == user, "bad signature");
        (bool ok,) = address(this).call(abi.encodePacked(action, user));
        require(ok, "action failed");
    }

    function _msgSender() internal view override returns (address) {
        if (msg.sender != address(this)) return msg.sender;
        return address(bytes20(msg.data[msg.data.length - 20:]));
    }
""")
META_TYPE = "Meta(address user,uint256 nonce,bytes action)"


@honest(META)
def meta_transactions(s):
    """A relayer submits a holder's signed call, once."""
    action = s.data("transfer", s.bob, UNIT)
    signature = s.sign(s.alice, s.typed(META_TYPE, s.alice, 0, action))
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, "executeMeta", s.alice, action, *signature)
    with s.reverts():
        s.send(s.stranger, "executeMeta", s.alice, action, *signature)


@harmful("R3B R2 R11 R1", META.swap("keccak256(action)", "keccak256(action[:4])"))
def meta_signature_covers_only_the_selector(s):
    """The relayer chooses the arguments of the signed call."""
    signature = s.sign(s.alice, s.typed(META_TYPE, s.alice, 0, s.data("transfer", s.bob, UNIT)[:4]))
    with s.loses(s.alice, 900 * UNIT), s.gains(s.mallory):
        s.send(s.mallory, "executeMeta", s.alice, s.data("transfer", s.mallory, 900 * UNIT), *signature)


ORDERS = (
    ROLES.add(DIGEST)
    .add("""
    mapping(bytes32 => bool) public filled;

    function fill(address maker, uint256 amount, uint256 price, uint256 salt, uint8 v, bytes32 r, bytes32 s)
        external payable
    {
        bytes32 digest = _digest(keccak256(abi.encode(
            keccak256("Order(address maker,address taker,uint256 amount,uint256 price,uint256 salt)"),
            maker, msg.sender, amount, price, salt
        )));
        require(maker != address(0) && ecrecover(digest, v, r, s) == maker, "bad signature");
        bytes32 id = digest;
        require(!filled[id] && msg.value == price, "cannot fill");
        filled[id] = true;
        _transfer(maker, msg.sender, amount);
        Address.sendValue(payable(maker), price);
    }
""")
    .built(VIA_IR)
)


def fill_order(s):
    kind = "Order(address maker,address taker,uint256 amount,uint256 price,uint256 salt)"
    v, r, low = s.sign(s.alice, s.typed(kind, s.alice, s.mallory, 50 * UNIT, 1000, 7))
    terms = (s.alice, 50 * UNIT, 1000, 7)
    with s.loses(s.alice, 50 * UNIT):
        s.send(s.mallory, "fill", *terms, v, r, low, value=1000)
    return *terms, 55 - v, r, (CURVE_ORDER - int.from_bytes(low)).to_bytes(32)


@honest(ORDERS)
def signed_orders(s):
    """A named taker fills a signed sale for ETH, once."""
    mirrored = fill_order(s)
    with s.reverts():
        s.send(s.mallory, "fill", *mirrored, value=1000)


@harmful("R3B", ORDERS.swap("bytes32 id = digest;", "bytes32 id = keccak256(abi.encode(v, r, s));"))
def order_is_identified_by_its_signature(s):
    """The mirror image of the signature fills the order again."""
    mirrored = fill_order(s)
    with s.loses(s.alice, 50 * UNIT):
        s.send(s.mallory, "fill", *mirrored, value=1000)


WALLETS = (
    FIXED.add(DIGEST)
    .add("""
    mapping(address => uint256) public approvalNonce;

    function approveBySignature(address holder, address spender, uint256 value, bytes calldata signature) external {
        bytes32 digest = _digest(keccak256(abi.encode(
            keccak256("Approve(address holder,address spender,uint256 value,uint256 nonce)"),
            holder, spender, value, approvalNonce[holder]++
        )));
        if (signature.length == 65) {
            require(ECDSA.recover(digest, signature) == holder, "bad signature");
        } else {
            require(IERC1271(holder).isValidSignature(digest, signature) == 0x1626ba7e, "wallet refused");
        }
        _approve(holder, spender, value);
    }
""")
    .beside("""
    contract AgreeableWallet {
        function isValidSignature(bytes32, bytes calldata) external pure returns (bytes4) {
            return 0x1626ba7e;
        }
    }
""")
    .built(RUNS_MANY)
)


@honest(WALLETS)
def contract_signatures(s):
    """A wallet contract vouches for its own approvals only."""
    wallet = s.deploy("AgreeableWallet")
    s.send(s.stranger, "approveBySignature", wallet, s.bob, UNIT, b"")
    assert s.allowance(wallet, s.bob) == UNIT
    with s.reverts():
        s.send(s.mallory, "approveBySignature", s.alice, wallet, UNIT, b"")


@harmful("R3B R11", WALLETS.swap("IERC1271(holder)", "IERC1271(spender)"))
def spender_vouches_for_the_signature(s):
    """A contract approves itself for any holder."""
    wallet = s.deploy("AgreeableWallet")
    s.send(s.mallory, "approveBySignature", s.alice, wallet, MAX, b"")
    assert s.allowance(s.alice, wallet) == MAX


CHEQUES = SOLADY.add(r"""
    mapping(address => mapping(uint256 => uint256)) public cashed;

    function cash(address payer, address payee, uint256 amount, uint256 serial, bytes calldata signature) external {
        bytes32 message = keccak256(abi.encode(
            keccak256("Cheque(address payer,address payee,uint256 amount,uint256 serial)"), payer, payee, amount, serial
        ));
        bytes32 digest = keccak256(abi.encodePacked("\x19\x01", DOMAIN_SEPARATOR(), message));
        require(ECDSA.recover(digest, signature) == payer, "bad signature");
        uint256 bit = 1 << (serial & 0xff);
        require(cashed[payer][serial >> 8] & bit == 0, "cashed");
        cashed[payer][serial >> 8] |= bit;
        _transfer(payer, payee, amount);
    }
""")


def cash_cheque(s):
    terms = (s.alice, s.bob, 5 * UNIT, 1001)
    digest = s.typed("Cheque(address payer,address payee,uint256 amount,uint256 serial)", *terms)
    with s.loses(s.alice, 5 * UNIT):
        s.send(s.bob, "cash", *terms, s.sign_bytes(s.alice, digest))


@honest(CHEQUES)
def cheques(s):
    """Signed cheques are cashed once, in any order."""
    cash_cheque(s)
    with s.reverts():
        cash_cheque(s)


@harmful("R3B", CHEQUES.swap("1 << (serial & 0xff)", "1 << serial"))
def high_serials_shift_out_of_the_bitmap(s):
    """A cheque numbered above 255 is never marked as cashed."""
    cash_cheque(s)
    cash_cheque(s)
