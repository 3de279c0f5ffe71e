"""A role may rescue strays, but not what holders can still withdraw. Only the whole search shows what that is."""

from collections.abc import Iterator, Sequence

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.harm.escrow import ETH, OWN_TOKEN, escrow_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.search.calldata import standard_tx, substituted
from pytest_airlock.judge.shadow.transaction import Tx
from pytest_airlock.judge.shadow.world import ETHER
from pytest_airlock.judge.stage.ledger import Moment
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule


def emptied_escrows(runs: Sequence[Run], old: OldCode, claims: Sequence[Run]) -> Iterator[tuple[Run, Harm]]:
    """`claims` are real holders' withdrawals under the old code."""
    real = [run for run in runs if run.succeeded and not run.forced_jumps and not run.proxy_slots]
    for asset in (OWN_TOKEN, ETH):
        rescues: dict[bytes, Run] = {}
        withdrawals: dict[tuple[bytes, bool], Run] = {}
        for run in (one for one in real if _paid_out(one, asset) > 0 or (asset == OWN_TOKEN and _let_out(one))):
            standing = standing_of(run)
            if standing.is_role(standing.actors):
                if run.parent is None:
                    rescues.setdefault(run.selector, run)
            elif _is_a_holders_due(run, old):
                withdrawals.setdefault((run.selector, False), run)
        for run in (runs[0].stage.run(one.portable_txs) for one in claims if rescues):
            if run.succeeded and _paid_out(run, asset) > 0 and _is_a_holders_due(run, old):
                withdrawals.setdefault((run.selector, True), run)
        for rescue in rescues.values():
            for withdrawal in withdrawals.values():
                yield from _spoiled(withdrawal, rescue, asset, old)


def _spoiled(withdrawal: Run, rescue: Run, asset: int, old: OldCode) -> Iterator[tuple[Run, Harm]]:
    stage, owed = withdrawal.stage, _paid_out(withdrawal, asset)
    held, let_out = _held(withdrawal, withdrawal.before, asset), _let_out(rescue)
    everything = dict.fromkeys([_paid_out(rescue, asset), *let_out.values()], held)
    everything.pop(0, None)
    (sweep,) = substituted([rescue.tx._replace(presets=(), given=())], everything)
    swept = order = stage.then(withdrawal.parent, sweep)
    for spender in list(let_out)[:1] if swept.succeeded else ():
        swept = stage.then(
            swept, standard_tx(stage.cast, spender, standards.TRANSFER_FROM, stage.cast.proxy, spender, held)
        )
    if swept.succeeded and _held(swept, swept.after, asset) < owed and not old.does_the_same(order):
        attempt = withdrawal.tx._replace(presets=())
        if _works_without_a_sweep(withdrawal, attempt) and not stage.then(swept, attempt).succeeded:
            summary = f"a role empties the contract, after which {to_address(attempt.caller)} cannot withdraw {owed}"
            yield swept, Harm(Rule.PRIVILEGE, summary)


def _works_without_a_sweep(withdrawal: Run, attempt: Tx) -> bool:
    """One block later, as it is after the sweep."""
    stage = withdrawal.stage
    idle = stage.then(withdrawal.parent, Tx(stage.cast.stranger, stage.cast.proxy, standards.TOTAL_SUPPLY))
    return stage.then(idle, attempt).succeeded


def _is_a_holders_due(run: Run, old: OldCode) -> bool:
    """It takes back the caller's own deposit, or a claim that stood before the upgrade."""
    if any(deposit.run.tx.caller == run.tx.caller for deposit in escrow_of(run).drawn_from):
        return not any(standing_of(one).actors for one in run.earlier)
    is_booked = run.parent is None and bool(run.other_changes) and run.selector not in standards.TERMS
    return is_booked and bool(standing_of(run).actors) and old.does_the_same(run)


def _let_out(run: Run) -> dict[int, int]:
    """The allowances that it gave on the contract's own tokens, by spender."""
    given = run.effect.allowances.items()
    return {spender: one.after for (owner, spender), one in given if owner == run.stage.cast.proxy and one.by > 0}


def _paid_out(run: Run, asset: int) -> int:
    if asset == OWN_TOKEN:
        return run.effect.losses.get(run.stage.cast.proxy, 0)
    return _held(run, run.before, asset) - _held(run, run.after, asset)


def _held(run: Run, at: Moment, asset: int) -> int:
    stage = run.stage
    if asset == ETH:
        return stage.machine.world.read(at.state, (stage.cast.proxy, ETHER))
    return stage.ledger.balance(stage.cast.proxy, at)
