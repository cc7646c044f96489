"""From scores to labels that keep every pair and leave no cluster empty."""

import numpy as np

from pairloom.constraints import PairSet
from pairloom.constraints.assignment import assign_groups
from pairloom.numeric.membership import membership_matrix

REMNANT = 0.3


def round_answered(pairs: PairSet, beliefs: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Return a cluster for each must-link group. One that is wholly set aside binds no other."""
    surprise = -np.log(beliefs + 1e-9) * present[:, None]
    cost = membership_matrix(pairs.group, pairs.n_groups) @ surprise
    active = np.bincount(pairs.group, present) > 0
    return assign_groups(cost, pairs.apart[active[pairs.apart].all(axis=1)])


def remnants(votes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Tell which clusters have lost so many nodes to others that the rest should follow."""
    before, after = (np.bincount(s.argmax(axis=1), minlength=s.shape[1]) for s in (votes, scores))
    return (after < REMNANT * before) | (before == 0)


def fill_empty_clusters(
    scores: np.ndarray, free: np.ndarray, groups: np.ndarray, count: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each empty cluster of `count` a free node or, if there is none, a must-link group.

    Return the nodes moved, their new clusters and the groups' clusters. No pair can break, since
    each mover ends up alone.
    """
    free, count = np.flatnonzero(free), count or 0
    before = np.concatenate([scores.argmax(axis=1)[free], groups])
    labels = before.copy()
    for empty in np.flatnonzero(np.bincount(labels, minlength=count)[:count] == 0):
        spare = np.flatnonzero(np.bincount(labels)[labels] > 1)
        if len(spare):
            lead = scores[free, before[: len(free)]] - scores[free, empty]
            labels[spare[np.append(lead, np.full(len(groups), 9))[spare].argmin()]] = empty
    moved = np.flatnonzero(labels[: len(free)] != before[: len(free)])
    return free[moved], labels[moved], labels[len(free) :]
