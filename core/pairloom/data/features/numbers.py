"""Number columns as features."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from pairloom.data.cells import column_numbers, hardly_varies, is_missing, sampled_numbers, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.features.extremes import Fence, missing_codes, without, without_outliers
from pairloom.data.features.fitted import (
    SAMPLE_ROWS,
    Fitted,
    left_out,
    sample_rows,
    scaling_report,
    share_a_scale,
)
from pairloom.data.schema import Schema
from pairloom.data.wording import counted, listed, quoted
from pairloom.numeric.blocks import Matrix

LISTED_COLUMNS, LISTED_CELLS = 5, 3
FARTHEST = 1000.0
"""In standard deviations. Further out, a row would cost the others their float32 precision."""


@dataclass(frozen=True)
class NumberColumn:
    name: str
    missing_codes: np.ndarray
    log_unit: float | None
    fence: Fence
    mean: float
    deviation: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return _logged(without(cells, self.missing_codes), self.log_unit)

    def scaled(self, values: np.ndarray | float) -> np.ndarray:
        return np.subtract(values, self.mean) / self.deviation


class Encoding:
    """Columns on their way into the matrix. Whether a far cell is wild depends on its whole row."""

    def __init__(self, n_rows: int, n_columns: int) -> None:
        self.by_column = np.empty((n_columns, n_rows), np.float32)
        self.columns: list[NumberColumn] = []
        self.far: list[np.ndarray] = []
        self._lone: list[np.ndarray] = []
        self._unusual_cells = np.zeros(n_rows, np.int32)

    def add(self, column: NumberColumn, values: np.ndarray) -> None:
        fence = column.fence
        unusual = np.flatnonzero(fence.beyond(values, fence.unusual))
        far = unusual[fence.is_far(values[unusual])]
        scaled = column.scaled(_filled(values, fence.centre))
        scaled[far] = column.scaled(fence.drawn_in(values[far])).clip(-FARTHEST, FARTHEST)
        self.by_column[len(self.columns)] = scaled
        self.columns.append(column)
        self.far.append(far)
        self._lone.append(far[~fence.in_group(values[far])])
        self._unusual_cells[unusual] += 1

    def wild(self, index: int) -> np.ndarray:
        """Return a column's far rows that neither their other cells nor other rows bear out."""
        return self._lone[index][self._unusual_cells[self._lone[index]] == 1]

    def matrix(self) -> np.ndarray:
        for index, column in enumerate(self.columns):
            self.by_column[index, self.wild(index)] = column.scaled(column.fence.centre)
        return np.ascontiguousarray(self.by_column[: len(self.columns)].T)


@dataclass(frozen=True)
class Numbers:
    columns: list[NumberColumn]
    spread: np.ndarray

    def encode(self, dataset: Dataset) -> Matrix:
        encoding = Encoding(dataset.n_rows, len(self.columns))
        for column in self.columns:
            encoding.add(column, column.values(column_numbers(dataset, column.name)))
        matrix = encoding.matrix()
        matrix *= self.spread
        return matrix


def fit_numbers(
    dataset: Dataset, schema: Schema, names: list[str], step: Callable[[float], None]
) -> Fitted:
    """Fill gaps with the median, and put the columns on one scale unless they already share one."""
    encoding = Encoding(dataset.n_rows, len(names))
    gaps, coded, report = {}, {}, []
    for index, name in enumerate(names):
        step(index / len(names))
        cells = column_numbers(dataset, name)
        unread = np.isnan(cells)
        report += _unread_cells(dataset.table[name][unread]) if unread.any() else []
        if hardly_varies(cells[~unread] if unread.any() else cells):
            continue
        column = _fit_column(name, cells, name in schema.logged)
        encoding.add(column, column.values(cells))
        if unread.any():
            gaps[name] = int(unread.sum())
        if len(column.missing_codes):
            coded[name] = np.flatnonzero(np.isin(cells, column.missing_codes))
    matrix, columns = encoding.matrix(), encoding.columns
    kept = [column.name for column in columns]
    spread = np.ones(len(columns), np.float32)
    if columns:
        together = schema.scaling == "together"
        if schema.scaling == "auto" and len(columns) >= 16:
            sample = _sample(dataset, kept, sample_rows(matrix)).to_numpy()
            together = not schema.logged and share_a_scale(sample, kept)
        if together:
            deviations = np.array([column.deviation for column in columns])
            deviations /= deviations.max()
            spread = (deviations / np.sqrt(np.mean(deviations**2))).astype(np.float32)
            matrix *= spread
        report.insert(0, scaling_report(len(columns), together))
    report += _far_cells(dataset, encoding, coded)
    if gaps:
        report.append(
            f"Filled {counted(sum(gaps.values()), 'gap')} with the column's median, "
            f"in {listed(gaps)}."
        )
    if logged := [name for name in kept if name in schema.logged]:
        report.append(f"Used a log scale for {listed(logged)}.")
    return Fitted(matrix, kept, report + left_out(names, kept), Numbers(columns, spread))


def _fit_column(name: str, cells: np.ndarray, logged: bool) -> NumberColumn:
    """Take the scale from the ordinary cells, so that no far one can flatten the rest."""
    codes = missing_codes(cells)
    values = without(cells, codes)
    unit = float(np.nanquantile(np.abs(values[values != 0]), 0.01)) if logged else None
    values = _logged(values, unit)
    fence = Fence.around(values)
    ordinary, far = _filled(values, fence.centre), fence.is_far(values)
    ordinary = ordinary[~far] if far.any() else ordinary
    peak = np.abs(ordinary).max()  # squares of p-values would underflow
    shrunk = ordinary / peak
    return NumberColumn(name, codes, unit, fence, shrunk.mean() * peak, shrunk.std() * peak)


def _far_cells(dataset: Dataset, encoding: Encoding, coded: dict[str, np.ndarray]) -> list[str]:
    """Point out the wild cells by row and value, and the far ones that were believed."""
    wild, believed = {}, {}
    for index, (column, far) in enumerate(zip(encoding.columns, encoding.far, strict=True)):
        slips = encoding.wild(index)
        if len(slips) or column.name in coded:
            wild[column.name] = np.union1d(slips, coded.get(column.name, slips))
        if len(far) > len(slips):
            believed[column.name] = np.setdiff1d(far, slips)
    report = []
    for name, rows in islice(wild.items(), LISTED_COLUMNS):
        cells = dataset.table[name]
        examples = [f"{quoted(cells.iloc[row])} in row {row + 1:,}" for row in rows[:LISTED_CELLS]]
        report.append(
            f"Took {counted(len(rows), 'wild value')} of {quoted(name)}, far from all the rest, as "
            f"missing: {', '.join(examples)}{' and more' * (len(rows) > LISTED_CELLS)}."
        )
    if others := list(wild)[LISTED_COLUMNS:]:
        report.append(f"Did the same for wild values of {listed(others)}.")
    if believed:
        rows = np.unique(np.concatenate(list(believed.values())))
        report.append(
            f"Kept {counted(len(rows), 'row')} far from the rest in {listed(believed)} (the first "
            f"is row {rows[0] + 1:,}), and took the scale from the other rows."
        )
    return report


def skewed_columns(dataset: Dataset, names: list[str]) -> list[str]:
    """Return the columns with a long tail of large values, which a log scale would even out."""
    rows = np.arange(0, dataset.n_rows, dataset.n_rows // SAMPLE_ROWS + 1)
    sample = _sample(dataset, names, rows).dropna(axis=1, how="all")
    sample = pd.DataFrame(
        {name: without_outliers(cells.to_numpy()) for name, cells in sample.items()}
    )
    lopsided = (sample.skew() > 2) & (sample.min() >= 0) & (sample.nunique() > 10)
    return sample.columns[lopsided].tolist()


def _sample(dataset: Dataset, names: list[str], rows: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(sampled_numbers(dataset, names, rows), columns=names)


def _filled(values: np.ndarray, fill: float) -> np.ndarray:
    gaps = np.isnan(values)
    return np.where(gaps, fill, values) if gaps.any() else values


def _logged(values: np.ndarray, unit: float | None) -> np.ndarray:
    """A logarithm that is linear near zero, so that zeros and negatives need no special care."""
    return values if unit is None else np.arcsinh(values / unit)


def _unread_cells(cells: pd.Series) -> list[str]:
    unread = cells[~is_missing(trimmed(cells))]
    if unread.empty:
        return []
    return [
        f"Could not read {counted(len(unread), 'cell')} of {listed([cells.name])} as a number "
        f"({listed(unread.unique(), 3)}); they count as gaps."
    ]
