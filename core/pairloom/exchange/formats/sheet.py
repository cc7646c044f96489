"""Tables of pairs under a header: our own `csv`, and the two files of `conclust`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from pairloom.data import read_table
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError
from pairloom.exchange import fingerprints
from pairloom.exchange.formats.lines import is_row_number
from pairloom.exchange.formats.pair_file import PairFile, check_count, listed_pairs
from pairloom.exchange.spreadsheet import unguarded
from pairloom.exchange.tables import csv_bytes

DETAILS = ("author", "source", "note", "created_at")
# Headers and words are compared in lower case, without spaces, hyphens or underscores.
_ID_HEADERS = (("ida", "idb"), ("id1", "id2"), ("dataid1", "dataid2"))
_ROW_HEADERS = (("rowa", "rowb"), ("row1", "row2"), ("i", "j"), ("v1", "v2"))
_TYPE_HEADERS = ("type", "constrainttype", "constraint", "link", "kind")
_TYPES = {
    **dict.fromkeys(("mustlink", "must", "ml", "same", "1", "+1", "1.0"), True),
    **dict.fromkeys(("cannotlink", "cantlink", "cannot", "cl", "different", "-1", "-1.0"), False),
}
_FLAGS = {
    **dict.fromkeys(("true", "yes", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", "", "na"), False),
}


def write_csv(pairs: pd.DataFrame) -> bytes:
    return csv_bytes(csv_table(pairs))


def csv_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """Everything known about each pair. The row of an id that is not in the data is blank."""
    columns = {
        "id_a": pairs.a,
        "id_b": pairs.b,
        "type": np.where(pairs.same, "must_link", "cannot_link"),
        "confirmed": pairs.confirmed,
        **{end: pairs[end].astype("Int64").mask(pairs[end] < 0) for end in ("row_a", "row_b")},
        **{detail: pairs[detail] for detail in (*DETAILS, fingerprints.COLUMN) if detail in pairs},
    }
    return pd.DataFrame(columns)


def write_conclust(pairs: pd.DataFrame) -> dict[str, bytes]:
    """One file for each kind of pair, counting rows from 1 as R does."""
    rows = pairs[["row_a", "row_b"]] + 1
    return {
        "must_link.csv": csv_bytes(rows[pairs.same]),
        "cannot_link.csv": csv_bytes(rows[~pairs.same]),
    }


def kind_in_name(name: str) -> bool | None:
    """Whether a file's name says that it holds must-links or cannot-links, if it says either."""
    stem = Path(name).stem.lower()
    must = re.search(r"must|(?<![a-z])ml(?![a-z])", stem)
    cannot = re.search(r"cannot|can'?t.?link|(?<![a-z])cl(?![a-z])", stem)
    return bool(must) if bool(must) != bool(cannot) else None


def read_cells(path: Path) -> pd.DataFrame:
    """A table's cells as they were before they were made safe for spreadsheets."""
    table = read_table(path)
    check_count(path.name, len(table))
    return pd.DataFrame({name: unguarded(table[name].astype("str")) for name in table})


def read_sheet(name: str, table: pd.DataFrame) -> PairFile:
    """Read pairs of ids, or failing that of row numbers, from a table of text."""
    headers = dict(zip(_plain(pd.Series(table.columns, dtype="str")), table.columns, strict=True))
    ends = next((two for two in _ID_HEADERS + _ROW_HEADERS if set(two) <= set(headers)), None)
    kind = next((headers[header] for header in _TYPE_HEADERS if header in headers), None)
    same = kind_in_name(name)
    if ends is None or (kind is None and same is None):
        raise InputError(
            f"{name}: expected the columns id_a, id_b and type, but found {listed(table.columns)}."
        )
    by_id = ends in _ID_HEADERS
    a, b = (_ends(name, table[headers[end]], by_id) for end in ends)
    kinds = _words(name, table[kind], _TYPES, "must_link or cannot_link") if kind else same
    pairs = listed_pairs(name, pd.DataFrame({"a": a, "b": b, "same": kinds}))
    if "confirmed" in headers:
        pairs["confirmed"] = _words(name, table[headers["confirmed"]], _FLAGS, "true or false")
    for detail in DETAILS:
        if header := headers.get(detail.replace("_", "")):
            pairs[detail] = table[header]
    if kind is None and not by_id:
        return PairFile(name, "conclust", pairs, base=1)
    return PairFile(name, "csv", pairs, by_id, fingerprints=fingerprints.read_entries(table))


def _ends(name: str, cells: pd.Series, by_id: bool) -> pd.Series:
    if by_id:
        _check(name, cells, cells != "", "an id")
        return cells
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    _check(name, cells, numbers.map(is_row_number), "a row number")
    return numbers.astype("int64")


def _plain(cells: pd.Series) -> pd.Series:
    return cells.str.lower().str.replace(r"[\s_'’]|[-–]\b(?=\D)", "", regex=True)


def _words(name: str, cells: pd.Series, meanings: dict[str, bool], expected: str) -> pd.Series:
    read = _plain(cells).map(meanings)
    _check(name, cells, read.notna(), expected)
    return read.astype(bool)


def _check(name: str, cells: pd.Series, valid: pd.Series, expected: str) -> None:
    if not valid.all():
        row = int(valid.to_numpy(bool).argmin())
        found = quoted(cells.iloc[row]) if cells.iloc[row] else "nothing"
        raise InputError(
            f"{name}, pair {row + 1:,}, column {quoted(cells.name)}: expected {expected}, "
            f"but found {found}."
        )
