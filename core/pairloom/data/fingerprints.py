"""Hashes of what rows hold. Exported files carry them, so their values must never change."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import column_numbers, is_missing, trimmed
from pairloom.data.dataset import Dataset
from pairloom.numeric.blocks import Matrix

BLOCK_CELLS = 4_000_000
MIXER = np.uint64(0x9E3779B97F4A7C15)


def row_fingerprints(dataset: Dataset) -> pd.Index:
    """Return a unique number for each row that depends on its content, not on where it stands."""
    return numbered(row_hashes(dataset, content_columns(dataset)))


def content_columns(dataset: Dataset) -> list[str]:
    """Return the columns but for any that only says where each row stands: 0, 1... or 1, 2..."""

    def counts_rows(numbers: np.ndarray) -> bool:
        return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())

    return [name for name in dataset.table if not counts_rows(column_numbers(dataset, name))]


def numbered(hashes: np.ndarray) -> pd.Index:
    """Make equal hashes distinct by their order, so that identical rows match one to one."""
    occurrence = pd.Series(hashes).groupby(hashes).cumcount().to_numpy(np.uint64)
    return pd.Index(hashes + occurrence * MIXER)


def row_hashes(dataset: Dataset, columns: Iterable[str], vectors: bool = True) -> np.ndarray:
    """A sum over the cells, so that one column's part can be taken out again."""
    hashes = np.zeros(dataset.n_rows, np.uint64)
    for column in columns:
        hashes += cell_hashes(dataset, column)
    if vectors and dataset.vectors is not None:
        hashes += _vector_hashes(dataset.vectors)
    return hashes


def cell_hashes(dataset: Dataset, column: str) -> np.ndarray:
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
