"""Stored pairs against the current rows: in force, waiting, or naming a missing row."""

from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from pairloom.constraints import ContradictionError, PairSet
from pairloom.constraints.contradictions import Ledger
from pairloom.constraints.pairs import components
from pairloom.project.pair_table import PairTable
from pairloom.project.pairs import Conflict, Pair

NO_LINKS = np.empty((0, 2), np.int64)


class SortedPairs:
    def __init__(
        self, table: PairTable, conflicts: list[Conflict], unmatched: list[Pair], n_rows: int
    ) -> None:
        self.table, self.conflicts, self.unmatched = table, conflicts, unmatched
        self.pair_set = PairSet.from_arrays(n_rows, table.ends, table.same, table.confirmed)

    @classmethod
    def from_table(cls, table: PairTable, n_rows: int) -> Self:
        """Sort pairs, oldest first, so that a later pair never overrules an earlier one."""
        matched = np.minimum(*table.ends.T) >= 0
        usable, unmatched = table[matched & ~table.overruled], table[~matched].records()
        overruled = _waiting(table[matched & table.overruled])
        with suppress(ContradictionError):  # the usual case needs no walk through the pairs
            return cls(usable, overruled, unmatched, n_rows)
        accepted, chains = _sift(usable, n_rows)
        conflicts = _conflicts(usable, accepted, chains)
        return cls(usable[accepted], overruled + conflicts, unmatched, n_rows)

    @cached_property
    def in_force(self) -> list[Pair]:
        return self.table.records()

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
        # Each cluster joins in as one more row, numbered after the others.
        stand_ins = len(held) + wanted[bound]
        clusters = np.unique(stand_ins)
        joined = np.column_stack([stand_ins, pairs.rows[bound]])
        parted = clusters[np.column_stack(np.triu_indices(len(clusters), 1))]
        return self._keeping(_sift(self.table, clusters[-1] + 1, joined, parted)[0])

    def holding(self, labels: np.ndarray) -> Self:
        """Make the pairs wait that these clusters break."""
        broken = self.broken_by(labels)
        return self._keeping(~broken) if broken.any() else self

    def broken_by(self, labels: np.ndarray) -> np.ndarray:
        """Tell which pairs in force do not hold. A row in no cluster breaks none."""
        a, b = labels[self.table.ends.T]
        return (a >= 0) & (b >= 0) & ((a == b) != self.table.same)

    def rows_broken_by(self, labels: np.ndarray) -> np.ndarray:
        return np.unique(self.table.ends[self.broken_by(labels)])

    def _keeping(self, kept: np.ndarray) -> Self:
        conflicts = self.conflicts + _waiting(self.table[~kept])
        return type(self)(self.table[kept], conflicts, self.unmatched, self.pair_set.n_rows)


def _waiting(table: PairTable) -> list[Conflict]:
    return [Conflict(pair, (pair,)) for pair in table.records()]


def _sift(
    table: PairTable, n_rows: int, joined: np.ndarray = NO_LINKS, parted: np.ndarray = NO_LINKS
) -> tuple[np.ndarray, list[list[int]]]:
    """Tell which pairs agree with the given links and with those before; give the others' chains.

    Only a group of must-linked rows with a cannot-link inside it has to be walked through.
    """
    group = components(n_rows, np.vstack([joined, table[table.same].ends]))
    first, second = group[np.vstack([parted, table[~table.same].ends]).T]
    torn = np.isin(group, first[first == second])

    def suspects(ends: np.ndarray) -> np.ndarray:
        return np.flatnonzero(torn[ends[:, 0]] & np.equal(*group[ends.T]))

    ledger: Ledger[int] = Ledger(joined[suspects(joined)].tolist())
    for a, b in parted[suspects(parted)].tolist():
        ledger.add(a, b, same=False)
    accepted, walked = np.ones(len(table), bool), suspects(table.ends)
    chains = list(map(ledger.add, *table.ends[walked].T.tolist(), table.same[walked].tolist()))
    accepted[walked] = [chain is None for chain in chains]
    return accepted, [chain for chain in chains if chain]


def _conflicts(table: PairTable, accepted: np.ndarray, chains: list[list[int]]) -> list[Conflict]:
    on_chains = table[np.logical_and(*np.isin(table.ends.T, np.concatenate(chains)))]
    between = {(frozenset((p.row_a, p.row_b)), p.same): p for p in on_chains.records()}
    conflicts = []
    for pair, chain in zip(table[~accepted].records(), chains, strict=True):
        links = [between[frozenset(ends), True] for ends in pairwise(chain)]
        links.append(between[frozenset((chain[0], chain[-1])), False])
        id_of = {row: name for p in links for row, name in [(p.row_a, p.a), (p.row_b, p.b)]}
        conflicts.append(Conflict(pair, tuple(links), tuple(id_of[row] for row in chain)))
    return conflicts
