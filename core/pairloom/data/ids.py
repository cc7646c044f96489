"""Row ids, to which pairs and names are tied."""

import numpy as np
import pandas as pd

from pairloom.data.cells import column_text
from pairloom.data.dataset import Dataset
from pairloom.data.fingerprints import row_fingerprints
from pairloom.data.schema import Role, Schema
from pairloom.data.wording import quoted
from pairloom.errors import InputError

NEW_ID_DIGITS = 10


def assign_ids(dataset: Dataset, schema: Schema) -> pd.Index:
    """Return a unique text id for each row: the id column, else the image names, else 1, 2, 3..."""
    if (column := naming_column(dataset, schema)) is not None:
        return _typed_ids(dataset, column)
    return pd.RangeIndex(1, dataset.n_rows + 1).astype("str")


def naming_column(dataset: Dataset, schema: Schema) -> str | None:
    """Return the column that the ids come from, if any does."""
    if schema.id_column is None and (column := schema.column(Role.IMAGE)) is not None:
        names = pd.Index(column_text(dataset, column))
        return column if names.is_unique and "" not in names else None
    return schema.id_column


def completed_ids(dataset: Dataset, inherited: np.ndarray) -> pd.Index:
    """Give each row that inherited None an id that no other row has had."""
    ids = pd.Series(inherited, dtype="str")
    if ids.isna().any():
        fresh = (row_fingerprints(dataset) % 10**NEW_ID_DIGITS).astype("str")
        ids = ids.fillna(pd.Series("new-" + fresh))
    while not ids.is_unique:
        repeats = ids.groupby(ids).cumcount()
        ids = ids.mask(repeats > 0, ids + "-" + repeats.astype("str"))
    return pd.Index(ids)


def is_running(ids: pd.Index | pd.Series) -> bool:
    """Tell whether ids only count the rows, as 1, 2, 3 and S07, S08, S09 do, in whatever order."""
    text = pd.Series(np.asarray(ids), dtype="str")
    if len(text) < 2 or not text.str.fullmatch(r"[^0-9]*[0-9]{1,15}\.?0?").all():
        return False
    if text.str.replace(r"[0-9].*", "", regex=True).nunique() > 1:
        return False
    numbers = text.str.replace(r"^[^0-9]*|\.0?$", "", regex=True).astype("int64")
    return numbers.is_unique and numbers.max() - numbers.min() == len(text) - 1


def padded_width(ids: pd.Index) -> int:
    """Return the width of ids such as 0001 to 0250, or 0 if they are not all digits of one."""
    if not (len(ids) and ids[0].isdecimal()):
        return 0
    text = ids.astype("str")
    return len(ids[0]) if text.str.isdecimal().all() and text.str.len().nunique() == 1 else 0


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


def positions(wanted: pd.Index | pd.Series, among: pd.Index | pd.Series) -> np.ndarray:
    """Return where each value is in `among`, or -1 unless it occurs just once in each."""
    wanted, among = pd.Index(wanted), pd.Index(among)
    once = np.flatnonzero(~among.duplicated(keep=False))
    found = np.append(once, -1)[among[once].get_indexer(wanted)]
    return np.where(wanted.duplicated(keep=False), -1, found)


def id_positions(wanted: pd.Index | pd.Series, among: pd.Index | pd.Series) -> np.ndarray:
    """Like `positions`. If either side is all padded to one width, 0007 is 7, as in a sheet."""
    found = positions(wanted, among)
    if (found < 0).any():
        sides = [pd.Index(side, dtype="str") for side in (wanted, among)]
        if width := max(map(padded_width, sides)):
            padded = positions(*(side.str.zfill(width) for side in sides))
            found = np.where(found < 0, padded, found)
    return found
