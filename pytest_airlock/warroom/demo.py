"""`airlock serve --demo`: the demo stack on a local chain, with a real oracle, a clock and someone to execute."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.chain.chain import Reverted
from pytest_airlock.config.oracle import OracleConfig, Provider
from pytest_airlock.errors import OutageError
from pytest_airlock.oracle.keys import Key, Signers
from pytest_airlock.oracle.service import Oracle, Settlement
from pytest_airlock.stack.cards import propose_card
from pytest_airlock.stack.deploy import Roles, deploy_demo
from pytest_airlock.stack.handle import AirlockHandle
from pytest_airlock.warroom.judging import card_signatures
from pytest_airlock.warroom.page import PICKER
from pytest_airlock.warroom.room import Room
from pytest_airlock.warroom.running import card_proposer, repeating, serving
from pytest_airlock.warroom.server import WarRoomServer

_DELAY_BLOCKS = 15
_POLL_SECONDS = 0.2


@contextmanager
def serving_demo(
    *, port: int, operator: bool, on_error: Callable[[str], None], block_seconds: float = 1
) -> Iterator[WarRoomServer]:
    """With no operator to propose, the demo proposes each card once."""
    with Anvil() as anvil:
        demo = _Demo(anvil, cards=[] if operator else [card.name for card in PICKER])
        propose = card_proposer(demo.handle) if operator else None
        with (
            serving(demo.room, port=port, poll_seconds=_POLL_SECONDS, propose=propose) as server,
            repeating(demo.answer, _POLL_SECONDS, on_error=on_error),
            repeating(demo.tick, block_seconds, on_error=on_error),
        ):
            yield server


class _Demo:
    def __init__(self, anvil: Anvil, *, cards: Iterable[str]) -> None:
        """`cards` are proposed one by one, each once the oracle has answered the one before."""
        self._anvil, self._cards = anvil, list(cards)
        # Each thread sends from an account of its own, so their nonces cannot clash. The oracle has the first.
        deployer, owner, approver, guardian, self._executor = anvil.accounts[:5]
        signers = Signers(Key.generate("attester"), tuple(Key.generate(f"signer-{n}") for n in range(1, 5)))
        roles = Roles(owner, approver, guardian, signers.attester.address)
        nodes = [node.address for node in signers.nodes]
        deployment = deploy_demo(anvil, roles, sender=deployer, signers=nodes, delay_blocks=_DELAY_BLOCKS)
        self.handle = AirlockHandle(anvil, deployment)
        self.room = Room(anvil, deployment)
        # As a provider the chain is judged on a fork, so the page never sees the judge's own transactions.
        config = OracleConfig(providers=(Provider(label="anvil", url=anvil.url),))
        self._oracle = Oracle(anvil, deployment, signers, config, signatures=card_signatures())
        self._first_live = 1

    def answer(self) -> None:
        """The oracle's turn."""
        if not self._oracle.sweep(self._open_ids(), on_settled=self._keep).settlements and self._cards:
            propose_card(self.handle, self._cards.pop(0))

    def tick(self) -> None:
        """Blocks pass only while a cooldown runs, so a demo that is left open does not grow."""
        live = [proposal for proposal in self.handle.proposals(self._open_ids()) if proposal.live]
        head = self._anvil.block_number
        if due := [proposal for proposal in live if proposal.cleared and proposal.ready_block <= head]:
            # The oracle may have vetoed it since.
            with suppress(Reverted):
                self.handle.execute(due[0].id, sender=self._executor)
        elif any(proposal.ready_block > head for proposal in live):
            self._anvil.mine()
        if live:
            self._first_live = live[0].id

    def _open_ids(self) -> range:
        return range(self._first_live, self.handle.next_id())

    def _keep(self, settlement: Settlement) -> None:
        if settlement.verdict is not None:
            self.room.keep(settlement.proposal, settlement.verdict)
        if settlement.problem:
            raise OutageError(f"Proposal {settlement.proposal.id} has no verdict on chain: {settlement.problem}")
