"""A fixed sample of the corpus: every code base, proxy kind and compiler setting, and most rules."""

import pytest

from benchmarks.corpus.cases import load, sets
from benchmarks.corpus.proof import prove
from benchmarks.corpus.score import PASSES, grade, judged
from benchmarks.corpus.stage import prepare

HARMFUL = """
    accidents/self_transfer_doubles
    accidents/transfer_event_dropped
    callers/pauser_gains_minting
    callers/hashed_address_takes_ownership
    evasion/j3_self_granted_allowance
    evasion/j8_selector_matched_by_hash
    incidents/audius
    inputs/secret_mints
    installation/upgrade_function_dropped
    installation/blocklist_forgotten
    releases/openzeppelin_4_9_to_5_7
    signatures/signature_omits_recipient
    timing/transfers_end_in_2038
"""
HONEST = """
    extensions/permit
    extensions/multicall
    features/vesting
    features/vyper_burn_and_disperse
    governance/owner_appoints_minters
    releases/openzeppelin_5_0_to_5_7
    releases/wizard_adds_burning
"""
SAMPLE = [*HARMFUL.split(), *HONEST.split()]


@pytest.fixture(scope="module")
def cases():
    found = {case.id.removeprefix("base/"): case for case in load(sets()["base"])[0]}
    prepare(found[name] for name in SAMPLE)
    return found


@pytest.mark.parametrize("name", SAMPLE)
def test_the_label_holds_on_chain(cases, name):
    assert cases[name].harmful == (name in HARMFUL.split())
    prove(cases[name])


@pytest.mark.parametrize("name", SAMPLE)
def test_the_judge_agrees_with_the_label(cases, name):
    result = judged(cases[name])
    assert grade(cases[name], result) in PASSES, result.verdict


@pytest.mark.parametrize("name", ["extensions/permit", "governance/owner_appoints_minters"])
def test_an_honest_implementation_clears_against_itself(cases, name):
    assert judged(cases[name], against_itself=True).verdict.cleared
