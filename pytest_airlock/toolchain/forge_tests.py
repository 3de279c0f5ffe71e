"""Listing and running a project's Foundry tests."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from pytest_airlock.errors import InputError
from pytest_airlock.toolchain.project import Project

_TEST = re.compile(r"test|invariant|statefulFuzz|table")


class ForgeTestId(NamedTuple):
    source: str
    contract: str
    function: str


@dataclass(frozen=True)
class ForgeResult:
    status: str
    """`Success`, `Failure` or `Skipped`."""
    reason: str
    details: str
    """The counterexample and the logs."""


def list_tests(project: Project) -> list[ForgeTestId]:
    """From the build's ABIs, by forge's rule. `forge test --list` would compile the tests again."""
    found = []
    for name in project.contracts():
        source, _, contract = name.rpartition(":")
        if not source.startswith(tuple(f"{folder.rstrip('/')}/" for folder in project.config["libs"])):
            artifact = project.artifact(name)
            takes_arguments = any(entry["type"] == "constructor" and entry["inputs"] for entry in artifact.abi)
            if artifact.creation_code != "0x" and not takes_arguments:
                functions = dict.fromkeys(entry["name"] for entry in artifact.abi if entry["type"] == "function")
                found += [ForgeTestId(source, contract, function) for function in functions if _TEST.match(function)]
    return found


def run_tests(
    project: Project, tests: Collection[ForgeTestId], *options: str, env: dict[str, str] | None = None
) -> dict[ForgeTestId, ForgeResult]:
    """One forge run. A test that the project's own filters leave out has no result."""
    contracts = "|".join(sorted({re.escape(test.contract) for test in tests}))
    functions = "|".join(sorted({re.escape(test.function) for test in tests}))
    filters = ["--match-contract", f"^({contracts})$", "--match-test", rf"^({functions})(\(|$)"]
    run = project.forge("test", "--json", "-vv", *filters, *options, env=env)
    try:
        suites = orjson.loads(run.stdout[run.stdout.index("{") :])
    except ValueError:
        if run.returncode:
            raise InputError(f"`forge test` failed in {project.root}:\n{run.stderr.strip()[-2000:]}") from None
        suites = {}

    results = {}
    for test in tests:
        suite = suites.get(f"{test.source}:{test.contract}", {}).get("test_results", {})
        overloads = [raw for signature, raw in suite.items() if signature.partition("(")[0] == test.function]
        if overloads:
            results[test] = _result(min(overloads, key=lambda raw: raw["status"] != "Failure"))
        elif stage := next((name for name in ("constructor()", "setUp()") if name in suite), None):
            results[test] = _result(suite[stage], f"{stage} failed: ")
    return results


def _result(raw: dict[str, Any], prefix: str = "") -> ForgeResult:
    example = raw.get("counterexample") or {}
    lines = [f"counterexample: {example['Single'].get('args')}"] if "Single" in example else []
    for call in example["Sequence"][-1] if "Sequence" in example else ():
        lines.append(f"call from {call.get('sender')}: {call.get('func_name')}({call.get('args') or ''})")
    lines += [f"log: {line}" for line in raw.get("decoded_logs", ())]
    return ForgeResult(raw["status"], prefix + (raw.get("reason") or "no reason given"), "\n".join(lines))
