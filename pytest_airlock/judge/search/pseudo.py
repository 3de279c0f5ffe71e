"""Choices made without a jump. A value that flows into a write deserves the same care as one that flows into a jump."""

from collections.abc import Iterator

from pytest_airlock.judge import standards
from pytest_airlock.judge.search.bits import bits_written, loads_used
from pytest_airlock.judge.shadow.terms import COMPARISONS, FULL, Source, Term, Value, walk
from pytest_airlock.judge.shadow.transaction import Branch, Site
from pytest_airlock.judge.stage.runs import Run

BOOK_VIEWS = frozenset({standards.BALANCE_OF, standards.ALLOWANCE, standards.TOTAL_SUPPLY, standards.OWNER})
_MOST_PER_VALUE = 24
_MOST_WRITES = 24
_VARIABLE = Source.ANY_CHOICE | Source.STORAGE
_PLUMBING = frozenset({"input", "join", "lookup", "fixed"})


def outlets(run: Run) -> Iterator[tuple[Site, Value]]:
    """The values by which a run acts on the world."""
    trace = run.trace
    for write in trace.writes[:_MOST_WRITES]:
        yield from ((write.site, write.key), (write.site, write.value))
    for call in trace.calls[:_MOST_WRITES]:
        for value in (call.target, call.value, call.data.load(4), call.data.load(36)):
            yield call.site, value
    yield from trace.steering[: 2 * _MOST_WRITES]
    if run.selector in BOOK_VIEWS and trace.branches:
        yield trace.branches[-1].site, trace.output.load(0)


def hidden_branches(run: Run) -> Iterator[Branch]:
    """Each comparison, dormant term and outside setting in the outlets, and each comparison of a compound condition."""
    books, seen = run.stage.ledger.token_cells, set()
    for index, (site, value) in enumerate(outlets(run)):
        count = 0
        put_back = any(write.value is value and bits_written(write) != FULL for write in run.trace.writes[:_MOST_WRITES])
        used = {id(load) for load, _ in loads_used(value, _written_by(run, value))} if put_back else None
        for term in _terms(value):
            is_setting = term.op == "load" and term.args[2] not in books and (used is None or id(term) in used)
            is_switch = term.op in COMPARISONS or term.op == "ISZERO" or (not term.value and term.op != "load")
            is_switch = is_switch and not (used is not None and not used and not term.sources & Source.CHOSEN)
            if id(term) not in seen and (is_setting or (is_switch and term.op not in _PLUMBING)):
                seen.add(id(term))
                if (count := count + 1) <= _MOST_PER_VALUE:
                    yield Branch(site._replace(entry=(site.entry, index % 2, term.op, count)), bool(term.value), term)

    for site, _, condition in run.trace.branches[:300]:
        if isinstance(condition, Term) and condition.sources & _VARIABLE:
            comparisons = [
                term for term in _terms(condition) if term.op in COMPARISONS and term.sources & Source.CHOSEN
            ]
            for count, term in enumerate(comparisons[:_MOST_PER_VALUE] if _is_compound(condition, comparisons) else ()):
                yield Branch(site._replace(entry=(site.entry, "condition", count)), bool(term.value), term)


def _written_by(run: Run, value: Value) -> int:
    return next(bits_written(write) for write in run.trace.writes if write.value is value)


def _is_compound(condition: Term, comparisons: list[Term]) -> bool:
    while condition.op == "ISZERO" and isinstance(condition.args[0], Term):
        condition = condition.args[0]
    return len(comparisons) > (condition.op in COMPARISONS)


def _terms(value: Value) -> Iterator[Term]:
    return (term for term in walk(value, into_storage=False) if term.sources & _VARIABLE)
