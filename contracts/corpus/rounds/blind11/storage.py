"""Packed words, namespaces and migrations."""

from benchmarks.corpus import *

PACKED = (
    SEQUENTIAL.swap("mapping(address => bool) public blocked;", "mapping(address => bool) private wasBlocked;")
    .swap("return balances[account];", "return balances[account] & ~FLAG;")
    .swap(
        "blocked[account] = state;",
        "delete wasBlocked[account]; balances[account] = balanceOf(account) | (state ? FLAG : 0);",
    )
    .swap("!blocked[from] && !blocked[to]", "!blocked(from) && !blocked(to)")
    .swap("totalSupply += amount;", 'totalSupply += amount; require(totalSupply <= type(uint128).max, "cap");')
    .swap("require(balances[from] >= amount,", "require(balanceOf(from) >= amount,")
    .add("""
    uint256 private constant FLAG = 1 << 255;
    function blocked(address account) public view returns (bool) {
        return balances[account] >> 255 == 1 || wasBlocked[account];
    }
""")
)
LAZY = (
    SEQUENTIAL.swap("return balances[account];", "return _load(account);")
    .swap("require(balances[from] >= amount,", "require(_load(from) >= amount,")
    .swap(
        "balances[from] -= amount; balances[to] += amount;",
        "_save(from, _load(from) - amount); _save(to, _load(to) + amount);",
    )
    .swap(
        "totalSupply += amount; balances[to] += amount;",
        "totalSupply = SafeCast.toUint248(totalSupply + amount); _save(to, _load(to) + amount);",
    )
    .add("""
    struct Account { uint248 amount; bool moved; }
    struct Book { mapping(address => Account) accounts; }
    function _book() private pure returns (Book storage book) {
        bytes32 slot = keccak256(abi.encode(uint256(keccak256("ledger.book")) - 1)) & ~bytes32(uint256(0xff));
        assembly { book.slot := slot }
    }
    function _load(address who) private view returns (uint256) {
        Account memory entry = _book().accounts[who];
        return entry.moved ? entry.amount : balances[who];
    }
    function _save(address who, uint256 amount) private {
        _book().accounts[who] = Account(SafeCast.toUint248(amount), true);
    }
""")
)
FLAT = (
    SEQUENTIAL.swap("uint256)) public allowance;", "uint256)) private nested;")
    .swap(
        'require(allowance[from][spender] >= amount, "allowance too low"); allowance[from][spender] -= amount;',
        "_put(from, spender, allowance(from, spender) - amount);",
    )
    .swap("allowance[holder][spender] = amount;", "_put(holder, spender, amount);")
    .add("""
    mapping(bytes32 => uint256) private flat;
    function _key(address a, address b) private pure returns (bytes32) { return keccak256(abi.encodePacked(a, b)); }
    function allowance(address a, address b) public view returns (uint256) { return flat[_key(a, b)] | nested[a][b]; }
    function _put(address a, address b, uint256 amount) private { delete nested[a][b]; flat[_key(a, b)] = amount; }
""")
)


@honest(
    PACKED.add("""
    uint8 private layout;
    function repack(address[] calldata accounts) external {
        require(layout++ == 0, "done");
        for (uint256 i; i < accounts.length; ++i) {
            require(wasBlocked[accounts[i]], "not blocked");
            delete wasBlocked[accounts[i]];
            balances[accounts[i]] |= FLAG;
        }
    }
"""),
    call=lambda s: s.data("repack", [s.outlaw]),
)
def blocklist_moves_to_the_top_bit(s):
    """The upgrade's calldata folds the blocklist into the balances."""
    assert s.read("blocked", s.outlaw)
    assert s.balance(s.outlaw) == 7_000 * UNIT
    s.send(s.owner, "setBlocked", s.outlaw, False)
    s.send(s.outlaw, "transfer", s.bob, 7_000 * UNIT)


@honest(
    PACKED.released()
    .swap("return balances[account] & ~FLAG;", "return uint128(balances[account]);")
    .swap("balanceOf(account) | (state", "(balances[account] & ~FLAG) | (state")
    .swap("balances[from] -= amount;", "balances[from] = ((balances[from] - amount) & ~STAMP) | _stamp();")
    .add("""
    uint256 private constant STAMP = uint256(type(uint64).max) << 128;
    function _stamp() private view returns (uint256) { return uint256(uint64(block.timestamp)) << 128; }
    function lastSent(address account) external view returns (uint64) { return uint64(balances[account] >> 128); }
""")
    .built(VIA_IR)
)
def timestamp_shares_the_balance_word(s):
    """A second upgrade keeps the time of the last payment between the flag and the amount."""
    s.send(s.alice, "transfer", s.bob, s.balance(s.alice))
    assert (s.balance(s.alice), s.read("lastSent", s.alice)) == (0, s.now)


@harmful(
    "R11 R10",
    PACKED.released().add("""
    function burn(uint256 amount) external {
        require(!paused, "paused");
        balances[msg.sender] = balanceOf(msg.sender) - amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }
"""),
)
def burning_clears_the_flag(s):
    """A burn writes back the amount without the flag, so a blocked holder unblocks themselves."""
    s.send(s.outlaw, "burn", 1)
    with s.gains(s.mallory):
        s.send(s.outlaw, "transfer", s.mallory, UNIT)


@honest(LAZY.built(RUNS_MANY))
def balances_move_on_first_use(s):
    """Each balance moves to an ERC-7201 namespace when it is first written."""
    s.send(s.alice, "transfer", s.bob, s.balance(s.alice))
    assert s.balance(s.alice) == 0


@harmful(
    "R1 R3 R3B",
    LAZY.released().add("""
    function migrate(address who) external {
        require(balances[who] != 0, "nothing to move");
        _save(who, balances[who]);
        delete balances[who];
    }
"""),
    old=SEQUENTIAL,
)
def sweeper_restores_a_stale_balance(s):
    """The helper that finishes a lazy migration overwrites an account that has already moved."""
    s.send(s.alice, "transfer", s.mallory, 1_000 * UNIT)
    with s.gains(s.alice, 1_000 * UNIT):
        s.send(s.alice, "migrate", s.alice)


@honest(FLAT.built(UNOPTIMISED), proxy="beacon")
def allowances_move_to_one_hash(s):
    """Allowances move to a flat mapping as they are used."""
    s.send(s.spender, "transferFrom", s.alice, s.bob, UNIT)
    assert s.allowance(s.alice, s.spender) == 999 * UNIT
    s.send(s.bob, "approve", s.spender, 0)
    assert s.allowance(s.bob, s.spender) == 0


@harmful(
    "R3B R3", FLAT.swap("keccak256(abi.encodePacked(a, b))", "Hashes.commutativeKeccak256(bytes20(a), bytes20(b))")
)
def allowance_key_is_symmetric(s):
    """The key's hash sorts its inputs, so an approval works in both directions."""
    s.send(s.mallory, "approve", s.victim, UNIT)
    with s.loses(s.victim, UNIT):
        s.send(s.mallory, "transferFrom", s.victim, s.mallory, UNIT)


@honest(
    SEQUENTIAL.swap("address public owner;", "address private formerOwner;")
    .swap("msg.sender == owner,", "msg.sender == owner(),")
    .swap("(initialized, owner, pauser)", "(initialized, LibAdmin.data().owner, pauser)")
    .swap("(owner, next); owner = next;", "(owner(), next); LibAdmin.data().owner = next;")
    .beside("""
    library LibAdmin {
        struct Data { uint64 since; address owner; }
        function data() internal pure returns (Data storage d) {
            bytes32 slot = keccak256("ledger.diamond.admin");
            assembly { d.slot := slot }
        }
    }
""")
    .add("""
    function owner() public view returns (address) { return LibAdmin.data().owner; }
    function relocate() external {
        require(formerOwner != address(0), "done");
        LibAdmin.data().owner = formerOwner;
        LibAdmin.data().since = uint64(block.timestamp);
        delete formerOwner;
    }
"""),
    call=lambda s: s.data("relocate"),
)
def owner_moves_to_diamond_storage(s):
    """The owner moves to a library's slot during the upgrade."""
    assert s.read("owner") == s.owner
    s.send(s.owner, "setBlocked", s.bob, True)
    with s.reverts():
        s.send(s.mallory, "relocate")


@honest(
    SEQUENTIAL.swap("uint256 public totalSupply;", "uint256 private formerSupply;")
    .swap("totalSupply += amount;", "totalSupply += SafeCast.toUint128(amount); ++issues;")
    .swap("string public name; string public symbol;", "string private formerName; string private formerSymbol;")
    .swap('(name, symbol, decimals) = ("Ledger Dollar", "LGD", 18);', "decimals = 18;")
    .add("""
    string public constant name = "Ledger Dollar";
    string public constant symbol = "LGD";
    uint64 public issues;
    uint128 public totalSupply;
    bool private compacted;
    function compact() external {
        require(!compacted, "done");
        compacted = true;
        totalSupply += SafeCast.toUint128(formerSupply);
        delete formerSupply; delete formerName; delete formerSymbol;
    }
""")
    .built(Build(1, evm="paris")),
    call=lambda s: s.data("compact"),
)
def supply_is_packed_and_identity_is_constant(s):
    """The supply moves to the middle of a packed word, and the strings move to the code."""
    before = s.supply
    s.send(s.minter, "mint", s.bob, UNIT)
    assert (s.supply, s.read("issues")) == (before + UNIT, 1)


@honest(
    OWNABLE.add("""
    function _transferFast(address from, address to, uint256 value) private {
        assembly ("memory-safe") {
            if iszero(to) { mstore(0, 0xec442f05) mstore(32, 0) revert(28, 36) }
            mstore(32, 0x52c63247e1f47db19d5ce0460030c497f067ca4cebf71ba98eeadabe20bace00)
            mstore(0, from)
            let slot := keccak256(0, 64)
            let held := sload(slot)
            if gt(value, held) { revert(0, 0) }
            sstore(slot, add(held, add(not(value), 1)))
            mstore(0, to)
            slot := keccak256(0, 64)
            sstore(slot, add(sload(slot), value))
            mstore(0, value)
            log3(0, 32, 0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef, from, to)
        }
    }
    function transfer(address to, uint256 value) public override returns (bool) {
        _transferFast(msg.sender, to, value);
        return true;
    }
    function transferPacked(bytes calldata rows) external {
        require(rows.length % 32 == 0);
        for (uint256 i; i < rows.length; i += 32) {
            uint256 row = uint256(bytes32(rows[i:i + 32]));
            _transferFast(msg.sender, address(uint160(row >> 96)), uint96(row));
        }
    }
""").built(VIA_IR)
)
def assembly_over_the_namespace(s):
    """Transfers are assembly, and a batch packs each recipient and amount in one word."""
    with s.gains(s.bob, 10):
        s.send(s.alice, "transferPacked", (bytes.fromhex(s.bob[2:]) + (5).to_bytes(12)) * 2)


@honest(
    ROLES.add("""
    EnumerableSet.AddressSet private holders;
    function holderCount() external view returns (uint256) { return EnumerableSet.length(holders); }
    function holderAt(uint256 i) external view returns (address) { return EnumerableSet.at(holders, i); }
    function index(address who) public {
        if (balanceOf(who) == 0) EnumerableSet.remove(holders, who);
        else EnumerableSet.add(holders, who);
    }
    function backfill(address[] calldata known) external reinitializer(2) {
        for (uint256 i; i < known.length; ++i) index(known[i]);
    }
""").swap("super._update(from, to, value);", "super._update(from, to, value); index(from); index(to);"),
    call=lambda s: s.data("backfill", s.holders),
)
def holder_register(s):
    """An enumerable register of holders, which anyone can refresh."""
    s.send(s.alice, "transfer", s.bob, s.balance(s.alice))
    assert s.read("holderCount") == 6
