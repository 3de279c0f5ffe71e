"""A first airlock.yaml, from what a Foundry project shows. None of the project's scripts is run for it."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from pytest_airlock.chain.networks import NETWORKS
from pytest_airlock.chain.primitives import to_address
from pytest_airlock.errors import InputError
from pytest_airlock.gate.scripts import run_outputs
from pytest_airlock.toolchain.artifacts import Artifact
from pytest_airlock.toolchain.project import Project

_FROM_ENVIRONMENT = "${RPC_URL}"
_LOCAL_CHAIN_IDS = ("31337", "1337")
_PROXY_NAME = re.compile(r"\w*(Upgradeable|Upgradeability|ERC1967|Beacon|UUPS)Proxy")
_PROXY_SOURCE = re.compile(r"(Proxy|Upgrades|LibClone|ERC1967Factory)\.sol$")


class _LiveProxy(NamedTuple):
    deployed_at: int
    address: str
    chain_id: str


def starter_config(project: Project, *, proxy: str | None, fork: str | None, candidate: str | None) -> str:
    """What is not given is guessed, and the file says so."""
    if fork and "/" in fork:
        raise InputError("airlock.yaml gets committed, and a URL may hold a key. Give --fork a name or '${RPC_URL}'.")
    lines = [*_candidate_lines(project, candidate), *_proxy_lines(project, proxy, fork)]
    lines += [
        "# call: initializeV2(uint256)",
        "# call_args: [1e18]",
        "# waivers:",
        "#   - {rule: R11, function: mint, reason: The DAO approved a minter in proposal 12}",
    ]
    first = next(position for position, line in enumerate(lines) if not line.startswith("#"))
    upgrade = [("  - " if position == first else "    ") + line for position, line in enumerate(lines)]
    return "\n".join(["# Plain `pytest` judges each upgrade as a test.", "version: 1", "upgrades:", *upgrade, ""])


def _candidate_lines(project: Project, given: str | None) -> list[str]:
    if given and (given.lower().startswith("0x") or given.endswith(".json")):
        return [f"candidate: {_quoted(given)}"]
    implementations = [project.artifact(given)] if given else _implementations(project)
    if not implementations:
        raise InputError(f"No contract in {project.config['src']} has an initializer. Name one with --candidate.")
    *others, newest = implementations

    lines = [f"candidate: {_quoted(f'{newest.source}:{newest.name}')}"]
    if others:
        lines.append(f"# The candidate is a guess. Others: {', '.join(each.name for each in others[-8:])}.")
    inputs = [each for entry in newest.abi if entry["type"] == "constructor" for each in entry["inputs"]]
    if wanted := ", ".join(f"{each['type']} {each['name']}" for each in inputs):
        lines.append(f"constructor_args: []  # Fill in: {wanted}")
    if not _is_token(newest):
        lines.append("# This is no ERC-20, so it stays undecided until you add invariants, or:")
        lines.append("# acknowledge_skipped_rules: true")
    return lines


def _implementations(project: Project) -> list[Artifact]:
    """Tokens after the rest, and then by version, so that the last is the likeliest."""
    upgradeable = [
        artifact
        for artifact in _contracts_in(project, "src")
        if any(re.match(r"_*(re)?init|proxiableUUID", name) for name in _functions(artifact))
    ]
    return sorted(upgradeable, key=lambda each: (_is_token(each), [*map(int, re.findall(r"\d+", _version(each)))]))


def _version(artifact: Artifact) -> str:
    """`2_1` of `ERC20TokenV2_1`."""
    return re.split(r"[A-Za-z]", re.sub(r"ERC\d+", "", artifact.name))[-1]


def _proxy_lines(project: Project, proxy: str | None, fork: str | None) -> list[str]:
    fork_line = f"fork: {_quoted(fork or _FROM_ENVIRONMENT)}"
    if proxy:
        return [f"proxy: {to_address(proxy)}", fork_line]
    if live := max(_live_proxies(project), default=None):
        names = (name for name, network in NETWORKS.items() if str(network.chain_id) == live.chain_id)
        return [
            f"proxy: {live.address}  # The newest in your broadcast records, on chain {live.chain_id}",
            f"fork: {_quoted(fork or next(names, _FROM_ENVIRONMENT))}",
        ]

    scripts = [
        script
        for script in _contracts_in(project, "script")
        if run_outputs(script) is not None and any(map(_PROXY_SOURCE.search, script.raw["metadata"]["sources"]))
    ]
    if not scripts:
        raise InputError("Found no deployed proxy and no script that deploys one. Give --proxy ADDRESS --fork NAME.")
    script = min(scripts, key=lambda each: ("deploy" not in f"{each.source}{each.name}".lower(), len(each.name)))
    return [
        "# Once the proxy is live, replace `script` with `proxy: 0x...` and `fork: ${RPC_URL}`.",
        f"script: {_quoted(f'{script.source}:{script.name}')}",
        *([fork_line] if fork else []),
    ]


def _live_proxies(project: Project) -> list[_LiveProxy]:
    found = []
    for record in (project.root / project.config["broadcast"]).glob("*/*/run-latest.json"):
        if record.parent.name.isdecimal() and record.parent.name not in _LOCAL_CHAIN_IDS:
            with suppress(InputError, KeyError, TypeError, ValueError):
                run = orjson.loads(record.read_bytes())
                found += [
                    _LiveProxy(int(run["timestamp"]), to_address(sent["contractAddress"]), record.parent.name)
                    for sent in run["transactions"]
                    if sent["transactionType"].startswith("CREATE")
                    and _PROXY_NAME.fullmatch(sent["contractName"] or "")
                ]
    return found


def _contracts_in(project: Project, setting: str) -> list[Artifact]:
    folder = project.root / project.config[setting]
    own = [name for name in project.contracts() if (project.root / Path(name)).is_relative_to(folder)]
    return [artifact for artifact in map(project.artifact, own) if artifact.creation_code.removeprefix("0x")]


def _functions(artifact: Artifact) -> set[str]:
    return {entry["name"] for entry in artifact.abi if entry["type"] == "function"}


def _is_token(artifact: Artifact) -> bool:
    return {"totalSupply", "balanceOf", "transfer"} <= _functions(artifact)


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"\w[\w./:-]*\w|\$\{\w+\}", text) else json.dumps(text)
