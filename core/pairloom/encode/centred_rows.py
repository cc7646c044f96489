"""One layout for dense and sparse rows, so that K-means is written and compiled once.

numba's cache on a user's disk names `CentredRows` by this module's path. If either is renamed,
rename `compiled_kmeans` too, so that an upgrade does not read the old cache.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from pairloom.numeric.blocks import Matrix
from pairloom.numeric.scaling import squared_lengths

LANES = 16  # float32 values in a cache line, and in the widest vector register


class CentredRows(NamedTuple):
    """Row i is its stored values minus `pull[i] * origin`: centred, yet still sparse."""

    dense: np.ndarray
    """(n, width) float32, padded with zeros; empty if the rows are sparse."""
    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    origin: np.ndarray
    """(width,) zeros for dense rows, which are stored centred."""
    pull: np.ndarray
    squares: np.ndarray
    """(n,) squared lengths."""

    def take(self, chosen: np.ndarray) -> np.ndarray:
        """Return the chosen rows as a dense float64 array."""
        if len(self.dense):
            return self.dense[chosen].astype(np.float64)
        taken = -np.outer(self.pull[chosen].astype(np.float64), self.origin)
        for row, i in zip(taken, chosen, strict=True):
            cells = slice(self.indptr[i], self.indptr[i + 1])
            row[self.indices[cells]] += self.data[cells]
        return taken

    def stored(self) -> Matrix:
        """Return the stored values as a matrix, without a copy."""
        if len(self.dense):
            return self.dense
        shape = len(self.squares), len(self.origin)
        return sp.csr_array((self.data, self.indices, self.indptr), shape)


def lay_out(X: Matrix, origin: np.ndarray, unit_length: bool) -> CentredRows:
    """Return the rows of `X - origin`, scaled to unit length if asked."""
    n, d = X.shape
    if isinstance(X, np.ndarray):
        dense = aligned_zeros(n, d + -d % LANES)
        np.subtract(X, origin.astype(np.result_type(X.dtype, np.float32)), out=dense[:, :d])
        squares, origin = squared_lengths(dense), np.zeros(dense.shape[1])
        X = sp.csr_array((0, 1))
    else:
        dense = np.empty((0, 0), np.float32)
        squares = (squared_lengths(X) - 2 * (X @ origin) + origin @ origin).clip(min=0)
    data, pull = X.data.astype(np.float32), np.ones(n, np.float32)
    if unit_length:
        np.divide(1, np.sqrt(squares), out=pull, where=squares > 0)
        squares = squares > 0
        if len(dense):
            dense *= pull[:, None]
        else:
            data *= np.repeat(pull, np.diff(X.indptr))
    structure = X.indices.astype(np.int32), X.indptr.astype(np.int64)
    return CentredRows(
        dense, data, *structure, origin.astype(float), pull, squares.astype(np.float32)
    )


def aligned_zeros(n_rows: int, width: int) -> np.ndarray:
    """Return float32 zeros that start on a cache line; loads that straddle two cost double."""
    buffer = np.zeros(n_rows * width + LANES, np.float32)
    start = -buffer.ctypes.data // buffer.itemsize % LANES
    return buffer[start : start + n_rows * width].reshape(n_rows, width)
