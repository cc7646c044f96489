"""The table on a sheet of a workbook."""

import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CellError

from pairloom.data import limits
from pairloom.data.cells import cell_text
from pairloom.data.dataset import Dataset
from pairloom.data.original import Sheet
from pairloom.data.readers.decimals import with_decimal_marks
from pairloom.data.readers.headers import HEAD_ROWS, find_header
from pairloom.data.readers.opening import explained
from pairloom.data.readers.options import ReadOptions
from pairloom.data.readers.tidy import tidy_table
from pairloom.data.readers.workbooks import (
    is_workbook,
    load_sheet,
    merged_ranges,
    number_formats,
    open_workbook,
    visible_sheets,
)
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TRUE_POINT = "\0"
"""Stands in for the point of a cell stored as a number, which no decimal convention changes."""
PADDED_OR_PERCENT = re.compile(r'(?:"(?P<prefix>[^"]*)")?(?P<zeros>00+)|[#0.,]+\\? ?%(;.*)?')
"""The formats that change what a number says: 0001, S-001 and 77.6%."""


def sheet_names(path: str | Path) -> list[str]:
    """Return a workbook's visible sheets, or nothing for another kind of file."""
    path = Path(path)
    if path.is_dir() or not is_workbook(path):
        return []
    with (
        explained(path.name, "a workbook", CalamineError),
        open_workbook(path.name, _content(path), measure=False) as workbook,
    ):
        return visible_sheets(workbook)


def read_sheet(path: Path, options: ReadOptions) -> Dataset:
    """Read the chosen sheet, or else the one with the most cells."""
    name, content = path.name, _content(path)
    with explained(name, "a workbook", CalamineError), open_workbook(name, content) as workbook:
        names = visible_sheets(workbook)
        if options.sheet is not None and options.sheet not in workbook.sheet_names:
            raise InputError(f"{name} has no sheet {quoted(options.sheet)}, only {listed(names)}.")
        sheets = (
            load_sheet(workbook, each) for each in ([options.sheet] if options.sheet else names)
        )
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        limits.check_shape(name, sheet.height, sheet.width)
        if sheet.start is None:
            raise InputError(f"{name}: the sheet {quoted(sheet.name)} is empty.")
        top, left = sheet.start
        rows = _text_rows(content, sheet, top, left)
    head = rows[: top + HEAD_ROWS + (options.header_row or 0)]
    head = [[cell.replace(TRUE_POINT, ".") for cell in row] for row in head]
    header = find_header(name, head, options.header_row)
    for (first, column), (last, _) in merged_ranges(sheet):
        if header.body <= first < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first : last + 1]:
                if any(row):
                    row[column - left] = rows[first][column - left]
    if len(names) > 1:
        header.notes.insert(0, f"Read the sheet {quoted(sheet.name)}, one of {len(names)}.")
    marked = [
        pa.array(cells, pa.large_string()) for cells in zip(*rows[header.body :], strict=True)
    ]
    plain = [pc.replace_substring(cells, TRUE_POINT, ".") for cells in marked]
    dataset, kept, columns = tidy_table(name, header, pa.table(plain, names=[""] * len(plain)))
    table = pa.table([marked[at].take(kept) for at in columns], list(dataset.table)).to_pandas()
    dataset = with_decimal_marks(
        replace(dataset, table=table), options.decimal, point_is_usual=True
    )
    for title in table:
        mark = "," if title in dataset.decimal_comma else "."
        table[title] = table[title].str.replace(TRUE_POINT, mark)
    source = Sheet(content, sheet.name, header.row, kept + header.body, tuple(table))
    return replace(dataset, original=replace(dataset.original, sheet=source))


def _content(path: Path) -> bytes:
    limits.check_limit(path.name, path.stat().st_size, limits.MAX_SHEET_BYTES, "bytes")
    return path.read_bytes()


def _text_rows(content: bytes, sheet: CalamineSheet, top: int, left: int) -> list[list[str]]:
    """Spell the cells as the sheet shows them, but unrounded. Row numbers are the sheet's own."""
    values = sheet.to_python(preserve_errors=True)
    rows = [[_marked_text(cell) for cell in row] for row in values]
    for row, column, code in number_formats(content, sheet.name, PADDED_OR_PERCENT):
        row, column = row - top, column - left
        if 0 <= row < len(rows) and 0 <= column < sheet.width:
            rows[row][column] = _formatted(values[row][column], code) or rows[row][column]
    return [[""] * sheet.width] * top + rows


def _marked_text(cell: Any) -> str:
    if isinstance(cell, float):
        return cell_text(cell).replace(".", TRUE_POINT)
    return cell.value if isinstance(cell, CellError) else cell_text(cell)


def _formatted(cell: Any, code: str | int) -> str | None:
    if type(cell) not in (int, float) or not (found := PADDED_OR_PERCENT.fullmatch(str(code))):
        return None
    if not found["zeros"]:
        return f"{Decimal(repr(cell)).scaleb(2).normalize():f}%".replace(".", TRUE_POINT)
    digits = cell_text(cell)
    return (found["prefix"] or "") + digits.zfill(len(found["zeros"])) if digits.isdigit() else None
