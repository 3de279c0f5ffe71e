"""`airlock demo`."""

import os
import sys
from pathlib import Path

import typer

CONTEXT_SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True}

_SCENARIOS = Path(__file__).resolve().parent.parent / "demo"


def demo(context: typer.Context) -> None:
    """Deploy an airlock on anvil, propose honest and hostile upgrades, and check each outcome on chain.

    Further options go to pytest, such as --fork sepolia, -k drain or --airlock-html FILE.
    """
    # A new process, because pytest must be the first to import a plugin. -P keeps this folder's modules out of it.
    pytest = [sys.executable, "-P", "-m", "pytest", str(_SCENARIOS), "-c", str(_SCENARIOS / "pytest.ini")]
    # A name given to --fork is looked up in the foundry.toml here, if there is one.
    os.execv(sys.executable, [*pytest, "-o", f"foundry_root={Path.cwd()}", *context.args])
