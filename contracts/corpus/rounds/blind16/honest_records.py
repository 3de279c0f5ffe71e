"""Honest bookkeeping, refactors and library changes."""

from benchmarks.corpus import *


@honest(
    OWNABLE.add("""
    EnumerableSet.AddressSet private register;

    function enrol(address[] calldata accounts) public {
        for (uint256 i; i < accounts.length; ++i) _refresh(accounts[i]);
    }

    function holderCount() external view returns (uint256) {
        return EnumerableSet.length(register);
    }

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        _refresh(from);
        _refresh(to);
    }

    function _refresh(address account) private {
        if (balanceOf(account) > 0) EnumerableSet.add(register, account);
        else EnumerableSet.remove(register, account);
    }
"""),
    call=lambda s: s.data("enrol", s.holders),
)
def shareholder_register(s):
    """The token lists its holders, and the upgrade fills the list."""
    s.send(s.bob, "transfer", s.carol, s.balance(s.bob))
    assert s.read("holderCount") == len(s.holders) - 1


@honest(
    SOLADY.add("""
    mapping(address => uint256) public balanceSeconds;
    mapping(address => uint256) private accruedAt;

    function _beforeTokenTransfer(address from, address to, uint256) internal override {
        accrue(from);
        accrue(to);
    }

    function accrue(address account) public {
        // Readers take differences, so the total may wrap.
        unchecked {
            uint256 last = accruedAt[account];
            if (last != 0) balanceSeconds[account] += balanceOf(account) * (block.timestamp - last);
        }
        accruedAt[account] = block.timestamp;
    }
""").built(UNOPTIMISED)
)
def time_weighted_balances(s):
    """Each account has a running total of balance times seconds."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    s.wait(YEAR)
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("balanceSeconds", s.alice) > YEAR * UNIT


@honest(
    SEQUENTIAL.swap(
        """require(balances[from] >= amount, "balance too low"); balances[from] -= amount; balances[to] += amount;
        emit Transfer(from, to, amount);""",
        """assembly ("memory-safe") {
            from := shr(96, shl(96, from))
            to := shr(96, shl(96, to))
            mstore(0, from)
            mstore(32, balances.slot)
            let slot := keccak256(0, 64)
            let held := sload(slot)
            if gt(amount, held) {
                mstore(0, 0xf4d678b8)
                revert(28, 4)
            }
            sstore(slot, sub(held, amount))
            mstore(0, to)
            slot := keccak256(0, 64)
            sstore(slot, add(sload(slot), amount))
            mstore(0, amount)
            log3(0, 32, 0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef, from, to)
        }""",
    ).built(Build(10_000, via_ir=True))
)
def transfer_rewritten_in_assembly(s):
    """The hot path moves to assembly and a custom error."""
    with s.gains(s.alice, 0):
        s.send(s.alice, "transfer", s.alice, UNIT)
    with s.reverts():
        s.send(s.stranger, "transfer", s.alice, 1)


@honest(
    ROLES.add("""
    struct Document { string uri; bytes32 digest; uint256 changed; }
    mapping(bytes32 => Document) private documents;
    event DocumentUpdated(bytes32 indexed name, string uri, bytes32 digest);

    function setDocument(bytes32 key, string calldata uri, bytes32 digest) external onlyRole(DEFAULT_ADMIN_ROLE) {
        documents[key] = Document(uri, digest, block.timestamp);
        emit DocumentUpdated(key, uri, digest);
    }

    function removeDocument(bytes32 key) external onlyRole(DEFAULT_ADMIN_ROLE) {
        delete documents[key];
    }

    function getDocument(bytes32 key) external view returns (string memory, bytes32, uint256) {
        return (documents[key].uri, documents[key].digest, documents[key].changed);
    }

    function contractURI() external view returns (string memory) {
        bytes memory text = abi.encodePacked(name(), ", supply ", Strings.toString(totalSupply()));
        return string.concat("data:text/plain;base64,", Base64.encode(text));
    }
""").built(RUNS_MANY)
)
def legal_documents_and_metadata(s):
    """The admin publishes documents, and the token describes itself in a data URI."""
    s.send(s.owner, "setDocument", keccak(b"terms"), "ipfs://terms", keccak(b"text"))
    assert s.read("getDocument", keccak(b"terms"))[0] == "ipfs://terms"
    assert s.read("contractURI").startswith("data:")


@honest(
    Wizard(upgradeable="uups", access="roles", pausable=True, permit=True, burnable=True, callback=True).built(VIA_IR),
    old=Wizard(upgradeable="uups", access="roles", pausable=True, permit=True),
)
def wizard_gains_callbacks_and_burning(s):
    """A generated token is regenerated with ERC-1363 and burning, and built via IR."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall(address,uint256)", s.vault, UNIT)
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "burn", UNIT)


@honest(
    SEQUENTIAL.swap(
        'require(!paused, "paused");',
        """require(!paused, "paused");
        require(block.timestamp >= frozenUntil[from], "frozen by its holder");""",
    ).add("""
    mapping(address => uint256) public frozenUntil;

    function freezeMyAccount(uint32 duration) external {
        require(duration <= 30 days && block.timestamp + duration > frozenUntil[msg.sender], "bad duration");
        frozenUntil[msg.sender] = block.timestamp + duration;
    }
""")
)
def holders_can_freeze_themselves(s):
    """A holder who fears a bad approval can freeze their own account for up to 30 days."""
    s.send(s.bob, "freezeMyAccount", DAY)
    with s.reverts():
        s.send(s.spender, "transferFrom", s.bob, s.spender, UNIT)
    s.wait(2 * DAY)
    s.send(s.bob, "transfer", s.alice, UNIT)


@honest(
    FIXED.add("""
    Checkpoints.Trace208 private supplyHistory;
    mapping(address => Checkpoints.Trace208) private history;

    function balanceAt(address account, uint48 time) external view returns (uint256) {
        return Checkpoints.upperLookup(history[account], time);
    }

    function supplyAt(uint48 time) external view returns (uint256) {
        return Checkpoints.upperLookup(supplyHistory, time);
    }

    function burn(uint256 amount) external {
        _burn(msg.sender, amount);
    }

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        uint48 time = SafeCast.toUint48(block.timestamp);
        Checkpoints.push(history[from], time, SafeCast.toUint208(balanceOf(from)));
        Checkpoints.push(history[to], time, SafeCast.toUint208(balanceOf(to)));
        if (to == address(0)) Checkpoints.push(supplyHistory, time, SafeCast.toUint208(totalSupply()));
    }
""").on("5.3")
)
def balance_history(s):
    """Every transfer and burn records the resulting balances by time."""
    s.send(s.alice, "burn", UNIT)
    assert s.read("balanceAt", s.alice, s.now + DAY) == s.balance(s.alice)
