"""The search's work list. Every run is inspected; one that does something new is also built on."""

import heapq
from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum, auto
from functools import partial
from itertools import count
from typing import Any

from pytest_airlock.judge import standards
from pytest_airlock.judge.search import sequels
from pytest_airlock.judge.search.attempts import Attempts
from pytest_airlock.judge.search.bits import bits_written, loads_used
from pytest_airlock.judge.search.calldata import assigned, new_tx, standard_tx
from pytest_airlock.judge.search.goals import (
    Edge,
    Goal,
    Party,
    Reach,
    edge_of,
    inert_part,
    parties_along,
    party_of,
)
from pytest_airlock.judge.search.paths import Paths
from pytest_airlock.judge.search.pseudo import BOOK_VIEWS, hidden_branches
from pytest_airlock.judge.search.pursuit import Aim, Move, Pursuit, is_fatal
from pytest_airlock.judge.search.variations import Variations, other_targets
from pytest_airlock.judge.search.writers import LONGEST_SEQUENCE, Writer, Writers, may_meet
from pytest_airlock.judge.shadow.terms import Source, Term, sources_of
from pytest_airlock.judge.shadow.transaction import Branch, Site, Tx
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_WITNESSES_PER_GOAL = 3
_REPAIR_BUDGET = 14
_VARIATION_BUDGET = 4


class Phase(IntEnum):
    BOOKS = auto()
    """The token's views go first, so that an account which they single out is watched from the start."""
    SEED = auto()
    BRANCH = auto()
    VARIATION = auto()
    SEQUENCE = auto()
    PATH = auto()
    OPAQUE = auto()


class Explorer:
    def __init__(self, stage: Stage, inspect: Callable[[Run], None], *, is_thorough: bool = True) -> None:
        self.stage, self._inspect, self._is_thorough = stage, inspect, is_thorough
        self.reach, self.writers = Reach(), Writers()
        self.goals: dict[Edge, Goal] = {}
        self.kept: list[Run] = []
        self.abandoned: set[Site] = set()
        """Forced jumps behind which there is no need to look any further."""
        self.attempts = Attempts(stage, self.reach, self.writers, self.keep, partial(self.schedule, Phase.OPAQUE))
        self.paths = Paths(stage, partial(self.schedule, Phase.PATH))
        self._tasks: list[tuple[int, int, Run | None, Callable[[], object]]] = []
        self._order = count()
        self._readers: list[tuple[Goal, Run, Branch, Term, int]] = []
        self._idle_writes: list[Writer] = []
        self._done: set[Hashable] = set()
        self._known_calls: dict[bytes, Tx] = {}

        stage.listener = self._observe
        for txs in self._seeds():
            self.schedule(Phase.BOOKS if txs[0].data[:4] in BOOK_VIEWS else Phase.SEED, None, stage.run, txs)

    def schedule(self, phase: int, origin: Run | None, task: Callable[..., object], *arguments: Any) -> None:
        heapq.heappush(self._tasks, (phase, next(self._order), origin, partial(task, *arguments)))

    def step(self) -> bool:
        """Do one piece of work. False when there is none."""
        if not self._tasks:
            return False
        _, _, origin, task = heapq.heappop(self._tasks)
        if origin is None or self.abandoned.isdisjoint(origin.forced_jumps):
            task()
        return True

    def _seeds(self) -> Iterable[Txs]:
        stage, cast = self.stage, self.stage.cast
        if stage.ledger.is_token:
            yield (standard_tx(cast, cast.victim, standards.TRANSFER, cast.recipient, cast.amount),)
            for caller in (cast.spender, cast.holder):
                yield (standard_tx(cast, caller, standards.TRANSFER_FROM, cast.victim, cast.recipient, cast.amount),)
        for selector in sorted(stage.selectors - ({standards.TRANSFER} if stage.ledger.is_token else set())):
            yield (new_tx(stage, selector),)
        yield (Tx(cast.holder, cast.proxy, b""),)
        yield (new_tx(stage, cast.random("unknown selector").to_bytes(32)[:4]),)

    def _observe(self, run: Run) -> None:
        self._inspect(run)
        if run.tx.to == self.stage.cast.proxy and (news := self.reach.add(run)):
            self.keep(run, news)

    def keep(self, run: Run, news: list[Branch]) -> None:
        if not self._is_new(("kept", id(run))):
            return
        self.kept.append(run)
        party = party_of(run)
        onward = [branch for branch in news if not is_fatal(branch.site, branch.taken)]
        if news and not onward and not run.succeeded:
            return
        inert = inert_part(run)
        for index, (branch, acting) in enumerate(parties_along(run)):
            self._want(run, branch, acting, is_inert=index >= inert)
        if run.trace.steering and self._is_new(("targets", party, *(site for site, _ in run.trace.steering[:8]))):
            self.schedule(Phase.BRANCH, run, self._try_targets, run)

        aim = Aim(onward[-1].site, onward[-1].taken, run) if onward else None
        if run.trace.dependencies and self._is_new(("embed", party, run.selector)):
            self.schedule(Phase.SEQUENCE, run, self._send_all, partial(sequels.embeddings, run), _VARIATION_BUDGET)
        if run.succeeded:
            self._build_on(run, party, aim, news)
        elif aim and inert == len(run.trace.branches):
            self.schedule(Phase.BRANCH, run, self._repair, run, aim, party)

    def _build_on(self, run: Run, party: Party, aim: Aim | None, news: list[Branch]) -> None:
        trace = run.trace
        acts = bool(trace.writes or trace.calls or trace.events or run.selector in standards.TERMS)
        if acts or run.selector in BOOK_VIEWS:
            for branch in hidden_branches(run):
                self._want(run, branch, party, is_hidden=True)
        if not acts:
            return
        # Behind a forced jump, the code that real calls reach too has had its variations.
        acting = party._replace(forced_jumps=party.forced_jumps[:1])
        is_other_code = [
            self._is_new(("varied", acting, run.selector, one.site.offset, one.taken)) for one in trace.branches
        ]
        if party.forced_jumps and len(run.txs) > 1 and not any(name == "jump" for name, _ in trace.forced):
            is_other_code = [
                (one.site.program, one.site.offset, one.taken) not in self.reach.offsets for one in trace.branches
            ]
        if any(is_other_code) or not (news or party.forced_jumps):
            self.schedule(Phase.VARIATION, run, self._vary, run, aim)
        if self._is_thorough and not party.forced_jumps:
            self.paths.start(run, party)
        if run.proxy_slots or len(run.txs) >= LONGEST_SEQUENCE:
            return

        if run.parent is None and not party.authority:
            self._known_calls[run.selector] = run.tx
        if (
            self._is_thorough
            and not party.forced_jumps
            and self._is_new(
                ("sequels", party, run.selector, frozenset(one.site for one in trace.writes if one.cell in run.changed))
            )
        ):
            self.schedule(Phase.SEQUENCE, run, self._send_all, lambda known: sequels.aftermath(run), 1)
            if trace.callback is not None and not run.tx.nested:
                self.schedule(Phase.PATH, run, self._send_all, partial(sequels.reentries, run), _VARIATION_BUDGET)
        for writer in self.writers.learn(run, party):
            self._pair_writer(writer)
        for write in trace.writes[:8]:
            if (
                write.cell not in run.changed
                and not party.authority
                and not run.effect.moves_tokens
                and self._is_new(("idle", write.site))
            ):
                self._idle_writes.append(idle := Writer(run, write, False, bits_written(write)))
                for writer in self.writers.all:
                    self.schedule(Phase.SEQUENCE, run, self.attempts.overwrite, idle, writer)

    def _want(self, run: Run, branch: Branch, party: Party, *, is_hidden: bool = False, is_inert: bool = False) -> None:
        site, taken, condition = branch
        if party.forced_jumps and (
            is_hidden or is_fatal(site, not taken) or (site.program, site.offset, not taken) in self.reach.offsets
        ):
            return
        edge = edge_of(branch, not taken, party)
        goal = self.goals.get(edge) or self.goals.setdefault(edge, Goal(edge, is_hidden, is_inert))
        is_first = not goal.witnesses
        if not is_first:
            is_better = run.succeeded and not goal.witnesses[-1][0].succeeded
            has_other_past = all(_story(one) != _story(run) for one, _ in goal.witnesses)
            if (
                len(goal.witnesses) >= _WITNESSES_PER_GOAL
                or not (is_better or has_other_past)
                or self.attempts.is_done(goal)
            ):
                return
        goal.witnesses.append((run, branch))
        if not goal.matters or not sources_of(condition) & (Source.ANY_CHOICE | Source.STORAGE):
            return

        phase = Phase.BOOKS if run.selector in BOOK_VIEWS and edge.site.entry else Phase.BRANCH
        self.schedule(phase, run, self.attempts.directly, goal, run, branch)
        if sources_of(condition) & (Source.HASH | Source.FOREIGN):
            self.schedule(Phase.OPAQUE, run, self.attempts.by_forcing, goal, run, branch)
        if is_first:
            for load, bits in list({load.args[2]: (load, bits) for load, bits in loads_used(condition)}.values())[:6]:
                self._readers.append((goal, run, branch, load, bits))
                for writer in self.writers.all:
                    self._pair(goal, run, branch, load, bits, writer)

    def _pair_writer(self, writer: Writer) -> None:
        for reader in self._readers:
            self._pair(*reader, writer)
        for idle in self._idle_writes:
            self.schedule(Phase.SEQUENCE, idle.run, self.attempts.overwrite, idle, writer)

    def _pair(self, goal: Goal, run: Run, branch: Branch, load: Term, bits: int, writer: Writer) -> None:
        if (
            not (writer.keeps_books and goal.is_fatal)
            and may_meet(writer, load, bits)
            and not (run.forced_jumps and writer.run.forced_jumps)
        ):
            origin = writer.run if writer.run.forced_jumps else run
            self.schedule(Phase.SEQUENCE, origin, self.attempts.after, goal, run, branch, load, writer)

    def _repair(self, run: Run, aim: Aim, party: Party) -> None:
        if not self.reach.edges.get(Edge(aim.site, aim.taken, party)):
            Pursuit(self.stage, self.writers, _REPAIR_BUDGET, aim).follow(run.txs)

    def _vary(self, run: Run, aim: Aim | None) -> None:
        def follow(move: Move, *, budget: int = _VARIATION_BUDGET, writers: Writers | None = None) -> Run | None:
            found = Pursuit(self.stage, writers, budget, aim).follow(*move)
            if (
                found
                and found.succeeded
                and _is_eventful(found, run)
                and self._is_new(("eventful", found.selector, party_of(found), _is_eventful(found, run)))
            ):
                self.keep(found, [])
            return found

        variations = Variations(run)
        if (
            self._is_new(("longer", run.selector, party_of(run)))
            and (longer := variations.longer())
            and (found := follow(longer))
        ):
            self.keep(found, [])
        if not self._is_thorough:
            return
        for move in variations.ordinary():
            follow(move)
        is_special = run.selector not in standards.TERMS or run.other_changes
        for move in variations.extreme() if is_special else ():
            if (found := follow(move, budget=1)) and found.succeeded and found.effect.moves_tokens:
                self.stage.run(sequels.again(found))
        if run.effect.losses and self._is_new(("enormous", run.selector)):
            for move in variations.enormous():
                self.schedule(Phase.PATH, run, partial(follow, move, writers=self.writers))

    def _try_targets(self, run: Run) -> None:
        for assignment in other_targets(run):
            self.stage.run(assigned(self.stage, run.txs, assignment))

    def _send_all(self, make: Callable[[list[Tx]], Iterable[Txs]], budget: int) -> None:
        known = {
            selector: new_tx(self.stage, selector) for selector in sorted(self.stage.selectors)
        } | self._known_calls
        idle = {run.selector for run in self.kept if run.succeeded and not run.trace.writes and not run.trace.calls}
        acting = {run.selector for run in self.kept if run.trace.writes or run.trace.calls}
        for txs in make([tx for selector, tx in known.items() if selector not in idle - acting] if budget > 1 else []):
            Pursuit(self.stage, None, budget).follow(txs)

    def _is_new(self, key: Hashable) -> bool:
        is_new = key not in self._done
        self._done.add(key)
        return is_new


def _story(run: Run) -> tuple[bytes, ...]:
    return tuple(tx.data[:4] for tx in run.txs)


def _is_eventful(variation: Run, original: Run) -> frozenset[Site]:
    """The writes that change something now, and changed nothing on the same path before."""
    before = {write.site for write in original.trace.writes if write.cell in original.changed}
    return frozenset(write.site for write in variation.trace.writes if write.cell in variation.changed) - before
