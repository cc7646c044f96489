"""Whether texts are in English. Names, codes and jargon are given the benefit of the doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

MOST_TEXTS, MOST_LETTERS = 1000, 300
LIKELY, CERTAIN = 10, 1000
"""The odds of another language against English."""
TOLERATED = 0.03
"""The share of texts that are likely not English. Terse technical titles reach a tenth of it."""
NO_LANGUAGE = "zxx"


@dataclass(frozen=True)
class Foreign:
    """What a sample of texts has of other languages."""

    many: bool = False
    example: str = ""
    """The least English of them, if there are many or it leaves no doubt."""


def foreign_among(texts: Sequence[str]) -> Foreign:
    if not texts:
        return Foreign()
    odds = np.array([_odds(text[:MOST_LETTERS]) for text in texts])
    likely, certain = odds > LIKELY, odds.max() > CERTAIN
    many = bool(likely.mean() >= TOLERATED and (certain or likely.sum() >= 3))
    return Foreign(many, texts[int(odds.argmax())] if many or certain else "")


def _odds(text: str) -> float:
    chances = dict(_identifier().rank(text))
    english = chances["en"] + chances.pop(NO_LANGUAGE)
    return max(chances.values()) / max(english, 1e-30)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
