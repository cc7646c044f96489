"""The rows for which a kind of feature has nothing to go on."""

import numpy as np
import pandas as pd

from pairloom.data.cells import column_codes, column_text, parse_numbers
from pairloom.data.dataset import Dataset
from pairloom.data.features.categories import Categories
from pairloom.data.features.fitted import Encoder
from pairloom.data.features.genes import Genes
from pairloom.data.features.numbers import Numbers
from pairloom.data.features.objects import Objects
from pairloom.data.features.pictures import Pictures
from pairloom.data.features.sentences import Sentences
from pairloom.data.features.vectors import Vectors
from pairloom.data.features.words import Words, joined_text
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix


def blank_among(rows: np.ndarray, dataset: Dataset, encoder: Encoder, matrix: Matrix) -> np.ndarray:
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
