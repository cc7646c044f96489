"""The codes in forms that other tools read."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pandas as pd

from pairloom.encode.encoder import code_names, one_hot
from pairloom.numeric.blocks import row_blocks

TABLE_BLOCK_CELLS = 1 << 25


def write_npz(runs: np.ndarray, n_clusters: int, ids: pd.Index, file: IO[bytes]) -> None:
    """Write what `scipy.sparse.load_npz` reads, with `ids` and `columns` arrays beside it."""
    codes = one_hot(runs, n_clusters)
    np.savez_compressed(
        file,
        format=b"csr",
        shape=codes.shape,
        data=codes.data,
        indices=codes.indices,
        indptr=codes.indptr,
        ids=np.array(ids, dtype=str),
        columns=code_names(len(runs), n_clusters).astype(str),
    )


def code_tables(runs: np.ndarray, n_clusters: int, ids: pd.Index) -> Iterator[pd.DataFrame]:
    """Yield blocks of one table: an `id` column, then a 0/1 column for each cluster of each run."""
    names = code_names(len(runs), n_clusters)
    for rows in row_blocks(len(ids), len(names), TABLE_BLOCK_CELLS):
        codes = runs[:, None, rows] == np.arange(n_clusters)[:, None]
        table = pd.DataFrame(codes.reshape(len(names), -1).view(np.uint8).T, columns=names)
        table.insert(0, "id", ids[rows])
        yield table
