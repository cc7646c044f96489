"""The table's columns in the forms that filtering and sorting need, each worked out once."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pairloom.data import Dataset, Role, column_codes, column_numbers
from pairloom.data.cells import is_missing, parse_numbers, trimmed
from pairloom.project.source import Source

KEPT_COLUMNS = 16
JUDGED_ROWS = 2000
FEW_NUMBERS, FEW_VALUES = 12, 200


class Column:
    def __init__(self, dataset: Dataset, name: str, role: Role) -> None:
        self.dataset, self.name, self.role = dataset, name, role

    @cached_property
    def is_number(self) -> bool:
        cells = self.dataset.table[self.name].iloc[:: self.dataset.n_rows // JUDGED_ROWS + 1]
        numbers = parse_numbers(cells[~is_missing(trimmed(cells))])
        return self.role == Role.NUMBER or bool(len(numbers) and np.isfinite(numbers).all())

    @cached_property
    def is_choice(self) -> bool:
        """Whether it has few enough values to tick them in a list."""
        distinct = self.dataset.table[self.name].nunique()
        repeats = distinct <= min(FEW_VALUES, self.dataset.n_rows // 2)
        return distinct <= FEW_NUMBERS or (repeats and not self.is_number)

    @cached_property
    def numbers(self) -> np.ndarray:
        return column_numbers(self.dataset, self.name)

    @cached_property
    def categories(self) -> tuple[np.ndarray, list[str]]:
        """Each row's place in the list of values. The last value is "", for a gap."""
        codes, names = column_codes(self.dataset, self.name)
        return np.where(codes < 0, len(names), codes), [*names, ""]

    @cached_property
    def text(self) -> pa.Array:
        return trimmed(self.dataset.table[self.name])

    @cached_property
    def sort_keys(self) -> np.ndarray:
        return self.numbers if self.is_number else alphabetical(self.text)


_columns: WeakKeyDictionary[Source, Callable[[str], Column]] = WeakKeyDictionary()


def column_of(source: Source, name: str) -> Column:
    if source not in _columns:
        dataset, roles = source.dataset, source.schema.roles
        _columns[source] = lru_cache(KEPT_COLUMNS)(lambda each: Column(dataset, each, roles[each]))
    return _columns[source](name)


def alphabetical(text: pa.Array) -> np.ndarray:
    """Return each text's rank, whatever its case, and NaN for an empty one."""
    ranks = np.asarray(pc.rank(pc.utf8_lower(text), tiebreaker="dense"), dtype=float)
    return np.where(np.asarray(pc.equal(text, "")), np.nan, ranks)


def partly_filled(source: Source) -> list[str]:
    """Return the columns that could be labels for some of the rows: gaps, and repeated values."""
    found = []
    for name in source.schema.columns(Role.LABEL, Role.DISPLAY, Role.CATEGORY):
        values = source.dataset.table[name].unique()
        if len(values) <= FEW_VALUES:
            gaps = is_missing(trimmed(pd.Series(values)))
            found += [name] if gaps.any() and not gaps.all() else []
    return found
