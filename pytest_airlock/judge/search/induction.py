"""Shows that a guard on storage alone is an invariant: it is shut now, and no call that finds it shut opens it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from pytest_airlock.judge.search.bits import loads_of
from pytest_airlock.judge.search.explorer import Explorer
from pytest_airlock.judge.search.integers import Integers, Problem
from pytest_airlock.judge.search.pursuit import Pursuit
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.search.writers import aimed_at
from pytest_airlock.judge.shadow.evaluation import load_input
from pytest_airlock.judge.shadow.terms import FULL, Source, Term, sources_of, walk
from pytest_airlock.judge.shadow.transaction import Branch
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.standards import TOTAL_SUPPLY

_MOST_STEPS = 60
_STEERING_BUDGET = 8


def stays_shut(witness: Run, guard: Branch, explorer: Explorer) -> bool:
    """Over the paths that the search found, with any arguments and from any storage that calls can change."""
    terms = list(walk(guard.condition, into_keys=False, into_storage=False))
    loads = [term for term in terms if term.op == "load"]
    cells = {load.args[2] for load in loads}
    is_chosen = any(term.op == "input" for term in terms) or any(
        sources_of(load.args[0]) & (Source.ANY_CHOICE | Source.STORAGE) for load in loads
    )
    if is_chosen or not loads or any(write.cell in cells for write in witness.trace.writes):
        return False
    if len(loads_of(witness, guard.condition)) < len(loads) or not _is_shut_now(witness, guard, loads):
        return False
    steps = {
        (
            *(one[:2] for one in run.trace.branches),
            *(write.cell in cells and write.cell for write in run.trace.writes),
        ): run
        for run in _writing(cells, explorer)
    }

    @cache
    def can_change(cell: Cell) -> bool:
        return cell in cells or any(cell in run.changed for run in _writing({cell}, explorer))

    return len(steps) <= _MOST_STEPS and all(_keeps_shut(step, guard, can_change) for step in steps.values())


def _is_shut_now(witness: Run, guard: Branch, loads: list[Term]) -> bool:
    """With the balances that the chain has too, which are not those that the search gave its accounts."""
    world, books = witness.stage.machine.world, witness.stage.ledger.token_cells
    staged = {load_input(load): world.get(load.args[2]) for load in loads}
    real = staged | {load_input(load): world.head.get(load.args[2]) for load in loads if load.args[2] in books}
    return all(bool(Solver(witness).value(guard.condition, state)) == guard.taken for state in (staged, real))


def _writing(cells: set[Cell], explorer: Explorer) -> Iterator[Run]:
    """Each path that writes one of the cells, or that can be made to by other arguments."""
    for run in [one for one in explorer.kept if one.succeeded and not one.forced_jumps]:
        aimed = (txs for write in run.trace.writes for cell in sorted(cells) for txs in aimed_at(run, write, cell))
        steered = (Pursuit(run.stage, explorer.writers, _STEERING_BUDGET).follow(txs) for txs in dict.fromkeys(aimed))
        for found in (run, *steered):
            if found and found.succeeded and any(write.cell in cells for write in found.trace.writes):
                yield found


def _keeps_shut(step: Run, guard: Branch, can_change: Callable[[Cell], bool]) -> bool:
    if step.trace.dependencies:
        return False  # what it calls could look at the guard halfway
    problem, ledger = Problem(), step.stage.ledger

    def before(load: Term) -> Any:
        cell = load.args[2]
        return problem.unknown(cell) if cell in ledger.balance_cells or can_change(cell) else call.of(load.value)

    def during(load: Term) -> Any:
        _, stored, cell = load.args
        if not any(write.cell == cell and write.value == stored for write in step.trace.writes):
            return before(load)
        # A constant that is written over its like could have been read before or after.
        return call.of(stored) if isinstance(stored, Term) else None

    def after(load: Term) -> Any:
        is_written = any(write.cell == load.args[2] for write in step.trace.writes)
        return call.of(step.trace.state[load.args[2]]) if is_written else before(load)

    call = Integers(problem, during)
    Integers(problem, before).require(guard.condition, guard.taken)
    Integers(problem, after).require(guard.condition, not guard.taken)
    for _, taken, condition in step.trace.branches:
        call.require(condition, taken)

    # Tokens add to a balance unchecked, since all the balances together fit the supply.
    balances = [word for name, word in problem.unknowns.items() if name in ledger.balance_cells]
    supply = [problem.unknowns[cell] for cell in ledger.read(TOTAL_SUPPLY).cells if cell in problem.unknowns]
    problem.require(*(sum(balances, call.of(0)) <= most for most in (FULL, *supply[:1] * (len(supply) == 1))))
    return problem.is_impossible()
