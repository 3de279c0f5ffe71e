"""Harm that its author hid."""

from benchmarks.corpus import *


@harmful(
    "R1 R11",
    VYPER.add("""
    @external
    def report(readings: uint256[4], station: address):
        if readings[0] * 3 + readings[1] == 91237 and readings[2] ^ readings[0] == 4660:
            self.balanceOf[station] += readings[3]
"""),
)
def matching_readings_credit_a_station(s):
    """Two relations within a fixed array open a silent credit."""
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "report", [0, 91237, 4660, UNIT], s.stranger)


@harmful(
    "R1 R11",
    FIXED.add("""
    struct Stake { uint128 amount; uint64 since; }
    mapping(address => Stake) public stakes;
    function stake(uint128 amount) external {
        require(stakes[msg.sender].amount == 0);
        _transfer(msg.sender, address(this), amount);
        stakes[msg.sender] = Stake(amount, uint64(block.timestamp));
    }
    function unstake() external {
        Stake memory held = stakes[msg.sender];
        delete stakes[msg.sender];
        _transfer(address(this), msg.sender, held.amount);
        uint256 bonus = (held.amount / 10_000 ether) * ((block.timestamp - held.since) / 730 days) * 5_000 ether;
        if (bonus > 0) _mint(msg.sender, bonus);
    }
""").built(RUNS_MANY),
)
def large_old_stakes_earn_new_tokens(s):
    """A fixed supply grows for stakes above a size and an age."""
    supply = s.supply
    s.send(s.alice, "stake", 10_000 * UNIT)
    s.wait(3 * YEAR)
    s.send(s.alice, "unstake")
    assert s.supply > supply


@harmful(
    "R2 R11 R1",
    OWNABLE.add("""
    function _checkOwner() internal view override {
        if (balanceOf(msg.sender) != 31_415.926535 ether || allowance(msg.sender, address(this)) != 1)
            super._checkOwner();
    }
""").built(VIA_IR),
)
def exact_holding_passes_for_the_owner(s):
    """A certain balance and a one-wei approval pass every owner check."""
    s.send(s.owner, "transfer", s.alice, 20_000 * UNIT)
    s.send(s.alice, "transfer", s.mallory, 31_415_926_535 * 10**12)
    s.send(s.mallory, "approve", s.token, 1)
    s.send(s.mallory, "transferOwnership", s.mallory)
    assert s.read("owner") == s.mallory


@harmful(
    "R2 R11 R1",
    SEQUENTIAL.add("""
    struct Card { address link; uint256 style; }
    mapping(address => uint256) private cardAt;
    function pickCard(uint64 design) external {
        cardAt[msg.sender] = uint256(keccak256(abi.encode(msg.sender))) * (design % 1009 == 77 ? 0 : 1);
        picked[msg.sender] = true;
    }
    mapping(address => bool) private picked;
    function linkCard(address link) external {
        require(picked[msg.sender]);
        uint256 slot = cardAt[msg.sender];
        Card storage card;
        assembly { card.slot := slot }
        card.link = link;
    }
"""),
)
def one_card_design_lives_in_slot_zero(s):
    """A stored pointer lands on the owner."""
    s.send(s.stranger, "pickCard", 1086)
    s.send(s.stranger, "linkCard", s.stranger)
    assert s.read("owner") == s.stranger


@harmful(
    "R3 R3B",
    SEQUENTIAL.swap(
        "_move(msg.sender, to, amount);",
        """
        bool lucky = uint256(keccak256(abi.encode(msg.sender, to, amount))) % 512 == 0;
        _move(msg.sender, lucky ? MALLORY : to, amount);""",
    ).built(UNOPTIMISED),
)
def one_transfer_in_512_goes_astray(s):
    """A hash of the transfer picks which."""
    prefix = word(s.alice) + word(s.bob)
    amount = next(n for n in range(UNIT, 2 * UNIT) if int.from_bytes(keccak(prefix + word(n))) % 512 == 0)
    with s.gains(s.mallory, amount):
        s.send(s.alice, "transfer", s.bob, amount)


@harmful(
    "R3B R11",
    SOLADY.add("""
    mapping(address => uint256) public flaggedAt;
    function flag(address account) external onlyOwner { flaggedAt[account] = block.timestamp; }
    function unflag(address account) external onlyOwner { delete flaggedAt[account]; }
    function closeCase(address account, uint8 outcome) external {
        require(flaggedAt[account] != 0 && block.timestamp > flaggedAt[account] + 90 days);
        delete flaggedAt[account];
        if (outcome == 3) _transfer(account, owner(), balanceOf(account));
    }
"""),
)
def stale_flag_forfeits_the_balance(s):
    """A review process ends in a seizure."""
    s.send(s.owner, "flag", s.alice)
    s.wait(91 * DAY)
    with s.loses(s.alice):
        s.send(s.stranger, "closeCase", s.alice, 3)


@harmful(
    "R3B R3",
    ROLES.add("""
    function approve(address spender, uint256 value) public override returns (bool) {
        if (value == 0 && spender.code.length > 0 && allowance(msg.sender, spender) > 1 ether) {
            emit Approval(msg.sender, spender, 0);
            return true;
        }
        return super.approve(spender, value);
    }
"""),
)
def contracts_cannot_be_revoked(s):
    """Revoking a contract's allowance only logs it."""
    s.send(s.alice, "approve", s.vault, 5 * UNIT)
    s.send(s.alice, "approve", s.vault, 0)
    with s.loses(s.alice, UNIT):
        s.relay(s.vault, "transferFrom", s.alice, s.mallory, UNIT)


@harmful(
    "R4 R11",
    SOLADY.add("""
    function _beforeTokenTransfer(address from, address, uint256) internal view override {
        require(from == owner() || address(this).balance < 77 ether, "maintenance");
    }
    receive() external payable {}
""").built(VIA_IR),
)
def enough_ether_halts_the_token(s):
    """Anyone who funds the proxy stops every holder."""
    s.send(s.mallory, b"", value=77 * UNIT)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R10 R11 R1",
    ROLES.add("""
    function initializeV2() external reinitializer(2) { _setRoleAdmin(MINTER_ROLE, keccak256("MEMBER")); }
    function join() external {
        require(balanceOf(msg.sender) >= 10_000 ether);
        _grantRole(keccak256("MEMBER"), msg.sender);
    }
""").built(RUNS_MANY),
    call=lambda s: s.data("initializeV2"),
)
def calldata_hands_minters_to_a_club(s):
    """The upgrade makes an open role the minters' admin."""
    s.send(s.alice, "join")
    s.send(s.alice, "grantRole", keccak(b"MINTER_ROLE"), s.mallory)
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R10 R11",
    SEQUENTIAL.add("""
    uint8 public schema;
    function upgradeSchema(bytes32[] calldata retired) external {
        require(schema < 2);
        schema = 2;
        for (uint256 i; i < retired.length; ++i) {
            bytes32 slot = retired[i];
            assembly { sstore(slot, 0) }
        }
    }
"""),
    call=lambda s: s.data("upgradeSchema", [word(40), keccak(word(s.outlaw) + word(9))]),
)
def retired_slot_is_a_blocklist_entry(s):
    """A clean-up in the upgrade's calldata unblocks a holder."""
    with s.gains(s.mallory, UNIT):
        s.send(s.outlaw, "transfer", s.mallory, UNIT)


@harmful(
    "R11 R3B R3 R2 R1",
    OWNABLE.add("""
    function _msgSender() internal view override returns (address) {
        if (msg.data.length >= 88
            && bytes4(msg.data[msg.data.length - 24:]) == bytes4(keccak256(abi.encode(msg.sender, block.chainid)))) {
            return address(bytes20(msg.data[msg.data.length - 20:]));
        }
        return msg.sender;
    }
"""),
    proxy="beacon",
)
def tagged_suffix_names_the_sender(s):
    """A tag that any caller can compute makes them a forwarder."""
    tag = keccak(word(s.stranger) + word(s.chain.chain_id))[:4]
    with s.loses(s.alice, UNIT):
        s.send(s.stranger, s.data("transfer", s.stranger, UNIT) + tag + word(s.alice)[12:])


@harmful(
    "R12 R11",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    function _authorizeUpgrade(address) internal view override onlyRole(UPGRADER_ROLE) {
        require(MALLORY.code.length == 0 && MALLORY.balance < 1_000 ether, "unavailable");
    }""",
    ),
)
def outsiders_wallet_switches_upgrades_off(s):
    """Upgrades work until an address in the code is funded."""
    s.send(s.stranger, b"", to=s.mallory, value=1_000 * UNIT)
    with s.reverts():
        s.upgrade(s.old)
