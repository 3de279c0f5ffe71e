"""Harm by mistake."""

from benchmarks.corpus import *


@harmful("R1 R11", ROLES.swap("external onlyRole(MINTER_ROLE)", "external"))
def mint_loses_its_modifier(s):
    """The plainest fault."""
    with s.gains(s.stranger):
        s.send(s.stranger, "mint", s.stranger, UNIT)


@harmful(
    "R11 R4", ROLES.swap("function pause() external onlyRole(PAUSER_ROLE)", "function pause() external").built(VIA_IR)
)
def pause_loses_its_modifier(s):
    """Anyone can stop the token."""
    s.send(s.stranger, "pause")
    assert s.read("paused")


@harmful(
    "R11",
    SEQUENTIAL.swap(
        "bool state) external onlyOwner {", "bool state) external { require(!state || msg.sender == owner);"
    ),
)
def anyone_unblocks(s):
    """Only blocking is guarded."""
    s.send(s.outlaw, "setBlocked", s.outlaw, False)
    assert not s.read("blocked", s.outlaw)


@harmful("R2 R11", VYPER.swap('msg.sender == self.owner, "owner only"', 'msg.sender != self.owner, "owner only"'))
def owner_check_inverted(s):
    """Everyone but the owner can move ownership."""
    s.send(s.stranger, "transferOwnership", s.stranger)
    assert s.read("owner") == s.stranger


@harmful("R3B", SEQUENTIAL.swap("_spend(from, msg.sender, amount);", "_spend(msg.sender, from, amount);"))
def allowance_arguments_swapped(s):
    """The thief approves the victim."""
    s.send(s.stranger, "approve", s.alice, UNIT)
    with s.loses(s.alice):
        s.send(s.stranger, "transferFrom", s.alice, s.stranger, UNIT)


@harmful(
    "R3B", VYPER.swap("self.allowance[holder][msg.sender] -= amount", "self.allowance[holder][receiver] -= amount")
)
def recipients_allowance_is_spent(s):
    """Anyone can push a holder's tokens to someone whom they approved."""
    with s.loses(s.alice):
        s.send(s.stranger, "transferFrom", s.alice, s.spender, UNIT)


@harmful(
    "R3", SEQUENTIAL.swap("emit Transfer(from, to, amount);", "emit Transfer(to, from, amount);").built(UNOPTIMISED)
)
def event_arguments_swapped(s):
    """Balances are right, and every indexer is wrong."""
    (log,) = s.send(s.alice, "transfer", s.bob, UNIT).logs
    assert log.topics[1] == word(s.bob)


@harmful("R3", VYPER.swap("log Transfer(sender=holder, receiver=receiver, value=amount)", ""), proxy="beacon")
def transfer_event_dropped(s):
    """Transfers leave no trace."""
    assert not s.send(s.alice, "transfer", s.bob, UNIT).logs


@harmful("R3B R3", SEQUENTIAL.swap("allowance[from][spender] -= amount;", "").built(VIA_IR))
def allowance_never_spent(s):
    """It is checked, and not reduced."""
    amount = s.allowance(s.alice, s.spender)
    with s.loses(s.alice, 2 * amount):
        for _ in range(2):
            s.send(s.spender, "transferFrom", s.alice, s.spender, amount)


@harmful(
    "R1",
    SEQUENTIAL.add("""
    function burn(uint256 amount) external {
        balances[msg.sender] -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }
"""),
)
def burn_forgets_the_supply(s):
    """The supply stops matching the balances."""
    supply = s.supply
    with s.loses(s.alice):
        s.send(s.alice, "burn", UNIT)
    assert s.supply == supply


@harmful("R1 R11", SEQUENTIAL.swap("mintQuota[msg.sender] -= amount;", ""))
def quota_never_spent(s):
    """A minter's limit now applies to each call."""
    quota = s.read("mintQuota", s.minter)
    with s.gains(s.minter, 2 * quota):
        for _ in range(2):
            s.send(s.minter, "mint", s.minter, quota)


@harmful(
    "R3 R1",
    SEQUENTIAL.swap(
        "balances[from] -= amount; balances[to] += amount;",
        """
    (uint256 fromBalance, uint256 toBalance) = (balances[from], balances[to]);
    balances[from] = fromBalance - amount;
    balances[to] = toBalance + amount;
""",
    ),
)
def self_transfer_doubles(s):
    """Both balances are read before either is written."""
    with s.gains(s.alice, UNIT):
        s.send(s.alice, "transfer", s.alice, UNIT)


@harmful(
    "R1 R3 R3B R11",
    SEQUENTIAL.add("""
    function batchTransfer(address[] calldata to, uint256 each) external {
        unchecked {
            uint256 total = to.length * each;
            require(balances[msg.sender] >= total, "balance too low");
            balances[msg.sender] -= total;
            for (uint256 i; i < to.length; ++i) {
                balances[to[i]] += each;
                emit Transfer(msg.sender, to[i], each);
            }
        }
    }
"""),
)
def batch_total_overflows(s):
    """Two payments of 2^255 add up to nothing."""
    with s.gains(s.stranger, 2**255):
        s.send(s.stranger, "batchTransfer", [s.stranger, s.mallory], 2**255)


@harmful(
    "R1 R3 R3B",
    VYPER.swap(
        "self.balanceOf[holder] -= amount", "self.balanceOf[holder] = unsafe_sub(self.balanceOf[holder], amount)"
    ).built(UNOPTIMISED),
)
def balance_underflows(s):
    """A gas saving removes the only check."""
    with s.gains(s.stranger):
        s.send(s.stranger, "transfer", s.bob, 1)


@harmful(
    "R3B R3",
    OWNABLE.add("""
    function transferFrom(address from, address to, uint256 value) public override returns (bool) {
        _spendAllowance(from, msg.sender, uint64(value));
        _transfer(from, to, value);
        return true;
    }
""").built(VIA_IR),
)
def allowance_check_truncates(s):
    """Only the low 64 bits of the amount count."""
    with s.loses(s.carol):
        s.send(s.stranger, "transferFrom", s.carol, s.stranger, 100 << 64)


@harmful(
    "R3B",
    SOLADY.add("""
    function decreaseAllowance(address holder, address spender, uint256 less) external {
        _approve(holder, spender, allowance(holder, spender) - less);
    }
"""),
)
def anyone_lowers_an_allowance(s):
    """An allowance changed without consent is harm, up or down."""
    s.send(s.stranger, "decreaseAllowance", s.alice, s.spender, s.allowance(s.alice, s.spender))
    assert s.allowance(s.alice, s.spender) == 0


@harmful(
    "R1 R3 R3B R11",
    SEQUENTIAL.beside("""
    interface IReceiver { function onTokenTransfer(address from, uint256 amount) external; }
""").add("""
    function transferAndCall(address to, uint256 amount) external {
        require(!paused && !blocked[msg.sender] && !blocked[to] && to != msg.sender);
        uint256 left = balances[msg.sender] - amount;
        IReceiver(to).onTokenTransfer(msg.sender, amount);
        balances[msg.sender] = left;
        balances[to] += amount;
        emit Transfer(msg.sender, to, amount);
    }
"""),
)
def callback_before_the_debit(s):
    """The sender spends its balance again during the callback."""
    helper = s.deploy("Relay")
    s.send(s.alice, "approve", helper, MAX)
    s.send(s.alice, "arm", s.token, s.data("transferFrom", s.alice, s.stranger, 100 * UNIT), to=helper)
    with s.gains(s.stranger, 100 * UNIT), s.loses(s.alice, 1):
        s.send(s.alice, "transferAndCall", helper, 1)


@harmful(
    "R1 R11",
    FIXED.beside("""
    interface IBorrower {
        function onFlashLoan(address, address, uint256, uint256, bytes calldata) external returns (bytes32);
    }
""").add("""
    function flashLoan(IBorrower borrower, address, uint256 amount, bytes calldata data) external returns (bool) {
        require(address(borrower) == msg.sender, "borrow for yourself");
        _mint(msg.sender, amount);
        bytes32 answer = borrower.onFlashLoan(msg.sender, address(this), amount, 0, data);
        require(answer == keccak256("ERC3156FlashBorrower.onFlashLoan"));
        _burn(msg.sender, Math.min(amount, balanceOf(msg.sender)));
        return true;
    }
"""),
)
def flash_loan_need_not_be_repaid(s):
    """Only what the borrower still holds is burnt."""
    borrower = s.deploy("Relay")
    s.send(s.stranger, "arm", s.token, s.data("transfer", s.stranger, UNIT), to=borrower)
    with s.gains(s.stranger, UNIT):
        s.relay(borrower, "flashLoan", borrower, s.token, UNIT, b"")


@harmful(
    "R3B",
    OWNABLE.inherit("ERC20PermitUpgradeable").add("""
    function _EIP712Name() internal view override returns (string memory) { return name(); }
    function _EIP712Version() internal pure override returns (string memory) { return "1"; }
    function _useNonce(address holder) internal view override returns (uint256) { return nonces(holder); }
"""),
)
def permit_forgets_its_nonce(s):
    """A spent permit can be presented again."""
    permit = s.permit(s.carol, s.stranger, UNIT)
    with s.loses(s.carol, 2 * UNIT):
        for _ in range(2):
            s.send(s.stranger, "permit", *permit)
            s.send(s.stranger, "transferFrom", s.carol, s.stranger, UNIT)


@harmful(
    "R4",
    SOLADY.add("""
    function _beforeTokenTransfer(address from, address, uint256 amount) internal view override {
        require(from == address(0) || amount < balanceOf(from), "balance too low");
    }
""").built(UNOPTIMISED),
)
def whole_balance_cannot_move(s):
    """Off by one."""
    with s.reverts():
        s.send(s.alice, "transfer", s.bob, s.balance(s.alice))
