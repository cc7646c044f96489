"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.readers.decimals import with_decimal_marks
from pairloom.data.readers.grid import HEAD_ROWS, find_header
from pairloom.data.readers.source import ReadOptions, explained, open_archive
from pairloom.data.readers.tidy import tidy_table
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)[^>]*(?<!/)>""")
TRUE_POINT = "\0"
"""Stands in for the point of a cell stored as a number, which no decimal convention changes."""


def is_workbook(path: Path) -> bool:
    """Go by the content: many an .xls is really CSV, and many a .csv a renamed workbook."""
    with explained(path.name, "a workbook"), path.open("rb") as file:
        start = file.read(4)
        if start != b"PK\3\4" or path.suffix.lower() in (".zip", ".npz"):
            return start == OLD_EXCEL_MAGIC
        with open_archive(path.name, file) as archive:
            return bool({"xl/workbook.xml", "content.xml"}.intersection(archive.namelist()))


def sheet_names(path: str | Path) -> list[str]:
    """Return a workbook's visible sheets, or nothing for another kind of file."""
    path = Path(path)
    if path.is_dir() or not is_workbook(path):
        return []
    with explained(path.name, "a workbook", CalamineError), _open(path, False) as workbook:
        return _visible(workbook)


def read_sheet(path: Path, options: ReadOptions) -> Dataset:
    """Read the chosen sheet, or else the one with the most cells."""
    with explained(path.name, "a workbook", CalamineError), _open(path) as workbook:
        names = _visible(workbook)
        if options.sheet is not None and options.sheet not in workbook.sheet_names:
            raise InputError(
                f"{path.name} has no sheet {quoted(options.sheet)}, only {listed(names)}."
            )
        wanted = [options.sheet] if options.sheet else names
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        limits.check_shape(path.name, sheet.height, sheet.width)
        if sheet.start is None:
            raise InputError(f"{path.name}: the sheet {quoted(sheet.name)} is empty.")
        rows = [[_marked_text(cell) for cell in row] for row in sheet.to_python()]
    rows = [[""] * sheet.width] * sheet.start[0] + rows  # so that row numbers are the sheet's own
    head = rows[: sheet.start[0] + HEAD_ROWS + (options.header_row or 0)]
    head = [[cell.replace(TRUE_POINT, ".") for cell in row] for row in head]
    header, start, notes = find_header(path.name, head, options.header_row)
    columns = [pa.array(cells, pa.large_string()) for cells in zip(*rows[start:], strict=True)]
    table, tidied = tidy_table(header, pa.table(columns, names=[""] * len(columns)))
    if len(names) > 1:
        notes.insert(0, f"Read the sheet {quoted(sheet.name)}, one of {len(names)}.")
    dataset = Dataset(path.name, table, notes=(*notes, *tidied))
    dataset = with_decimal_marks(dataset, options.decimal, point_is_usual=True)
    for column in table:
        mark = "," if column in dataset.decimal_comma else "."
        table[column] = table[column].str.replace(TRUE_POINT, mark)
    return replace(dataset, table=table)


def _marked_text(cell: object) -> str:
    return cell_text(cell).replace(".", TRUE_POINT) if isinstance(cell, float) else cell_text(cell)


def cell_text(cell: object) -> str:
    """Spell a typed cell as a person would have typed it."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return "" if cell is None else str(cell)


def _open(path: Path, measure: bool = True) -> CalamineWorkbook:
    if zipfile.is_zipfile(path):
        with open_archive(path.name, path) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            limits.check_limit(path.name, unpacked, limits.MAX_SHEET_BYTES, "bytes once unpacked")
            for entry in archive.namelist() if measure else ():
                if entry.endswith(".xml"):
                    _check_extent(path.name, archive, entry)
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)


def _check_extent(name: str, archive: zipfile.ZipFile, entry: str) -> None:
    """The reader makes room for every cell up to the furthest one, so find that one first."""
    last_row, last_column, tail = 0, b"", b""
    with archive.open(entry) as file:
        while block := file.read(1 << 22):
            if found := FILLED_CELL.findall(tail + block):
                columns, rows = map(set, zip(*found, strict=True))
                last_row = max(last_row, *map(int, rows))
                last_column = max(
                    last_column, *columns, key=lambda letters: (len(letters), letters)
                )
            tail = block[-200:]
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last_column)))
    unit = f"cells (a sheet reaches row {last_row:,} and column {last_column.decode()})"
    limits.check_limit(name, last_row * width, limits.MAX_SHEET_CELLS, unit)


def _visible(workbook: CalamineWorkbook) -> list[str]:
    sheets = workbook.sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
