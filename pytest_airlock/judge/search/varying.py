"""Decides which kept runs get variations, and sends them."""

from collections.abc import Iterable

from pytest_airlock.judge import standards
from pytest_airlock.judge.search import sequels
from pytest_airlock.judge.search.agenda import Agenda, Phase
from pytest_airlock.judge.search.coincidences import coincidences, parted, parted_by_writers
from pytest_airlock.judge.search.goals import Keep, Reach, party_of
from pytest_airlock.judge.search.loops import Loops
from pytest_airlock.judge.search.pseudo import shape_of
from pytest_airlock.judge.search.pursuit import Aim, Move, Pursuit
from pytest_airlock.judge.search.variations import Variations
from pytest_airlock.judge.search.writers import Writers
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_STEERING_BUDGET = 4


class Varying:
    def __init__(
        self, stage: Stage, agenda: Agenda, reach: Reach, writers: Writers, keep: Keep, *, is_thorough: bool
    ) -> None:
        self._stage, self._agenda, self._reach, self._writers = stage, agenda, reach, writers
        self._keep, self._is_thorough = keep, is_thorough
        self.loops = Loops(stage, agenda, keep, self._vary)

    def vary(self, run: Run, aim: Aim | None, *, is_news: bool) -> None:
        """A run that only reaches known code from another call site gets no variations of its own."""
        party, branches = party_of(run), run.trace.branches
        acting = (party.authority, party.is_forced, *(site.offset for site in party.forced_jumps[:1]))
        # Code that an earlier transaction opened is the same whichever function it then runs in.
        fresh = [self._agenda.is_new("varied", acting, run.selector, one.site.offset, one.taken) for one in branches]
        anywhere = [self._agenda.is_new("varied", acting, one.site.offset, one.taken) for one in branches]
        if run.parent and not self._agenda.is_new("varied", acting, run.selector):
            fresh = anywhere
        self._agenda.is_new("varied", acting, run.selector)
        if party.forced_jumps and not any(name == "jump" for name, _ in run.trace.forced):
            fresh = [(one.site.program, one.site.offset, one.taken) not in self._reach.offsets for one in branches]
        if any(fresh) or not (is_news or party.forced_jumps):
            self._agenda.add(Phase.VARIATION, run, self._vary, run, aim)

    def _vary(self, run: Run, aim: Aim | None) -> None:
        def follow(move: Move, budget: int = _STEERING_BUDGET, writers: Writers | None = None) -> Run | None:
            return Pursuit(self._stage, writers, budget, aim).follow(*move)

        run = self.loops.shortened(run)
        self.loops.extend(run, aim, is_thorough=self._is_thorough)
        variations, agenda = Variations(run), self._agenda
        if not self._is_thorough:
            return
        has_coincidences = self._part_amounts(run)
        for move in variations.ordinary():
            found = follow(move)
            if has_coincidences and found and found.succeeded:
                self._part_amounts(found)
            # It took some preparing and still moved nothing, so one change at a time is not enough here.
            is_prepared = found and found.succeeded and found.txs[0].presets and not run.txs[0].presets
            if found and is_prepared and not found.effect.balances and agenda.is_new("stuck", run.selector, move[1]):
                agenda.add(Phase.PATH, found, self._vary, found, aim)
        for move in variations.extreme() if run.selector not in standards.TERMS or run.other_changes else ():
            if (found := follow(move, 1)) and found.succeeded and found.effect.moves_tokens:
                self._stage.run(sequels.again(found))
            for txs in sequels.at_a_limit(run, move[0]) if run.effect.balances else ():
                self._stage.run(txs)
        if run.effect.losses and agenda.is_new("enormous", run.selector):
            for move in variations.enormous():
                agenda.add(Phase.PATH, run, follow, move, 3 * _STEERING_BUDGET, self._writers)

    def _part_amounts(self, run: Run) -> bool:
        pairs = coincidences(run) if not run.forced_jumps else []
        starts_empty = frozenset(not one.before for one in run.effect.balances.values() if one.by > 0)
        for pair in pairs:
            kind = (*(one.site.offset for one in pair), *(shape_of(one.term, 6) for one in pair), starts_empty)
            if self._agenda.is_new("coincidence", run.selector, party_of(run), kind):
                self._agenda.add(Phase.PATH, run, self._steer, parted(run, *pair))
                self._agenda.add(Phase.PATH, run, self._keep_each, parted_by_writers(run, pair, self._writers))
        return bool(pairs)

    def _keep_each(self, sequences: Iterable[Txs]) -> None:
        for txs in sequences:
            if (run := self._stage.run(txs)).succeeded:
                self._keep(run, [])

    def _steer(self, moves: Iterable[Move]) -> None:
        for move in moves:
            found = Pursuit(self._stage, None, _STEERING_BUDGET).follow(*move)
            if found and found.succeeded:
                self._stage.run(sequels.again(found))
