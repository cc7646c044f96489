"""The record of a pair, and of a pair that has to wait."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pairloom.errors import InputError

SHOWN_CHAIN_ROWS = 8
PairKey = tuple[str, str, bool]


class Pair(NamedTuple):
    a: str
    b: str
    same: bool
    confirmed: bool
    author: str
    source: str
    note: str
    created_at: str
    overruled: bool = False
    """Someone else has since placed its rows otherwise, by hand."""
    row_a: int = -1
    """With `row_b`, its rows' positions once looked up; -1 for an id that is not in the data."""
    row_b: int = -1


def pair_key(a: str, b: str, same: bool) -> PairKey:
    return (a, b, same) if a <= b else (b, a, same)


def rows_of(ids: pd.Index, wanted: Iterable[str]) -> np.ndarray:
    """Return the position of each wanted id, or -1. `ids` must have the object dtype."""
    return ids.get_indexer(pd.Index(list(wanted), dtype=object))


@dataclass(frozen=True)
class Conflict:
    """A pair that waits, unused, because it contradicts earlier ones or what was done by hand."""

    pair: Pair
    links: tuple[Pair, ...]
    """The must-links of the chain in order, then its cannot-link. `pair` is one of them."""
    chain: tuple[str, ...] = ()
    """The ids along the must-links. Empty if it is the clusters that the pair goes against."""

    @property
    def is_disagreement(self) -> bool:
        return self.pair.overruled or len({link.author for link in self.links}) > 1

    def __str__(self) -> str:
        if not self.chain:
            kind = "must-link" if self.pair.same else "cannot-link"
            return (
                f"The {kind} between rows {self.pair.a} and {self.pair.b} goes against clusters "
                "that were signed off, labelled, named or arranged by hand."
            )
        first, last, chain = self.chain[0], self.chain[-1], list(self.chain)
        if len(chain) == 1:
            return f"Row {first} has a cannot-link with itself."
        if len(chain) > SHOWN_CHAIN_ROWS:
            chain[SHOWN_CHAIN_ROWS - 2 : -1] = ["…"]
        path = " - ".join(chain)
        return f"Rows {first} and {last} have a cannot-link, but must-links join them: {path}."


class ConflictError(InputError):
    """A refusal that names rows by id. A page can describe them instead, from `conflict`."""

    def __init__(self, conflict: Conflict, message: str = "") -> None:
        super().__init__(message or str(conflict))
        self.conflict = conflict
