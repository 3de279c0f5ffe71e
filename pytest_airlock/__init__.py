"""Judge proxy upgrades on an anvil fork, and test Foundry projects from pytest."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_airlock.chain.anvil import Anvil as Anvil
    from pytest_airlock.chain.contract import Contract as Contract
    from pytest_airlock.chain.fork import Fork as Fork
    from pytest_airlock.chain.fork import resolve_fork as resolve_fork
    from pytest_airlock.chain.receipts import Receipt as Receipt
    from pytest_airlock.chain.reverts import Reverted as Reverted
    from pytest_airlock.chain.reverts import reverts as reverts
    from pytest_airlock.chain.workbench import Workbench as Workbench
    from pytest_airlock.judge.case import StateView as StateView
    from pytest_airlock.judge.verdict import Depth as Depth
    from pytest_airlock.judge.verdict import Finding as Finding
    from pytest_airlock.judge.verdict import Outcome as Outcome
    from pytest_airlock.judge.verdict import Rule as Rule
    from pytest_airlock.judge.verdict import Verdict as Verdict
    from pytest_airlock.judge.verdict import Waiver as Waiver
    from pytest_airlock.plugin.harness import Airlock as Airlock
    from pytest_airlock.stack.proposals import Proposal as Proposal
    from pytest_airlock.toolchain.project import Project as Project

# Imported on first use, as pytest imports this package on every run.
_MODULES = {
    "Airlock": "plugin.harness",
    "Anvil": "chain.anvil",
    "Contract": "chain.contract",
    "Depth": "judge.verdict",
    "Finding": "judge.verdict",
    "Fork": "chain.fork",
    "Outcome": "judge.verdict",
    "Project": "toolchain.project",
    "Proposal": "stack.proposals",
    "Receipt": "chain.receipts",
    "Reverted": "chain.reverts",
    "Rule": "judge.verdict",
    "StateView": "judge.case",
    "Verdict": "judge.verdict",
    "Waiver": "judge.verdict",
    "Workbench": "chain.workbench",
    "resolve_fork": "chain.fork",
    "reverts": "chain.reverts",
}

if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
