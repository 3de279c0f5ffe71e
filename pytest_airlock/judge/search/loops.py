"""Functions that loop over an array: longer ones, mixed ones, and ones that wait for a certain turn."""

from collections.abc import Callable

from pytest_airlock.judge import standards
from pytest_airlock.judge.search import sequels
from pytest_airlock.judge.search.agenda import Agenda, Phase
from pytest_airlock.judge.search.calldata import arrays_of, copied, substituted
from pytest_airlock.judge.search.goals import Keep, party_of
from pytest_airlock.judge.search.pseudo import awaited_turns, hidden_branches
from pytest_airlock.judge.search.pursuit import Aim, Pursuit
from pytest_airlock.judge.search.variations import Variations
from pytest_airlock.judge.shadow.terms import Source, sources_of
from pytest_airlock.judge.stage.runs import Run, Stage

_STEERING_BUDGET = 4
_KINDS_OF_TURN = 8
_LONGEST_TURN = 600
_LONG_ARRAY = 260  # past what a byte can count


class Loops:
    def __init__(self, stage: Stage, agenda: Agenda, keep: Keep, vary: Callable[[Run, Aim | None], None]) -> None:
        self._stage, self._agenda, self._keep, self._vary = stage, agenda, keep, vary
        self._turns: dict[tuple[bytes, str], list[Run]] = {}

    def extend(self, run: Run, aim: Aim | None, *, is_thorough: bool) -> None:
        agenda, variations = self._agenda, Variations(run)
        changing = frozenset(write.site for write in run.trace.writes if write.cell in run.changed)
        if arrays_of(run.tx) and changing and agenda.is_new("longer", run.selector, party_of(run), changing):
            for move in (variations.longer(2), variations.doubled()):
                if (found := Pursuit(self._stage, None, _STEERING_BUDGET, aim).follow(*move)) and found.succeeded:
                    self._keep(found, [])
            if is_thorough and agenda.is_new("longest", run.selector, party_of(run)):
                agenda.add(Phase.PATH, run, self._lengthen, run, aim)

    def shortened(self, run: Run) -> Run:
        """With each long array as short as still takes the same branches."""
        if any(length >= _LONG_ARRAY for path, length in run.tx.lengths if path in arrays_of(run.tx)):
            ways = {branch[:2] for branch in run.trace.branches}
            for length in (2, 8, 32, 128):
                short = self._stage.run(Variations(run).longer(length)[0])
                if short.succeeded and ways <= {branch[:2] for branch in short.trace.branches}:
                    return short
        return run

    def cross(self, run: Run) -> None:
        """One turn of a loop may leave something behind that another kind of turn picks up."""
        known = self._turns.setdefault((run.selector, run.tx.types), [])
        if len(known) < _KINDS_OF_TURN and len(run.tx.data) < _LONGEST_TURN and sequels.loops_over_input(run):
            choices = frozenset(one[:2] for one in run.trace.branches if not sources_of(one.condition) & Source.STORAGE)
            if self._agenda.is_new("turn", run.selector, choices, bool(run.effect.balances), bool(run.changed)):
                for other in known:
                    for pair in ((run, other), (other, run)):
                        found = Pursuit(self._stage, None, 2 * _STEERING_BUDGET).follow(sequels.crossed(*pair))
                        if found and self._agenda.is_new("crossing", *(one[:2] for one in found.trace.branches)):
                            self._agenda.add(Phase.PATH, found, self._vary, found, None)
                known.append(run)

    def await_turns(self, run: Run) -> None:
        """A loop may treat one turn differently, so this kind of element is put in every place up to that one."""
        if "[]" not in run.tx.types or not run.succeeded or run.forced_jumps or len(run.tx.data) >= _LONGEST_TURN:
            return
        path = frozenset(one[:2] for one in run.trace.branches)
        switches = tuple(one.taken for one in hidden_branches(run)[:_KINDS_OF_TURN])
        if self._agenda.is_new("awaited", party_of(run), path, switches):
            for turn in dict.fromkeys(
                turn for counter, turn in awaited_turns(run) if not counter and turn < _LONG_ARRAY
            ):
                self._agenda.add(Phase.PATH, run, self._copy_until, run, turn)

    def _copy_until(self, run: Run, turn: int) -> None:
        def with_copies(count: int) -> Run:
            return self._stage.run((*run.txs[:-1], copied(self._stage, run.tx, count)))

        if turn > 1 and (1, turn) in awaited_turns(with_copies(2)) and (longer := with_copies(turn + 1)).succeeded:
            self._keep(longer, [])

    def _lengthen(self, run: Run, aim: Aim | None) -> None:
        """With new elements and with copies of the first. If the caller cannot afford that, with smaller amounts."""
        words, usual = standards.arguments(run.tx.data), self._stage.cast.amount
        smaller = {word: word // _LONG_ARRAY for word in words if usual <= word < 2 * usual}
        for longer in (Variations(run).longer(_LONG_ARRAY)[0][-1], copied(self._stage, run.tx, _LONG_ARRAY)):
            tx = longer.giving("patient", None, 1)
            if not Pursuit(self._stage, None, 1, aim).follow((*run.txs[:-1], tx)) and smaller:
                self._stage.run((*run.txs[:-1], *substituted([tx], smaller)))
