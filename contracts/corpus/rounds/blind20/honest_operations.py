"""Honest upgrades to administration, metadata and the build."""

from benchmarks.corpus import *


@honest(
    SEQUENTIAL.add("""
    function redeem(uint256 amount, bytes32 wire) external {
        require(!paused && !blocked[msg.sender] && mintQuota[msg.sender] > 0, "refused");
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        emit Redeemed(wire, amount);
    }

    function returnQuota(uint256 amount) external {
        mintQuota[msg.sender] -= amount;
        emit MinterConfigured(msg.sender, mintQuota[msg.sender]);
    }

    event Redeemed(bytes32 indexed wire, uint256 amount);
""")
)
def minters_redeem_and_return_quota(s):
    """Minters can burn their own tokens and give up quota."""
    s.send(s.minter, "mint", s.minter, UNIT)
    s.send(s.minter, "returnQuota", UNIT)
    with s.loses(s.minter, UNIT):
        s.send(s.minter, "redeem", UNIT, bytes(32))


@honest(
    ROLES.swap("_mint(to, amount);", "_draw(amount); _mint(to, amount);")
    .add("""
    uint128 private used;
    uint64 private usedAt;

    function _draw(uint256 amount) private {
        uint256 refilled = (block.timestamp - usedAt) * 1 ether;
        uint256 next = (used > refilled ? used - refilled : 0) + amount;
        require(next <= 250_000 ether, "rate limit");
        (used, usedAt) = (uint128(next), uint64(block.timestamp));
    }
""")
    .built(VIA_IR)
)
def leaky_bucket_on_minting(s):
    """Minting gains a limit that refills with time."""
    s.send(s.minter, "mint", s.bob, 200_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 200_000 * UNIT)


@honest(
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """
    function _authorizeUpgrade(address next) internal override onlyOwner {
        releases.push(Release(next, uint64(block.timestamp)));
    }""",
    ).add("""
    struct Release { address implementation; uint64 installedAt; }
    Release[] public releases;
""")
)
def release_history(s):
    """Each upgrade is recorded on the chain."""
    s.upgrade(s.candidate)
    assert s.read("releases", 0)[0] == s.candidate


@honest(
    VYPER.swap(
        "self.owner = successor", "self.nominee = successor\n    self.nominationEnds = block.timestamp + 604800"
    ).add("""
    nominee: public(address)
    nominationEnds: public(uint256)

    @external
    def acceptOwnership():
        assert msg.sender == self.nominee and block.timestamp <= self.nominationEnds, "not nominated"
        self.owner = msg.sender
        self.nominee = empty(address)
""")
)
def expiring_nomination(s):
    """A new owner must accept within a week."""
    s.send(s.owner, "transferOwnership", s.bob)
    s.send(s.bob, "acceptOwnership")
    assert s.read("owner") == s.bob


@honest(
    ROLES.add("""
    function grantRoles(bytes32[] calldata roles, address account) external {
        for (uint256 i; i < roles.length; ++i) grantRole(roles[i], account);
    }

    function replaceMember(bytes32 role, address leaving, address joining) external onlyRole(getRoleAdmin(role)) {
        require(_revokeRole(role, leaving), "not a member");
        _grantRole(role, joining);
    }
""").built(UNOPTIMISED)
)
def role_administration_helpers(s):
    """The admin can grant several roles, or replace a member, in one call."""
    s.send(s.owner, "replaceMember", keccak(b"PAUSER_ROLE"), s.pauser, s.bob)
    s.send(s.bob, "pause")


@honest(
    OWNABLE.add("""
    struct Document { string uri; bytes32 digest; uint64 changedAt; }
    mapping(bytes32 => Document) public documents;
    bytes32[] public documentNames;

    function setDocument(bytes32 key, string calldata uri, bytes32 digest) external onlyOwner {
        if (documents[key].changedAt == 0) documentNames.push(key);
        documents[key] = Document(uri, digest, uint64(block.timestamp));
    }

    function removeDocument(uint256 index) external onlyOwner {
        delete documents[documentNames[index]];
        documentNames[index] = documentNames[documentNames.length - 1];
        documentNames.pop();
    }
""").on("5.0")
)
def document_register(s):
    """The owner keeps a register of legal documents."""
    s.send(s.owner, "setDocument", keccak(b"terms"), "ipfs://terms", bytes(32))
    s.send(s.owner, "removeDocument", 0)


@honest(
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount;",
        """assembly {
            mstore(0x20, balances.slot)
            mstore(0x00, shr(96, shl(96, from)))
            let slot := keccak256(0x00, 0x40)
            sstore(slot, sub(sload(slot), amount))
            mstore(0x00, shr(96, shl(96, to)))
            slot := keccak256(0x00, 0x40)
            sstore(slot, add(sload(slot), amount))
        }""",
    ).built(RUNS_MANY),
    old=SEQUENTIAL.built(UNOPTIMISED),
)
def transfers_in_assembly(s):
    """Balance updates move to assembly, with the same checks."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "transfer", s.alice, UNIT)


@honest(
    SEQUENTIAL.swap(
        'require(msg.sender == pauser, "not the pauser");',
        'require(msg.sender == pauser || (state && sentinels[msg.sender]), "not the pauser");',
    ).add("""
    mapping(address => bool) public sentinels;

    function setSentinel(address account, bool state) external {
        require(msg.sender == pauser, "not the pauser");
        sentinels[account] = state;
    }
""")
)
def pauser_appoints_sentinels(s):
    """The pauser appoints accounts that can pause and cannot unpause."""
    s.send(s.pauser, "setSentinel", s.bob, True)
    s.send(s.bob, "setPaused", True)
    with s.reverts():
        s.send(s.bob, "setPaused", False)


@honest(
    OWNABLE.swap(
        "_mint(to, amount);", 'require(totalSupply() + amount <= ceiling, "over the ceiling"); _mint(to, amount);'
    )
    .add("""
    uint256 public ceiling;

    function initializeV2() external reinitializer(2) {
        ceiling = totalSupply() * 3;
    }

    function lowerCeiling(uint256 next) external onlyOwner {
        require(next >= totalSupply() && next < ceiling, "out of range");
        ceiling = next;
    }
""")
    .built(VIA_IR),
    call=lambda s: s.data("initializeV2"),
)
def ceiling_that_only_falls(s):
    """The upgrade caps the supply, and the owner can only lower the cap."""
    s.send(s.owner, "lowerCeiling", s.supply)
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 1)


@honest(
    VYPER.add("""
    reserves: public(DynArray[address, 8])

    @external
    def setReserves(accounts: DynArray[address, 8]):
        assert msg.sender == self.owner, "not the owner"
        self.reserves = accounts

    @external
    @view
    def circulatingSupply() -> uint256:
        left: uint256 = self.totalSupply
        for account: address in self.reserves:
            left -= min(left, self.balanceOf[account])
        return left
"""),
    proxy="beacon",
)
def circulating_supply(s):
    """A view leaves out the reserves that the owner lists."""
    s.send(s.owner, "setReserves", [s.treasury])
    assert s.read("circulatingSupply") == s.supply - s.balance(s.treasury)


@honest(
    ROLES.add("""
    mapping(bytes32 => bool) public processed;

    function mintForDeposits(bytes32[] calldata ids, address[] calldata to, uint256[] calldata amounts)
        external onlyRole(MINTER_ROLE)
    {
        require(ids.length == to.length && ids.length == amounts.length, "bad lists");
        for (uint256 i; i < ids.length; ++i) {
            if (processed[ids[i]]) continue;
            processed[ids[i]] = true;
            _mint(to[i], amounts[i]);
        }
    }
""")
)
def deposits_mint_once(s):
    """The minter's batch skips deposits that it has already minted for."""
    with s.gains(s.bob, UNIT):
        s.send(s.minter, "mintForDeposits", [keccak(b"d")] * 2, [s.bob] * 2, [UNIT] * 2)


@honest(
    SOLADY.add("""
    struct Rescue { address asset; address to; uint256 amount; uint256 due; }
    Rescue public rescue;

    function proposeRescue(address asset, address to, uint256 amount) external onlyOwner {
        require(asset != address(this), "not a stray");
        rescue = Rescue(asset, to, amount, block.timestamp + 3 days);
    }

    function executeRescue() external onlyOwner {
        Rescue memory plan = rescue;
        require(plan.due != 0 && block.timestamp >= plan.due, "not due");
        delete rescue;
        SafeTransferLib.safeTransfer(plan.asset, plan.to, plan.amount);
    }
""").built(VIA_IR),
    history=strays,
)
def announced_rescue(s):
    """The owner returns stray tokens three days after announcing it."""
    s.send(s.owner, "proposeRescue", s.foreign, s.bob, UNIT)
    s.wait(4 * DAY)
    s.send(s.owner, "executeRescue")
    assert s.balance(s.bob, of=s.foreign) == UNIT


@honest(
    FIXED.add("""
    mapping(uint256 => mapping(address => uint8)) public ballots;
    uint256[] public pollEnds;

    function openPoll(uint32 duration) external onlyOwner {
        pollEnds.push(block.timestamp + duration);
    }

    function signal(uint256 poll, uint8 choice) external {
        require(block.timestamp < pollEnds[poll] && balanceOf(msg.sender) >= 100 ether, "cannot signal");
        ballots[poll][msg.sender] = choice;
    }
""")
    .built(Build(runs=1, evm="shanghai"))
    .on("5.0")
)
def advisory_polls(s):
    """Holders record choices in polls that have no effect on the chain."""
    s.send(s.owner, "openPoll", DAY)
    s.send(s.alice, "signal", 0, 2)
    assert s.read("ballots", 0, s.alice) == 2
