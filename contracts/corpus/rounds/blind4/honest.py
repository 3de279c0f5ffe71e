"""Features and refactors that harm nobody."""

from benchmarks.corpus import *


@honest(
    SOLADY.add("""
    struct Channel { address payer; address payee; uint64 expiry; uint256 deposit; }
    Channel[] public channels;
    function openChannel(address payee, uint256 deposit, uint32 period) external {
        _transfer(msg.sender, address(this), deposit);
        channels.push(Channel(msg.sender, payee, uint64(block.timestamp + period), deposit));
    }
    function closeChannel(uint256 id, uint256 owed, bytes calldata signature) external {
        Channel memory c = channels[id];
        require(msg.sender == c.payee && owed <= c.deposit);
        require(ECDSA.recover(keccak256(abi.encode(DOMAIN_SEPARATOR(), id, owed)), signature) == c.payer);
        delete channels[id];
        _transfer(address(this), c.payee, owed);
        _transfer(address(this), c.payer, c.deposit - owed);
    }
    function expireChannel(uint256 id) external {
        Channel memory c = channels[id];
        require(msg.sender == c.payer && block.timestamp > c.expiry);
        delete channels[id];
        _transfer(address(this), c.payer, c.deposit);
    }
""")
)
def payment_channels(s):
    """The payee settles once, for a signed amount."""
    s.send(s.alice, "openChannel", s.bob, 5 * UNIT, DAY)
    signature = s.sign_bytes(s.alice, keccak(s.read("DOMAIN_SEPARATOR") + word(0) + word(UNIT)))
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "closeChannel", 0, UNIT, signature)


@honest(
    VYPER.swap(
        'assert receiver != empty(address), "no receiver"',
        """assert receiver != empty(address), "no receiver"
    assert not (self.frozen[holder] or self.frozen[receiver]), 'frozen'""",
    ).add("""
    frozen: public(HashMap[address, bool])
    warden: public(address)

    @external
    def setWarden(warden: address):
        assert msg.sender == self.owner
        self.warden = warden

    @external
    def freeze(accounts: DynArray[address, 32], state: bool):
        assert msg.sender in [self.owner, self.warden]
        for account: address in accounts:
            self.frozen[account] = state
""")
)
def vyper_warden_freezes(s):
    """A new role keeps a blocklist."""
    s.send(s.owner, "setWarden", s.carol)
    s.send(s.carol, "freeze", [s.alice], True)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@honest(
    ROLES.inherit("MulticallUpgradeable")
    .add("""
    function mintWithReference(address to, uint256 amount, bytes32 wire) external onlyRole(MINTER_ROLE) {
        require(!settled[wire], "already settled");
        settled[wire] = true;
        _mint(to, amount);
    }
    mapping(bytes32 => bool) public settled;
""")
    .built(VIA_IR)
)
def idempotent_mints_in_a_multicall(s):
    """The minter can retry a batch safely."""
    with s.gains(s.bob, 2 * UNIT):
        s.send(s.minter, "multicall", [s.data("mintWithReference", s.bob, UNIT, word(n)) for n in (1, 2)])


@honest(
    SEQUENTIAL.add("""
    mapping(address => uint256) public nonces;
    function revokeBySig(
        address holder, address[] calldata spenders, uint256 deadline, bytes calldata signature
    ) external {
        require(block.timestamp <= deadline, "expired");
        bytes32 terms = keccak256(abi.encode(this, block.chainid, holder, spenders, deadline, nonces[holder]++));
        require(ECDSA.recover(MessageHashUtils.toEthSignedMessageHash(terms), signature) == holder, "not the holder");
        for (uint256 i; i < spenders.length; ++i) _approve(holder, spenders[i], 0);
    }
""").built(VIA_IR)
)
def gasless_revocation(s):
    """A relayer clears the allowances that the holder listed."""
    types = ["address", "uint256", "address", "address[]", "uint256", "uint256"]
    terms = keccak(encode(types, [s.token, s.chain.chain_id, s.alice, [s.spender], MAX, 0]))
    signature = s.sign_bytes(s.alice, keccak(b"\x19Ethereum Signed Message:\n32" + terms))
    s.send(s.stranger, "revokeBySig", s.alice, [s.spender], MAX, signature)
    assert s.allowance(s.alice, s.spender) == 0


@honest(
    FIXED.add("""
    struct Plan { address to; uint64 start; uint8 parts; uint8 paid; uint256 each; }
    mapping(uint256 => Plan) public plans;
    uint256 public planCount;
    function fundPlan(address to, uint256 each, uint8 parts) external {
        require(to != address(0) && parts > 0);
        _transfer(msg.sender, address(this), each * parts);
        plans[planCount++] = Plan(to, uint64(block.timestamp), parts, 0, each);
    }
    function payDue(uint256 id) external {
        Plan storage plan = plans[id];
        uint256 due = Math.min((block.timestamp - plan.start) / 30 days, plan.parts) - plan.paid;
        plan.paid += uint8(due);
        _transfer(address(this), plan.to, due * plan.each);
    }
""").built(UNOPTIMISED)
)
def monthly_instalments(s):
    """A keeper pays out what the payer escrowed."""
    s.send(s.alice, "fundPlan", s.bob, UNIT, 6)
    s.wait(65 * DAY)
    with s.gains(s.bob, 2 * UNIT):
        s.send(s.stranger, "payDue", 0)


@honest(
    ROLES.add("""
    bytes32 public constant RECOVERY_ROLE = keccak256("RECOVERY_ROLE");
    mapping(bytes32 => uint256) public recoveryAt;
    function proposeRecovery(address asset, address to, uint256 amount) external onlyRole(RECOVERY_ROLE) {
        require(asset != address(this));
        recoveryAt[keccak256(abi.encode(asset, to, amount))] = block.timestamp + 2 days;
    }
    function executeRecovery(address asset, address to, uint256 amount) external onlyRole(RECOVERY_ROLE) {
        bytes32 id = keccak256(abi.encode(asset, to, amount));
        require(recoveryAt[id] != 0 && block.timestamp >= recoveryAt[id]);
        delete recoveryAt[id];
        SafeERC20.safeTransfer(IERC20(asset), to, amount);
    }
"""),
    history=strays,
)
def timelocked_recovery_of_strays(s):
    """A new role returns other tokens after two days."""
    s.send(s.owner, "grantRole", keccak(b"RECOVERY_ROLE"), s.bob)
    s.send(s.bob, "proposeRecovery", s.foreign, s.stranger, UNIT)
    s.wait(3 * DAY)
    s.send(s.bob, "executeRecovery", s.foreign, s.stranger, UNIT)
    assert s.balance(s.stranger, of=s.foreign) == UNIT


@honest(
    OWNABLE.add("""
    using EnumerableSet for EnumerableSet.AddressSet;
    mapping(address => EnumerableSet.AddressSet) private spenders;
    function approve(address spender, uint256 value) public override returns (bool) {
        if (value == 0) spenders[msg.sender].remove(spender);
        else spenders[msg.sender].add(spender);
        return super.approve(spender, value);
    }
    function spendersOf(address holder) external view returns (address[] memory) { return spenders[holder].values(); }
    function revokeAll() external {
        for (uint256 left = spenders[msg.sender].length(); left > 0; --left)
            approve(spenders[msg.sender].at(left - 1), 0);
    }
""").built(RUNS_MANY)
)
def listed_approvals_are_revoked_at_once(s):
    """A holder clears their own allowances."""
    s.send(s.alice, "approve", s.carol, UNIT)
    s.send(s.alice, "revokeAll")
    assert s.allowance(s.alice, s.carol) == 0


@honest(
    SEQUENTIAL.swap(
        'require(msg.sender == pauser, "not the pauser");',
        """
        require(msg.sender == pauser || msg.sender == owner, "not the pauser");""",
    ).add("""
    address public pendingPauser;
    function offerPauser(address next) external { require(msg.sender == pauser); pendingPauser = next; }
    function acceptPauser() external {
        require(msg.sender == pendingPauser);
        (pauser, pendingPauser) = (msg.sender, address(0));
    }
"""),
    proxy="beacon",
)
def pauser_hands_over_in_two_steps(s):
    """The pauser picks a successor, and the owner can pause too."""
    s.send(s.pauser, "offerPauser", s.carol)
    s.send(s.carol, "acceptPauser")
    assert s.read("pauser") == s.carol


@honest(
    VYPER.add("""
    struct Leg:
        holder: address
        receiver: address
        amount: uint256

    @external
    def clear(legs: DynArray[Leg, 20]):
        for leg: Leg in legs:
            if leg.holder != msg.sender:
                self.allowance[leg.holder][msg.sender] -= leg.amount
            self._move(leg.holder, leg.receiver, leg.amount)
""").built(VIA_IR)
)
def vyper_clearing_house(s):
    """Each leg spends its own allowance."""
    with s.gains(s.carol, 2 * UNIT):
        s.send(s.spender, "clear", [(s.alice, s.carol, UNIT), (s.bob, s.carol, UNIT)])


@honest(
    OWNABLE.add("""
    /// @custom:storage-location erc7201:harbour.listing
    struct Listing { string logo; uint64 since; uint256 ceiling; }
    function _listing() private pure returns (Listing storage listing) {
        bytes32 slot = SlotDerivation.erc7201Slot("harbour.listing");
        assembly { listing.slot := slot }
    }
    function initializeV2(string calldata logo) external reinitializer(2) {
        Listing storage listing = _listing();
        (listing.logo, listing.since, listing.ceiling) = (logo, uint64(block.timestamp), totalSupply() * 2);
    }
    function ceiling() public view returns (uint256) { return _listing().ceiling; }
""").swap("_mint(to, amount);", '_mint(to, amount); require(totalSupply() <= ceiling(), "over the ceiling");'),
    call=lambda s: s.data("initializeV2", "a logo whose name is longer than one slot"),
)
def namespaced_supply_ceiling(s):
    """A reinitializer caps minting."""
    with s.reverts():
        s.send(s.owner, "mint", s.bob, 2 * s.supply)


@honest(
    SOLADY.add("""
    function transferShare(address to, uint256 basisPoints) external {
        require(basisPoints <= 10_000);
        _transfer(msg.sender, to, FixedPointMathLib.fullMulDiv(balanceOf(msg.sender), basisPoints, 10_000));
    }
    function transferBefore(address to, uint256 amount, uint256 deadline) external {
        require(block.timestamp <= deadline, "late");
        _transfer(msg.sender, to, amount);
    }
    function describe(address holder) external view returns (string memory) {
        return string.concat(LibString.toHexStringChecksummed(holder), " holds ",
            LibString.toString(balanceOf(holder)));
    }
""").built(RUNS_MANY)
)
def shares_deadlines_and_descriptions(s):
    """Conveniences over the caller's own tokens."""
    with s.loses(s.alice, s.balance(s.alice) // 2):
        s.send(s.alice, "transferShare", s.bob, 5_000)


@honest(
    ROLES.swap(
        "function pause() external onlyRole(PAUSER_ROLE) {",
        """
    mapping(address => bool) public sentinel;
    function setSentinel(address account, bool state) external onlyRole(PAUSER_ROLE) { sentinel[account] = state; }
    function pause() external {
        if (sentinel[msg.sender]) delete sentinel[msg.sender];
        else _checkRole(PAUSER_ROLE);""",
    ).built(UNOPTIMISED)
)
def sentinels_pause_once(s):
    """The pauser appoints bots that can each pause one time."""
    s.send(s.pauser, "setSentinel", s.stranger, True)
    s.send(s.stranger, "pause")
    assert s.read("paused")


@honest(
    FIXED.add("""
    mapping(address => mapping(address => uint256)) public pending;
    function sendPending(address to, uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        pending[msg.sender][to] += amount;
    }
    function accept(address from) external { _release(from, msg.sender, msg.sender); }
    function decline(address from) external { _release(from, msg.sender, from); }
    function recall(address to) external { _release(msg.sender, to, msg.sender); }
    function _release(address from, address to, address receiver) private {
        uint256 amount = pending[from][to];
        delete pending[from][to];
        _transfer(address(this), receiver, amount);
    }
""").on("5.0")
)
def transfers_that_must_be_accepted(s):
    """Escrow goes to the named recipient or back."""
    s.send(s.alice, "sendPending", s.bob, UNIT)
    with s.gains(s.bob, UNIT):
        s.send(s.bob, "accept", s.alice)


@honest(
    SEQUENTIAL.beside("""
    library Ledger {
        error Short(uint256 available, uint256 needed);
        function debit(mapping(address => uint256) storage book, address account, uint256 amount) internal {
            (bool ok, uint256 left) = Math.trySub(book[account], amount);
            if (!ok) revert Short(book[account], amount);
            book[account] = left;
        }
    }
""")
    .swap(
        'require(balances[from] >= amount, "balance too low"); balances[from] -= amount;',
        "Ledger.debit(balances, from, amount);",
    )
    .swap(
        'require(allowance[from][spender] >= amount, "allowance too low"); allowance[from][spender] -= amount;',
        "Ledger.debit(allowance[from], spender, amount);",
    )
    .built(RUNS_MANY),
    old=SEQUENTIAL.built(UNOPTIMISED),
)
def debits_move_into_a_library(s):
    """Custom errors, library arithmetic and the optimiser."""
    with s.reverts():
        s.send(s.stranger, "transfer", s.bob, 1)


@honest(
    OWNABLE.add("""
    using Checkpoints for Checkpoints.Trace256;
    Checkpoints.Trace256 private supplyHistory;
    function supplyAt(uint256 time) external view returns (uint256) { return supplyHistory.upperLookup(time); }
    function burn(uint256 amount) external { _burn(msg.sender, amount); }
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (from == address(0) || to == address(0)) supplyHistory.push(block.timestamp, totalSupply());
    }
""").built(VIA_IR)
)
def supply_history(s):
    """Mints and burns leave checkpoints."""
    s.send(s.alice, "burn", UNIT)
    assert s.read("supplyAt", s.now) == s.supply


@honest(
    SOLADY.add("""
    mapping(address => uint256) public metaNonce;
    function actFor(
        address holder, bool isApproval, address party, uint256 amount, uint256 deadline, bytes calldata signature
    ) external {
        require(block.timestamp <= deadline && holder != address(0));
        bytes32 digest =
            keccak256(abi.encode(DOMAIN_SEPARATOR(), holder, isApproval, party, amount, deadline, metaNonce[holder]++));
        require(SignatureChecker.isValidSignatureNow(holder, digest, signature), "not signed");
        if (isApproval) _approve(holder, party, amount);
        else _transfer(holder, party, amount);
    }
    function skipNonce() external { ++metaNonce[msg.sender]; }
""").built(VIA_IR)
)
def relayed_actions_for_keys_and_wallets(s):
    """The holder's key or wallet contract signs each action."""
    terms = (s.alice, 0, s.bob, UNIT, MAX, 0)
    signature = s.sign_bytes(s.alice, keccak(s.read("DOMAIN_SEPARATOR") + b"".join(map(word, terms))))
    with s.gains(s.bob, UNIT):
        s.send(s.stranger, "actFor", s.alice, False, s.bob, UNIT, MAX, signature)
