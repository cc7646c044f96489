"""Finding rows again in data without ids, where a row number is lost as soon as someone sorts.

Files made from such data get one more column, of `id#hash` entries. Each entry names its id, so an
id that is later retyped by hand is taken as typed.
"""

import numpy as np
import pandas as pd

from pairloom.data import Role, row_fingerprints
from pairloom.project.source import Source

COLUMN = "fingerprints"


def has_own_ids(source: Source) -> bool:
    """Whether the ids come from a column, or from the names of pictures."""
    pictures = source.schema.column(Role.IMAGE)
    return bool(
        source.schema.id_column
        or (pictures and str(source.dataset.table[pictures].iloc[0]).strip() == source.ids[0])
    )


def entries(source: Source) -> np.ndarray | None:
    """The entry of each row, or None if the data has no need of them."""
    if has_own_ids(source):
        return None
    hashes = row_fingerprints(source.dataset).astype("str")
    return (source.ids.astype("str") + "#" + hashes).to_numpy()


def read_entries(table: pd.DataFrame) -> pd.Series | None:
    """By id, the hashes in a table's column of entries."""
    if COLUMN not in table:
        return None
    found = table[COLUMN].str.split().explode().dropna().astype("str")
    parts = found.str.extract(r"^([^#]+)#([0-9]+)$").dropna().drop_duplicates(0)
    return pd.Series(parts[1].to_numpy(), parts[0].to_numpy(object))


def renamed_ids(hashes: pd.Series | None, source: Source, file_name: str) -> pd.Series:
    """By its id in the file, each row's id in `source`. Empty if the two have no row in common."""
    if hashes is not None:
        rows = row_fingerprints(source.dataset).astype("str").get_indexer(hashes)
        if (rows >= 0).any():
            # The number of a row that is gone must not be taken for the row that has it now.
            gone = hashes.index + f" (in {file_name})"
            return pd.Series(
                np.where(rows >= 0, source.ids[rows], gone), hashes.index, dtype=object
            )
    return pd.Series(dtype=object)
