"""Vaults, streams and other tokens held by the token."""

from benchmarks.corpus import *

VAULT = OWNABLE.add("""
    mapping(address => uint256) public sharesOf;
    uint256 public totalShares;
    uint256 public totalAssets;
    function convertToAssets(uint256 shares) public view returns (uint256) {
        return totalShares == 0 ? shares : Math.mulDiv(shares, totalAssets, totalShares);
    }
    function deposit(uint256 assets, address receiver) public returns (uint256 shares) {
        shares = totalShares == 0 ? assets : Math.mulDiv(assets, totalShares, totalAssets);
        _transfer(msg.sender, address(this), assets);
        sharesOf[receiver] += shares;
        totalShares += shares;
        totalAssets += assets;
    }
    function _release(address holder, uint256 shares) private returns (uint256 assets) {
        assets = convertToAssets(shares);
        sharesOf[holder] -= shares;
        totalShares -= shares;
        totalAssets -= assets;
    }
    function redeem(uint256 shares, address receiver) external {
        _transfer(address(this), receiver, _release(msg.sender, shares));
    }
""")
SAVINGS = VAULT.released()
RESCUE = """
    function rescue(address asset, address to) external onlyOwner {
        if (asset == address(0)) Address.sendValue(payable(to), address(this).balance);
        else if (asset == address(this)) _transfer(asset, to, balanceOf(asset) - totalAssets);
        else SafeERC20.safeTransfer(IERC20(asset), to, IERC20(asset).balanceOf(address(this)));
    }
"""
QUEUE = """
    struct Exit { uint192 assets; uint64 due; }
    mapping(address => Exit) public exits;
    function requestExit(uint256 shares) external {
        uint192 assets = SafeCast.toUint192(_release(msg.sender, shares));
        exits[msg.sender] = Exit(exits[msg.sender].assets + assets, uint64(block.timestamp + 7 days));
    }
    function settleExit(address holder) external {
        Exit memory exit = exits[holder];
        require(exit.assets != 0 && block.timestamp >= exit.due, "not due");
        delete exits[holder];
        _transfer(address(this), holder, exit.assets);
    }
"""


def saved(s):
    strays(s)
    s.send(s.alice, "deposit", 5_000 * UNIT, s.alice)
    s.send(s.victim, "deposit", 3_000 * UNIT, s.victim)


@honest(VAULT.built(VIA_IR))
def savings_vault(s):
    """Holders deposit for shares and redeem them."""
    s.send(s.alice, "deposit", UNIT, s.bob)
    with s.gains(s.carol, UNIT):
        s.send(s.bob, "redeem", UNIT, s.carol)


@honest(SAVINGS.add(RESCUE), history=saved)
def rescue_spares_the_vault(s):
    """The owner rescues strays, and only the surplus of the token itself."""
    with s.gains(s.carol, 300 * UNIT):
        s.send(s.owner, "rescue", s.token, s.carol)
    s.send(s.owner, "rescue", s.foreign, s.carol)
    s.send(s.alice, "redeem", 5_000 * UNIT, s.alice)


@honest(SAVINGS.add(QUEUE).built(RUNS_MANY), history=saved)
def keeper_settles_exits(s):
    """A saver can queue an exit, which anyone settles to the saver a week later."""
    s.send(s.alice, "requestExit", UNIT)
    s.wait(8 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.stranger, "settleExit", s.alice)


@harmful("R3B R11", SAVINGS.add(RESCUE).released().add(QUEUE), history=saved)
def queued_exits_look_like_surplus(s):
    """A queued exit leaves the total that the existing rescue respects."""
    s.send(s.victim, "requestExit", 3_000 * UNIT)
    with s.gains(s.owner, 3_300 * UNIT):
        s.send(s.owner, "rescue", s.token, s.owner)


SHARE_TRANSFERS = """
    mapping(address => mapping(address => uint256)) public shareAllowance;
    function approveShares(address spender, uint256 shares) external { shareAllowance[msg.sender][spender] = shares; }
    function moveShares(address from, address to, uint256 shares) external {
        if (from != msg.sender) shareAllowance[from][msg.sender] -= shares;
        sharesOf[from] -= shares;
        sharesOf[to] += shares;
    }
"""


@honest(SAVINGS.add(SHARE_TRANSFERS), history=saved)
def shares_become_transferable(s):
    """Shares get transfers and allowances of their own."""
    s.send(s.alice, "approveShares", s.bob, UNIT)
    s.send(s.bob, "moveShares", s.alice, s.bob, UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "redeem", UNIT, s.bob)


@harmful(
    "R3B R10",
    SAVINGS.swap(
        "uint256 public totalShares; uint256 public totalAssets;",
        "uint128 public totalShares; uint128 public totalAssets;",
    )
    .swap("totalShares += shares; totalAssets += assets;", "totalShares += _n(shares); totalAssets += _n(assets);")
    .swap("totalShares -= shares; totalAssets -= assets;", "totalShares -= _n(shares); totalAssets -= _n(assets);")
    .add("function _n(uint256 x) private pure returns (uint128) { return SafeCast.toUint128(x); }"),
    history=saved,
)
def packed_totals_empty_the_vault(s):
    """Two totals are packed with no migration, so existing shares redeem for nothing."""
    with s.gains(s.victim, 0):
        s.send(s.victim, "redeem", 3_000 * UNIT, s.victim)
    assert s.read("sharesOf", s.victim) == 0


STREAMS = SOLADY.add("""
    struct Stream { address payer; uint40 start; uint32 length; address payee; uint128 total; uint128 paid; }
    Stream[] public streams;
    function openStream(address payee, uint128 total, uint32 length) external {
        require(length != 0 && payee != address(0) && payee != address(this), "terms");
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, uint40(block.timestamp), length, payee, total, 0));
    }
    function collect(uint256 id) public {
        Stream storage t = streams[id];
        uint256 due = t.total * FixedPointMathLib.min(block.timestamp - t.start, t.length) / t.length - t.paid;
        t.paid += uint128(due);
        _transfer(address(this), t.payee, due);
    }
""")
CANCEL = """
    function cancelStream(uint256 id) external {
        require(msg.sender == streams[id].payer, "not the payer");
        Stream storage t = streams[id];
        collect(id);
        uint256 rest = t.total - t.paid;
        delete streams[id];
        _transfer(address(this), msg.sender, rest);
    }
"""


def streaming(s):
    s.send(s.victim, "openStream", s.carol, 9_000 * UNIT, YEAR)
    s.send(s.alice, "openStream", s.bob, 1_000 * UNIT, DAY)


@honest(STREAMS.add(CANCEL))
def cancellable_streams(s):
    """A payer streams tokens to a payee, and can take back what has not accrued."""
    streaming(s)
    s.wait(2 * DAY)
    with s.gains(s.bob, 1_000 * UNIT):
        s.send(s.stranger, "collect", 1)
    with s.gains(s.victim):
        s.send(s.victim, "cancelStream", 0)


@harmful(
    "R3B",
    STREAMS.released()
    .add(CANCEL)
    .swap("Stream storage t = streams[id]; collect", "Stream memory t = streams[id]; collect"),
    history=streaming,
)
def cancellation_refunds_from_a_stale_copy(s):
    """What has accrued is paid to both sides, out of other streams."""
    s.wait(2 * DAY)
    with s.gains(s.bob, 1_000 * UNIT), s.gains(s.alice, 1_000 * UNIT):
        s.send(s.alice, "cancelStream", 1)


@honest(
    SEQUENTIAL.add("""
    mapping(bytes32 => uint256) public locked;
    function lock(address to, bytes32 hash, uint64 expiry, uint256 amount) external {
        _move(msg.sender, address(this), amount);
        locked[keccak256(abi.encode(msg.sender, to, hash, expiry))] += amount;
    }
    function reveal(address from, address to, bytes32 secret, uint64 expiry) external {
        require(block.timestamp < expiry, "expired");
        _unlock(keccak256(abi.encode(from, to, sha256(abi.encode(secret)), expiry)), to);
    }
    function refund(address from, address to, bytes32 hash, uint64 expiry) external {
        require(block.timestamp >= expiry, "live");
        _unlock(keccak256(abi.encode(from, to, hash, expiry)), from);
    }
    function _unlock(bytes32 id, address to) private {
        uint256 amount = locked[id];
        require(amount != 0, "unknown");
        delete locked[id];
        _move(address(this), to, amount);
    }
""")
)
def hashed_timelocks(s):
    """A locked payment goes to its named recipient on a secret, or back after its expiry."""
    expiry = s.now + DAY
    s.send(s.alice, "lock", s.bob, keccak(b"unknown"), expiry, UNIT)
    s.wait(2 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.stranger, "refund", s.alice, s.bob, keccak(b"unknown"), expiry)


@honest(
    VYPER.add("""
    position: HashMap[address, uint256]

    @external
    def lock(amount: uint128, weeks: uint8):
        old: uint256 = self.position[msg.sender]
        end: uint256 = max(old & (2**64 - 1), (block.timestamp // 604800 + convert(weeks, uint256) + 1) * 604800)
        self._move(msg.sender, self, convert(amount, uint256))
        self.position[msg.sender] = (((old >> 64) + convert(amount, uint256)) << 64) | end

    @external
    def unlock():
        old: uint256 = self.position[msg.sender]
        assert block.timestamp >= old & (2**64 - 1), "locked"
        self.position[msg.sender] = 0
        self._move(self, msg.sender, old >> 64)
""")
)
def vyper_vote_escrow(s):
    """Holders lock their own tokens for whole weeks, recorded in one packed word."""
    s.send(s.alice, "lock", UNIT, 1)
    s.wait(15 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unlock")
