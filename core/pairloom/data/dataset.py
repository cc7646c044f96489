"""The rows a project is about."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pairloom.data.original import Original
from pairloom.numeric.blocks import Matrix


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, with the vectors and thumbnails that came with it.

    Cells are text as typed, with "" for a blank. Only a format that stores numbers as numbers,
    such as Parquet, gives numeric columns. `column_text` and `column_numbers` hide the difference.
    """

    name: str
    table: pd.DataFrame
    vectors: Matrix | None = None
    images: Mapping[str, bytes] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    image_shape: tuple[int, ...] | None = None
    """(height, width) or (height, width, 3) when each vector holds the pixels of a picture."""
    decimal_comma: tuple[str, ...] = ()
    """The columns in which 1,234 is a little over one, and 1.234 over a thousand."""
    categorical: tuple[str, ...] = ()
    """The columns that the file itself declares to be categories."""
    departed: pd.Series = field(
        default_factory=lambda: pd.Series([], pd.Index([], "uint64"), "str")
    )
    """The ids of rows that only earlier versions of the data had, by their fingerprints."""
    meanings: dict[str, np.ndarray] = field(default_factory=dict)
    """The sentence model's last output, by a hash of the texts. Slow to make, so it is stored."""
    original: Original = field(default_factory=Original)

    @property
    def n_rows(self) -> int:
        return len(self.table)
