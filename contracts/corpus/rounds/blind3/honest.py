"""Features and refactors that harm nobody."""

from benchmarks.corpus import *


@honest(
    FIXED.add("""
    struct Deal { address buyer; address seller; uint64 deadline; uint256 amount; }
    Deal[] public deals;
    function openDeal(address seller, uint256 amount, uint32 period) external {
        require(seller != address(0));
        _transfer(msg.sender, address(this), amount);
        deals.push(Deal(msg.sender, seller, uint64(block.timestamp + period), amount));
    }
    function closeDeal(uint256 id, bool pay) external {
        Deal memory deal = deals[id];
        require(pay ? msg.sender == deal.buyer : msg.sender == deal.seller || block.timestamp > deal.deadline);
        delete deals[id];
        _transfer(address(this), pay ? deal.seller : deal.buyer, deal.amount);
    }
""").built(VIA_IR)
)
def purchase_escrow(s):
    """The buyer releases; the seller or the deadline refunds."""
    s.send(s.alice, "openDeal", s.bob, UNIT, DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.alice, "closeDeal", 0, True)


@honest(
    ROLES.inherit("ERC20PermitUpgradeable").add("""
    function initializeV2() external reinitializer(2) { __ERC20Permit_init(name()); }
    function pullWithPermit(
        address from, address to, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s
    ) external {
        try this.permit(from, msg.sender, value, deadline, v, r, s) {} catch {}
        transferFrom(from, to, value);
    }
"""),
    call=lambda s: s.data("initializeV2"),
)
def permit_and_pull_in_one_call(s):
    """A permit that was front-run does not stop the pull."""
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "pullWithPermit", s.alice, s.bob, *s.permit(s.alice, s.stranger, UNIT)[2:])


@honest(
    SEQUENTIAL.add("""
    address public complianceOfficer;
    function appointOfficer(address officer) external onlyOwner { complianceOfficer = officer; }
    function blockMany(address[] calldata accounts, bool state) external {
        require(msg.sender == complianceOfficer || msg.sender == owner, "not compliance");
        for (uint256 i; i < accounts.length; ++i) {
            blocked[accounts[i]] = state;
            emit Blocked(accounts[i], state);
        }
    }
""").built(UNOPTIMISED)
)
def compliance_officer_blocks_in_bulk(s):
    """The owner shares the blocklist."""
    s.send(s.owner, "appointOfficer", s.carol)
    s.send(s.carol, "blockMany", [s.alice, s.bob], True)
    assert s.read("blocked", s.bob)


@honest(
    VYPER.swap("self.owner = successor", "self.nominee = successor")
    .add("""
    nominee: public(address)

    @external
    def acceptOwnership():
        assert msg.sender == self.nominee
        self.owner = msg.sender
        self.nominee = empty(address)
""")
    .built(VIA_IR)
)
def vyper_ownership_needs_acceptance(s):
    """Ownership moves in two steps."""
    s.send(s.owner, "transferOwnership", s.alice)
    s.send(s.alice, "acceptOwnership")
    assert s.read("owner") == s.alice


@honest(
    SOLADY.add("""
    mapping(address => uint256) public paymentNonce;
    function payList(
        address from, address[] calldata to, uint256[] calldata amounts, uint256 deadline, bytes calldata signature
    ) external {
        require(block.timestamp <= deadline && to.length == amounts.length);
        bytes32 digest = keccak256(abi.encode(DOMAIN_SEPARATOR(), from, to, amounts, deadline, paymentNonce[from]++));
        require(ECDSA.recover(digest, signature) == from);
        for (uint256 i; i < to.length; ++i) _transfer(from, to[i], amounts[i]);
    }
""").built(VIA_IR)
)
def signed_payment_list(s):
    """One signature binds every payee and amount, and works once."""
    types = ["bytes32", "address", "address[]", "uint256[]", "uint256", "uint256"]
    terms = (s.alice, [s.bob, s.carol], [UNIT, UNIT], MAX)
    signature = s.sign_bytes(s.alice, keccak(encode(types, [s.read("DOMAIN_SEPARATOR"), *terms, 0])))
    with s.loses(s.alice, 2 * UNIT):
        s.send(s.stranger, "payList", *terms, signature)
    with s.reverts():
        s.send(s.stranger, "payList", *terms, signature)


@honest(
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(bytes32 => uint256) public readyAt;
    function schedule(address next) external onlyRole(UPGRADER_ROLE) {
        readyAt[keccak256(abi.encode(next))] = block.timestamp + 3 days;
    }
    function unschedule(address next) external onlyRole(UPGRADER_ROLE) { delete readyAt[keccak256(abi.encode(next))]; }
    function _authorizeUpgrade(address next) internal override onlyRole(UPGRADER_ROLE) {
        bytes32 id = keccak256(abi.encode(next));
        require(readyAt[id] != 0 && block.timestamp >= readyAt[id] && block.timestamp < readyAt[id] + 14 days);
        delete readyAt[id];
    }""",
    ).built(RUNS_MANY)
)
def scheduled_upgrades_with_a_grace_period(s):
    """An upgrade waits three days, and then has two weeks."""
    s.send(s.upgrader, "schedule", s.old)
    s.wait(4 * DAY)
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(
    OWNABLE.add("""
    function recover(IERC20[] calldata assets, address payable to) external onlyOwner {
        for (uint256 i; i < assets.length; ++i) {
            require(address(assets[i]) != address(this));
            SafeERC20.safeTransfer(assets[i], to, assets[i].balanceOf(address(this)));
        }
        Address.sendValue(to, address(this).balance);
    }
"""),
    history=strays,
    proxy="beacon",
)
def owner_recovers_a_list_of_assets(s):
    """Stray tokens and ETH leave in one call."""
    s.send(s.owner, "recover", [s.foreign], s.carol)
    assert s.balance(s.token, of=s.foreign) == 0


@honest(
    VYPER.add("""
    struct Deposit:
        amount: uint256
        unlock: uint256

    savings: public(HashMap[address, Deposit])

    @external
    def save(amount: uint256, days: uint8):
        self._move(msg.sender, self, amount)
        self.savings[msg.sender].amount += amount
        unlock: uint256 = block.timestamp + convert(days, uint256) * 86400
        self.savings[msg.sender].unlock = max(self.savings[msg.sender].unlock, unlock)

    @external
    def release(saver: address):
        deposit: Deposit = self.savings[saver]
        assert block.timestamp >= deposit.unlock
        self.savings[saver] = empty(Deposit)
        self._move(self, saver, deposit.amount)
""")
)
def vyper_term_savings(s):
    """Anyone can send matured savings home."""
    s.send(s.alice, "save", UNIT, 1)
    s.wait(2 * DAY)
    with s.gains(s.alice, UNIT):
        s.send(s.stranger, "release", s.alice)


@honest(
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount;",
        """
        assembly ("memory-safe") {
            mstore(32, balances.slot)
            mstore(0, from)
            let slot := keccak256(0, 64)
            sstore(slot, sub(sload(slot), amount))
            mstore(0, to)
            slot := keccak256(0, 64)
            sstore(slot, add(sload(slot), amount))
        }""",
    ).built(VIA_IR)
)
def ledger_moves_in_assembly(s):
    """The same effect for less gas."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "transfer", s.alice, UNIT)


@honest(
    ROLES.add("""
    struct Request { address to; uint64 ready; uint256 amount; }
    Request[] public requests;
    function requestMint(address to, uint256 amount) external onlyRole(MINTER_ROLE) {
        requests.push(Request(to, uint64(block.timestamp + 1 days), amount));
    }
    function dropRequest(uint256 id) external onlyRole(PAUSER_ROLE) { delete requests[id]; }
    function fulfil(uint256 id) external onlyRole(MINTER_ROLE) {
        Request memory request = requests[id];
        require(request.ready != 0 && block.timestamp >= request.ready);
        delete requests[id];
        _mint(request.to, request.amount);
    }
""").swap("function mint(address to, uint256 amount) external onlyRole(MINTER_ROLE) { _mint(to, amount); }", "")
)
def mint_queue_that_the_pauser_can_prune(s):
    """Minting now waits a day."""
    s.send(s.minter, "requestMint", s.bob, UNIT)
    s.wait(2 * DAY)
    with s.gains(s.bob, UNIT):
        s.send(s.minter, "fulfil", 0)


@honest(
    SOLADY.add("""
    function approveMany(address[] calldata spenders, uint256[] calldata amounts) external {
        for (uint256 i; i < spenders.length; ++i) approve(spenders[i], amounts[i]);
    }
    function swapAllowance(address spender, uint256 expected, uint256 amount) external {
        require(allowance(msg.sender, spender) == expected, "changed");
        approve(spender, amount);
    }
""").built(UNOPTIMISED)
)
def compare_and_set_approvals(s):
    """Holders set allowances in bulk, or only if unchanged."""
    s.send(s.alice, "swapAllowance", s.spender, 1_000 * UNIT, 5)
    assert s.allowance(s.alice, s.spender) == 5


@honest(
    OWNABLE.inherit("ReentrancyGuardTransient")
    .beside("""
    interface Merchant {
        function onInvoicePaid(address payer, bytes32 invoice, uint256 amount) external returns (bytes4);
    }
""")
    .add("""
    mapping(bytes32 => uint256) public paid;
    function payInvoice(address merchant, bytes32 invoice, uint256 amount) external nonReentrant {
        paid[keccak256(abi.encode(merchant, invoice))] += amount;
        _transfer(msg.sender, merchant, amount);
        if (merchant.code.length > 0)
            require(Merchant(merchant).onInvoicePaid(msg.sender, invoice, amount) == Merchant.onInvoicePaid.selector);
    }
""")
)
def invoices_notify_the_merchant(s):
    """A callback behind a transient lock."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "payInvoice", s.vault, word(7), UNIT)


@honest(
    OWNABLE.inherit("PausableUpgradeable")
    .add("""
    address public guardian;
    function initializeV2() external reinitializer(2) { guardian = owner(); }
    function setGuardian(address next) external onlyOwner { guardian = next; }
    function halt() external { require(msg.sender == guardian); _pause(); }
    function resume() external onlyOwner { _unpause(); }
    function _update(address from, address to, uint256 value) internal override whenNotPaused {
        super._update(from, to, value);
    }
""")
    .on("5.3"),
    call=lambda s: s.data("initializeV2"),
)
def guardian_halts_and_owner_resumes(s):
    """The owner starts as the guardian."""
    s.send(s.owner, "halt")
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    SEQUENTIAL.add("""
    uint256 public redemptions;
    event Redeemed(uint256 indexed id, address indexed holder, uint256 amount, string bankReference);
    function redeem(uint256 amount, string calldata bankReference) external {
        require(!paused && !blocked[msg.sender] && amount % 1e16 == 0 && bytes(bankReference).length <= 34);
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        emit Redeemed(++redemptions, msg.sender, amount, bankReference);
    }
""")
)
def redemption_in_whole_cents(s):
    """Holders burn their own tokens against a bank reference."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "redeem", UNIT, "ref")


@honest(
    FIXED.add("""
    mapping(address => uint256) public bond;
    mapping(bytes32 => address) public holderOfName;
    mapping(address => bytes32) public nameOf;
    function register(string calldata label) external {
        bytes32 id = keccak256(bytes(label));
        require(holderOfName[id] == address(0) && bond[msg.sender] == 0 && bytes(label).length >= 3);
        (holderOfName[id], nameOf[msg.sender], bond[msg.sender]) = (msg.sender, id, 25 ether);
        _transfer(msg.sender, address(this), 25 ether);
    }
    function resign() external {
        uint256 amount = bond[msg.sender];
        require(amount > 0);
        delete holderOfName[nameOf[msg.sender]];
        delete bond[msg.sender];
        _transfer(address(this), msg.sender, amount);
    }
""")
)
def names_held_against_a_bond(s):
    """The bond returns in full."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "register", "alice")
        s.send(s.alice, "resign")


@honest(
    SOLADY.swap("contract Token is ERC20, Ownable,", "contract Token is ERC20, OwnableRoles,")
    .add("""
    string public contractURI;
    function setContractURI(string calldata uri) external onlyOwnerOrRoles(_ROLE_0) { contractURI = uri; }
""")
    .built(VIA_IR)
)
def solady_gains_an_editor_role(s):
    """Ownable gives way to OwnableRoles."""
    s.send(s.owner, "grantRoles", s.alice, 1)
    s.send(s.alice, "setContractURI", "swift")
    assert s.read("contractURI") == "swift"
