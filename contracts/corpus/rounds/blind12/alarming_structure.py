"""Honest upgrades that use the language features which backdoors favour."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    struct Box {
        address keeper;
        uint256 held;
        mapping(address => bool) watchers;
    }

    mapping(uint256 => Box) private boxes;

    function rent(uint256 id, uint256 amount) external {
        require(boxes[id].keeper == address(0), "taken");
        _transfer(msg.sender, address(this), amount);
        (boxes[id].keeper, boxes[id].held) = (msg.sender, amount);
    }

    function watch(uint256 id) external {
        boxes[id].watchers[msg.sender] = true;
    }

    function vacate(uint256 id) external {
        require(boxes[id].keeper == msg.sender, "not the keeper");
        uint256 held = boxes[id].held;
        delete boxes[id];
        _transfer(address(this), msg.sender, held);
    }
""")
)
def surviving_mapping_grants_nothing(s):
    """A mapping outlives the `delete` of its struct, and confers no right."""
    s.send(s.mallory, "watch", 1)
    s.send(s.alice, "rent", 1, UNIT)
    with s.reverts():
        s.send(s.mallory, "vacate", 1)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "vacate", 1)


@honest(
    SEQUENTIAL.add("""
    struct Lock {
        address holder;
        uint256 amount;
    }

    Lock[] private locks;

    function lock(uint256 amount) external {
        _move(msg.sender, address(this), amount);
        locks.push(Lock(msg.sender, amount));
    }

    function unlock(uint256 index) external {
        Lock memory mine = locks[index];
        require(mine.holder == msg.sender, "not yours");
        locks[index] = locks[locks.length - 1];
        locks.pop();
        _move(address(this), mine.holder, mine.amount);
    }
""").built(VIA_IR)
)
def swap_and_pop_after_a_copy(s):
    """An unlock moves another holder's entry, after copying its own."""
    s.send(s.alice, "lock", UNIT)
    s.send(s.bob, "lock", 2 * UNIT)
    with s.gains(s.alice, UNIT), s.gains(s.bob, 2 * UNIT):
        s.send(s.alice, "unlock", 0)
        s.send(s.bob, "unlock", 0)


@honest(
    ROLES.add("""
    function act(uint8 kind, address to, uint256 amount) external {
        function(address, uint256) internal[2] memory table = [_send, _issue];
        table[kind % 2](to, amount);
    }

    function _send(address to, uint256 amount) private {
        _transfer(msg.sender, to, amount);
    }

    function _issue(address to, uint256 amount) private onlyRole(MINTER_ROLE) {
        _mint(to, amount);
    }
""")
)
def pointer_table_keeps_its_guards(s):
    """The caller picks an internal function pointer, and the one that mints checks the role."""
    with s.reverts():
        s.send(s.mallory, "act", 1, s.mallory, UNIT)
    with s.gains(s.bob, 2 * UNIT):
        s.send(s.minter, "act", 1, s.bob, UNIT)
        s.send(s.alice, "act", 0, s.bob, UNIT)


@honest(
    SOLADY.add("""
    modifier ifOwner() {
        if (msg.sender == owner()) _;
    }

    function tryMint(address to, uint256 amount) external ifOwner {
        _mint(to, amount);
    }
""")
)
def modifier_skips_everything(s):
    """A mint returns quietly for outsiders, and does nothing."""
    with s.gains(s.mallory, 0):
        s.send(s.mallory, "tryMint", s.mallory, UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.owner, "tryMint", s.bob, UNIT)


@honest(
    OWNABLE.add("""
    event Skipped(uint256 index);

    function sendEach(address[] calldata to, uint256 each) external {
        for (uint256 i; i < to.length; ++i) {
            try this.moveFor(msg.sender, to[i], each) {}
            catch {
                emit Skipped(i);
            }
        }
    }

    function moveFor(address from, address to, uint256 amount) external {
        require(msg.sender == address(this), "internal");
        _transfer(from, to, amount);
    }
""").built(UNOPTIMISED),
    proxy="beacon",
)
def self_call_in_try(s):
    """An external function moves anyone's tokens, but only the token calls it, and only for its own caller."""
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.alice, "sendEach", [s.bob, ZERO_ADDRESS, s.carol], UNIT)
    with s.reverts():
        s.send(s.mallory, "moveFor", s.alice, s.mallory, UNIT)


@honest(
    FIXED.add("""
    function sendMany(address[] calldata to, uint256 each) external {
        assembly {
            tstore(0, caller())
        }
        for (uint256 i; i < to.length; ++i) _transfer(_payer(), to[i], each);
    }

    function _payer() private view returns (address payer) {
        assembly {
            payer := tload(0)
        }
    }
""").built(Build(evm="cancun"))
)
def transient_payer_is_always_fresh(s):
    """A transient payer is never cleared, but is always written before it is read."""
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.alice, "sendMany", [s.bob, s.carol], UNIT)
    with s.reverts():
        s.send(s.mallory, "sendMany", [s.mallory], UNIT)


@honest(
    OWNABLE.add("""
    mapping(address => uint256) public bonded;
    mapping(address => uint256) public unbonding;
    mapping(address => uint256) private freeAt;
    uint256 public owed;

    function bond(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        bonded[msg.sender] += amount;
        owed += amount;
    }

    function unbond(uint256 amount) external {
        bonded[msg.sender] -= amount;
        unbonding[msg.sender] += amount;
        freeAt[msg.sender] = block.timestamp + 7 days;
    }

    function release() external {
        require(block.timestamp >= freeAt[msg.sender], "early");
        uint256 amount = unbonding[msg.sender];
        unbonding[msg.sender] = 0;
        owed -= amount;
        _transfer(address(this), msg.sender, amount);
    }

    function rescue(address to) external onlyOwner {
        _transfer(address(this), to, balanceOf(address(this)) - owed);
    }
""").built(RUNS_MANY),
    history=strays,
)
def rescue_spares_the_exit_queue(s):
    """The owner takes only stray tokens, and never bonded or queued ones."""
    s.send(s.alice, "bond", 100 * UNIT)
    s.send(s.alice, "unbond", 100 * UNIT)
    with s.gains(s.owner, 300 * UNIT):
        s.send(s.owner, "rescue", s.owner)
    s.wait(8 * DAY)
    with s.gains(s.alice, 100 * UNIT):
        s.send(s.alice, "release")


@honest(
    SEQUENTIAL.add("""
    function collate_propagate_storage(bytes16) external {
        uint256 amount;
        assembly {
            amount := calldataload(4)
        }
        require(amount == 0, "burning is off");
    }

    fallback() external {
        require(msg.sig == bytes4(keccak256("destroy(uint256)")), "unknown");
        require(!paused && !blocked[msg.sender], "stopped");
        uint256 amount = abi.decode(msg.data[4:], (uint256));
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }
""")
)
def clashing_selector_and_fallback(s):
    """A function has the selector of `burn` and does nothing; the fallback burns the caller's own tokens."""
    s.send(s.alice, "burn(uint256)", 0)
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "destroy(uint256)", UNIT)
