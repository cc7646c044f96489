"""Settle whether 1,234 is a little over one or over a thousand."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pairloom.data import cells
from pairloom.data.dataset import Dataset
from pairloom.data.readers.options import AmbiguousFileError
from pairloom.data.wording import counted, quoted
from pairloom.errors import InputError

SURELY_POINT = r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))"
DECIMAL_NAMES = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}


@dataclass(frozen=True)
class Evidence:
    """What one column says: the marks that are surely decimal, and a cell open to doubt."""

    marks: frozenset[str] = frozenset()
    doubtful: str | None = None
    always_marked: bool = False


def with_decimal_marks(dataset: Dataset, chosen: str | None, point_is_usual: bool) -> Dataset:
    """Go by the column's other cells, then by the other columns; failing both, ask."""
    if chosen is not None and chosen not in DECIMAL_NAMES:
        raise InputError(f"The decimal mark must be point or comma, not {quoted(chosen)}.")
    if point_is_usual and DECIMAL_NAMES[chosen or "."] == "." and _has_no_comma_numbers(dataset):
        return dataset
    evidence = {column: _evidence(typed) for column, typed in dataset.table.items()}
    in_file = frozenset().union(*(found.marks for found in evidence.values()))
    comma = []
    for column, found in evidence.items():
        marks = {DECIMAL_NAMES[chosen]} if chosen else found.marks or in_file
        if found.doubtful and len(marks) != 1:
            marks = {_assumed(dataset, column, found, point_is_usual)}
        if marks == {","} and (found.doubtful or found.marks):
            comma.append(column)
    notes = [f"Read the comma as the decimal mark in {counted(len(comma), 'column')}."]
    return replace(
        dataset, decimal_comma=tuple(comma), notes=(*dataset.notes, *notes[: len(comma)])
    )


def _has_no_comma_numbers(dataset: Dataset) -> bool:
    """A wide table is spared weighing each of its columns."""
    rest = (dataset.table[name] for name in dataset.table.columns.drop(list(dataset.parsed)))
    found = map(_evidence, rest)
    return bool(dataset.parsed) and not any(
        "," in each.marks or "," in (each.doubtful or "") for each in found
    )


def _evidence(column: pd.Series) -> Evidence:
    if cells.is_numeric(column):
        return Evidence()
    head = column.iloc[:300]
    if (
        cells.matches(pa.array(head), f"^(?:{SURELY_POINT})$").any()
        and cells.plain_numbers(head) is not None
    ):
        return Evidence(frozenset("."))
    marked = cells.matches(pa.array(column), "[.,]")
    if not marked.any():
        return Evidence()
    if (
        np.isnan(cells.parse_numbers(head)).all()
        and not cells.is_missing(cells.trimmed(head)).all()
    ):
        return Evidence()
    found = _read_marks(head)
    if found.marks or len(head) == len(column):
        return found
    found = _read_marks(column[marked].drop_duplicates())
    unmarked = np.isfinite(cells.parse_numbers(column[~marked])).any() if found.doubtful else True
    return replace(found, always_marked=not unmarked)


def _read_marks(column: pd.Series) -> Evidence:
    text = cells.bare_numbers(cells.trimmed(column))
    doubtful = cells.matches(text, cells.EITHER_WAY)
    plain = cells.matches(text, cells.PLAIN_NUMBER)
    point = (plain & cells.matches(text, r"\.")) | cells.matches(text, cells.GROUPED_NUMBER)
    comma = cells.matches(text, cells.COMMA_NUMBER)
    marks = {mark for mark, found in ((".", point), (",", comma)) if (found & ~doubtful).any()}
    example = text[int(doubtful.argmax())].as_py() if doubtful.any() else None
    return Evidence(frozenset(marks), example, not (plain & ~doubtful).any())


def _assumed(dataset: Dataset, column: str, found: Evidence, point_is_usual: bool) -> str:
    value = str(found.doubtful)
    if "." in value and (point_is_usual or (found.always_marked and not found.marks)):
        return "."
    row = int(dataset.table[column].str.contains(value.lstrip("+-"), regex=False).argmax()) + 1
    raise AmbiguousFileError(
        f"{dataset.name}, row {row:,}, column {quoted(column)}: {value} could be "
        f"{value.replace(',', '.')} or {value.replace(',', '').replace('.', '')}, "
        "and nothing else in the file settles it.",
        "decimal",
        "point or --decimal comma",
    )
