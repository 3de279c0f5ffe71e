"""Gives the invented accounts a past under the old code, so that the upgrade meets them as ordinary holders."""

from pytest_airlock.judge import standards
from pytest_airlock.judge.search.calldata import standard_tx
from pytest_airlock.judge.search.funding import set_view
from pytest_airlock.judge.shadow.execution import execute, lasting
from pytest_airlock.judge.shadow.transaction import Tx
from pytest_airlock.judge.shadow.world import CODE, ETHER, PUPPET_CODE, State
from pytest_airlock.judge.stage.ledger import Moment
from pytest_airlock.judge.stage.runs import Stage
from pytest_airlock.judge.standards import call

_SHARES = 64  # each invented holder gets about this fraction of the richest known holder's tokens
_LEAST_WORTH_SHARING = 10**6
_BALANCE_FROM_NOTHING = 10**21


def prepare(stage: Stage) -> State | None:
    """The changes that do it, or None if a token's holders cannot be made."""
    cast, ledger = stage.cast, stage.ledger
    state: State = {(cast.puppet, CODE): PUPPET_CODE}
    for account in (cast.holder, cast.victim, cast.spender, cast.puppet):
        state[account, ETHER] = 10**18 + cast.random(("ether", account)) % 10**19
    state[cast.proxy, ETHER] = max(
        stage.machine.world.get((cast.proxy, ETHER)), 4 * 10**18 + cast.random("ether") % 10**18
    )
    if not ledger.is_token:
        return state

    richest = ledger.balance(cast.real_holders[0]) if cast.real_holders else 0
    share = (
        richest // _SHARES if richest >= _LEAST_WORTH_SHARING else ledger.supply() // _SHARES**2 + _LEAST_WORTH_SHARING
    )
    share = share if ledger.supply() else _BALANCE_FROM_NOTHING
    for account in (cast.victim, cast.holder, cast.spender, cast.puppet, cast.proxy):
        amount = share + cast.random(("tokens", account)) % (share // 4 + 1)
        if not _fund(stage, state, account, amount) and account in (cast.victim, cast.holder):
            return None
    cast.amount = share // 32 + cast.random("amount") % (share // 128 + 1) + 1

    allowance = 2 * ledger.supply() + cast.amount
    if not _send(stage, state, standard_tx(cast, cast.victim, standards.APPROVE, cast.spender, allowance)):
        state |= set_view(stage, state, call(standards.ALLOWANCE, cast.victim, cast.spender), allowance) or {}
    if standards.NONCES in stage.selectors:
        state |= set_view(stage, state, call(standards.NONCES, cast.victim), 3) or {}
    return state


def _fund(stage: Stage, state: State, account: int, amount: int) -> bool:
    """By a real transfer where someone can make one, and otherwise as if minted."""
    ledger, cast = stage.ledger, stage.cast

    def now() -> Moment:
        return Moment(state, stage.machine.start)

    if ledger.balance(account, now()) >= amount:
        return True
    for donor in cast.real_holders[:3]:
        if ledger.balance(donor, now()) > amount and _send(
            stage, state, standard_tx(cast, donor, standards.TRANSFER, account, amount)
        ):
            return ledger.balance(account, now()) > 0
    added = amount - ledger.balance(account, now())
    balance = set_view(stage, state, call(standards.BALANCE_OF, account), amount)
    if balance is None:
        return False
    supply = ledger.supply(now()) + added
    state |= balance
    state |= set_view(stage, state, standards.TOTAL_SUPPLY, supply) or {}
    return True


def _send(stage: Stage, state: State, tx: Tx) -> bool:
    trace = execute(stage.machine, tx._replace(continues=True), state, stage.machine.start, tracing=False)
    if trace.succeeded:
        state.update(lasting(trace.state))
    return trace.succeeded and standards.returned_true(bytes(trace.output.data))
