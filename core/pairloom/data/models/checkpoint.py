"""The finished steps of a long run of a model, so that it resumes after any interruption."""

import sqlite3
import time
from contextlib import closing, suppress
from typing import Any

import numpy as np

from pairloom.data.home import home

KEPT_SECONDS = 7 * 24 * 3600


class Checkpoint:
    """All of it can be computed again, so no fault here is fatal."""

    def __init__(self, run: str) -> None:
        self._path = home() / "cache" / "unfinished" / f"{run}.sqlite"
        with suppress(OSError):
            for path in self._path.parent.glob("*"):
                if time.time() - path.stat().st_mtime > KEPT_SECONDS:
                    path.unlink()

    def steps(self) -> dict[int, np.ndarray]:
        """Return the vectors of the finished steps, flattened."""
        rows = self._execute("SELECT step, vectors FROM steps") if self._path.exists() else []
        return {step: np.frombuffer(vectors, np.float32) for step, vectors in rows}

    def save(self, step: int, vectors: np.ndarray) -> None:
        self._execute("REPLACE INTO steps VALUES (?, ?)", step, vectors.tobytes())

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with suppress(OSError, sqlite3.Error):
            for folder in reversed(self._path.parents[:3]):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS steps (step PRIMARY KEY, vectors)")
                return database.execute(statement, values).fetchall()
        return []
