"""Summing rows by the group that each is in."""

import numpy as np
import scipy.sparse as sp
from numba import njit


def membership_matrix(groups: np.ndarray, n_groups: int, dtype: type = np.float32) -> sp.csr_array:
    """Return the (groups, rows) indicator matrix, whose product with a table sums it by group.

    A row whose group is negative is in none.
    """
    inside = groups >= 0
    starts = np.append(0, inside.cumsum())
    ones: np.ndarray = np.ones(starts[-1], dtype)
    return sp.csc_array((ones, groups[inside], starts), (n_groups, len(groups))).tocsr()


def group_sums(table: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Return that product for a dense table, without the matrix, which is slow to make."""
    sums = np.zeros((n_groups, table.shape[1]), table.dtype)
    _add_rows(np.ascontiguousarray(table), groups, sums)
    return sums


@njit(cache=True, nogil=True)
def _add_rows(table: np.ndarray, groups: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(groups)):
        group = groups[i]
        for j in range(table.shape[1]):
            sums[group, j] += table[i, j]


def group_means(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the float32 mean of each group that is not empty."""
    sizes = np.bincount(groups)
    sums = membership_matrix(groups, len(sizes), np.float64) @ points
    return (sums[sizes > 0] / sizes[sizes > 0, None]).astype(np.float32)
