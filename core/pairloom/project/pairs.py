"""Stored pairs against the current rows: in force, in conflict, or naming a missing row."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pairloom.constraints.contradictions import Ledger
from pairloom.project.state import Statement

SHOWN_CHAIN_ROWS = 8


class Pair(NamedTuple):
    """A stored pair with its rows' positions, which are -1 for an id that is not in the data."""

    a: str
    b: str
    same: bool
    confirmed: bool
    author: str
    source: str
    note: str
    created_at: str
    row_a: int
    row_b: int


@dataclass(frozen=True)
class Conflict:
    """A pair that waits, unused, because it contradicts earlier ones."""

    pair: Pair
    links: tuple[Pair, ...]
    """The must-links of the chain in order, then its cannot-link. `pair` is one of them."""
    chain: tuple[str, ...]
    """The ids along the must-links."""

    @property
    def is_disagreement(self) -> bool:
        return len({link.author for link in self.links}) > 1

    def __str__(self) -> str:
        first, last, chain = self.chain[0], self.chain[-1], list(self.chain)
        if len(chain) == 1:
            return f"Row {first} has a cannot-link with itself."
        if len(chain) > SHOWN_CHAIN_ROWS:
            chain[SHOWN_CHAIN_ROWS - 2 : -1] = ["…"]
        path = " - ".join(chain)
        return f"Rows {first} and {last} have a cannot-link, but must-links join them: {path}."


@dataclass(frozen=True)
class SortedPairs:
    in_force: list[Pair]
    conflicts: list[Conflict]
    unmatched: list[Pair]

    @classmethod
    def from_statements(cls, statements: Iterable[Statement], ids: pd.Index) -> Self:
        """Sort pairs, oldest first, so that a later pair never overrules an earlier one."""
        statements = list(statements)
        rows = rows_of(ids, [end for each in statements for end in each[:2]]).reshape(-1, 2)
        ledger: Ledger[int] = Ledger()
        in_force, unmatched, refused = [], [], []
        for statement, (a, b) in zip(statements, rows.tolist(), strict=True):
            pair = Pair(*statement, a, b)
            if a < 0 or b < 0:
                unmatched.append(pair)
            elif chain := ledger.add(a, b, pair.same):
                refused.append((pair, chain))
            else:
                in_force.append(pair)
        return cls(in_force, _conflicts(refused, in_force), unmatched)

    def for_engine(self, same: bool) -> np.ndarray:
        """Return one kind of pair as rows, with each confirmed pair listed twice."""
        kind = [(p.row_a, p.row_b, 1 + p.confirmed) for p in self.in_force if p.same == same]
        table = np.array(kind, dtype=np.int64).reshape(-1, 3)
        return np.repeat(table[:, :2], table[:, 2], axis=0)


def rows_of(ids: pd.Index, wanted: Iterable[str]) -> np.ndarray:
    """Return the position of each wanted id, or -1. `ids` must have the object dtype."""
    return ids.get_indexer(pd.Index(list(wanted), dtype=object))


def _conflicts(refused: list[tuple[Pair, list[int]]], in_force: list[Pair]) -> list[Conflict]:
    if not refused:
        return []
    known = [*in_force, *(pair for pair, _ in refused)]
    between = {(frozenset((p.row_a, p.row_b)), p.same): p for p in known}
    conflicts = []
    for pair, chain in refused:
        links = [between[frozenset(ends), True] for ends in pairwise(chain)]
        links.append(between[frozenset((chain[0], chain[-1])), False])
        id_of = {row: name for p in links for row, name in [(p.row_a, p.a), (p.row_b, p.b)]}
        conflicts.append(Conflict(pair, tuple(links), tuple(id_of[row] for row in chain)))
    return conflicts
