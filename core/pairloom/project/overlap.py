"""Two groupings of the same rows, compared."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Count the rows in each pair of clusters. Rows labelled -1 in either are left out."""
    height, width = int(first.max(initial=-1)) + 2, int(second.max(initial=-1)) + 2
    cells = (first.astype(np.int64) + 1) * width + second + 1
    return np.bincount(cells, minlength=height * width).reshape(height, width)[1:, 1:]


def continued(labels: np.ndarray, earlier: np.ndarray) -> dict[int, int]:
    """Return the earlier cluster that each cluster carries on, for those that have one."""
    shared = overlap(labels, earlier)
    matches = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return {int(ours): int(theirs) for ours, theirs in matches if shared[ours, theirs]}


def agreement(labels: np.ndarray, truth: np.ndarray) -> float:
    """Return the adjusted Rand index, several times faster than scikit-learn's sorted version."""
    table = overlap(labels, truth).astype(float)
    both, ours, theirs, total = (
        float(np.sum(counts * (counts - 1)))
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance = ours * theirs / total if total else 0.0
    best = (ours + theirs) / 2
    return (both - chance) / (best - chance) if best > chance else 1.0
