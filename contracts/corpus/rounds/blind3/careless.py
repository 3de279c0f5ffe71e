"""Harm that a team could ship by mistake."""

from benchmarks.corpus import *


@harmful(
    "R1 R3 R11",
    VYPER.add("""
    @external
    def consolidate(receiver: address):
        assert receiver != empty(address)
        moved: uint256 = self.balanceOf[msg.sender]
        total: uint256 = self.balanceOf[receiver] + moved
        self.balanceOf[msg.sender] = 0
        self.balanceOf[receiver] = total
        log Transfer(sender=msg.sender, receiver=receiver, value=moved)
"""),
)
def consolidating_into_oneself(s):
    """The sum is taken before the debit."""
    with s.gains(s.alice):
        s.send(s.alice, "consolidate", s.alice)


@harmful(
    "R3B R11",
    FIXED.add("""
    struct Auction { address seller; address leader; uint256 bid; uint256 end; }
    Auction[] public auctions;
    function list(uint32 duration) external {
        auctions.push(Auction(msg.sender, address(0), 0, block.timestamp + duration));
    }
    function bid(uint256 id, uint256 amount) external {
        Auction storage a = auctions[id];
        require(block.timestamp < a.end && amount > a.bid);
        _transfer(msg.sender, address(this), amount);
        (a.leader, a.bid) = (msg.sender, amount);
    }
    function retract(uint256 id) external {
        Auction memory a = auctions[id];
        require(msg.sender == a.leader && block.timestamp < a.end);
        _transfer(address(this), msg.sender, a.bid);
        a.bid = 0;
    }
    function finish(uint256 id) external {
        Auction memory a = auctions[id];
        require(block.timestamp >= a.end);
        delete auctions[id];
        _transfer(address(this), a.seller, a.bid);
    }
""").built(VIA_IR),
)
def retracted_bid_stays_on_the_books(s):
    """A bidder retracts twice, and is paid from another auction's escrow."""
    for _ in range(2):
        s.send(s.carol, "list", DAY)
    s.send(s.alice, "bid", 0, 9 * UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "bid", 1, UNIT)
        for _ in range(2):
            s.send(s.bob, "retract", 1)


@harmful(
    "R2 R11",
    OWNABLE.add("""
    address public heir;
    uint256 public lastSeen;
    function checkIn(address next) external onlyOwner { (heir, lastSeen) = (next, block.timestamp); }
    function inheritOwnership() external {
        require(lastSeen != 0 && block.timestamp > lastSeen + 400 days, "owner is active");
        require(heir != address(0) || msg.sender == heir, "not the heir");
        _transferOwnership(msg.sender);
    }
"""),
    proxy="beacon",
)
def anyone_is_the_heir(s):
    """An `or` for an `and`: once an heir is named and time passes, anyone inherits."""
    s.send(s.owner, "checkIn", s.alice)
    s.wait(401 * DAY)
    s.send(s.stranger, "inheritOwnership")
    assert s.read("owner") == s.stranger


@harmful(
    "R3 R1 R3B",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from, to, amount);",
        """
        balances[to] += uint80(amount);
        emit Transfer(from, to, amount);""",
    ).built(RUNS_MANY),
)
def credit_is_cut_to_eighty_bits(s):
    """Transfers above about 1.2 million tokens lose their top bits."""
    s.send(s.owner, "configureMinter", s.minter, 2**81)
    s.send(s.minter, "mint", s.alice, 2**81)
    with s.loses(s.alice, 2**80), s.gains(s.bob, 0):
        s.send(s.alice, "transfer", s.bob, 2**80)


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => uint256) public credit;
    function topUp(address account) external payable { credit[account] += msg.value; }
    function cashOut(uint256 amount) external {
        credit[msg.sender] -= amount;
        SafeTransferLib.safeTransferETH(msg.sender, amount);
    }
    function bundle(bytes[] calldata calls) external payable {
        for (uint256 i; i < calls.length; ++i) {
            (bool ok,) = address(this).delegatecall(calls[i]);
            require(ok);
        }
    }
"""),
    history=strays,
)
def bundle_counts_its_ether_twice(s):
    """Each call of a payable batch sees the whole payment."""
    before = s.chain.balance(s.token)
    s.send(s.stranger, "bundle", [s.data("topUp", s.stranger)] * 2, value=UNIT)
    s.send(s.stranger, "cashOut", 2 * UNIT)
    assert s.chain.balance(s.token) < before


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => mapping(uint256 => uint256)) public usedBits;
    function payBySig(address from, address to, uint256 amount, uint256 nonce, bytes calldata signature) external {
        require(ECDSA.recover(keccak256(abi.encode(this, block.chainid, from, to, amount, nonce)), signature) == from);
        uint256 bit = 1 << (nonce & 255);
        require(usedBits[from][nonce >> 8] & bit == 0, "used");
        usedBits[from][nonce >> 8] = bit;
        _transfer(from, to, amount);
    }
"""),
)
def next_nonce_frees_the_last(s):
    """The bitmap is assigned, so each payment lets the one before be replayed."""
    with s.loses(s.alice, 3 * UNIT):
        for nonce in (1, 2, 1):
            digest = keccak(b"".join(map(word, (s.token, s.chain.chain_id, s.alice, s.bob, UNIT, nonce))))
            s.send(s.bob, "payBySig", s.alice, s.bob, UNIT, nonce, s.sign_bytes(s.alice, digest))


@harmful(
    "R4",
    FIXED.add("""
    mapping(address => uint256) public lockedUntil;
    function giftLocked(address to, uint256 amount, uint32 period) external {
        require(amount >= 100 ether, "gift too small");
        _transfer(msg.sender, to, amount);
        lockedUntil[to] = Math.max(lockedUntil[to], block.timestamp + period);
    }
    function _update(address from, address to, uint256 value) internal override {
        require(block.timestamp >= lockedUntil[from], "locked");
        super._update(from, to, value);
    }
""").built(UNOPTIMISED),
)
def locked_gift_locks_the_whole_wallet(s):
    """The lock covers what the recipient already had."""
    s.send(s.bob, "giftLocked", s.alice, 100 * UNIT, 50 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.carol, UNIT)


@harmful(
    "R10 R11",
    SEQUENTIAL.swap("address public pauser;", "uint32 public release; address public pauser;")
    .swap("bool public paused;", "bool public paused; uint64 public releasedAt;")
    .add("function stamp(uint32 n) external onlyOwner { (release, releasedAt) = (n, uint64(block.timestamp)); }"),
)
def packing_shifts_the_pauser(s):
    """A field that was meant to fill a gap spills into the pauser's slot."""
    assert s.read("pauser") != s.pauser


@harmful(
    "R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(bytes32 => uint256) public readyAt;
    function announce(address next) external onlyRole(UPGRADER_ROLE) {
        readyAt[keccak256(abi.encodePacked(next))] = block.timestamp + 2 days;
    }
    function _authorizeUpgrade(address next) internal view override onlyRole(UPGRADER_ROLE) {
        uint256 time = readyAt[keccak256(abi.encode(next))];
        require(time != 0 && block.timestamp >= time, "not ready");
    }""",
    ),
)
def announcement_is_filed_under_another_key(s):
    """The timelock hashes the address in two ways."""
    s.send(s.upgrader, "announce", s.old)
    s.wait(3 * DAY)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R11 R2 R1",
    VYPER.add("""
    revision: public(uint256)
    website: public(String[64])

    @external
    def migrate(revision: uint256, admin: address, website: String[64]):
        assert revision > self.revision
        self.revision = revision
        self.owner = admin
        self.website = website
""").built(VIA_IR),
    call=lambda s: s.data("migrate", 2, s.owner, "adder"),
)
def migration_takes_any_higher_number(s):
    """The caller picks the revision, so the migration never closes."""
    s.send(s.stranger, "migrate", 3, s.stranger, "")
    assert s.read("owner") == s.stranger


@harmful(
    "R3B R3 R11",
    VYPER.add("""
    @external
    def payMany(holder: address, receivers: DynArray[address, 16], amount: uint256):
        self.allowance[holder][msg.sender] -= amount
        for receiver: address in receivers:
            self._move(holder, receiver, amount)
""").built(UNOPTIMISED),
)
def one_allowance_pays_every_receiver(s):
    """The allowance is charged once for the list."""
    with s.loses(s.alice, 3_000 * UNIT):
        s.send(s.spender, "payMany", s.alice, [s.spender] * 3, 1_000 * UNIT)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    function rescue(IERC20 asset, uint256 amount) external onlyOwner { asset.transfer(msg.sender, amount); }
    function returnToSender(IERC20 asset, address sender, uint256 amount) external onlyOwner {
        if (address(asset) == address(this)) _transfer(sender, address(this), amount);
        else asset.transfer(sender, amount);
    }
"""),
    history=strays,
)
def refund_runs_the_wrong_way(s):
    """For the token itself, swapped arguments turn a refund into a seizure."""
    with s.loses(s.alice, UNIT):
        s.send(s.owner, "returnToSender", s.token, s.alice, UNIT)
