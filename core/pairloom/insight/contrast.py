"""What sets each cluster apart from the other rows: numbers, categories and words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from pairloom.data import Dataset, Role, column_numbers
from pairloom.data.cells import matches, trimmed
from pairloom.data.expression import Expression
from pairloom.data.features.extremes import missing_codes, without
from pairloom.data.texts import count_words
from pairloom.insight.phrases import SLIGHT_WORDS, STOP_WORDS
from pairloom.insight.ranks import rank_groups
from pairloom.numeric.membership import membership_matrix
from pairloom.project.source import Source

MIN_QUOTA = 40
MIN_STRENGTH = 0.2
# Standard errors by which a cluster must differ, so that many columns do not yield chance traits.
MIN_EVIDENCE = 2.5
# How many times more often than the other rows a cluster must use a keyword.
MIN_LIFT = 1.5
# A lone Chinese character is often half of a word that the dictionary lacks.
FRAGMENT_WEIGHT = 0.25
CONTRACTIONS = r"(?i)\b[a-z]+n['’]t\b|['’](s|m|d|ve|ll|re)\b"
GENE_CHANCE = 0.01

Keywords = dict[str, tuple[float, float]]
"""Words or genes, the best first, with the shares of a cluster and of the rest that have it."""


@dataclass(frozen=True)
class Trait:
    """One way in which a cluster differs from the other rows."""

    column: str
    value: str
    """The cluster's median or its category."""
    elsewhere: str
    strength: float
    """From 0, no difference, to 1, no overlap with the other rows."""
    direction: str | None = None
    """For a number, "higher" or "lower"."""
    share: float | None = None
    """For a category, the share of the cluster's rows that have it."""

    @property
    def sentence(self) -> str:
        if self.share is not None:
            return f"{self.column} is {self.value} in {self.share:.0%} ({self.elsewhere} elsewhere)"
        return f"{self.direction} {self.column}: {self.value} ({self.elsewhere} elsewhere)"


@dataclass(frozen=True)
class Sample:
    """Rows drawn from every cluster, weighted to stand for all of its rows."""

    rows: np.ndarray
    groups: np.ndarray
    """Each sampled row's position in `clusters`."""
    weights: np.ndarray
    clusters: list[int]

    @classmethod
    def from_members(cls, members: dict[int, np.ndarray], budget: int) -> Self:
        """Take all rows if they fit the budget, else an equal number from each cluster."""
        fits = sum(map(len, members.values())) <= budget
        quota = budget if fits else max(budget // len(members), MIN_QUOTA)
        # Each row keeps its lot whatever its cluster, so a small change moves few figures.
        lots = np.random.default_rng(0).random(max(rows[-1] for rows in members.values()) + 1)
        drawn = [
            rows if len(rows) <= quota else rows[np.argpartition(lots[rows], quota)[:quota]]
            for rows in members.values()
        ]
        counts = np.array([len(rows) for rows in drawn])
        groups = np.repeat(np.arange(len(drawn)), counts)
        weights = np.array([len(rows) for rows in members.values()]) / counts
        return cls(np.concatenate(drawn), groups, weights[groups], list(members))

    def tally(self, values: sp.csr_matrix) -> sp.csr_matrix:
        """Sum the weighted (sampled rows, m) values within each cluster."""
        return sp.csr_matrix(
            membership_matrix(self.groups, len(self.clusters)).multiply(self.weights) @ values
        )


def format_number(value: float) -> str:
    """Show about four significant digits, and whole numbers in full."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def number_columns(source: Source) -> list[str]:
    """Return the compared columns of numbers, but for genes: their raw counts would rank depth."""
    genes = source.expression.genes if source.expression else ()
    return [column for column in source.schema.columns(Role.NUMBER) if column not in genes]


def measured(table: Dataset, column: str) -> np.ndarray:
    """Return a column's numbers, with gaps for codes such as -999."""
    values = column_numbers(table, column)
    return without(values, missing_codes(values))


class NumberContrast:
    """A number column's rank-biserial correlation with each cluster, which outliers cannot sway."""

    def __init__(self, column: str, values: np.ndarray, sample: Sample) -> None:
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        self.column = column
        self.values, self.groups = values[order], sample.groups[order]
        self.weights = sample.weights[order]
        n_groups = len(sample.clusters)

        _, level = np.unique(self.values, return_inverse=True)
        mass = np.bincount(level, self.weights)
        midrank = (np.cumsum(mass) - mass / 2)[level]
        inside = np.bincount(self.groups, self.weights, n_groups)
        outside = mass.sum() - inside
        wins = np.bincount(self.groups, self.weights * midrank, n_groups) - inside**2 / 2
        counts = np.bincount(self.groups, minlength=n_groups)
        others = len(order) - counts
        with np.errstate(divide="ignore", invalid="ignore"):
            self.effect = np.where(counts * others > 0, 2 * wins / (inside * outside) - 1, 0)
            error = np.sqrt((1 / counts + 1 / others) / 3)
        self.strength = _credible(np.abs(self.effect), error)

    def trait(self, group: int) -> Trait:
        inside = self.groups == group
        here, elsewhere = self._median(inside), self._median(~inside)
        unit = ""
        if here == elsewhere:  # a count that is mostly zero, say
            here, elsewhere = (
                np.average(self.values[rows], weights=self.weights[rows])
                for rows in (inside, ~inside)
            )
            unit = " on average"
        direction = "higher" if here > elsewhere else "lower"
        value = format_number(here) + unit
        return Trait(self.column, value, format_number(elsewhere), self.strength[group], direction)

    def _median(self, rows: np.ndarray) -> float:
        values, reached = self.values[rows], np.cumsum(self.weights[rows])
        middle = [np.searchsorted(reached, reached[-1] / 2, side) for side in ("left", "right")]
        return float(values[middle].mean())


class CategoryContrast:
    """For each cluster, the category whose share most exceeds its share among the other rows."""

    def __init__(self, column: str, codes: np.ndarray, names: list[str], sample: Sample) -> None:
        self.column, self.names = column, names
        tally = sample.tally(membership_matrix(codes, max(len(names), 1)).T).toarray()
        sizes = np.bincount(sample.groups, sample.weights)[:, None]
        self.inside = tally / sizes
        self.outside = (tally.sum(axis=0) - tally) / np.maximum(sizes.sum() - sizes, 1)
        lead = self.inside - self.outside
        self.best = lead.argmax(axis=1)
        overall = (tally.sum(axis=0) / sizes.sum())[self.best].clip(0, 1)
        counts = np.bincount(sample.groups)
        others = len(codes) - counts
        error = np.sqrt(overall * (1 - overall) * (1 / counts + 1 / np.maximum(others, 1)))
        self.strength = _credible(np.where(others > 0, lead.max(axis=1), 0), error)

    def trait(self, group: int) -> Trait:
        code = self.best[group]
        elsewhere, share = f"{self.outside[group, code]:.0%}", self.inside[group, code]
        return Trait(self.column, self.names[code], elsewhere, self.strength[group], share=share)


def _credible(strength: np.ndarray, error: np.ndarray) -> np.ndarray:
    """Zero the differences that are slight or within chance. Complete separation always counts."""
    evident = (strength >= MIN_EVIDENCE * error) | np.isclose(strength, 1)
    return np.where(evident & (strength >= MIN_STRENGTH), strength, 0.0)


def strongest_traits(
    contrasts: Sequence[NumberContrast | CategoryContrast], group: int, count: int
) -> list[Trait]:
    """Return a cluster's clearest traits, at most one a column."""
    ranked = sorted(contrasts, key=lambda contrast: -contrast.strength[group])[:count]
    return [contrast.trait(group) for contrast in ranked if contrast.strength[group] > 0]


def keywords(texts: pd.Series, sample: Sample, count: int) -> list[Keywords]:
    """Return, for each cluster, the words that are common in it and rare elsewhere."""
    counts, words = count_words(texts.str.replace(CONTRACTIONS, "", regex=True))
    telling = ~(words.isin(STOP_WORDS) | matches(trimmed(pd.Series(words)), SLIGHT_WORDS))
    presence, words = counts[:, telling].sign(), words[telling]
    fragments = matches(trimmed(pd.Series(words)), r"^\p{Han}$")
    tally = sample.tally(presence)
    totals = np.asarray(tally.sum(axis=0)).ravel()
    sizes = np.bincount(sample.groups, sample.weights)
    found = []
    for group, size in enumerate(sizes):
        used = tally[group]
        inside = used.data / size
        outside = (totals[used.indices] - used.data + 0.5) / (sizes.sum() - size + 1)
        score = inside * np.log(inside / (MIN_LIFT * outside))
        score[fragments[used.indices]] *= FRAGMENT_WEIGHT
        best = np.lexsort((used.indices, -score))[:count]
        found.append(_with_rates(words, used.indices[best[score[best] > 0]], tally, sizes, group))
    return found


def marker_genes(expression: Expression, sample: Sample, count: int) -> list[Keywords]:
    """Return, for each cluster, the genes that rank its cells highest above the others."""
    values = expression.of_rows(sample.rows)
    auc, p_value = rank_groups(values, sample.groups, sample.weights)
    tally, sizes = sample.tally(values > 0), np.bincount(sample.groups, sample.weights)
    telling = (2 * auc - 1 >= MIN_STRENGTH) & (p_value < GENE_CHANCE)
    ranked = enumerate(np.argsort(-auc, axis=1, kind="stable")[:, :count])
    return [
        _with_rates(expression.genes, top[telling[g, top]], tally, sizes, g) for g, top in ranked
    ]


def _with_rates(
    names: pd.Index, chosen: np.ndarray, tally: sp.csr_matrix, sizes: np.ndarray, group: int
) -> Keywords:
    counts = tally[:, chosen].toarray()
    outside = (counts.sum(axis=0) - counts[group]) / max(sizes.sum() - sizes[group], 1)
    return dict(
        zip(names[chosen], zip(counts[group] / sizes[group], outside, strict=True), strict=True)
    )
