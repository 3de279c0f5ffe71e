"""A sequence of runs as the steps of a finding."""

from collections.abc import Collection

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.naming import Names, shown_output
from pytest_airlock.judge.shadow.transaction import Site
from pytest_airlock.judge.shadow.world import CODE, ETHER, PUPPET_CODE, TRANSIENT, Cell
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Change, Edit, Step
from pytest_airlock.judge.witness.audit import envelope
from pytest_airlock.judge.witness.puppet import puppet_code

_GUARDS = {
    "hash": "a comparison with a hash whose secret we do not know",
    "foreign": "the answer of another contract",
    "codehash": "a comparison with another account's codehash",
    "gas spent": "a measurement of the gas that was spent",
    "jump": "a branch that the search could not take",
}
_CONTEXT = frozenset(
    {"timestamp", "number", "basefee", "gasprice", "coinbase", "prevrandao", "gaslimit", "blobbasefee"}
)


def steps_of(last: Run, prepared: Collection[Cell], names: Names) -> tuple[Step, ...]:
    """`prepared` are the cells that differ from the real chain before the first step."""
    runs = [*last.earlier, last]
    ledger = last.stage.ledger
    needed = {cell for run in runs for cell in (*run.trace.cells_read, *run.changed)}
    needed.update(
        cell
        for run in runs
        for change in changes_of(run)
        if change.view
        for cell in ledger.read(change.view, run.after).cells
    )
    opening = [
        _edit(
            last,
            cell,
            last.stage.machine.world.get(cell),
            "the accounts in this witness start with some tokens, an allowance and ETH",
        )
        for cell in sorted(needed & set(prepared))
        if cell[1] != CODE
    ]
    return tuple(_step(run, runs[-1], opening if run is runs[0] else [], names) for run in runs)


def changes_of(run: Run) -> tuple[Change, ...]:
    proxy, read = run.stage.cast.proxy, run.stage.machine.world.read
    changes = list(run.effect.changes(to_address(proxy)))
    for view, (before, after) in run.observation.views.items():
        name = {**standards.IDENTITY, standards.PAUSED: "paused", standards.HAS_ROLE: "hasRole"}.get(
            view[:4], view[:4].hex()
        )
        readable = view if len(after.output or b"") == 32 else b""
        changes.append(
            Change(
                f"{name}()",
                shown_output(before.output),
                shown_output(after.output),
                readable,
                to_address(proxy),
                after.word if readable else None,
            )
        )
    for cell in [*run.proxy_slots, *[(proxy, ETHER)] * ((proxy, ETHER) in run.changed)]:
        what = (
            "the proxy's ETH"
            if cell[1] == ETHER
            else f"the proxy's {standards.PROXY_SLOTS.get(cell[1], 'implementation')} slot"
        )
        before_word, after_word = (read(state, cell).to_bytes(32) for state in (run.before.state, run.trace.state))
        changes.append(Change(what, shown_output(before_word), shown_output(after_word)))
    return tuple(changes)


def forced_guard(last: Run) -> str | None:
    for run in (*last.earlier, last):
        for name, site in run.trace.forced:
            return f"{_GUARDS[name]}, at offset {site.offset:#x}"
        if "signed" not in run.notes:
            for signature in run.trace.signatures:
                return f"a signature by {to_address(signature.signer.value)}, whose key we do not hold"
    return None


def offsets_of(run: Run) -> tuple[int, ...]:
    """The way to the write or call that did the harm, or to the branch that refused."""
    trace = run.trace
    sites: list[Site] = [write.site for write in trace.writes if write.cell in run.observation.cells][-1:]
    for others in (trace.calls, trace.writes, trace.dependencies, trace.branches[-1:]):
        sites += [one.site for one in others]
    for site in sites:
        if site.program is run.stage.program:
            # The first return address is the dispatcher's.
            return (*(label.pushed_at for label in site.returns[1:]), site.offset)
    return ()


def _step(run: Run, last: Run, opening: list[Edit], names: Names) -> Step:
    tx, read, given = run.tx, run.stage.machine.world.read, dict(run.tx.given)
    sender, _ = envelope(run)
    edits = [*opening, *(_edit(run, *preset[:3]) for preset in tx.presets if preset.cell[1] < TRANSIENT)]
    for name, address in given:
        if name == "ether" and isinstance(address, int):
            edits.append(_edit(run, (address, ETHER), given[name, address], "ETH changes hands beforehand"))
    if tx.value > read(run.before.state, (sender, ETHER)) or (tx.value and sender != tx.caller):
        edits += [
            _edit(run, (one, ETHER), tx.value, "the caller has the ETH that they send")
            for one in dict.fromkeys((sender, tx.caller))
        ]
    # Where the puppet is only looked at, it has the code that it acts with later.
    acting = run if run.trace.dependencies or tx.caller == run.stage.cast.puppet else last
    for cell in dict.fromkeys([*run.trace.cells_read, (tx.caller, CODE)]):
        if cell[1] == CODE and read(run.before.state, cell) == PUPPET_CODE:
            edits.append(
                Edit("a contract that answers as the attack needs", to_address(cell[0]), code=puppet_code(acting))
            )

    context = {
        name: value
        for (name, _), value in run.trace.context_read.items()
        if name in _CONTEXT or (name == "gas" and (name, None) in given)
    }
    context |= {name: getattr(run.trace.clock, name) for name in ("timestamp", "number") if (name, None) in given}
    role = run.stage.cast.describe(tx.caller)
    if tx.forwarder:
        role = f"the trusted forwarder, for {role} ({to_address(tx.caller)})"
    for nested in tx.nested:
        name, arguments = names.function(nested.data).partition("(")[0], ", ".join(names.arguments(nested.data))
        role += f", with a callback that calls {name}({arguments})"
    return Step(
        caller=to_address(tx.forwarder or tx.caller),
        role=role,
        to=to_address(tx.to),
        data=tx.delivered,
        function=names.function(tx.data)
        if run.selector in run.stage.selectors or tx.to != run.stage.cast.proxy or run.selector in names
        else "fallback",
        arguments=names.arguments(tx.data),
        value=tx.value,
        origin=to_address(sender) if sender not in (tx.caller, tx.forwarder) else None,
        context=context,
        setup=tuple(edits),
        reverts=not run.succeeded,
        changes=changes_of(run),
    )


def _edit(run: Run, cell: Cell, value: int, reason: str) -> Edit:
    address = to_address(cell[0])
    return (
        Edit(reason, address, balance=value) if cell[1] == ETHER else Edit(reason, address, slot=cell[1], value=value)
    )
