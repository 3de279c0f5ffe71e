"""A proxy that comes from the team's own forge deploy script.

forge only rehearses the script, and its transactions are then sent to anvil from here. So a script that picks its own
network and holds a real key can never broadcast, and one that uses an unfunded key still works.
"""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.chain.chain import Log, Reverted
from pytest_airlock.chain.primitives import from_hex, keccak, to_address
from pytest_airlock.chain.values import decode_values
from pytest_airlock.errors import InputError
from pytest_airlock.judge.discovery.proxies import identify_proxy
from pytest_airlock.toolchain.artifacts import Abi, Artifact
from pytest_airlock.toolchain.project import Project

_SENDER = to_address(keccak(b"the sender of a deploy script")[:20])
_PROXY_EVENTS = {keccak(b"Upgraded(address)"), keccak(b"BeaconUpgraded(address)")}


def run_outputs(script: Artifact) -> Abi | None:
    """What `run()` returns. None if there is no such function."""
    runs = (entry for entry in script.abi if entry.get("name") == "run" and not entry["inputs"])
    return next((entry["outputs"] for entry in runs if entry["type"] == "function"), None)


class Deployed:
    """What one run of a script left on the chain."""

    def __init__(self, chain: Anvil, project: Project, script: str) -> None:
        self._chain, self._script = chain, script
        artifact = project.artifact(script)
        if (outputs := run_outputs(artifact)) is None:
            raise InputError(f"The script {script} has no run() without arguments. Add one that calls yours.")
        chain.set_balance(_SENDER, 10**24)
        transactions, returned = self._rehearse(project, artifact)
        logs = [log for planned in transactions for log in self._send(planned)]
        self._announced = [log.address for log in logs if _PROXY_EVENTS.intersection(log.topics[:1])]
        self._returned = _addresses_by_name(outputs, decode_values(outputs, returned) if outputs else ())

    def proxy(self, wanted: str | None) -> str:
        """`wanted` is an address, or the name of one that the script returns. With one proxy, it may be left out."""
        if wanted and wanted.lower().startswith("0x"):
            return to_address(wanted)
        if wanted:
            if wanted not in self._returned:
                names = ", ".join(self._returned) or "none"
                raise InputError(f"{self._script} returns no address called {wanted}. It returns: {names}.")
            return self._returned[wanted]

        proxies = self._proxies_among(list(self._returned.values())) or self._proxies_among(self._announced)
        if len(proxies) != 1:
            raise InputError(
                f"{self._script} deploys {len(proxies)} proxies. Return the one to check from run(), "
                "and give the return value's name as `proxy`."
            )
        return proxies[0]

    def _proxies_among(self, addresses: list[str]) -> list[str]:
        proxies = []
        for address in dict.fromkeys(addresses):
            with suppress(InputError):
                proxies.append(identify_proxy(self._chain, address).address)
        return proxies

    def _rehearse(self, project: Project, script: Artifact) -> tuple[list[dict[str, Any]], bytes]:
        # Private folders leave the team's own broadcast records alone, and let several runs go at once.
        with tempfile.TemporaryDirectory(prefix="airlock-script-") as scratch:
            shutil.copy(project.root / project.config["cache_path"] / "solidity-files-cache.json", scratch)
            options = ["--rpc-url", self._chain.url, "--sender", _SENDER, "--no-storage-caching", "--json"]
            folders = {"FOUNDRY_BROADCAST": f"{scratch}/broadcast", "FOUNDRY_CACHE_PATH": scratch}
            ran = project.forge("script", f"{script.source}:{script.name}", *options, env=folders)
            if ran.returncode:
                raise InputError(f"The script {self._script} failed: {ran.stderr.strip()[-1000:]}")
            plans = Path(scratch, "broadcast").glob(f"*/{self._chain.chain_id}/dry-run/*-latest.json")
            transactions = [each for plan in plans for each in orjson.loads(plan.read_bytes())["transactions"]]

        if not transactions:
            raise InputError(
                f"The script {self._script} broadcasts nothing on the gate's chain. "
                "It must call vm.startBroadcast(), and must not select a fork of its own."
            )
        reports = (orjson.loads(line) for line in ran.stdout.splitlines() if line.startswith("{"))
        return transactions, from_hex(next(report["returned"] for report in reports if "returned" in report))

    def _send(self, planned: dict[str, Any]) -> list[Log]:
        request = planned["transaction"]
        sender, value = to_address(request["from"]), int(request.get("value") or "0", 16)
        if value > self._chain.balance(sender):
            self._chain.set_balance(sender, value)
        try:
            receipt = self._chain.send(request.get("to"), from_hex(request["input"]), sender=sender, value=value)
        except Reverted as failure:
            raise InputError(f"A transaction of the script {self._script} failed: {failure}") from None
        if not request.get("to") and receipt.created != to_address(planned["contractAddress"]):
            raise InputError(f"The script {self._script} relies on state that it does not broadcast, such as a nonce.")
        return receipt.logs


def _addresses_by_name(outputs: list[dict[str, Any]], values: Any) -> dict[str, str]:
    """A struct's fields count too. A value with no name goes by its position."""
    found = {}
    for position, (output, value) in enumerate(zip(outputs, values, strict=True)):
        if output["type"] == "address":
            found[output["name"] or str(position)] = to_address(value)
        elif output["type"] == "tuple":
            found |= _addresses_by_name(output["components"], value)
    return found
