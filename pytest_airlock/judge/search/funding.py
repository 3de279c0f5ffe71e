"""Sets what a view returns by editing storage, for prerequisites that anybody could meet, such as buying tokens."""

from collections.abc import Callable, Iterator

from pytest_airlock.judge import standards
from pytest_airlock.judge.search.inversion import Inversion
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.shadow.execution import execute, lasting
from pytest_airlock.judge.shadow.terms import Value, concrete
from pytest_airlock.judge.shadow.transaction import Preset, Tx
from pytest_airlock.judge.shadow.world import Cell, State
from pytest_airlock.judge.stage.ledger import Moment
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_MOST_DONORS = 8


def set_view(stage: Stage, state: State, view: bytes, value: int) -> State | None:
    """The cells to change so that `view` returns `value`."""
    machine = stage.machine
    state = {cell: concrete(word) for cell, word in state.items()}
    output = execute(machine, Tx(stage.cast.stranger, stage.cast.proxy, view), state, machine.start).output.load(0)
    for proposal in Inversion(stage, is_settable=lambda cell: True).bits(output, value):
        edits: State = {key.which: word for key, word in proposal.items()}  # type: ignore[misc]
        if stage.ledger.read(view, Moment(state | edits, machine.start)).word == value:
            return edits
    return None


def cell_values(run: Run, condition: Value, wanted: bool, is_settable: Callable[[Cell], bool]) -> Iterator[State]:
    """Storage under which `condition` would go the wanted way."""
    for proposal in Inversion(run.stage, is_settable=is_settable).truth(condition, wanted):
        if proposal and bool(Solver(run).value(condition, proposal)) == wanted:
            yield {key.which: word for key, word in proposal.items()}  # type: ignore[misc]


def funded_for(run: Run, txs: Txs, condition: Value, wanted: bool) -> Iterator[Txs]:
    """`txs`, starting from a balance that sends this branch the wanted way."""
    stage, ledger = run.stage, run.stage.ledger
    for account in (run.tx.caller, *standards.arguments(run.tx.data[:68])):
        if account <= standards.ADDRESS_MASK and ledger.is_token:
            ledger.balance(account)  # so that its cell is known
    tried = set()
    for cells in cell_values(run, condition, wanted, ledger.balance_cells.__contains__):
        account = ledger.balance_cells[next(iter(cells))]
        if account not in tried:
            amount = ledger.balance(account, Moment(_presets(txs) | cells, stage.machine.start))
            if found := with_balance(stage, txs, account, amount):
                tried.add(account)
                yield found


def with_balance(stage: Stage, txs: Txs, account: int, amount: int) -> Txs | None:
    """The tokens come from other holders, so nobody can have more than exist."""
    ledger, cast, state = stage.ledger, stage.cast, _presets(txs)

    def held(one: int) -> int:
        return ledger.balance(one, Moment(state, stage.machine.start))

    def give(one: int, balance: int) -> bool:
        edits = set_view(stage, state, standards.call(standards.BALANCE_OF, one), balance)
        state.update(edits or {})
        return edits is not None

    donors = [one for one in cast.real_holders[:_MOST_DONORS] if one != account]
    others = dict.fromkeys([*cast.watched, *donors, *(ledger.balance_cells.get(cell, account) for cell in state)])
    missing = amount - ledger.supply() + sum(held(one) for one in others if one != account)
    if (
        not account
        or missing > sum(map(held, donors))
        or not (_traded(stage, state, account, amount) or give(account, amount))
    ):
        return None
    for donor in donors:
        if missing > 0:
            taken = min(missing, held(donor))
            missing -= taken * give(donor, held(donor) - taken)
    reason = "tokens change hands beforehand"
    kept = {preset.cell: preset for preset in txs[0].presets}
    presets = {cell: Preset(cell, value, reason) for cell, value in state.items() if isinstance(value, int)}
    presets.update({cell: preset for cell, preset in kept.items() if preset.value == state[cell]})
    return (txs[0]._replace(presets=tuple(presets.values())), *txs[1:])


def _traded(stage: Stage, state: State, account: int, amount: int) -> bool:
    """By a real transfer with a stand-in for the other holders, so that whatever follows a balance follows this one."""
    cast, start = stage.cast, stage.machine.start
    missing = amount - stage.ledger.balance(account, Moment(state, start))
    source, recipient = (cast.market, account) if missing > 0 else (account, cast.market)
    stock = set_view(stage, state, standards.call(standards.BALANCE_OF, cast.market), max(missing, 0)) or {}
    tx = Tx(source, cast.proxy, standards.call(standards.TRANSFER, recipient, abs(missing)), continues=True)
    after = lasting(execute(stage.machine, tx, state | stock, start, tracing=False).state)
    if source == cast.proxy or stage.ledger.balance(account, Moment(after, start)) != amount:
        return False
    state.update({cell: concrete(word) for cell, word in after.items() if cell not in stock})
    return True


def _presets(txs: Txs) -> State:
    return {preset.cell: preset.value for preset in txs[0].presets}
