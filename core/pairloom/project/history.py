"""What each edit did to the clustering."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pairloom.project.changes import Cells, Edit, Kind, Link, Mark, Unlink
from pairloom.project.clustering import Clustering
from pairloom.project.overlap import agreement
from pairloom.project.store import Outcome

NAMING = (Kind.LABEL, Kind.NONE_OF)
"""These place their own rows, before the engine moves any others."""


@dataclass(frozen=True)
class Step:
    seq: int
    author: str
    kind: str
    created_at: str
    n_pairs: int
    """Pairs added."""
    moved: int | None
    """Rows that changed cluster. Of edits that arrived together, the last carries the count."""
    predicted: bool | None
    """For a single pair or a label: whether the clusters already agreed with it."""
    agreement: float | None
    """The adjusted Rand index with the label column afterwards, if there is one."""
    n_removed: int = 0
    """Pairs removed."""
    n_pinned: int = 0
    """Rows labelled, or otherwise put in their place for good."""


def steps(edits: Sequence[Edit], outcomes: Sequence[Outcome]) -> list[Step]:
    known = {seq: rest for seq, *rest in outcomes}
    found = []
    for edit in edits:
        moved, predicted, score = known.get(edit.seq, (None, None, None))
        foreseen = None if predicted is None else bool(predicted)
        about = (edit.seq, edit.author, edit.kind, edit.created_at, len(_links(edit)))
        effect = None if moved is None else int(moved), foreseen, score
        removed = sum(isinstance(change, Unlink) for change in edit.changes)
        found.append(Step(*about, *effect, removed, _changed(edit, "pin")))
    return found


def outcome(
    seq: int, before: Clustering, after: Clustering, foreseen: bool | None = None, placed: int = 0
) -> Outcome:
    """`placed` counts the rows that the edit itself had moved by the time of `before`."""
    truth, moved = after.source.truth, int(np.count_nonzero(before.labels != after.labels))
    return seq, placed + moved, foreseen, None if truth is None else agreement(after.labels, truth)


def measure(
    edits: Sequence[Edit], before: Clustering, after: Clustering, shown: Clustering | None
) -> list[Outcome]:
    """Return the outcomes of edits that were made while `shown` was, and answered together."""
    if not edits:
        return []
    *earlier, last = edits
    placed = sum(_changed(edit, "cluster") for edit in edits if edit.kind in NAMING)
    unmeasured = [(edit.seq, None, _predicted(edit, before, shown), None) for edit in earlier]
    return [*unmeasured, outcome(last.seq, before, after, _predicted(last, before, shown), placed)]


def _changed(edit: Edit, column: str) -> int:
    cells = (change for change in edit.changes if isinstance(change, Cells))
    return sum(len(each.serials) for each in cells if each.column == column)


def _links(edit: Edit) -> list[Link]:
    return [change for change in edit.changes if isinstance(change, Link)]


def _predicted(edit: Edit, before: Clustering, shown: Clustering | None) -> bool | None:
    if edit.kind == Kind.LABEL:  # no cluster could have foreseen a new name
        new_name = any(isinstance(change, Mark) and change.name for change in edit.changes)
        return None if new_name else not _changed(edit, "cluster")
    if edit.kind == Kind.NONE_OF:
        return not _changed(edit, "cluster")
    if len(links := _links(edit)) != 1:
        return None
    a, b = before.rows_of([links[0].a, links[0].b])
    if min(a, b) < 0:
        return None
    if shown and shown.source is before.source and shown.pair_set.implied([(a, b)])[0]:
        return None
    return bool(before.labels[a] == before.labels[b]) == links[0].same
