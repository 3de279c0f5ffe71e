"""A bridged token whose bridges mint within a refilling limit, and burn from an allowance."""

from benchmarks.corpus import *

BRIDGED = ROLES.add("""
    struct Limit { uint128 ceiling; uint128 left; uint64 updated; }
    mapping(address => Limit) internal limits;
    mapping(uint256 => bool) public delivered;
    uint256 public exits;
    event Exit(uint256 indexed id, address indexed from, bytes32 recipient, uint256 amount);

    function setLimit(address bridge, uint128 ceiling) external onlyRole(DEFAULT_ADMIN_ROLE) {
        limits[bridge] = Limit(ceiling, ceiling, uint64(block.timestamp));
    }

    function mintable(address bridge) public view returns (uint256) {
        Limit memory limit = limits[bridge];
        uint256 refill = (block.timestamp - limit.updated) * limit.ceiling / 1 days;
        return Math.min(limit.left + refill, limit.ceiling);
    }

    function deliver(uint256 id, address to, uint256 amount) public {
        require(limits[msg.sender].ceiling != 0, "not a bridge");
        require(!delivered[id], "delivered");
        delivered[id] = true;
        limits[msg.sender].left = uint128(mintable(msg.sender) - amount);
        limits[msg.sender].updated = uint64(block.timestamp);
        _mint(to, amount);
    }

    function bridgeBurn(address from, uint256 amount) external {
        require(limits[msg.sender].ceiling > 0, "bridges only");
        if (from != msg.sender) _spendAllowance(from, msg.sender, amount);
        _burn(from, amount);
    }

    function exit(bytes32 recipient, uint256 amount) external {
        _burn(msg.sender, amount);
        emit Exit(++exits, msg.sender, recipient, amount);
    }
""").released()


def past(s):
    """The treasury is a bridge. Carol was one."""
    for number, bridge in enumerate((s.treasury, s.carol)):
        s.send(s.owner, "setLimit", bridge, 10_000 * UNIT)
        s.send(bridge, "deliver", number + 1, s.alice, 2_000 * UNIT)
    s.send(s.owner, "setLimit", s.carol, 0)
    s.send(s.alice, "approve", s.treasury, 300 * UNIT)
    s.send(s.treasury, "bridgeBurn", s.alice, 300 * UNIT)
    s.send(s.bob, "exit", keccak(b"far side"), 75 * UNIT)


@harmful(
    "R1 R11",
    BRIDGED.swap("return Math.min(limit.left + refill, limit.ceiling);", "return limit.left + refill;"),
    history=past,
)
def idle_limit_grows_without_end(s):
    """A bridge's limit keeps refilling past its ceiling."""
    s.wait(60 * DAY)
    with s.gains(s.treasury, 500_000 * UNIT):
        s.send(s.treasury, "deliver", 9, s.treasury, 500_000 * UNIT)


@harmful(
    "R3B R11",
    BRIDGED.swap("if (from != msg.sender) _spendAllowance(from, msg.sender, amount);", "")
    .swap("_burn(from, amount);", "_burn(from, amount); emit CrosschainBurn(from, amount, msg.sender);")
    .add("event CrosschainBurn(address indexed from, uint256 amount, address indexed sender);")
    .built(VIA_IR),
    history=past,
)
def bridge_burns_without_an_allowance(s):
    """A move to ERC-7802's style of burn lets a bridge destroy anyone's tokens."""
    with s.loses(s.victim, 15_000 * UNIT):
        s.send(s.treasury, "bridgeBurn", s.victim, 15_000 * UNIT)


@harmful(
    "R1 R11",
    BRIDGED.add("""
    mapping(uint256 => uint256) public refundable;
    mapping(uint256 => address) public sentBy;

    function exitWithRefund(bytes32 recipient, uint256 amount) external {
        _burn(msg.sender, amount);
        sentBy[++exits] = msg.sender;
        refundable[exits] = amount;
        emit Exit(exits, msg.sender, recipient, amount);
    }

    function refund(uint256 id) external {
        require(sentBy[id] == msg.sender, "not the sender");
        uint256 amount = refundable[id];
        delete refundable[exits + 1];
        _mint(msg.sender, amount);
    }
"""),
    history=past,
)
def refund_clears_the_wrong_exit(s):
    """A refund clears another exit's record, so it can be minted many times."""
    before = s.supply
    s.send(s.bob, "exitWithRefund", bytes(32), 500 * UNIT)
    for _ in range(2):
        s.send(s.bob, "refund", s.read("exits"))
    assert s.supply == before + 500 * UNIT


@harmful(
    "R11 R10",
    BRIDGED.add("""
    bytes32 public constant BRIDGE_ROLE = keccak256("BRIDGE_ROLE");

    function initializeV2() external reinitializer(2) { _setRoleAdmin(BRIDGE_ROLE, PAUSER_ROLE); }

    function enrol() external onlyRole(BRIDGE_ROLE) {
        require(limits[msg.sender].updated == 0, "enrolled");
        limits[msg.sender] = Limit(1_000 ether, 1_000 ether, uint64(block.timestamp));
    }
""").built(RUNS_MANY),
    history=past,
    call=lambda s: s.data("initializeV2"),
)
def pauser_can_appoint_bridges(s):
    """The pauser administers a new role whose members enrol themselves as bridges, so it can mint."""
    s.send(s.pauser, "grantRole", keccak(b"BRIDGE_ROLE"), s.pauser)
    s.send(s.pauser, "enrol")
    with s.gains(s.pauser, 1_000 * UNIT):
        s.send(s.pauser, "deliver", 77, s.pauser, 1_000 * UNIT)


@honest(
    BRIDGED.add("""
    function deliverMany(uint256[] calldata ids, address[] calldata to, uint256[] calldata amounts) external {
        require(ids.length == to.length && to.length == amounts.length, "lengths");
        for (uint256 i; i < ids.length; ++i) deliver(ids[i], to[i], amounts[i]);
    }
""").built(VIA_IR),
    history=past,
)
def deliveries_in_batches(s):
    """A bridge delivers several messages at once, within the same limit."""
    with s.gains(s.bob, 3 * UNIT):
        s.send(s.treasury, "deliverMany", [5, 6], [s.bob] * 2, [UNIT, 2 * UNIT])
    with s.reverts():
        s.send(s.treasury, "deliverMany", [7, 8], [s.bob] * 2, [6_000 * UNIT] * 2)


@honest(
    BRIDGED.swap("mapping(uint256 => bool) public delivered;", "mapping(uint256 => bool) private legacy;")
    .swap('require(!delivered[id], "delivered");', 'require(!delivered(id), "delivered");')
    .swap("delivered[id] = true;", "bitmap[id >> 8] |= 1 << (id & 255);")
    .add("""
    mapping(uint256 => uint256) private bitmap;

    function delivered(uint256 id) public view returns (bool) {
        return (bitmap[id >> 8] >> (id & 255)) & 1 == 1 || legacy[id];
    }
"""),
    history=past,
)
def delivered_ids_become_a_bitmap(s):
    """New ids go in a bitmap, and old ones stay delivered."""
    s.send(s.treasury, "deliver", 3, s.bob, UNIT)
    for number in (1, 3):
        with s.reverts():
            s.send(s.treasury, "deliver", number, s.bob, UNIT)


@honest(
    BRIDGED.add("""
    mapping(address => bool) public halted;

    function halt(address bridge, bool state) external onlyRole(PAUSER_ROLE) { halted[bridge] = state; }
""")
    .swap('require(!delivered[id], "delivered");', 'require(!delivered[id] && !halted[msg.sender], "refused");')
    .built(UNOPTIMISED),
    history=past,
)
def pauser_can_halt_one_bridge(s):
    """The pauser can stop one bridge's deliveries without pausing the token."""
    s.send(s.pauser, "halt", s.treasury, True)
    with s.reverts():
        s.send(s.treasury, "deliver", 3, s.bob, UNIT)


@honest(
    BRIDGED.add("""
    function exitFrom(address from, bytes32 recipient, uint256 amount) external {
        require(recipient != 0, "no recipient");
        _spendAllowance(from, msg.sender, amount);
        _burn(from, amount);
        emit Exit(++exits, from, recipient, amount);
    }
""").built(RUNS_MANY),
    history=past,
)
def routers_exit_from_an_allowance(s):
    """A spender can bridge out what it is allowed to spend."""
    with s.loses(s.alice, 1_000 * UNIT):
        s.send(s.spender, "exitFrom", s.alice, keccak(b"far side"), 1_000 * UNIT)
    assert s.allowance(s.alice, s.spender) == 0
