"""The rows a project is about."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pairloom.data.embeddings import Embeddings
from pairloom.data.original import Original
from pairloom.data.wide import arrow_columns, is_wide, plain_columns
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
    meanings: dict[str, Embeddings] = field(default_factory=dict)
    """The models' last output, for "text" and for "pictures"."""
    original: Original = field(default_factory=Original)
    genes: tuple[str, ...] = ()
    """The name of each of the vectors' dimensions, if they are genes or the like."""

    @property
    def n_rows(self) -> int:
        return len(self.table)

    @cached_property
    def parsed(self) -> dict[str, np.ndarray]:
        """The plain numbers of a wide table, read all at once. `column_numbers` goes by them."""
        if not is_wide(*self.table.shape):
            return {}
        names, commas = self.table.columns.tolist(), set(self.decimal_comma)
        found = plain_columns(list(arrow_columns(self.table).values()))
        return {names[at]: cells for at, cells in sorted(found.items()) if names[at] not in commas}

    def take(self, rows: np.ndarray) -> Self:
        """Return some rows as data of their own. The file that they came from is not kept."""
        was, annotated = self.original, self.original.annotated
        if annotated:
            values = None if annotated.values is None else annotated.values[rows]
            annotated = replace(annotated, values=values, rest=b"")
        cells = {name: column.take(rows) for name, column in was.cells.items()}
        return replace(
            self,
            table=self.table.take(rows).reset_index(drop=True),
            vectors=None if self.vectors is None else self.vectors[rows],
            departed=self.departed.iloc[:0],
            meanings=dict(self.meanings),
            original=replace(was, cells=cells, sheet=None, annotated=annotated),
        )
