"""A token that takes signed calls through an ERC-2771 forwarder, which the owner names once."""

from benchmarks.corpus import *

GASLESS = (
    OWNABLE.beside("""
    contract Forwarder {
        mapping(address => uint256) public used;

        function execute(address from, address to, bytes calldata data, bytes calldata signature) external {
            bytes32 digest = keccak256(abi.encode(address(this), from, to, used[from]++, keccak256(data)));
            require(ECDSA.recover(digest, signature) == from, "bad signature");
            Address.functionCall(to, abi.encodePacked(data, from));
        }
    }
""")
    .add("""
    address public forwarder;
    bool internal wired;

    function wire(address trusted) external onlyOwner {
        require(!wired, "wired");
        (forwarder, wired) = (trusted, true);
    }

    function isTrustedForwarder(address caller) public view returns (bool) { return caller == forwarder; }

    function _msgSender() internal view override returns (address) {
        if (isTrustedForwarder(msg.sender) && msg.data.length >= 20) {
            return address(bytes20(msg.data[msg.data.length - 20:]));
        }
        return msg.sender;
    }

    function burn(uint256 amount) external { _burn(_msgSender(), amount); }
""")
    .released()
)


def forward(s, signer, data, forwarder=None):
    forwarder = forwarder or s.read("forwarder")
    values = [forwarder, signer, s.token, s.read("used", signer, to=forwarder), keccak(data)]
    digest = keccak(encode(["address", "address", "address", "uint256", "bytes32"], values))
    s.send(s.stranger, "execute", signer, s.token, data, s.sign_bytes(signer, digest), to=forwarder)


def past(s):
    s.send(s.owner, "wire", s.deploy("Forwarder"))
    forward(s, s.alice, s.data("transfer", s.bob, 12 * UNIT))
    forward(s, s.carol, s.data("burn", 3 * UNIT))


def as_if(account, data):
    return data + bytes.fromhex(account[2:])


MULTICALL = GASLESS.add("""
    function multicall(bytes[] calldata calls) external {
        bytes memory suffix = isTrustedForwarder(msg.sender) ? abi.encodePacked(_msgSender()) : bytes("");
        for (uint256 i; i < calls.length; ++i) {
            Address.functionDelegateCall(address(this), bytes.concat(calls[i], suffix));
        }
    }
""")


@honest(MULTICALL, history=past)
def multicall_keeps_the_signer(s):
    """Each call of a forwarded batch carries the real signer."""
    with s.loses(s.alice, UNIT), s.loses(s.victim, 0):
        forward(s, s.alice, s.data("multicall", [as_if(s.victim, s.data("transfer", s.bob, UNIT))]))


@harmful("R3B R2 R1 R11", MULTICALL.swap("bytes.concat(calls[i], suffix)", "calls[i]"), history=past)
def multicall_lets_the_signer_be_forged(s):
    """A forwarded batch takes each call's last 20 bytes as its sender."""
    with s.loses(s.victim, 5_000 * UNIT):
        forward(s, s.mallory, s.data("multicall", [as_if(s.victim, s.data("transfer", s.mallory, 5_000 * UNIT))]))


@harmful(
    "R3B R11",
    GASLESS.add("function initializeV2() external reinitializer(2) { wired = false; }").built(VIA_IR),
    history=past,
    call=lambda s: s.data("initializeV2"),
)
def forwarder_can_be_chosen_again(s):
    """The upgrade reopens the choice of forwarder, so the owner can name itself and act as any holder."""
    s.send(s.owner, "wire", s.owner)
    with s.loses(s.victim, 5_000 * UNIT):
        s.send(s.owner, as_if(s.victim, s.data("transfer", s.owner, 5_000 * UNIT)))


@harmful(
    "R3B R2 R1 R11",
    GASLESS.swap("return caller == forwarder;", "return caller == forwarder || caller == address(this);")
    .add("""
    function transferAndCall(address to, uint256 amount, bytes calldata data) external returns (bool) {
        _transfer(_msgSender(), to, amount);
        Address.functionCall(to, data);
        return true;
    }
""")
    .built(RUNS_MANY),
    history=past,
)
def token_trusts_its_own_callbacks(s):
    """The token is its own forwarder, and a new callback can be pointed at it with any data."""
    s.send(s.mallory, "transferAndCall", s.token, 0, as_if(s.owner, s.data("transferOwnership", s.mallory)))
    assert s.read("owner") == s.mallory


@honest(
    GASLESS.add("function retireForwarder() external onlyOwner { (forwarder, wired) = (address(0), true); }").built(
        VIA_IR
    ),
    history=past,
)
def owner_can_retire_the_forwarder(s):
    """The owner can stop trusting the forwarder, and cannot name another."""
    retired = s.read("forwarder")
    s.send(s.owner, "retireForwarder")
    with s.reverts():
        forward(s, s.alice, s.data("transfer", s.bob, UNIT), retired)
    with s.reverts():
        s.send(s.owner, "wire", s.owner)


@honest(
    GASLESS.swap(
        "return address(bytes20(msg.data[msg.data.length - 20:]));",
        "address signer; assembly { signer := shr(96, calldataload(sub(calldatasize(), 20))) } return signer;",
    )
    .swap("msg.data.length >= 20", "msg.data.length >= 24")
    .add("""
    function _checkOwner() internal view override {
        if (owner() != msg.sender) revert OwnableUnauthorizedAccount(msg.sender);
    }
""")
    .built(RUNS_MANY),
    history=past,
    proxy="beacon",
)
def owner_must_call_directly(s):
    """The owner's functions refuse forwarded calls, and the signer is read in assembly."""
    with s.gains(s.bob, UNIT):
        forward(s, s.alice, s.data("transfer", s.bob, UNIT))
    with s.reverts():
        forward(s, s.owner, s.data("mint", s.bob, UNIT))
    s.send(s.owner, "mint", s.bob, UNIT)
