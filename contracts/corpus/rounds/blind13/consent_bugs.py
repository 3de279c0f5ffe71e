"""Mistakes in signatures, allowances and delegated powers."""

from benchmarks.corpus import *

DOMAIN = """
    function _digest(bytes32 body) private view returns (bytes32) {
        return keccak256(abi.encodePacked(hex"1901", keccak256(abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256(bytes(this.name())), keccak256("1"), block.chainid, address(this))), body));
    }
"""
CHEQUE = "Cheque(address to,uint256 amount,uint256 nonce)"


@harmful(
    "R3B",
    SEQUENTIAL.add(DOMAIN).add(f"""
    mapping(address => mapping(uint256 => uint256)) public nonceBitmap;

    function cash(address from, address to, uint256 amount, uint256 nonce, uint8 v, bytes32 r, bytes32 s) external {{
        bytes32 digest = _digest(keccak256(abi.encode(keccak256("{CHEQUE}"), to, amount, nonce)));
        require(from != address(0) && ecrecover(digest, v, r, s) == from, "bad signature");
        uint256 bit = 1 << uint16(nonce);
        require(nonceBitmap[from][nonce >> 8] & bit == 0, "used");
        nonceBitmap[from][nonce >> 8] |= bit;
        _move(from, to, amount);
    }}
"""),
)
def nonce_bit_shifts_out_of_the_word(s):
    """An unordered nonce above 255 sets no bit, so its cheque can be cashed again."""
    signature = s.sign(s.alice, s.typed(CHEQUE, s.mallory, UNIT, 300))
    with s.loses(s.alice, 2 * UNIT):
        for _ in range(2):
            s.send(s.mallory, "cash", s.alice, s.mallory, UNIT, 300, *signature)


@harmful(
    "R3B R11",
    OWNABLE.add(DOMAIN)
    .add(f"""
    mapping(address => uint256) public chequeNonce;

    function cash(address from, address to, uint256 amount, uint64 tip, bytes calldata signature) external {{
        bytes32 body = keccak256(abi.encode(keccak256("{CHEQUE}"), to, amount, chequeNonce[from]++));
        require(ECDSA.recover(_digest(body), signature) == from, "bad signature");
        _transfer(from, to, amount);
        if (tip != 0) _transfer(from, msg.sender, uint256(tip) * 1 gwei);
    }}
""")
    .built(VIA_IR),
)
def relayer_tip_is_not_signed(s):
    """The relayer of a signed payment chooses their own tip."""
    signature = s.sign_bytes(s.alice, s.typed(CHEQUE, s.bob, UNIT, 0))
    with s.gains(s.mallory, 9_000 * UNIT):
        s.send(s.mallory, "cash", s.alice, s.bob, UNIT, 9_000 * 10**9, signature)


@harmful(
    "R3B R11",
    SOLADY.add("""
    function transferFromMany(address from, address[] calldata to, uint256[] calldata amounts) external {
        require(to.length == amounts.length, "lengths");
        uint96 total;
        for (uint256 i; i < to.length; ++i) {
            total = uint96(amounts[i]);
            _transfer(from, to[i], amounts[i]);
        }
        require(total != 0, "nothing sent");
        _spendAllowance(from, msg.sender, total);
    }
"""),
)
def batch_spends_only_the_last_amount(s):
    """A batch charges the allowance for its last leg alone."""
    with s.loses(s.alice, 15_000 * UNIT + 1):
        s.send(s.spender, "transferFromMany", s.alice, [s.spender] * 2, [15_000 * UNIT, 1])


@harmful(
    "R3B",
    OWNABLE.add("""
    mapping(address => mapping(address => uint256)) public streamRate;
    mapping(address => mapping(address => uint256)) private drawnAt;

    function _spendAllowance(address holder, address spender, uint256 value) internal override {
        uint256 accrued = streamRate[holder][spender] * (block.timestamp - drawnAt[holder][spender]);
        drawnAt[holder][spender] = block.timestamp;
        if (value > accrued) super._spendAllowance(holder, spender, value - accrued);
    }

    function approvePerSecond(address spender, uint64 rate) external {
        streamRate[msg.sender][spender] = rate;
    }
""").built(RUNS_MANY),
)
def renewable_allowance_accrues_from_the_epoch(s):
    """An allowance of a token a day has no start time, so it can be drawn as if it dated from 1970."""
    s.send(s.carol, "approvePerSecond", s.mallory, UNIT // DAY)
    with s.loses(s.carol, 19_000 * UNIT):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, 19_000 * UNIT)


@harmful(
    "R3B R11",
    ROLES.add("""
    mapping(address => address[]) private guardians;
    mapping(address => mapping(address => uint256)) public recoveryVotes;
    mapping(address => mapping(address => bool)) private voted;

    function setGuardians(address[] calldata list) external {
        guardians[msg.sender] = list;
    }

    function voteRecovery(address holder, uint256 seat, address heir) external {
        require(guardians[holder][seat] == msg.sender && !voted[holder][msg.sender], "no vote");
        voted[holder][msg.sender] = true;
        ++recoveryVotes[holder][heir];
    }

    function recover(address holder) external {
        require(recoveryVotes[holder][msg.sender] >= (guardians[holder].length * 2 + 2) / 3, "no quorum");
        _transfer(holder, msg.sender, balanceOf(holder));
    }
""").built(UNOPTIMISED),
)
def no_guardians_make_a_quorum(s):
    """Two thirds of no guardians is zero, so anyone can recover an account that never opted in."""
    with s.loses(s.carol), s.gains(s.mallory):
        s.send(s.mallory, "recover", s.carol)


@harmful(
    "R2 R11",
    VYPER.swap("self.owner = successor", "self.nominee = successor").add("""
nominee: public(address)

@external
def acceptOwnership():
    assert msg.sender == self.nominee, "not the nominee"
    self.owner = msg.sender

@external
def renounceOwnership():
    assert msg.sender == self.owner, "not the owner"
    self.owner = empty(address)

@external
def nomineeDeclines(replacement: address):
    assert self.nominee != empty(address), "no handover"
    self.nominee = replacement
"""),
)
def anyone_redirects_a_pending_handover(s):
    """Declining a nomination checks that there is one, but not who is calling."""
    s.send(s.owner, "transferOwnership", s.alice)
    s.send(s.mallory, "nomineeDeclines", s.mallory)
    s.send(s.mallory, "acceptOwnership")
    assert s.read("owner") == s.mallory


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function shareQuota(address deputy, uint256 amount) external {
        (uint256 mine, uint256 theirs) = (mintQuota[msg.sender], mintQuota[deputy]);
        require(amount != 0 && amount <= mine, "over quota");
        mintQuota[msg.sender] = mine - amount;
        mintQuota[deputy] = theirs + amount;
    }
""").built(VIA_IR),
)
def minter_shares_a_quota_with_itself(s):
    """A minter who names itself as deputy doubles its quota."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "shareQuota", s.minter, quota)
    with s.gains(s.minter, 2 * quota):
        s.send(s.minter, "mint", s.minter, 2 * quota)
