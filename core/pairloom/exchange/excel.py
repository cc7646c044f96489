"""Writing Excel workbooks. Text is stored as text, so it never runs as a formula."""

import datetime
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from python_calamine import CellError
from xlsxwriter.worksheet import Worksheet

from pairloom.data.scratch import scratch_folder
from pairloom.errors import InputError

MAX_ROWS = 1_048_574
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
MAX_DIGITS = 15
_BLOCK_CELLS = 500_000
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class _Exact(float):
    """XlsxWriter prints 16 digits, one too few to give every number back."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).removesuffix(".0")


class Book:
    """A workbook being written."""

    def __init__(self, workbook: xlsxwriter.Workbook) -> None:
        self.add_sheet = workbook.add_worksheet
        self._style = cache(
            lambda code, bold: workbook.add_format({"num_format": code or "General", "bold": bold})
        )

    def write(
        self,
        sheet: Worksheet,
        row: int,
        column: int,
        cell: Any,
        code: str | int = "",
        bold: bool = False,
    ) -> None:
        """Write a cell with its own type, in the number format `code`."""
        if cell is None or cell == "" or cell != cell:
            return
        cell = _storable(cell)
        code = code or _TIME_FORMATS.get(type(cell), "")
        style = self._style(code, bold) if code or bold else None
        if isinstance(cell, str) and cell.startswith("<r>"):  # XlsxWriter would take it for markup
            sheet.write_rich_string(row, column, *cell[:2], cell[2:])
        elif isinstance(cell, str):
            sheet.write_string(row, column, cell, style)
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell, style)
        elif isinstance(cell, int | float):
            sheet.write_number(row, column, _Exact(cell), style)
        else:
            sheet.write_datetime(row, column, cell, style)


def _storable(cell: Any) -> Any:
    """Spell out what Excel would change: infinity, long numbers, time zones and early dates."""
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else str(cell)
    if isinstance(cell, int | Decimal) and not isinstance(cell, bool):
        return float(cell) if len(Decimal(cell).as_tuple().digits) <= MAX_DIGITS else str(cell)
    if isinstance(cell, datetime.date) and (cell.year < 1900 or getattr(cell, "tzinfo", None)):
        return str(cell)
    if hasattr(cell, "to_pydatetime"):
        return cell.to_pydatetime(warn=False)
    if hasattr(cell, "to_pytimedelta"):
        return cell.to_pytimedelta()
    return cell.value if isinstance(cell, CellError) else cell


@contextmanager
def new_book(file: IO[bytes], row_by_row: bool) -> Iterator[Book]:
    """Open a workbook. If it is written `row_by_row`, finished rows are not held in memory."""
    with scratch_folder() as folder:
        options = {"constant_memory": row_by_row, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(file, options) as workbook:
            yield Book(workbook)


def write_excel(
    table: pa.Table, file: IO[bytes], units: Sequence[str], typed: Mapping[str, pa.Array]
) -> None:
    """Write `table` as one sheet. Where `typed` has a value for a cell, that is stored instead."""
    check_fits(table)
    for at, field in enumerate(table.schema):
        if field.type == pa.float32():  # 0.1 would show as 0.100000001490116
            table = table.set_column(at, field.name, table[at].cast(pa.string()).cast(pa.float64()))
    with new_book(file, row_by_row=True) as book:
        sheet = book.add_sheet()
        for column, name in enumerate(table.column_names):
            book.write(sheet, 0, column, name, bold=True)
            sheet.set_column(column, column, min(40, max(12, len(name) + 4)))
        for column, unit in enumerate(units):
            book.write(sheet, 1, column, unit)
        top = 2 if units else 1
        sheet.freeze_panes(top, 0)
        sheet.autofilter(top - 1, 0, top + table.num_rows - 1, table.num_columns - 1)
        step = max(1, _BLOCK_CELLS // table.num_columns)
        for start in range(0, table.num_rows, step):
            part = slice(start, start + step)
            columns = [
                _either(typed[name][part], cells[part])
                if name in typed
                else cells[part].to_pylist()
                for name, cells in zip(table.column_names, table.columns, strict=True)
            ]
            for row, cells in enumerate(zip(*columns, strict=True), top + start):
                for column, cell in enumerate(cells):
                    book.write(sheet, row, column, cell)


def _either(first: pa.Array, second: pa.Array) -> list[Any]:
    pairs = zip(first.to_pylist(), second.to_pylist(), strict=True)
    return [other if cell is None else cell for cell, other in pairs]


def in_pieces(name: str, text: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """Spread a column over as many as it takes for each cell to fit."""
    starts = range(0, pc.max(pc.utf8_length(text)).as_py(), MAX_CELL_LENGTH)
    return {
        f"{name} (part {number})" if start else name: pc.utf8_slice_codeunits(
            text, start, start + MAX_CELL_LENGTH
        )
        for number, start in enumerate(starts, 1)
    }


def check_fits(table: pa.Table) -> None:
    """Refuse a table that Excel would cut short."""
    if table.num_rows > MAX_ROWS or table.num_columns > MAX_COLUMNS:
        raise InputError(
            f"An Excel sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns; this table has "
            f"{table.num_rows:,} and {table.num_columns:,}. Use CSV or Parquet."
        )
    for name, column in zip(table.column_names, table.columns, strict=True):
        # Counting bytes is much quicker than counting characters, and rules out most columns.
        if pa.types.is_large_string(column.type) and all(
            (pc.max(length(column)).as_py() or 0) > MAX_CELL_LENGTH
            for length in (pc.binary_length, pc.utf8_length)
        ):
            raise InputError(
                f"Column {name!r} has a cell longer than the {MAX_CELL_LENGTH:,} characters that "
                "Excel holds. Use CSV or Parquet."
            )
