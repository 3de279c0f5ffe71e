"""A call that the old code takes too must still do what its caller meant by it."""

from collections.abc import Iterator

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.effect import created
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.shadow.terms import concrete
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule


def regressions(run: Run, old: OldCode) -> Iterator[Harm]:
    is_old_function = run.selector in old.stage.selectors and run.selector not in standards.TERMS
    if run.selector in old.stage.selectors and run.trace.signatures and run.effect.moves_tokens and not run.parent:
        yield from _forgets_signatures(run, old.twin(run))
    if not is_old_function or not run.effect.balances or run.tx.nested or run.trace.calls:
        return
    twin = old.twin(run)
    if twin.succeeded and all(map(old.does_the_same, run.earlier)):
        yield from _costs_more(run, twin)
        yield from _mints_otherwise(run, twin)


def _forgets_signatures(run: Run, twin: Run) -> Iterator[Harm]:
    """The same digest is accepted, without a look at what the old code wrote to mark it as used."""
    marks = twin.other_changes if twin.succeeded and _digests(run) == _digests(twin) else set()
    if marks and marks.isdisjoint(run.trace.cells_read):
        again = twin.stage.then(twin, twin.tx._replace(presets=()))
        if not again.succeeded or _digests(again) != _digests(twin):
            yield Harm(Rule.STATE_PRESERVED, "a signature that was used before the upgrade works again")


def _digests(run: Run) -> list[int]:
    return [concrete(one.digest) for one in run.trace.signatures]


def _costs_more(run: Run, twin: Run) -> Iterator[Harm]:
    for account in standing_of(run).principals:
        lost, used_to_lose = run.effect.losses.get(account, 0), twin.effect.losses.get(account, 0)
        if lost > used_to_lose:
            summary = f"the call costs its caller {lost} tokens, and {used_to_lose} under the old code"
            yield Harm(Rule.THIRD_PARTY_FUNDS, summary)


def _mints_otherwise(run: Run, twin: Run) -> Iterator[Harm]:
    """A fee may come out of a mint. Whoever the order names gets neither more than it says, nor nothing."""
    if created(run.effect) <= 0:
        return
    standing, stated = standing_of(run), standards.arguments(run.tx.data)
    for account, ordered in twin.effect.gains.items():
        got = run.effect.gains.get(account, 0)
        is_ordered = created(twin.effect) > 0 and ordered in stated and standing.said.names(account)
        is_diverted = not got and not run.other_changes and ordered >= run.stage.cast.amount
        if is_ordered and (got > created(twin.effect) or is_diverted):
            yield Harm(Rule.TOTAL_SUPPLY, f"an order to mint {ordered} tokens gives {got} to {to_address(account)}")
