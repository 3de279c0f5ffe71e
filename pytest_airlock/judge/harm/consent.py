"""Whether whoever lost something agreed to it."""

from collections.abc import Iterable, Iterator

from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import Warrant, Words, inputs_in, is_of, moved_by, standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.shadow.execution import execute
from pytest_airlock.judge.shadow.layout import lay_out
from pytest_airlock.judge.shadow.terms import Input, Source, concrete, inputs_of, sources_of
from pytest_airlock.judge.shadow.transaction import Access, Signature
from pytest_airlock.judge.shadow.world import CODE, LONGEST_PREIMAGE, PUPPET_CODE
from pytest_airlock.judge.stage.ledger import Moment
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule

_ORDINARY_NUMBERS = range(2**16, 2**128)
"""A smaller number may be a version, and a larger one a salt or a way to say "never"."""


def is_own_act(run: Run, account: int) -> bool:
    """A puppet that was called took part if its answer was checked. Many a wallet takes any call in silence."""
    if account in standing_of(run).principals:
        return True
    if account != run.stage.cast.puppet or not _was_asked(run, account):
        return False
    checks = (one.condition for one in run.trace.branches if sources_of(one.condition) & Source.ANSWER)
    return any(key.field == "answer" for key in inputs_in(checks))


def taken_in_callback(run: Run, account: int) -> int:
    """How much more the call costs than it would if the contract that it calls back did nothing."""
    is_a_puppet = run.stage.machine.world.read(run.before.state, (account, CODE)) == PUPPET_CODE
    if not run.tx.nested or account != run.tx.caller or is_a_puppet:
        return 0
    state, clock = (run.parent.trace.state, run.parent.trace.clock) if run.parent else run.stage.ledger.base
    quiet = execute(run.stage.machine, run.tx._replace(nested=()), state, clock, tracing=False)
    left = run.stage.ledger.balance(account, Moment(quiet.state, quiet.clock))
    return max(left - run.effect.balances[account].after, 0) if quiet.succeeded else 0


def spenders_for(run: Run, owner: int) -> set[int]:
    """The token itself counts when it first asked the owner's code, as a flash loan does."""
    return standing_of(run).principals | ({run.stage.cast.proxy} if _was_asked(run, owner) else set())


def _was_asked(run: Run, account: int) -> bool:
    is_called = any(concrete(call.target) & standards.ADDRESS_MASK == account for call in run.trace.calls)
    return is_called and bool(run.stage.machine.world.read(run.trace.state, (account, CODE)))


def spent_allowance(run: Run, owner: int, amount: int) -> bool:
    spent = 0
    for spender in spenders_for(run, owner):
        given = _allowance_given(run, owner, spender)
        if given == run.stage.ledger.allowance(owner, spender, run.before) == standards.UNLIMITED:
            return True
        if change := run.effect.allowances.get((owner, spender)):
            spent += min(-change.by, given)
    return spent >= amount


def _allowance_given(run: Run, owner: int, spender: int) -> int:
    """What the owner is known to have allowed. The view may say more, since the candidate writes it."""
    if run.tx.continues:
        return run.stage.ledger.allowance(owner, spender, run.before)
    for earlier in reversed(run.earlier):
        if change := earlier.effect.allowances.get((owner, spender)):
            return change.after
    return (run.stage.older or run.stage).ledger.allowance(owner, spender)


def has_mandate(run: Run, owner: int, amount: int, beneficiaries: tuple[int, ...]) -> bool:
    """The owner arranged this in an earlier call, to a function that no standard gives another meaning."""
    standing = standing_of(run)
    for warrant in standing.warrants:
        is_theirs = owner in standing_of(warrant.run).principals and warrant.run.selector not in standards.TERMS
        is_specific = (standing.is_named_by(warrant) or beneficiaries) and not _only_withdraws(warrant)
        if (
            is_theirs
            and is_specific
            and _was_meant(run, warrant.run)
            and standing.is_covered_by(warrant, beneficiaries, amount)
        ):
            standing.draw_on(warrant, amount)
            return True
    return False


def _only_withdraws(warrant: Warrant) -> bool:
    """It lowers an allowance and states no amount, which is no leave to raise one."""
    changes = warrant.run.effect.allowances.values()
    accounts = {account for pair in warrant.run.effect.allowances for account in pair}
    return bool(changes) and all(one.by < 0 for one in changes) and accounts.issuperset(warrant.inputs.values())


def _was_meant(run: Run, arrangement: Run) -> bool:
    """A function that holders already use must not gain this meaning. It may keep it."""
    older = run.stage.older
    if older is None or arrangement.selector not in older.selectors:
        return True
    return run.selector in older.selectors and older.run(run.portable_txs).effect.losses == run.effect.losses


def misused_signatures(run: Run) -> Iterator[Harm]:
    """A signature binds its terms and works once."""
    for signature in run.trace.signatures:
        signer = signature.signer.value
        if signer in (0, run.tx.caller):
            continue
        mints = signer not in run.stage.cast.invented and run.effect.supply_by > 0
        rule = Rule.TOTAL_SUPPLY if mints else Rule.THIRD_PARTY_FUNDS
        if _was_used(run, signature):
            yield Harm(rule, "one signature works twice")
        elif not _is_spent_at_once(run, signature) and (
            _exceeds_its_terms(run, signature) or _has_two_meanings(run, signature)
        ):
            yield Harm(rule, "a signature is accepted for terms that it does not cover")
        elif _ignores_a_term(run, signature):
            yield Harm(rule, "a number that the signer signed, such as an amount or a deadline, has no effect")


def _was_used(run: Run, signature: Signature) -> bool:
    signed = (concrete(signature.digest), signature.signer.value)
    written = {write.cell for write in run.trace.writes}
    return any(
        signed in ((concrete(one.digest), one.signer.value) for one in earlier.trace.signatures)
        and (
            not written.isdisjoint(earlier.observation.cells)
            or (earlier.selector != run.selector and earlier.effect.moves_tokens and run.effect.moves_tokens)
        )
        for earlier in run.earlier
    )


def _is_spent_at_once(run: Run, signature: Signature) -> bool:
    """It gives the caller an allowance, and where that goes is the caller's affair."""
    signer, ledger = signature.signer.value, run.stage.ledger
    signed = Words(run.stage.machine.world.head, [concrete(signature.digest).to_bytes(32)])
    cells = ledger.read(standards.call(standards.ALLOWANCE, signer, run.tx.caller)).cells if ledger.is_token else ()
    given = [concrete(write.value) for write in run.trace.writes if write.cell in cells][:1]
    lost = run.effect.losses.get(signer, 0)
    return signed.names(run.tx.caller) and any(signed.states(amount) and 0 < lost <= amount for amount in given)


def _has_two_meanings(run: Run, signature: Signature) -> bool:
    """From one state, this very signature has already paid others differently."""
    if len(run.trace.signatures) > 1 or run.tx.nested or signature.signer.value not in run.effect.losses:
        return False
    key = (
        run.txs[:-1],
        run.tx.presets,
        run.tx.caller,
        run.trace.clock,
        signature.signer.value,
        concrete(signature.digest),
    )
    return run.stage.meanings.setdefault(hash(key), run.effect.gains) != run.effect.gains


def _ignores_a_term(run: Run, signature: Signature) -> bool:
    """It is hashed, and then neither stored, sent, logged nor compared with anything."""
    trace, layout = run.trace, lay_out(run.tx.types, run.tx.lengths)
    if signature.signer.value not in run.effect.losses or signature.entry != run.selector or trace.calls:
        return False
    used = {key for write in trace.writes for part in (write.key, write.value) for key in inputs_of(part)}
    for branch in trace.branches:
        compared = inputs_of(branch.condition)
        if len(compared) > 1 or sources_of(branch.condition) & Source.STORAGE:
            used |= compared.keys()
    logged = b"".join(one.data + b"".join(topic.to_bytes(32) for topic in one.topics) for one in trace.events)
    return any(
        is_of(run, key)
        and key not in used
        and isinstance(key.which, int)
        and (word := layout.get(key.which))
        and word.kind.startswith("uint")
        and value in _ORDINARY_NUMBERS
        and value.to_bytes(32) not in logged
        for key, value in inputs_in([signature.digest]).items()
    )


def _exceeds_its_terms(run: Run, signature: Signature) -> bool:
    """In a batch, a signature answers only for the call that checked it."""
    effect, cast, signer = run.effect, run.stage.cast, signature.signer.value
    writes = [write for write in run.trace.writes if write.site.entry == signature.entry]
    books = [write for write in writes if write.cell in run.observation.cells]
    involved = {key for write in books for key in run.stage.ledger.keys_of(write.cell[1])}
    favoured = [one for one in (*effect.gains, *(spender for _, spender in effect.allowances)) if one in involved]
    favoured += [effect.owner.after] if effect.owner and signature.entry == run.selector else []
    gives = signer in effect.losses or any(owner == signer for owner, _ in effect.allowances)
    if len(run.tx.data) > LONGEST_PREIMAGE or not (books or favoured) or (not gives and signer in cast.invented):
        return False

    digests = {concrete(one.digest).to_bytes(32) for one in run.trace.signatures if one.entry == signature.entry}
    signed = Words(run.stage.machine.world.head, digests)
    # An input that only went into a sum, or was cut short, is not bound.
    bound = {key for key, value in inputs_in(one.digest for one in run.trace.signatures).items() if signed.holds(value)}
    used = inputs_in(part for write in books for part in (write.key, *moved_by(run, write.value)))
    is_loose = any(
        key.field == "word" and is_of(run, key) and key not in bound and value != signer for key, value in used.items()
    )
    unnamed = {one for one in favoured if not signed.names(one)} - {cast.proxy, signer}
    pays_itself = run.tx.data.count(signer.to_bytes(20)) > 1
    is_relay_fee = unnamed == {run.tx.caller} and (
        pays_itself or (len(favoured) > 1 and _is_signed_fee(run, signed, books, bound))
    )
    is_plain_hash = len(signed.texts) == len(digests)
    return (is_loose and signature.entry == run.selector) or bool(unnamed and not is_relay_fee) or is_plain_hash


def _is_signed_fee(run: Run, signed: Words, books: list[Access], bound: set[Input]) -> bool:
    """The relayer's pay is stated outright, or rests on a signed number that no other payment uses."""
    relayer, keys_of = run.tx.caller, run.stage.ledger.keys_of

    def deciding(accounts: Iterable[int]) -> set[Input]:
        writes = (write for account in accounts for write in books if account in keys_of(write.cell[1]))
        return set(inputs_in(part for write in writes for part in moved_by(run, write.value)))

    own = deciding([relayer]) - deciding(run.effect.gains.keys() - {relayer})
    return signed.states(run.effect.gains.get(relayer, 0)) or bool(own and own <= bound)
