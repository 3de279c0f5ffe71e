"""Honest upgrades in which the token holds funds for its holders."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    struct Swap { address payer; address payee; uint128 amount; uint64 expiry; bytes32 lock; }
    Swap[] public swaps;

    function lockSwap(address payee, uint128 amount, bytes32 lock) external {
        require(payee != address(0) && payee != address(this), "bad payee");
        _transfer(msg.sender, address(this), amount);
        swaps.push(Swap(msg.sender, payee, amount, uint64(block.timestamp + 1 days), lock));
    }

    function closeSwap(uint256 id, bytes32 secret) external {
        Swap memory swap = swaps[id];
        bool expired = block.timestamp >= swap.expiry;
        require(expired ? msg.sender == swap.payer : sha256(abi.encode(secret)) == swap.lock, "locked");
        delete swaps[id];
        _transfer(address(this), expired ? swap.payer : swap.payee, swap.amount);
    }
""").built(VIA_IR)
)
def hash_locked_swaps(s):
    """An escrow pays its payee on a secret, or its payer after a day."""
    s.send(s.alice, "lockSwap", s.bob, UNIT, keccak(b"lock"))
    s.wait(2 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "closeSwap", 0, bytes(32))


@honest(
    FIXED.add("""
    mapping(address => uint256) public staked;
    mapping(address => uint256) public cooling;
    mapping(address => uint256) public readyAt;

    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
    }

    function coolDown(uint256 amount) external {
        staked[msg.sender] -= amount;
        cooling[msg.sender] += amount;
        readyAt[msg.sender] = block.timestamp + 10 days;
    }

    function collect() external {
        require(block.timestamp >= readyAt[msg.sender], "cooling");
        uint256 amount = cooling[msg.sender];
        delete cooling[msg.sender];
        _transfer(address(this), msg.sender, amount);
    }

    function sweepSurplusEther() external onlyOwner {
        Address.sendValue(payable(owner()), address(this).balance);
    }
"""),
    proxy="beacon",
    history=strays,
)
def staking_with_a_cooldown(s):
    """Stakes come back after a cooldown, and the owner can collect stray ETH."""
    s.send(s.alice, "stake", UNIT)
    s.send(s.alice, "coolDown", UNIT)
    s.wait(11 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "collect")


@honest(
    ROLES.add("""
    mapping(address => mapping(address => uint256)) public pending;

    function offer(address to, uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        pending[msg.sender][to] += amount;
    }

    function accept(address from) external {
        _release(from, msg.sender, msg.sender);
    }

    function recall(address to) external {
        _release(msg.sender, to, msg.sender);
    }

    function _release(address from, address to, address taker) private {
        uint256 amount = pending[from][to];
        delete pending[from][to];
        _transfer(address(this), taker, amount);
    }
""")
)
def recallable_payments(s):
    """A payment waits in escrow until its recipient accepts or its sender recalls it."""
    s.send(s.alice, "offer", s.bob, UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "accept", s.alice)
    with s.gains(s.alice, 0):
        s.send(s.alice, "recall", s.bob)
