"""Where a test's verdict goes: the closing table, the Markdown summary and the replay."""

import re
from pathlib import Path

import pytest

from pytest_airlock.gate.check import Result
from pytest_airlock.plugin.summary import record
from pytest_airlock.report.entry import Entry
from pytest_airlock.report.from_gate import append_markdown, write_replay


def wants_replays(config: pytest.Config) -> bool:
    return config.getoption("airlock_replays") is not None


def publish(item: pytest.Item, result: Result, entry: Entry, *, label: str) -> None:
    record(item, entry)
    if summary := _path(item.config, "airlock_markdown"):
        summary.parent.mkdir(parents=True, exist_ok=True)
        append_markdown(summary, entry)
    if (folder := _path(item.config, "airlock_replays")) and result.state:
        folder.mkdir(parents=True, exist_ok=True)
        write_replay(folder / f"{re.sub(r'[^A-Za-z0-9_-]+', '_', label)[:200]}.airlock.t.sol", result, entry)


def _path(config: pytest.Config, option: str) -> Path | None:
    given: Path | None = config.getoption(option)
    return given and config.invocation_params.dir / given.expanduser()
