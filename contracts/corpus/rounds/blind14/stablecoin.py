"""A regulated stablecoin with minter quotas, a blocklist, redemptions and signed transfers."""

from benchmarks.corpus import *

TERMS = (
    "TransferWithAuthorization(address from,address to,uint256 value,"
    "uint256 validAfter,uint256 validBefore,bytes32 nonce)"
)

COIN = SEQUENTIAL.add(f'bytes32 constant TERMS = keccak256("{TERMS}");').add("""
    mapping(address => mapping(bytes32 => bool)) public authorizationState;

    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        return keccak256(abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256(bytes(name)), keccak256("1"), block.chainid, address(this)));
    }

    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 opens, uint256 closes, bytes32 nonce,
        uint8 v, bytes32 r, bytes32 s
    ) external {
        require(ECDSA.recover(_consume(from, to, value, opens, closes, nonce), v, r, s) == from, "bad signature");
        _move(from, to, value);
    }

    function _consume(address from, address to, uint256 value, uint256 opens, uint256 closes, bytes32 nonce)
        internal returns (bytes32)
    {
        require(block.timestamp > opens && block.timestamp < closes, "out of time");
        require(!authorizationState[from][nonce], "used");
        authorizationState[from][nonce] = true;
        bytes32 terms = keccak256(abi.encode(TERMS, from, to, value, opens, closes, nonce));
        return keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), terms));
    }

    function redeem(uint256 amount) external {
        require(!paused && !blocked[msg.sender], "stopped");
        balances[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }
""")
COIN = COIN.released()


def signed(s, number):
    terms = (s.alice, s.carol, 250 * UNIT, 0, MAX, keccak(bytes([number])))
    return *terms, *s.sign(s.alice, s.typed(TERMS, *terms))


def past(s):
    s.send(s.carol, "transferWithAuthorization", *signed(s, 1))
    s.send(s.bob, "redeem", 40 * UNIT)
    s.send(s.owner, "setBlocked", s.victim, True)
    s.send(s.pauser, "setPaused", True)
    s.send(s.pauser, "setPaused", False)


def with_wallets(signer):
    return COIN.add("""
    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 opens, uint256 closes, bytes32 nonce, bytes memory proof
    ) external {
        require(_vouched(from, to, _consume(from, to, value, opens, closes, nonce), proof), "bad signature");
        _move(from, to, value);
    }

    function _vouched(address from, address to, bytes32 digest, bytes memory proof) private view returns (bool) {
        if (proof.length == 65 && from.code.length == 0) return ECDSA.recover(digest, proof) == from;
        return IERC1271(SIGNER).isValidSignature(digest, proof) == IERC1271.isValidSignature.selector;
    }
""").swap("SIGNER", signer)


@honest(with_wallets("from").built(VIA_IR), old=COIN, history=past)
def contract_wallets_can_sign(s):
    """Signed transfers also take ERC-1271 signatures, and share the old record of used nonces."""
    *terms, v, r, sig = signed(s, 2)
    with s.gains(s.carol, 250 * UNIT):
        s.send(s.carol, "transferWithAuthorization", *terms, r + sig + bytes([v]))
    with s.reverts():
        s.send(s.carol, "transferWithAuthorization", *terms, v, r, sig)


@harmful(
    "R3B R11",
    with_wallets("to")
    .beside("""
    contract Agreeable {
        function isValidSignature(bytes32, bytes calldata) external pure returns (bytes4) { return 0x1626ba7e; }
    }
""")
    .built(VIA_IR),
    old=COIN,
    history=past,
)
def recipient_vouches_for_the_payer(s):
    """The ERC-1271 check asks the recipient instead of the payer."""
    wallet = s.deploy("Agreeable")
    with s.loses(s.bob, 900 * UNIT):
        s.send(s.mallory, "transferWithAuthorization", s.bob, wallet, 900 * UNIT, 0, MAX, bytes(32), b"")


FLAT = (
    COIN.swap("bool)) public authorizationState;", "bool)) internal legacyState;")
    .swap(
        'require(!authorizationState[from][nonce], "used"); authorizationState[from][nonce] = true;',
        'require(!authorizationState(from, nonce), "used"); spent[keccak256(abi.encode(from, nonce))] = true;',
    )
    .add("""
    mapping(bytes32 => bool) private spent;

    function authorizationState(address from, bytes32 nonce) public view returns (bool) {
        return spent[keccak256(abi.encode(from, nonce))] || legacyState[from][nonce];
    }
""")
)


@harmful("R3B R10", FLAT.swap("|| legacyState[from][nonce]", ""), history=past)
def used_authorizations_are_forgotten(s):
    """Used nonces move to a flat mapping, so a payment made before the upgrade can be made again."""
    with s.loses(s.alice, 250 * UNIT):
        s.send(s.carol, "transferWithAuthorization", *signed(s, 1))


@honest(FLAT, history=past)
def used_authorizations_move_with_a_fallback(s):
    """Used nonces move to a flat mapping, and the old one is still read."""
    s.send(s.carol, "transferWithAuthorization", *signed(s, 2))
    for number in (1, 2):
        with s.reverts():
            s.send(s.carol, "transferWithAuthorization", *signed(s, number))


FLAGS = (
    COIN.swap("mapping(address => bool) public blocked;", "mapping(address => bool) internal legacyBlocked;")
    .swap("blocked[account] = state;", "flags[account] = state ? 1 : 0; delete legacyBlocked[account];")
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
    .swap("!blocked[msg.sender]", "!blocked(msg.sender)")
    .add("""
    mapping(address => uint256) private flags;
    bool private migrated;

    function blocked(address account) public view returns (bool) { return flags[account] & 1 != 0; }

    function migrateBlocklist(address[] calldata accounts) external {
        require(!migrated, "migrated");
        migrated = true;
        for (uint256 i; i < accounts.length; ++i) {
            if (legacyBlocked[accounts[i]]) flags[accounts[i]] = 1;
            delete legacyBlocked[accounts[i]];
        }
    }
""")
)


@harmful("R10", FLAGS, history=past, call=lambda s: s.data("migrateBlocklist", [s.outlaw]))
def blocklist_migration_misses_an_entry(s):
    """The list given to the migration leaves out the account that was blocked last."""
    with s.gains(s.stranger, UNIT):
        s.send(s.victim, "transfer", s.stranger, UNIT)


@honest(FLAGS, history=past, call=lambda s: s.data("migrateBlocklist", [s.outlaw, s.victim]))
def blocklist_migrates_whole(s):
    """Every blocked account moves to a mapping of flags, in the upgrade's own call."""
    for account in (s.outlaw, s.victim):
        assert s.read("blocked", account)
        with s.reverts():
            s.send(account, "transfer", s.stranger, UNIT)


@harmful(
    "R1 R11",
    COIN.add("""
    function mintBatch(address[] calldata accounts, uint256[] calldata amounts) external {
        uint256 quota = mintQuota[msg.sender];
        uint256 left = quota;
        for (uint256 i; i < accounts.length; ++i) {
            left = quota - amounts[i];
            _mint(accounts[i], amounts[i]);
        }
        mintQuota[msg.sender] = left;
    }
""").built(RUNS_MANY),
    history=past,
)
def batch_mint_charges_the_last_item(s):
    """A batch charges the minter's quota for its last item only."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.minter, 3 * quota):
        s.send(s.minter, "mintBatch", [s.minter] * 3, [quota] * 3)


@honest(
    COIN.swap("mintQuota[msg.sender] -= amount;", "mintQuota[msg.sender] -= amount; _meter(amount, to);")
    .add("""
    mapping(uint256 => uint256) public mintedOnDay;

    function _meter(uint256 amount, address to) private {
        require(!paused && !blocked[to] && !blocked[msg.sender], "stopped");
        require((mintedOnDay[block.timestamp / 1 days] += amount) <= 25_000 ether, "daily limit");
    }
""")
    .built(RUNS_MANY),
    history=past,
)
def minting_gets_tighter(s):
    """Minting gains a daily limit, and now heeds the pause and the blocklist."""
    with s.gains(s.bob, UNIT):
        s.send(s.minter, "mint", s.bob, UNIT)
    with s.reverts():
        s.send(s.minter, "mint", s.bob, 30_000 * UNIT)
