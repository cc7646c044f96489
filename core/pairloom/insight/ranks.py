"""The Mann-Whitney test on every column of a sparse matrix, without making it dense."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import ndtr

from pairloom.numeric.blocks import row_blocks

INDEX_BITS = 16
MAX_ROWS = 2**INDEX_BITS
BLOCK_ENTRIES = 1_000_000


class Ranking(NamedTuple):
    """Each group against all other rows, as (groups, columns) arrays."""

    auc: np.ndarray
    """The chance that a row of the group has a higher value than another row; ties count half."""
    p_value: np.ndarray
    """Two-sided, by the normal approximation with ties and continuity, as in SciPy."""


def rank_groups(
    matrix: sp.spmatrix, groups: np.ndarray, weights: np.ndarray | None = None
) -> Ranking:
    """Rank up to `MAX_ROWS` rows in float32. `weights` say how many rows each stands for."""
    columns = sp.csc_matrix(matrix, dtype=np.float32, copy=True)
    columns.eliminate_zeros()
    n_rows, width = columns.shape
    weights = np.ones(n_rows) if weights is None else weights
    inside, counts = np.bincount(groups, weights)[:, None], np.bincount(groups)[:, None]
    depth = max(columns.nnz // max(width, 1), BLOCK_ENTRIES // MAX_ROWS + 1)
    sums, ties = np.empty((len(inside), width)), np.empty(width)
    for block in row_blocks(width, depth, BLOCK_ENTRIES):
        sums[:, block], ties[block] = _rank_sums(columns[:, block], groups, weights)
    pairs = counts * (n_rows - counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        auc = (sums - inside**2 / 2) / (inside * (inside.sum() - inside))
        spread = np.sqrt(pairs / 12 * (n_rows + 1 - ties / (n_rows * (n_rows - 1))).clip(0))
        z = (np.abs(auc - 0.5) * pairs - 0.5) / spread
    return Ranking(np.nan_to_num(auc, nan=0.5), np.where(spread > 0, 2 * ndtr(-z), 1).clip(0, 1))


def _rank_sums(
    block: sp.csc_matrix, groups: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's sum of midranks, counted from 0, and each column's sum of t³ - t."""
    (n_rows, width), stored = block.shape, np.diff(block.indptr)
    column = np.repeat(np.arange(width), stored)
    # Column, value and row in one integer: a plain sort is several times faster than an argsort.
    bits = block.data.view(np.uint32)
    ordered = np.where(block.data < 0, ~bits, bits | np.uint32(1 << 31)).astype(np.uint64)
    keys = (column.astype(np.uint64) << 32 | ordered) << INDEX_BITS
    keys = np.sort(keys | block.indices.astype(np.uint64))
    rows, values = (keys & (MAX_ROWS - 1)).astype(np.intp), keys >> INDEX_BITS
    weight, positive = weights[rows], (values >> 31 & 1).astype(bool)

    edges = np.append(np.flatnonzero(np.diff(values, prepend=~values[:1])), len(values))
    lengths, reached = np.diff(edges), np.append(0, np.cumsum(weight))
    zeros = weights.sum() - np.diff(reached[block.indptr])
    midrank = np.repeat((reached[edges[:-1]] + reached[edges[1:]]) / 2, lengths)
    midrank += positive * zeros[column] - reached[block.indptr[column]]
    of_zero = np.bincount(column, weight * ~positive, width) + zeros / 2

    inside = np.bincount(groups, weights)
    cells, gain = groups[rows] * width + column, weight * (midrank - of_zero[column])
    sums = np.bincount(cells, gain, len(inside) * width).reshape(-1, width)
    absent = (n_rows - stored).astype(float)
    ties = np.bincount(column[edges[:-1]], lengths**3.0 - lengths, width) + absent**3 - absent
    return sums + np.outer(inside, of_zero), ties
