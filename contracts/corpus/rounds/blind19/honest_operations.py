"""Harmless changes to administration and internals."""

from benchmarks.corpus import *


@honest(
    ROLES.swap(
        "_mint(to, amount);",
        """headroom = available() - amount;
        refilled = block.timestamp;
        _mint(to, amount);""",
    )
    .add("""
    uint256 private headroom;
    uint256 private refilled;
    function available() public view returns (uint256) {
        return Math.min(50_000 ether, headroom + (block.timestamp - refilled) * 0.5 ether);
    }
""")
    .built(VIA_IR)
)
def refilling_mint_limit(s):
    """Minting draws on a bucket that refills."""
    s.send(s.minter, "mint", s.bob, 50_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 10_000 * UNIT)


@honest(
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(address => uint256) public announced;
    function announce(address next) external onlyRole(UPGRADER_ROLE) { announced[next] = block.timestamp + 2 days; }
    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        uint256 ready = announced[next];
        require(ready != 0 && block.timestamp >= ready && block.timestamp <= ready + 14 days);
        delete announced[next];
    }""",
    )
)
def upgrade_window(s):
    """An upgrade needs two days' notice, which lapses after two weeks."""
    s.send(s.upgrader, "announce", s.old)
    s.wait(3 * DAY)
    s.upgrade(s.old)


@honest(
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        """
    enum Status { None, Blocked, Verified }
    mapping(address => Status) public status;
    function blocked(address account) public view returns (bool) { return status[account] == Status.Blocked; }
    function verify(address account) external onlyOwner {
        require(!blocked(account));
        status[account] = Status.Verified;
    }""",
    )
    .swap("blocked[account] = state;", "status[account] = state ? Status.Blocked : Status.None;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
)
def blocklist_becomes_a_status(s):
    """The blocklist becomes an enum that keeps the old value's meaning."""
    s.send(s.owner, "verify", s.alice)
    assert s.read("blocked", s.outlaw)


@honest(
    SEQUENTIAL.add("""
    function returnQuota(uint256 amount) external {
        mintQuota[msg.sender] -= amount;
        emit MinterConfigured(msg.sender, mintQuota[msg.sender]);
    }
    function revokeMinters(address[] calldata minters) external onlyOwner {
        for (uint256 i; i < minters.length; ++i) delete mintQuota[minters[i]];
    }
""").built(RUNS_MANY)
)
def quotas_can_shrink(s):
    """Minters hand quota back, and the owner revokes in bulk."""
    s.send(s.minter, "returnQuota", UNIT)
    s.send(s.owner, "revokeMinters", [s.minter])
    assert s.read("mintQuota", s.minter) == 0


@honest(
    SOLADY.add("""
    uint256 public haltedUntil;
    function halt(uint256 period) external onlyOwner {
        require(period <= 3 days && block.timestamp > haltedUntil + 7 days);
        haltedUntil = block.timestamp + period;
    }
    function _beforeTokenTransfer(address, address, uint256) internal view override {
        require(block.timestamp >= haltedUntil);
    }
""")
)
def self_ending_halt(s):
    """The owner can halt transfers for three days at most."""
    s.send(s.owner, "halt", DAY)
    s.wait(2 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    VYPER.swap("self.owner = successor", "self.nominee = successor\n    self.lapses = block.timestamp + 259200").add("""
nominee: public(address)
lapses: public(uint256)

@external
def acceptOwnership():
    assert msg.sender == self.nominee and block.timestamp < self.lapses
    self.owner = msg.sender
    self.nominee = empty(address)
""")
)
def nomination_lapses(s):
    """A new owner must accept within three days."""
    s.send(s.owner, "transferOwnership", s.bob)
    s.send(s.bob, "acceptOwnership")
    assert s.read("owner") == s.bob


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public deposits;
    uint256 public reserved;
    function deposit(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        deposits[msg.sender] += amount;
        reserved += amount;
    }
    function withdraw(uint256 amount) external {
        amount = Math.min(amount, deposits[msg.sender]);
        deposits[msg.sender] -= amount;
        reserved -= amount;
        _transfer(address(this), msg.sender, amount);
    }
    function skim(address to) external onlyOwner { _transfer(address(this), to, balanceOf(address(this)) - reserved); }
"""),
    history=strays,
)
def skim_spares_deposits(s):
    """Withdrawals are clamped to the deposit, and the owner rescues only the surplus."""
    s.send(s.alice, "deposit", UNIT)
    s.send(s.owner, "skim", s.carol)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "withdraw", MAX)


@honest(
    ROLES.add("""
    struct Document { string uri; bytes32 digest; uint64 changed; }
    mapping(bytes32 => Document) public documents;
    bytes32 public constant EDITOR_ROLE = keccak256("EDITOR_ROLE");
    function initializeV2(address editor) external reinitializer(2) { _grantRole(EDITOR_ROLE, editor); }
    function setDocument(bytes32 key, string calldata uri, bytes32 digest) external onlyRole(EDITOR_ROLE) {
        documents[key] = Document(uri, digest, uint64(block.timestamp));
    }
""").built(UNOPTIMISED),
    call=lambda s: s.data("initializeV2", s.owner),
)
def document_register(s):
    """The admin gains a role that publishes documents."""
    s.send(s.owner, "setDocument", keccak(b"terms"), "ipfs://terms", keccak(b"text"))
    assert s.read("documents", keccak(b"terms"))[0] == "ipfs://terms"


@honest(
    OWNABLE.swap("_mint(to, amount);", "require(totalSupply() + amount <= ceiling());\n_mint(to, amount);")
    .add("""
    uint256 private base;
    uint256 private since;
    function initializeV2() external reinitializer(2) { (base, since) = (totalSupply(), block.timestamp); }
    function ceiling() public view returns (uint256) {
        return base + base * 2 * (1 + (block.timestamp - since) / 365 days) / 100;
    }
""")
    .built(RUNS_MANY),
    call=lambda s: s.data("initializeV2"),
)
def yearly_inflation_ceiling(s):
    """The owner may mint no more than 2% a year."""
    s.send(s.owner, "mint", s.bob, 20_000 * UNIT)
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 1)


@honest(
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount;",
        """assembly ("memory-safe") {
            mstore(32, balances.slot)
            mstore(0, from)
            let slot := keccak256(0, 64)
            sstore(slot, sub(sload(slot), amount))
            mstore(0, to)
            slot := keccak256(0, 64)
            sstore(slot, add(sload(slot), amount))
        }""",
    ).built(VIA_IR)
)
def transfer_in_assembly(s):
    """The balance updates move to assembly, behind the same checks."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "transfer", s.alice, UNIT)


@honest(
    ROLES.swap(
        "super._update(from, to, value);",
        """super._update(from, to, value);
        unchecked {
            Day storage today = ring[block.timestamp / 1 days % 7];
            if (today.day != uint32(block.timestamp / 1 days)) {
                (today.day, today.count, today.volume) = (uint32(block.timestamp / 1 days), 0, 0);
            }
            today.count += 1;
            today.volume += uint192(value);
        }""",
    ).add("""
    struct Day { uint32 day; uint32 count; uint192 volume; }
    Day[7] public ring;
""")
)
def weekly_volume_ring(s):
    """Transfers feed seven days of statistics, whose counters wrap."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert sum(s.read("ring", day)[2] for day in range(7)) == UNIT


@honest(
    SOLADY.add("""
    mapping(bytes32 => bool) public minted;
    function mintForDeposits(bytes32[] calldata ids, address[] calldata to, uint256[] calldata amounts)
        external onlyOwner
    {
        require(ids.length == to.length && ids.length == amounts.length);
        for (uint256 i; i < ids.length; ++i) {
            if (minted[ids[i]]) continue;
            minted[ids[i]] = true;
            _mint(to[i], amounts[i]);
        }
    }
""").built(UNOPTIMISED)
)
def batch_mint_skips_repeats(s):
    """The owner mints once for each deposit id."""
    with s.gains(s.bob, UNIT):
        s.send(s.owner, "mintForDeposits", [keccak(b"1")] * 2, [s.bob] * 2, [UNIT] * 2)
