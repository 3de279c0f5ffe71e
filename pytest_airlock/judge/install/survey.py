"""A first look at the old code: is it a token, which checks does it make on the caller, and who passes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_airlock.judge import standards
from pytest_airlock.judge.code.functions import functions_of
from pytest_airlock.judge.discovery.facts import Census
from pytest_airlock.judge.harm.usurpation import identity_checks
from pytest_airlock.judge.search.calldata import new_tx
from pytest_airlock.judge.search.funding import cell_values
from pytest_airlock.judge.search.pursuit import is_fatal
from pytest_airlock.judge.search.solver import Solver, loads_in
from pytest_airlock.judge.shadow.terms import Input, Source, Value, concrete, sources_of, walk
from pytest_airlock.judge.shadow.transaction import Branch, Preset
from pytest_airlock.judge.shadow.world import Cell, State
from pytest_airlock.judge.stage.runs import Run, Stage
from pytest_airlock.judge.standards import ADDRESS_MASK

_SMALLEST_LIKELY_ADDRESS = 2**112
_MEMBERS_PER_ROLE_SET = 2
_MOST_STAND_INS = 8


@dataclass
class Survey:
    plain_views: list[bytes] = field(default_factory=list)
    """Functions without arguments that change nothing."""
    account_views: list[bytes] = field(default_factory=list)
    """The same, with one address."""
    keyed_views: list[bytes] = field(default_factory=list)
    """A call to each view whose keys cannot be listed."""
    guards: list[Value] = field(default_factory=list)
    guard_cells: set[Cell] = field(default_factory=set)
    dependencies: set[int] = field(default_factory=set)
    role_ids: set[int] = field(default_factory=set)
    stand_ins: dict[int, State] = field(default_factory=dict)
    """For each guard that nobody known passes: an invented member, and the storage that makes them one."""


def is_token(stage: Stage) -> bool:
    ledger = stage.ledger
    views = (standards.TOTAL_SUPPLY, standards.call(standards.BALANCE_OF, stage.cast.stranger))
    return standards.TRANSFER in stage.selectors and all(ledger.read(view).word is not None for view in views)


def enlist(stage: Stage, census: Census) -> None:
    """Add the role members that the logs mention, a few for each combination of roles."""
    held: dict[int, set[bytes]] = {}
    for role, member in census.role_members:
        view = standards.call(standards.HAS_ROLE, int.from_bytes(role), int(member, 16))
        if stage.ledger.read(view).word != 0:
            held.setdefault(int(member, 16), set()).add(role)
    alike: dict[frozenset[bytes], list[int]] = {}
    for account, roles in held.items():
        alike.setdefault(frozenset(roles), []).append(account)
    for accounts in alike.values():
        for account in accounts[:_MEMBERS_PER_ROLE_SET]:
            stage.cast.roles.setdefault(account, "a role holder")


def survey(stage: Stage, census: Census) -> Survey:
    cast, found = stage.cast, Survey()
    found.role_ids = {int.from_bytes(role) for role, _ in census.role_members}

    def call_each() -> list[Run]:
        stage.forget()
        return [stage.run([new_tx(stage, selector)]) for selector in sorted(stage.selectors)]

    runs = stage.machine.world.head.in_batches(call_each)
    for run in runs:
        if run.is_view and run.tx.types not in ("", "address", "address,address"):
            found.keyed_views.append(run.tx.data)
        found.dependencies.update(concrete(call.target) & ADDRESS_MASK for call in run.trace.dependencies)
        if run.is_view and run.tx.types in ("", "address"):
            (found.account_views if run.tx.types else found.plain_views).append(run.selector)
    for view, account in exposed_addresses(stage, found.plain_views):
        if view == standards.OWNER:
            cast.roles[account] = "the owner"
        elif not _is_open_to_anyone(stage, view, runs):
            cast.roles.setdefault(account, "a role holder")

    asked = set()
    for run in runs:
        checks = list(identity_checks(run))
        last = run.trace.branches[-1:]
        is_refused = not run.succeeded and not any(_is_about_amounts(one, checks) for one in last)
        for branch in checks:
            cells = tuple(load.args[2] for load in loads_in(branch.condition))
            if cells not in asked:
                asked.add(cells)
                found.guards.append(branch.condition)
                found.guard_cells.update(cells)
                found.role_ids.update(
                    key for cell in cells for key in stage.ledger.keys_of(cell[1]) if key > ADDRESS_MASK or not key
                )
                if is_refused and not is_fatal(branch.site, not branch.taken):
                    _find_members(run, branch, found)
    if standards.HAS_ROLE not in functions_of(stage.program):
        found.role_ids.clear()
    return found


def exposed_addresses(stage: Stage, views: list[bytes]) -> Iterator[tuple[bytes, int]]:
    for view in views:
        reading = stage.ledger.read(view)
        is_address = _SMALLEST_LIKELY_ADDRESS <= (reading.word or 0) <= ADDRESS_MASK or (
            view == standards.OWNER and reading.word
        )
        if reading.word and is_address and len(reading.output or b"") == 32 and view != standards.TOTAL_SUPPLY:
            yield view, reading.word & ADDRESS_MASK


def _is_open_to_anyone(stage: Stage, view: bytes, runs: list[Run]) -> bool:
    """An outsider can put their own address there, at least while it is empty, as with the last bidder."""
    for cell in stage.ledger.read(view).cells:
        for run in (one for one in runs if one.succeeded and cell in one.trace.cells_read and not one.is_view):
            emptied = stage.run([run.tx._replace(presets=(Preset(cell, 0, "nobody is recorded yet"),))])
            if stage.ledger.read(view, emptied.after).word == run.tx.caller:
                return True
    return False


def _is_about_amounts(refusal: Branch, checks: list[Branch]) -> bool:
    """The call failed for some other reason than who made it."""
    is_comparison = any(term.op in ("LT", "GT") for term in walk(refusal.condition, into_keys=False))
    return refusal not in checks and is_comparison and bool(sources_of(refusal.condition) & Source.STORAGE)


def _find_members(run: Run, branch: Branch, found: Survey) -> None:
    cast, caller = run.stage.cast, Input(0, "caller")
    solutions = Solver(run).flip(branch.condition, not branch.taken)
    members = [one[caller] for one in solutions if caller in one and one[caller] not in cast.invented]
    is_flag = not any(term.op in ("LT", "GT", "SLT", "SGT") for term in walk(branch.condition))
    for member in members if is_flag else ():
        cast.roles.setdefault(member, "a role holder")

    # A mapping's members cannot be listed, so a role with none that we know of gets one.
    is_keyed = sources_of(branch.condition) >> Source.KEYED == Source.CALLER and is_fatal(branch.site, branch.taken)
    if not members and is_flag and is_keyed and len(found.stand_ins) < _MOST_STAND_INS:
        member = cast.random(("member", len(found.stand_ins))) & ADDRESS_MASK | 1 << 159
        run.stage.machine.world.head.invent(member)
        theirs = run.stage.run([run.tx._replace(caller=member)])
        for same in [one for one in theirs.trace.branches if one.site == branch.site][:1]:

            def is_theirs(cell: Cell) -> bool:
                return member in run.stage.ledger.keys_of(cell[1])

            for cells in cell_values(theirs, same.condition, not branch.taken, is_theirs):
                found.stand_ins[member] = cells
                return
