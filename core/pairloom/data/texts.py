"""The words of a text in any script, and the stock answers that say nothing."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pairloom.data.cells import is_missing, matches, trimmed

EMOJI = r"\x{1F000}-\x{1FAFF}\x{2300}-\x{23FF}\x{2600}-\x{27BF}\x{2B00}-\x{2BFF}"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Apostrophes, joiners, and an emoji's style and skin tone: none makes another word.
SILENT = r"['’\x{200C}\x{200D}\x{FE0E}\x{FE0F}\x{1F3FB}-\x{1F3FF}]"

# A stock answer is a refusal with nothing but padding around it: "No further comments, thanks".
REFUSALS = (
    "no|none|nope|nah|nothing|nil|na|n a|idk|dunno|unsure|not (really|sure|applicable)"
    "|(dont|do not) know"
    "|nein|nichts|keine?|k a|weiß nicht|non|rien|aucune?|ras|pas de|je ne sais pas"
    "|nada|ningun[oa]|ningún|sin|no sé|não( sei)?|nenhuma?|sem|niente|nulla|nessuno?|nee|niets|geen"
    "|нет|ничего|без|не знаю|لا( يوجد| شيء)?|नहीं|पता नहीं"
    "|[暂暫]?[无無]|[没沒]有?|不知道|なし|無し|ない(です)?|ありません|없음|없습니다|없어요|ไม่มี"
)
PADDING = (
    "i|have|comments?|answer|idea|opinion|suggestions?|feedback|further|more|else|much|really"
    "|to (add|say)|at (all|this time|the moment)|for now|in particular|thanks|thank you"
    "|kommentar|angabe|danke|commentaires?|à (dire|signaler|ajouter)|merci|comentarios?|gracias"
    "|comentários?|commento|commentaar|комментариев|تعليق|कोई|कुछ|टिप्पणी"
    "|意[见見]|建[议議]|[评評][论論]|了|特に|특별히|ความคิดเห็น|ครับ|ค่ะ"
)
SPACED_ANSWER, UNSPACED_ANSWER = (
    rf"^(({PADDING}){gap})*({REFUSALS})({gap}({REFUSALS}|{PADDING}))*$" for gap in (" ", " ?")
)
LONGEST_STOCK_ANSWER = 40


def says_nothing(texts: pd.Series) -> np.ndarray:
    """Tell which texts are gaps, mere punctuation, or stock answers such as "No comment"."""
    text = trimmed(texts)
    short = np.asarray(pc.utf8_length(text)) <= LONGEST_STOCK_ANSWER
    nothing = is_missing(text)
    plain = _plain(text.filter(short))
    unspaced = matches(plain, f"[{UNSPACED}]") & matches(plain, UNSPACED_ANSWER)
    nothing[short] |= unspaced | matches(plain, f"^$|{SPACED_ANSWER}")
    return nothing


def split_words(texts: pd.Series) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    """Return a code for each word of each text in turn, where each text starts, and the words."""
    text = _plain(trimmed(texts))
    if (unspaced := matches(text, f"[{UNSPACED}{EMOJI}]")).any():
        from icu4py.breakers import WordBreaker

        spaced = [" ".join(WordBreaker(each, "")) for each in text.filter(unspaced).to_pylist()]
        text = pc.replace_with_mask(text, unspaced, pa.array(spaced, text.type))
    tokens = pc.ascii_split_whitespace(text)
    codes, words = pd.factorize(pd.Series(pc.list_flatten(tokens), dtype="str"), sort=True)
    return codes, np.concatenate([[0], np.cumsum(pc.list_value_length(tokens))]), words


def count_words(texts: pd.Series) -> tuple[sparse.csr_matrix, pd.Index]:
    """Return how often each text uses each word, and the words. An emoji is a word."""
    codes, starts, words = split_words(texts)
    counts = sparse.csr_matrix(
        (np.ones(len(codes), np.float32), codes, starts), (len(texts), len(words))
    )
    counts.sum_duplicates()
    return counts[:, words != ""], words[words != ""]


def name_words(name: str) -> str:
    """Return "patient id" for `PatientID` or `patient_id`, and "id 2" for `ID2`."""
    parted = re.sub(r"([a-z])([A-Z])", r"\1 \2", name[:200])
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", parted.lower()))


def _plain(text: pa.Array) -> pa.Array:
    """Return texts in lower case and one spelling, with a space for all that is not a word."""
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    if (foreign := ~np.asarray(pc.string_is_ascii(text))).any():
        composed = [_composed(each) for each in text.filter(foreign).to_pylist()]
        text = pc.replace_with_mask(text, foreign, pa.array(composed, text.type))
    text = pc.replace_substring_regex(pc.utf8_lower(text), SILENT, "")
    # Lone spaces are left alone: replacing each of them would take most of the time.
    other = rf"[^\pL\pN\pM{EMOJI} ]"
    return pc.ascii_trim_whitespace(pc.replace_substring_regex(text, rf" ?({other} ?)+|  +", " "))


def _composed(text: str) -> str:
    # NFKC takes the Thai vowel "am" apart, and the dictionary then misses its words.
    return unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "\u0e33")
