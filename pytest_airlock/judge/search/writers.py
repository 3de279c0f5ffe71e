"""The transactions known to write each piece of storage, and how to put one before a transaction that reads it."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pytest_airlock.judge import standards
from pytest_airlock.judge.search.bits import bits_written, loads_used
from pytest_airlock.judge.search.calldata import assigned, content_of, substituted
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.shadow.evaluation import Assignment
from pytest_airlock.judge.shadow.layout import LENGTH, lay_out
from pytest_airlock.judge.shadow.terms import Input, Source, Term, Value, concrete, inputs_of, sources_of, walk
from pytest_airlock.judge.shadow.transaction import NESTED_POSITIONS, Access, Site, Tx
from pytest_airlock.judge.shadow.world import TRANSIENT, Cell
from pytest_airlock.judge.stage.runs import Run, Txs

LONGEST_SEQUENCE = 10
_CHOICE = Source.DATA | Source.VALUE | Source.CONTEXT
_VALUES_PER_WRITE = 8
_WRITES_PER_INSTRUCTION = 64
_FARTHEST_ELEMENT = 2**32

Pins = frozenset[Input]


class Writer(NamedTuple):
    run: Run
    write: Access
    keeps_books: bool
    """It writes a balance, an allowance or the supply."""
    bits: int
    builds_on: bool
    """What it writes rests on storage that it read."""
    is_repeated: bool
    """The same instruction wrote the same cell earlier in the run."""
    choice: Hashable
    """A branch that its sender chose and that no writer took before. It may have left other state with this."""


class Writers:
    def __init__(self) -> None:
        self.all: list[Writer] = []
        self._choices: set[tuple[bytes, int, bool]] = set()
        self._kinds: set[Hashable] = set()
        self._values: dict[Hashable, set[int | None]] = {}

    def learn(self, run: Run, standing: Hashable) -> list[Writer]:
        """Add the writes of this run that are of a new kind."""
        fresh, choice = [], self._new_choice(run)
        counts = Counter((write.site, write.cell) for write in run.trace.writes)
        seen = Counter[Site]()
        for write in run.trace.writes:
            seen[write.site] += 1
            if seen[write.site] > _WRITES_PER_INSTRUCTION:
                continue
            is_transient = write.cell[1] >= TRANSIENT
            if write.cell not in run.changed or (
                concrete(write.value) ^ concrete(run.trace.state[write.cell])
            ) & bits_written(write):
                continue
            keeps_books = write.cell in run.observation.cells
            bits = bits_written(write)
            is_chosen = keeps_books or is_transient or sources_of(write.value) & Source.ANY_CHOICE
            value = None if is_chosen else concrete(write.value) & bits
            kind = (write.site.program, write.site.offset, sources_of(write.key), value)
            if run.forced_jumps and kind in self._kinds:
                continue  # real calls already write this, with no jump forced
            if not run.forced_jumps:
                self._kinds.add(kind)
            builds_on = bool(loads_used(write.value, bits))
            is_repeated = not keeps_books and counts[write.site, write.cell] > 1
            values = self._values.setdefault(
                (write.site, standing, keeps_books, is_repeated, builds_on, None if keeps_books else choice), set()
            )
            if value not in values and len(values) < _VALUES_PER_WRITE:
                values.add(value)
                run.stage.ledger.rehash(write.key)
                fresh.append(
                    Writer(run, write, keeps_books, bits, builds_on, is_repeated, None if keeps_books else choice)
                )
        self.all += fresh
        return fresh

    def _new_choice(self, run: Run) -> Hashable:
        chosen = (
            one
            for one in run.trace.branches
            if sources_of(one.condition) & _CHOICE and not sources_of(one.condition) & Source.STORAGE
        )
        edges = {(run.selector, site.offset, taken) for site, taken, _ in chosen} if run.other_changes else set()
        is_first = not any(selector == run.selector for selector, *_ in self._choices)
        fresh = sorted(edges - self._choices)
        self._choices |= edges
        return fresh[0] if fresh and not is_first and not run.forced_jumps else None


def may_meet(writer: Writer, load: Term, bits: int) -> bool:
    """A quick test: false only if no choice of inputs makes the write and the load share a cell."""
    write, (key, _, cell) = writer.write, load.args
    if write.cell == cell or not bits & writer.bits:
        return bool(bits & writer.bits)
    keys_of = writer.run.stage.ledger.keys_of
    return _could_name(write.key, cell[1], keys_of(cell[1] % TRANSIENT)) or _could_name(
        key, write.cell[1], keys_of(write.cell[1] % TRANSIENT)
    )


def _could_name(key: Value, slot: int, hashed: list[int]) -> bool:
    """`hashed` is what went into `slot`. Whatever is constant in `key` has to be among it."""
    if not isinstance(key, Term) or not _can_reach(key, slot % TRANSIENT):
        return False
    return not key.sources & Source.HASH or (bool(hashed) and _constants_in(key).issubset(hashed))


@lru_cache(maxsize=4096)
def _constants_in(key: Term) -> frozenset[int]:
    hashes = [
        term for term in walk(key, into_keys=False, into_storage=False) if term.op == "hash" and term.args[2] == 64
    ]
    return frozenset(
        concrete(word) for term in hashes for word in term.args[3:] if not sources_of(word) & Source.CHOSEN
    )


def preceded(run: Run, txs: Txs, pins: Pins, load: Term, writer: Writer) -> Iterator[tuple[Txs, Pins]]:
    """`txs` with the writer's sequence put just before `run`, the two agreeing on the cell that `load` reads."""
    at = len(run.txs) - 1
    while at and txs[at].continues and load.args[2][1] < TRANSIENT:
        at -= 1  # a transaction in between would clear the transient storage
    for written, read in _meetings(writer, load, run, pins):
        reader = assigned(run.stage, txs, read)
        added = _retargeted(writer.run, writer.write, written)
        if sources_of(writer.write.key) & Source.STORAGE and writer.run.effect.balances:
            added = (*added[:-1], _with_another_amount(run, added[-1], reader[:at]))
        added = (*(tx for tx in added[:-1] if tx not in reader[:at]), added[-1])
        # Presets are whole values, worked out from the starting state, so two sets of them cannot be combined.
        opening, has_own = added[0].presets, any(tx.presets for tx in reader)
        is_built_up = any(preset.is_extrapolated for tx in added for preset in tx.presets)
        if len(added) + len(reader) <= LONGEST_SEQUENCE and not (is_built_up and (at or has_own)):
            if load.args[2][1] >= TRANSIENT:
                reader = (*reader[:at], reader[at]._replace(continues=True), *reader[at + 1 :])
            if any(preset.is_extrapolated for preset in reader[at].presets):
                return
            opening = reader[0].presets if has_own else opening
            added, reader = ((part[0]._replace(presets=()), *part[1:]) for part in (added, reader))
            joined = [*reader[:at], *added, *reader[at:]]
            joined[0] = joined[0]._replace(presets=opening)
            shift = len(added) * NESTED_POSITIONS
            moved = {
                key._replace(position=key.position + shift * (key.position >= at * NESTED_POSITIONS)) for key in pins
            }
            yield tuple(joined), frozenset(moved)
            return


def _with_another_amount(run: Run, tx: Tx, earlier: Txs) -> Tx:
    """Entries of a list that all hold the same amount would hide any mix-up between them."""
    usual, repeats = run.stage.cast.amount, sum(one.data[:4] == tx.data[:4] for one in earlier)
    amounts = (word for word in standards.arguments(tx.data) if usual <= word < 2 * usual)
    return substituted([tx], {word: word // (repeats + 1) for word in amounts})[0]


def aimed_at(run: Run, write: Access, cell: Cell) -> Iterator[Txs]:
    """The run's sequence, changed so that this write goes to another cell."""
    if write.cell != cell and _could_name(write.key, cell[1], run.stage.ledger.keys_of(cell[1])):
        for found in Solver(run).equate(write.key, cell[1])[:1]:
            yield _retargeted(run, write, found)


def _meetings(writer: Writer, load: Term, reader: Run | None, pins: Pins) -> Iterator[tuple[Assignment, Assignment]]:
    """Changes to the writer's inputs and to the reader's, one of them empty, after which both use one cell."""
    key, _, cell = load.args
    write = writer.write
    if write.cell == cell:
        yield {}, {}
    elif write.cell[0] == cell[0] and (write.cell[1] >= TRANSIENT) == (cell[1] >= TRANSIENT):
        if _can_reach(write.key, concrete(key)):
            yield from ((found, {}) for found in Solver(writer.run).equate(write.key, concrete(key)))
            yield from ((found, {}) for found in _spelled_alike(writer.run, write.key, concrete(key)))
        if reader and _can_reach(key, concrete(write.key)):
            yield from (({}, found) for found in Solver(reader, pins).equate(key, concrete(write.key)))


def _spelled_alike(run: Run, key: Value, slot: int) -> Iterator[Assignment]:
    """Part of what is hashed into a key may be text, of another length than the writer's."""
    wanted = run.stage.machine.world.head.preimages.get(slot, b"")
    if not isinstance(key, Term) or key.op != "hash" or not wanted:
        return
    hashed, layout = key.args[0].which, lay_out(run.tx.types, run.tx.lengths)
    if len(hashed) == len(wanted):
        for index, word in enumerate(key.args[3:]):
            yield from _spelled_alike(run, word, int.from_bytes(wanted[32 * index :][:32]))
        return
    for offset, word in layout.items():
        if word.kind == LENGTH and not word.is_array and word.value:
            head, found, tail = hashed.partition(content_of(run.tx, word.path))
            text = wanted[len(head) : len(wanted) - len(tail)]
            if found and 0 < len(text) <= 32 and head + text + tail == wanted:
                content = int.from_bytes(text.ljust(32, b"\0"))
                yield {
                    Input(run.position, "word", offset + 32): content,
                    Input(run.position, "word", offset): len(text),
                }


def _can_reach(key: Value, slot: int) -> bool:
    """An array's index could name any slot at all, if the array were that long."""
    if not isinstance(key, Term) or not key.sources & Source.CHOSEN:
        return False
    return key.op != "ADD" or bool(key.sources & Source.HASH) or abs(key.value - slot) < _FARTHEST_ELEMENT


def _retargeted(run: Run, write: Access, assignment: Assignment) -> Txs:
    """An account or an id that changes in the last transaction changes in those that prepared for it too."""
    present = inputs_of(write.key)
    swaps = {present[key]: value for key, value in assignment.items() if present.get(key, 0) > 2**64}
    cast = run.stage.cast
    displaced = {new: old for old, new in swaps.items() if new in cast.invented and old in cast.invented}
    if displaced.get(run.tx.caller) in (cast.recipient, cast.stranger):  # who have nothing to send
        displaced[run.tx.caller] = cast.holder if run.tx.caller != cast.holder else cast.spender
    swaps = displaced | swaps
    return assigned(run.stage, substituted(run.txs, swaps), assignment)
