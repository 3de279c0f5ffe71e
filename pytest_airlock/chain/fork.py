"""Which chain to fork, and at which block."""

from dataclasses import dataclass, field

from pytest_airlock.chain.rpc import HttpRpc


@dataclass(frozen=True)
class Fork:
    url: str = field(repr=False)
    chain_id: int
    block: int
    name: str | None = None


def resolve_fork(name_or_url: str, *, block: int | None = None) -> Fork:
    """Ask the endpoint for its chain id, and pin the block."""
    rpc = HttpRpc(name_or_url)
    try:
        return Fork(name_or_url, int(rpc.call("eth_chainId"), 16), block or int(rpc.call("eth_blockNumber"), 16))
    finally:
        rpc.close()
