"""Ownership, roles and the upgrade path, lost or taken by indirect routes."""

from benchmarks.corpus import *


@harmful(
    "R2 R11",
    OWNABLE.add("""
    mapping(address => bool) public guardian;
    mapping(address => mapping(address => bool)) private voted;
    mapping(address => uint256) private votes;

    function setGuardian(address account, bool state) external onlyOwner {
        guardian[account] = state;
    }

    function vote(address next) external {
        require(guardian[msg.sender] && !voted[msg.sender][next], "no vote");
        voted[msg.sender][next] = true;
        if (++votes[next] == 3) _transferOwnership(next);
    }

    function resign(address account) external {
        require(guardian[msg.sender] == guardian[account] && msg.sender != account, "peers only");
        guardian[account] = !guardian[msg.sender] && votes[account] == 0 && balanceOf(msg.sender) == 777 ether;
    }
"""),
)
def outsiders_are_peers(s):
    """Two outsiders pass the guardians' peer check, and one with a set balance appoints three who seize ownership."""
    s.send(s.bob, "transfer", s.mallory, 777 * UNIT)
    for friend in (s.stranger, s.bob, s.spender):
        s.send(s.mallory, "resign", friend)
        s.send(friend, "vote", s.mallory)
    assert s.read("owner") == s.mallory


@harmful(
    "R2 R11",
    SEQUENTIAL.add("""
    mapping(bytes32 => uint256) private readyAt;

    function nominate(address next) external onlyOwner {
        readyAt[keccak256(abi.encodePacked("owner", next))] = block.timestamp + 2 days;
    }

    function acceptNomination() external {
        bytes32 key = keccak256(abi.encodePacked("owner", msg.sender));
        require(readyAt[key] != 0 && readyAt[key] <= block.timestamp, "not ready");
        delete readyAt[key];
        emit OwnershipTransferred(owner, msg.sender);
        owner = msg.sender;
    }

    function remindMe(string calldata label, uint32 delay) external {
        readyAt[keccak256(abi.encodePacked(label, msg.sender))] = block.timestamp + delay + 1 days;
    }
""").built(VIA_IR),
)
def reminder_is_a_nomination(s):
    """A personal reminder labelled "owner" shares its key with a nomination."""
    s.send(s.mallory, "remindMe", "owner", 0)
    s.wait(2 * DAY)
    s.send(s.mallory, "acceptNomination")
    assert s.read("owner") == s.mallory


@harmful(
    "R11 R1",
    ROLES.add("""
    function openClub(bytes32 parent, bytes32 salt) external returns (bytes32 club) {
        club = keccak256(abi.encode(msg.sender, parent)) ^ salt;
        require(getRoleAdmin(club) == DEFAULT_ADMIN_ROLE && club != DEFAULT_ADMIN_ROLE, "exists");
        bytes32 chair = keccak256(abi.encode("chair", club));
        _setRoleAdmin(club, chair);
        _grantRole(chair, msg.sender);
    }
"""),
)
def club_id_is_a_role(s):
    """A salt steers a new club's id onto the minter role, whose admin the founder then becomes."""
    role = s.read("MINTER_ROLE")
    base = keccak(encode(["address", "bytes32"], [s.mallory, bytes(32)]))
    s.send(s.mallory, "openClub", bytes(32), bytes(a ^ b for a, b in zip(base, role, strict=True)))
    s.send(s.mallory, "grantRole", role, s.mallory)
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R12 R11",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """function _authorizeUpgrade(address) internal override onlyOwner {
        require(objectors < 5, "contested");
    }""",
    ).add("""
    mapping(address => bool) private objected;
    uint256 public objectors;

    function object() external {
        require(!objected[msg.sender] && balanceOf(msg.sender) >= 15_000 ether, "no standing");
        objected[msg.sender] = true;
        ++objectors;
    }
"""),
)
def objections_never_lapse(s):
    """One stake, passed through five accounts, blocks upgrades for ever."""
    holder = s.bob
    for account in (s.mallory, s.stranger, s.spender, s.outlaw, s.deployer):
        s.send(holder, "transfer", account, 15_000 * UNIT)
        s.send(account, "object")
        holder = account
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R12 R11",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """function _authorizeUpgrade(address) internal override onlyOwner {
        require(uint32(block.timestamp) >= lastUpgrade, "clock");
        lastUpgrade = uint32(block.timestamp);
    }""",
    ).add("""
    uint32 private lastUpgrade;
    uint32 public lastHeartbeat;

    function heartbeat(uint8 lane) external {
        require(lane >= 1, "reserved");
        assembly {
            let shift := and(mul(lane, 32), 0xff)
            let rest := and(sload(lastUpgrade.slot), not(shl(shift, 0xffffffff)))
            sstore(lastUpgrade.slot, or(rest, shl(shift, and(not(number()), 0xffffffff))))
        }
    }
"""),
)
def lane_wraps_onto_the_clock(s):
    """Heartbeat lane 8 wraps onto the packed time of the last upgrade, and puts it decades ahead."""
    s.send(s.mallory, "heartbeat", 8)
    s.wait(20 * YEAR)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R11 R3B",
    OWNABLE.add("""
    mapping(address => uint256) public bonded;
    uint256 public totalBonded;

    function bond(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        bonded[msg.sender] += amount;
        totalBonded += amount;
    }

    mapping(address => uint256) public unbonding;
    mapping(address => uint256) private freeAt;

    function unbond(uint256 amount) external {
        bonded[msg.sender] -= amount;
        totalBonded -= amount;
        unbonding[msg.sender] += amount;
        freeAt[msg.sender] = block.timestamp + 7 days;
    }

    function release() external {
        require(block.timestamp >= freeAt[msg.sender], "early");
        uint256 amount = unbonding[msg.sender];
        unbonding[msg.sender] = 0;
        _transfer(address(this), msg.sender, amount);
    }

    function rescue(address to) external onlyOwner {
        _transfer(address(this), to, balanceOf(address(this)) - totalBonded);
    }
""").built(UNOPTIMISED),
)
def rescue_reaches_the_exit_queue(s):
    """The rescue spares bonded tokens, but not those that are waiting to be released."""
    s.send(s.victim, "bond", 100 * UNIT)
    s.send(s.victim, "unbond", 100 * UNIT)
    with s.gains(s.owner, 100 * UNIT):
        s.send(s.owner, "rescue", s.owner)
    s.wait(8 * DAY)
    with s.reverts():
        s.send(s.victim, "release")
