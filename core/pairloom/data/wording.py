"""Phrases that notes and error messages share."""

from collections.abc import Collection
from itertools import islice


def quoted(value: object) -> str:
    """Quote a user's cell or column name, cut short if it would swamp the sentence."""
    text = " ".join(str(value).split())
    return f"'{text[:57]}...'" if len(text) > 60 else f"'{text}'"


def listed(values: Collection[object], most: int = 6) -> str:
    """Return "'a', 'b' and 3 more"."""
    words = [quoted(value) for value in islice(values, most)]
    if len(values) > most:
        words.append(f"{len(values) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
