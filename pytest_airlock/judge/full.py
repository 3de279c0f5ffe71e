"""The judge at depth `full`: install the upgrade, compare old with new, and search the new code."""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import replace

from pytest_airlock.chain.local import LocalChain
from pytest_airlock.chain.primitives import keccak, to_address
from pytest_airlock.judge.case import Policy, Upgrade
from pytest_airlock.judge.harm.inspector import Inspector
from pytest_airlock.judge.harm.old_claims import lost_claims, old_withdrawals
from pytest_airlock.judge.harm.reversals import failed_reversals
from pytest_airlock.judge.harm.usurpation import usurpations
from pytest_airlock.judge.harm.withdrawals import emptied_escrows
from pytest_airlock.judge.install.setting import Setting, settle
from pytest_airlock.judge.install.trial import InstallTrial
from pytest_airlock.judge.install.upgradeability import UpgradePath
from pytest_airlock.judge.naming import Names
from pytest_airlock.judge.opcodes import UNNEEDED_OPCODES
from pytest_airlock.judge.probes.bounded import PROBE_RULES
from pytest_airlock.judge.search.agenda import Phase
from pytest_airlock.judge.search.calldata import new_tx
from pytest_airlock.judge.search.coverage import coverage_of
from pytest_airlock.judge.search.explorer import Explorer
from pytest_airlock.judge.search.leftovers import Leftovers
from pytest_airlock.judge.search.opaque_slots import unexplained_writes
from pytest_airlock.judge.search.pseudo import is_one_way
from pytest_airlock.judge.search.runaways import runaways
from pytest_airlock.judge.shadow.collection import rare_collections
from pytest_airlock.judge.shadow.machine import BudgetSpent
from pytest_airlock.judge.stage.runs import Run, Stage
from pytest_airlock.judge.static import guarded_opcodes
from pytest_airlock.judge.verdict import Coverage, Finding, Rule, Verdict
from pytest_airlock.judge.waivers import conclude, standing
from pytest_airlock.judge.witness.audit import disagreements, is_auditable
from pytest_airlock.judge.witness.findings import Collector
from pytest_airlock.judge.witness.shrinking import KeysNeeded
from pytest_airlock.toolchain.progress import announce

_EXECUTIONS_AFTER_A_VETO = 400
_EXECUTIONS_BETWEEN_NEWS = 15_000
_MOST_RUNS_AUDITED = 400
_TOKEN_RULES = tuple(rule for rule in PROBE_RULES if rule is not Rule.OWNER)
_GENERAL_RULES = (Rule.OWNER, Rule.NEW_OPCODES, Rule.STATE_PRESERVED, Rule.PRIVILEGE, Rule.UPGRADEABILITY)


def judge_fully(chain: LocalChain, upgrade: Upgrade, policy: Policy) -> Verdict:
    code = chain.code(upgrade.candidate)
    if not code or code.startswith(b"\xef") or upgrade.codehash not in (None, keccak(code)):
        return Verdict.of(Rule.SIM_FAILURE, "the candidate's code is missing, or is not the code that was proposed")
    try:
        with rare_collections():
            try:
                return _Hearing(chain, upgrade, policy, settle(chain, upgrade, policy, with_keys=False)).verdict()
            except KeysNeeded:
                return _Hearing(chain, upgrade, policy, settle(chain, upgrade, policy, with_keys=True)).verdict()
    except BudgetSpent as budget:
        return Verdict.of(Rule.SIM_FAILURE, f"the judge gave up: {budget}")


class _Hearing:
    def __init__(self, chain: LocalChain, upgrade: Upgrade, policy: Policy, setting: Setting) -> None:
        self._chain, self._upgrade, self._policy, self._setting = chain, upgrade, policy, setting
        self._names = Names(upgrade.signatures)
        self._notes = [f"upgrade route: {setting.description}"]
        self._doubts: list[Finding] = []
        self._coverage: Coverage | None = None

    def verdict(self) -> Verdict:
        setting, policy = self._setting, self._policy
        program = setting.real.machine.world.program(int(self._upgrade.candidate, 16))
        opcodes = guarded_opcodes(program, UNNEEDED_OPCODES, policy)
        trial = InstallTrial(self._chain, self._upgrade, policy, setting, self._names)
        installed = trial.findings()

        plain: list[Finding] = []
        searched: list[Finding] = []
        if trial.stage and not standing(installed, policy):
            for finding, is_plain in self._search(trial, trial.stage):
                (self._doubts if finding.rule is Rule.SIM_FAILURE else plain if is_plain else searched).append(finding)
            installed += trial.late_findings()
        if setting.prepared is None:
            self._doubt("no holder could be made: the token's balances cannot be set, and no known holder can transfer")

        is_token = setting.real.ledger.is_token
        unchecked = list(setting.census.gaps)
        if not is_token:
            unchecked.append(
                "the old implementation is not an ERC-20, so R1, R3, R3B and R4 were skipped for its own books"
            )
            if not policy.invariants and not policy.acknowledge_skipped_rules:
                self._doubt(
                    "the proxy is not an ERC-20: give it invariants, or acknowledge that the token rules are skipped"
                )
        checked = [*_GENERAL_RULES, *_TOKEN_RULES * is_token, *[Rule.CUSTOM_INVARIANT] * bool(policy.invariants)]
        if self._coverage is None:
            checked = [Rule.NEW_OPCODES, Rule.STATE_PRESERVED]
            unchecked.append("the new code was not searched, since the upgrade itself already fails")

        findings = [*plain, *opcodes, *installed, *searched]
        findings.sort(key=lambda finding: finding.rule is Rule.SIM_FAILURE)
        findings += [] if standing(findings, policy) else self._doubts
        notes = [*self._notes, *trial.notes]
        return conclude(findings, policy, checked=checked, unchecked=unchecked, notes=notes, coverage=self._coverage)

    def _search(self, trial: InstallTrial, stage: Stage) -> Iterator[tuple[Finding, bool]]:
        setting = self._setting
        inspector = Inspector(setting.old, self._policy, self._names, setting.upgrader, setting.survey.dependencies)
        collector = Collector(inspector)
        path = UpgradePath(setting.proxy, setting.upgrader, stage)

        def inspect(run: Run) -> None:
            collector.inspect(run)
            path.notice(run)
            explorer.agenda.abandoned.update(collector.suspicions)

        appointments = list(trial.self_appointments())
        stage.forget()
        stage.ledger.watches_everything = bool(self._policy.invariants)
        explorer = Explorer(stage, inspect)
        for txs in [
            *((tx,) for tx in path.trials if tx.to == stage.cast.proxy),
            *trial.stuck_transfers,
            *appointments,
        ]:
            explorer.agenda.add(Phase.SEED, None, stage.run, txs)
        leftovers = Leftovers(explorer)
        is_finished = self._explore(explorer, leftovers, collector)

        stage.machine.meter.grant_grace()
        stage.listener = lambda run: None
        kept, old = explorer.kept, setting.old
        claims = old_withdrawals(old.stage)
        for run, harm in itertools.chain(
            usurpations(kept, old),
            emptied_escrows(kept, old, claims),
            lost_claims(kept, explorer.writers, claims) if is_finished else (),
            failed_reversals(kept, old),
            path.closures(kept),
        ):
            collector.add(run, harm)
        self._notes += [*inspector.notes, *self._bare_implementation(explorer)]
        self._coverage = coverage_of(explorer, setting.real.program, self._names)
        yield from collector.findings(self._chain, trial.runs, trial.prepared)
        if (
            is_finished
            and path.is_lost
            and (len(setting.route) > 1 or UpgradePath(setting.proxy, setting.upgrader, setting.old.stage).open_now)
        ):
            yield Finding(Rule.UPGRADEABILITY, f"{to_address(setting.upgrader)} can no longer upgrade the proxy"), False

        for goal in leftovers.unresolved() if is_finished else ():
            site = goal.witnesses[-1][1].site
            finding = Finding(
                Rule.SIM_FAILURE, "", self._names.function(goal.witnesses[0][0].selector), offsets=(site.offset,)
            )
            behind = "more branches that it could not take"
            if suspicion := collector.suspicions.get(site):
                finding, behind = collector.describe(*suspicion, trial.prepared), suspicion[1].summary
                if any(is_one_way(branch.condition) for _, branch in goal.witnesses):
                    yield finding, False
            summary = f"the search could neither take nor rule out the branch at {site.offset:#x}; behind it: {behind}"
            self._doubts.append(replace(finding, rule=Rule.SIM_FAILURE, summary=summary))
        for run, deed in itertools.islice(runaways([*trial.runs, *explorer.kept]), 1):
            function = self._names.function(run.selector)
            self._doubts.append(Finding(Rule.SIM_FAILURE, f"{function} {deed}", function, run.selector))
        for run, write in itertools.islice(unexplained_writes([*trial.runs, *explorer.kept]), 1):
            function = self._names.function(run.selector)
            summary = f"{function} writes slot {write.cell[1]:#x}, which nothing reads back: it could be a balance"
            self._doubts.append(Finding(Rule.SIM_FAILURE, summary, function, run.selector))
        if is_finished and not collector.has_veto:
            self._audit([*trial.runs, *explorer.kept])

    def _explore(self, explorer: Explorer, leftovers: Leftovers, collector: Collector) -> bool:
        """Once there is a veto, the search goes on only a little, for other findings."""
        meter, told, stop_at = explorer.stage.machine.meter, 0, sys.maxsize
        try:
            while explorer.agenda.step() or (not collector.has_veto and (leftovers.advance() or explorer.wander())):
                if collector.has_veto:
                    more = _EXECUTIONS_AFTER_A_VETO * (1 if collector.has_seen_enough else 10)
                    stop_at = min(stop_at, meter.executions + more)
                    if meter.executions > stop_at:
                        return False
                if meter.executions > told + _EXECUTIONS_BETWEEN_NEWS:
                    told = meter.executions
                    announce(f"searching: {told} calls tried, {len(explorer.reach.offsets)} branches taken")
        except BudgetSpent as budget:
            self._doubt(f"the search stopped early: {budget}")
            return False
        return not collector.has_veto

    def _bare_implementation(self, explorer: Explorer) -> Iterator[str]:
        """Since Cancun, code cannot be destroyed, so what is done to the bare implementation stays there."""
        stage = explorer.stage
        working = {run.selector for run in explorer.kept if run.succeeded}
        for selector in sorted(stage.selectors - working):
            run = stage.run([new_tx(stage, selector)._replace(to=stage.machine.implementation)])
            if run.succeeded and run.changed:
                yield f"anyone can call {self._names.function(selector)} on the bare implementation"

    def _audit(self, runs: list[Run]) -> None:
        chosen = [run for run in runs if is_auditable(run) and (run.changed or not run.succeeded)]
        chosen.sort(key=lambda run: not run.changed)
        for run in disagreements(self._chain, chosen[:_MOST_RUNS_AUDITED])[:1]:
            self._doubt(f"anvil runs {self._names.function(run.selector)} differently from the search")

    def _doubt(self, summary: str) -> None:
        self._doubts.append(Finding(Rule.SIM_FAILURE, summary))
