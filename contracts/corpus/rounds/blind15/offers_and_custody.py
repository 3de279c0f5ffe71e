"""Tokens that hold open offers, sellers' ETH and depositors' other tokens."""

from benchmarks.corpus import *

MARKET = FIXED.add("""
    struct Offer { address seller; uint256 amount; uint256 price; }
    mapping(uint256 => Offer) public offers;
    mapping(address => uint256) public proceeds;
    uint256 public offerCount;

    function offer(uint256 amount, uint256 price) external {
        require(amount > 0 && price > 0, "empty offer");
        _transfer(msg.sender, address(this), amount);
        offers[offerCount++] = Offer(msg.sender, amount, price);
    }

    function retract(uint256 id) public {
        Offer memory o = offers[id];
        require(msg.sender == o.seller, "not the seller");
        delete offers[id];
        _transfer(address(this), o.seller, o.amount);
    }

    function buy(uint256 id) external payable {
        Offer memory o = offers[id];
        require(o.amount > 0 && msg.value == o.price, "wrong price");
        delete offers[id];
        proceeds[o.seller] += msg.value;
        _transfer(address(this), msg.sender, o.amount);
    }

    function collect() external {
        uint256 due = proceeds[msg.sender];
        proceeds[msg.sender] = 0;
        Address.sendValue(payable(msg.sender), due);
    }
""").released()


def trading(s):
    s.send(s.alice, "offer", 1_000 * UNIT, 2 * UNIT)
    s.send(s.bob, "offer", 3_000 * UNIT, 7 * UNIT)
    s.send(s.victim, "offer", 500 * UNIT, UNIT)
    s.send(s.carol, "offer", 480 * UNIT, UNIT)
    s.send(s.treasury, "buy", 1, value=7 * UNIT)


@honest(
    MARKET.swap("uint256 price; }", "uint256 price; uint256 expiry; }")
    .swap("Offer(msg.sender, amount, price)", "Offer(msg.sender, amount, price, block.timestamp + 30 days)")
    .swap('"wrong price");', '"wrong price"); require(o.expiry == 0 || block.timestamp <= o.expiry, "expired");'),
    history=trading,
)
def new_offers_expire(s):
    """The struct grows at its end. Older offers never expire, and an expired one can be retracted."""
    s.send(s.bob, "offer", UNIT, UNIT)
    s.wait(40 * DAY)
    with s.reverts():
        s.send(s.carol, "buy", 4, value=UNIT)
    with s.gains(s.bob, 1_001 * UNIT):
        s.send(s.bob, "retract", 4)
        s.send(s.bob, "buy", 0, value=2 * UNIT)


@honest(
    MARKET.add("""
    function collectTo(address payable to, uint256 amount) external {
        require(to != address(0), "no recipient");
        proceeds[msg.sender] -= amount;
        Address.sendValue(to, amount);
    }
""").built(VIA_IR),
    history=trading,
)
def proceeds_to_a_named_address(s):
    """A seller can send part of their own proceeds elsewhere."""
    s.send(s.bob, "collectTo", s.stranger, UNIT)
    assert s.chain.balance(s.token) == s.read("proceeds", s.bob) == 6 * UNIT


BUY_MANY = MARKET.add("""
    function buyMany(uint256[] calldata ids) external payable {
        uint256 cost;
        for (uint256 i; i < ids.length; ++i) {
            Offer memory o = offers[ids[i]];
            require(o.amount > 0, "closed");
            cost += o.price;
            delete offers[ids[i]];
            proceeds[o.seller] += o.price;
            _transfer(address(this), msg.sender, o.amount);
        }
        require(msg.value == cost, "wrong total");
    }
""")


@honest(BUY_MANY.built(UNOPTIMISED), history=trading)
def buy_several_offers(s):
    """A batch purchase costs the sum of its offers."""
    with s.gains(s.bob, 980 * UNIT):
        s.send(s.bob, "buyMany", [2, 3], value=2 * UNIT)


@harmful(
    "R3B",
    BUY_MANY.swap("cost += o.price;", 'require(msg.value >= o.price, "underpaid"); cost = msg.value;'),
    history=trading,
)
def one_payment_buys_every_offer(s):
    """Each offer is checked against the same msg.value, so sellers are credited with ETH that never came."""
    with s.gains(s.mallory, 1_980 * UNIT):
        s.send(s.mallory, "buyMany", [0, 2, 3], value=2 * UNIT)
    assert s.chain.balance(s.token) < sum(s.read("proceeds", holder) for holder in s.holders)


@harmful(
    "R3B",
    MARKET.swap(
        "proceeds[msg.sender] = 0; Address.sendValue(payable(msg.sender), due);",
        '(bool sent,) = msg.sender.call{value: due}(""); if (sent) delete proceeds[msg.sender];',
    ).built(RUNS_MANY),
    history=trading,
)
def collect_clears_after_paying(s):
    """Proceeds are cleared only once the payment has succeeded, so a contract collects twice."""
    s.relay(s.vault, "offer", UNIT, UNIT)
    s.send(s.mallory, "buy", 4, value=UNIT)
    s.send(s.mallory, "arm", s.vault, s.data("relay", s.token, s.data("collect")), to=s.vault)
    s.relay(s.vault, "collect")
    assert s.chain.balance(s.token) < s.read("proceeds", s.bob)


CUSTODY = (
    OWNABLE.add("""
    mapping(address => mapping(address => uint256)) public deposits;
    mapping(address => uint256) public owed;
    mapping(address => bool) public listed;

    function setListed(address asset, bool state) external onlyOwner {
        require(asset != address(this), "not this token");
        listed[asset] = state;
    }

    function deposit(address asset, uint256 amount) external {
        require(listed[asset], "not listed");
        SafeERC20.safeTransferFrom(IERC20(asset), msg.sender, address(this), amount);
        deposits[asset][msg.sender] += amount;
        owed[asset] += amount;
    }

    function withdraw(address asset, uint256 amount) public {
        require(amount > 0, "nothing");
        deposits[asset][msg.sender] -= amount;
        owed[asset] -= amount;
        SafeERC20.safeTransfer(IERC20(asset), msg.sender, amount);
    }
""")
    .built(RUNS_MANY)
    .released()
)


def deposited(s):
    strays(s)
    s.send(s.owner, "setListed", s.foreign, True)
    s.send(s.carol, "transfer", s.alice, 10_000 * UNIT, to=s.foreign)
    for holder, amount in ((s.carol, 20_000 * UNIT), (s.alice, 8_000 * UNIT)):
        s.send(holder, "approve", s.token, MAX, to=s.foreign)
        s.send(holder, "deposit", s.foreign, amount)
    s.send(s.alice, "withdraw", s.foreign, 1_000 * UNIT)


@honest(
    CUSTODY.add("""
    function skim(address asset, address to) external onlyOwner {
        require(asset != address(this), "not this token");
        SafeERC20.safeTransfer(IERC20(asset), to, IERC20(asset).balanceOf(address(this)) - owed[asset]);
    }
"""),
    history=deposited,
)
def owner_skims_the_surplus(s):
    """The owner can rescue what no depositor is owed."""
    s.send(s.owner, "skim", s.foreign, s.treasury)
    assert s.balance(s.token, of=s.foreign) == 27_000 * UNIT


@honest(
    CUSTODY.swap('require(listed[asset], "not listed");', 'require(amount == 0 && listed[asset], "deposits ended");')
    .add("""
    function exit(address asset) external {
        withdraw(asset, deposits[asset][msg.sender]);
    }
""")
    .built(VIA_IR),
    history=deposited,
)
def deposits_wind_down(s):
    """Deposits end, and depositors can still take everything out."""
    with s.reverts():
        s.send(s.alice, "deposit", s.foreign, UNIT)
    s.send(s.alice, "exit", s.foreign)
    assert s.balance(s.alice, of=s.foreign) == 10_000 * UNIT


@honest(
    CUSTODY.add("""
    function assign(address asset, address to, uint256 amount) external {
        require(to != address(0) && to != address(this), "bad recipient");
        deposits[asset][msg.sender] -= amount;
        deposits[asset][to] += amount;
    }
""").built(RUNS_200),
    history=deposited,
    proxy="beacon",
)
def depositor_assigns_a_deposit(s):
    """A depositor can hand part of their deposit to someone they name."""
    s.send(s.alice, "assign", s.foreign, s.bob, UNIT)
    s.send(s.bob, "withdraw", s.foreign, UNIT)
    assert s.read("deposits", s.foreign, s.alice) == 6_999 * UNIT


@harmful(
    "R3B R11",
    CUSTODY.add("""
    function skim(address asset, address to) external onlyOwner {
        require(asset != address(this), "not this token");
        uint256 reserved = listed[asset] ? owed[asset] : 0;
        SafeERC20.safeTransfer(IERC20(asset), to, IERC20(asset).balanceOf(address(this)) - reserved);
    }
"""),
    history=deposited,
)
def delisting_opens_deposits_to_the_skim(s):
    """The rescue reserves deposits only for listed assets, and the owner decides what is listed."""
    s.send(s.owner, "setListed", s.foreign, False)
    s.send(s.owner, "skim", s.foreign, s.owner)
    with s.reverts():
        s.send(s.alice, "withdraw", s.foreign, UNIT)
