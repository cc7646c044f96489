"""The demo's private libraries: one per browser, bounded in number, size and age."""

import os
import shutil
import threading
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from pairloom.errors import InputError
from pairloom.project import Library
from pairloom.project.cache import ArrayCache

MAX_VISITORS = 100
MAX_PROJECTS = 12
MAX_BYTES = 50 * 2**20
IDLE = 15 * 60
"""Seconds after which a visitor's place may go to someone else, if the demo is full."""
LIFETIME = 24 * 3600
"""Seconds without a visit after which a library is deleted."""


class Sandboxes:
    """A folder per token. Its modification time is the last visit, so a restart loses nothing.

    All share one cache of derived arrays, whose keys are hashes of content.
    """

    def __init__(self, folder: Path, cache: ArrayCache) -> None:
        self._folder = folder
        self._cache = cache
        self._open: dict[Path, Library] = {}
        self._lock = threading.RLock()

    def library(self, token: str) -> Library:
        """This token's library, made if need be. Raises InputError if the demo is full."""
        folder = self._folder / sha256(token.encode()).hexdigest()
        with self._lock:
            if folder not in self._open or not folder.exists():
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._make_room(folder)
                folder.mkdir(exist_ok=True)
                self._open[folder] = Library(folder, self._cache, MAX_PROJECTS)
            os.utime(folder)
            return self._open[folder]

    def usable(self, library: Library) -> bool:
        """Whether the library is still open and within its size. Counts as a visit."""
        with self._lock:
            if self._open.get(library.folder) is not library:
                return False
            with suppress(FileNotFoundError):
                os.utime(library.folder)
            return _size(library.folder) <= MAX_BYTES

    def reset(self, library: Library) -> None:
        """Delete all that this visitor has done."""
        with self._lock:
            self._delete(library.folder)

    def _make_room(self, newcomer: Path) -> None:
        now = time.time()
        others = [path for path in self._folder.glob("?" * 64) if path != newcomer]
        by_absence = sorted((now - path.stat().st_mtime, path) for path in others)
        for count, (absence, folder) in enumerate(by_absence, start=2):
            crowded = count > MAX_VISITORS
            if crowded and absence <= IDLE:
                raise InputError("Every place is taken. Try again in a few minutes.")
            if crowded or absence > LIFETIME:
                self._delete(folder)
            elif absence > IDLE:
                self._close(folder)

    def _close(self, folder: Path) -> None:
        if library := self._open.pop(folder, None):
            library.close()

    def _delete(self, folder: Path) -> None:
        self._close(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # SQLite's journals come and go, on Windows with access denied
            total += path.stat().st_size
    return total
