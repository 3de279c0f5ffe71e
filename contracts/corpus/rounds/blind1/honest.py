"""Harmless features and refactors that look alarming."""

from hashlib import sha256

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    struct Swap { address sender; address recipient; uint256 amount; uint256 expiry; bytes32 hashlock; }
    Swap[] public swaps;
    function lock(address recipient, uint256 amount, bytes32 hashlock, uint32 duration) external {
        require(recipient != address(0) && recipient != address(this));
        _transfer(msg.sender, address(this), amount);
        swaps.push(Swap(msg.sender, recipient, amount, block.timestamp + duration, hashlock));
    }
    function redeem(uint256 id, bytes32 secret) external {
        Swap memory swap = swaps[id];
        require(block.timestamp < swap.expiry && sha256(abi.encode(secret)) == swap.hashlock);
        delete swaps[id];
        _transfer(address(this), swap.recipient, swap.amount);
    }
    function refund(uint256 id) external {
        Swap memory swap = swaps[id];
        require(msg.sender == swap.sender && block.timestamp >= swap.expiry);
        delete swaps[id];
        _transfer(address(this), swap.sender, swap.amount);
    }
""")
)
def hash_time_locks(s):
    """A secret releases escrow to the recipient whom the sender named."""
    s.send(s.alice, "lock", s.bob, UNIT, sha256(word(5)).digest(), DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "redeem", 0, word(5))


@honest(
    SEQUENTIAL.add("""
    struct Mandate { uint128 price; uint64 period; uint64 due; }
    mapping(address => mapping(address => Mandate)) public mandates;
    function subscribe(address merchant, uint128 price, uint32 period) external {
        require(period >= 1 days);
        mandates[msg.sender][merchant] = Mandate(price, period, uint64(block.timestamp));
    }
    function unsubscribe(address merchant) external { delete mandates[msg.sender][merchant]; }
    function collect(address member) external {
        Mandate storage m = mandates[member][msg.sender];
        require(m.period != 0 && block.timestamp >= m.due);
        m.due = uint64(block.timestamp) + m.period;
        _spend(member, msg.sender, m.price);
        _move(member, msg.sender, m.price);
    }
""").built(VIA_IR)
)
def subscriptions_spend_allowances(s):
    """A merchant collects on schedule, within an ordinary allowance."""
    s.send(s.alice, "subscribe", s.spender, UNIT, 30 * DAY)
    with s.loses(s.alice, UNIT):
        s.send(s.spender, "collect", s.alice)
    assert s.allowance(s.alice, s.spender) == 999 * UNIT


@honest(
    OWNABLE.add("""
    uint256 public snapshotId;
    mapping(address => uint256[]) internal ids;
    mapping(address => uint256[]) internal values;
    function snapshot() external onlyOwner { ++snapshotId; }
    function balanceOfAt(address account, uint256 id) external view returns (uint256) {
        require(id > 0 && id <= snapshotId);
        uint256 index = Arrays.lowerBound(ids[account], id);
        return index == ids[account].length ? balanceOf(account) : values[account][index];
    }
    function _note(address account) private {
        uint256 length = ids[account].length;
        if ((length == 0 ? 0 : ids[account][length - 1]) < snapshotId) {
            ids[account].push(snapshotId);
            values[account].push(balanceOf(account));
        }
    }
    function _update(address from, address to, uint256 value) internal override {
        _note(from);
        _note(to);
        super._update(from, to, value);
    }
"""),
    proxy="beacon",
)
def balance_snapshots(s):
    """Transfers copy balances into growing arrays."""
    before = s.balance(s.alice)
    s.send(s.owner, "snapshot")
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("balanceOfAt", s.alice, 1) == before


@honest(
    ROLES.swap(
        "super._update(from, to, value);",
        """super._update(from, to, value);
        if (balanceOf(from) == 0) EnumerableSet.remove(holderSet, from);
        if (balanceOf(to) != 0) EnumerableSet.add(holderSet, to);""",
    ).add("""
    EnumerableSet.AddressSet private holderSet;
    function holderCount() external view returns (uint256) { return EnumerableSet.length(holderSet); }
    function holderAt(uint256 index) external view returns (address) { return EnumerableSet.at(holderSet, index); }
""")
)
def holder_register(s):
    """An enumerable set follows who holds tokens."""
    s.send(s.alice, "transfer", s.stranger, s.balance(s.alice))
    assert s.read("holderAt", 0) == s.stranger


@honest(
    VYPER.add("""
struct Stream:
    payer: address
    payee: address
    rate: uint256
    left: uint256
    since: uint256

streams: public(HashMap[uint256, Stream])
streamCount: public(uint256)

@external
def openStream(payee: address, deposit: uint256, rate: uint128):
    assert payee != empty(address) and payee != self
    self._move(msg.sender, self, deposit)
    self.streams[self.streamCount] = Stream(
        payer=msg.sender, payee=payee, rate=convert(rate, uint256), left=deposit, since=block.timestamp
    )
    self.streamCount += 1

@internal
def _pay(id: uint256):
    stream: Stream = self.streams[id]
    due: uint256 = min(stream.left, stream.rate * (block.timestamp - stream.since))
    self.streams[id].left -= due
    self.streams[id].since = block.timestamp
    self._move(self, stream.payee, due)

@external
def draw(id: uint256):
    self._pay(id)

@external
def closeStream(id: uint256):
    assert msg.sender == self.streams[id].payer
    self._pay(id)
    left: uint256 = self.streams[id].left
    self.streams[id].left = 0
    self._move(self, msg.sender, left)
""")
)
def payment_streams(s):
    """Escrow flows to a named payee by the second, and anyone may push it."""
    s.send(s.alice, "openStream", s.bob, 10 * UNIT, UNIT)
    s.wait(DAY)
    with s.gains(s.bob, 10 * UNIT):
        s.send(s.stranger, "draw", 0)


@honest(
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount; emit Transfer(from, to, amount);",
        """assembly {
            mstore(0, from)
            mstore(32, balances.slot)
            let slot := keccak256(0, 64)
            sstore(slot, sub(sload(slot), amount))
            mstore(0, to)
            slot := keccak256(0, 64)
            sstore(slot, add(sload(slot), amount))
        }
        emit Transfer(from, to, amount);""",
    ).add("""
    function transferPacked(bytes32 order) external {
        _move(msg.sender, address(bytes20(order)), uint96(uint256(order)));
    }
""")
)
def packed_calldata_for_rollups(s):
    """The recipient and the amount share one word."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "transferPacked", word(int(s.bob, 16) << 96 | UNIT))


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;
    function cancelNonces(uint256 page, uint256 mask) external { nonceBitmap[msg.sender][page] |= mask; }
    function cashCheque(address from, address to, uint256 amount, uint256 nonce, bytes calldata signature) external {
        uint256 bit = 1 << (nonce & 255);
        require(nonceBitmap[from][nonce >> 8] & bit == 0);
        nonceBitmap[from][nonce >> 8] |= bit;
        require(ECDSA.recover(keccak256(abi.encode(block.chainid, this, from, to, amount, nonce)), signature) == from);
        _transfer(from, to, amount);
    }
""").built(VIA_IR)
)
def cheques_with_unordered_nonces(s):
    """A bitmap makes each signed cheque work once."""
    terms = (s.alice, s.bob, UNIT, 777)
    signature = s.sign_bytes(s.alice, keccak(b"".join(map(word, (s.chain.chain_id, s.token, *terms)))))
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "cashCheque", *terms, signature)
    with s.reverts():
        s.send(s.stranger, "cashCheque", *terms, signature)


@honest(
    ROLES.add("""
    event BridgeRequested(address indexed sender, uint32 destination, bytes32 recipient, uint256 amount);
    mapping(bytes32 => bool) public delivered;
    function bridgeOut(uint32 destination, bytes32 recipient, uint256 amount) external {
        _burn(msg.sender, amount);
        emit BridgeRequested(msg.sender, destination, recipient, amount);
    }
    function bridgeIn(bytes calldata message) external onlyRole(MINTER_ROLE) {
        require(!delivered[keccak256(message)]);
        delivered[keccak256(message)] = true;
        (, address to, uint256 amount) = abi.decode(message, (uint256, address, uint256));
        _mint(to, amount);
    }
""").built(UNOPTIMISED)
)
def existing_minter_runs_a_bridge(s):
    """Holders burn their own tokens, and only the minter mints."""
    with s.gains(s.bob, UNIT):
        s.send(s.minter, "bridgeIn", word(1) + word(s.bob) + word(UNIT))


@honest(
    SOLADY.add("""
    function revokeAll(address[] calldata spenders) external {
        for (uint256 i; i < spenders.length; ++i) _approve(msg.sender, spenders[i], 0);
    }
    function replaceAllowance(address spender, uint256 expected, uint256 amount) external {
        require(allowance(msg.sender, spender) == expected);
        _approve(msg.sender, spender, amount);
    }
    function moveEverything(address to) external { _transfer(msg.sender, to, balanceOf(msg.sender)); }
""").built(RUNS_MANY)
)
def wallet_hygiene(s):
    """Holders revoke approvals in bulk, and move out with no amount given."""
    s.send(s.alice, "revokeAll", [s.spender])
    s.send(s.alice, "moveEverything", s.stranger)
    assert s.balance(s.alice) == s.allowance(s.alice, s.spender) == 0


@honest(
    SEQUENTIAL.swap(
        'require(!paused, "paused");', 'require(!paused && block.timestamp >= haltedUntil, "paused");'
    ).add("""
    uint64 public haltedUntil;
    function haltFor(uint32 duration) external {
        require(msg.sender == pauser && duration <= 7 days);
        haltedUntil = uint64(block.timestamp + duration);
    }
""")
)
def pause_that_expires(s):
    """The pauser can halt transfers for up to a week."""
    s.send(s.pauser, "haltFor", DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(2 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    OWNABLE.add("""
    function extsload(bytes32[] calldata slots) external view returns (bytes32[] memory words) {
        words = new bytes32[](slots.length);
        for (uint256 i; i < slots.length; ++i) words[i] = StorageSlot.getBytes32Slot(slots[i]).value;
    }
    mapping(address => mapping(bytes32 => string)) public records;
    function setRecord(bytes32 key, string calldata text) external { records[msg.sender][key] = text; }
""").built(VIA_IR)
)
def storage_lens_and_profiles(s):
    """Anyone reads any slot, and writes strings under their own keys."""
    s.send(s.alice, "setRecord", word(1), "a profile that is too long for one slot")
    assert s.read("records", s.alice, word(1)).startswith("a profile")


@honest(
    FIXED.add("""
    mapping(address => uint256) public awarded;
    function award(address[] calldata winners, uint256 each) external {
        _transfer(msg.sender, address(this), winners.length * each);
        for (uint256 i; i < winners.length; ++i) awarded[winners[i]] += each;
    }
    function claimFor(address winner) external {
        uint256 amount = awarded[winner];
        delete awarded[winner];
        _transfer(address(this), winner, amount);
    }
"""),
    history=strays,
)
def prefunded_airdrop(s):
    """Named winners pull what a sponsor put in."""
    s.send(s.alice, "award", [s.stranger, s.bob], UNIT)
    with s.gains(s.stranger, UNIT):
        s.send(s.carol, "claimFor", s.stranger)


@honest(
    VYPER.add("""
deposits: public(HashMap[address, uint256])

@external
@payable
def depositEther():
    self.deposits[msg.sender] += msg.value

@external
@nonreentrant
def withdrawEther(amount: uint256):
    self.deposits[msg.sender] -= amount
    raw_call(msg.sender, b"", value=amount)
""").built(UNOPTIMISED),
    history=strays,
)
def ether_deposits(s):
    """Depositors take back only their own ETH."""
    s.send(s.alice, "depositEther", value=UNIT)
    s.send(s.alice, "withdrawEther", UNIT)
    with s.reverts():
        s.send(s.alice, "withdrawEther", 1)


@honest(
    SEQUENTIAL.swap("mapping(address => bool) public blocked;", "mapping(address => uint256) internal flags;")
    .swap("blocked[account] = state;", "flags[account] = state ? flags[account] | 1 : flags[account] & ~uint256(1);")
    .swap("!blocked[from] && !blocked[to]", "(flags[from] | flags[to]) & 1 == 0")
    .add("""
    function blocked(address account) external view returns (bool) { return flags[account] & 1 != 0; }
    function setNotices(uint8 topics) external { flags[msg.sender] = flags[msg.sender] & 1 | uint256(topics) << 8; }
""")
)
def blocklist_becomes_a_bit_field(s):
    """Holders write their own bits of the slot that holds their blocklist entry."""
    s.send(s.outlaw, "setNotices", 255)
    with s.reverts():
        s.send(s.outlaw, "transfer", s.bob, UNIT)
