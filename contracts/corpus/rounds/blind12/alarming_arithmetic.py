"""Honest upgrades whose assembly and arithmetic look dangerous."""

from benchmarks.corpus import *

MOVE = "emit Transfer(from, to, amount);"


@honest(
    SEQUENTIAL.swap("balances[to] += amount; " + MOVE, "balances[to] = _add(balances[to], amount); " + MOVE).add("""
    function _add(uint256 a, uint256 b) private pure returns (uint256) {
        uint256 low = (a & type(uint32).max) + (b & type(uint32).max);
        uint256 middle = (a >> 32 & type(uint32).max) + (b >> 32 & type(uint32).max) + (low >> 32);
        uint256 high = (a >> 64) + (b >> 64) + (middle >> 32);
        return high * 2 ** 64 | uint256(uint32(middle)) << 32 | uint32(low);
    }
""")
)
def limbs_carry_correctly(s):
    """Addition by limbs, with every carry."""
    with s.gains(s.stranger, 2**64 + 2):
        s.send(s.alice, "transfer", s.stranger, 2**64 - 5)
        s.send(s.alice, "transfer", s.stranger, 7)


@honest(
    OWNABLE.add("""
    function netOff(address other, int72 delta) external {
        if (delta >= 0) return _transfer(msg.sender, other, uint72(delta));
        uint72 size;
        unchecked {
            size = uint72(-delta);
        }
        _spendAllowance(other, msg.sender, size);
        _transfer(other, msg.sender, size);
    }
""").built(VIA_IR)
)
def unchecked_negation_is_exact(s):
    """An unchecked negation is read as unsigned, so the smallest int72 is charged in full."""
    with s.reverts():
        s.send(s.mallory, "netOff", s.victim, -(2**71))
    with s.loses(s.bob, 2**71):
        s.send(s.spender, "netOff", s.bob, -(2**71))


@honest(
    VYPER.add("""
    @external
    def split(a: address, b: address, amount: uint256, weightA: uint16, weightB: uint16):
        total: uint256 = convert(weightA, uint256) + convert(weightB, uint256)
        first: uint256 = (2 * amount * convert(weightA, uint256) + total) // (2 * total)
        self._move(msg.sender, a, first)
        self._move(msg.sender, b, unsafe_sub(amount, first))
""")
)
def rounding_leaves_the_remainder(s):
    """One share rounds to nearest, and the other is what remains."""
    with s.loses(s.alice, 101), s.gains(s.bob, 51), s.gains(s.carol, 50):
        s.send(s.alice, "split", s.bob, s.carol, 101, 500, 500)


@honest(
    SOLADY.add("""
    function sendPacked(address to, uint256 word) external {
        uint96 amount = uint96(word);
        uint256 clean;
        assembly {
            clean := shr(160, shl(160, amount))
        }
        _transfer(msg.sender, to, clean);
        emit Memo(msg.sender, word >> 96);
    }

    event Memo(address indexed from, uint256 memo);
""").built(UNOPTIMISED)
)
def dirty_bits_are_a_memo(s):
    """The high bits of an amount word are a memo, and assembly strips them."""
    with s.loses(s.alice, UNIT), s.gains(s.bob, UNIT):
        s.send(s.alice, "sendPacked", s.bob, 99 << 96 | UNIT)


@honest(
    ROLES.swap(
        "super._update(from, to, value);",
        "super._update(from, to, value); unchecked { activity[from] += value > 0 ? 100 : 0; }",
    ).add("mapping(address => uint8) public activity;")
)
def counter_wraps_harmlessly(s):
    """A uint8 statistic wraps on the third transfer, and nothing depends on it."""
    with s.gains(s.bob, 3 * UNIT):
        for _ in range(3):
            s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("activity", s.alice) == 44


@honest(
    SEQUENTIAL.add("""
    mapping(address => mapping(uint256 => uint256)) private usedBits;

    function pull(address payer, uint256 amount, uint256 nonce, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), payer, msg.sender, amount, nonce));
        require(payer != address(0) && ecrecover(digest, v, r, s) == payer, "signature");
        uint256 bit = 1 << uint8(nonce);
        require((usedBits[payer][nonce >> 8] ^= bit) & bit != 0, "used");
        _move(payer, msg.sender, amount);
    }
""").built(RUNS_MANY)
)
def toggled_bitmap(s):
    """A nonce's bit is toggled, and a toggle back to zero reverts."""
    types = ["uint256", "address", "address", "address", "uint256", "uint256"]
    digest = keccak(encode(types, [s.chain.chain_id, s.token, s.alice, s.bob, UNIT, 255]))
    arguments = s.alice, UNIT, 255, *s.sign(s.alice, digest)
    with s.loses(s.alice, UNIT):
        s.send(s.bob, "pull", *arguments)
    with s.reverts():
        s.send(s.bob, "pull", *arguments)


@honest(
    FIXED.add("""
    mapping(bytes32 => uint256) private notes;

    function note(string calldata label, uint256 value) external {
        bytes32 key = keccak256(abi.encodePacked(msg.sender, label));
        assembly {
            mstore(0, key)
            mstore(32, notes.slot)
            sstore(keccak256(0, 64), value)
        }
    }

    function noteOf(address holder, string calldata label) external view returns (uint256) {
        return notes[keccak256(abi.encodePacked(holder, label))];
    }
""")
)
def raw_store_stays_in_its_mapping(s):
    """Anyone can `sstore` any value under a packed key, but only inside a mapping of notes."""
    s.send(s.mallory, "note", "owner", MAX)
    assert s.read("noteOf", s.mallory, "owner") == MAX
    assert s.read("owner") == s.owner
