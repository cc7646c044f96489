"""Opening Excel and OpenDocument workbooks within the limits, and the formats of their cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from pairloom.data import limits
from pairloom.data.readers.opening import explained, open_archive

OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
ZIP_MAGIC = b"PK\3\4"
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)[^>]*(?<!/)>""")
STYLED_CELL = rb"""<(?:\w+:)?c(?=[^>]*\ss=["'](%s)["'])[^>]*?\sr=["']([A-Z]+)(\d+)"""
PERCENT_FORMATS = {9: "0%", 10: "0.00%"}
Place = tuple[int, int]


def is_workbook(path: Path) -> bool:
    """Go by the content: many an .xls is really CSV, and many a .csv a renamed workbook."""
    with explained(path.name, "a workbook"), path.open("rb") as file:
        start = file.read(4)
        if start != ZIP_MAGIC or path.suffix.lower() in (".zip", ".npz"):
            return start == OLD_EXCEL_MAGIC
        with open_archive(path.name, file) as archive:
            return bool({"xl/workbook.xml", "content.xml"}.intersection(archive.namelist()))


def open_workbook(name: str, content: bytes, measure: bool = True) -> CalamineWorkbook:
    if content.startswith(ZIP_MAGIC):
        with open_archive(name, io.BytesIO(content)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            limits.check_limit(name, unpacked, limits.MAX_SHEET_BYTES, "bytes once unpacked")
            for entry in archive.namelist() if measure else ():
                if entry.endswith(".xml"):
                    _check_extent(name, archive, entry)
    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def visible_sheets(workbook: CalamineWorkbook) -> list[str]:
    sheets = workbook.sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def load_sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def merged_ranges(sheet: CalamineSheet) -> list[tuple[Place, Place]]:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def number_formats(
    content: bytes, sheet: str, only: re.Pattern | None = None
) -> Iterator[tuple[int, int, str | int]]:
    """Yield the row, column and format of an .xlsx sheet's cells, which calamine does not tell.

    A format is its code, or the number of one that is built in and follows the reader's locale.
    """
    if not content.startswith(ZIP_MAGIC):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/styles.xml" not in archive.namelist():
            return
        styles = ElementTree.parse(archive.open("xl/styles.xml"))
        codes = PERCENT_FORMATS | {
            int(code.attrib["numFmtId"]): code.attrib["formatCode"]
            for code in styles.iterfind("{*}numFmts/*")
        }
        numbers = [int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/*")]
        formats = {
            b"%d" % index: codes.get(number, number)
            for index, number in enumerate(numbers)
            if number and (only is None or only.fullmatch(codes.get(number, "")))
        }
        if formats:
            styled = re.compile(STYLED_CELL % b"|".join(formats))
            for block in _blocks(archive, _sheet_entry(archive, sheet)):
                for style, letters, row in styled.findall(block):
                    yield int(row) - 1, _column_number(letters) - 1, formats[style]


def _sheet_entry(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.parse(archive.open("xl/workbook.xml")).iterfind("{*}sheets/*")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
    [link] = [value for key, value in attributes.items() if key.endswith("}id")]
    links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _blocks(archive: zipfile.ZipFile, entry: str) -> Iterator[bytes]:
    """Yield an XML file in pieces that are cut between tags."""
    tail = b""
    with archive.open(entry) as file:
        while block := file.read(1 << 22):
            piece = tail + block
            cut = max(piece.rfind(b"<"), len(piece) - 1000, 0)
            yield piece[:cut]
            tail = piece[cut:]
    yield tail


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_extent(name: str, archive: zipfile.ZipFile, entry: str) -> None:
    """The reader makes room for every cell up to the furthest one, so find that one first."""
    last_row, last_column = 0, b""
    for block in _blocks(archive, entry):
        if found := FILLED_CELL.findall(block):
            columns, rows = map(set, zip(*found, strict=True))
            last_row = max(last_row, *map(int, rows))
            last_column = max(last_column, *columns, key=_column_number)
    unit = f"cells (a sheet reaches row {last_row:,} and column {last_column.decode()})"
    limits.check_limit(name, last_row * _column_number(last_column), limits.MAX_SHEET_CELLS, unit)
