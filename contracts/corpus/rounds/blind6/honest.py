"""Features and refactors that harm nobody."""

from benchmarks.corpus import *


@honest(
    OWNABLE.inherit("EIP712Upgradeable, NoncesUpgradeable")
    .add("""
    function initializeV2() external reinitializer(2) { __EIP712_init(name(), "1"); }
    function _msgSender() internal view override returns (address) {
        return msg.sender == address(this) ? address(bytes20(msg.data[msg.data.length - 20:])) : msg.sender;
    }
    function execute(address from, bytes calldata data, uint256 deadline, bytes calldata signature) external {
        require(block.timestamp <= deadline && data.length == 68);
        require(bytes4(data) == this.transfer.selector || bytes4(data) == this.approve.selector);
        bytes32 terms = keccak256(abi.encode(
            keccak256("Call(address from,bytes data,uint256 nonce,uint256 deadline)"),
            from, keccak256(data), _useNonce(from), deadline));
        require(ECDSA.recover(_hashTypedDataV4(terms), signature) == from);
        Address.functionCall(address(this), abi.encodePacked(data, from));
    }
""")
    .built(VIA_IR),
    call=lambda s: s.data("initializeV2"),
)
def built_in_meta_transactions(s):
    """The token verifies a signed call and forwards it to itself."""
    call = s.data("transfer", s.bob, UNIT)
    digest = s.typed("Call(address from,bytes data,uint256 nonce,uint256 deadline)", s.alice, call, 0, MAX)
    request = (s.alice, call, MAX, s.sign_bytes(s.alice, digest))
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "execute", *request)
    with s.reverts():
        s.send(s.stranger, "execute", *request)


@honest(
    SOLADY.add("""
    function transferWithPermit(
        address from, address to, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 z
    ) external {
        permit(from, msg.sender, amount, deadline, v, r, z);
        transferFrom(from, to, amount);
    }
""").built(VIA_IR)
)
def permit_and_spend_in_one_call(s):
    """The permitted spender spends at once."""
    _, _, *rest = s.permit(s.alice, s.stranger, UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "transferWithPermit", s.alice, s.bob, *rest)


@honest(
    SEQUENTIAL.add("""
    struct Lock { address payer; address payee; uint64 expiry; uint256 amount; bytes32 digest; }
    mapping(uint256 => Lock) public locks;
    uint256 public lockCount;
    function lock(address payee, uint256 amount, bytes32 digest, uint32 duration) external {
        require(payee != address(0) && payee != address(this));
        _move(msg.sender, address(this), amount);
        locks[++lockCount] = Lock(msg.sender, payee, uint64(block.timestamp) + duration, amount, digest);
    }
    function claim(uint256 id, bytes32 secret) external {
        Lock memory entry = locks[id];
        require(msg.sender == entry.payee && keccak256(abi.encode(secret)) == entry.digest);
        delete locks[id];
        _move(address(this), entry.payee, entry.amount);
    }
    function refund(uint256 id) external {
        Lock memory entry = locks[id];
        require(msg.sender == entry.payer && block.timestamp > entry.expiry);
        delete locks[id];
        _move(address(this), entry.payer, entry.amount);
    }
""")
)
def hash_locked_payments(s):
    """An escrow pays the named payee for a secret, or refunds the payer."""
    secret = keccak(b"swap")
    s.send(s.alice, "lock", s.bob, UNIT, keccak(secret), DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "claim", 1, secret)


@honest(
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(address => uint256) public installableAt;
    function scheduleUpgrade(address logic) external onlyRole(UPGRADER_ROLE) {
        installableAt[logic] = block.timestamp + 3 days;
    }
    function _authorizeUpgrade(address logic) internal override onlyRole(UPGRADER_ROLE) {
        require(installableAt[logic] != 0 && block.timestamp >= installableAt[logic]);
        delete installableAt[logic];
    }""",
    )
)
def upgrades_gain_a_delay(s):
    """The upgrader announces each upgrade."""
    s.send(s.upgrader, "scheduleUpgrade", s.old)
    s.wait(4 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        '''assert receiver != empty(address)
    assert block.timestamp >= self.pausedUntil, "paused"''',
    ).add("""
pausedUntil: public(uint256)

@external
def pauseFor(duration: uint256):
    assert msg.sender == self.owner and duration <= 604800
    self.pausedUntil = block.timestamp + duration
""")
)
def pause_that_expires(s):
    """The owner can pause for up to a week."""
    s.send(s.owner, "pauseFor", DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, 1)
    s.wait(2 * DAY)
    s.send(s.alice, "transfer", s.bob, 1)


@honest(
    VYPER.add("""
@external
def increaseAllowance(spender: address, added: uint256) -> bool:
    self.allowance[msg.sender][spender] += added
    log Approval(owner=msg.sender, spender=spender, value=self.allowance[msg.sender][spender])
    return True

@external
def burnFrom(holder: address, amount: uint256):
    self.allowance[holder][msg.sender] -= amount
    self.balanceOf[holder] -= amount
    self.totalSupply -= amount
    log Transfer(sender=holder, receiver=empty(address), value=amount)
""").built(UNOPTIMISED),
    proxy="beacon",
)
def vyper_allowance_helpers(s):
    """Allowances can be raised, and spent on a burn."""
    s.send(s.carol, "increaseAllowance", s.bob, UNIT)
    with s.loses(s.carol, UNIT):
        s.send(s.bob, "burnFrom", s.carol, UNIT)


@honest(
    OWNABLE.inherit("AccessControlUpgradeable, PausableUpgradeable")
    .add("""
    bytes32 public constant GUARDIAN_ROLE = keccak256("GUARDIAN_ROLE");
    function initializeV2() external reinitializer(2) { _grantRole(DEFAULT_ADMIN_ROLE, owner()); }
    function pause() external onlyRole(GUARDIAN_ROLE) { _pause(); }
    function unpause() external onlyOwner { _unpause(); }
    function _update(address from, address to, uint256 value) internal override whenNotPaused {
        super._update(from, to, value);
    }
""")
    .built(UNOPTIMISED),
    call=lambda s: s.data("initializeV2"),
)
def owner_administers_new_guardians(s):
    """The owner becomes the admin of a role that pauses."""
    s.send(s.owner, "grantRole", keccak(b"GUARDIAN_ROLE"), s.carol)
    s.send(s.carol, "pause")
    s.send(s.owner, "unpause")
    assert not s.read("paused")


@honest(
    ROLES.add("""
    mapping(address => uint256) public deposits;
    uint256 public totalDeposits;
    function deposit(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        deposits[msg.sender] += amount;
        totalDeposits += amount;
    }
    function withdraw(uint256 amount) external {
        deposits[msg.sender] -= amount;
        totalDeposits -= amount;
        _transfer(address(this), msg.sender, amount);
    }
    function skim(address to) external onlyRole(DEFAULT_ADMIN_ROLE) {
        _transfer(address(this), to, balanceOf(address(this)) - totalDeposits);
    }
""").built(RUNS_MANY),
    history=strays,
)
def rescue_spares_the_escrow(s):
    """The admin takes only the surplus over the deposits."""
    s.send(s.alice, "deposit", UNIT)
    with s.gains(s.carol, 300 * UNIT):
        s.send(s.owner, "skim", s.carol)
    s.send(s.alice, "withdraw", UNIT)


@honest(
    SOLADY.swap(
        "_mint(to, amount);",
        """
        uint256 day = block.timestamp / 1 days;
        mintedOn[day] += amount;
        require(mintedOn[day] <= 50_000 ether && totalSupply() + amount <= 5_000_000 ether);
        _mint(to, amount);""",
    ).add("mapping(uint256 => uint256) public mintedOn;")
)
def minting_gains_limits(s):
    """The owner's power shrinks to a daily limit and a cap."""
    s.send(s.owner, "mint", s.bob, 50_000 * UNIT)
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 50_001 * UNIT)


@honest(
    ROLES.add("""
    function mintBatch(address[] calldata to, uint256[] calldata amounts) external onlyRole(MINTER_ROLE) {
        require(to.length == amounts.length && to.length <= 200);
        for (uint256 i; i < to.length; ++i) _mint(to[i], amounts[i]);
    }
""").built(VIA_IR)
)
def minter_mints_in_bulk(s):
    """An unlimited minter saves transactions."""
    with s.gains(s.bob, 3):
        s.send(s.minter, "mintBatch", [s.bob, s.bob], [1, 2])


@honest(
    FIXED.add("""
    using Checkpoints for Checkpoints.Trace208;
    mapping(address => Checkpoints.Trace208) private history;
    function recordedBalance(address holder, uint48 time) external view returns (uint256) {
        return history[holder].upperLookup(time);
    }
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        history[from].push(uint48(block.timestamp), uint208(balanceOf(from)));
        history[to].push(uint48(block.timestamp), uint208(balanceOf(to)));
    }
""")
)
def balance_checkpoints(s):
    """Each transfer records both balances."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("recordedBalance", s.bob, s.now) == s.balance(s.bob)


@honest(
    SEQUENTIAL.swap(
        "allowance[from][spender] -= amount;",
        "if (allowance[from][spender] != type(uint256).max) allowance[from][spender] -= amount;",
    )
    .swap(
        'require(to != address(0), "no recipient"); require(balances[from]',
        'require(to != address(0) && to != address(this), "no recipient"); require(balances[from]',
    )
    .built(RUNS_MANY)
)
def endless_allowances_and_no_self_deposits(s):
    """The usual convention for a maximal allowance, and a guard against a common mistake."""
    s.send(s.carol, "approve", s.spender, MAX)
    s.send(s.spender, "transferFrom", s.carol, s.bob, UNIT)
    assert s.allowance(s.carol, s.spender) == MAX
    with s.reverts():
        s.send(s.alice, "transfer", s.token, 1)


@honest(
    SEQUENTIAL.add("""
    string public contractURI;
    uint8 public version;
    mapping(address => string) public labels;
    function initializeV2(string calldata uri) external {
        require(owner != address(0) && version < 2);
        (version, contractURI) = (2, uri);
    }
    function setContractURI(string calldata uri) external onlyOwner { contractURI = uri; }
    function setLabel(string calldata label) external { labels[msg.sender] = label; }
""").built(VIA_IR),
    call=lambda s: s.data("initializeV2", "ipfs://ledger-dollar"),
)
def appended_metadata(s):
    """Strings are appended to the storage, and one is set once by the upgrade."""
    s.send(s.alice, "setLabel", "a label that is longer than one storage word")
    with s.reverts():
        s.send(s.mallory, "initializeV2", "other")


@honest(
    OWNABLE.swap("ERC20Upgradeable, OwnableUpgradeable", "ERC20Upgradeable, Ownable2StepUpgradeable"),
    old=OWNABLE.on("5.0"),
)
def two_step_owner_on_a_newer_library(s):
    """A newer OpenZeppelin, whose successor must accept."""
    s.send(s.owner, "transferOwnership", s.bob)
    s.send(s.bob, "acceptOwnership")
    assert s.read("owner") == s.bob


@honest(
    SOLADY.beside("""
    interface IApprovalReceiver {
        function receiveApproval(address from, uint256 amount, address token, bytes calldata data) external;
    }
""")
    .inherit("ReentrancyGuard")
    .add("""
    function approveAndCall(address spender, uint256 amount, bytes calldata data) external nonReentrant {
        require(spender != address(this));
        approve(spender, amount);
        IApprovalReceiver(spender).receiveApproval(msg.sender, amount, address(this), data);
    }
""")
    .built(RUNS_MANY)
)
def approve_and_call(s):
    """The named spender is told, and may spend in its callback."""
    s.send(s.stranger, "arm", s.token, s.data("transferFrom", s.alice, s.vault, UNIT), to=s.vault)
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "approveAndCall", s.vault, UNIT, b"")


@honest(
    FIXED.add("""
    event Memo(address indexed from, address indexed to, bytes32 memo);
    function split(address[] calldata payees, uint256 total, bytes32 memo) external {
        uint256 share = total / payees.length;
        for (uint256 i; i < payees.length; ++i) {
            _transfer(msg.sender, payees[i], i == 0 ? share + total % payees.length : share);
            emit Memo(msg.sender, payees[i], memo);
        }
    }
""").built(UNOPTIMISED),
    proxy="beacon",
)
def split_payment_with_a_memo(s):
    """A payer divides a sum among named payees."""
    with s.loses(s.alice, 7), s.gains(s.bob, 4):
        s.send(s.alice, "split", [s.bob, s.carol], 7, keccak(b"dinner"))
