"""Find identical rows."""

import numpy as np
import scipy.sparse as sp

from pairloom.numeric.blocks import Matrix, as_matrix, row_blocks


def first_copies(X: Matrix) -> np.ndarray:
    """For each row, return the first row identical to it. Rows are compared by a 64-bit hash."""
    X = as_matrix(X)
    salt = np.random.default_rng(0).integers(2**64, size=X.shape[1], dtype=np.uint64) | np.uint64(1)
    if isinstance(X, np.ndarray):
        blocks = row_blocks(len(X), X.shape[1], 1 << 16)
        hashes = np.concatenate([_bits(X[rows]) @ salt for rows in blocks])
    else:
        hashes = sp.csr_array((_bits(X.data), X.indices, X.indptr), X.shape) @ salt
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return first[inverse]


def _bits(values: np.ndarray) -> np.ndarray:
    """Return a scrambled word for each value, and zero for zero."""
    bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # adding zero turns -0 into 0
    bits ^= bits >> np.uint64(32)  # round numbers differ only in their top bits
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits ^= bits >> np.uint64(29)
    return bits
