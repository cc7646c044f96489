"""A project's rows, their ids and the roles of their columns, as kept in its file."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pairloom.data import (
    FEATURE_ROLES,
    Dataset,
    Features,
    Role,
    Schema,
    assign_ids,
    build_features,
    column_codes,
    own_coordinates,
    pack,
    unpack,
)
from pairloom.data.cells import is_missing, trimmed
from pairloom.numeric.progress import Progress
from pairloom.project.cache import content_key
from pairloom.project.pairs import rows_of
from pairloom.project.store import Store, StoredImages

IDS = "row_ids.json"
MAX_TRUE_CLASSES = 1000
LEGIBILITY_COLUMNS = 30


@dataclass(eq=False)
class Source:
    dataset: Dataset
    schema: Schema
    ids: pd.Index
    key: str = ""
    """A hash of everything that the features depend on; set by saving."""
    _features: Features | None = None

    @classmethod
    def new(cls, dataset: Dataset, schema: Schema, previous: "Source | None" = None) -> Self:
        """Give the rows ids, carrying over those of `previous` where there is no id column."""
        if previous and dataset is previous.dataset and not schema.id_column:
            return cls(dataset, schema, previous.ids)
        earlier = (previous.dataset, previous.ids) if previous else None
        return cls(dataset, schema, assign_ids(dataset, schema, earlier).astype(object))

    @classmethod
    def load(cls, store: Store) -> Self:
        with store.transaction():
            parts, schema, key = store.read_data(), store.get("schema"), store.get("data_key")
        ids = pd.Index(json.loads(parts.pop(IDS)), dtype=object)
        return cls(unpack(parts, StoredImages(store)), Schema.from_dict(schema), ids, key)

    def save(self, store: Store) -> None:
        parts = {**pack(self.dataset), IDS: json.dumps(self.ids.tolist()).encode()}
        schema = self.schema.to_dict()
        with store.transaction():
            store.write_data(parts, self.dataset.images)
            self.read_images_from(store)
            images = [content_key(*named) for named in self.dataset.images.items()]
            self.key = content_key(parts, schema, images)
            store.put(schema=schema, data_key=self.key, n_rows=self.dataset.n_rows)

    def read_images_from(self, store: Store) -> None:
        """Let go of the upload or the folder that the images came from."""
        self.dataset = replace(self.dataset, images=StoredImages(store))

    def features(self, progress: Progress | None = None) -> Features:
        if self._features is None:
            self._features = build_features(self.dataset, self.schema, progress)
        return self._features

    def check(self, progress: Progress | None = None) -> None:
        """Raise an InputError if the data is unusable, before anything is written."""
        own_coordinates(self.dataset, self.schema)
        self.features(progress)

    def is_legible(self, row: int) -> bool:
        """Tell whether a row has at least half of the values that rows are compared by."""
        columns = self.schema.columns(*FEATURE_ROLES)[:LEGIBILITY_COLUMNS]
        if not columns or self.dataset.vectors is not None:
            return True
        cells = pd.Series(
            [self.dataset.table[column].array[row] for column in columns], dtype="str"
        )
        return bool(np.mean(is_missing(trimmed(cells))) <= 0.5)

    @cached_property
    def truth(self) -> np.ndarray | None:
        """The label column as codes, -1 where it is empty."""
        if not self.schema.label_column:
            return None
        codes, names = column_codes(self.dataset, self.schema.label_column)
        return codes if 1 < len(names) <= MAX_TRUE_CLASSES else None

    def new_ids_for(self, previous: "Source", used: Iterable[str]) -> dict[str, str]:
        """Return what the `used` ids of `previous` are called here, if the id column changed."""
        was = previous.schema.id_column
        if was == self.schema.id_column or not self.schema.id_column:
            return {}
        if self.dataset is previous.dataset:
            old_style = previous.ids
        elif was is None:
            unkeyed = self.schema.with_role(self.schema.id_column, Role.DISPLAY)
            old_style = Source.new(self.dataset, unkeyed, previous).ids
        elif was in self.dataset.table:
            old_style = pd.Index(self.dataset.table[was], dtype=object)
        else:
            return {}  # the id column was renamed
        used = list(used)
        once = np.flatnonzero(~old_style.duplicated(keep=False))
        # An old id that matches no row must not be mistaken for a new id that reads the same.
        return {
            old: self.ids[once[row]] if row >= 0 else f"{old} ({was or 'row number'})"
            for old, row in zip(used, rows_of(old_style[once], used), strict=True)
        }
