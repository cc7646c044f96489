"""Running the engine on the log, in such a way that no edit and no undo waits for it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from pairloom.numeric.progress import Progress
from pairloom.project import history
from pairloom.project.background import Background
from pairloom.project.cache import ArrayCache
from pairloom.project.changes import ByHand, Status
from pairloom.project.clustering import Clustering
from pairloom.project.derived import Derived
from pairloom.project.journal import Journal
from pairloom.project.settling import settle
from pairloom.project.snapshot import Snapshot
from pairloom.project.source import Source
from pairloom.project.store import Outcome

GLANCE_SECONDS = 0.05


class Solver:
    """Settles one revision at a time, and stores each result before it is shown."""

    def __init__(self, journal: Journal, cache: ArrayCache | None) -> None:
        self._journal, self._cache = journal, cache
        self.snapshot: Snapshot | None = None
        self._early: Snapshot | None = None
        self._fitted: Derived | None = None
        self._wanted: Source | None = None
        self._fitting: WeakKeyDictionary[Source, threading.Lock] = WeakKeyDictionary()
        self._turn, self._turn_for = threading.Lock(), (journal.log, 0)
        self._preparing: tuple[int, Background] | None = None

    def prepare(self, progress: Progress | None = None) -> Snapshot:
        found = self._ready()
        while found is None:
            with self._my_turn():
                found = self._ready() or self._solve(progress)
        return found

    def prepare_within(
        self, seconds: float, progress: Progress | None, eager: bool
    ) -> Snapshot | None:
        journal = self._journal
        with journal.lock:
            if ready := self._ready():
                return ready
            revision = journal.log.revision
            if self._preparing is None or self._preparing[0] != revision:
                self._preparing = revision, Background(self.prepare)
            work = self._preparing[1]
            if eager and not work.done.is_set() and (early := self._as_done_by_hand()):
                return early
        if not work.done.wait(seconds):
            if progress:
                progress(work.share, work.words)
            return None
        with journal.lock:
            if self._preparing and self._preparing[1] is work:
                self._preparing = None
            if work.error and journal.synced().revision == revision:
                raise work.error
            # Others may have edited since, but a page that waited for them might never show.
            found = self.snapshot
            usable = found and found.revision >= revision and found.source is journal.source
            return found if usable else None

    def fit(self, source: Source, progress: Progress | None = None) -> Derived:
        """Return what follows from the data alone. Fitting other data does not hold it up."""
        self._wanted = source
        with self._fitting.setdefault(source, threading.Lock()):
            fitted, start = self._fitted, self._journal.start
            if fitted is None or fitted.source is not source:
                fitted = Derived(source, start.n_clusters, start.seed, self._cache, progress)
                if self._wanted is source:
                    self._fitted = fitted
            return fitted

    def _ready(self) -> Snapshot | None:
        with self._journal.lock:
            log, found = self._journal.synced(), self.snapshot
            current = found and found.partition is log.partition
            return found if found and current and found.source is self._journal.source else None

    def _as_done_by_hand(self) -> Snapshot | None:
        now, log, last = self._journal.clustering(), self._journal.log, self.snapshot
        if last is None or last.source is not now.source or now.awaits_engine:
            return None
        since = (log.edits.get(seq) for seq in range(last.revision + 1, now.revision + 1))
        if not all(edit and ByHand() in edit.changes for edit in since):
            return None
        if self._early is None or self._early.partition is not now.partition:
            self._early = Snapshot(now, last.model)
        return self._early

    @contextmanager
    def _my_turn(self) -> Iterator[None]:
        """Wait for the solve under way, unless an undo or a gesture has made it useless."""
        while True:
            with self._journal.lock:
                log = self._journal.synced()
                if self._turn_for != (log, log.arranged_at):
                    self._turn, self._turn_for = threading.Lock(), (log, log.arranged_at)
                turn = self._turn
            if turn.acquire(timeout=GLANCE_SECONDS):
                break
        try:
            yield
        finally:
            turn.release()

    def _solve(self, progress: Progress | None) -> Snapshot | None:
        """Return None if the clusters were changed meanwhile."""
        journal = self._journal
        with journal.lock:
            log, now, last = journal.synced(), journal.clustering(), self.snapshot
            arranged_at, reserved = log.arranged_at, log.reserved()
        fitted = self.fit(now.source, progress).model
        after, model = settle(
            now, last.model if last and last.source is now.source else fitted, reserved
        )
        changes = now.partition.changes_to(after.partition)
        with journal.lock:
            if journal.synced() is not log or log.arranged_at != arranged_at:
                return None
            if changes:
                if log.revision != now.revision:  # later pairs are still to be answered
                    changes.append(Status("unsettled", True))
                journal.add_result(changes, self._outcomes(now, after))
                if journal.log is not log:  # another process stored its result first
                    return None
            if log.revision == now.revision:
                after.partition = log.partition
            self.snapshot, self._early = Snapshot(after, model), None
            return self.snapshot

    def _outcomes(self, before: Clustering, after: Clustering) -> list[Outcome]:
        if not before.sizes:
            return []
        known = self._journal.last_measured()
        edits = [e for e in self._journal.log.standing() if known < e.seq <= before.revision]
        return history.measure(edits, before, after, self.snapshot)
