"""Stored pairs against the current rows: in force, waiting, or naming a missing row."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, compress, pairwise
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pairloom.constraints import ContradictionError, PairSet
from pairloom.constraints.contradictions import Ledger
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
                "that were locked, labelled, named or arranged by hand."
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


class SortedPairs:
    def __init__(
        self, in_force: list[Pair], conflicts: list[Conflict], unmatched: list[Pair], n_rows: int
    ) -> None:
        self.in_force, self.conflicts, self.unmatched = in_force, conflicts, unmatched
        self._n_rows = n_rows
        fields = [value for p in in_force for value in (p.row_a, p.row_b, p.same, p.confirmed)]
        table = np.array(fields, dtype=np.int64).reshape(-1, 4)
        self._ends, self._same = table[:, :2], table[:, 2] == 1
        table = np.repeat(table, 1 + table[:, 3], axis=0)  # the engine takes confirmed ones twice
        self.must_link, self.cannot_link = (table[table[:, 2] == same, :2] for same in (1, 0))
        self.pair_set = PairSet.from_pairs(n_rows, self.must_link, self.cannot_link)

    @classmethod
    def from_pairs(cls, pairs: Iterable[Pair], ids: pd.Index) -> Self:
        """Sort pairs, oldest first, so that a later pair never overrules an earlier one."""
        pairs = list(pairs)
        rows = rows_of(ids, [end for each in pairs for end in each[:2]]).reshape(-1, 2)
        matched = np.minimum(rows[:, 0], rows[:, 1]) >= 0
        ends = zip(pairs, rows.tolist(), strict=True)
        located = [Pair._make((*each[:-2], a, b)) for each, (a, b) in ends]
        found, unmatched = list(compress(located, matched)), list(compress(located, ~matched))
        usable = [pair for pair in found if not pair.overruled]
        overruled = [Conflict(pair, (pair,)) for pair in found if pair.overruled]
        with suppress(ContradictionError):  # the usual case needs no walk through the pairs
            return cls(usable, overruled, unmatched, len(ids))
        in_force, refused = _sift(Ledger(), usable)
        return cls(in_force, overruled + _conflicts(refused, in_force), unmatched, len(ids))

    def under(self, held: np.ndarray) -> Self:
        """Make the pairs wait that cannot hold while each row stays in its `held` cluster."""
        pairs = self.pair_set
        wanted = held[pairs.rows]
        bound = wanted >= 0
        homes = np.full(pairs.n_groups, -1)
        homes[pairs.group[bound]] = wanted[bound]
        first, second = homes[pairs.apart].T
        if (homes[pairs.group] == wanted)[bound].all() and ((first != second) | (first < 0)).all():
            return self
        # Each cluster joins the ledger as one more row, numbered below 0.
        stand_ins = (-1 - wanted[bound]).tolist()
        ledger = Ledger(zip(stand_ins, pairs.rows[bound].tolist(), strict=True))
        for one, other in combinations(set(stand_ins), 2):
            ledger.add(one, other, same=False)
        in_force, refused = _sift(ledger, self.in_force)
        return self._with(in_force, [pair for pair, _ in refused])

    def holding(self, labels: np.ndarray) -> Self:
        """Make the pairs wait that these clusters break."""
        if not (broken := self.broken_by(labels)).any():
            return self
        kept, waiting = (list(compress(self.in_force, which)) for which in (~broken, broken))
        return self._with(kept, waiting)

    def broken_by(self, labels: np.ndarray) -> np.ndarray:
        """Tell which pairs in force do not hold. A row in no cluster breaks none."""
        a, b = labels[self._ends].T
        return (a >= 0) & (b >= 0) & ((a == b) != self._same)

    def rows_broken_by(self, labels: np.ndarray) -> np.ndarray:
        return np.unique(self._ends[self.broken_by(labels)])

    def _with(self, in_force: list[Pair], waiting: list[Pair]) -> Self:
        conflicts = self.conflicts + [Conflict(pair, (pair,)) for pair in waiting]
        return type(self)(in_force, conflicts, self.unmatched, self._n_rows)


def rows_of(ids: pd.Index, wanted: Iterable[str]) -> np.ndarray:
    """Return the position of each wanted id, or -1. `ids` must have the object dtype."""
    return ids.get_indexer(pd.Index(list(wanted), dtype=object))


def _sift(
    ledger: Ledger[int], pairs: list[Pair]
) -> tuple[list[Pair], list[tuple[Pair, list[int]]]]:
    chains = [(pair, ledger.add(pair.row_a, pair.row_b, pair.same)) for pair in pairs]
    return [p for p, chain in chains if not chain], [(p, chain) for p, chain in chains if chain]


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
