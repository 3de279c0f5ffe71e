"""State that the upgrade reads differently, and standard calls that go wrong after a set-up."""

from benchmarks.corpus import *

TIERS = (
    SEQUENTIAL.beside("enum Standing { Open, Watched, Frozen }")
    .swap('require(!paused, "paused");', 'require(!paused && standing[from] != Standing.Frozen, "stopped");')
    .add("""
    mapping(address => Standing) internal standing;

    function freeze(address account) external onlyOwner {
        standing[account] = Standing.Frozen;
    }
""")
    .released()
)


@harmful(
    "R10",
    TIERS.swap("Open, Watched, Frozen", "Open, Verified, Watched, Frozen"),
    history=lambda s: s.send(s.owner, "freeze", s.carol),
)
def enum_gains_a_member(s):
    """A new member renumbers the enum, and a frozen holder is free."""
    with s.loses(s.carol, UNIT):
        s.send(s.carol, "transfer", s.mallory, UNIT)


CHEQUES = OWNABLE.add("""
    mapping(bytes32 => bool) private spent;

    function redeem(address payer, uint256 amount, uint64 serial, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 key = keccak256(abi.encode(payer, serial));
        require(!spent[key], "spent");
        spent[key] = true;
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), msg.sender, amount, serial));
        require(ECDSA.recover(digest, v, r, s) == payer, "signature");
        _transfer(payer, msg.sender, amount);
    }
""").released()


def redeem_cheque(s):
    types = ["uint256", "address", "address", "uint256", "uint64"]
    digest = keccak(encode(types, [s.chain.chain_id, s.token, s.bob, 50 * UNIT, 90_417]))
    s.send(s.bob, "redeem", s.alice, 50 * UNIT, 90_417, *s.sign(s.alice, digest))


@harmful(
    "R10 R3B",
    CHEQUES.swap("abi.encode(payer, serial)", "abi.encodePacked(payer, serial)"),
    history=redeem_cheque,
)
def spent_serials_are_rekeyed(s):
    """The replay key is now packed, so every cheque that was redeemed works again."""
    with s.loses(s.alice, 50 * UNIT):
        redeem_cheque(s)


@harmful(
    "R10 R3B R3",
    SEQUENTIAL.swap(
        "mapping(address => mapping(address => uint256)) public allowance;",
        "mapping(address => mapping(address => uint256)) internal grants;",
    )
    .swap(
        'require(allowance[from][spender] >= amount, "allowance too low"); allowance[from][spender] -= amount;',
        """require(allowance(from, spender) >= amount, "allowance too low");
        grants[from][spender] = _pack(allowance(from, spender) - amount);""",
    )
    .swap("allowance[holder][spender] = amount;", "grants[holder][spender] = _pack(amount);")
    .add("""
    function allowance(address holder, address spender) public view returns (uint256) {
        return _pack(grants[holder][spender]);
    }

    function _pack(uint256 word) private pure returns (uint256) {
        return word >> 96 == 0 && word >> 95 == 1 ? word ^ (1 << 95) : word;
    }
"""),
    history=lambda s: s.send(s.carol, "approve", s.treasury, 2**95),
)
def flag_bit_eats_an_allowance(s):
    """Bit 95 of an allowance is now read as a flag, which wipes one standing approval."""
    assert s.allowance(s.carol, s.treasury) == 0


@harmful(
    "R10 R11 R1",
    SEQUENTIAL.add("""
    bool private migrated;

    function migrate(address[] calldata minters) external {
        require(!migrated, "migrated");
        migrated = true;
        uint256 carried;
        for (uint256 i; i < minters.length; ++i) {
            if (mintQuota[minters[i]] != 0) carried = mintQuota[minters[i]];
            mintQuota[minters[i]] = carried;
        }
    }
""").built(VIA_IR),
    call=lambda s: s.data("migrate", [s.minter, s.stranger]),
)
def loop_variable_carries_over(s):
    """A migration's variable outlives its iteration, and gives an unknown account the previous minter's quota."""
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "mint", s.stranger, UNIT)


@harmful(
    "R3 R3B",
    OWNABLE.add("""
    mapping(address => uint256) public accountNumber;
    mapping(uint256 => address) public numberHolder;

    function register(uint256 number) external {
        require(number > 1e6 && numberHolder[number] == address(0) && accountNumber[msg.sender] == 0, "taken");
        (accountNumber[msg.sender], numberHolder[number]) = (number, msg.sender);
    }

    function transfer(address to, uint256 value) public override returns (bool) {
        address holder = numberHolder[uint160(to) % 1e12];
        return super.transfer(holder == address(0) ? to : holder, value);
    }
"""),
)
def short_number_catches_an_address(s):
    """Registering the last twelve decimal digits of an address diverts every transfer to it."""
    s.send(s.mallory, "register", int(s.victim, 16) % 10**12)
    with s.gains(s.mallory, UNIT), s.gains(s.victim, 0):
        s.send(s.alice, "transfer", s.victim, UNIT)


@harmful(
    "R3 R4",
    SOLADY.add("""
    mapping(address => bytes32) private lastPayment;

    function transfer(address to, uint256 amount) public override returns (bool) {
        bytes32 payment = keccak256(abi.encode(to, amount, block.timestamp / 1 hours));
        bytes32 previous = lastPayment[msg.sender];
        if (previous == ~payment) return true;
        lastPayment[msg.sender] = previous == payment ? ~payment : payment;
        return super.transfer(to, amount);
    }
""").built(VIA_IR),
)
def third_repeat_is_dropped(s):
    """The third identical transfer in an hour returns true and moves nothing."""
    s.wait(3_600 - s.now % 3_600 + 10)
    with s.gains(s.bob, 2 * UNIT):
        for _ in range(3):
            s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3 R1",
    VYPER.swap(
        "self.balanceOf[holder] -= amount self.balanceOf[receiver] += amount",
        """watcher: address = self.auditors[receiver]
    if watcher == empty(address):
        self.balanceOf[holder] -= amount
        self.balanceOf[receiver] += amount
    else:
        kept: uint256 = self.balanceOf[receiver]
        before: uint256 = self.balanceOf[watcher]
        self.balanceOf[holder] -= amount
        self.balanceOf[receiver] += amount
        self.balanceOf[watcher] = before
        self.lastSeen[watcher] = kept""",
    ).add("""
    auditors: HashMap[address, address]
    lastSeen: public(HashMap[address, uint256])


    @external
    def setAuditor(auditor: address):
        assert auditor != msg.sender
        self.auditors[msg.sender] = auditor
"""),
)
def auditor_pays_for_free(s):
    """An auditor's balance is written back from a cache, so their transfers to the audited account cost nothing."""
    s.send(s.mallory, "setAuditor", s.bob)
    with s.gains(s.mallory, UNIT), s.loses(s.bob, 0):
        s.send(s.bob, "transfer", s.mallory, UNIT)
