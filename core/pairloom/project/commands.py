"""All that a person can do to a project. The app, the command line and Python all call it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pairloom.cluster.estimator import MAX_CLUSTERS, METHODS
from pairloom.data import Dataset, Schema
from pairloom.data.matching import Follow
from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import describing, labelling, reviewing, shaping
from pairloom.project.changes import (
    Amend,
    ByHand,
    Edit,
    Kind,
    Link,
    Name,
    Recluster,
    Setting,
    Skip,
    Unlink,
)
from pairloom.project.clustering import Clustering
from pairloom.project.draft import Draft
from pairloom.project.nesting import refuse_other_rows
from pairloom.project.pairs import Pair, PairKey
from pairloom.project.project import Project
from pairloom.project.restoring import SavedClusters, restore
from pairloom.project.snapshot import Snapshot
from pairloom.project.subdividing import InsideWork, subdivide


@dataclass(frozen=True)
class Commands:
    """Each call is one undo step, saved when it returns, and tells whether it changed anything.

    One that cannot be done raises `InputError` and changes nothing. Pairs are named by their ids,
    rows by position and clusters from 0. A call waits for the engine only if it needs clusters
    and there are none yet.
    """

    project: Project
    author: str
    uid: str | None = None
    """If given, the step is saved only once, however often it is sent."""

    def link(self, a: str, b: str, same: bool, may_wait: bool = True) -> bool:
        """Draw a pair. One that contradicts earlier pairs is kept, waiting, if it `may_wait`."""
        return self._edit(Kind.PAIR, _link, a, b, same, "map", may_wait)

    def answer(self, a: str, b: str, same: bool | None) -> bool:
        if same is None:
            return self._edit(Kind.SKIP, lambda draft: draft.changes.append(Skip(a, b)))
        return self._edit(Kind.ANSWER, _link, a, b, same, "question", True)

    def flip(self, a: str, b: str, same: bool) -> bool:
        """Turn a must-link into a cannot-link or back, keeping its note."""

        def flip(draft: Draft) -> None:
            note = _stored(draft.now, a, b, same).note or None
            draft.changes += [Unlink(a, b, same), Link(a, b, not same, source="flip", note=note)]
            draft.refuse_conflicts(also_among_pairs=False)

        return self._edit(Kind.FLIP, flip)

    def confirm(self, a: str, b: str, same: bool) -> bool:
        def confirm(draft: Draft) -> None:
            if not _stored(draft.now, a, b, same).confirmed:
                draft.changes.append(Amend(a, b, same, confirmed=True))

        return self._edit(Kind.CONFIRM, confirm)

    def annotate(self, a: str, b: str, same: bool, note: str) -> bool:
        def annotate(draft: Draft) -> None:
            if _stored(draft.now, a, b, same).note != note.strip():
                draft.changes.append(Amend(a, b, same, note=note.strip()))

        return self._edit(Kind.NOTE, annotate)

    def remove(self, pairs: Iterable[PairKey]) -> bool:
        wanted = list(pairs)

        def remove(draft: Draft) -> None:
            draft.changes += [Unlink(*pair) for pair in wanted if draft.now.stored_pair(*pair)]

        return self._edit(Kind.REMOVE, remove)

    def add(
        self,
        kind: Kind,
        links: Sequence[Link],
        names: Sequence[Name] = (),
        saved: SavedClusters | None = None,
    ) -> bool:
        """Bring in pairs, names or a bundle's clusters. What is here already is left out."""
        return self._edit(kind, bring_in, links, names, saved)

    def set_count(self, n_clusters: int | str) -> bool:
        return self._edit(Kind.COUNT, _count, n_clusters)

    def set_method(self, method: str) -> bool:
        def choose(draft: Draft) -> None:
            if method != draft.now.method:
                draft.changes.append(Setting("method", method))

        check_method(method)
        return self._edit(Kind.METHOD, choose)

    def recluster(self) -> bool:
        """Let the engine make its guesses afresh."""
        return self._edit(Kind.RECLUSTER, lambda draft: draft.changes.append(Recluster()))

    def label(self, rows: ArrayLike, name: str, asked: bool = False) -> bool:
        """With `asked`, it is the answer to a question."""
        self._need_clusters()
        named = {shaping.tidy_name(name): self._rows(rows)}
        return self._edit(Kind.LABEL, labelling.label, named, asked)

    def label_from(self, column: str) -> bool:
        """Take a partly filled column's values as labels."""
        self._need_clusters()
        return self._edit(Kind.LABEL_COLUMN, labelling.label_from, column)

    def skip_row(self, row: int) -> bool:
        """The expert is not sure what this row is; do not ask again."""
        [row_id] = self.project.ids[self._rows([row])]
        return self._edit(Kind.SKIP, lambda draft: draft.changes.append(Skip(row_id, row_id)))

    def none_of(self, row: int, clusters: Sequence[int]) -> bool:
        """Answer that a row belongs to none of the clusters on offer. The engine responds."""
        given = self._rows([row]), [int(each) for each in clusters], "none"
        return self._advised(Kind.NONE_OF, labelling.rule_out, *given, teaches=True)

    def rule_out(self, rows: ArrayLike, clusters: Sequence[int]) -> bool:
        """Move strangers out of clusters, each to its next likeliest. No other row moves."""
        given = self._rows(rows), [int(each) for each in clusters], "review"
        return self._advised(Kind.RULE_OUT, labelling.rule_out, *given)

    def sign_off(self, cluster: int, name: str) -> bool:
        """Name and lock a cluster. The engine responds, with what the review has taught it."""
        return self._advised(Kind.SIGN_OFF, labelling.sign_off, int(cluster), name, teaches=True)

    def review(
        self, cluster: int, corrections: reviewing.Corrections, name: str = "", lock: bool = False
    ) -> bool:
        """Correct a cluster, name it if a name is given and perhaps sign it off, all at once."""
        if corrections.rows:
            self._rows(corrections.rows)
        kind, given = Kind.SIGN_OFF if lock else Kind.REVIEW, (corrections, name, lock)
        return self._advised(kind, reviewing.review, int(cluster), *given, teaches=True)

    def name_many(self, names: Mapping[int, str]) -> bool:
        return self._advised(Kind.NAME, describing.name_many, names)

    def describe(self, cluster: int, text: str) -> bool:
        return self._advised(Kind.DESCRIBE, describing.describe, int(cluster), text)

    def set_themes(self, themes: Mapping[int, str]) -> bool:
        """Put clusters under themes; an empty text takes one out of its theme."""
        return self._by_hand(Kind.THEME, describing.set_themes, themes)

    def take_in(self, work: InsideWork) -> bool:
        """Turn a cluster into those that were made inside it. See `project.inside`."""
        return self._by_hand(Kind.INSIDE, subdivide, work)

    def name(self, cluster: int, text: str) -> bool:
        """Name a cluster; an empty text removes its name."""
        return self._advised(Kind.NAME, shaping.name, int(cluster), text)

    def lock(self, cluster: int) -> bool:
        return self._advised(Kind.LOCK, shaping.lock, int(cluster))

    def unlock(self, cluster: int) -> bool:
        return self._by_hand(Kind.UNLOCK, shaping.unlock, int(cluster))

    def split(self, cluster: int) -> bool:
        return self._advised(Kind.SPLIT, shaping.split, int(cluster))

    def merge(self, first: int, second: int) -> bool:
        return self._advised(Kind.MERGE, shaping.merge, int(first), int(second))

    def move(self, rows: ArrayLike, cluster: int) -> bool:
        return self._advised(Kind.MOVE, shaping.move, self._rows(rows), int(cluster))

    def group(self, rows: ArrayLike) -> bool:
        return self._by_hand(Kind.GROUP, shaping.group, self._rows(rows))

    def keep_apart(self, first: ArrayLike, second: ArrayLike) -> bool:
        return self._by_hand(Kind.APART, shaping.keep_apart, self._rows(first), self._rows(second))

    def set_aside(self, rows: ArrayLike) -> bool:
        return self._by_hand(Kind.ASIDE, shaping.set_aside, self._rows(rows))

    def put_back(self, rows: ArrayLike) -> bool:
        return self._by_hand(Kind.RESTORE, shaping.put_back, self._rows(rows))

    def replace(
        self,
        dataset: Dataset,
        schema: Schema,
        progress: Progress | None = None,
        follow: Follow | None = None,
    ) -> None:
        """Change the rows or their roles. `follow` settles it if ids and content disagree."""
        if dataset.table is not self.project.dataset.table:
            refuse_other_rows(self.project)
        self.project.replace_data(dataset, schema, self.author, progress, follow)

    def append(self, dataset: Dataset, progress: Progress | None = None) -> None:
        refuse_other_rows(self.project)
        self.project.append_data(dataset, self.author, progress)

    def undo(self) -> Edit | None:
        """Take back this author's latest edit that stands, and return it."""
        return self.project.undo(self.author, self.uid)

    def redo(self) -> Edit | None:
        return self.project.redo(self.author, self.uid)

    def _edit(self, kind: Kind, plan: Callable[..., None], *given: Any) -> bool:
        return self.project.edit(self.author, kind, lambda draft: plan(draft, *given), self.uid)

    def _by_hand(self, kind: Kind, plan: Callable[..., None], *given: Any) -> bool:
        def whole(draft: Draft) -> None:
            plan(draft, *given)
            draft.close_by_hand()

        self._need_clusters()
        return self._edit(kind, whole)

    def _advised(
        self, kind: Kind, plan: Callable[..., None], *given: Any, teaches: bool = False
    ) -> bool:
        """For commands that ask the engine's latest view which rows are typical of a cluster."""
        latest = self.project.latest_snapshot()

        def advised(draft: Draft) -> None:
            if draft.now.source is not latest.source:
                raise InputError("Someone changed the data just now. Look it over, and retry.")
            plan(draft, Snapshot(draft.now, latest.model), *given)
            if teaches and draft.finish():
                draft.changes.append(Recluster())

        return self._edit(kind, advised) if teaches else self._by_hand(kind, advised)

    def _need_clusters(self) -> None:
        if not self.project.clustering().sizes:
            self.project.prepare()

    def _rows(self, rows: ArrayLike) -> np.ndarray:
        found = np.unique(np.asarray(rows, dtype=np.int64))
        if not len(found):
            raise InputError("No rows are selected.")
        if found[0] < 0 or found[-1] >= len(self.project.ids):
            raise InputError("That row is no longer in the data.")
        return found


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"The method must be {' or '.join(METHODS)}; got {method!r}.")


def bring_in(
    draft: Draft, links: Sequence[Link], names: Sequence[Name], saved: SavedClusters | None
) -> None:
    now = draft.now
    for link in links:
        if (stored := now.stored_pair(link.a, link.b, link.same)) is None:
            draft.changes.append(link)
        elif link.confirmed and not stored.confirmed:
            draft.changes.append(Amend(link.a, link.b, link.same, confirmed=True))
    known = {*now.names.values(), *now.waiting_names, *now.unclaimed}
    known |= {part for name in known for part in name.split(" + ")}
    draft.changes += [name for name in names if name.name not in known]
    if saved:
        restore(draft, saved)


def linking(now: Clustering, author: str, a: str, b: str, same: bool, source: str) -> list[Any]:
    """The author's own opposite pair gives way; anyone else's stays, in dispute."""
    opposite, stored = now.stored_pair(a, b, not same), now.stored_pair(a, b, same)
    changes: list[Any] = [Unlink(a, b, not same)] if opposite and opposite.author == author else []
    if stored is None:  # a drawn pair is deliberate, but an answer may be a slip until given twice
        changes.append(Link(a, b, same, confirmed=source != "question", source=source))
    elif stored.overruled or not stored.confirmed:
        changes.append(Amend(a, b, same, confirmed=True, overruled=False))
    return changes


def _link(draft: Draft, a: str, b: str, same: bool, source: str, may_wait: bool) -> None:
    if a == b:
        raise InputError(f"A pair needs two different rows; both are {a}.")
    draft.changes += linking(draft.now, draft.author, a, b, same, source)
    if draft.now.kept or not may_wait:
        draft.refuse_conflicts(also_among_pairs=not may_wait)


def _stored(now: Clustering, a: str, b: str, same: bool) -> Pair:
    """Refuse to edit, and so bring back, a pair that has gone since it was shown."""
    if pair := now.stored_pair(a, b, same):
        return pair
    raise InputError("That pair was flipped or deleted after it was shown, so nothing was changed.")


def _count(draft: Draft, wanted: int | str) -> None:
    now = draft.now
    if wanted != "auto":
        most = min(len(now.ids), MAX_CLUSTERS)
        if not isinstance(wanted, int) or not 1 <= wanted <= most:
            raise InputError(f"The number of clusters must be a whole number from 1 to {most}.")
        if wanted < len(now.kept):
            raise InputError(
                f"{len(now.kept)} clusters are named, signed off or made by hand, so there cannot "
                f"be only {wanted}. Merge some of them instead."
            )
    if wanted != now.n_clusters:
        draft.changes.append(Setting("n_clusters", wanted, now.partition.status["added"]))
        if wanted == len(now.sizes):
            draft.changes.append(ByHand())
