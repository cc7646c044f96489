"""Row ids, to which pairs and names are tied."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pairloom.data.cells import column_text
from pairloom.data.dataset import Dataset
from pairloom.data.fingerprints import earlier_rows, row_fingerprints
from pairloom.data.schema import Role, Schema
from pairloom.data.wording import quoted
from pairloom.errors import InputError

NEW_ID_DIGITS = 10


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
    found = earlier_rows(dataset, old)
    ids = pd.Series(old_ids.take(found), dtype="str").mask(found < 0)
    if (found < 0).any():
        fingerprints = row_fingerprints(dataset)
        fresh = (fingerprints % 10**NEW_ID_DIGITS).astype("str")
        returned = pd.Series(old.departed.reindex(fingerprints).array)
        ids = ids.fillna(returned).fillna(pd.Series("new-" + fresh))
        repeats = ids.groupby(ids).cumcount()
        ids = ids.mask(repeats > 0, ids + "-" + repeats.astype("str"))
    return pd.Index(ids)


def with_departed(dataset: Dataset, old: Dataset, old_ids: pd.Index) -> Dataset:
    """Remember the rows that `dataset` drops, so that they get their ids back if they return."""
    known = pd.concat([pd.Series(old_ids, row_fingerprints(old), "str"), old.departed])
    known = known[~known.index.duplicated() & ~known.index.isin(row_fingerprints(dataset))]
    return replace(dataset, departed=known)
