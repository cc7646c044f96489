"""Put a metadata table beside the rows it describes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pairloom.data.cells import column_text, plain_numbers
from pairloom.data.dataset import Dataset
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.picture_matching import is_row_index
from pairloom.data.wording import counted, listed, quoted
from pairloom.errors import InputError


def with_metadata(dataset: Dataset, metadata: Dataset) -> Dataset:
    """Join on a column of ids that both have, or else row by row if the counts agree."""
    extra, how = metadata.table, "in order"
    if key := _key(dataset, metadata):
        extra, how = (
            extra.iloc[_rows_by_id(dataset, metadata, key)].drop(columns=key),
            f"by {quoted(key)}",
        )
    elif metadata.n_rows != dataset.n_rows:
        hint = " If its first row is not a header, set the header row to 0 (--header-row 0)."
        raise InputError(
            f"{dataset.name} has {counted(dataset.n_rows, 'row')}, but {metadata.name} describes "
            f"{metadata.n_rows:,}. They must match row for row."
            + (hint if metadata.n_rows == dataset.n_rows - 1 else "")
        )
    elif dataset.vectors is None and not dataset.images:
        dataset = _as_vectors(dataset)
    table = pd.concat([extra.reset_index(drop=True), dataset.table], axis=1)
    return replace(
        dataset,
        table=table.set_axis(unique_names(list(table)), axis=1),
        notes=(*dataset.notes, *metadata.notes, f"Matched the rows of {metadata.name} {how}."),
        decimal_comma=dataset.decimal_comma + metadata.decimal_comma,
        categorical=dataset.categorical + metadata.categorical,
    )


def _key(dataset: Dataset, metadata: Dataset) -> str | None:
    """Row numbers agree between any two files, so they serve only where no other id is shared."""
    shared = {name: column_text(dataset, name) for name in dataset.table if name in metadata.table}

    def doubts(name: str) -> tuple[bool, bool]:
        numbers = plain_numbers(dataset.table[name])
        counts_rows = numbers is not None and bool((np.diff(numbers) == 1).all())
        unrelated = shared[name].isin(column_text(metadata, name)).mean() < 0.5
        return unrelated, counts_rows or is_row_index(name)

    return min((name for name in shared if shared[name].is_unique), key=doubts, default=None)


def _rows_by_id(dataset: Dataset, metadata: Dataset, key: str) -> np.ndarray:
    ids, described = column_text(dataset, key), pd.Index(column_text(metadata, key))
    if not described.is_unique:
        repeated = described[described.duplicated()].unique()
        raise InputError(
            f"{metadata.name} has several rows for {listed(repeated, 3)} in {quoted(key)}."
        )
    rows = described.get_indexer(ids)
    if (rows < 0).any():
        raise InputError(
            f"{metadata.name} has no row for {listed(ids[rows < 0], 3)} in {quoted(key)}."
        )
    return rows


def _as_vectors(dataset: Dataset) -> Dataset:
    """A table of nothing but numbers, described by another file, is a table of vectors."""
    columns = [plain_numbers(cells) for _, cells in dataset.table.items()]
    if dataset.decimal_comma or any(column is None for column in columns):
        return dataset
    return replace(dataset, table=dataset.table[[]], vectors=np.array(columns, np.float32).T.copy())
