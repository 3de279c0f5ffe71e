"""The per-user cache. An entry is made once, under a lock, and appears whole or not at all."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    return Path(os.environ.get("AIRLOCK_CACHE_DIR") or platformdirs.user_cache_dir("pytest-airlock")).absolute()


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache folder `name`, first calling `fill` on an empty folder if nobody has made it yet."""
    folder = cache_root() / name
    if folder.is_dir():
        return folder

    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)  # left by a killed run
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder
