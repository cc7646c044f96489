"""Find the rows of a table that sum it up."""

import re
import warnings
from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from pairloom.data.cells import matches, parse_numbers
from pairloom.data.readers.row_kinds import (
    NEARBY_ROWS,
    TELLING_COLUMNS,
    Row,
    Samples,
    cells_of,
    pattern,
)

PLAIN = (
    r"(grand |sub-?|overall )?totals?|totale|summe|gesamt|(geo\w* ?)?mean|average|median"
    r"|mittelwert|moyenne|promedio|minimum|maximum|variance|st(andar)?d?\.? ?(dev|err)\w*\.?"
    r"|合计|平均"
)
SHORT = r"sum|avg|s\.?d\.?|std|s\.?e\.?(m\.?)?|%? ?cv ?%?|rsd|var|iqr|min|max|n|count|[257][05]%"
"""These may as well be a state, a gene or a first name."""
LABEL = rf"(?i)^\s*(({PLAIN})([ :(±].{{0,24}})?|({SHORT}) ?(:|\(.*\))?)\s*$"
FOLLOWING = rf"{LABEL}|.*\b(ci|range|q[13])\b"
"""Labels that name a statistic once the rows above them have begun to sum up."""
LABEL_COLUMNS = 3
CHECKED_COLUMNS = 12
MOST_SUMMARIES = 2000
CLOSING_ROWS = 10
CHANCE = 1e-4


def summary_rows(table: pd.DataFrame) -> list[int]:
    """Return the rows, anywhere in a table, that hold statistics of the rows above them."""
    named = _named_summaries(table)
    return sorted({*named, *_closing_summaries(table, named)})


def _closing_summaries(table: pd.DataFrame, named: list[int]) -> list[int]:
    """Find a last block that starts with the sum or the mean, under any label or none."""
    first, table = max(len(table) - CLOSING_ROWS, 3), table.iloc[:, :TELLING_COLUMNS]
    if first >= len(table) or table.shape[1] < 2:
        return []
    samples = Samples(
        cells_of(table, np.arange(max(first - NEARBY_ROWS, 0), first)), table.shape[1]
    )
    ids = {pattern(row[0]) for row in samples.rows}
    labels = dict(enumerate(table.iloc[first:, 0].str.strip(), first))
    numbers = np.isfinite(parse_numbers(table.iloc[first:, 0]))
    like_samples = [
        index
        for (index, label), number in zip(labels.items(), numbers, strict=True)
        if pattern(label) in ids or (number and not label.endswith("%"))
    ]
    closing = range(max(like_samples, default=first - 1) + 1, len(table))
    if not closing or not samples.numeric.any():
        return []
    figures = _Figures(table, samples)
    for start in closing:
        above = np.delete(np.arange(start), [index for index in named if index < start])
        if len(above) > 2 and figures.are_sum_or_mean(start, above):
            return [
                index
                for index in range(start, len(table))
                if re.match(FOLLOWING, labels[index]) or figures.sum_up(index, [above])
            ]
    return []


def _named_summaries(table: pd.DataFrame) -> list[int]:
    labelled: dict[int, int] = {}
    for at in reversed(range(min(LABEL_COLUMNS, table.shape[1]))):
        hits = np.flatnonzero(matches(pa.array(table.iloc[:, at]), LABEL))
        labelled |= dict.fromkeys(hits.tolist() if len(hits) <= MOST_SUMMARIES else [], at)
    if not labelled:
        return []
    others = np.setdiff1d(np.arange(len(table)), list(labelled))
    samples = Samples(cells_of(table, others[:: len(others) // NEARBY_ROWS + 1]), table.shape[1])
    if not samples.numeric.any():
        return []
    figures = _Figures(table, samples)
    rows = dict(zip(sorted(labelled), cells_of(table, sorted(labelled)), strict=True))
    labels = {index: row[labelled[index]].strip() for index, row in rows.items()}
    among_samples = {label for index, label in labels.items() if index < others[-1]}
    found: set[int] = set()
    doubtful = defaultdict(list)
    for index, row in rows.items():
        label, at = labels[index], labelled[index]
        verdict = _looks_like_summary(label, at, row, samples, closes=label not in among_samples)
        follows = index - 1 in found and not samples.described(row, but=at)
        if verdict or (verdict is None and follows):
            found.add(index)
        elif verdict is None:
            doubtful[label].append(index)
    for indices in doubtful.values():
        # A category such as "Average" may equal a statistic by chance, but not in all its rows.
        if all(figures.sum_up(index, _scopes(index, others, found)) for index in indices):
            found.update(indices)
    return sorted(found)


def _scopes(index: int, samples: np.ndarray, summaries: set[int]) -> list[np.ndarray]:
    """Return what a row may sum up: the samples above it, their last group, or all rows above."""
    above = samples[: np.searchsorted(samples, index)]
    group = above[np.flatnonzero(np.diff(above, prepend=-2) > 1)[-1] :] if len(above) else above
    return [above, group, np.setdiff1d(np.arange(index), list(summaries))]


def _looks_like_summary(
    label: str, at: int, row: Row, samples: Samples, closes: bool
) -> bool | None:
    """Judge a row by its words and whether it `closes` the table. None leaves it to the figures."""
    if samples.has_code([cell if column != at else "" for column, cell in enumerate(row)]):
        return False
    describing = samples.describing(but=at)
    described = samples.described(row, but=at)
    plain = bool(re.match(f"(?i){PLAIN}", label))
    if label[0].isdigit() and samples.numeric[at]:
        return None
    are_ids = len(set(samples.columns[at])) == len(samples.columns[at])
    if samples.is_coded(at) and not samples.fits(label, at):
        return True if (plain and (closes or are_ids)) or (closes and not described) else None
    if are_ids and not described and re.fullmatch(f"(?i)({PLAIN}):?", label):
        return True if closes or describing else None
    undescribed = not described and any(map(samples.is_coded, describing))
    return True if undescribed and not samples.fits(label, at) else None


class _Figures:
    """The numbers of a table, to check whether a row really is their sum, mean or spread."""

    def __init__(self, table: pd.DataFrame, samples: Samples) -> None:
        self.table = table.iloc[:, np.flatnonzero(samples.numeric)[:CHECKED_COLUMNS]]

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.column_stack([parse_numbers(cells) for _, cells in self.table.items()])

    def sum_up(self, index: int, scopes: list[np.ndarray]) -> bool:
        return any(
            self._agreeing(index, figure).any()
            for rows in scopes
            if len(rows) > 1
            for figure in _statistics(self.numbers[rows])
        )

    def are_sum_or_mean(self, index: int, rows: np.ndarray) -> bool:
        """With no label to go by, the figures must agree more closely than a sample's would."""
        left_out = np.delete(self.numbers, rows, axis=0)
        total, count = self._totals - _sums_and_counts(left_out)
        summed = self._agreeing(index, total)
        averaged = self._agreeing(index, total / np.maximum(count, 1))
        if not (summed.any() or averaged.any()):
            return False
        numbers = pd.DataFrame(self.numbers[rows])
        far_larger = np.abs(total) > 3 * numbers.abs().max()
        chances = (2 * self._rounding(index) / numbers.std()).clip(upper=1)
        return bool((summed & far_larger).any() or chances[summed | averaged].prod() < CHANCE)

    @cached_property
    def _totals(self) -> np.ndarray:
        return _sums_and_counts(self.numbers)

    def _rounding(self, index: int) -> np.ndarray:
        cells = [str(cell).strip() for cell in self.table.iloc[index]]
        places = [len(re.sub(r"^[^.,]*|\D", "", cell)) + 2 * cell.endswith("%") for cell in cells]
        return 0.51 * 10.0 ** -np.minimum(places, 9)

    def _agreeing(self, index: int, figure: np.ndarray) -> np.ndarray:
        """Return the columns in which a row states `figure`, or none unless most of them do."""
        stated = self.numbers[index]
        agreeing = np.abs(figure - stated) <= self._rounding(index)
        return agreeing & (agreeing.sum() > 0.7 * np.isfinite(stated).sum())


def _sums_and_counts(numbers: np.ndarray) -> np.ndarray:
    return np.array([np.nansum(numbers, axis=0), np.isfinite(numbers).sum(axis=0)])


def _statistics(numbers: np.ndarray) -> list[np.ndarray]:
    with warnings.catch_warnings(action="ignore"):
        count, spread = np.isfinite(numbers).sum(axis=0), np.nanstd(numbers, axis=0, ddof=1)
        plain = (np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax, np.nanstd)
        figures = [statistic(numbers, axis=0) for statistic in plain]
        return [*figures, count, spread, spread**2, spread / np.sqrt(count)]
