"""Tell a sample from the other rows of a table, by comparing it with the rows around it."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from pairloom.data.cells import UNMEASURED, is_missing, matches, parse_numbers, trimmed

Row = Sequence[str]
Rows = Sequence[Row]
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[/%‰°µμ²³^$€£].*|units?|einheit(en)?|unités?|unidad(es)?"
    r"|[kmcdnpu]?(m|g|l|s|mol|pa|hz|v|a|w|j|n)[23]?|h|d|k|c|min|sec|(hour|day|week|month|year)s?"
    r"|yrs?|pp[mb]|bpm|mmhg|kcal|k?da|k?bp|i?u|a\.?u\.?|lbs?|in|ft|ha|eur|usd|ratio|counts?"
    r"|score|index|points|numeric|integer|float|double"
)
DASHES = re.compile("[-–—]+")
REMARK = re.compile(r"[#*†‡§¹²³`]|[^\W\d_][\w ]*(:(\s|$)|：)|\S+ = ")


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def read_cells(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells' numbers, and where they hold words that stand for no number or gap."""
    cells = pd.Series([cell for row in rows for cell in row], dtype="str")
    numbers, text = parse_numbers(cells), trimmed(cells)
    words = np.isnan(numbers) & ~is_missing(text) & ~matches(text, UNMEASURED)
    shape = (len(rows), len(rows[0]) if rows else 0)
    return numbers.reshape(shape), words.reshape(shape)


def pattern(cell: str) -> str:
    """S001 and S17 have one pattern."""
    return re.sub(r"\d+", "9", cell.strip())


def _shape(cell: str) -> str:
    """WT01 and KO7 have one shape; so have TX and SD, and Ann and Mary."""
    return re.sub(r"(.)\1+", r"\1", re.sub(r"[^\W\dA-Z]", "a", re.sub("[A-Z]", "A", pattern(cell))))


class Samples:
    """What some rows, most of them samples, have in common."""

    def __init__(self, rows: Rows, width: int) -> None:
        self.rows = [row for row in rows if len(row) == width and filled(row)]
        self.columns = [filled([row[at] for row in self.rows]) for at in range(width)]

    @cached_property
    def numeric(self) -> np.ndarray:
        """Which columns hold numbers."""
        if not self.rows:
            return np.zeros(len(self.columns), bool)
        numbers, words = read_cells(self.rows)
        return np.isfinite(numbers).sum(axis=0) > words.sum(axis=0)

    def is_coded(self, column: int) -> bool:
        """Tell whether a column's cells have digits, as numbers, dates and most ids do."""
        cells = self.columns[column]
        return 2 * sum("9" in pattern(cell) for cell in cells) > len(cells)

    def fits(self, cell: str, column: int) -> bool:
        """Tell whether a cell is of the kind that a column holds."""
        return _shape(cell) in map(_shape, self.columns[column])

    def has_code(self, row: Row, strictly: bool = False) -> bool:
        """Tell whether a row starts with a numbered id, or a date, like those of the samples."""
        kind = pattern if strictly else _shape
        return any(
            "9" in pattern(cell)
            and (at == 0 or not self.numeric[at])
            and kind(cell) in map(kind, cells)
            for at, (cell, cells) in enumerate(zip(row[:3], self.columns, strict=False))
        )

    def describing(self, but: int) -> list[int]:
        """Return the columns of words or dates that nearly every sample fills."""
        return [
            at
            for at, cells in enumerate(self.columns)
            if at != but and not self.numeric[at] and len(cells) > 0.8 * len(self.rows)
        ]

    def described(self, row: Row, but: int) -> bool:
        return any(row[at].strip() for at in self.describing(but))

    def are_headed_by(self, row: Row) -> bool:
        """Tell whether a row has units or names where the samples have numbers."""
        if len(row) != len(self.columns) or not filled(row) or self.has_code(row):
            return False
        if all(DASHES.fullmatch(cell) for cell in filled(row)):  # "no unit", unless it marks gaps
            return not any(DASHES.fullmatch(cell) for cells in self.columns for cell in cells)
        [numbers], [words] = read_cells([row])
        said = [row[at].strip() for at in np.flatnonzero(words & self.numeric).tolist()]
        if len(said) <= np.isfinite(numbers).sum():
            return False
        if are_units(said):
            return True
        labels = [(row[at].strip(), at) for at in np.flatnonzero(words & ~self.numeric).tolist()]
        if any(UNIT.fullmatch(cell) and not self.fits(cell, at) for cell, at in labels):
            return True
        # One word all along the row, or a name like the samples', marks a sample that failed.
        failed = len(said) > 1 and len(set(said)) == 1
        return not (failed or np.isfinite(numbers).any() or any(self.fits(*x) for x in labels))


def are_units(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) > len(cells)


TELLING_COLUMNS = 1000
NEARBY_ROWS = 40


def cells_of(table: pd.DataFrame, indices: np.ndarray | list[int]) -> list[list[str]]:
    return table.take(indices).to_numpy().tolist() if len(indices) else []
