"""Folders of built things, each named by all that went into it.

An entry appears whole or not at all, and is never changed afterwards.
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from .errors import Failure

MOST_ENTRIES = 256  # Of each kind. Those unused for longest go first.


def root() -> Path:
    if chosen := os.environ.get("FUSIONC_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "fusionc"


def stamps(*paths: Path) -> list[tuple[str, int, int, int]]:
    """Changes whenever one of these files does, or one under these folders."""
    files = [file for path in paths for file in [path, *sorted(path.rglob("*"))]]
    found = [(str(f), f.stat()) for f in files if f.is_file() and f.parent.name != "__pycache__"]
    return [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in found]


def entry(kind: str, inputs: object, fill: Callable[[Path], None]) -> Path:
    """The folder for these inputs. If there is none yet, `fill` is given an empty one."""
    folder = root() / kind / hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]
    ready = folder / "ready"
    if ready.is_dir():
        with contextlib.suppress(OSError):  # A cache that is read-only still serves.
            os.utime(folder)
        return ready
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise Failure(
            f"cannot write to the cache '{root()}': {error.strerror}; "
            "set FUSIONC_CACHE to another folder"
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ready.is_dir():  # Another run may have made it while this one waited.
            unfinished = folder / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            fill(unfinished)
            unfinished.rename(ready)
    _trim(folder.parent)
    return ready


def _trim(shelf: Path) -> None:
    with contextlib.suppress(FileNotFoundError):  # Another run is trimming too.
        folders = sorted(shelf.glob("[0-9a-f]" * 32), key=lambda folder: folder.stat().st_mtime)
        for folder in folders[:-MOST_ENTRIES]:
            shutil.rmtree(folder, ignore_errors=True)
