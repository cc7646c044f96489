"""A Gaussian process over the feature bank, which learns how much each block matters."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.cluster.feature_bank import FeatureBank

STEPS = 3  # of the search for the blocks' weights; stopping early keeps them near the prior
NOISE, LEAST_NOISE, MOST_NOISE, OFFSET = 0.1, 0.01, 3.0, 0.1
DOUBT_NOISE = 0.5
TUNING_ROWS = 200


@dataclass(frozen=True, eq=False)
class Learner:
    """Regression from m taught rows to K scores."""

    weights: np.ndarray
    """(D, K)."""
    offsets: np.ndarray
    held_out: np.ndarray
    """(m, K) each taught row's scores as the other rows predict them."""
    scales: np.ndarray
    """(D,) the prior deviation of each feature's weight."""
    noise: float
    tuning: np.ndarray
    """The scaled features of the first `TUNING_ROWS` taught rows."""
    precision: np.ndarray
    """The inverse of their covariance."""

    @classmethod
    def fit(
        cls, bank: FeatureBank, values: np.ndarray, targets: np.ndarray, sureness: np.ndarray
    ) -> Self:
        """Learn (m, K) `targets` from (m, D) `values`. A row of low `sureness` counts for less."""
        doubt, few = DOUBT_NOISE * (1 - sureness) / sureness, slice(TUNING_ROWS)
        relevance, noise = _tune(bank, values[few], targets[few], doubt[few])
        scales = np.sqrt(relevance).astype(np.float32)[bank.block]
        scaled = _scaled(values, scales)
        precision = _precision(scaled[few], noise + doubt[few])
        if len(scaled) > scaled.shape[1]:
            weights, held_out = _ridge(scaled, targets, noise + doubt)
        else:
            whole = precision if len(scaled) <= TUNING_ROWS else _precision(scaled, noise + doubt)
            duals = whole @ targets
            weights, held_out = scaled.T @ duals, targets - duals / np.diag(whole)[:, None]
        offsets = np.float32(np.sqrt(OFFSET)) * weights[-1]
        weights = scales[:, None] * weights[:-1]
        return cls(weights, offsets, held_out, scales, noise, scaled[few], precision)

    def predict(self, values: np.ndarray, clusters: np.ndarray | slice = slice(None)) -> np.ndarray:
        return values @ self.weights[:, clusters] + self.offsets[clusters]

    def influence(self, values: np.ndarray, on: int) -> np.ndarray:
        """Return how far the scores of the first `on` of these rows would follow each row's."""
        scaled = _scaled(values, self.scales)
        known = scaled @ self.tuning.T
        explained = known @ self.precision
        variance = np.einsum("ij,ij->i", scaled, scaled) - np.einsum("ij,ij->i", known, explained)
        covariance = scaled @ scaled[:on].T - explained @ known[:on].T
        return covariance / (np.maximum(variance, 0) + self.noise)[:, None]


def _tune(
    bank: FeatureBank, values: np.ndarray, targets: np.ndarray, doubt: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return the blocks' weights and the noise, by MacKay's updates of the marginal likelihood."""
    relevance, noise = bank.prior, NOISE
    targets = targets - targets.mean(axis=1, keepdims=True)
    for _ in range(STEPS if targets.any() else 0):
        scaled = _scaled(values, np.sqrt(relevance).astype(np.float32)[bank.block])
        precision = _precision(scaled, noise + doubt)
        duals = precision @ targets
        variance = np.vdot(targets, duals) / len(targets) + 1e-12
        # A block grows if the fit leans on it more than its own prior would expect.
        used = np.square(values.T @ duals).sum(axis=1) / variance
        expected = np.einsum("ij,ij->j", precision @ values, values)
        used, expected = (np.bincount(bank.block, s, len(relevance)) for s in (used, expected))
        relevance = relevance * (used + 1e-6) / (expected + 1e-6)
        noise *= float(np.square(duals).sum() / (variance * np.trace(precision)))
        # Only the ratios matter, so the signal is kept at the size that the offset suits.
        size = float(np.square(values).mean(axis=0) @ relevance[bank.block]) or 1.0
        relevance, noise = relevance / size, float(np.clip(noise / size, LEAST_NOISE, MOST_NOISE))
    return relevance, noise


def _scaled(values: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Return features whose weights have unit variance, and a last, constant one."""
    scaled = np.full((len(values), len(scales) + 1), np.sqrt(OFFSET), np.float32)
    np.multiply(values, scales, out=scaled[:, :-1])
    return scaled


def _precision(scaled: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return _inverse(scaled @ scaled.T + np.diag(noise))


def _ridge(
    scaled: np.ndarray, targets: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same regression solved for the weights, which is quicker with more rows than features."""
    unit = (noise**-0.5).astype(np.float32)[:, None]
    rows = scaled * unit
    solved = rows @ _inverse(rows.T @ rows + np.eye(rows.shape[1]))
    weights = solved.T @ (targets * unit)
    leverage = np.minimum(np.einsum("ij,ij->i", solved, rows), 0.99)
    return weights, targets - (targets - scaled @ weights) / (1 - leverage)[:, None]


def _inverse(matrix: np.ndarray) -> np.ndarray:
    """In NumPy: SciPy has a pool of threads of its own, and the two would fight for the cores."""
    return np.linalg.inv(matrix).astype(np.float32)
