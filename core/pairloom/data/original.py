"""What a file held beyond its table of cells, kept so that exports can give it back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from pairloom.numeric.blocks import Matrix


@dataclass(frozen=True, eq=False)
class Sheet:
    """A workbook as it was saved, and where in it the table lies. Rows count from 0."""

    workbook: bytes
    name: str
    header_row: int | None
    rows: np.ndarray
    columns: tuple[str, ...]
    """The table's columns that came from this sheet."""


@dataclass(frozen=True)
class Numbering:
    """The first index and the number of features of a libsvm file, which states neither."""

    base: int
    width: int


@dataclass(frozen=True, eq=False)
class Annotated:
    """What an AnnData or a 10x folder held besides the matrix that cells are compared by."""

    columns: tuple[str, ...]
    """The table's columns that came from it, the cells' names first."""
    map_columns: tuple[str, ...]
    """Those that hold its own map."""
    places: Mapping[str, str]
    """Where in the file each matrix that cells can be compared by lies, by its short name."""
    compared: str
    """The short name of the vectors."""
    shown: str = ""
    """The short name of `values`."""
    values: Matrix | None = None
    """All the genes, if the vectors are an embedding, only some of the genes, or scaled."""
    genes: tuple[str, ...] = ()
    rest: bytes | memoryview = b""
    """The compressed .h5ad file without those two matrices; empty once the rows differ from its."""


@dataclass(frozen=True, eq=False)
class Original:
    units: Mapping[str, str] = field(default_factory=dict)
    """The row of units, by column."""
    types: pa.Schema | None = None
    """The types of the columns, if the format has them."""
    cells: Mapping[str, pa.ChunkedArray] = field(default_factory=dict)
    """The columns that cannot be made again from the table or the vectors."""
    vector_column: str | None = None
    vector_position: int = 0
    sheet: Sheet | None = None
    numbering: Numbering | None = None
    annotated: Annotated | None = None

    @property
    def vector_source(self) -> str | None:
        """What the `vectors` option calls the vectors, so that a next file is read alike."""
        return self.annotated.compared if self.annotated else self.vector_column
