"""Calls that never finish, or that hand back more than anything could use. The search cannot see past them."""

from collections.abc import Iterator, Sequence

from pytest_airlock.judge.stage.runs import Run

_MOST_BYTES = 128 * 1024
_MOST_EVENTS = 2000


def runaways(runs: Sequence[Run]) -> Iterator[tuple[Run, str]]:
    """A loop that the search itself made long, by a large bound, an inflated counter or a wait, does not count."""
    for run in runs:
        trace = run.trace
        is_our_doing = any(tx.presets or ("patient", None) in dict(tx.given) for tx in run.txs)
        if is_our_doing or run.waited or trace.cut_short or run.forced_jumps:
            continue
        if trace.is_out_of_gas and trace.is_long:
            yield run, "runs until its gas is gone"
        elif len(trace.output.data) > _MOST_BYTES or len(trace.events) > _MOST_EVENTS:
            yield run, f"returns {len(trace.output.data)} bytes and emits {len(trace.events)} events"
