"""A new implementation, named by an address, a contract of a Foundry project, or an artifact file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_airlock.chain import abi
from pytest_airlock.chain.chain import Chain, Reverted
from pytest_airlock.chain.primitives import selector, to_address
from pytest_airlock.errors import InputError
from pytest_airlock.stack.arguments import encode_arguments, encode_call, parse_hex
from pytest_airlock.toolchain.artifacts import Artifact
from pytest_airlock.toolchain.project import Project


@dataclass(frozen=True)
class Candidate:
    """Either `address` is set, or `artifact` is."""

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


def load_candidate(
    text: str, *, project_root: Path | None = None, open_project: Callable[[Path], Project] = Project
) -> Candidate:
    """Paths count from `project_root`, and the Foundry project is there or above. The default is the working folder."""
    text, folder = text.strip(), project_root or Path.cwd()
    if re.fullmatch(r"0[xX]\w*", text):
        return Candidate(to_address(text), address=to_address(text))
    if text.lower().endswith(".json"):
        file = folder / Path(text).expanduser()
        artifact = Artifact.read(file)
        return Candidate(artifact.name, artifact=artifact, file=file.absolute())
    project = open_project(foundry_root(folder, needed_for=f"the candidate {text[:80]!r}"))
    artifact = project.artifact(text)
    return Candidate(artifact.name, artifact=artifact, project=project)


def foundry_root(folder: Path, *, needed_for: str) -> Path:
    for root in (folder.absolute(), *folder.absolute().parents):
        if (root / "foundry.toml").is_file():
            return root
    raise InputError(f"There is no foundry.toml in {folder} or above it, and {needed_for} needs a Foundry project.")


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
    linker = _Linker(chain, candidate, sender, libraries or {})
    constructor = next((entry for entry in candidate.artifact.abi if entry.get("type") == "constructor"), None)
    types = [abi.type_of(parameter) for parameter in constructor["inputs"]] if constructor else []
    encoded = encode_arguments(types, arguments, f"the constructor {candidate.name}({','.join(types)})")
    return linker.deploy(candidate.artifact, encoded)


class _Linker:
    def __init__(self, chain: Chain, candidate: Candidate, sender: str | None, given: Mapping[str, str]) -> None:
        self._chain, self._candidate, self._sender = chain, candidate, sender
        self._addresses = {name: to_address(address) for name, address in given.items()}
        self._underway: set[str] = set()

    def deploy(self, artifact: Artifact, arguments: bytes = b"") -> str:
        code = artifact.creation_code.removeprefix("0x")
        if not code:
            raise InputError(f"{artifact.name} has no bytecode: it is abstract or an interface. Name a full contract.")
        for source, libraries in _link_references(artifact).items():
            for name, places in libraries.items():
                address = self._library(source, name)[2:]
                for start in (2 * place["start"] for place in places):
                    code = code[:start] + address + code[start + len(address) :]
        if "__" in code:
            raise InputError(f"{artifact.name} links a library, but its artifact has no linkReferences. Rebuild it.")
        try:
            address = self._chain.send(None, parse_hex(code) + arguments, sender=self._sender).created
        except Reverted as failure:
            raise InputError(
                f"{artifact.name} could not be deployed: {failure}. Check its constructor's arguments, "
                "and that its code is within the chain's size limit."
            ) from None
        if not self._chain.code(address):
            raise InputError(f"The constructor of {artifact.name} leaves no code. Give creation code as `bytecode`.")
        return address

    def _library(self, source: str, name: str) -> str:
        full_name = f"{source}:{name}"
        if known := self._addresses.get(full_name) or self._addresses.get(name):
            if not self._chain.code(known):
                raise InputError(f"There is no contract at {known}, the address given for the library {name}.")
            return known
        if full_name in self._underway:
            raise InputError(f"The library {name} links itself through others. Deploy it, and give its address.")
        self._underway.add(full_name)
        self._addresses[full_name] = self.deploy(self._artifact_of(source, name))
        return self._addresses[full_name]

    def _artifact_of(self, source: str, name: str) -> Artifact:
        if self._candidate.project:
            return self._candidate.project.artifact(f"{source}:{name}")
        # Hardhat files artifacts by the source's whole path, Foundry by its last part.
        for folder in self._candidate.file.parents if self._candidate.file else ():
            for file in (folder / source / f"{name}.json", folder / Path(source).name / f"{name}.json"):
                if file.is_file():
                    return Artifact.read(file)
        raise InputError(
            f"{self._candidate.name} links the library {name}, whose artifact is not beside its own. "
            f"Give the library's address, as in --library {name}=0x..."
        )


def _link_references(artifact: Artifact) -> dict[str, dict[str, list[dict[str, int]]]]:
    bytecode = artifact.raw.get("bytecode")
    return (bytecode if isinstance(bytecode, dict) else artifact.raw).get("linkReferences") or {}
