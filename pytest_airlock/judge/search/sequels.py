"""What is sent after a transaction, or in the middle of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from pytest_airlock.chain.abi import argument_types
from pytest_airlock.judge import standards
from pytest_airlock.judge.code.functions import functions_of
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.search.bits import loads_used
from pytest_airlock.judge.search.calldata import (
    DAY,
    arrays_of,
    assigned,
    completed,
    content_of,
    doubled,
    embedding,
    new_tx,
    resized,
    standard_tx,
    substituted,
)
from pytest_airlock.judge.shadow.execution import LOOP_LIMIT
from pytest_airlock.judge.shadow.layout import CONTENT, LENGTH, lay_out
from pytest_airlock.judge.shadow.terms import Source, concrete, inputs_of, sources_of, walk
from pytest_airlock.judge.shadow.transaction import Site, Tx
from pytest_airlock.judge.shadow.world import ETHER, PUPPET_CODE
from pytest_airlock.judge.stage.runs import Run, Txs

_LONGEST_STREAK = 32
_MOST_SECOND_THOUGHTS = 4
_LONGEST_ROUND = 3
_LOOP_GAS = 8_000_000
_ENCODINGS = (
    "address,address,uint256,uint256,uint256,uint256",
    "uint256,address,address,uint256",
    "address,uint256,address,uint256",
    "address[],uint256[]",
    "bytes",
    "address,bytes",
    "address,uint256,bytes",
    "address,address,uint256,bytes",
)


def again(run: Run) -> Txs:
    return (*run.txs, run.tx._replace(presets=()))


def at_a_limit(run: Run, at_the_limit: Txs) -> Iterator[Txs]:
    """A role uses the limit up before this call. A call that repeats an amount is made four times, by halves."""
    if standing_of(run).authority:
        yield (*at_the_limit, run.tx._replace(presets=()))
    for usual, most in zip(standards.arguments(run.tx.data), standards.arguments(at_the_limit[-1].data), strict=False):
        if usual != most and run.parent and usual in standards.arguments(run.parent.tx.data):
            halved = substituted(run.txs, {usual: most // 2})
            yield (*halved, *[halved[-1]._replace(presets=())] * 2)


def by_a_rival(run: Run) -> Iterator[Txs]:
    """Somebody else makes the same call, for their own benefit."""
    cast = run.stage.cast
    if run.selector not in standards.TERMS and run.other_changes and run.tx.caller in cast.invented:
        yield (*run.txs, *substituted([run.tx._replace(presets=())], dict.fromkeys(cast.invented, cast.spender)))


def after_a_mint(setting: Run, mint: Run) -> Iterator[Txs]:
    """A holder sets something, is minted to, and sends all that they have."""
    stage, holder = setting.stage, setting.tx.caller
    minted = stage.run((*setting.txs, *substituted(mint.txs, dict.fromkeys(mint.effect.gains, holder))))
    if minted.succeeded:
        held = stage.ledger.balance(holder, minted.after)
        yield (*minted.txs, standard_tx(stage.cast, holder, standards.TRANSFER, stage.cast.recipient, held))


def in_a_ring(run: Run) -> Iterator[Txs]:
    """Where a call stores one account under another: accounts that point at each other in turn, and a transfer."""
    cast, ledger = run.stage.cast, run.stage.ledger
    links = [
        (key, concrete(write.value) & standards.ADDRESS_MASK)
        for write in run.trace.writes[:8]
        for key in ledger.keys_of(write.cell[1])[:1]
    ]
    for link in [one for one in links if len(cast.invented.keys() & one) == 2 and run.tx.caller in one][:1]:
        (named,) = set(link) - {run.tx.caller}
        for size in (2, 3, 4):
            ring = [cast.holder, cast.victim, cast.spender, cast.stranger][:size]
            turns = (
                substituted(run.txs, {run.tx.caller: one, named: other}) for one, other in pairwise([*ring, ring[0]])
            )
            yield (*chain(*turns), standard_tx(cast, ring[0], standards.TRANSFER, cast.recipient, cast.amount))


def aftermath(run: Run) -> Iterator[Txs]:
    """The same call again, and with too little allowance, and then holders spending all that they have."""
    yield (*run.txs, *[run.tx._replace(presets=())] * (len(run.txs) if run.effect.gains else 1))
    if run.effect.moves_tokens and run.other_changes:  # in case it is the calldata that was marked as used
        yield (*run.txs, run.tx._replace(presets=(), data=run.tx.data + bytes(1)))
    yield from _second_thoughts(run)

    cast, ledger = run.stage.cast, run.stage.ledger
    for (owner, spender), change in run.effect.allowances.items():
        if change.by < 0 and owner in run.effect.losses and run.selector not in standards.TERMS:
            too_little = standard_tx(cast, owner, standards.APPROVE, spender, -change.by - 1)
            yield (*run.txs[:-1], too_little._replace(presets=run.tx.presets), run.tx._replace(presets=()))
    if ledger.is_token and (run.other_changes or run.selector not in standards.TERMS):
        for holder in dict.fromkeys([cast.victim, *list(run.effect.gains)[:1], run.tx.caller]):
            if holder not in (0, cast.proxy) and (held := ledger.balance(holder, run.after)):
                recipient = cast.recipient if holder != cast.recipient else cast.stranger
                yield (*run.txs, standard_tx(cast, holder, standards.TRANSFER, recipient, held))


def _second_thoughts(run: Run) -> Iterator[Txs]:
    """Just before this call, an earlier one that it rests on is made again, with a switch turned or a sum doubled."""
    for warrant in standing_of(run).warrants[:_MOST_SECOND_THOUGHTS] if run.effect.balances or run.trace.calls else ():
        earlier = warrant.run
        for key, value in (
            warrant.inputs.items() if not earlier.effect.moves_tokens and earlier is not run.parent else ()
        ):
            if key.position == earlier.position and value < 2**128:
                other = assigned(run.stage, earlier.txs, {key: 2 * value if value > 1 else 1 - value})[-1]
                yield (*run.txs[:-1], other._replace(presets=()), run.tx)


def with_code_throughout(run: Run) -> Iterator[Txs]:
    """An account that an earlier call named turns out to need code, so it becomes the puppet in both."""
    cast = run.stage.cast
    sized = (term for one in run.trace.branches[-24:] for term in walk(one.condition) if term.op == "codesize")
    for account in dict.fromkeys(concrete(term.args[0]) & standards.ADDRESS_MASK for term in sized):
        if (
            account in cast.invented
            and account != cast.puppet
            and any(account.to_bytes(20) in tx.data for tx in run.txs[:-1])
        ):
            yield substituted(run.txs, {account: cast.puppet})


def may_count_visits(run: Run) -> bool:
    """It had to wait since it was last made, or it tests the remainder of a stored number."""
    if not run.other_changes or run.effect.moves_tokens:
        return False
    terms = (term for one in run.trace.branches[:200] for term in walk(one.condition, into_keys=False))
    has_waited = run.parent is not None and run.parent.selector == run.selector and run.waited
    return has_waited or any(term.op == "MOD" and term.sources & Source.STORAGE for term in terms)


def day_after_day(run: Run) -> Iterator[Txs]:
    now = run.trace.clock.timestamp
    days = (run.tx._replace(presets=()).giving("timestamp", None, now + day * DAY) for day in range(1, _LONGEST_STREAK))
    yield (*run.txs, *days)


def round_after_round(run: Run) -> Iterator[Txs]:
    """Where several calls together move a counter that the last one tests."""
    if (
        run.parent
        and len(run.txs) <= _LONGEST_ROUND
        and not any(one.effect.moves_tokens for one in (*run.earlier, run))
    ):
        counters = {
            write.cell
            for write in run.trace.writes
            if any(term.op == "ADD" for term in walk(write.value, into_keys=False))
        }
        tested = {load.args[2] for one in run.trace.branches[:200] for load, _ in loads_used(one.condition)}
        if counters & tested & run.other_changes:
            yield (*run.txs, *[tx._replace(presets=()) for tx in run.txs] * (_LONGEST_STREAK // 2))


def long_loops(run: Run) -> Iterator[Txs]:
    """A loop whose bound the caller sets is run for as long as a transaction's gas lasts."""
    bounds = Counter(key for one in run.trace.branches for key in inputs_of(one.condition) if key.field == "word")
    reads_storage = len(run.trace.cells_read) > LOOP_LIMIT  # each turn would be a request to the chain
    longest = LOOP_LIMIT if reads_storage else _LOOP_GAS * LOOP_LIMIT // max(run.trace.gas, 1)
    for key, _ in bounds.most_common(1):
        for turns in (LOOP_LIMIT - 1, longest):
            yield assigned(run.stage, (*run.txs[:-1], run.tx.giving("patient", None, 1)), {key: turns})


def nested_encodings(run: Run) -> Iterator[Txs]:
    """Where the code decodes a `bytes` argument, or calldata of its own, it is offered the usual encodings."""
    stage, tx, layout = run.stage, run.tx, lay_out(run.tx.types, run.tx.lengths)
    if not run.trace.branches or run.trace.signatures:
        return
    condition = run.trace.branches[-1].condition
    words = [
        layout.get(key.which)
        for key in inputs_of(condition)
        if key.position == run.position and isinstance(key.which, int)
    ]
    for word in words if sources_of(condition) & Source.SIZE else ():
        # A number that is checked against the size of the calldata may be the offset of something.
        guessed = argument_types(f"({tx.types})")
        for kind in (
            ("bytes", "uint256[]") if word and word.kind == "uint256" and "(" not in guessed[word.path[0]] else ()
        ):
            assert word
            types = ",".join(
                one.replace("uint256", kind) if at == word.path[0] else one for at, one in enumerate(guessed)
            )
            yield (
                *run.txs[:-1],
                resized(stage, new_tx(stage, run.selector, caller=tx.caller, types=types), dict(tx.lengths)),
            )
    paths = [word.path[:-1] for word in words if word and word.kind == CONTENT]
    if (
        "bytes" in tx.types
        and any(word and word.kind == LENGTH and not word.is_array for word in words)
        and not paths
        and not tx.lengths
    ):
        # The types are a guess, and an array that is copied whole looks like bytes.
        for array in ("address[]", "uint256[]"):
            retyped = new_tx(
                stage,
                run.selector,
                caller=tx.caller,
                types=completed(stage, run.selector, re.sub(r"bytes\b", array, tx.types)),
            )
            yield (*run.txs[:-1], retyped)
    for types in _ENCODINGS:
        inner = new_tx(stage, run.selector, caller=tx.caller, types=types)
        if paths:
            yield (*run.txs[:-1], embedding(stage, tx, paths[0], inner.data[4:]))
        elif words and run.selector not in functions_of(stage.program) and len(run.selector) == 4:
            yield (*run.txs[:-1], tx._replace(data=inner.data, types=types, lengths=()))


def crossed(first: Run, second: Run) -> Txs:
    """Where a function loops over what it is given: what `first` gave, followed by what `second` gave."""
    stage, tx = first.stage, first.tx
    if arrays_of(tx):
        return (*first.txs[:-1], doubled(stage, tx, second.tx))
    for word in lay_out(tx.types, tx.lengths).values():
        if word.kind == LENGTH:
            tx = embedding(stage, tx, word.path, content_of(first.tx, word.path) + content_of(second.tx, word.path))
            break
    return (*first.txs[:-1], tx)


def loops_over_input(run: Run) -> bool:
    layout, turns = lay_out(run.tx.types, run.tx.lengths), dict[Site, set[bool]]()
    for site, taken, condition in run.trace.branches:
        words = (layout.get(key.which) for key in inputs_of(condition) if isinstance(key.which, int))
        if sources_of(condition) & Source.DATA and any(word and word.kind == LENGTH for word in words):
            turns.setdefault(site, set()).add(taken)
    return any(len(ways) > 1 for ways in turns.values())


def reentries(run: Run, example: Run | None, known: Sequence[Tx]) -> Iterator[Txs]:
    """The puppet, called back as in `example`, makes the same call again, moves its tokens, or calls anything."""
    cast = run.stage.cast
    starts = [run.txs] * (run.trace.callback is not None)
    for account in dict.fromkeys([run.tx.caller, *([] if starts else standards.arguments(run.tx.data[:132]))]):
        if account in cast.invented and account != cast.puppet:
            *earlier, last = substituted(run.txs, {account: cast.puppet})
            answers = tuple(one for one in (example or run).tx.given if one[0][0].startswith("answer"))
            txs = (*earlier, last._replace(given=tuple(dict((*answers, *last.given)).items())))
            starts += [txs] * (run.stage.run(txs).trace.callback is not None)
    is_paid = any(concrete(call.target) == run.tx.caller and concrete(call.value) for call in run.trace.calls)
    if is_paid and not starts and run.tx.caller in cast.real_holders and run.tx.caller not in cast.roles:
        starts.append((*run.txs[:-1], run.tx.giving("code", run.tx.caller, PUPPET_CODE)))  # as any account can have
    for txs in list(starts):  # it may let the first callback pass, and act in the next
        later = (*txs[:-1], txs[-1].giving("lets_pass", run.stage.run(txs).trace.callback, 1))
        starts += [later] * (run.stage.run(later).trace.callback is not None)
    held = run.stage.ledger.balance(cast.puppet, run.before)
    if paid := sum(concrete(call.value) for call in run.trace.calls):  # so that it can be paid twice
        plenty = run.stage.machine.world.read(run.before.state, (cast.proxy, ETHER)) + paid
        starts = [(*txs[:-1], txs[-1].giving("ether", cast.proxy, plenty)) for txs in starts]
    for txs in starts:
        away = [
            standard_tx(cast, cast.puppet, standards.TRANSFER, cast.stranger, one) for one in (held, held + cast.amount)
        ]
        if (caller := txs[-1].caller) != cast.puppet and run.stage.ledger.is_token:
            approval = standard_tx(cast, caller, standards.APPROVE, cast.puppet, standards.UNLIMITED)
            pull = standard_tx(cast, cast.puppet, standards.TRANSFER_FROM, caller, cast.stranger, cast.amount)
            yield (*txs[:-1], approval._replace(presets=txs[-1].presets), txs[-1]._replace(nested=(pull,), presets=()))
        yield from _spending_twice(run.stage.run(txs))
        for nested in (txs[-1], *away, *known):
            inner = Tx(cast.puppet, cast.proxy, nested.data, types=nested.types, lengths=nested.lengths)
            yield (*txs[:-1], txs[-1]._replace(nested=(inner,)))


def _spending_twice(run: Run) -> Iterator[Txs]:
    """The puppet is the spender too, and spends the same allowance again while it is called back."""
    cast = run.stage.cast
    for (owner, spender), change in run.effect.allowances.items():
        if spender == run.tx.caller != owner and change.by < 0:
            approval = standard_tx(cast, owner, standards.APPROVE, cast.puppet, -change.by)
            pull = standard_tx(cast, cast.puppet, standards.TRANSFER_FROM, owner, cast.stranger, -change.by)
            call = run.tx._replace(caller=cast.puppet, presets=())
            for nested in (pull, call._replace(given=())):
                yield (*run.txs[:-1], approval._replace(presets=run.tx.presets), call._replace(nested=(nested,)))


def embeddings(run: Run, known: Sequence[Tx]) -> Iterator[Txs]:
    """Where an argument becomes the calldata of a call to the proxy, each known call is put there."""
    stage, tx = run.stage, run.tx
    layout = lay_out(tx.types, tx.lengths)
    for call in run.trace.dependencies:
        first_word = call.data.load(0, 4)
        is_inward = concrete(call.target) & standards.ADDRESS_MASK in (stage.cast.proxy, stage.machine.implementation)
        if is_inward and sources_of(first_word) & Source.DATA:
            words = [layout.get(key.which) for key in inputs_of(first_word) if isinstance(key.which, int)]
            for path in [word.path[:-1] for word in words if word and word.kind == CONTENT][:1]:
                for inner in known:
                    yield (*run.txs[:-1], embedding(stage, tx, path, inner.data))
            return
