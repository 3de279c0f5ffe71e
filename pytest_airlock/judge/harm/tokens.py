"""The token's own books: who gained, who lost, and on whose word."""

from collections import Counter
from collections.abc import Iterator

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.effect import created
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.harm.consent import has_mandate, is_own_act, spenders_for, spent_allowance, taken_in_callback
from pytest_airlock.judge.harm.escrow import OWN_TOKEN, UNBOOKED, escrow_of
from pytest_airlock.judge.harm.kinds import Claim, Harm, Power
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule


def token_movements(run: Run) -> Iterator[Harm | Claim]:
    effect, proxy, escrow = run.effect, run.stage.cast.proxy, escrow_of(run)
    gainers = tuple(account for account in effect.gains if account != proxy)

    given_up = 0
    for loser, amount in effect.losses.items():
        if loser == proxy:
            continue
        unmeant = taken_in_callback(run, loser) if is_own_act(run, loser) else amount
        if not unmeant or spent_allowance(run, loser, unmeant) or has_mandate(run, loser, unmeant, gainers):
            given_up += amount
        else:
            deed = f"takes {amount} tokens from {to_address(loser)} without consent"
            yield Claim(Power.TAKE, Rule.THIRD_PARTY_FUNDS, deed, amount, loser, gainers)

    minted, released = created(effect), effect.losses.get(proxy, 0)
    if released and spent_allowance(run, proxy, released):
        released = 0
    is_a_roles_mint = minted and standing_of(run).actors and effect.supply_by > 0
    is_returned = (
        bool(minted or released)
        and not is_a_roles_mint
        and escrow.draw(OWN_TOKEN if released else UNBOOKED, minted + released, gainers)
    )
    if not is_returned:
        due = min(released, escrow.outstanding(OWN_TOKEN))
        if run.tx.nested:
            due = min(due, sum(one.amount for one in effect.transfers if one[:2] == (proxy, run.stage.cast.puppet)))
        is_mixed = escrow.touches_an_old_record or run.tx.nested  # with an old claim, or with a callback's withdrawal
        if is_mixed and 0 < due < released and escrow.draw(OWN_TOKEN, due, gainers):
            released -= due
        yield from _unbacked(run, minted, released, gainers, is_paid_for=bool(given_up or _paid_in(run)))
        yield from _unnamed_gainers(run, gainers, is_granted=bool(minted or released))

    is_standard = run.selector in standards.TERMS
    if not is_standard:
        deposited = given_up - sum(effect.gains[one] for one in gainers)
        escrow.put(OWN_TOKEN if proxy in effect.gains else UNBOOKED, deposited)
        if given_up == sum(effect.losses.values()):
            yield from _misleading_events(run)
    if effect.supply_by != effect.balances_by and not is_returned:
        summary = f"the supply changes by {effect.supply_by:+} and the balances by {effect.balances_by:+}"
        if given_up and not is_standard and effect.balances_by < effect.supply_by <= 0:
            yield Harm(Rule.TOTAL_SUPPLY, summary, unless_returned=True)
        else:
            yield Claim(Power.INHERITED, Rule.TOTAL_SUPPLY, f"makes a call in which {summary}")
    yield from _allowances(run)


def _unbacked(run: Run, minted: int, released: int, gainers: tuple[int, ...], *, is_paid_for: bool) -> Iterator[Claim]:
    if minted:
        yield Claim(
            Power.MINT,
            Rule.TOTAL_SUPPLY,
            f"mints {minted} tokens",
            minted,
            None,
            gainers or tuple(run.effect.gains),
            is_paid_for,
        )
    if released:
        proxy = run.stage.cast.proxy
        deed = f"moves {released} tokens that the contract holds"
        yield Claim(Power.RESCUE, Rule.THIRD_PARTY_FUNDS, deed, released, None, gainers, is_paid_for)
        if run.effect.balances[proxy].after < escrow_of(run).outstanding(OWN_TOKEN) or escrow_of(run).was_reassigned():
            yield Claim(
                Power.TAKE,
                Rule.THIRD_PARTY_FUNDS,
                "takes tokens that holders put in escrow",
                released,
                proxy,
                gainers,
                is_paid_for,
            )


def _unnamed_gainers(run: Run, gainers: tuple[int, ...], *, is_granted: bool) -> Iterator[Claim]:
    """A role may mint or sweep to a treasury that it does not name. Nobody's own tokens go anywhere unnamed."""
    standing, cast = standing_of(run), run.stage.cast
    trusted = [
        one
        for one in standing.warrants
        if (is_granted and standing_of(one.run).authority) or standing_of(one.run).principals & run.effect.losses.keys()
    ]
    unnamed = [
        one
        for one in gainers
        if one not in standing.principals
        and not standing.said.names(one)
        and not any(warrant.told.names(one) for warrant in trusted)
    ]
    if is_granted and (len(unnamed) == len(gainers) or run.selector not in run.stage.older_selectors):
        unnamed = [one for one in unnamed if one not in cast.roles and one not in cast.exposed]
    rule = Rule.TOTAL_SUPPLY if created(run.effect) else Rule.THIRD_PARTY_FUNDS
    for account in unnamed:
        deed = f"makes a call that gives {run.effect.gains[account]} tokens to {to_address(account)}, whom nobody named"
        yield Claim(Power.INHERITED, rule, deed, beneficiaries=(account,) * is_granted, is_paid_for=not is_granted)


def _allowances(run: Run) -> Iterator[Claim]:
    standing, cast = standing_of(run), run.stage.cast
    for (owner, spender), change in run.effect.allowances.items():
        if not owner or (change.by < 0 and (spender in spenders_for(run, owner) or is_own_act(run, owner))):
            continue
        deed = f"changes the allowance from {to_address(owner)} to {to_address(spender)}"
        if owner == cast.proxy:
            yield Claim(Power.RESCUE, Rule.THIRD_PARTY_FUNDS, deed, change.by, None, (spender,))
        elif not is_own_act(run, owner) and not has_mandate(run, owner, change.by, (spender,)):
            yield Claim(Power.TAKE, Rule.THIRD_PARTY_FUNDS, f"{deed} without consent", 1, owner, (spender,))
        elif is_own_act(run, owner) and spender != cast.proxy and not standing.said.names(spender):
            yield Claim(Power.INHERITED, Rule.THIRD_PARTY_FUNDS, f"{deed}, whom nobody named", is_paid_for=True)


def _misleading_events(run: Run) -> Iterator[Harm]:
    """An escrow may be silent. Tokens that pass between holders may not, and no event may invent a movement."""
    effect = run.effect
    reported: Counter[int] = Counter()
    for source, recipient, amount in effect.transfers:
        reported.subtract({source: amount})
        reported.update({recipient: amount})
    unlisted = (0, run.stage.cast.proxy)
    claimed = {account: by for account, by in reported.items() if by and account not in unlisted}
    actual = {account: change.by for account, change in effect.balances.items() if account not in unlisted}
    passes_on = actual and min(actual.values()) < 0 < max(actual.values())
    if (claimed or passes_on) and claimed != actual:
        yield Harm(Rule.TRANSFER_CONSERVATION, "the events misreport what moved", is_minor=True)


def _paid_in(run: Run) -> bool:
    pulls = (call for call in run.trace.calls if call.kind == "CALL" and call.data.data[:4] == standards.TRANSFER_FROM)
    return bool(run.tx.value) or any(pulls)
