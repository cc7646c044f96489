"""A user's workbook given back, with columns added beside its table."""

import re
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.exceptions import XlsxWriterException
from xlsxwriter.worksheet import Worksheet

from pairloom.data.original import Sheet
from pairloom.data.readers.opening import explained
from pairloom.data.readers.workbooks import load_sheet, merged_ranges, number_formats, open_workbook
from pairloom.errors import InputError
from pairloom.exchange.excel import MAX_COLUMNS, Book, check_fits, new_book

NAME = "The project's workbook"
LONGEST_SHEET_NAME = 31
NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\]|^'|'$")
WIDEST_COLUMN_PIXELS = 220


def write_same_workbook(
    source: Sheet, added: pa.Table, renamed: dict[str, str], file: IO[bytes]
) -> None:
    """Copy every sheet's values and number formats, each cell to its own place."""
    check_fits(added)
    with (
        explained(NAME, "a workbook", CalamineError, XlsxWriterException),
        open_workbook(NAME, source.workbook) as workbook,
        new_book(file, row_by_row=False) as book,
    ):
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = load_sheet(workbook, about.name)
            copy = book.add_sheet(NOT_IN_SHEET_NAMES.sub("_", about.name[:LONGEST_SHEET_NAME]))
            _copy(book, source.workbook, sheet, copy)
            if about.name == source.name:
                _add_columns(book, source, sheet, copy, added, renamed)
                copy.activate()
            elif about.visible != SheetVisibleEnum.Visible:
                copy.hide()
            copy.autofit(WIDEST_COLUMN_PIXELS)


def _copy(book: Book, content: bytes, sheet: CalamineSheet, copy: Worksheet) -> None:
    codes = {(row, column): code for row, column, code in number_formats(content, sheet.name)}
    bottom, right = sheet.end or (0, 0)
    for first, (row, column) in merged_ranges(sheet):
        # A title may be merged across the whole sheet, where the new columns go.
        last = (min(row, bottom), min(column, right))
        if first != last and first[0] <= bottom and first[1] <= right:
            copy.merge_range(*first, *last, "")
    top, left = sheet.start or (0, 0)
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for row, cells in enumerate(rows, top):
        for column, cell in enumerate(cells, left):
            book.write(copy, row, column, cell, codes.get((row, column), ""))


def _add_columns(
    book: Book,
    source: Sheet,
    sheet: CalamineSheet,
    copy: Worksheet,
    added: pa.Table,
    renamed: dict[str, str],
) -> None:
    first_free = (sheet.end or (0, 0))[1] + 1
    if first_free + added.num_columns > MAX_COLUMNS:
        raise InputError("The sheet has no room for more columns. Use CSV or Parquet.")
    if (header := source.header_row) is not None:
        titles = sheet.to_python(skip_empty_area=False, nrows=header + 1)[header]
        for column, title in enumerate(titles):
            if isinstance(title, str):
                book.write(copy, header, column, renamed.get(title.strip(), title), bold=True)
        for column, title in enumerate(added.column_names, first_free):
            book.write(copy, header, column, title, bold=True)
    for column, cells in enumerate(added.columns, first_free):
        for row, cell in zip(source.rows.tolist(), cells.to_pylist(), strict=True):
            book.write(copy, row, column, cell)
