"""Two amounts that agree in one run, such as a debit and a credit, may be computed differently. This parts them."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import inputs_in
from pytest_airlock.judge.search.bits import loads_of
from pytest_airlock.judge.search.calldata import assigned, is_possible, word_at
from pytest_airlock.judge.search.exact import LIGHT_EFFORT, solve_exactly
from pytest_airlock.judge.search.pseudo import is_pro_rata
from pytest_airlock.judge.search.pursuit import Move
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.search.writers import Writers, may_meet, preceded
from pytest_airlock.judge.shadow.evaluation import Assignment
from pytest_airlock.judge.shadow.layout import LENGTH
from pytest_airlock.judge.shadow.terms import FULL, OPERATIONS, Source, Term, Value, concrete, walk
from pytest_airlock.judge.shadow.transaction import Branch, Site
from pytest_airlock.judge.stage.runs import Run, Txs

_MOST_AMOUNTS = 12
_DEEPEST_SUM = 40
_MOST_EDGES = 96
_MOST_WRITERS = 6


class Amount(NamedTuple):
    site: Site
    term: Term


def coincidences(run: Run) -> list[tuple[Amount, Amount]]:
    """Pairs that are equal here, and are not plainly the same sum."""
    sums: dict[int, dict[Hashable, Amount]] = {}
    written = {id(write.value) for write in run.trace.writes}
    for amount in islice(_amounts(run), _MOST_AMOUNTS):
        sums.setdefault(amount.term.value, {}).setdefault(_as_a_sum(amount.term, written), amount)
    return [(first, other) for first, *others in map(dict.values, sums.values()) for other in others]


def parted(run: Run, first: Amount, second: Amount) -> Iterator[Move]:
    """Each way round. Inputs that stay on this path are best, and others may do once somebody is funded."""
    solver, edges = Solver(run), list(islice(_edges(run, first.term, second.term), _MOST_EDGES))
    for comparison in ("LT", "GT"):
        differs = OPERATIONS[comparison](first.term, second.term)
        found = [one for one in edges if solver.value(differs, one)]
        best = next((one for one in found if not any(solver.conflicts(one))), None)
        is_per_element = any((word := word_at(run.txs, key)) and word.kind == LENGTH for key in inputs_in([differs]))
        if best is None and not is_per_element and not is_pro_rata(differs):
            best = solve_exactly(run, Branch(first.site, False, differs), effort=LIGHT_EFFORT)
        for assignment in [best] if best else found[:2]:
            if all(is_possible(run.stage, run.txs, *item) for item in assignment.items()):
                yield assigned(run.stage, run.txs, assignment), frozenset(assignment)


def parted_by_writers(run: Run, pair: tuple[Amount, Amount], writers: Writers) -> Iterator[Txs]:
    """With a call in between that moves a stored number which only one of them rests on."""
    first, second = ({load.args[2]: (load, bits) for load, bits in loads_of(run, one.term)} for one in pair)
    for cell, (load, bits) in (first | second).items():
        if (cell in first) != (cell in second) and cell not in run.stage.ledger.token_cells and run.parent:
            fitting = (one for one in writers.all if not one.run.forced_jumps and may_meet(one, load, bits))
            for writer in list({one.run.selector: one for one in reversed(list(fitting))}.values())[:_MOST_WRITERS]:
                yield from (txs for txs, _ in preceded(run, run.txs, frozenset(), load, writer))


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


def _as_a_sum(term: Term, written: set[int]) -> Hashable:
    """The same for two terms that add up the same parts."""
    parts: Counter[Hashable] = Counter()
    pending: list[tuple[Value, int, int]] = [(term, 1, 0)]
    while pending:
        part, sign, depth = pending.pop()
        if not isinstance(part, Term):
            parts[None] = (parts[None] + sign * part) & FULL
        elif part.op == "load" and id(part.args[1]) not in written:
            parts[part.args[2]] += sign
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
    for key, now in inputs_in(amounts).items():
        if key.position == run.position and (word := word_at(run.txs, key)) and word.kind != LENGTH:
            yield from ({key: cut & FULL} for cut in (now + 1, now + 2, *cuts))
