"""From soft memberships to labels that keep every pair and use every cluster."""

import numpy as np

from pairloom.constraints import PairSet
from pairloom.constraints.assignment import assign_groups
from pairloom.graph.weights import indicator


def round_answered(pairs: PairSet, beliefs: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Return a cluster for each must-link group. One that is wholly set aside binds no other."""
    cost = indicator(pairs.group, pairs.n_groups).T @ (-np.log(beliefs + 1e-9) * present[:, None])
    active = np.bincount(pairs.group, present) > 0
    return assign_groups(cost, pairs.apart[active[pairs.apart].all(axis=1)])


def fill_empty_clusters(
    shares: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Give each empty cluster the least sure free node or, if there is none, a must-link group.

    `shares` is (free nodes, K). Return the nodes moved, their new clusters, the groups' clusters
    and the clusters in use. No pair can break, since each mover ends up alone.
    """
    n_free, count = shares.shape
    before = np.concatenate([shares.argmax(axis=1), groups])
    reluctance = np.concatenate([shares.max(axis=1), np.full(len(groups), 2)])
    labels = before.copy()
    for empty in np.flatnonzero(np.bincount(labels, minlength=count) == 0):
        spare = np.flatnonzero(np.bincount(labels)[labels] > 1)
        if len(spare):
            labels[spare[reluctance[spare].argmin()]] = empty
    moved = np.flatnonzero(labels[:n_free] != before[:n_free])
    return moved, labels[moved], labels[n_free:], np.flatnonzero(np.bincount(labels))
