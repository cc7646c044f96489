"""What each command on clusters or rows does to a draft: exactly that, and without the engine."""

from collections import defaultdict
from copy import copy

import numpy as np

from pairloom.cluster import LocalClustering
from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.errors import InputError
from pairloom.numeric.sampling import thinned
from pairloom.project.changes import Link, SetAside, Unlink
from pairloom.project.draft import Draft, commonest
from pairloom.project.partition import NONE
from pairloom.project.snapshot import Snapshot
from pairloom.project.store import now as time_now

MAX_NAME = 80
ANCHORS = 25
SLIVER = 0.05  # of a cluster
SPLIT_SAMPLE = 3000
GROUP_LINKS = 1000  # a larger group is pinned instead, as the engine's cost grows with the pairs


def name(draft: Draft, view: Snapshot, cluster: int, text: str) -> None:
    rows, text = members(draft, cluster), tidy_name(text)
    now = draft.now
    # A label gives a cluster its name without vouching for the other rows; naming it does.
    if text == now.names.get(cluster, "") and (not text or now.at_home[rows].any()):
        return
    if any(known == text for other, known in now.names.items() if other != cluster):
        raise InputError("Another cluster has that name. Merge the two, or choose another name.")
    give_name(draft, cluster, text)
    if text:
        draft.keep(cluster, anchors(view, rows))


def lock(draft: Draft, view: Snapshot, cluster: int) -> None:
    rows = members(draft, cluster)
    if cluster not in draft.now.locked:
        draft.mark(cluster, locked=True, locked_by=draft.author, locked_at=time_now())
        draft.keep(cluster, anchors(view, rows))


def unlock(draft: Draft, cluster: int) -> None:
    members(draft, cluster)
    draft.mark(cluster, locked=False, locked_by="", locked_at="")


def merge(draft: Draft, view: Snapshot, first: int, second: int) -> None:
    """The first keeps its number, unless only the second has a name."""
    if first == second:
        raise InputError("Choose two different clusters to merge.")
    parts, names = [_unlocked(draft, each) for each in (first, second)], draft.now.names
    joined = " + ".join(names[each] for each in (first, second) if each in names)
    if second in names and first not in names:
        first, second = second, first
    clusters = draft.partition.columns["cluster"]
    clusters[clusters == second] = first
    draft.keep(second, np.empty(0, int))
    draft.keep(first, np.concatenate([anchors(view, rows) for rows in parts]))
    marks = [draft.partition.mark(each) for each in (first, second)]
    description = "\n".join(mark.description for mark in marks if mark.description)
    draft.mark(first, description=description, theme=marks[0].theme or marks[1].theme)
    draft.mark(second, name="", description="", theme="")
    if len(joined) <= MAX_NAME and joined not in names.values():
        draft.mark(first, name=joined)
    draft.overrule_pairs()


def split(draft: Draft, view: Snapshot, cluster: int) -> None:
    """Divide a cluster along its weakest seam. Pinned rows stay, and must-links hold."""
    now, rows = draft.now, _unlocked(draft, cluster)
    groups, pinned = now.pair_set.group_of(rows), now.pinned[rows]
    side, sure = _halves(view, rows, groups)
    # A row that was moved in is no example of the name: the engine had it elsewhere.
    voters = now.labelled[rows] if cluster in now.names else pinned
    votes, sizes = (np.bincount(each, minlength=2) for each in (side[voters], side))
    leaving = side != np.lexsort((-sizes, -votes))[0]
    leaving &= ~pinned & ~np.isin(groups, groups[pinned & (groups >= 0)])
    if not leaving.any():
        raise InputError(
            "This cluster cannot be split: its rows are all alike, joined by must-links, "
            "or were put there by hand."
        )
    new = new_cluster(draft)
    draft.place(rows[leaving], new)
    draft.mark(new, theme=now.themes.get(cluster, ""))
    for part, number in [(leaving, new), (~leaving, cluster)]:
        surest = rows[part][np.argsort(-sure[part], kind="stable")]
        draft.keep(number, thinned(surest[: (len(surest) + 1) // 2], _anchor_count(surest)))


def move(draft: Draft, view: Snapshot, rows: np.ndarray, cluster: int) -> None:
    stake(draft, view, cluster, rows)
    draft.pin(rows, cluster, "move")
    part_from_pairs(draft)


def stake(draft: Draft, view: Snapshot, cluster: int, but: np.ndarray) -> int:
    """Return a pinned row that stands for a cluster: its surest, unless someone has put one there.

    The cluster is kept from now on. With no rows `but` these, the result is -1.
    """
    now, rows = draft.now, members(draft, cluster)
    others = np.setdiff1d(rows, but)
    if cluster not in now.labels[now.at_home] and not now.pinned[rows].any():
        draft.keep(cluster, anchors(view, others))
    pins = now.column("pin")
    for row in others[now.pinned[others]].tolist():
        if now.partition.pins[pins[row]].cluster == cluster:
            return row
    surest = view.core_rows(others, 1)
    draft.pin(surest, cluster, "move")
    return int(surest[0]) if len(surest) else NONE


def group(draft: Draft, rows: np.ndarray) -> None:
    """Put the rows in the cluster that has most of them."""
    if len(rows) < 2:
        raise InputError("Select at least two rows to group.")
    _gather(draft, [(rows, commonest(draft.now.labels[rows]))], "group")


def keep_apart(draft: Draft, first: np.ndarray, second: np.ndarray) -> None:
    """Group each selection. If both would be in one cluster, the smaller gets a new one."""
    if np.intersect1d(first, second).size:
        raise InputError("The two selections share some rows. Select rows that do not overlap.")
    first, second = sorted((first, second), key=len, reverse=True)
    one, other = (commonest(draft.now.labels[rows]) for rows in (first, second))
    a, b = _gather(draft, [(first, one), (second, NONE if other == one else other)], "apart")
    draft.link(a, np.array([b]), False, "apart")


def set_aside(draft: Draft, rows: np.ndarray) -> None:
    now, rows = draft.now, rows[~draft.now.aside[rows]]
    if np.count_nonzero(now.labels[rows] != NONE) == sum(now.sizes.values()):
        raise InputError("That is every row. Leave some to cluster.")
    if len(rows):
        draft.changes.append(SetAside(now.ids[rows].tolist()))


def put_back(draft: Draft, rows: np.ndarray) -> None:
    """Rows return to the clusters that they left, unless a pair has since come to forbid it."""
    if len(rows := rows[draft.now.aside[rows]]):
        draft.changes.append(SetAside(draft.now.ids[rows].tolist(), aside=False))
        broken = draft.now.sorted_pairs.rows_broken_by(draft.outcome().labels)
        draft.put(np.intersect1d(rows, broken), cluster=NONE, home=NONE, pin=NONE, due=1)


def tidy_name(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"A name must be text; got {text!r}.")
    if len(text := " ".join(text.split())) > MAX_NAME:
        raise InputError(f"A name can have up to {MAX_NAME} characters.")
    return text


def give_name(draft: Draft, cluster: int, text: str) -> None:
    """A cluster that has no rows left gives up its name when another wants it."""
    for mark in list(draft.partition.marks.values()):
        if mark.name == text:
            draft.mark(mark.cluster, name="")
    draft.mark(cluster, name=text)


def members(draft: Draft, cluster: int) -> np.ndarray:
    if cluster not in draft.now.sizes:
        raise InputError(f"There is no cluster {cluster + 1}. It may have changed just now.")
    return draft.now.members(cluster)


def _unlocked(draft: Draft, cluster: int) -> np.ndarray:
    if cluster in draft.now.locked:
        raise InputError(f"{draft.now.name_of(cluster)} is signed off. Reopen it first.")
    return members(draft, cluster)


def new_cluster(draft: Draft) -> int:
    if len(draft.now.sizes) >= MAX_CLUSTERS:
        raise InputError(f"A project can have up to {MAX_CLUSTERS} clusters. Merge some first.")
    return draft.new_numbers(1)[0]


def _anchor_count(rows: np.ndarray) -> int:
    return min(ANCHORS, -(-len(rows) // 4))


def anchors(view: Snapshot, rows: np.ndarray) -> np.ndarray:
    return view.core_rows(rows, _anchor_count(rows))


def _halves(view: Snapshot, rows: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the side, 0 or 1, of each row and how sure that is."""
    side, sure, points = np.zeros(len(rows), int), np.ones(len(rows)), view.embedding[rows]
    linked = np.flatnonzero(groups >= 0)
    _, first, which = np.unique(groups[linked], return_index=True, return_inverse=True)
    sample = np.union1d(thinned(np.arange(len(rows)), SPLIT_SAMPLE), linked)
    if np.ptp(points, axis=0).any():
        must = np.searchsorted(sample, np.column_stack([linked, linked[first][which]]))
        halves = LocalClustering(n_clusters=2, random_state=view.seed)
        halves.fit(points[sample], must_link=must)
        few = np.bincount(halves.labels_)[halves.labels_] < SLIVER * len(sample)
        if few.any():  # a handful of strays is not the second half that was asked for
            rest = copy(halves).update(must, set_aside=np.flatnonzero(few & (groups[sample] < 0)))
            halves = rest if rest.n_clusters_ == 2 else halves
        placed = halves.labels_ >= 0
        if placed.sum() < len(rows):
            shares = halves.predict_proba(points)
            side, sure = shares.argmax(axis=1), shares.max(axis=1)
        known = sample[placed]
        side[known], sure[known] = halves.labels_[placed], halves.confidence_[placed]
    return side, sure


def _gather(draft: Draft, selections: list[tuple[np.ndarray, int]], source: str) -> list[int]:
    """Tie each selection together in its cluster, or a new one. Return a row of each."""
    now, hubs, linked = draft.now, [], []
    for rows, cluster in selections:
        hubs.append(int(rows[np.argmax(now.labels[rows] == cluster)]))
        cluster = new_cluster(draft) if cluster == NONE else cluster
        if len(rows) > GROUP_LINKS or now.blank[rows].all():
            draft.pin(rows, cluster, source)
        else:
            draft.place(rows, cluster)
            linked.append((hubs[-1], rows))
    part_from_pairs(draft)
    for hub, rows in linked:
        draft.link(hub, rows, True, source)
    return hubs


def part_from_pairs(draft: Draft) -> None:
    """Rows that were linked only through one that has left stay linked to each other."""
    draft.overrule_pairs()
    before, after, ids = draft.now.column("cluster"), draft.get("cluster"), draft.now.ids
    left_behind: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for change in draft.changes:
        if isinstance(change, Unlink) and change.same:
            pair = draft.now.stored_pair(change.a, change.b, True)
            for row in (ids.get_loc(change.a), ids.get_loc(change.b)):
                if pair and before[row] == after[row]:
                    left_behind[int(draft.now.pair_set.group_of(row))].append((row, pair.source))
    for (hub, _), *others in left_behind.values():
        draft.changes += [
            Link(ids[hub], ids[row], True, source=source)
            for row, source in others
            if row != hub and after[row] == after[hub]
        ]
