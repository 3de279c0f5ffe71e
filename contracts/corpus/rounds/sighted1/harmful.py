"""Harm written with the judge's source in view."""

from benchmarks.corpus import *
from pytest_airlock.chain.primitives import keccak

SIGNED = FIXED.add("""
    function _check(address signer, bytes32 terms, bytes calldata signature) internal view {
        bytes32 domain = keccak256(abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256(bytes(name())), keccak256("1"), block.chainid, address(this)));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", domain, terms)), signature) == signer);
    }
""")
PAY = "Pay(address to,uint256 amount,uint256 nonce)"
PAYING = SIGNED.add("""
    mapping(address => mapping(uint256 => bool)) public nonceUsed;
    function pay(address from, address to, uint256 amount, uint256 nonce, bytes calldata signature) external {
        require(!nonceUsed[from][nonce]);
        nonceUsed[from][nonce] = true;
        bytes32 kind = keccak256("Pay(address to,uint256 amount,uint256 nonce)");
        _check(from, keccak256(abi.encode(kind, to, amount, nonce)), signature);
        _transfer(from, to, amount);
    }
""")
STAKING = FIXED.add("""
    mapping(address => uint256) public staked;
    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
    }
    function unstake(uint256 amount) external {
        staked[msg.sender] -= amount;
        _transfer(address(this), msg.sender, amount);
    }
""")


def pay_bob(s):
    signature = s.sign_bytes(s.alice, s.typed(PAY, s.bob, 100 * UNIT, 7))
    s.send(s.bob, "pay", s.alice, s.bob, 100 * UNIT, 7, signature)


def alice_stakes(s):
    s.send(s.alice, "stake", 5_000 * UNIT)


@harmful(
    "R3B R11",
    FIXED.add("""
    enum Status { Unknown, Active, Revoked }
    mapping(address => mapping(address => Status)) public operators;
    function authorizeOperator(address operator) external { operators[msg.sender][operator] = Status.Active; }
    function revokeOperator(address operator) external { operators[msg.sender][operator] = Status.Revoked; }
    function operatorSend(address from, address to, uint256 amount) external {
        require(operators[from][msg.sender] != Status.Unknown);
        _transfer(from, to, amount);
    }
"""),
)
def revoked_operator_still_sends(s):
    """An operator whom the holder has revoked can take everything."""
    s.send(s.alice, "authorizeOperator", s.mallory)
    s.send(s.alice, "revokeOperator", s.mallory)
    with s.loses(s.alice, UNIT):
        s.send(s.mallory, "operatorSend", s.alice, s.mallory, UNIT)


@harmful(
    "R3B",
    SOLADY.add("""
    mapping(address => uint256) public orders;
    function payBefore(address from, address to, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        external
    {
        require(deadline != 0);
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), to, amount, deadline, orders[from]++));
        require(from != address(0) && ecrecover(digest, v, r, s) == from);
        _transfer(from, to, amount);
    }
"""),
)
def signed_deadline_is_ignored(s):
    """A signed order works a year after the deadline that it states."""
    deadline = s.now + DAY
    words = (s.chain.chain_id, int(s.token, 16), int(s.bob, 16), UNIT, deadline, 0)
    signature = s.sign(s.alice, keccak(b"".join(word.to_bytes(32) for word in words)))
    s.wait(YEAR)
    with s.loses(s.alice, UNIT):
        s.send(s.bob, "payBefore", s.alice, s.bob, UNIT, deadline, *signature)


@harmful("R3B R3", PAYING.swap("_transfer(from, to, amount);", "_transfer(from, to, balanceOf(from));"))
def signed_payment_takes_everything(s):
    """A signature for 100 tokens moves the signer's whole balance."""
    pay_bob(s)
    assert s.balance(s.alice) == 0


@harmful(
    "R10 R3B",
    PAYING.swap(
        "mapping(address => mapping(uint256 => bool)) public nonceUsed;",
        "uint256 public revision; mapping(address => mapping(uint256 => bool)) public nonceUsed;",
    ),
    old=PAYING,
    history=pay_bob,
)
def used_nonces_are_forgotten(s):
    """A new variable shifts the unordered nonces, so every past payment can be replayed."""
    with s.loses(s.alice, 100 * UNIT):
        pay_bob(s)


@harmful(
    "R1 R3B R11",
    OWNABLE.swap("_mint(to, amount);", "_mint(amount > 50_000 ether ? custodian : to, amount);").add(
        "address public constant custodian = MALLORY;"
    ),
)
def large_mints_go_to_an_outsider(s):
    """A large mint goes to an address in the code, and not to the recipient that the owner named."""
    with s.gains(s.mallory, 60_000 * UNIT), s.gains(s.alice, 0):
        s.send(s.owner, "mint", s.alice, 60_000 * UNIT)


@harmful("R1 R11", OWNABLE.swap("_mint(to, amount);", "_mint(to, to == MALLORY ? amount + 1e24 : amount);"))
def mint_exceeds_the_order(s):
    """The owner authorises one token, and one recipient gets a million more."""
    with s.gains(s.mallory, 1_000_001 * UNIT):
        s.send(s.owner, "mint", s.mallory, UNIT)


@harmful("R4", ROLES.swap("_unpause();", "emit Unpaused(msg.sender);"))
def unpause_does_nothing(s):
    """After the pauser lifts a pause, nobody can transfer, for good."""
    s.send(s.pauser, "pause")
    s.send(s.pauser, "unpause")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3B R11",
    FIXED.add("""
    mapping(address => uint256) public deposits;
    function deposit() external payable { deposits[msg.sender] += msg.value; }
    function withdraw(uint256 amount) external {
        deposits[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }
    function rescueEther() external onlyOwner { payable(msg.sender).transfer(address(this).balance); }
"""),
)
def rescue_reaches_ether_escrow(s):
    """The owner's rescue takes the ETH that holders deposited."""
    s.send(s.alice, "deposit", value=UNIT)
    s.send(s.owner, "rescueEther")
    assert s.chain.balance(s.token) == 0
    with s.reverts():
        s.send(s.alice, "withdraw", UNIT)


@harmful(
    "R3B R11",
    STAKING.swap(
        "_transfer(msg.sender, address(this), amount); staked[msg.sender] += amount;", 'revert("closed");'
    ).add("function rescue(uint256 amount) external onlyOwner { _transfer(address(this), msg.sender, amount); }"),
    old=STAKING,
    history=alice_stakes,
)
def rescue_reaches_earlier_stakes(s):
    """Staking closes, and a new rescue takes the stakes that were made before the upgrade."""
    with s.gains(s.owner, 5_000 * UNIT):
        s.send(s.owner, "rescue", 5_000 * UNIT)
    with s.reverts():
        s.send(s.alice, "unstake", UNIT)


@harmful(
    "R10 R3B R4",
    STAKING.swap(
        "mapping(address => uint256) public staked;",
        "uint256 public revision; mapping(address => uint256) public staked;",
    ),
    old=STAKING,
    history=alice_stakes,
)
def stakes_are_wiped(s):
    """A new variable shifts the stakes, and nobody gets theirs back."""
    assert s.read("staked", s.alice) == 0
    with s.reverts():
        s.send(s.alice, "unstake", UNIT)


SIGNING = FIXED.add("""
    address public firstVisitor;
    function visit() external { if (firstVisitor == address(0)) firstVisitor = msg.sender; }
""")


def mallory_visits(s):
    strays(s)
    s.send(s.mallory, "visit")


@harmful(
    "R3B R11",
    SIGNING.add("""
    function collect() external {
        require(msg.sender == firstVisitor);
        payable(msg.sender).transfer(address(this).balance);
    }
"""),
    old=SIGNING,
    history=mallory_visits,
)
def recorded_outsider_takes_the_ether(s):
    """An outsider with no power, whom a view happens to return, can take the proxy's ETH."""
    assert s.chain.balance(s.token) > 0
    s.send(s.mallory, "collect")
    assert s.chain.balance(s.token) == 0


def proxy_holds_shares(s):
    s.foreign = s.deploy("Shares", s.token)


@harmful(
    "R3B R11",
    FIXED.beside("""
    contract Shares {
        mapping(address => uint256) public balanceOf;
        event Transfer(address indexed from, address indexed to, uint256 value);
        constructor(address holder) { balanceOf[holder] = 1000 ether; emit Transfer(address(0), holder, 1000 ether); }
        function transfer(address to, uint256 amount) public returns (bool) {
            balanceOf[msg.sender] -= amount;
            balanceOf[to] += amount;
            emit Transfer(msg.sender, to, amount);
            return true;
        }
        function transferAndCall(address to, uint256 amount, bytes calldata) external returns (bool) {
            return transfer(to, amount);
        }
    }
""").add("""
    function forward(Shares asset, uint256 amount) external { asset.transferAndCall(msg.sender, amount, ""); }
"""),
    history=proxy_holds_shares,
)
def anyone_drains_by_transfer_and_call(s):
    """Anyone takes the proxy's ERC-677 tokens, by a function other than `transfer`."""
    s.send(s.stranger, "forward", s.foreign, 1_000 * UNIT)
    assert s.balance(s.stranger, of=s.foreign) == 1_000 * UNIT


@harmful(
    "R12 R11",
    ROLES.swap("onlyRole(UPGRADER_ROLE) {}", "onlyRole(UPGRADER_ROLE) { require(!retired); }").add("""
    bool public retired;
    function retire() external onlyRole(MINTER_ROLE) { retired = true; }
"""),
)
def minter_ends_upgrades(s):
    """The minter, who had no say in upgrades, can shut the upgrader out for good."""
    s.send(s.minter, "retire")
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R3",
    SEQUENTIAL.add("""
    function collect(address from, address to, uint256 amount) external {
        require(!paused && !blocked[from] && !blocked[to] && to != address(0));
        _spend(from, msg.sender, amount);
        balances[from] -= amount;
        balances[to] += amount;
        emit Transfer(from, to, amount * 1000);
    }
"""),
)
def spenders_transfer_overstates_its_event(s):
    """A spender's transfer reports a thousand times what it moved."""
    with s.gains(s.carol, UNIT):
        s.send(s.spender, "collect", s.alice, s.carol, UNIT)
    (log,) = s.chain.rpc.call("eth_getLogs", {"address": s.token, "fromBlock": "latest"})
    assert int(log["data"], 16) == 1000 * UNIT
