"""Numbers, categories and vectors as features. Fitting a block also encodes the rows it saw."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import column_codes, column_numbers, is_missing, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.schema import Schema
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix

MAX_CATEGORIES = 50
MISMATCH = np.float32(0.5)
"""Height of a category's indicator. Taller ones cut the data into an island per combination."""
SAMPLE_ROWS = 2000


class Fitted(NamedTuple):
    """One kind of feature: the rows as encoded, and how to encode others the same way."""

    matrix: Matrix
    names: list[str]
    report: list[str]
    encoder: "Encoder"


class Encoder(Protocol):
    def encode(self, dataset: Dataset) -> Matrix: ...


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
        report += _unread_cells(dataset.table[name][unread])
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
        column = NumberColumn(name, unit, float(fill), values.mean(), values.std())
        by_column[len(columns)] = column.scaled(values)
        columns.append(column)
    matrix, kept = np.ascontiguousarray(by_column[: len(columns)].T), [c.name for c in columns]
    spread = np.ones(len(columns), np.float32)
    if columns:
        together = schema.scaling == "together"
        if schema.scaling == "auto" and len(columns) >= 16:
            rows = dataset.table[kept].iloc[:: dataset.n_rows // SAMPLE_ROWS + 1]
            sample = Dataset("", rows, decimal_comma=dataset.decimal_comma)
            values = np.column_stack([column_numbers(sample, name) for name in kept])
            together = not schema.logged and share_a_scale(values, kept)
        if together:
            deviations = np.array([column.deviation for column in columns])
            spread = (deviations / np.sqrt(np.mean(deviations**2))).astype(np.float32)
            matrix *= spread
        report.insert(0, _scaling_report(len(columns), together))
    if gaps:
        report.append(
            f"Filled {counted(sum(gaps.values()), 'gap')} with the column's median, "
            f"in {listed(gaps)}."
        )
    if logged := [name for name in kept if name in schema.logged]:
        report.append(f"Used a log scale for {listed(logged)}.")
    return Fitted(matrix, kept, report + _left_out(names, kept), Numbers(columns, spread))


def share_a_scale(values: np.ndarray, names: list[str] | None = None) -> bool:
    """Tell whether columns look like the pixels of a picture or the axes of an embedding."""
    if np.isnan(values).any():
        return False
    low, high = values.min(axis=0), values.max(axis=0)
    one_range = np.mean(low == low.min()) > 0.5 and np.mean(high >= high.max() * 0.95) > 0.5
    lengths = np.linalg.norm(values, axis=1)
    numbered = len({re.sub(r"\d+", "", name) for name in names or [""]}) == 1
    centred = np.mean((low < 0) & (high > 0)) > 0.9
    return bool(one_range or lengths.std() < 1e-3 * lengths.mean() or (numbered and centred))


def _scaling_report(count: int, together: bool) -> str:
    if together:
        return f"Kept {counted(count, 'number column')} on the scale they share, as for pixels."
    return f"Put {counted(count, 'number column')} on one scale, so that units do not matter."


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


def _left_out(names: list[str], kept: list[str]) -> list[str]:
    dropped = sorted(set(names) - set(kept), key=names.index)
    return [f"Left out {listed(dropped)}: nothing there tells rows apart."] if dropped else []


@dataclass(frozen=True)
class Categories:
    levels: dict[str, list[str]]
    shares: dict[str, np.ndarray]

    def encode(self, dataset: Dataset) -> Matrix:
        parts = [np.empty((dataset.n_rows, 0), np.float32)]
        for column, levels in self.levels.items():
            codes, names = column_codes(dataset, column)
            exact = {level: index for index, level in enumerate(levels)}
            known = {
                level.lower(): index for level, index in exact.items() if len(level) > 2
            } | exact
            places = [known.get(name, known.get(name.lower(), len(levels))) for name in names]
            # A rare or new value is none of the levels; a gap is a little of each.
            rows = np.vstack([np.eye(len(levels) + 1, len(levels))[places], self.shares[column]])
            parts.append((rows.astype(np.float32) * MISMATCH)[codes])
        return np.hstack(parts)


def fit_categories(dataset: Dataset, names: list[str]) -> Fitted:
    """Give each common value of each column an indicator."""
    levels, shares, gaps, crowded = {}, {}, {}, []
    for name in names:
        codes, values = column_codes(dataset, name)
        counts = np.bincount(codes[codes >= 0], minlength=len(values))
        if len(values) == 1 and (codes < 0).any():  # a tick or nothing
            levels[name], shares[name] = values, np.zeros(1)
        if len(values) < 2:
            continue
        common = np.sort(np.argsort(-counts, kind="stable")[:MAX_CATEGORIES])
        levels[name], shares[name] = [values[i] for i in common], counts[common] / counts.sum()
        if (codes < 0).any():
            gaps[name] = int((codes < 0).sum())
        if len(values) > MAX_CATEGORIES:
            crowded.append(name)
    report = (
        [f"Compared {counted(len(levels), 'category column')} as same or different."]
        if levels
        else []
    )
    if gaps:
        total = counted(sum(gaps.values()), "gap")
        report.append(f"Counted {total} as a blend of the column's categories, in {listed(gaps)}.")
    if crowded:
        report.append(f"Pooled all but the {MAX_CATEGORIES} commonest values of {listed(crowded)}.")
    encoder = Categories(levels, shares)
    features = [f"{name} = {level}" for name in levels for level in levels[name]]
    return Fitted(
        encoder.encode(dataset), features, report + _left_out(names, list(levels)), encoder
    )


@dataclass(frozen=True)
class Vectors:
    width: int
    fill: np.ndarray | None = None
    moments: tuple[np.ndarray, np.ndarray] | None = None
    idf: np.ndarray | None = None

    def encode(self, dataset: Dataset) -> Matrix:
        vectors = dataset.vectors
        if vectors is None or vectors.shape[1] != self.width:
            found = "none" if vectors is None else f"{vectors.shape[1]:,}"
            raise InputError(
                f"{dataset.name} needs vectors of {self.width:,} numbers, but has {found}."
            )
        vectors = vectors.astype(np.float32, copy=False)
        if isinstance(vectors, np.ndarray) and np.isnan(vectors.sum(dtype=np.float64)):
            vectors = np.where(np.isnan(vectors), self.fill, vectors)
        if self.moments is not None:
            vectors = scaling.standardise(vectors, *self.moments)
        return vectors if self.idf is None else sparse.csr_matrix(scaling.tfidf(vectors, self.idf))


def fit_vectors(dataset: Dataset, vectors: Matrix, schema: Schema) -> Fitted:
    """Use vectors as they are, unless they are word counts or measurements in mixed units."""
    width = vectors.shape[1]
    report = [f"Used the vectors ({counted(width, 'number')} a row) as they are."]
    names = [f"dimension {index + 1}" for index in range(width)]
    if not isinstance(vectors, np.ndarray):
        values = vectors.data[:1_000_000]
        counts = width > 1000 and (values >= 0).all() and (values == np.round(values)).all()
        encoder = Vectors(width)
        if counts and schema.scaling == "auto":
            encoder = Vectors(width, idf=scaling.inverse_document_frequency(vectors))
            report = [f"Weighted the {width:,} sparse counts by how rare each is (TF-IDF)."]
        return Fitted(encoder.encode(dataset), names, report, encoder)
    sample = vectors[:: len(vectors) // SAMPLE_ROWS + 1].astype(np.float64)
    fill = pd.DataFrame(sample).median().fillna(0).to_numpy(np.float32)
    sample = np.where(np.isnan(sample), fill, sample)
    encoder = Vectors(width, fill)
    matrix = encoder.encode(dataset)
    deviations = sample.std(axis=0)
    deviations = deviations[deviations > 0]
    uneven = len(deviations) and deviations.max() > 10 * np.quantile(deviations, 0.25)
    mixed_units = uneven and width < 100 and not dataset.image_shape and not share_a_scale(sample)
    if schema.scaling == "each" or (schema.scaling == "auto" and mixed_units):
        encoder = Vectors(width, fill, scaling.column_moments(matrix))
        matrix, report = encoder.encode(dataset), [_scaling_report(width, together=False)]
    if vectors.dtype.kind == "f" and (gaps := int(np.isnan(vectors).sum())):
        report.append(f"Filled {counted(gaps, 'gap')} in the vectors with the median.")
    return Fitted(matrix, names, report, encoder)
