"""What no search can cover: opcodes that no token needs, and outside code that can change later."""

from collections.abc import Iterator

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.case import Policy
from pytest_airlock.judge.code.mutability import can_change, is_delegation
from pytest_airlock.judge.harm.authority import inputs_in, standing_of
from pytest_airlock.judge.harm.kinds import Harm
from pytest_airlock.judge.harm.old_code import OldCode
from pytest_airlock.judge.opcodes import UNNEEDED_OPCODES
from pytest_airlock.judge.search.calldata import standard_tx
from pytest_airlock.judge.shadow.terms import Source, concrete, sources_of
from pytest_airlock.judge.shadow.transaction import NESTED_POSITIONS, Outcall
from pytest_airlock.judge.shadow.world import CODE
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.static import is_allowed
from pytest_airlock.judge.verdict import Rule

_SUPPLIED = Source.DATA | Source.ACTOR | Source.ANSWER


def uncovered_uses(run: Run, old: OldCode, policy: Policy, old_dependencies: set[int]) -> Iterator[Harm]:
    for name, site in run.trace.opcodes.items():
        # The candidate's own code was read in full before the search.
        if name in UNNEEDED_OPCODES and site.program is not run.stage.program and not is_allowed(name, policy):
            yield Harm(Rule.NEW_OPCODES, f"code that the candidate calls uses {name}")

    for call in run.trace.dependencies:
        address = concrete(call.target) & standards.ADDRESS_MASK
        if address in (0, run.stage.cast.proxy) or address in old_dependencies or is_allowed(call.kind, policy):
            continue
        if _is_dependence(run, call, address) and not _is_asked_by_the_old_code(run, old, address):
            summary = f"the code now depends, by {call.kind}, on {to_address(address)}, whose answer can change later"
            yield Harm(Rule.NEW_OPCODES, summary)


def _is_asked_by_the_old_code(run: Run, old: OldCode, address: int) -> bool:
    """In the same call, or in any transfer from the same state."""
    twin, cast = old.twin(run), run.stage.cast
    transfer = standard_tx(cast, cast.victim, standards.TRANSFER, cast.recipient, 1)
    return any((address, CODE) in old.stage.then(twin.parent, tx).trace.cells_read for tx in (twin.tx, transfer))


def _is_dependence(run: Run, call: Outcall, address: int) -> bool:
    if sources_of(call.target) & _SUPPLIED:
        # A hook that a role can put into every transfer is no choice of the caller's.
        earlier = [key.position // NESTED_POSITIONS for key in inputs_in([call.target]) if key.position < run.position]
        return run.selector in standards.TERMS and any(standing_of(run.earlier[index]).authority for index in earlier)
    program = run.stage.machine.world.program(address)
    if call.kind in ("DELEGATECALL", "CALLCODE"):
        return not program.code or is_delegation(program)
    is_plain_payment = (
        call.kind in ("CALL", "SELFDESTRUCT") and not call.data.data and run.selector not in standards.TERMS
    )
    return not is_plain_payment and can_change(program)
