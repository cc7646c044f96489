"""One open project, shared by everyone who is looking at it."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.data import Dataset, Features, Schema
from pairloom.data.matching import Follow
from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import history, replacement
from pairloom.project.background import Background
from pairloom.project.cache import ArrayCache
from pairloom.project.changes import DATA, REDO, UNDO, Change, Edit, Rekey
from pairloom.project.derived import Layout
from pairloom.project.log import Log
from pairloom.project.records import Records
from pairloom.project.snapshot import Snapshot
from pairloom.project.solver import Solver, Task
from pairloom.project.source import Source
from pairloom.project.state import State
from pairloom.project.store import Store
from pairloom.project.versions import Versions


class Project:
    """Thread-safe. Saving an edit never waits for a clustering."""

    _log: Log
    _source: Source
    _solver: Solver
    _preparing: tuple[int, Background] | None

    def __init__(
        self, store: Store, cache: ArrayCache | None = None, source: Source | None = None
    ) -> None:
        self._store, self._cache, self._versions = store, cache, Versions(store)
        self._editing = threading.RLock()
        self._read_file(source)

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
        return cls(Store.open(path), cache)

    @property
    def id(self) -> str:
        return self._store.path.stem if self._store.path else ""

    @property
    def name(self) -> str:
        return str(self._store.get("name"))

    @property
    def read_only(self) -> bool:
        return self._store.read_only

    def refresh(self) -> None:
        """Catch up with the file, which may have been edited, restored or deleted from outside."""
        with self._editing:
            self._synced()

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

    def plan_replacement(
        self, dataset: Dataset, schema: Schema, follow: Follow | None = None
    ) -> replacement.Replacement:
        """Return what `replace_data` would do."""
        with self._editing:
            self._synced()
            if self._source.versions is None:  # one-off work stores its data only if it must
                self._versions.add(self._source)
            old = self._source
        return replacement.plan(self._versions, old, dataset, schema, follow)

    def ids_under(self, source: Source) -> dict[str, str]:
        """Return the ids in the log that turning to `source` would change, with what to."""
        with self._editing:
            changes = replacement.turn(self._versions, self._synced(), source)
        return next((change.new_ids for change in changes if isinstance(change, Rekey)), {})

    def replace_data(
        self,
        dataset: Dataset,
        schema: Schema,
        author: str = "",
        progress: Progress | None = None,
        follow: Follow | None = None,
    ) -> None:
        """Change the rows or their roles, as one undo step. Pairs and names stay with their rows.

        `follow` says what to go by if the ids and the content disagree about which row is which.
        """
        planned = self.plan_replacement(dataset, schema, follow)
        source, old = planned.source, planned.replaces
        same_data = old.version if source.dataset is old.dataset else None
        source.check(progress)
        with self._editing:
            with self._store.transaction():
                log = self._synced()
                if self._source is not old:
                    raise InputError("Someone changed the data just now. Look it over, and retry.")
                self._versions.add(source, same_data)
                self._store.append(author, DATA, replacement.turn(self._versions, log, source))
            self._source = source
            self._synced()

    def prepare(self, progress: Progress | None = None) -> Snapshot:
        """Return the current snapshot, reporting progress if the engine has to be fitted."""
        if ready := self._ready():
            return ready
        solver = self._solver
        with solver.turn() as turn:
            with self._editing:
                log = self._synced()
                task = Task(log.revision, self._source, log.state, log.standing())
            if solver is self._solver:
                return solver.solve(task, turn, progress)
        return self.prepare(progress)

    def prepare_within(self, seconds: float, progress: Progress | None = None) -> Snapshot | None:
        """Like `prepare`, but return None once the time is up. The work carries on."""
        with self._editing:
            if ready := self._ready():
                return ready
            revision = self._log.revision
            if self._preparing is None or self._preparing[0] != revision:
                self._preparing = revision, Background(self.prepare)
            work = self._preparing[1]
        if not work.done.wait(seconds):
            if progress:
                progress(work.share, work.words)
            return None
        with self._editing:
            if self._preparing and self._preparing[1] is work:
                self._preparing = None
            if work.error and self._synced().revision == revision:
                raise work.error
            # Others may have edited since, but a page that waited for them might never show.
            found = self._solver.snapshot
            usable = found and found.revision >= revision and found.source is self._source
            return found if usable else None

    def snapshot(self) -> Snapshot:
        return self.prepare()

    def baseline(self) -> Snapshot:
        return self.snapshot().without_pairs

    def layout(self) -> Layout:
        return self._solver.fit(self._source).layout()

    def positions(self, layout_key: str) -> np.ndarray:
        """Return the map of that key: a browser may still show the draft when UMAP is done."""
        layout = self.layout()
        return layout.xy if layout.key == layout_key else self._solver.fit(self._source).draft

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
            self._synced()
            with self._records.riding_along():
                edit, source = find(author), self._source
                if edit is None or (uid and self._store.has_edit(uid)):
                    return None
                changes: list[Change] = []
                if edit.kind == DATA:
                    if (version := self._log.version_after(edit)) != source.version:
                        source = self._versions.load(version)
                    changes = replacement.turn(self._versions, self._log, source)
                    self._store.put(n_rows=len(source.ids))
                self._store.append(author, kind, changes, edit.seq, uid)
            self._source = source
            self._synced()
            return edit

    def _ready(self) -> Snapshot | None:
        with self._editing:
            revision, snapshot = self._synced().revision, self._solver.snapshot
            current = snapshot and snapshot.revision == revision and snapshot.source is self._source
            return snapshot if current else None

    def _read_file(self, source: Source | None = None) -> None:
        store = self._store
        with store.readable(), store.transaction(writing=False):
            asked = store.get("n_clusters")  # 0.1.0 stored numbers that the engine refuses
            start = State(asked if asked == "auto" else min(asked, MAX_CLUSTERS), store.get("seed"))
            log, records = Log(start), Records(store)
            log.extend(store.edits_after(0))
            self._source = source or self._versions.load(log.data.version)
            self._log, self._records, self._epoch = log, records, store.epoch
        self._solver = Solver(start, records, self._cache)
        self._preparing = None

    def _synced(self) -> Log:
        """Catch up with the file, which other threads and processes append to."""
        with self._store.readable():
            edits = self._store.edits_after(self._log.revision)
            if self._store.epoch != self._epoch:
                self._read_file()
                return self._log
            self._log.extend(edits)
            if any(edit.kind in (UNDO, DATA) for edit in edits):
                self._solver.overtake()
            if self._log.data.version != self._source.version:
                self._source = self._versions.load(self._log.data.version)
        return self._log
