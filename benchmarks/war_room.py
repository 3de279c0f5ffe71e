"""Times the war room with many real proposals. Run `python -m benchmarks.war_room [COUNT]`; it needs Chromium."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from cre_tests.support.browser import find_chromium
from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.oracle.history import History
from pytest_airlock.plugin.harness import Airlock, deploy_stack
from pytest_airlock.report.from_oracle import entry_of
from pytest_airlock.stack.cards import propose_card
from pytest_airlock.warroom.page import render_page
from pytest_airlock.warroom.room import Room
from pytest_airlock.warroom.running import serving

# Until the frame after the click has been painted.
_CLICK = """selector => new Promise(done => {
    const start = performance.now();
    document.querySelector(selector).click();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
})"""


def show(label: str, milliseconds: float) -> None:
    print(f"{label:<52}{milliseconds:8.0f} ms")


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    show(label, (time.perf_counter() - start) * 1000)


def time_page(page: Page, kind: str, url: str) -> None:
    with timed(f"{kind}: open the page"):
        page.goto(url)
        page.wait_for_selector(".row")
    show(f"{kind}: select a proposal", page.evaluate(_CLICK, "#rows li:nth-child(9) .row"))
    show(f"{kind}: filter the list", page.evaluate(_CLICK, "[data-group=ejected]"))


def main(count: int) -> None:
    with Anvil() as anvil, sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        airlock = Airlock(anvil, *deploy_stack(anvil), project=None, oracle_settings={})
        verdict = airlock.judge(propose_card(airlock, "evil-drain"))
        for _ in range(count - 1):
            propose_card(airlock, "evil-drain")
        print(f"{count} proposals; all but one are pending, which is the most to read")
        options = ["--disable-background-networking"]
        page = playwright.chromium.launch(executable_path=find_chromium(), args=options).new_page()

        room = Room(anvil, airlock.deployment)
        with timed("live: read the history"):
            room.refresh()
        anvil.mine()
        with timed("live: follow one more block"):
            room.refresh()
        with serving(room, port=0, poll_seconds=1) as server:
            time_page(page, "live", server.url)

        overview = History(anvil, airlock.deployment).refresh()
        entries = [entry_of(airlock.deployment, record, overview.head, verdict) for record in overview.records]
        file = Path(folder, "report.html")
        with timed("report: write the file, with that verdict for each"):
            file.write_text(render_page(entries), encoding="utf-8")
        time_page(page, "report", file.as_uri())
        print(f"report: {file.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
