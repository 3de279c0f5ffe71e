"""Whoever could upgrade the proxy still can, now and after anything that an outsider does."""

from collections.abc import Iterator, Sequence

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.discovery.entrances import entrances
from pytest_airlock.judge.discovery.facts import Proxy
from pytest_airlock.judge.harm.authority import OUTSIDE_APPROVAL, standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.search.calldata import HORIZON_SECONDS
from pytest_airlock.judge.shadow.execution import execute
from pytest_airlock.judge.shadow.terms import concrete
from pytest_airlock.judge.shadow.transaction import Trace, Tx
from pytest_airlock.judge.stage.ledger import Moment
from pytest_airlock.judge.stage.runs import Run, Stage
from pytest_airlock.judge.verdict import Rule

_CIRCUMSTANCES = frozenset({"timestamp", "number", "ether", "code"})


class UpgradePath:
    """The next implementation is a puppet, so that a path which admits only known code does not pass."""

    def __init__(self, proxy: Proxy, upgrader: int, stage: Stage) -> None:
        self._upgrader, self._stage = upgrader, stage
        self.trials = []
        for entrance in entrances(proxy):
            (sent,) = entrance.calls(proxy, to_address(upgrader), to_address(stage.cast.puppet))
            types = entrance.signature[entrance.signature.index("(") + 1 : -1]
            lengths = (((types.count(","),), 0),) * entrance.carries_data
            tx = Tx(upgrader, int(sent.to, 16), sent.data, types=types, lengths=lengths)
            self.trials.append(tx.giving("answer", (standards.PROXIABLE_UUID, 0), standards.IMPLEMENTATION_SLOT))
        self.open_now = self._first_that_works(stage.ledger.base)
        self._is_reached = False
        self._refusals: list[Run] = []
        self._selectors = {self.open_now[0].data[:4]} if self.open_now else set()
        stage.vital_selectors |= self._selectors

    def notice(self, run: Run) -> None:
        """A path that has gained a delay or a second step still works."""
        if not run.succeeded and run.tx.caller == self._upgrader and run.selector in self._selectors:
            self._refusals.append(run)
        if run.succeeded and self._installs_puppet(run.trace):
            runs = [*run.earlier, run]
            alone = all(
                standing_of(one).actors <= {self._upgrader} and not one.trace.forced and not one.tx.presets
                for one in runs
            )
            is_soon = run.trace.clock.timestamp - self._stage.machine.start.timestamp < HORIZON_SECONDS // 25
            self._is_reached |= alone and is_soon

    @property
    def is_lost(self) -> bool:
        return not self.open_now and not self._is_reached

    def closures(self, kept: Sequence[Run]) -> Iterator[tuple[Run, Harm]]:
        if not self.open_now:
            return
        trial, trace = self.open_now
        for run in dict.fromkeys([*kept, *(one.parent for one in self._refusals if one.parent)]):
            could_close = run.succeeded and not run.proxy_slots and not run.changed.isdisjoint(trace.cells_read)
            if (
                could_close
                and not run.forced_jumps
                and not any(_is_an_order(one, self._upgrader) for one in (*run.earlier, run))
                and not self._first_that_works(run.after)
            ):
                yield (
                    self._stage.then(run, trial),
                    Harm(Rule.UPGRADEABILITY, "after this call the proxy can no longer be upgraded", run),
                )
        for run in self._refusals:
            context = tuple(one for one in run.tx.given if one[0][0] in _CIRCUMSTANCES)
            if context and run.parent is None and run.tx == trial._replace(given=(*trial.given, *context)):
                yield (
                    run,
                    Harm(
                        Rule.UPGRADEABILITY,
                        "the upgrade path closes in circumstances that the upgrader does not control",
                    ),
                )
        if trace.context_read:
            start = self._stage.machine.start
            late = trial.giving("timestamp", None, start.timestamp + HORIZON_SECONDS).giving(
                "number", None, start.number + HORIZON_SECONDS
            )
            if not self._installs_puppet((run := self._stage.run([late])).trace):
                yield run, Harm(Rule.UPGRADEABILITY, "the upgrade path stops working after a time")

    def _first_that_works(self, at: Moment) -> tuple[Tx, Trace] | None:
        traces = ((tx, execute(self._stage.machine, tx, *at, tracing=False)) for tx in self.trials)
        return next(((tx, trace) for tx, trace in traces if self._installs_puppet(trace)), None)

    def _installs_puppet(self, trace: Trace) -> bool:
        return concrete(trace.state.get(self._stage.pointer, 0)) & standards.ADDRESS_MASK == self._stage.cast.puppet


def _is_an_order(run: Run, upgrader: int) -> bool:
    """A role's own decision. A new function gives that say only to those who had it: the upgrader and the admins."""
    standing, stage = standing_of(run), run.stage
    if not standing.is_role(standing.authority) or run.effect.moves_tokens:
        return False
    is_in_charge = any(
        one in (upgrader, OUTSIDE_APPROVAL, stage.ledger.read(standards.OWNER).word)
        or stage.ledger.read(standards.call(standards.HAS_ROLE, 0, one)).word
        for one in standing.authority
    )
    return is_in_charge or run.selector in stage.older_selectors or bool(run.observation.views)
