"""A new function may pay out claims from before the upgrade, if the old code owes as much."""

from collections import Counter
from collections.abc import Iterator

from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.assets import payments
from pytest_airlock.judge.harm.authority import inputs_in, is_of, standing_of
from pytest_airlock.judge.harm.escrow import OWN_TOKEN, escrow_of
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.search.calldata import HORIZON_SECONDS, substituted, words_of
from pytest_airlock.judge.shadow.terms import Input, walk
from pytest_airlock.judge.shadow.transaction import NESTED_POSITIONS, Tx
from pytest_airlock.judge.stage.runs import Run

_MOST_IDS = 24
_FIRST_IDS = 4
_LARGEST_INDEX = 2**32
_GIFTS, _CHANGE = object(), object()

Payouts = Counter[tuple[int, int]]
"""By asset and account."""


def settles_old_claims(run: Run, old: OldCode) -> bool:
    if Payouts not in run.notes:
        run.notes[Payouts] = not run.tx.nested and _has_old_records(run, old) and _is_owed(run, old)
    return bool(run.notes[Payouts])


def _has_old_records(run: Run, old: OldCode) -> bool:
    """An order to mint counts too if the old code would have taken it, as does a deposit that was paid out with one."""
    orders = (one for one in run.earlier if not one.other_changes.isdisjoint(run.other_changes))
    is_ordered = (
        run.effect.supply_by > 0
        and not _names_its_amount(run)
        and any(not one.effect.moves_tokens and old.does_the_same(one) for one in orders)
    )
    is_mixed_up = any(escrow_of(one).drawn_from and escrow_of(one).touches_an_old_record for one in run.earlier)
    return is_ordered or is_mixed_up or escrow_of(run).touches_an_old_record


def _is_owed(run: Run, old: OldCode) -> bool:
    """What goes to others may be the caller's own due, or a gift out of what they would have got in the end."""
    caller, cast, said = run.tx.caller, run.stage.cast, standing_of(run).said
    if not (paid := _payouts(run)):
        return False
    parties = dict.fromkeys([caller, *(account for _, account in paid)])
    history, owed = _collected(run, old, list(parties), run.trace.clock.timestamp)
    owed += next((one.notes[_CHANGE] for one in reversed(run.earlier) if _CHANGE in one.notes), Payouts())
    excess, change = paid - owed, owed - paid
    for (asset, account), amount in list(excess.items()):
        if said.names(account) and amount <= change[asset, caller]:
            change[asset, caller] -= excess.pop((asset, account))
    if excess:
        if any(account in (caller, *cast.invented) or said.names(account) for _, account in excess):
            return False
        _, in_the_end = _collected(run, old, [caller], run.trace.clock.timestamp + HORIZON_SECONDS // 4)
        given = sum((one.notes.get(_GIFTS, Payouts()) for one in run.earlier), excess)
        for asset, _ in excess:
            if sum(given[key] for key in given if key[0] == asset) > in_the_end[asset, caller] - owed[asset, caller]:
                return False
    run.notes |= {_GIFTS: excess, _CHANGE: change}
    old.continue_from(run, history)
    return True


def _collected(run: Run, old: OldCode, parties: list[int], when: int) -> tuple[Run | None, Payouts]:
    """The old code's paying calls, made by each party for each record that the run touched."""
    history, owed, spent = old.history_before(run), Payouts(), 0
    for tx in (one for party in parties for one in _calls(run, old, party)):
        before = history.txs if history else ()
        txs = (*before, tx.giving("timestamp", None, when))
        position = NESTED_POSITIONS * len(before)
        pins = words_of(txs) | {Input(position, name) for name in ("caller", "timestamp")}
        piece = old.steer(txs, pins, may_add=False) if run.tx.value else old.stage.then(history, txs[-1])
        if not piece or not piece.succeeded or piece.other_changes.isdisjoint(run.other_changes):
            continue
        if spent + piece.tx.value <= run.tx.value and not _names_its_amount(piece):
            history, owed, spent = piece, owed + _payouts(piece), spent + piece.tx.value
    return history, owed


def _names_its_amount(run: Run) -> bool:
    return any(key.field == "word" and is_of(run, key) for key in inputs_in(standing_of(run).moved_values))


def _calls(run: Run, old: OldCode, party: int) -> Iterator[Tx]:
    keys = (term.value for write in run.trace.writes if write.cell in run.other_changes for term in walk(write.key))
    named = (key for _, slot in sorted(run.other_changes) for key in run.stage.ledger.keys_of(slot)[:1])
    ids = [*standards.arguments(run.tx.data)[:_MOST_IDS], *(key for key in keys if key < _LARGEST_INDEX), *named]
    for recipe in old.paying_calls:
        (tx,) = substituted([recipe.tx._replace(presets=(), given=(), nested=(), value=0)], {recipe.tx.caller: party})
        for word in list(dict.fromkeys([*range(_FIRST_IDS), *ids]))[:_MOST_IDS] if tx.data[4:] else [0]:
            yield tx._replace(caller=party, data=(standards.call(recipe.selector, word) + tx.data[36:])[: len(tx.data)])


def _payouts(run: Run) -> Payouts:
    proxy = run.stage.cast.proxy
    paid = Payouts({(OWN_TOKEN, account): amount for account, amount in run.effect.gains.items() if account != proxy})
    for one in payments(run):
        paid[one.asset, one.recipient] += one.amount * (one.source == proxy)
    return +paid
