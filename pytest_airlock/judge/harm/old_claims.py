"""What real holders could take out of the contract before the upgrade, they still can."""

from collections.abc import Iterator, Sequence

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.escrow import escrow_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.search.calldata import new_tx, substituted, words_of
from pytest_airlock.judge.search.pursuit import Pursuit
from pytest_airlock.judge.search.writers import Pins, Writers
from pytest_airlock.judge.shadow.terms import Input
from pytest_airlock.judge.shadow.transaction import NESTED_POSITIONS
from pytest_airlock.judge.shadow.world import ETHER
from pytest_airlock.judge.stage.runs import Run, Stage, Txs
from pytest_airlock.judge.verdict import Rule

_HOLDERS_TRIED = 16
_FIRST_IDS = 4
_OLD_BUDGET, _NEW_BUDGET = 3, 24


def old_withdrawals(old: Stage) -> list[Run]:
    """Calls in which the old code pays a real holder and writes that down. Only they have claims from back then."""
    cast, head = old.cast, old.machine.world.head
    books = old.ledger.read(standards.call(standards.BALANCE_OF, cast.proxy)).cells if old.ledger.is_token else ()
    if not any(
        head.get(cell) for cell in ((cast.proxy, ETHER), *books) if old.ledger.keys_of(cell[1]) or cell[1] == ETHER
    ):
        return []
    holders = [one for one in cast.real_holders if one not in cast.roles and one != cast.proxy][:_HOLDERS_TRIED]
    calls = [new_tx(old, selector) for selector in sorted(old.selectors - standards.TERMS.keys())]
    calls = [tx for tx in calls if not old.run([tx]).is_view]

    def call_each() -> list[Run | None]:
        old.forget()
        return [_steered(old, None, _made_by(old, (tx,), holder), _OLD_BUDGET) for holder in holders for tx in calls]

    found = [run for run in head.in_batches(call_each) if run]
    found += [
        old.run(substituted(run.txs, {index: other}))
        for run in found
        for index in standards.arguments(run.tx.data)[:1]
        if index < _FIRST_IDS
        for other in range(_FIRST_IDS)
        if other != index
    ]
    return [run for run in found if run.succeeded and run.other_changes and any(_net_gains(run))]


def lost_claims(runs: Sequence[Run], writers: Writers, withdrawals: Sequence[Run]) -> Iterator[tuple[Run, Harm]]:
    """Another way out will do, as will a wait."""
    stage = runs[0].stage
    ways = {run.selector: _without_deposits(run) for run in runs if escrow_of(run).drawn_from and not run.forced_jumps}
    for before in withdrawals[:_HOLDERS_TRIED]:
        holder, owed = before.tx.caller, _net_gains(before)
        attempts = [
            before.portable_txs,
            *(_made_by(stage, txs, holder) for selector, txs in ways.items() if selector != before.selector),
        ]
        *earlier, last = before.portable_txs
        renamed = sorted(stage.selectors - stage.older_selectors)
        attempts += [(*earlier, last._replace(data=selector + last.data[4:])) for selector in renamed]
        found = (
            _steered(stage, writers, txs, _NEW_BUDGET, words_of(txs) if txs is attempts[0] else frozenset())
            for txs in attempts
        )
        same = stage.run(before.portable_txs)
        is_consumed = same.succeeded and not _pays(same, owed) and not same.changed.isdisjoint(before.other_changes)
        if is_consumed or not any(
            run and (_pays(run, owed) or (run.selector != same.selector and any(_net_gains(run)))) for run in found
        ):
            yield (
                same,
                Harm(
                    Rule.THIRD_PARTY_FUNDS,
                    f"{to_address(holder)} no longer gets the {max(owed)} that the old code pays out",
                ),
            )


def _steered(stage: Stage, writers: Writers | None, txs: Txs, budget: int, pins: Pins = frozenset()) -> Run | None:
    """Without giving anybody anything first, and with no help from anybody else."""
    callers = frozenset(Input(NESTED_POSITIONS * index, "caller") for index in range(len(txs)))
    run = Pursuit(stage, writers, budget).follow(txs, callers | pins)
    return run if run and not any(tx.presets or tx.caller != txs[0].caller for tx in run.txs) else None


def _made_by(stage: Stage, txs: Txs, holder: int) -> Txs:
    return substituted((tx._replace(presets=()) for tx in txs), dict.fromkeys(stage.cast.invented, holder))


def _without_deposits(release: Run) -> Txs:
    deposits = [one.run.position for one in escrow_of(release).deposits]
    return tuple(one.tx for one in (*release.earlier, release) if one is release or one.position not in deposits)


def _net_gains(run: Run) -> tuple[int, int]:
    """The caller's, in tokens and in ETH, over the whole sequence."""
    ledger, world, holder = run.stage.ledger, run.stage.machine.world, run.tx.caller
    ether = world.read(run.trace.state, (holder, ETHER)) - world.get((holder, ETHER))
    return max(ledger.balance(holder, run.after) - ledger.balance(holder), 0), max(ether, 0)


def _pays(run: Run, owed: tuple[int, int]) -> bool:
    """Rounding may differ."""
    return all(paid >= due - due // 10**6 - 1 for paid, due in zip(_net_gains(run), owed, strict=True))
