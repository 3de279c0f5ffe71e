"""Where slow steps say what they are doing. A front door may redirect it."""

import sys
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
