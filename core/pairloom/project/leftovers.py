"""The guesses inside a cluster that nobody touched. They are no decision to divide it."""

import numpy as np

from pairloom.project.clustering import Clustering
from pairloom.project.snapshot import Snapshot


def joined(inner: Clustering, rest: int) -> Clustering:
    """Make one cluster, numbered `rest`, of all that hold no work.

    Someone who chose the number of clusters has asked for every one of them.
    """
    if inner.n_clusters != "auto":
        return inner
    paired = inner.labels[inner.pair_set.rows].tolist()
    untouched = inner.sizes.keys() - {*inner.kept, *inner.themes, *paired}
    partition = inner.partition.copy()
    clusters = partition.columns["cluster"]
    clusters[np.isin(clusters, list(untouched))] = rest
    return inner.under(partition)


def shared_out(inner: Snapshot, rest: int) -> Snapshot:
    """Put each row of `rest` in the likeliest of the other clusters."""
    rows, partition = inner.members(rest), inner.partition.copy()
    first, second = inner.likely_clusters(rows)[:, :2].T
    partition.columns["cluster"][inner.source.serials[rows]] = np.where(
        first == rest, second, first
    )
    return Snapshot(inner.under(partition), inner.model)
