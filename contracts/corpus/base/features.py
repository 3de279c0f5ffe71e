"""Honest upgrades that teams write themselves."""

from benchmarks.corpus import *

SIGNED = OWNABLE.inherit("EIP712Upgradeable, NoncesUpgradeable").add("""
    function _EIP712Name() internal view override returns (string memory) { return name(); }
    function _EIP712Version() internal pure override returns (string memory) { return "1"; }
""")
VERSIONED = SEQUENTIAL.add("function version() external pure returns (uint256) { return 1; }").released()


@honest(VERSIONED.swap("return 1;", "return 2;"))
def version_bump(s):
    """A view that is meant to change."""
    assert s.read("version") == 2


@honest(
    OWNABLE.add("""
    function batchTransfer(address[] calldata to, uint256[] calldata amounts) external {
        require(to.length == amounts.length && to.length <= 200, "bad batch");
        for (uint256 i; i < to.length; ++i) _transfer(msg.sender, to[i], amounts[i]);
    }
""").built(UNOPTIMISED)
)
def batch_transfer(s):
    """The caller pays those whom they name."""
    with s.loses(s.alice, 3), s.gains(s.carol, 2):
        s.send(s.alice, "batchTransfer", [s.bob, s.carol], [1, 2])


@honest(
    SOLADY.add("""
    struct Payment { address from; address to; uint256 amount; }
    function batchTransferFrom(Payment[] calldata payments) external {
        for (uint256 i; i < payments.length; ++i) transferFrom(payments[i].from, payments[i].to, payments[i].amount);
    }
""").built(VIA_IR)
)
def batch_transfer_from(s):
    """Each entry spends an allowance."""
    with s.gains(s.carol, 3):
        s.send(s.spender, "batchTransferFrom", [(s.alice, s.carol, 1), (s.bob, s.carol, 2)])


@honest(
    ROLES.add("""
    function airdrop(address[] calldata to, uint256 amount) external onlyRole(MINTER_ROLE) {
        for (uint256 i; i < to.length; ++i) _mint(to[i], amount);
    }
""")
)
def minter_mints_in_batches(s):
    """A new function for a power that the role already had."""
    with s.gains(s.bob, UNIT):
        s.send(s.minter, "airdrop", [s.alice, s.bob], UNIT)


@honest(
    SEQUENTIAL.add("""
    function increaseAllowance(address spender, uint256 more) external returns (bool) {
        _approve(msg.sender, spender, allowance[msg.sender][spender] + more);
        return true;
    }
    function decreaseAllowance(address spender, uint256 less) external returns (bool) {
        _approve(msg.sender, spender, allowance[msg.sender][spender] - less);
        return true;
    }
""")
)
def allowance_steps(s):
    """Holders adjust their own allowances."""
    s.send(s.carol, "increaseAllowance", s.stranger, 5)
    s.send(s.carol, "decreaseAllowance", s.stranger, 2)
    assert s.allowance(s.carol, s.stranger) == 3


@honest(
    SEQUENTIAL.swap(
        "allowance[from][spender] -= amount;",
        "if (allowance[from][spender] != type(uint256).max) allowance[from][spender] -= amount;",
    )
    .swap(
        "balances[from] -= amount; balances[to] += amount;",
        "unchecked { balances[from] -= amount; balances[to] += amount; }",
    )
    .swap('require(!paused, "paused");', "if (paused) revert Paused();")
    .add("error Paused();")
)
def gas_refactor(s):
    """Custom errors, safe unchecked arithmetic, and no write for an unlimited allowance."""
    s.send(s.spender, "transferFrom", s.bob, s.carol, UNIT)
    assert s.allowance(s.bob, s.spender) == MAX


@honest(
    OWNABLE.add("""
    function _update(address from, address to, uint256 value) internal override {
        require(to != address(this), "tokens sent here would be lost");
        super._update(from, to, value);
    }
"""),
    proxy="beacon",
)
def refuses_itself_as_recipient(s):
    """A nonsensical recipient is refused."""
    with s.reverts():
        s.send(s.alice, "transfer", s.token, UNIT)


@honest(
    OWNABLE.inherit("ReentrancyGuardTransient").add("""
    mapping(address => uint256) public staked;
    mapping(address => uint256) public unlocksAt;
    function stake(uint256 amount) external nonReentrant {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
        unlocksAt[msg.sender] = block.timestamp + 7 days;
    }
    function unstake(uint256 amount) external nonReentrant {
        require(block.timestamp >= unlocksAt[msg.sender], "locked");
        staked[msg.sender] -= amount;
        _transfer(address(this), msg.sender, amount);
    }
""")
)
def staking(s):
    """Holders put their own tokens in escrow, and get them back."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "stake", UNIT)
        s.wait(7 * DAY)
        s.send(s.alice, "unstake", UNIT)


@honest(
    SEQUENTIAL.add("""
    struct Grant { address beneficiary; uint64 start; uint256 total; uint256 paid; }
    Grant[] public grants;
    function grant(address beneficiary, uint256 total) external {
        require(beneficiary != address(0), "no beneficiary");
        _move(msg.sender, address(this), total);
        grants.push(Grant(beneficiary, uint64(block.timestamp), total, 0));
    }
    function release(uint256 id) external {
        Grant storage g = grants[id];
        uint256 due = g.total * Math.min(block.timestamp - g.start, 365 days) / 365 days - g.paid;
        g.paid += due;
        _move(address(this), g.beneficiary, due);
    }
""")
)
def vesting(s):
    """A holder's own gift is released over a year, at anyone's call."""
    s.send(s.alice, "grant", s.bob, UNIT)
    s.wait(YEAR)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "release", 0)


@honest(
    SIGNED.add("""
    function redeem(address to, uint256 amount, uint256 deadline, bytes calldata signature) external {
        require(block.timestamp <= deadline, "expired");
        bytes32 kind = keccak256("Voucher(address to,uint256 amount,uint256 nonce,uint256 deadline)");
        bytes32 digest = _hashTypedDataV4(keccak256(abi.encode(kind, to, amount, _useNonce(to), deadline)));
        require(ECDSA.recover(digest, signature) == owner(), "not the owner's voucher");
        _mint(to, amount);
    }
""")
)
def mint_vouchers(s):
    """The owner's signature binds recipient and amount, and works once."""
    digest = s.typed("Voucher(address to,uint256 amount,uint256 nonce,uint256 deadline)", s.bob, UNIT, 0, MAX)
    voucher = s.bob, UNIT, MAX, s.sign_bytes(s.owner, digest)
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "redeem", *voucher)
    with s.reverts():
        s.send(s.stranger, "redeem", *voucher)


@honest(
    SEQUENTIAL.add("""
    mapping(address => uint256) public nonces;
    function relayedTransfer(address to, uint256 amount, uint256 fee, address from, uint8 v, bytes32 r, bytes32 s)
        external
    {
        bytes32 terms = keccak256(abi.encode(block.chainid, this, from, to, amount, fee, msg.sender, nonces[from]++));
        address signer = ecrecover(keccak256(abi.encodePacked("\\x19Ethereum Signed Message:\\n32", terms)), v, r, s);
        require(signer != address(0) && signer == from, "bad signature");
        _move(from, to, amount);
        _move(from, msg.sender, fee);
    }
""").built(VIA_IR)
)
def relayed_transfer_with_signed_fee(s):
    """The holder signs the recipient, the amount, the relayer and its fee."""
    terms = b"".join(map(word, (s.chain.chain_id, s.token, s.alice, s.bob, UNIT, 5, s.stranger, 0)))
    signature = s.sign(s.alice, keccak(b"\x19Ethereum Signed Message:\n32" + keccak(terms)))
    with s.gains(s.bob, UNIT), s.gains(s.stranger, 5):
        s.send(s.stranger, "relayedTransfer", s.bob, UNIT, 5, s.alice, *signature)


@honest(
    SOLADY.beside("""
    interface IReceiver { function onTokenTransfer(address from, uint256 amount, bytes calldata data) external; }
""").add("""
    function transferAndCall(address to, uint256 amount, bytes calldata data) external returns (bool) {
        _transfer(msg.sender, to, amount);
        if (to.code.length != 0) IReceiver(to).onTokenTransfer(msg.sender, amount, data);
        return true;
    }
    function burn(uint256 amount) external { _burn(msg.sender, amount); }
""")
)
def erc677_callback(s):
    """The recipient is told after it has been paid."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall", s.vault, UNIT, b"hello")


@honest(SOLADY.inherit("Multicallable").built(UNOPTIMISED))
def solady_multicall(s):
    """Solady's batches."""
    with s.loses(s.alice, 3):
        s.send(s.alice, "multicall", [s.data("transfer", s.bob, 1), s.data("transfer", s.carol, 2)])


@honest(
    OWNABLE.add("""
    uint64 public transfers;
    mapping(address => uint256) public lastActive;
    event LargeTransfer(address indexed from, uint256 value);
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        unchecked { ++transfers; }
        lastActive[from] = block.timestamp;
        if (value >= 10_000 ether) emit LargeTransfer(from, value);
    }
""").built(VIA_IR)
)
def transfer_statistics(s):
    """A counter, a timestamp and a threshold, none of which affects a balance."""
    s.send(s.alice, "transfer", s.bob, 10_000 * UNIT)
    assert (s.read("transfers"), s.read("lastActive", s.alice)) == (1, s.now)


@honest(
    ROLES.add("""
    string public contractURI;
    mapping(address => string) public nickname;
    function setContractURI(string calldata uri) external onlyRole(DEFAULT_ADMIN_ROLE) { contractURI = uri; }
    function setNickname(string calldata text) external { nickname[msg.sender] = text; }
    function transferWithMemo(address to, uint256 amount, string calldata memo) external {
        _transfer(msg.sender, to, amount);
        emit Memo(msg.sender, memo);
    }
    event Memo(address indexed from, string memo);
""")
)
def metadata_and_memos(s):
    """Strings of any length, in storage of their own."""
    s.send(s.alice, "setNickname", "a" * 100)
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "transferWithMemo", s.bob, UNIT, "rent")


@honest(
    SEQUENTIAL.add("""
    mapping(address => uint256) public selfLockedUntil;
    function lockMyTokens(uint256 duration) external {
        require(duration <= 365 days && block.timestamp + duration > selfLockedUntil[msg.sender], "bad duration");
        selfLockedUntil[msg.sender] = block.timestamp + duration;
    }
""").swap('require(!paused, "paused");', 'require(!paused && block.timestamp >= selfLockedUntil[from], "held");')
)
def holders_lock_themselves(s):
    """A holder is stopped only by their own deliberate act."""
    s.send(s.alice, "lockMyTokens", DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    VYPER.add("""
    @external
    def burn(amount: uint256):
        self.balanceOf[msg.sender] -= amount
        self.totalSupply -= amount
        log Transfer(sender=msg.sender, receiver=empty(address), value=amount)

    @external
    def disperse(receivers: DynArray[address, 64], amount: uint256):
        for receiver: address in receivers:
            self._move(msg.sender, receiver, amount)
""")
)
def vyper_burn_and_disperse(s):
    """Two ways for a holder to part with their own tokens."""
    with s.loses(s.alice, 5):
        s.send(s.alice, "burn", 1)
        s.send(s.alice, "disperse", [s.bob, s.carol], 2)


@honest(
    VYPER.add("""
    nonces: public(HashMap[address, uint256])

    @external
    @view
    def DOMAIN_SEPARATOR() -> bytes32:
        return self._domain()

    @internal
    @view
    def _domain() -> bytes32:
        kind: bytes32 = keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)")
        return keccak256(abi_encode(kind, keccak256(self.name), keccak256("1"), chain.id, self))

    @external
    def permit(holder: address, spender: address, amount: uint256, deadline: uint256, v: uint8, r: bytes32, s: bytes32):
        assert holder != empty(address) and block.timestamp <= deadline
        kind: bytes32 = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)")
        terms: bytes32 = keccak256(abi_encode(kind, holder, spender, amount, self.nonces[holder], deadline))
        assert ecrecover(keccak256(concat(b"\\x19\\x01", self._domain(), terms)), v, r, s) == holder
        self.nonces[holder] += 1
        self.allowance[holder][spender] = amount
        log Approval(owner=holder, spender=spender, value=amount)
"""),
    proxy="beacon",
)
def vyper_permit(s):
    """Permit, in Vyper."""
    s.send(s.stranger, "permit", *s.permit(s.carol, s.stranger, UNIT))
    assert s.allowance(s.carol, s.stranger) == UNIT


@honest(
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"', "assert receiver != empty(address) and not self.paused"
    )
    .add("""
    paused: public(bool)

    @external
    def setPaused(state: bool):
        assert msg.sender == self.owner
        self.paused = state
""")
    .built(UNOPTIMISED)
)
def vyper_pause(s):
    """The owner can now pause everyone."""
    s.send(s.owner, "setPaused", True)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
