"""Has anvil run what the shadow machine ran, from the same state, and compares what each changed."""

from collections.abc import Sequence
from typing import Any

from pytest_airlock.chain.chain import Chain
from pytest_airlock.chain.primitives import to_hex, word
from pytest_airlock.chain.rpc import Request, RpcError
from pytest_airlock.judge.shadow.machine import TRANSACTION_GAS
from pytest_airlock.judge.shadow.terms import concrete
from pytest_airlock.judge.shadow.world import CODE, ETHER, PUPPET_CODE, TRANSIENT, Cell
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.witness.puppet import puppet_code

_BLOCK_FIELDS = {
    "basefee": "baseFeePerGas",
    "coinbase": "feeRecipient",
    "prevrandao": "prevRandao",
    "gaslimit": "gasLimit",
}
_BEYOND_OVERRIDES = frozenset({"blockhash", "blobhash", "blobbasefee", "codehash"})


def is_auditable(run: Run) -> bool:
    """Whether one real transaction can stand for this run."""
    asks_too_much = any(name in _BEYOND_OVERRIDES for name, _ in run.trace.context_read)
    is_made_up = run.trace.forced or run.trace.cut_short or run.tx.continues
    return not (
        is_made_up
        or asks_too_much
        or (run.trace.context_read.get(("signer", 0)) is not None and "signed" not in run.notes)
    )


def envelope(run: Run) -> tuple[int, int]:
    """The transaction's sender and recipient. A puppet needs somebody to set it going."""
    tx, read = run.tx, run.stage.machine.world.read
    if tx.forwarder:
        return tx.forwarder, tx.to
    origin = dict(tx.given).get(("origin", None))
    if origin in (None, tx.caller) and read(run.before.state, (tx.caller, CODE)) != PUPPET_CODE:
        return tx.caller, tx.to
    return origin or run.stage.machine.bystander, tx.caller


def stored_changes(run: Run) -> dict[Cell, int]:
    return {cell: concrete(run.trace.state[cell]) for cell in sorted(run.changed) if 0 <= cell[1] < TRANSIENT}


def disagreements(chain: Chain, runs: Sequence[Run]) -> list[Run]:
    answers = chain.rpc.batch([_request(run) for run in runs])
    for answer in answers:
        if isinstance(answer, RpcError):
            raise answer
    return [run for run, answer in zip(runs, answers, strict=True) if _changes_in(answer) != stored_changes(run)]


def _request(run: Run) -> Request:
    world, trace = run.stage.machine.world, run.trace
    sender, recipient = envelope(run)
    overrides: dict[str, dict[str, Any]] = {}
    cells = [*trace.cells_read, *(write.cell for write in trace.writes), (run.tx.caller, CODE), (sender, ETHER)]
    for address, slot in cells:
        value, account = world.read(run.before.state, (address, slot)), overrides.setdefault(f"0x{address:040x}", {})
        if 0 <= slot < TRANSIENT:
            account.setdefault("stateDiff", {})[to_hex(word(slot))] = to_hex(word(value))
        elif slot == ETHER:
            account["balance"] = hex(max(value, run.tx.value) if address == sender else value)
        elif slot == CODE and (
            value != world.head.get((address, slot)) or (address == recipient and address != run.tx.to)
        ):
            is_puppet = value == PUPPET_CODE or address == run.tx.caller
            account["code"] = to_hex(puppet_code(run) if is_puppet else world.head.programs[value].code)

    block = {"time": hex(trace.clock.timestamp), "number": hex(trace.clock.number), "baseFeePerGas": "0x0"}
    gas = dict(run.tx.given).get(("gas", None), TRANSACTION_GAS)
    call = {
        "from": f"0x{sender:040x}",
        "to": f"0x{recipient:040x}",
        "data": to_hex(run.tx.delivered),
        "value": hex(run.tx.value),
        "gas": hex(gas),
    }
    for (name, _), value in trace.context_read.items():
        if name in _BLOCK_FIELDS:
            block[_BLOCK_FIELDS[name]] = {"coinbase": f"0x{value:040x}", "prevrandao": to_hex(word(value))}.get(
                name, hex(value)
            )
        elif name == "gasprice":
            call["gasPrice"] = hex(value)
            overrides[call["from"]]["balance"] = hex(int(overrides[call["from"]]["balance"], 16) + gas * value)
    options = {
        "tracer": "prestateTracer",
        "tracerConfig": {"diffMode": True},
        "stateOverrides": overrides,
        "blockOverrides": block,
    }
    return "debug_traceCall", [call, "latest", options]


def _changes_in(diff: dict[str, Any]) -> dict[Cell, int]:
    """A slot that became zero appears only on the side before."""
    changes = {}
    for side in ("pre", "post"):
        for address, account in diff[side].items():
            for slot, value in account.get("storage", {}).items():
                changes[int(address, 16), int(slot, 16)] = int(value, 16) if side == "post" else 0
    return changes
