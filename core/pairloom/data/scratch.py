"""Private folders for users' files in passing. What a killed process leaves, the next removes."""

import atexit
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

PREFIX = "pairloom-scratch-"
LOCK = "lock"


def scratch_folder() -> tempfile.TemporaryDirectory:
    root = _own_root()
    root.mkdir(mode=0o700, exist_ok=True)  # systems clear out old temporary files
    return tempfile.TemporaryDirectory(dir=root, ignore_cleanup_errors=True)


@cache
def sweep() -> None:
    """Remove, once, the folders whose process is gone."""
    for root in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError, sqlite3.Error):
            # An empty lock is one that its process is just taking.
            if (root / LOCK).stat().st_size:
                with closing(sqlite3.connect(root / LOCK, timeout=0)) as lock:
                    lock.execute("PRAGMA user_version")
                shutil.rmtree(root)


@cache
def _own_root() -> Path:
    sweep()
    root = Path(tempfile.mkdtemp(prefix=PREFIX))
    # SQLite's lock works on every system, and ends with the process however that ends.
    lock = sqlite3.connect(root / LOCK, check_same_thread=False)
    lock.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA user_version = 1")
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    atexit.register(lock.close)
    return root
