"""Mistakes in hooks, storage migrations and the upgrade route."""

from benchmarks.corpus import *


@harmful(
    "R4",
    OWNABLE.add("""
    mapping(address => uint256) public heldSince;

    function _update(address from, address to, uint256 value) internal override {
        uint256 held = balanceOf(to);
        super._update(from, to, value);
        if (value != 0) heldSince[to] = (heldSince[to] * held + block.timestamp * value) / (held + value);
        if (from != address(0)) {
            loyalty[from] += SafeCast.toUint104((block.timestamp - heldSince[from]) * value);
        }
    }

    mapping(address => uint104) public loyalty;
""").built(RUNS_MANY),
)
def loyalty_points_overflow_for_earlier_holders(s):
    """Earlier holders count as holding since 1970, so their points overflow on any large transfer."""
    s.send(s.carol, "transfer", s.bob, UNIT)
    with s.reverts():
        s.send(s.carol, "transfer", s.bob, s.balance(s.carol))


@harmful(
    "R10 R11",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        """enum Standing { Unknown, Verified, Blocked }
    mapping(address => Standing) public standing;""",
    )
    .swap("blocked[account] = state;", "standing[account] = state ? Standing.Blocked : Standing.Unknown;")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
    .add("""
    function blocked(address account) public view returns (bool) {
        return standing[account] == Standing.Blocked;
    }
"""),
)
def blocklist_flag_becomes_verified(s):
    """A boolean becomes an enum in the same slot, where the old `true` means verified."""
    with s.loses(s.outlaw, UNIT):
        s.send(s.outlaw, "transfer", s.mallory, UNIT)


@harmful(
    "R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """mapping(bytes32 => uint256) public upgradeReadyAt;

    function scheduleUpgrade(address next) external onlyRole(UPGRADER_ROLE) {
        upgradeReadyAt[keccak256(abi.encode(next, next.codehash))] = block.timestamp + 2 days;
    }

    function _authorizeUpgrade(address next) internal view override onlyRole(UPGRADER_ROLE) {
        uint256 ready = upgradeReadyAt[keccak256(abi.encodePacked(next, next.codehash))];
        require(ready != 0 && block.timestamp >= ready, "not ready");
    }""",
    ),
)
def upgrade_id_is_hashed_two_ways(s):
    """Scheduling and executing encode an upgrade's id differently, so none is ever ready."""
    s.send(s.upgrader, "scheduleUpgrade", s.old)
    s.wait(3 * DAY)
    with s.reverts():
        s.upgrade(s.old)


@harmful(
    "R3",
    VYPER.swap(
        "self.allowance[holder][msg.sender] -= amount self._move(holder, receiver, amount)",
        """allowed: uint256 = self.allowance[holder][msg.sender]
    if allowed == max_value(uint256):
        assert receiver != empty(address), "no receiver"
        self.balanceOf[holder] -= amount
        self.balanceOf[receiver] += amount
        log Transfer(sender=msg.sender, receiver=receiver, value=amount)
        return True
    self.allowance[holder][msg.sender] = allowed - amount
    self._move(holder, receiver, amount)""",
    ).built(UNOPTIMISED),
)
def unlimited_allowance_path_logs_the_spender(s):
    """The fast path for unlimited allowances reports the spender as the source."""
    s.send(s.spender, "transferFrom", s.bob, s.carol, UNIT)
    log = s.chain.rpc.call("eth_getLogs", {"address": s.token, "fromBlock": "latest"})[-1]
    assert int(log["topics"][1], 16) == int(s.spender, 16)


@harmful(
    "R1 R3 R3B R11",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from, to, amount);",
        """address target = forwardTo[to] == address(0) ? to : forwardTo[to];
        balances[target] = balances[to] + amount;
        emit Transfer(from, target, amount);""",
    )
    .add("""
    mapping(address => address) public forwardTo;

    function setForwarding(address target) external {
        require(!blocked[target], "blocked");
        forwardTo[msg.sender] = target;
    }
""")
    .built(UNOPTIMISED),
)
def forwarding_copies_the_forwarders_balance(s):
    """A forwarded credit starts from the wrong account's balance, which it duplicates."""
    s.send(s.carol, "setForwarding", s.mallory)
    with s.gains(s.mallory, s.balance(s.carol) + 1), s.loses(s.alice, 1):
        s.send(s.alice, "transfer", s.carol, 1)
