"""A checked set of pairs, in an order that does not depend on how they were given."""

from collections.abc import Hashable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from pairloom.constraints.contradictions import ContradictionError, Ledger
from pairloom.errors import InputError

MAX_CLUSTERS = 500
ROW_BITS = 30
Labels = Mapping[int, Hashable]


@dataclass(frozen=True, eq=False)
class PairSet:
    """Pairs of row positions, sorted, lower row first, and named rows; free of contradictions."""

    n_rows: int
    pairs: np.ndarray
    """(m, 2) rows."""
    ends: np.ndarray
    """(m, 2) the same, as places in `rows`."""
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
        cannot = as_pairs(cannot_link, n_rows, "cannot_link")
        same = np.arange(len(must) + len(cannot)) < len(must)
        return cls.from_arrays(n_rows, np.vstack([must, cannot]), same, False, labels)

    @classmethod
    def from_arrays(
        cls,
        n_rows: int,
        pairs: np.ndarray,
        same: np.ndarray,
        confirmed: np.ndarray | bool,
        labels: Labels | None = None,
    ) -> Self:
        """Like `from_pairs`, for (m, 2) rows that are known to exist."""
        pairs, same, confirmed = _distinct(pairs, same, confirmed)
        named, given, names = as_labels(labels, n_rows)
        answered = np.zeros(n_rows, bool)
        answered[pairs] = answered[named] = True
        rows, place = np.flatnonzero(answered), np.empty(n_rows, np.int64)
        place[rows] = np.arange(len(rows))
        ends, name = place[pairs], np.full(len(rows), -1)
        name[place[named]] = given

        # A name joins its rows to the first of them, and keeps that one from other names' firsts.
        firsts = place[named[np.unique(given, return_index=True)[1]]]
        namesakes = np.column_stack([firsts[given], place[named]])
        strangers = firsts[np.column_stack(np.triu_indices(len(names), 1))]
        joined = np.vstack([ends.compress(same, axis=0), namesakes])
        parted = np.vstack([ends.compress(~same, axis=0), strangers])

        group = components(len(rows), joined)
        between = group[parted]
        inside = between[:, 0] == between[:, 1]
        if inside.any():
            clash = parted[inside][0]
            links = rows[joined[group[joined[:, 0]] == group[clash[0]]]]
            chain = Ledger(links.tolist()).path(*rows[clash].tolist())
            on_chain = np.isin(named, chain)
            titles = [names[number] for number in given[on_chain]]
            raise ContradictionError(
                chain, dict(zip(named[on_chain].tolist(), titles, strict=True))
            )
        codes = np.sort(_code(between))
        apart = _decoded(codes[np.diff(codes, prepend=-1) > 0])
        return cls(n_rows, pairs, ends, same, confirmed, rows, group, apart, name, names)

    def renumbered(self, new_row: np.ndarray) -> Self:
        """Return the same answers, about a table in which row i stands at `new_row[i]`."""
        labels = self._labels(new_row[self.rows])
        return self.from_arrays(self.n_rows, new_row[self.pairs], self.same, self.confirmed, labels)

    def with_pairs(self, pairs: np.ndarray, same: np.ndarray, confirmed: np.ndarray) -> Self:
        """Return the same names, with other pairs."""
        return self.from_arrays(self.n_rows, pairs, same, confirmed, self._labels(self.rows))

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def n_groups(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    @property
    def degree(self) -> np.ndarray:
        """The number of pairs that each of `rows` is in."""
        return np.bincount(self.ends.ravel(), minlength=len(self.rows))

    @cached_property
    def listed(self) -> tuple[np.ndarray, np.ndarray]:
        """The must-links and the cannot-links as `from_pairs` takes them: confirmed ones twice."""
        times = 1 + self.confirmed
        return self.pairs.repeat(times * self.same, 0), self.pairs.repeat(times * ~self.same, 0)

    def group_of(self, rows: ArrayLike) -> np.ndarray:
        """Return each row's group, or -1 for a row in no pair."""
        return self._groups[np.asarray(rows, np.intp)]

    def kept_from(self, group: int) -> np.ndarray:
        """Return the groups that must be apart from this one."""
        rivals = self._rivals
        return rivals.indices[rivals.indptr[group] : rivals.indptr[group + 1]]

    def implied(self, pairs: ArrayLike) -> np.ndarray:
        """Return +1 where the set puts a pair together, -1 where it keeps it apart, else 0."""
        pairs = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
        groups = self.group_of(pairs)
        known = (groups >= 0).all(axis=1)
        together = (known & (groups[:, 0] == groups[:, 1])) | (pairs[:, 0] == pairs[:, 1])
        wanted, codes = _code(groups), _code(self.apart)
        apart = known & (codes.searchsorted(wanted) < codes.searchsorted(wanted, "right"))
        return together.astype(np.int8) - apart.astype(np.int8)

    @cached_property
    def _groups(self) -> np.ndarray:
        groups = np.full(self.n_rows + 1, -1)  # the last is for row -1, which is not in the data
        groups[self.rows] = self.group
        return groups

    @cached_property
    def _rivals(self) -> sp.csr_array:
        return adjacency(self.n_groups, self.apart)

    def _labels(self, rows: np.ndarray) -> Labels:
        named = self.name >= 0
        titles = [self.names[number] for number in self.name[named]]
        return dict(zip(rows[named].tolist(), titles, strict=True))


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
    if given.dtype.kind not in "iu" and (
        given.dtype.kind != "f" or (given != np.floor(given)).any()
    ):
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


def adjacency(size: int, edges: np.ndarray) -> sp.csr_array:
    """Return the symmetric matrix that is true where an edge joins two nodes."""
    return sp.csr_array(
        (np.ones(edges.size, bool), (edges.ravel(), edges[:, ::-1].ravel())), (size, size)
    )


def _distinct(
    pairs: np.ndarray, same: np.ndarray, confirmed: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort the pairs and list each once, less the must-links of a row with itself."""
    codes = _code(pairs) << 2 | same * 2 | confirmed
    codes = np.sort(codes[~same | (pairs[:, 0] != pairs[:, 1])])
    firsts = np.flatnonzero(np.diff(codes >> 1, prepend=-1))
    repeated, codes = np.diff(firsts, append=len(codes)) > 1, codes[firsts]
    return _decoded(codes >> 2), codes & 2 > 0, repeated | (codes & 1 > 0)


def _code(pairs: np.ndarray) -> np.ndarray:
    """Return one sortable number for each unordered pair."""
    return np.minimum(*pairs.T, dtype=np.int64) << ROW_BITS | np.maximum(*pairs.T)


def _decoded(codes: np.ndarray) -> np.ndarray:
    return np.column_stack([codes >> ROW_BITS, codes & (2**ROW_BITS - 1)])
