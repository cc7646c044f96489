"""From the log to its clusters, in such a way that an undo never waits for the engine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from pairloom.numeric.progress import Progress
from pairloom.project import history
from pairloom.project.cache import ArrayCache
from pairloom.project.changes import Edit
from pairloom.project.derived import Derived
from pairloom.project.records import Records
from pairloom.project.snapshot import Snapshot
from pairloom.project.source import Source
from pairloom.project.state import State
from pairloom.project.store import Outcome

GLANCE_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Task:
    """A project at one revision."""

    revision: int
    source: Source
    state: State
    edits: list[Edit]
    """Those that stand."""


class Solver:
    """Clusters one revision at a time, so that each is numbered after the one before."""

    def __init__(self, start: State, records: Records, cache: ArrayCache | None) -> None:
        self._start, self._records, self._cache = start, records, cache
        self.snapshot: Snapshot | None = None
        self._fitted: Derived | None = None
        self._wanted: Source | None = None
        self._turn = threading.Lock()
        self._fitting: WeakKeyDictionary[Source, threading.Lock] = WeakKeyDictionary()

    def overtake(self) -> None:
        """Stop waiting for whatever is being clustered. Its result will not be kept."""
        self._turn = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[object]:
        while not (turn := self._turn).acquire(timeout=GLANCE_SECONDS):
            pass
        try:
            yield turn
        finally:
            turn.release()

    def solve(self, task: Task, turn: object, progress: Progress | None) -> Snapshot:
        fitted, now = self.fit(task.source, progress), self.snapshot
        if now is None or now.source is not task.source:
            now = self._as_last_seen(task, fitted, now)
            self._keep(turn, now, [])
        if now.revision != task.revision:
            before, recall = now, self._records.numbers_of
            now = Snapshot.solve(
                task.state, task.source, before.model, before.labels, recall, task.revision
            )
            edits = [edit for edit in task.edits if edit.seq > before.revision]
            self._keep(turn, now, history.measure(edits, before, now, task.source.truth))
        return now

    def fit(self, source: Source, progress: Progress | None = None) -> Derived:
        """Return what follows from the data alone. Fitting other data does not hold it up."""
        self._wanted = source
        with self._fitting.setdefault(source, threading.Lock()):
            fitted, start = self._fitted, self._start
            if fitted is None or fitted.source is not source:
                fitted = Derived(source, start.n_clusters, start.seed, self._cache, progress)
                if self._wanted is source:
                    self._fitted = fitted
            return fitted

    def _as_last_seen(self, task: Task, fitted: Derived, old: Snapshot | None) -> Snapshot:
        """Rebuild the last clustering that was shown, so that its colours carry on."""
        seen, earlier = task.revision, None
        if old is None:
            seen = min(max((seq for seq, *_ in self._records.outcomes), default=0), seen)
        else:
            rows = pd.Index(old.source.serials).get_indexer(task.source.serials)
            earlier = np.append(old.labels, -1)[rows]
        state = self._start.after(edit for edit in task.edits if edit.seq <= seen)
        recall = self._records.numbers_of
        return Snapshot.solve(state, task.source, fitted.model, earlier, recall, seen)

    def _keep(self, turn: object, snapshot: Snapshot, outcomes: list[Outcome]) -> None:
        if turn is self._turn:
            self.snapshot = snapshot
            self._records.add(outcomes, snapshot)
