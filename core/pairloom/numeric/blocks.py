"""Walk a dense or sparse matrix a few megabytes at a time."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

Matrix: TypeAlias = np.ndarray | sp.csr_array | sp.csr_matrix

BLOCK_CELLS = 1 << 21


def row_blocks(n_rows: int, width: int, cells: int = BLOCK_CELLS) -> Iterator[slice]:
    """Yield slices that cover `n_rows`, each of about `cells` values at `width` values a row."""
    step = max(cells // max(width, 1), 1)
    for start in range(0, n_rows, step):
        yield slice(start, min(start + step, n_rows))


def as_matrix(X: Matrix) -> Matrix:
    """Return an array, or a CSR array with one entry a cell, sharing memory where it can."""
    if not sp.issparse(X):
        return np.asarray(X)
    rows = sp.csr_array(X)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows
