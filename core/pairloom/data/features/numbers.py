"""Number columns as features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pairloom.data.cells import column_numbers, is_missing, parse_numbers, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.features.blocks import (
    SAMPLE_ROWS,
    Fitted,
    left_out,
    scaling_report,
    share_a_scale,
)
from pairloom.data.schema import Schema
from pairloom.data.wording import counted, listed
from pairloom.numeric.blocks import Matrix


@dataclass(frozen=True)
class NumberColumn:
    name: str
    log_unit: float | None
    fill: float
    mean: float
    deviation: float

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return (np.where(np.isnan(values), self.fill, values) - self.mean) / self.deviation


@dataclass(frozen=True)
class Numbers:
    columns: list[NumberColumn]
    spread: np.ndarray

    def encode(self, dataset: Dataset) -> Matrix:
        matrix = np.empty((dataset.n_rows, len(self.columns)), np.float32)
        for index, column in enumerate(self.columns):
            values = _logged(column_numbers(dataset, column.name), column.log_unit)
            matrix[:, index] = column.scaled(values)
        matrix *= self.spread
        return matrix


def fit_numbers(
    dataset: Dataset, schema: Schema, names: list[str], step: Callable[[float], None]
) -> Fitted:
    """Fill gaps with the median, and put the columns on one scale unless they already share one."""
    by_column = np.empty((len(names), dataset.n_rows), np.float32)
    columns: list[NumberColumn] = []
    gaps, report = {}, []
    for index, name in enumerate(names):
        step(index / len(names))
        values = column_numbers(dataset, name)
        unread = np.isnan(values)
        report += _unread_cells(dataset.table[name][unread]) if unread.any() else []
        if unread.all() or np.nanmin(values) == np.nanmax(values):
            continue
        unit = (
            float(np.nanquantile(np.abs(values[values != 0]), 0.01))
            if name in schema.logged
            else None
        )
        values, fill = _logged(values, unit), None
        if unread.any():
            gaps[name] = int(unread.sum())
            values[unread] = fill = np.nanmedian(values)
        fill = np.median(values[:: len(values) // 20_000 + 1]) if fill is None else fill
        peak = np.abs(values).max()  # squares of p-values would underflow
        shrunk = values / peak
        column = NumberColumn(name, unit, float(fill), shrunk.mean() * peak, shrunk.std() * peak)
        by_column[len(columns)] = column.scaled(values)
        columns.append(column)
    matrix, kept = np.ascontiguousarray(by_column[: len(columns)].T), [c.name for c in columns]
    spread = np.ones(len(columns), np.float32)
    if columns:
        together = schema.scaling == "together"
        if schema.scaling == "auto" and len(columns) >= 16:
            together = not schema.logged and share_a_scale(_sample(dataset, kept).to_numpy(), kept)
        if together:
            deviations = np.array([column.deviation for column in columns])
            deviations /= deviations.max()
            spread = (deviations / np.sqrt(np.mean(deviations**2))).astype(np.float32)
            matrix *= spread
        report.insert(0, scaling_report(len(columns), together))
    if gaps:
        report.append(
            f"Filled {counted(sum(gaps.values()), 'gap')} with the column's median, "
            f"in {listed(gaps)}."
        )
    if logged := [name for name in kept if name in schema.logged]:
        report.append(f"Used a log scale for {listed(logged)}.")
    return Fitted(matrix, kept, report + left_out(names, kept), Numbers(columns, spread))


def skewed_columns(dataset: Dataset, names: list[str]) -> list[str]:
    """Return the columns with a long tail of large values, which a log scale would even out."""
    sample = _sample(dataset, names)
    lopsided = (sample.skew() > 2) & (sample.min() >= 0) & (sample.nunique() > 10)
    return sample.columns[lopsided].tolist()


def _sample(dataset: Dataset, names: list[str]) -> pd.DataFrame:
    rows = dataset.table.iloc[:: dataset.n_rows // SAMPLE_ROWS + 1]
    return pd.DataFrame(
        {name: parse_numbers(rows[name], name in dataset.decimal_comma) for name in names}
    )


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
