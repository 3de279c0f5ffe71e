"""Sends the upgrade and a witness to anvil as real transactions."""

from collections.abc import Sequence

from pytest_airlock.chain.chain import Reverted
from pytest_airlock.chain.local import LocalChain
from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Step
from pytest_airlock.judge.witness.audit import disagreements, envelope, is_auditable, stored_changes

_SETTABLE = frozenset({"timestamp"})


def is_reproduced(chain: LocalChain, upgrade: Sequence[Run], last: Run, steps: Sequence[Step]) -> bool:
    """A block number or a fee that anvil cannot be brought to is overridden, one transaction at a time."""
    runs = [*last.earlier, last]
    needs_overrides = any(
        name not in _SETTABLE and (name != "number" or run.waited)
        for run, step in zip(runs, steps, strict=True)
        for name in step.context
    )
    if not needs_overrides and _plays_out(chain, upgrade, runs, steps):
        return True
    return (
        all(map(is_auditable, runs))
        and not disagreements(chain, runs)
        and (last.succeeded or needs_overrides or not last.trace.context_read.get(("gas", None)))
    )


def _plays_out(chain: LocalChain, upgrade: Sequence[Run], runs: Sequence[Run], steps: Sequence[Step]) -> bool:
    with chain.isolated():
        if not all(_send(chain, run) for run in upgrade):
            return False
        for run, step in zip(runs, steps, strict=True):
            for edit in step.setup:
                if edit.balance is not None:
                    chain.set_balance(edit.address, edit.balance)
                elif edit.code is not None:
                    chain.set_code(edit.address, edit.code)
                elif edit.slot is not None and edit.value is not None:
                    chain.set_storage(edit.address, edit.slot, edit.value)
            if _send(chain, run) != run.succeeded:
                return False
            if any(
                chain.storage(to_address(address), slot) != value
                for (address, slot), value in stored_changes(run).items()
                if not _is_keyed_by_the_puppets_code(run, slot)
            ):
                return False
    return True


def _is_keyed_by_the_puppets_code(run: Run, slot: int) -> bool:
    """On the chain the puppet has other code, with another hash."""
    world = run.stage.machine.world
    return world.head.hash(world.program(run.stage.cast.puppet).code) in run.stage.ledger.keys_of(slot)


def _send(chain: LocalChain, run: Run) -> bool:
    sender, recipient = envelope(run)
    if run.trace.clock.timestamp > run.before.clock.timestamp:
        chain.rpc.call("evm_setNextBlockTimestamp", run.trace.clock.timestamp)
    try:
        chain.send(to_address(recipient), run.tx.delivered, sender=to_address(sender), value=run.tx.value)
    except Reverted:
        return False
    return True
