"""The gate's result as an Entry, and as a Foundry test."""

from pytest_airlock.gate.check import Result
from pytest_airlock.report.entry import Entry, SourceLine


def gate_entry(result: Result, *, name: str | None = None, reproduce: str | None = None) -> Entry:
    return Entry(
        result.verdict,
        name or result.name,
        candidate=result.candidate,
        proxy=result.proxy,
        chain_id=result.chain_id,
        block=result.fork_block,
        data=result.data,
        route=result.route,
        reproduce=reproduce,
        sources={offset: SourceLine(*line) for offset, line in result.sources.items()},
    )


def replay_test(result: Result, entry: Entry) -> str | None:
    """None when there is nothing to replay."""
    from pytest_airlock.report.foundry import render_foundry_test

    return result.state and render_foundry_test(entry, state=result.state, fork_block=result.fork_block)
