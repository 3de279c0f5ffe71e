"""The threads behind the live page."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pytest_airlock.oracle.providers import explain
from pytest_airlock.stack.cards import propose_card
from pytest_airlock.stack.handle import AirlockHandle
from pytest_airlock.warroom.room import Room
from pytest_airlock.warroom.server import Propose, WarRoomServer

_PATIENCE_SECONDS = 2


@contextmanager
def serving(room: Room, *, port: int, poll_seconds: float, propose: Propose | None = None) -> Iterator[WarRoomServer]:
    with WarRoomServer(room, port=port, propose=propose) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            with repeating(room.refresh, poll_seconds, on_error=room.feed.publish_trouble):
                yield server
        finally:
            server.shutdown()


def card_proposer(handle: AirlockHandle) -> Propose:
    """One proposal at a time, as they share the owner's nonce."""
    turn = threading.Lock()

    def propose(card: str) -> int:
        with turn:
            return propose_card(handle, card).id

    return propose


@contextmanager
def repeating(step: Callable[[], None], seconds: float, *, on_error: Callable[[str], None]) -> Iterator[None]:
    """Runs `step` in the background, with a pause between runs. An error that lasts is told once."""
    stop = threading.Event()

    def repeat() -> None:
        told = None
        while not stop.is_set():
            try:
                step()
                told = None
            except Exception as error:
                # A node can provoke any error at all, and the page must outlive it.
                if explain(error) != told and not stop.is_set():
                    on_error(told := explain(error))
            stop.wait(seconds)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_PATIENCE_SECONDS)
