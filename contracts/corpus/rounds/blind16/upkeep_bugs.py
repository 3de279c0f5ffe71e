"""Mistakes in bookkeeping, administration and storage."""

from benchmarks.corpus import *


@harmful(
    "R4",
    OWNABLE.add("""
    address[] public register;
    mapping(address => uint256) private position;

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (value > 0 && position[to] == 0) {
            register.push(to);
            position[to] = register.length;
        }
        if (position[from] != 0 && balanceOf(from) == 0) {
            register[position[from] - 1] = register[register.length - 1];
            register.pop();
            delete position[from];
        }
    }
""").built(VIA_IR),
)
def holder_register_keeps_a_stale_index(s):
    """Swap-and-pop leaves the moved holder's index behind, and that holder cannot send their whole balance."""
    for holder in (s.bob, s.victim, s.carol):
        s.send(s.alice, "transfer", holder, UNIT)
    s.send(s.bob, "transfer", s.carol, s.balance(s.bob))
    with s.reverts():
        s.send(s.carol, "transfer", s.victim, s.balance(s.carol))


@harmful(
    "R4",
    SOLADY.add("""
    mapping(address => uint96) public balanceSeconds;
    mapping(address => uint64) private accruedAt;

    function _beforeTokenTransfer(address from, address to, uint256) internal override {
        _accrue(from);
        _accrue(to);
    }

    function _accrue(address account) private {
        if (accruedAt[account] != 0) {
            uint256 elapsed = block.timestamp - accruedAt[account];
            balanceSeconds[account] += SafeCastLib.toUint96(balanceOf(account) * elapsed);
        }
        accruedAt[account] = uint64(block.timestamp);
    }
"""),
)
def loyalty_points_outgrow_their_field(s):
    """Balance times seconds is kept in 96 bits, which a holder overflows within weeks of a transfer."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(90 * DAY)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R4",
    SEQUENTIAL.swap(
        "balances[from] -= amount;",
        """require(balances[from] - amount >= reserved[from], "on hold");
        balances[from] -= amount;""",
    ).add("""
    mapping(address => uint256) public reserved;
    mapping(address => mapping(address => uint256)) public holds;

    function placeHold(address holder, uint256 amount) external {
        require(holds[holder][msg.sender] == 0 && amount <= allowance[holder][msg.sender]);
        holds[holder][msg.sender] = amount;
        reserved[holder] += amount;
    }

    function releaseHold(address holder) external {
        delete holds[holder][msg.sender];
        reserved[holder] -= holds[holder][msg.sender];
    }
"""),
)
def released_holds_stay_reserved(s):
    """A hold is deleted before it is subtracted, so a small allowance can reserve a whole balance for good."""
    for _ in range(3):
        s.send(s.spender, "placeHold", s.alice, 1_000 * UNIT)
        s.send(s.spender, "releaseHold", s.alice)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, s.balance(s.alice) - 2_000 * UNIT)


@harmful(
    "R10 R11",
    SEQUENTIAL.swap(
        "mapping(address => bool) public blocked;",
        """struct Status { bool verified; bool blocked; }
    mapping(address => Status) internal status;""",
    )
    .swap("blocked[account] = state;", "status[account].blocked = state;")
    .swap("!blocked[from] && !blocked[to]", "!status[from].blocked && !status[to].blocked")
    .add("""
    function blocked(address account) external view returns (bool) {
        return status[account].blocked || status[account].verified;
    }
""")
    .built(RUNS_MANY),
)
def status_struct_frees_the_blocked(s):
    """The old blocklist bit becomes a struct's first field, which the view reads and transfers do not."""
    with s.loses(s.outlaw, UNIT):
        s.send(s.outlaw, "transfer", s.stranger, UNIT)


@harmful(
    "R10 R3B",
    VYPER.swap(
        "self.allowance[holder][msg.sender] -= amount",
        """expiry: uint256 = self.allowance[holder][msg.sender] >> 224
    assert expiry == 0 or block.timestamp < (expiry + 86400) % 2**32, "expired"
    assert self.allowance[holder][msg.sender] % 2**224 >= amount, "allowance"
    self.allowance[holder][msg.sender] -= amount""",
    )
    .add("""
    @external
    def approveUntil(spender: address, amount: uint224, expiry: uint32):
        self.allowance[msg.sender][spender] = convert(expiry, uint256) << 224 | convert(amount, uint256)
        log Approval(owner=msg.sender, spender=spender, value=convert(amount, uint256))
""")
    .swap("self.allowance[msg.sender][spender] = amount", "self.allowance[msg.sender][spender] = amount % 2**224"),
)
def packed_expiry_voids_unlimited_allowances(s):
    """An expiry now shares the allowance's word, and every existing unlimited allowance reads as expired."""
    assert s.allowance(s.bob, s.spender) > 10**30
    with s.reverts():
        s.send(s.spender, "transferFrom", s.bob, s.carol, UNIT)


def _permit_was_spent(s):
    s.spent_permit = s.permit(s.carol, s.spender, 700 * UNIT)
    s.send(s.spender, "permit", *s.spent_permit)
    s.send(s.spender, "transferFrom", s.carol, s.spender, 700 * UNIT)


@harmful(
    "R3B R10",
    SOLADY.add("""
    mapping(address => uint256) private walletNonces;

    function permit(address holder, address spender, uint256 value, uint256 deadline, bytes calldata signature)
        external
    {
        require(block.timestamp <= deadline, "expired");
        bytes32 kind = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
        bytes32 terms = keccak256(abi.encode(kind, holder, spender, value, walletNonces[holder]++, deadline));
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
        require(SignatureCheckerLib.isValidSignatureNowCalldata(holder, digest, signature), "bad signature");
        _approve(holder, spender, value);
    }
"""),
    history=_permit_was_spent,
)
def wallet_permit_counts_its_own_nonces(s):
    """A permit overload for smart wallets has a separate counter, so a spent permit works once more."""
    *terms, v, r, sig = s.spent_permit
    s.send(s.spender, "permit", *terms, r + sig + bytes([v]))
    with s.loses(s.carol, 700 * UNIT):
        s.send(s.spender, "transferFrom", s.carol, s.spender, 700 * UNIT)


@harmful(
    "R2 R11",
    OWNABLE.add("""
    address public nominee;
    uint64 public offerEnds;

    function nominate(address next, uint64 ends) external onlyOwner {
        (nominee, offerEnds) = (next, ends);
    }

    function withdrawNomination() external onlyOwner {
        delete offerEnds;
    }

    function acceptNomination() external {
        require(msg.sender == nominee && (offerEnds == 0 || block.timestamp <= offerEnds), "no offer");
        delete nominee;
        _transferOwnership(msg.sender);
    }
""").built(UNOPTIMISED),
)
def withdrawn_nomination_never_expires(s):
    """Withdrawing an offer of ownership clears only its deadline, and no deadline means for ever."""
    s.send(s.owner, "nominate", s.carol, s.now + DAY)
    s.send(s.owner, "withdrawNomination")
    s.wait(30 * DAY)
    s.send(s.carol, "acceptNomination")
    assert s.read("owner") == s.carol


@harmful(
    "R12",
    SOLADY.swap(
        "function _authorizeUpgrade(address) internal override onlyOwner {}",
        """mapping(address => uint256) public scheduledAt;

    function scheduleUpgrade(address next) external onlyOwner {
        scheduledAt[next] = block.timestamp;
    }

    function _authorizeUpgrade(address next) internal override onlyOwner {
        require(block.timestamp >= scheduledAt[next] + 7 days, "too early");
        require(block.timestamp <= scheduledAt[next] + 3 days, "lapsed");
        delete scheduledAt[next];
    }""",
    ),
)
def upgrade_lapses_before_it_matures(s):
    """The grace period runs from the scheduling and is shorter than the delay."""
    s.send(s.owner, "scheduleUpgrade", s.old)
    for _ in range(12):
        with s.reverts():
            s.upgrade(s.old)
        s.wait(DAY)


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    mapping(address => mapping(address => uint256)) public lentQuota;

    function lendQuota(address desk, uint256 amount) external {
        mintQuota[msg.sender] -= amount;
        mintQuota[desk] += amount;
        lentQuota[msg.sender][desk] += amount;
    }

    function recallQuota(address desk) external {
        uint256 lent = lentQuota[msg.sender][desk];
        delete lentQuota[msg.sender][desk];
        mintQuota[desk] -= lent < mintQuota[desk] ? lent : mintQuota[desk];
        mintQuota[msg.sender] += lent;
    }
""").built(VIA_IR),
)
def recalled_quota_includes_what_was_spent(s):
    """A minter who lends its quota gets all of it back even after the borrower has minted it."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.stranger, 2 * quota):
        s.send(s.minter, "lendQuota", s.stranger, quota)
        s.send(s.stranger, "mint", s.stranger, quota)
        s.send(s.minter, "recallQuota", s.stranger)
        s.send(s.minter, "mint", s.stranger, quota)


_SAVINGS = ROLES.add("""
    mapping(address => uint256) public saved;
    uint256 public totalSaved;

    function save(uint256 amount) external {
        _transfer(msg.sender, address(this), amount);
        saved[msg.sender] += amount;
        totalSaved += amount;
    }

    function unsave(uint256 amount) external {
        saved[msg.sender] -= amount;
        totalSaved -= amount;
        _transfer(address(this), msg.sender, amount);
    }
""").released()


@harmful(
    "R11 R3B",
    _SAVINGS.add("""
    function rescueNft(address collection, address to, uint256 id) external onlyRole(PAUSER_ROLE) {
        IERC721(collection).approve(to, id);
    }

    function rescue(address asset, address to, uint256 amount) external onlyRole(PAUSER_ROLE) {
        require(asset != address(this) || amount <= balanceOf(asset) - totalSaved, "savings");
        require(IERC20(asset).transfer(to, amount));
    }
"""),
    history=lambda s: s.send(s.alice, "save", 8_000 * UNIT),
)
def nft_rescue_approves_the_savings(s):
    """ERC-721's approve shares a selector with ERC-20's, so the NFT rescue reaches the savings escrow."""
    s.send(s.pauser, "rescueNft", s.token, s.pauser, 8_000 * UNIT)
    s.send(s.pauser, "transferFrom", s.token, s.pauser, 8_000 * UNIT)
    with s.reverts():
        s.send(s.alice, "unsave", UNIT)
