"""The Foundry project that ships with the package, and the manifest that pins what it needs."""

import tomllib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def bundle_root() -> Path:
    """The checkout when running from one; otherwise the copy inside the wheel."""
    return _PACKAGE.parent if (_PACKAGE.parent / "lib/manifest.toml").is_file() else _PACKAGE / "_bundle"


@cache
def manifest() -> dict[str, dict[str, str]]:
    return tomllib.loads((bundle_root() / "lib/manifest.toml").read_text())
