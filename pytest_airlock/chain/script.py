"""Running a forge script on a local chain. forge only rehearses it, and its transactions are sent from here."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pytest_airlock.chain import abi
from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.chain.chain import Chain
from pytest_airlock.chain.contract import Contract
from pytest_airlock.chain.masking import mask_urls
from pytest_airlock.chain.primitives import ZERO_ADDRESS, from_hex, selector, to_address, to_hex
from pytest_airlock.chain.receipts import Receipt
from pytest_airlock.chain.reverts import Reverted, describe_revert
from pytest_airlock.chain.values import AddressLike, Struct, address_of, decode_values
from pytest_airlock.errors import InputError
from pytest_airlock.toolchain.project import Project


class ScriptRun(NamedTuple):
    values: Struct
    receipts: list[Receipt]


def run_script(
    chain: Anvil,
    project: Project,
    script: str,
    *arguments: Any,
    function: str = "run",
    sender: AddressLike | None = None,
    env: Mapping[str, str] | None = None,
) -> ScriptRun:
    """`script` is `Name`, `script/File.s.sol` or `script/File.s.sol:Name`. It may broadcast as any address."""
    __tracebackhide__ = True
    artifact = project.artifact(script)
    chain.catalog.fall_back_on(project.abis)
    try:
        data = Contract(chain, ZERO_ADDRESS, artifact.abi)[function].encode(*arguments)
    except KeyError:
        raise InputError(f"The script {artifact.name} has no function {function}.") from None

    options = ["--sig", to_hex(data), "--sender", address_of(sender or chain.accounts[0])]
    rehearsal = project.rehearse(artifact, *options, rpc_url=chain.url, env=env)
    if rehearsal.reverted and rehearsal.returned[:4] != selector("CheatcodeError(string)"):
        message = f"The script {artifact.name} reverted with {describe_revert(rehearsal.returned, chain.catalog)}"
        raise Reverted(rehearsal.returned, mask_urls(message), catalog=chain.catalog)
    if rehearsal.failure:
        raise InputError(mask_urls(f"The script {artifact.name} failed: {rehearsal.failure}"))

    functions = {selector(abi.signature_of(entry)): entry for entry in artifact.abi if entry["type"] == "function"}
    values = decode_values(functions[data[:4]]["outputs"], rehearsal.returned)
    return ScriptRun(values, [_send(chain, artifact.name, planned) for planned in rehearsal.transactions])


def send_planned(chain: Chain, planned: dict[str, Any]) -> Receipt | None:
    """Send one transaction of a rehearsal. None if its contract lands elsewhere, which spoils all that follow."""
    __tracebackhide__ = True
    request = planned["transaction"]
    to, sender = request.get("to") and to_address(request["to"]), to_address(request["from"])
    receipt = chain.send(to, from_hex(request["input"]), sender=sender, value=_value_of(request))
    return receipt if to or receipt.created == to_address(planned["contractAddress"]) else None


def _send(chain: Anvil, script: str, planned: dict[str, Any]) -> Receipt:
    __tracebackhide__ = True
    request = planned["transaction"]
    if int(request["chainId"], 16) != chain.chain_id:
        raise InputError(f"The script {script} selects a chain of its own. Use the `fork` marker instead.")
    if request.get("authorizationList") or request.get("blobVersionedHashes"):
        raise InputError(f"The script {script} sends an EIP-7702 or a blob transaction, which cannot be replayed.")

    if (value := _value_of(request)) > chain.balance(request["from"]):
        chain.set_balance(request["from"], value)
    if (receipt := send_planned(chain, planned)) is None:
        raise InputError(f"The script {script} relies on state that it does not broadcast, such as a nonce.")
    if not request.get("to") and receipt.created:
        chain.label(receipt.created, planned.get("contractName") or receipt.created)
    return receipt


def _value_of(request: dict[str, Any]) -> int:
    return int(request.get("value") or "0", 16)
