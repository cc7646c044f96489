"""Text as weighted words (TF-IDF). It needs no model and no network."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from pairloom.data.cells import column_text, is_missing, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.features.blocks import Fitted
from pairloom.data.wording import counted, listed
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix

MAX_WORDS = 50_000


def joined_text(dataset: Dataset, columns: list[str]) -> pd.Series:
    """Return each row's text columns as one text."""
    texts = [column_text(dataset, column) for column in columns]
    first, *rest = [text.mask(is_missing(trimmed(text)), "") for text in texts]
    return sum((" " + text for text in rest), first).str.strip()


def count_words(texts: pd.Series) -> tuple[sparse.csr_matrix, pd.Index]:
    """Return how often each text uses each word, and the words."""
    text = pc.utf8_lower(pc.utf8_normalize(trimmed(texts), "NFKC"))
    # Chinese and Japanese have no spaces; a character is the nearest thing to a word.
    text = pc.replace_substring_regex(text, r"([\p{Han}\p{Hiragana}\p{Katakana}])", r" \1 ")
    text = pc.replace_substring_regex(
        pc.replace_substring_regex(text, "['’]", ""), r"[^\pL\pN\pM ]+", " "
    )
    tokens = pc.ascii_split_whitespace(text)
    codes, words = pd.factorize(pd.Series(pc.list_flatten(tokens), dtype="str"), sort=True)
    starts = np.concatenate([[0], np.cumsum(pc.list_value_length(tokens))])
    counts = sparse.csr_matrix(
        (np.ones(len(codes), np.float32), codes, starts), (len(texts), len(words))
    )
    counts.sum_duplicates()
    return counts[:, words != ""], words[words != ""]


@dataclass(frozen=True)
class Words:
    columns: list[str]
    vocabulary: pd.Index
    idf: np.ndarray

    def encode(self, dataset: Dataset) -> Matrix:
        return self.weigh(*count_words(joined_text(dataset, self.columns)))

    def weigh(self, counts: sparse.csr_matrix, words: pd.Index) -> Matrix:
        places = self.vocabulary.get_indexer(words)
        known = np.flatnonzero(places >= 0)
        shape = (len(words), len(self.vocabulary))
        counts = counts @ sparse.csr_matrix(
            (np.ones(len(known), np.float32), (known, places[known])), shape
        )
        counts.sort_indices()
        counts.data = 1 + np.log(counts.data)
        return sparse.csr_matrix(scaling.tfidf(counts, self.idf))


def fit_words(dataset: Dataset, columns: list[str]) -> Fitted:
    counts, words = count_words(joined_text(dataset, columns))
    used = counts.getnnz(axis=0)
    # A word in one text alone relates it to no other.
    common = np.argsort(-used, kind="stable")[: min(MAX_WORDS, (used > 1).sum() or len(words))]
    common = np.sort(common)
    encoder = Words(columns, words[common], scaling.inverse_document_frequency(counts)[common])
    matrix = encoder.weigh(counts, words)
    report = [
        f"Compared the text in {listed(columns)} by its words ({len(common):,} different ones), "
        "rare words counting most."
    ]
    if blank := int((scaling.squared_lengths(matrix) == 0).sum()):
        report.append(
            f"Found no usable words in {counted(blank, 'row')}; their texts count as alike."
        )
    return Fitted(matrix, encoder.vocabulary.tolist(), report, encoder)
