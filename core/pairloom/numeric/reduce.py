"""Principal components of a dense or sparse matrix, without a centred copy of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from pairloom.numeric.blocks import Matrix, as_matrix, row_blocks
from pairloom.numeric.scaling import column_moments

EXACT_COLUMNS = 1200  # up to here the covariance matrix is formed and decomposed
DOUBLE_COLUMNS = 128  # up to here double precision costs next to nothing
OVERSAMPLING, POWER_STEPS = 20, 5


@dataclass(frozen=True, eq=False)
class Projection:
    """A fitted map from features to principal components."""

    mean: np.ndarray
    """(d,) subtracted from each row."""
    components: np.ndarray
    """(d, p) directions, the one of greatest variance first."""
    eigenvalues: np.ndarray
    """(p,) the variance along each direction; 0 where it is lost in rounding."""

    def transform(self, X: Matrix) -> np.ndarray:
        """Return the (n, p) float32 components of the rows of `X`."""
        X = as_matrix(X)
        if sp.issparse(X):
            components = self.components.astype(np.float32, order="C")
            scores = X.astype(np.float32, copy=False) @ components
            scores -= (self.mean @ components).astype(np.float32)
            return scores
        scores = np.empty((X.shape[0], self.components.shape[1]), np.float32)
        components = self.components.astype(_precision(X))
        for rows, block in _centred_blocks(X, self.mean):
            scores[rows] = block @ components
        return scores


def principal_components(
    X: Matrix, n_components: int, random_state: int | None = 0, *, correlation: bool = False
) -> Projection:
    """Fit `n_components` components, or as many as `X` has rows or columns if that is fewer.

    With `correlation`, each column is first divided by its deviation. The result is exact up to
    `EXACT_COLUMNS` columns; wider data uses randomised subspace iteration.
    """
    X = as_matrix(X)
    n, d = X.shape
    wanted = min(n_components, n, d)
    if correlation:
        mean, deviation = column_moments(X)
    elif sp.issparse(X):
        mean, deviation = np.bincount(X.indices, X.data, d) / n, np.ones(d)  # type: ignore[union-attr]
    else:
        mean, deviation = X.mean(axis=0, dtype=np.float64), np.ones(d)

    if d <= EXACT_COLUMNS:
        values, vectors = _leading(_scatter(X, mean) / np.outer(deviation, deviation), wanted)
    else:
        values, vectors = _iterate_subspace(X, mean, deviation, wanted, random_state)
    # An eigenvector's sign is arbitrary: make its largest entry positive.
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(wanted)])
    rounding = 10 * np.finfo(_precision(X)).eps * abs(values[0])
    variances = np.where(values > rounding, values, 0) / max(n - 1, 1)
    return Projection(mean, vectors / deviation[:, None], variances)


def _precision(X: Matrix) -> type[np.floating]:
    return np.float64 if X.shape[1] <= DOUBLE_COLUMNS else np.float32


def _centred_blocks(X: np.ndarray, mean: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    precision = _precision(X)
    mean = mean.astype(np.result_type(X.dtype, precision))
    for rows in row_blocks(*X.shape):
        yield rows, (X[rows] - mean).astype(precision, copy=False)


def _scatter(X: Matrix, mean: np.ndarray) -> np.ndarray:
    """Return the (d, d) sum of the centred rows' outer products."""
    if isinstance(X, np.ndarray):
        total = np.zeros((len(mean), len(mean)))
        for _, block in _centred_blocks(X, mean):
            total += block.T @ block
        return total
    X = X.astype(np.float64, copy=False)
    return X.T @ X - X.shape[0] * np.outer(mean, mean)


def _scatter_times(X: Matrix, mean: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return the scatter matrix times `basis`, without forming the former."""
    if isinstance(X, np.ndarray):
        total = np.zeros_like(basis)
        for _, block in _centred_blocks(X, mean):
            total += block.T @ (block @ basis)
        return total
    scores = Projection(mean, basis, np.empty(0)).transform(X)
    return X.T @ scores - np.outer(mean.astype(np.float32), scores.sum(axis=0))


def _iterate_subspace(
    X: Matrix, mean: np.ndarray, deviation: np.ndarray, wanted: int, seed: int | None
) -> tuple[np.ndarray, np.ndarray]:
    if sp.issparse(X):
        X = X.astype(np.float32, copy=False)
    scale = (1 / deviation[:, None]).astype(np.float32)
    width = min(wanted + OVERSAMPLING, *X.shape)
    basis = np.random.default_rng(seed).standard_normal((X.shape[1], width), dtype=np.float32)
    for step in range(POWER_STEPS):
        basis = scale * _scatter_times(X, mean, scale * basis)
        if step < POWER_STEPS - 1:  # LU keeps the columns apart at a fraction of the cost of QR
            basis = scipy.linalg.lu(basis, permute_l=True, check_finite=False)[0]
    basis = scipy.linalg.qr(basis, mode="economic", check_finite=False)[0]
    inner = basis.T @ (scale * _scatter_times(X, mean, scale * basis))
    values, vectors = _leading(inner.astype(np.float64), wanted)
    return values, basis @ vectors


def _leading(symmetric: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    # Divide and conquer: the drivers that take a subset can fail on repeated eigenvalues.
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
