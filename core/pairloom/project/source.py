"""One version of a project's data: its rows, their ids and the roles of their columns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from pairloom.data import (
    FEATURE_ROLES,
    Dataset,
    Features,
    Schema,
    assign_ids,
    build_features,
    column_codes,
    own_coordinates,
)
from pairloom.data.cells import is_missing, trimmed
from pairloom.data.expression import Expression, expression_of
from pairloom.encode.code_features import coded
from pairloom.numeric.progress import Progress
from pairloom.numeric.sampling import thinned

if TYPE_CHECKING:
    from pairloom.project.versions import Versions

MAX_TRUE_CLASSES = 1000
LEGIBILITY_COLUMNS = 30


@dataclass(eq=False)
class Source:
    dataset: Dataset
    schema: Schema
    ids: pd.Index
    serials: np.ndarray
    """A number for each row that it keeps in every version, whatever its id or its place."""
    key: str = ""
    """A hash of everything that the features depend on. Saving sets it, and the next two."""
    version: int = 1
    versions: "Versions | None" = field(default=None, repr=False)
    _features: Features | None = None

    @classmethod
    def new(cls, dataset: Dataset, schema: Schema) -> Self:
        ids = assign_ids(dataset, schema).astype(object)
        return cls(dataset, schema, ids, np.arange(len(ids)))

    def features(self, progress: Progress | None = None) -> Features:
        if self._features is None:
            built = build_features(self.dataset, self.schema, progress)
            self._features = coded(built, self.schema.codes, progress)
        return self._features

    def check(self, progress: Progress | None = None) -> None:
        """Raise an InputError if the data is unusable, before anything is written."""
        own_coordinates(self.dataset, self.schema)
        self.features(progress)

    def lend_embeddings(self, dataset: Dataset) -> None:
        """Spare other data the models' work on the texts and pictures that it shares with this."""
        dataset.meanings.update(self.dataset.meanings | dataset.meanings)

    def legible(self, rows: np.ndarray) -> np.ndarray:
        """Tell which rows have at least half of the values that rows are compared by."""
        columns = self.schema.columns(*FEATURE_ROLES)[:LEGIBILITY_COLUMNS]
        if not (columns and len(rows)) or self.dataset.vectors is not None:
            return np.ones(len(rows), bool)
        cells = np.concatenate(
            [self.dataset.table[name].array[rows].astype(object) for name in columns]
        )
        gaps = np.asarray(is_missing(trimmed(pd.Series(cells, dtype="str"))))
        return gaps.reshape(len(columns), -1).mean(axis=0) <= 0.5

    @cached_property
    def mostly_legible(self) -> bool:
        return bool(self.legible(thinned(np.arange(len(self.ids)), 200)).mean() > 0.5)

    def is_legible(self, row: int) -> bool:
        return bool(self.legible(np.array([row]))[0])

    @cached_property
    def expression(self) -> Expression | None:
        """Every gene of every row, if the data is of genes or other counts."""
        return expression_of(self.dataset, self.schema)

    @cached_property
    def truth(self) -> np.ndarray | None:
        """The label column as codes, -1 where it is empty."""
        if not self.schema.label_column:
            return None
        codes, names = column_codes(self.dataset, self.schema.label_column)
        return codes if 1 < len(names) <= MAX_TRUE_CLASSES else None
