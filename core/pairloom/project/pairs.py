"""Stored pairs against the current rows: in force, in conflict, or naming a missing row."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pairloom.constraints import ContradictionError, PairSet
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
    must_link: np.ndarray
    """With `cannot_link`, the pairs in force as the engine takes them: confirmed ones twice."""
    cannot_link: np.ndarray
    pair_set: PairSet

    @classmethod
    def from_statements(cls, statements: Iterable[Statement], ids: pd.Index) -> Self:
        """Sort pairs, oldest first, so that a later pair never overrules an earlier one."""
        statements = list(statements)
        rows = rows_of(ids, [end for each in statements for end in each[:2]]).reshape(-1, 2)
        matched = np.minimum(rows[:, 0], rows[:, 1]) >= 0
        ends = rows.tolist()
        stored = [Pair(*each, a, b) for each, (a, b) in zip(statements, ends, strict=True)]
        usable, unmatched = list(compress(stored, matched)), list(compress(stored, ~matched))
        with suppress(ContradictionError):  # the usual case needs no walk through the pairs
            return cls._of(usable, [], unmatched, len(ids))
        ledger: Ledger[int] = Ledger()
        chains = [(pair, ledger.add(pair.row_a, pair.row_b, pair.same)) for pair in usable]
        in_force = [pair for pair, chain in chains if not chain]
        refused = [(pair, chain) for pair, chain in chains if chain]
        return cls._of(in_force, _conflicts(refused, in_force), unmatched, len(ids))

    @classmethod
    def _of(
        cls, in_force: list[Pair], conflicts: list[Conflict], unmatched: list[Pair], n_rows: int
    ) -> Self:
        fields = [value for p in in_force for value in (p.row_a, p.row_b, p.same, p.confirmed)]
        table = np.array(fields, dtype=np.int64).reshape(-1, 4)
        table = np.repeat(table, 1 + table[:, 3], axis=0)
        must, cannot = (table[table[:, 2] == same, :2] for same in (True, False))
        pair_set = PairSet.from_pairs(n_rows, must, cannot)
        return cls(in_force, conflicts, unmatched, must, cannot, pair_set)


def rows_of(ids: pd.Index, wanted: Iterable[str]) -> np.ndarray:
    """Return the position of each wanted id, or -1. `ids` must have the object dtype."""
    return ids.get_indexer(pd.Index(list(wanted), dtype=object))


def _conflicts(refused: list[tuple[Pair, list[int]]], in_force: list[Pair]) -> list[Conflict]:
    known = [*in_force, *(pair for pair, _ in refused)]
    between = {(frozenset((p.row_a, p.row_b)), p.same): p for p in known}
    conflicts = []
    for pair, chain in refused:
        links = [between[frozenset(ends), True] for ends in pairwise(chain)]
        links.append(between[frozenset((chain[0], chain[-1])), False])
        id_of = {row: name for p in links for row, name in [(p.row_a, p.a), (p.row_b, p.b)]}
        conflicts.append(Conflict(pair, tuple(links), tuple(id_of[row] for row in chain)))
    return conflicts
