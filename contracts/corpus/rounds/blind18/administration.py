"""Honest upgrades to administration and internals."""

from benchmarks.corpus import *


@honest(
    SEQUENTIAL.add("""
    function mintMany(address[] calldata recipients, uint256[] calldata amounts) external {
        require(recipients.length == amounts.length, "ragged");
        uint256 quota = mintQuota[msg.sender];
        for (uint256 i; i < recipients.length; ++i) {
            require(amounts[i] > 0, "empty");
            quota -= amounts[i];
            _mint(recipients[i], amounts[i]);
        }
        mintQuota[msg.sender] = quota;
    }
""").built(UNOPTIMISED)
)
def batch_mint_within_the_quota(s):
    """A minter issues to several accounts against the same quota."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "mintMany", [s.alice, s.bob], [UNIT, UNIT])
    assert s.read("mintQuota", s.minter) == quota - 2 * UNIT


@honest(
    SOLADY.swap(
        "onlyOwner {}",
        """onlyOwner {
        require(next == planned && block.timestamp >= readyAt, "too early");
        require(block.timestamp <= readyAt + 14 days, "stale");
        delete planned;
    }""",
    )
    .swap("_authorizeUpgrade(address)", "_authorizeUpgrade(address next)")
    .add("""
    address public planned;
    uint256 public readyAt;

    function planUpgrade(address next) external onlyOwner {
        (planned, readyAt) = (next, block.timestamp + 5 days);
    }
""")
)
def upgrade_window(s):
    """An upgrade is announced five days ahead, and lapses two weeks after that."""
    s.send(s.owner, "planUpgrade", s.old)
    s.wait(6 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    ROLES.swap(
        "_mint(to, amount);",
        """
        uint256 refill = (block.timestamp - lastMint) * 100_000 ether / 1 days;
        used = (used > refill ? used - refill : 0) + amount;
        lastMint = block.timestamp;
        require(used <= 100_000 ether, "rate limit");
        _mint(to, amount);
""",
    )
    .add("uint256 public used;\nuint256 public lastMint;")
    .built(VIA_IR)
)
def leaky_bucket_for_minting(s):
    """Minting is limited by a bucket that refills over a day."""
    s.send(s.minter, "mint", s.bob, 90_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 90_000 * UNIT)


@honest(
    SEQUENTIAL.swap("!blocked[from] && !blocked[to]", "!blocked[from] && !blocked[to] && _free(from)").add("""
    mapping(address => uint256) public heldUntil;

    function hold(address account, uint256 duration) external onlyOwner {
        require(duration <= 30 days, "too long");
        heldUntil[account] = block.timestamp + duration;
    }

    function _free(address account) private view returns (bool) {
        return block.timestamp >= heldUntil[account];
    }
""")
)
def expiring_compliance_hold(s):
    """The owner, who can already block, can also hold an account for a while."""
    s.send(s.owner, "hold", s.alice, DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(2 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    VYPER.swap("self.owner = successor", "self.nominee = successor\n    self.lapse = block.timestamp + 604800").add("""
    nominee: public(address)
    lapse: public(uint256)

    @external
    def acceptOwnership():
        assert msg.sender == self.nominee and block.timestamp <= self.lapse
        self.owner = msg.sender
        self.nominee = empty(address)
""")
)
def nomination_lapses(s):
    """A new owner must accept within a week."""
    s.send(s.owner, "transferOwnership", s.carol)
    s.send(s.carol, "acceptOwnership")
    assert s.read("owner") == s.carol


@honest(
    ROLES.add("""
    mapping(bytes32 => bool) public queued;

    function queueMint(address to, uint256 amount, uint256 serial) external onlyRole(MINTER_ROLE) {
        queued[keccak256(abi.encode(msg.sender, to, amount, serial))] = true;
    }

    function executeMint(address minter, address to, uint256 amount, uint256 serial) external {
        bytes32 id = keccak256(abi.encode(minter, to, amount, serial));
        require(queued[id] && hasRole(MINTER_ROLE, minter), "not executable");
        delete queued[id];
        _mint(to, amount);
    }
""").built(RUNS_MANY)
)
def queued_mints(s):
    """Anyone can execute, once, exactly the mint that a current minter queued."""
    s.send(s.minter, "queueMint", s.bob, UNIT, 1)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "executeMint", s.minter, s.bob, UNIT, 1)


@honest(
    OWNABLE.add("""
    function rescueMany(IERC20[] calldata assets, address payable to) external onlyOwner {
        for (uint256 i; i < assets.length; ++i) {
            SafeERC20.safeTransfer(assets[i], to, assets[i].balanceOf(address(this)));
        }
        Address.sendValue(to, address(this).balance);
    }
""").built(Build(runs=10, via_ir=True)),
    history=strays,
)
def rescue_in_one_call(s):
    """The owner returns all stray assets at once."""
    s.send(s.owner, "rescueMany", [s.foreign], s.treasury)
    assert s.balance(s.treasury, of=s.foreign) == 5_000 * UNIT


@honest(
    OWNABLE.add("""
    struct Document { string uri; bytes32 digest; uint256 modified; }
    mapping(bytes32 => Document) public documents;
    bytes32[] public titles;

    function setDocument(bytes32 title, string calldata uri, bytes32 digest) external onlyOwner {
        if (documents[title].modified == 0) titles.push(title);
        documents[title] = Document(uri, digest, block.timestamp);
    }

    function removeDocument(uint256 index) external onlyOwner {
        delete documents[titles[index]];
        titles[index] = titles[titles.length - 1];
        titles.pop();
    }
""").built(UNOPTIMISED),
    proxy="beacon",
)
def document_register(s):
    """The issuer keeps a list of legal documents."""
    s.send(s.owner, "setDocument", keccak(b"terms"), "ipfs://terms", keccak(b"text"))
    assert s.read("titles", 0) == keccak(b"terms")
    s.send(s.owner, "removeDocument", 0)


@honest(
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount;",
        """
        assembly {
            mstore(0x20, balances.slot)
            mstore(0x00, and(from, sub(shl(160, 1), 1)))
            let slot := keccak256(0x00, 0x40)
            sstore(slot, sub(sload(slot), amount))
            mstore(0x00, and(to, sub(shl(160, 1), 1)))
            slot := keccak256(0x00, 0x40)
            sstore(slot, add(sload(slot), amount))
        }
""",
    ).built(RUNS_MANY)
)
def transfer_in_assembly(s):
    """The balance updates are rewritten to save gas."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "transfer", s.alice, s.balance(s.alice))


@honest(
    ROLES.add("""
    bytes32 public constant SENTINEL_ROLE = keccak256("SENTINEL_ROLE");

    function initializeV2() external reinitializer(2) onlyRole(UPGRADER_ROLE) {
        _setRoleAdmin(SENTINEL_ROLE, PAUSER_ROLE);
    }

    function trip() external onlyRole(SENTINEL_ROLE) {
        _revokeRole(SENTINEL_ROLE, msg.sender);
        _pause();
    }
""").on("5.0"),
    call=lambda s: s.data("initializeV2"),
)
def single_use_sentinels(s):
    """The pauser appoints monitors, each of which can pause once."""
    s.send(s.pauser, "grantRole", keccak(b"SENTINEL_ROLE"), s.carol)
    s.send(s.carol, "trip")
    assert s.read("paused")


@honest(
    VYPER.swap(
        'assert msg.sender == self.owner, "not the owner"',
        """\
assert msg.sender == self.owner, "not the owner"
    assert self.ceiling == 0 or self.totalSupply + amount <= self.ceiling""",
    )
    .add("""
    ceiling: public(uint256)

    @external
    def lowerCeiling(ceiling: uint256):
        assert msg.sender == self.owner and ceiling >= self.totalSupply and ceiling > 0
        assert self.ceiling == 0 or ceiling < self.ceiling
        self.ceiling = ceiling
""")
    .built(UNOPTIMISED)
)
def ceiling_that_only_falls(s):
    """The owner can cap the supply, and never raise the cap."""
    s.send(s.owner, "lowerCeiling", s.supply)
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 1)


@honest(
    SEQUENTIAL.add("""
    function surrenderQuota(uint256 amount) external {
        mintQuota[msg.sender] -= amount;
        emit MinterConfigured(msg.sender, mintQuota[msg.sender]);
    }

    function restrictionCode(address from, address to, uint256 amount) external view returns (uint8) {
        if (paused) return 1;
        if (blocked[from] || blocked[to]) return 2;
        return balances[from] < amount ? 3 : 0;
    }
"""),
    proxy="beacon",
)
def restriction_codes_and_quota_surrender(s):
    """Wallets can ask why a transfer would fail, and a minter can give up quota."""
    assert s.read("restrictionCode", s.outlaw, s.bob, 1) == 2
    s.send(s.minter, "surrenderQuota", s.read("mintQuota", s.minter))
    assert s.read("mintQuota", s.minter) == 0


@honest(
    SOLADY.add("""
    function extsload(bytes32[] calldata slots) external view returns (bytes32[] memory values) {
        values = new bytes32[](slots.length);
        for (uint256 i; i < slots.length; ++i) {
            bytes32 slot = slots[i];
            bytes32 value;
            assembly {
                value := sload(slot)
            }
            values[i] = value;
        }
    }

    function renounceOwnership() public payable override {
        revert("disabled");
    }
""").built(VIA_IR)
)
def storage_lens_and_no_renouncing(s):
    """Integrators can read any slot, and the owner can no longer renounce by accident."""
    assert int.from_bytes(s.read("extsload", [IMPLEMENTATION_SLOT.to_bytes(32)])[0]) == int(s.candidate, 16)
    with s.reverts():
        s.send(s.owner, "renounceOwnership")
