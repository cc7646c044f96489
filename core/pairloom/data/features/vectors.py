"""Vectors as features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.dataset import Dataset
from pairloom.data.features.blocks import SAMPLE_ROWS, Fitted, scaling_report, share_a_scale
from pairloom.data.schema import Schema
from pairloom.data.wording import counted
from pairloom.errors import InputError
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix


@dataclass(frozen=True)
class Vectors:
    width: int
    fill: np.ndarray | float = 0.0
    moments: tuple[np.ndarray, np.ndarray] | None = None
    idf: np.ndarray | None = None

    def encode(self, dataset: Dataset) -> Matrix:
        vectors = dataset.vectors
        if vectors is None or vectors.shape[1] != self.width:
            found = "none" if vectors is None else f"{vectors.shape[1]:,}"
            raise InputError(
                f"{dataset.name} needs vectors of {self.width:,} numbers, but has {found}."
            )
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
        matrix, report = encoder.encode(dataset), [scaling_report(width, together=False)]
    if vectors.dtype.kind == "f" and (gaps := int(np.isnan(vectors).sum())):
        report.append(f"Filled {counted(gaps, 'gap')} in the vectors with the median.")
    return Fitted(matrix, names, report, encoder)
