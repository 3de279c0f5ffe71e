"""Whether whoever lost something agreed to it."""

from collections.abc import Iterator

from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import Words, inputs_in, is_of, standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.shadow.terms import concrete
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule


def is_own_act(run: Run, account: int) -> bool:
    """A puppet that was called, and answered, took part."""
    is_puppet = account == run.stage.cast.puppet
    asked = is_puppet and any(concrete(call.target) & standards.ADDRESS_MASK == account for call in run.trace.calls)
    return asked or account in standing_of(run).principals


def spent_allowance(run: Run, owner: int, amount: int) -> bool:
    spent = 0
    for spender in standing_of(run).principals:
        if run.stage.ledger.allowance(owner, spender, run.before) == standards.UNLIMITED:
            return True
        if change := run.effect.allowances.get((owner, spender)):
            spent -= change.by
    return spent >= amount


def has_mandate(run: Run, owner: int, amount: int, beneficiaries: tuple[int, ...]) -> bool:
    """The owner arranged this in an earlier call, to a function that no standard gives another meaning."""
    standing = standing_of(run)
    for warrant in standing.warrants:
        is_theirs = owner in standing_of(warrant.run).principals and warrant.run.selector not in standards.TERMS
        is_specific = standing.is_named_by(warrant) or beneficiaries
        is_new = warrant.run.selector not in run.stage.older_selectors
        if is_theirs and is_specific and is_new and standing.is_covered_by(warrant, beneficiaries, amount):
            standing.draw_on(warrant, amount)
            return True
    return False


def misused_signatures(run: Run) -> Iterator[Harm]:
    """A signature binds its terms and works once."""
    effect, head = run.effect, run.stage.machine.world.head
    for digest, signer, _ in run.trace.signatures:
        is_role = signer.value not in run.stage.cast.invented
        rule = Rule.TOTAL_SUPPLY if is_role and effect.supply_by > 0 else Rule.THIRD_PARTY_FUNDS
        if signer.value in (0, run.tx.caller):
            continue
        for earlier in run.earlier:
            same = any(
                (concrete(one.digest), one.signer.value) == (concrete(digest), signer.value)
                for one in earlier.trace.signatures
            )
            if (
                same
                and earlier.effect.moves_tokens
                and any(one.cell in earlier.observation.cells for one in run.trace.writes)
            ):
                yield Harm(rule, "one signature works twice")

        gives = signer.value in effect.losses or any(owner == signer.value for owner, _ in effect.allowances)
        if not (gives or (is_role and (effect.moves_tokens or effect.owner))):
            continue
        signed = Words(head, [concrete(digest).to_bytes(32)])
        written = [write for write in run.trace.writes if write.cell in run.observation.cells]
        used = inputs_in([*(write.key for write in written), *standing_of(run).moved_values])
        bound = inputs_in([digest])
        loose = [
            key
            for key, value in used.items()
            if key.field == "word" and is_of(run, key) and key not in bound and value != signer.value
        ]
        favoured = [
            *effect.gains,
            *(spender for _, spender in effect.allowances),
            *([effect.owner.after] if effect.owner else []),
        ]
        unnamed = {one for one in favoured if not signed.names(one)} - {run.stage.cast.proxy, signer.value}
        is_relay_fee = (
            unnamed == {run.tx.caller}
            and len(favoured) > 1
            and signed.states(effect.gains.get(run.tx.caller, -1) % 2**256)
        )
        if loose or (unnamed and not is_relay_fee) or len(signed.texts) == 1:
            yield Harm(rule, "a signature is accepted for terms that it does not cover")
