"""One open project, shared by everyone who is looking at it. `Commands` says what edits mean."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from pairloom.data import Dataset, Features, Schema
from pairloom.data.matching import Follow
from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import carrying, history, replacement, undoing
from pairloom.project.appending import appended
from pairloom.project.cache import ArrayCache
from pairloom.project.changes import ByHand, Change, Edit, Kind, Rekey
from pairloom.project.clustering import Clustering
from pairloom.project.derived import Layout
from pairloom.project.draft import Draft
from pairloom.project.journal import Journal
from pairloom.project.snapshot import Snapshot
from pairloom.project.solver import Solver
from pairloom.project.source import Source
from pairloom.project.state import State
from pairloom.project.store import StorageError, Store

MAX_TITLE = 200
DATA_CHANGED = "Someone changed the data just now. Look it over, and retry."
RECOMPUTED = (
    "This project was saved by an earlier version, which did not store its clusters. Its pairs, "
    "names and rows set aside are as they were; the unnamed clusters were recomputed. From now on "
    "they stay as you leave them."
)


class Project:
    """Thread-safe. Saving an edit never waits for a clustering."""

    def __init__(
        self,
        store: Store,
        cache: ArrayCache | None = None,
        source: Source | None = None,
        saves_results: bool = True,
    ) -> None:
        self._store, self._journal = store, Journal(store, source, saves_results)
        self._lock, self._solver = self._journal.lock, Solver(self._journal, cache)

    @classmethod
    def in_memory(
        cls,
        dataset: Dataset,
        schema: Schema,
        n_clusters: int | str,
        seed: int = 0,
        method: str = "default",
    ) -> Self:
        """Return a project that is stored nowhere, for one-off work."""
        store = Store.create(None)
        store.describe(dataset.name, n_clusters, seed, method)
        return cls(store, source=Source.new(dataset, schema))

    @classmethod
    def from_file(
        cls, path: Path, cache: ArrayCache | None = None, saves_results: bool = False
    ) -> Self:
        """Without `saves_results`, only an edit changes the file."""
        return cls(Store.open(path), cache, saves_results=saves_results)

    @property
    def path(self) -> Path | None:
        return self._store.path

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
        with self._lock:
            self._journal.synced()

    def rename(self, name: str) -> None:
        if not 0 < len(name := " ".join(name.split())) <= MAX_TITLE:
            raise InputError(f"A project's name must have from 1 to {MAX_TITLE} characters.")
        with self._journal.writing():
            self._store.put(name=name)

    def take_notice(self) -> str:
        """Return what the user must be told about an upgrade of the file, the first time only."""
        if not (self._store.format == 1 or self._store.get("recomputed")):
            return ""
        if self._store.format > 1:
            with suppress(StorageError):
                self._store.put(recomputed=False)
        return RECOMPUTED

    @property
    def source(self) -> Source:
        """The dataset, schema and ids together, unaffected by a later replacement."""
        return self._journal.source

    @property
    def dataset(self) -> Dataset:
        return self.source.dataset

    @property
    def schema(self) -> Schema:
        return self.source.schema

    @property
    def ids(self) -> pd.Index:
        return self.source.ids

    @property
    def features(self) -> Features:
        return self.source.features()

    @property
    def revision(self) -> int:
        """Rises with every edit, by anyone."""
        with self._lock:
            return self._journal.synced().revision

    @property
    def last_author(self) -> str:
        return self._journal.log.last_author

    @property
    def state(self) -> State:
        return self.clustering().state

    def clustering(self) -> Clustering:
        """Return what is stored this moment, without waiting for the engine."""
        with self._lock:
            self._journal.synced()
            return self._journal.clustering()

    def edit(
        self, author: str, kind: Kind, plan: Callable[[Draft], None], uid: str | None = None
    ) -> bool:
        """Save what `plan` drafts as one undo step. Tell whether it drafted anything."""
        source = self.clustering().source
        for attempt in count():
            # Planning may be slow, so it holds others up only once they have overtaken it.
            with self._lock if attempt else nullcontext():
                with self._lock:
                    now, reserved = self.clustering(), self._journal.log.reserved(author)
                if uid and self.has_edit(uid):
                    return False
                if now.source is not source:
                    raise InputError(DATA_CHANGED)
                plan(draft := Draft(now, author, reserved))
                if not (changes := draft.finish()):
                    return False
                after = draft.outcome() if ByHand() in changes else None
                with self._journal.writing() as log:
                    if self._journal.clustering() is now:
                        self._store.append(author, kind, changes, uid=uid)
                        if after:
                            self._store.record([], [history.outcome(log.revision + 1, now, after)])
                        break
        return True

    def commit(
        self, author: str, kind: str, changes: Sequence[Change], uid: str | None = None
    ) -> None:
        """Save changes unchecked, as one undo step. A second with the same `uid` does nothing."""
        if changes:
            with self._journal.writing():
                self._store.append(author, kind, changes, uid=uid)

    def has_edit(self, uid: str) -> bool:
        return self._store.has_edit(uid)

    def undo(self, author: str, uid: str | None = None) -> Edit | None:
        """Take back this author's latest standing edit, and return it."""
        return self._step(Kind.UNDO, author, uid)

    def redo(self, author: str, uid: str | None = None) -> Edit | None:
        return self._step(Kind.REDO, author, uid)

    def next_undo(self, author: str) -> Edit | None:
        with self._lock:
            return self._journal.synced().next_undo(author)

    def next_redo(self, author: str) -> Edit | None:
        with self._lock:
            return self._journal.synced().next_redo(author)

    def plan_replacement(
        self, dataset: Dataset, schema: Schema, follow: Follow | None = None
    ) -> replacement.Replacement:
        """Return what `replace_data` would do."""
        return replacement.plan(
            self._journal.versions, self._stored_source(), dataset, schema, follow
        )

    def ids_under(self, source: Source) -> dict[str, str]:
        """Return the ids in the log that turning to `source` would change, with what to."""
        with self._lock:
            changes = replacement.turn(self._journal.versions, self._journal.synced(), source)
        return next((change.new_ids for change in changes if isinstance(change, Rekey)), {})

    def replace_data(
        self,
        dataset: Dataset,
        schema: Schema,
        author: str = "",
        progress: Progress | None = None,
        follow: Follow | None = None,
    ) -> None:
        self._use_data(self.plan_replacement(dataset, schema, follow), author, progress)

    def append_data(self, more: Dataset, author: str, progress: Progress | None = None) -> None:
        old = self._stored_source()
        planned = replacement.plan_longer(self._journal.versions, old, appended(old, more))
        self._use_data(planned, author, progress)

    def prepare(self, progress: Progress | None = None) -> Snapshot:
        """Return the current snapshot, reporting progress if the engine has to be fitted."""
        return self._solver.prepare(progress)

    def prepare_within(
        self, seconds: float, progress: Progress | None = None, eager: bool = False
    ) -> Snapshot | None:
        """Like `prepare`, but return None once the time is up. The work carries on.

        If `eager`, what was done by hand is returned at once, with the engine's view from before.
        """
        return self._solver.prepare_within(seconds, progress, eager)

    def snapshot(self) -> Snapshot:
        return self.prepare()

    def latest_snapshot(self) -> Snapshot:
        """Return the last snapshot made of the current data, even if edits have followed."""
        latest = self._solver.snapshot
        return latest if latest and latest.source is self.clustering().source else self.prepare()

    def baseline(self) -> Snapshot:
        return self.snapshot().without_pairs

    def layout(self) -> Layout:
        return self._solver.fit(self.source).layout()

    def positions(self, layout_key: str) -> np.ndarray:
        """Return the map of that key: a browser may still show the draft when UMAP is done."""
        layout = self.layout()
        return layout.xy if layout.key == layout_key else self._solver.fit(self.source).draft()

    def history(self) -> list[history.Step]:
        """Return the edits that stand, oldest first, with what each did."""
        self.prepare()
        with self._lock:
            return history.steps(self._journal.log.standing(), self._journal.outcomes())

    def get_result(self, name: str) -> Any:
        return self._store.get(f"result:{name}")

    def put_result(self, name: str, value: Any) -> None:
        """Keep a small JSON value with the project, outside the log and its undo."""
        self._store.put(**{f"result:{name}": value})

    def save_copy(self, path: Path) -> None:
        """Write the whole project to a new file."""
        self._journal.flush()
        self._store.copy_to(path)

    def close(self) -> None:
        self._journal.flush()
        self._store.close()

    def _stored_source(self) -> Source:
        with self._lock:
            source = self.clustering().source
            if source.versions is None:  # one-off work stores its data only if it must
                self._journal.versions.add(source)
            return source

    def _use_data(
        self, planned: replacement.Replacement, author: str, progress: Progress | None
    ) -> None:
        journal, source, old = self._journal, planned.source, planned.replaces
        source.check(progress)
        arriving, novel = carrying.earlier_rows(old, source) < 0, None
        if arriving.any() and not arriving.all() and self.clustering().sizes:
            novel = carrying.novel_rows(self.latest_snapshot(), source)
        with self._lock:
            with journal.writing() as log:
                if journal.source is not old:
                    raise InputError(DATA_CHANGED)
                partition = carrying.carried(journal.clustering(), source, novel)
                journal.versions.add(source, old.version if source.dataset is old.dataset else None)
                changes = replacement.turn(journal.versions, log, source)
                self._store.append(author, Kind.DATA, changes + log.partition.changes_to(partition))
            journal.source = source
            journal.synced()

    def _step(self, kind: Kind, author: str, uid: str | None) -> Edit | None:
        journal, undo = self._journal, kind == Kind.UNDO
        with self._lock:
            with journal.writing() as log:
                edit = log.next_undo(author) if undo else log.next_redo(author)
                if edit is None or (uid and self._store.has_edit(uid)):
                    return None
                now, source = journal.clustering(), journal.source
                changes: list[Change] = []
                if edit.kind == Kind.DATA:
                    if (version := log.version_after(edit)) != source.version:
                        source = journal.versions.load(version)
                    changes = replacement.turn(journal.versions, log, source)
                    self._store.put(n_rows=len(source.ids))
                if (partition := log.partition_after(edit)) is None:
                    partition = (
                        carrying.carried(now, source)
                        if edit.kind == Kind.DATA
                        else undoing.around_later_edits(log, now, edit, undo)
                    )
                changes += log.partition.changes_to(partition)
                self._store.append(author, kind, changes, edit.seq, uid)
            journal.source = source
            journal.synced()
            return edit
