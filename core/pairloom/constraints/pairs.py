"""A checked set of pairs, in an order that does not depend on how they were given."""

from collections.abc import Hashable, Iterator, Mapping, Set
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from pairloom.constraints.contradictions import ContradictionError, Ledger
from pairloom.errors import InputError

MAX_CLUSTERS = 500
Labels = Mapping[int, Hashable]


@dataclass(frozen=True, eq=False)
class PairSet:
    """Pairs of row positions, sorted, lower row first, and named rows; free of contradictions."""

    pairs: np.ndarray
    """(m, 2) rows."""
    same: np.ndarray
    """(m,) true for a must-link."""
    confirmed: np.ndarray
    """(m,) true for a pair that was listed more than once."""
    rows: np.ndarray
    """The rows that are in some pair or have a name, sorted."""
    group: np.ndarray
    """For each of `rows`, its group of must-linked rows, numbered from 0."""
    apart: np.ndarray
    """(e, 2) groups with a cannot-link or different names, sorted, lower group first."""
    name: np.ndarray
    """For each of `rows`, the number of the name it was given, or -1."""
    names: tuple[Hashable, ...]
    """In the order of their first rows."""

    @classmethod
    def from_pairs(
        cls,
        n_rows: int,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        *,
        labels: Labels | None = None,
    ) -> Self:
        """Check the answers against `n_rows` rows; raise `ContradictionError` if they clash."""
        must = as_pairs(must_link, n_rows, "must_link")
        must = must[must[:, 0] != must[:, 1]]
        cannot = as_pairs(cannot_link, n_rows, "cannot_link")
        codes = np.concatenate([_code(must, n_rows) * 2 + 1, _code(cannot, n_rows) * 2])
        codes, listed = np.unique(codes, return_counts=True)
        same = codes % 2 == 1
        pairs = np.column_stack(np.divmod(codes // 2, n_rows))

        # A name joins its rows to the first of them, and keeps that one from other names' firsts.
        named, given, names = as_labels(labels, n_rows)
        firsts = named[np.unique(given, return_index=True)[1]]
        joined = np.vstack([pairs[same], np.column_stack([firsts[given], named])])
        parted = np.vstack([pairs[~same], firsts[np.column_stack(np.triu_indices(len(names), 1))]])

        rows = np.union1d(pairs, named)
        group = components(len(rows), np.searchsorted(rows, joined))
        between = group[np.searchsorted(rows, parted)]
        inside = between[:, 0] == between[:, 1]
        if inside.any():
            chain = Ledger(joined.tolist()).path(*parted[inside][0].tolist())
            on_chain = np.isin(named, chain)
            titles = [names[number] for number in given[on_chain]]
            raise ContradictionError(
                chain, dict(zip(named[on_chain].tolist(), titles, strict=True))
            )
        apart = np.column_stack(np.divmod(np.unique(_code(between, n_rows)), n_rows))
        name = np.full(len(rows), -1)
        name[np.searchsorted(rows, named)] = given
        return cls(pairs, same, listed > 1, rows, group, apart, name, names)

    def renumbered(self, new_row: np.ndarray) -> Self:
        """Return the same answers, about a table in which row i stands at `new_row[i]`."""
        listed = np.repeat(np.arange(len(self)), 1 + self.confirmed)
        pairs, same, named = new_row[self.pairs[listed]], self.same[listed], self.name >= 0
        titles = [self.names[number] for number in self.name[named]]
        labels = dict(zip(new_row[self.rows[named]].tolist(), titles, strict=True))
        return self.from_pairs(len(new_row), pairs[same], pairs[~same], labels=labels)

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def n_groups(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    @property
    def degree(self) -> np.ndarray:
        """The number of pairs that each of `rows` is in."""
        return np.bincount(np.searchsorted(self.rows, self.pairs).ravel(), minlength=len(self.rows))

    def group_of(self, rows: ArrayLike) -> np.ndarray:
        """Return each row's group, or -1 for a row in no pair."""
        rows = np.asarray(rows)
        if not len(self.rows):
            return np.full(rows.shape, -1)
        place = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[place] == rows, self.group[place], -1)

    def implied(self, pairs: ArrayLike) -> np.ndarray:
        """Return +1 where the set puts a pair together, -1 where it keeps it apart, else 0."""
        pairs = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
        groups = self.group_of(pairs)
        known = (groups >= 0).all(axis=1)
        together = (known & (groups[:, 0] == groups[:, 1])) | (pairs[:, 0] == pairs[:, 1])
        apart = known & np.isin(_code(groups, self.n_groups), _code(self.apart, self.n_groups))
        return together.astype(np.int8) - apart.astype(np.int8)


def as_pairs(pairs: ArrayLike | None, n_rows: int, name: str) -> np.ndarray:
    """Return `pairs` as an (m, 2) array of valid row positions."""
    expected = f"{name} must be a list of (row, row) pairs of whole numbers"
    if isinstance(pairs, Iterator | Set):
        pairs = list(pairs)
    try:
        given = np.asarray([] if pairs is None else pairs)
    except ValueError as error:
        raise InputError(f"{expected}; its entries differ in length.") from error
    if given.size == 0:
        return np.empty((0, 2), dtype=np.int64)
    if given.ndim != 2 or given.shape[1] != 2:
        raise InputError(f"{expected}; got shape {given.shape}.")
    if given.dtype.kind not in "iuf" or (given != np.floor(given)).any():
        raise InputError(f"{expected}; got values of type {given.dtype}.")
    outside = given[(given < 0) | (given >= n_rows)]
    if outside.size:
        raise InputError(f"{name} names row {outside[0]}, but rows run from 0 to {n_rows - 1}.")
    return given.astype(np.int64)


def as_labels(
    labels: Labels | None, n_rows: int
) -> tuple[np.ndarray, np.ndarray, tuple[Hashable, ...]]:
    """Return the named rows in order, the number of each one's name, and the names."""
    if labels is None:
        labels = {}
    if not hasattr(labels, "items"):
        raise InputError(f"labels must be a dict of row: name; got a {type(labels).__name__}.")
    by_row = dict(labels.items())
    for row, name in by_row.items():
        if not isinstance(row, Integral) or not 0 <= row < n_rows:
            raise InputError(f"labels names row {row!r}, but rows run from 0 to {n_rows - 1}.")
        if not isinstance(name, Hashable) or name is None or name != name:
            raise InputError(f"Row {row} has the label {name!r}. Give it a name, or leave it out.")
    rows = sorted(by_row)
    numbers: dict[Hashable, int] = {}
    given = [numbers.setdefault(by_row[row], len(numbers)) for row in rows]
    if len(numbers) > MAX_CLUSTERS:
        raise InputError(f"Up to {MAX_CLUSTERS} names can be given; got {len(numbers):,}.")
    return np.array(rows, np.int64), np.array(given, np.int64), tuple(numbers)


def components(size: int, edges: np.ndarray) -> np.ndarray:
    """Return the connected component of each of `size` nodes."""
    graph = sp.coo_array((np.ones(len(edges), bool), (edges[:, 0], edges[:, 1])), (size, size))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _code(pairs: np.ndarray, base: int) -> np.ndarray:
    """Return one sortable number for each unordered pair."""
    return np.minimum(pairs[:, 0], pairs[:, 1]) * base + np.maximum(pairs[:, 0], pairs[:, 1])
