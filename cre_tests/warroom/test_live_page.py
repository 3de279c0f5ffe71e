"""The live page in Chromium, over a real chain."""

import re
from contextlib import ExitStack
from functools import partial

import pytest
from playwright.sync_api import expect

from cre_tests.report.samples import MARKUP
from cre_tests.support.provider import SECRET
from pytest_airlock.chain.chain import Chain, Reverted
from pytest_airlock.chain.rpc import HttpRpc
from pytest_airlock.config.oracle import OracleConfig
from pytest_airlock.stack.cards import propose_card
from pytest_airlock.warroom.demo import serving_demo
from pytest_airlock.warroom.judging import judge_locally
from pytest_airlock.warroom.room import Room
from pytest_airlock.warroom.running import serving

ERC20_STORAGE = 0x52C63247E1F47DB19D5CE0460030C497F067CA4CEBF71BA98EEADABE20BACE00


@pytest.fixture
def airlock_settings():
    return {"depth": "bounded"}


@pytest.fixture
def provider(airlock, stand_in):
    return stand_in(airlock.chain)


@pytest.fixture
def room_for(airlock, provider):
    """A room that follows the deployment from afar, as `airlock serve` does."""

    def room_for(judge=None, **settings):
        config = OracleConfig(depth="bounded", **settings)
        judge = judge or partial(judge_locally, url=provider.url, deployment=airlock.deployment, config=config)
        return Room(Chain(HttpRpc(provider.url, retries=0)), airlock.deployment, judge)

    return room_for


@pytest.fixture
def follow(room_for, visit):
    with ExitStack() as servers:

        def follow(**settings):
            return visit(servers.enter_context(serving(room_for(**settings), port=0, poll_seconds=0.1)).url)

        yield follow


def test_an_operator_goes_from_the_picker_to_a_veto_and_to_an_execution(visit):
    errors = []
    with serving_demo(port=0, operator=True, on_error=errors.append, block_seconds=0.05) as server:
        page = visit(server.url)
        expect(page.locator("#stage-title")).to_have_text("No proposal yet")
        assert server.token not in page.url

        page.get_by_role("button", name="Propose: Drain").click()
        expect(page.locator("#ruling h3")).to_contain_text("R3B THIRD_PARTY_FUNDS")
        expect(page.locator("#ruling code")).to_have_text([re.compile("^0x[0-9a-f]{64}$")] * 2)
        expect(page.locator(".finding").first).to_contain_text("rescue(0x")
        expect(page.locator("#local")).to_have_count(0)

        page.get_by_role("button", name="Propose: Honest v2").press("Enter")
        expect(page.locator("#phase")).to_have_text("Executed")
        expect(page.locator("#ruling h3")).to_have_text("Cleared by the oracle")

        page.locator("[data-card=evil-drain] .card").click()
        expect(page.locator("#replaying")).to_contain_text("Replay")
        expect(page.locator("#stage-title")).to_have_text("#1EvilDrainImpl")

        page.fill("#token", "wrong 令牌")
        page.get_by_role("button", name="Propose: Open mint").click()
        expect(page.locator("#refusal")).to_contain_text("token is missing or wrong")
        expect(page.locator(".row")).to_have_count(2)
    assert errors == []


def test_a_witness_is_found_on_request_and_labelled_as_local(airlock, provider, follow):
    airlock.judge(propose_card(airlock, "evil-drain"))
    page = follow()
    expect(page.locator("#ruling h3")).to_contain_text("R3B")
    expect(page.locator(".witness, .propose")).to_have_count(0)
    page.click("#judge")
    expect(page.locator("#local")).to_contain_text("Judged on this machine")
    expect(page.locator("#local")).not_to_contain_text("differs")
    expect(page.locator(".finding").first).to_contain_text("rescue(0x")
    assert not [method for method in provider.methods if "send" in method]


def test_a_local_verdict_that_differs_from_the_oracles_says_so(airlock, follow):
    airlock.judge(propose_card(airlock, "v2"))
    page = follow(strict=True)
    page.click("#judge")
    expect(page.locator("#local")).to_contain_text("It differs from the oracle")


def test_a_hand_clearance_is_labelled_and_a_veto_overrules_it(airlock, follow):
    proposal = propose_card(airlock, "evil-mint")
    page = follow()
    expect(page.locator("#doors strong")).to_have_text(["Proposed", "25 blocks to go", "Locked"])
    airlock.clear(proposal.id, b"\1" * 32)
    expect(page.locator("#doors strong")).to_have_text(["Proposed", "24 blocks to go", "Cleared by hand"])
    airlock.judge(proposal)
    expect(page.locator("#ruling")).to_contain_text(re.compile("R1 TOTAL_SUPPLY.*The veto overrules its clearance"))


def test_a_pause_and_the_proposals_that_it_voids_are_shown(airlock, follow):
    propose_card(airlock, "v2")
    airlock.break_glass()
    page = follow()
    expect(page.locator("#caution")).to_contain_text("the proxy is paused")
    expect(page.locator("#phase")).to_have_text("Void")


def test_a_tokens_name_symbol_and_revert_text_are_shown_as_text(airlock, follow):
    name, symbol = "<img src=x onerror=alert(1)>", "</code><b>dBTC"
    for slot, text in ((3, name), (4, symbol)):
        short_string = text.encode().ljust(31, b"\0") + bytes([2 * len(text)])
        airlock.chain.set_storage(airlock.proxy, ERC20_STORAGE + slot, int.from_bytes(short_string))
    propose_card(airlock, "v2")

    def judge(_):
        raise Reverted(b"", MARKUP)

    page = follow(judge=judge)
    expect(page.locator("#subject bdi")).to_have_text([name, symbol])
    page.click("#judge")
    expect(page.locator("#verdict [role=alert]")).to_contain_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)


def test_a_lost_chain_is_shown_without_its_secret_and_the_page_recovers(airlock, provider, follow):
    page = follow()
    expect(page.locator("#source")).to_contain_text("Live")
    provider.http_reply = 503, f"{provider.url} is down"
    expect(page.locator("#trouble")).to_contain_text("The chain cannot be read")
    assert SECRET not in page.content()
    provider.http_reply = None
    expect(page.locator("#trouble")).to_be_hidden()


def test_a_node_that_hangs_does_not_look_live(provider, follow, monkeypatch):
    page = follow()
    expect(page.locator("#source")).to_contain_text("Live")
    monkeypatch.setattr("pytest_airlock.warroom.feed.SLOW_SECONDS", 0.2)
    provider.hangs = True
    expect(page.locator("#trouble")).to_contain_text("slow to answer")
    provider.close()


def test_a_lost_server_is_shown_and_the_page_catches_up(airlock, room_for, visit):
    propose_card(airlock, "v2")
    with serving(room_for(), port=0, poll_seconds=0.1) as server:
        page = visit(server.url)
        expect(page.locator(".row")).to_have_count(1)
    expect(page.locator("#source")).to_have_text("Connection lost")
    expect(page.locator("#trouble")).to_contain_text("The server does not answer")
    expect(page.locator(".row")).to_have_count(1)

    propose_card(airlock, "evil-fee")
    with serving(room_for(), port=server.server_port, poll_seconds=0.1):
        expect(page.locator(".row")).to_have_count(2)
        expect(page.locator("#trouble")).to_be_hidden()


def test_a_reorg_takes_a_proposal_and_its_verdict_away(airlock, follow):
    with airlock.chain.isolated():
        propose_card(airlock, "evil-drain")
        propose_card(airlock, "evil-fee")
        page = follow()
        page.click("#judge")
        expect(page.locator("#local")).to_be_visible()
    propose_card(airlock, "v2")
    expect(page.locator(".row .name")).to_have_text(["#1DemoBTCV2"])
    expect(page.locator("#judge")).to_be_visible()


def test_outcomes_are_still_right_on_a_node_without_old_logs(airlock, provider, follow):
    airlock.judge(propose_card(airlock, "evil-mint"))
    airlock.clear(propose_card(airlock, "v2").id, b"\1" * 32)
    airlock.chain.mine(30)
    provider.logs_pruned_before = airlock.chain.block_number + 1
    page = follow()
    expect(page.locator(".row .state")).to_have_text(["Ready to execute · Cleared by hand", "Ejected"])
    expect(page.locator("#caution")).to_contain_text("lacks old logs")
    page.locator("[data-card=evil-mint] .card").click()
    expect(page.locator("#doors strong")).to_have_text(["Proposed", "Ejected", "Locked"])
