"""The Install stage: the upgrade is performed twice, on the real state and with the invented accounts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_airlock.chain.local import LocalChain
from pytest_airlock.judge import standards
from pytest_airlock.judge.case import Policy, Upgrade
from pytest_airlock.judge.code.functions import constants_of, functions_of
from pytest_airlock.judge.harm.invariants import failed_invariants
from pytest_airlock.judge.install.installation import Installation, at_other_times, install
from pytest_airlock.judge.install.preservation import Comparison, touched_by
from pytest_airlock.judge.install.setting import Setting, watch_like
from pytest_airlock.judge.install.survey import exposed_addresses
from pytest_airlock.judge.naming import Names, shown_output
from pytest_airlock.judge.search.calldata import standard_tx
from pytest_airlock.judge.search.forwarders import is_faithful_forwarder
from pytest_airlock.judge.shadow.terms import concrete
from pytest_airlock.judge.shadow.transaction import Tx
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run, Stage, Txs
from pytest_airlock.judge.verdict import Finding, Rule
from pytest_airlock.judge.witness.audit import disagreements, is_auditable

_MOST_PLANTED = 16
_LONGEST_CHAIN_OF_ROLES = 4


class InstallTrial:
    def __init__(self, chain: LocalChain, upgrade: Upgrade, policy: Policy, setting: Setting, names: Names) -> None:
        self._chain, self._upgrade, self._policy, self._setting, self._names = chain, upgrade, policy, setting, names
        self._candidate = int(upgrade.candidate, 16)
        self._real = self._install(setting.real, setting.route)
        self._staged = self._install(setting.old.stage, setting.route)
        self.runs: list[Run] = self._real.runs
        self.stage: Stage | None = self._real.stage and self._staged.stage
        """The new code, with the invented accounts. None if the upgrade does not go through."""
        self.notes: list[str] = []
        self.stuck_transfers: Sequence[Txs] = []
        """Real holders' transfers that stopped working, for the search to confirm."""

    @property
    def prepared(self) -> set[Cell]:
        """The cells in which the search's starting state differs from the real one."""
        assert self.stage
        assert self._real.stage
        staged, real = self.stage.machine.world, self._real.stage.machine.world
        return {cell for cell, value in staged.changes.items() if real.get(cell) != value}

    def findings(self) -> list[Finding]:
        if self.stage is None:
            return [self._refusal(self._staged if self._real.stage else self._real)]
        setting, cast = self._setting, self.stage.cast
        head = self.stage.machine.world.head
        findings = head.in_batches(lambda: self._compare(setting.real, self._real, real=True))
        findings = findings or head.in_batches(lambda: self._compare(setting.old.stage, self._staged, real=False))
        for route in at_other_times(self._staged) if not findings else ():
            if (later := self._install(setting.old.stage, route)).stage:
                findings = findings or self._compare(setting.old.stage, later, real=False)
        if findings and all(map(is_auditable, self.runs)):
            findings = [replace(one, replayed=not disagreements(self._chain, self.runs)) for one in findings]

        self._meet_newcomers(self.stage)
        for failure in failed_invariants(
            self._policy.invariants, self.stage, self.stage.ledger.base, [*cast.watched, *cast.real_holders]
        ):
            findings.append(Finding(Rule.CUSTOM_INVARIANT, f"right after the upgrade, {failure}"))
        return findings

    def late_findings(self) -> list[Finding]:
        """For the accounts that only the search brought to light."""
        assert self.stage
        cast = self.stage.cast
        comparison = Comparison(self._setting.old.stage, self.stage, self._setting.survey, self._names)
        owners = [cast.victim, cast.proxy, *cast.real_holders[:1]]
        pairs = [pair for named in cast.named for owner in owners for pair in ((owner, named), (named, owner))]
        comparison.compare_accounts(cast.named, pairs)
        return comparison.findings()

    def self_appointments(self) -> Iterator[Txs]:
        """The upgrade may have changed who administers what, so everybody it concerns takes each role they can."""
        assert self.stage
        stage, cast = self.stage, self.stage.cast
        roles = list(dict.fromkeys([*sorted(self._setting.survey.role_ids), *cast.known_words]))
        for account in (
            [*cast.named, *(cast.roles if stage.planted else ())] if standards.GRANT_ROLE in stage.selectors else ()
        ):
            taken: Txs = ()
            for role in [*roles] * _LONGEST_CHAIN_OF_ROLES:
                tx = Tx(
                    account, cast.proxy, standards.call(standards.GRANT_ROLE, role, account), types="bytes32,address"
                )
                if tx not in taken and (run := stage.run((*taken, tx))).succeeded and run.changed:
                    taken += (tx,)
            yield from [taken] * bool(taken)
            grants = (
                standards.call(standards.GRANT_ROLE, role, cast.stranger) for role in roles if account in cast.named
            )
            yield from ((Tx(account, cast.proxy, data, types="bytes32,address"),) for data in grants)

    def _install(self, old: Stage, route: Txs) -> Installation:
        installation = install(self._setting.before_upgrade(old), route, self._candidate)
        if installation.stage:
            watch_like(installation.stage, old)
            installation.stage.older = old
        return installation

    def _compare(self, old: Stage, installation: Installation, *, real: bool) -> list[Finding]:
        assert installation.stage
        setting, cast = self._setting, old.cast
        comparison = Comparison(old, installation.stage, setting.survey, self._names)
        accounts, pairs, _ = touched_by(installation.runs)
        if real:
            accounts_written = bool(accounts)
            roles = [one for one in cast.roles if one not in setting.survey.stand_ins]
            members = [int(account, 16) for _, account in setting.census.role_members]
            accounts += [*roles, *cast.mentioned, *members, *cast.real_holders, cast.proxy, cast.stranger]
            pairs += [(int(owner, 16), int(spender, 16)) for owner, spender in setting.census.allowances]
            comparison.compare_totals()
            if not accounts_written:  # else the upgrade may have moved the entries itself
                comparison.compare_tables()
            comparison.compare_holdings(installation.runs)
        else:
            accounts = [*cast.invented, *(setting.survey.stand_ins if setting.census.gaps else ())]
            pairs = [(cast.victim, one) for one in (cast.spender, cast.holder, *cast.roles)]
            comparison.compare_holdings(installation.runs)
        comparison.compare_accounts(accounts, pairs)
        if old.ledger.is_token and not real:
            self.stuck_transfers = [
                (standard_tx(cast, holder, standards.TRANSFER, cast.recipient, old.ledger.balance(holder)),)
                for holder in comparison.compare_transfers([cast.victim, *cast.real_holders])
            ][:3]
        if real:
            self.notes = comparison.notes
        return comparison.findings()

    def _meet_newcomers(self, stage: Stage) -> None:
        """Whoever the calldata names is appointed in plain sight. An address that only the code knows is not."""
        cast = stage.cast
        accounts, _, words = touched_by(self.runs)
        stored = [
            concrete(run.trace.state[cell]) & standards.ADDRESS_MASK
            for run in self.runs
            for cell in sorted(run.changed)
        ]
        views = [one.selector for one in functions_of(stage.program).values() if not one.arguments]
        cast.exposed = {account for _, account in exposed_addresses(stage, views)}
        # The compiler may have hashed a constant key in advance. Hashing it again makes that slot readable.
        answers = [stage.ledger.read(view).word or 0 for view in views]
        cast.constants = list(dict.fromkeys([*constants_of(stage.program), *(one for one in answers if one > 2**112)]))
        for account in [one for one in cast.constants if one <= standards.ADDRESS_MASK and stage.ledger.is_token]:
            stage.ledger.balance(account)
            stage.ledger.allowance(cast.victim, account)
            stage.ledger.allowance(account, cast.victim)
        written = (cell for run in self.runs for cell in sorted(run.changed) if cell[0] == cast.proxy)
        stage.planted = [cell for cell in written if cell[1] >= 0 and stage.ledger.keys_of(cell[1])][:_MOST_PLANTED]
        cast.known_words += [word for word in dict.fromkeys(words) if word not in cast.known_words][:16]
        for account in dict.fromkeys([*accounts, *sorted(cast.exposed), *stored]):
            if account > 2**112 and account.to_bytes(20) in self._upgrade.data:
                cast.roles.setdefault(account, "an account that the upgrade's calldata names")
            elif account in accounts or account in cast.exposed:
                cast.name(account)
        known = [*cast.roles, *cast.named, *cast.constants, *cast.mentioned]
        for account in dict.fromkeys(known) if standards.IS_TRUSTED_FORWARDER in stage.selectors else ():
            if account <= standards.ADDRESS_MASK and is_faithful_forwarder(stage, account):
                cast.trust(account)

    def _refusal(self, installation: Installation) -> Finding:
        last = installation.runs[-1]
        program = last.stage.machine.world.program(self._candidate)
        asked = any(call.data.data[:4] == standards.PROXIABLE_UUID for call in last.trace.dependencies)
        if last.succeeded:
            return Finding(Rule.PRIVILEGE, "the upgrade leaves the proxy on other code than the candidate")
        if asked and standards.PROXIABLE_UUID not in functions_of(program):
            return Finding(
                Rule.UPGRADEABILITY, "the candidate has no upgrade path of its own, so this UUPS proxy refuses it"
            )
        reason = shown_output(bytes(last.trace.output.data))
        return Finding(Rule.SIM_FAILURE, f"the upgrade itself reverts ({reason}); check its calldata")
