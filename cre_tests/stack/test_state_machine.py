"""Every role acts at random on real contracts, and each outcome must be the model's, down to the error's name."""

from functools import partial

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from cre_tests.stack.doors_model import RECEIVER, WINDOW, Model, Refused
from pytest_airlock.chain import abi
from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.chain.contract import Contract
from pytest_airlock.chain.primitives import ZERO_ADDRESS, keccak, to_hex
from pytest_airlock.chain.reverts import Reverted
from pytest_airlock.chain.rpc import RpcError
from pytest_airlock.oracle.keys import Key
from pytest_airlock.stack.build import bundled_artifact
from pytest_airlock.stack.deploy import Roles, deploy_demo, deploy_for_proxy
from pytest_airlock.stack.handle import AirlockHandle
from pytest_airlock.stack.proposals import Kind

PEOPLE = ["owner", "approver", "guardian", "attester", "ann", "bob"]
KEYS = {name: Key(keccak(name.encode())) for name in PEOPLE}
EVIDENCE = b"e" * 32

people = st.sampled_from(PEOPLE)
accounts = st.sampled_from([*PEOPLE, RECEIVER])
code = st.sampled_from(["v1", "v2"])
# Mostly None, which stands for whoever may do it, so that runs get past the access checks.
callers = st.sampled_from([None] * 12 + PEOPLE)
recent = st.sampled_from([0, 0, 0, 1, 1, 2, 3])
terms = st.one_of(
    st.tuples(st.just(Kind.UPGRADE), code, st.none()),
    st.tuples(st.just(Kind.SET_GUARDIAN), st.sampled_from(["guardian", RECEIVER]) | people, st.booleans()),
    st.tuples(st.just(Kind.SET_DELAY), st.none(), st.sampled_from([10, 12, 14])),
    st.tuples(st.just(Kind.SET_PAUSED_IMPL), code, st.none()),
    st.tuples(st.just(Kind.REPLACE_KEY), st.sampled_from(["ann", "bob"]) | accounts, accounts),
    st.tuples(st.just(Kind.REPLACE_KEY), st.sampled_from(["ann", "bob"]), st.sampled_from(PEOPLE[:4])),
    st.just((Kind.HAND_OVER, "successor", None)),
)
with_proposals = precondition(lambda self: self.model.items)


@pytest.fixture(scope="module")
def world():
    with Anvil() as chain:
        addresses = {name: key.address for name, key in KEYS.items()}
        roles = Roles(*(addresses[name] for name in PEOPLE[:4]))
        options = {"sender": chain.accounts[0], "signers": chain.accounts[:4], "delay_blocks": 10}
        demo = deploy_demo(chain, roles, **options)
        successor = deploy_for_proxy(chain, demo.proxy, roles, **options).airlock_admin
        addresses |= {**demo.implementations, "paused": demo.paused_impl, RECEIVER: demo.receiver}
        yield AirlockHandle(chain, demo), {**addresses, "successor": successor, None: ZERO_ADDRESS}


def outcome(action):
    try:
        action()
    except Refused as refusal:
        return str(refusal)
    except Reverted as failure:
        return failure.name or repr(failure)
    return "ok"


class Doors(RuleBasedStateMachine):
    def __init__(self, world, seen):
        super().__init__()
        self.handle, self.address = world
        self.chain, self.model, self.seen = self.handle.chain, Model(), seen
        self.receiver = Contract(self.chain, self.address[RECEIVER], bundled_artifact("AirlockReceiver").abi)
        self.start = self.chain.snapshot()

    def teardown(self):
        self.chain.restore(self.start)

    @rule(who=callers, what=terms, how_far=st.sampled_from([2, 1, 0]), seconder=callers)
    def propose(self, who, what, how_far, seconder):
        kind, target, value = what
        who = who or (self.model.approver if value == self.model.owner else self.model.owner)
        handle, address = self.handle, self.address[target]
        send = {
            Kind.UPGRADE: partial(handle.propose_upgrade, address),
            Kind.SET_GUARDIAN: partial(handle.propose_guardian, address, value),
            Kind.SET_DELAY: partial(handle.propose_delay, value),
            Kind.SET_PAUSED_IMPL: partial(handle.propose_paused_impl, address),
            Kind.REPLACE_KEY: partial(handle.propose_key, self.address.get(value), address),
            Kind.HAND_OVER: partial(handle.propose_hand_over, address),
        }[kind]
        if self.agree(partial(self.model.propose, who, *what, self.block), send, who) and how_far:
            # Without this, few runs would ever get a proposal through both doors.
            self.approve(None, 0)
            self.second(seconder, 0) if kind.is_recovery else self.report(None, 0, True)
            if how_far == 2:
                self.execute("bob", 0, 0)

    @with_proposals
    @rule(who=callers, age=recent)
    def approve(self, who, age):
        (_, item), who = self.pick(age), who or self.model.approver
        self.agree(partial(self.model.approve, who, item), partial(self.handle.approve, self.key_of(item)), who)

    @with_proposals
    @rule(who=callers, age=recent)
    def withdraw(self, who, age):
        (_, item), who = self.pick(age), who or self.model.approver
        self.agree(partial(self.model.withdraw, who, item), partial(self.handle.withdraw, self.key_of(item)), who)

    @with_proposals
    @rule(who=callers, age=recent)
    def clear(self, who, age):
        (id_, item), who = self.pick(age), who or self.model.approver
        self.agree(partial(self.model.clear, who, item, self.block), partial(self.handle.clear, id_, EVIDENCE), who)

    @with_proposals
    @rule(who=callers, age=recent)
    def second(self, who, age):
        id_, item = self.pick(age)
        free = (name for name in PEOPLE if self.model.seat(name) and name not in (item.proposer, item.value))
        who = who or next(free, "ann")
        self.agree(partial(self.model.second, who, item, self.block), partial(self.handle.second, id_), who)

    @with_proposals
    @rule(who=callers, age=recent)
    def veto(self, who, age):
        (id_, item), who = self.pick(age), who or "guardian"
        self.agree(partial(self.model.veto, who, item), partial(self.handle.veto, id_), who)

    @with_proposals
    @rule(signer=callers, age=recent, clears=st.booleans())
    def report(self, signer, age, clears):
        (id_, item), signer = self.pick(age), signer or self.model.attester
        fields = [int(clears), id_, self.handle.proposal(id_).digest, bytes(32), EVIDENCE, 2**63]
        signature = KEYS[signer].sign(self.receiver.verdictDigest(*fields), v_offset=27)
        types = ["uint8", "uint256", "bytes32", "bytes32", "bytes32", "uint64", "bytes"]
        send = partial(self.receiver.onReport, b"", abi.encode(types, [*fields, signature]))
        expected = partial(self.model.report, signer, item, clears, self.block)
        self.agree(expected, lambda sender: send(sender=self.handle.deployment.forwarder), signer)

    @with_proposals
    @rule(who=people, age=recent, early=st.sampled_from([0, 0, 0, 0, 1, 5]))
    def execute(self, who, age, early):
        id_, item = self.pick(age)
        self.chain.mine(max(item.ready - early - self.block, 0))
        if self.agree(partial(self.model.execute, item, self.block), partial(self.handle.execute, id_), who):
            self.seen.add(item.kind)

    @rule(who=people)
    def break_glass(self, who):
        self.agree(partial(self.model.break_glass, who), self.handle.break_glass, who)

    @with_proposals
    @rule(age=recent, late=st.sampled_from([0, 1]))
    def execute_at_the_end_of_the_window(self, age, late):
        """As a call in a future block: mining a day of blocks would take seconds."""
        id_, item = self.pick(age)
        block = item.ready + WINDOW + late
        request = {"to": self.handle.address, "data": to_hex(abi.calldata("execute(uint256)", id_))}

        def call(sender):
            try:
                self.chain.rpc.call("eth_call", request, "latest", {}, {"number": hex(block)})
            except RpcError as error:
                raise Reverted(error.revert_data, catalog=self.chain.catalog) from None

        self.agree(partial(self.model.check_doors, item, block), call, None)

    @invariant()
    def the_chain_is_in_the_models_state(self):
        model, live, address = self.model, self.handle.settings(), self.address
        names = model.owner, model.approver, model.attester, model.paused_impl, model.implementation
        holders = live.owner, live.approver, live.attester, live.paused_impl, self.handle.implementation()
        assert holders == tuple(address[name] for name in names)
        assert (live.delay_blocks, live.paused, live.wired) == (model.delay, model.paused, model.wired)
        assert {name for name in [*PEOPLE, RECEIVER] if self.handle.is_guardian(address[name])} == model.guardians
        for proposal, item in zip(self.handle.proposals(), model.items, strict=True):
            assert (proposal.status.name.lower(), proposal.ready_block) == (item.status, item.ready)
            assert (proposal.cleared or bool(proposal.seconder), proposal.oracle_judged) == (item.opened, item.judged)
            assert proposal.void == (item.void and item.status == "pending")

    @property
    def block(self):
        """Where the next transaction lands."""
        return self.chain.block_number + 1

    def pick(self, age):
        id_ = max(len(self.model.items) - age, 1)
        return id_, self.model.items[id_ - 1]

    def key_of(self, item):
        target = self.address[item.target]
        if item.kind is Kind.UPGRADE:
            return keccak(self.chain.code(target))
        value = int(self.address[item.value], 16) if item.kind is Kind.REPLACE_KEY else item.value or 0
        return self.handle.change_key(item.kind, target, value)

    def agree(self, in_model, on_chain, who):
        expected = outcome(in_model)
        assert outcome(partial(on_chain, sender=self.address[who])) == expected
        self.seen.add(expected)
        return expected == "ok"


def explore(world, runs):
    seen = set()
    limits = {"max_examples": runs, "stateful_step_count": 40, "deadline": None}
    quiet = settings(**limits, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Doors(world, seen), settings=quiet)
    return seen


def test_the_contracts_agree_with_the_model(world):
    seen = explore(world, 50)

    assert {"TooEarly", "NotCleared", "ProposalVetoed", "ProposalVoid"} <= seen
    assert len(seen & set(Kind)) >= 4


@pytest.mark.soak
def test_a_long_run_executes_every_kind_and_meets_every_guard(world):
    seen = explore(world, 600)

    assert {*Kind, "VetoBarred", "NotApproved", "ProposalExpired", "OracleCannotVeto", "NotWired"} <= seen
