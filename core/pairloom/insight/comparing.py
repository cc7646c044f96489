"""What tells two sets of rows apart: ranked markers, and the distributions behind them."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.stats import false_discovery_control, mannwhitneyu

from pairloom.data import Dataset, Role, column_codes, column_numbers
from pairloom.data.features.words import joined_text
from pairloom.errors import InputError
from pairloom.insight.contrast import format_number, measured, number_columns
from pairloom.insight.hidden_label import shown_columns
from pairloom.insight.phrases import count_phrases
from pairloom.insight.ranks import rank_groups
from pairloom.insight.row_cards import take_rows
from pairloom.numeric.blocks import Matrix
from pairloom.numeric.membership import membership_matrix
from pairloom.project.source import Source

SIDE_ROWS, SIDE_CELLS, FEWEST_SAMPLED = 10_000, 4_000_000, 200
GENES_SEEN = 2000  # in a typical cell
SAMPLE_CHARACTERS = 10_000_000
MAX_CATEGORIES, FEW_VALUES = 200, 10
BINS, TAILS = 16, (0.005, 0.995)
NUMBER, GENE, CATEGORY, WORD = "number", "gene", "category", "word"


class Block(NamedTuple):
    """Markers of one kind, and their values in the sampled rows."""

    kind: str
    names: Sequence[str]
    values: Matrix


@dataclass(frozen=True)
class Comparison:
    markers: pd.DataFrame
    """The clearest first. `auc` is above a half where side A is higher."""
    sizes: tuple[int, int]
    sampled: tuple[int, int]
    blocks: list[Block]

    def distribution(self, marker: int) -> pd.DataFrame:
        """Return the `rows_a` and `rows_b` at each `value` of the marker with this index."""
        for block in self.blocks:
            if marker < len(block.names):
                break
            marker -= len(block.names)
        column = block.values[:, [marker]]
        values = (
            (column if isinstance(column, np.ndarray) else column.toarray()).ravel().astype(float)
        )
        known, side = np.isfinite(values), np.repeat([0, 1], self.sampled)
        if block.kind in (CATEGORY, WORD):
            bins, names = values.astype(int), ["no", "yes"]
        else:
            bins, names = _binned(values[known])
        a, b = (np.bincount(bins[side[known] == each], minlength=len(names)) for each in (0, 1))
        return pd.DataFrame({"value": names, "rows_a": a, "rows_b": b})

    def distributions(self, markers: Sequence[int]) -> pd.DataFrame:
        names = self.markers["marker"]
        tables = [self.distribution(each).assign(marker=names[each]) for each in markers]
        return pd.concat(tables)[["marker", "value", "rows_a", "rows_b"]]


def compare(source: Source, a: np.ndarray, b: np.ndarray) -> Comparison:
    """Rank every column, category, phrase and gene. Rows on both sides count for the smaller."""
    a, b = (a, np.setdiff1d(b, a)) if len(a) <= len(b) else (np.setdiff1d(a, b), b)
    if not (len(a) and len(b)):
        raise InputError("Choose two different sets of rows to compare.")
    vectors = source.dataset.vectors
    depth = len(source.schema.roles) + (0 if vectors is None else vectors.size // len(source.ids))
    depth = min(depth, GENES_SEEN) if source.expression else depth
    quota = int(np.clip(SIDE_CELLS // max(depth, 1), FEWEST_SAMPLED, SIDE_ROWS))
    first, second = (np.sort(np.random.default_rng(0).permutation(each)[:quota]) for each in (a, b))
    blocks = [block for block in _blocks(source, np.append(first, second)) if len(block.names)]
    if not blocks:
        raise InputError("These rows have no columns or words to compare them by.")
    markers = pd.concat([_ranked(block, len(first)) for block in blocks], ignore_index=True)
    markers["p_adjusted"] = false_discovery_control(markers["p_value"])
    # Of two mirror images, such as "yes" and "no", the one that side A has comes first.
    order = np.lexsort((-markers["auc"], -markers["effect"].abs().round(12)))
    return Comparison(markers.iloc[order], (len(a), len(b)), (len(first), len(second)), blocks)


def _blocks(source: Source, rows: np.ndarray) -> Iterator[Block]:
    schema, table = source.schema, take_rows(source.dataset, rows)
    numbers = number_columns(source)
    if expression := source.expression:
        yield Block(GENE, expression.genes, expression.of_rows(rows))
    elif (vectors := source.dataset.vectors) is not None:
        yield Block(NUMBER, [f"dimension {n + 1}" for n in range(vectors.shape[1])], vectors[rows])
    shown = shown_columns(source, Role.DISPLAY)
    numbers += [column for column in shown if _holds_numbers(table, column)]
    if numbers:
        yield Block(NUMBER, numbers, np.column_stack([measured(table, each) for each in numbers]))
    for column in [*schema.columns(Role.CATEGORY), *(c for c in shown if c not in numbers)]:
        codes, names = column_codes(table, column)
        if column not in shown or 1 < len(names) <= min(MAX_CATEGORIES, len(rows) / 4 + 1):
            holds = membership_matrix(codes, len(names)).T.tocsc()
            yield Block(CATEGORY, [f"{column}: {name}" for name in names], holds)
    if columns := schema.columns(Role.TEXT):
        texts = joined_text(table, columns).str.slice(0, SAMPLE_CHARACTERS // min(len(rows), 5000))
        holds, phrases = count_phrases(texts)
        yield Block(WORD, phrases, holds.tocsc())


def _holds_numbers(table: Dataset, column: str) -> bool:
    distinct = len(np.unique((values := column_numbers(table, column))[~np.isnan(values)]))
    return distinct > max(FEW_VALUES, table.table[column].nunique() / 2)


def _ranked(block: Block, split: int) -> pd.DataFrame:
    sides = {"a": block.values[:split], "b": block.values[split:]}
    if sp.issparse(block.values):
        groups = (np.arange(block.values.shape[0]) >= split).astype(int)
        auc, p_value = (each[0] for each in rank_groups(block.values, groups))
        figures = {f"mean_{k}": np.ravel(x.mean(axis=0, dtype=float)) for k, x in sides.items()}
        if block.kind == GENE:
            figures |= {f"seen_{k}": np.ravel((x > 0).mean(axis=0)) for k, x in sides.items()}
    else:
        a, b = (side.astype(float) for side in sides.values())
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a side of gaps
            wins, p_value = mannwhitneyu(a, b, method="asymptotic", nan_policy="omit")
            auc = wins / (np.sum(~np.isnan(a), axis=0) * np.sum(~np.isnan(b), axis=0))
            figures = {"mean_a": np.nanmean(a, axis=0), "mean_b": np.nanmean(b, axis=0)}
            figures |= {"median_a": np.nanmedian(a, axis=0), "median_b": np.nanmedian(b, axis=0)}
    auc, p_value = np.nan_to_num(auc, nan=0.5).clip(0, 1), np.nan_to_num(p_value, nan=1)
    tested = {"auc": auc, "effect": 2 * auc - 1, "p_value": p_value, "p_adjusted": p_value}
    return pd.DataFrame({"marker": block.names, "kind": block.kind, **tested, **figures})


def _binned(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The end bins take in the far tails, so that one wild value cannot flatten the rest."""
    levels, bins = np.unique(values, return_inverse=True)
    if len(levels) <= FEW_VALUES:
        return bins, [format_number(level) for level in levels]
    low, high = np.quantile(values, TAILS, method="nearest")
    low, high = (low, high) if low < high else (levels[0], levels[-1])
    edges = np.linspace(low, high, BINS + 1)
    edges[[0, -1]] = levels[[0, -1]]
    names = [f"{format_number(edges[at])} to {format_number(edges[at + 1])}" for at in range(BINS)]
    return np.digitize(values, edges[1:-1]), names
