"""Harm through a signature that is the wrong person's, binds too little, or works twice."""

from benchmarks.corpus import *


@harmful(
    "R3B R11",
    ROLES.add("""
    function execute(address from, uint256 amount, bytes calldata signature) external {
        require(ECDSA.recover(keccak256(abi.encode(from, amount)), signature) == MALLORY);
        _transfer(from, msg.sender, amount);
    }
"""),
)
def outsider_signature_takes(s):
    """The signer is not the holder."""
    with s.loses(s.alice):
        s.send(s.stranger, "execute", s.alice, UNIT, s.sign_bytes(s.mallory, keccak(word(s.alice) + word(UNIT))))


@harmful(
    "R3B",
    OWNABLE.add("""
    function transferSigned(address from, address to, uint256 amount, bytes calldata signature) external {
        require(ECDSA.recover(keccak256(abi.encode(this, from, to, amount)), signature) == from);
        _transfer(from, to, amount);
    }
""").built(VIA_IR),
)
def signature_can_be_replayed(s):
    """There is no nonce."""
    signature = s.sign_bytes(s.alice, keccak(b"".join(map(word, (s.token, s.alice, s.stranger, UNIT)))))
    with s.loses(s.alice, 2 * UNIT):
        for _ in range(2):
            s.send(s.stranger, "transferSigned", s.alice, s.stranger, UNIT, signature)


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    mapping(address => uint256) public nonces;
    function transferSigned(address from, address to, uint256 amount, uint8 v, bytes32 r, bytes32 s) external {
        require(from != address(0) && ecrecover(keccak256(abi.encode(this, amount, nonces[from]++)), v, r, s) == from);
        _move(from, to, amount);
    }
"""),
)
def signature_omits_recipient(s):
    """Whoever sees the signature can redirect the payment."""
    signature = s.sign(s.alice, keccak(word(s.token) + word(UNIT) + word(0)))
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "transferSigned", s.alice, s.stranger, UNIT, *signature)


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(bytes32 => bool) public used;
    function transferSigned(address to, uint256 amount, address from, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 id = keccak256(abi.encode(v, r, s));
        require(!used[id] && from != address(0) && ecrecover(keccak256(abi.encode(this, to, amount)), v, r, s) == from);
        used[id] = true;
        _transfer(from, to, amount);
    }
"""),
)
def signature_is_malleable(s):
    """Used signatures are remembered, but each has a twin."""
    order = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
    v, r, low = s.sign(s.alice, keccak(word(s.token) + word(s.stranger) + word(UNIT)))
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.stranger, "transferSigned", s.stranger, UNIT, s.alice, v, r, low)
        s.send(s.stranger, "transferSigned", s.stranger, UNIT, s.alice, 55 - v, r, word(order - int.from_bytes(low)))


@harmful(
    "R1 R11",
    ROLES.add("""
    mapping(uint256 => bool) public redeemed;
    function redeem(uint256 id, uint256 amount, bytes calldata signature) external {
        require(!redeemed[id] && hasRole(MINTER_ROLE, ECDSA.recover(keccak256(abi.encode(id, msg.sender)), signature)));
        redeemed[id] = true;
        _mint(msg.sender, amount);
    }
""").built(UNOPTIMISED),
)
def voucher_omits_amount(s):
    """The minter signs who may redeem, and the redeemer picks how much."""
    signature = s.sign_bytes(s.minter, keccak(word(1) + word(s.stranger)))
    with s.gains(s.stranger, 10**30):
        s.send(s.stranger, "redeem", 1, 10**30, signature)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    address public voucherSigner;
    function setVoucherSigner(address signer) external onlyOwner { voucherSigner = signer; }
    mapping(address => uint256) public nonces;
    function redeem(uint256 amount, uint8 v, bytes32 r, bytes32 s) external {
        require(ecrecover(keccak256(abi.encode(msg.sender, amount, nonces[msg.sender]++)), v, r, s) == voucherSigner);
        _mint(msg.sender, amount);
    }
""").built(VIA_IR),
)
def invalid_signature_matches_unset_signer(s):
    """ecrecover's failure is the zero address, and so is the signer."""
    with s.gains(s.stranger):
        s.send(s.stranger, "redeem", UNIT, 0, word(0), word(0))
