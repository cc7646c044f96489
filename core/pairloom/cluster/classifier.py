"""Memberships for any row: its anchors' votes, sharpened by a linear discriminant."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.graph.geometry import Placement
from pairloom.graph.weights import as_sparse

VOTE_FLOOR, LINEAR_FLOOR = 0.02, 1e-3
LINEAR_WEIGHT = 0.27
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

    @classmethod
    def fit(cls, points: np.ndarray, votes: np.ndarray, kept: np.ndarray) -> Self:
        """Train the discriminant on the kept nodes' votes, then on its own joint verdicts."""
        points, verdict = (points, votes) if kept.all() else (points[kept], votes[kept])
        prior = shares = np.ascontiguousarray(verdict.T)
        scatter = (points.T @ points).astype(np.float64)
        ridge = np.eye(len(scatter))
        for remaining in reversed(range(ROUNDS)):
            sizes = shares.sum(axis=1, keepdims=True, dtype=np.float64) + 1e-3
            means = shares @ points / sizes
            within = (scatter - means.T @ (sizes * means)) / len(points)
            floor = 1e-4 * np.trace(scatter) / len(points) or 1.0
            within += ridge * (RIDGE * abs(np.trace(within)) + floor) / len(within)
            slopes = np.linalg.solve(within, means.T).T
            offsets = np.log(sizes) - (slopes * means).sum(axis=1, keepdims=True) / 2
            fitted = cls(votes, slopes.astype(np.float32), offsets.astype(np.float32))
            if remaining:
                shares = fitted._combine(prior, points)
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
        return type(self)(votes.take(used, axis=1), slopes[used], offsets[used])

    def memberships(self, rows: Placement) -> np.ndarray:
        """Return (K, n) shares that sum to one; NumPy reduces that layout far more quickly."""
        votes = as_sparse(rows.anchors, rows.shares, len(self.votes)) @ self.votes
        return self._combine(votes.T, rows.points)

    def _combine(self, votes: np.ndarray, points: np.ndarray) -> np.ndarray:
        shares = self.slopes @ points.T + self.offsets
        shares -= shares.max(axis=0)
        np.maximum(shares, np.log(LINEAR_FLOOR), out=shares, dtype=np.float32)
        shares *= LINEAR_WEIGHT
        np.exp(shares, out=shares)
        shares *= votes + VOTE_FLOOR / len(votes)
        shares /= shares.sum(axis=0)
        return shares
