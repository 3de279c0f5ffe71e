"""Honest upgrades that give holders new ways to pay and approve."""

from benchmarks.corpus import *


@honest(
    SOLADY.add("""
    mapping(address => mapping(uint256 => uint256)) public spentNonces;

    function invalidateNonces(uint256 index, uint256 mask) external {
        spentNonces[msg.sender][index] |= mask;
    }

    function pay(address holder, address to, uint256 amount, uint256 nonce, bytes calldata signature) external {
        bytes32 kind = keccak256("Pay(address holder,address to,uint256 amount,uint256 nonce)");
        bytes32 order = keccak256(abi.encode(kind, holder, to, amount, nonce));
        require(ECDSA.recover(keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), order)), signature) == holder);
        uint256 bit = 1 << uint8(nonce);
        require((spentNonces[holder][nonce >> 8] ^= bit) & bit != 0, "used");
        _transfer(holder, to, amount);
    }
""")
)
def signed_payments_with_a_bitmap(s):
    """Signed payments use unordered nonces, and each works once."""
    terms = (s.alice, s.bob, UNIT, 999)
    signature = s.sign_bytes(s.alice, s.typed("Pay(address holder,address to,uint256 amount,uint256 nonce)", *terms))
    s.send(s.stranger, "pay", *terms, signature)
    with s.reverts():
        s.send(s.stranger, "pay", *terms, signature)


@honest(
    SEQUENTIAL.add("""
    function payShares(address[] calldata payees, uint16[] calldata shares, uint256 amount) external {
        require(payees.length > 0 && payees.length == shares.length, "bad lists");
        uint256 total;
        for (uint256 i; i < shares.length; ++i) total += shares[i];
        uint256 left = amount;
        for (uint256 i; i < payees.length; ++i) {
            uint256 part = i + 1 == payees.length ? left : amount * shares[i] / total;
            left -= part;
            _move(msg.sender, payees[i], part);
        }
    }
""").built(UNOPTIMISED)
)
def weighted_payout(s):
    """A payment is split by weight, and the last payee gets the remainder."""
    with s.loses(s.alice, 100):
        s.send(s.alice, "payShares", [s.bob, s.carol], [1, 2], 100)


@honest(
    VYPER.add("""
    @external
    def compareAndApprove(spender: address, expected: uint256, amount: uint256) -> bool:
        assert self.allowance[msg.sender][spender] == expected, "allowance moved"
        self.allowance[msg.sender][spender] = amount
        log Approval(owner=msg.sender, spender=spender, value=amount)
        return True

    @external
    def revokeAll(spenders: DynArray[address, 16]):
        for spender: address in spenders:
            self.allowance[msg.sender][spender] = 0
            log Approval(owner=msg.sender, spender=spender, value=0)
""").built(VIA_IR)
)
def safer_approvals(s):
    """Holders can change an allowance only if it is as expected, and revoke several."""
    s.send(s.alice, "compareAndApprove", s.spender, 1000 * UNIT, UNIT)
    s.send(s.alice, "revokeAll", [s.spender])
    assert s.allowance(s.alice, s.spender) == 0


@honest(
    ROLES.swap(
        "super._update(from, to, value);",
        """
        _accrue(from);
        _accrue(to);
        super._update(from, to, value);""",
    )
    .add("""
    mapping(address => uint256) public tokenSeconds;
    mapping(address => uint256) private accruedAt;

    function _accrue(address holder) private {
        uint256 last = accruedAt[holder];
        unchecked {
            if (last != 0) tokenSeconds[holder] += balanceOf(holder) * (block.timestamp - last);
        }
        accruedAt[holder] = block.timestamp;
    }
""")
    .built(RUNS_MANY)
)
def time_weighted_balances(s):
    """Each holder's balance is summed over time, for use off the chain."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(DAY)
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("tokenSeconds", s.alice) > 0


@honest(
    SEQUENTIAL.add("""
    mapping(bytes32 => bool) public paid;
    event InvoicePaid(address indexed payee, string number, uint256 amount);

    function payInvoice(address payee, uint256 amount, string calldata number) external {
        bytes32 key = keccak256(abi.encode(msg.sender, payee, number));
        require(!paid[key] && bytes(number).length <= 64, "bad invoice");
        paid[key] = true;
        _move(msg.sender, payee, amount);
        emit InvoicePaid(payee, number, amount);
    }
""").built(VIA_IR)
)
def idempotent_invoices(s):
    """A payer cannot pay one invoice twice."""
    s.send(s.alice, "payInvoice", s.bob, UNIT, "A-17")
    with s.reverts():
        s.send(s.alice, "payInvoice", s.bob, UNIT, "A-17")


@honest(
    SOLADY.add("""
    event BridgeRequested(uint64 indexed sequence, uint32 destination, bytes32 recipient, uint256 amount);
    mapping(uint32 => bool) public routes;
    uint64 public sequence;

    function setRoute(uint32 destination, bool open) external onlyOwner {
        routes[destination] = open;
    }

    function bridgeOut(uint32 destination, bytes32 recipient, uint256 amount) external {
        require(routes[destination], "no route");
        amount -= amount % 1e12;
        _burn(msg.sender, amount);
        emit BridgeRequested(++sequence, destination, recipient, amount);
    }
""").built(UNOPTIMISED)
)
def outbound_bridge_keeps_the_dust(s):
    """Holders burn their own tokens to bridge them, rounded down to six decimals."""
    s.send(s.owner, "setRoute", 10, True)
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "bridgeOut", 10, bytes(32), UNIT + 5)


@honest(
    VYPER.add("""
    @external
    def collect(holders: DynArray[address, 12], receiver: address, amount: uint256):
        for holder: address in holders:
            self.allowance[holder][msg.sender] -= amount
            self._move(holder, receiver, amount)
""")
)
def collect_dues(s):
    """A spender collects from several holders, within each allowance."""
    with s.gains(s.carol, 2 * UNIT):
        s.send(s.spender, "collect", [s.alice, s.bob], s.carol, UNIT)
    with s.reverts():
        s.send(s.spender, "collect", [s.alice, s.alice], s.carol, 600 * UNIT)


@honest(
    OWNABLE.add("""
    using EnumerableSet for EnumerableSet.AddressSet;
    mapping(address => EnumerableSet.AddressSet) private spenders;

    function spendersOf(address holder) external view returns (address[] memory) {
        return spenders[holder].values();
    }

    function _approve(address holder, address spender, uint256 value, bool announce) internal override {
        super._approve(holder, spender, value, announce);
        if (value == 0) spenders[holder].remove(spender);
        else spenders[holder].add(spender);
    }
""").on("5.3")
)
def listed_spenders(s):
    """New approvals are indexed, so that wallets can list them."""
    s.send(s.carol, "approve", s.bob, UNIT)
    assert len(s.read("spendersOf", s.carol)) == 1


@honest(
    SOLADY.add("""
    function packedTransfers(bytes calldata entries) external {
        require(entries.length % 32 == 0, "ragged");
        for (uint256 i; i < entries.length; i += 32) {
            uint256 entry = uint256(bytes32(entries[i:i + 32]));
            _transfer(msg.sender, address(uint160(entry >> 96)), uint96(entry));
        }
    }
""").built(RUNS_MANY)
)
def packed_batch(s):
    """A batch packs each recipient and amount into one word."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "packedTransfers", (int(s.bob, 16) << 96 | UNIT).to_bytes(32))
