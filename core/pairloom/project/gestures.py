"""The expert's gestures, each turned into ordinary changes that make one undo step."""

from collections.abc import Iterable

import numpy as np

from pairloom.cluster import LocalClustering
from pairloom.errors import InputError
from pairloom.project.changes import Change, Link, Name, SetAside, Unlink
from pairloom.project.pairs import Pair
from pairloom.project.snapshot import ASIDE, Snapshot
from pairloom.project.state import State, pair_key
from pairloom.project.steering import (
    CORE_LINKS,
    GROUP_LINKS,
    calmest,
    completed,
    covered,
    gather,
    recount,
    star,
    thinned,
)

MAX_NAME = 80
NAME_ANCHORS = 25
SPLIT_SAMPLE = 3000
FOLLOWER_SHARE = 0.1  # of its cluster, that may follow a row that is moved


def link(
    state: State, author: str, a: str, b: str, same: bool, source: str = "map"
) -> list[Change]:
    """Link two rows. The author's own opposite pair gives way; anyone else's stays, in dispute."""
    opposite = state.statements.get(pair_key(a, b, not same))
    # A drawn pair is deliberate. An answer may be a slip until it is given twice.
    confirmed = source != "question" or pair_key(a, b, same) in state.statements
    new = Link(a, b, same, confirmed, source)
    return [Unlink(a, b, not same), new] if opposite and opposite.author == author else [new]


def name(snapshot: Snapshot, cluster: int, text: str) -> list[Change]:
    """Name a cluster; an empty text removes its name."""
    text = " ".join(text.split())
    if text == snapshot.names.get(cluster, ""):
        return []
    if len(text) > MAX_NAME:
        raise InputError(f"A name can have up to {MAX_NAME} characters.")
    if snapshot.name_homes.get(text) not in (None, cluster):
        raise InputError("Another cluster has that name. Merge the two, or choose another name.")
    anchors = snapshot.core_rows(_members(snapshot, cluster), NAME_ANCHORS)
    changes: list[Change] = [Name(old) for old, at in snapshot.name_homes.items() if at == cluster]
    return [*changes, Name(text, snapshot.ids[anchors].tolist())] if text else changes


def set_aside(snapshot: Snapshot, rows: np.ndarray, aside: bool = True) -> list[Change]:
    """Take rows out of the clustering or put them back, with any cluster that they make up."""
    rows = rows[(snapshot.labels[rows] == ASIDE) != aside]
    if aside and len(rows) == sum(snapshot.sizes.values()):
        raise InputError("That is every row. Leave some to cluster.")
    if not len(rows):
        return []
    change = SetAside(snapshot.ids[rows].tolist(), aside)
    if aside:
        return calmest(snapshot, [change], rows, -len(covered(snapshot, rows, 0.95)))
    roomier = [change, *recount(snapshot, +1)]
    return roomier if covered(snapshot.after(roomier), rows, 0.8) else [change]


def group(snapshot: Snapshot, rows: np.ndarray) -> list[Change]:
    """Put the rows in one cluster. Clusters that they mostly cover become one."""
    if len(rows) < 2:
        raise InputError("Select at least two rows to group.")
    joined = max(len(covered(snapshot, rows, 0.8)) - 1, 0)
    hub, ties = _tie(snapshot, rows, "group")
    return completed(snapshot, calmest(snapshot, ties, rows, -joined), {hub: rows}, "group")


def keep_apart(snapshot: Snapshot, first: np.ndarray, second: np.ndarray) -> list[Change]:
    """Make each selection a group and part them, adding a cluster if they now share one."""
    if np.intersect1d(first, second).size:
        raise InputError("The two selections share some rows. Select rows that do not overlap.")
    (a, ties_a), (b, ties_b) = (_tie(snapshot, rows, "apart") for rows in (first, second))
    shared = snapshot.labels[a] == snapshot.labels[b]
    parting = star(snapshot, a, [b], "apart", same=False)
    changes = [*ties_a, *ties_b, *parting, *recount(snapshot, int(shared))]
    return completed(snapshot, changes, {a: first, b: second}, "apart")


def merge(snapshot: Snapshot, author: str, first: int, second: int) -> list[Change]:
    """Make two clusters one, dropping the author's cannot-links between them."""
    if first == second:
        raise InputError("Choose two different clusters to merge.")
    parts = [_members(snapshot, cluster) for cluster in (first, second)]
    between = [pair for pair in snapshot.pairs if _spans(snapshot.labels, pair, first, second)]
    hub, *spokes = np.concatenate([snapshot.core_rows(rows, CORE_LINKS) for rows in parts])
    changes = [
        *_drop(between, author),
        *star(snapshot, hub, spokes, "merge"),
        *recount(snapshot, -1),
    ]
    return gather(snapshot, changes, {hub: np.concatenate(parts)}, "merge")


def split(snapshot: Snapshot, author: str, cluster: int) -> list[Change]:
    """Divide a cluster in two along its weakest seam, through an earlier merge if need be."""
    rows = _members(snapshot, cluster)
    inside = [pair for pair in snapshot.pairs if _spans(snapshot.labels, pair, cluster, cluster)]
    merged = {pair for pair in inside if pair.source == "merge" and pair.author == author}
    binding = np.array([(p.row_a, p.row_b) for p in inside if p not in merged], int).reshape(-1, 2)
    rows = np.union1d(thinned(rows, SPLIT_SAMPLE), binding)
    side = np.full(len(snapshot.ids), ASIDE)
    if len(rows) > 1:
        halves = LocalClustering(n_clusters=2, random_state=snapshot.state.seed)
        halves.fit(snapshot.model.embedding_[rows], must_link=np.searchsorted(rows, binding))
        side[rows] = halves.labels_
    if side.max() < 1:
        raise InputError(
            "This cluster cannot be split: its rows are all alike, or joined by must-links."
        )
    changes = _drop([pair for pair in merged if _spans(side, pair, 0, 1)], author)
    wanted = {}
    for half in (0, 1):
        surest = rows[np.argsort(-halves.confidence_, kind="stable")]
        members = surest[side[surest] == half]
        hub, *spokes = members[: (len(members) + 1) // 2 : max(len(members) // 2 // CORE_LINKS, 1)]
        changes += star(snapshot, hub, spokes, "split")
        wanted[hub] = members
    first, second = wanted
    changes += [*star(snapshot, first, [second], "split", same=False), *recount(snapshot, +1)]
    return gather(snapshot, changes, wanted, "split")


def move(snapshot: Snapshot, author: str, row: int, cluster: int) -> list[Change]:
    """Put one row in a cluster, dropping the author's pairs that hold it back."""
    origin = int(snapshot.labels[row])
    if origin == cluster:
        return []
    ties = {p: p.row_a + p.row_b - row for p in snapshot.pairs if row in (p.row_a, p.row_b)}
    holding = [p for p, other in ties.items() if p.same != (snapshot.labels[other] == cluster)]
    released = [ties[p] for p in holding if p.same and p.author == author]
    changes = [*_restore(snapshot, np.array([row])), *_drop(holding, author)]
    if released:  # rows that were linked through this one stay linked to each other
        changes += star(snapshot, released[0], released[1:], "move")
    changes += star(snapshot, row, snapshot.core_rows(_members(snapshot, cluster), 1), "move")
    if origin == ASIDE:
        return changes
    left = np.setdiff1d(snapshot.members(origin), row)
    if not len(left):
        return [*changes, *recount(snapshot, -1)]
    [hub] = snapshot.core_rows(left, 1)
    changes += star(snapshot, row, [hub], "move", same=False)
    return gather(snapshot, changes, {hub: left}, "move", FOLLOWER_SHARE)


def _members(snapshot: Snapshot, cluster: int) -> np.ndarray:
    if cluster not in snapshot.sizes:
        raise InputError("That cluster has changed since it was shown. Choose it again.")
    return snapshot.members(cluster)


def _spans(labels: np.ndarray, pair: Pair, first: int, second: int) -> bool:
    return {labels[pair.row_a], labels[pair.row_b]} == {first, second}


def _drop(pairs: Iterable[Pair], author: str) -> list[Change]:
    return [Unlink(pair.a, pair.b, pair.same) for pair in pairs if pair.author == author]


def _restore(snapshot: Snapshot, rows: np.ndarray) -> list[Change]:
    aside = rows[snapshot.labels[rows] == ASIDE]
    return [SetAside(snapshot.ids[aside].tolist(), aside=False)] if len(aside) else []


def _tie(snapshot: Snapshot, rows: np.ndarray, source: str) -> tuple[int, list[Change]]:
    """Link the rows to a sure one in their commonest cluster; return it and the changes."""
    if not len(rows):
        raise InputError("Nothing is selected.")
    labels = snapshot.labels[rows]
    hub = int(snapshot.core_rows(rows[labels == np.bincount(labels + 1).argmax() - 1], 1)[0])
    return hub, [
        *_restore(snapshot, rows),
        *star(snapshot, hub, thinned(rows, GROUP_LINKS), source),
    ]
