"""How far labellings of weighted landmarks agree."""

import numpy as np
from numba import njit


def overlaps(labellings: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return, for (T, m) labels, the (T, T) share of all pairs of rows that both of two join."""
    labellings = np.ascontiguousarray(labellings, np.int64)
    table = np.zeros((labellings.max() + 1,) * 2)
    both = np.empty((len(labellings),) * 2)
    _overlaps(labellings, share.astype(float), table, both)
    return both


@njit(cache=True, nogil=True)
def _overlaps(labels: np.ndarray, share: np.ndarray, table: np.ndarray, both: np.ndarray) -> None:
    for s in range(len(labels)):
        for t in range(s + 1):
            for i in range(len(share)):
                table[labels[s, i], labels[t, i]] += share[i]
            total = 0.0
            for i in range(len(share)):
                total += table[labels[s, i], labels[t, i]] ** 2
                table[labels[s, i], labels[t, i]] = 0
            both[s, t] = both[t, s] = total


def adjusted_rand(both: np.ndarray) -> np.ndarray:
    """Return the ARI between each two labellings, from their overlaps."""
    own = np.diag(both)
    chance = np.outer(own, own)
    return (both - chance) / ((own[:, None] + own) / 2 - chance + 1e-6)


def co_association(labellings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the (m, m) total weight of the labellings that join each two landmarks."""
    together = np.zeros((labellings.shape[1],) * 2, np.float32)
    _co_association(np.ascontiguousarray(labellings, np.int32), weights, together)
    return together


@njit(cache=True, nogil=True)
def _co_association(labels: np.ndarray, weights: np.ndarray, together: np.ndarray) -> None:
    for i in range(len(together)):
        for t in range(len(labels)):
            own, weight = labels[t, i], weights[t]
            for j in range(len(together)):
                together[i, j] += weight if labels[t, j] == own else np.float32(0)
