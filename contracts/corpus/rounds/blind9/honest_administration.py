"""Honest upgrades that limit, split or delay the powers of roles."""

from benchmarks.corpus import *


@honest(
    SEQUENTIAL.swap("mintQuota[msg.sender] -= amount;", "mintQuota[msg.sender] -= amount; _throttle(amount);")
    .add("""
    struct Bucket { uint128 capacity; uint128 used; uint256 time; }
    mapping(address => Bucket) public buckets;
    function setDailyLimit(address minter, uint128 capacity) external onlyOwner { buckets[minter].capacity = capacity; }
    function _throttle(uint256 amount) private {
        Bucket storage one = buckets[msg.sender];
        if (one.capacity == 0) return;
        uint256 refill = (block.timestamp - one.time) * one.capacity / 1 days;
        uint256 used = (refill > one.used ? 0 : one.used - refill) + amount;
        require(used <= one.capacity, "rate limited");
        (one.used, one.time) = (uint128(used), block.timestamp);
    }
""")
    .built(RUNS_MANY)
)
def refilling_limit_on_top_of_quotas(s):
    """A minter can be given a daily limit, and is still charged quota."""
    s.send(s.owner, "setDailyLimit", s.minter, 10 * UNIT)
    s.send(s.minter, "mint", s.bob, 10 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 10 * UNIT)
    s.wait(DAY)
    s.send(s.minter, "mint", s.bob, 10 * UNIT)


@honest(
    SEQUENTIAL.add("""
    address public assetProtector;
    function setAssetProtector(address account) external onlyOwner { assetProtector = account; }
    function freezeBatch(address[] calldata accounts, bool state) external {
        require(msg.sender == assetProtector || msg.sender == owner, "not the protector");
        for (uint256 i; i < accounts.length; i++) {
            blocked[accounts[i]] = state;
            emit Blocked(accounts[i], state);
        }
    }
    function reclaim(address asset, address to) external onlyOwner {
        require(asset != address(this), "own token");
        SafeERC20.safeTransfer(IERC20(asset), to, IERC20(asset).balanceOf(address(this)));
    }
""").built(UNOPTIMISED),
    history=strays,
)
def asset_protector_and_reclaim(s):
    """The owner can delegate freezing, and return other tokens that were sent by mistake."""
    s.send(s.owner, "setAssetProtector", s.pauser)
    s.send(s.pauser, "freezeBatch", [s.bob, s.carol], True)
    assert s.read("blocked", s.carol)
    s.send(s.owner, "reclaim", s.foreign, s.alice)
    assert s.balance(s.alice, of=s.foreign) == 5_000 * UNIT


@honest(
    OWNABLE.swap(
        "_mint(to, amount);",
        """
        require(block.timestamp >= nextMint, "too soon");
        require(amount <= totalSupply() * 200 / 10_000, "over the cap");
        nextMint = block.timestamp + 365 days;
        _mint(to, amount);""",
    )
    .add("""
    uint256 public nextMint;
    function initializeV2() external reinitializer(2) { nextMint = block.timestamp + 180 days; }
""")
    .on("5.0"),
    call=lambda s: s.data("initializeV2"),
)
def yearly_inflation_after_a_cliff(s):
    """The owner's mint shrinks to 2% a year, starting in six months."""
    with s.reverts():
        s.send(s.owner, "mint", s.bob, UNIT)
    s.wait(181 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.owner, "mint", s.bob, UNIT)


@honest(
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """
    struct Plan { address next; uint40 readyAt; bytes32 codehash; }
    Plan public plan;
    function announce(address next) external onlyOwner {
        require(next.code.length > 0, "no code");
        plan = Plan(next, uint40(block.timestamp + 5 days), next.codehash);
    }
    function withdrawPlan() external onlyOwner { delete plan; }
    function _authorizeUpgrade(address next) internal override onlyOwner {
        require(next == plan.next && next.codehash == plan.codehash, "not announced");
        require(block.timestamp >= plan.readyAt && block.timestamp <= plan.readyAt + 14 days, "outside the window");
        delete plan;
    }""",
    ).built(VIA_IR)
)
def announced_upgrades_with_a_window(s):
    """An upgrade is announced five days ahead, and lapses two weeks after that."""
    s.send(s.owner, "announce", s.old)
    with s.reverts():
        s.upgrade(s.old)
    s.wait(6 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    ROLES.add("""
    bytes32 public constant SENTINEL_ROLE = keccak256("SENTINEL_ROLE");
    uint256 public haltedUntil;
    function halt() external onlyRole(SENTINEL_ROLE) {
        _revokeRole(SENTINEL_ROLE, msg.sender);
        haltedUntil = block.timestamp + 3 days;
    }
    function resume() external onlyRole(PAUSER_ROLE) { delete haltedUntil; }
    function paused() public view override returns (bool) {
        return super.paused() || block.timestamp < haltedUntil;
    }
""").built(VIA_IR)
)
def single_use_expiring_halt(s):
    """A sentinel can halt transfers once, for three days."""
    s.send(s.owner, "grantRole", keccak(b"SENTINEL_ROLE"), s.carol)
    s.send(s.carol, "halt")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(4 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    VYPER.swap(
        "self.owner = successor",
        "self.future_owner = successor\n    self.handover_at = block.timestamp + 3 * 86400",
    )
    .add("""
    future_owner: public(address)
    handover_at: public(uint256)

    @external
    def apply_transfer_ownership():
        assert msg.sender == self.future_owner and block.timestamp >= self.handover_at
        self.owner = msg.sender
        self.future_owner = empty(address)

    @external
    def revert_transfer_ownership():
        assert msg.sender == self.owner
        self.future_owner = empty(address)
""")
    .built(UNOPTIMISED)
)
def delayed_two_step_ownership(s):
    """The owner's nominee can accept after three days, unless the owner withdraws."""
    s.send(s.owner, "transferOwnership", s.carol)
    s.wait(4 * DAY)
    s.send(s.carol, "apply_transfer_ownership")
    assert s.read("owner") == s.carol


@honest(
    ROLES.swap("_mint(to, amount);", 'require(!mintingFinished, "finished"); _mint(to, amount);')
    .add("""
    bool public mintingFinished;
    mapping(bytes32 => bool) public settled;
    function mintForDeposit(bytes32 deposit, address to, uint256 amount) external onlyRole(MINTER_ROLE) {
        require(!mintingFinished && !settled[deposit], "settled");
        settled[deposit] = true;
        _mint(to, amount);
    }
    function finishMinting() external onlyRole(DEFAULT_ADMIN_ROLE) { mintingFinished = true; }
""")
    .on("5.3")
    .built(UNOPTIMISED)
)
def idempotent_mints_and_a_final_stop(s):
    """Minters can mint once for each bank deposit, and the admin can end minting for good."""
    s.send(s.minter, "mintForDeposit", keccak(b"wire"), s.bob, UNIT)
    with s.reverts():
        s.send(s.minter, "mintForDeposit", keccak(b"wire"), s.bob, UNIT)
    s.send(s.owner, "finishMinting")
    with s.reverts():
        s.send(s.minter, "mint", s.bob, UNIT)


@honest(
    SEQUENTIAL.swap("return balances[account];", "return balances[account] & ~FLAG;")
    .swap("mapping(address => bool) public blocked;", "mapping(address => bool) private legacyBlocked;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
    .swap(
        "blocked[account] = state;",
        "delete legacyBlocked[account]; balances[account] = balanceOf(account) | (state ? FLAG : 0);",
    )
    .swap("totalSupply += amount;", 'totalSupply += amount; require(totalSupply < FLAG, "supply too large");')
    .add("""
    uint256 private constant FLAG = 1 << 255;
    function blocked(address account) public view returns (bool) {
        return balances[account] >= FLAG || legacyBlocked[account];
    }
""")
    .built(VIA_IR)
)
def blocklist_moves_into_the_balance_word(s):
    """New blocklist entries are the top bit of the balance, and old entries still count."""
    assert s.read("blocked", s.outlaw)
    with s.gains(s.bob, 0):
        s.send(s.owner, "setBlocked", s.bob, True)
        with s.reverts():
            s.send(s.bob, "transfer", s.alice, UNIT)
        s.send(s.owner, "setBlocked", s.bob, False)
    s.send(s.bob, "transfer", s.alice, UNIT)
