"""Short statements that are true of some rows: "top up", "high mass", "habitat: woods"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
from sklearn.utils.sparsefuncs import mean_variance_axis

from pairloom.data import Dataset, Role, column_codes, column_numbers
from pairloom.data.expression import Expression
from pairloom.data.features.words import joined_text
from pairloom.insight.contrast import number_columns
from pairloom.insight.phrases import acronyms, count_phrases
from pairloom.insight.row_cards import take_rows
from pairloom.numeric.membership import membership_matrix
from pairloom.numeric.sampling import thinned
from pairloom.project.source import Source

SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_CHARACTERS = 10_000, 200_000, 1_500_000
GENE_ROWS, MAX_GENES = 3000, 2000
MAX_COLUMNS, MAX_CATEGORIES = 200, 200
LONGEST_PART = 26
STEM = 4
QUANTILES = (0.1, 0.25, 0.4)
FEW_VALUES = 10
MEDIUM_WEIGHT = 0.5
PHRASE_BONUS = 1.0  # for each further word: "exchange rate" says more than "rate"


class Term(NamedTuple):
    text: str
    about: frozenset[str]
    """Its column, or the stems of its words. A name says nothing twice."""
    weight: float = 1.0
    """How well it reads in a name."""


@dataclass(frozen=True)
class Terms:
    rows: np.ndarray
    """A sample of the data's rows."""
    holds: sp.csr_matrix
    """(sampled rows, terms), 1 where the term is true."""
    terms: list[Term]
    weights: np.ndarray
    texts: frozenset[str]


Block = tuple[sp.spmatrix, list[Term]]
_known: WeakKeyDictionary[Source, Terms] = WeakKeyDictionary()


def terms_of(source: Source) -> Terms:
    """Return the terms of the compared columns. They are worked out once for each table."""
    if source not in _known:
        width = min(len(source.schema.columns(Role.NUMBER, Role.CATEGORY)), MAX_COLUMNS)
        count = min(SAMPLE_ROWS, SAMPLE_CELLS // max(width, 1))
        count = GENE_ROWS if source.expression else count
        rows = np.sort(np.random.default_rng(0).permutation(len(source.ids))[:count])
        blocks = [(sp.csr_matrix((len(rows), 0)), []), *_blocks(source, rows)]
        terms = [term for _, some in blocks for term in some]
        holds = sp.hstack([block for block, _ in blocks], format="csr", dtype=np.float32)
        weights, texts = np.array([t.weight for t in terms]), frozenset(t.text for t in terms)
        _known[source] = Terms(rows, holds, terms, weights, texts)
    return _known[source]


def _blocks(source: Source, rows: np.ndarray) -> Iterator[Block]:
    schema, table = source.schema, take_rows(source.dataset, rows)
    if columns := schema.columns(Role.TEXT):
        texts = joined_text(table, columns).str.slice(0, SAMPLE_CHARACTERS // min(len(rows), 3000))
        holds, phrases = count_phrases(texts)
        capitals = acronyms(texts)
        yield holds, [_phrase(phrase, capitals) for phrase in phrases]
    if source.expression:
        yield _genes(source.expression, rows)
    measured = [*number_columns(source), *schema.columns(Role.CATEGORY)]
    for column in thinned(np.array(measured, object), MAX_COLUMNS):
        yield (_levels if schema.roles[column] == Role.NUMBER else _categories)(table, column)


def _phrase(phrase: str, capitals: dict[str, str]) -> Term:
    words = phrase.split()
    stems = frozenset(word.removesuffix("s")[:STEM] for word in words if len(word) > 2)
    weight = (1 + PHRASE_BONUS * (len(words) - 1)) * (len(phrase) <= LONGEST_PART)
    text = " ".join(capitals.get(word, word) for word in words)
    return Term(text, stems or frozenset(words), weight)


def _genes(expression: Expression, rows: np.ndarray) -> Block:
    """One of the most variable genes holds in the cells that have clearly more of it than usual."""
    values = expression.of_rows(rows)
    mean, variance = mean_variance_axis(values, axis=0)
    genes = np.argsort(-variance, kind="stable")[:MAX_GENES]
    holds = values[:, genes]
    holds.data = holds.data > (mean + np.sqrt(variance) / 2)[genes][holds.indices]
    holds.eliminate_zeros()
    return holds, [Term(_short(name), frozenset([name])) for name in expression.genes[genes]]


def _levels(table: Dataset, column: str) -> Block:
    """A number is high or low at several thresholds, so that one suits a cluster of any size."""
    values = column_numbers(table, column)
    known = values[~np.isnan(values)]
    title, about = _title(column), frozenset([column])
    if len(levels := np.unique(known)) <= FEW_VALUES:  # a class or a count, best said as it is
        stated = [(values == level, f"{level:g}") for level in levels]
        stated += [(values >= level, f"{level:g}+") for level in levels[1:-1]]
        holds = np.reshape([rows for rows, _ in stated], (len(stated), len(values)))
        return sp.csr_matrix(holds.T), [Term(f"{title}: {text}", about) for _, text in stated]
    lows, highs = np.quantile(known, QUANTILES), np.quantile(known, np.subtract(1, QUANTILES))
    beyond = [values <= min(low, np.nextafter(known.max(), -np.inf)) for low in lows]
    beyond += [values >= max(high, np.nextafter(known.min(), np.inf)) for high in highs]
    between = (values > lows[1]) & (values < highs[1])
    terms = [Term(f"{level} {title}", about) for level in ("low", "high") for _ in QUANTILES]
    terms.append(Term(f"medium {title}", about, MEDIUM_WEIGHT))
    return sp.csr_matrix(np.column_stack([*beyond, between])), terms


def _categories(table: Dataset, column: str) -> Block:
    codes, names = column_codes(table, column)
    if len(names) > MAX_CATEGORIES:
        codes, names = np.full(len(codes), -1), []
    terms = [Term(f"{_title(column)}: {_short(name)}", frozenset([column])) for name in names]
    return membership_matrix(codes, len(names)).T, terms


def _title(column: str) -> str:
    """Return a column's name without its unit."""
    bare = re.sub(r"\s*[(\[][^()\[\]]*[)\]]\s*$", "", column) or column
    return _short(bare.replace("_", " "))


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_PART else f"{text[: LONGEST_PART - 1]}…"
