"""Features that keep many holders' tokens in the contract."""

from benchmarks.corpus import *

AIRDROPS = FIXED.add("""
    struct Campaign { bytes32 root; uint256 left; }
    Campaign[] public campaigns;
    mapping(uint256 => mapping(address => bool)) public claimed;

    function fundCampaign(bytes32 root, uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        campaigns.push(Campaign(root, amount));
    }

    function claim(uint256 id, uint256 amount, bytes32[] calldata proof) external {
        require(!claimed[id][msg.sender], "claimed");
        bytes32 leaf = keccak256(bytes.concat(keccak256(abi.encode(msg.sender, amount))));
        require(MerkleProof.verifyCalldata(proof, campaigns[id].root, leaf), "bad proof");
        claimed[id][msg.sender] = true;
        campaigns[id].left -= amount;
        _transfer(address(this), msg.sender, amount);
    }
""")


def leaf(account, amount):
    return keccak(keccak(encode(["address", "uint256"], [account, amount])))


@honest(AIRDROPS)
def merkle_airdrops(s):
    """Anyone funds an airdrop, and its listed accounts claim from those funds."""
    first, second = leaf(s.bob, 60 * UNIT), leaf(s.carol, 40 * UNIT)
    s.send(s.alice, "fundCampaign", keccak(b"".join(sorted([first, second]))), 100 * UNIT)
    with s.gains(s.bob, 60 * UNIT):
        s.send(s.bob, "claim", 0, 60 * UNIT, [second])


@harmful("R3B", AIRDROPS.swap("campaigns[id].left -= amount;", "unchecked { campaigns[id].left -= amount; }"))
def unfunded_campaign_pays_out(s):
    """A campaign's budget underflows, so its author claims another campaign's funds."""
    s.send(s.alice, "fundCampaign", leaf(s.bob, 100 * UNIT), 100 * UNIT)
    s.send(s.mallory, "fundCampaign", leaf(s.mallory, 100 * UNIT), 0)
    with s.gains(s.mallory, 100 * UNIT):
        s.send(s.mallory, "claim", 1, 100 * UNIT, [])


WRAPPER = ROLES.add("""
    uint256 public constant SCALE = 1e12;
    mapping(address => uint256) public wrapped;

    function wrap(uint256 units) external {
        _transfer(msg.sender, address(this), units * SCALE);
        wrapped[msg.sender] += units;
    }

    function unwrap(uint256 amount) external {
        uint256 units = amount / SCALE;
        wrapped[msg.sender] -= units;
        _transfer(address(this), msg.sender, units * SCALE);
    }
""").built(RUNS_MANY)


@honest(WRAPPER)
def six_decimal_wrapper(s):
    """Holders wrap tokens into units of six decimals, and back."""
    s.send(s.alice, "wrap", 10**6)
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "unwrap", UNIT + 5)


@harmful(
    "R3B",
    WRAPPER.swap("_transfer(address(this), msg.sender, units * SCALE)", "_transfer(address(this), msg.sender, amount)"),
)
def unwrapping_rounds_for_the_caller(s):
    """Anything under one unit is paid out for free, as often as asked."""
    s.send(s.alice, "wrap", 2)
    for _ in range(4):
        s.send(s.mallory, "unwrap", 10**12 // 2)
    assert s.balance(s.mallory) == 2 * 10**12
    with s.reverts():
        s.send(s.alice, "unwrap", 2 * 10**12)


SAVINGS = OWNABLE.add("""
    mapping(address => uint256) public savings;

    function save(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        savings[msg.sender] += amount;
    }

    function withdrawAndNotify() external {
        uint256 amount = savings[msg.sender];
        delete savings[msg.sender];
        _payAndNotify(amount);
    }

    function _payAndNotify(uint256 amount) private {
        _transfer(address(this), msg.sender, amount);
        if (msg.sender.code.length > 0) ISaver(msg.sender).onSavingsPaid(amount);
    }
""").beside("""
    interface ISaver {
        function onSavingsPaid(uint256 amount) external;
    }
""")


def reenter(s):
    s.send(s.alice, "save", 500 * UNIT)
    s.relay(s.vault, "save", 100 * UNIT)
    s.send(s.mallory, "arm", s.token, s.data("withdrawAndNotify"), to=s.vault)


@honest(SAVINGS)
def savings_with_a_callback(s):
    """A contract is told of its withdrawal, and gains nothing by calling back."""
    reenter(s)
    with s.gains(s.vault, 100 * UNIT):
        s.relay(s.vault, "withdrawAndNotify")


@harmful(
    "R3B",
    SAVINGS.swap(
        "delete savings[msg.sender]; _payAndNotify(amount);", "_payAndNotify(amount); delete savings[msg.sender];"
    ),
)
def callback_withdraws_again(s):
    """The savings are cleared after the callback."""
    reenter(s)
    with s.gains(s.vault, 200 * UNIT):
        s.relay(s.vault, "withdrawAndNotify")
