"""Decides which sequels a kept run gets, and sends them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, islice

from pytest_airlock.judge import standards
from pytest_airlock.judge.search import sequels
from pytest_airlock.judge.search.agenda import Agenda, Phase
from pytest_airlock.judge.search.calldata import assigned, new_tx, standard_tx, words_of
from pytest_airlock.judge.search.goals import Keep, party_of
from pytest_airlock.judge.search.inversion import SOME_WEI
from pytest_airlock.judge.search.pursuit import Pursuit
from pytest_airlock.judge.search.replays import across_functions, replays
from pytest_airlock.judge.search.variations import other_targets
from pytest_airlock.judge.search.writers import Writers
from pytest_airlock.judge.shadow.execution import execute
from pytest_airlock.judge.shadow.terms import Input, Source, concrete, sources_of
from pytest_airlock.judge.shadow.transaction import Preset, Tx
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_STEERING_BUDGET = 4


class FollowUps:
    def __init__(self, stage: Stage, agenda: Agenda, writers: Writers, keep: Keep, *, is_thorough: bool) -> None:
        self._stage, self._agenda, self._writers = stage, agenda, writers
        self._keep, self._is_thorough = keep, is_thorough
        self._calls: dict[bytes, Tx] = {}
        """For each function that does something, a call that an outsider got through with."""
        self._callbacks: dict[bytes, Run] = {}
        self._signed: dict[bytes, Run] = {}
        self._views: set[bytes] = set()
        cast = stage.cast
        self._transfer = standard_tx(cast, cast.victim, standards.TRANSFER, cast.recipient, cast.amount)

    def notice(self, run: Run) -> None:
        """Every run is shown here: one that takes no new path can still leave a setting that stops transfers."""
        if run.other_changes and not run.forced_jumps and not run.changed.isdisjoint(self._settings):
            story = tuple((tx.caller, tx.data[:4]) for tx in run.txs)
            for txs in (run.txs, *self._without_strays(run)):
                after, cast = self._stage.run(txs).after, self._stage.cast
                is_stopped = not self._stage.ledger.can_transfer(cast.victim, after, cast.amount)
                if is_stopped and self._agenda.is_new("stops", story, run.waited):
                    self._agenda.add(Phase.SEQUENCE, run, self._stage.run, (*txs, self._transfer))

    def _without_strays(self, run: Run) -> Iterator[Txs]:
        """The tokens that the search gave the contract would hide a shortfall."""
        stage, first = self._stage, run.txs[0]
        for cell in sorted(self._settings & stage.ledger.balance_cells.keys() - {one.cell for one in first.presets}):
            real = Preset(cell, stage.machine.world.head.get(cell), "the contract holds only what it holds now")
            yield (first._replace(presets=(*first.presets, real)), *run.txs[1:])

    @cached_property
    def _settings(self) -> set[Cell]:
        """What every transfer reads."""
        stage, keys_of = self._stage, self._stage.ledger.keys_of
        read = execute(stage.machine, self._transfer, *stage.ledger.base, tracing=False).cells_read
        shared = {cell for cell in read if not keys_of(cell[1]) or stage.cast.proxy in keys_of(cell[1])}
        return shared - {stage.pointer} if stage.ledger.is_token else set()

    def after_any(self, run: Run) -> None:
        agenda, trace, party = self._agenda, run.trace, party_of(run)
        if run.succeeded and trace.callback is not None:
            self._callbacks.setdefault(run.selector, run)
        if run.succeeded and not trace.writes and not trace.calls:
            self._views.add(run.selector)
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
            self._agenda.add(Phase.PATH, run, self._send, sequels.round_after_round(run))
            if not run.tx.nested:
                self._agenda.add(Phase.PATH, run, self._reenter, run)

    def _mint_after(self, run: Run) -> None:
        if run.other_changes and run.tx.caller in self._stage.cast.invented:
            writers = (one.run for one in self._writers.all if not one.run.parent and not one.run.forced_jumps)
            for mint in islice((one for one in writers if one.effect.supply_by > 0), 1):
                self._send(sequels.after_a_mint(run, mint))

    def _reenter(self, run: Run) -> None:
        if (example := self._callbacks.get(run.selector)) or any(concrete(call.value) for call in run.trace.calls):
            self._steer_each(partial(sequels.reentries, run, example))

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
