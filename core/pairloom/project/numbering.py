"""Keep each cluster's number, and so its colour, from one clustering to the next."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Count the rows in each pair of clusters. Rows labelled -1 in either are left out."""
    height, width = int(first.max(initial=-1)) + 2, int(second.max(initial=-1)) + 2
    cells = (first.astype(np.int64) + 1) * width + second + 1
    return np.bincount(cells, minlength=height * width).reshape(height, width)[1:, 1:]


def match_numbers(labels: np.ndarray, earlier: np.ndarray | None) -> np.ndarray:
    """Return a number for each label: that of the earlier cluster it continues, or a free one."""
    sizes = np.bincount(labels + 1)[1:]
    numbers = np.full(len(sizes), -1)
    if earlier is not None:
        shared = overlap(labels, earlier)
        ours, theirs = linear_sum_assignment(shared, maximize=True)
        continued = shared[ours, theirs] > 0
        numbers[ours[continued]] = theirs[continued]
    largest_first = np.argsort(-sizes, kind="stable")
    new = largest_first[numbers[largest_first] < 0]
    numbers[new] = np.setdiff1d(np.arange(len(numbers)), numbers)[: len(new)]
    return numbers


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
