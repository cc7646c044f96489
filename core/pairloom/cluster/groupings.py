"""Groupings that the graphs do not favour, such as sex within species or class within batch."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from pairloom.cluster.discriminant import discriminant
from pairloom.graph.cells import k_means

MAIN_COUNTS, SECOND_COUNTS = (2, 3, 4, 5, 6), (2, 3, 4)
FITTED_NODES = 1500
RESTARTS, STEPS = 3, 15


def groupings(plain: np.ndarray, whitened: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Yield (nodes, count) memberships: main groupings, and those of what each leaves over."""
    rng = np.random.RandomState(seed)
    for count in MAIN_COUNTS:
        yield _mixture(whitened, count, rng)
        yield (main := _mixture(plain, count, rng))
        rest = plain - main @ (main.T @ plain / main.sum(axis=0)[:, None])
        yield from (_mixture(rest, second, rng) for second in SECOND_COUNTS)


def _mixture(points: np.ndarray, count: int, rng: np.random.RandomState) -> np.ndarray:
    """Fit Gaussians with one covariance, from the best of a few K-means runs."""
    sample = points[:FITTED_NODES]  # the nodes are shuffled
    tries = (k_means(sample, count, STEPS, rng) for _ in range(RESTARTS))
    labels = min(tries, key=lambda found: found[1])[0]
    shares = np.eye(count, dtype=np.float32)[labels].T
    scatter = (sample.T @ sample).astype(float)
    for _ in range(STEPS):
        slopes, offsets = discriminant(sample, scatter, shares)
        shares = _memberships(slopes @ sample.T + offsets)
    return _memberships(slopes @ points.T + offsets).T


def _memberships(logs: np.ndarray) -> np.ndarray:
    # Shares that are all but zero would make float32 arithmetic crawl.
    return softmax(np.maximum(logs - logs.max(axis=0), -15), axis=0)
