"""Finds the user's own forge, anvil and solc, and installs whichever is missing."""

import os
import platform
import shutil
import subprocess
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import Literal

from pytest_airlock.errors import InputError
from pytest_airlock.toolchain import npm
from pytest_airlock.toolchain.bundle import manifest
from pytest_airlock.toolchain.cache import cached_folder

FoundryTool = Literal["forge", "anvil"]

_ARCHITECTURES = {"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
_ADAPTER = Path(__file__).with_name("solc_adapter.js")


def foundry_tool(name: FoundryTool) -> Path:
    return users_foundry_tool(name) or _installed_foundry_tool(name)


def users_foundry_tool(name: FoundryTool) -> Path | None:
    for folder in (*os.get_exec_path(), Path.home() / ".foundry/bin"):
        found = shutil.which(name, path=folder)
        # The npm wrappers exit 0 when the tool fails, and leave it running when they are killed.
        if found and "node_modules/.bin" not in found and Path(found).resolve().suffix not in (".js", ".mjs"):
            return Path(found)
    return None


def foundry_package(name: FoundryTool) -> str:
    architecture = _ARCHITECTURES.get(platform.machine().lower())
    if sys.platform not in ("linux", "darwin") or architecture is None:
        raise InputError(f"No {name} build exists for this machine. Install Foundry yourself and put it on PATH.")
    return manifest()["tools"][name].format(platform=f"{sys.platform}-{architecture}")


def default_solc_version() -> str:
    return manifest()["tools"]["solc"].rpartition("@")[2]


def solc(version: str | None = None) -> Path:
    """A solc of exactly this version: the user's native one, or else solc-js behind an adapter."""
    version = version or default_solc_version()
    return users_solc(version) or _solc_js(version)


def users_solc(version: str) -> Path | None:
    home = Path.home()
    managers = (".svm", ".local/share/svm", "Library/Application Support/svm")
    known = [*(home / folder / version / f"solc-{version}" for folder in managers), home / f".solcx/solc-v{version}"]
    if found := next((path for path in known if path.is_file()), None):
        return found
    on_path = shutil.which("solc")
    return Path(on_path) if on_path and f"Version: {version}+" in version_text(Path(on_path)) else None


@cache
def version_text(tool: Path) -> str:
    return subprocess.run([tool, "--version"], capture_output=True, text=True).stdout


def _installed_foundry_tool(name: FoundryTool) -> Path:
    binary = npm.package(foundry_package(name)) / "bin" / name
    if not os.access(binary, os.X_OK):
        binary.chmod(0o755)
    return binary


def _solc_js(version: str) -> Path:
    if shutil.which("node") is None:
        raise InputError(f"solc {version} is not installed. Install it, or Node 20 or newer to have it fetched.")
    source = _ADAPTER.read_bytes()

    def fill(folder: Path) -> None:
        (folder / "soljson.js").symlink_to(npm.package(f"solc@{version}") / "soljson.js")
        (folder / "package.json").write_text('{"type": "commonjs"}')  # the cache may lie inside an ES module project
        adapter = folder / "solc"
        adapter.write_bytes(source)
        adapter.chmod(0o755)
        # forge asks for the version on every run, and loading the compiler to answer takes a second.
        answer = subprocess.run([adapter, "--version"], capture_output=True, check=True)
        (folder / "version.txt").write_bytes(answer.stdout)

    return cached_folder(f"solc/{version}-{zlib.crc32(source):08x}", fill) / "solc"
