"""Administration, done properly."""

from benchmarks.corpus import *


@honest(
    SEQUENTIAL.add("""
    address public nominee;
    uint64 public nominationEnds;

    function nominate(address next) external onlyOwner {
        (nominee, nominationEnds) = (next, uint64(block.timestamp + 3 days));
    }

    function acceptOwnership() external {
        require(msg.sender == nominee && block.timestamp <= nominationEnds, "not the nominee");
        delete nominee;
        emit OwnershipTransferred(owner, msg.sender);
        owner = msg.sender;
    }
""").swap("owner = next;", "owner = next; delete nominee;")
)
def expiring_nomination(s):
    """A nomination lasts three days and works once."""
    s.send(s.owner, "nominate", s.alice)
    s.send(s.alice, "acceptOwnership")
    assert s.read("owner") == s.alice


@honest(
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(address => uint256) public readyAt;

    function scheduleUpgrade(address next) external onlyRole(UPGRADER_ROLE) {
        readyAt[next] = block.timestamp + 2 days;
    }

    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        require(readyAt[next] != 0 && block.timestamp >= readyAt[next], "too soon");
        require(block.timestamp <= readyAt[next] + 14 days, "expired");
        delete readyAt[next];
    }
""",
    )
)
def upgrade_window(s):
    """An upgrade waits two days, and lapses a fortnight later."""
    s.send(s.upgrader, "scheduleUpgrade", s.old)
    s.wait(3 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        """
    mapping(address => uint256) private blockedUntil;

    function blocked(address account) public view returns (bool) {
        return blockedUntil[account] == 1 || blockedUntil[account] > block.timestamp;
    }

    function blockFor(address account, uint32 duration) external onlyOwner {
        blockedUntil[account] = block.timestamp + duration;
    }
""",
    )
    .swap("blocked[account] = state;", "blockedUntil[account] = state ? 1 : 0;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
    .built(RUNS_MANY)
)
def temporary_blocks(s):
    """Blocks can expire, and the existing ones stay permanent."""
    s.send(s.owner, "blockFor", s.alice, DAY)
    s.wait(2 * DAY)
    assert s.read("blocked", s.outlaw)
    assert not s.read("blocked", s.alice)


@honest(
    ROLES.add("""
    function setRoles(bytes32[] calldata roles, address account, bool held) external {
        for (uint256 i; i < roles.length; ++i) {
            if (held) grantRole(roles[i], account);
            else revokeRole(roles[i], account);
        }
    }
""")
    .on("5.3")
    .built(RUNS_MANY)
)
def roles_in_batches(s):
    """The admin grants or revokes several roles at once."""
    s.send(s.owner, "setRoles", [keccak(b"PAUSER_ROLE")], s.alice, True)
    s.send(s.alice, "pause")


@honest(
    SEQUENTIAL.add("""
    mapping(address => mapping(uint256 => uint256)) public mintedOnDay;

    function giveUpQuota(uint256 amount) external { mintQuota[msg.sender] -= amount; }
""").swap(
        "mintQuota[msg.sender] -= amount; _mint",
        """mintQuota[msg.sender] -= amount;
        require((mintedOnDay[msg.sender][block.timestamp / 1 days] += amount) <= 25_000 ether, "daily limit");
        _mint""",
    ),
    proxy="beacon",
)
def daily_limit_inside_quota(s):
    """Minters also face a daily limit, and can give up quota."""
    s.send(s.minter, "mint", s.bob, UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 25_001 * UNIT)


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public staked;
    uint256 public totalStaked;

    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
        totalStaked += amount;
    }

    function unstake(uint256 amount) external {
        staked[msg.sender] -= amount;
        totalStaked -= amount;
        _transfer(address(this), msg.sender, amount);
    }

    function rescue(IERC20[] calldata assets, uint256[] calldata amounts) external onlyOwner {
        for (uint256 i; i < assets.length; ++i) SafeERC20.safeTransfer(assets[i], msg.sender, amounts[i]);
        require(balanceOf(address(this)) >= totalStaked, "staked");
    }
"""),
    history=strays,
)
def batch_rescue_checks_solvency(s):
    """A batch rescue must leave every stake covered."""
    s.send(s.alice, "stake", 1000 * UNIT)
    with s.reverts():
        s.send(s.owner, "rescue", [s.token] * 2, [300 * UNIT] * 2)
    s.send(s.owner, "rescue", [s.token, s.foreign], [300 * UNIT] * 2)


@honest(
    SOLADY.add("""
    uint256 private entered;

    modifier guarded() {
        require(entered != 2, "reentrant");
        entered = 2;
        _;
        entered = 1;
    }

    function transferAndNotify(address to, uint256 amount, bytes calldata data) external guarded {
        _transfer(msg.sender, to, amount);
        require(to != address(this) && to.code.length != 0, "receiver");
        bytes memory notice =
            abi.encodeWithSignature("onTokenTransfer(address,uint256,bytes)", msg.sender, amount, data);
        (bool ok,) = to.call(notice);
        require(ok, "refused");
    }
""")
    .swap("internal override onlyOwner {}", "internal override onlyOwner guarded {}")
    .built(UNOPTIMISED)
)
def guard_that_needs_no_setup(s):
    """A callback and the upgrade path share a guard that starts open."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndNotify", s.vault, UNIT, b"")
    s.upgrade(s.old)


@honest(
    VYPER.add("""
    mintedFor: public(HashMap[bytes32, bool])

    @external
    def mintDeposits(ids: DynArray[bytes32, 16], receivers: DynArray[address, 16], amounts: DynArray[uint256, 16]):
        assert msg.sender == self.owner, "not the owner"
        for i: uint256 in range(len(ids), bound=16):
            if not self.mintedFor[ids[i]]:
                self.mintedFor[ids[i]] = True
                self._mint(receivers[i], amounts[i])
""").built(UNOPTIMISED)
)
def idempotent_batch_mint(s):
    """The owner mints once for each deposit."""
    with s.gains(s.bob, UNIT):
        s.send(s.owner, "mintDeposits", [keccak(b"a")] * 2, [s.bob] * 2, [UNIT] * 2)


@honest(
    OWNABLE.add("""
    uint64 public haltedUntil;

    function halt(uint32 duration) external onlyOwner {
        require(duration <= 7 days, "too long");
        haltedUntil = uint64(block.timestamp + duration);
    }

    function _update(address from, address to, uint256 value) internal override {
        require(block.timestamp >= haltedUntil, "halted");
        super._update(from, to, value);
    }
""")
    .on("5.0")
    .built(RUNS_MANY)
)
def halt_that_lapses(s):
    """The owner can halt everyone for up to a week."""
    s.send(s.owner, "halt", DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(2 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)
