"""Scores for any row, from those of the nodes around it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.cluster.calibration import Calibration
from pairloom.graph.geometry import Geometry, Placement
from pairloom.graph.weights import as_sparse

MOST_UNSURE = 0.9  # so that a row's own cluster stays its likeliest


@dataclass(frozen=True, eq=False)
class Classifier:
    """A row takes its anchors' scores. Where they disagree, its own position tips the balance."""

    scores: np.ndarray
    """(nodes, K)."""
    labels: np.ndarray
    """Of the nodes."""
    slopes: np.ndarray
    """(p, K) the linear trend of the scores."""
    residuals: np.ndarray
    """(nodes, K) the scores less that trend."""
    calibration: Calibration
    unsure: np.ndarray
    """(nodes,) the chance that the scores mislead, as the runs disagree."""

    @classmethod
    def fit(
        cls,
        geometry: Geometry,
        scores: np.ndarray,
        pinned: np.ndarray,
        calibration: Calibration,
        unsure: np.ndarray,
    ) -> Self:
        """`pinned` holds the cluster of each node that has no choice, and -1 for the others."""
        scores, nodes = scores * (pinned < 0)[:, None], np.flatnonzero(pinned >= 0)
        scores[nodes, pinned[nodes]] = 1
        unsure = unsure.clip(0, MOST_UNSURE) * (pinned < 0)
        slopes = geometry.regression @ scores
        residuals = scores - geometry.views[0].points @ slopes
        return cls(
            scores, scores.argmax(axis=1).astype(np.int16), slopes, residuals, calibration, unsure
        )

    def predict(self, rows: Placement) -> np.ndarray:
        labels, contested = self.labels[rows.anchors[:, 0]], self._contested(rows)
        labels[contested] = self._corrected(rows[contested]).argmax(axis=1)
        return labels

    def memberships(self, rows: Placement) -> np.ndarray:
        """Return (n, K) shares that sum to one."""
        scores = as_sparse(rows.anchors, rows.shares, len(self.scores)) @ self.scores
        contested = self._contested(rows)
        scores[contested] = self._corrected(rows[contested])
        unsure = np.einsum("ij,ij->i", self.unsure[rows.anchors], rows.shares)[:, None]
        return (1 - unsure) * self.calibration.chances(scores) + unsure / scores.shape[1]

    def _contested(self, rows: Placement) -> np.ndarray:
        first, *others = self.labels[rows.anchors.T]
        differ = np.logical_or.reduce([first != labels for labels in others], initial=False)
        return np.flatnonzero(differ & (rows.shares[:, 0] < 0.999))

    def _corrected(self, rows: Placement) -> np.ndarray:
        around = as_sparse(rows.anchors, rows.shares, len(self.scores))
        return around @ self.residuals + rows.points @ self.slopes
