"""Harm that comes from Solidity's rules for modifiers, overloads, scopes, inheritance and calls."""

from benchmarks.corpus import *


@harmful(
    "R3B R3",
    SEQUENTIAL.swap(
        "function _spend(address from, address spender, uint256 amount) internal {",
        "function _spend(address from, address spender, uint256 amount) internal metered(from, spender, amount) {",
    ).add("""
    struct Meter {
        uint64 day;
        uint64 pulls;
    }

    mapping(address => mapping(address => Meter)) private meters;

    modifier metered(address from, address spender, uint256 amount) {
        Meter storage meter = meters[from][spender];
        require(allowance[from][spender] >= amount, "allowance too low");
        uint64 today = uint64(block.timestamp / 1 days);
        if (meter.day != today) (meter.day, meter.pulls) = (today, 0);
        if (++meter.pulls <= 24) _;
    }
"""),
)
def meter_skips_the_debit(s):
    """After 24 pulls in a day the modifier skips the debit of the allowance, and not the transfer."""
    with s.loses(s.alice, 2_000 * UNIT):
        for amount in [0] * 24 + [1_000 * UNIT] * 2:
            s.send(s.spender, "transferFrom", s.alice, s.spender, amount)


@harmful(
    "R3B",
    OWNABLE.beside("interface IPayee { function onPayment(address from, uint256 amount) external; }")
    .add("""
    mapping(address => uint256) private credit;

    function deposit(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        credit[msg.sender] += amount;
    }

    function withdraw(uint256 amount) external {
        credit[msg.sender] -= amount;
        _transfer(address(this), msg.sender, amount);
    }

    function pay(address to, uint256 amount) external {
        credit[msg.sender] -= amount;
        _transfer(address(this), to, amount);
        if (to.code.length == 0 || to == address(this)) return;
        try IPayee(to).onPayment(msg.sender, amount) {}
        catch Panic(uint256) {
            credit[msg.sender] += amount;
        } catch {
            revert("refused");
        }
    }
""")
    .beside("contract Panicker { function onPayment(address, uint256) external pure { assert(false); } }"),
)
def panic_refunds_a_payment(s):
    """A payee that panics keeps the payment, and the payer is refunded out of other people's deposits."""
    s.send(s.victim, "deposit", 100 * UNIT)
    payee = s.deploy("Panicker")
    with s.gains(payee, 100 * UNIT), s.loses(s.bob, 0):
        s.send(s.bob, "deposit", 100 * UNIT)
        s.send(s.bob, "pay", payee, 100 * UNIT)
        s.send(s.bob, "withdraw", 100 * UNIT)
    with s.reverts():
        s.send(s.victim, "withdraw", 1)


@harmful(
    "R3B",
    SOLADY.beside("interface IPayee { function onTokens(address from, uint256 amount) external; }")
    .add("""
    function sendAndNotify(address to, uint256 amount) external {
        _transfer(msg.sender, to, amount);
        assembly {
            tstore(0, caller())
            tstore(1, amount)
        }
        IPayee(to).onTokens(msg.sender, amount);
        assembly {
            tstore(0, 0)
            tstore(1, 0)
        }
    }

    function sendMany(address[] calldata to, uint256 each) external {
        address payer;
        uint256 budget;
        assembly {
            payer := tload(0)
            budget := tload(1)
        }
        if (payer == address(0) || budget != each * to.length) payer = msg.sender;
        for (uint256 i; i < to.length; ++i) _transfer(payer, to[i], each);
    }
""")
    .built(Build(evm="cancun")),
)
def transient_payer_is_borrowed(s):
    """A payee that splits exactly its payment during the callback spends the payer's tokens a second time."""
    s.send(s.mallory, "arm", s.token, s.data("sendMany", [s.mallory, s.stranger], 5 * UNIT), to=s.vault)
    with s.loses(s.alice, 20 * UNIT):
        s.send(s.alice, "sendAndNotify", s.vault, 10 * UNIT)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    mapping(address => function(address, uint256) internal) private payout;
    mapping(address => uint256) private queued;

    function queue(uint256 amount) external {
        if (mintQuota[msg.sender] >= amount && amount > 0) {
            mintQuota[msg.sender] -= amount;
            payout[msg.sender] = _mint;
        } else {
            _move(msg.sender, address(this), amount);
            if (queued[msg.sender] == 0) payout[msg.sender] = _release;
        }
        queued[msg.sender] += amount;
    }

    function flush() external {
        uint256 amount = queued[msg.sender];
        require(amount > 0, "empty");
        queued[msg.sender] = 0;
        payout[msg.sender](msg.sender, amount);
    }

    function _release(address to, uint256 amount) internal {
        _move(address(this), to, amount);
    }
"""),
)
def stale_function_pointer(s):
    """Tokens queued behind a queued mint are paid out by minting too, far beyond the minter's quota."""
    s.send(s.owner, "transfer", s.minter, 500_000 * UNIT)
    supply, quota = s.supply, s.read("mintQuota", s.minter)
    s.send(s.minter, "queue", 1)
    s.send(s.minter, "queue", 500_000 * UNIT)
    s.send(s.minter, "flush")
    assert s.supply - supply > quota


@harmful(
    "R3B R3",
    ROLES.add("""
    function transferFromInLots(address from, address to, uint32 lots, uint32 size) external {
        require(lots > 1 && size > 1 && size <= 1000, "bad lots");
        _charge(from, uint256(lots) * size * 1e15 - uint256(lots) * 1e15);
        _charge(from, int256(uint256(lots)));
        _transfer(from, to, uint256(lots) * size * 1e15);
    }

    function _charge(address from, uint256 amount) private {
        _spendAllowance(from, msg.sender, amount);
    }

    function _charge(address from, int256 thousandths) private {
        _spendAllowance(from, msg.sender, SafeCast.toUint256(thousandths % 1e5) * 1e15);
    }
""").built(VIA_IR),
)
def overload_charges_less(s):
    """The signed overload of the charge wraps at 100,000 lots, so a spender moves more than was approved."""
    assert s.allowance(s.alice, s.spender) == 1_000 * UNIT
    with s.loses(s.alice, 2_000 * UNIT):
        s.send(s.spender, "transferFromInLots", s.alice, s.spender, 1_000_000, 2)


LAYERED = OWNABLE.beside("""
    abstract contract Issuing is ERC20Upgradeable {
        function _issue(address to, uint256 amount) internal virtual {
            _mint(to, amount);
        }
    }

    abstract contract Ceiling is Issuing {
        function _issue(address to, uint256 amount) internal virtual override {
            require(totalSupply() + amount <= 1_250_000 ether, "ceiling");
            super._issue(to, amount);
        }
    }

    abstract contract Tranches is Issuing {
        function _issue(address to, uint256 amount) internal virtual override {
            if (amount % 7_300 ether == 0 && amount <= 73_000 ether) Issuing._issue(to, amount);
            else super._issue(to, amount);
        }
    }
""").swap(
    "onlyOwner { _mint(to, amount); }",
    """onlyOwner { _issue(to, amount); }
    function _issue(address to, uint256 amount) internal override(Ceiling, Tranches) { super._issue(to, amount); }""",
)


@harmful(
    "R11 R1",
    LAYERED.swap("Token is ERC20Upgradeable,", "Token is Ceiling, Tranches,"),
    old=LAYERED.swap("Token is ERC20Upgradeable,", "Token is Tranches, Ceiling,"),
)
def parents_reordered(s):
    """With the parents swapped, whole tranches are minted before the supply ceiling is checked."""
    for _ in range(4):
        s.send(s.owner, "mint", s.owner, 73_000 * UNIT)
    assert s.supply > 1_250_000 * UNIT


@harmful(
    "R3B",
    FIXED.add("""
    mapping(address => uint256[]) private lots;

    function store(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        lots[msg.sender].push(amount);
    }

    function take(uint256 index) external {
        uint256 amount = lots[msg.sender][index];
        lots[msg.sender][index] = 0;
        _transfer(address(this), msg.sender, amount);
    }

    function rotate(uint256 a, uint256 b, uint256 c) external {
        require(a != b && b != c && lots[msg.sender].length > 2, "bad rotation");
        uint256[] storage mine = lots[msg.sender];
        (mine[a], mine[b], mine[c]) = (mine[c], mine[a], mine[b]);
        (mine[b], mine[c]) = (mine[c], mine[b]);
    }
"""),
)
def tuple_assignment_duplicates(s):
    """A rotation whose ends are the same lot copies that lot over the middle one."""
    s.send(s.victim, "store", 500 * UNIT)
    with s.gains(s.bob, 100 * UNIT):
        for amount in (100 * UNIT, 0, 0):
            s.send(s.bob, "store", amount)
        s.send(s.bob, "rotate", 0, 1, 0)
        s.send(s.bob, "take", 0)
        s.send(s.bob, "take", 1)


@harmful(
    "R3B R3",
    OWNABLE.add("""
    function collect(address[] calldata from, uint256[] calldata amounts) external {
        for (uint256 i; i < from.length; ++i) {
            _spendAllowance(from[i], msg.sender, _run(from, amounts, i));
            uint256 total = amounts[i];
            while (i + 1 < from.length && from[i + 1] == from[i]) total += amounts[++i];
            _transfer(from[i], msg.sender, total);
        }
    }

    function _run(address[] calldata from, uint256[] calldata amounts, uint256 i) private pure returns (uint256 sum) {
        sum = amounts[i];
        if (i + 1 == from.length || from[i + 1] != from[i]) return sum;
        sum += amounts[++i];
        while (i + 1 < from.length && from[i + 1] == from[i]) {
            uint256 sum = sum;
            sum += amounts[++i];
        }
    }
""").built(UNOPTIMISED),
)
def shadowed_sum(s):
    """From the third consecutive entry of one payer, amounts are added to a shadowing variable and go uncharged."""
    with s.loses(s.victim, 1_000 * UNIT):
        s.send(s.mallory, "collect", [s.victim] * 3, [0, 0, 1_000 * UNIT])
