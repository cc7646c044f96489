"""Find the header in a grid of text cells, from a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pairloom.data.readers.options import AmbiguousFileError
from pairloom.data.readers.row_kinds import Row, Rows, Samples, are_units, filled, read_cells
from pairloom.data.wording import counted, quoted

HEAD_ROWS = 60
COMPARED_ROWS = 20
ORANGE_TYPE = re.compile(r"c|d|s|t|continuous|discrete|string|text|time|basket|\S+( \S+)+|")
ORANGE_FLAGS = re.compile(r"(\s*(class|meta|weight|ignore|[cmwi]|\S+=\S*)(\s|$))*")


@dataclass
class Header:
    """The rows above a table's data. Rows count from 0."""

    body: int
    """The first row of data."""
    row: int | None = None
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_header(name: str, rows: Rows, header_row: int | None) -> Header:
    """Find the column names, if there are any, and what stands between them and the data."""
    if header_row == 0:
        return Header(0)
    if header_row:
        if not 0 < header_row <= len(rows):
            raise AmbiguousFileError(f"{name} has no row {header_row}.", "header_row", "1")
        return _header_at(rows, header_row - 1)
    start = _first_full_row(rows)
    if _holds_data(rows[start:]):
        if not _has_names(rows, start - 1) or _holds_data(rows[start - 1 :]):
            numbered = "The first row holds data, so the columns were numbered."
            return Header(start, notes=[*skipped(rows[:start], "above the table"), numbered])
        start -= 1  # a header with fewer names than there are columns
    elif _only_groups_columns(rows[start:]):
        start += 1
    header = _header_at(rows, start)
    if _has_names(rows, start - 1) and len(rows[start - 1]) == len(header.names):
        upper = rows[start - 1]  # a name merged over both rows is stored in the upper one
        header.names = [name.strip() or upper[at] for at, name in enumerate(header.names)]
    header.notes[:0] = skipped(rows[:start], "above the table")
    return header


def _header_at(rows: Rows, start: int) -> Header:
    header = Header(start + 1, start, list(rows[start]) if rows else [])
    if _are_orange_types(rows[start + 1 : start + 3]):
        header.body, header.types = start + 3, list(rows[start + 1])
        header.notes = ["Skipped Orange's two rows of column types."]
        return header
    below = [at for at in range(start + 1, len(rows)) if filled(rows[at])]
    extra = []
    for at in below[:3]:
        samples = _samples_under(rows[at:])
        if len(samples.rows) < 2 or not samples.are_headed_by(rows[at]):
            break
        header.body = at + 1
        extra.append(list(rows[at]))
    if extra:
        header.units = next((row for row in extra if are_units(filled(row))), extra[0])
        extra.remove(header.units)
        header.notes = [f"Took {quoted(' '.join(header.units))} as the units, not as a sample."]
    header.notes += skipped(extra, "under the header")
    return header


def _samples_under(rows: Rows) -> Samples:
    return Samples(rows[1 : COMPARED_ROWS + 1], len(rows[0]))


def _are_orange_types(rows: Rows) -> bool:
    if len(rows) < 2 or not all(ORANGE_TYPE.fullmatch(cell.strip()) for cell in rows[0]):
        return False
    types = {cell for cell in filled(rows[0]) if " " not in cell}
    # Single letters may be data, but then the next row is as full as this one.
    stated = any(len(kind) > 1 for kind in types) or len(filled(rows[1])) < len(filled(rows[0])) > 1
    return bool(types) and stated and all(map(ORANGE_FLAGS.fullmatch, rows[1]))


def _has_names(rows: Rows, at: int) -> bool:
    return at >= 0 and len(filled(rows[at])) > 1 and not _is_remark(rows[at])


def _only_groups_columns(rows: Rows) -> bool:
    """Tell whether the first row has headings over the names in the second."""
    if len(rows) < 4 or are_units(filled(rows[1])):
        return False
    upper, lower = rows[0][1:], rows[1][1:]
    unnamed = any(
        name.strip() and not over.strip() for over, name in zip(upper, lower, strict=False)
    )
    finer = unnamed or len(set(filled(rows[1]))) > len(set(filled(rows[0])))
    return finer and _samples_under(rows[1:]).are_headed_by(rows[1])


def skipped(rows: Rows, where: str) -> list[str]:
    """Return the note on rows that are not data, if there are any."""
    lines = [line for row in rows if (line := " ".join(row).strip())]
    return [f"Skipped {counted(len(lines), 'line')} {where}: {quoted(lines[0])}."] if lines else []


def _first_full_row(rows: Rows) -> int:
    """Pass over titles and remarks, which fill few of the table's columns."""
    counts = [len(filled(row)) for row in rows]
    full = [count for count in counts if count > 1]
    usual = float(np.median(full)) if len(full) > 1 else 1
    for index, row in enumerate(rows):
        # An index column often has no name.
        count = counts[index] + (counts[index] > 0 and not row[0].strip())
        if count > 0.7 * usual and not _is_remark(row) and not _is_title(rows[index:]):
            return index
    return 0


def _is_remark(row: Row) -> bool:
    """Spot "# Made by hand" and "Exported:", "3 May"."""
    first, *rest = filled(row) or [""]
    labelled = first.endswith(":") and len(rest) == 1 and not rest[0].endswith(":")
    return labelled or re.match(r"#\s*\S+:|#\s+\S+\s+\S+\s+\S", first) is not None


def _is_title(rows: Rows) -> bool:
    """Spot a title with separators in it: another header follows, set off or of another width."""
    following = next((at for at, row in enumerate(rows) if at and "".join(row).strip()), 0)
    set_off, other_width = following > 1, len(rows[following]) != len(rows[0])
    if not (set_off or other_width):
        return False
    row, samples = rows[following], _samples_under(rows[following:])
    [numbers], [words] = read_cells([row])
    if np.isfinite(numbers).any() or samples.has_code(row):
        return False
    names = [row[at].strip() for at in np.flatnonzero(words & samples.numeric).tolist()]
    if other_width:
        return set_off or bool(names)
    as_full = len(filled(row)) >= len(filled(rows[0]))
    return as_full and len(set(names)) == len(names) > 0 and not are_units(names)


def _holds_data(rows: Rows) -> bool:
    """Tell whether the first row has numbers where the rows below do, or an id like theirs."""
    if not rows or not (samples := _samples_under(rows)).numeric.any():
        return False
    numbers, words = read_cells([rows[0], *samples.rows])
    numeric, read = samples.numeric, np.isfinite(numbers)
    top = numbers[0, numeric & read[0]]
    if not len(top) or words[0, numeric].any():
        names = {rows[0][at] for at in np.flatnonzero(words[0] & numeric).tolist()}
        return not numeric[0] and len(names) < 2 and samples.has_code(rows[0][:1], strictly=True)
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
