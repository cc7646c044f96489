"""Local-learning weights: how each row's label follows from its neighbours' labels."""

import numpy as np
import scipy.sparse as sp

RIDGE = 1.0
BLOCK = 2048


def local_weights(X: np.ndarray, neighbours: np.ndarray) -> sp.csr_array:
    """Return the paper's M (equations 1 to 3), one kernel ridge regression per row.

    Each k x k problem uses a Gaussian kernel scaled by the neighbourhood's mean squared distance.
    Weights are clipped at zero and sum to one, so that a constant label costs nothing.
    """
    n, k = neighbours.shape
    weights = np.empty((n, k))
    for start in range(0, n, BLOCK):
        rows = slice(start, start + BLOCK)
        offsets = X[neighbours[rows]].astype(np.float64) - X[rows, None]
        gram = offsets @ offsets.transpose(0, 2, 1)
        to_centre = np.einsum("nii->ni", gram)
        between = to_centre[:, :, None] + to_centre[:, None, :] - 2 * gram
        scale = np.maximum(to_centre.mean(axis=1, keepdims=True), 1e-30)
        kernel = np.exp(-between / scale[:, :, None]) + RIDGE * np.eye(k)
        weights[rows] = np.linalg.solve(kernel, np.exp(-to_centre / scale)[:, :, None])[:, :, 0]
    weights = np.maximum(weights, 1e-9)
    weights /= weights.sum(axis=1, keepdims=True)
    return sp.csr_array((weights.ravel(), neighbours.ravel(), np.arange(n + 1) * k), shape=(n, n))
