"""The project file: one SQLite database. Nothing else writes to it.

It uses the rollback journal. A write-ahead log commits sooner, but then the one file is not always
the whole project, and it cannot be opened on a full disk.
"""

import json
import os
import sqlite3
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pairloom.errors import InputError
from pairloom.project.cache import content_key
from pairloom.project.changes import Change, Edit, Result, from_json, to_json

APPLICATION_ID = 0x504C4F4D  # "PLOM"
FORMAT_VERSION = 2
CHUNK_BYTES = 32 << 20  # SQLite caps a value at 1 GB, and copies it while writing
SHARED_TABLES = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE data (name TEXT, chunk INTEGER, bytes BLOB NOT NULL, PRIMARY KEY (name, chunk))",
    "CREATE TABLE images (name TEXT PRIMARY KEY, bytes BLOB NOT NULL)",
    "CREATE TABLE edits (seq INTEGER PRIMARY KEY, uid TEXT UNIQUE NOT NULL, author TEXT NOT NULL,"
    " created_at TEXT NOT NULL, kind TEXT NOT NULL, changes TEXT NOT NULL, target INTEGER)",
    "CREATE TABLE outcomes (seq INTEGER PRIMARY KEY, moved INTEGER, predicted INTEGER,"
    " agreement REAL)",
)
TABLES = {
    1: {
        *SHARED_TABLES,
        "CREATE TABLE numberings (partition TEXT PRIMARY KEY, numbers TEXT NOT NULL)",
    },
    2: {
        *SHARED_TABLES,
        "CREATE TABLE versions (number INTEGER PRIMARY KEY, about TEXT NOT NULL)",
        "CREATE TABLE results (seq INTEGER PRIMARY KEY, uid TEXT NOT NULL,"
        " after_edit INTEGER NOT NULL, changes TEXT NOT NULL)",
    },
}
"""By format version."""
GONE = "There is no such project here. It may have been deleted or moved."

Outcome = tuple[int, int | None, bool | None, float | None]


class StorageError(InputError):
    """The project file could not be read or written. What was saved before is unchanged."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def address_of(path: Path, mode: str) -> str:
    """A URI that SQLite opens. `Path.as_uri` puts a network drive's server where it is refused."""
    return f"file:{quote(os.fsencode(path.resolve()), safe='')}?mode={mode}"


def in_use(path: Path) -> bool:
    """Tell whether anything is reading or writing this database right now."""
    try:
        with closing(sqlite3.connect(address_of(path, "rw"), uri=True, timeout=0)) as db:
            db.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


class Store:
    """Safe to share between threads. A write has reached the disk when its call returns."""

    def __init__(self, path: Path | None, mode: str = "rw") -> None:
        self.path = path
        self.epoch = 0
        """Rises when the file turns out to have been swapped for another, such as a backup."""
        self._lock = threading.RLock()
        self._db = self._connect(mode)
        self._watched: tuple[int, ...] | None = None
        """How the file last looked from outside, if it is being watched."""
        self._origin: object = None
        self._latest: list[tuple[str, int, str]] = []

    @classmethod
    def create(cls, path: Path | None) -> Self:
        store = cls(path, "rwc")
        with store.transaction() as db:
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            store.upgrade()
        return store

    @classmethod
    def open(cls, path: Path) -> Self:
        store = cls(path)
        try:
            store._look_over()
        except StorageError:
            store.close()  # Windows cannot delete a file that is open
            raise
        return store

    @property
    def format(self) -> int:
        return self._read("PRAGMA user_version")[0][0]

    @property
    def read_only(self) -> bool:
        """The journal is a file beside the project's, so the folder must be writable too."""
        places = (self.path, self.path.parent) if self.path else ()
        return not all(os.access(place, os.W_OK) for place in places)

    def upgrade(self) -> None:
        """Give the file the current format's tables."""
        with self.transaction() as db:
            db.execute("DROP TABLE IF EXISTS numberings")
            for table in sorted(TABLES[FORMAT_VERSION] - self._layout()):
                db.execute(table)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def refresh(self) -> None:
        """Connect anew if anything else has touched the file.

        SQLite would go on with a file that was deleted or renamed over, with the permissions that
        it first had, and with cached pages if a copy over it has been saved as often.
        """
        with self._lock:
            if self._watched is None or self._db.in_transaction or self._status() == self._watched:
                return
            stale, self._db = self._db, self._connect("rw")
            stale.close()
            origin, latest = self._origin, self._latest
            self._look_over()
            if origin != self._origin or not all(self._has(*edit) for edit in latest):
                self.epoch += 1

    def close(self) -> None:
        with self._lock:
            self._watched = None
            self._db.close()

    @contextmanager
    def transaction(self, writing: bool = True) -> Iterator[sqlite3.Connection]:
        """Make what is read or written inside happen together or not at all. May be nested."""
        with self._lock, self._explained():
            if self._db.in_transaction:
                yield self._db
                return
            self.refresh()
            self._db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            with self._db:
                yield self._db
                latest = self._last_entries()
            self._latest = latest
            if writing and self._watched:
                self._watched = self._status()

    @contextmanager
    def readable(self) -> Iterator[None]:
        """Explain any failure to make sense of what is read inside."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, OSError, EOFError) as error:
            raise StorageError(f"{self._name} is damaged or incomplete.") from error

    def get(self, key: str) -> Any:
        found = self._read("SELECT value FROM meta WHERE key = ?", key)
        return json.loads(found[0][0]) if found else None

    def put(self, **values: Any) -> None:
        rows = [(key, json.dumps(value)) for key, value in values.items()]
        self._write("REPLACE INTO meta VALUES (?, ?)", rows)

    def describe(
        self, name: str, n_clusters: int | str, seed: int = 0, method: str = "default"
    ) -> None:
        """Give a new project its name and the settings that its log starts from."""
        self.put(name=name, created_at=now(), n_clusters=n_clusters, seed=seed, method=method)

    def versions(self) -> dict[int, dict[str, Any]]:
        """Describe each version of the data. Format 1 held only one, described in `meta`."""
        if self.format > 1:
            return {n: json.loads(about) for n, about in self._read("SELECT * FROM versions")}
        parts = {name: name for (name,) in self._read("SELECT DISTINCT name FROM data")}
        about = {"key": self.get("data_key"), "schema": self.get("schema"), "parts": parts}
        return {1: about | {"name": self.get("name")}}

    def put_version(self, number: int, about: Mapping[str, Any]) -> None:
        self._write("REPLACE INTO versions VALUES (?, ?)", [(number, json.dumps(about))])

    def read_part(self, name: str) -> bytes:
        chunks = self._read("SELECT bytes FROM data WHERE name = ? ORDER BY chunk", name)
        if not chunks:
            raise StorageError(f"{self._name} is damaged or incomplete.")
        return b"".join(chunk for (chunk,) in chunks)

    def write_part(self, part: bytes | memoryview) -> str:
        """Store bytes under their hash, and so only once. Return that name."""
        view = memoryview(part).cast("B")
        name = content_key(view)
        starts = range(0, max(len(view), 1), CHUNK_BYTES)
        chunks = ((name, at // CHUNK_BYTES, view[at : at + CHUNK_BYTES]) for at in starts)
        self._write("INSERT OR IGNORE INTO data VALUES (?, ?, ?)", chunks)
        return name

    def image_names(self) -> list[str]:
        return [name for (name,) in self._read("SELECT name FROM images ORDER BY rowid")]

    def read_image(self, name: str) -> bytes:
        for (image,) in self._read("SELECT bytes FROM images WHERE name = ?", name):
            return image
        raise KeyError(name)

    def write_image(self, image: bytes) -> str:
        name = content_key(image)
        self._write("INSERT OR IGNORE INTO images VALUES (?, ?)", [(name, image)])
        return name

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
        with self.transaction(writing=False):
            return bool(self._read("SELECT 1 FROM edits WHERE uid = ?", uid))

    def entries_after(self, edit: int, result: int) -> list[Edit | Result]:
        """Return the later edits and results, in the order in which they were written."""
        query = "SELECT seq, author, created_at, kind, changes, target FROM edits WHERE seq > ?"
        with self.transaction(writing=False):
            edits, results = self._read(query, edit), []
            if self.format > 1:
                results = self._read(
                    "SELECT seq, after_edit, changes FROM results WHERE seq > ?", result
                )
        entries: dict[tuple[int, int], Edit | Result] = {
            (seq, 0): Edit(seq, author, created_at, kind, from_json(changes), target)
            for seq, author, created_at, kind, changes, target in edits
        }
        for seq, after, changes in results:
            entries[after, seq] = Result(seq, after, from_json(changes))
        return [entries[place] for place in sorted(entries)]

    def last_edited(self) -> str | None:
        found = self._read("SELECT created_at FROM edits ORDER BY seq DESC LIMIT 1")
        return found[0][0] if found else None

    def outcomes(self) -> list[Outcome]:
        return self._read("SELECT * FROM outcomes ORDER BY seq")

    def last_measured(self) -> int:
        return self._read("SELECT max(seq) FROM outcomes")[0][0] or 0

    def record(self, results: Iterable[Result], outcomes: Iterable[Outcome]) -> None:
        rows = [(r.number, uuid.uuid4().hex, r.after, to_json(r.changes)) for r in results]
        self._write("INSERT INTO results VALUES (?, ?, ?, ?)", rows)
        self._write("INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?, ?)", outcomes)

    def copy_to(self, path: Path) -> None:
        """Write a compact copy, free of the deleted data that unused pages may still hold.

        No edit can be saved while the file is being read. Data and pictures never change once
        written, so they are read a row at a time, and edits get their turn in between.
        """
        if self.path is None:
            self._read("VACUUM INTO ?", str(path))
            return
        with self._explained(), closing(Store(path, "rwc")._db) as db:
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            db.execute("ATTACH ? AS source", [address_of(self.path, "ro")])
            db.execute("BEGIN")
            listing = "SELECT name, sql FROM source.sqlite_schema WHERE type = 'table'"
            later = {}
            for table, definition in db.execute(listing).fetchall():
                db.execute(definition)
                if table in ("data", "images"):
                    later[table] = sorted(db.execute(f"SELECT rowid FROM source.{table}"))
                else:
                    db.execute(f"INSERT INTO main.{table} SELECT * FROM source.{table}")
            (version,) = db.execute("PRAGMA source.user_version").fetchone()
            db.execute("COMMIT")
            for table, rows in later.items():
                one = f"INSERT INTO main.{table} SELECT * FROM source.{table} WHERE rowid = ?"
                db.executemany(one, rows)
            db.execute("PRAGMA synchronous = FULL")
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {version}")

    @property
    def _name(self) -> str:
        return self.path.name if self.path else "The project"

    def _connect(self, mode: str) -> sqlite3.Connection:
        address = address_of(self.path, mode) if self.path else ":memory:"
        with self._explained():
            db = sqlite3.connect(
                address, uri=True, timeout=30, check_same_thread=False, isolation_level=None
            )
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain sync stops at the drive's cache
        return db

    def _status(self) -> tuple[int, ...]:
        assert self.path
        try:
            found = self.path.stat()
        except OSError as error:
            raise StorageError(GONE) from error
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_mode

    def _look_over(self) -> None:
        """Refuse a file that is not a project of a known format, and note which project it is."""
        status = self._status()
        [(application,)] = self._read("PRAGMA application_id")
        if application == APPLICATION_ID and self.format > FORMAT_VERSION:
            raise StorageError(
                f"{self._name} was saved by a newer version of Pairloom (format {self.format};"
                f" this one reads up to {FORMAT_VERSION}). Update Pairloom to open it."
            )
        # A file from elsewhere could hold views or triggers, so its layout must be exactly ours.
        if application != APPLICATION_ID or self._layout() != TABLES.get(self.format):
            raise StorageError(f"{self._name} is not a Pairloom project.")
        with self.readable():
            self._origin = self.get("created_at"), self.get("n_clusters"), self.versions()[1]["key"]
        self._latest, self._watched = self._last_entries(), status

    def _layout(self) -> set[str]:
        return {sql for (sql,) in self._read("SELECT sql FROM sqlite_master") if sql}

    def _last_entries(self) -> list[tuple[str, int, str]]:
        query = "SELECT '{0}', seq, uid FROM {0} ORDER BY seq DESC LIMIT 1"
        tables = ("edits", "results")[: self.format]
        return [entry for table in tables for entry in self._read(query.format(table))]

    def _has(self, table: str, seq: int, uid: str) -> bool:
        if table == "results" and self.format == 1:
            return False
        return bool(self._read(f"SELECT 1 FROM {table} WHERE seq = ? AND uid = ?", seq, uid))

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
            kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            cause = {
                "SQLITE_FULL": "could not be saved because the disk is full. Free some space;"
                " everything saved before is intact",
                "SQLITE_READONLY": "could not be saved because it, or its folder, is read-only",
                "SQLITE_NOTADB": "is not a Pairloom project",
                "SQLITE_CORRUPT": "is damaged or incomplete",
            }.get(kind, f"could not be read or saved ({error})")
            raise StorageError(f"{self._name} {cause}.") from error
