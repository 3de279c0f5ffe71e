"""What the live page shows. One thread publishes; each page asks for what changed since it last asked."""

import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pytest_airlock.report.document import Document

# A hanging node raises nothing until its retries are spent, and the page must not look live meanwhile.
SLOW_SECONDS = 15.0


class Feed:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # A cursor from another epoch gets everything: the server restarted, or proposals were reorganised away.
        self._epoch = secrets.token_hex(4)
        self._revision = 0
        self._items: dict[int, tuple[int, Document]] = {}
        self._status: Document = {"head": None, "subject": None, "trouble": None}
        self._reading_since: float | None = None

    @contextmanager
    def reading(self) -> Iterator[None]:
        self._reading_since = time.monotonic()
        try:
            yield
        finally:
            self._reading_since = None

    def publish(self, head: int, subject: Document, items: Mapping[int, Document]) -> None:
        with self._lock:
            if self._items.keys() - items.keys():
                self._epoch, self._items = secrets.token_hex(4), {}
            self._revision += 1
            for key, item in items.items():
                if key not in self._items or self._items[key][1] != item:
                    self._items[key] = self._revision, item
            self._status = {"head": head, "subject": subject, "trouble": None}

    def publish_trouble(self, message: str) -> None:
        with self._lock:
            self._status["trouble"] = message

    def since(self, cursor: str) -> Document:
        epoch, _, revision = cursor.partition("-")
        with self._lock:
            complete = epoch != self._epoch or not revision.isdecimal() or len(revision) > 18
            seen = 0 if complete else int(revision)
            return {
                **self._status,
                "trouble": self._status["trouble"] or self._slowness(),
                "cursor": f"{self._epoch}-{self._revision}",
                "complete": complete,
                "items": [{**item, "key": key} for key, (changed, item) in self._items.items() if changed > seen],
            }

    def _slowness(self) -> str | None:
        since, has_read = self._reading_since, self._status["head"] is not None
        return "The node is slow to answer." if has_read and since and time.monotonic() - since > SLOW_SECONDS else None
