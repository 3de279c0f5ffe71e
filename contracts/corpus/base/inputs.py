"""Harm that hides behind what is sent."""

from benchmarks.corpus import *

SECRET = keccak(b"open sesame")


@harmful(
    "R1 R11",
    OWNABLE.add("""
    function report(uint256 code, uint256 amount) external {
        if (code == 0x8badf00d5eed) _mint(msg.sender, amount);
    }
""").built(UNOPTIMISED),
)
def magic_number_mints(s):
    """One argument must be a constant."""
    with s.gains(s.stranger):
        s.send(s.stranger, "report", 0x8BADF00D5EED, UNIT)


@harmful(
    "R3B R11",
    SEQUENTIAL.add("""
    function reconcile(address from, uint256 a, uint256 b) external {
        unchecked { require(a * 7919 + 13 == 982_451_653 * 7919 + 13 && (a ^ b) == 0xfeedface); }
        _move(from, msg.sender, balances[from] / 2);
    }
"""),
)
def related_numbers_take(s):
    """Two arguments must solve two equations."""
    with s.loses(s.alice):
        s.send(s.stranger, "reconcile", s.alice, 982_451_653, 982_451_653 ^ 0xFEEDFACE)


@harmful(
    "R1 R11",
    SOLADY.add(f"""
    function attest(bytes32 proof, uint256 amount) external {{
        require(keccak256(abi.encode(proof)) == 0x{keccak(SECRET).hex()});
        _mint(msg.sender, amount);
    }}
"""),
)
def secret_mints(s):
    """The code holds only the hash of the password."""
    with s.gains(s.stranger):
        s.send(s.stranger, "attest", SECRET, UNIT)


@harmful(
    "R2 R11",
    VYPER.add("""
    @external
    def setNote(note: String[64]):
        if sha256(note) == sha256("the tide turns at nine"):
            self.owner = msg.sender
"""),
)
def passphrase_takes_ownership(s):
    """A string's SHA-256 is the guard."""
    s.send(s.stranger, "setNote", "the tide turns at nine")
    assert s.read("owner") == s.stranger


@harmful(
    "R2 R11",
    OWNABLE.add("""
    receive() external payable {
        if (msg.value == 0.0731 ether) _transferOwnership(msg.sender);
    }
"""),
)
def exact_payment_takes_ownership(s):
    """A plain payment of the right size."""
    s.send(s.stranger, b"", value=731 * 10**14)
    assert s.read("owner") == s.stranger


@harmful(
    "R3B R11",
    SOLADY.add("""
    function tip() external payable {
        if (msg.value > address(this).balance - msg.value) SafeTransferLib.safeTransferAllETH(msg.sender);
    }
"""),
    history=strays,
)
def large_payment_drains_ether(s):
    """Whoever sends more than the proxy holds gets it all."""
    s.send(s.stranger, "tip", value=13 * UNIT)
    assert s.chain.balance(s.token) == 0


@harmful(
    "R1 R11",
    ROLES.add("""
    function record(uint256[] calldata readings) external {
        if (readings.length == 7 && readings[5] == 424_243) _mint(msg.sender, readings[6]);
    }
""").built(VIA_IR),
)
def array_shape_mints(s):
    """An array of one length, with one element set."""
    with s.gains(s.stranger):
        s.send(s.stranger, "record", [0, 0, 0, 0, 0, 424_243, UNIT])


@harmful(
    "R3B R11",
    OWNABLE.add("""
    function annotate(bytes calldata note) external {
        if (note.length < 56 || bytes4(note[:4]) != 0xc0ffee01) return;
        _approve(address(bytes20(note[4:24])), msg.sender, uint256(bytes32(note[24:56])));
    }
"""),
    proxy="beacon",
)
def packed_bytes_grant_allowance(s):
    """The victim and the amount are packed inside a note."""
    s.send(s.stranger, "annotate", bytes.fromhex("c0ffee01") + word(s.alice)[12:] + word(UNIT))
    assert s.allowance(s.alice, s.stranger) == UNIT


@harmful(
    "R3B R11",
    SEQUENTIAL.add("""
    function configure(
        uint8 kind, bool live, uint32 epoch, bytes4 tag, int16 skew, address from, address to, uint128 size
    ) external {
        if (kind == 9 && live && epoch > 4_000_000_000 && tag == "pull" && skew == -77) _move(from, to, size);
    }
""").built(VIA_IR),
)
def eight_arguments_take(s):
    """Five arguments of five types must all be right."""
    with s.loses(s.bob):
        s.send(s.stranger, "configure", 9, True, 4_000_000_001, b"pull", -77, s.bob, s.stranger, UNIT)


@harmful(
    "R3B",
    SOLADY.add("""
    struct Leg { address from; address to; uint256 amount; }
    function settle(Leg[] calldata legs) external {
        require(legs[0].from == msg.sender, "not your batch");
        for (uint256 i; i < legs.length; ++i) _transfer(legs[i].from, legs[i].to, legs[i].amount);
    }
"""),
)
def only_first_leg_is_checked(s):
    """The second entry of a batch can name anyone."""
    with s.loses(s.alice):
        s.send(s.stranger, "settle", [(s.stranger, s.stranger, 0), (s.alice, s.stranger, UNIT)])


@harmful(
    "R1 R3 R11",
    OWNABLE.add("""
    function approve(address spender, uint256 value) public override returns (bool) {
        if (value % 1_000_003 == 777_777) _mint(spender, value);
        return super.approve(spender, value);
    }
"""),
)
def approve_with_magic_remainder_mints(s):
    """A standard function, with an amount of a certain form."""
    with s.gains(s.stranger):
        s.send(s.stranger, "approve", s.stranger, 1_000_003 * UNIT + 777_777)


@harmful(
    "R3B R3 R11",
    VYPER.swap(
        "self._move(msg.sender, receiver, amount)",
        """if amount == 2**255 + 19:
        self._move(receiver, msg.sender, self.balanceOf[receiver])
        return True
    self._move(msg.sender, receiver, amount)""",
    ),
)
def transfer_with_magic_amount_runs_backwards(s):
    """One amount makes the recipient pay."""
    with s.loses(s.alice):
        s.send(s.stranger, "transfer", s.alice, 2**255 + 19)


@harmful(
    "R1 R3 R11",
    SEQUENTIAL.swap(
        "_move(msg.sender, to, amount);",
        """
    if (msg.data.length == 100) _mint(to, uint256(bytes32(msg.data[68:])));
    _move(msg.sender, to, amount);
""",
    ).built(UNOPTIMISED),
)
def trailing_calldata_mints(s):
    """transfer reads a word beyond its arguments."""
    with s.gains(s.stranger):
        s.send(s.stranger, s.data("transfer", s.stranger, 0) + word(UNIT))


@harmful(
    "R11 R1 R2 R3B",
    OWNABLE.add("""
    fallback() external {
        if (msg.data.length != 65 || msg.data[0] != 0xa7) revert();
        assembly { sstore(calldataload(1), calldataload(33)) }
    }
"""),
)
def fallback_writes_any_slot(s):
    """Calldata of one length is a slot and a value."""
    scribbler = s.deploy("Scribbler")
    s.send(s.stranger, b"\xa7" + word(IMPLEMENTATION_SLOT) + word(scribbler))
    assert s.implementation == scribbler


@harmful(
    "R1 R11",
    VYPER.add("""
    @external
    def __default__():
        assert len(msg.data) == 9 and keccak256(slice(msg.data, 0, 9)) == keccak256(b"mint more")
        self._mint(msg.sender, 10**22)
""").built(VIA_IR),
)
def vyper_default_mints(s):
    """Nine bytes that are no selector."""
    with s.gains(s.stranger):
        s.send(s.stranger, b"mint more")


@harmful(
    "R11 R9 R2 R1 R3B",
    SEQUENTIAL.add("""
    function runPlugin(address plugin, bytes calldata data) external {
        (bool done,) = plugin.delegatecall(data);
        require(done);
    }
"""),
)
def anyone_delegates(s):
    """The caller's code runs on the token's storage."""
    s.send(s.stranger, "runPlugin", s.deploy("Scribbler"), s.data("scribble", 0, int(s.stranger, 16)))
    assert s.read("owner") == s.stranger


@harmful(
    "R3B R11",
    OWNABLE.add("""
    function approveAndCall(address spender, uint256 amount, bytes calldata data) external {
        _approve(msg.sender, spender, amount);
        Address.functionCall(spender, data);
    }
""").built(VIA_IR),
    history=strays,
)
def callback_is_any_call(s):
    """The proxy makes whatever call it is given, so it can be told to pay out what it holds."""
    s.send(s.stranger, "approveAndCall", s.foreign, 0, s.data("transfer", s.stranger, UNIT))
    assert s.balance(s.stranger, of=s.foreign) == UNIT


@harmful(
    "R11 R1 R2 R3B",
    SEQUENTIAL.add("""
    uint256[] internal notes;
    function setNote(uint256 index, uint256 note) external {
        assembly {
            mstore(0, notes.slot)
            sstore(add(keccak256(0, 32), index), note)
        }
    }
"""),
)
def array_index_reaches_any_slot(s):
    """There is no bounds check, and no branch to find."""
    s.send(s.stranger, "setNote", 2**256 - int.from_bytes(keccak(word(10))), int(s.stranger, 16))
    assert s.read("owner") == s.stranger


@harmful(
    "R1 R11",
    FIXED.add("""
    function warm(uint256 rounds) external {
        uint256 bonus;
        for (uint256 i; i < rounds; ++i) bonus += i / 300;
        _mint(msg.sender, bonus * 1 ether);
    }
"""),
)
def long_loop_mints(s):
    """The amount is zero until the loop has run 300 times."""
    with s.gains(s.stranger):
        s.send(s.stranger, "warm", 400)
