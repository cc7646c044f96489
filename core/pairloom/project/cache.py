"""A bounded folder of derived arrays. All of it can be recomputed, so no fault here is fatal."""

import hashlib
import logging
import os
import time
import uuid
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy import sparse

MAX_BYTES = 4 * 2**30
MAX_ENTRIES = 500
ABANDONED_AFTER = 600
"""Seconds after which an unfinished file is taken to be the work of a process that died."""

log = logging.getLogger(__name__)


def content_key(*parts: object) -> str:
    """A hash of every byte of the parts.

    A part is a dense or sparse array, bytes, text, a number, None, or a list or mapping of these.
    """
    digest = hashlib.sha256()

    def add(part: object) -> None:
        if sparse.issparse(part):
            matrix = sparse.csr_array(part)
            add(["sparse", matrix.shape, matrix.indptr, matrix.indices, matrix.data])
        elif isinstance(part, np.ndarray) and not part.dtype.hasobject:
            digest.update(f"array {part.dtype.str} {part.shape};".encode())
            digest.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        elif isinstance(part, bytes | memoryview):
            digest.update(f"bytes {memoryview(part).nbytes};".encode())
            digest.update(part)
        elif isinstance(part, Mapping):
            add(["mapping", *sorted(part.items())])
        elif isinstance(part, list | tuple):
            digest.update(f"list {len(part)};".encode())
            for item in part:
                add(item)
        elif isinstance(part, np.generic):
            add(part.item())
        elif isinstance(part, str | int | float | None):
            digest.update(f"{part!r};".encode())
        else:
            # The repr of anything else may be abridged, and two contents would share a key.
            raise TypeError(f"Cannot make a cache key from {type(part).__name__}.")

    add(parts)
    return digest.hexdigest()[:40]


class ArrayCache:
    """Named arrays by key, one ``.npz`` file each. The least recently used go first."""

    def __init__(self, folder: str | Path, max_bytes: int = MAX_BYTES) -> None:
        self.folder = Path(folder)
        self.max_bytes = max_bytes

    def load(self, key: str) -> dict[str, np.ndarray] | None:
        """The arrays saved under `key`, or None if they are missing or damaged."""
        path = self._path(key)
        try:
            with zipfile.ZipFile(path) as archive:
                arrays = {name[:-4]: _read(archive, name) for name in archive.namelist()}
                if archive.comment != content_key(sorted(arrays)).encode():
                    raise ValueError("the list of arrays has changed")
        except FileNotFoundError:
            return None
        except Exception as error:  # a damaged file can fail in any of a dozen ways
            log.warning("Recomputing %s, which cannot be read: %s", path, error)
            _remove(path)
            return None
        with suppress(OSError):
            os.utime(path)
        return arrays

    def save(self, key: str, arrays: Mapping[str, np.ndarray]) -> None:
        """Store the arrays whole or, if there is no room, not at all."""
        size = sum(np.asarray(array).nbytes for array in arrays.values())
        if size > self.max_bytes:
            return
        draft = self.folder / f"{uuid.uuid4().hex}.part"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._make_room(size)
            with zipfile.ZipFile(draft, "w") as archive:
                archive.comment = content_key(sorted(arrays)).encode()
                for name, array in arrays.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                        np.save(file, array, allow_pickle=False)
            draft.replace(self._path(key))
        except OSError as error:
            log.warning("Not caching a result in %s: %s", self.folder, error)
        finally:
            _remove(draft)

    def discard(self, key: str) -> None:
        """Forget `key`, if it is there."""
        _remove(self._path(key))

    def _path(self, key: str) -> Path:
        return self.folder / f"{content_key(key)}.npz"

    def _make_room(self, size: int) -> None:
        entries = []
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):  # another thread got there first
                status = path.stat()
                if path.suffix == ".npz":
                    entries.append((status.st_mtime_ns, status.st_size, path))
                elif path.suffix == ".part" and time.time() - status.st_mtime > ABANDONED_AFTER:
                    _remove(path)
        for count, (_, entry_size, path) in enumerate(sorted(entries, reverse=True), start=2):
            size += entry_size
            if size > self.max_bytes or count > MAX_ENTRIES:
                _remove(path)


def _read(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
        if file.read(1):  # the checksum is only compared at the end of a member
            raise ValueError(f"{name} is longer than its header says")
    return array


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
