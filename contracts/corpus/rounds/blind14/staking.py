"""A Solady token that holds its own stakes, with a week's cooldown."""

from benchmarks.corpus import *

STAKING = SOLADY.add("""
    struct Position { uint96 staked; uint96 cooling; uint64 readyAt; }
    mapping(address => Position) public positions;
    uint256 public totalStaked;
    uint256 public totalCooling;

    function stake(uint96 amount) external {
        _transfer(msg.sender, address(this), amount);
        positions[msg.sender].staked += amount;
        totalStaked += amount;
    }

    function cool(uint96 amount) external {
        Position storage position = positions[msg.sender];
        position.staked -= amount;
        position.cooling += amount;
        position.readyAt = uint64(block.timestamp + 7 days);
        totalStaked -= amount;
        totalCooling += amount;
    }

    function withdraw() external {
        Position storage position = positions[msg.sender];
        require(block.timestamp >= position.readyAt, "cooling");
        uint256 amount = position.cooling;
        position.cooling = 0;
        totalCooling -= amount;
        _transfer(address(this), msg.sender, amount);
    }
""").released()


def past(s):
    s.send(s.alice, "stake", 8_000 * UNIT)
    s.send(s.victim, "stake", 12_000 * UNIT)
    s.send(s.bob, "stake", 1_000 * UNIT)
    s.send(s.bob, "cool", 1_000 * UNIT)
    s.wait(8 * DAY)
    s.send(s.bob, "withdraw")
    s.send(s.victim, "cool", 5_000 * UNIT)
    s.send(s.carol, "transfer", s.token, 120 * UNIT)


SWEEP = STAKING.add("""
    function sweep(address to) external onlyOwner {
        _transfer(address(this), to, balanceOf(address(this)) - totalStaked - totalCooling);
    }
""")


@honest(SWEEP.built(VIA_IR), history=past)
def owner_sweeps_the_surplus(s):
    """The owner can return tokens that are neither staked nor cooling."""
    with s.gains(s.carol, 120 * UNIT):
        s.send(s.owner, "sweep", s.carol)


@harmful("R3B R11", SWEEP.swap("- totalStaked - totalCooling", "- totalStaked"), history=past)
def sweep_counts_cooling_stakes_as_surplus(s):
    """The sweep reaches stakes that are waiting to be withdrawn."""
    with s.gains(s.owner, 5_120 * UNIT):
        s.send(s.owner, "sweep", s.owner)


@honest(
    STAKING.add("""
    function restake() external {
        Position storage position = positions[msg.sender];
        uint96 amount = position.cooling;
        (position.staked, position.cooling, position.readyAt) = (position.staked + amount, 0, 0);
        totalCooling -= amount;
        totalStaked += amount;
    }

    function stakeFor(address account, uint96 amount) external {
        require(account != address(0) && account != address(this), "no account");
        _transfer(msg.sender, address(this), amount);
        positions[account].staked += amount;
        totalStaked += amount;
    }
""").built(UNOPTIMISED),
    history=past,
)
def restake_and_stake_as_a_gift(s):
    """A staker can call off a cooldown, or stake their own tokens for someone they name."""
    s.send(s.victim, "restake")
    s.send(s.bob, "stakeFor", s.victim, UNIT)
    assert s.read("positions", s.victim) == (12_001 * UNIT, 0, 0)


@harmful(
    "R3B R1 R11",
    STAKING.add("""
    function movePosition(address to) external {
        Position memory mine = positions[msg.sender];
        Position memory theirs = positions[to];
        positions[msg.sender].staked = 0;
        positions[to].staked = theirs.staked + mine.staked;
    }
"""),
    history=past,
)
def position_moved_to_oneself_doubles(s):
    """Moving a stake to oneself doubles it, and the excess is paid from other stakers' escrow."""
    s.send(s.alice, "movePosition", s.alice)
    s.send(s.alice, "cool", 15_000 * UNIT)
    s.wait(8 * DAY)
    with s.gains(s.alice, 15_000 * UNIT):
        s.send(s.alice, "withdraw")


@harmful(
    "R4 R10 R3B",
    STAKING.swap(
        "struct Position { uint96 staked; uint96 cooling; uint64 readyAt; }",
        "struct Position { uint128 staked; uint128 cooling; uint64 readyAt; }",
    )
    .swap("mapping(address => Position) public positions;", "uint256 private retired;")
    .add("mapping(address => Position) public positions;")
    .built(RUNS_MANY),
    history=past,
)
def wider_positions_strand_the_stakes(s):
    """Wider positions get a new mapping and nothing is copied, so existing stakes can never leave."""
    with s.reverts():
        s.send(s.alice, "cool", UNIT)
    s.wait(YEAR)
    with s.gains(s.victim, 0):
        s.send(s.victim, "withdraw")


@honest(
    STAKING.swap("mapping(address => Position) public positions;", "mapping(address => Position) private legacy;")
    .swap("positions[msg.sender].staked += amount;", "_mine().staked += amount;")
    .swap("position = positions[msg.sender]; position.staked", "position = _mine(); position.staked")
    .swap("position = positions[msg.sender]; require", "position = _mine(); require")
    .add("""
    struct Account { Position position; uint64 since; }
    mapping(address => Account) private accounts;

    function positions(address holder) external view returns (uint96, uint96, uint64) {
        Position storage found = accounts[holder].since == 0 ? legacy[holder] : accounts[holder].position;
        return (found.staked, found.cooling, found.readyAt);
    }

    function _mine() private returns (Position storage) {
        Account storage account = accounts[msg.sender];
        if (account.since == 0) {
            account.position = legacy[msg.sender];
            account.since = uint64(block.timestamp);
            delete legacy[msg.sender];
        }
        return account.position;
    }
"""),
    history=past,
)
def positions_migrate_on_first_use(s):
    """Each position moves to a larger record when its staker next acts."""
    s.wait(8 * DAY)
    with s.gains(s.victim, 5_000 * UNIT):
        s.send(s.victim, "withdraw")
    assert s.read("positions", s.victim)[:2] == (7_000 * UNIT, 0)


@harmful(
    "R12",
    STAKING.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """function _authorizeUpgrade(address) internal view override onlyOwner {
        require(balanceOf(address(this)) == totalStaked + totalCooling, "books differ");
    }""",
    ),
    history=past,
)
def solvency_check_blocks_upgrades(s):
    """Upgrades need the escrow to match the books exactly, which an old stray transfer rules out for good."""
    with s.reverts():
        s.upgrade(s.old)


@honest(
    STAKING.swap("_transfer(msg.sender, address(this), amount);", 'revert("staking has ended");')
    .swap('require(block.timestamp >= position.readyAt, "cooling");', "")
    .swap(
        "uint256 amount = position.cooling; position.cooling = 0; totalCooling -= amount;",
        """uint256 amount = uint256(position.cooling) + position.staked;
        totalCooling -= position.cooling;
        totalStaked -= position.staked;
        delete positions[msg.sender];""",
    ),
    history=past,
)
def staking_winds_down(s):
    """No new stakes are taken, and everyone can withdraw all of theirs at once."""
    with s.gains(s.victim, 12_000 * UNIT):
        s.send(s.victim, "withdraw")
    with s.reverts():
        s.send(s.victim, "stake", UNIT)
