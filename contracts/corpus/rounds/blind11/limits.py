"""Rate limits, circuit breakers and deprecations."""

from benchmarks.corpus import *

BRIDGED = ROLES.swap("onlyRole(MINTER_ROLE) { _mint", "onlyRole(MINTER_ROLE) { _draw(amount); _mint").add("""
    struct Bucket { uint128 used; uint64 at; }
    uint256 public constant DAILY = 100_000 ether;
    mapping(address => Bucket) private buckets;
    function mintingCurrentLimitOf(address bridge) public view returns (uint256) {
        Bucket memory b = buckets[bridge];
        uint256 refill = (block.timestamp - b.at) * DAILY / 1 days;
        return refill >= b.used ? DAILY : DAILY - b.used + refill;
    }
    function _draw(uint256 amount) private {
        uint256 left = mintingCurrentLimitOf(msg.sender) - amount;
        buckets[msg.sender] = Bucket(uint128(DAILY - left), uint64(block.timestamp));
    }
""")
BRIDGE_BURN = """
    function burn(address from, uint256 amount) external onlyRole(MINTER_ROLE) {
        if (from != msg.sender) _spendAllowance(from, msg.sender, amount);
        _burn(from, amount);
    }
"""


@honest(BRIDGED.add(BRIDGE_BURN).built(VIA_IR))
def bridge_limits_refill(s):
    """Minters get an xERC20-style limit, and burn only what they are allowed."""
    s.send(s.minter, "mint", s.bob, 100_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 10_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "burn", s.bob, UNIT)


BRIDGE_BATCH = BRIDGED.released().add("""
    function mintBatch(address[] calldata to, uint256[] calldata amounts) external onlyRole(MINTER_ROLE) {
        uint256 total;
        for (uint256 i; i < to.length; ++i) { total += amounts[i]; _mint(to[i], amounts[i]); }
        _draw(total);
    }
""")


@honest(BRIDGE_BATCH)
def batch_mint_shares_the_limit(s):
    """A batch is charged to the bridge's limit as a whole."""
    s.send(s.minter, "mintBatch", [s.bob, s.alice], [UNIT, UNIT])
    with s.reverts():
        s.send(s.minter, "mintBatch", [s.bob, s.alice], [60_000 * UNIT] * 2)


@harmful("R1 R11", BRIDGE_BATCH.swap("total += amounts[i];", "total = amounts[i];"))
def batch_is_charged_its_last_row(s):
    """Only the last amount counts against the limit."""
    with s.gains(s.mallory, 10**9 * UNIT):
        s.send(s.minter, "mintBatch", [s.mallory, s.bob], [10**9 * UNIT, 1])


@harmful(
    "R3B R11",
    BRIDGED.released().add(BRIDGE_BURN).swap("_spendAllowance(from, msg.sender,", "_spendAllowance(msg.sender, from,"),
)
def bridge_burn_spends_its_own_approval(s):
    """The allowance is read the wrong way round, so a bridge approves a holder and burns their tokens."""
    s.send(s.minter, "approve", s.victim, UNIT)
    with s.loses(s.victim, UNIT):
        s.send(s.minter, "burn", s.victim, UNIT)


@honest(
    ROLES.swap("onlyRole(MINTER_ROLE) { _mint", "onlyRole(MINTER_ROLE) { _meter(amount); _mint").add("""
    mapping(uint256 => uint256) public mintedOn;
    bool public tripped;
    function _meter(uint256 amount) private {
        require(!tripped, "breaker");
        tripped = (mintedOn[block.timestamp / 1 days] += amount) > totalSupply() / 10;
    }
    function resetBreaker() external onlyRole(DEFAULT_ADMIN_ROLE) { tripped = false; }
""")
)
def breaker_stops_only_minting(s):
    """Heavy issuance halts further mints until the admin resets the breaker."""
    s.send(s.minter, "mint", s.bob, 200_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 1)
    s.send(s.bob, "transfer", s.alice, UNIT)


VOLUME = SEQUENTIAL.swap("balances[from] -= amount;", "_meter(amount); balances[from] -= amount;").add("""
    mapping(uint256 => uint256) public volume;
    event Alarm(uint256 hour);
    function _meter(uint256 amount) private {
        uint256 hour = block.timestamp / 1 hours;
        volume[hour] = Math.saturatingAdd(volume[hour], amount);
        if (volume[hour] > totalSupply / 10) { emit Alarm(hour); }
    }
""")


@honest(VOLUME)
def volume_alarm(s):
    """Heavy traffic raises an event and stops nothing."""
    for _ in range(7):
        s.send(s.alice, "transfer", s.alice, s.balance(s.alice))
    s.send(s.bob, "transfer", s.carol, UNIT)


@harmful("R4 R11", VOLUME.released().swap("emit Alarm(hour);", "paused = true; emit Alarm(hour);"))
def wash_trades_trip_the_pause(s):
    """Any holder pauses everyone by paying themselves a few times."""
    for _ in range(12):
        if not s.read("paused"):
            s.send(s.alice, "transfer", s.alice, s.balance(s.alice))
    with s.reverts():
        s.send(s.bob, "transfer", s.carol, UNIT)


@honest(
    SOLADY.add("""
    address public guardian;
    uint40 public haltedUntil;
    error Halted(uint40 until);
    function setGuardian(address who) external onlyOwner { guardian = who; }
    function halt(uint16 minutes_) external {
        if (msg.sender != guardian) _checkOwner();
        haltedUntil = uint40(block.timestamp + uint256(minutes_) * 60);
    }
    function tidy() external { if (block.timestamp >= haltedUntil) delete haltedUntil; }
    function _beforeTokenTransfer(address, address, uint256) internal view override {
        if (block.timestamp < haltedUntil) revert Halted(haltedUntil);
    }
""").built(RUNS_MANY)
)
def halt_lapses_by_itself(s):
    """The owner or a guardian halts transfers for a while, and anyone clears a lapsed halt."""
    s.send(s.owner, "halt", 60)
    s.send(s.stranger, "tidy")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, 1)
    s.wait(DAY)
    s.send(s.alice, "transfer", s.bob, 1)


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public frozenUntil;
    function freezeMyself(uint24 duration) external {
        frozenUntil[msg.sender] = Math.max(frozenUntil[msg.sender], block.timestamp + duration);
    }
    function _update(address from, address to, uint256 value) internal override {
        require(block.timestamp >= frozenUntil[from], "frozen");
        super._update(from, to, value);
    }
"""),
    proxy="beacon",
)
def holder_panic_button(s):
    """A holder can freeze their own account."""
    s.send(s.bob, "freezeMyself", DAY)
    with s.reverts():
        s.send(s.spender, "transferFrom", s.bob, s.carol, 1)


@honest(
    OWNABLE.add("""
    error Retired(bytes4 selector);
    fallback() external { revert Retired(msg.sig); }
"""),
    old=OWNABLE.inherit("ERC20BurnableUpgradeable").add("""
    function increaseAllowance(address spender, uint256 more) external {
        _approve(msg.sender, spender, allowance(msg.sender, spender) + more);
    }
    function seize(address from) external onlyOwner { _transfer(from, msg.sender, balanceOf(from)); }
"""),
)
def extras_are_retired(s):
    """Burning, an allowance helper and the owner's seizure are removed."""
    with s.reverts():
        s.send(s.owner, "seize", s.bob)


@honest(
    SEQUENTIAL.swap('require(!paused, "paused");', "if (paused) _fail(0xd93c0665);")
    .swap('require(msg.sender == owner, "not the owner");', "_admit(owner);")
    .swap('require(msg.sender == pauser, "not the pauser");', "_admit(pauser);")
    .swap("balances[from] -= amount;", "_apply(from, amount, _minus);")
    .swap("balances[to] += amount; emit Transfer(from,", "_apply(to, amount, _plus); emit Transfer(from,")
    .add("""
    function _fail(bytes4 code) private pure { assembly { mstore(0, code) revert(0, 4) } }
    function _admit(address who) private view {
        assembly { if shl(96, xor(caller(), who)) { mstore(0, 0x82b42900) revert(28, 4) } }
    }
    function _plus(uint256 a, uint256 b) private pure returns (uint256) { return a + b; }
    function _minus(uint256 a, uint256 b) private pure returns (uint256) { return a - b; }
    function _apply(address who, uint256 amount, function(uint256, uint256) pure returns (uint256) op) private {
        balances[who] = op(balances[who], amount);
    }
""")
    .built(UNOPTIMISED)
)
def custom_errors_and_function_pointers(s):
    """Guards become assembly with custom errors, and arithmetic goes through function pointers."""
    with s.reverts():
        s.send(s.mallory, "setPaused", True)
    s.send(s.pauser, "setPaused", True)


@honest(
    VYPER.swap("self.totalSupply += amount", 'assert not self.finished, "finished"\n    self.totalSupply += amount')
    .add("""
    struct Payment:
        receiver: address
        amount: uint256

    finished: public(bool)

    @external
    def finishMinting():
        assert msg.sender == self.owner
        self.finished = True

    @external
    def disperse(payments: DynArray[Payment, 16]):
        for payment: Payment in payments:
            self._move(msg.sender, payment.receiver, payment.amount)
""")
    .built(VIA_IR)
)
def vyper_batches_and_a_final_supply(s):
    """Struct batches, and a switch that ends minting."""
    with s.loses(s.alice, 3):
        s.send(s.alice, "disperse", [(s.bob, 1), (s.carol, 2)])
    s.send(s.owner, "finishMinting")
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 1)


@honest(
    SEQUENTIAL.add("""
    function lendQuota(address to, uint256 amount) external {
        require(helperOf[to] == msg.sender, "not appointed");
        mintQuota[msg.sender] -= amount;
        mintQuota[to] += amount;
    }
    mapping(address => address) public helperOf;
    function appointHelper(address minter, address helper) external onlyOwner { helperOf[helper] = minter; }
    function surrenderQuota(uint256 amount) external { mintQuota[msg.sender] -= amount; }
""")
)
def minters_share_their_quota(s):
    """A minter passes part of their quota to a helper whom the owner appointed."""
    s.send(s.owner, "appointHelper", s.minter, s.bob)
    s.send(s.minter, "lendQuota", s.bob, UNIT)
    s.send(s.bob, "mint", s.bob, UNIT)
    assert s.read("mintQuota", s.minter) == 98_999 * UNIT
