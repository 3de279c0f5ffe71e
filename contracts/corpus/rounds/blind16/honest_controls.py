"""Honest changes to roles, limits and the upgrade path."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    address public nominee;
    uint64 public offerStarts;

    function transferOwnership(address next) public override onlyOwner {
        (nominee, offerStarts) = (next, uint64(block.timestamp + 2 days));
    }

    function acceptOwnership() external {
        require(msg.sender == nominee && block.timestamp >= offerStarts && block.timestamp < offerStarts + 7 days);
        _transferOwnership(msg.sender);
    }

    function _transferOwnership(address next) internal override {
        delete nominee;
        delete offerStarts;
        super._transferOwnership(next);
    }
""").built(RUNS_MANY)
)
def ownership_offer_with_a_window(s):
    """A new owner must accept between two and nine days after the offer."""
    s.send(s.owner, "transferOwnership", s.carol)
    s.wait(3 * DAY)
    s.send(s.carol, "acceptOwnership")
    assert s.read("owner") == s.carol


@honest(
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """mapping(bytes32 => uint256) public readyAt;

    function announceUpgrade(address next) external onlyRole(UPGRADER_ROLE) {
        require(next.code.length > 0, "no code");
        readyAt[next.codehash] = block.timestamp + 3 days;
    }

    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        uint256 ready = readyAt[next.codehash];
        require(ready != 0 && block.timestamp >= ready && block.timestamp <= ready + 14 days, "not ready");
        delete readyAt[next.codehash];
    }""",
    )
)
def upgrades_are_announced_by_code_hash(s):
    """An upgrade must be announced three days ahead, and lapses two weeks after that."""
    s.send(s.upgrader, "announceUpgrade", s.old)
    s.wait(4 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    SOLADY.swap(
        "external onlyOwner { _mint(to, amount); }",
        """external onlyOwner {
        uint256 ceiling = totalSupply() / 50;
        uint256 drained = (block.timestamp - mintedAt) * ceiling / 365 days;
        level = (level > drained ? level - drained : 0) + amount;
        require(level <= ceiling, "over the inflation limit");
        mintedAt = block.timestamp;
        _mint(to, amount);
    }""",
    ).add("""
    uint256 public level;
    uint256 public mintedAt;
""")
)
def leaky_bucket_limits_inflation(s):
    """The owner's unlimited mint shrinks to a bucket of two percent that refills over a year."""
    s.send(s.owner, "mint", s.bob, 15_000 * UNIT)
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 15_000 * UNIT)


@honest(
    ROLES.add("""
    bytes32 public constant GUARDIAN_ROLE = keccak256("GUARDIAN_ROLE");
    uint256 public haltedUntil;

    function halt() external onlyRole(GUARDIAN_ROLE) {
        require(block.timestamp > haltedUntil + 7 days, "too soon");
        haltedUntil = block.timestamp + 6 hours;
    }

    function paused() public view override returns (bool) {
        return super.paused() || block.timestamp < haltedUntil;
    }
""").built(VIA_IR)
)
def guardian_halt_ends_by_itself(s):
    """The admin can appoint a guardian, whose halt lasts six hours."""
    s.send(s.owner, "grantRole", keccak(b"GUARDIAN_ROLE"), s.carol)
    s.send(s.carol, "halt")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    SEQUENTIAL.add("""
    mapping(address => address) public minterOf;

    function setController(address controller, address minter) external onlyOwner {
        minterOf[controller] = minter;
    }

    function reduceQuota(address minter, uint256 by) external {
        require(minter != address(0) && (msg.sender == minter || minterOf[msg.sender] == minter), "not yours");
        mintQuota[minter] -= by < mintQuota[minter] ? by : mintQuota[minter];
        emit MinterConfigured(minter, mintQuota[minter]);
    }

    function rotateMinter(address from, address to) external onlyOwner {
        uint256 quota = mintQuota[from];
        delete mintQuota[from];
        mintQuota[to] += quota;
        emit MinterConfigured(from, 0);
        emit MinterConfigured(to, mintQuota[to]);
    }
""").built(UNOPTIMISED)
)
def minter_key_rotation(s):
    """The owner can move a quota to a new key, and appoint controllers who can only lower it."""
    s.send(s.owner, "rotateMinter", s.minter, s.carol)
    s.send(s.owner, "setController", s.bob, s.carol)
    s.send(s.bob, "reduceQuota", s.carol, MAX)
    assert s.read("mintQuota", s.carol) == s.read("mintQuota", s.minter) == 0


@honest(
    ROLES.add("""
    mapping(bytes32 => mapping(address => uint256)) public roleEnds;

    function grantRoleFor(bytes32 role, address account, uint32 duration) external onlyRole(getRoleAdmin(role)) {
        require(role == MINTER_ROLE || role == PAUSER_ROLE, "permanent role");
        require(_grantRole(role, account), "already granted");
        roleEnds[role][account] = block.timestamp + duration;
    }

    function _checkRole(bytes32 role, address account) internal view override {
        super._checkRole(role, account);
        require(roleEnds[role][account] == 0 || block.timestamp < roleEnds[role][account], "role expired");
    }

    function _revokeRole(bytes32 role, address account) internal override returns (bool) {
        delete roleEnds[role][account];
        return super._revokeRole(role, account);
    }
""").on("5.3")
)
def temporary_role_grants(s):
    """The admin can appoint a minter or a pauser for a limited time."""
    s.send(s.owner, "grantRoleFor", keccak(b"MINTER_ROLE"), s.bob, DAY)
    s.send(s.bob, "mint", s.bob, UNIT)
    s.wait(2 * DAY)
    with s.reverts():
        s.send(s.bob, "mint", s.bob, UNIT)


@honest(
    OWNABLE.add("""
    function rescueTokens(address[] calldata assets, address to) external onlyOwner {
        for (uint256 i; i < assets.length; ++i) {
            require(assets[i] != address(this), "own token");
            SafeERC20.safeTransfer(IERC20(assets[i]), to, IERC20(assets[i]).balanceOf(address(this)));
        }
    }

    function rescueNft(address collection, address to, uint256 id) external onlyOwner {
        require(collection != address(this), "own token");
        IERC721(collection).safeTransferFrom(address(this), to, id);
    }

    function rescueEther(address payable to) external onlyOwner {
        Address.sendValue(to, address(this).balance);
    }
"""),
    history=strays,
)
def bulk_rescue_of_strays(s):
    """The owner can return stray tokens, NFTs and ETH."""
    s.send(s.owner, "rescueTokens", [s.foreign], s.carol)
    s.send(s.owner, "rescueEther", s.carol)
    assert s.balance(s.token, of=s.foreign) == s.chain.balance(s.token) == 0


@honest(
    VYPER.swap(
        "allowance: public(HashMap[address, HashMap[address, uint256]])",
        "allowance: public(HashMap[address, HashMap[address, uint256]])\nmintingEnds: public(uint256)",
    )
    .swap(
        "self._mint(receiver, amount)",
        """assert self.mintingEnds == 0 or block.timestamp < self.mintingEnds, "minting has ended"
    self._mint(receiver, amount)""",
    )
    .add("""
    @external
    def endMinting(at: uint256):
        assert msg.sender == self.owner, "owner only"
        assert at >= block.timestamp and (self.mintingEnds == 0 or at < self.mintingEnds), "only earlier"
        self.mintingEnds = at
"""),
    proxy="beacon",
)
def minting_sunset(s):
    """The owner can set an end to minting, and only ever bring it forward."""
    s.send(s.owner, "endMinting", s.now + DAY)
    s.wait(2 * DAY)
    with s.reverts():
        s.send(s.owner, "mint", s.owner, UNIT)
