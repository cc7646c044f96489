"""Give each group of must-linked rows a cluster, so that every cannot-link holds cheaply."""

from contextlib import suppress
from itertools import count, pairwise

import numpy as np

from pairloom.constraints.colouring import Undecided, colour, large_clique, neighbour_lists
from pairloom.constraints.pairs import adjacency
from pairloom.constraints.repair import repair

WIDTHS_TRIED = 4  # after which each group that still clashes takes the first cluster open to it


def assign_groups(cost: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """Return a cluster for each group such that the groups in `apart` differ.

    `cost` is (groups, K). Labels of K and above appear only where no assignment to K clusters
    exists, or where neither the repair nor the exhaustive search finds one. Both are bounded.
    """
    labels = cost.argmin(axis=1)
    if not len(_broken(labels, apart)):
        return labels
    regret = cost.astype(float) - cost.min(axis=1, keepdims=True)
    regret /= regret.mean() or 1.0
    labels = repair(regret, apart)
    if len(_broken(labels, apart)):
        labels, regret = _persist(regret, apart, labels)
    return _polish(regret, apart, labels)


def _broken(labels: np.ndarray, apart: np.ndarray) -> np.ndarray:
    return apart[labels[apart[:, 0]] == labels[apart[:, 1]]]


def _persist(
    cost: np.ndarray, apart: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Search exhaustively, with one more cluster each time that no way is found.

    Return the labels, and the cost widened to the clusters that they use.
    """

    def widened(width: int) -> np.ndarray:
        extra = max(width - cost.shape[1], 0)
        return np.pad(cost, [(0, 0), (0, extra)], constant_values=cost.max() + 1)

    neighbours = neighbour_lists(len(cost), apart)
    fewest = max(cost.shape[1], large_clique(neighbours))
    for width in range(fewest, fewest + WIDTHS_TRIED):
        wide = widened(width)
        if width > cost.shape[1]:
            labels = repair(wide, apart)
        if not len(_broken(labels, apart)):
            break
        with suppress(Undecided):
            if found := colour(neighbours, wide.argsort(axis=1, kind="stable").tolist()):
                return np.array(found), wide
    for a, b in _broken(labels, apart).tolist():
        if labels[a] == labels[b]:
            taken = set(labels[neighbours[a]].tolist())
            labels[a] = next(label for label in count() if label not in taken)
    return labels, widened(labels.max() + 1)


def _polish(cost: np.ndarray, apart: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Move groups to cheaper clusters that are open to them, until none can."""
    displaced = np.flatnonzero(cost[np.arange(len(start)), start] > 0)
    wishes = cost[displaced].argsort(axis=1, kind="stable").tolist()
    around = adjacency(len(start), apart)[displaced]
    rivals = [around.indices[begin:end].tolist() for begin, end in pairwise(around.indptr.tolist())]
    labels, improved = start.tolist(), True
    while improved:
        improved = False
        for group, order, others in zip(displaced.tolist(), wishes, rivals, strict=True):
            taken = {labels[other] for other in others}
            best = next(label for label in order if label not in taken)
            if cost[group, best] < cost[group, labels[group]]:
                labels[group], improved = best, True
    return np.array(labels)
