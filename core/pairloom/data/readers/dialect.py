"""Work out what separates the cells of a text table.

`csv.Sniffer` splits `1,5;2,5` at its commas, and gives up on a title or on columns lined up.
"""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np

from pairloom.data.readers.headers import HEAD_ROWS
from pairloom.data.wording import quoted
from pairloom.errors import InputError

SEPARATORS = "\t;|,"  # On a tie the comma loses, as it may be a decimal mark.
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
ONE_COLUMN = "\x1f"
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
HEAD_BYTES = 1 << 22


def head_text(content: bytes) -> str:
    return content[:HEAD_BYTES].decode(errors="ignore")


def find_separator(head: str, chosen: str | None) -> str:
    """Pick the separator that splits the most rows into the same number of cells."""
    if chosen is not None:
        chosen = SEPARATOR_NAMES.get(chosen, chosen)
        if len(chosen.encode()) != 1 or chosen in '"\r\n':
            raise InputError(f"The separator must be one character, not {quoted(chosen)}.")
        return chosen
    if stated := re.match(r'"?sep=([\t;|,])"?\s', head):
        return stated[1]
    lines = [line for line in islice(io.StringIO(head, newline=None), HEAD_ROWS) if line.strip()]
    if len(lines) > 1 and all(
        re.fullmatch(r"\s*([-+.\deE]+\s+)+[-+.\deE]+\s*", x) for x in lines[1:]
    ):
        tabs = {line.count("\t") for line in lines}
        return "\t" if len(tabs) == 1 and tabs != {0} else " "
    best, most = ONE_COLUMN, 0
    for separator in SEPARATORS:
        rows = [row for row in head_rows(head, separator, HEAD_ROWS)[0] if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreeing = max(widths.values(), default=0)
        has_header = bool(rows) and len(rows[0]) > 1
        if agreeing > most and (has_header or agreeing > len(rows) / 2):
            best, most = separator, agreeing
    # One tab before a last column of names does not make padded numbers into one cell.
    padded = best == "\t" and all(re.search(r"\d  +[-.\d]", line) for line in lines[1:])
    if (padded or best in (",", ONE_COLUMN)) and _is_spaced(lines):
        return " "
    if best == "," and "," not in lines[0]:  # one column, if its commas are decimal or prose
        decimal = all(re.fullmatch(r"\s*[+-]?\d+(,\d+)?\s*", line) for line in lines[1:])
        prose = not any(re.search(r",(?! [^\W\d])", line) for line in lines[1:])
        return ONE_COLUMN if decimal or prose else best
    return best


def _is_spaced(lines: list[str]) -> bool:
    """Tell whether spaces cut the lines into the same cells, with numbers or quoted, as in R."""
    rows = [re.findall(r'"[^"]*"(?!\S)|\S+', line) for line in lines if not line.startswith("#")]
    if len(rows) < 3:
        return False
    width = Counter(map(len, rows)).most_common(1)[0][0]
    full = [at for at, row in enumerate(rows) if len(row) == width]
    if width < 2 or len(full) < 0.8 * len(rows) - 1:
        return False
    cells = [cell for row in rows[max(full[0] - 1, 0) : full[-1] + 1] for cell in row]
    if all(cell[0] == cell[-1] == '"' for cell in cells):
        return True
    if any("," in cell and cell[0] != '"' and not NUMBER.fullmatch(cell) for cell in cells):
        return False
    numbers = np.array([[bool(NUMBER.fullmatch(cell)) for cell in rows[at]] for at in full])
    numeric = numbers.mean(axis=0) > 0.5
    if not numeric.any() or (len(rows[0]) == 1 == full[0] and rows[0][0][0] != '"'):
        return False
    # Phrases such as "iphone 12 case" have no header, no padding and few numbers.
    set_apart = all(re.search(r'\S  +\S|" | "', line) for line in lines[1:4])
    return bool(set_apart or numeric.mean() >= 0.5 or not numbers[0].any())


def without_padding(content: bytes, separator: str) -> tuple[bytes, str]:
    """Take out the spaces that line up columns, where they would hide a separator or a quote."""
    quoted_cell = rb'("[^"]*")'
    if separator == " ":
        content = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", content)
        return re.sub(quoted_cell + rb"|[ \t]+", lambda found: found[1] or b"\t", content), "\t"
    mark = re.escape(separator.encode())
    if re.search(mark + rb' +"[^"]*" *(' + mark + rb"|\r?\n)", content[:HEAD_BYTES]):
        content = re.sub(quoted_cell + rb"|(?<=" + mark + rb') +(?=")', rb"\1", content)
    return content, separator


def head_rows(
    head: str, separator: str, count: int
) -> tuple[list[list[str]], list[tuple[int, int]]]:
    """Return the first rows, and the (line, byte) at which each starts and the last one ends."""
    lines = io.StringIO(head, newline="")
    reader = csv.reader(iter(lines.readline, ""), delimiter=separator, skipinitialspace=True)
    rows, ends, position = [], [(0, 0)], 0
    for row in islice(reader, count):
        rows.append(row)
        ends.append((reader.line_num, ends[-1][1] + len(head[position : lines.tell()].encode())))
        position = lines.tell()
    return rows, ends
