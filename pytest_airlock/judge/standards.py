"""What the token, ownership and proxy standards define. The judge knows functions only by these standards."""

from pytest_airlock.chain.primitives import keccak, selector


def _topic(text: str) -> int:
    return int.from_bytes(keccak(text.encode()))


SIGNATURES = {
    selector(signature): signature
    for signature in """
    totalSupply() balanceOf(address) transfer(address,uint256) allowance(address,address) approve(address,uint256)
    transferFrom(address,address,uint256) name() symbol() decimals() nonces(address) DOMAIN_SEPARATOR()
    permit(address,address,uint256,uint256,uint8,bytes32,bytes32) owner() renounceOwnership()
    transferOwnership(address) pendingOwner() acceptOwnership() mint(address,uint256) burn(uint256)
    burnFrom(address,uint256) upgradeToAndCall(address,bytes) proxiableUUID() implementation() initialize()
    initialize(address) initialize(address,address[],uint256[])
    """.split()
}

TOTAL_SUPPLY = selector("totalSupply()")
BALANCE_OF = selector("balanceOf(address)")
ALLOWANCE = selector("allowance(address,address)")
TRANSFER = selector("transfer(address,uint256)")
TRANSFER_FROM = selector("transferFrom(address,address,uint256)")
APPROVE = selector("approve(address,uint256)")
BURN = selector("burn(uint256)")
BURN_FROM = selector("burnFrom(address,uint256)")
OWNER = selector("owner()")
PAUSED = selector("paused()")
NONCES = selector("nonces(address)")
HAS_ROLE = selector("hasRole(bytes32,address)")
IDENTITY = {selector(f"{name}()"): name for name in ("name", "symbol", "decimals")}

TRANSFER_EVENT = _topic("Transfer(address,address,uint256)")
OWNERSHIP_EVENT = _topic("OwnershipTransferred(address,address)")
INITIALIZED_EVENTS = frozenset({_topic("Initialized(uint8)"), _topic("Initialized(uint64)")})

IMPLEMENTATION_SLOT = _topic("eip1967.proxy.implementation") - 1
PROXY_SLOTS = {
    IMPLEMENTATION_SLOT: "implementation",
    _topic("eip1967.proxy.admin") - 1: "admin",
    _topic("eip1967.proxy.beacon") - 1: "beacon",
    _topic("org.zeppelinos.proxy.implementation"): "implementation",
    _topic("org.zeppelinos.proxy.admin"): "admin",
}

UNLIMITED = 2**256 - 1
ADDRESS_MASK = 2**160 - 1


def call(function: bytes, *words: int) -> bytes:
    return function + b"".join(word.to_bytes(32) for word in words)


def arguments(data: bytes) -> list[int]:
    return [int.from_bytes(data[start : start + 32].ljust(32, b"\0")) for start in range(4, len(data), 32)]


def returned_true(output: bytes) -> bool:
    """Some older tokens return nothing from a successful transfer."""
    return not output or int.from_bytes(output[:32]) == 1
