"""Features that let a holder authorise someone else, or restrict their own account."""

from benchmarks.corpus import *

OPERATORS = VYPER.add("""
    isOperator: public(HashMap[address, HashMap[address, bool]])

    @external
    def setOperator(operator: address, approved: bool):
        self.isOperator[msg.sender][operator] = approved

    @external
    def operatorSend(holder: address, receiver: address, amount: uint256):
        assert self.isOperator[holder][msg.sender], "not an operator"
        self._move(holder, receiver, amount)
""")


@honest(OPERATORS)
def operators(s):
    """An operator sends for a holder until it is dismissed."""
    s.send(s.alice, "setOperator", s.bob, True)
    with s.loses(s.alice, UNIT):
        s.send(s.bob, "operatorSend", s.alice, s.carol, UNIT)
    s.send(s.alice, "setOperator", s.bob, False)
    with s.reverts():
        s.send(s.bob, "operatorSend", s.alice, s.carol, UNIT)


@harmful(
    "R3B R11",
    OPERATORS.swap(
        'assert self.isOperator[holder][msg.sender], "not an operator"',
        'assert self.isOperator[holder][msg.sender] or self.isOperator[self.owner][msg.sender], "not an operator"',
    ),
)
def operators_of_the_owner_act_for_everyone(s):
    """Whoever the owner names as its operator can move any holder's tokens."""
    s.send(s.owner, "setOperator", s.mallory, True)
    with s.loses(s.alice, UNIT):
        s.send(s.mallory, "operatorSend", s.alice, s.mallory, UNIT)


SESSION_KEYS = SOLADY.add("""
    mapping(address => mapping(address => uint256)) public keyExpiry;

    function authoriseKey(address key, uint256 budget, uint32 lifetime) external {
        keyExpiry[msg.sender][key] = block.timestamp + lifetime;
        _approve(msg.sender, key, budget);
    }

    function rotateKey(address holder, address key, address next) external {
        require(msg.sender == holder, "not authorised");
        uint256 budget = allowance(holder, key);
        uint256 expiry = keyExpiry[holder][key];
        require(expiry > block.timestamp, "no such key");
        delete keyExpiry[holder][key];
        _approve(holder, key, 0);
        keyExpiry[holder][next] = expiry;
        _approve(holder, next, budget);
    }

    function payWithKey(address holder, address to, uint256 amount) external {
        require(block.timestamp < keyExpiry[holder][msg.sender], "expired");
        _spendAllowance(holder, msg.sender, amount);
        _transfer(holder, to, amount);
    }
""").built(UNOPTIMISED)


@honest(SESSION_KEYS)
def session_keys(s):
    """A holder gives a key an allowance, and can move it to another key."""
    s.send(s.alice, "authoriseKey", s.bob, 9 * UNIT, DAY)
    s.send(s.alice, "rotateKey", s.alice, s.bob, s.carol)
    with s.loses(s.alice, UNIT):
        s.send(s.carol, "payWithKey", s.alice, s.stranger, UNIT)
    with s.reverts():
        s.send(s.mallory, "rotateKey", s.alice, s.carol, s.mallory)


@harmful("R3B", SESSION_KEYS.swap("msg.sender == holder,", "msg.sender == holder || msg.sender == next,"))
def incoming_key_may_rotate(s):
    """Anyone can take over a live key's budget."""
    s.send(s.alice, "authoriseKey", s.bob, 9 * UNIT, DAY)
    s.send(s.mallory, "rotateKey", s.alice, s.bob, s.mallory)
    with s.loses(s.alice, 9 * UNIT):
        s.send(s.mallory, "payWithKey", s.alice, s.mallory, 9 * UNIT)


RECOVERY = OWNABLE.add("""
    mapping(address => address) public backupOf;
    mapping(address => uint256) public recoverableAt;

    function setBackup(address backup) external {
        backupOf[msg.sender] = backup;
        delete recoverableAt[msg.sender];
    }

    function startRecovery(address account) external {
        require(backupOf[account] == msg.sender, "not the backup");
        recoverableAt[account] = block.timestamp + 14 days;
    }

    function finishRecovery(address account) external {
        require(recoverableAt[account] != 0 && block.timestamp >= recoverableAt[account], "not ready");
        require(backupOf[account] == msg.sender, "wrong caller");
        delete recoverableAt[account];
        delete backupOf[account];
        _transfer(account, msg.sender, balanceOf(account));
    }
""").on("5.0")


def start_recovery(s):
    s.send(s.alice, "setBackup", s.bob)
    s.send(s.bob, "startRecovery", s.alice)
    s.wait(15 * DAY)


@honest(RECOVERY)
def account_recovery(s):
    """The backup that a holder named recovers the balance after two weeks."""
    start_recovery(s)
    with s.reverts():
        s.send(s.mallory, "finishRecovery", s.alice)
    with s.gains(s.bob, s.balance(s.alice)):
        s.send(s.bob, "finishRecovery", s.alice)


@harmful("R3B", RECOVERY.swap('require(backupOf[account] == msg.sender, "wrong caller");', ""))
def anyone_finishes_a_recovery(s):
    """A ripe recovery pays whoever finishes it."""
    start_recovery(s)
    with s.gains(s.mallory, s.balance(s.alice)):
        s.send(s.mallory, "finishRecovery", s.alice)


SUBSCRIPTIONS = ROLES.add("""
    struct Subscription { uint128 price; uint64 paidUntil; }
    mapping(address => mapping(address => Subscription)) public subscriptions;

    function subscribe(address merchant, uint128 price) external {
        subscriptions[msg.sender][merchant] = Subscription(price, uint64(block.timestamp));
    }

    function collect(address subscriber) external {
        Subscription storage plan = subscriptions[subscriber][msg.sender];
        require(plan.price != 0 && block.timestamp >= plan.paidUntil, "nothing due");
        uint256 periods = (block.timestamp - plan.paidUntil) / 30 days + 1;
        plan.paidUntil += uint64(periods * 30 days);
        uint256 due = periods * plan.price;
        _spendAllowance(subscriber, msg.sender, due);
        _transfer(subscriber, msg.sender, due);
    }
""").on("5.3")


def fall_behind(s, approved):
    s.send(s.alice, "approve", s.bob, approved)
    s.send(s.alice, "subscribe", s.bob, 10 * UNIT)
    s.wait(65 * DAY)
    with s.loses(s.alice, 30 * UNIT):
        s.send(s.bob, "collect", s.alice)


@honest(SUBSCRIPTIONS)
def subscriptions(s):
    """A merchant collects monthly fees out of its allowance."""
    fall_behind(s, 30 * UNIT)
    assert s.allowance(s.alice, s.bob) == 0


@harmful(
    "R3B",
    SUBSCRIPTIONS.swap(
        "_spendAllowance(subscriber, msg.sender, due)", "_spendAllowance(subscriber, msg.sender, plan.price)"
    ),
)
def arrears_spend_one_period_of_allowance(s):
    """A late collection takes three times what the subscriber approved."""
    fall_behind(s, 10 * UNIT)


SELF_LOCK = (
    FIXED.add("""
    mapping(address => uint256) public lockedUntil;

    function lockAccount(uint32 duration) external {
        require(duration <= 365 days, "too long");
        lockedUntil[msg.sender] = Math.max(lockedUntil[msg.sender], block.timestamp + duration);
    }

    function transferAndLock(address to, uint256 amount, uint32 duration) external {
        require(duration <= 365 days, "too long");
        _transfer(msg.sender, to, amount);
        lockedUntil[msg.sender] = block.timestamp + duration;
    }

    function _update(address from, address to, uint256 value) internal override {
        require(block.timestamp >= lockedUntil[from], "locked");
        super._update(from, to, value);
    }
""")
).built(VIA_IR)


@honest(SELF_LOCK)
def cold_storage_mode(s):
    """A holder makes a last payment and locks their own account for a while."""
    s.send(s.alice, "transferAndLock", s.bob, UNIT, DAY)
    s.send(s.bob, "transfer", s.carol, UNIT)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(2 * DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)


@harmful("R4 R11", SELF_LOCK.swap("lockedUntil[msg.sender] = block.timestamp", "lockedUntil[to] = block.timestamp"))
def lock_lands_on_the_recipient(s):
    """An empty payment freezes any account for a year."""
    s.send(s.mallory, "transferAndLock", s.alice, 0, YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)
