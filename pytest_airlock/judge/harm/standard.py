"""A standard function has exactly its standard effect."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.effect import Transfer, misstated_transfer
from pytest_airlock.judge.harm.kinds import Claim, Harm, Power
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.standards import ADDRESS_MASK, UNLIMITED
from pytest_airlock.judge.verdict import Rule


class Request(NamedTuple):
    action: str
    owner: int
    other: int
    amount: int
    deadline: int


def request_of(run: Run) -> Request | None:
    terms = standards.TERMS.get(run.selector)
    if terms is None or not run.stage.ledger.is_token:
        return None
    words = standards.arguments(run.tx.data[: 4 + 32 * 5]) + [0] * 5
    return Request(
        terms.action,
        run.tx.caller if terms.owner is None else words[terms.owner] & ADDRESS_MASK,
        0 if terms.other is None else words[terms.other] & ADDRESS_MASK,
        0 if terms.amount is None else words[terms.amount],
        UNLIMITED if terms.deadline is None else words[terms.deadline],
    )


def nonstandard_effects(run: Run) -> Iterator[Harm | Claim]:
    asked, effect = request_of(run), run.effect
    if asked is None or run.tx.nested or run.proxy_slots:
        return
    if not standards.returned_true(bytes(run.trace.output.data)) and not effect.moves_tokens:
        return  # a refusal
    if any(name == "hash" for name, _ in run.trace.forced) and not effect.moves_tokens:
        return  # made to write the entry of an account that we do not know
    if run.trace.clock.timestamp > asked.deadline and effect.moves_tokens:
        yield Harm(Rule.THIRD_PARTY_FUNDS, "a signature still works after its deadline")

    if asked.action == "transfer":
        yield from _transfer(run, asked)
    elif asked.action == "burn":
        if effect.gains or effect.losses != ({asked.owner: asked.amount} if asked.amount else {}):
            yield Claim(Power.INHERITED, Rule.THIRD_PARTY_FUNDS, f"burns {asked.amount}, and something else moves")
    elif effect.balances or effect.supply:
        yield Harm(Rule.THIRD_PARTY_FUNDS, "a call that should move no tokens moves some")

    pair = (asked.owner, run.tx.caller if asked.action in ("transfer", "burn") else asked.other)
    for owner, spender in effect.allowances.keys() - {pair} if asked.action != "vote" else effect.allowances:
        yield Harm(
            Rule.THIRD_PARTY_FUNDS, f"the allowance from {to_address(owner)} to {to_address(spender)} changes too"
        )
    if asked.action != "vote" and asked.owner and not run.tx.continues:  # a temporary allowance has its own rules
        yield from _allowance(run, asked, pair)


def _transfer(run: Run, asked: Request) -> Iterator[Harm]:
    if fault := misstated_transfer(run.effect, Transfer(asked.owner, asked.other, asked.amount)):
        yield Harm(Rule.TRANSFER_CONSERVATION, fault)
    elif not standards.returned_true(bytes(run.trace.output.data)):
        yield Harm(Rule.TRANSFER_CONSERVATION, "a transfer moves the tokens and reports failure")


def _allowance(run: Run, asked: Request, pair: tuple[int, int]) -> Iterator[Harm | Claim]:
    ledger = run.stage.ledger
    before, after = ledger.allowance(*pair, run.before), ledger.allowance(*pair, run.after)
    before *= not run.has_lapsed(*pair)
    expected = {
        "approve": [asked.amount],
        "increase": [min(before + asked.amount, UNLIMITED)],
        "decrease": [max(before - asked.amount, 0)],
    }.get(asked.action, [before, before - asked.amount])  # whether it had to be spent is a question of consent
    if after not in expected:
        summary = f"{asked.action} of {asked.amount} takes an allowance from {before} to {after}"
        yield Harm(Rule.THIRD_PARTY_FUNDS, summary)
