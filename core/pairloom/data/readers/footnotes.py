"""Find the remarks below a table."""

import csv

import numpy as np
import pandas as pd

from pairloom.data.cells import is_missing, trimmed
from pairloom.data.readers.headers import skipped
from pairloom.data.readers.row_kinds import (
    NEARBY_ROWS,
    REMARK,
    TELLING_COLUMNS,
    Row,
    Rows,
    Samples,
    cells_of,
    filled,
    pattern,
    read_cells,
)

FOOT_ROWS = 20


def footnote_rows(table: pd.DataFrame) -> list[int]:
    """Return the last rows of a table that are remarks."""
    table = table.iloc[:, :TELLING_COLUMNS]
    first, width = max(len(table) - FOOT_ROWS, 1), table.shape[1]
    if width < 2 or len(table) < 2:
        return []
    last = dict(enumerate(cells_of(table, np.arange(first, len(table))), first))
    has_numbers = np.isfinite(read_cells(list(last.values()))[0]).any(axis=1)
    end = first + (int(np.flatnonzero(has_numbers)[-1]) + 1 if has_numbers.any() else 0)
    if end == len(table):
        return []
    samples = Samples(cells_of(table, np.arange(max(end - NEARBY_ROWS, 0), end)), width)
    found: list[int] = []
    set_off = False
    for index in range(end, len(table)):
        if not filled(last[index]):
            set_off = True
        elif _is_footnote(last[index], samples, set_off or bool(found)):
            found.append(index)
        else:
            found, set_off = [], False
    return found


def _is_footnote(row: Row, samples: Samples, set_off: bool) -> bool:
    cells = filled(row)
    at = [cell.strip() for cell in row].index(cells[0])
    if samples.has_code(row, strictly=True) or is_missing(trimmed(pd.Series(cells))).all():
        return False
    longest = max((len(cell.split()) for cell in samples.columns[at]), default=0)
    measured = bool(samples.numeric.any())
    alone = len(cells) == 1 or (len(cells) == 2 < len(row) and measured)
    if longest > 4:  # a column of prose, where any sentence may be a sample
        return alone and set_off and bool(REMARK.match(cells[0]))
    if REMARK.match(cells[0]) and not samples.fits(cells[0], at):
        return alone or measured
    if len(cells) > 1:
        return alone and set_off and not samples.fits(cells[0], at)
    extra_words = len(cells[0].split()) - longest
    unlike = samples.is_coded(at) and not samples.fits(cells[0], at)
    sentence = extra_words > 2 and (unlike or longest == 1)
    return sentence or (set_off and (extra_words > 0 or unlike))


def footnote_lines(
    content: bytes, start: int, separator: str, width: int, rows: Rows
) -> tuple[int, list[str]]:
    """Return where the table ends if prose with too few or many cells follows, and a note on it."""
    ids = {pattern(row[0]) for row in rows if len(row) == width}
    end = len(content)
    lines: list[list[str]] = []
    for line in content[max(start, end - 8000) :].splitlines(keepends=True)[: -FOOT_ROWS - 1 : -1]:
        text = line.decode(errors="ignore").strip("\r\n")
        cells = next(csv.reader([text], delimiter=separator), None) or [""]
        words = len(cells[0].split())
        prose = REMARK.match(cells[0]) or words > (1 if len(cells) == 1 and width > 2 else 2)
        is_row = len(cells) == width or text.count('"') % 2 or pattern(cells[0]) in ids
        if text.strip() and (is_row or not prose):
            break
        end, lines = end - len(line), [[text], *lines]
    return end, skipped(lines, "below the table")
