"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pyarrow as pa
import pyarrow.csv as arrow_csv

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.readers.decimals import with_decimal_marks
from pairloom.data.readers.grid import HEAD_ROWS, find_header, tidy_table
from pairloom.data.readers.source import AmbiguousFileError, ReadOptions
from pairloom.data.wording import counted, quoted
from pairloom.errors import InputError

SEPARATORS = "\t;|,"  # On a tie the comma loses, as it may be a decimal mark.
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
ONE_COLUMN = "\x1f"
HEAD_BYTES = 1 << 21


def read_delimited(name: str, content: bytes, options: ReadOptions) -> Dataset:
    """Read UTF-8 text as a table of text cells."""
    head = content[:HEAD_BYTES].decode(errors="ignore")
    separator = _separator(name, head, options.separator)
    if separator == " ":
        content = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", content)
        content, separator = re.sub(rb"[ \t]+", b"\t", content), "\t"
        head = content[:HEAD_BYTES].decode(errors="ignore")
    rows, ends = _head_rows(head, separator, HEAD_ROWS + (options.header_row or 0))
    header, start, notes = find_header(name, rows, options.header_row)
    widths = Counter(len(row) for row in rows[start:] if "".join(row).strip())
    width = widths.most_common(1)[0][0] if widths else len(header)
    header = _fitted(name, header, width, rows[start:])
    line_count = max(content.count(b"\n"), content.count(b"\r"))
    limits.check_shape(name, line_count - ends[start][0], max(width, len(header)))
    body = _parse(name, content, ends[start], separator, max(width, len(header)))
    table, tidied = tidy_table(header, body)
    dataset = Dataset(name, table, notes=(*notes, *tidied))
    return with_decimal_marks(dataset, options.decimal, point_is_usual=separator != ";")


def _head_rows(
    head: str, separator: str, count: int
) -> tuple[list[list[str]], list[tuple[int, int]]]:
    """Return the first rows, and the (line, byte) at which each starts and the last one ends."""
    lines = io.StringIO(head, newline="")
    # Only the shape of these rows matters, and csv refuses a very long cell.
    short = (re.sub(r"[^\"\r\n\t;|,]{2000,}", "...", line) for line in iter(lines.readline, ""))
    reader = csv.reader(short, delimiter=separator, skipinitialspace=True)
    rows, ends, position = [], [(0, 0)], 0
    for row in islice(reader, count):
        rows.append(row)
        ends.append((reader.line_num, ends[-1][1] + len(head[position : lines.tell()].encode())))
        position = lines.tell()
    return rows, ends


def _separator(name: str, head: str, chosen: str | None) -> str:
    """Pick the separator that splits the most rows into the same number of cells."""
    if chosen is not None:
        chosen = SEPARATOR_NAMES.get(chosen, chosen)
        if len(chosen.encode()) != 1 or chosen in '"\r\n':
            raise InputError(f"The separator must be one character, not {quoted(chosen)}.")
        return chosen
    if stated := re.match(r'"?sep=([\t;|,])"?\s', head):
        return stated[1]
    lines = [line for line in head.splitlines()[:HEAD_ROWS] if line.strip()]
    if len(lines) > 1 and all(
        re.fullmatch(r"\s*([-+.\deE]+\s+)+[-+.\deE]+\s*", x) for x in lines[1:]
    ):
        tabs = {line.count("\t") for line in lines}
        return "\t" if len(tabs) == 1 and tabs != {0} else " "
    best, most = ONE_COLUMN, 0
    for separator in SEPARATORS:
        rows = [row for row in _head_rows(head, separator, HEAD_ROWS)[0] if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreeing = max(widths.values(), default=0)
        has_header = bool(rows) and len(rows[0]) > 1
        if agreeing > most and (has_header or agreeing > len(rows) / 2):
            best, most = separator, agreeing
    one_decimal = [re.fullmatch(r"\s*[+-]?\d+(,\d+)?\s*", line) for line in lines[1:]]
    return ONE_COLUMN if best == "," and "," not in lines[0] and all(one_decimal) else best


def _fitted(name: str, header: list[str], width: int, body: list[list[str]]) -> list[str]:
    """Line up a header with rows that are one cell wider or narrower."""
    while len(header) > width and not header[-1].strip():
        header = header[:-1]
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


def _parse(
    name: str, content: bytes, start: tuple[int, int], separator: str, width: int
) -> pa.Table:
    columns = [str(index) for index in range(width)]
    body = pa.py_buffer(content)[start[1] :]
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
