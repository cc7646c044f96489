"""Excel workbooks at the speed of Arrow.

XlsxWriter makes the workbook and its header row. It would take a Python call for each further
cell, so the body of the sheet is built from whole columns and spliced in.
"""

import io
import re
import zipfile
from collections.abc import Mapping
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_range

from pairloom.errors import InputError

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_SHEET = "xl/worksheets/sheet1.xml"
_BLOCK_CELLS = 500_000
_CONTROLS = [code for code in range(32) if chr(code) not in "\t\n"] + [0xFFFE, 0xFFFF]
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {chr(c): f"_x{c:04X}_" for c in _CONTROLS}
_NEEDS_ESCAPE = "_x|[" + "".join(rf"\x{{{ord(mark):x}}}" for mark in _ESCAPES) + "]"


def write_excel(table: pa.Table, file: IO[bytes], numbers: Mapping[str, np.ndarray]) -> None:
    """Write `table` as one sheet. Text is stored as text, so it never runs as a formula."""
    check_fits(table)
    with (
        zipfile.ZipFile(_empty_workbook(table)) as empty,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook,
    ):
        for name in empty.namelist():
            if name != _SHEET:
                workbook.writestr(name, empty.read(name))
        extent = xl_range(0, 0, table.num_rows, table.num_columns - 1)
        outline = re.sub(r'(?<=<dimension ref=")[^"]*', extent, empty.read(_SHEET).decode())
        head, end, tail = outline.partition("</sheetData>")
        # Excel dislikes ZIP64, so it is used only for a sheet that may pass 2 GB.
        huge = 5 * table.nbytes + 64 * table.num_rows * table.num_columns > zipfile.ZIP64_LIMIT
        with workbook.open(_SHEET, "w", force_zip64=huge) as sheet:
            sheet.write(head.encode())
            step = max(1, _BLOCK_CELLS // table.num_columns)
            for start in range(0, table.num_rows, step):
                part = slice(start, start + step)
                cells = (
                    _cells(column[part], numbers[name][part] if name in numbers else None)
                    for name, column in zip(table.column_names, table.columns, strict=True)
                )
                rows = pc.binary_join_element_wise("<row>", *cells, "</row>", "")
                sheet.write("".join(rows.to_pylist()).encode())
            sheet.write((end + tail).encode())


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


def _empty_workbook(table: pa.Table) -> io.BytesIO:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        bold = workbook.add_format({"bold": True})
        for position, name in enumerate(table.column_names):
            sheet.write_string(0, position, name, bold)
            sheet.set_column(position, position, min(40, max(12, len(name) + 4)))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.num_rows, table.num_columns - 1)
    return buffer


def _cells(column: pa.Array, numbers: np.ndarray | None) -> pa.Array:
    """The XML of each cell of a column."""
    text = column.cast(pa.string())
    cells = pc.binary_join_element_wise(
        '<c t="inlineStr"><is><t xml:space="preserve">', _escape(text), "</t></is></c>", ""
    )
    values = None if numbers is None else pa.array(numbers, from_pandas=True).cast(pa.string())
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        # Excel has no infinity, and rounds whole numbers to 15 digits.
        values = pc.if_else(pc.match_substring_regex(text, r"^-?(inf|nan|\d{16,})$"), None, text)
    if values is not None:
        cells = pc.coalesce(pc.binary_join_element_wise("<c><v>", values, "</v></c>", ""), cells)
    return pc.if_else(pc.not_equal(text, ""), cells, "<c/>").fill_null("<c/>")


def _escape(text: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(text, _NEEDS_ESCAPE)).as_py():
        text = pc.replace_substring_regex(text, r"_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
        for mark, escape in _ESCAPES.items():
            text = pc.replace_substring(text, mark, escape)
    return text
