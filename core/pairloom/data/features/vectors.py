"""Vectors as features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.dataset import Dataset
from pairloom.data.features.extremes import without_outliers
from pairloom.data.features.fitted import Fitted, sample_rows, scaling_report, share_a_scale
from pairloom.data.features.numbers import Numbers, fit_numbers
from pairloom.data.schema import Schema
from pairloom.data.wording import counted
from pairloom.errors import InputError
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix

NARROW = 100
"""An array of fewer dimensions may be a table of measurements."""


@dataclass(frozen=True)
class Vectors:
    width: int
    fill: np.ndarray | float = 0.0
    moments: tuple[np.ndarray, np.ndarray] | None = None
    idf: np.ndarray | None = None
    as_columns: Numbers | None = None

    def encode(self, dataset: Dataset) -> Matrix:
        vectors = dataset.vectors
        if vectors is None or vectors.shape[1] != self.width:
            found = "none" if vectors is None else f"{vectors.shape[1]:,}"
            raise InputError(
                f"{dataset.name} needs vectors of {self.width:,} numbers, but has {found}."
            )
        if self.as_columns:
            return self.as_columns.encode(_as_table(dataset, vectors))
        if isinstance(vectors, np.ndarray) and vectors.dtype == np.uint8 and self.moments is None:
            return vectors  # pixels: a float copy would be four times the size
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
    names = _names(width)
    if not isinstance(vectors, np.ndarray):
        values = vectors.data[:1_000_000]
        counts = width > 1000 and (values >= 0).all() and (values == np.round(values)).all()
        encoder = Vectors(width)
        if counts and schema.scaling == "auto":
            encoder = Vectors(width, idf=scaling.inverse_document_frequency(vectors))
            report = [f"Weighted the {width:,} sparse counts by how rare each is (TF-IDF)."]
        return Fitted(encoder.encode(dataset), names, report, encoder)
    sample = vectors[sample_rows(vectors)].astype(np.float64)
    fill = pd.DataFrame(sample).median().fillna(0).to_numpy(np.float32)
    sample = np.where(np.isnan(sample), fill, sample)
    narrow = width < NARROW and not dataset.image_shape
    far = False
    if narrow and vectors.dtype != np.uint8:
        ends = np.array([np.fmin.reduce(vectors), np.fmax.reduce(vectors)], np.float64)
        ends = np.where(np.isfinite(ends), ends, fill)
        # An end that the sample has already would count twice, as if it had company.
        ends = np.where((ends[:, None] == sample).any(axis=1), fill, ends)
        cells = np.vstack([sample, ends])
        ordinary = np.column_stack([without_outliers(column) for column in cells.T])
        far, sample = bool((ordinary != cells).any()), ordinary[: len(sample)]
    deviations = sample.std(axis=0)
    deviations = deviations[deviations > 0]
    uneven = len(deviations) and deviations.max() > 10 * np.quantile(deviations, 0.25)
    mixed_units = uneven and narrow and not share_a_scale(sample)
    each = schema.scaling == "each" or (schema.scaling == "auto" and mixed_units)
    if far:
        choices = Schema(scaling="each" if each else "together")
        fitted = fit_numbers(_as_table(dataset, vectors), choices, names, lambda share: None)
        assert isinstance(fitted.encoder, Numbers)
        return fitted._replace(encoder=Vectors(width, as_columns=fitted.encoder))
    encoder = Vectors(width, fill)
    matrix = encoder.encode(dataset)
    if each:
        encoder = Vectors(width, fill, scaling.column_moments(matrix))
        matrix, report = encoder.encode(dataset), [scaling_report(width, together=False)]
    if vectors.dtype.kind == "f" and (gaps := int(np.isnan(vectors).sum())):
        report.append(f"Filled {counted(gaps, 'gap')} in the vectors with the median.")
    return Fitted(matrix, names, report, encoder)


def _names(width: int) -> list[str]:
    return [f"dimension {index + 1}" for index in range(width)]


def _as_table(dataset: Dataset, vectors: Matrix) -> Dataset:
    cells = sparse.csr_array(vectors).toarray() if sparse.issparse(vectors) else vectors
    return Dataset(dataset.name, pd.DataFrame(cells, columns=_names(cells.shape[1]), dtype=float))
