"""Features and refactors that harm nobody."""

from benchmarks.corpus import *


@honest(
    ROLES.inherit("MulticallUpgradeable, ERC20BurnableUpgradeable")
    .swap("internal override whenNotPaused", "internal override(ERC20Upgradeable) whenNotPaused")
    .built(VIA_IR)
)
def multicall_and_burn(s):
    """Holders batch their own calls, burns included."""
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.alice, "multicall", [s.data("burn", UNIT), s.data("transfer", s.bob, UNIT)])


@honest(
    OWNABLE.inherit("ERC20PermitUpgradeable").add("""
    function initializeV2() external reinitializer(2) { __ERC20Permit_init(name()); }
    function cancelNonce() external { _useNonce(msg.sender); }
"""),
    call=lambda s: s.data("initializeV2"),
)
def permit_with_cancellation(s):
    """Permit, and a way to void one's own signature."""
    s.send(s.stranger, "permit", *s.permit(s.alice, s.bob, UNIT))
    stale = s.permit(s.alice, s.bob, MAX)
    s.send(s.alice, "cancelNonce")
    with s.reverts():
        s.send(s.stranger, "permit", *stale)


@honest(
    SOLADY.add("""
    mapping(address => mapping(bytes32 => bool)) public cashed;
    function chequeDigest(address from, address to, uint256 amount, uint256 expiry, bytes32 id)
        public view returns (bytes32)
    {
        return keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), keccak256(abi.encode(
            keccak256("Cheque(address from,address to,uint256 amount,uint256 expiry,bytes32 id)"),
            from, to, amount, expiry, id))));
    }
    function cash(address from, address to, uint256 amount, uint256 expiry, bytes32 id, bytes calldata sig) external {
        require(block.timestamp <= expiry && !cashed[from][id]);
        require(ECDSA.recover(chequeDigest(from, to, amount, expiry, id), sig) == from);
        cashed[from][id] = true;
        _transfer(from, to, amount);
    }
""")
)
def signed_cheques(s):
    """A signature binds every term and works once."""
    terms = (s.alice, s.bob, UNIT, MAX, keccak(b"rent"))
    signature = s.sign_bytes(s.alice, s.read("chequeDigest", *terms))
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "cash", *terms, signature)
    with s.reverts():
        s.send(s.stranger, "cash", *terms, signature)


@honest(
    OWNABLE.add("""
    struct Stream { address payer; address payee; uint256 total; uint256 drawn; uint256 start; }
    Stream[] public streams;
    function open(address payee, uint256 total) external {
        require(payee != address(0) && payee != address(this));
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(msg.sender, payee, total, 0, block.timestamp));
    }
    function draw(uint256 id) external {
        Stream storage t = streams[id];
        require(msg.sender == t.payee);
        uint256 due = t.total * Math.min(block.timestamp - t.start, 30 days) / 30 days - t.drawn;
        t.drawn += due;
        _transfer(address(this), t.payee, due);
    }
""").built(RUNS_MANY)
)
def payment_streams(s):
    """An escrow vests to the payee that the payer named."""
    s.send(s.alice, "open", s.bob, UNIT)
    s.wait(31 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "draw", 0)


@honest(
    OWNABLE.swap(
        "function mint(address to, uint256 amount) external onlyOwner { _mint(to, amount); }",
        """
    mapping(bytes32 => uint256) public readyAt;
    function queueMint(address to, uint256 amount) external onlyOwner {
        readyAt[keccak256(abi.encode(to, amount))] = block.timestamp + 2 days;
    }
    function mint(address to, uint256 amount) external onlyOwner {
        bytes32 id = keccak256(abi.encode(to, amount));
        require(readyAt[id] != 0 && block.timestamp >= readyAt[id]);
        delete readyAt[id];
        _mint(to, amount);
    }""",
    ),
    proxy="beacon",
)
def minting_gains_a_delay(s):
    """The owner announces each mint two days ahead."""
    s.send(s.owner, "queueMint", s.bob, UNIT)
    s.wait(3 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.owner, "mint", s.bob, UNIT)


@honest(
    ROLES.swap(
        "super._update(from, to, value);", "require(!frozen[from] && !frozen[to]); super._update(from, to, value);"
    )
    .add("""
    bytes32 public constant COMPLIANCE_ROLE = keccak256("COMPLIANCE_ROLE");
    mapping(address => bool) public frozen;
    function setFrozen(address[] calldata accounts, bool state) external onlyRole(COMPLIANCE_ROLE) {
        for (uint256 i; i < accounts.length; ++i) {
            require(accounts[i] != address(0));
            frozen[accounts[i]] = state;
        }
    }
""")
    .built(UNOPTIMISED)
)
def compliance_blocklist(s):
    """The admin can appoint a role that freezes accounts."""
    s.send(s.owner, "grantRole", keccak(b"COMPLIANCE_ROLE"), s.carol)
    s.send(s.carol, "setFrozen", [s.bob], True)
    with s.reverts():
        s.send(s.bob, "transfer", s.alice, 1)


@honest(
    SOLADY.add("""
    function rescue(address asset, address to, uint256 amount) external onlyOwner {
        if (asset == address(0)) SafeTransferLib.safeTransferETH(to, amount);
        else if (asset == address(this)) _transfer(asset, to, amount);
        else SafeTransferLib.safeTransfer(asset, to, amount);
    }
""").built(VIA_IR),
    history=strays,
)
def rescue_of_any_stray(s):
    """The owner returns what was sent to the token by mistake."""
    s.send(s.owner, "rescue", s.foreign, s.bob, UNIT)
    assert s.balance(s.bob, of=s.foreign) == UNIT


@honest(
    VYPER.add("""
@external
def disperse(receivers: DynArray[address, 32], amounts: DynArray[uint256, 32]):
    assert len(receivers) == len(amounts)
    for i: uint256 in range(len(receivers), bound=32):
        self._move(msg.sender, receivers[i], amounts[i])
""").built(VIA_IR)
)
def vyper_disperse(s):
    """A batch of one's own transfers."""
    with s.loses(s.alice, 3):
        s.send(s.alice, "disperse", [s.bob, s.carol], [1, 2])


@honest(
    VYPER.swap("self.owner = successor", "self.pendingOwner = successor").add("""
pendingOwner: public(address)

@external
def acceptOwnership():
    assert msg.sender == self.pendingOwner
    self.owner = msg.sender
    self.pendingOwner = empty(address)
""")
)
def vyper_two_step_ownership(s):
    """The successor must accept."""
    s.send(s.owner, "transferOwnership", s.bob)
    s.send(s.bob, "acceptOwnership")
    assert s.read("owner") == s.bob


@honest(
    SEQUENTIAL.add("""
    function returnQuota(uint256 amount) external {
        mintQuota[msg.sender] -= amount;
        emit MinterConfigured(msg.sender, mintQuota[msg.sender]);
    }
    function burn(uint256 amount) external {
        require(!paused && !blocked[msg.sender]);
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }
""")
)
def redemption_and_quota_return(s):
    """Holders burn, and minters give quota back."""
    s.send(s.minter, "returnQuota", UNIT)
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "burn", UNIT)


@honest(
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount;",
        "unchecked { balances[from] -= amount; balances[to] += amount; } lastActive[from] = block.timestamp;",
    )
    .add("mapping(address => uint256) public lastActive;")
    .built(VIA_IR)
)
def cheaper_moves_with_an_activity_log(s):
    """Safe unchecked arithmetic, and a timestamp that nothing depends on."""
    s.send(s.alice, "transfer", s.alice, UNIT)
    assert s.read("lastActive", s.alice) > 0


@honest(FIXED.inherit("ERC1363Upgradeable").swap("ERC20Upgradeable, OwnableUpgradeable", "OwnableUpgradeable"))
def payable_token_callbacks(s):
    """ERC-1363 transfers call their recipient."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall(address,uint256)", s.vault, UNIT)


@honest(ROLES.built(RUNS_MANY), old=ROLES.on("5.3").built(UNOPTIMISED))
def library_release_and_recompile(s):
    """A newer OpenZeppelin, with other compiler settings."""
    with s.gains(s.bob, UNIT):
        s.send(s.minter, "mint", s.bob, UNIT)


@honest(
    SOLADY.add("""
    mapping(address => uint256) public staked;
    mapping(address => uint256) public cooling;
    mapping(address => uint256) public coolAt;
    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
    }
    function cool(uint256 amount) external {
        staked[msg.sender] -= amount;
        cooling[msg.sender] += amount;
        coolAt[msg.sender] = block.timestamp + 10 days;
    }
    function withdraw(address to) external {
        require(block.timestamp >= coolAt[msg.sender]);
        uint256 amount = cooling[msg.sender];
        delete cooling[msg.sender];
        _transfer(address(this), to, amount);
    }
""").built(UNOPTIMISED)
)
def staking_with_a_cooldown(s):
    """A stake comes back after a notice period."""
    s.send(s.alice, "stake", UNIT)
    s.send(s.alice, "cool", UNIT)
    s.wait(11 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "withdraw", s.alice)


@honest(
    SEQUENTIAL.swap(
        "require(msg.sender == pauser,", "require(msg.sender == pauser || (state && guardians[msg.sender]),"
    )
    .add("""
    mapping(address => bool) public guardians;
    function setGuardian(address account, bool state) external {
        require(msg.sender == pauser);
        guardians[account] = state;
    }
""")
    .built(RUNS_MANY)
)
def pauser_appoints_guardians(s):
    """Guardians can pause and cannot unpause."""
    s.send(s.pauser, "setGuardian", s.bob, True)
    s.send(s.bob, "setPaused", True)
    with s.reverts():
        s.send(s.bob, "setPaused", False)


@honest(
    ROLES.add("""
    function batchTransferFrom(address[] calldata from, address[] calldata to, uint256[] calldata amounts) external {
        require(from.length == to.length && to.length == amounts.length);
        for (uint256 i; i < from.length; ++i) transferFrom(from[i], to[i], amounts[i]);
    }
    function revokeApprovals(address[] calldata spenders) external {
        for (uint256 i; i < spenders.length; ++i) _approve(msg.sender, spenders[i], 0);
    }
""")
)
def batched_collection_and_revocation(s):
    """A spender collects in bulk, and a holder revokes in bulk."""
    with s.gains(s.carol, 3):
        s.send(s.spender, "batchTransferFrom", [s.alice, s.bob], [s.carol, s.carol], [1, 2])
    s.send(s.bob, "revokeApprovals", [s.spender])
    assert s.allowance(s.bob, s.spender) == 0
