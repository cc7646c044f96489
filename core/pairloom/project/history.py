"""What each edit did to the clustering."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pairloom.project.changes import Edit, Link
from pairloom.project.clustering import Clustering
from pairloom.project.overlap import agreement
from pairloom.project.store import Outcome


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
    """For a single pair: whether the clusters already agreed with it."""
    agreement: float | None
    """The adjusted Rand index with the label column afterwards, if there is one."""


def steps(edits: Sequence[Edit], outcomes: Sequence[Outcome]) -> list[Step]:
    known = {seq: rest for seq, *rest in outcomes}
    found = []
    for edit in edits:
        moved, predicted, score = known.get(edit.seq, (None, None, None))
        foreseen = None if predicted is None else bool(predicted)
        about = (edit.seq, edit.author, edit.kind, edit.created_at, len(_links(edit)))
        found.append(Step(*about, None if moved is None else int(moved), foreseen, score))
    return found


def outcome(
    seq: int, before: Clustering, after: Clustering, foreseen: bool | None = None
) -> Outcome:
    truth, moved = after.source.truth, int(np.count_nonzero(before.labels != after.labels))
    return seq, moved, foreseen, None if truth is None else agreement(after.labels, truth)


def measure(
    edits: Sequence[Edit], before: Clustering, after: Clustering, shown: Clustering | None
) -> list[Outcome]:
    """Return the outcomes of edits that were made while `shown` was, and answered together."""
    return [
        outcome(edit.seq, before, after, _predicted(edit, before, shown))
        if edit is edits[-1]
        else (edit.seq, None, _predicted(edit, before, shown), None)
        for edit in edits
    ]


def _links(edit: Edit) -> list[Link]:
    return [change for change in edit.changes if isinstance(change, Link)]


def _predicted(edit: Edit, before: Clustering, shown: Clustering | None) -> bool | None:
    if len(links := _links(edit)) != 1:
        return None
    a, b = before.rows_of([links[0].a, links[0].b])
    if min(a, b) < 0:
        return None
    if shown and shown.source is before.source and shown.pair_set.implied([(a, b)])[0]:
        return None
    return bool(before.labels[a] == before.labels[b]) == links[0].same
