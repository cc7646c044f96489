"""What it does to a draft to say what some rows are, or are not."""

from collections.abc import Collection, Mapping

import numpy as np

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.data import column_codes
from pairloom.errors import InputError
from pairloom.project.changes import Link, Recluster, Unlink
from pairloom.project.draft import Draft, commonest
from pairloom.project.pairs import ConflictError
from pairloom.project.partition import NONE
from pairloom.project.shaping import (
    give_name,
    lock,
    members,
    name,
    new_cluster,
    part_from_pairs,
    stake,
    tidy_name,
)
from pairloom.project.snapshot import Snapshot


def label(draft: Draft, named: Mapping[str, np.ndarray], asked: bool = False) -> None:
    """Put rows under names. A new name takes over their cluster, if that is only a guess."""
    now = draft.now
    homes, taken = {text: each for each, text in now.names.items()}, {NONE, *now.kept}
    for text, rows in sorted(named.items(), key=lambda item: -len(item[1])):
        if not (text := tidy_name(text)):
            raise InputError("A label needs a name.")
        if text not in homes:
            cluster = commonest(now.labels[rows])
            homes[text] = new_cluster(draft) if cluster in taken else cluster
            taken.add(homes[text])
            give_name(draft, homes[text], text)
        draft.pin(rows, homes[text], "label", asked)
    if draft.finish():
        draft.changes += [*_second_thoughts(draft), Recluster()]
        for conflict in draft.new_conflicts():
            a, b, same, *_ = conflict.pair
            raise ConflictError(
                conflict,
                f"That label goes against the {'must' if same else 'cannot'}-link between "
                f"rows {a} and {b}. Remove that pair first, or move the rows instead.",
            )


def label_from(draft: Draft, column: str) -> None:
    """Take a column's values as labels, for the rows that nobody has placed by hand."""
    now = draft.now
    if column not in now.source.dataset.table:
        raise InputError(f"There is no column called {column!r}.")
    codes, names = column_codes(now.source.dataset, column)
    if not names:
        raise InputError(f"The column {column!r} is empty.")
    if len({*names, *now.names.values()}) > MAX_CLUSTERS:
        raise InputError(
            f"The column {column!r} has {len(names):,} different values, "
            f"and a project can have up to {MAX_CLUSTERS} clusters."
        )
    rows = np.flatnonzero((codes >= 0) & ~(now.pinned | now.in_locked | now.aside))
    named = {names[code]: rows[codes[rows] == code] for code in np.unique(codes[rows])}
    label(draft, named, asked=True)  # a column is no reaction to these clusters


def rule_out(
    draft: Draft, view: Snapshot, rows: np.ndarray, clusters: Collection[int], source: str
) -> None:
    """Cannot-link the rows with each cluster. Those that are in one go to their next likeliest."""
    now, barred, spare = draft.now, {*clusters, *draft.now.locked}, NONE
    if any(not len(np.setdiff1d(members(draft, each), rows)) for each in clusters):
        raise InputError("That is every row of the cluster. Merge it or set it aside instead.")
    leaving = rows[np.isin(now.labels[rows], list(clusters))]
    targets = np.empty(len(leaving), int)
    for number, (row, ranked) in enumerate(
        zip(leaving, view.likely_clusters(leaving), strict=True)
    ):
        closed = barred | _kept_from(view, row)
        if (target := next((each for each in ranked.tolist() if each not in closed), NONE)) == NONE:
            target = spare = new_cluster(draft) if spare == NONE else spare
        targets[number] = target
    for target in np.unique(targets).tolist():
        draft.place(leaving[targets == target], target)
    stakes = [stake(draft, view, each, rows) for each in clusters]
    part_from_pairs(draft)
    draft.changes += [
        Link(row_id, now.ids[other], False, source=source)
        for row_id in now.ids[rows]
        for other in stakes
        if not now.stored_pair(row_id, now.ids[other], False)
    ]


def sign_off(draft: Draft, view: Snapshot, cluster: int, text: str) -> None:
    """Name and lock a cluster."""
    if not tidy_name(text):
        raise InputError("Give the cluster a name before signing it off.")
    name(draft, view, cluster, text)
    lock(draft, view, cluster)


def _second_thoughts(draft: Draft) -> list[Unlink]:
    """A label replaces its author's earlier word that the row is not of that kind."""
    pairs = draft.now.sorted_pairs
    broken = pairs.table[pairs.broken_by(draft.get("cluster"))].records()
    own = (pair for pair in broken if pair.author == draft.author)
    return [Unlink(*pair[:3]) for pair in own if pair.source in ("none", "review")]


def _kept_from(view: Snapshot, row: int) -> set[int]:
    """Return the clusters of the rows that this one is cannot-linked with."""
    pairs = view.pair_set
    touching = (pairs.apart == pairs.group_of(row)).any(axis=1)
    return set(view.labels[pairs.rows[np.isin(pairs.group, pairs.apart[touching])]].tolist())
