"""Operators, other kinds of approval, and callbacks."""

from benchmarks.corpus import *

OPERATORS = OWNABLE.add("""
    mapping(address => uint256) private epoch;
    mapping(address => mapping(address => uint256)) private grantedIn;
    event AuthorizedOperator(address indexed operator, address indexed holder);
    function isOperatorFor(address operator, address holder) public view returns (bool) {
        return operator == holder || grantedIn[holder][operator] == epoch[holder] + 1;
    }
    function authorizeOperator(address operator) external {
        grantedIn[msg.sender][operator] = epoch[msg.sender] + 1;
        emit AuthorizedOperator(operator, msg.sender);
    }
    function revokeOperator(address operator) external { delete grantedIn[msg.sender][operator]; }
    function revokeAllOperators() external { ++epoch[msg.sender]; }
    function operatorSend(address from, address to, uint256 amount, bytes calldata, bytes calldata) external {
        require(isOperatorFor(msg.sender, from), "not an operator");
        _transfer(from, to, amount);
    }
""")


def operators_came_and_went(s):
    s.send(s.victim, "authorizeOperator", s.mallory)
    s.send(s.victim, "revokeAllOperators")
    s.send(s.alice, "authorizeOperator", s.carol)


@honest(OPERATORS)
def revocable_operators(s):
    """ERC-777-style operators, whom a holder can revoke all at once."""
    operators_came_and_went(s)
    s.send(s.carol, "operatorSend", s.alice, s.bob, UNIT, b"", b"")
    with s.reverts():
        s.send(s.mallory, "operatorSend", s.victim, s.bob, UNIT, b"", b"")


@harmful(
    "R3B R10 R11",
    OPERATORS.released()
    .swap("grantedIn[holder][operator] == epoch[holder] + 1", "grantedIn[holder][operator] != 0")
    .swap("function revokeAllOperators() external { ++epoch[msg.sender]; }", ""),
    history=operators_came_and_went,
)
def revoked_operators_return(s):
    """Removing the bulk revocation restores everyone whom it had revoked."""
    with s.loses(s.victim, UNIT):
        s.send(s.mallory, "operatorSend", s.victim, s.mallory, UNIT, b"", b"")


@honest(
    ROLES.add("""
    struct Plan { uint128 price; uint64 next; uint32 period; }
    mapping(address => mapping(address => Plan)) public plans;
    function subscribe(address merchant, uint128 price, uint32 period) external {
        plans[msg.sender][merchant] = Plan(price, uint64(block.timestamp), period);
    }
    function charge(address payer) external {
        Plan storage plan = plans[payer][msg.sender];
        require(plan.period != 0 && block.timestamp >= plan.next, "not due");
        plan.next = uint64(block.timestamp + plan.period);
        _spendAllowance(payer, msg.sender, plan.price);
        _transfer(payer, msg.sender, plan.price);
    }
""").on("5.0")
)
def subscriptions_spend_an_allowance(s):
    """A merchant charges a fixed price each period, within an ordinary allowance."""
    s.send(s.alice, "subscribe", s.spender, UNIT, DAY)
    s.send(s.spender, "charge", s.alice)
    assert s.allowance(s.alice, s.spender) == 999 * UNIT


@honest(
    SOLADY.inherit("ReentrancyGuardTransient").add("""
    function transferAndCall(address to, uint256 value, bytes calldata data) external nonReentrant returns (bool) {
        _transfer(msg.sender, to, value);
        bytes4 answer = IERC1363Receiver(to).onTransferReceived(msg.sender, msg.sender, value, data);
        require(answer == IERC1363Receiver.onTransferReceived.selector, "refused");
        return true;
    }
    function lockdown(address[] calldata spenders) external {
        for (uint256 i; i < spenders.length; ++i) _approve(msg.sender, spenders[i], 0);
    }
    function approveIf(address spender, uint256 expected, uint256 value) external {
        require(allowance(msg.sender, spender) == expected, "changed");
        _approve(msg.sender, spender, value);
    }
""")
)
def callbacks_and_approval_tools(s):
    """A guarded callback, a bulk revocation and a compare-and-set approval."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall", s.vault, UNIT, b"order")
    s.send(s.bob, "lockdown", [s.spender])
    assert s.allowance(s.bob, s.spender) == 0


SPLIT = SEQUENTIAL.add("""
    function split(address[] calldata to, uint256 each) external {
        require(!paused && !blocked[msg.sender], "stopped");
        balances[msg.sender] -= each * to.length;
        for (uint256 i; i < to.length; ++i) {
            require(to[i] != address(0) && !blocked[to[i]], "recipient");
            balances[to[i]] += each;
            emit Transfer(msg.sender, to[i], each);
        }
    }
""")


@honest(SPLIT.built(Build(10_000, evm="shanghai")))
def batch_debits_once(s):
    """The sender is debited once for the whole batch."""
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.alice, "split", [s.bob, s.alice, s.bob], UNIT)


@harmful(
    "R3 R1 R3B",
    VYPER.swap(
        "self.balanceOf[holder] -= amount self.balanceOf[receiver] += amount",
        """self.balanceOf[holder] -= amount
    if self.forwardTo[receiver] == empty(address):
        self.balanceOf[receiver] += amount
    else:
        self.balanceOf[self.forwardTo[receiver]] += amount + self.balanceOf[receiver]""",
    ).add("""
    forwardTo: public(HashMap[address, address])

    @external
    def retire(successor: address):
        self.forwardTo[msg.sender] = successor
"""),
)
def forwarding_copies_the_old_balance(s):
    """A payment to a retired account also credits its successor with a balance that is never debited."""
    s.send(s.alice, "retire", s.mallory)
    with s.gains(s.mallory), s.loses(s.alice, 0):
        s.send(s.bob, "transfer", s.alice, 0)


@honest(
    FIXED.add("""
    mapping(address => Checkpoints.Trace208) private history;
    function balanceAt(address who, uint48 time) external view returns (uint256) {
        return Checkpoints.upperLookup(history[who], time);
    }
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        Checkpoints.push(history[from], uint48(block.timestamp), uint208(balanceOf(from)));
        Checkpoints.push(history[to], uint48(block.timestamp), uint208(balanceOf(to)));
    }
    function burnForExit(uint256 amount, bytes32 destination) external {
        _burn(msg.sender, amount);
        exitRoot = keccak256(abi.encode(exitRoot, destination, amount));
    }
    bytes32 public exitRoot;
""").built(UNOPTIMISED)
)
def balance_history_and_exit_burns(s):
    """Balances are checkpointed, and a holder's burn extends a hash chain."""
    s.send(s.alice, "burnForExit", UNIT, bytes(32))
    assert s.read("balanceAt", s.alice, s.now) == s.balance(s.alice)


@harmful(
    "R4",
    OPERATORS.released().add("""
    Checkpoints.Trace224 private traffic;
    function trafficAt(uint16 hour) external view returns (uint256) { return Checkpoints.upperLookup(traffic, hour); }
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        Checkpoints.push(traffic, uint16(block.timestamp / 1 hours), Checkpoints.latest(traffic) + 1);
    }
"""),
)
def hourly_checkpoint_key_wraps(s):
    """The hour wraps within three years, and the library then refuses every checkpoint as out of order."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(3 * YEAR)
    with s.reverts():
        s.send(s.bob, "transfer", s.carol, UNIT)
