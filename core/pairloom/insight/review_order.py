"""The order in which to review clusters and their rows."""

from collections.abc import Sequence

import numpy as np

from pairloom.project import Snapshot

STRAYS = 2  # a cluster of about so few rows is a leftover, however sure, and goes last


def review_order(snapshot: Snapshot, postponed: Sequence[int] = ()) -> list[int]:
    """Return the clusters that are not signed off, the cleanest first and the postponed last.

    A clean cluster takes few clicks, and once it is named the others' strangers can be sent to it.
    The engine is sure of two kinds that it has run together, so size counts against a cluster.
    """
    totals = np.bincount(snapshot.labels + 1, snapshot.confidence)[1:]
    waiting = [each for each in snapshot.clusters if each not in snapshot.locked]
    usual = float(np.median(list(snapshot.sizes.values())))

    def cleanness(cluster: int) -> float:
        size = snapshot.sizes[cluster]
        return float(totals[cluster] / (size + STRAYS) * min(usual / size, 1))

    waiting.sort(key=cleanness, reverse=True)
    later = [each for each in postponed if each in waiting]
    return [each for each in waiting if each not in later] + later


def least_sure_first(snapshot: Snapshot, cluster: int) -> np.ndarray:
    """Of equally sure rows, as a locked cluster's are, those furthest from its middle lead."""
    rows = snapshot.members(cluster)
    points = snapshot.embedding[rows]
    distances = np.linalg.norm(points - points.mean(axis=0), axis=1)
    return rows[np.lexsort((-distances, snapshot.confidence[rows], snapshot.pinned[rows]))]


def near_misses(snapshot: Snapshot, cluster: int) -> np.ndarray:
    """Return the other clusters' rows whose second choice is this one, the closest calls first."""
    free = ~(snapshot.pinned | snapshot.in_locked)
    rows = np.flatnonzero(free & (snapshot.runner_up == cluster) & (snapshot.likeliest != cluster))
    rows = rows[(snapshot.likely_clusters(rows)[:, :2] == cluster).any(axis=1)]  # and is near
    pairs = snapshot.pair_set
    inside = pairs.group[snapshot.labels[pairs.rows] == cluster]
    ruled_out = pairs.apart[np.isin(pairs.apart, inside).any(axis=1)]
    rows = rows[~np.isin(pairs.group_of(rows), ruled_out)]
    return rows[np.argsort(snapshot.confidence[rows], kind="stable")]
