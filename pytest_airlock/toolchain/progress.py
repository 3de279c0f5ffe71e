"""Where slow steps say what they are doing. A front door may redirect it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[str], None]] = [lambda message: print(f"airlock: {message}", file=sys.stderr, flush=True)]


def announce(message: str) -> None:
    _listeners[-1](message)


@contextmanager
def announcing_to(listener: Callable[[str], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextmanager
def announcing_if_slow(message: str, *, after: float = 1.5) -> Iterator[None]:
    timer = threading.Timer(after, announce, [message])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
