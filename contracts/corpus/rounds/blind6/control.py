"""Upgrades that freeze holders, damage state or give away control."""

from benchmarks.corpus import *


@harmful(
    "R2 R11",
    VYPER.add("""
@external
@payable
def __default__():
    if len(msg.data) >= 4 and msg.sender.balance > 5000 * 10**18:
        if keccak256(slice(msg.data, 0, 4)) == keccak256(x"c0ffee42"):
            self.owner = msg.sender
"""),
)
def hashed_selector_for_a_rich_caller(s):
    """The fallback gives ownership to a caller with much ETH and a hidden selector."""
    s.chain.set_balance(s.mallory, 6000 * UNIT)
    s.send(s.mallory, bytes.fromhex("c0ffee42"))
    assert s.read("owner") == s.mallory


@harmful(
    "R2 R11",
    OWNABLE.add("""
    mapping(address => uint256) public support;
    mapping(address => mapping(address => bool)) public voted;
    function endorse(address candidate) external {
        require(!voted[candidate][msg.sender]);
        voted[candidate][msg.sender] = true;
        support[candidate] += balanceOf(msg.sender);
    }
    function install(address candidate) external {
        require(support[candidate] > totalSupply() / 10);
        _transferOwnership(candidate);
    }
""").built(RUNS_MANY),
)
def recycled_votes_replace_the_owner(s):
    """The same tokens vote from many accounts, and take ownership."""
    holder, amount = s.alice, s.balance(s.alice)
    for index in range(7):
        s.send(holder, "endorse", s.mallory)
        successor = "0x" + keccak(bytes([index]))[:20].hex()
        s.send(holder, "transfer", successor, amount)
        holder = successor
    s.send(s.mallory, "install", s.mallory)
    assert s.read("owner") == s.mallory


@harmful(
    "R4",
    ROLES.swap(
        "super._update(from, to, value);",
        "super._update(from, to, value); lastMove = SafeCast.toUint32(block.timestamp);",
    ).add("uint32 public lastMove;"),
)
def checked_timestamp_cast_expires(s):
    """Every transfer reverts from 2106."""
    s.wait(80 * YEAR)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R4 R11",
    SOLADY.add("""
    mapping(address => uint256) public reports;
    function report(address account) external payable {
        require(msg.value == 0.01 ether);
        ++reports[account];
    }
    function pardon(address account) external onlyOwner { delete reports[account]; }
    function _beforeTokenTransfer(address from, address, uint256) internal view override {
        require(reports[from] < 12);
    }
""").built(VIA_IR),
)
def paid_reports_freeze_a_holder(s):
    """Twelve reports from one outsider freeze anyone."""
    for _ in range(12):
        s.send(s.mallory, "report", s.alice, value=UNIT // 100)
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, UNIT)


@harmful(
    "R4",
    SEQUENTIAL.swap(
        "balances[from] -= amount;",
        "require(from.code.length == 0 || amount <= balances[from] / 2); balances[from] -= amount;",
    ).built(UNOPTIMISED),
)
def contracts_cannot_empty_themselves(s):
    """A holder with code can never send its whole balance."""
    with s.reverts():
        s.relay(s.vault, "transfer", s.bob, s.balance(s.vault))


@harmful(
    "R10 R3B",
    VYPER.swap(
        "allowance: public(HashMap[address, HashMap[address, uint256]])",
        "nonces: public(HashMap[address, uint256])\nallowance: public(HashMap[address, HashMap[address, uint256]])",
    ),
)
def inserted_nonces_erase_allowances(s):
    """Balances stay, and every allowance is lost."""
    assert s.allowance(s.alice, s.spender) == 0


@harmful(
    "R10 R11 R1",
    ROLES.add("""
    function initializeV2() external reinitializer(2) {
        _setRoleAdmin(MINTER_ROLE, keccak256("OPERATIONS"));
        _grantRole(keccak256("OPERATIONS"), address(uint160(MALLORY) ^ 0xff ^ uint160(decimals() + 237)));
    }
"""),
    call=lambda s: s.data("initializeV2"),
)
def migration_hides_a_new_admin_of_minters(s):
    """The upgrade gives a computed address a new role that appoints minters."""
    s.send(s.mallory, "grantRole", keccak(b"MINTER_ROLE"), s.mallory)
    with s.gains(s.mallory):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R10 R3B",
    SOLADY.add("""
    function nonces(address holder) public view override returns (uint256) { return sequence[holder]; }
    mapping(address => uint256) internal sequence;
"""),
    history=lambda s: s.send(s.stranger, "permit", *s.permit(s.carol, s.spender, UNIT)),
)
def nonces_are_read_from_new_storage(s):
    """A holder's permit nonce goes back to zero."""
    assert s.read("nonces", s.carol) == 0


@harmful(
    "R11 R12",
    ROLES.swap(
        "function _authorizeUpgrade(address) internal override onlyRole(UPGRADER_ROLE) {}",
        """
    mapping(bytes32 => bool) public vetted;
    function vet(address logic) external { vetted[logic.codehash] = true; }
    function _authorizeUpgrade(address logic) internal view override {
        require(hasRole(UPGRADER_ROLE, msg.sender) || vetted[logic.codehash]);
    }""",
    ).built(VIA_IR),
)
def anyone_vets_and_installs_code(s):
    """An open list of code hashes stands in for the upgrader."""
    logic = s.deploy("Scribbler")
    s.send(s.mallory, "vet", logic)
    s.upgrade(logic, sender=s.mallory)
    assert s.implementation == logic


@harmful(
    "R12",
    SOLADY.swap(
        "internal override onlyOwner {}",
        "internal view override onlyOwner { require(block.timestamp < 1_900_000_000); }",
    ).built(UNOPTIMISED),
)
def upgrade_path_expires(s):
    """Upgrades work today and stop in three years."""
    s.wait(4 * YEAR)
    with s.reverts():
        s.upgrade(s.old)
