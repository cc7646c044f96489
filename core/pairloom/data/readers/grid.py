"""Find the table in a grid of text cells, from a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from pairloom.data.cells import is_missing, parse_numbers, trimmed
from pairloom.data.readers.source import AmbiguousFileError
from pairloom.data.wording import counted, quoted

HEAD_ROWS = 60
Rows = Sequence[Sequence[str]]


def find_header(name: str, rows: Rows, header_row: int | None) -> tuple[list[str], int, list[str]]:
    """Return the column names (none if there is no header), the first row of data, and notes."""
    if header_row:
        if not 0 < header_row <= len(rows):
            raise AmbiguousFileError(f"{name} has no row {header_row}.", "header_row", "1")
        return list(rows[header_row - 1]), header_row, []
    if header_row == 0:
        return [], 0, []
    start = _first_full_row(rows)
    above = [" ".join(row).strip() for row in rows[:start] if "".join(row).strip()]
    notes = []
    if above:
        notes = [f"Skipped {counted(len(above), 'line')} above the table: {quoted(above[0])}."]
    if _holds_data(rows[start], rows[start + 1 :]):
        return [], start, [*notes, "The first row holds data, so the columns were numbered."]
    return list(rows[start]), start + 1, notes


def _first_full_row(rows: Rows) -> int:
    """Pass over titles and remarks, which fill few of the table's columns."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = float(np.median([count for count in filled if count > 1] or [1]))
    if sum(count > 1 for count in filled) < 2:
        usual = 1
    for index, row in enumerate(rows):
        # An index column often has no name.
        count = filled[index] + (filled[index] > 0 and not row[0].strip())
        remark = bool(row) and re.match(r"#\s+\S+\s+\S", row[0]) is not None
        if count > 0.7 * usual and not remark:
            return index
    return 0


def _holds_data(first: Sequence[str], rest: Rows) -> bool:
    """Tell whether the first row has numbers wherever the rows below it do."""
    body = [row for row in rest if len(row) == len(first) and any(row)][:20]
    if not body:
        return False
    cells = pd.Series([cell for row in [first, *body] for cell in row], dtype="str")
    numbers = parse_numbers(cells).reshape(-1, len(first))
    gaps = is_missing(trimmed(cells)).reshape(numbers.shape)
    read = ~np.isnan(numbers)
    numeric = read[1:].any(axis=0) & (read | gaps)[1:].all(axis=0)
    top = numbers[0, numeric & read[0]]
    if not len(top) or not (read | gaps)[0, numeric].all():
        return False
    # Years, wavelengths and 0, 1, 2... are names. They run in order and are unlike their columns.
    if len(top) > 1 and abs(np.sign(np.diff(top)).sum()) == len(top) - 1:
        below = numbers[1:, numeric & read[0]]
        low, high = np.nanmin(below, axis=0), np.nanmax(below, axis=0)
        unlike = (top < 2 * low - high) | (top > 2 * high - low)
        in_step = (np.diff(top) == 1).all() and (top[0] in (0, 1) or len(top) > 2)
        return not (in_step or (len(body) > 4 and unlike.mean() > 0.5))
    return True


def unique_names(names: Sequence[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats."""
    seen: Counter[str] = Counter()
    unique = []
    for position, typed in enumerate(names, 1):
        name = stem = " ".join(typed.split()) or f"column {position}"
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] += 1
        unique.append(name)
    return unique


def tidy_table(header: list[str], body: pa.Table) -> tuple[pd.DataFrame, list[str]]:
    """Name the columns, and drop the rows and the unnamed columns that hold nothing."""
    header = header + [""] * (body.num_columns - len(header))
    table = body.rename_columns([str(index) for index in range(body.num_columns)]).to_pandas()
    keep = [
        index
        for index, column in enumerate(table)
        if header[index].strip() or (table[column].str.strip() != "").any()
    ]
    table = table.iloc[:, keep].set_axis(unique_names([header[index] for index in keep]), axis=1)
    empty = _rows_equal_to(table, [""] * len(keep))
    repeats = _rows_equal_to(table, [header[index].strip() for index in keep])
    repeats = np.setdiff1d(repeats if len(keep) > 1 else repeats[:0], empty)
    notes = [f"Skipped {counted(len(empty), 'empty row')}."] if len(empty) else []
    if len(repeats):
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header row.")
    if notes:
        table = table.drop(index=np.concatenate([empty, repeats])).reset_index(drop=True)
    return table, notes


def _rows_equal_to(table: pd.DataFrame, cells: list[str]) -> np.ndarray:
    rows = np.arange(len(table))
    for column, cell in zip(table, cells, strict=True):
        if len(rows):
            rows = rows[(table[column].iloc[rows].str.strip() == cell).to_numpy()]
    return rows
