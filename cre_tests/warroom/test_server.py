"""`airlock serve` as a process, and what its server refuses."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from cre_tests.support.provider import SECRET
from pytest_airlock.errors import InputError
from pytest_airlock.oracle.keys import Key, KeyFolder
from pytest_airlock.stack.cards import CARDS, propose_card
from pytest_airlock.stack.deploy import Roles, deploy_demo
from pytest_airlock.stack.reading import AirlockReader
from pytest_airlock.warroom.room import Room
from pytest_airlock.warroom.running import card_proposer, serving

COMMAND = [str(Path(sys.executable).with_name("airlock")), "serve"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("AIRLOCK_RPC")}


def ask(url, method, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


@contextmanager
def command(folder, *options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "--port", "0", *options], cwd=folder, env=ENVIRONMENT, **pipes) as process:
        try:
            announcement = process.stdout.readline()
            assert announcement, process.stderr.read()
            yield announcement.split()[-1]
        finally:
            process.terminate()
        assert "airlock:" not in process.stderr.read()
    assert process.returncode == 0


def test_the_demo_proposes_and_judges_all_seven_cards_by_itself(tmp_path):
    with command(tmp_path, "--demo") as url:
        assert ask(url, "POST", "/api/cards/v2")[0] == 403
        items, deadline = [], time.monotonic() + 300
        while sum(item["judged"] for item in items) < len(CARDS) and time.monotonic() < deadline:
            time.sleep(0.2)
            items = json.loads(ask(url, "GET", "/api/state")[1])["items"]
    rules = {item["proposal"]["card"]: item["proposal"]["events"][1]["rule"] for item in items}
    assert rules == {card.name: card.rule and card.rule.id for card in CARDS.values()}
    assert list(tmp_path.iterdir()) == []


def test_an_operator_signs_on_the_server_with_the_owners_key(anvil, stand_in, tmp_path):
    owner, (deployer, *others) = Key.generate("owner"), anvil.accounts
    anvil.set_balance(owner.address, 10**20)
    deployment = deploy_demo(anvil, Roles(owner.address, *others[:3]), sender=deployer, signers=others[3:7])
    deployment.write(tmp_path / "deployment.json")
    KeyFolder(tmp_path / "keys").save(owner)

    with command(tmp_path, "--operator", "--rpc-url", stand_in(anvil).url) as url:
        token = url.partition("#token=")[2]
        assert ask(url, "POST", "/api/cards/evil-fee", Authorization=f"Bearer {token}") == (200, '{"id":1}')
        served = ask(url, "GET", "/")[1] + ask(url, "GET", "/api/state")[1]
    assert AirlockReader(anvil, deployment).proposal(1).target == deployment.implementations["evilFee"]
    assert not [secret for secret in (token, owner.secret.hex(), SECRET) if secret in served]


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "try --demo"), (["--demo", "--deployment", "a.json"], "Leave out --deployment")],
)
def test_a_mistake_names_its_fix(tmp_path, options, message):
    ran = subprocess.run([*COMMAND, *options], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert message in ran.stderr


def test_only_the_servers_own_page_with_the_token_can_propose(airlock):
    room = Room(airlock.chain, airlock.deployment)
    with serving(room, port=0, poll_seconds=0.1, propose=card_proposer(airlock)) as server:
        assert server.server_address[0] == "127.0.0.1"
        token, port = {"Authorization": f"Bearer {server.token}"}, server.server_port
        refused = [
            (401, "POST", "/api/cards/v2", {}),
            (401, "POST", "/api/cards/v2", {"Authorization": "Bearer é"}),
            (403, "POST", "/api/cards/v2", {**token, "Origin": "https://other.example"}),
            (403, "POST", "/api/cards/v2", {**token, "Origin": "null"}),
            (403, "POST", "/api/cards/v2", {**token, "Origin": f"http://127.0.0.1:{port + 1}"}),
            (403, "POST", "/api/cards/v2", {**token, "Host": f"localhost.other.example:{port}"}),
            (403, "GET", "/api/state", {"Host": "other.example"}),
            (403, "POST", "/api/verdicts/1", {"Origin": "https://other.example"}),
            (404, "GET", "/api/cards/v2", token),
            (404, "GET", "/api/verdicts/-1", {}),
            (404, "GET", "/page.py", {}),
            (400, "POST", f"/api/cards/{airlock.proxy}", token),
            (400, "GET", "/api/verdicts/0", {}),
        ]
        statuses = [ask(server.url, method, path, **headers)[0] for _, method, path, headers in refused]
        assert statuses == [status for status, *_ in refused]
        assert airlock.next_id() == 1
        assert ask(server.url, "POST", "/api/cards/v2", Origin=f"http://127.0.0.1:{port}", **token)[0] == 200

        with pytest.raises(InputError, match="Choose another with --port"), serving(room, port=port, poll_seconds=1):
            pass


def test_a_page_is_sent_only_what_changed(airlock):
    room = Room(airlock.chain, airlock.deployment)
    first, _ = propose_card(airlock, "v2"), propose_card(airlock, "evil-fee")
    room.refresh()
    everything = room.feed.since("")
    assert (everything["complete"], len(everything["items"])) == (True, 2)

    airlock.veto(first.id)
    airlock.chain.mine(3)
    room.refresh()
    news = room.feed.since(everything["cursor"])
    assert (news["complete"], [item["key"] for item in news["items"]]) == (False, [first.id])
    assert news["head"] == everything["head"] + 4
