"""Local-learning weights: how each row's label follows from its neighbours' labels."""

import numpy as np
import scipy.sparse as sp

RIDGE = 1.0
BLOCK = 512


def local_weights(X: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Return the (n, k) entries of the paper's M (equations 1 to 3): a ridge regression per row.

    Each is solved in its k x k form, with a Gaussian kernel scaled by the neighbourhood's mean
    squared distance. Weights are kept positive and sum to one, so a constant label costs nothing.
    """
    n, k = neighbours.shape
    weights = np.empty((n, k), np.float32)
    for start in range(0, n, BLOCK):
        rows = slice(start, start + BLOCK)
        offsets = X[neighbours[rows]] - X[rows, None]
        scale = np.einsum("nkd,nkd->n", offsets, offsets) / max(k, 1)
        offsets /= np.sqrt(np.maximum(scale, 1e-30))[:, None, None]
        gram = offsets @ offsets.transpose(0, 2, 1)
        to_centre = np.einsum("nii->ni", gram)[:, :, None]
        kernel = np.exp(2 * gram - to_centre - to_centre.transpose(0, 2, 1))
        kernel += RIDGE * np.eye(k, dtype=np.float32)
        weights[rows] = np.linalg.solve(kernel, np.exp(-to_centre))[:, :, 0]
    weights = np.maximum(weights, 1e-9)
    return weights / weights.sum(axis=1, keepdims=True)


def as_sparse(columns: np.ndarray, values: np.ndarray, width: int) -> sp.csr_array:
    """Return the matrix whose row i holds `values[i]` in `columns[i]`."""
    n, k = columns.shape
    return sp.csr_array((values.flatten(), columns.flatten(), np.arange(n + 1) * k), (n, width))


def normalised(shares: np.ndarray) -> np.ndarray:
    """Return rows that sum to one. A product sums short rows far more quickly than `sum`."""
    return shares / (shares @ np.ones(shares.shape[1], shares.dtype))[:, None]
