"""Finding rows again where ids are only numbers, which are lost as soon as someone sorts.

Files made from such data get one more column, of `id#hash#hash` entries: one hash of the whole row
and one of its compared columns (0.1.0 wrote only the first). Each entry names its id, so an id
that is later retyped by hand is taken as typed.
"""

from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np
import pandas as pd

from pairloom.data import FEATURE_ROLES, row_fingerprints
from pairloom.data.fingerprints import cell_hashes, content_columns, numbered, row_hashes
from pairloom.data.ids import is_running, naming_column, positions
from pairloom.project.pairs import rows_of
from pairloom.project.source import Source

COLUMN = "fingerprints"
MOST_ADDED_COLUMNS = 20
_ESCAPED = {"%": "%25", "#": "%23", " ": "%20"}


def has_own_ids(source: Source) -> bool:
    """Whether the ids come from a column, or from the names of pictures."""
    return naming_column(source.dataset, source.schema) is not None


def entries(source: Source) -> np.ndarray | None:
    """The entry of each row, or None if the data has no need of them."""
    if has_own_ids(source) and not is_running(source.ids):
        return None
    ids = source.ids.astype("str")
    for character, escape in _ESCAPED.items():
        ids = ids.str.replace(character, escape)
    whole = row_fingerprints(source.dataset).astype("str")
    return (ids + "#" + whole + "#" + pd.Index(_compared(source)).astype("str")).to_numpy()


def read_entries(table: pd.DataFrame) -> pd.DataFrame | None:
    """By id, the hashes in a table's column of entries: `whole`, and `compared` or ""."""
    if COLUMN not in table:
        return None
    found = table[COLUMN].str.split().explode().dropna().astype("str").drop_duplicates()
    parts = found.str.extract(r"^(?P<id>[^#]+)#(?P<whole>[0-9]+)#?(?P<compared>[0-9]*)$").dropna()
    parts = parts.drop_duplicates("id")
    return parts.set_index(pd.Index(parts.pop("id").map(unquote), dtype=object))


def renamed_ids(hashes: pd.DataFrame | None, source: Source, file_name: str) -> pd.Series:
    """By its id in the file, each row's id in `source`. Empty if the two have no row in common."""
    if hashes is None or (rows := _find(hashes, source)).max(initial=-1) < 0:
        return pd.Series(dtype=object)
    ids = source.ids[rows]
    # The number of a row that is gone must not be taken for the row that has it now.
    renumbered = not has_own_ids(source) or (ids != hashes.index)[rows >= 0].any()
    unfound = hashes.index + f" (in {file_name})" if renumbered else hashes.index
    return pd.Series(np.where(rows >= 0, ids, unfound), hashes.index, dtype=object)


def are_as_exported(hashes: pd.DataFrame, source: Source) -> bool:
    """Whether any row is still, in every column, what it was when the file was made."""
    return bool(row_fingerprints(source.dataset).astype("str").isin(hashes["whole"]).any())


def _find(hashes: pd.DataFrame, source: Source) -> np.ndarray:
    """Look among the rows as they are, then as they were in earlier versions of the data."""
    rows = _find_in(hashes, source)
    for roster in source.versions.others(source) if source.versions and rows.size else ():
        if (rows >= 0).all():
            break
        assert source.versions
        then = _find_in(hashes, source.versions.load(roster.version))
        rows = np.where(rows < 0, np.append(roster.rows_in(source), -1)[then], rows)
    return rows


def _find_in(hashes: pd.DataFrame, source: Source) -> np.ndarray:
    rows = np.full(len(hashes), -1)
    for whole in _as_exported(source):
        rows = numbered(whole).astype("str").get_indexer(hashes["whole"])
        if (rows >= 0).any():
            break
    if (rows < 0).any():
        compared, wanted = pd.Index(_compared(source)).astype("str"), hashes["compared"]
        namesakes = rows_of(source.ids, hashes.index)
        stayed = (namesakes >= 0) & (compared[namesakes] == wanted.to_numpy())
        found = np.where(stayed, namesakes, positions(wanted, compared))
        rows = np.where((rows < 0) & ~np.isin(found, rows), found, rows)
    return rows


def _as_exported(source: Source) -> Iterator[np.ndarray]:
    """Yield the rows' hashes, then what they were before each likely addition of columns."""
    dataset = source.dataset
    columns = content_columns(dataset)
    yield (whole := row_hashes(dataset, columns))
    compared, shorter = set(source.schema.columns(*FEATURE_ROLES)), whole
    for name in [name for name in columns if name not in compared][::-1][:MOST_ADDED_COLUMNS]:
        cells = cell_hashes(dataset, name)
        yield whole - cells
        yield (shorter := shorter - cells)


def _compared(source: Source) -> np.ndarray:
    return row_hashes(source.dataset, source.schema.columns(*FEATURE_ROLES))
