"""K-means for the engine and the map, which run it hundreds of times on small samples.

scikit-learn's spends most of such a run on checks, and its results depend on the number of threads.
"""

import numpy as np
from sklearn.utils import check_random_state

from pairloom.numeric.blocks import row_blocks
from pairloom.numeric.membership import group_sums

CACHED_CELLS = 2**16


def k_means(
    points: np.ndarray, count: int, steps: int, seed: int | np.random.RandomState
) -> tuple[np.ndarray, float]:
    """Return labels and their squared error, less a constant."""
    return lloyd(points, spread_seeds(points, count, seed), steps)


def lloyd(points: np.ndarray, centres: np.ndarray, steps: int) -> tuple[np.ndarray, float]:
    """Like `k_means`, from given centres. The points should lie around the origin."""
    labels = np.full(len(points), -1)
    for step in range(steps):
        if step:
            sizes = np.bincount(labels, minlength=len(centres))[:, None]
            sums = group_sums(points, labels, len(centres))
            centres = sums / np.maximum(sizes, 1) + centres * (sizes == 0)
        earlier, labels, halves = labels, np.empty_like(labels), np.square(centres).sum(axis=1) / 2
        for rows in row_blocks(len(points), len(centres), CACHED_CELLS):
            scores = points[rows] @ centres.T
            scores -= halves
            labels[rows] = scores.argmax(axis=1)
        if np.array_equal(labels, earlier):
            break
    fits = np.einsum("ij,ij->i", points, centres[labels]) - halves[labels]
    return labels, -2 * float(fits.sum())


def spread_seeds(points: np.ndarray, count: int, seed: int | np.random.RandomState) -> np.ndarray:
    """Return up to `count` of the points, drawn by K-means++."""
    rng, lengths = check_random_state(seed), np.einsum("ij,ij->i", points, points)
    gaps, chosen = np.full(len(points), np.inf), [int(rng.uniform() * len(points))]
    for draw in rng.uniform(size=min(count, len(points)) - 1):
        last = chosen[-1]
        np.minimum(gaps, (lengths + lengths[last] - points @ (2 * points[last])).clip(0), out=gaps)
        totals = gaps.cumsum()
        chosen.append(min(int(totals.searchsorted(draw * totals[-1])), len(points) - 1))
    return points[chosen]
