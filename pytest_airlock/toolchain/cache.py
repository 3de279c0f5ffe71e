"""The per-user cache. An entry is made once, under a lock, and appears whole or not at all."""

import fcntl
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_airlock.errors import InputError


def cache_root() -> Path:
    # Not platformdirs: it has a pytest plugin, which every unrelated run would then load.
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    default = Path(os.environ.get("XDG_CACHE_HOME") or usual, "pytest-airlock")
    return Path(os.environ.get("AIRLOCK_CACHE_DIR") or default).absolute()


@contextmanager
def locked(subject: str) -> Iterator[None]:
    """One thread or process at a time for each `subject`. The system frees the lock if its holder is killed."""
    # Not filelock: every run takes this lock, and importing that costs as much as starting anvil.
    path = cache_root() / "locks" / f"{zlib.crc32(os.fsencode(subject)):08x}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a")
    except OSError as error:
        raise InputError(f"Cannot write to {cache_root()}: {error.strerror}. Set AIRLOCK_CACHE_DIR.") from None
    with file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache folder `name`, first calling `fill` on an empty folder if nobody has made it yet."""
    folder = cache_root() / name
    if folder.is_dir():
        return folder

    with locked(name):
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            for abandoned in folder.parent.glob(f"{folder.name}.partial*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            # A new name each time: the npm or tar of a killed run may still be writing to the old one.
            partial = Path(tempfile.mkdtemp(prefix=f"{folder.name}.partial", dir=folder.parent))
            partial.chmod(0o755)
            try:
                fill(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder
