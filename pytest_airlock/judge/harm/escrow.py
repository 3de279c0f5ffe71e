"""What was put into the contract earlier in a sequence, and who may take it out."""

import weakref
from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.shadow.terms import Source, concrete, sources_of
from pytest_airlock.judge.stage.runs import Run

OWN_TOKEN, UNBOOKED, ETH = -1, -2, -3
"""UNBOOKED is the token again, where a deposit goes to no account. Any other asset goes by its address."""


_DRAWS_COMPARED = 8
_LARGEST_PLAIN_SLOT = 2**64


class Deposit(NamedTuple):
    asset: int
    amount: int
    run: Run
    heirs: tuple[Run, ...] = ()
    """Later calls in which someone with a right to it may have passed that on."""


class Escrow:
    def __init__(self, run: Run) -> None:
        standing_of(run)  # made now, as it cannot be made from a weak reference
        self._run: Run = weakref.proxy(run)
        self.deposits: list[Deposit] = list(escrow_of(run.parent).deposits) if run.parent else []
        self._draws: list[tuple[int, frozenset[int]]] = list(escrow_of(run.parent)._draws) if run.parent else []
        self.drawn_from: list[Deposit] = []
        if self.deposits and run.other_changes and run.selector not in standards.TERMS:
            self.deposits = [
                one._replace(heirs=(*one.heirs, self._run)) if self._is_theirs(one) else one for one in self.deposits
            ]

    def put(self, asset: int, amount: int) -> None:
        if amount > 0:
            self.deposits.append(Deposit(asset, amount, self._run))

    def outstanding(self, asset: int) -> int:
        drawn = sum(amount for amount, sources in self._draws if self.deposits[min(sources)].asset == asset)
        return sum(deposit.amount for deposit in self.deposits if deposit.asset == asset) - drawn

    @property
    def touches_an_old_record(self) -> bool:
        """This call changes an entry from before the upgrade, and so may pay out a claim from back then."""
        run = self._run
        entries = run.other_changes.difference(
            *(one.run.other_changes for one in self.deposits if one.run.position != run.position)
        )
        return any(
            slot > _LARGEST_PLAIN_SLOT and run.stage.machine.world.get((address, slot)) for address, slot in entries
        )

    def _touches(self, deposit: Deposit) -> bool:
        """It changes an entry that the deposit made, or one of the depositor's own. A common total is neither."""
        written = {cell for one in (deposit.run, *deposit.heirs) if one != self._run for cell in one.other_changes}
        stage, depositor = self._run.stage, deposit.run.tx.caller
        shared = written & self._run.other_changes
        return any(not stage.machine.world.get(cell) or depositor in stage.ledger.keys_of(cell[1]) for cell in shared)

    def was_reassigned(self) -> bool:
        """This call relies on one in which a role moved a depositor's claim."""
        positions, standing = {deposit.run.position for deposit in self.deposits}, standing_of(self._run)
        return any(
            standing.is_role(standing_of(warrant.run).authority)
            and any(key.position in positions for key in warrant.inputs)
            for warrant in standing.warrants
            if warrant.run.position not in positions and not escrow_of(warrant.run).drawn_from
        )

    def draw(self, asset: int, amount: int, beneficiaries: Collection[int]) -> bool:
        """Take `amount` out of the deposits that are this caller's to take, if they hold that much.

        Which deposit paid for which draw is unknown, so any group of draws only has to fit the deposits open to it.
        """
        sources = frozenset(
            at for at, one in enumerate(self.deposits) if one.asset == asset and self._is_open(one, beneficiaries)
        )
        if self.touches_an_old_record:
            sources = frozenset(at for at in sources if self._touches(self.deposits[at]))
        if sources:
            sources |= {at for at, one in enumerate(self.deposits) if one.asset == asset and self._is_a_reward(one)}
        recent = self._draws[-_DRAWS_COMPARED:]
        for group in (group for size in range(len(recent) + 1) for group in combinations(recent, size)):
            pooled = sources.union(*(others for _, others in group))
            if amount + sum(drawn for drawn, _ in group) > sum(self.deposits[at].amount for at in pooled):
                return False
        self._draws.append((amount, sources))
        self.drawn_from += [self.deposits[at] for at in sorted(sources)]
        return True

    def _is_theirs(self, deposit: Deposit) -> bool:
        return any(self._belongs_to(deposit, one) for one in standing_of(self._run).principals)

    def _belongs_to(self, deposit: Deposit, account: int) -> bool:
        is_a_purchase = deposit.asset != OWN_TOKEN and deposit.run.stage.cast.proxy in deposit.run.effect.losses
        if is_a_purchase and _credits(deposit.run, account):
            return True
        givers = [standing_of(one) for one in (deposit.run, *deposit.heirs) if one != self._run]
        return any(account in giver.principals or giver.said.names(account) for giver in givers)

    def _is_a_reward(self, deposit: Deposit) -> bool:
        """A role put it in for nobody in particular, and this call draws down the record that it made of that."""
        funder, run = standing_of(deposit.run), self._run
        is_earmarked = any(map(funder.said.names, run.stage.cast.invented))
        is_own_kind = any(
            one.run.selector == deposit.run.selector for one in self.deposits if not standing_of(one.run).actors
        )
        is_pooled = any(not run.stage.ledger.keys_of(slot) for _, slot in deposit.run.other_changes & run.changed)
        return funder.is_role(funder.actors) and is_pooled and not is_earmarked and not is_own_kind

    def _pays_the_price(self, deposit: Deposit) -> bool:
        """This call pays or credits the depositor a sum that they stated, in ETH or in another token."""
        depositor, value = standing_of(deposit.run), self._run.tx.value
        if (
            deposit.asset in (OWN_TOKEN, UNBOOKED)
            and value
            and depositor.said.states(value)
            and _credits(self._run, deposit.run.tx.caller)
        ):
            return True
        for call in self._run.trace.calls if deposit.asset in (OWN_TOKEN, UNBOOKED) else ():
            payee, price = concrete(call.target) & standards.ADDRESS_MASK, concrete(call.value)
            if call.data.data[:4] == standards.TRANSFER_FROM and not sources_of(call.target) & Source.DATA:
                _, payee, price, *_ = *standards.arguments(bytes(call.data.data[:100])), 0, 0, 0
            if price and payee in depositor.principals and depositor.said.states(price):
                return True
        return False

    def _is_open(self, deposit: Deposit, beneficiaries: Collection[int]) -> bool:
        """To the depositor, to those they named, and to whoever knows the secret behind a hash that they gave."""
        depositor = standing_of(deposit.run)
        if self._is_theirs(deposit) or (beneficiaries and all(self._belongs_to(deposit, one) for one in beneficiaries)):
            return True
        if self._pays_the_price(deposit):
            return True
        secrets = [word for word in standards.arguments(self._run.tx.data) if word > standards.ADDRESS_MASK]
        return any(depositor.said.states(one) and one.to_bytes(32) not in deposit.run.tx.data for one in secrets)


def _credits(run: Run, account: int) -> bool:
    """An entry of theirs rises by most of what was paid. A fee may take the rest."""
    read, keys_of = run.stage.machine.world.read, run.stage.ledger.keys_of
    rises = (
        read(run.trace.state, cell) - read(run.before.state, cell)
        for cell in run.other_changes
        if account in keys_of(cell[1])
    )
    return any(2 * rise > run.tx.value for rise in rises)


def escrow_of(run: Run) -> Escrow:
    if Escrow not in run.notes:
        run.notes[Escrow] = Escrow(run)
    escrow: Escrow = run.notes[Escrow]
    return escrow
