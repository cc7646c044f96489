"""The `matrix` format: a sparse symmetric matrix of +1 and -1, in Matrix Market text."""

import io

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

from pairloom.errors import InputError
from pairloom.exchange.formats.pair_file import MAX_BYTES, PairFile, listed_pairs

BANNER = "%%MatrixMarket"


def write_matrix(pairs: pd.DataFrame, n_rows: int) -> bytes:
    """The lower triangle, marked as symmetric; readers fill in the rest."""
    ends = np.sort(pairs[["row_a", "row_b"]].to_numpy(np.int64), axis=1)
    signs = np.where(pairs.same, 1.0, -1.0)
    lower = scipy.sparse.coo_array((signs, (ends[:, 1], ends[:, 0])), shape=(n_rows, n_rows))
    buffer = io.BytesIO()
    # MATLAB's mmread may refuse the field "integer".
    scipy.io.mmwrite(buffer, lower, field="real", symmetry="symmetric")
    return buffer.getvalue()


def read_matrix(name: str, text: str) -> PairFile:
    """Read either triangle or both. The format fixes the index base, so it is never in doubt."""
    content = ("\n".join(text.strip().splitlines()) + "\n").encode()
    try:
        height, width, entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        # The reader allocates whatever the header announces.
        if max(entries, height, width) > MAX_BYTES // 4:
            raise ValueError(f"it announces {entries:,} entries in {height:,} rows, too many")
        if height != width:
            raise ValueError(f"it is {height:,} by {width:,}, not square")
        matrix = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(content), spmatrix=False))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{name} is not a readable matrix of pairs: {error}") from error
    matrix.eliminate_zeros()
    odd = np.flatnonzero(~np.isin(matrix.data, (1, -1)))
    if len(odd):
        raise InputError(
            f"{name}, row {matrix.row[odd[0]] + 1}, column {matrix.col[odd[0]] + 1}: expected "
            f"1 (must-link) or -1 (cannot-link), but found {matrix.data[odd[0]]}."
        )
    low, high = np.sort([matrix.row, matrix.col], axis=0)
    found = np.unique(np.column_stack([low, high, matrix.data == 1]), axis=0)
    return PairFile(name, "matrix", listed_pairs(name, found), base=0, n_rows=height)
