"""Find the header in a grid of text cells, from a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pairloom.data.cells import UNMEASURED, is_missing, matches, parse_numbers, trimmed
from pairloom.data.readers.source import AmbiguousFileError
from pairloom.data.wording import counted, quoted

HEAD_ROWS = 60
Rows = Sequence[Sequence[str]]


def find_header(name: str, rows: Rows, header_row: int | None) -> tuple[list[str], int, list[str]]:
    """Return the column names (none if there is no header), the first row of data, and notes."""
    if header_row:
        if not 0 < header_row <= len(rows):
            raise AmbiguousFileError(f"{name} has no row {header_row}.", "header_row", "1")
        return list(rows[header_row - 1]), header_row, []
    if header_row == 0:
        return [], 0, []
    start = _first_full_row(rows)
    two_rows = _continues_header(rows[start + 1 :])
    if two_rows and len(set(rows[start + 1]) - {""}) > len(set(rows[start]) - {""}):
        start, two_rows = start + 1, False  # the upper row only groups the columns
    headless = _holds_data(rows[start:])
    if (
        headless
        and start
        and sum(map(bool, rows[start - 1])) > 1
        and not _is_remark(rows[start - 1])
    ):
        start, headless = start - 1, False  # a header with fewer names than there are columns
    notes = skipped(rows[:start], "above the table")
    if headless:
        return [], start, [*notes, "The first row holds data, so the columns were numbered."]
    body = start + 1 + two_rows
    return list(rows[start]), body, notes + skipped(rows[start + 1 : body], "under the header")


def skipped(rows: Rows, where: str) -> list[str]:
    """Return the note on rows that are not data, if there are any."""
    lines = [line for row in rows if (line := " ".join(row).strip())]
    return [f"Skipped {counted(len(lines), 'line')} {where}: {quoted(lines[0])}."] if lines else []


def _first_full_row(rows: Rows) -> int:
    """Pass over titles and remarks, which fill few of the table's columns."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = float(np.median([count for count in filled if count > 1] or [1]))
    if sum(count > 1 for count in filled) < 2:
        usual = 1
    for index, row in enumerate(rows):
        # An index column often has no name.
        count = filled[index] + (filled[index] > 0 and not row[0].strip())
        if count > 0.7 * usual and not _is_remark(row) and not _is_title(rows[index:]):
            return index
    return 0


def _is_remark(row: Sequence[str]) -> bool:
    """Spot "# Made by hand" and "Exported:", "3 May"."""
    first, *rest = [cell.strip() for cell in row if cell.strip()] or [""]
    labelled = first.endswith(":") and len(rest) == 1 and not rest[0].endswith(":")
    return labelled or re.match(r"#\s*\S+:|#\s+\S+\s+\S+\s+\S", first) is not None


def _is_title(rows: Rows) -> bool:
    """Spot a title with separators in it: another header follows, set off or of another width."""
    following = next((at for at, row in enumerate(rows) if at and "".join(row).strip()), 0)
    set_off, other_width = following > 1, len(rows[following]) != len(rows[0])
    if not (set_off or other_width):
        return False
    numbers, numeric, words = _compared(rows[following:])
    return not np.isfinite(numbers[0]).any() and (words[numeric].any() or (set_off and other_width))


def _compared(rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the top rows' numbers, the number columns below the first, and where it has words."""
    rows = [*rows[:1], *(row for row in rows[1:] if len(row) == len(rows[0]) and any(row))][:21]
    if len(rows) < 2 or not rows[0]:
        return np.empty((1, 0)), np.empty(0, bool), np.empty(0, bool)
    cells = pd.Series([cell for row in rows for cell in row], dtype="str")
    numbers = parse_numbers(cells).reshape(len(rows), -1)
    gaps = is_missing(trimmed(cells)) | matches(trimmed(cells), UNMEASURED)
    words = np.isnan(numbers) & ~gaps.reshape(numbers.shape)
    return numbers, np.isfinite(numbers[1:]).any(axis=0) & ~words[1:].any(axis=0), words[0]


def _continues_header(rows: Rows) -> bool:
    """Tell whether the first row has units or more names where the rows below have numbers."""
    numbers, numeric, words = _compared(rows)
    if len(numbers) < 4 or np.isfinite(numbers[0]).any():
        return False
    return bool(words[numeric].sum() > (1 if words[~numeric].any() else 0))


def _holds_data(rows: Rows) -> bool:
    """Tell whether the first row has numbers wherever the rows below it do."""
    numbers, numeric, words = _compared(rows)
    read = np.isfinite(numbers)
    top = numbers[0, numeric & read[0]]
    if not len(top) or words[numeric].any():
        return False
    # Years, wavelengths and 0, 1, 2... are names. They run in order and are unlike their columns.
    if len(top) > 1 and abs(np.sign(np.diff(top)).sum()) == len(top) - 1:
        below = numbers[1:, numeric & read[0]]
        low, high = np.nanmin(below, axis=0), np.nanmax(below, axis=0)
        unlike = (top < 2 * low - high) | (top > 2 * high - low)
        in_step = (np.diff(top) == 1).all() and (top[0] in (0, 1) or len(top) > 2 or unlike.all())
        return not (in_step or (len(below) > 4 and unlike.mean() > 0.5))
    return True


def unique_names(names: Sequence[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats."""
    seen: Counter[str] = Counter()
    unique = []
    for position, typed in enumerate(names, 1):
        name = stem = " ".join(typed.split()) or f"column {position}"
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] += 1
        unique.append(name)
    return unique
