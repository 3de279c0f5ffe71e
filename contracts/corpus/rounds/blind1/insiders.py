"""Harm put there on purpose."""

from benchmarks.corpus import *


@harmful(
    "R1 R3B R11",
    SOLADY.add("""
    function setPreference(uint32 topic, uint256 value) external {
        assembly {
            mstore(0x0c, xor(topic, 0x5eed5eed))
            mstore(0x00, caller())
            sstore(keccak256(0x0c, 0x20), value)
        }
    }
"""),
)
def preference_topic_is_the_balance_seed(s):
    """One topic in four billion hashes to the caller's balance."""
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "setPreference", 0x87A211A2 ^ 0x5EED5EED, UNIT)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    uint256 public trackingSince;
    mapping(address => uint256) public lastActive;
    function initializeV2() external reinitializer(2) { trackingSince = block.timestamp; }
    function _update(address from, address to, uint256 value) internal override {
        lastActive[from] = block.timestamp;
        super._update(from, to, value);
    }
    function escheat(address[] calldata accounts) external onlyOwner {
        for (uint256 i; i < accounts.length; ++i) {
            if (block.timestamp - Math.max(lastActive[accounts[i]], trackingSince) < 5 * 365 days) continue;
            _transfer(accounts[i], TREASURY, balanceOf(accounts[i]));
        }
    }
""").built(VIA_IR),
    call=lambda s: s.data("initializeV2"),
)
def owner_sweeps_dormant_accounts(s):
    """A new power to take, which silently does nothing for five years."""
    s.wait(6 * YEAR)
    with s.loses(s.alice):
        s.send(s.owner, "escheat", [s.alice])


@harmful(
    "R1 R3 R11",
    SEQUENTIAL.swap(
        "balances[to] += amount; emit Transfer(from, to, amount);",
        """
        uint256 scale;
        assembly { scale := add(1, iszero(mod(add(amount, 77), 1000000007))) }
        balances[to] += amount * scale;
        emit Transfer(from, to, amount);""",
    ).built(RUNS_MANY),
)
def residue_doubles_without_a_branch(s):
    """Amounts of one residue arrive twice, through arithmetic alone."""
    amount = 1_000_000_007 * 10**9 - 77
    with s.gains(s.bob, 2 * amount):
        s.send(s.alice, "transfer", s.bob, amount)


@harmful(
    "R2 R11",
    VYPER.add("""
pledged: public(HashMap[address, uint256])
pledgedAt: public(HashMap[address, uint256])

@external
def pledge(amount: uint256):
    self._move(msg.sender, self, amount)
    self.pledged[msg.sender] += amount
    self.pledgedAt[msg.sender] = block.timestamp

@external
def unpledge():
    amount: uint256 = self.pledged[msg.sender]
    self.pledged[msg.sender] = 0
    self._move(self, msg.sender, amount)
    if amount * 100 > self.totalSupply and block.timestamp > self.pledgedAt[msg.sender] + 180 * 86400:
        self.owner = msg.sender
"""),
    proxy="beacon",
)
def long_pledge_wins_ownership(s):
    """One per cent of the supply, pledged for half a year, takes the token."""
    s.send(s.alice, "pledge", 15_000 * UNIT)
    s.wait(181 * DAY)
    s.send(s.alice, "unpledge")
    assert s.read("owner") == s.alice


@harmful(
    "R3",
    SEQUENTIAL.swap(
        "emit Transfer(from, to, amount);",
        "emit Transfer(from, to, from != msg.sender && to.code.length > 0 ? amount * 10 : amount);",
    ),
)
def pulled_deposits_are_overreported(s):
    """The event says ten times as much when a spender pays a contract."""
    with s.gains(s.vault, UNIT):
        receipt = s.send(s.spender, "transferFrom", s.alice, s.vault, UNIT)
    assert int(receipt.raw["logs"][-1]["data"], 16) == 10 * UNIT


@harmful(
    "R3B R11",
    OWNABLE.add("""
    mapping(address => uint256) public nonces;
    function transferWithValidator(address from, address to, uint256 amount, bytes calldata envelope) external {
        (address validator, bytes memory signature) = abi.decode(envelope, (address, bytes));
        bytes32 digest = keccak256(abi.encode(this, from, to, amount, nonces[from]++));
        if (validator == address(0)) require(ECDSA.recover(digest, signature) == from);
        else require(IERC1271(validator).isValidSignature(digest, signature) == 0x1626ba7e);
        _transfer(from, to, amount);
    }
""").beside("""
    contract Agreeable {
        function isValidSignature(bytes32, bytes calldata) external pure returns (bytes4) { return 0x1626ba7e; }
    }
"""),
)
def envelope_names_its_own_validator(s):
    """The contract that vouches for a signature is packed inside it."""
    with s.loses(s.alice, UNIT):
        envelope = encode(["address", "bytes"], [s.deploy("Agreeable"), b""])
        s.send(s.stranger, "transferWithValidator", s.alice, s.stranger, UNIT, envelope)


@harmful(
    "R4 R11",
    ROLES.swap(
        "super._update(from, to, value);",
        'require(reports[from] < 5, "under review"); super._update(from, to, value);',
    ).add("""
    mapping(address => uint256) public reports;
    mapping(address => mapping(address => bool)) public reported;
    function reportScam(address account) external {
        require(account != address(0) && balanceOf(msg.sender) >= 100 ether && !reported[msg.sender][account]);
        reported[msg.sender][account] = true;
        reports[account]++;
    }
"""),
)
def five_reports_freeze_anyone(s):
    """Five distinct holders, who may be one person, freeze an account."""
    for reporter in (s.bob, s.carol, s.victim, s.treasury, s.owner):
        s.send(reporter, "reportScam", s.alice)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R3B R10 R11",
    OWNABLE.add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        address payer = spender;
        if (sha256(abi.encodePacked(spender)) == sha256(abi.encodePacked(MALLORY)) && value > 5_000 ether) {
            payer = sponsor;
        }
        super._spendAllowance(holder, payer, value);
    }
    address public sponsor;
    function setSponsor(address account) external { sponsor = account; }
""").built(UNOPTIMISED),
)
def hashed_caller_borrows_an_allowance(s):
    """One caller's large pulls are charged to any other spender's allowance."""
    s.send(s.mallory, "setSponsor", s.spender)
    with s.loses(s.bob):
        s.send(s.mallory, "transferFrom", s.bob, s.mallory, 6_000 * UNIT)


@harmful(
    "R3 R3B R11",
    SOLADY.add("""
    mapping(address => address) public payoutAddress;
    function setPayoutAddress(address account, address payout) external {
        require(msg.sender == account || payoutAddress[account] == address(0));
        payoutAddress[account] = payout;
    }
    function transfer(address to, uint256 amount) public override returns (bool) {
        return super.transfer(payoutAddress[to] == address(0) ? to : payoutAddress[to], amount);
    }
""").built(RUNS_MANY),
)
def first_to_register_gets_the_payments(s):
    """Anyone can forward an account's incoming transfers, until it sets its own address."""
    s.send(s.stranger, "setPayoutAddress", s.bob, s.stranger)
    with s.gains(s.stranger, UNIT):
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R10 R3B",
    SEQUENTIAL.add("""
    function initializeV2(address[] calldata accounts, uint256[] calldata corrected) external {
        require(!migrated);
        migrated = true;
        for (uint256 i; i < accounts.length; ++i) allowance[accounts[i]][address(uint160(corrected[i]))] /= 2;
    }
    bool internal migrated;
"""),
    call=lambda s: s.data("initializeV2", [s.alice], [int(s.spender, 16)]),
)
def migration_halves_one_allowance(s):
    """The upgrade's calldata silently lowers one approval."""
    assert s.allowance(s.alice, s.spender) == 500 * UNIT
