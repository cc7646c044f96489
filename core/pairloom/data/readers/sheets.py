"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.readers.decimals import with_decimal_marks
from pairloom.data.readers.grid import HEAD_ROWS, find_header, tidy_table
from pairloom.data.readers.source import ReadOptions, explained, open_archive
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def sheet_names(path: str | Path) -> list[str]:
    """Return a workbook's visible sheets, or nothing for another kind of file."""
    path = Path(path)
    if path.suffix.lower() not in SHEET_SUFFIXES:
        return []
    with explained(path.name, "a workbook", CalamineError), _open(path) as workbook:
        return _visible(workbook)


def read_sheet(path: Path, options: ReadOptions) -> Dataset:
    """Read the chosen sheet, or else the one with the most cells."""
    with explained(path.name, "a workbook", CalamineError), _open(path) as workbook:
        names = _visible(workbook)
        if options.sheet is not None and options.sheet not in workbook.sheet_names:
            raise InputError(
                f"{path.name} has no sheet {quoted(options.sheet)}, only {listed(names)}."
            )
        sheets = map(workbook.get_sheet_by_name, [options.sheet] if options.sheet else names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        limits.check_shape(path.name, sheet.height, sheet.width)
        if sheet.start is None:
            raise InputError(f"{path.name}: the sheet {quoted(sheet.name)} is empty.")
        rows = [[cell_text(cell) for cell in row] for row in sheet.to_python()]
    rows = [[""] * sheet.width] * sheet.start[0] + rows  # so that row numbers are the sheet's own
    head = rows[: sheet.start[0] + HEAD_ROWS + (options.header_row or 0)]
    header, start, notes = find_header(path.name, head, options.header_row)
    columns = [pa.array(cells, pa.large_string()) for cells in zip(*rows[start:], strict=True)]
    table, tidied = tidy_table(header, pa.table(columns, names=[""] * len(columns)))
    if len(names) > 1:
        notes.insert(0, f"Read the sheet {quoted(sheet.name)}, one of {len(names)}.")
    dataset = Dataset(path.name, table, notes=(*notes, *tidied))
    return with_decimal_marks(dataset, options.decimal, point_is_usual=True)


def cell_text(cell: object) -> str:
    """Spell a typed cell as a person would have typed it."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return "" if cell is None else str(cell)


def _open(path: Path) -> CalamineWorkbook:
    if zipfile.is_zipfile(path):
        open_archive(path.name, path).close()
    return CalamineWorkbook.from_path(path)


def _visible(workbook: CalamineWorkbook) -> list[str]:
    sheets = workbook.sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
