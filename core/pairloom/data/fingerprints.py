"""Recognising rows by their content, for data that has no id column."""

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import column_numbers, is_missing, trimmed
from pairloom.data.dataset import Dataset
from pairloom.numeric.blocks import Matrix

BLOCK_CELLS = 4_000_000
MIXER = np.uint64(0x9E3779B97F4A7C15)
FEWEST_AGREEING = 4  # columns that must still match for a row to count as corrected


def row_fingerprints(dataset: Dataset) -> pd.Index:
    """Return a unique number for each row that depends on its content, not on where it stands."""
    return _numbered(_content_hashes(dataset))


def counts_rows(dataset: Dataset, column: str) -> bool:
    """Tell whether a column only says where each row stands: 0, 1, 2... or 1, 2, 3..."""
    numbers = column_numbers(dataset, column)
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def earlier_rows(dataset: Dataset, old: Dataset) -> np.ndarray:
    """Return each row's position in `old`, or -1.

    A row is found if it is unchanged or, failing that, if it alone differs from just one of the
    rows that are left, and in a single column.
    """
    # A row counter is rewritten by sorting, so it says nothing of which row is which.
    shared = [
        name
        for name in dataset.table
        if name in old.table and not (counts_rows(old, name) and counts_rows(dataset, name))
    ]
    vectors = dataset.vectors is not None and old.vectors is not None
    if not shared and not vectors:
        return np.full(dataset.n_rows, -1)
    ours, theirs = _row_hashes(dataset, shared, vectors), _row_hashes(old, shared, vectors)
    found = _numbered(theirs).get_indexer(_numbered(ours))
    if len(shared) < len(old.table.columns) or vectors != (old.vectors is not None):
        # Rows that differed only in what the new data lacks can no longer be told apart.
        kinds = pd.Series(_content_hashes(old)).groupby(theirs).transform("nunique")
        found[kinds.to_numpy()[found] > 1] = -1
    width = len(shared) + (old.vectors.shape[1] if vectors and old.vectors is not None else 0)
    for column in shared if width > FEWEST_AGREEING else ():
        new, gone = np.flatnonzero(found < 0), np.setdiff1d(np.arange(old.n_rows), found)
        if not (len(new) and len(gone)):
            break
        wanted = _unrepeated(ours - _cell_hashes(dataset, column), new)
        offered = _unrepeated(theirs - _cell_hashes(old, column), gone)
        found[wanted.to_numpy()] = offered.reindex(wanted.index, fill_value=-1)
    return found


def _unrepeated(hashes: np.ndarray, rows: np.ndarray) -> pd.Series:
    """Return, by hash, those of `rows` whose hash no other of them has."""
    by_hash = pd.Series(rows, hashes[rows])
    return by_hash[~by_hash.index.duplicated(keep=False)]


def _content_hashes(dataset: Dataset) -> np.ndarray:
    return _row_hashes(dataset, [c for c in dataset.table if not counts_rows(dataset, c)])


def _numbered(hashes: np.ndarray) -> pd.Index:
    """Make equal hashes distinct by their order, so that identical rows match one to one."""
    occurrence = pd.Series(hashes).groupby(hashes).cumcount().to_numpy(np.uint64)
    return pd.Index(hashes + occurrence * MIXER)


def _row_hashes(dataset: Dataset, columns: list[str], vectors: bool = True) -> np.ndarray:
    """A sum over the cells, so that one column's part can be taken out again."""
    hashes = np.zeros(dataset.n_rows, np.uint64)
    for column in columns:
        hashes += _cell_hashes(dataset, column)
    if vectors and dataset.vectors is not None:
        hashes += _vector_hashes(dataset.vectors)
    return hashes


def _cell_hashes(dataset: Dataset, column: str) -> np.ndarray:
    """Hash what cells mean, so that 1.50, 1.5 and 1,5 agree, as do the spellings of a gap."""
    numbers = column_numbers(dataset, column)
    # Spreadsheets save 15 digits, so a file that went through one differs in the last bits.
    whole = numbers == np.round(numbers)
    bits = (numbers + 0.0).view(np.uint64)
    cells = pd.util.hash_array(np.where(whole, bits, (bits + np.uint64(2**19)) >> np.uint64(20)))
    if (unread := np.isnan(numbers)).any():
        text = trimmed(dataset.table[column][unread])
        cells[unread] = np.where(is_missing(text), 0, pd.util.hash_array(np.asarray(text)))
    return pd.util.hash_array(cells + pd.util.hash_array(np.array([column], dtype=object)))


def _vector_hashes(vectors: Matrix) -> np.ndarray:
    weights = pd.util.hash_array(np.arange(1, vectors.shape[1] + 1)) | np.uint64(1)

    def bits(values: np.ndarray) -> np.ndarray:
        return values.astype(np.float32).view(np.uint32).astype(np.uint64)

    if isinstance(vectors, sparse.csr_matrix):
        parts = (bits(vectors.data), vectors.indices, vectors.indptr)
        return sparse.csr_matrix(parts, vectors.shape) @ weights
    blocks = np.array_split(vectors, vectors.size // BLOCK_CELLS + 1)
    return np.concatenate([bits(block) @ weights for block in blocks])
