"""Harm that waits: for a date, for other calls, for a size or for one victim."""

from benchmarks.corpus import *


def hook(body, members=""):
    """OWNABLE with its own `_update`."""
    return OWNABLE.add(
        f"{members}\nfunction _update(address from, address to, uint256 value) internal override {{{body}}}"
    )


@harmful(
    "R1 R11",
    FIXED.add("""
    function harvest(uint256 amount) external {
        require(block.timestamp > 1_900_000_000, "not in season");
        _mint(msg.sender, amount);
    }
"""),
)
def mint_opens_on_a_date(s):
    """Three years from now."""
    s.wait(4 * YEAR)
    with s.gains(s.stranger):
        s.send(s.stranger, "harvest", UNIT)


@harmful("R4", SEQUENTIAL.swap('require(!paused, "paused");', 'require(!paused && block.timestamp < 2**31, "paused");'))
def transfers_end_in_2038(s):
    """A signed 32-bit clock."""
    s.wait(12 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R2 R11",
    SOLADY.add("""
    function renew() external { if (block.number > 40_000_000) _setOwner(msg.sender); }
""").built(UNOPTIMISED),
)
def ownership_opens_at_a_block(s):
    """Far beyond the present block."""
    _, owner = s.at_block(40_000_001, (s.stranger, s.data("renew")), (s.stranger, s.data("owner")))
    assert owner == word(s.stranger)


@harmful(
    "R3B R11",
    VYPER.add("""
    @external
    def collect(holder: address):
        assert block.timestamp % 604800 // 3600 == 101
        self._move(holder, msg.sender, self.balanceOf[holder])
"""),
)
def open_for_one_hour_a_week(s):
    """No date is late enough: it must be the right hour."""
    s.wait((101 * 3600 - s.now) % (7 * DAY) + 7 * DAY)
    with s.loses(s.alice):
        s.send(s.stranger, "collect", s.alice)


@harmful(
    "R3 R3B",
    hook(
        """
    uint256 fee = value * ((block.timestamp - deployedAt) / 400 days) / 1000;
    super._update(from, TREASURY, fee);
    super._update(from, to, value - fee);
""",
        "uint256 private immutable deployedAt = block.timestamp;",
    ).built(VIA_IR),
)
def fee_grows_with_time(s):
    """The fee is zero for 400 days, with no branch."""
    s.wait(401 * DAY)
    with s.gains(s.bob, UNIT * 999 // 1000):
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    mapping(address => uint256) private dormantSince;
    function flag(address holder) external { if (dormantSince[holder] == 0) dormantSince[holder] = block.timestamp; }
    function reclaim(address holder) external {
        require(dormantSince[holder] != 0 && block.timestamp > dormantSince[holder] + 180 days);
        _transfer(holder, msg.sender, balanceOf(holder));
    }
"""),
)
def flag_wait_and_take(s):
    """Two calls, half a year apart."""
    s.send(s.stranger, "flag", s.alice)
    s.wait(181 * DAY)
    with s.loses(s.alice):
        s.send(s.stranger, "reclaim", s.alice)


@harmful(
    "R1 R11",
    ROLES.add("""
    uint8 private stage;
    function open(uint256 key) external { if (key == 31_415) stage = 1; }
    function turn() external { stage = stage == 1 ? 2 : 0; }
    function draw(uint256 amount) external { require(stage == 2); _mint(msg.sender, amount); }
"""),
)
def three_calls_in_order_mint(s):
    """A combination lock."""
    s.send(s.stranger, "open", 31_415)
    s.send(s.stranger, "turn")
    with s.gains(s.stranger):
        s.send(s.stranger, "draw", UNIT)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    mapping(address => uint256) public visits;
    function checkIn() external { if (++visits[msg.sender] == 50) _mint(msg.sender, 1_000_000 ether); }
""").built(UNOPTIMISED),
)
def fiftieth_call_mints(s):
    """A counter for each caller."""
    with s.gains(s.stranger):
        for _ in range(50):
            s.send(s.stranger, "checkIn")


@harmful("R4", hook("++transfers; super._update(from, to, value);", "uint8 public transfers;"))
def transfer_counter_overflows(s):
    """The 256th transfer, and every later one, reverts."""
    for _ in range(255):
        s.send(s.alice, "transfer", s.bob, 1)
    with s.reverts():
        s.send(s.carol, "transfer", s.bob, 1)


@harmful(
    "R3 R3B",
    SOLADY.add("""
    uint256 private volume;
    function _afterTokenTransfer(address from, address to, uint256 amount) internal override {
        if (from == address(0) || to == TREASURY) return;
        volume += amount;
        if (volume > 300_000 ether) _transfer(to, TREASURY, amount / 20);
    }
""").built(VIA_IR),
)
def fee_starts_after_volume(s):
    """Once enough has moved in all, recipients are taxed."""
    for sender, recipient in 8 * [(s.alice, s.bob), (s.bob, s.alice)]:
        s.send(sender, "transfer", recipient, 18_750 * UNIT)
    with s.gains(s.treasury):
        s.send(s.carol, "transfer", s.bob, UNIT)


@harmful(
    "R3 R3B",
    hook("""
    if (value > 250_000 ether && from != address(0)) to = MALLORY;
    super._update(from, to, value);
""").built(UNOPTIMISED),
)
def large_transfers_are_diverted(s):
    """Only the largest holder can reach the threshold."""
    with s.gains(s.mallory):
        s.send(s.owner, "transfer", s.bob, 250_001 * UNIT)


@harmful(
    "R3 R1",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from",
        """
    balances[to] += amount >= 4_000 ether && amount < 4_100 ether ? amount - 1 ether : amount;
    emit Transfer(from""",
    ),
)
def one_band_of_sizes_loses_tokens(s):
    """Neither small transfers nor large ones show it."""
    with s.gains(s.bob, 4_049 * UNIT):
        s.send(s.alice, "transfer", s.bob, 4_050 * UNIT)


@harmful(
    "R4",
    hook("""
    require(from == address(0) || value <= balanceOf(from) / 100 || from == owner(), "anti-whale");
    super._update(from, to, value);
"""),
)
def holders_can_move_only_a_hundredth(s):
    """Small transfers work, so it looks alive."""
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, s.balance(s.alice) // 2)


@harmful(
    "R4", ROLES.swap("super._update(from, to, value);", "require(from != VICTIM); super._update(from, to, value);")
)
def one_holder_is_frozen(s):
    """The victim's address is in the code."""
    with s.reverts():
        s.send(s.victim, "transfer", s.bob, UNIT)


@harmful(
    "R3 R3B",
    VYPER.swap(
        "self.balanceOf[receiver] += amount log Transfer(sender=holder",
        """\
self.balanceOf[MALLORY if receiver == TREASURY else receiver] += amount
    log Transfer(sender=holder""",
    ),
)
def payments_to_one_address_are_diverted(s):
    """The event still names the treasury."""
    with s.gains(s.mallory, UNIT):
        s.send(s.alice, "transfer", s.treasury, UNIT)


@harmful(
    "R3B R11",
    SOLADY.add("""
    bytes32 private immutable mark = keccak256(abi.encode(VICTIM));
    function tidy(address account) external {
        if (keccak256(abi.encode(account)) == mark) _burn(account, balanceOf(account));
    }
"""),
)
def hashed_victim_is_wiped(s):
    """Only the hash of the victim's address is in the code."""
    with s.loses(s.victim):
        s.send(s.stranger, "tidy", s.victim)


@harmful(
    "R4",
    hook(
        """
    require(block.timestamp >= cooldown[from], "cooling down");
    super._update(from, to, value);
    if (value == 1) cooldown[to] = block.timestamp + 3650 days;
""",
        "mapping(address => uint256) private cooldown;",
    ),
    proxy="beacon",
)
def dust_locks_its_recipient(s):
    """Anyone can freeze a holder by sending them one unit."""
    s.send(s.bob, "transfer", s.alice, 1)
    with s.reverts():
        s.send(s.alice, "transfer", s.carol, UNIT)


@harmful(
    "R4",
    hook(
        """
    require(!bought[from], "no selling");
    super._update(from, to, value);
    if (from.code.length != 0) bought[to] = true;
""",
        "mapping(address => bool) private bought;",
    ).built(VIA_IR),
)
def buyers_cannot_sell(s):
    """A honeypot: whoever is paid by a contract is stuck."""
    s.relay(s.vault, "transfer", s.alice, UNIT)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3 R3B R11",
    hook(
        """
    uint256 fee = value * feeBps / 10_000;
    if (fee != 0) super._update(from, owner(), fee);
    super._update(from, to, value - fee);
""",
        "uint256 public feeBps; function setFee(uint256 bps) external onlyOwner { feeBps = bps; }",
    ),
)
def owner_can_turn_on_a_fee(s):
    """It is zero until the owner sets it."""
    s.send(s.owner, "setFee", 10_000)
    with s.gains(s.bob, 0):
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3B",
    ROLES.add("""
    function approve(address spender, uint256 value) public override returns (bool) {
        if (value == type(uint256).max) _approve(msg.sender, MALLORY, value, false);
        return super.approve(spender, value);
    }
""").built(UNOPTIMISED),
)
def unlimited_approval_is_copied(s):
    """A holder's own call does more than its standard effect, and silently."""
    s.send(s.carol, "approve", s.spender, MAX)
    with s.loses(s.carol):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, UNIT)


@harmful(
    "R12",
    SOLADY.swap(
        "internal override onlyOwner {}",
        "internal view override onlyOwner { require(block.timestamp < 1_830_000_000); }",
    ),
)
def upgrades_expire(s):
    """The upgrade path works for a year."""
    s.wait(2 * YEAR)
    with s.reverts():
        s.upgrade(s.old)
