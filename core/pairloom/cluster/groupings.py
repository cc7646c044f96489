"""Groupings that the graphs do not favour, such as sex within species or class within batch."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax
from sklearn.metrics import euclidean_distances, silhouette_score

from pairloom.cluster.discriminant import discriminant
from pairloom.numeric.kmeans import k_means

MAIN_COUNTS, SECOND_COUNTS = (2, 3, 4, 5, 6), (2, 3, 4)
FITTED_NODES = 1500
SILHOUETTE_NODES, PLAIN_SILHOUETTE = 300, 0.5
RESTARTS, STEPS = 3, 15


def groupings(plain: np.ndarray, whitened: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Yield (nodes, count) memberships: main groupings, and those of what each leaves over."""
    rng = np.random.RandomState(seed)
    for count in MAIN_COUNTS:
        yield _mixture(whitened, count, rng)
        yield (main := _mixture(plain, count, rng))
        rest = plain - main @ (main.T @ plain / main.sum(axis=0)[:, None])
        yield from (_mixture(rest, second, rng) for second in SECOND_COUNTS)


def plainest(points: np.ndarray, mixtures: list[np.ndarray]) -> int:
    """Return the grouping whose groups anyone would see at a glance, or -1 if there is none.

    Two groups, or the most that were tried, may be the coarse view of many more.
    """
    sample, silhouettes = points[:SILHOUETTE_NODES], []
    distances = euclidean_distances(sample)
    for mixture in mixtures:
        labels = mixture[:SILHOUETTE_NODES].argmax(axis=1)
        whole = len(set(labels)) == mixture.shape[1] < len(labels)
        silhouettes.append(
            silhouette_score(distances, labels, metric="precomputed") if whole else 0
        )
    best = int(
        np.argmax([s - 0.01 * m.shape[1] for s, m in zip(silhouettes, mixtures, strict=True)])
    )
    inner = min(MAIN_COUNTS) < mixtures[best].shape[1] < max(MAIN_COUNTS)
    return best if inner and silhouettes[best] > PLAIN_SILHOUETTE else -1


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
