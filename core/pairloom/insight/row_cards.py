"""Single rows as an expert reads them: one at a time, side by side, or found by a search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import erf

from pairloom.data import Dataset, Role, column_numbers, column_text, row_image
from pairloom.data.cells import parse_numbers
from pairloom.insight.hidden_label import shown_columns, shown_ids
from pairloom.project import Project
from pairloom.project.source import Source

SPREAD_ROWS = 1000
MAX_FIELDS = 100
FEW_COLUMNS = 12
GENES = 10
CATEGORY_DIFFERENCE = 0.7  # as large as a difference of one and a half standard deviations
SEARCHED = (Role.TEXT, Role.CATEGORY, Role.DISPLAY, Role.IMAGE)


@dataclass(frozen=True)
class RowCard:
    id: str
    """What to call the row on screen; see `shown_ids`."""
    image: bytes | None
    text: str | None
    fields: list[tuple[str, str]]
    """(column, value as typed), the most useful first, without the blanks."""


class Difference(NamedTuple):
    column: str
    a: str
    b: str
    size: float
    """From 0 to 1. For a number, about the share of all pairs of rows that differ by less."""


def row_card(project: Project, row: int) -> RowCard:
    """Describe one row. Its known label would give the answer away, so that is left out."""
    source = project.source
    reader = _reader(source)
    measured = reader.measured
    if len(measured) > FEW_COLUMNS:  # too many to read: lead with what is unusual about this row
        unusual = np.nan_to_num(np.abs(reader.scores([row])[0]))
        order = np.argsort(-unusual, kind="stable")[:MAX_FIELDS]
        measured = [*(reader.numbers[place] for place in order), *reader.categories]
    columns = [*reader.titles, *measured, *reader.extras][:MAX_FIELDS]
    fields = [(column, cell) for column in columns if (cell := reader.cell(column, row))]
    if expression := source.expression:
        genes = [(gene, f"{value:.1f}") for gene, (value,) in expression.telling([row], GENES)]
        at = len(reader.titles)
        fields = [
            *fields[:at],
            *genes,
            *(each for each in fields[at:] if each[0] not in expression.genes),
        ]
    text = "\n".join(filter(None, (reader.cell(column, row) for column in reader.texts)))
    image = row_image(source.dataset, source.schema, row)
    return RowCard(reader.ids[row], image, text or None, fields)


def compare_rows(project: Project, a: int, b: int) -> list[Difference]:
    """Return two rows' values, the largest differences first and display-only columns last."""
    reader = _reader(project.source)
    first, second = reader.scores([a, b])
    sizes = dict(zip(reader.numbers, np.nan_to_num(erf(abs(first - second) / 2)), strict=True))
    for column in reader.categories:
        values = {reader.cell(column, row).casefold() for row in (a, b)}
        sizes[column] = CATEGORY_DIFFERENCE * (len(values - {""}) == 2)
    ranked = sorted(sizes, key=lambda column: -sizes[column])
    found = (
        Difference(name, reader.cell(name, a), reader.cell(name, b), float(sizes.get(name, 0)))
        for name in [*ranked, *reader.titles, *reader.extras][:MAX_FIELDS]
    )
    differences = [difference for difference in found if difference.a or difference.b]
    if not (expression := project.source.expression):
        return differences
    genes = [
        Difference(gene, f"{x:.1f}", f"{y:.1f}", float(erf(abs(x - y) / 2)))
        for gene, (x, y) in expression.telling([a, b], GENES)
    ]
    return [*genes, *(each for each in differences if each.column not in expression.genes)]


def row_values(project: Project, row: int, columns: Sequence[str]) -> list[str]:
    """Return some of a row's cells, as a card shows them."""
    reader = _reader(project.source)
    return [reader.cell(column, row) for column in columns]


def find_rows(project: Project, query: str) -> np.ndarray:
    """Return the row with this id, then those whose id or words contain it, in any case."""
    wanted = query.strip()
    if not wanted:
        return np.empty(0, dtype=np.intp)
    searched = _reader(project.source).searched
    exact = np.asarray(pc.equal(searched[0], query)) | np.asarray(pc.equal(searched[0], wanted))
    if wanted in project.ids:  # whoever types a whole path knows its folder already
        exact[project.ids.get_loc(wanted)] = True
    found = np.zeros(len(exact), dtype=bool)
    for text in searched:
        found |= np.asarray(pc.match_substring(text, wanted, ignore_case=True).fill_null(False))
    return np.concatenate([np.flatnonzero(exact), np.flatnonzero(found & ~exact)])


def take_rows(dataset: Dataset, rows: np.ndarray) -> Dataset:
    """Return some rows of the table, for reading their columns."""
    return replace(dataset, table=dataset.table.take(rows).reset_index(drop=True), vectors=None)


class _Reader:
    """What is worked out once per table, so that reading a row costs the same at any size."""

    def __init__(self, source: Source) -> None:
        dataset, schema = source.dataset, source.schema
        self.ids, self.searchable = shown_ids(source), shown_columns(source, *SEARCHED)
        self.cells = {column: cells.array for column, cells in dataset.table.items()}
        self.numbers, self.categories = schema.columns(Role.NUMBER), schema.columns(Role.CATEGORY)
        self.measured = [*self.numbers, *self.categories]
        self.texts = schema.columns(Role.TEXT)

        n_rows, rng = dataset.n_rows, np.random.default_rng(0)
        sample = take_rows(dataset, rng.choice(n_rows, min(n_rows, SPREAD_ROWS), replace=False))
        shown = shown_columns(source, Role.DISPLAY)
        self.titles = [column for column in shown if _names_rows(column_text(sample, column))][:1]
        self.extras = [column for column in shown if column not in self.titles]
        self.comma = np.isin(self.numbers, dataset.decimal_comma)
        self.dressed = np.array(
            [
                column_text(sample, name).str.contains(r"\d ?[^\d.,eE]").any()
                for name in self.numbers
            ]
        )
        values = pd.DataFrame({column: column_numbers(sample, column) for column in self.numbers})
        self.mean, spread = values.mean().to_numpy(float), values.std().to_numpy(float)
        self.spread = np.where(spread > 0, spread, 1)

    def exact(self, column: str, row: int) -> str:
        value = self.cells[column][row]
        return "" if pd.isna(value) else str(value).strip()

    def cell(self, column: str, row: int) -> str:
        """Return text as it was typed, and a stored float without its noise."""
        text = self.exact(column, row)
        if not (text and self.cells[column].dtype.kind == "f"):
            return text
        value = float(text)
        return f"{value:.4g}" if abs(value) < 1 else str(round(value, 4)).removesuffix(".0")

    def scores(self, rows: Sequence[int]) -> np.ndarray:
        """Return the rows' numbers in standard deviations from the mean, and NaN for a gap."""
        if not self.numbers:
            return np.empty((len(rows), 0))
        cells = np.array([[self.exact(name, row) for name in self.numbers] for row in rows], object)
        flat = pd.Series(cells.ravel())
        values = parse_numbers(flat).reshape(cells.shape)
        if self.comma.any():
            values = np.where(self.comma, parse_numbers(flat, True).reshape(cells.shape), values)
        # A unit, as in "5 mm", can be read only within its own column.
        for place in np.flatnonzero((np.isnan(values) & (cells != "")).any(axis=0) & self.dressed):
            values[:, place] = parse_numbers(pd.Series(cells[:, place]), self.comma[place])
        return (values - self.mean) / self.spread

    @cached_property
    def searched(self) -> list[pa.Array]:
        """The ids, then each column that holds words."""
        columns = [self.ids, *(self.cells[column] for column in self.searchable)]
        return [pc.cast(pa.array(cells, from_pandas=True), pa.large_string()) for cells in columns]


_readers: WeakKeyDictionary[Source, _Reader] = WeakKeyDictionary()


def _reader(source: Source) -> _Reader:
    if source not in _readers:
        _readers[source] = _Reader(source)
    return _readers[source]


def _names_rows(cells: pd.Series) -> bool:
    """Tell whether a column reads like a name or a title: words, and different in most rows."""
    return bool(cells[cells.str.contains(r"[^\d\s.,:/+-]{2}")].nunique() > 0.8 * len(cells))
