"""A checked set of pairs, in an order that does not depend on how they were given."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from pairloom.constraints.contradictions import ContradictionError, Ledger
from pairloom.errors import InputError


@dataclass(frozen=True, eq=False)
class PairSet:
    """Pairs of row positions, sorted, lower row first, free of contradictions."""

    pairs: np.ndarray
    """(m, 2) rows."""
    same: np.ndarray
    """(m,) true for a must-link."""
    confirmed: np.ndarray
    """(m,) true for a pair that was listed more than once."""
    rows: np.ndarray
    """The rows that appear in some pair, sorted."""
    group: np.ndarray
    """For each of `rows`, its group of must-linked rows, numbered from 0."""
    apart: np.ndarray
    """(e, 2) groups with a cannot-link between them, sorted, lower group first."""

    @classmethod
    def from_pairs(
        cls, n_rows: int, must_link: ArrayLike | None = None, cannot_link: ArrayLike | None = None
    ) -> Self:
        """Check the pairs against a table of `n_rows`; raise `ContradictionError` if they clash."""
        must = as_pairs(must_link, n_rows, "must_link")
        must = must[must[:, 0] != must[:, 1]]
        cannot = as_pairs(cannot_link, n_rows, "cannot_link")
        codes = np.concatenate([_code(must, n_rows) * 2 + 1, _code(cannot, n_rows) * 2])
        codes, listed = np.unique(codes, return_counts=True)
        same = codes % 2 == 1
        pairs = np.column_stack(np.divmod(codes // 2, n_rows))

        rows, ends = np.unique(pairs, return_inverse=True)
        ends = ends.reshape(-1, 2)
        group = components(len(rows), ends[same])
        between = group[ends[~same]]
        inside = between[:, 0] == between[:, 1]
        if inside.any():
            a, b = pairs[~same][inside][0].tolist()
            raise ContradictionError(Ledger(pairs[same].tolist()).path(a, b))
        apart = np.column_stack(np.divmod(np.unique(_code(between, n_rows)), n_rows))
        return cls(pairs, same, listed > 1, rows, group, apart)

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def n_groups(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    def group_of(self, rows: ArrayLike) -> np.ndarray:
        """Return each row's group, or -1 for a row in no pair."""
        rows = np.asarray(rows)
        if not len(self):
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
    if isinstance(pairs, set | frozenset | zip):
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


def components(size: int, edges: np.ndarray) -> np.ndarray:
    """Return the connected component of each of `size` nodes."""
    graph = sp.coo_array((np.ones(len(edges), bool), (edges[:, 0], edges[:, 1])), (size, size))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _code(pairs: np.ndarray, base: int) -> np.ndarray:
    """Return one sortable number for each unordered pair."""
    return np.minimum(pairs[:, 0], pairs[:, 1]) * base + np.maximum(pairs[:, 0], pairs[:, 1])
