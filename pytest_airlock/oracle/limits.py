"""The `cre` profile: what one run of a Chainlink CRE workflow may spend.

Requests are priced as a workflow would make them. Code and simulations go to each provider over HTTP. Everything
else is a chain read, made once for all providers: one for a header, and one for each 5 kB of batched views.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Any

import orjson

from pytest_airlock.chain.rpc import Rpc
from pytest_airlock.errors import OutageError

CHAIN_READS = 15
HTTP_CALLS = 15
READ_BYTES = 5_000
HTTP_REQUEST_BYTES = 120_000
HTTP_RESPONSE_BYTES = 250_000
EVENT_BYTES = 5_000
SWEEP_WINDOW = 20

# The proposal block's header, the views at that block (twice, to be safe), and the read-back.
_READS_PER_VERDICT = 4
_OVER_HTTP = ("eth_getCode", "eth_simulateV1")
_MULTICALL_BYTES_PER_VIEW = 128


class OverLimit(OutageError):
    """A workflow would not have been allowed this request."""


@dataclass
class Usage:
    headers: int = 0
    view_bytes: int = 0
    http_calls: int = 0
    largest_request: int = 0
    largest_response: int = 0

    @property
    def reads(self) -> int:
        return self.headers + ceil(self.view_bytes / READ_BYTES)


class Meter(Rpc):
    """Prices what passes through it, and refuses what is too large or too many."""

    def __init__(self, inner: Rpc, *, http_calls: int = 0) -> None:
        self._inner, self._http_calls = inner, http_calls
        self._usage = Usage()

    def take(self) -> Usage:
        """What was used since the last time."""
        usage, self._usage = self._usage, Usage()
        return usage

    def exchange(self, payload: Any) -> Any:
        requests = payload if isinstance(payload, list) else [payload]
        usage = self._usage
        over_http = any(request["method"] in _OVER_HTTP for request in requests)
        if over_http:
            size = ceil(len(orjson.dumps(payload)) / 3) * 4  # the body travels as base64
            _hold("HTTP calls to one provider", usage.http_calls + 1, self._http_calls)
            _hold("bytes in an HTTP request", size, HTTP_REQUEST_BYTES)
            usage.http_calls += 1
            usage.largest_request = max(usage.largest_request, size)

        answer = self._inner.exchange(payload)
        if over_http:
            usage.largest_response = max(usage.largest_response, size := len(orjson.dumps(answer)))
            _hold("bytes in an HTTP response", size, HTTP_RESPONSE_BYTES)
        results = {reply.get("id"): reply.get("result") for reply in (answer if isinstance(answer, list) else [answer])}
        for request in requests:
            if request["method"] == "eth_getBlockByNumber":
                usage.headers += 1
            elif request["method"] not in _OVER_HTTP:
                usage.view_bytes += len(str(results.get(request["id"]))) // 2 + _MULTICALL_BYTES_PER_VIEW
        return answer

    def close(self) -> None:
        self._inner.close()


@dataclass
class Budget:
    """One run's spending. It starts with the read of the latest header."""

    reads: int = 1
    http_calls: int = 0
    largest_request: int = 0
    largest_response: int = 0

    def affords(self, *, simulation: bool) -> bool:
        """A run has room for one simulation."""
        return self.reads + _READS_PER_VERDICT <= CHAIN_READS and not (simulation and self.http_calls)

    def charge(self, side_by_side: Iterable[Usage]) -> None:
        usages = list(side_by_side)
        self.reads += max((usage.reads for usage in usages), default=0)
        for usage in usages:
            self.http_calls += usage.http_calls
            self.largest_request = max(self.largest_request, usage.largest_request)
            self.largest_response = max(self.largest_response, usage.largest_response)

    def __str__(self) -> str:
        return (
            f"{self.reads} of {CHAIN_READS} chain reads, {self.http_calls} of {HTTP_CALLS} HTTP calls, "
            f"largest request {self.largest_request} of {HTTP_REQUEST_BYTES} bytes, "
            f"largest response {self.largest_response} of {HTTP_RESPONSE_BYTES} bytes"
        )


def _hold(what: str, wanted: int, limit: int) -> None:
    if wanted > limit:
        raise OverLimit(f"{wanted} {what} is over the cre profile's limit of {limit}.")
