"""Two amounts that agree in one run, such as a debit and a credit, may be computed differently. This parts them."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from pytest_airlock.judge import standards
from pytest_airlock.judge.search.calldata import assigned, is_possible
from pytest_airlock.judge.search.exact import LIGHT_EFFORT, solve_exactly
from pytest_airlock.judge.search.pseudo import is_pro_rata
from pytest_airlock.judge.search.pursuit import Move
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.shadow.evaluation import Assignment
from pytest_airlock.judge.shadow.terms import FULL, OPERATIONS, Source, Term, Value, concrete, inputs_of, walk
from pytest_airlock.judge.shadow.transaction import Branch, Site
from pytest_airlock.judge.stage.runs import Run

_MOST_AMOUNTS = 12
_DEEPEST_SUM = 40
_MOST_EDGES = 96


class Amount(NamedTuple):
    site: Site
    term: Term


def coincidences(run: Run) -> list[tuple[Amount, Amount]]:
    """Pairs that are equal here, and are not plainly the same sum."""
    sums: dict[int, dict[Hashable, Amount]] = {}
    for amount in islice(_amounts(run), _MOST_AMOUNTS) if run.effect.moves_tokens or run.trace.calls else ():
        sums.setdefault(amount.term.value, {}).setdefault(_as_a_sum(amount.term), amount)
    return [(first, other) for first, *others in map(dict.values, sums.values()) for other in others]


def parted(run: Run, first: Amount, second: Amount) -> Iterator[Move]:
    """Each way round. Inputs that stay on this path are best, and others may do once somebody is funded."""
    solver, edges = Solver(run), list(islice(_edges(run, first.term, second.term), _MOST_EDGES))
    for comparison in ("LT", "GT"):
        differs = OPERATIONS[comparison](first.term, second.term)
        found = [one for one in edges if solver.value(differs, one)]
        best = next((one for one in found if not any(solver.conflicts(one))), None)
        if best is None and not is_pro_rata(differs):
            best = solve_exactly(run, Branch(first.site, False, differs), effort=LIGHT_EFFORT)
        for assignment in [best] if best else found[:2]:
            if all(is_possible(run.stage, run.txs, *item) for item in assignment.items()):
                yield assigned(run.stage, run.txs, assignment), frozenset(assignment)


def _amounts(run: Run) -> Iterator[Amount]:
    trace, opening = run.trace, {read.cell: read.value for read in reversed(run.trace.reads)}
    moved: list[tuple[Site, Value]] = []
    for cell, site in {write.cell: write.site for write in trace.writes if write.cell in opening}.items():
        low, high = sorted((opening[cell], trace.state[cell]), key=concrete)
        moved.append((site, OPERATIONS["SUB"](high, low)))
    moved += [(call.site, sent) for call in trace.calls for sent in (call.value, call.data.load(36))]
    if run.selector in standards.TERMS:  # which have to move just what they were asked to
        moved += [
            (site, term) for site, value in moved[:1] for term in walk(value, into_keys=False) if term.op == "input"
        ]
    for site, value in moved:
        if isinstance(value, Term) and value.value and value.sources & (Source.DATA | Source.VALUE):
            yield Amount(site, value)


def _as_a_sum(term: Term) -> Hashable:
    """The same for two terms that add up the same parts."""
    parts: Counter[Hashable] = Counter()
    pending: list[tuple[Value, int, int]] = [(term, 1, 0)]
    while pending:
        part, sign, depth = pending.pop()
        if not isinstance(part, Term):
            parts[None] = (parts[None] + sign * part) & FULL
        elif part.op in ("load", "lookup"):
            pending.append((part.args[1], sign, depth))
        elif part.op in ("ADD", "SUB") and depth < _DEEPEST_SUM and len(pending) < _DEEPEST_SUM:
            pending += [(part.args[0], sign, depth + 1), (part.args[1], -sign if part.op == "SUB" else sign, depth + 1)]
        else:
            parts[_name_of(part, 3)] += sign
    return frozenset(item for item in parts.items() if item[1])


def _name_of(part: object, depth: int) -> Hashable:
    if isinstance(part, Term) and depth:
        return part.op, *(_name_of(arg, depth - 1) for arg in part.args)
    return part


def _edges(run: Run, *amounts: Term) -> Iterator[Assignment]:
    """Each argument at and around the constants that cut, wrap or round it."""
    cuts: dict[int, None] = {}
    for term in (one for amount in amounts for one in walk(amount, into_keys=False) if one.sources & Source.DATA):
        for constant in (arg for arg in term.args if isinstance(arg, int)):
            if term.op in ("AND", "MOD", "SMOD", "DIV", "SDIV"):
                cuts |= dict.fromkeys([constant, constant + 1, constant - 1])
            elif term.op in ("SHR", "SIGNEXTEND") and constant < 256:
                bit = 1 << (constant if term.op == "SHR" else 8 * constant + 7)
                cuts |= dict.fromkeys([bit, bit - 1, -bit])
    words = {key for amount in amounts for key in inputs_of(amount, into_keys=False) if key.position == run.position}
    for key in sorted((one for one in words if one.field == "word"), key=repr):
        yield from ({key: cut & FULL} for cut in cuts)
