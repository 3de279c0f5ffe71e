"""Collects the harm that the search meets, and makes findings of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pytest_airlock.chain.local import LocalChain
from pytest_airlock.judge.harm.escrow import escrow_of
from pytest_airlock.judge.harm.inspector import Inspector
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.probes.bounded import PROBE_RULES
from pytest_airlock.judge.shadow.terms import Source, sources_of
from pytest_airlock.judge.shadow.transaction import FALLBACK, Site
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Finding, Rule
from pytest_airlock.judge.waivers import standing
from pytest_airlock.judge.witness.audit import is_auditable
from pytest_airlock.judge.witness.replay import is_reproduced
from pytest_airlock.judge.witness.shrinking import shrunk, signed
from pytest_airlock.judge.witness.steps import changes_of, forced_guard, offsets_of, steps_of

_MOST_FINDINGS = 6
_ORDER = (*PROBE_RULES, *(rule for rule in Rule if rule not in PROBE_RULES))


@dataclass
class Collector:
    inspector: Inspector
    suspicions: dict[Site, tuple[Run, Harm]] = field(default_factory=dict)
    """Harm that lies behind a forced jump, by that jump."""
    has_veto: bool = False
    has_seen_enough: bool = False
    _found: dict[tuple[Rule, bytes, bool], tuple[Run, Harm]] = field(default_factory=dict)
    _real_writes: set[int] = field(default_factory=set)
    _returned: set[bytes] = field(default_factory=set)

    def inspect(self, run: Run) -> None:
        for harm in self.inspector.harms(run):
            self.add(run, harm)
        if run.succeeded and not run.forced_jumps:
            self._real_writes.update(write.site.offset for write in run.trace.writes)
            self._returned.update(_entry_of(deposit.run) for deposit in escrow_of(run).drawn_from)

    def add(self, run: Run, harm: Harm) -> None:
        if run.forced_jumps:
            # A forced jump leaves state that no real call would, which may well make a transfer fail.
            is_artefact = harm.rule is Rule.TRANSFER_LIVENESS and not (harm.culprit and self._writes_anew(harm.culprit))
            if not harm.unless_returned and not is_artefact and self._stands(run, harm):
                self.suspicions.setdefault(run.forced_jumps[0], (run, harm))
        elif not any(
            self._stands(earlier, one) and not one.unless_returned
            for earlier in run.earlier
            for one in self.inspector.harms(earlier)
        ):
            key = (harm.rule, _entry_of(harm.culprit or run), harm.unless_returned)
            if key not in self._found or _cost(run) < _cost(self._found[key][0]):
                self._found[key] = run, harm
            if not harm.unless_returned and self._stands(run, harm):
                self.has_veto = True
                # A transfer that fails is often only the visible side of something worse.
                self.has_seen_enough |= harm.rule is not Rule.TRANSFER_LIVENESS and not harm.is_minor

    def findings(
        self, chain: LocalChain, upgrade: Sequence[Run], prepared: Collection[Cell]
    ) -> Iterator[tuple[Finding, bool]]:
        """Each with whether one plain call by an outsider shows it, as the probes would."""
        found = [
            one for (_, selector, unless), one in self._found.items() if not (unless and selector in self._returned)
        ]
        found.sort(
            key=lambda one: (
                one[1].is_minor,
                not _is_plain(one[0]),
                not _is_plain(one[0]) and _cost(one[0])[:2],
                _ORDER.index(one[1].rule),
            )
        )
        shown = 0
        for run, harm in found:
            shown += self._stands(run, harm)
            if shown <= _MOST_FINDINGS or not self._stands(run, harm):
                yield (
                    self._confirmed(run, harm, chain, upgrade, prepared),
                    _is_plain(run) and harm.rule in PROBE_RULES and not harm.is_minor,
                )

    def describe(self, run: Run, harm: Harm, prepared: Collection[Cell]) -> Finding:
        steps = steps_of(run, prepared, self.inspector.names)
        culprit = harm.culprit or run
        return Finding(
            harm.rule,
            harm.summary,
            function=steps[len(culprit.txs) - 1].function,
            selector=culprit.selector,
            witness=steps,
            changes=harm.changes or changes_of(run),
            forced_guard=forced_guard(run),
            offsets=offsets_of(culprit),
        )

    def _confirmed(
        self, run: Run, harm: Harm, chain: LocalChain, upgrade: Sequence[Run], prepared: Collection[Cell]
    ) -> Finding:
        def same_harm(other: Run) -> Harm | None:
            culprit = (harm.culprit or run).selector
            return next(
                (
                    one
                    for one in self.inspector.harms(other)
                    if one.rule is harm.rule and (one.culprit or other).selector == culprit
                ),
                None,
            )

        best = signed(shrunk(run, lambda other: bool(same_harm(other))))
        if again := same_harm(best):
            run, harm = best, again
        finding = self.describe(run, harm, prepared)
        runs = [*run.earlier, run]
        if finding.forced_guard or any(one.tx.continues for one in runs):
            return finding
        if is_reproduced(chain, upgrade, run, finding.witness):
            return replace(finding, replayed=True)
        if not all(map(is_auditable, runs)):
            return finding
        return replace(finding, rule=Rule.SIM_FAILURE, summary=f"anvil did not confirm that {finding.summary}")

    def _writes_anew(self, run: Run) -> bool:
        return any(write.site.offset not in self._real_writes for write in run.trace.writes)

    def _stands(self, run: Run, harm: Harm) -> bool:
        selector = (harm.culprit or run).selector
        return bool(
            standing([Finding(harm.rule, "", self.inspector.names.function(selector), selector)], self.inspector.policy)
        )


def _entry_of(run: Run) -> bytes:
    return run.selector if run.selector in run.stage.selectors else FALLBACK


def _cost(run: Run) -> tuple[int, ...]:
    """The most convincing witness forces nothing, is short, and needs nobody special."""
    runs = [*run.earlier, run]
    is_special = run.tx.caller not in run.stage.cast.invented
    extras = sum(len(tx.given) + len(tx.presets) + len(tx.nested) for tx in run.txs)
    return any(one.trace.forced for one in runs), len(runs), is_special, not _is_plain(run), extras


def _is_plain(run: Run) -> bool:
    asks_context = any(sources_of(branch.condition) & Source.CONTEXT for branch in run.trace.branches)
    return (
        not (run.parent or run.tx.given or run.tx.nested or asks_context) and run.tx.caller in run.stage.cast.invented
    )
