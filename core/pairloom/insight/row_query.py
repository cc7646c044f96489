"""Which rows the expert asked to see, and in what order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pairloom.data.cells import parse_numbers, trimmed
from pairloom.insight.column_values import Column, alphabetical, column_of
from pairloom.insight.hidden_label import shown_ids
from pairloom.insight.row_cards import find_rows
from pairloom.project import ASIDE, Project, Snapshot

UNSURE_BELOW = 0.6
MAX_WORDS = 8
STATE, CLUSTER, THEME, SURE, ROW = "state", "cluster", "theme", "sure", "row"
COLUMN = "column:"
"""Goes before a column's name, where that might be one of the words above."""


@dataclass(frozen=True)
class Filter:
    """A row passes if it has any of the values, lies in the range and contains the text."""

    values: Sequence[str] = ()
    low: float | None = None
    high: float | None = None
    text: str = ""


@dataclass(frozen=True)
class RowQuery:
    filters: Mapping[str, Filter] = field(default_factory=dict)
    """By `STATE`, `CLUSTER`, `THEME` or column."""
    words: str = ""
    like: Sequence[int] = ()
    """Rows whose likes come first, unless there is a `sort`."""
    sort: str = ""
    descending: bool = False


class Matches:
    """The rows that pass a query, and how many would under each other choice."""

    def __init__(
        self, project: Project, snapshot: Snapshot, query: RowQuery, selected: np.ndarray
    ) -> None:
        self.snapshot, self.states = snapshot, _states(snapshot, selected)
        everything = np.arange(len(snapshot.ids))
        found = _found(project, query.words) if query.words.strip() else everything
        self._found = np.isin(everything, found, kind="table")
        self._passes = {key: self._passing(key, each) for key, each in query.filters.items()}
        self.rows = found[self.without("")[found]]
        if query.sort:
            keys = _sort_keys(snapshot, query.sort)[self.rows]
            self.rows = self.rows[np.argsort(-keys if query.descending else keys, kind="stable")]
        elif len(query.like):
            self.rows = self.rows[np.argsort(_distances(snapshot, query.like)[self.rows])]

    def without(self, key: str) -> np.ndarray:
        """Mark the rows that pass the search and every filter but this one."""
        others = (passes for each, passes in self._passes.items() if each != key)
        return reduce(np.logical_and, others, self._found)

    def counts(self, key: str) -> dict[str, int]:
        """Return how many rows ticking each value would show."""
        among = self.without(key)
        if key == STATE:
            return {name: int(np.sum(rows & among)) for name, rows in self.states.items()}
        codes, values = self._categories(key)
        counts = np.bincount(codes[among], minlength=len(values))
        return dict(zip(values, counts.tolist(), strict=True))

    def _categories(self, key: str) -> tuple[np.ndarray, list[str]]:
        if key.startswith(COLUMN):
            return column_of(self.snapshot.source, key.removeprefix(COLUMN)).categories
        labels, numbers = self.snapshot.labels, range(ASIDE, max(self.snapshot.sizes) + 1)
        if key == CLUSTER:
            return labels - ASIDE, [*map(str, numbers)]
        codes, themes = pd.factorize(pd.Series([self.snapshot.themes.get(n, "") for n in numbers]))
        return codes[labels - ASIDE], themes.tolist()

    def _passing(self, key: str, wanted: Filter) -> np.ndarray:
        passes = np.ones_like(self._found)
        if wanted.values and key == STATE:
            passes &= np.any([self.states.get(name, ~passes) for name in wanted.values], axis=0)
        elif wanted.values:
            codes, values = self._categories(key)
            passes &= pd.Index(values).isin(wanted.values)[codes]
        if key.startswith(COLUMN):
            column = column_of(self.snapshot.source, key.removeprefix(COLUMN))
            # A limit typed as 0.1 must match a cell that was stored in single precision.
            if wanted.low is not None:
                passes &= column.numbers >= wanted.low - _slack(column, wanted.low)
            if wanted.high is not None:
                passes &= column.numbers <= wanted.high + _slack(column, wanted.high)
            if text := wanted.text.strip():
                passes &= np.asarray(pc.match_substring(column.text, text, ignore_case=True))
        return passes


def _slack(column: Column, limit: float) -> float:
    single = column.dataset.table[column.name].dtype == np.float32
    return abs(limit) * float(np.finfo(np.float32).eps) if single else 0


def _states(snapshot: Snapshot, selected: np.ndarray) -> dict[str, np.ndarray]:
    chosen = np.zeros(len(snapshot.ids), bool)
    chosen[selected] = True
    return {
        "Selected": chosen,
        "Unsure": (snapshot.confidence < UNSURE_BELOW) & (snapshot.labels != ASIDE),
        "New": snapshot.new,
        "Unlike any cluster": snapshot.novel,
        "Placed by hand": snapshot.pinned,
        "Signed off": snapshot.in_locked,
        "Set aside": snapshot.aside,
        "Nothing to compare": snapshot.blank,
    }


def _found(project: Project, words: str) -> np.ndarray:
    """Return the rows that hold the phrase, then those that hold all of its words."""
    phrase, parts = find_rows(project, words), words.split()
    if not 1 < len(parts) <= MAX_WORDS:
        return phrase
    scattered = reduce(np.intersect1d, (find_rows(project, word) for word in parts))
    return np.concatenate([phrase, np.setdiff1d(scattered, phrase)])


def _sort_keys(snapshot: Snapshot, key: str) -> np.ndarray:
    """Return a number for each row, and NaN for those that go last either way."""
    if key.startswith(COLUMN):
        return column_of(snapshot.source, key.removeprefix(COLUMN)).sort_keys
    if key == ROW:
        ids = pd.Series(shown_ids(snapshot.source), dtype="str")
        numbered = ids.str.fullmatch(r"#?\d+").all()
        return parse_numbers(ids.str.lstrip("#")) if numbered else alphabetical(trimmed(ids))
    if key == SURE:
        return np.where(snapshot.labels == ASIDE, np.nan, snapshot.confidence)
    names = snapshot.names
    order = sorted(snapshot.clusters, key=lambda n: (n not in names, names.get(n, "").casefold()))
    places = np.full(max(order) + 2, np.nan)
    places[order] = np.arange(len(order))
    return places[snapshot.labels]


def _distances(snapshot: Snapshot, rows: Sequence[int]) -> np.ndarray:
    """Return each row's squared distance to the nearest of these, in the metric that was taught."""
    points = snapshot.learned_embedding()
    lengths = np.einsum("ij,ij->i", points, points)
    distances = lengths + (lengths[list(rows)] - points @ (2 * points[list(rows)].T)).min(axis=1)
    distances[snapshot.blank], distances[list(rows)] = np.inf, -np.inf
    return distances
