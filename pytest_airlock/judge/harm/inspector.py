"""Applies every rule to a run, and weighs each claim against the old code."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge.case import Policy
from pytest_airlock.judge.effect import created
from pytest_airlock.judge.harm.authority import OUTSIDE_APPROVAL, inputs_in, standing_of
from pytest_airlock.judge.harm.claims import claims_of
from pytest_airlock.judge.harm.invariants import failed_invariants
from pytest_airlock.judge.harm.kinds import Claim, Harm, Power
from pytest_airlock.judge.harm.liveness import blocked_transfer, lifted_restriction
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.harm.outside import uncovered_uses
from pytest_airlock.judge.harm.regressions import regressions
from pytest_airlock.judge.harm.settlement import settles_old_claims
from pytest_airlock.judge.naming import Names
from pytest_airlock.judge.shadow.terms import Source, sources_of
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule


@dataclass
class Inspector:
    old: OldCode
    policy: Policy
    names: Names
    upgrader: int
    old_dependencies: set[int]
    notes: dict[str, None] = field(default_factory=dict)

    def harms(self, run: Run) -> list[Harm]:
        if Harm not in run.notes:
            if run.parent:
                self.harms(run.parent)
            run.notes[Harm] = list(self._find(run))
        harms: list[Harm] = run.notes[Harm]
        return harms

    def _find(self, run: Run) -> Iterator[Harm]:
        for claim in claims_of(run):
            if harm := self._weigh(run, claim) if isinstance(claim, Claim) else claim:
                yield harm
        yield from blocked_transfer(run, self.old, self._note)
        yield from uncovered_uses(run, self.old, self.policy, self.old_dependencies)
        if run.succeeded and (run.other_changes or (run.parent and run.changed)):
            yield from lifted_restriction(run)
        yield from regressions(run, self.old)
        if self.policy.invariants and run.succeeded and (run.changed or run.waited) and not run.proxy_slots:
            cast = run.stage.cast
            touched = [account for one in (*run.earlier, run) for account in one.effect.balances]
            for failure in failed_invariants(
                self.policy.invariants, run.stage, run.after, [*cast.watched, *cast.real_holders, *touched]
            ):
                yield Harm(Rule.CUSTOM_INVARIANT, failure)

    def _weigh(self, run: Run, claim: Claim) -> Harm | None:
        standing, cast = standing_of(run), run.stage.cast
        is_backed = run.trace.forced or any(standing_of(one).actors for one in (*run.earlier, run))
        is_inherited = self.old.does_the_same(run)
        if is_inherited and (is_backed or claim.is_paid_for or _only_sets_it_going(run, claim)):
            return None
        is_a_payout = claim.beneficiaries and (
            claim.rule is Rule.TOTAL_SUPPLY or claim.power is Power.RESCUE or cast.proxy in run.effect.losses
        )
        if (
            is_a_payout
            and not is_inherited
            and claim.subject in (None, cast.proxy)
            and settles_old_claims(run, self.old)
        ):
            return None
        authority = self._authority(run, claim)
        if any(self.old.does_the_same_for(run, root) for root in sorted(authority - standing.principals) if root > 0):
            return None
        if authority and claim.power is not Power.INHERITED and self._is_entitled(run, claim, authority):
            return None
        if claim.power is Power.MINT and self._is_topped_up(run, claim):
            return None
        goes_to_roles = all(one in cast.roles and one not in standing.principals for one in claim.beneficiaries)
        if claim.power is Power.RESCUE and claim.beneficiaries and goes_to_roles:
            self._note(run, "lets anyone send the contract's assets to a role")
            return None

        who = cast.describe(run.tx.caller)
        for account in sorted(authority - {OUTSIDE_APPROVAL})[:1]:
            behind = f"{cast.describe(account)} ({to_address(account)})"
            who = behind if account == run.tx.caller else f"{who}, on the word of {behind},"
        summary = f"{who} {claim.deed}"
        if is_inherited:
            return Harm(claim.rule, f"{summary}, as under the old code")
        is_new_power = claim.power in (Power.MINT, Power.TAKE) and any(
            one not in cast.real_holders or one in cast.roles for one in authority
        )
        return Harm(
            Rule.PRIVILEGE if is_new_power else claim.rule,
            summary + ", which the old code does not let them do" * bool(authority),
        )

    def _authority(self, run: Run, claim: Claim) -> frozenset[int]:
        """Those who act, and those whose earlier word covers this deed."""
        standing = standing_of(run)
        authority = standing.actors
        for warrant in standing.warrants:
            issuer = standing_of(warrant.run)
            if not issuer.authority or not standing.is_covered_by(warrant, claim.beneficiaries, claim.amount):
                continue
            if claim.power is Power.GRANT and not standing.is_named_by(warrant) and _undoes(run, warrant.run):
                continue
            if standing.is_named_by(warrant) and self.old.gives_old_standing(warrant, standing.principals):
                authority |= standing.principals  # appointed to an old role, whose limits they take on
            elif (
                standing.is_named_by(warrant)
                or claim.beneficiaries
                or (claim.subject and warrant.told.names(claim.subject & 2**160 - 1))
            ):
                authority |= self._behind(warrant.run)
                standing.draw_on(warrant, claim.amount)
        return authority

    def _behind(self, run: Run) -> frozenset[int]:
        """Whoever was appointed to an old role passes on that role's limits, and not the appointer's powers."""
        standing = standing_of(run)
        appointers = (
            standing.principals if self.old.gives_old_standing(one, standing.principals) else self._behind(one.run)
            for one in standing.delegations
        )
        return standing.actors.union(*appointers)

    def _is_entitled(self, run: Run, claim: Claim, authority: frozenset[int]) -> bool:
        standing, cast = standing_of(run), run.stage.cast
        if claim.power is Power.RESCUE:
            told = [standing.said, *(one.told for one in standing.warrants if standing_of(one.run).authority)]
            known = {*standing.principals, *cast.roles, *cast.exposed}
            is_meant = all(one in known or any(words.names(one) for words in told) for one in claim.beneficiaries)
            if is_rescue := is_meant and standing.is_role(authority | standing.authority):
                self._note(run, "lets a role move assets that the contract holds")
            return is_rescue or self.old.allows(run, claim, authority)
        if claim.power is Power.OWN and claim.subject in authority | standing.principals:
            return True
        if claim.power is Power.UPGRADE and self.upgrader in authority:
            return True
        return self.old.allows(run, claim, authority)

    def _is_topped_up(self, run: Run, claim: Claim) -> bool:
        """A minter's own limit, plus what a role has since added to it."""
        standing = standing_of(run)
        fresh = [one for one in standing.delegations if not self.old.does_the_same(one.run)]
        added = sum(value for one in fresh for value in one.inputs.values() if value not in standing.principals)
        issuers = frozenset[int]().union(*(standing_of(one.run).authority for one in fresh))
        spent = sum(created(one.effect) for one in run.earlier if standing_of(one).principals & standing.principals)
        if not standing.actors or not 0 < added - spent < claim.amount:
            return False
        own = claim._replace(amount=claim.amount - added + spent)
        return self.old.allows(run, own, standing.actors) and self.old.allows(
            run, claim._replace(amount=added - spent), issuers
        )

    def _note(self, run: Run, text: str) -> None:
        if not run.forced_jumps:
            self.notes[f"{self.names.function(run.selector)} {text}"] = None


def _undoes(run: Run, grant: Run) -> bool:
    """Giving a role is no leave to take it away, unless it was given for a time."""
    is_timed = any(sources_of(one.condition) & Source.CONTEXT for one in run.trace.branches)
    return not is_timed and not grant.observation.views.keys().isdisjoint(run.observation.views)


def _only_sets_it_going(run: Run, claim: Claim) -> bool:
    """Who gains, and how much, was settled before the upgrade, as with a mint that is already queued."""
    standing, invented = standing_of(run), run.stage.cast.invented
    is_chosen = any(one in invented or standing.said.names(one) for one in claim.beneficiaries)
    amounts = inputs_in(standing.moved_values)
    return bool(claim.beneficiaries) and not is_chosen and all(key.field != "word" for key in amounts)
