"""Gaussians with one covariance: the sharpest straight borders that soft labels suggest."""

import numpy as np

from pairloom.graph.views import NARROW, View
from pairloom.graph.weights import normalised

VOTE_FLOOR, LINEAR_FLOOR = 0.02, 1e-3
LINEAR_WEIGHT, PER_DIMENSION = 0.6, 0.028
RIDGE = 0.03
ROUNDS, FITTED_NODES = 3, 4000


def discriminant(
    points: np.ndarray, scatter: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (K, p) slopes and (K, 1) offsets, from (K, n) soft labels."""
    n, p = points.shape
    sizes = shares.sum(axis=1, keepdims=True, dtype=np.float64) + 1e-3
    means = shares @ points / sizes
    within = (scatter - means.T @ (sizes * means)) / n
    ridge = RIDGE * abs(np.trace(within)) + (1e-4 * np.trace(scatter) / n or 1.0)
    slopes = np.linalg.solve(within + ridge / p * np.eye(p), means.T).T
    offsets = np.log(sizes) - (slopes * means).sum(axis=1, keepdims=True) / 2
    return slopes.astype(np.float32), offsets.astype(np.float32)


def sharpening(view: View, votes: np.ndarray, live: np.ndarray) -> np.ndarray:
    """Return (nodes, K) factors for the votes. Cells are too coarse to place a border."""
    sample = np.flatnonzero(live)[:FITTED_NODES]
    points, prior = view.points[sample], votes[sample]
    scatter = (points.T @ points).astype(np.float64)
    slopes, offsets = discriminant(points, scatter, prior.T)

    # It counts for more where it errs less than neighbours disagree, and in many dimensions.
    labels = votes.argmax(axis=1).astype(np.int16)
    disagree = labels[view.neighbours[sample, :NARROW]] != labels[sample, None]
    graph_error = (np.count_nonzero(disagree) + 1) / (disagree.size + 1)
    error = ((points @ slopes.T + offsets.T).argmax(axis=1) != labels[sample]).mean()
    dimensions = np.trace(scatter) ** 2 / (np.square(scatter).sum() or 1.0)
    merit = (graph_error / (graph_error + error)) ** 2
    weight = min(float(merit * (LINEAR_WEIGHT + PER_DIMENSION * dimensions)), LINEAR_WEIGHT)

    def factors(points: np.ndarray) -> np.ndarray:
        logs = slopes @ points.T + offsets
        logs -= logs.max(axis=0)
        np.maximum(logs, np.float32(np.log(LINEAR_FLOOR)), out=logs)
        logs *= weight
        return np.exp(logs, out=logs).T

    for _ in range(ROUNDS - 1):
        slopes, offsets = discriminant(points, scatter, sharpened(prior, factors(points)).T)
    return factors(view.points)


def sharpened(votes: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return normalised(factors * (votes + VOTE_FLOOR / max(votes.shape[1], 2)))
