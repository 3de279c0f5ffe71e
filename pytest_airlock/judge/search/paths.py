"""Taking every branch once misses what needs several at once, so each function's paths are walked as well."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from pytest_airlock.judge.search.agenda import Agenda, Phase
from pytest_airlock.judge.search.calldata import assigned
from pytest_airlock.judge.search.goals import Party
from pytest_airlock.judge.search.pursuit import Pursuit, is_fatal
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.shadow.terms import Source, sources_of
from pytest_airlock.judge.shadow.transaction import Branch
from pytest_airlock.judge.stage.runs import Run, Stage

_USUAL_PATHS = 48
_STEERING_BUDGET = 5
_MOST_PATHS = 3000
_TURNS_OF_A_LOOP = 12
_CHOICES = Source.DATA | Source.CONTEXT | Source.VALUE | Source.ANSWER


@dataclass
class _Tree:
    limit: int = _USUAL_PATHS
    tried: set[tuple[Hashable, ...]] = field(default_factory=set)
    runs: int = 0
    postponed: list[tuple[Run, Branch]] = field(default_factory=list)


class Paths:
    def __init__(self, stage: Stage, agenda: Agenda) -> None:
        self._stage, self._agenda = stage, agenda
        self._trees: dict[tuple[bytes, Party], _Tree] = {}

    def start(self, run: Run, party: Party) -> None:
        self._branch_out(self._trees.setdefault((run.selector, party), _Tree()), run)

    def widen(self, selector: bytes, party: Party) -> bool:
        """Lift the limit for this function. False if there is nothing more to walk, or no more to lift."""
        tree = self._trees.get((selector, party))
        if tree is None or not tree.postponed or tree.limit == _MOST_PATHS:
            return False
        tree.limit, postponed, tree.postponed = _MOST_PATHS, tree.postponed, []
        for run, branch in postponed:
            self._agenda.add(Phase.PATH, run, self._flip, tree, run, branch)
        return True

    def is_exhausted(self, selector: bytes, party: Party) -> bool:
        tree = self._trees.get((selector, party))
        return tree is not None and not tree.postponed

    def _branch_out(self, tree: _Tree, run: Run) -> None:
        path: tuple[tuple[int, bool], ...] = ()
        for branch in run.trace.branches:
            site, taken, condition = branch
            if sources_of(condition) & _CHOICES and not is_fatal(site, taken) and not is_fatal(site, not taken):
                other = (*path, (site.offset, not taken))
                path = (*path, (site.offset, taken))
                tree.tried.add(path)
                if other not in tree.tried and sum(step[0] == site.offset for step in path) <= _TURNS_OF_A_LOOP:
                    tree.tried.add(other)
                    self._agenda.add(Phase.PATH, run, self._flip, tree, run, branch)

    def _flip(self, tree: _Tree, run: Run, branch: Branch) -> None:
        if tree.runs >= tree.limit:
            tree.postponed += [(run, branch)] * (len(tree.postponed) < _MOST_PATHS)
            return
        for solution in Solver(run).flip(branch.condition, not branch.taken)[:1]:
            tree.runs += 1
            txs = assigned(self._stage, run.txs, solution)
            found = Pursuit(self._stage, None, _STEERING_BUDGET).follow(txs, frozenset(solution))
            self._branch_out(tree, found or self._stage.run(txs))
