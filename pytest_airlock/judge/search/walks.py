"""Long seeded walks over the calls that are known to work, for faults that no branch leads to."""

from collections.abc import Iterator, Sequence
from random import Random

from pytest_airlock.judge import standards
from pytest_airlock.judge.code.functions import changes_between
from pytest_airlock.judge.search.calldata import DAY, substituted
from pytest_airlock.judge.search.variations import Variations
from pytest_airlock.judge.shadow.transaction import Clock, Tx
from pytest_airlock.judge.stage.runs import Run, Stage

_WALKS_PER_FUNCTION = 12
_MOST_WALKS = 48
_STEPS = 12
_LONGEST_STORY = 3
_STORIES_PER_FUNCTION = 8
_SMALL_IDS = 4
_WAITS = (0, 0, 0, 0, 3 * DAY, 40 * DAY, 400 * DAY)


class Walks:
    def __init__(self, stage: Stage, kept: Sequence[Run]) -> None:
        self._stage, self._random = stage, Random(stage.cast.seed)
        self._stories: dict[bytes, list[Run]] = {}
        usable = [run for run in kept if _is_usable(run)]
        changes = changes_between(stage.older.program, stage.program) if stage.older else {}
        stateful = [run for run in usable if run.other_changes and changes.get(run.selector) != "unchanged"]
        tables = {table for run in stateful for table in _tables(run, run.other_changes)}
        for run in usable:
            if not tables.isdisjoint(_tables(run, set(run.trace.cells_read))):
                stories = self._stories.setdefault(run.selector, [])
                stories += [run] * (len(stories) < _STORIES_PER_FUNCTION)
        self.count = min(
            _WALKS_PER_FUNCTION * len(self._stories.keys() & {run.selector for run in stateful}), _MOST_WALKS
        )

    def walk(self) -> None:
        """Each keeps to a few functions, so that they meet each other often."""
        random, run = self._random, None
        selectors = random.sample(sorted(self._stories), min(random.randint(2, 4), len(self._stories)))
        for _ in range(_STEPS):
            story = random.choice(self._stories[random.choice(selectors)])
            for tx in self._recast(story, run):
                if (found := self._step(run, tx)) is None:
                    break
                run = found

    def _recast(self, story: Run, run: Run | None) -> Iterator[Tx]:
        random, cast = self._random, self._stage.cast
        accounts = [cast.holder, cast.victim, cast.spender, cast.recipient]
        swaps = dict(zip(accounts, random.sample(accounts, 4), strict=True)) if random.random() < 0.5 else {}
        for tx in substituted(story.txs[-1:] if run and random.random() < 0.5 else story.txs, swaps):
            held = self._stage.ledger.balance(tx.caller, run.after if run else None)
            amounts = [cast.amount, cast.amount // 3, held or cast.amount]
            words = [
                word for word in standards.arguments(tx.data) if "[" not in tx.types and "bytes," not in tx.types + ","
            ]
            others = {word: random.choice([word, *amounts]) for word in words if 0 <= word - cast.amount < cast.amount}
            others |= {
                word: random.randrange(_SMALL_IDS) for word in words if word < _SMALL_IDS and random.random() < 0.3
            }
            given = tuple(one for one in tx.given if one[0][0] not in Clock._fields)
            yield substituted([tx._replace(presets=(), given=given)], others)[0]

    def _step(self, run: Run | None, tx: Tx) -> Run | None:
        earlier = run.txs if run else ()
        if wait := self._random.choice(_WAITS):
            tx = tx.giving("timestamp", None, (run.trace.clock if run else self._stage.machine.start).timestamp + wait)
        found = self._stage.then(run, tx)
        if found.succeeded and found.effect.balances and self._random.random() < 0.3:
            at_limits = (
                self._stage.then(run, txs[-1]) for txs, _ in Variations(found).extreme() if txs[:-1] == earlier
            )
            found = next((one for one in at_limits if one.succeeded), found)
        return found if found.succeeded and not found.proxy_slots else None


def _is_usable(run: Run) -> bool:
    is_plain = not any(one.trace.forced or one.tx.nested or one.tx.continues for one in (*run.earlier, run))
    is_plain &= not (run.effect.owner and run.selector in run.stage.older_selectors)  # which changes who is who
    is_modest = all(len(tx.data) < 600 and not any(one.is_extrapolated for one in tx.presets) for tx in run.txs)
    return (
        run.succeeded
        and bool(run.changed)
        and not run.proxy_slots
        and len(run.txs) <= _LONGEST_STORY
        and is_plain
        and is_modest
    )


def _tables(run: Run, cells: set[tuple[int, int]]) -> set[int]:
    """A cell's own slot, or that of the mapping in which it lies."""
    ledger = run.stage.ledger
    own = (slot for address, slot in cells - ledger.token_cells if address == run.stage.cast.proxy and slot >= 0)
    return {(ledger.keys_of(slot) or [slot])[-1] for slot in own if slot not in standards.PROXY_SLOTS}
