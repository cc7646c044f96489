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

MAX_TERMS = 50_000
SHORT_TEXT = 25  # different words, on average
LONGEST_WORD = 24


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


def count_pieces(counts: sparse.csr_matrix, words: pd.Index) -> tuple[sparse.csr_matrix, pd.Index]:
    """Turn counts of words into counts of their three-letter pieces: " ca", "car", "ard", "rd "."""
    padded = pd.Series(" " + words.str.slice(0, LONGEST_WORD) + " ")
    lengths = padded.str.len()
    pieces = pd.concat(
        padded[lengths >= at + 3].str.slice(at, at + 3) for at in range(LONGEST_WORD)
    )
    codes, distinct = pd.factorize(pieces, sort=True)
    ones = np.ones(len(codes), np.float32)
    return counts @ sparse.csr_matrix(
        (ones, (pieces.index, codes)), (len(words), len(distinct))
    ), distinct


@dataclass(frozen=True)
class Words:
    columns: list[str]
    in_pieces: bool
    vocabulary: pd.Index
    idf: np.ndarray

    def encode(self, dataset: Dataset) -> Matrix:
        found = count_words(joined_text(dataset, self.columns))
        return self.weigh(*(count_pieces(*found) if self.in_pieces else found))

    def weigh(self, counts: sparse.csr_matrix, terms: pd.Index) -> Matrix:
        places = self.vocabulary.get_indexer(terms)
        known = np.flatnonzero(places >= 0)
        ones, shape = np.ones(len(known), np.float32), (len(terms), len(self.vocabulary))
        counts = counts @ sparse.csr_matrix((ones, (known, places[known])), shape)
        counts.sort_indices()
        counts.data = 1 + np.log(counts.data)
        return sparse.csr_matrix(scaling.tfidf(counts, self.idf))


def fit_words(dataset: Dataset, columns: list[str]) -> Fitted:
    """Short texts share few whole words, so theirs are cut up: "top up" then meets "topped-up"."""
    counts, terms = count_words(joined_text(dataset, columns))
    in_pieces = counts.nnz <= SHORT_TEXT * dataset.n_rows
    if in_pieces:
        counts, terms = count_pieces(counts, terms)
    used = counts.getnnz(axis=0)
    # A term in one text alone relates it to no other.
    wanted = min(MAX_TERMS, (used > 1).sum() or len(terms))
    common = np.sort(np.argsort(-used, kind="stable")[:wanted])
    idf = scaling.inverse_document_frequency(counts)[common]
    encoder = Words(columns, in_pieces, terms[common], idf)
    matrix = encoder.weigh(counts, terms)
    parts = "the words and parts of words" if in_pieces else "the words"
    report = [
        f"Compared texts in {listed(columns)} by {parts} they share, rare ones counting most."
    ]
    if blank := int((scaling.squared_lengths(matrix) == 0).sum()):
        report.append(f"Found no usable words in {counted(blank, 'row')}; those count as alike.")
    return Fitted(matrix, encoder.vocabulary.tolist(), report, encoder)
