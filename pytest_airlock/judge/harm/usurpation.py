"""Outsiders doing what is for a role to do. This needs the whole search, since only that shows what the guards are."""

from collections.abc import Iterator, Sequence

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.search.pursuit import is_fatal
from pytest_airlock.judge.search.solver import Solver, loads_in
from pytest_airlock.judge.shadow.evaluation import cell_input
from pytest_airlock.judge.shadow.terms import Input, Source, concrete, sources_of
from pytest_airlock.judge.shadow.transaction import Branch
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule


def identity_checks(run: Run) -> Iterator[Branch]:
    """Branches that ask who the caller is, and not what they hold."""
    books = run.stage.ledger.token_cells
    for branch in run.trace.branches:
        if sources_of(branch.condition) & (Source.CALLER | Source.CALLER << Source.KEYED):
            cells = [load.args[2] for load in loads_in(branch.condition)]
            if cells and books.isdisjoint(cells):
                yield branch


def usurpations(runs: Sequence[Run], old: OldCode) -> Iterator[tuple[Run, Harm]]:
    guards = _guards(runs)
    for run in runs:
        if not run.succeeded or not run.other_changes or run.forced_jumps:
            continue
        standing = standing_of(run)
        if standing.is_role(standing.authority.union(*(standing_of(one.run).authority for one in standing.warrants))):
            continue
        who = run.stage.cast.describe(run.tx.caller)
        if role := run.selector not in standards.TERMS and _deposed_role(run, guards):
            if not (standing.actors and old.does_the_same(run)):
                yield run, Harm(Rule.PRIVILEGE, f"{who} takes away the standing of {to_address(role)}")
        elif _was_reserved(run, old):
            yield run, Harm(Rule.PRIVILEGE, f"{who} can now make a call that the old code keeps for a role")


def _guards(runs: Sequence[Run]) -> dict[Cell, list[tuple[Run, Branch]]]:
    """The checks that a role passes and a stranger fails, by the cells that they read."""
    guards: dict[Cell, list[tuple[Run, Branch]]] = {}
    for run in runs:
        cast = run.stage.cast
        is_by_a_role = run.parent is None and run.tx.caller in cast.roles and not run.trace.forced
        if is_by_a_role and run.selector not in standards.TERMS and not _works_for_a_holder(run):
            for branch in identity_checks(run):
                as_stranger = Solver(run).value(branch.condition, {Input(0, "caller"): cast.stranger})
                if bool(as_stranger) != branch.taken and not is_fatal(branch.site, branch.taken):
                    for load in loads_in(branch.condition):
                        guards.setdefault(load.args[2], []).append((run, branch))
    return guards


def _works_for_a_holder(run: Run) -> bool:
    """Then what it asks about its caller is bookkeeping, such as whom they delegate to, and no guard."""
    theirs = run.stage.run([run.tx._replace(caller=run.stage.cast.holder)])
    return theirs.succeeded and bool(theirs.changed)


def _deposed_role(run: Run, guards: dict[Cell, list[tuple[Run, Branch]]]) -> int | None:
    for cell in sorted(run.other_changes & guards.keys()):
        for guarded, branch in guards[cell]:
            now = Solver(guarded).value(branch.condition, {cell_input(cell): concrete(run.trace.state[cell])})
            if bool(now) != branch.taken and guarded.tx.caller not in standing_of(run).principals:
                return guarded.tx.caller
    return None


def _was_reserved(run: Run, old: OldCode) -> bool:
    """It changes something that is not the caller's own, and on the old code only a role gets through."""
    stage, ledger = old.stage, run.stage.ledger
    if run.selector not in stage.selectors or run.effect.moves_tokens:
        return False
    twin = old.twin(run)
    checks = [*identity_checks(twin)]
    if twin.succeeded or not checks:
        return False
    is_own = all(run.tx.caller in ledger.keys_of(slot) for _, slot in run.other_changes)
    if is_own and run.tx.caller.to_bytes(20) not in run.tx.data:
        return False
    return any(stage.then(twin.parent, twin.tx._replace(caller=role)).succeeded for role in stage.cast.roles)
