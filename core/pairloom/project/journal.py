"""A project's log and data, kept in step with its file, which others also write to."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.project.changes import Change, Result
from pairloom.project.clustering import Clustering
from pairloom.project.log import Log
from pairloom.project.source import Source
from pairloom.project.state import State
from pairloom.project.store import Outcome, StorageError, Store
from pairloom.project.versions import Versions


class Journal:
    """Hold `lock` to use it. A result that the file cannot take is written with the next edit."""

    log: Log
    source: Source
    _unsaved: list[Result]
    _unsaved_outcomes: list[Outcome]
    _clustering: Clustering | None

    def __init__(self, store: Store, source: Source | None, saves_results: bool) -> None:
        self.store, self.versions, self._saves_results = store, Versions(store), saves_results
        self.lock = threading.RLock()
        self._read_file(source)

    def synced(self) -> Log:
        """Catch up with the file."""
        with self.store.readable():
            saved = self.log.n_results - len(self._unsaved)
            entries = self.store.entries_after(self.log.revision, saved)
            if self.store.epoch != self._epoch:
                self._read_file()
            elif entries and self._unsaved:  # another process went on without our result
                self._read_file(self.source)
            else:
                self.log.extend(entries)
            if self.log.data.version != self.source.version:
                self.source = self.versions.load(self.log.data.version)
        return self.log

    def clustering(self) -> Clustering:
        """Return the clusters as last synced: the same object for as long as nothing changes."""
        log, now = self.log, self._clustering
        if now is None or now.partition is not log.partition or now.source is not self.source:
            if now is None or now.source is not self.source:
                self._clustering = Clustering(log.revision, self.source, log.state, log.partition)
            elif now.state is log.state:
                self._clustering = now.under(log.partition)
            else:
                self._clustering = now.followed_by(log.revision, log.state, log.partition)
        assert self._clustering
        return self._clustering

    @contextmanager
    def writing(self) -> Iterator[Log]:
        """Give the log as it is, and let nobody else add to it until what is inside is saved."""
        with self.lock:
            self.synced()
            with self.store.transaction():
                log = self.synced()
                self.versions.migrate()
                self.store.record(self._unsaved, self._unsaved_outcomes)
                yield log
            self._unsaved, self._unsaved_outcomes = [], []

    def add_result(self, changes: Sequence[Change], outcomes: Sequence[Outcome]) -> None:
        """Add what the engine did. A full or read-only disk must not stop anyone reading."""
        result = Result(self.log.n_results + 1, self.log.revision, tuple(changes))
        self.log.extend([result])
        self._unsaved.append(result)
        self._unsaved_outcomes += outcomes
        self.flush()

    def flush(self) -> None:
        if self._unsaved and self._saves_results:
            with suppress(StorageError), self.writing():
                pass

    def outcomes(self) -> list[Outcome]:
        return [*self._unsaved_outcomes, *self.store.outcomes()]

    def last_measured(self) -> int:
        return max([self.store.last_measured(), *(seq for seq, *_ in self._unsaved_outcomes)])

    def _read_file(self, source: Source | None = None) -> None:
        store = self.store
        with store.readable(), store.transaction(writing=False):
            asked = store.get("n_clusters")  # 0.1.0 stored numbers that the engine refuses
            count = asked if asked == "auto" else min(asked, MAX_CLUSTERS)
            self.start = State(count, store.get("seed"), method=store.get("method") or "default")
            log = Log(self.start)
            log.extend(store.entries_after(0, 0))
            self.source = source or self.versions.load(log.data.version)
            self.log, self._epoch = log, store.epoch
        self._unsaved, self._unsaved_outcomes, self._clustering = [], [], None
