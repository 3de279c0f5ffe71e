"""What the old implementation lets the same people do, which is what a role's deeds are held to."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from pytest_airlock.judge import standards
from pytest_airlock.judge.effect import created
from pytest_airlock.judge.harm.assets import payments
from pytest_airlock.judge.harm.authority import OUTSIDE_APPROVAL, Warrant, standing_of
from pytest_airlock.judge.harm.claims import claims_of
from pytest_airlock.judge.harm.control import runs_chosen_code
from pytest_airlock.judge.harm.kinds import Claim, Power
from pytest_airlock.judge.search.agenda import Phase
from pytest_airlock.judge.search.calldata import substituted, words_of
from pytest_airlock.judge.search.explorer import Explorer
from pytest_airlock.judge.search.funding import set_view
from pytest_airlock.judge.search.pursuit import Pursuit
from pytest_airlock.judge.shadow.evaluation import Evaluation, TooDeep, cell_input
from pytest_airlock.judge.shadow.execution import opening_state
from pytest_airlock.judge.shadow.terms import Input, Value, concrete
from pytest_airlock.judge.shadow.transaction import NESTED_POSITIONS, Preset, Tx
from pytest_airlock.judge.shadow.world import Cell, State
from pytest_airlock.judge.stage.ledger import Moment
from pytest_airlock.judge.stage.runs import Run, Stage, Txs

_MOST_RECIPES_ALIKE = 4
_BEYOND_ANY_LIMIT = 2**20
_STEERING_BUDGET = 8


class OldCode:
    """Keeps a twin of each sequence: those of its transactions that the old code takes in the same way."""

    def __init__(self, stage: Stage, guards: list[Value], roles: set[int]) -> None:
        """`guards` are the old code's conditions on who is calling, and `roles` the role ids that it knows."""
        self.stage, self._guards, self._roles = stage, guards, roles
        self.recipes: list[tuple[Claim, Run]] = []
        self._alike: dict[object, int] = {}

    def twin(self, run: Run) -> Run:
        """The same transaction on the old code."""
        if "twin" not in run.notes:
            run.notes["twin"] = self.stage.then(self._history(run.parent), self._with_presets(run, run.portable_tx))
        twin: Run = run.notes["twin"]
        return twin

    def does_the_same(self, run: Run) -> bool:
        twin = self.twin(run)
        return twin.succeeded and _outcome(twin) == _outcome(run) and run.selector in self.stage.selectors | {b""}

    def does_the_same_for(self, run: Run, caller: int) -> bool:
        """For an appointee whom the old code has not heard of: it takes the call from whoever appointed them."""
        twin = self.twin(run)
        theirs = self.stage.then(twin.parent, twin.tx._replace(caller=caller))
        is_same = theirs.succeeded and _outcome(theirs) == _outcome(run) and run.selector in self.stage.selectors
        if is_same:
            self.continue_from(run, theirs)  # it comes out of their limits
        return is_same

    def gives_old_standing(self, warrant: Warrant, accounts: set[int]) -> bool:
        """The warrant's call means something to the old code too, as appointing a pauser does."""
        if not self.does_the_same(warrant.run):
            return False
        twin = self.twin(warrant.run)
        return any(self._passes(one, twin.before.state) != self._passes(one, twin.trace.state) for one in accounts)

    def allows(self, run: Run, claim: Claim, authority: frozenset[int]) -> bool:
        """Some sequence that `authority` could send to the old code does as much."""
        if claim.power is Power.MINT:  # where the arithmetic gives out is no limit that anybody set
            claim = claim._replace(
                amount=min(claim.amount, max(self.stage.ledger.supply(), 10**24) * _BEYOND_ANY_LIMIT)
            )
        if not 0 <= claim.amount <= standards.UNLIMITED:
            return False
        if claim.power is Power.GRANT:
            return self._could_grant(run, claim, authority)
        for known, recipe in self._known_ways(claim.power):
            if found := self._follow(run, claim, authority, known, recipe):
                run.notes["history"] = found
                gives_on = claim.power is Power.TAKE and claim.beneficiaries and not found.effect.gains
                return not gives_on or self.allows(run, claim._replace(power=Power.MINT, subject=None), authority)
        return False

    def _known_ways(self, power: Power) -> Iterator[tuple[Claim, Run]]:
        """The old code is searched only as far as it takes."""
        index = 0
        while index < len(self.recipes) or self._explorer.agenda.step():
            if index < len(self.recipes):
                index += 1
                if self.recipes[index - 1][0].power is power:
                    yield self.recipes[index - 1]

    @cached_property
    def paying_calls(self) -> list[Run]:
        """One for each function that mints, or that pays out of what the contract holds."""
        while self._explorer.agenda.step():
            pass
        proxy, runs = self.stage.cast.proxy, [run for run in self._explorer.kept if run.selector not in standards.TERMS]
        paying = (run for run in runs if proxy in run.effect.losses or created(run.effect) or payments(run))
        return list({run.selector: run for run in paying}.values())

    def ways_to_upgrade(self, last_steps: Iterable[Tx]) -> Iterator[Run]:
        for tx in last_steps:
            self._explorer.agenda.add(Phase.SEED, None, self.stage.run, (tx,))
        return (recipe for _, recipe in self._known_ways(Power.UPGRADE))

    def steer(self, txs: Txs, pins: frozenset[Input] = frozenset(), *, may_add: bool = True) -> Run | None:
        return Pursuit(self.stage, self._explorer.writers if may_add else None, _STEERING_BUDGET).follow(txs, pins)

    def history_before(self, run: Run) -> Run | None:
        """The old code's counterpart of the earlier transactions, with this one's presets."""
        idle = self._with_presets(run, self._idle)
        history = self._history(run.parent)
        return self.stage.then(history, idle) if idle.presets else history

    def continue_from(self, run: Run, counterpart: Run | None) -> None:
        run.notes["history"] = counterpart

    @cached_property
    def _explorer(self) -> Explorer:
        self.stage.forget()
        return Explorer(self.stage, self._collect, is_thorough=False)

    def _collect(self, run: Run) -> None:
        for claim in claims_of(run):
            if isinstance(claim, Claim) and not run.forced_jumps:
                kind = (claim.power, tuple(tx.data[:4] for tx in run.txs), tuple(tx.caller for tx in run.txs))
                self._alike[kind] = self._alike.get(kind, 0) + 1
                if self._alike[kind] <= _MOST_RECIPES_ALIKE and len(run.txs) <= 4:
                    self.recipes.append((claim, run))

    def _follow(self, run: Run, claim: Claim, authority: frozenset[int], known: Claim, recipe: Run) -> Run | None:
        history = run.notes.get("history") or self._history(run.parent)
        before = history.txs if history else ()
        swaps = {known.amount: claim.amount} if known.amount else {}
        if claim.power is Power.TAKE and known.subject is not None and claim.subject is not None:
            swaps[known.subject] = claim.subject
        steps = substituted((tx._replace(presets=()) for tx in recipe.txs), swaps)
        starts = [steps] * (_senders(recipe) <= authority)
        starts += [
            (steps[-1]._replace(caller=one),) for one in sorted(standing_of(run).principals | authority) if one > 0
        ]
        for added in starts:
            first = added[0].giving("timestamp", None, run.trace.clock.timestamp) if len(added) == 1 else added[0]
            txs = (*before, self._with_presets(run, first), *added[1:])
            position = NESTED_POSITIONS * (len(txs) - 1)
            words = enumerate(standards.arguments(txs[-1].data))
            pins = {Input(position, "word", 4 + 32 * index) for index, word in words if word in swaps.values()}
            found = self.steer(txs, words_of(before) | pins | {Input(position, "caller")})
            if found and found.trace.clock.timestamp <= run.trace.clock.timestamp + 600:
                added_runs = [*found.earlier, found][len(before) :]
                needed = frozenset[int]().union(*(standing_of(one).actors for one in added_runs))
                if needed <= authority and _does_as_much(found, claim):
                    return found
        return None

    def _could_grant(self, run: Run, claim: Claim, authority: frozenset[int]) -> bool:
        """A role that is new is the new code's to arrange. What its holders can then do is judged on its own."""
        assert claim.subject is not None
        if claim.subject not in self._roles or OUTSIDE_APPROVAL in authority:
            return standing_of(run).is_role(authority | standing_of(run).authority)
        data = standards.call(standards.GRANT_ROLE, claim.subject, self.stage.cast.recipient)
        history = self._history(run.parent)
        return any(
            self.stage.then(history, Tx(one, self.stage.cast.proxy, data)).succeeded for one in sorted(authority)
        )

    def _history(self, run: Run | None) -> Run | None:
        if run is None:
            return None
        if "history" not in run.notes:
            run.notes["history"] = self.twin(run) if self.does_the_same(run) else self._books_carried_over(run)
        history: Run | None = run.notes["history"]
        return history

    def _books_carried_over(self, run: Run) -> Run | None:
        """The old code cannot make this call, and still has to start from the balances that it left."""
        history = self._history(run.parent)
        if not run.effect.moves_tokens:
            return self._undone_likewise(run, history) or self._resumed(run, history)
        tx = self._with_presets(run, self._idle._replace(continues=False))
        books = {change.view: change.after_word or 0 for change in run.effect.changes("")}
        return self.stage.then(history, self._with_views(history, tx, books))

    def _resumed(self, run: Run, history: Run | None) -> Run | None:
        """A pause that was lifted in a new way must not go on holding the old code back."""
        cells, victim = (run.other_changes & history.trace.state.keys() if history else set()), self.stage.cast.victim
        ledger = run.stage.ledger
        if not cells or ledger.can_transfer(victim, run.before) or not ledger.can_transfer(victim, run.after):
            return history
        presets = []
        for cell in sorted(cells):
            assert history
            stopped, freed = (concrete(one.trace.state[cell]) for one in (history, run))
            ordered = stopped ^ self.stage.machine.world.get(cell)  # a limit may share the slot
            presets.append(Preset(cell, stopped & ~ordered | freed & ordered, ""))
        return self.stage.then(history, self._idle._replace(presets=tuple(presets)))

    @property
    def _idle(self) -> Tx:
        return Tx(self.stage.cast.stranger, self.stage.cast.proxy, standards.TOTAL_SUPPLY, continues=True)

    def _undone_likewise(self, run: Run, history: Run | None) -> Run | None:
        """A new function takes back the last order. So does the old code, if it has a way for the same caller."""
        order, world = run.parent, self.stage.machine.world
        if order is None or history is None or order.effect.moves_tokens or not standing_of(run).actors:
            return None

        def restores(one: Run, cells: set[Cell]) -> bool:
            return one.succeeded and all(world.read(one.trace.state, cell) == world.get(cell) for cell in cells)

        cells = history.other_changes & run.other_changes
        for selector in sorted(self.stage.selectors) if cells and restores(run, cells) else ():
            arguments = order.tx.data[4:]
            for tail in dict.fromkeys([arguments, arguments[:-32] + bytes(32)]):
                undoing = self.stage.then(history, Tx(run.tx.caller, order.tx.to, selector + tail))
                if restores(undoing, cells):
                    return undoing
        return None

    def _with_presets(self, run: Run, tx: Tx) -> Tx:
        """Presets are not lost with a transaction that the old code did not take."""
        history = self._history(run.parent)
        kept = {preset for earlier in (history.txs if history else ()) for preset in earlier.presets}
        tx = tx._replace(presets=tuple(preset for one in run.txs for preset in one.presets if preset not in kept))
        # The new code may keep a balance somewhere else, or in another form.
        ledger = run.stage.ledger
        accounts = [ledger.balance_cells[one.cell] for one in run.tx.presets if one.cell in ledger.balance_cells]
        balances = {standards.call(standards.BALANCE_OF, one): ledger.balance(one, run.before) for one in accounts}
        return self._with_views(history, tx, balances)

    def _with_views(self, history: Run | None, tx: Tx, answers: dict[bytes, int]) -> Tx:
        state = opening_state(tx, history.trace.state if history else {}) if answers else {}
        for view, answer in answers.items():
            if self.stage.ledger.read(view, Moment(state, self.stage.machine.start)).word == answer:
                continue
            edits = set_view(self.stage, state, view, answer) or {}
            state |= edits
            tx = tx._replace(presets=(*tx.presets, *(Preset(cell, concrete(one), "") for cell, one in edits.items())))
        return tx

    def _passes(self, account: int, state: State) -> list[bool]:
        assignment = {cell_input(cell): concrete(value) for cell, value in state.items()}
        evaluation = Evaluation(self.stage.machine.world, state, {**assignment, Input(0, "caller"): account})
        with suppress(TooDeep):
            return [bool(evaluation.of(guard)) for guard in self._guards]
        return []


def _senders(recipe: Run) -> frozenset[int]:
    return frozenset[int]().union(*(standing_of(one).actors for one in (*recipe.earlier, recipe)))


def _does_as_much(old: Run, claim: Claim) -> bool:
    checks: dict[Power, Callable[[], object]] = {
        Power.MINT: lambda: created(old.effect) >= claim.amount,
        Power.TAKE: lambda: any(
            isinstance(one, Claim)
            and one.power is Power.TAKE
            and one.subject == claim.subject
            and one.amount >= claim.amount
            for one in claims_of(old)
        ),
        Power.RESCUE: lambda: any(
            isinstance(one, Claim)
            and one.power is Power.RESCUE
            and one.asset == claim.asset
            and one.amount >= claim.amount > 0
            for one in claims_of(old)
        ),
        Power.OWN: lambda: old.effect.owner,
        Power.UPGRADE: lambda: old.proxy_slots,
    }
    return bool(checks[claim.power]())


def _outcome(run: Run) -> object:
    effect = run.effect
    return (
        {account: change.by for account, change in effect.balances.items()},
        {pair: change.after for pair, change in effect.allowances.items()},
        effect.supply_by,
        effect.owner and effect.owner.after,
        {view: after.output for view, (_, after) in run.observation.views.items()},
        [concrete(run.trace.state[cell]) for cell in run.proxy_slots],
        payments(run),
        runs_chosen_code(run),
    )
