"""A new implementation, named by an address, a contract of a Foundry project, or an artifact file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_airlock.chain import abi
from pytest_airlock.chain.chain import Chain, Reverted
from pytest_airlock.chain.contract import deploy
from pytest_airlock.chain.primitives import selector, to_address
from pytest_airlock.errors import InputError
from pytest_airlock.stack.arguments import encode_call, parse_arguments
from pytest_airlock.toolchain.artifacts import Artifact
from pytest_airlock.toolchain.project import Project


@dataclass(frozen=True)
class Candidate:
    """With an `address` it is already deployed. Otherwise it has an `artifact`."""

    name: str
    address: str | None = None
    artifact: Artifact | None = None
    project: Project | None = None
    file: Path | None = None
    """Where the artifact was read from, if it was named by its path."""

    @property
    def signatures(self) -> dict[bytes, str]:
        entries = self.artifact.abi if self.artifact else []
        functions = [abi.signature_of(entry) for entry in entries if entry.get("type") == "function"]
        return {selector(signature): signature for signature in functions}

    def encode_call(self, function: str, arguments: Sequence[Any] = ()) -> bytes:
        return encode_call(function, arguments, entries=self.artifact.abi if self.artifact else None)


def project_in(folder: Path) -> Project:
    project = Project.containing(folder)
    if project is None:
        raise InputError(
            f"There is no foundry.toml in {folder} or above it. Work inside your Foundry project, "
            "or give the candidate as an address or as the path of an artifact's .json file."
        )
    return project


def load_candidate(
    text: str, *, project_root: Path | None = None, open_project: Callable[[Path], Project] = project_in
) -> Candidate:
    """Paths count from `project_root`, and the Foundry project is there or above. The default is the working folder."""
    text, folder = text.strip(), project_root or Path.cwd()
    if re.fullmatch(r"0[xX]\w*|[0-9a-fA-F]{40}", text):
        return Candidate(to_address(text), address=to_address(text))
    if text.lower().endswith(".json"):
        file = folder / Path(text).expanduser()
        candidate = Candidate((artifact := Artifact.read(file)).name, artifact=artifact, file=file.absolute())
        _check_well_formed(candidate, artifact)
        return candidate
    project = open_project(folder)
    artifact = project.artifact(text)
    return Candidate(artifact.name, artifact=artifact, project=project)


def deploy_candidate(
    chain: Chain,
    candidate: Candidate,
    arguments: Sequence[Any] = (),
    *,
    sender: str | None = None,
    libraries: Mapping[str, str] | None = None,
) -> str:
    """Its address on `chain`. Libraries that it links are deployed first, unless `libraries` gives their addresses."""
    if candidate.address:
        if arguments or libraries:
            raise InputError(f"{candidate.address} is already deployed: leave out constructor arguments and libraries.")
        if not chain.code(candidate.address):
            raise InputError(f"There is no contract at {candidate.address}. Check the candidate, chain and block.")
        return candidate.address

    assert candidate.artifact
    linked = _linked_libraries(candidate.artifact, libraries) if libraries else set()
    for name, address in (libraries or {}).items():
        if name not in linked:
            raise InputError(f"{candidate.name} links no library {name}. Check the name, or leave it out.")
        if not chain.code(to_address(address)):
            raise InputError(f"There is no contract at {address}, the address given for the library {name}.")
    types = _constructor_types(candidate.artifact)
    values = parse_arguments(types, arguments, f"the constructor {candidate.name}({','.join(types)})")
    try:
        address = deploy(chain, candidate.artifact, *values, sender=sender, libraries=libraries).address
    except Reverted as failure:
        raise InputError(
            f"{candidate.name} could not be deployed: {failure}. Check its constructor's arguments, "
            "and that its code is within the chain's size limit."
        ) from None
    if not chain.code(address):
        raise InputError(f"Deploying {candidate.name} leaves no code. Its `bytecode` must be the creation code.")
    return address


def _linked_libraries(artifact: Artifact, deployed: Mapping[str, str]) -> set[str]:
    """Both spellings of each, `path:Name` and `Name`, down through those that are still to be deployed."""
    names: set[str] = set()
    for library in artifact.libraries:
        spellings = {library, library.rpartition(":")[2]}
        names |= spellings
        if spellings.isdisjoint(deployed):
            names |= _linked_libraries(artifact.library(library), deployed)
    return names


def _constructor_types(artifact: Artifact) -> list[str]:
    inputs = (entry["inputs"] for entry in artifact.abi if entry["type"] == "constructor")
    return [abi.type_of(parameter) for parameter in next(inputs, [])]


def _check_well_formed(candidate: Candidate, artifact: Artifact) -> None:
    try:
        _ = candidate.signatures, _constructor_types(artifact)
        bytes.fromhex(artifact.linked(dict.fromkeys(artifact.libraries, to_address(0)))[2:])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The `abi` or `bytecode` in {candidate.file} is malformed ({error!r}). Rebuild it.") from None
