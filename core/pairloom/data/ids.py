"""Row ids, to which pairs and names are tied."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import column_numbers, column_text, is_missing, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.schema import Role, Schema
from pairloom.data.wording import quoted
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix

BLOCK_CELLS = 4_000_000
MIXER = np.uint64(0x9E3779B97F4A7C15)


def assign_ids(
    dataset: Dataset, schema: Schema, previous: tuple[Dataset, pd.Index] | None = None
) -> pd.Index:
    """Return a unique text id for each row: the id column, else the image names, else 1, 2, 3...

    Given the `previous` data and its ids, rows without ids of their own are matched by content.
    A row that matches none gets an id that no other row has had, so it inherits nobody's pairs.
    """
    if schema.id_column is not None:
        return _typed_ids(dataset, schema.id_column)
    if (column := schema.column(Role.IMAGE)) is not None:
        names = pd.Index(column_text(dataset, column)).rename(None)
        if names.is_unique and "" not in names:
            return names
    if previous is None:
        return pd.RangeIndex(1, dataset.n_rows + 1).astype("str")
    return _inherited_ids(dataset, *previous)


def _typed_ids(dataset: Dataset, column: str) -> pd.Index:
    ids = column_text(dataset, column)
    repeated = ids.duplicated() & (ids != "")
    if repeated.any():
        value = ids[repeated].iloc[0]
        first, second = np.flatnonzero(ids == value)[:2] + 1
        raise InputError(
            f"{dataset.name}: rows {first:,} and {second:,} both have the id {quoted(value)} in "
            f"column {quoted(column)}. Make the ids unique, or use another column or none."
        )
    if (blank := (ids == "").to_numpy()).any():
        ids[blank] = "no-id-" + row_fingerprints(dataset)[blank].astype("str")
    return pd.Index(ids).rename(None)


def _inherited_ids(dataset: Dataset, old: Dataset, old_ids: pd.Index) -> pd.Index:
    shared = [column for column in dataset.table if column in old.table]
    # A row counter is rewritten by sorting, so it says nothing of which row is which.
    shared = [
        name for name in shared if not (counts_rows(old, name) and counts_rows(dataset, name))
    ]
    vectors = dataset.vectors is not None and old.vectors is not None
    old_hashes = _row_hashes(old, shared, vectors)
    found = _numbered(old_hashes).get_indexer(_numbered(_row_hashes(dataset, shared, vectors)))
    if not shared and not vectors:
        found[:] = -1
    elif len(shared) < len(old.table.columns) or vectors != (old.vectors is not None):
        # Rows that differed only in what the new data lacks can no longer be told apart.
        kinds = pd.Series(_content_hashes(old)).groupby(old_hashes).transform("nunique")
        found[kinds.to_numpy()[found] > 1] = -1
    ids = pd.Series(old_ids.take(found), dtype="str").mask(found < 0)
    if (found < 0).any():
        fingerprints = row_fingerprints(dataset)
        returned = pd.Series(old.departed.reindex(fingerprints).array)
        ids = ids.fillna(returned).fillna(pd.Series("new-" + fingerprints.astype("str")))
        repeats = ids.groupby(ids).cumcount()
        ids = ids.mask(repeats > 0, ids + "-" + repeats.astype("str"))
    return pd.Index(ids)


def with_departed(dataset: Dataset, old: Dataset, old_ids: pd.Index) -> Dataset:
    """Remember the rows that `dataset` drops, so that they get their ids back if they return."""
    known = pd.concat([pd.Series(old_ids, row_fingerprints(old), "str"), old.departed])
    known = known[~known.index.duplicated() & ~known.index.isin(row_fingerprints(dataset))]
    return replace(dataset, departed=known)


def row_fingerprints(dataset: Dataset) -> pd.Index:
    """Return a unique number for each row that depends on its content, not on where it stands."""
    return _numbered(_content_hashes(dataset))


def _content_hashes(dataset: Dataset) -> np.ndarray:
    return _row_hashes(dataset, sorted(c for c in dataset.table if not counts_rows(dataset, c)))


def counts_rows(dataset: Dataset, column: str) -> bool:
    """Tell whether a column only says where each row stands: 0, 1, 2... or 1, 2, 3..."""
    numbers = column_numbers(dataset, column)
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _numbered(hashes: np.ndarray) -> pd.Index:
    """Make equal hashes distinct by their order, so that identical rows match one to one."""
    occurrence = pd.Series(hashes).groupby(hashes).cumcount().to_numpy(np.uint64)
    return pd.Index(hashes + occurrence * MIXER)


def _row_hashes(dataset: Dataset, columns: list[str], vectors: bool = True) -> np.ndarray:
    """Hash what rows mean, so that 1.50, 1.5 and 1,5 agree, as do the spellings of a gap."""
    hashes = np.zeros(dataset.n_rows, np.uint64)
    for column in columns:
        numbers = column_numbers(dataset, column)
        # Spreadsheets save 15 digits, so a file that went through one differs in the last bits.
        whole = numbers == np.round(numbers)
        bits = (numbers + 0.0).view(np.uint64)
        cell = pd.util.hash_array(np.where(whole, bits, (bits + np.uint64(2**19)) >> np.uint64(20)))
        if (unread := np.isnan(numbers)).any():
            text = trimmed(dataset.table[column][unread])
            cell[unread] = np.where(is_missing(text), 0, pd.util.hash_array(np.asarray(text)))
        hashes = pd.util.hash_array(hashes) * MIXER + cell
    if vectors and dataset.vectors is not None:
        hashes += _vector_hashes(dataset.vectors)
    return hashes


def _vector_hashes(vectors: Matrix) -> np.ndarray:
    weights = pd.util.hash_array(np.arange(1, vectors.shape[1] + 1)) | np.uint64(1)

    def bits(values: np.ndarray) -> np.ndarray:
        return values.astype(np.float32).view(np.uint32).astype(np.uint64)

    if isinstance(vectors, sparse.csr_matrix):
        parts = (bits(vectors.data), vectors.indices, vectors.indptr)
        return sparse.csr_matrix(parts, vectors.shape) @ weights
    blocks = np.array_split(vectors, vectors.size // BLOCK_CELLS + 1)
    return np.concatenate([bits(block) @ weights for block in blocks])
