"""Cells far from the rest of their column: codes for "missing", slips, and rows that really differ.

Distances are counted from the median, in typical distances from it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

SAMPLE_CELLS = 20_000
FAR_SHARE = 0.1
"""More cells than this are not far from the column: they are a part of it."""
NEAREST_FENCE = 12.0
LEAST_JUMP, MOST_JUMP = 4.0, 20.0
UNUSUAL = 3.0
SMALLEST_GROUP, GROUP_STEP = 4, 1.5
NINES = np.array([10.0**digits - 1 for digits in range(2, 11)])
OTHER_CODES = [777, 888, 7777, 8888, 2**15 - 1, 2**16 - 1, 2**31 - 1]
MISSING_CODES = np.concatenate([NINES, NINES[1:4] + 0.9, NINES[1:4] + 0.99, OTHER_CODES])
MISSING_CODES = np.concatenate([MISSING_CODES, -MISSING_CODES, [-9.0, -99.9, -99.99]])


def missing_codes(values: np.ndarray) -> np.ndarray:
    """Return the values such as -999 or 99 that this column uses for "no value"."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    only_negative = low < 0 and 1 < np.sum(values == low) == np.sum(values < 0)
    if not (only_negative or low in MISSING_CODES or high in MISSING_CODES):
        return np.empty(0)
    suspect = np.isin(values, MISSING_CODES) | (only_negative & (values == low))
    codes, rest = np.unique(values[suspect]), np.unique(values[~suspect & ~np.isnan(values)])
    if len(rest) < 3 and rest.tolist() not in ([0, 1], [1, 2]):
        return np.empty(0)
    beyond = np.maximum(rest[0] - codes, codes - rest[-1]) / (rest[-1] - rest[0])
    # A price may well be 999, so a positive code must lie further out than a negative one.
    known = np.isin(codes, MISSING_CODES)
    negative = np.where(known, (beyond > 1) | (rest[0] >= 0), (beyond > 1) & (len(rest) >= 10))
    return codes[np.where(codes < 0, negative, beyond > 5)]


def without(cells: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.where(np.isin(cells, codes), np.nan, cells) if len(codes) else cells


@dataclass(frozen=True)
class Fence:
    """How far a column's ordinary values reach, and which far ones form groups."""

    centre: float
    unit: float
    reach: float = np.inf
    groups: tuple[tuple[float, float], ...] = ()
    unusual: float = np.inf
    """A nearer limit. A cell past it bears out a far one in the same row."""

    @classmethod
    def around(cls, values: np.ndarray) -> Self:
        """Put the fence in the first wide gap of the tail. A long tail needs a wider one."""
        gaps = np.isnan(values)
        values = values[~gaps] if gaps.any() else values
        sample = np.sort(values)[:: len(values) // SAMPLE_CELLS + 1]
        centre = _middle(sample)
        offsets = np.sort(np.abs(sample[sample != centre] - centre))
        if len(offsets) < min(max(len(sample) / 2, 5), 20):  # too few to say what is typical
            return cls(centre, 1.0)
        unit = _middle(offsets)
        groups: tuple[tuple[float, float], ...] = ()
        reach = _jump(max(centre - values.min(), values.max() - centre) / unit)
        if reach > NEAREST_FENCE**2:
            distances = np.abs(values - centre) / unit
            outer = distances > NEAREST_FENCE
            tail = np.append(distances[~outer].max(), np.sort(distances[outer]))
            tail = tail[-1 - max(int(FAR_SHARE * len(values)), 1) :]
            reach = _jump(tail[np.argmax(np.append(tail[1:], np.inf) > _jump(tail))])
            groups = _groups(np.sort(values[distances > reach]), centre, unit)
        unusual = UNUSUAL * offsets[int((1 - FAR_SHARE) * (len(offsets) - 1))] / unit
        return cls(centre, unit, float(reach), groups, float(min(unusual, reach)))

    def beyond(self, values: np.ndarray, distance: float) -> np.ndarray:
        width = distance * self.unit
        return (values < self.centre - width) | (values > self.centre + width)

    def is_far(self, values: np.ndarray) -> np.ndarray:
        return self.beyond(values, self.reach)

    def in_group(self, values: np.ndarray) -> np.ndarray:
        found = np.zeros(len(values), bool)
        for low, high in self.groups:
            found |= (low <= values) & (values <= high)
        return found

    def drawn_in(self, far: np.ndarray) -> np.ndarray:
        """Bring far values nearer, in order, and still beyond the fence."""
        offsets = far - self.centre
        return self.centre + offsets * np.sqrt(self.reach * self.unit / np.abs(offsets))


def without_outliers(values: np.ndarray) -> np.ndarray:
    """Return a column with the median in place of its codes and far cells."""
    coded = np.isin(values, missing_codes(values))
    fence = Fence.around(values[~coded])
    return np.where(coded | fence.is_far(values), fence.centre, values)


def _middle(ranked: np.ndarray) -> float:
    return float(ranked[(len(ranked) - 1) // 2] + ranked[len(ranked) // 2]) / 2


def _jump(distance: np.ndarray) -> np.ndarray:
    """Return how far out a cell must be to be far, if the one before it is at `distance`."""
    return np.maximum(distance * distance.clip(LEAST_JUMP, MOST_JUMP), NEAREST_FENCE)


def _in_another_unit(run: np.ndarray, centre: float, unit: float) -> bool:
    """Spot grams among kilograms, or lost decimal points: place and spread grow by one factor."""
    if (ratio := _middle(run) / centre if centre else 0) < 50:
        return False
    factor = 10 ** np.round(np.log10(ratio))
    return bool(abs(_middle(run) / factor - centre) < UNUSUAL * unit < 10 * np.ptp(run) / factor)


def _groups(far: np.ndarray, centre: float, unit: float) -> tuple[tuple[float, float], ...]:
    """Find runs of close values. One value over and over is a code, not a measurement."""
    offsets = far - centre
    steps = offsets[1:] / offsets[:-1]
    runs = np.split(far, 1 + np.flatnonzero((steps > GROUP_STEP) | (steps < 1 / GROUP_STEP)))
    real = [run for run in runs if len(run) >= SMALLEST_GROUP and run[0] < run[-1]]
    real = [run for run in real if not _in_another_unit(run, centre, unit)]
    # The margin admits the same group's rows in a later file.
    margins = [np.abs(run - centre).min() * (1 - 1 / GROUP_STEP) for run in real]
    return tuple((run[0] - by, run[-1] + by) for run, by in zip(real, margins, strict=True))
