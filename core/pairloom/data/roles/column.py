"""What the rules know about a column: its name, its place and a sample of its cells."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pairloom.data import cells
from pairloom.data.dataset import Dataset
from pairloom.data.roles.name_hints import Hint
from pairloom.data.texts import count_words, name_words, says_nothing

SAMPLE_ROWS = 2000
SAMPLE_TEXTS, SAMPLE_LETTERS = 300, 300
MAX_CATEGORIES, FEW_LEVELS = 100, 20


@dataclass(frozen=True)
class Phrasing:
    """How the different cells of a column are worded, stock answers aside."""

    count: int
    varied: float
    words: float
    """The mean number in a cell."""
    shared: float
    """The share of those words that another cell has too."""

    @classmethod
    def of(cls, text: pd.Series) -> Self:
        said = text[~says_nothing(text)]
        different = said.drop_duplicates().sort_values()
        sample = different.iloc[:: len(different) // SAMPLE_TEXTS + 1].str.slice(0, SAMPLE_LETTERS)
        counts, words = count_words(sample)
        counts = counts[:, ~cells.matches(cells.trimmed(pd.Series(words)), r"\d")]
        users = counts.getnnz(axis=0)
        return cls(
            len(different),
            len(different) / max(len(said), 1),
            counts.sum() / max(len(sample), 1),
            users[users > 1].sum() / max(users.sum(), 1),
        )


@dataclass(frozen=True, eq=False)
class Column:
    """`text` and `numbers` leave out the missing cells, and so does every share but `filled`."""

    dataset: Dataset
    name: str
    text: pd.Series
    numbers: np.ndarray
    filled: float
    distinct: int

    @classmethod
    def of(cls, dataset: Dataset, name: str, sample: pd.Series) -> Self:
        trimmed = cells.trimmed(sample)
        text = pd.Series(trimmed.filter(~cells.is_missing(trimmed)), dtype="str")
        gaps = cells.matches(trimmed, "^(|NA)$") if len(text) < len(sample) else np.zeros(1)
        numbers = cells.parse_numbers(sample, name in dataset.decimal_comma)
        all_numbers = np.isfinite(numbers).sum() == len(text)
        keys = text.unique() if all_numbers else set(map(cells.category_key, text.unique()))
        return cls(dataset, name, text, numbers[~np.isnan(numbers)], 1 - gaps.mean(), len(keys))

    @cached_property
    def title(self) -> str:
        """The name, as lower-case words."""
        return name_words(self.name)

    def is_named(self, hint: Hint) -> bool:
        return hint.fits(self.title)

    @cached_property
    def first(self) -> bool:
        return bool(self.name == self.dataset.table.columns[0])

    @cached_property
    def declared(self) -> bool:
        """Whether the file itself says that the column holds categories."""
        return self.name in self.dataset.categorical

    @cached_property
    def numeric(self) -> bool:
        share = len(self.numbers) / max(len(self.text), 1)
        if share in (0, 1):
            return share == 1
        return (
            share >= 0.9
            or share + self.share(cells.UNMEASURED) >= 0.9
            or (share >= 0.5 and self.distinct - len(self.levels) <= 3)
        )

    @cached_property
    def whole(self) -> bool:
        return self.numeric and bool((self.numbers == np.round(self.numbers)).all())

    @property
    def worded(self) -> bool:
        """Whether the cells are words, or numbers that are declared to stand for words."""
        return self.declared or not self.numeric

    @cached_property
    def padded(self) -> bool:
        """Whether numbers are written with leading zeros."""
        return self.share(r"^0\d+$") > 0.05

    @cached_property
    def levels(self) -> np.ndarray:
        """The different numbers, ascending."""
        return np.unique(self.numbers)

    @property
    def rises(self) -> bool:
        return len(self.numbers) > 2 and bool((np.diff(self.numbers) > 0).all())

    @property
    def digits(self) -> int:
        """How many digits each whole number has; 0 if they differ, or any is negative."""
        low, high = (len(str(int(end))) for end in self.levels[[0, -1]])
        return low if low == high and self.levels[0] >= 0 else 0

    @property
    def varied(self) -> float:
        return self.distinct / max(len(self.text), 1)

    @property
    def unique(self) -> bool:
        return self.varied == 1

    def repeats(self, most: int = MAX_CATEGORIES) -> bool:
        """Tell whether there are up to `most` values, used twice each or more on average."""
        return 1 < self.distinct <= most and self.varied <= 0.5

    @cached_property
    def phrasing(self) -> Phrasing:
        return Phrasing.of(self.text)

    def share(self, pattern: str) -> float:
        found = cells.matches(cells.trimmed(self.text), pattern)
        return float(found.mean()) if len(found) else 0.0
