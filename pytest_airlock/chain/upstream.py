"""Read-only, cached access to the chain behind a fork."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from pytest_airlock.chain.fork import Fork
from pytest_airlock.chain.primitives import BLOCK_HASH_HISTORY
from pytest_airlock.chain.rpc import HttpRpc, Request, RpcError
from pytest_airlock.toolchain.cache import cache_root

ACCOUNT_READS = ("eth_getBalance", "eth_getTransactionCount", "eth_getCode")

_READS = re.compile(
    r"eth_(get\w+|call|estimateGas|createAccessList|simulateV1|gasPrice|feeHistory|blockNumber|chainId)"
    r"|debug_(trace|get)\w+|trace_\w+|net_version"
)
_CACHED_BLOCKS = 64
_HISTORY_SLOTS = 8191


class Upstream:
    def __init__(self, fork: Fork) -> None:
        self._block = fork.block
        self._rpc = HttpRpc(fork.url)
        self._file = cache_root() / "forks" / fork.cache_key if fork.cache_key else None
        self._known: dict[str, Any] = {"eth_chainId": hex(fork.chain_id), **_load(self._file)}

    def read(self, requests: Sequence[Request]) -> list[Any]:
        """As `Rpc.batch`. Whatever is not known yet is fetched in one batch."""
        keys = [self._key(*request) for request in requests]
        results = {key: self._known[key] for key in keys if key in self._known}
        missing = {key: request for key, request in zip(keys, requests, strict=True) if key not in results}
        for key, (method, _) in list(missing.items()):
            if not _READS.fullmatch(method):
                results[key] = RpcError({"code": -32601, "message": f"A fork never passes {method} upstream."})
                del missing[key]
        if missing:
            missing |= {self._key(*read): read for request in missing.values() for read in self._read_ahead(*request)}
            fetched = dict(zip(missing, self._rpc.batch(list(missing.values())), strict=True))
            results |= fetched
            self._keep({key: value for key, value in fetched.items() if self._is_settled(*missing[key], value)})
        return [results[key] for key in keys]

    def history_reads(self, first: int, count: int) -> list[Request]:
        """Mining a block reads one slot of EIP-2935's contract, and the next block reads the next."""
        slots = (hex(number % _HISTORY_SLOTS) for number in range(first, first + count))
        return [("eth_getStorageAt", (BLOCK_HASH_HISTORY, slot, hex(self._block))) for slot in slots]

    def close(self) -> None:
        self._rpc.close()

    def _read_ahead(self, method: str, params: Sequence[Any]) -> list[Request]:
        is_mining = method == "eth_getStorageAt" and params[0] == BLOCK_HASH_HISTORY.lower()
        return self.history_reads(int(params[1], 16), 32) if is_mining else []

    def _key(self, method: str, params: Sequence[Any]) -> str:
        if method == "eth_getStorageAt":
            params = [params[0], hex(int(params[1], 16)), *params[2:]]
        return " ".join([method, *(str(param).lower() for param in params)])

    def _is_settled(self, method: str, params: Sequence[Any], result: Any) -> bool:
        if result is None or isinstance(result, RpcError):
            return False
        if method in (*ACCOUNT_READS, "eth_getStorageAt"):
            block = params[-1]
        elif method == "eth_getBlockByNumber":
            block = params[0]
        elif method == "eth_getLogs":
            block = params[0].get("toBlock")
        else:
            return method == "eth_gasPrice"  # asked once, at start-up; keeping it makes runs repeatable
        return isinstance(block, str) and block.startswith("0x") and int(block, 16) <= self._block

    def _keep(self, entries: dict[str, Any]) -> None:
        self._known.update(entries)
        if self._file and entries:
            # One append for each batch. The leading newline cuts off what a killed writer left unfinished.
            with suppress(OSError), self._file.open("ab", buffering=0) as file:
                file.write(b"\n" + orjson.dumps(entries))


def _load(file: Path | None) -> dict[str, Any]:
    known: dict[str, Any] = {}
    if file is None:
        return known
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        for line in file.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                known.update(orjson.loads(line))
        for unused in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-_CACHED_BLOCKS]:
            unused.unlink()
    return known
