"""Summing rows by the group that each is in."""

import numpy as np
import scipy.sparse as sp


def membership_matrix(groups: np.ndarray, n_groups: int, dtype: type = np.float32) -> sp.csr_matrix:
    """Return the (groups, rows) indicator matrix, whose product with a table sums it by group."""
    rows = np.flatnonzero(groups >= 0)
    ones: np.ndarray = np.ones(len(rows), dtype)
    return sp.csr_matrix((ones, (groups[rows], rows)), shape=(n_groups, len(groups)))
