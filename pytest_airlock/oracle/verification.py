"""Recomputing each evidence hash from chain data. A match shows what a hash describes, not that it was judged right."""

from dataclasses import dataclass
from enum import StrEnum

from pytest_airlock.chain.primitives import to_hex
from pytest_airlock.oracle.evidence import evidence_hash
from pytest_airlock.oracle.history import Decision, Record
from pytest_airlock.stack.deployment import Deployment


class Result(StrEnum):
    MATCH = "ok"
    MISMATCH = "MISMATCH"
    NO_LOG = "NO LOG"
    BY_HAND = "by hand"


@dataclass(frozen=True)
class Check:
    proposal_id: int
    result: Result
    detail: str


def verify_record(deployment: Deployment, record: Record) -> list[Check]:
    proposal = record.proposal
    checks = [_check(deployment, record, decision) for decision in record.decisions if decision.evidence_hash]
    if proposal.oracle_judged and all(decision.by for decision in record.decisions):
        # A clearance is also in storage. After a veto, though, that does not show which verdict the oracle gave last.
        if proposal.clearance == evidence_hash(deployment, proposal, None) and not proposal.veto_count:
            checks.append(Check(proposal.id, Result.MATCH, f"clear {to_hex(proposal.clearance)}"))
        else:
            checks.append(Check(proposal.id, Result.NO_LOG, "the oracle judged it, and the node gave no log of that"))
    return checks


def _check(deployment: Deployment, record: Record, decision: Decision) -> Check:
    id_, recorded = record.proposal.id, to_hex(decision.evidence_hash or b"")
    if decision.by:
        return Check(id_, Result.BY_HAND, f"clear {recorded}, which hashes a note that is not on chain")
    if not decision.cleared and decision.rule is None:
        return Check(id_, Result.MISMATCH, f"veto under {to_hex(decision.rule_hash or b'')}, which is no rule")
    verdict = f"veto {decision.rule.id}" if decision.rule else "clear"
    expected = to_hex(evidence_hash(deployment, record.proposal, decision.rule))
    if expected == recorded:
        return Check(id_, Result.MATCH, f"{verdict} {recorded}")
    return Check(id_, Result.MISMATCH, f"{verdict} {recorded} on chain, {expected} recomputed")
