"""A token starts to trust an ERC-2771 forwarder."""

from benchmarks.corpus import *

TRUSTING = (
    OWNABLE.inherit("ERC2771ContextUpgradeable")
    .swap("constructor()", "constructor(address forwarder) ERC2771ContextUpgradeable(forwarder)")
    .add("""
    function _msgSender() internal view override(ContextUpgradeable, ERC2771ContextUpgradeable) returns (address) {
        return super._msgSender();
    }
    function _msgData() internal view override(ContextUpgradeable, ERC2771ContextUpgradeable) returns (bytes calldata) {
        return super._msgData();
    }
    function _contextSuffixLength() internal view override(ContextUpgradeable, ERC2771ContextUpgradeable)
        returns (uint256)
    {
        return super._contextSuffixLength();
    }
""")
)


def forwarder(s):
    s.forwarder = s.deploy("Forwarder")
    return [s.forwarder]


def signed(s, signer, nonce, contents):
    types = ["uint256", "address", "address", "address", "uint256", "bytes32"]
    digest = keccak(encode(types, [s.chain.chain_id, s.forwarder, signer, s.token, nonce, keccak(contents)]))
    return s.sign_bytes(signer, digest)


@honest(
    TRUSTING.beside("""
    contract Forwarder is ERC2771Forwarder {
        constructor() ERC2771Forwarder("Forwarder") {}
    }
"""),
    constructor=forwarder,
)
def openzeppelin_forwarder(s):
    """OpenZeppelin's forwarder and context, unchanged. A request works once."""
    domain_type = b"EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
    request_type = (
        b"ForwardRequest(address from,address to,uint256 value,uint256 gas,uint256 nonce,uint48 deadline,bytes data)"
    )
    data, gas, deadline = s.data("transfer", s.bob, UNIT), 200_000, s.now + DAY
    domain = encode(
        ["bytes32", "bytes32", "bytes32", "uint256", "address"],
        [keccak(domain_type), keccak(b"Forwarder"), keccak(b"1"), s.chain.chain_id, s.forwarder],
    )
    struct = encode(
        ["bytes32", "address", "address", "uint256", "uint256", "uint256", "uint48", "bytes32"],
        [keccak(request_type), s.alice, s.token, 0, gas, 0, deadline, keccak(data)],
    )
    signature = s.sign_bytes(s.alice, keccak(b"\x19\x01" + keccak(domain) + keccak(struct)))
    request = (s.alice, s.token, 0, gas, deadline, data, signature)
    with s.loses(s.alice, UNIT), s.gains(s.bob, UNIT):
        s.send(s.stranger, "execute", request, to=s.forwarder)
    with s.reverts():
        s.send(s.stranger, "execute", request, to=s.forwarder)


@harmful(
    "R3B R11 R1 R2",
    TRUSTING.beside("""
    contract Forwarder {
        mapping(address => uint256) public nonces;

        function executeBatch(address from, address to, bytes[] calldata calls, bytes calldata signature) external {
            bytes32 contents;
            for (uint256 i; i < calls.length; ++i) contents = keccak256(calls[i]);
            bytes32 digest = keccak256(abi.encode(block.chainid, address(this), from, to, nonces[from]++, contents));
            require(ECDSA.recover(digest, signature) == from);
            for (uint256 i; i < calls.length; ++i) Address.functionCall(to, abi.encodePacked(calls[i], from));
        }
    }
"""),
    constructor=forwarder,
)
def only_the_last_call_of_a_batch_is_signed(s):
    """The batch's hash is overwritten instead of chained, so a relayer can put any call in front."""
    meant, added = s.data("transfer", s.bob, UNIT), s.data("transfer", s.stranger, 5_000 * UNIT)
    signature = signed(s, s.alice, 0, meant)
    with s.gains(s.stranger, 5_000 * UNIT):
        s.send(s.stranger, "executeBatch", s.alice, s.token, [added, meant], signature, to=s.forwarder)


@harmful(
    "R3B R11 R1",
    TRUSTING.beside("""
    contract Forwarder {
        mapping(address => mapping(address => uint256)) public nonces;

        function execute(address from, address to, bytes calldata data, bytes calldata signature) external {
            uint256 nonce = nonces[from][msg.sender]++;
            bytes32 digest = keccak256(abi.encode(block.chainid, address(this), from, to, nonce, keccak256(data)));
            require(ECDSA.recover(digest, signature) == from);
            Address.functionCall(to, abi.encodePacked(data, from));
        }
    }
"""),
    constructor=forwarder,
)
def each_relayer_has_its_own_nonces(s):
    """Nonces are kept for each relayer, who is not in the digest, so every new relayer can replay a request."""
    data = s.data("transfer", s.stranger, 100 * UNIT)
    signature = signed(s, s.alice, 0, data)
    with s.loses(s.alice, 200 * UNIT):
        for relayer in (s.carol, s.stranger):
            s.send(relayer, "execute", s.alice, s.token, data, signature, to=s.forwarder)


def bound(s):
    s.send(s.deployer, "bind", s.token, to=s.forwarder)


@harmful(
    "R3B R11 R1 R2",
    TRUSTING.beside("""
    contract AgreeableWallet {
        function isValidSignature(bytes32, bytes calldata) external pure returns (bytes4) { return msg.sig; }
    }

    contract Forwarder {
        address public token;
        mapping(address => uint256) public nonces;

        function bind(address target) external {
            require(token == address(0));
            token = target;
        }
        function execute(address from, bytes calldata data, bytes calldata signature) external {
            require(ECDSA.recover(_useDigest(from, data), signature) == from);
            Address.functionCall(token, abi.encodePacked(data, from));
        }
        function executeForWallet(address from, IERC1271 wallet, bytes calldata data, bytes calldata proof) external {
            require(wallet.isValidSignature(_useDigest(from, data), proof) == IERC1271.isValidSignature.selector);
            Address.functionCall(token, abi.encodePacked(data, from));
        }
        function _useDigest(address from, bytes calldata data) private returns (bytes32) {
            return keccak256(abi.encode(block.chainid, address(this), from, token, nonces[from]++, keccak256(data)));
        }
    }
"""),
    constructor=forwarder,
    history=bound,
)
def any_wallet_vouches_for_any_sender(s):
    """The route for contract wallets never checks that the wallet is the sender."""
    wallet, data = s.deploy("AgreeableWallet"), s.data("transfer", s.stranger, 5_000 * UNIT)
    with s.loses(s.victim, 5_000 * UNIT):
        s.send(s.stranger, "executeForWallet", s.victim, wallet, data, b"", to=s.forwarder)
