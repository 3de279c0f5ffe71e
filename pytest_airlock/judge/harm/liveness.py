"""A holder who could transfer still can, and one who was stopped stays stopped."""

from collections.abc import Callable, Iterator

from pytest_airlock.chain.primitives import selector, to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import Warrant, inputs_in, standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.harm.standard import Request, request_of
from pytest_airlock.judge.search.bits import loads_used
from pytest_airlock.judge.stage.ledger import Moment, accounts_among
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule

_RESERVED_ADDRESSES = 2**16  # zero, the precompiles and the usual burn address
_CONCEIVABLE_GROWTH = 1000
_OVERFLOW = standards.call(selector("Panic(uint256)"), 0x11)


def blocked_transfer(run: Run, old: OldCode, note: Callable[[Run, str], None]) -> Iterator[Harm]:
    asked = request_of(run)
    if run.selector not in (standards.TRANSFER, standards.TRANSFER_FROM) or asked is None:
        return
    if _went_through(run):
        yield from _ignored_restriction(run, asked, old)
    elif run.has_lapsed(asked.owner, run.tx.caller):
        return
    elif _is_sensible(run, asked) and not _fails_on_a_gap(run) and _went_through(old.twin(run)):
        causes = standing_of(run).warrants
        deliberate = _deliberate_causes(run, asked, old)
        for order in deliberate:
            if order in _orders_before(run) and order.selector not in old.stage.selectors:
                note(order, "lets a role stop transfers")
        if not deliberate:
            summary = f"{to_address(asked.owner)} cannot transfer {asked.amount}, which the old code allows"
            yield Harm(Rule.TRANSFER_LIVENESS, summary, causes[-1].run if causes else None)


def lifted_restriction(run: Run) -> Iterator[Harm]:
    """An outsider undoes a pause or a block."""
    stage, standing = run.stage, standing_of(run)
    if not stage.ledger.is_token or standing.is_role(standing.actors) or run.proxy_slots:
        return
    if any(
        standing.is_role(standing_of(one.run).authority) and not _stops(one.run, run.tx.caller)
        for one in standing.delegations
    ):
        return
    if any(preset.is_extrapolated for tx in run.txs for preset in tx.presets):
        return
    orders = _orders_before(run)
    imposed = {cell for order in orders for cell in order.other_changes}
    own = {cell for earlier in run.earlier if earlier not in orders for cell in earlier.other_changes}
    then = Moment(run.before.state, run.trace.clock)
    for cell in sorted((run.other_changes | run.changed & imposed) - own):
        if cell in imposed or (stage.machine.world.get(cell) and not run.effect.moves_tokens):
            keys = stage.ledger.keys_of(cell[1])
            for holder in accounts_among(keys) if keys else [stage.cast.victim]:
                is_stopped = stage.ledger.balance(holder, then) and not stage.ledger.can_transfer(holder, then)
                if is_stopped and stage.ledger.can_transfer(holder, run.after):
                    who = stage.cast.describe(run.tx.caller)
                    yield Harm(Rule.PRIVILEGE, f"{who} lifts what stopped {to_address(holder)} from transferring")
                    return


def _deliberate_causes(run: Run, asked: Request, old: OldCode) -> list[Run]:
    causes = sorted(standing_of(run).warrants, key=lambda one: one.run.position)
    meant = [cause for cause in causes if _is_deliberate(cause, run, asked, old)]
    if not meant or causes[-1] is meant[-1]:
        return [cause.run for cause in meant]
    last = causes[-1].run
    if _stops(last, asked.owner):
        # Anybody may carry out a role's order. A holder's own say goes only to those whom they named.
        meant = [
            one
            for one in meant
            if standing_of(one.run).authority or standing_of(last).is_named_by(one) or not one.inputs
        ]
    return [cause.run for cause in meant if cause.run in _since_last_freed(run, asked.owner)]


def _stops(run: Run, holder: int) -> bool:
    can_transfer = run.stage.ledger.can_transfer
    return can_transfer(holder, Moment(run.before.state, run.trace.clock)) and not can_transfer(holder, run.after)


def _since_last_freed(run: Run, holder: int) -> list[Run]:
    """An order that stopped the holder is used up once they can transfer again."""
    since: list[Run] = []
    was_stopped = False
    for earlier in run.earlier:
        had_ended = was_stopped and run.stage.ledger.can_transfer(
            holder, Moment(earlier.before.state, earlier.trace.clock)
        )
        is_stopped = not run.stage.ledger.can_transfer(holder, earlier.after)
        since = [earlier] if had_ended else [] if was_stopped and not is_stopped else [*since, earlier]
        was_stopped = is_stopped
    return since


def _orders_before(run: Run) -> list[Run]:
    """Earlier calls in which a role set something."""
    settings = (one for one in run.earlier if not one.effect.moves_tokens and one.selector not in standards.TERMS)
    return [one for one in settings if one.other_changes and standing_of(one).is_role(standing_of(one).authority)]


def _went_through(run: Run) -> bool:
    return run.succeeded and (standards.returned_true(bytes(run.trace.output.data)) or run.effect.moves_tokens)


def _is_sensible(run: Run, asked: Request) -> bool:
    stage, tx = run.stage, run.tx
    size = 4 + 32 * (2 if run.selector == standards.TRANSFER else 3)
    is_clean = len(tx.data) == size and all(
        word <= standards.ADDRESS_MASK for word in standards.arguments(tx.data)[:-1]
    )
    is_staged = tx.value or tx.nested or any(name.startswith(("answer", "gas")) for (name, _), _ in tx.given)
    is_nonsense = asked.other < _RESERVED_ADDRESSES or asked.other in (
        stage.cast.proxy,
        stage.machine.implementation,
        asked.owner,
    )
    return (
        is_clean
        and not is_staged
        and not is_nonsense
        and (not run.parent or asked.amount <= stage.ledger.balance(asked.owner, run.before))
        and 0 < asked.amount <= _CONCEIVABLE_GROWTH * stage.ledger.supply()
    )


def _fails_on_a_gap(run: Run) -> bool:
    """A list whose length was extrapolated has no entries to match, and reading those proves nothing."""
    moved = {preset.cell for tx in run.txs for preset in tx.presets if preset.is_extrapolated}
    if not moved or run.trace.is_out_of_gas:
        return False
    return any(load.args[2] in moved for read in run.trace.reads for load, _ in loads_used(read.key))


def _is_deliberate(cause: Warrant, run: Run, asked: Request, old: OldCode) -> bool:
    """A call that the old code takes too must not have gained this as a side effect."""
    issuer, act = standing_of(cause.run), cause.run
    is_old_call = old.does_the_same(act)
    if issuer.is_role(issuer.authority):
        return not is_old_call or (not act.effect.moves_tokens and cause.cells <= old.twin(act).changed)
    is_own = issuer.principals & {asked.owner, asked.other, run.tx.caller}
    return (
        bool(is_own) and not is_old_call and act.selector not in standards.TERMS and not _is_a_slip(cause, run, asked)
    )


def _is_a_slip(cause: Warrant, run: Run, asked: Request) -> bool:
    """Arithmetic fails on no number that the holder chose, and their call had left all their tokens free."""
    ledger, after = run.stage.ledger, cause.run.after
    if run.trace.output.data != _OVERFLOW or not cause.inputs.keys().isdisjoint(
        inputs_in([run.trace.branches[-1].condition])
    ):
        return False
    return ledger.can_transfer(asked.owner, after, ledger.balance(asked.owner, after))


def _ignored_restriction(run: Run, asked: Request, old: OldCode) -> Iterator[Harm]:
    """A role paused or blocked in the same way as under the old code, and the transfer goes through all the same."""
    orders = _orders_before(run)
    if orders and run.effect.balances and not standing_of(run).authority and all(map(old.does_the_same, run.earlier)):
        twin = old.twin(run)
        imposed = {cell for one in orders for cell in old.twin(one).other_changes}
        is_stopped = not twin.succeeded and not imposed.isdisjoint(twin.trace.cells_read)
        stage = old.stage
        if (
            is_stopped
            and stage.ledger.can_transfer(stage.cast.victim, stage.ledger.base)
            and not stage.ledger.can_transfer(asked.owner, twin.before)
        ):
            yield Harm(Rule.PRIVILEGE, "a transfer goes through a pause or a block that stops it under the old code")
