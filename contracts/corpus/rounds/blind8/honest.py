from benchmarks.corpus import *


@honest(ROLES.inherit("MulticallUpgradeable").built(VIA_IR))
def multicall(s):
    """Calls can be batched."""
    with s.gains(s.bob, 2):
        s.send(s.alice, "multicall", [s.data("transfer", s.bob, 1)] * 2)


@honest(
    OWNABLE.inherit("ERC20PermitUpgradeable, ERC20BurnableUpgradeable").add(
        'function initializeV2() external reinitializer(2) { __ERC20Permit_init("Harbour"); }'
    ),
    call=lambda s: s.data("initializeV2"),
)
def permit_and_burn(s):
    """A permit pays for a burn."""
    s.send(s.bob, "permit", *s.permit(s.alice, s.bob, UNIT))
    with s.loses(s.alice, UNIT):
        s.send(s.bob, "burnFrom", s.alice, UNIT)


@honest(
    SOLADY.add("""
    function collect(address[] calldata from, uint256 each) external {
        for (uint256 i; i < from.length; ++i) transferFrom(from[i], msg.sender, each);
    }""")
)
def collect(s):
    """A spender pulls from several payers."""
    with s.gains(s.spender, 2):
        s.send(s.spender, "collect", [s.alice, s.bob], 1)


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public held;
    mapping(address => uint256) public due;
    function lock(uint256 n) external { _transfer(msg.sender, address(this), n); held[msg.sender] += n; \
due[msg.sender] = block.timestamp + 30 days; }
    function unlock() external { require(block.timestamp >= due[msg.sender]); uint256 n = held[msg.sender]; \
delete held[msg.sender]; _transfer(address(this), msg.sender, n); }""").built(UNOPTIMISED)
)
def term_deposit(s):
    """Holders lock their own tokens for a month."""
    s.send(s.alice, "lock", UNIT)
    s.wait(31 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unlock")


@honest(
    VYPER.add("""
@external
def burnFrom(holder: address, amount: uint256):
    self.allowance[holder][msg.sender] -= amount
    self.balanceOf[holder] -= amount
    self.totalSupply -= amount
    log Transfer(sender=holder, receiver=empty(address), value=amount)
""").built(VIA_IR)
)
def vyper_burn_from(s):
    """A spender burns within an allowance."""
    with s.loses(s.alice, UNIT):
        s.send(s.spender, "burnFrom", s.alice, UNIT)


@honest(
    VYPER.swap(
        "self._mint(receiver, amount)", "assert self.totalSupply + amount <= 10**25\n    self._mint(receiver, amount)"
    )
)
def vyper_cap(s):
    """Minting gains a cap."""
    s.send(s.owner, "mint", s.bob, UNIT)
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 10**25)


@honest(
    SEQUENTIAL.add(
        "function blockMany(address[] calldata who, bool state) external onlyOwner { for (uint256 i; "
        "i < who.length; ++i) { blocked[who[i]] = state; emit Blocked(who[i], state); } }"
    ).built(VIA_IR)
)
def batch_blocklist(s):
    """The owner blocks in bulk."""
    s.send(s.owner, "blockMany", [s.bob, s.carol], True)
    assert s.read("blocked", s.carol)


@honest(
    SEQUENTIAL.add(
        "function raiseQuota(address who, uint256 n) external onlyOwner { mintQuota[who] += n; "
        "emit MinterConfigured(who, mintQuota[who]); } function dropQuota() external { delete mintQuota[msg.sender]; }"
    )
)
def quota_tools(s):
    """Quotas can be raised by the owner and given up."""
    s.send(s.owner, "raiseQuota", s.minter, 1)
    s.send(s.minter, "dropQuota")
    assert s.read("mintQuota", s.minter) == 0


@honest(
    ROLES.add(
        "function rescue(IERC20 asset, address to, uint256 n) external onlyRole(DEFAULT_ADMIN_ROLE) { "
        "SafeERC20.safeTransfer(asset, to, n); }"
    ),
    history=strays,
)
def rescue(s):
    """The admin returns stray tokens."""
    s.send(s.owner, "rescue", s.foreign, s.bob, UNIT)
    assert s.balance(s.bob, of=s.foreign) == UNIT


@honest(
    SOLADY.add("""
    mapping(address => mapping(bytes32 => bool)) used;
    function payBySig(address from, address to, uint256 n, bytes32 salt, uint8 v, bytes32 r, bytes32 q) external {
        require(from != address(0) && !used[from][salt]);
        require(ecrecover(keccak256(abi.encode(block.chainid, address(this), from, to, n, salt)), v, r, q) == from);
        used[from][salt] = true;
        _transfer(from, to, n);
    }""").built(RUNS_MANY)
)
def signed_payment(s):
    """A signed payment works once."""
    terms = [s.alice, s.bob, UNIT, keccak(b"a")]
    types = ["uint256", "address", "address", "address", "uint256", "bytes32"]
    signature = s.sign(s.alice, keccak(encode(types, [s.chain.chain_id, s.token, *terms])))
    s.send(s.carol, "payBySig", *terms, *signature)
    with s.reverts():
        s.send(s.bob, "payBySig", *terms, *signature)


@honest(
    ROLES.add(
        "function airdrop(address[] calldata to, uint256 n) external { for (uint256 i; i < to.length; "
        "++i) _transfer(msg.sender, to[i], n); }"
    )
)
def airdrop(s):
    """A holder pays many at once."""
    with s.loses(s.alice, 2):
        s.send(s.alice, "airdrop", [s.bob, s.carol], 1)


@honest(
    FIXED.add(
        "function transferWithMemo(address to, uint256 n, string calldata memo) external { "
        "require(bytes(memo).length <= 64); _transfer(msg.sender, to, n); emit Memo(memo); } event Memo(string text);"
    ),
    proxy="beacon",
)
def memo(s):
    """A transfer carries a reference."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "transferWithMemo", s.bob, UNIT, "rent")


@honest(
    SEQUENTIAL.add("""
    address public nextOwner;
    address internal proposer;
    function propose(address next) external onlyOwner { (nextOwner, proposer) = (next, owner); }
    function acceptOwnership() external { require(msg.sender == nextOwner && proposer == owner); \
emit OwnershipTransferred(owner, msg.sender); owner = msg.sender; delete nextOwner; }""").built(UNOPTIMISED)
)
def two_step_owner(s):
    """Ownership can move in two steps."""
    s.send(s.owner, "propose", s.bob)
    s.send(s.bob, "acceptOwnership")
    assert s.read("owner") == s.bob


@honest(
    SOLADY.add(
        "function replaceAllowance(address who, uint256 was, uint256 next) external { "
        "require(allowance(msg.sender, who) == was); _approve(msg.sender, who, next); }"
    ).built(VIA_IR)
)
def compare_and_approve(s):
    """An approval names the allowance that it replaces."""
    s.send(s.alice, "replaceAllowance", s.spender, 1000 * UNIT, 5)
    assert s.allowance(s.alice, s.spender) == 5
