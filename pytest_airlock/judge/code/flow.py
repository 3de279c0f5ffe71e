"""Where control can go. Whenever that is not certain, the answer errs towards "anywhere"."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import lru_cache

from pytest_airlock.judge.code.program import Instruction, Program
from pytest_airlock.judge.opcodes import FAILS, HALTS

_Stack = tuple[int | None, ...]
_POINTER_MASK = 0xFFFFFFFF
_NOWHERE = -1
_WHOLE_PROGRAM_VISITS = 200_000
_ERROR_PATH_VISITS = 150


def runnable(program: Program, names: Collection[str], *, quickly: bool = False) -> list[Instruction]:
    """The instructions with these names that could ever run to any effect. Data that only looks like them is left out."""
    found = [one for start in (0, *sorted(program.jumpdests)) for one in _straight_run(program, start, names)]
    if found and not quickly and (starts := _reachable_blocks(program, 0, _WHOLE_PROGRAM_VISITS)) is not None:
        reachable = {one.offset for start in starts for one in program.block(start)}
        found = [one for one in found if one.offset in reachable]
    return sorted(set(found))


@lru_cache(maxsize=1 << 16)
def leads_to_revert(program: Program, offset: int, taken: bool) -> bool:
    """Every path from this side of the conditional jump at `offset` ends in failure."""
    before = program.instruction(program.offsets[bisect_left(program.offsets, offset) - 1])
    if program.instruction(offset).opcode.name != "JUMPI" or (taken and before.opcode.name != "PUSH"):
        return False
    start = before.operand if taken else offset + 1
    if taken and start not in program.jumpdests:
        return True
    starts = _reachable_blocks(program, start, _ERROR_PATH_VISITS)
    return starts is not None and not any(program.block(one)[-1].opcode.name in HALTS - FAILS for one in starts)


def _straight_run(program: Program, start: int, names: Collection[str]) -> Iterator[Instruction]:
    """What runs from `start` without a taken jump. A block that runs into an invalid opcode undoes itself."""
    while True:
        block = program.block(start)
        if block[-1].opcode.name != "INVALID":
            yield from (one for one in block if one.opcode.name in names)
        start = block[-1].end
        if block[-1].opcode.name != "JUMPI" or start in program.jumpdests:
            return


def _reachable_blocks(program: Program, start: int, budget: int) -> set[int] | None:
    """Follows pushed constants through the stack. None if some jump's target is computed, or the budget runs out."""
    seen: set[tuple[int, _Stack]] = {(start, ())}
    pending = list(seen)
    while pending:
        start, stack = pending.pop()
        successors = _successors(program, start, list(stack))
        if successors is None or len(seen) > budget or len(stack) > 128:
            return None
        fresh = [successor for successor in successors if successor not in seen]
        seen.update(fresh)
        pending += fresh
    return {start for start, _ in seen}


def _successors(program: Program, start: int, stack: list[int | None]) -> list[tuple[int, _Stack]] | None:
    target: int | None = _NOWHERE
    for _, (name, takes, leaves, _), operand, _ in program.block(start):
        stack[:0] = [None] * (takes - len(stack))
        if name == "PUSH":
            stack.append(operand if operand in program.jumpdests or operand == _POINTER_MASK else None)
        elif name == "DUP":
            stack.append(stack[-takes])
        elif name == "SWAP":
            stack[-1], stack[-takes] = stack[-takes], stack[-1]
        elif name == "AND" and _POINTER_MASK in stack[-2:]:  # solc masks internal function pointers
            stack[-2:] = [stack[-2] if stack[-1] == _POINTER_MASK else stack[-1]]
        else:
            if name in ("JUMP", "JUMPI"):
                target = stack[-1]
            stack[len(stack) - takes :] = [None] * leaves
    if target is None:
        return None
    last = program.block(start)[-1]
    starts = [target] if target in program.jumpdests else []
    if last.opcode.name not in HALTS and last.opcode.name != "JUMP":
        starts.append(last.end)
    return [(one, tuple(stack)) for one in starts]
