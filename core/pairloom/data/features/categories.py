"""Category columns as features."""

from dataclasses import dataclass

import numpy as np

from pairloom.data.cells import category_key, column_codes
from pairloom.data.dataset import Dataset
from pairloom.data.features.fitted import Fitted, left_out
from pairloom.data.wording import counted, listed
from pairloom.numeric.blocks import Matrix

MAX_CATEGORIES = 50
MISMATCH = np.float32(0.5)
"""Height of a category's indicator. Taller ones cut the data into an island per combination."""


@dataclass(frozen=True)
class Categories:
    levels: dict[str, list[str]]
    """Each column's common values, with "" for its gaps if it has any."""

    def encode(self, dataset: Dataset) -> Matrix:
        parts = [np.empty((dataset.n_rows, 0), np.float32)]
        for column, levels in self.levels.items():
            codes, names = column_codes(dataset, column)
            known = {category_key(level): index for index, level in enumerate(levels)}
            # A rare or new value is none of the levels.
            places = np.array([known.get(category_key(name), len(levels)) for name in [*names, ""]])
            indicators = np.eye(len(levels) + 1, len(levels), dtype=np.float32) * MISMATCH
            parts.append(indicators[places[codes]])
        return np.hstack(parts)


def fit_categories(dataset: Dataset, names: list[str]) -> Fitted:
    """Give each common value of each column an indicator. A gap is a value like any other."""
    levels, gaps, crowded = {}, {}, []
    for name in names:
        codes, values = column_codes(dataset, name)
        values = [*values, ""]
        counts = np.bincount(codes % len(values), minlength=len(values))
        if (used := np.count_nonzero(counts)) < 2:
            continue
        common = np.argsort(-counts, kind="stable")[: min(used, MAX_CATEGORIES)]
        levels[name] = [values[index] for index in np.sort(common)]
        if counts[-1]:
            gaps[name] = int(counts[-1])
        if used > MAX_CATEGORIES:
            crowded.append(name)
    report = []
    if levels:
        report.append(f"Compared {counted(len(levels), 'category column')} as same or different.")
    if gaps:
        total = counted(sum(gaps.values()), "gap")
        report.append(f"Took {total} as a category of their own, in {listed(gaps)}.")
    if crowded:
        report.append(f"Pooled all but the {MAX_CATEGORIES} commonest values of {listed(crowded)}.")
    encoder = Categories(levels)
    features = [f"{name} = {level or '(gap)'}" for name in levels for level in levels[name]]
    return Fitted(
        encoder.encode(dataset), features, report + left_out(names, list(levels)), encoder
    )
