"""The search. Every run is inspected; one that does something new is kept, and built on."""

from collections.abc import Callable, Hashable, Iterable

from pytest_airlock.judge import standards
from pytest_airlock.judge.search.agenda import Agenda, Phase
from pytest_airlock.judge.search.attempts import Attempts
from pytest_airlock.judge.search.bits import loads_of
from pytest_airlock.judge.search.calldata import new_tx, standard_tx
from pytest_airlock.judge.search.cashing_out import CashingOut
from pytest_airlock.judge.search.follow_ups import FollowUps
from pytest_airlock.judge.search.goals import Edge, Goal, Party, Reach, edge_of, inert_part, parties_along, party_of
from pytest_airlock.judge.search.pairing import Pairing
from pytest_airlock.judge.search.paths import Paths
from pytest_airlock.judge.search.pseudo import BOOK_VIEWS, computed_jumps, hidden_branches, shape_of
from pytest_airlock.judge.search.pursuit import Aim, Pursuit, is_fatal
from pytest_airlock.judge.search.varying import Varying
from pytest_airlock.judge.search.walks import Walks
from pytest_airlock.judge.search.writers import LONGEST_SEQUENCE, Writers
from pytest_airlock.judge.shadow.terms import Source, sources_of
from pytest_airlock.judge.shadow.transaction import Branch, Tx
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_WITNESSES_PER_GOAL = 3
_WITNESSES_OF_OTHER_KINDS = 8
_SHAPE_DEPTH = 5
_REPAIR_BUDGET = 14
_PATIENT_BUDGET = 120


class Explorer:
    def __init__(self, stage: Stage, inspect: Callable[[Run], None], *, is_thorough: bool = True) -> None:
        """The old code is searched less thoroughly: only for what its roles can do."""
        self.stage, self._inspect, self._is_thorough = stage, inspect, is_thorough
        self.agenda, self.reach, self.writers = Agenda(), Reach(), Writers()
        self.goals: dict[Edge, Goal] = {}
        self.kept: list[Run] = []
        self._real_choices: set[int] = set()
        """Jumps that are decided by something variable in runs where nothing was forced."""
        self.attempts = Attempts(stage, self.agenda, self.reach, self.writers, self.keep)
        self.paths = Paths(stage, self.agenda)
        self.pairing = Pairing(stage, self.agenda, self.attempts, self.writers, self.keep)
        self._cashing_out = CashingOut(stage, self.agenda)
        self._follow_ups = FollowUps(stage, self.agenda, self.writers, self.keep, is_thorough=is_thorough)
        self._varying = Varying(stage, self.agenda, self.reach, self.writers, self.keep, is_thorough=is_thorough)

        stage.listener = self._observe
        for txs in self._seeds():
            self.agenda.add(Phase.BOOKS if txs[0].data[:4] in BOOK_VIEWS else Phase.SEED, None, stage.run, txs)

    def wander(self) -> bool:
        """Call when all else is done. True the first time."""
        if not self.agenda.is_new("walks"):
            return False
        walks = Walks(self.stage, self.kept)
        for _ in range(walks.count):
            self.agenda.add(Phase.OPAQUE, None, self._walk, walks)
        return True

    def _walk(self, walks: Walks) -> None:
        """Its runs are judged, and not built on."""

        def notice(run: Run) -> None:
            self._inspect(run)
            self._follow_ups.notice(run)

        self.stage.listener = notice
        try:
            walks.walk()
        finally:
            self.stage.listener = self._observe

    def _seeds(self) -> Iterable[Txs]:
        stage, cast = self.stage, self.stage.cast
        if stage.ledger.is_token:
            yield (standard_tx(cast, cast.victim, standards.TRANSFER, cast.recipient, cast.amount),)
            for caller in (cast.spender, cast.holder):
                yield (standard_tx(cast, caller, standards.TRANSFER_FROM, cast.victim, cast.recipient, cast.amount),)
        for selector in sorted(stage.selectors - ({standards.TRANSFER} if stage.ledger.is_token else set())):
            yield (new_tx(stage, selector),)
        yield (new_tx(stage, cast.random("unknown selector").to_bytes(32)[:4]),)
        yield (Tx(cast.holder, cast.proxy, b""),)

    def _observe(self, run: Run) -> None:
        self._inspect(run)
        if run.tx.to == self.stage.cast.proxy:
            news = self.reach.add(run)
            if self._is_thorough:
                self._cashing_out.notice(run)
                self._follow_ups.notice(run)
                self._varying.loops.await_turns(run)
            if self._is_eventful(run) or news or (run.trace.is_long and self.agenda.is_new("long", run.selector)):
                self.keep(run, news)

    def _is_eventful(self, run: Run) -> bool:
        """For the first time, a write changes something, or a function moves tokens in a way that needs watching."""
        if not run.succeeded or not run.trace.writes or run.forced_jumps:
            return False
        firsts: list[Hashable] = [
            write.site
            if write.cell in run.observation.cells
            else (write.site.offset, sources_of(write.key) & Source.CHOSEN)
            for write in run.trace.writes[:32]
            if write.cell in run.changed
        ]
        # One write can be fed from different places, as when a variable was set by an earlier turn of a loop.
        books = self.stage.ledger.token_cells
        firsts += [
            (write.site, sources_of(write.key) & Source.CHOSEN)
            for write in run.trace.writes[:32]
            if write.cell in books
        ]
        if self.stage.cast.proxy in run.effect.losses:
            firsts.append(("releases", run.selector))
        if run.effect.moves_tokens and any(one.signer.value != run.tx.caller for one in run.trace.signatures):
            firsts.append(("acts for a signer", run.selector))
        return any([self.agenda.is_new(first, party_of(run)) for first in firsts])  # noqa: C419 (each must be recorded)

    def keep(self, run: Run, news: list[Branch]) -> None:
        if not self.agenda.is_new("kept", run):
            return
        self.kept.append(run)
        if self._is_thorough:
            self._cashing_out.notice(run)  # it may have been made first while cashing out, and passed over
            if run.succeeded and not (run.is_view or run.forced_jumps or run.trace.calls):
                self.agenda.add(Phase.PATH, run, self._varying.loops.cross, run)
        self._follow_ups.after_any(run)
        onward = [branch for branch in news if not is_fatal(branch.site, branch.taken)]
        if news and not onward and not run.succeeded and not run.trace.steering:
            return
        inert = inert_part(run)
        for index, (branch, party) in enumerate(parties_along(run)):
            self._want(run, branch, party, is_inert=index >= inert)

        for branch in computed_jumps(run):
            self._want(run, branch, party_of(run), is_hidden=True)

        aim = Aim(onward[-1].site, onward[-1].taken, run) if onward else None
        if run.succeeded:
            self._build_on(run, aim, is_news=bool(news))
        elif aim and inert == len(run.trace.branches):
            self.agenda.add(Phase.BRANCH, run, self._repair, run, aim)

    def _build_on(self, run: Run, aim: Aim | None, *, is_news: bool) -> None:
        trace, party = run.trace, party_of(run)
        acts = bool(trace.writes or trace.calls or trace.events or run.selector in standards.TERMS)
        if acts or run.selector in BOOK_VIEWS:
            for branch in hidden_branches(run):
                self._want(run, branch, party, is_hidden=True)
        if not acts:
            return
        self._varying.vary(run, aim, is_news=is_news)
        if self._is_thorough and not party.forced_jumps:
            self.paths.start(run, party)
        if not run.proxy_slots and len(run.txs) < LONGEST_SEQUENCE:
            self._follow_ups.continue_from(run)
            self.pairing.add_writes(run)

    def _want(self, run: Run, branch: Branch, party: Party, *, is_hidden: bool = False, is_inert: bool = False) -> None:
        site, taken, condition = branch
        is_known_code = (
            site.program,
            site.offset,
            not taken,
        ) in self.reach.offsets or site.offset in self._real_choices
        if not party.forced_jumps and sources_of(condition) & (Source.CHOSEN | Source.STORAGE):
            self._real_choices.add(site.offset)
        if party.forced_jumps and (is_hidden or is_known_code or is_fatal(site, not taken)):
            return
        edge = edge_of(branch, not taken, party)
        goal = self.goals.get(edge) or self.goals.setdefault(edge, Goal(edge, is_hidden, is_inert))

        # One jump can test different things, as when it ends `a && b`.
        sources = sources_of(condition) & (Source.CHOSEN | Source.STORAGE)
        is_other_kind = all(sources & ~sources_of(one.condition) for _, one in goal.witnesses)
        if sources and not is_other_kind and not is_hidden and goal.matters and not self.attempts.is_done(goal):
            is_other_kind = _form(run, branch) not in (_form(*witness) for witness in goal.witnesses)
        if is_other_kind and len(goal.witnesses) < _WITNESSES_OF_OTHER_KINDS:
            goal.witnesses.insert(0, (run, branch))
            goal.explanation = None
        elif self._is_better_witness(goal, run):
            goal.witnesses.append((run, branch))
        else:
            return
        if not sources or not goal.matters:
            return

        phase = Phase.BOOKS if run.selector in BOOK_VIEWS and edge.site.entry else Phase.BRANCH
        self.agenda.add(phase, run, self.attempts.directly, goal, run, branch)
        if sources_of(condition) & (Source.HASH | Source.FOREIGN):
            self.agenda.add(Phase.OPAQUE, run, self.attempts.by_forcing, goal, run, branch)
        if is_other_kind:
            self.pairing.add_reads(goal, run, branch)

    def _is_better_witness(self, goal: Goal, run: Run) -> bool:
        if len(goal.witnesses) >= _WITNESSES_PER_GOAL or self.attempts.is_done(goal):
            return False
        has_other_past = all(_story(one) != _story(run) for one, _ in goal.witnesses)
        return has_other_past or (run.succeeded and not goal.witnesses[-1][0].succeeded)

    def _repair(self, run: Run, aim: Aim) -> None:
        if self.reach.edges.get(Edge(aim.site, aim.taken, party_of(run))):
            return
        if not Pursuit(self.stage, self.writers, _REPAIR_BUDGET, aim).follow(run.txs) and self._is_thorough:
            self.agenda.add(Phase.OPAQUE, run, self._repair_patiently, run, aim)

    def _repair_patiently(self, run: Run, aim: Aim) -> None:
        """Code that only ever ran in a transaction which then failed has not been tested at all."""
        parties = self.reach.directions.get((aim.site, aim.taken), ())
        has_succeeded = any(self.reach.edges.get(Edge(aim.site, aim.taken, party)) for party in parties)
        if not has_succeeded and self.agenda.is_new("patience", aim.site.offset, aim.taken, run.selector):
            Pursuit(self.stage, self.writers, _PATIENT_BUDGET, aim).follow_widely(run.txs)


def _form(run: Run, branch: Branch) -> Hashable:
    """A slot that is read back may have just been set outright, or built on what was there."""
    return shape_of(branch.condition, _SHAPE_DEPTH), len(loads_of(run, branch.condition))


def _story(run: Run) -> tuple[bytes, ...]:
    return tuple(tx.data[:4] for tx in run.txs)
