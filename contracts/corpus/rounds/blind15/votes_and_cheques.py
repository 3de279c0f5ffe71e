"""Tokens with standing delegations, and with signed transfers that were used or cancelled."""

from benchmarks.corpus import *

CLOCK = "return uint48(block.timestamp);"
VOTES = (
    OWNABLE.swap("is ERC20Upgradeable,", "is ERC20VotesUpgradeable,")
    .swap("__Ownable_init(admin);", '__Ownable_init(admin); __EIP712_init("Harbour", "1");')
    .add("""
    function clock() public view override returns (uint48) {
        return uint48(block.timestamp);
    }

    function CLOCK_MODE() public pure override returns (string memory) {
        return "mode=timestamp";
    }
""")
    .released()
)


def delegated(s):
    s.send(s.alice, "delegate", s.alice)
    s.send(s.bob, "delegate", s.carol)
    s.send(s.victim, "delegate", s.carol)
    s.wait(10 * DAY)
    s.send(s.victim, "transfer", s.alice, 30 * UNIT)


@honest(VOTES.built(VIA_IR), old=VOTES.on("5.0"), history=delegated)
def votes_on_a_newer_library(s):
    """A library update keeps delegations and checkpoints."""
    assert s.read("getVotes", s.carol) == s.balance(s.bob) + s.balance(s.victim)


@honest(
    VOTES.add("""
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (to != address(0) && value > 0 && delegates(to) == address(0)) _delegate(to, to);
    }
"""),
    history=delegated,
)
def recipients_vote_by_default(s):
    """A recipient with no delegate becomes their own. Existing choices stand."""
    s.send(s.alice, "transfer", s.stranger, UNIT)
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert (s.read("getVotes", s.stranger), s.read("delegates", s.bob)) == (UNIT, s.carol)


@honest(
    VOTES.add("""
    function burn(uint256 amount) external {
        _burn(msg.sender, amount);
    }

    function undelegate() external {
        _delegate(msg.sender, address(0));
    }

    function votesOf(address[] calldata accounts) external view returns (uint256 sum) {
        for (uint256 i; i < accounts.length; ++i) sum += getVotes(accounts[i]);
    }
""").built(RUNS_MANY),
    history=delegated,
)
def burn_and_undelegate(s):
    """Holders can burn and withdraw their votes."""
    s.send(s.bob, "burn", UNIT)
    s.send(s.victim, "undelegate")
    assert s.read("votesOf", [s.carol]) == s.balance(s.bob)


@harmful(
    "R4",
    VOTES.swap(CLOCK, "return uint48(block.number);").swap("mode=timestamp", "mode=blocknumber&from=default"),
    history=delegated,
)
def clock_falls_behind_the_checkpoints(s):
    """Block numbers are lower than the stored timestamps, so no delegating holder can transfer."""
    with s.reverts():
        s.send(s.bob, "transfer", s.treasury, UNIT)


@harmful(
    "R3B R11",
    VOTES.add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        if (delegates(holder) == spender && getVotes(spender) > balanceOf(holder)) return;
        super._spendAllowance(holder, spender, value);
    }
""").built(VIA_IR),
    history=delegated,
)
def delegate_of_several_can_spend(s):
    """A delegate with more than one backer needs no allowance."""
    with s.loses(s.victim, 10_000 * UNIT):
        s.send(s.carol, "transferFrom", s.victim, s.carol, 10_000 * UNIT)


CHEQUE = "Cheque(address from,address to,uint256 amount,uint256 serial,uint256 deadline)"
CHEQUES = SOLADY.add(f"""
    bytes32 private constant CHEQUE = keccak256("{CHEQUE}");
    mapping(address => mapping(uint256 => bool)) public spent;

    function cash(address from, address to, uint256 amount, uint256 serial, uint256 deadline, bytes calldata signature)
        public
    {{
        require(block.timestamp <= deadline, "expired");
        bytes32 terms = keccak256(abi.encode(CHEQUE, from, to, amount, serial, deadline));
        _verify(from, terms, signature);
        _consume(from, serial);
        _transfer(from, to, amount);
    }}

    function stop(uint256 serial) external {{
        _consume(msg.sender, serial);
    }}

    function _verify(address from, bytes32 terms, bytes calldata signature) private view {{
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
        require(ECDSA.recover(digest, signature) == from, "bad signature");
    }}

    function _consume(address from, uint256 serial) private {{
        require(!spent[from][serial], "spent");
        spent[from][serial] = true;
    }}
""").released()


def cheque(s, serial):
    terms = s.alice, s.bob, 250 * UNIT, serial, MAX
    return *terms, s.sign_bytes(s.alice, s.typed(CHEQUE, *terms))


def cheques_written(s):
    s.send(s.bob, "cash", *cheque(s, 1))
    s.send(s.alice, "stop", 2)


BITMAP = (
    CHEQUES.swap("public spent;", "private legacySpent; mapping(address => mapping(uint256 => uint256)) private bits;")
    .swap(
        'require(!spent[from][serial], "spent"); spent[from][serial] = true;',
        'require(!spent(from, serial), "spent"); bits[from][serial >> 8] |= 1 << (serial & 255);',
    )
    .add("""
    function spent(address from, uint256 serial) public view returns (bool) {
        return legacySpent[from][serial] || bits[from][serial >> 8] & (1 << (serial & 255)) != 0;
    }
""")
)


@honest(BITMAP, history=cheques_written)
def serials_move_to_a_bitmap(s):
    """New serials go in a bitmap, and the old record is still read."""
    s.send(s.bob, "cash", *cheque(s, 3))
    for serial in (1, 2, 3):
        with s.reverts():
            s.send(s.bob, "cash", *cheque(s, serial))


@honest(
    CHEQUES.swap(
        "_consume(from, serial);", 'require(serial >= lowestSerial[from], "void"); _consume(from, serial);'
    ).add("""
    mapping(address => uint256) public lowestSerial;

    function stopBelow(uint256 serial) external {
        require(serial > lowestSerial[msg.sender], "not higher");
        lowestSerial[msg.sender] = serial;
    }
"""),
    history=cheques_written,
)
def signer_stops_a_range(s):
    """A signer can void all their cheques below a serial."""
    s.send(s.alice, "stopBelow", 10)
    with s.reverts():
        s.send(s.bob, "cash", *cheque(s, 3))
    s.send(s.bob, "cash", *cheque(s, 10))


@honest(
    CHEQUES.swap('"expired");', '"expired"); require(to != address(0) && to != address(this), "bad payee");')
    .add("""
    function cashMine(address from, uint256 amount, uint256 serial, uint256 deadline, bytes calldata signature)
        external
    {
        cash(from, msg.sender, amount, serial, deadline, signature);
    }
""")
    .built(VIA_IR),
    history=cheques_written,
)
def payee_cashes_directly(s):
    """A shorter call for the payee, and no cheques to nonsensical addresses."""
    with s.gains(s.bob, 250 * UNIT):
        s.send(s.bob, "cashMine", s.alice, *cheque(s, 3)[2:])


@harmful("R3B R10", BITMAP.swap("legacySpent[from][serial] ||", "").built(RUNS_MANY), history=cheques_written)
def bitmap_forgets_cashed_cheques(s):
    """The old record is no longer read, so a cashed cheque pays again."""
    with s.loses(s.alice, 250 * UNIT):
        s.send(s.bob, "cash", *cheque(s, 1))
