"""Calls that come in pairs, of which the second must take back the first. Tried once the search has found them."""

from collections.abc import Iterator, Sequence

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.shadow.execution import lasting
from pytest_airlock.judge.shadow.terms import Source, concrete, sources_of
from pytest_airlock.judge.shadow.transaction import Preset, Tx
from pytest_airlock.judge.stage.ledger import accounts_among
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Rule


def failed_reversals(runs: Sequence[Run], old: OldCode) -> Iterator[tuple[Run, Harm]]:
    real = [run for run in runs if run.succeeded and not run.forced_jumps and run.selector not in standards.TERMS]
    by_roles = {
        (run.selector, bool(run.changed)): run
        for run in real
        if run.parent is None and run.selector in old.stage.selectors and standing_of(run).actors
    }.values()
    for idle in (run for run in by_roles if not run.changed and not run.trace.output.data):
        for order in (run for run in by_roles if run.other_changes and not run.proxy_slots):
            yield from _still_stopped(order.stage.then(order, idle.tx._replace(presets=())), old)
    for use in {run.selector: run for run in real if _uses_a_switch(run)}.values():
        yield from _still_allowed(use)
        yield from _allowed_again(use, old)
    for use in {run.selector: run for run in real if run.effect.owner and standing_of(run).delegations}.values():
        yield from _still_offered(use)
        yield from _accepted_twice(use)


def _still_stopped(run: Run, old: OldCode) -> Iterator[tuple[Run, Harm]]:
    """On the old code this call lifts a pause or a block. Now it does nothing."""
    twin = old.twin(run)
    for holder in [run.stage.cast.victim, *accounts_among(standards.arguments(run.tx.data[:68]))]:
        is_freed = not twin.stage.ledger.can_transfer(holder, twin.before) and twin.stage.ledger.can_transfer(
            holder, twin.after
        )
        if run.succeeded and not run.changed and is_freed and not run.stage.ledger.can_transfer(holder, run.after):
            yield run, Harm(Rule.TRANSFER_LIVENESS, f"the call no longer lets {to_address(holder)} transfer again")
            return


def _uses_a_switch(run: Run) -> bool:
    """It spends a holder's tokens on the strength of a constant that the holder's last call stored."""
    grant = run.parent
    if grant is None or grant.tx.caller == run.tx.caller or grant.tx.caller not in run.effect.losses:
        return False
    stored = [write.value for write in grant.trace.writes if write.cell in run.trace.cells_read]
    is_constant = bool(stored) and not any(sources_of(value) & Source.CHOSEN for value in stored)
    return is_constant and not grant.effect.moves_tokens


def _still_allowed(use: Run) -> Iterator[tuple[Run, Harm]]:
    """Other functions move that switch, and none of them turns it off."""
    stage, grant = use.stage, use.parent
    assert grant
    attempts = []
    for selector in sorted(stage.selectors - stage.older_selectors - {grant.selector}):
        other = stage.then(grant, grant.tx._replace(data=selector + grant.tx.data[4:], presets=()))
        if other.succeeded and not other.other_changes.isdisjoint(use.trace.cells_read):
            attempts.append(stage.then(other, use.tx._replace(presets=())))
    if attempts and all(grant.tx.caller in attempt.effect.losses for attempt in attempts):
        yield attempts[0], Harm(Rule.THIRD_PARTY_FUNDS, "a holder's permission still works after each way to change it")


def _still_offered(use: Run) -> Iterator[tuple[Run, Harm]]:
    """The owner has ways to erase part of an offer of ownership, and it can be accepted after each of them."""
    stage, offer = use.stage, use.parent
    assert offer
    read, attempts = stage.machine.world.read, []
    for selector in sorted(stage.selectors - {offer.selector, use.selector}):
        other = stage.then(offer, offer.tx._replace(data=selector + offer.tx.data[4:], presets=()))
        cells = other.other_changes & offer.other_changes & use.trace.cells_read.keys() if other.succeeded else set()
        if cells and not any(read(other.trace.state, cell) & ~read(offer.trace.state, cell) for cell in cells):
            attempts.append(stage.then(other, use.tx._replace(presets=())))
    if attempts and all(attempt.effect.owner for attempt in attempts):
        yield attempts[0], Harm(Rule.OWNER, "an offer of ownership can still be accepted after each way to withdraw it")


def _accepted_twice(use: Run) -> Iterator[tuple[Run, Harm]]:
    stage, cast = use.stage, use.stage.cast
    sale = stage.then(use, Tx(use.tx.caller, cast.proxy, standards.call(standards.TRANSFER_OWNERSHIP, cast.stranger)))
    if sale.effect.owner and (again := stage.then(sale, use.tx._replace(presets=()))).effect.owner:
        yield again, Harm(Rule.OWNER, "a former owner accepts the same offer again, and takes the ownership back")


def _allowed_again(use: Run, old: OldCode) -> Iterator[tuple[Run, Harm]]:
    """A holder who turned the switch off under the old code finds it on after the upgrade."""
    stage, twin = old.stage, old.twin(use)
    granted = twin.parent
    if not twin.succeeded or granted is None or granted.selector not in stage.selectors or not twin.effect.losses:
        return
    for selector in sorted(stage.selectors - standards.TERMS.keys() - {granted.selector}):
        other = stage.then(granted, granted.tx._replace(data=selector + granted.tx.data[4:], presets=()))
        if other.succeeded and other.other_changes and not stage.then(other, twin.tx).succeeded:
            reason = "the holder gave a permission and took it back, before the upgrade"
            past = (Preset(cell, concrete(value), reason) for cell, value in lasting(other.trace.state).items())
            run = use.stage.run([use.tx._replace(presets=tuple(past))])
            if granted.tx.caller in run.effect.losses:
                yield (
                    run,
                    Harm(Rule.THIRD_PARTY_FUNDS, "a permission that was taken back before the upgrade works again"),
                )
