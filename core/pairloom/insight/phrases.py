"""The words and short phrases of some texts that could say what they are about."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from pairloom.data.cells import matches, trimmed
from pairloom.data.texts import UNSPACED, split_words

LONGEST_PHRASE = 3
CAPITALS_SHARE = 1 / 3  # many people type an acronym in lower case
NEGATIONS = r"(?i)\b([a-z]+n['’]t|cannot)\b"
ENDINGS = r"(?i)['’](s|m|d|ve|ll|re)\b"
# Numbers, lone letters, and the particles and endings of Japanese.
SLIGHT_WORDS = r"^(\d|[\p{Ll}\p{Thai}]$|\p{Hiragana}{1,2}$)"

# scikit-learn's list holds words that can be a subject, and lacks some that cannot.
SUBJECTS = "amount bill bottom call detail empty fire front interest mill move name side system top"
CHATTER = "did does doing just got like need want know tell im ive hi hello thanks"
STOP_WORDS = (ENGLISH_STOP_WORDS - set(SUBJECTS.split())) | set(CHATTER.split())
# Stepped over, so that "change my pin" and "change the pin" are one phrase.
SKIPPED = "a an the my your our their his her its this that is are was were be been being has have"
PARTICLES = ("up", "out", "off", "back", "down")


def count_phrases(texts: pd.Series, least: int = 2) -> tuple[sp.csr_matrix, list[str]]:
    """Return which texts use each phrase of up to three words, for phrases in `least` texts."""
    texts = texts.str.replace(NEGATIONS, "not", regex=True).str.replace(ENDINGS, "", regex=True)
    codes, starts, words = split_words(texts)
    rows = np.repeat(np.arange(len(texts)), np.diff(starts))
    kept = ~words.isin(["", *SKIPPED.split()])[codes]
    codes, rows = codes[kept], rows[kept]
    spelled = trimmed(pd.Series(words))
    telling = ~(words.isin(STOP_WORDS) | matches(spelled, SLIGHT_WORDS))
    opens, closes = telling | (words == "not"), telling | words.isin(PARTICLES)
    vocabulary = words.to_numpy(object)

    phrases: list[str] = []
    blocks, keys = [], np.zeros(len(codes), np.int64)
    for length in range(1, LONGEST_PHRASE + 1):
        last = codes[length - 1 :]
        first = codes[: len(last)]
        keys = pd.factorize(keys[: len(last)] * len(words) + last)[0]
        whole = (rows[: len(last)] == rows[length - 1 :]) & (telling[first] | telling[last])
        at = np.flatnonzero(whole & opens[first] & closes[last])
        _, example, which = np.unique(keys[at], return_index=True, return_inverse=True)
        shape = len(texts), len(example)
        used = sp.csr_matrix((np.ones(len(at), np.float32), (rows[at], which)), shape).sign()
        common = np.flatnonzero(used.getnnz(axis=0) >= least)
        blocks.append(used[:, common])
        phrases += map(" ".join, vocabulary[codes[at[example[common], None] + np.arange(length)]])
    joined = pd.Series(phrases, dtype="str")
    unspaced = matches(trimmed(joined), f"^[{UNSPACED} ]+$")
    joined = joined.mask(unspaced, joined.str.replace(" ", ""))
    return sp.hstack(blocks, format="csr"), joined.tolist()


def acronyms(texts: pd.Series) -> dict[str, str]:
    """Return, by their lower case, the words often written in capitals, such as ATM and ATMs."""
    calm = texts[texts != texts.str.upper()]
    counts = calm.str.findall(r"\b[A-Za-z]{2,6}\b").explode().value_counts()
    words = counts.index.astype("str")
    often = counts > CAPITALS_SHARE * counts.groupby(words.str.lower()).transform("sum")
    found = words[often & words.str.fullmatch("[A-Z]{2,}s?")]
    return {word.lower(): word for word in found[::-1]}  # the commonest spelling wins
