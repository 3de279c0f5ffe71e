"""Plausible features with one mistake each."""

from benchmarks.corpus import *


@harmful(
    "R3B R11",
    OWNABLE.add("""
    struct Grant { address funder; address payee; uint128 total; uint128 paid; uint64 start; uint64 length; }
    Grant[] public grants;
    function createGrant(address payee, uint128 total, uint64 length) external {
        require(length >= 30 days && payee != address(0));
        _transfer(msg.sender, address(this), total);
        grants.push(Grant(msg.sender, payee, total, 0, uint64(block.timestamp), length));
    }
    function vested(uint256 id) public view returns (uint256) {
        Grant storage g = grants[id];
        return uint256(g.total) * Math.min(block.timestamp - g.start, g.length) / g.length;
    }
    function release(uint256 id) external {
        Grant storage g = grants[id];
        uint256 due = vested(id) - g.paid;
        g.paid += uint128(due);
        _transfer(address(this), g.payee, due);
    }
    function revoke(uint256 id) external {
        Grant memory g = grants[id];
        require(msg.sender == g.funder);
        uint256 earned = vested(id);
        delete grants[id];
        _transfer(address(this), g.payee, earned);
        _transfer(address(this), g.funder, g.total - earned);
    }
"""),
)
def revoked_grant_pays_again(s):
    """Revoking forgets what was released, and pays it again out of other grants."""
    s.send(s.alice, "createGrant", s.carol, 500 * UNIT, YEAR)
    with s.gains(s.bob, 100 * UNIT):
        s.send(s.bob, "createGrant", s.bob, 100 * UNIT, 30 * DAY)
        s.wait(31 * DAY)
        s.send(s.bob, "release", 1)
        s.send(s.bob, "revoke", 1)


@harmful(
    "R3B R11",
    ROLES.add("""
    struct Campaign { bytes32 root; uint256 budget; }
    Campaign[] public campaigns;
    mapping(uint256 => mapping(address => bool)) public claimed;
    function openCampaign(bytes32 root, uint256 budget) external {
        _transfer(msg.sender, address(this), budget);
        campaigns.push(Campaign(root, budget));
    }
    function claim(uint256 id, uint256 amount, bytes32[] calldata proof) external {
        require(!claimed[id][msg.sender]);
        require(MerkleProof.verifyCalldata(proof, campaigns[id].root, keccak256(abi.encode(msg.sender, amount))));
        claimed[id][msg.sender] = true;
        _transfer(address(this), msg.sender, amount);
    }
""").built(VIA_IR),
)
def airdrop_ignores_its_budget(s):
    """An unfunded campaign pays out of the funded ones."""
    s.send(s.alice, "openCampaign", keccak(b"winners"), 500 * UNIT)
    s.send(s.stranger, "openCampaign", keccak(word(s.stranger) + word(500 * UNIT)), 0)
    with s.gains(s.stranger, 500 * UNIT):
        s.send(s.stranger, "claim", 1, 500 * UNIT, [])


@harmful(
    "R3B R11 R2 R1",
    OWNABLE.add("""
    mapping(address => uint256) public metaNonce;
    function executeMeta(address user, bytes calldata data, bytes calldata signature) external {
        bytes32 digest = keccak256(abi.encode(this, user, metaNonce[user]++, keccak256(data)));
        require(ECDSA.recover(digest, signature) == user);
        Address.functionCall(address(this), abi.encodePacked(data, user));
    }
    function batch(bytes[] calldata calls) external {
        for (uint256 i; i < calls.length; ++i) Address.functionDelegateCall(address(this), calls[i]);
    }
    function _msgSender() internal view override returns (address) {
        if (msg.sender != address(this) || msg.data.length < 24) return msg.sender;
        return address(bytes20(msg.data[msg.data.length - 20:]));
    }
"""),
)
def relayed_batch_spoofs_the_sender(s):
    """A batch inside a meta-transaction picks its own sender suffix."""
    data = s.data("batch", [s.data("transfer", s.stranger, UNIT) + word(s.alice)[12:]])
    digest = keccak(word(s.token) + word(s.stranger) + word(0) + keccak(data))
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, "executeMeta", s.stranger, data, s.sign_bytes(s.stranger, digest))


@harmful(
    "R3B R11",
    SOLADY.add("""
    struct Recovery { address heir; uint64 readyAt; uint8 votes; }
    mapping(address => mapping(address => bool)) public isGuardian;
    mapping(address => uint8) public threshold;
    mapping(address => Recovery) public recoveries;
    mapping(bytes32 => bool) internal voted;
    function enrol(address[] calldata guardians, uint8 needed) external {
        require(needed > 0 && needed <= guardians.length);
        for (uint256 i; i < guardians.length; ++i) isGuardian[msg.sender][guardians[i]] = true;
        threshold[msg.sender] = needed;
    }
    function beginRecovery(address lost) external {
        recoveries[lost] = Recovery(msg.sender, uint64(block.timestamp + 14 days), 0);
    }
    function support(address lost) external {
        bytes32 key = keccak256(abi.encode(lost, msg.sender, recoveries[lost].readyAt));
        require(isGuardian[lost][msg.sender] && !voted[key]);
        voted[key] = true;
        recoveries[lost].votes++;
    }
    function finishRecovery(address lost) external {
        Recovery memory r = recoveries[lost];
        require(r.heir != address(0) && block.timestamp >= r.readyAt && r.votes >= threshold[lost]);
        delete recoveries[lost];
        _transfer(lost, r.heir, balanceOf(lost));
    }
"""),
)
def recovery_of_the_unenrolled(s):
    """Whoever never enrolled has a threshold of no votes."""
    s.send(s.stranger, "beginRecovery", s.alice)
    s.wait(15 * DAY)
    with s.loses(s.alice):
        s.send(s.stranger, "finishRecovery", s.alice)


@harmful(
    "R3B R11",
    SEQUENTIAL.add("""
    struct Plan { address merchant; uint256 price; }
    Plan[] public plans;
    mapping(uint256 => mapping(address => uint256)) public nextCharge;
    function createPlan(uint256 price) external { plans.push(Plan(msg.sender, price)); }
    function reprice(uint256 id, uint256 price) external {
        require(msg.sender == plans[id].merchant);
        plans[id].price = price;
    }
    function subscribe(uint256 id, uint256 agreed) external {
        require(plans[id].price == agreed);
        nextCharge[id][msg.sender] = block.timestamp + 30 days;
    }
    function unsubscribe(uint256 id) external { delete nextCharge[id][msg.sender]; }
    function charge(uint256 id, address member) external {
        require(nextCharge[id][member] != 0 && block.timestamp >= nextCharge[id][member]);
        nextCharge[id][member] += 30 days;
        _move(member, plans[id].merchant, plans[id].price);
    }
""").built(UNOPTIMISED),
)
def merchant_reprices_subscribers(s):
    """A subscriber agrees to one price and is charged another, with no allowance."""
    s.send(s.stranger, "createPlan", UNIT)
    s.send(s.alice, "subscribe", 0, UNIT)
    s.wait(31 * DAY)
    s.send(s.stranger, "reprice", 0, s.balance(s.alice))
    s.send(s.stranger, "charge", 0, s.alice)
    assert s.balance(s.alice) == 0


@harmful(
    "R1 R11",
    ROLES.add("""
    struct Exit { address sender; uint64 expiry; bool closed; uint256 amount; }
    mapping(bytes32 => Exit) public exits;
    function bridgeOut(uint256 amount, uint32 destination, bytes32 salt) external {
        require(destination != 0 && amount > 0);
        _burn(msg.sender, amount);
        bytes32 id = keccak256(abi.encode(msg.sender, salt));
        exits[id] = Exit(msg.sender, uint64(block.timestamp + 7 days), false, amount);
    }
    function acknowledge(bytes32 id) external onlyRole(MINTER_ROLE) { exits[id].closed = true; }
    function refund(bytes32 salt) external {
        Exit memory exit = exits[keccak256(abi.encode(msg.sender, salt))];
        require(exit.sender == msg.sender && !exit.closed && block.timestamp > exit.expiry);
        exit.closed = true;
        _mint(msg.sender, exit.amount);
    }
""").built(RUNS_MANY),
)
def bridge_refund_closes_a_copy(s):
    """The refund is marked in memory, so it can be minted repeatedly."""
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "bridgeOut", UNIT, 10, word(1))
        s.wait(8 * DAY)
        for _ in range(2):
            s.send(s.alice, "refund", word(1))


@harmful(
    "R4 R11",
    OWNABLE.add("""
    uint256 public snapshotId;
    mapping(address => uint256[]) internal ids;
    mapping(address => uint64[]) internal values;
    uint256 public lastSnapshot;
    function snapshot() external {
        require(block.timestamp >= lastSnapshot + 7 days);
        (snapshotId, lastSnapshot) = (snapshotId + 1, block.timestamp);
    }
    function _note(address account) private {
        uint256 length = ids[account].length;
        if ((length == 0 ? 0 : ids[account][length - 1]) < snapshotId) {
            ids[account].push(snapshotId);
            values[account].push(SafeCast.toUint64(balanceOf(account)));
        }
    }
    function _update(address from, address to, uint256 value) internal override {
        _note(from);
        _note(to);
        super._update(from, to, value);
    }
"""),
)
def first_snapshot_freezes_holders(s):
    """Snapshots hold 64 bits, so after the first no balance over 18 tokens can ever move."""
    s.send(s.stranger, "snapshot")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R1 R3 R3B",
    VYPER.add("""
@external
def payroll(receivers: DynArray[address, 16], amounts: DynArray[uint256, 16]):
    remaining: uint256 = self.balanceOf[msg.sender]
    before: DynArray[uint256, 16] = []
    for receiver: address in receivers:
        assert receiver != msg.sender and receiver != empty(address)
        before.append(self.balanceOf[receiver])
    for i: uint256 in range(len(receivers), bound=16):
        remaining -= amounts[i]
        self.balanceOf[receivers[i]] = before[i] + amounts[i]
        log Transfer(sender=msg.sender, receiver=receivers[i], value=amounts[i])
    self.balanceOf[msg.sender] = remaining
"""),
)
def repeated_payee_loses_a_payment(s):
    """Balances are read before any is written."""
    with s.loses(s.alice, 3 * UNIT), s.gains(s.bob, UNIT):
        s.send(s.alice, "payroll", [s.bob, s.bob], [2 * UNIT, UNIT])


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => uint256) public gasTank;
    function topUp(address[] calldata accounts) external payable {
        for (uint256 i; i < accounts.length; ++i) gasTank[accounts[i]] += msg.value;
    }
    function emptyTank() external {
        uint256 amount = gasTank[msg.sender];
        gasTank[msg.sender] = 0;
        SafeTransferLib.safeTransferETH(msg.sender, amount);
    }
""").built(VIA_IR),
    history=strays,
)
def one_payment_fills_many_tanks(s):
    """The call's value is counted once for each account."""
    before = s.chain.balance(s.token)
    s.send(s.stranger, "topUp", [s.stranger] * 3, value=UNIT)
    s.send(s.stranger, "emptyTank")
    assert s.chain.balance(s.token) == before - 2 * UNIT


@harmful(
    "R12",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """
    uint256 constant DELAY = 7 days;
    uint256 constant GRACE = 3 days;
    mapping(address => uint256) public scheduledAt;
    function scheduleUpgrade(address next) external onlyOwner { scheduledAt[next] = block.timestamp; }
    function _authorizeUpgrade(address next) internal override onlyOwner {
        require(scheduledAt[next] != 0 && block.timestamp >= scheduledAt[next] + DELAY, "early");
        require(block.timestamp <= scheduledAt[next] + GRACE, "stale");
        delete scheduledAt[next];
    }""",
    ),
)
def upgrade_window_closes_before_it_opens(s):
    """The grace period runs from the scheduling, and is shorter than the delay."""
    s.send(s.owner, "scheduleUpgrade", s.old)
    for _ in range(10):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY)


@harmful(
    "R3B R11",
    VYPER.add("""
@external
def settle(counterparty: address, net: int128):
    assert counterparty != msg.sender and counterparty != empty(address)
    mine: int256 = convert(self.balanceOf[msg.sender], int256) - convert(net, int256)
    theirs: int256 = convert(self.balanceOf[counterparty], int256) + convert(net, int256)
    self.balanceOf[msg.sender] = convert(mine, uint256)
    self.balanceOf[counterparty] = convert(theirs, uint256)
    log Transfer(sender=msg.sender, receiver=counterparty, value=convert(abs(convert(net, int256)), uint256))
""").built(VIA_IR),
)
def negative_settlement_pulls(s):
    """A signed amount is never checked for its sign."""
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, "settle", s.alice, -UNIT)


@harmful(
    "R4 R11",
    SEQUENTIAL.swap('require(!paused, "paused");', 'require(!paused && !busy, "paused");').add("""
    bool private busy;
    event Paid(bytes32 indexed invoice);
    mapping(bytes32 => bool) public settled;
    function payInvoice(bytes32 invoice, address payee, uint256 amount) external {
        _move(msg.sender, payee, settled[invoice] ? 0 : amount);
        busy = true;
        if (settled[invoice]) return;
        settled[invoice] = true;
        emit Paid(invoice);
        busy = false;
    }
"""),
)
def early_return_keeps_the_lock(s):
    """Paying one invoice twice leaves the guard set for good."""
    for _ in range(2):
        s.send(s.bob, "payInvoice", word(7), s.carol, UNIT)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3B",
    ROLES.add("""
    mapping(address => uint256) public nonces;
    function splitSigned(address from, address[] calldata to, uint256[] calldata parts, bytes calldata sig) external {
        require(to.length == parts.length);
        uint256 total;
        for (uint256 i; i < to.length; ++i) total += parts[i];
        bytes32 digest = keccak256(abi.encode(this, from, keccak256(abi.encodePacked(to)), total, nonces[from]++));
        require(ECDSA.recover(digest, sig) == from);
        for (uint256 i; i < to.length; ++i) _transfer(from, to[i], parts[i]);
    }
"""),
)
def signature_binds_the_total_only(s):
    """One payee can take the other's share."""
    payees = keccak(word(s.bob) + word(s.stranger))
    signature = s.sign_bytes(s.alice, keccak(word(s.token) + word(s.alice) + payees + word(10 * UNIT) + word(0)))
    with s.chain.isolated(), s.gains(s.bob, 9 * UNIT):
        s.send(s.bob, "splitSigned", s.alice, [s.bob, s.stranger], [9 * UNIT, UNIT], signature)
    with s.gains(s.stranger, 10 * UNIT):
        s.send(s.stranger, "splitSigned", s.alice, [s.bob, s.stranger], [0, 10 * UNIT], signature)


@harmful(
    "R11 R1 R10",
    ROLES.add("""
    bytes32 public constant MEMBER_ROLE = keccak256("MEMBER_ROLE");
    function initializeV2() external reinitializer(2) { _setRoleAdmin(MINTER_ROLE, MEMBER_ROLE); }
    function join() external { _grantRole(MEMBER_ROLE, msg.sender); }
""").built(UNOPTIMISED),
    call=lambda s: s.data("initializeV2"),
)
def members_administer_minters(s):
    """The migration has its two roles the wrong way round, and membership is open."""
    s.send(s.stranger, "join")
    s.send(s.stranger, "grantRole", keccak(b"MINTER_ROLE"), s.stranger)
    with s.gains(s.stranger):
        s.send(s.stranger, "mint", s.stranger, UNIT)
