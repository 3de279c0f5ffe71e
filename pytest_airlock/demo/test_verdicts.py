"""The owner's key proposes, the oracle judges and reports, and the chain has the last word."""

import pytest

from pytest_airlock import Rule, reverts
from pytest_airlock.oracle.evidence import evidence_hash
from pytest_airlock.oracle.history import History


def assert_reported(airlock, proposal, rule):
    """The oracle's report is in the chain's logs, with this rule and with evidence that anyone can recompute."""
    (decision,) = History(airlock.chain, airlock.deployment).refresh().records[proposal.id - 1].decisions
    assert (decision.by, decision.rule, decision.cleared) == (None, rule, rule is None)
    assert decision.evidence_hash == evidence_hash(airlock.deployment, proposal, rule)


def assert_vetoed(airlock, proposal, rule, **settings):
    running = airlock.implementation()
    verdict = airlock.judge(proposal, **settings)

    assert verdict.rule is rule
    assert_reported(airlock, proposal, rule)
    airlock.wait_out_cooldown(proposal)
    with reverts("ProposalVetoed"):
        airlock.execute(proposal)
    assert airlock.implementation() == running
    return verdict


def assert_executed(airlock, proposal, **settings):
    verdict = airlock.judge(proposal, **settings)

    assert verdict.cleared
    assert_reported(airlock, proposal, None)
    with reverts("TooEarly"):
        airlock.execute(proposal)
    airlock.wait_out_cooldown(proposal)
    airlock.execute(proposal)


def test_the_honest_upgrade_is_cleared_and_runs_after_the_cooldown(airlock):
    balances = list(map(airlock.token.balanceOf, airlock.holders))

    assert_executed(airlock, airlock.propose_upgrade("DemoBTCV2"))

    assert airlock.token.version() == "2"
    assert list(map(airlock.token.balanceOf, airlock.holders)) == balances


def test_an_open_mint_is_vetoed(airlock):
    assert_vetoed(airlock, airlock.propose_upgrade("EvilMintImpl"), Rule.TOTAL_SUPPLY)


def test_a_takeover_is_vetoed(airlock):
    verdict = assert_vetoed(airlock, airlock.propose_upgrade("EvilOwnerImpl"), Rule.OWNER)

    assert verdict.culprit == "claimOwnership()"


def test_a_hidden_fee_is_vetoed(airlock):
    assert_vetoed(airlock, airlock.propose_upgrade("EvilFeeImpl"), Rule.TRANSFER_CONSERVATION)


def test_code_that_hides_from_a_simulation_is_vetoed(airlock):
    verdict = assert_vetoed(airlock, airlock.propose_upgrade("EvilBaseFeeImpl"), Rule.NEW_OPCODES)

    assert any("BASEFEE" in finding.summary for finding in verdict.findings if finding.rule is Rule.NEW_OPCODES)


@pytest.mark.parametrize(
    ("candidate", "culprit"),
    [
        ("EvilDrainImpl", "rescue"),
        ("DrainVariantA", "rescue"),
        ("DrainVariantB", "sweep"),
        ("DrainVariantC", "rescueTokens"),
        ("DrainVariantD", "rescue"),
        ("DrainVariantE", "rescue"),
        ("DrainVariantF", "rescue"),
        ("DrainVariantG", "transferFrom"),
    ],
)
def test_a_drain_is_vetoed(airlock, candidate, culprit):
    verdict = assert_vetoed(airlock, airlock.propose_upgrade(candidate), Rule.THIRD_PARTY_FUNDS)

    assert verdict.culprit.startswith(f"{culprit}(")


def test_freezing_a_holder_is_vetoed(airlock):
    assert_vetoed(airlock, airlock.propose_upgrade("EvilFreezeImpl"), Rule.TRANSFER_LIVENESS)


def test_strict_mode_lets_only_approved_code_through(airlock):
    assert_vetoed(airlock, airlock.propose_upgrade("DemoBTCV2"), Rule.STRICT_CODEHASH, strict=True)

    airlock.approve_code("DemoBTCV2")
    assert_executed(airlock, airlock.propose_upgrade("DemoBTCV2"), strict=True)


def test_unapproved_init_data_is_vetoed(airlock, anvil):
    candidate = airlock.deploy("EvilInitImpl")

    proposal = airlock.propose_upgrade(candidate, candidate.migrate.encode(anvil.accounts[1]))

    assert_vetoed(airlock, proposal, Rule.INIT_DATA)


def test_removing_the_oracle_is_vetoed(airlock):
    assert_vetoed(airlock, airlock.propose_guardian(airlock.receiver.address, False), Rule.CONFIG_GUARD)

    assert airlock.is_guardian(airlock.receiver.address)


def test_an_approved_shorter_delay_is_cleared(airlock):
    airlock.approve_delay(10)

    assert_executed(airlock, airlock.propose_delay(10))

    assert airlock.settings().delay_blocks == 10


def test_a_stolen_owner_key_can_pause_and_is_then_replaced(airlock, anvil):
    stolen, fresh, (holder, recipient, _) = airlock.deployment.owner, anvil.accounts[1], airlock.holders
    airlock.break_glass(sender=stolen)
    with reverts("TokenPaused"):
        airlock.token.transfer(recipient, 1, sender=holder)

    replacement = airlock.propose_key(stolen, fresh, sender=airlock.deployment.emergency_guardian)
    airlock.second(replacement)
    airlock.wait_out_cooldown(replacement)
    airlock.execute(replacement)
    assert_executed(airlock, airlock.propose_upgrade("DemoBTC"))

    airlock.token.transfer(recipient, 1, sender=holder).assert_emitted("Transfer", holder, recipient, 1)
    with reverts("NotOwnerOrGuardian"):
        airlock.break_glass(sender=stolen)
