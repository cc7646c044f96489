"""One open project, shared by everyone who is looking at it."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from pairloom.data import Dataset, Features, Schema
from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import history
from pairloom.project.cache import ArrayCache
from pairloom.project.changes import DATA, REDO, UNDO, Change, Edit, Rekey, ids_in
from pairloom.project.derived import Derived, Layout
from pairloom.project.log import Log
from pairloom.project.records import Records
from pairloom.project.snapshot import Snapshot
from pairloom.project.source import Source
from pairloom.project.state import State
from pairloom.project.store import StorageError, Store


class Project:
    """Thread-safe. Saving an edit never waits for a clustering."""

    def __init__(
        self, store: Store, cache: ArrayCache | None = None, source: Source | None = None
    ) -> None:
        self._store, self._cache = store, cache
        self._start = State(store.get("n_clusters"), store.get("seed"))
        self._log = Log(self._start)
        self._log.extend(store.edits_after(0))
        self._source = source or Source.load(store)
        self._records = Records(store)
        self._derived: Derived | None = None
        self._snapshot: Snapshot | None = None
        self._editing, self._solving = threading.RLock(), threading.RLock()

    @classmethod
    def in_memory(
        cls, dataset: Dataset, schema: Schema, n_clusters: int | str, seed: int = 0
    ) -> Self:
        """Return a project that is stored nowhere, for one-off work."""
        store = Store.create(None)
        store.describe(dataset.name, n_clusters, seed)
        return cls(store, source=Source.new(dataset, schema))

    @classmethod
    def from_file(cls, path: Path, cache: ArrayCache | None = None) -> Self:
        store = Store.open(path)
        try:
            return cls(store, cache)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, OSError, EOFError) as error:
            raise StorageError(f"{path.name} is damaged or incomplete.") from error

    @property
    def id(self) -> str:
        return self._store.path.stem if self._store.path else ""

    @property
    def name(self) -> str:
        return str(self._store.get("name"))

    def rename(self, name: str) -> None:
        self._store.put(name=name)

    @property
    def dataset(self) -> Dataset:
        return self._source.dataset

    @property
    def schema(self) -> Schema:
        return self._source.schema

    @property
    def ids(self) -> pd.Index:
        return self._source.ids

    @property
    def source(self) -> Source:
        """The dataset, schema and ids together, unaffected by a later replacement."""
        return self._source

    @property
    def features(self) -> Features:
        return self._source.features()

    @property
    def revision(self) -> int:
        """Rises with every edit, by anyone."""
        with self._editing:
            return self._synced().revision

    @property
    def last_author(self) -> str:
        return self._log.last_author

    def commit(
        self, author: str, kind: str, changes: Sequence[Change], uid: str | None = None
    ) -> None:
        """Save one undo step. A second commit with the same `uid` does nothing."""
        if changes:
            with self._records.riding_along():
                self._store.append(author, kind, changes, uid=uid)

    def has_edit(self, uid: str) -> bool:
        return self._store.has_edit(uid)

    def undo(self, author: str, uid: str | None = None) -> Edit | None:
        """Take back this author's latest standing edit, and return it."""
        return self._step(UNDO, self.next_undo, author, uid)

    def redo(self, author: str, uid: str | None = None) -> Edit | None:
        return self._step(REDO, self.next_redo, author, uid)

    def next_undo(self, author: str) -> Edit | None:
        with self._editing:
            return self._synced().next_undo(author)

    def next_redo(self, author: str) -> Edit | None:
        with self._editing:
            return self._synced().next_redo(author)

    @property
    def state(self) -> State:
        """The stored pairs, names and settings, without waiting for their clustering."""
        with self._editing:
            return self._synced().state

    def replace_data(
        self, dataset: Dataset, schema: Schema, author: str = "", progress: Progress | None = None
    ) -> None:
        """Change the rows or the features. Pairs and names stay with their ids."""
        source = Source.new(dataset, schema, self._source)
        source.check(progress)
        with self._editing:
            log = self._synced()
            changes = (change for edit in log.edits.values() for change in edit.changes)
            new_ids = source.new_ids_for(self._source, {i for c in changes for i in ids_in(c)})
            with self._store.transaction():
                source.save(self._store)
                self._store.append(author, DATA, [Rekey(new_ids)] if new_ids else [])
            self._source = source

    def prepare(self, progress: Progress | None = None) -> Snapshot:
        """Return the current snapshot, reporting progress if the engine has to be fitted."""
        with self._solving:
            with self._editing:
                log, source = self._synced(), self._source
                state, revision = log.state, log.revision
            before, fitted = self._snapshot, self._derived
            if not (fitted and fitted.source is source):
                fitted = Derived(source, self._start.n_clusters, state.seed, self._cache, progress)
                before = self._as_last_seen(fitted, revision)
                self._snapshot, self._derived = before, fitted
            assert before is not None
            if before.revision != revision:
                before = self._snapshot = self._advance(before, state, revision, source)
            return before

    @property
    def is_prepared(self) -> bool:
        return self._derived is not None and self._derived.source is self._source

    def snapshot(self) -> Snapshot:
        return self.prepare()

    def baseline(self) -> Snapshot:
        return self.snapshot().without_pairs

    def layout(self) -> Layout:
        with self._solving:
            self.prepare()
            assert self._derived is not None
            return self._derived.layout()

    def positions(self, layout_key: str) -> np.ndarray:
        """Return the map of that key: a browser may still show the draft when UMAP is done."""
        layout = self.layout()
        assert self._derived is not None
        return layout.xy if layout.key == layout_key else self._derived.draft

    def history(self) -> list[history.Step]:
        """Return the edits that stand, oldest first, with what each did."""
        self.prepare()
        with self._editing:
            return history.steps(self._log.standing(), self._records.outcomes)

    def get_result(self, name: str) -> Any:
        return self._store.get(f"result:{name}")

    def put_result(self, name: str, value: Any) -> None:
        """Keep a small JSON value with the project, outside the log and its undo."""
        self._store.put(**{f"result:{name}": value})

    def save_copy(self, path: Path) -> None:
        """Write the whole project to a new file."""
        self._records.flush()
        self._store.copy_to(path)

    def close(self) -> None:
        self._records.flush()
        self._store.close()

    def _step(
        self, kind: str, find: Callable[[str], Edit | None], author: str, uid: str | None
    ) -> Edit | None:
        with self._editing:
            if edit := find(author):
                with self._records.riding_along():
                    self._store.append(author, kind, target=edit.seq, uid=uid)
            return edit

    def _synced(self) -> Log:
        """Catch up with the file, which other threads and processes append to."""
        known = self._log.data_revision
        self._log.extend(self._store.edits_after(self._log.revision))
        if self._log.data_revision != known and self._store.get("data_key") != self._source.key:
            self._source = Source.load(self._store)
        return self._log

    def _as_last_seen(self, fitted: Derived, revision: int) -> Snapshot:
        """Rebuild the last clustering that was shown, so that its colours carry on."""
        seen = min(max((seq for seq, *_ in self._records.outcomes), default=0), revision)
        if self._snapshot is not None:
            seen = revision
        with self._editing:
            standing = self._log.standing()
        state = self._start.after(edit for edit in standing if edit.seq <= seen)
        ids, old = fitted.source.ids, self._snapshot
        earlier = None
        if old is not None:
            earlier = pd.Series(old.labels, old.ids).reindex(ids, fill_value=-1).to_numpy()
        snapshot = Snapshot.solve(
            state, fitted.source, fitted.model, earlier, self._records.numberings.get, seen
        )
        self._records.add([], snapshot)
        return snapshot

    def _advance(self, before: Snapshot, state: State, revision: int, source: Source) -> Snapshot:
        after = Snapshot.solve(
            state, source, before.model, before.labels, self._records.numberings.get, revision
        )
        with self._editing:
            seqs = range(before.revision + 1, revision + 1)
            edits = [self._log.edits[seq] for seq in seqs if seq in self._log.edits]
        self._records.add(history.measure(edits, before, after, source.truth), after)
        return after
