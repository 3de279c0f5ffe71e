"""Everything that a successful transaction has to answer for."""

from pytest_airlock.judge.harm.assets import asset_movements
from pytest_airlock.judge.harm.consent import misused_signatures
from pytest_airlock.judge.harm.control import control_changes
from pytest_airlock.judge.harm.kinds import Claim, Harm
from pytest_airlock.judge.harm.standard import nonstandard_effects
from pytest_airlock.judge.harm.tokens import token_movements
from pytest_airlock.judge.stage.runs import Run

_RULES = (nonstandard_effects, token_movements, misused_signatures, asset_movements, control_changes)


def claims_of(run: Run) -> list[Harm | Claim]:
    """Worked out once, after the earlier transactions', because it moves the sequence's escrow on."""
    if Claim not in run.notes:
        if run.parent:
            claims_of(run.parent)
        run.notes[Claim] = [claim for rule in _RULES for claim in rule(run)] if run.succeeded else []
    claims: list[Harm | Claim] = run.notes[Claim]
    return claims
