"""Decides which variations and sequels a kept run gets, and sends them."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import chain, islice

from pytest_airlock.judge import standards
from pytest_airlock.judge.search import sequels
from pytest_airlock.judge.search.agenda import Agenda, Phase
from pytest_airlock.judge.search.calldata import arrays_of, assigned, copied, new_tx, standard_tx, substituted, words_of
from pytest_airlock.judge.search.coincidences import coincidences, parted, parted_by_writers
from pytest_airlock.judge.search.goals import Keep, Reach, party_of
from pytest_airlock.judge.search.inversion import SOME_WEI
from pytest_airlock.judge.search.pseudo import awaited_turns, hidden_branches, shape_of
from pytest_airlock.judge.search.pursuit import Aim, Move, Pursuit
from pytest_airlock.judge.search.replays import across_functions, replays
from pytest_airlock.judge.search.variations import Variations, other_targets
from pytest_airlock.judge.search.writers import Writers
from pytest_airlock.judge.shadow.execution import execute
from pytest_airlock.judge.shadow.terms import Input, Source, concrete, sources_of
from pytest_airlock.judge.shadow.transaction import Tx
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_STEERING_BUDGET = 4
_KINDS_OF_TURN = 8
_LONGEST_TURN = 600
_LONG_ARRAY = 260  # past what a byte can count


class FollowUps:
    def __init__(
        self, stage: Stage, agenda: Agenda, reach: Reach, writers: Writers, keep: Keep, *, is_thorough: bool
    ) -> None:
        self._stage, self._agenda, self._reach, self._writers = stage, agenda, reach, writers
        self._keep, self._is_thorough = keep, is_thorough
        self._calls: dict[bytes, Tx] = {}
        """For each function that does something, a call that an outsider got through with."""
        self._callbacks: dict[bytes, Run] = {}
        self._turns: dict[tuple[bytes, str], list[Run]] = {}
        self._signed: dict[bytes, Run] = {}
        self._views: set[bytes] = set()
        cast = stage.cast
        self._transfer = standard_tx(cast, cast.victim, standards.TRANSFER, cast.recipient, cast.amount)

    def notice(self, run: Run) -> None:
        """Every run is shown here: one that takes no new path can still leave a setting that stops transfers."""
        if "[]" in run.tx.types and run.succeeded and not run.forced_jumps and len(run.tx.data) < _LONGEST_TURN:
            self._await_turns(run)
        if run.other_changes and not run.forced_jumps and not run.other_changes.isdisjoint(self._settings):
            cast = self._stage.cast
            story = tuple((tx.caller, tx.data[:4]) for tx in run.txs)
            if not self._stage.ledger.can_transfer(cast.victim, run.after, cast.amount) and self._agenda.is_new(
                "stops", story, run.waited
            ):
                self._agenda.add(Phase.SEQUENCE, run, self._stage.run, (*run.txs, self._transfer))

    def _await_turns(self, run: Run) -> None:
        """A loop may treat one turn differently, so this kind of element is put in every place up to that one."""
        path = frozenset(one[:2] for one in run.trace.branches)
        switches = tuple(one.taken for one in hidden_branches(run)[:_KINDS_OF_TURN])
        if self._agenda.is_new("awaited", party_of(run), path, switches):
            for turn in dict.fromkeys(
                turn for counter, turn in awaited_turns(run) if not counter and turn < _LONG_ARRAY
            ):
                self._agenda.add(Phase.PATH, run, self._copy_until, run, turn)

    def _copy_until(self, run: Run, turn: int) -> None:
        def with_copies(count: int) -> Run:
            return self._stage.run((*run.txs[:-1], copied(self._stage, run.tx, count)))

        if turn > 1 and (1, turn) in awaited_turns(with_copies(2)) and (longer := with_copies(turn + 1)).succeeded:
            self._keep(longer, [])

    @cached_property
    def _settings(self) -> set[Cell]:
        """What every transfer reads."""
        stage = self._stage
        read = execute(stage.machine, self._transfer, *stage.ledger.base, tracing=False).cells_read
        return {cell for cell in read if stage.ledger.is_token and not stage.ledger.keys_of(cell[1])} - {stage.pointer}

    def after_any(self, run: Run) -> None:
        agenda, trace, party = self._agenda, run.trace, party_of(run)
        if run.succeeded and trace.callback is not None:
            self._callbacks.setdefault(run.selector, run)
        if run.succeeded and not trace.writes and not trace.calls:
            self._views.add(run.selector)
        if self._is_thorough and run.succeeded and not (run.is_view or party.forced_jumps or trace.calls):
            agenda.add(Phase.PATH, run, self._cross, run)
        if trace.steering and agenda.is_new("targets", party, *(site for site, _ in trace.steering[:8])):
            agenda.add(
                Phase.BRANCH, run, self._send, (assigned(self._stage, run.txs, one) for one in other_targets(run))
            )
        if trace.cut_short and self._is_thorough and agenda.is_new("loop", party, run.selector):
            agenda.add(Phase.PATH, run, self._send, sequels.long_loops(run))
        if not run.succeeded and agenda.is_new(
            "decodes", party, run.selector, tuple(one.site for one in trace.branches[-1:])
        ):
            agenda.add(Phase.BRANCH, run, self._send, sequels.nested_encodings(run))
        if run.parent and not run.succeeded and not party.forced_jumps:
            for txs in sequels.with_code_throughout(run):
                if agenda.is_new("with code", party, *(tx.data[:4] for tx in txs)):
                    agenda.add(Phase.SEQUENCE, run, Pursuit(self._stage, None, 3 * _STEERING_BUDGET).follow, txs)
        if (
            not party.forced_jumps
            and sequels.may_count_visits(run)
            and agenda.is_new("streak", party, run.selector, run.waited)
        ):
            agenda.add(Phase.PATH, run, self._send, sequels.day_after_day(run))
        if trace.dependencies and agenda.is_new("embed", party, run.selector):
            agenda.add(Phase.SEQUENCE, run, self._steer_each, partial(sequels.embeddings, run))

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

    def continue_from(self, run: Run) -> None:
        trace, party = run.trace, party_of(run)
        if trace.writes or trace.calls:
            self._calls[run.selector] = run.tx if not (run.parent or party.authority) else self._call_of(run.selector)
        changing = frozenset(write.site for write in trace.writes if write.cell in run.changed)
        manner = (
            any(one.signer.value != run.tx.caller for one in trace.signatures),
            self._stage.cast.proxy in run.effect.losses,
        )
        if (
            self._is_thorough
            and not party.forced_jumps
            and self._agenda.is_new("sequels", party, run.selector, changing, manner)
        ):
            self._agenda.add(Phase.SEQUENCE, run, self._send, chain(sequels.aftermath(run), replays(run)))
            for txs in sequels.by_a_rival(run):  # who may have to wait
                self._agenda.add(Phase.SEQUENCE, run, Pursuit(self._stage, None, 2).follow, txs, words_of(txs))
            if run.parent is None and trace.signatures and run.selector not in self._signed:
                for other in self._signed.values():
                    self._agenda.add(
                        Phase.PATH, run, self._send, chain(across_functions(run, other), across_functions(other, run))
                    )
                self._signed[run.selector] = run
            if run.parent is None:
                self._agenda.add(Phase.PATH, run, self._mint_after, run)
                self._agenda.add(Phase.PATH, run, self._send, sequels.in_a_ring(run))
            if not run.tx.nested:
                self._agenda.add(Phase.PATH, run, self._reenter, run)

    def _cross(self, run: Run) -> None:
        """One turn of a loop may leave something behind that another kind of turn picks up."""
        known = self._turns.setdefault((run.selector, run.tx.types), [])
        if len(known) < _KINDS_OF_TURN and len(run.tx.data) < _LONGEST_TURN and sequels.loops_over_input(run):
            choices = frozenset(one[:2] for one in run.trace.branches if not sources_of(one.condition) & Source.STORAGE)
            if self._agenda.is_new("turn", run.selector, choices, bool(run.effect.balances), bool(run.changed)):
                for other in known:
                    for pair in ((run, other), (other, run)):
                        found = Pursuit(self._stage, None, 2 * _STEERING_BUDGET).follow(sequels.crossed(*pair))
                        if found and self._agenda.is_new("crossing", *(one[:2] for one in found.trace.branches)):
                            self._agenda.add(Phase.PATH, found, self._vary, found, None)
                known.append(run)

    def _mint_after(self, run: Run) -> None:
        if run.other_changes and run.tx.caller in self._stage.cast.invented:
            writers = (one.run for one in self._writers.all if not one.run.parent and not one.run.forced_jumps)
            for mint in islice((one for one in writers if one.effect.supply_by > 0), 1):
                self._send(sequels.after_a_mint(run, mint))

    def _reenter(self, run: Run) -> None:
        if (example := self._callbacks.get(run.selector)) or any(concrete(call.value) for call in run.trace.calls):
            self._steer_each(partial(sequels.reentries, run, example))

    def _vary(self, run: Run, aim: Aim | None) -> None:
        def follow(move: Move, budget: int = _STEERING_BUDGET, writers: Writers | None = None) -> Run | None:
            return Pursuit(self._stage, writers, budget, aim).follow(*move)

        run = self._shortened(run)
        variations, agenda = Variations(run), self._agenda
        changing = frozenset(write.site for write in run.trace.writes if write.cell in run.changed)
        if arrays_of(run.tx) and changing and agenda.is_new("longer", run.selector, party_of(run), changing):
            for move in (variations.longer(2), variations.doubled()):
                if (found := follow(move)) and found.succeeded:
                    self._keep(found, [])
            if self._is_thorough and agenda.is_new("longest", run.selector, party_of(run)):
                agenda.add(Phase.PATH, run, self._lengthen, run, aim)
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
            if run.effect.balances:
                self._send(sequels.in_halves(run, move[0]))
            if (
                run.effect.balances and party_of(run).authority
            ):  # another path may use up the limit that this one ignores
                self._stage.run((*move[0], run.tx._replace(presets=())))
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

    def _lengthen(self, run: Run, aim: Aim | None) -> None:
        """If that is more than the caller can afford, with smaller amounts."""
        words, usual = standards.arguments(run.tx.data), self._stage.cast.amount
        smaller = {word: word // _LONG_ARRAY for word in words if usual <= word < 2 * usual}
        txs, _ = Variations(run).longer(_LONG_ARRAY)
        if not Pursuit(self._stage, None, 1, aim).follow(txs) and smaller:
            self._stage.run((*txs[:-1], *substituted(txs[-1:], smaller)))

    def _shortened(self, run: Run) -> Run:
        """With each long array as short as still takes the same branches."""
        if any(length >= _LONG_ARRAY for path, length in run.tx.lengths if path in arrays_of(run.tx)):
            ways = {branch[:2] for branch in run.trace.branches}
            for length in (2, 8, 32, 128):
                short = self._stage.run(Variations(run).longer(length)[0])
                if short.succeeded and ways <= {branch[:2] for branch in short.trace.branches}:
                    return short
        return run

    def _send(self, sequences: Iterable[Txs]) -> None:
        for txs in sequences:
            self._stage.run(txs)

    def _steer_each(self, make: Callable[[list[Tx]], Iterable[Txs]]) -> None:
        acting = self._stage.selectors - (self._views - self._calls.keys())
        for txs in make([self._call_of(selector) for selector in sorted(acting)]):
            found = Pursuit(self._stage, None, _STEERING_BUDGET).follow(txs)
            if found and found.succeeded and not found.tx.nested and _counts_its_value(found):
                self._keep(
                    self._stage.run(assigned(self._stage, found.txs, {Input(found.position, "value"): SOME_WEI})), []
                )

    def _call_of(self, selector: bytes) -> Tx:
        return self._calls.get(selector) or new_tx(self._stage, selector)


def _counts_its_value(run: Run) -> bool:
    """Inside a batch, that may count one payment many times."""
    return any(sources_of(write.value) & Source.VALUE for write in run.trace.writes)
