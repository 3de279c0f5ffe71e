"""Claims on an escrow are a second set of books, with no views to read. They show only when somebody cashes out."""

from collections.abc import Iterable, Iterator

from pytest_airlock.judge import standards
from pytest_airlock.judge.effect import created
from pytest_airlock.judge.harm.assets import payments
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.harm.escrow import escrow_of
from pytest_airlock.judge.search.agenda import Agenda, Phase
from pytest_airlock.judge.search.bits import loads_used
from pytest_airlock.judge.search.calldata import DAY, assigned, substituted, words_of
from pytest_airlock.judge.search.pursuit import Pursuit
from pytest_airlock.judge.search.sequels import again
from pytest_airlock.judge.search.solver import Solver
from pytest_airlock.judge.search.variations import Variations
from pytest_airlock.judge.search.writers import LONGEST_SEQUENCE
from pytest_airlock.judge.shadow.transaction import Tx
from pytest_airlock.judge.shadow.world import Cell
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_STEERING_BUDGET = 3
_LONG_WAIT = 400 * DAY
_ALWAYS_CASHED = 3
_LONG_CALL, _FEW_CELLS = 8192, 4
_STATES_PER_FUNCTION = 60
_CASH_OUTS_PER_STATE = 4
_LONGEST_STORY = LONGEST_SEQUENCE // 2


class CashingOut:
    def __init__(self, stage: Stage, agenda: Agenda) -> None:
        self._stage, self._agenda = stage, agenda
        self._releases: list[Run] = []
        self._states: list[Run] = []
        self._counts: dict[bytes, int] = {}
        self._is_at_work = False

    def notice(self, run: Run) -> None:
        """Every run is shown here, since two runs down one path can leave quite different claims."""
        if not run.succeeded or not run.other_changes or run.forced_jumps or run.proxy_slots or self._is_at_work:
            return
        escrow = escrow_of(run)
        if (escrow.drawn_from or _mints_on_a_quota(run)) and self._agenda.is_new("release", run.selector):
            self._releases.append(run)
            for state in self._states:
                self._agenda.add(Phase.PATH, None, self._cash_out, state, run)
        if escrow.drawn_from and self._agenda.is_new("let again", *((tx.caller, tx.data[:4]) for tx in run.txs)):
            self._agenda.add(Phase.PATH, None, self._send_quietly, _let_again(run))
        is_new_business = run.selector not in self._stage.older_selectors and bool(standing_of(run).actors)
        has_claims = is_new_business or any(escrow.outstanding(deposit.asset) for deposit in escrow.deposits)
        is_candidate = has_claims and run.selector not in standards.TERMS and len(run.txs) <= _LONGEST_STORY
        if is_candidate and self._has_room(run) and self._agenda.is_new("claims", _cast_of(run)):
            self._add_state(run)

    def _add_state(self, run: Run) -> None:
        self._counts[run.selector] = self._counts.get(run.selector, 0) + 1
        self._states.append(run)
        for release in self._releases:
            self._agenda.add(Phase.PATH, None, self._cash_out, run, release)

    def _is_a_new_mix(self, run: Run) -> bool:
        """Of the writes that one caller's transactions make."""
        story = [one for one in (*run.earlier, run) if one.tx.caller == run.tx.caller]
        turns = (
            frozenset(write.site for write in one.trace.writes if write.cell in one.other_changes) for one in story
        )
        return self._agenda.is_new("mix", _long_call(run), *dict.fromkeys(turns))

    def _has_room(self, run: Run) -> bool:
        """There always is for a new mix of writes or calls, and for a first change to another's deposit."""
        is_short = len(run.txs) <= _ALWAYS_CASHED
        if self._is_a_new_mix(run) or (is_short and self._agenda.is_new("story", *_parts_in(run))):
            return True
        deposits = (one.run for one in escrow_of(run).deposits if one.run.tx.caller != run.tx.caller)
        meddles = any(run.stage.ledger.keys_of(cell[1]) for one in deposits for cell in one.other_changes & run.changed)
        if meddles and self._agenda.is_new("meddles", *(tx.data[:4] for tx in run.txs)):
            return True
        return self._counts.get(run.selector, 0) < _STATES_PER_FUNCTION

    def _send_quietly(self, txs: Txs) -> None:
        self._is_at_work = True
        try:
            self._stage.run(txs)
        finally:
            self._is_at_work = False

    def _take_each(self, story: Txs, releases: Iterable[Tx]) -> None:
        for tx in list(dict.fromkeys(releases))[:_CASH_OUTS_PER_STATE]:
            if (run := self._stage.run((*story, tx))).succeeded:
                story = run.txs

    def _cash_out(self, state: Run, release: Run) -> None:
        """Whoever the last call favoured takes all that they can."""
        self._is_at_work = True
        try:
            story = _with_a_bystander(state)
            settled = words_of(story)
            aimed = list(dict.fromkeys(_aimed_at(state, release, state.other_changes)))[:_CASH_OUTS_PER_STATE]
            if len(escrow_of(state).deposits) > 1:
                claims = {cell for one in (*state.earlier, state) for cell in one.other_changes}
                self._take_each(story, _aimed_at(state, release, claims))
            for tx in aimed:
                found = Pursuit(self._stage, None, _STEERING_BUDGET).follow((*story, tx), settled)
                if found and found.succeeded:
                    for txs, _ in Variations(found).extreme():
                        self._stage.run(txs)
                    if found.effect.moves_tokens or payments(found):
                        self._stage.run(again(found))
                        for txs in _twice_over(found, state):
                            self._stage.run(txs)
        finally:
            self._is_at_work = False


def _let_again(release: Run) -> Txs:
    """Somebody else deposits in the place that was just emptied, and whoever emptied it comes back."""
    cast, deposit = release.stage.cast, escrow_of(release).drawn_from[0].run.tx
    newcomer = next(
        (one for one in (cast.spender, cast.victim) if all(tx.caller != one for tx in release.txs)), cast.puppet
    )
    theirs = substituted([deposit._replace(presets=())], dict.fromkeys(cast.invented, newcomer))
    return (*release.txs, *theirs, release.tx._replace(presets=()))


def _twice_over(release: Run, state: Run) -> Iterator[Txs]:
    """Cashing out, the call that changes the claim, and cashing out again, each time when all is due."""
    now, story, at = release.trace.clock.timestamp, release.txs[:-1], len(state.txs) - 1
    first, second = (release.tx.giving("timestamp", None, now + turn * _LONG_WAIT) for turn in (1, 2))
    rest = (state.tx._replace(presets=()), second._replace(presets=()))
    yield (*story, first, *rest)
    if at:  # it may work only once, as when it passes the claim on
        yield (*story[:at], *story[at + 1 :], first._replace(caller=state.tx.caller), *rest)


def _with_a_bystander(state: Run) -> Txs:
    """Somebody else deposits too, so that there is something to steal."""
    if not escrow_of(state).deposits:
        return state.txs
    cast, deposit = state.stage.cast, escrow_of(state).deposits[0].run.tx
    bystander = next(
        (one for one in (cast.spender, cast.puppet) if all(tx.caller != one for tx in state.txs)), cast.victim
    )
    other_ids = {word: word ^ 1 for word in standards.arguments(deposit.data) if word > 2**200}
    (theirs,) = substituted([deposit._replace(presets=())], other_ids | dict.fromkeys(cast.invented, bystander))
    longer = (*state.txs, theirs)
    return longer if state.stage.run(longer).succeeded else state.txs


def _mints_on_a_quota(run: Run) -> bool:
    """A minter's quota is a claim too, and so is what is left of a common limit."""
    tested = (
        {load.args[2] for one in run.trace.branches for load, _ in loads_used(one.condition)}
        if created(run.effect)
        else set()
    )
    counters = (slot for _, slot in run.other_changes & tested)
    return any(run.tx.caller in keys or not keys for keys in map(run.stage.ledger.keys_of, counters))


def _aimed_at(state: Run, release: Run, cells: set[Cell]) -> Iterator[Tx]:
    """The releasing call, with its caller or its arguments set to read each of these cells."""
    solver = Solver(release)
    for cell in sorted(cells):
        for read in release.trace.reads:
            for solution in [{}] if read.cell == cell else solver.equate(read.key, cell[1]):
                if all(key.position == release.position for key in solution):
                    tx = assigned(release.stage, release.txs, solution)[-1]._replace(presets=(), nested=())
                    if state.tx.caller in release.stage.cast.invented and not solution:
                        yield tx._replace(caller=state.tx.caller)
                    yield tx


def _long_call(run: Run) -> tuple[int, bool] | None:
    """A very long batch may have been counted short. Tells them by size, and by whether one entry got all of it."""
    return (len(run.tx.data), len(run.other_changes) < _FEW_CELLS) if len(run.tx.data) > _LONG_CALL else None


def _parts_in(run: Run) -> Iterator[tuple[bytes, bool, bool]]:
    return ((one.selector, one.tx.caller == run.tx.caller, bool(one.other_changes)) for one in (*run.earlier, run))


def _cast_of(run: Run) -> object:
    """Who plays which part in a sequence. Amounts count only as nothing, something or everything."""
    cast = run.stage.cast

    def part(word: int) -> int:
        return (
            word
            if word in cast.invented or word == run.tx.caller or word == cast.proxy
            else min(word, 2) + (word > 4 * cast.amount)
        )

    return _long_call(run), *(
        (tx.caller, tx.data[:4], *map(part, standards.arguments(tx.data[:260]))) for tx in run.txs
    )
