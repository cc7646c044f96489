"""Text as weighted words (TF-IDF). It needs no model and no network."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import column_text, matches, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.features.fitted import Fitted
from pairloom.data.texts import EMOJI, count_words, says_nothing
from pairloom.data.wording import listed
from pairloom.numeric.blocks import Matrix

if TYPE_CHECKING:
    from sklearn.feature_extraction.text import TfidfTransformer

MAX_TERMS = 50_000
SHORT_TEXT = 25  # different words, on average
LONGEST_WORD = 24
SMALLEST_GROUP = 3
EMOJI_WEIGHT = 5**0.5
"""An emoji makes one piece, and must weigh as much as the five of an average word."""


def joined_text(dataset: Dataset, columns: list[str]) -> pd.Series:
    """Return each row's text columns as one text, without those that say nothing."""
    texts = [column_text(dataset, column) for column in columns]
    first, *rest = [text.mask(says_nothing(text), "") for text in texts]
    return sum((" " + text for text in rest), first).str.strip()


def count_pieces(counts: sparse.csr_matrix, words: pd.Index) -> tuple[sparse.csr_matrix, pd.Index]:
    """Turn counts of words into counts of their three-letter pieces: " ca", "car", "ard", "rd "."""
    from sklearn.feature_extraction.text import CountVectorizer

    if words.empty:
        return counts, words
    cutter = CountVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    pieces = cutter.fit_transform(words.str.slice(0, LONGEST_WORD).tolist())
    return counts @ pieces, pd.Index(cutter.get_feature_names_out(), dtype="str")


@dataclass(frozen=True)
class Words:
    columns: list[str]
    in_pieces: bool
    vocabulary: pd.Index
    weights: "TfidfTransformer"

    def encode(self, dataset: Dataset) -> Matrix:
        counts, terms = count_words(joined_text(dataset, self.columns))
        if self.in_pieces:
            counts, terms = count_pieces(counts, terms)
        places = self.vocabulary.get_indexer(terms)
        known = np.flatnonzero(places >= 0)
        ones, shape = np.ones(len(known), np.float32), (len(terms), len(self.vocabulary))
        return self.weigh(counts @ sparse.csr_matrix((ones, (known, places[known])), shape))

    def weigh(self, counts: sparse.csr_matrix) -> Matrix:
        counts.sort_indices()
        return sparse.csr_matrix(self.weights.transform(counts) if counts.nnz else counts)


def fit_words(dataset: Dataset, columns: list[str]) -> Fitted:
    """Short texts share few whole words, so theirs are cut up: "top up" then meets "topped-up"."""
    from sklearn.feature_extraction.text import TfidfTransformer  # slow to import

    texts = joined_text(dataset, columns)
    counts, terms = count_words(texts)
    in_pieces = counts.nnz <= SHORT_TEXT * dataset.n_rows
    if in_pieces:
        counts, terms = count_pieces(counts, terms)
    used = counts.getnnz(axis=0)
    # A term in one text alone relates it to no other, unless its copies make a group.
    copies = texts.duplicated().to_numpy()
    shared = (used - counts[copies].getnnz(axis=0) > 1) | (used >= SMALLEST_GROUP)
    wanted = min(MAX_TERMS, shared.sum() or len(terms))
    common = np.sort(np.lexsort((-used, ~shared))[:wanted])
    counts, terms = counts[:, common], terms[common]
    weights = TfidfTransformer(sublinear_tf=True)
    if wanted:
        weights.fit(counts)
        if in_pieces:
            weights.idf_[matches(trimmed(pd.Series(terms)), f"[{EMOJI}]")] *= EMOJI_WEIGHT
    encoder = Words(columns, in_pieces, terms, weights)
    parts = "the words and parts of words" if in_pieces else "the words"
    report = [
        f"Compared texts in {listed(columns)} by {parts} they share, rare ones counting most."
    ]
    return Fitted(encoder.weigh(counts), terms.tolist(), report, encoder)
