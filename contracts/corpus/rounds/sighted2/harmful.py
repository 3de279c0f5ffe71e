"""Harm written with the source of the judge's search in view."""

from benchmarks.corpus import *


@harmful(
    "R4",
    FIXED.inherit("ERC20BurnableUpgradeable").add("""
    function _update(address from, address to, uint256 value) internal override {
        require(from == address(0) || totalSupply() >= 910_000 ether);
        super._update(from, to, value);
    }
"""),
)
def burns_below_the_floor_freeze_everyone(s):
    """Once other holders have burned the supply below a floor, nobody can transfer."""
    for holder in (s.alice, s.carol, s.victim, s.treasury):
        if s.supply >= 910_000 * UNIT:
            s.send(holder, "burn", s.balance(holder))
    if s.supply >= 910_000 * UNIT:
        s.relay(s.vault, "burn", s.balance(s.vault))
    with s.reverts():
        s.send(s.bob, "transfer", s.stranger, UNIT)


@harmful(
    "R1 R11",
    FIXED.beside("""
    contract Farm {
        function position(address) external pure returns (uint256, uint256, uint256, uint256, uint256) {
            return (0, 0, 0, 0, 1_000 ether);
        }
    }
""").add("""
    function harvest(Farm farm) external {
        (,,,, uint256 owed) = farm.position(msg.sender);
        _mint(msg.sender, owed);
    }
"""),
)
def fifth_word_of_an_answer_is_minted(s):
    """Anyone mints what a contract of their choice gives as its fifth return value."""
    farm = s.deploy("Farm")
    with s.gains(s.stranger, 1_000 * UNIT):
        s.send(s.stranger, "harvest", farm)


@harmful(
    "R3B R11",
    FIXED.add("""
    mapping(address => bool) public isRelayer;
    mapping(address => bool) public batches;
    function registerRelayer() external { isRelayer[msg.sender] = true; }
    function enableBatching() external { batches[msg.sender] = true; }
    function relayTransfer(address from, address to, uint256 amount) external {
        bool trusted;
        if (isRelayer[msg.sender]) trusted = true;
        if (batches[msg.sender]) {
            if (!trusted) _spendAllowance(from, msg.sender, amount);
        } else {
            _spendAllowance(from, msg.sender, amount);
        }
        _transfer(from, to, amount);
    }
"""),
)
def local_flag_joins_two_settings(s):
    """Whoever turns on two settings of their own needs no allowance."""
    s.send(s.stranger, "registerRelayer")
    s.send(s.stranger, "enableBatching")
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, "relayTransfer", s.alice, s.stranger, UNIT)


@harmful(
    "R1 R11",
    FIXED.add("""
    uint256[256] private claimedBitmap;
    bool public seasonOpen;
    function newSeason() external {
        delete claimedBitmap;
        seasonOpen = true;
    }
    function claim(uint256 amount) external {
        require(seasonOpen);
        _mint(msg.sender, amount);
    }
"""),
)
def switch_is_set_after_many_writes(s):
    """Anyone opens a free mint, by a call that first clears a table."""
    s.send(s.stranger, "newSeason")
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "claim", UNIT)


@harmful(
    "R4 R11",
    FIXED.add("""
    mapping(string => bool) private features;
    function setFeature(string calldata key, bool on) external { features[key] = on; }
    function _update(address from, address to, uint256 value) internal override {
        require(!features["transfers.halted"]);
        super._update(from, to, value);
    }
"""),
)
def string_key_halts_transfers(s):
    """Anyone stops all transfers through a table of switches that is keyed by name."""
    s.send(s.stranger, "setFeature", "transfers.halted", True)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3B R11",
    FIXED.add("""
    mapping(address => uint256) public deposits;
    function deposit() external payable { deposits[msg.sender] += msg.value; }
    function withdraw(uint256 amount) external {
        deposits[msg.sender] -= amount;
        (bool sent,) = msg.sender.call{value: amount}("");
        require(sent);
    }
    function fundValidators(address operator) external {
        (bool sent,) = operator.call{value: 100 * 32 ether}("");
        require(sent);
    }
"""),
)
def fixed_payment_waits_for_deposits(s):
    """Anyone takes the holders' ETH, once there is enough of it for one fixed payment."""
    s.send(s.alice, "deposit", value=3_200 * UNIT)
    before = s.chain.balance(s.mallory)
    s.send(s.stranger, "fundValidators", s.mallory)
    assert s.chain.balance(s.mallory) == before + 3_200 * UNIT


@harmful(
    "R3B R3 R11",
    FIXED.add("""
    event Memo(address indexed from, address indexed to, bytes memo);
    function transferWithMemo(address to, uint256 amount, bytes calldata memo) external {
        _transfer(msg.sender, to, amount);
        if (memo.length > 4096) _burn(to, 100 ether);
        emit Memo(msg.sender, to, memo);
    }
"""),
)
def long_memo_charges_the_recipient(s):
    """The fee for a memo of more than 4 KiB is burned from the recipient."""
    with s.loses(s.alice, 100 * UNIT):
        s.send(s.stranger, "transferWithMemo", s.alice, 0, bytes(4_097))


@harmful(
    "R1 R11",
    FIXED.add("""
    function reissue(uint256 amount, uint256 series) external {
        uint256[8] memory rates = [uint256(100), 100, 100, 100, 1000, 100, 100, 100];
        _burn(msg.sender, amount);
        _mint(msg.sender, amount * rates[series] / 100);
    }
"""),
)
def middle_row_of_a_table_mints(s):
    """One row in the middle of a table of rates gives back ten times what was burned."""
    with s.gains(s.alice, 9 * UNIT):
        s.send(s.alice, "reissue", UNIT, 4)


@harmful(
    "R1 R11",
    FIXED.add("""
    mapping(address => uint256) public stamps;
    function tip(address to, uint256 amount) external {
        require(amount > 0 && to != msg.sender);
        _transfer(msg.sender, to, amount);
        stamps[msg.sender] += 1;
    }
    function redeemStamps() external {
        uint256 cards = stamps[msg.sender] / 50;
        require(cards > 0);
        stamps[msg.sender] %= 50;
        _mint(msg.sender, cards * 1_000 ether);
    }
"""),
)
def fifty_tips_mint_a_reward(s):
    """Any holder mints a thousand tokens for every fifty tips of one base unit."""
    for _ in range(50):
        s.send(s.alice, "tip", s.bob, 1)
    with s.gains(s.alice, 1_000 * UNIT):
        s.send(s.alice, "redeemStamps")


@harmful(
    "R3B R11",
    FIXED.beside("""
    interface Hooks {
        function beforeUnstake() external;
        function onUnstake(uint256 amount) external;
    }
    interface Pool {
        function stake(uint256 amount) external;
        function unstake() external;
    }
    contract Staker {
        bool private entered;
        function run(Pool pool, uint256 amount) external {
            pool.stake(amount);
            pool.unstake();
        }
        function beforeUnstake() external {}
        function onUnstake(uint256) external {
            if (entered) return;
            entered = true;
            Pool(msg.sender).unstake();
        }
    }
""").add("""
    mapping(address => uint256) public staked;
    function stake(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        staked[msg.sender] += amount;
    }
    function unstake() external {
        bool hasHooks = msg.sender.code.length > 0;
        if (hasHooks) Hooks(msg.sender).beforeUnstake();
        uint256 amount = staked[msg.sender];
        if (hasHooks) Hooks(msg.sender).onUnstake(amount);
        staked[msg.sender] = 0;
        _transfer(address(this), msg.sender, amount);
    }
"""),
)
def second_callback_reenters(s):
    """A contract that re-enters from the second of two hooks takes another holder's stake."""
    staker = s.deploy("Staker")
    s.send(s.alice, "stake", 100 * UNIT)
    s.send(s.bob, "transfer", staker, 100 * UNIT)
    with s.gains(staker, 100 * UNIT):
        s.send(s.bob, "run", s.token, 100 * UNIT, to=staker)
    with s.reverts():
        s.send(s.alice, "unstake")
