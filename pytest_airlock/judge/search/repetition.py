"""State that builds up over many calls, such as a counter."""

from collections.abc import Iterator

from pytest_airlock.judge import standards
from pytest_airlock.judge.search.bits import loads_of, loads_used
from pytest_airlock.judge.search.inversion import Inversion
from pytest_airlock.judge.search.pursuit import retraced
from pytest_airlock.judge.shadow.evaluation import load_input
from pytest_airlock.judge.shadow.execution import execute, lasting
from pytest_airlock.judge.shadow.terms import Source, Term, Value, concrete, sources_of, walk
from pytest_airlock.judge.shadow.transaction import Preset, Site
from pytest_airlock.judge.shadow.world import Cell, State
from pytest_airlock.judge.stage.runs import Run, Txs

MOST_CALLS = 2**32 - 2**16
"""Just short of what overflows a 32-bit counter."""
_MOST_REAL_CALLS = 64
_CALLS_TO_OVERGROW = 200_000


def accumulated(reader: Run, condition: Value, wanted: bool, cell: Cell) -> Txs | None:
    """The reader's sequence, as if the call just before it had been made often enough to turn this branch."""
    step = reader.parent
    if step is None or cell not in step.changed:
        return None
    is_transfer = step.selector in (standards.TRANSFER, standards.TRANSFER_FROM)
    passes_on = step.effect.gains and step.effect.losses and not step.effect.supply_by and not step.effect.balances_by
    if (
        step.effect.moves_tokens
        and not is_transfer
        and (not passes_on or step.stage.cast.proxy in step.effect.balances)
    ):
        return None  # the books would no longer match what was deposited or minted
    if not any(term.op in ("ADD", "SUB") and term.sources & Source.STORAGE for term in walk(step.trace.state[cell])):
        return None
    if any(write.cell == cell and sources_of(write.key) & Source.STORAGE for write in step.trace.writes):
        return None  # the next call would write somewhere else
    read = reader.stage.machine.world.read
    for load, bits in loads_of(reader, condition):  # `bits`, since a counter may share its slot
        start = read(step.before.state, cell) & bits
        if load.args[2] == cell and (stride := (read(step.trace.state, cell) & bits) - start):
            if stride < 0 and _is_a_length(step, cell):
                return None  # the entries would outlive the list
            for needed in Inversion(reader.stage, is_settable=lambda _: False, load=load).truth(condition, wanted):
                calls = -((start - (needed.get(load_input(load), start) & bits)) // stride)
                if 0 < calls < MOST_CALLS:
                    return _repeated(reader, step, calls, cell, stride)
    return None


def passed_along(reader: Run, condition: Value, wanted: bool, cell: Cell) -> Txs | None:
    """Where one entry of a table becomes another plus a constant: as if that had gone through enough hands."""
    step = reader.parent
    written = step.trace.state.get(cell) if step and cell in step.other_changes else None
    if step is None or not isinstance(written, Term) or written.op != "ADD":
        return None
    sources = [one for one in written.args if isinstance(one, Term) and one.op == "load" and one.args[2] != cell]
    keys_of = step.stage.ledger.keys_of
    if len(sources) != 1 or not any(isinstance(one, int) for one in written.args):
        return None
    source, stride = sources[0].args[2], written.value - sources[0].value
    if stride <= 0 or not set(keys_of(source[1])) & set(keys_of(cell[1])):
        return None
    for load, _ in loads_of(reader, condition):
        for needed in Inversion(reader.stage, is_settable=lambda _: False, load=load).truth(condition, wanted):
            hops, rest = divmod(needed.get(load_input(load), 0) - written.value, stride)
            if load.args[2] == cell and 0 < hops < MOST_CALLS and not rest:
                reason = f"the next call has been passed through {hops} other accounts"
                preset = Preset(source, sources[0].value + hops * stride, reason, is_extrapolated=True)
                return (*step.txs[:-1], step.tx._replace(presets=(*step.tx.presets, preset)), reader.tx)
    return None


def spelled_out(reader: Run, cell: Cell) -> Iterator[Txs]:
    """Where each call mixes its argument into what is there, ever more calls, for the solver to choose all of them."""
    step = reader.parent
    written = step.trace.state.get(cell, 0) if step else 0
    if step and sources_of(written) & Source.DATA and sources_of(written) & Source.STORAGE and not step.effect.balances:
        for calls in (1, 2, 3, 5, 7, 15, 31):
            yield (*step.txs, *[step.tx._replace(presets=())] * calls, reader.tx)


def overgrown(reader: Run, loop: Site, cell: Cell) -> Iterator[Txs]:
    """If the call before made this loop longer, the sequence as if that call had been made very often."""
    step = reader.parent
    turns = [branch.taken for branch in reader.trace.branches if branch.site == loop]
    if step and reader.succeeded and len(set(turns)) > 1 and cell in step.other_changes:
        read = reader.stage.machine.world.read
        if read(step.trace.state, cell) == read(step.before.state, cell) + 1:
            yield _repeated(reader, step, _CALLS_TO_OVERGROW, cell, 1)


def _is_a_length(run: Run, cell: Cell) -> bool:
    return any(load.args[2] == cell for write in run.trace.writes for load, _ in loads_used(write.key))


def _repeated(reader: Run, step: Run, calls: int, cell: Cell, stride: int) -> Txs:
    reason = f"the next call has been made {calls} times already"
    presets = [
        Preset(one, concrete(value), reason, is_extrapolated=True)
        for one, value in _after(step, calls, cell, stride).items()
        if 0 <= concrete(value) <= standards.UNLIMITED
    ]
    return (*retraced(step, (*step.txs[:-1], step.tx._replace(presets=(*step.tx.presets, *presets)))), reader.tx)


def _after(step: Run, calls: int, cell: Cell, stride: int) -> State:
    """A few calls are really made. For more, whatever moves evenly is moved on together."""
    machine, books = step.stage.machine, step.observation.cells
    tx = step.tx._replace(presets=())
    states = [lasting(step.before.state)]
    clock = step.before.clock
    for _ in range(calls if calls <= _MOST_REAL_CALLS else 2):
        trace = execute(machine, tx, states[-1], clock, tracing=False)
        # Each caller, or each day, may count only once, and there is no end of either.
        if not trace.succeeded or step.waited:
            return {cell: machine.world.read(states[0], cell) + calls * stride}
        # Tokens that are sent on can be sent back.
        states.append({**states[-1], **{one: new for one, new in lasting(trace.state).items() if one not in books}})
    start, read = states[0], machine.world.read
    moved: State = {one: read(states[-1], one) for one in states[-1] if one[1] >= 0}
    if calls > _MOST_REAL_CALLS:
        for one in moved:
            first, second, third = (read(state, one) for state in states)
            if third - second == second - first and 0 <= first + calls * (second - first) <= standards.UNLIMITED:
                moved[one] = first + calls * (second - first)
    if moved.get(cell) == read(states[1], cell):
        moved[cell] = read(start, cell) + calls * stride
    return {one: value for one, value in moved.items() if value != read(start, one)}
