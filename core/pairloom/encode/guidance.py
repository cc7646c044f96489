"""Runs that respect the expert's pairs. The paper has no counterpart."""

import numpy as np

from pairloom.constraints import PairSet
from pairloom.constraints.assignment import assign_groups
from pairloom.encode.kmeans_runs import KMeans
from pairloom.errors import InputError
from pairloom.numeric.membership import membership_matrix

ROUNDS = 3
PULL = 0.5
"""The answered rows together weigh this much against all rows, once there are enough of them."""
ENOUGH_ROWS = 10  # a cluster


def clusters_needed(pairs: PairSet, n_clusters: int) -> int:
    """Return `n_clusters`, or more if the cannot-links do not fit in so few."""
    labels = assign_groups(np.zeros((pairs.n_groups, n_clusters)), pairs.apart)
    return max(n_clusters, int(labels.max(initial=0)) + 1)


def damping(prepared: np.ndarray, pairs: PairSet) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the directions along which must-linked rows differ, and how much of each to remove.

    This whitens the scatter within groups. A ridge as large as one must-link's squared length
    keeps a few pairs from changing much.
    """
    answered = prepared[pairs.rows].astype(np.float64)
    members = membership_matrix(pairs.group, pairs.n_groups, float)
    means = members @ answered / np.bincount(pairs.group)[:, None]
    deviations = answered - means[pairs.group]
    deviations = deviations[deviations.any(axis=1)]
    if not len(deviations):
        return None
    _, spreads, directions = np.linalg.svd(deviations, full_matrices=False)
    ridge = np.square(spreads).sum() / (len(pairs.rows) - pairs.n_groups)
    return directions.astype(np.float32), 1 - (1 + spreads**2 / ridge) ** -0.5


class Guide:
    """Alternates between placing the answered rows, every pair holding, and moving the centres."""

    def __init__(self, kmeans: KMeans, pairs: PairSet) -> None:
        self.kmeans, self.pairs = kmeans, pairs
        rows, n_clusters, answered = kmeans.rows, kmeans.n_clusters, len(pairs.rows)
        self.fallback = assign_groups(np.zeros((pairs.n_groups, n_clusters)), pairs.apart)
        if self.fallback.max() >= n_clusters:
            raise InputError(
                f"The cannot-links need {self.fallback.max() + 1} clusters,"
                f" but only {n_clusters} were asked for."
            )
        members = membership_matrix(pairs.group, pairs.n_groups, float)
        self.sums = members @ rows.stored()[pairs.rows]
        self.pulls = members @ rows.pull[pairs.rows]
        self.sizes = np.bincount(pairs.group)
        self.weight = PULL * len(rows.squares) / max(answered, ENOUGH_ROWS * n_clusters)

    def steer(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the centres drawn towards the pairs, and the clusters of the answered rows."""
        placed = self._place(centres)
        for _ in range(ROUNDS):
            weights = np.zeros((len(centres), len(placed)))
            weights[placed, np.arange(len(placed))] = self.weight
            fixed = np.column_stack(
                [weights @ self.sums, weights @ self.pulls, weights @ self.sizes]
            )
            centres, _ = self.kmeans.improve(centres, np.ascontiguousarray(fixed))
            before, placed = placed, self._place(centres)
            if np.array_equal(before, placed):
                break
        return centres, placed[self.pairs.group]

    def _place(self, centres: np.ndarray) -> np.ndarray:
        products = self.sums @ centres.T - np.outer(self.pulls, centres @ self.kmeans.rows.origin)
        cost = np.outer(self.sizes, np.square(centres).sum(axis=1)) - 2 * products
        placed = assign_groups(cost, self.pairs.apart)
        return placed if placed.max() < len(centres) else self.fallback
