"""The rows that have nothing to compare, and how they are kept out of the way of the others."""

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import column_codes, column_text, parse_numbers
from pairloom.data.dataset import Dataset
from pairloom.data.features.categories import Categories
from pairloom.data.features.fitted import SAMPLE_ROWS, Encoder, content_order
from pairloom.data.features.genes import Genes
from pairloom.data.features.mixing import Weighted
from pairloom.data.features.numbers import Numbers
from pairloom.data.features.objects import Objects
from pairloom.data.features.pictures import Pictures
from pairloom.data.features.sentences import Sentences
from pairloom.data.features.vectors import Vectors
from pairloom.data.features.words import Words, joined_text
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix


def _blank_among(
    rows: np.ndarray, dataset: Dataset, encoder: Encoder, matrix: Matrix
) -> np.ndarray:
    """Return those of `rows` in which `encoder`, whose output is `matrix`, found only gaps."""
    match encoder:
        case Numbers(columns=numbers):
            for column in numbers:
                cells = dataset.table[column.name].iloc[rows]
                values = column.values(parse_numbers(cells, column.name in dataset.decimal_comma))
                if not len(rows := rows[np.isnan(values)]):
                    break
        case Categories(levels=levels):
            for name in levels:
                if not len(rows := rows[column_codes(dataset, name)[0][rows] < 0]):
                    break
        case Words():  # words that no other text has are no use either
            rows = rows[scaling.squared_lengths(matrix)[rows] == 0]
        case Sentences(columns=names):
            rows = rows[(joined_text(dataset, names) == "").to_numpy()[rows]]
        case Pictures(column=name) | Objects(column=name):
            pictured = column_text(dataset, name).isin(list(dataset.images))
            rows = rows[~pictured.to_numpy()[rows]]
        case Genes():
            rows = encoder.blank_among(rows, dataset)
        case Vectors() if isinstance(vectors := dataset.vectors, np.ndarray):
            rows = rows[pd.isna(vectors[rows, 0])]
            rows = rows[pd.isna(vectors[rows]).all(axis=1)]
        case Vectors(idf=idf) if idf is not None:  # a document without words
            rows = rows[scaling.squared_lengths(matrix)[rows] == 0]
        case _:
            rows = rows[:0]
    return rows


def blank_rows(dataset: Dataset, encoders: list[Encoder], matrices: list[Matrix]) -> np.ndarray:
    rows = np.arange(dataset.n_rows)
    for encoder, matrix in zip(encoders, matrices, strict=True):
        inner = encoder.inner if isinstance(encoder, Weighted) else encoder
        rows = _blank_among(rows, dataset, inner, matrix) if len(rows) else rows
    blank = np.zeros(dataset.n_rows, bool)
    blank[rows] = True
    return blank


def usual_distance(matrix: Matrix, blank: np.ndarray) -> float:
    """Return the root mean square distance between two rows that are not blank."""
    rows = content_order(matrix)
    rows = rows[~blank[rows]]
    sample = matrix[rows[:: len(rows) // SAMPLE_ROWS + 1]].astype(np.float64)
    variance = scaling.squared_lengths(sample).mean() - np.square(sample.mean(axis=0)).sum()
    return float(np.sqrt(2 * variance)) if variance > 0 else 1.0


def with_blanks_apart(matrix: Matrix, blank: np.ndarray, height: float) -> Matrix:
    """Blank rows would lie amid the others, and be everyone's neighbour. Move them off."""
    if not height:
        return matrix
    lift = (blank * np.float32(height))[:, None]
    if sparse.issparse(matrix):
        return sparse.hstack([matrix, sparse.csr_matrix(lift)], format="csr")
    return np.hstack([matrix, lift])
