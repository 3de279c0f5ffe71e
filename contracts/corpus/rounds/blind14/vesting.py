"""A token of fixed supply that holds vesting grants, some of which the owner may revoke."""

from benchmarks.corpus import *

VESTING = FIXED.add("""
    struct Grant { address holder; uint40 start; uint40 length; bool revocable; uint128 total; uint128 paid; }
    Grant[] public grants;

    function grant(address holder, uint128 total, uint40 length, bool revocable) external onlyOwner {
        require(holder != address(0) && length > 0, "bad grant");
        _transfer(msg.sender, address(this), total);
        grants.push(Grant(holder, uint40(block.timestamp), length, revocable, total, 0));
    }

    function vested(uint256 id) public view returns (uint128) {
        Grant storage g = grants[id];
        uint256 elapsed = block.timestamp - g.start;
        return elapsed >= g.length ? g.total : uint128(g.total * elapsed / g.length);
    }

    function release(uint256 id) external {
        require(grants[id].holder == msg.sender, "not the holder");
        _pay(id, msg.sender);
    }

    function revoke(uint256 id) external onlyOwner {
        Grant storage g = grants[id];
        require(g.revocable, "irrevocable");
        _pay(id, g.holder);
        uint256 rest = g.total - g.paid;
        (g.total, g.length, g.revocable) = (g.paid, 0, false);
        _transfer(address(this), msg.sender, rest);
    }

    function _pay(uint256 id, address to) internal {
        uint128 due = vested(id) - grants[id].paid;
        grants[id].paid += due;
        _transfer(address(this), to, due);
    }
""")
VESTING = VESTING.on("5.3").released()


def past(s):
    s.send(s.owner, "grant", s.alice, 10_000 * UNIT, YEAR, True)
    s.send(s.owner, "grant", s.victim, 60_000 * UNIT, 4 * YEAR, False)
    s.send(s.owner, "grant", s.bob, 4_000 * UNIT, 2 * YEAR, True)
    s.wait(100 * DAY)
    s.send(s.alice, "release", 0)
    s.send(s.owner, "revoke", 2)
    s.wait(20 * DAY)


@harmful(
    "R3B R11",
    VESTING.swap(
        "return elapsed >= g.length ? g.total : uint128(g.total * elapsed / g.length);",
        "return g.length == 0 ? g.total : uint128(Math.mulDiv(g.total, elapsed, g.length));",
    ),
    history=past,
)
def grants_vest_past_their_end(s):
    """A finished grant keeps vesting, out of the escrow of the others."""
    s.wait(3 * YEAR)
    before = s.balance(s.alice)
    s.send(s.alice, "release", 0)
    assert s.balance(s.alice) - before > 25_000 * UNIT


@harmful(
    "R3B R11",
    VESTING.add("""
    function recoverGrant(uint256 id, address wallet) external {
        require(msg.sender == grants[id].holder || msg.sender == owner(), "not allowed");
        require(wallet != address(0), "no wallet");
        grants[id].holder = wallet;
    }
""").built(VIA_IR),
    history=past,
)
def owner_redirects_an_irrevocable_grant(s):
    """Recovery for lost keys lets the owner take any grant, vested part included."""
    s.send(s.owner, "recoverGrant", 1, s.owner)
    with s.gains(s.owner):
        s.send(s.owner, "release", 1)


@harmful(
    "R3B R11",
    VESTING.add("""
    function releaseMany(uint256[] calldata ids) external {
        require(grants[ids[0]].holder == msg.sender, "not the holder");
        for (uint256 i; i < ids.length; ++i) _pay(ids[i], msg.sender);
    }
""").built(UNOPTIMISED),
    history=past,
)
def batch_release_checks_the_first_grant(s):
    """The holder of one grant can collect every other grant in the same batch."""
    before = s.balance(s.bob)
    s.send(s.bob, "releaseMany", [2, 1])
    assert s.balance(s.bob) - before > 4_000 * UNIT


@harmful(
    "R4",
    VESTING.add("""
    function locked(address holder) public view returns (uint256 sum) {
        for (uint256 id; id < grants.length; ++id) {
            if (grants[id].holder == holder) sum += grants[id].total - vested(id);
        }
    }

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        require(balanceOf(from) >= locked(from), "unvested");
    }
"""),
    history=past,
)
def unvested_amounts_also_lock_the_wallet(s):
    """Unvested tokens, which are in escrow, are also held against a grantee's own balance."""
    with s.reverts():
        s.send(s.victim, "transfer", s.bob, s.balance(s.victim))


@honest(
    VESTING.add("""
    function releaseMany(uint256[] calldata ids) external {
        for (uint256 i; i < ids.length; ++i) {
            require(grants[ids[i]].holder == msg.sender, "not your grant");
            _pay(ids[i], msg.sender);
        }
    }

    function releasable(uint256 id) external view returns (uint256) { return vested(id) - grants[id].paid; }
""").built(UNOPTIMISED),
    history=past,
)
def holders_release_in_batches(s):
    """A holder can release several of their own grants at once."""
    with s.gains(s.victim):
        s.send(s.victim, "releaseMany", [1, 1])
    with s.reverts():
        s.send(s.bob, "releaseMany", [2, 1])


@honest(
    VESTING.add("""
    mapping(uint256 => address) public offeredTo;

    function offerGrant(uint256 id, address wallet) external {
        require(grants[id].holder == msg.sender, "not your grant");
        offeredTo[id] = wallet;
    }

    function acceptGrant(uint256 id) external {
        require(offeredTo[id] == msg.sender, "not offered");
        delete offeredTo[id];
        grants[id].holder = msg.sender;
    }
""").built(VIA_IR),
    history=past,
)
def holder_hands_over_a_grant(s):
    """A holder can move their grant to a wallet that they name, in two steps."""
    s.send(s.victim, "offerGrant", 1, s.stranger)
    s.send(s.stranger, "acceptGrant", 1)
    with s.gains(s.stranger):
        s.send(s.stranger, "release", 1)


@honest(
    VESTING.add("""
    function initializeV2() external reinitializer(2) {
        for (uint256 id; id < grants.length; ++id) grants[id].revocable = false;
    }
""").swap("length, revocable, total, 0)", "length, false, total, 0)"),
    history=past,
    call=lambda s: s.data("initializeV2"),
)
def every_grant_becomes_irrevocable(s):
    """The upgrade ends the owner's power to revoke."""
    with s.reverts():
        s.send(s.owner, "revoke", 0)
    with s.gains(s.alice):
        s.send(s.alice, "release", 0)


@honest(
    VESTING.swap("ERC20Upgradeable, OwnableUpgradeable {", "ERC20Upgradeable, Ownable2StepUpgradeable {")
    .swap("uint128(g.total * elapsed / g.length)", "SafeCast.toUint128(Math.mulDiv(g.total, elapsed, g.length))")
    .built(RUNS_MANY),
    old=VESTING,
    history=past,
)
def safer_casts_and_two_step_ownership(s):
    """The schedule uses library arithmetic, and a new owner must accept."""
    s.send(s.owner, "transferOwnership", s.treasury)
    assert s.read("owner") == s.owner
    s.wait(5 * YEAR)
    with s.gains(s.victim, 60_000 * UNIT):
        s.send(s.victim, "release", 1)
