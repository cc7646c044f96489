"""Which labelled rows a study scores on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pairloom.encode.alc import MAX_REPEATS, Curve, Exam
from pairloom.encode.encoder import one_hot
from pairloom.numeric.blocks import Matrix

MAX_SCORED_ROWS = 5000
TASK_DRAWS = 5000
"""Draws times classes at each size. The mean over many classes is steady after fewer draws."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of known classes: the rows that have one, and its position in `names`."""

    column: str
    names: list[str]
    rows: np.ndarray
    classes: np.ndarray
    seed: int = 0
    repeats: int = MAX_REPEATS
    own: bool = False
    """True for the expert's labels, which `column` then describes."""

    @classmethod
    def from_codes(cls, column: str, codes: np.ndarray, names: list[str], seed: int = 0) -> Self:
        rows = np.flatnonzero(codes >= 0)
        repeats = int(np.clip(TASK_DRAWS // max(len(names), 1), 30, MAX_REPEATS))
        return cls(column, names, rows, codes[rows], seed, repeats)

    @property
    def title(self) -> str:
        return self.column if self.own else f"“{self.column}”"

    def held_out(self, taught: np.ndarray) -> Self:
        """Keep the rows that were not `taught`, and enough of the others for half of each class."""
        seen = np.isin(self.rows, taught)
        chance = np.random.default_rng(self.seed).random(len(self.rows))
        order, sizes = (
            np.argsort(2 * self.classes.astype(float) + seen + chance),
            np.bincount(self.classes),
        )
        rank = np.empty(len(order), int)
        rank[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
        return self._keeping(~seen | (rank < sizes[self.classes] // 2))

    def without(self, rows: np.ndarray) -> Self:
        return self._keeping(~np.isin(self.rows, rows))

    def sample(self, size: int = MAX_SCORED_ROWS) -> Self:
        return self._keeping(sample_rows(len(self.rows), size, self.seed))

    def halves(self) -> tuple[Self, Self]:
        """Divide the rows at random, each class as evenly as it can be."""
        chance = np.random.default_rng(self.seed).random(len(self.rows))
        order = np.lexsort([chance, self.classes])
        return self._keeping(np.sort(order[1::2])), self._keeping(np.sort(order[::2]))

    @cached_property
    def exam(self) -> Exam:
        return Exam.of(self.classes, self.seed, self.repeats)

    def score(self, X: Matrix) -> Curve:
        """Score features that have a row for every row of the data."""
        return self.exam.curve(X[self.rows])

    def score_runs(self, runs: np.ndarray) -> Curve:
        return self.exam.curve(one_hot(runs[:, self.rows], int(runs.max()) + 1))

    def _keeping(self, kept: np.ndarray) -> Self:
        return replace(self, rows=self.rows[kept], classes=self.classes[kept])


def sample_rows(n_rows: int, size: int, seed: int = 0) -> np.ndarray:
    """Return up to `size` random row positions, in order."""
    return np.sort(np.random.default_rng(seed).choice(n_rows, min(size, n_rows), replace=False))
