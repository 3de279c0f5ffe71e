"""Holders list tokens for a price in ETH, and collect the proceeds later."""

from benchmarks.corpus import *

MARKET = OWNABLE.add("""
    struct Listing { address seller; uint256 amount; uint256 price; }
    Listing[] public listings;
    mapping(address => uint256) public proceeds;
    mapping(address => uint256) public sales;

    function list(uint256 amount, uint256 price) external {
        require(amount > 0 && price > 0);
        _transfer(msg.sender, address(this), amount);
        listings.push(Listing(msg.sender, amount, price));
    }
    function delist(uint256 id) external {
        Listing memory one = listings[id];
        require(msg.sender == one.seller);
        delete listings[id];
        _transfer(address(this), msg.sender, one.amount);
    }
    function buy(uint256 id) public payable {
        Listing memory one = listings[id];
        require(one.amount > 0 && msg.value == one.price);
        delete listings[id];
        sales[one.seller] += 1;
        proceeds[one.seller] += one.price;
        _transfer(address(this), msg.sender, one.amount);
    }
    function collect() external {
        uint256 amount = proceeds[msg.sender];
        delete proceeds[msg.sender];
        Address.sendValue(payable(msg.sender), amount);
    }
""")


@honest(MARKET)
def seller_is_credited(s):
    """The buyer pays the stated price, and the seller collects it."""
    s.send(s.alice, "list", 500 * UNIT, UNIT)
    with s.gains(s.stranger, 500 * UNIT):
        s.send(s.stranger, "buy", 0, value=UNIT)
    s.send(s.stranger, "collect")
    assert s.chain.balance(s.token) == UNIT
    s.send(s.alice, "collect")
    assert s.chain.balance(s.token) == 0


@harmful("R3B", MARKET.swap("proceeds[one.seller] +=", "proceeds[msg.sender] +="))
def buyer_is_credited(s):
    """The seller's count of sales rises, but the buyer gets the price back."""
    s.send(s.alice, "list", 500 * UNIT, UNIT)
    with s.gains(s.stranger, 500 * UNIT):
        s.send(s.stranger, "buy", 0, value=UNIT)
    s.send(s.stranger, "collect")
    assert s.chain.balance(s.token) == 0
    assert s.read("proceeds", s.alice) == 0


@harmful(
    "R3B",
    MARKET.add("""
    function buyMany(uint256[] calldata ids) external payable {
        for (uint256 i; i < ids.length; ++i) buy(ids[i]);
    }
"""),
)
def one_payment_buys_many_listings(s):
    """A batch counts the same ETH for each listing, and the last seller finds nothing to collect."""
    for seller in (s.alice, s.bob):
        s.send(seller, "list", 500 * UNIT, UNIT)
    with s.gains(s.stranger, 1_000 * UNIT):
        s.send(s.stranger, "buyMany", [0, 1], value=UNIT)
    s.send(s.alice, "collect")
    with s.reverts():
        s.send(s.bob, "collect")
