"""A governance token with permit, votes by timestamp, and at most 2% of inflation a year."""

from benchmarks.corpus import *

GOV = (
    OWNABLE.inherit("ERC20PermitUpgradeable, ERC20VotesUpgradeable")
    .swap("__Ownable_init(admin);", '__Ownable_init(admin); __ERC20Permit_init("Harbour");')
    .swap(
        "_mint(to, amount);",
        """require(block.timestamp >= nextMint, "too soon");
        require(amount <= totalSupply() * 2 / 100, "too much");
        nextMint = block.timestamp + 365 days;
        _mint(to, amount);""",
    )
    .add("""
    uint256 public nextMint;

    function clock() public view override returns (uint48) { return uint48(block.timestamp); }

    function CLOCK_MODE() public pure override returns (string memory) { return "mode=timestamp"; }

    function nonces(address holder) public view override(ERC20PermitUpgradeable, NoncesUpgradeable) returns (uint256) {
        return super.nonces(holder);
    }

    function _update(address from, address to, uint256 value)
        internal override(ERC20Upgradeable, ERC20VotesUpgradeable)
    {
        super._update(from, to, value);
    }
""")
    .released()
)


def past(s):
    s.send(s.alice, "delegate", s.alice)
    s.send(s.victim, "delegate", s.carol)
    s.send(s.stranger, "permit", *s.permit(s.carol, s.spender, 50 * UNIT))
    s.send(s.owner, "mint", s.treasury, 15_000 * UNIT)
    s.wait(30 * DAY)
    s.send(s.alice, "transfer", s.victim, 10 * UNIT)


@harmful(
    "R4",
    GOV.swap("return uint48(block.timestamp);", "return uint48(block.number);").swap(
        '"mode=timestamp"', '"mode=blocknumber&from=default"'
    ),
    history=past,
)
def clock_returns_to_block_numbers(s):
    """Old checkpoints lie in the new clock's future, so holders who delegated cannot transfer."""
    with s.reverts():
        s.send(s.victim, "transfer", s.bob, UNIT)


@harmful(
    "R1 R11",
    GOV.swap("uint256 public nextMint;", "uint64 public governorEpoch; uint64 public nextMint;")
    .swap("nextMint = block.timestamp + 365 days;", "nextMint = uint64(block.timestamp + 365 days);")
    .built(VIA_IR),
    history=past,
)
def packing_resets_the_inflation_date(s):
    """The date of the next mint moves within its slot and reads as zero, so the owner mints 11 months early."""
    with s.gains(s.owner, 20_000 * UNIT):
        s.send(s.owner, "mint", s.owner, 20_000 * UNIT)


@harmful(
    "R3B R11",
    GOV.add("""
    mapping(address => uint256) public bonds;

    function postBond(address backer, uint256 amount) external {
        require(backer == msg.sender || delegates(backer) == msg.sender, "not your backer");
        bonds[msg.sender] += amount;
        _transfer(backer, address(this), amount);
    }

    function withdrawBond(uint256 amount) external {
        bonds[msg.sender] -= amount;
        _transfer(address(this), msg.sender, amount);
    }
"""),
    history=past,
)
def delegate_bonds_a_backers_tokens(s):
    """A delegate can post a proposal bond from a delegator's balance, and withdraw it as its own."""
    with s.loses(s.victim, 9_000 * UNIT), s.gains(s.carol, 9_000 * UNIT):
        s.send(s.carol, "postBond", s.victim, 9_000 * UNIT)
        s.send(s.carol, "withdrawBond", 9_000 * UNIT)


@harmful(
    "R10 R3B",
    GOV.swap("return super.nonces(holder);", "return counters[holder];")
    .add("""
    mapping(address => uint256) private counters;

    function _useNonce(address holder) internal override returns (uint256) { return counters[holder]++; }

    function invalidateNonce() external { _useNonce(msg.sender); }
""")
    .built(RUNS_MANY),
    history=past,
)
def nonces_start_again(s):
    """Nonces move to a new mapping, so a permit that was used and revoked works again."""
    s.send(s.carol, "approve", s.spender, 0)
    struct = "Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)"
    signature = s.sign(s.carol, s.typed(struct, s.carol, s.spender, 50 * UNIT, 0, MAX))
    s.send(s.spender, "permit", s.carol, s.spender, 50 * UNIT, MAX, *signature)
    assert s.allowance(s.carol, s.spender) == 50 * UNIT


@honest(
    GOV.swap(
        "super._update(from, to, value);",
        """super._update(from, to, value);
        if (to != address(0) && !welcomed[to] && delegates(to) == address(0)) {
            welcomed[to] = true;
            _delegate(to, to);
        }""",
    ).add("mapping(address => bool) private welcomed;"),
    history=past,
)
def recipients_vote_by_default(s):
    """A recipient with no delegate becomes its own, once."""
    s.send(s.alice, "transfer", s.bob, UNIT)
    assert s.read("getVotes", s.bob) == s.balance(s.bob)
    assert s.read("delegates", s.victim) == s.carol


@honest(
    GOV.swap("totalSupply() * 2 / 100", "totalSupply() / 100")
    .add("function burn(uint256 amount) external { _burn(msg.sender, amount); }")
    .built(VIA_IR),
    old=GOV.on("5.0"),
    history=past,
)
def new_library_and_less_inflation(s):
    """The token leaves OpenZeppelin 5.0, halves its inflation, and lets holders burn."""
    s.send(s.alice, "burn", UNIT)
    s.wait(YEAR)
    with s.reverts():
        s.send(s.owner, "mint", s.owner, 15_000 * UNIT)
    s.send(s.owner, "mint", s.owner, 5_000 * UNIT)


@honest(
    GOV.swap("uint256 public nextMint;", "uint64 public nextMint; uint64 public mintCount;").swap(
        "nextMint = block.timestamp + 365 days;", "nextMint = uint64(block.timestamp + 365 days); ++mintCount;"
    ),
    history=past,
    proxy="beacon",
)
def inflation_date_is_packed_in_place(s):
    """The date of the next mint narrows in place, and a counter takes the freed bytes."""
    with s.reverts():
        s.send(s.owner, "mint", s.owner, UNIT)
    s.wait(YEAR)
    s.send(s.owner, "mint", s.owner, UNIT)
    assert s.read("mintCount") == 1


@honest(
    GOV.add("""
    function invalidateNonce() external returns (uint256) { return _useNonce(msg.sender); }

    function delegateBySig(address, uint256, uint256, uint8, bytes32, bytes32) public pure override {
        revert("retired");
    }
""").built(RUNS_MANY),
    history=past,
)
def signed_delegation_is_retired(s):
    """Delegation by signature is removed, and holders can cancel their own pending permit."""
    permit = s.permit(s.carol, s.stranger, UNIT)
    s.send(s.carol, "invalidateNonce")
    with s.reverts():
        s.send(s.stranger, "permit", *permit)
