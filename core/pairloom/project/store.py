"""The project file: one SQLite database. Nothing else writes to it.

It uses the rollback journal. A write-ahead log commits sooner, but then the one file is not always
the whole project, and it cannot be opened on a full disk.
"""

import json
import sqlite3
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from pairloom.errors import InputError
from pairloom.project.changes import Change, Edit, from_json, to_json

APPLICATION_ID = 0x504C4F4D  # "PLOM"
FORMAT_VERSION = 1
CHUNK_BYTES = 32 << 20  # SQLite caps a value at 1 GB, and copies it while writing
TABLES = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE data (name TEXT, chunk INTEGER, bytes BLOB NOT NULL, PRIMARY KEY (name, chunk))",
    "CREATE TABLE images (name TEXT PRIMARY KEY, bytes BLOB NOT NULL)",
    "CREATE TABLE edits (seq INTEGER PRIMARY KEY, uid TEXT UNIQUE NOT NULL, author TEXT NOT NULL,"
    " created_at TEXT NOT NULL, kind TEXT NOT NULL, changes TEXT NOT NULL, target INTEGER)",
    "CREATE TABLE outcomes (seq INTEGER PRIMARY KEY, moved INTEGER, predicted INTEGER,"
    " agreement REAL)",
    "CREATE TABLE numberings (partition TEXT PRIMARY KEY, numbers TEXT NOT NULL)",
)

Outcome = tuple[int, int | None, bool | None, float | None]


class StorageError(InputError):
    """The project file could not be read or written. What was saved before is unchanged."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    """Safe to share between threads. A write has reached the disk when its call returns."""

    def __init__(self, path: Path | None, mode: str = "rw") -> None:
        self.path = path
        self._lock = threading.RLock()
        address = f"{path.resolve().as_uri()}?mode={mode}" if path else ":memory:"
        with self._explained():
            self._db = sqlite3.connect(
                address, uri=True, timeout=30, check_same_thread=False, isolation_level=None
            )
            self._db.execute("PRAGMA synchronous = EXTRA")

    @classmethod
    def create(cls, path: Path | None) -> Self:
        store = cls(path, "rwc")
        with store.transaction() as db:
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table in TABLES:
                db.execute(table)
        return store

    @classmethod
    def open(cls, path: Path) -> Self:
        store = cls(path)
        [(application,)] = store._read("PRAGMA application_id")
        [(version,)] = store._read("PRAGMA user_version")
        if application == APPLICATION_ID and version > FORMAT_VERSION:
            raise StorageError(
                f"{path.name} was saved by a newer version of Pairloom (format {version}; this one"
                f" reads up to {FORMAT_VERSION}). Update Pairloom to open it."
            )
        # A file from elsewhere could hold views or triggers, so its layout must be exactly ours.
        layout = {sql for (sql,) in store._read("SELECT sql FROM sqlite_master") if sql}
        if application != APPLICATION_ID or layout != set(TABLES):
            raise StorageError(f"{path.name} is not a Pairloom project.")
        return store

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Make the writes inside happen together or not at all. May be nested."""
        with self._lock, self._explained():
            if self._db.in_transaction:
                yield self._db
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield self._db

    def get(self, key: str) -> Any:
        found = self._read("SELECT value FROM meta WHERE key = ?", key)
        return json.loads(found[0][0]) if found else None

    def put(self, **values: Any) -> None:
        rows = [(key, json.dumps(value)) for key, value in values.items()]
        self._write("REPLACE INTO meta VALUES (?, ?)", rows)

    def describe(self, name: str, n_clusters: int | str, seed: int = 0) -> None:
        """Give a new project its name and the settings that its log starts from."""
        self.put(name=name, created_at=now(), n_clusters=n_clusters, seed=seed)

    def read_data(self) -> dict[str, bytes]:
        with self._lock:
            query = "SELECT bytes FROM data WHERE name = ? ORDER BY chunk"
            return {
                name: b"".join(chunk for (chunk,) in self._read(query, name))
                for (name,) in self._read("SELECT DISTINCT name FROM data")
            }

    def write_data(
        self, parts: Mapping[str, bytes | memoryview], images: Mapping[str, bytes]
    ) -> None:
        views = {name: memoryview(part).cast("B") for name, part in parts.items()}
        chunks = (
            (name, start // CHUNK_BYTES, view[start : start + CHUNK_BYTES])
            for name, view in views.items()
            for start in range(0, max(len(view), 1), CHUNK_BYTES)
        )
        with self.transaction() as db:
            db.execute("DELETE FROM data")
            db.executemany("INSERT INTO data VALUES (?, ?, ?)", chunks)
            if not (isinstance(images, StoredImages) and images.store is self):
                db.execute("DELETE FROM images")
                db.executemany("INSERT INTO images VALUES (?, ?)", images.items())

    def append(
        self,
        author: str,
        kind: str,
        changes: Sequence[Change] = (),
        target: int | None = None,
        uid: str | None = None,
    ) -> None:
        """Add an edit to the log, unless one with this `uid` is there already."""
        row = (uid or uuid.uuid4().hex, author, now(), kind, to_json(changes), target)
        self._write("INSERT OR IGNORE INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?)", [row])

    def has_edit(self, uid: str) -> bool:
        return bool(self._read("SELECT 1 FROM edits WHERE uid = ?", uid))

    def edits_after(self, seq: int) -> list[Edit]:
        query = "SELECT seq, author, created_at, kind, changes, target FROM edits WHERE seq > ?"
        return [
            Edit(number, author, created_at, kind, from_json(changes), target)
            for number, author, created_at, kind, changes, target in self._read(query, seq)
        ]

    def last_edited(self) -> str | None:
        found = self._read("SELECT created_at FROM edits ORDER BY seq DESC LIMIT 1")
        return found[0][0] if found else None

    def outcomes(self) -> list[Outcome]:
        return self._read("SELECT * FROM outcomes ORDER BY seq")

    def numberings(self) -> dict[str, list[int]]:
        return {key: json.loads(text) for key, text in self._read("SELECT * FROM numberings")}

    def record(self, outcomes: Iterable[Outcome], numberings: Mapping[str, list[int]]) -> None:
        rows = [(partition, json.dumps(numbers)) for partition, numbers in numberings.items()]
        with self.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?, ?)", outcomes)
            db.executemany("INSERT OR IGNORE INTO numberings VALUES (?, ?)", rows)

    def copy_to(self, path: Path) -> None:
        """Write a compact copy, free of the deleted data that unused pages may still hold."""
        with self._explained(), closing(Store(self.path, "ro")) as reader:
            (reader if self.path else self)._read("VACUUM INTO ?", str(path))

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._db.execute(query, values).fetchall()

    def _write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction() as db:
            db.executemany(statement, rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = self.path.name if self.path else "The project"
            cause = {
                "SQLITE_FULL": "could not be saved because the disk is full. Free some space;"
                " everything saved before is intact",
                "SQLITE_NOTADB": "is not a Pairloom project",
                "SQLITE_CORRUPT": "is damaged or incomplete",
            }.get(getattr(error, "sqlite_errorname", ""), f"could not be read or saved ({error})")
            raise StorageError(f"{name} {cause}.") from error


class StoredImages(Mapping[str, bytes]):
    """A project's thumbnails, read one at a time."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def __getitem__(self, name: str) -> bytes:
        for (image,) in self.store._read("SELECT bytes FROM images WHERE name = ?", name):
            return image
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for (name,) in self.store._read("SELECT name FROM images ORDER BY rowid"))

    def __len__(self) -> int:
        return self.store._read("SELECT count(*) FROM images")[0][0]

    def __bool__(self) -> bool:
        return bool(self.store._read("SELECT 1 FROM images LIMIT 1"))
