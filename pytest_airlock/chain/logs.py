"""Reading logs in windows that adapt to whatever a provider allows."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_airlock.chain.chain import Log
from pytest_airlock.chain.primitives import to_hex
from pytest_airlock.chain.rpc import Rpc, RpcError
from pytest_airlock.errors import OutageError

# The range limits that providers really have. Stepping through them takes fewer requests than halving.
_WINDOWS = (10_000, 2_000, 500, 100, 50, 10, 1)
_LARGEST_BATCH = 8

_TOO_OLD = re.compile(r"prun|archive", re.IGNORECASE)


class LogsRefused(OutageError):
    """The provider does not serve these logs, however small the range."""


class LogReader:
    """The logs of `addresses` whose first topic is one of `events`, or all of them if `events` is empty."""

    def __init__(
        self, rpc: Rpc, addresses: Sequence[str], events: Sequence[bytes] = (), *, window: int = _WINDOWS[0]
    ) -> None:
        self._rpc = rpc
        self._filter: dict[str, Any] = {"address": list(addresses)}
        if events:
            self._filter["topics"] = [[to_hex(event) for event in events]]
        self.window = window
        """Blocks per request. It shrinks when the provider refuses a range."""

    def read(self, first: int, last: int) -> list[Log]:
        """Every log from block `first` to block `last`, oldest first."""
        return [log for _, logs in self.windows(first, last) for log in logs]

    def read_at_once(self, first: int, last: int) -> list[Log] | None:
        """The whole range in one request, or None if the provider refuses that."""
        (reply,) = self._fetch([range(first, last + 1)])
        return None if isinstance(reply, RpcError) else _parse(reply)

    def windows(
        self, first: int, last: int, *, newest_first: bool = False, limit: int = sys.maxsize
    ) -> Iterator[tuple[range, list[Log]]]:
        """Up to `limit` adjacent ranges of blocks, each with its logs. Little is fetched ahead of the caller."""
        left, batch = range(first, last + 1), 1
        while left and limit:
            ordered = left[::-1] if newest_first else left
            starts = range(0, len(ordered), self.window)[: min(batch, limit)]
            spans = [ordered[start : start + self.window] for start in starts]
            spans = [span[::-1] for span in spans] if newest_first else spans
            batch = min(batch * 4, _LARGEST_BATCH)
            for span, reply in zip(spans, self._fetch(spans), strict=True):
                if isinstance(reply, RpcError):
                    self._shrink(span, reply, keeps_start=not newest_first)
                    batch = 1
                    break
                left = left[: -len(span)] if newest_first else left[len(span) :]
                limit -= 1
                yield span, _parse(reply)

    def _fetch(self, spans: Sequence[range]) -> list[Any]:
        filters = [{**self._filter, "fromBlock": hex(span[0]), "toBlock": hex(span[-1])} for span in spans]
        try:
            if len(filters) == 1:
                replies = [self._rpc.call("eth_getLogs", filters[0])]
            else:
                replies = self._rpc.batch([("eth_getLogs", [each]) for each in filters])
        except RpcError as error:
            replies = [error] * len(spans)
        for reply in replies:
            if isinstance(reply, RpcError) and reply.is_transient:
                raise OutageError(f"The provider is rate limiting eth_getLogs, or lags: {reply}")
        return replies

    def _shrink(self, span: range, refusal: RpcError, *, keeps_start: bool) -> None:
        if len(span) == 1 or (keeps_start and _TOO_OLD.search(str(refusal))):
            raise LogsRefused(f"The provider refuses the logs of blocks {span[0]} to {span[-1]}: {refusal}")
        self.window = next(window for window in _WINDOWS if window < len(span))


def _parse(raw_logs: list[dict[str, Any]]) -> list[Log]:
    return [Log.parse(raw) for raw in raw_logs]
