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
        self.outcomes, self.numberings = store.outcomes(), store.numberings()
        self._store, self._lock = store, threading.Lock()
        self._epoch = store.epoch
        self._saved = len(self.outcomes), len(self.numberings)
        self._timer: threading.Timer | None = None

    def add(self, outcomes: Sequence[Outcome], snapshot: Snapshot) -> None:
        with self._lock:
            self.outcomes.extend(outcomes)
            self.numberings.setdefault(snapshot.partition, snapshot.numbers.tolist())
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
            outcomes = self.outcomes[self._saved[0] :]
            numberings = dict(list(self.numberings.items())[self._saved[1] :])
            with self._store.transaction():
                if self._store.epoch == self._epoch:  # else they are about another file's edits
                    self._store.record(outcomes, numberings)
                yield
            self._saved = len(self.outcomes), len(self.numberings)

    def flush(self) -> None:
        # A full or read-only disk must not stop anyone reading.
        with suppress(StorageError), self.riding_along():
            pass
