"""What edits did and how clusters were numbered: worth keeping, but not worth a click's time."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pairloom.project.snapshot import Snapshot
from pairloom.project.store import Outcome, StorageError, Store

DELAY_SECONDS = 1.0


class Records:
    """Written with the next edit, or once edits pause. One lost in a crash is worked out again."""

    def __init__(self, store: Store) -> None:
        self.outcomes = store.outcomes()
        self._numberings: dict[str, list[int]] = {}
        """Those not yet saved."""
        self._store, self._lock = store, threading.Lock()
        self._epoch = store.epoch
        self._saved = len(self.outcomes)
        self._timer: threading.Timer | None = None

    def numbers_of(self, partition: str) -> list[int] | None:
        """Return the numbers that these clusters were given before, by any process."""
        with self._lock:
            return self._store.numbering(partition) or self._numberings.get(partition)

    def add(self, outcomes: Sequence[Outcome], snapshot: Snapshot) -> None:
        with self._lock:
            self.outcomes.extend(outcomes)
            self._numberings.setdefault(snapshot.partition, snapshot.numbers.tolist())
            if self._timer:
                self._timer.cancel()
            if self._store.path:
                self._timer = threading.Timer(DELAY_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    @contextmanager
    def riding_along(self) -> Iterator[None]:
        """Save the waiting records in the same transaction as the writes inside."""
        with self._lock:
            with self._store.transaction():
                if self._store.epoch == self._epoch:  # else they are about another file's edits
                    self._store.record(self.outcomes[self._saved :], self._numberings)
                yield
            self._saved, self._numberings = len(self.outcomes), {}

    def flush(self) -> None:
        # A full or read-only disk must not stop anyone reading.
        with suppress(StorageError), self.riding_along():
            pass
