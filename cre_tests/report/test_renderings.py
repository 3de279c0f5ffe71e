import dataclasses
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from cre_tests.report.samples import HOLDER, RESCUE, STRANGER, clear, every_phase, veto
from pytest_airlock.errors import InputError
from pytest_airlock.report.document import from_document, render_json, render_outage_json, to_document
from pytest_airlock.report.markdown import render_markdown
from pytest_airlock.report.table import render_table
from pytest_airlock.report.text import render_text

CONTROLS = "a\x1b[2J\r\n::error::b\u202e\x9b\ud800"


def render_row(entry):
    return render_table([entry])


@pytest.mark.parametrize("render", [render_text, render_markdown])
def test_a_veto_says_who_calls_what_and_what_moves(render):
    shown = render(veto())
    for part in (
        "Someone loses funds",
        f"a stranger ({STRANGER})",
        f"rescue({HOLDER}, {STRANGER}, 100)",
        "timestamp = 4000000000",
        "src/Token.sol:42",
        "forcing a guard",
        "audited",
        "from last year",
        "airlock check --fork mainnet",
    ):
        assert part in shown
    assert re.search(rf"balanceOf\({HOLDER}\)\W+100\W+0\W", shown)


@pytest.mark.parametrize("render", [render_text, render_markdown])
def test_a_clear_says_what_was_checked_and_what_was_not(render):
    entry = clear()
    shown = render(dataclasses.replace(entry, verdict=dataclasses.replace(entry.verdict, unchecked=("old holders",))))
    assert re.search(r"Checked\W+R2 OWNER\W+Not checked\W+old holders\W+A Clear is .* not a proof", shown)


@pytest.mark.parametrize("render", [render_text, render_markdown, render_json, render_row])
def test_control_characters_cannot_act(render):
    shown = render(veto(CONTROLS))
    assert all(line.isprintable() for line in shown.split("\n"))
    assert shown.count("\n") == render(veto("plain")).count("\n")


@pytest.mark.parametrize("render", [render_text, render_markdown, render_row])
def test_a_contracts_megabyte_is_cut(render):
    assert len(render(dataclasses.replace(veto("x" * 10**6), reproduce=None))) < 60_000


@pytest.mark.parametrize("text", ["<img src=x> [a](b) *c* | d", "`` <b> ` | \\| <i>", "` <u>", "\\", "# <s>\n\n<p>"])
def test_markup_in_markdown_stays_text(text):
    def tags(entry):
        return re.findall(r"<[^>]*>", MarkdownIt().enable("table").render(render_markdown(entry)))

    assert tags(veto(text)) == tags(veto("plain"))


@pytest.mark.parametrize("entry", [*every_phase(), veto(CONTROLS)], ids=lambda entry: ascii(entry.name))
def test_json_round_trips(entry):
    assert from_document(json.loads(render_json(entry))) == entry


def test_the_samples_set_every_field_so_the_round_trip_can_lose_none():
    fields, given = set(), set()

    def visit(value):
        if dataclasses.is_dataclass(value):
            for field in dataclasses.fields(value):
                fields.add((type(value).__name__, field.name))
                if getattr(value, field.name) != field.default:
                    given.add((type(value).__name__, field.name))
                visit(getattr(value, field.name))
        elif isinstance(value, tuple | list | dict):
            for member in value.values() if isinstance(value, dict) else value:
                visit(member)

    visit(every_phase())
    assert fields - given == set()


def test_the_first_format_still_opens_and_is_still_written():
    stored = json.loads((Path(__file__).parent / "version-1.json").read_text())
    assert from_document(stored).verdict.culprit == RESCUE
    assert stored.items() <= to_document(from_document(stored)).items()


def test_every_key_is_documented():
    manual = (Path(__file__).parents[2] / "docs/reports.md").read_text()
    keys = set(re.findall(r'"(\w+)":', render_json(veto()) + render_outage_json("down")))
    assert {key for key in keys if f"`{key}`" not in manual} == set()


@pytest.mark.parametrize(
    ("edit", "message"),
    [({"version": 2}, "Upgrade pytest-airlock"), ({"findings": 5}, "not a verdict"), ({"rule": None}, "contradicts")],
)
def test_a_document_that_cannot_be_trusted_is_refused(edit, message):
    with pytest.raises(InputError, match=message):
        from_document({**to_document(veto()), **edit})


def test_an_outage_is_undecided_and_holds_no_secret():
    document = json.loads(render_outage_json("https://node.example/v3/SECRET did not answer"))
    assert (document["verdict"], document["rule"], document["findings"]) == ("undecided", None, [])
    assert "SECRET" not in document["error"]


def test_the_table_counts_equal_rows_and_shows_waivers():
    lines = render_table([clear(), veto(), clear()]).splitlines()
    assert re.split(r"\s{2,}", lines[2]) == ["TokenV2 (x2)", "CLEAR", "-", "-", "-"]
    assert re.split(r"\s{2,}", lines[3])[1:] == ["VETO", "R3B THIRD_PARTY_FUNDS", RESCUE, veto().on_chain]
    assert lines[4:] == [
        "EvilDrainImpl: waived: R9 NEW_OPCODES in permit: audited",
        "EvilDrainImpl: waiver no longer needed: R2 OWNER: from last year",
    ]


def test_rendering_imports_nothing_heavy():
    modules = ["report.text", "report.markdown", "report.document", "report.foundry", "warroom.page"]
    code = "".join(f"import pytest_airlock.{name};" for name in modules) + "import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"rich", "web3", "eth_abi", "eth_account", "pydantic", "yaml"} & set(loaded)
