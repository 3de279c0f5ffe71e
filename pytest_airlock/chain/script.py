"""Running a forge script against a chain."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from pytest_airlock.chain import abi
from pytest_airlock.chain.chain import Chain
from pytest_airlock.chain.contract import Contract
from pytest_airlock.chain.local import LocalChain
from pytest_airlock.chain.masking import mask_urls
from pytest_airlock.chain.primitives import ZERO_ADDRESS, selector, to_hex
from pytest_airlock.chain.reverts import Reverted, describe_revert
from pytest_airlock.chain.values import AddressLike, address_of, decode_values, returned
from pytest_airlock.errors import InputError
from pytest_airlock.toolchain.project import Project


def run_script(
    chain: Chain,
    project: Project,
    script: str,
    *arguments: Any,
    function: str = "run",
    sender: AddressLike | None = None,
    env: Mapping[str, str] | None = None,
) -> Any:
    """Broadcast the script `Name`, `script/File.s.sol` or `script/File.s.sol:Name`, and return what it returns.

    On a local chain it may broadcast as any address. Elsewhere it needs a key of its own, which `env` can carry.
    """
    __tracebackhide__ = True
    artifact = project.artifact(script)
    chain.catalog.fall_back_on(project.abis)
    try:
        data = Contract(chain, ZERO_ADDRESS, artifact.abi)[function].encode(*arguments)
    except KeyError:
        raise InputError(f"The script {artifact.name} has no function {function}.") from None
    options = ["--sig", to_hex(data)]

    with ExitStack() as stack:
        if isinstance(chain, LocalChain):
            sender = sender or chain.accounts[0]
            options.append("--unlocked")
            stack.enter_context(chain.automining())
            chain.rpc.call("anvil_autoImpersonateAccount", True)
            stack.callback(chain.rpc.call, "anvil_autoImpersonateAccount", False)
        else:
            options.append("--slow")
        if sender:
            options += ["--sender", address_of(sender)]
        url = getattr(chain, "url", None) or chain.rpc.url  # type: ignore[attr-defined]
        run = project.run_script(artifact, *options, rpc_url=url, env=env)

    if run.reverted:
        cause = describe_revert(run.returned, chain.catalog)
        raise Reverted(run.returned, f"The script {artifact.name} reverted with {cause}", catalog=chain.catalog)
    if run.failure:
        raise InputError(mask_urls(f"The script {artifact.name} failed:\n{run.failure}"))
    (entry,) = [it for it in artifact.abi if it["type"] == "function" and data[:4] == selector(abi.signature_of(it))]
    return returned(decode_values(entry["outputs"], run.returned))
