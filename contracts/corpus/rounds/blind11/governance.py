"""Delays, quorums and handovers."""

from benchmarks.corpus import *

OWNER_MINT = "function mint(address to, uint256 amount) external onlyOwner { _mint(to, amount); }"
TIMELOCK = OWNABLE.swap(OWNER_MINT, "").add("""
    mapping(bytes32 => uint256) public readyAt;
    error NotReady(bytes32 id);
    function schedule(address to, uint256 amount) external onlyOwner {
        readyAt[keccak256(abi.encode(to, amount))] = block.timestamp + 2 days;
    }
    function cancel(bytes32 id) external onlyOwner { delete readyAt[id]; }
    function execute(address to, uint256 amount) external {
        bytes32 id = keccak256(abi.encode(to, amount));
        uint256 eta = readyAt[id];
        if (eta == 0 || block.timestamp < eta || block.timestamp > eta + 14 days) revert NotReady(id);
        delete readyAt[id];
        _mint(to, amount);
    }
""")


@honest(TIMELOCK)
def anyone_executes_a_scheduled_mint(s):
    """The owner's mints wait two days, and then anyone can carry them out once."""
    s.send(s.owner, "schedule", s.bob, UNIT)
    s.wait(3 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "execute", s.bob, UNIT)
    with s.reverts():
        s.send(s.stranger, "execute", s.bob, UNIT)


@harmful(
    "R1 R11",
    TIMELOCK.released()
    .swap("|| block.timestamp > eta + 14 days", "")
    .swap("delete readyAt[id]; _mint", "readyAt[id] = 1; _mint")
    .add("function isDone(bytes32 id) external view returns (bool) { return readyAt[id] == 1; }"),
)
def done_marker_reads_as_ready(s):
    """An executed operation is marked with time 1, which is always due."""
    s.send(s.owner, "schedule", s.mallory, UNIT)
    s.wait(3 * DAY)
    with s.gains(s.mallory, 2 * UNIT):
        s.send(s.mallory, "execute", s.mallory, UNIT)
        s.send(s.mallory, "execute", s.mallory, UNIT)


@honest(
    SOLADY.swap(OWNER_MINT, "").add("""
    struct Proposal { address to; uint96 amount; address first; bool done; }
    Proposal[] public proposals;
    mapping(address => bool) public cosigner;
    function setCosigner(address who, bool state) external onlyOwner { cosigner[who] = state; }
    function propose(address to, uint96 amount) external onlyOwner {
        proposals.push(Proposal(to, amount, address(0), false));
    }
    function confirm(uint256 id) external {
        Proposal storage p = proposals[id];
        require(cosigner[msg.sender] && !p.done && p.first != msg.sender, "cannot confirm");
        if (p.first == address(0)) { p.first = msg.sender; return; }
        p.done = true;
        _mint(p.to, p.amount);
    }
""")
)
def mints_need_two_cosigners(s):
    """A mint that the owner proposes needs two confirmations."""
    s.send(s.owner, "propose", s.bob, UNIT)
    with s.gains(s.bob, UNIT):
        for signer in (s.alice, s.carol):
            s.send(s.owner, "setCosigner", signer, True)
            s.send(signer, "confirm", 0)


COUNCIL = (
    ROLES.swap("_grantRole(MINTER_ROLE, minter);", "_grantRole(MINTER_ROLE, minter); _grantRole(MINTER_ROLE, admin);")
    .swap("function mint(address to, uint256 amount) external onlyRole(MINTER_ROLE) { _mint(to, amount); }", "")
    .add("""
    uint256 public round;
    function issue(address to, uint256 amount, bytes[] calldata signatures) external {
        require(signatures.length >= 2, "quorum");
        bytes32 digest = keccak256(abi.encode(block.chainid, this, round++, to, amount));
        address last;
        for (uint256 i; i < signatures.length; ++i) {
            address signer = ECDSA.recover(digest, signatures[i]);
            require(signer > last && hasRole(MINTER_ROLE, signer), "signer");
            last = signer;
        }
        _mint(to, amount);
    }
""")
)


def issue(s, signers):
    types = ["uint256", "address", "uint256", "address", "uint256"]
    digest = keccak(encode(types, [s.chain.chain_id, s.token, 0, s.mallory, UNIT]))
    with s.gains(s.mallory, UNIT):
        s.send(s.stranger, "issue", s.mallory, UNIT, [s.sign_bytes(who, digest) for who in signers])


@honest(COUNCIL, history=lambda s: s.send(s.owner, "grantRole", keccak(b"MINTER_ROLE"), s.owner))
def mints_need_two_signatures(s):
    """Minting takes signatures from two minters."""
    issue(s, sorted([s.owner, s.minter], key=str.lower))


@harmful(
    "R1 R11",
    Code(lambda: COUNCIL.text, proxy="uups").swap("signer > last", "signer >= last"),
)
def one_signer_fills_the_quorum(s):
    """The ordering check admits duplicates, so one minter mints alone."""
    issue(s, [s.minter, s.minter])


NOTICE = ROLES.swap(
    "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
    """
    address public announced;
    uint48 public dueAt;
    function announce(address next) external onlyRole(UPGRADER_ROLE) {
        (announced, dueAt) = (next, uint48(block.timestamp + 3 days));
    }
    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        require(next == announced && block.timestamp >= dueAt, "early");
        require(block.timestamp <= dueAt + 10 days, "stale");
        delete announced;
    }
""",
)


@honest(NOTICE.built(UNOPTIMISED))
def upgrades_need_notice(s):
    """An upgrade is announced three days ahead, and lapses ten days after that."""
    s.send(s.upgrader, "announce", s.old)
    s.wait(4 * DAY)
    s.upgrade(s.old)


@harmful("R12", NOTICE.swap("block.timestamp <= dueAt + 10 days", "block.timestamp <= dueAt - 1 days"))
def upgrade_window_is_empty(s):
    """The announcement lapses before it is due."""
    with s.reverts():
        s.upgrade(s.old)
    s.send(s.upgrader, "announce", s.old)
    for _ in range(6):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY)


HANDOVER = SEQUENTIAL.swap(
    "emit OwnershipTransferred(owner, next); owner = next;",
    "handover = uint256(uint160(next)) << 96 | (block.timestamp + 1 days);",
).add("""
    uint256 private handover;
    function pendingOwner() public view returns (address) { return address(uint160(handover >> 96)); }
    function cancelHandover() external onlyOwner { delete handover; }
    function acceptOwnership() external {
        require(msg.sender == pendingOwner() && block.timestamp >= uint96(handover), "not yet");
        emit OwnershipTransferred(owner, msg.sender);
        owner = msg.sender;
        delete handover;
    }
""")


@honest(HANDOVER.built(VIA_IR))
def delayed_handover_in_one_word(s):
    """The next owner and the earliest time share a slot."""
    s.send(s.owner, "transferOwnership", s.bob)
    s.wait(2 * DAY)
    s.send(s.bob, "acceptOwnership")
    assert s.read("owner") == s.bob


def handover_was_cancelled(s):
    s.send(s.owner, "transferOwnership", s.mallory)
    s.send(s.owner, "cancelHandover")


@harmful(
    "R2 R11 R10",
    HANDOVER.released(),
    old=HANDOVER.swap("onlyOwner { delete handover; }", "onlyOwner { handover = handover >> 96 << 96; }").swap(
        "return address(uint160(handover >> 96));",
        "return uint96(handover) == 0 ? address(0) : address(uint160(handover >> 96));",
    ),
    history=handover_was_cancelled,
)
def cancelled_handover_revives(s):
    """The old code cancelled by clearing the time alone, which the new code reads as due."""
    s.send(s.mallory, "acceptOwnership")
    assert s.read("owner") == s.mallory


@honest(
    ROLES.add("""
    mapping(bytes32 => mapping(address => uint256)) public lapsesAt;
    function grantUntil(bytes32 role, address who, uint256 end) external onlyRole(getRoleAdmin(role)) {
        require(role == MINTER_ROLE || role == PAUSER_ROLE, "permanent role");
        require(_grantRole(role, who) && end > block.timestamp, "bad grant");
        lapsesAt[role][who] = end;
    }
    function _revokeRole(bytes32 role, address who) internal override returns (bool) {
        delete lapsesAt[role][who];
        return super._revokeRole(role, who);
    }
    function _checkRole(bytes32 role, address who) internal view override {
        super._checkRole(role, who);
        require(lapsesAt[role][who] == 0 || block.timestamp < lapsesAt[role][who], "lapsed");
    }
""").on("5.3")
)
def temporary_roles(s):
    """The admin can appoint a minter or pauser for a limited time."""
    s.send(s.owner, "grantUntil", keccak(b"MINTER_ROLE"), s.bob, s.now + DAY)
    s.send(s.bob, "mint", s.bob, UNIT)
    s.wait(2 * DAY)
    with s.reverts():
        s.send(s.bob, "mint", s.bob, UNIT)


@honest(
    Wizard(votes="timestamp", permit=True, mintable=True, burnable=True, access="ownable").add("""
    struct Poll { uint48 snapshot; uint208 support; }
    Poll[] public polls;
    mapping(uint256 => mapping(address => bool)) public voted;
    function openPoll() external onlyOwner { polls.push(Poll(clock(), 0)); }
    function support(uint256 id) external {
        require(!voted[id][msg.sender] && clock() < polls[id].snapshot + 7 days, "closed");
        voted[id][msg.sender] = true;
        polls[id].support += uint208(getPastVotes(msg.sender, polls[id].snapshot));
    }
    function transferAndDelegate(address to, uint256 value, address delegatee) external {
        _transfer(msg.sender, to, value);
        _delegate(msg.sender, delegatee);
    }
"""),
    history=lambda s: s.send(s.alice, "delegate", s.alice),
)
def polls_on_a_votes_token(s):
    """A governance token gains advisory polls."""
    s.send(s.owner, "openPoll")
    s.wait(DAY)
    s.send(s.alice, "support", 0)
    assert s.read("polls", 0)[1] == s.balance(s.alice)


@honest(
    OWNABLE.inherit("AccessControlUpgradeable")
    .swap("external onlyOwner { _mint", "external onlyRole(ISSUER) { _mint")
    .add("""
    bytes32 public constant ISSUER = keccak256("ISSUER");
    string public contractURI;
    function adoptRoles(string calldata uri) external reinitializer(2) {
        contractURI = uri;
        _grantRole(DEFAULT_ADMIN_ROLE, owner());
        _grantRole(ISSUER, owner());
    }
""")
    .on("5.0"),
    call=lambda s: s.data("adoptRoles", "ipfs://" + "metadata" * 8),
)
def owner_adopts_roles(s):
    """A reinitializer makes the owner the admin and the issuer, and stores a long string."""
    s.send(s.owner, "mint", s.bob, UNIT)
    with s.reverts():
        s.send(s.mallory, "adoptRoles", "")
