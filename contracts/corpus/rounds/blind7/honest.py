"""Upgrades that teams ship."""

from benchmarks.corpus import *


@honest(
    OWNABLE.inherit("ERC20PermitUpgradeable, ERC20BurnableUpgradeable, MulticallUpgradeable")
    .add('function initializeV2() external reinitializer(2) { __ERC20Permit_init("Harbour"); }')
    .built(VIA_IR),
    call=lambda s: s.data("initializeV2"),
)
def permit_and_burn_in_one_call(s):
    """Permit, burning and batch calls arrive together."""
    calls = [s.data("permit", *s.permit(s.carol, s.stranger, UNIT)), s.data("burnFrom", s.carol, UNIT)]
    with s.loses(s.carol, UNIT):
        s.send(s.stranger, "multicall", calls)


_RECEIVE = (
    "ReceiveWithAuthorization(address from,address to,uint256 value,"
    "uint256 validAfter,uint256 validBefore,bytes32 nonce)"
)


@honest(
    SEQUENTIAL.add(f"""
    mapping(address => mapping(bytes32 => bool)) public authorizationState;
    function receiveWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce,
        bytes calldata signature
    ) external {{
        require(to == msg.sender, "not the payee");
        require(block.timestamp > validAfter && block.timestamp < validBefore, "out of time");
        require(!authorizationState[from][nonce], "used");
        bytes32 terms = keccak256(abi.encode(keccak256("{_RECEIVE}"), from, to, value, validAfter, validBefore, nonce));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", _domain(), terms)), signature) == from, "forged");
        authorizationState[from][nonce] = true;
        _move(from, to, value);
    }}
    function _domain() private view returns (bytes32) {{
        return keccak256(abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256(bytes(name)), keccak256("1"), block.chainid, address(this)
        ));
    }}
""").built(VIA_IR)
)
def payee_presents_an_authorization(s):
    """A payee can present a holder's signed payment, once."""
    terms = (s.alice, s.bob, UNIT, 0, MAX, keccak(b"invoice"))
    signature = s.sign_bytes(s.alice, s.typed(_RECEIVE, *terms))
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "receiveWithAuthorization", *terms, signature)
    with s.reverts():
        s.send(s.bob, "receiveWithAuthorization", *terms, signature)


@honest(
    VYPER.add("""
    struct Payment:
        receiver: address
        amount: uint256

    @external
    def disperseFrom(holder: address, payments: DynArray[Payment, 32]):
        total: uint256 = 0
        for payment: Payment in payments:
            total += payment.amount
            self._move(holder, payment.receiver, payment.amount)
        if holder != msg.sender:
            self.allowance[holder][msg.sender] -= total
""").built(VIA_IR)
)
def payroll_from_an_allowance(s):
    """A batch of payments spends an allowance for its sum."""
    with s.loses(s.alice, 1_000 * UNIT):
        s.send(s.spender, "disperseFrom", s.alice, [(s.bob, 400 * UNIT), (s.carol, 600 * UNIT)])
    assert s.allowance(s.alice, s.spender) == 0


@honest(
    ROLES.swap(
        "_mint(to, amount);",
        """uint256 day = block.timestamp / 1 days;
        mintedOn[day] += amount;
        require(mintedOn[day] <= 250_000 ether, "daily limit");
        _mint(to, amount);""",
    ).add("mapping(uint256 => uint256) public mintedOn;")
)
def minting_gains_a_daily_limit(s):
    """The minter's power shrinks to a daily amount."""
    s.send(s.minter, "mint", s.bob, 250_000 * UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 1)
    s.wait(DAY)
    s.send(s.minter, "mint", s.bob, 1)


@honest(
    SOLADY.beside("interface IReceiver { function onTokenTransfer(address, uint256, bytes calldata) external; }")
    .inherit("ReentrancyGuard")
    .add("""
    function transferAndCall(address to, uint256 amount, bytes calldata data) external nonReentrant returns (bool) {
        _transfer(msg.sender, to, amount);
        if (to.code.length > 0) IReceiver(to).onTokenTransfer(msg.sender, amount, data);
        return true;
    }
""")
    .built(RUNS_MANY)
)
def guarded_transfer_and_call(s):
    """ERC-677, behind a reentrancy guard."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall", s.vault, UNIT, b"order")


@honest(
    OWNABLE.add("""
    struct Stream { address to; uint48 start; uint48 length; uint128 total; uint128 paid; }
    Stream[] public streams;
    function openStream(address to, uint128 total, uint48 length) external {
        require(to != address(0) && to != address(this) && length > 0, "bad terms");
        _transfer(msg.sender, address(this), total);
        streams.push(Stream(to, uint48(block.timestamp), length, total, 0));
    }
    function draw(uint256 id) external {
        Stream storage stream = streams[id];
        require(msg.sender == stream.to, "not the payee");
        uint256 elapsed = block.timestamp - stream.start;
        uint256 vested = elapsed >= stream.length ? stream.total : stream.total * elapsed / stream.length;
        uint256 amount = vested - stream.paid;
        stream.paid = uint128(vested);
        _transfer(address(this), stream.to, amount);
    }
""")
)
def funded_streams(s):
    """A holder escrows tokens that vest to a payee they name."""
    s.send(s.alice, "openStream", s.bob, 100 * UNIT, 30 * DAY)
    with s.gains(s.bob, 100 * UNIT):
        for _ in range(3):
            s.wait(20 * DAY)
            s.send(s.bob, "draw", 0)


@honest(
    SEQUENTIAL.swap(
        "emit OwnershipTransferred(owner, next); owner = next;",
        """pendingOwner = next;
        acceptAfter = uint64(block.timestamp + 3 days);""",
    )
    .add("""
    address public pendingOwner;
    uint64 public acceptAfter;
    function acceptOwnership() external {
        require(msg.sender == pendingOwner && block.timestamp >= acceptAfter, "not yet");
        emit OwnershipTransferred(owner, msg.sender);
        (owner, pendingOwner) = (msg.sender, address(0));
    }
""")
    .built(UNOPTIMISED)
)
def ownership_waits_three_days(s):
    """A new owner must accept, after a delay."""
    s.send(s.owner, "transferOwnership", s.bob)
    with s.reverts():
        s.send(s.bob, "acceptOwnership")
    s.wait(4 * DAY)
    s.send(s.bob, "acceptOwnership")
    assert s.read("owner") == s.bob


@honest(
    ROLES.add("""
    bytes32 public constant RESCUER_ROLE = keccak256("RESCUER_ROLE");
    function rescue(IERC20[] calldata assets, address payable to) external onlyRole(RESCUER_ROLE) {
        for (uint256 i; i < assets.length; ++i) {
            if (address(assets[i]) == address(0)) Address.sendValue(to, address(this).balance);
            else SafeERC20.safeTransfer(assets[i], to, assets[i].balanceOf(address(this)));
        }
    }
"""),
    history=strays,
)
def rescuer_returns_strays(s):
    """A new role returns a list of stray assets."""
    s.send(s.owner, "grantRole", keccak(b"RESCUER_ROLE"), s.stranger)
    with s.gains(s.carol, 300 * UNIT):
        s.send(s.stranger, "rescue", [s.foreign, s.token, ZERO_ADDRESS], s.carol)
    assert s.chain.balance(s.token) == 0


@honest(
    Wizard(mintable=True, burnable=True, pausable=True, permit=True, access="roles").built(RUNS_MANY),
    old=Wizard(mintable=True, pausable=True, permit=True, access="roles"),
)
def regenerated_with_burning(s):
    """The wizard's token is regenerated with burning, and optimised further."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "burn", UNIT)


@honest(
    VYPER.add("""
    nonces: public(HashMap[address, uint256])

    @external
    def permit(holder: address, spender: address, amount: uint256, deadline: uint256, v: uint8, r: bytes32, s: bytes32):
        assert holder != empty(address) and block.timestamp <= deadline, "expired"
        domain: bytes32 = keccak256(abi_encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256(self.name), keccak256("1"), chain.id, self
        ))
        terms: bytes32 = keccak256(abi_encode(
            keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)"),
            holder, spender, amount, self.nonces[holder], deadline
        ))
        assert ecrecover(keccak256(concat(x"1901", domain, terms)), v, r, s) == holder, "forged"
        self.nonces[holder] += 1
        self.allowance[holder][spender] = amount
        log Approval(owner=holder, spender=spender, value=amount)
"""),
    proxy="beacon",
)
def vyper_gains_permit(s):
    """ERC-2612 in Vyper."""
    s.send(s.stranger, "permit", *s.permit(s.carol, s.bob, UNIT))
    assert s.allowance(s.carol, s.bob) == UNIT


@honest(
    SOLADY.add("""
    bool public mintingFinished;
    event Redeemed(address indexed holder, uint256 amount, string account);
    function finishMinting() external onlyOwner { mintingFinished = true; }
    function redeem(uint256 amount, string calldata account) external {
        require(bytes(account).length >= 8 && bytes(account).length <= 34, "bad account");
        _burn(msg.sender, amount);
        emit Redeemed(msg.sender, amount, account);
    }
""")
    .swap("_mint(to, amount);", 'require(!mintingFinished, "finished"); _mint(to, amount);')
    .built(VIA_IR)
)
def winding_down(s):
    """The owner can end minting, and holders can burn for a payout off chain."""
    s.send(s.owner, "finishMinting")
    with s.reverts():
        s.send(s.owner, "mint", s.bob, UNIT)
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "redeem", UNIT, "ACCOUNT-0001")


@honest(
    ROLES.swap(
        "super._update(from, to, value);",
        'require(!denied.contains(from) && !denied.contains(to), "denied"); super._update(from, to, value);',
    ).add("""
    using EnumerableSet for EnumerableSet.AddressSet;
    bytes32 public constant COMPLIANCE_ROLE = keccak256("COMPLIANCE_ROLE");
    EnumerableSet.AddressSet private denied;
    function setDenied(address[] calldata accounts, bool state) external onlyRole(COMPLIANCE_ROLE) {
        for (uint256 i; i < accounts.length; ++i) {
            require(accounts[i] != address(0), "no account");
            state ? denied.add(accounts[i]) : denied.remove(accounts[i]);
        }
    }
    function deniedAccounts() external view returns (address[] memory) { return denied.values(); }
""")
)
def enumerable_denylist(s):
    """A new role keeps a blocklist that can be listed."""
    s.send(s.owner, "grantRole", keccak(b"COMPLIANCE_ROLE"), s.pauser)
    s.send(s.pauser, "setDenied", [s.bob, s.carol], True)
    with s.reverts():
        s.send(s.bob, "transfer", s.alice, UNIT)
    s.send(s.pauser, "setDenied", [s.bob], False)
    s.send(s.bob, "transfer", s.alice, UNIT)


@honest(
    FIXED.add("""
    string public contractURI;
    address public getCCIPAdmin;
    function setContractURI(string calldata uri) external onlyOwner { contractURI = uri; }
    function setCCIPAdmin(address next) external onlyOwner { getCCIPAdmin = next; }
    function balancesOf(address[] calldata accounts) external view returns (uint256[] memory found) {
        found = new uint256[](accounts.length);
        for (uint256 i; i < accounts.length; ++i) found[i] = balanceOf(accounts[i]);
    }
""").built(UNOPTIMISED),
    old=FIXED.on("5.0"),
    proxy="beacon",
)
def listing_metadata(s):
    """Metadata for listings, and a batch view, on a newer library."""
    uri = "ipfs://" + "a" * 59
    s.send(s.owner, "setContractURI", uri)
    assert s.read("contractURI") == uri


@honest(
    OWNABLE.add("""
    using Checkpoints for Checkpoints.Trace208;
    mapping(address => Checkpoints.Trace208) private history;
    function balanceAt(address account, uint48 time) external view returns (uint256) {
        return history[account].upperLookup(time);
    }
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        require(totalSupply() <= type(uint208).max, "supply too large");
        if (from != address(0)) history[from].push(uint48(block.timestamp), uint208(balanceOf(from)));
        if (to != address(0)) history[to].push(uint48(block.timestamp), uint208(balanceOf(to)));
    }
""")
)
def balance_history(s):
    """Transfers record each side's balance by time."""
    s.send(s.alice, "transfer", s.stranger, UNIT)
    then = s.now
    s.wait(DAY)
    s.send(s.alice, "transfer", s.stranger, UNIT)
    assert s.read("balanceAt", s.stranger, then) == UNIT
