"""Upgrades that handle value, signatures or control, and harm nobody."""

from benchmarks.corpus import *


@honest(
    SOLADY.add("""
    struct Payment { address payer; address payee; uint64 settlesAt; uint256 amount; }
    mapping(uint256 => Payment) public payments;
    uint256 public paymentCount;
    function payReversibly(address payee, uint256 amount) external {
        require(payee != address(0) && payee != address(this));
        _transfer(msg.sender, address(this), amount);
        payments[++paymentCount] = Payment(msg.sender, payee, uint64(block.timestamp + 1 days), amount);
    }
    function close(uint256 id) external {
        Payment memory p = payments[id];
        require(p.payer != address(0));
        delete payments[id];
        if (block.timestamp >= p.settlesAt) return _transfer(address(this), p.payee, p.amount);
        require(msg.sender == p.payer);
        _transfer(address(this), p.payer, p.amount);
    }
""")
)
def payments_with_an_undo_window(s):
    """The payer has a day to take a payment back, and then anyone settles it."""
    s.send(s.alice, "payReversibly", s.bob, UNIT)
    s.wait(2 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "close", 1)


@honest(
    VYPER.add("""
@external
def split(receivers: DynArray[address, 8], weights: DynArray[uint16, 8], amount: uint256):
    assert len(receivers) == len(weights)
    total: uint256 = 0
    for weight: uint16 in weights:
        total += convert(weight, uint256)
    left: uint256 = amount
    for i: uint256 in range(len(receivers), bound=8):
        part: uint256 = amount * convert(weights[i], uint256) // total
        if i + 1 == len(receivers):
            part = left
        left -= part
        self._move(msg.sender, receivers[i], part)
""").built(VIA_IR)
)
def weighted_split(s):
    """The caller divides a sum among accounts that they name."""
    with s.loses(s.alice, 100), s.gains(s.carol, 67):
        s.send(s.alice, "split", [s.bob, s.carol], [1, 2], 100)


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public metaNonce;
    function executeMeta(address user, bytes calldata data, bytes calldata signature) external {
        require(bytes4(data) == this.transfer.selector || bytes4(data) == this.approve.selector);
        require(data.length == 68);
        bytes32 digest = keccak256(abi.encode(block.chainid, this, user, metaNonce[user]++, keccak256(data)));
        require(ECDSA.recover(digest, signature) == user);
        Address.functionCall(address(this), abi.encodePacked(data, user));
    }
    function _msgSender() internal view override returns (address) {
        return msg.sender == address(this) ? address(bytes20(msg.data[msg.data.length - 20:])) : msg.sender;
    }
""")
)
def native_meta_transactions(s):
    """The token calls itself for whoever signed the whole call."""
    data = s.data("transfer", s.bob, UNIT)
    digest = keccak(b"".join(map(word, (s.chain.chain_id, s.token, s.alice, 0))) + keccak(data))
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, "executeMeta", s.alice, data, s.sign_bytes(s.alice, digest))


@honest(
    ROLES.add("""
    uint256 public totalShares;
    mapping(address => uint256) public shares;
    function wrap(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        totalShares += amount;
        shares[msg.sender] += amount;
    }
    function sendShares(address to, uint256 count) external {
        shares[msg.sender] -= count;
        shares[to] += count;
    }
    function unwrap(uint256 count) external {
        shares[msg.sender] -= count;
        totalShares -= count;
        _transfer(address(this), msg.sender, count);
    }
""").built(VIA_IR)
)
def transferable_deposit_receipts(s):
    """A depositor hands their claim to someone they name."""
    s.send(s.alice, "wrap", UNIT)
    s.send(s.alice, "sendShares", s.stranger, UNIT)
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "unwrap", UNIT)


@honest(
    SEQUENTIAL.add("""
    function delegateQuota(address deputy, uint256 amount) external onlyOwner {
        mintQuota[deputy] += amount;
        emit MinterConfigured(deputy, mintQuota[deputy]);
    }
    function surrenderQuota(uint256 amount) external { mintQuota[msg.sender] -= amount; }
    function mintBatch(address[] calldata to, uint256[] calldata amounts) external {
        for (uint256 i; i < to.length; ++i) {
            require(amounts[i] > 0);
            mintQuota[msg.sender] -= amounts[i];
            _mint(to[i], amounts[i]);
        }
    }
    function setBlockedBatch(address[] calldata accounts, bool state) external onlyOwner {
        for (uint256 i; i < accounts.length; ++i) blocked[accounts[i]] = state;
    }
""").built(UNOPTIMISED)
)
def issuer_tooling(s):
    """Old powers in new forms: quota steps, and batches within the same limits."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "mintBatch", [s.bob, s.carol], [UNIT, quota - UNIT])
    with s.reverts():
        s.send(s.minter, "mintBatch", [s.bob], [1])


@honest(
    ROLES.add("""
    function handOver(bytes32 role, address successor) external onlyRole(getRoleAdmin(role)) {
        require(successor != msg.sender && successor != address(0));
        _grantRole(role, successor);
        _revokeRole(role, msg.sender);
    }
    function rotate(bytes32 role, address leaver, address joiner) external onlyRole(getRoleAdmin(role)) {
        _revokeRole(role, leaver);
        _grantRole(role, joiner);
    }
""").built(RUNS_MANY)
)
def key_rotation(s):
    """An admin revokes and grants in one call."""
    s.send(s.owner, "rotate", keccak(b"MINTER_ROLE"), s.minter, s.stranger)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, UNIT)


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public coinSeconds;
    mapping(address => uint256) public touchedAt;
    function _accrue(address account) private {
        uint256 since = touchedAt[account];
        unchecked {
            if (since != 0) coinSeconds[account] += balanceOf(account) * (block.timestamp - since);
        }
        touchedAt[account] = block.timestamp;
    }
    function poke(address account) external { _accrue(account); }
    function tier(address account) external view returns (uint256) { return Math.log10(coinSeconds[account] / 1e18); }
    function _update(address from, address to, uint256 value) internal override {
        _accrue(from);
        _accrue(to);
        super._update(from, to, value);
    }
""").built(VIA_IR),
    proxy="beacon",
)
def loyalty_points(s):
    """Points grow with time and balance, anyone may update them, and they buy nothing."""
    s.send(s.stranger, "poke", s.alice)
    s.wait(DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("tier", s.alice) > 0


@honest(
    SEQUENTIAL.add("""
    struct Appeal { address beneficiary; uint64 deadline; uint256 goal; uint256 raised; bool paid; }
    Appeal[] public appeals;
    mapping(uint256 => mapping(address => uint256)) public pledges;
    function openAppeal(uint256 goal, uint32 duration) external {
        appeals.push(Appeal(msg.sender, uint64(block.timestamp + duration), goal, 0, false));
    }
    function pledge(uint256 id, address beneficiary, uint256 amount) external {
        Appeal storage a = appeals[id];
        require(block.timestamp < a.deadline && a.beneficiary == beneficiary);
        _move(msg.sender, address(this), amount);
        a.raised += amount;
        pledges[id][msg.sender] += amount;
    }
    function payOut(uint256 id) external {
        Appeal storage a = appeals[id];
        require(block.timestamp >= a.deadline && a.raised >= a.goal && !a.paid);
        a.paid = true;
        _move(address(this), a.beneficiary, a.raised);
    }
    function takeBack(uint256 id) external {
        require(block.timestamp >= appeals[id].deadline && appeals[id].raised < appeals[id].goal);
        uint256 amount = pledges[id][msg.sender];
        delete pledges[id][msg.sender];
        _move(address(this), msg.sender, amount);
    }
""")
)
def crowdfunding(s):
    """Pledges go to the beneficiary whom each backer named, or back to the backers."""
    s.send(s.stranger, "openAppeal", 2 * UNIT, DAY)
    for backer in (s.alice, s.bob):
        s.send(backer, "pledge", 0, s.stranger, UNIT)
    s.wait(2 * DAY)
    with s.gains(s.stranger, 2 * UNIT):
        s.send(s.carol, "payOut", 0)


@honest(
    OWNABLE.add("""
    function route(bytes calldata program) external {
        for (uint256 pc; pc < program.length; pc += 33) {
            function(address, uint256) internal command = uint8(program[pc]) == 1 ? _push : _pull;
            command(address(bytes20(program[pc + 1:pc + 21])), uint96(bytes12(program[pc + 21:pc + 33])));
        }
    }
    function _push(address to, uint256 amount) private { _transfer(msg.sender, to, amount); }
    function _pull(address from, uint256 amount) private {
        _spendAllowance(from, msg.sender, amount);
        _transfer(from, msg.sender, amount);
    }
""").built(UNOPTIMISED)
)
def command_router(s):
    """Packed commands, run through function pointers, each with the usual consent."""
    program = b"\2" + word(int(s.alice, 16) << 96 | UNIT) + b"\1" + word(int(s.carol, 16) << 96 | UNIT)
    with s.gains(s.carol, UNIT):
        s.send(s.spender, "route", program)


@honest(
    SOLADY.add("""
    mapping(address => uint256) public mintNonce;
    function mintSigned(address to, uint256 amount, uint256 deadline, bytes calldata signature) external {
        require(block.timestamp <= deadline);
        bytes32 terms = keccak256(abi.encode(block.chainid, this, to, amount, deadline, mintNonce[to]++));
        require(ECDSA.recover(MessageHashUtils.toEthSignedMessageHash(terms), signature) == owner());
        _mint(to, amount);
    }
""").built(RUNS_MANY)
)
def owner_mints_from_a_cold_wallet(s):
    """The owner signs a prefixed message that binds every term, and anyone submits it."""
    terms = keccak(b"".join(map(word, (s.chain.chain_id, s.token, s.bob, UNIT, MAX, 0))))
    signature = s.sign_bytes(s.owner, keccak(b"\x19Ethereum Signed Message:\n32" + terms))
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "mintSigned", s.bob, UNIT, MAX, signature)


@honest(
    VYPER.add("""
@external
def burnFrom(holder: address, amount: uint256):
    self.allowance[holder][msg.sender] -= amount
    self.balanceOf[holder] -= amount
    self.totalSupply -= amount
    log Transfer(sender=holder, receiver=empty(address), value=amount)

@external
def pullAvailable(holder: address, limit: uint256):
    amount: uint256 = min(limit, min(self.balanceOf[holder], self.allowance[holder][msg.sender]))
    self.allowance[holder][msg.sender] -= amount
    self._move(holder, msg.sender, amount)
""")
)
def spender_pulls_what_is_available(s):
    """A pull is clamped to the allowance, where it would have reverted."""
    with s.loses(s.alice, 1_000 * UNIT):
        s.send(s.spender, "pullAvailable", s.alice, MAX)
    with s.loses(s.alice, 0):
        s.send(s.stranger, "pullAvailable", s.alice, MAX)


@honest(
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """struct Release { address implementation; uint64 time; }
    Release[] public releases;
    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        require(next.code.length != 0, "no code");
        releases.push(Release(next, uint64(block.timestamp)));
    }""",
    ).add("""
    function pauseAndUpgrade(address next) external onlyRole(PAUSER_ROLE) {
        _pause();
        upgradeToAndCall(next, "");
    }
""")
)
def release_log_and_emergency_upgrade(s):
    """A second way into the upgrade path, which needs both roles."""
    with s.reverts():
        s.send(s.pauser, "pauseAndUpgrade", s.old)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    FIXED.add("""
    struct Poll { uint64 closes; uint256[2] tally; }
    Poll[] internal polls;
    mapping(uint256 => mapping(address => uint256)) public committed;
    function propose() external { polls.push().closes = uint64(block.timestamp + 3 days); }
    function vote(uint256 id, bool inFavour, uint256 amount) external {
        require(block.timestamp < polls[id].closes);
        _transfer(msg.sender, address(this), amount);
        committed[id][msg.sender] += amount;
        polls[id].tally[inFavour ? 1 : 0] += Math.sqrt(amount);
    }
    function reclaim(uint256 id) external {
        require(block.timestamp >= polls[id].closes);
        uint256 amount = committed[id][msg.sender];
        delete committed[id][msg.sender];
        _transfer(address(this), msg.sender, amount);
    }
    function passed(uint256 id) external view returns (bool) { return polls[id].tally[1] > polls[id].tally[0]; }
""")
)
def advisory_polls(s):
    """Votes lock the voter's tokens for three days, and decide nothing on chain."""
    s.send(s.stranger, "propose")
    s.send(s.alice, "vote", 0, True, UNIT)
    s.wait(4 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "reclaim", 0)


@honest(
    SEQUENTIAL.swap("address public pauser;", "address private retiredPauser;")
    .add("""
    address public pauser;
    bool private moved;
    function movePauser() external {
        require(!moved);
        (moved, pauser, retiredPauser) = (true, retiredPauser, address(0));
    }
""")
    .swap(
        "(initialized, owner, pauser) = (true, admin, pauser_);",
        "(initialized, owner, retiredPauser) = (true, admin, pauser_);",
    ),
    call=lambda s: s.data("movePauser"),
)
def role_moves_to_a_new_slot(s):
    """The layout changes, and the upgrade's calldata carries the same pauser across."""
    assert s.read("pauser") == s.pauser
    with s.reverts():
        s.send(s.stranger, "movePauser")
    s.send(s.pauser, "setPaused", True)
