"""Tokens with queued mints and with offices that are half handed over."""

from benchmarks.corpus import *

QUEUE = SOLADY.swap(
    "function mint(address to, uint256 amount) external onlyOwner { _mint(to, amount); }",
    """
    struct Grant { address to; uint64 eta; uint256 amount; }
    mapping(uint256 => Grant) public grants;
    uint256 public grantCount;

    function queueMint(address to, uint256 amount) external onlyOwner {
        require(to != address(0) && amount > 0, "empty grant");
        grants[grantCount++] = Grant(to, uint64(block.timestamp + 2 days), amount);
    }

    function cancelMint(uint256 id) external onlyOwner {
        grants[id].eta = 0;
    }

    function executeMint(uint256 id) public onlyOwner {
        Grant memory grant = grants[id];
        require(grant.eta != 0 && block.timestamp >= grant.eta, "not ready");
        delete grants[id];
        _mint(grant.to, grant.amount);
    }
""",
).released()


def queued(s):
    s.send(s.owner, "queueMint", s.carol, 100 * UNIT)
    s.send(s.owner, "queueMint", s.treasury, 5_000 * UNIT)
    s.send(s.owner, "queueMint", s.bob, 800_000 * UNIT)
    s.send(s.owner, "cancelMint", 2)
    s.wait(3 * DAY)
    s.send(s.owner, "executeMint", 0)
    s.send(s.owner, "queueMint", s.alice, 700 * UNIT)


@honest(
    QUEUE.swap('"not ready");', '"not ready"); require(block.timestamp <= grant.eta + 14 days, "stale");').built(
        VIA_IR
    ),
    history=queued,
)
def queued_mints_go_stale(s):
    """A mint must be executed within two weeks of its date."""
    with s.gains(s.treasury, 5_000 * UNIT):
        s.send(s.owner, "executeMint", 1)
    s.wait(30 * DAY)
    with s.reverts():
        s.send(s.owner, "executeMint", 3)


@honest(
    QUEUE.swap("grants[id].eta = 0;", "delete grants[id];").add("""
    function executeReady(uint256 first, uint256 end) external onlyOwner {
        for (uint256 id = first; id < end && id < grantCount; ++id) {
            if (grants[id].eta != 0 && grants[id].eta <= block.timestamp) executeMint(id);
        }
    }
"""),
    history=queued,
)
def owner_executes_a_range(s):
    """A batch executes the ready mints and skips the cancelled and the early."""
    before = s.supply
    s.send(s.owner, "executeReady", 0, 9)
    assert s.supply == before + 5_000 * UNIT


@honest(
    QUEUE.swap("block.timestamp + 2 days", "block.timestamp + 7 days")
    .swap(
        "function cancelMint(uint256 id) external onlyOwner {",
        'function cancelMint(uint256 id) external { require(msg.sender == owner() || msg.sender == guardian, "no");',
    )
    .add("""
    address public guardian;

    function setGuardian(address next) external onlyOwner {
        guardian = next;
    }
""")
    .built(UNOPTIMISED),
    history=queued,
    call=lambda s: s.data("cancelMint", 2),
)
def longer_delay_and_a_guardian(s):
    """New mints wait a week, and the owner can share its power to cancel."""
    s.send(s.owner, "setGuardian", s.pauser)
    s.send(s.pauser, "cancelMint", 1)
    with s.reverts():
        s.send(s.owner, "executeMint", 1)


@harmful(
    "R1 R11",
    QUEUE.swap("function executeMint(uint256 id) public onlyOwner {", "function executeMint(uint256 id) public {").swap(
        "grant.eta != 0 && block.timestamp >= grant.eta", "grant.amount != 0 && block.timestamp >= grant.eta"
    ),
    history=queued,
)
def cancelled_mint_comes_back(s):
    """Execution is opened to all and tests the amount, which a cancellation never cleared."""
    with s.gains(s.bob, 800_000 * UNIT):
        s.send(s.bob, "executeMint", 2)


@harmful(
    "R12",
    QUEUE.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        'function _authorizeUpgrade(address) internal override onlyOwner { require(closed == grantCount, "open"); }',
    )
    .swap("grants[id].eta = 0;", 'require(grants[id].eta != 0, "closed"); grants[id].eta = 0; ++closed;')
    .swap("delete grants[id];", "delete grants[id]; ++closed;")
    .add("uint256 public closed;"),
    history=queued,
)
def upgrades_wait_for_a_count_that_started_late(s):
    """Upgrades need an empty queue, but mints closed under the old code were never counted."""
    s.send(s.owner, "cancelMint", 1)
    s.send(s.owner, "cancelMint", 3)
    s.wait(YEAR)
    with s.reverts():
        s.upgrade(s.old)


OFFICES = (
    SEQUENTIAL.swap("emit OwnershipTransferred(owner, next); owner = next;", "pendingOwner = next;")
    .add("""
    address public pendingOwner;
    address public pendingPauser;

    function acceptOwnership() external {
        require(msg.sender == pendingOwner, "not the nominee");
        emit OwnershipTransferred(owner, msg.sender);
        (owner, pendingOwner) = (msg.sender, address(0));
    }

    function nominatePauser(address next) external onlyOwner {
        pendingPauser = next;
    }

    function acceptPauser() external {
        require(msg.sender == pendingPauser, "not nominated");
        (pauser, pendingPauser) = (msg.sender, address(0));
    }
""")
    .released()
)


def nominated(s):
    s.send(s.owner, "transferOwnership", s.treasury)
    s.send(s.owner, "nominatePauser", s.carol)
    s.wait(4 * DAY)


@honest(
    OFFICES.swap("pendingOwner = next;", "(pendingOwner, nominationEnds) = (next, uint64(block.timestamp + 14 days));")
    .swap(
        '"not the nominee");', '"not the nominee"); require(nominationEnds == 0 || block.timestamp < nominationEnds);'
    )
    .add("""
    uint64 public nominationEnds;

    function cancelHandover() external onlyOwner {
        delete pendingOwner;
    }
"""),
    history=nominated,
)
def new_nominations_lapse(s):
    """Later nominations get a deadline. The open one stands."""
    s.wait(30 * DAY)
    s.send(s.treasury, "acceptOwnership")
    assert s.read("owner") == s.treasury


@honest(
    OFFICES.swap("mapping(address => bool) public blocked;", "mapping(address => bool) private legacyBlocked;")
    .swap("blocked[account] = state;", "standing[account] = state ? Standing.Barred : Standing.Clear;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
    .add("""
    enum Standing { Unset, Clear, Barred }
    mapping(address => Standing) private standing;

    function blocked(address account) public view returns (bool) {
        Standing current = standing[account];
        return current == Standing.Unset ? legacyBlocked[account] : current == Standing.Barred;
    }
""")
    .built(VIA_IR),
    history=nominated,
)
def blocklist_migrates_lazily(s):
    """A new status mapping falls back on the old list."""
    with s.reverts():
        s.send(s.outlaw, "transfer", s.bob, UNIT)
    s.send(s.owner, "setBlocked", s.outlaw, False)
    s.send(s.outlaw, "transfer", s.bob, UNIT)


@honest(
    OFFICES.swap("function acceptOwnership() external {", "function claimOwnership() external {")
    .swap("(owner, pendingOwner) = (msg.sender, address(0));", "owner = msg.sender; delete pendingOwner;")
    .swap(
        "mintQuota[msg.sender] -= amount;", 'require(!paused && !blocked[to], "no"); mintQuota[msg.sender] -= amount;'
    )
    .built(Build(runs=1, evm="paris")),
    history=nominated,
)
def acceptance_renamed_and_minting_tightened(s):
    """The nominee accepts under a new name, and nothing is minted to a blocked account."""
    with s.reverts():
        s.send(s.minter, "mint", s.outlaw, UNIT)
    s.send(s.treasury, "claimOwnership")
    assert s.read("owner") == s.treasury


@harmful(
    "R2 R10 R11",
    OFFICES.swap(
        "address public pendingOwner; address public pendingPauser;",
        "address public pendingPauser; address public pendingOwner;",
    ).built(UNOPTIMISED),
    history=nominated,
)
def nominees_trade_slots(s):
    """Two declarations are reordered, so the nominated pauser can take ownership."""
    s.send(s.carol, "acceptOwnership")
    assert s.read("owner") == s.carol


@harmful(
    "R2 R11",
    OFFICES.add("""
    function declineOwnership(address returnTo) external {
        require(msg.sender == pendingOwner || msg.sender == pendingPauser, "not a nominee");
        if (msg.sender == pendingPauser) delete pendingPauser;
        pendingOwner = returnTo;
    }
"""),
    history=nominated,
)
def pauser_nominee_redirects_the_handover(s):
    """A way to decline lets the nominated pauser name the next owner."""
    s.send(s.carol, "declineOwnership", s.mallory)
    s.send(s.mallory, "acceptOwnership")
    assert s.read("owner") == s.mallory
