"""Memberships for any row: its anchors' votes, sharpened by a linear discriminant."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.graph.geometry import Placement
from pairloom.graph.views import NARROW, View
from pairloom.graph.weights import as_sparse

VOTE_FLOOR, LINEAR_FLOOR = 0.02, 1e-3
LINEAR_WEIGHT, PER_DIMENSION, MOST_WEIGHT = 0.6, 0.028, 0.6
RIDGE = 0.03
ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Classifier:
    """Cells are too coarse to place a boundary; the discriminant sees each row's own features."""

    votes: np.ndarray
    """(nodes, K)."""
    slopes: np.ndarray
    """(K, p)."""
    offsets: np.ndarray
    """(K, 1)."""
    weight: float
    """The power of the discriminant's probabilities; too small to overturn a unanimous vote."""

    @classmethod
    def fit(cls, view: View, votes: np.ndarray, live: np.ndarray) -> Self:
        """Train the discriminant on the live nodes' votes, then on its own joint verdicts."""
        points, prior = (view.points, votes) if live.all() else (view.points[live], votes[live])
        prior = np.ascontiguousarray(prior.T)
        scatter = (points.T @ points).astype(np.float64)
        slopes, offsets = _discriminant(points, scatter, prior)

        # It counts for more where it errs less than neighbours disagree, and in many dimensions.
        labels = votes.argmax(axis=1).astype(np.int16)
        disagree = labels[view.neighbours[:, :NARROW]] != labels[:, None]
        graph_error = (np.count_nonzero(disagree) + 1) / (disagree.size + 1)
        error = ((slopes @ points.T + offsets).argmax(axis=0) != labels[live]).mean()
        dimensions = np.trace(scatter) ** 2 / (np.square(scatter).sum() or 1.0)
        merit = (graph_error / (graph_error + error)) ** 2
        weight = min(float(merit * (LINEAR_WEIGHT + PER_DIMENSION * dimensions)), MOST_WEIGHT)

        fitted = cls(votes, slopes, offsets, weight)
        for _ in range(ROUNDS - 1):
            slopes, offsets = _discriminant(points, scatter, fitted._combine(prior, points))
            fitted = cls(votes, slopes, offsets, weight)
        return fitted

    @property
    def n_clusters(self) -> int:
        return len(self.slopes)

    def pinned(self, nodes: np.ndarray, labels: np.ndarray, used: np.ndarray) -> Self:
        """Return a copy in which these nodes have these labels and only `used` clusters exist."""
        extra = max(used[-1] + 1 - self.n_clusters, 0)
        votes = np.pad(self.votes, [(0, 0), (0, extra)])
        votes[nodes] = 0
        votes[nodes, labels] = 1
        slopes = np.pad(self.slopes, [(0, extra), (0, 0)])
        offsets = np.pad(self.offsets, [(0, extra), (0, 0)], constant_values=-1e9)
        return type(self)(votes.take(used, axis=1), slopes[used], offsets[used], self.weight)

    def memberships(self, rows: Placement) -> np.ndarray:
        """Return (K, n) shares that sum to one; NumPy reduces that layout far more quickly."""
        votes = as_sparse(rows.anchors, rows.shares, len(self.votes)) @ self.votes
        return self._combine(votes.T, rows.points)

    def _combine(self, votes: np.ndarray, points: np.ndarray) -> np.ndarray:
        shares = self.slopes @ points.T + self.offsets
        shares -= shares.max(axis=0)
        np.maximum(shares, np.float32(np.log(LINEAR_FLOOR)), out=shares)
        shares *= self.weight
        np.exp(shares, out=shares)
        shares *= votes + VOTE_FLOOR / max(len(votes), 2)
        shares /= shares.sum(axis=0)
        return shares


def _discriminant(
    points: np.ndarray, scatter: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the slopes and offsets of Gaussians with one covariance, from (K, n) soft labels."""
    n, p = points.shape
    sizes = shares.sum(axis=1, keepdims=True, dtype=np.float64) + 1e-3
    means = shares @ points / sizes
    within = (scatter - means.T @ (sizes * means)) / n
    ridge = RIDGE * abs(np.trace(within)) + (1e-4 * np.trace(scatter) / n or 1.0)
    slopes = np.linalg.solve(within + ridge / p * np.eye(p), means.T).T
    offsets = np.log(sizes) - (slopes * means).sum(axis=1, keepdims=True) / 2
    return slopes.astype(np.float32), offsets.astype(np.float32)
