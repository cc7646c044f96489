"""CSV, TSV and their relatives."""

import csv
import io
from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.csv as arrow_csv

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.readers.decimals import with_decimal_marks
from pairloom.data.readers.dialect import find_separator, head_rows, head_text, without_padding
from pairloom.data.readers.footnotes import footnote_lines
from pairloom.data.readers.headers import HEAD_ROWS, Header, find_header
from pairloom.data.readers.options import AmbiguousFileError, ReadOptions
from pairloom.data.readers.tidy import tidy_table
from pairloom.data.wording import counted, quoted
from pairloom.errors import InputError

LONGEST_CELL = 1 << 24


def read_delimited(name: str, content: bytes, options: ReadOptions) -> Dataset:
    """Read UTF-8 text as a table of text cells."""
    csv.field_size_limit(LONGEST_CELL)
    separator = find_separator(head_text(content), options.separator)
    content, separator = without_padding(content, separator)
    head = head_text(content)
    rows, ends = head_rows(head, separator, HEAD_ROWS + (options.header_row or 0))
    header = find_header(name, rows, options.header_row)
    if (
        options.header_row is None
        and name.lower().endswith(".txt")
        and len(header.names) == 1
        and len(header.names[0].split()) > 2
    ):
        header = Header(0, names=["text"], notes=["Took each line as one text."])
    widths = Counter(len(row) for row in rows[header.body :] if "".join(row).strip())
    width = widths.most_common(1)[0][0] if widths else len(header.names)
    header.names = _fitted(name, header.names, width, rows[header.body :])
    width, (first_line, first_byte) = max(width, len(header.names)), ends[header.body]
    n_lines = (content.count(b"\n") or content.count(b"\r")) - first_line
    limits.check_shape(name, n_lines, width)
    last_byte, footnotes = footnote_lines(
        content, first_byte, separator, width, rows[header.body :]
    )
    body = _parse(name, content, slice(first_byte, last_byte), separator, width)
    if len(body) < n_lines + (not content.endswith((b"\n", b"\r"))):
        _check_quotes(name, content, separator)
    dataset, *_ = tidy_table(name, header, body)
    dataset = replace(dataset, notes=(*dataset.notes, *footnotes))
    return with_decimal_marks(dataset, options.decimal, point_is_usual=separator != ";")


def _check_quotes(name: str, content: bytes, separator: str) -> None:
    """A quotation mark that is never closed would swallow the rows after it."""
    if b'"' not in content:
        return
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    reader, start = csv.reader(lines, delimiter=separator, strict=True), 1
    while True:
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            if reader.line_num > start:
                raise InputError(
                    f"{name}, line {start:,}: a quotation mark opens a cell and is not closed."
                ) from error
        start = reader.line_num + 1


def _fitted(name: str, header: list[str], width: int, body: list[list[str]]) -> list[str]:
    """Line up a header with rows that are one cell wider or narrower."""
    while len(header) > width and not header[-1].strip():
        header = header[:-1]
    if header[:1] == ["#"] and len(header) == width + 1:  # as numpy.savetxt marks its header
        return header[1:]
    if not header or len(header) >= width:
        return header
    rows = [row for row in body if len(row) == width]
    if not any("".join(row[len(header) :]).strip() for row in rows):
        return header
    if len(header) == width - 1 and len({row[0] for row in rows}) == len(rows):
        return ["", *header]  # R writes no name over its row names.
    raise AmbiguousFileError(
        f"{name}: the header has {counted(len(header), 'name')}, but the rows below it have "
        f"{width} cells. If the comma is both separator and decimal mark, save the file again.",
        "separator",
        "';'",
    )


def _parse(name: str, content: bytes, span: slice, separator: str, width: int) -> pa.Table:
    columns = [str(index) for index in range(width)]
    body = pa.py_buffer(content)[span]
    if not body.size:
        return pa.table({column: pa.array([], pa.large_string()) for column in columns})
    ragged: list[arrow_csv.InvalidRow] = []

    def on_ragged(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    try:
        return arrow_csv.read_csv(
            body,
            arrow_csv.ReadOptions(column_names=columns, block_size=1 << 24),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.large_string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
    row = ragged[0]
    line = content.count(b"\n", 0, content.find(b"\n" + row.text.encode()) + 1) + 1
    raise InputError(
        f"{name}, line {line:,}: {counted(row.actual_columns, 'cell')} where the table has {width} "
        f"({quoted(row.text)}). Look for a stray separator or quotation mark, or a cut-off row."
    )
