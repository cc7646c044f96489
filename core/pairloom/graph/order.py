"""An order of the rows that follows from their values, so that sorting a table changes nothing."""

import numpy as np

from pairloom.numeric.blocks import Matrix, row_blocks
from pairloom.numeric.scaling import safe_unit


def canonical_order(X: Matrix) -> np.ndarray:
    """Sort the rows along one fixed, arbitrary direction. Only identical rows keep their order.

    Unlike a hash, this order survives the rounding that summing a column in another order causes.
    """
    direction = np.random.default_rng(0).standard_normal(X.shape[1]) / safe_unit(X)
    if not isinstance(X, np.ndarray):
        return np.argsort(X @ direction, kind="stable")
    # Not a matrix product: BLAS rounds a row differently according to where it stands.
    blocks = (
        np.ascontiguousarray(X[rows], float) for rows in row_blocks(len(X), len(X.T), 1 << 16)
    )
    along = np.concatenate([np.einsum("ij,j->i", block, direction) for block in blocks])
    return np.argsort(along, kind="stable")
