"""An ERC-2771 forwarder is searched on its own. One that speaks only for who called or signed is a way to call."""

from dataclasses import replace

from pytest_airlock.judge.code.flow import runnable
from pytest_airlock.judge.harm.authority import inputs_in, standing_of
from pytest_airlock.judge.search.explorer import Explorer
from pytest_airlock.judge.search.leftovers import Leftovers
from pytest_airlock.judge.shadow.terms import concrete
from pytest_airlock.judge.shadow.transaction import Outcall
from pytest_airlock.judge.stage.runs import Run, Stage

_RUNS_OTHER_CODE = ("DELEGATECALL", "CALLCODE", "SELFDESTRUCT")
_ADDRESS_BYTES = 20


def is_faithful_forwarder(token: Stage, address: int) -> bool:
    program = token.machine.world.program(address)
    if not token.ledger.trusts(address) or not program.code or runnable(program, _RUNS_OTHER_CODE):
        return False

    machine = replace(token.machine, proxy=address, implementation=address, plumbing=frozenset())
    stage = Stage(machine, replace(token.cast, proxy=address, named=[]), token.pointer)
    stage.ledger.is_token = False
    verdicts: set[bool] = set()

    def inspect(run: Run) -> None:
        calls = [one for one in run.trace.calls if one.kind == "CALL" and one.data.data and run.succeeded]
        verdicts.update(_speaks_for_a_principal(run, call) for call in calls)

    explorer = Explorer(stage, inspect)
    leftovers = Leftovers(explorer)
    while False not in verdicts and (explorer.agenda.step() or leftovers.advance()):
        pass
    return verdicts == {True}


def _speaks_for_a_principal(run: Run, call: Outcall) -> bool:
    """The data ends in the caller, or in a signer who signed this target and this data, and only for this once."""
    data = call.data
    sender = int.from_bytes(data.data[-_ADDRESS_BYTES:])
    if len(data.data) < _ADDRESS_BYTES or sender not in standing_of(run).principals:
        return False
    if sender == run.tx.caller or sender == run.stage.cast.puppet:
        return True
    digests = [one.digest for one in run.trace.signatures if one.signer.value == sender]
    spent = {concrete(one.digest) for earlier in run.earlier if earlier.trace.calls for one in earlier.trace.signatures}
    chosen = inputs_in([call.target, *data.words(0, len(data.data) - _ADDRESS_BYTES)])
    is_signed = {key for key in chosen if key.field == "word"} <= inputs_in(digests).keys()
    return is_signed and spent.isdisjoint(map(concrete, digests))
