from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from cre_tests.support.browser import ADVICE, find_chromium
from pytest_airlock.warroom.page import render_page

expect.set_options(timeout=30_000)


# Playwright keeps an event loop running in this thread, so it stops before other modules' tests begin.
@pytest.fixture(scope="module")
def browser():
    chromium = find_chromium()
    assert chromium, ADVICE
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, a breach of the page's policy or a request to another place fails the test."""
    faults = []

    def visit(url, **settings):
        page = contexts.enter_context(browser.new_context(**settings)).new_page()
        home = url.split("?")[0].split("#")[0]
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.goto(url)
        return page

    with ExitStack() as contexts:
        yield visit
    assert faults == []


@pytest.fixture
def open_report(visit, tmp_path):
    def open_report(entries, query="", **settings):
        (tmp_path / "report.html").write_text(render_page(entries), encoding="utf-8")
        return visit((tmp_path / "report.html").as_uri() + query, **settings)

    return open_report
