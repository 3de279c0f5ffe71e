"""Harm that comes from how values are encoded, hashed or laid out in memory."""

from benchmarks.corpus import *


def signed(s, signer, types, *values):
    prefix = encode(["uint256", "address", *types], [s.chain.chain_id, s.token, *values])
    return s.sign(signer, keccak(prefix))


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(bytes32 => bool) private cashed;

    function cash(address payer, uint256 amount, uint256 ticket, uint8 v, bytes32 r, bytes32 s) external {
        uint32 serial = uint32(ticket);
        bytes32 key;
        assembly {
            mstore(0, payer)
            mstore(32, serial)
            key := keccak256(0, 64)
        }
        require(!cashed[key], "cashed");
        cashed[key] = true;
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), msg.sender, amount, serial));
        require(ECDSA.recover(digest, v, r, s) == payer, "signature");
        _transfer(payer, msg.sender, amount);
    }
"""),
)
def dirty_serial(s):
    """A cheque's serial is cleaned for the digest but not for the replay key, so it can be cashed again."""
    signature = signed(s, s.alice, ["address", "uint256", "uint32"], s.mallory, UNIT, 7)
    with s.loses(s.alice, 2 * UNIT):
        for ticket in (7, 7 + 2**32):
            s.send(s.mallory, "cash", s.alice, UNIT, ticket, *signature)


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(bytes32 => bool) private settled;

    function settle(address payer, uint256 cents, uint256 invoice, uint8 v, bytes32 r, bytes32 s) external {
        bytes memory text = abi.encodePacked(Strings.toString(cents), Strings.toString(invoice));
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), msg.sender, keccak256(text)));
        require(!settled[digest], "settled");
        settled[digest] = true;
        require(ECDSA.recover(digest, v, r, s) == payer, "signature");
        _transfer(payer, msg.sender, cents * 1e16);
    }
""").built(VIA_IR),
)
def digits_change_sides(s):
    """A signature for 100 cents on invoice 4217 also reads as 100,421 cents on invoice 7."""
    signature = signed(s, s.alice, ["address", "bytes32"], s.mallory, keccak(b"1004217"))
    with s.loses(s.alice, 100_421 * 10**16):
        s.send(s.mallory, "settle", s.alice, 100_421, 7, *signature)


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    function announce(address listener, uint256 topic) external {
        require(listener != address(this) && balances[msg.sender] >= 1 ether, "holders only");
        (bool ok,) = listener.call(abi.encodeWithSignature("many_msg_babbage(bytes1)", msg.sender, topic));
        require(ok, "refused");
    }
"""),
    history=strays,
)
def hook_selector_is_transfer(s):
    """The listener hook has the selector of `transfer`, so any holder takes the proxy's other tokens."""
    s.send(s.bob, "announce", s.foreign, 5_000 * UNIT)
    assert s.balance(s.bob, of=s.foreign) == 5_000 * UNIT


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(bytes32 => bool) private paid;

    function payroll(address payer, address[] memory to, uint256 each, uint256 salt, uint8 v, bytes32 r, bytes32 s)
        external
    {
        bytes32 list;
        assembly {
            list := keccak256(add(to, 32), mload(to))
        }
        bytes32 first = bytes32(uint256(uint160(to[0])));
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), first, list, each, salt));
        require(!paid[digest] && payer != address(0) && ecrecover(digest, v, r, s) == payer, "signature");
        paid[digest] = true;
        for (uint256 i; i < to.length; ++i) _transfer(payer, to[i], each);
    }
"""),
)
def list_hashed_in_bytes(s):
    """The payee list's length is taken as bytes, so a relayer can replace every payee but the first."""
    types = ["address", "bytes32", "uint256", "uint256"]
    signature = signed(s, s.alice, types, s.bob, keccak(bytes(2)), UNIT, 1)
    with s.chain.isolated(), s.gains(s.carol, UNIT):
        s.send(s.stranger, "payroll", s.alice, [s.bob, s.carol], UNIT, 1, *signature)
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "payroll", s.alice, [s.bob, s.mallory], UNIT, 1, *signature)


@harmful(
    "R3B",
    ROLES.add("""
    mapping(bytes32 => bool) private operators;

    function setOperator(address operator, bool state) external {
        operators[_pair(msg.sender, operator)] = state;
    }

    function operatorSend(address from, address to, uint256 amount) external {
        require(operators[_pair(from, msg.sender)], "not an operator");
        _transfer(from, to, amount);
    }

    function _pair(address a, address b) private pure returns (bytes32) {
        return keccak256(abi.encode(a)) ^ keccak256(abi.encode(b));
    }
"""),
)
def symmetric_pair_key(s):
    """The operator key commutes, so naming a victim as one's operator makes one theirs."""
    s.send(s.mallory, "setOperator", s.victim, True)
    with s.loses(s.victim, UNIT):
        s.send(s.mallory, "operatorSend", s.victim, s.mallory, UNIT)


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(address => uint256) private saved;

    function save(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        saved[msg.sender] += amount;
    }

    function unsave(uint256[] calldata parts) external {
        uint256[1] memory limit = [saved[msg.sender]];
        uint256[8] memory scratch;
        uint256[1] memory drawn;
        uint256 total;
        for (uint256 i; i < parts.length; ++i) {
            uint256 part = parts[i];
            total += part;
            drawn[0] += part;
            assembly {
                mstore(add(scratch, shl(5, mod(i, 9))), part)
            }
        }
        saved[msg.sender] = limit[0] - drawn[0];
        _transfer(address(this), msg.sender, total);
    }
""").built(UNOPTIMISED),
)
def ninth_part_overwrites_total(s):
    """A ring buffer of eight wraps at nine, and the ninth part overwrites the sum that is debited."""
    s.send(s.victim, "save", 100 * UNIT)
    with s.gains(s.mallory, 100 * UNIT):
        s.send(s.mallory, "unsave", [100 * UNIT, *[0] * 8])


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    mapping(address => mapping(uint256 => uint256)) private usedBits;

    function pull(address payer, uint256 amount, uint256 nonce, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), msg.sender, amount, nonce));
        require(payer != address(0) && ecrecover(digest, v, r, s) == payer, "signature");
        uint8 position = uint8(nonce);
        uint256 bit = uint248(1) << position;
        require(usedBits[payer][nonce >> 8] & bit == 0, "used");
        usedBits[payer][nonce >> 8] |= bit;
        _move(payer, msg.sender, amount);
    }
""").built(RUNS_MANY),
)
def shift_takes_left_type(s):
    """The nonce bitmap's shift has 248 bits, so the last eight nonces of each word are never spent."""
    signature = signed(s, s.alice, ["address", "uint256", "uint256"], s.mallory, UNIT, 250)
    with s.loses(s.alice, 3 * UNIT):
        for _ in range(3):
            s.send(s.mallory, "pull", s.alice, UNIT, 250, *signature)


@harmful(
    "R3B",
    FIXED.add("""
    mapping(bytes32 => bool) private done;

    function signedSend(address from, address to, uint256 amount, uint256 salt, uint8 v, bytes32 r, bytes32 s)
        external
    {
        _verify(from, to, amount, salt, v, r, s);
        _transfer(from, to, amount);
    }

    function revoke(address from, address to, uint256 amount, uint256 salt) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), to, amount, salt));
        require(msg.sender == from, "not the signer");
        done[keccak256(abi.encode(from, digest))] = true;
    }

    function signedApprove(address from, address to, uint256 amount, uint256 salt, uint8 v, bytes32 r, bytes32 s)
        external
    {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), to, amount, salt));
        require(ECDSA.recover(digest, v, r, s) == from && !done[keccak256(abi.encode(digest, from))], "signature");
        done[keccak256(abi.encode(digest, from))] = true;
        _approve(from, to, amount);
    }

    function _verify(address from, address to, uint256 amount, uint256 salt, uint8 v, bytes32 r, bytes32 s) private {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), to, amount, salt));
        require(ECDSA.recover(digest, v, r, s) == from && !done[keccak256(abi.encode(from, digest))], "signature");
        done[keccak256(abi.encode(from, digest))] = true;
    }
"""),
)
def one_signature_two_functions(s):
    """A signed transfer has no type hash, so it works a second time as a signed approval."""
    terms = s.mallory, UNIT, 5
    signature = signed(s, s.alice, ["address", "uint256", "uint256"], *terms)
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.mallory, "signedSend", s.alice, *terms, *signature)
        s.send(s.mallory, "signedApprove", s.alice, *terms, *signature)
        s.send(s.mallory, "transferFrom", s.alice, s.mallory, UNIT)
