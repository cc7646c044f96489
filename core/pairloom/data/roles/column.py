"""What a sample of one column holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pairloom.data import cells
from pairloom.data.texts import count_words, says_nothing

SAMPLE_ROWS = 2000
SAMPLE_TEXTS, SAMPLE_LETTERS = 300, 300


@dataclass(frozen=True)
class Phrasing:
    """How the different cells of a column are worded, stock answers aside."""

    count: int
    varied: float
    words: float
    """The mean number in a cell."""
    shared: float
    """The share of those words that another cell has too."""


@dataclass(frozen=True)
class Profile:
    """Shares are of the cells that are not missing."""

    text: pd.Series
    numbers: np.ndarray
    filled: float
    distinct: int

    def share(self, pattern: str) -> float:
        return (
            float(cells.matches(cells.trimmed(self.text), pattern).mean()) if self.distinct else 0.0
        )

    @cached_property
    def whole(self) -> bool:
        return self.numeric and bool((self.numbers == np.round(self.numbers)).all())

    @cached_property
    def levels(self) -> np.ndarray:
        """The different numbers, ascending."""
        return np.unique(self.numbers)

    @property
    def varied(self) -> float:
        return self.distinct / max(len(self.text), 1)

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
    def phrasing(self) -> Phrasing:
        said = self.text[~says_nothing(self.text)]
        different = said.drop_duplicates().sort_values()
        sample = different.iloc[:: len(different) // SAMPLE_TEXTS + 1].str.slice(0, SAMPLE_LETTERS)
        counts, words = count_words(sample)
        counts = counts[:, ~cells.matches(cells.trimmed(pd.Series(words)), r"\d")]
        users = counts.getnnz(axis=0)
        return Phrasing(
            len(different),
            len(different) / max(len(said), 1),
            counts.sum() / max(len(sample), 1),
            users[users > 1].sum() / max(users.sum(), 1),
        )


def profile_column(column: pd.Series, decimal_comma: bool) -> Profile:
    trimmed = cells.trimmed(column)
    text = pd.Series(trimmed.filter(~cells.is_missing(trimmed)), dtype="str")
    gaps = cells.matches(trimmed, "^(|NA)$") if len(text) < len(column) else np.zeros(1)
    numbers = cells.parse_numbers(column, decimal_comma)
    all_numbers = np.isfinite(numbers).sum() == len(text)
    distinct = text.nunique() if all_numbers else len(set(map(cells.category_key, text.unique())))
    return Profile(text, numbers[~np.isnan(numbers)], 1 - gaps.mean(), distinct)


def hardly_varies(numbers: np.ndarray) -> bool:
    """Tell whether numbers are all the same, but for the rounding errors of floating point."""
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    if low >= high:
        return True
    size, span = max(high, -low), high - low
    if size < 1e-12:
        # What is left of a zero is a small multiple of a power of two; a p-value is not.
        digits = np.frexp(numbers)[0] * 256
        return bool(np.allclose(digits, digits.round(), rtol=1e-5, atol=0))
    if span > 1e-6 * size or (numbers == numbers.round()).all():
        return False
    return bool(span < 1e-13 * size or len(np.unique(numbers)) <= 8)  # double, or single precision
