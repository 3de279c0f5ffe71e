"""Harmless changes to roles, limits and the upgrade route."""

from benchmarks.corpus import *


@honest(
    ROLES.swap(
        "_mint(to, amount);",
        """uint256 room = mintRoom(msg.sender);
        require(amount <= room, "rate limited");
        buckets[msg.sender] = Bucket(uint192(BUFFER - room + amount), uint64(block.timestamp));
        _mint(to, amount);""",
    )
    .add("""
    struct Bucket { uint192 used; uint64 at; }
    uint256 public constant BUFFER = 250_000 ether;
    mapping(address => Bucket) private buckets;

    function mintRoom(address minter) public view returns (uint256) {
        Bucket memory bucket = buckets[minter];
        uint256 drained = (block.timestamp - bucket.at) * BUFFER / 1 days;
        return drained >= bucket.used ? BUFFER : BUFFER - bucket.used + drained;
    }
""")
    .built(VIA_IR),
)
def leaky_bucket_on_minting(s):
    """Each minter's unlimited power becomes a buffer that refills over a day."""
    s.send(s.minter, "mint", s.bob, 250_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 100_000 * UNIT)
    s.wait(DAY)
    s.send(s.minter, "mint", s.bob, 100_000 * UNIT)


@honest(
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """address public announced;
    uint64 public announcedAt;

    function announceUpgrade(address next) external onlyOwner {
        (announced, announcedAt) = (next, uint64(block.timestamp));
    }

    function _authorizeUpgrade(address next) internal override onlyOwner {
        require(next == announced, "not announced");
        require(block.timestamp >= announcedAt + 3 days && block.timestamp <= announcedAt + 17 days, "not now");
        delete announced;
    }""",
    ),
)
def announced_upgrades_with_a_grace_period(s):
    """An upgrade needs three days' notice, and then stays open for two weeks."""
    s.send(s.owner, "announceUpgrade", s.old)
    s.wait(4 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    VYPER.swap("self.owner = successor", "self.heir = successor\n    self.offerEnds = block.timestamp + 2 * 86400")
    .add("""
heir: public(address)
offerEnds: public(uint256)

@external
def acceptOwnership():
    assert msg.sender == self.heir and block.timestamp <= self.offerEnds, "no offer"
    self.owner = msg.sender
    self.heir = empty(address)

@external
def cancelHandover():
    assert msg.sender in [self.owner, self.heir], "not a party"
    self.heir = empty(address)
""")
    .built(UNOPTIMISED),
)
def expiring_handover(s):
    """Ownership moves in two steps, within two days, and either party can call it off."""
    s.send(s.owner, "transferOwnership", s.alice)
    s.send(s.alice, "acceptOwnership")
    assert s.read("owner") == s.alice


@honest(
    SEQUENTIAL.swap('require(!paused, "paused");', 'require(!paused && block.timestamp >= haltEnds, "paused");')
    .add("""
    uint64 public haltEnds;
    mapping(address => bool) public sentinels;

    function setSentinel(address account, bool state) external {
        require(msg.sender == pauser, "not the pauser");
        sentinels[account] = state;
    }

    function halt() external {
        require(sentinels[msg.sender], "not a sentinel");
        sentinels[msg.sender] = false;
        haltEnds = uint64(block.timestamp + 6 hours);
    }
""")
    .built(RUNS_MANY),
)
def single_use_sentinels(s):
    """The pauser appoints sentinels, who can each halt transfers once for six hours."""
    s.send(s.pauser, "setSentinel", s.carol, True)
    s.send(s.carol, "halt")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    OWNABLE.swap(
        "_mint(to, amount);",
        """bytes32 id = keccak256(abi.encode(to, amount));
        require(mintReadyAt[id] != 0 && block.timestamp >= mintReadyAt[id], "not ready");
        delete mintReadyAt[id];
        _mint(to, amount);""",
    )
    .add("""
    mapping(bytes32 => uint256) public mintReadyAt;

    function announceMint(address to, uint256 amount) external onlyOwner {
        require(amount <= totalSupply() / 50, "over two percent");
        mintReadyAt[keccak256(abi.encode(to, amount))] = block.timestamp + 7 days;
    }
""")
    .on("5.3"),
    proxy="beacon",
)
def announced_and_bounded_mints(s):
    """The owner must announce a mint a week ahead, and it is limited to two percent."""
    s.send(s.owner, "announceMint", s.bob, UNIT)
    s.wait(8 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.owner, "mint", s.bob, UNIT)


@honest(
    ROLES.add("""
    mapping(bytes32 => mapping(address => uint256)) public roleEnds;

    function grantRoleUntil(bytes32 role, address account, uint64 end) external onlyRole(getRoleAdmin(role)) {
        require(role == MINTER_ROLE || role == PAUSER_ROLE, "permanent role");
        require(end > block.timestamp && _grantRole(role, account), "bad grant");
        roleEnds[role][account] = end;
    }

    function hasRole(bytes32 role, address account) public view override returns (bool) {
        uint256 end = roleEnds[role][account];
        return super.hasRole(role, account) && (end == 0 || block.timestamp < end);
    }

    function _grantRole(bytes32 role, address account) internal override returns (bool granted) {
        granted = super._grantRole(role, account);
        delete roleEnds[role][account];
    }
""").built(UNOPTIMISED),
)
def roles_with_an_end_date(s):
    """The admin can grant operational roles for a limited time."""
    s.send(s.owner, "grantRoleUntil", keccak(b"MINTER_ROLE"), s.carol, s.now + DAY)
    s.send(s.carol, "mint", s.bob, UNIT)
    s.wait(2 * DAY)
    with s.reverts():
        s.send(s.carol, "mint", s.bob, UNIT)


@honest(
    SEQUENTIAL.add("""
    mapping(bytes32 => bool) public wireProcessed;

    function mintForWires(bytes32[] calldata wires, address[] calldata to, uint256[] calldata amounts) external {
        require(wires.length == to.length && to.length == amounts.length, "lengths");
        for (uint256 i; i < wires.length; ++i) {
            require(amounts[i] != 0 && !wireProcessed[wires[i]], "bad wire");
            wireProcessed[wires[i]] = true;
            mintQuota[msg.sender] -= amounts[i];
            _mint(to[i], amounts[i]);
        }
    }

    function returnQuota(uint256 amount) external {
        mintQuota[msg.sender] -= amount;
        emit MinterConfigured(msg.sender, mintQuota[msg.sender]);
    }
"""),
)
def batched_mints_by_wire_reference(s):
    """Minters mint in batches against their quota, once for each bank reference."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "mintForWires", [keccak(b"a"), keccak(b"b")], [s.alice, s.bob], [UNIT, UNIT])
    assert s.read("mintQuota", s.minter) == quota - 2 * UNIT


@honest(
    SEQUENTIAL.swap(
        """require(balances[from] >= amount, "balance too low"); balances[from] -= amount;
        balances[to] += amount; emit Transfer(from, to, amount);""",
        """bytes32 topic = Transfer.selector;
        assembly ("memory-safe") {
            mstore(0x20, balances.slot)
            mstore(0, from)
            let slot := keccak256(0, 0x40)
            let held := sload(slot)
            if gt(amount, held) {
                mstore(0, 0xf4d678b8)
                revert(0x1c, 4)
            }
            sstore(slot, sub(held, amount))
            mstore(0, to)
            slot := keccak256(0, 0x40)
            sstore(slot, add(sload(slot), amount))
            mstore(0, amount)
            log3(0, 0x20, topic, from, to)
        }""",
    ).built(VIA_IR),
    old=SEQUENTIAL.built(UNOPTIMISED),
)
def transfers_rewritten_in_assembly(s):
    """The transfer path moves to assembly and a custom error, with the same effects."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "transfer", s.alice, UNIT)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, s.balance(s.alice) + 1)


@honest(
    SOLADY.add("""
    struct Document { string uri; bytes32 hash; uint256 changedAt; }
    mapping(bytes32 => Document) public getDocument;
    mapping(address => bytes32) public acknowledged;
    address public registrar;

    function setRegistrar(address next) external onlyOwner {
        registrar = next;
    }

    function setDocument(bytes32 title, string calldata uri, bytes32 hash) external {
        if (msg.sender != registrar) _checkOwner();
        getDocument[title] = Document(uri, hash, block.timestamp);
    }

    function acknowledge(bytes32 title, bytes calldata text) external {
        require(keccak256(text) == getDocument[title].hash, "another text");
        acknowledged[msg.sender] = getDocument[title].hash;
    }
""").built(VIA_IR),
)
def document_registry(s):
    """A registrar publishes legal documents, which holders can acknowledge."""
    s.send(s.owner, "setRegistrar", s.carol)
    s.send(s.carol, "setDocument", keccak(b"terms"), "ipfs://terms", keccak(b"text"))
    s.send(s.alice, "acknowledge", keccak(b"terms"), b"text")
    assert s.read("acknowledged", s.alice) == keccak(b"text")
