"""Ways to have one signature work twice."""

from collections.abc import Iterator
from itertools import islice, pairwise

from pytest_airlock.judge.code.functions import functions_of
from pytest_airlock.judge.search.calldata import arrays_of, assigned, moved_element, substituted, words_of
from pytest_airlock.judge.search.sequels import again
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.shadow.layout import LENGTH, POINTER, lay_out
from pytest_airlock.judge.shadow.terms import Input, Source, concrete, inputs_of, sources_of
from pytest_airlock.judge.shadow.transaction import NESTED_POSITIONS
from pytest_airlock.judge.stage.runs import Run, Txs

CURVE_ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141


def replays(run: Run) -> Iterator[Txs]:
    for way in (_altered, _recut, _unmarked, _elsewhere) if run.trace.signatures else ():
        yield from way(run)


def across_functions(first: Run, second: Run) -> Iterator[Txs]:
    """One function's signature, offered to another on the same terms. The signer has signed nothing before."""
    cast = first.stage.cast
    newcomer = {cast.victim: cast.spender, cast.spender: cast.victim}
    txs = substituted((first.tx, second.tx._replace(presets=())), newcomer)
    run = first.stage.run([tx.giving("signer", 0, cast.spender) for tx in txs])
    if run.parent and run.parent.trace.signatures and run.trace.signatures:
        used = concrete(run.parent.trace.signatures[0].digest)
        for solution in Solver(run, words_of(run.parent.txs)).equate(run.trace.signatures[0].digest, used)[:1]:
            yield assigned(run.stage, run.txs, solution)


def _altered(run: Run) -> Iterator[Txs]:
    """The same signature, with something changed that it does not cover."""
    for digest, _, (v, r, s), _ in run.trace.signatures[:1]:
        changes = Solver(run).equate(s, (CURVE_ORDER - concrete(s)) % CURVE_ORDER)[:1]
        fixed = {key for part in (digest, v, r, s) for key in inputs_of(part)}
        for offset, word in islice(lay_out(run.tx.types, run.tx.lengths).items(), 32):
            key, now = Input(run.position, "word", offset), int.from_bytes(run.tx.data[offset : offset + 32])
            if word.kind == LENGTH or (word.kind != POINTER and key not in fixed):
                changes.append({key: now + 1 if word.kind == LENGTH else now ^ 1})
            elif word.kind != POINTER and Solver(run).value(digest, {key: now ^ 1 << 255}) == concrete(digest):
                changes += [{key: now ^ 1 << 255}] * (key in inputs_of(digest))  # only part of the word is signed
        changes.append({Input(run.position, "caller"): run.stage.cast.spender})
        for key, now in list(inputs_of(digest).items())[:8]:  # another order in between may make room for the first
            if key.position == run.position and key.field == "word" and now not in run.stage.cast.invented:
                yield (
                    *assigned(run.stage, again(run), {key._replace(position=key.position + NESTED_POSITIONS): now ^ 1}),
                    again(run)[-1],
                )
        for change in changes:
            later = {key._replace(position=key.position + NESTED_POSITIONS): value for key, value in change.items()}
            yield assigned(run.stage, again(run), later)


def _recut(run: Run) -> Iterator[Txs]:
    """The same elements, with the boundary between two arrays moved. A packed encoding cannot tell."""
    for first, second in pairwise(arrays_of(run.tx)):
        yield (*run.txs[:-1], moved_element(run.stage, run.tx, second, first))


def _unmarked(run: Run) -> Iterator[Txs]:
    """With terms for which the write that marks it as used changes nothing."""
    for write in run.trace.writes[:8]:
        if write.cell in run.other_changes and sources_of(write.value) & Source.DATA:
            blank = run.stage.machine.world.read(run.before.state, write.cell)
            for solution in Solver(run).equate(write.value, blank)[:1]:
                yield again(run.stage.run(assigned(run.stage, run.txs, solution)))


def _elsewhere(run: Run) -> Iterator[Txs]:
    """To each other function that takes as many arguments."""
    functions = functions_of(run.stage.program)
    for selector, function in functions.items():
        if selector != run.selector and function.arguments.count(",") == run.tx.types.count(",") > 0:
            yield (*run.txs, run.tx._replace(data=selector + run.tx.data[4:], presets=()))
