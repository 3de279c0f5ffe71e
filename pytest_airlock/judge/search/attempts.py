"""The ways of going for one goal: by other inputs, after another transaction, or by forcing an opaque value."""

from collections.abc import Callable, Hashable
from itertools import islice

from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.search.calldata import assigned, word_at
from pytest_airlock.judge.search.funding import funded_for
from pytest_airlock.judge.search.goals import Goal, Reach, party_of
from pytest_airlock.judge.search.pseudo import hidden_branches
from pytest_airlock.judge.search.pursuit import Aim, Pursuit, could_turn, is_fatal
from pytest_airlock.judge.search.repetition import accumulated, overgrown
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.search.writers import Pins, Writer, Writers, may_meet, preceded
from pytest_airlock.judge.shadow.evaluation import Assignment
from pytest_airlock.judge.shadow.terms import Source, Term, concrete, inputs_of, sources_of, walk
from pytest_airlock.judge.shadow.transaction import Branch
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_GOAL_BUDGET = 8


class Attempts:
    def __init__(
        self,
        stage: Stage,
        reach: Reach,
        writers: Writers,
        keep: Callable[[Run, list[Branch]], None],
        later: Callable[..., None],
    ) -> None:
        self._later = later
        self._stage, self._reach, self._writers, self._keep = stage, reach, writers, keep
        self._paired: set[Hashable] = set()

    def is_done(self, goal: Goal) -> bool:
        return goal.is_opened if goal.is_hidden else goal.edge in self._reach.edges

    def directly(self, goal: Goal, run: Run, branch: Branch) -> None:
        cast = self._stage.cast
        asks_who = sources_of(branch.condition) & (Source.ACTOR | Source.ACTOR << Source.KEYED)
        if (
            self.is_done(goal)
            and not (asks_who and not is_fatal(goal.edge.site, goal.edge.taken))
            and not goal.is_hidden
        ):
            goal.is_opened_directly = True
            return
        for solution in Solver(run).flip(branch.condition, goal.edge.taken):
            is_other_actor = any(
                key.field in ("caller", "signer") and one not in cast.invented for key, one in solution.items()
            )
            if is_other_actor or not self.is_done(goal):
                self._name_accounts(run, branch, solution)
                self.reach_for(goal, run, assigned(self._stage, run.txs, solution), frozenset(solution))
        if not goal.is_opened and not self.is_done(goal):
            for txs in funded_for(run, run.txs, branch.condition, goal.edge.taken):
                self.reach_for(goal, run, txs)
        goal.is_opened_directly |= goal.is_opened

    def by_forcing(self, goal: Goal, run: Run, branch: Branch) -> None:
        if not goal.is_opened_directly:
            for solution in Solver(run, forcing=True).flip(branch.condition, goal.edge.taken)[:2]:
                self.reach_for(goal, run, assigned(self._stage, run.txs, solution))

    def after(self, goal: Goal, run: Run, branch: Branch, load: Term, writer: Writer) -> None:
        """Once a goal is open, it is tried only after writes of a kind that it has not met."""
        write = writer.write
        is_open = goal.is_opened or self.is_done(goal)
        kind = (write.site.offset, party_of(writer.run), sources_of(write.key), sources_of(write.value) or write.value)
        if (is_open or goal.is_hidden or goal.is_fatal) and (
            (goal, kind) in self._paired or (writer.keeps_books and is_open)
        ):
            return
        if not goal.is_hidden and not could_turn(run, branch, load, writer):
            return

        for txs, pins in preceded(run, run.txs, frozenset(), load, writer):
            self._paired.add((goal, kind))
            met = self.reach_for(goal, run, txs, pins)
            tried = self._stage.run(txs)
            if len(tried.txs) < len(txs):
                continue
            again = next((one for one in _branches(goal, tried) if one.site == goal.edge.site), None)
            written = tried.parent.changed if tried.parent else set()
            cells = [
                one.args[2]
                for one in walk(again.condition if again else 0)
                if one.op == "load" and one.args[2] in written
            ]
            goal.is_written |= bool(cells) and not writer.run.forced_jumps
            if again and not met and not goal.is_hidden and not writer.keeps_books:
                for cell in cells[:2]:
                    self._later(tried, self._by_repeating, goal, tried, again, cell)
            if cells and run.selector in (standards.TRANSFER, standards.TRANSFER_FROM):
                for txs_after_growth in overgrown(tried, goal.edge.site, cells[0]):
                    self._stage.run(txs_after_growth)
            is_setting = goal.is_hidden and branch.condition is load and not writer.keeps_books
            if is_setting and cells and tried.succeeded and not writer.run.effect.moves_tokens:
                self._keep(tried, [])
            self._as_someone_else(tried)

    def _by_repeating(self, goal: Goal, run: Run, branch: Branch, cell: Cell) -> None:
        if (
            not goal.is_opened
            and not self.is_done(goal)
            and (txs := accumulated(run, branch.condition, goal.edge.taken, cell))
        ):
            self.reach_for(goal, run, txs)

    def overwrite(self, idle: Writer, writer: Writer) -> None:
        """A write that changed nothing may undo something, once a role has set it."""
        load = Term(0, "load", (idle.write.key, 0, idle.write.cell), Source.STORAGE)
        if standing_of(writer.run).authority and not writer.keeps_books and may_meet(writer, load, idle.bits):
            for txs, _ in preceded(idle.run, idle.run.txs, frozenset(), load, writer):
                self._stage.run(txs)

    def reach_for(self, goal: Goal, guide: Run, txs: Txs, pins: Pins = frozenset()) -> bool:
        site, taken, _ = goal.edge
        if goal.is_hidden:
            found = Pursuit(self._stage, self._writers, _GOAL_BUDGET).follow(txs, pins)
            is_met = bool(found and not any(one[:2] == (site, not taken) for one in hidden_branches(found)))
            if found and is_met and not goal.is_opened:
                self._keep(found, [])
        elif site.entry is None:
            self._stage.run(txs)
            is_met = goal.edge in self._reach.edges
        else:
            pursuit = Pursuit(self._stage, self._writers, _GOAL_BUDGET, Aim(site, taken, guide))
            pursuit.follow(txs, pins)
            is_met = pursuit.met is not None and pursuit.met.forced_jumps == guide.forced_jumps
        goal.is_opened |= is_met
        return is_met

    def _as_someone_else(self, run: Run) -> None:
        """What a holder does to themselves is their own affair, so the same is tried from outside."""
        cast, step = self._stage.cast, run.parent
        if step and not run.succeeded and run.selector in standards.TERMS and step.tx.caller in cast.invented:
            involved = run.tx.caller == step.tx.caller or step.tx.caller.to_bytes(20) in run.tx.data
            if involved and step.tx.caller != cast.holder:
                self._stage.run((*step.txs[:-1], step.tx._replace(caller=cast.holder), run.tx))

    def _name_accounts(self, run: Run, branch: Branch, solution: Assignment) -> None:
        """An address that the code compares with is watched from now on."""
        for key, value in solution.items() if len(inputs_of(branch.condition, into_keys=False)) == 1 else ():
            word = word_at(run.txs, key)
            if key.field in ("caller", "signer", "origin") or (word and word.kind == "address"):
                terms = islice(walk(branch.condition), 40)
                if (
                    any(term.op in ("EQ", "SUB", "XOR") for term in terms)
                    and value > 1
                    and not _is_nearby(branch, value)
                ):
                    self._stage.cast.name(value)


def _is_nearby(branch: Branch, value: int) -> bool:
    """The solver only nudged an address that we made up."""
    return any(
        0 < (concrete(term) ^ value).bit_length() < 100
        for term in walk(branch.condition)
        if term.op == "input" and term.value > 2**150
    )


def _branches(goal: Goal, run: Run) -> list[Branch]:
    return hidden_branches(run) if goal.is_hidden else run.trace.branches
