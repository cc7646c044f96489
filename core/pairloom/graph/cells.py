"""A smooth basis for one view: small cells of rows, each blurred along the graph."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.spatial.distance import pdist, squareform

from pairloom.graph.views import WIDE, View
from pairloom.graph.weights import as_sparse, normalised
from pairloom.numeric.kmeans import k_means
from pairloom.numeric.membership import group_means, membership_matrix

SMOOTHING_STEPS, LLOYD_STEPS = 8, 5
BETWEEN_ISLANDS = 1e-3
OVERLAP = 6  # basis functions that may cover one row


@dataclass(frozen=True, eq=False)
class Cells:
    """m cells over n rows. The basis functions are not negative and sum to one at every row."""

    home: np.ndarray
    """(n,) each row's own cell."""
    near: np.ndarray
    """(n, OVERLAP) the cells whose functions cover the row, the largest first."""
    shares: np.ndarray
    """(n, OVERLAP) the values of those functions."""
    links: np.ndarray
    """(m, m) the graph between different cells, as shares of all its weight."""
    closeness: np.ndarray
    """(m, m) of the same total, from distance alone: it ranks cells that no edge joins."""

    def __len__(self) -> int:
        return len(self.links)

    @classmethod
    def build(cls, view: View, mass: np.ndarray, island: np.ndarray, count: int, seed: int) -> Self:
        """Make about `count` cells, none across two islands. A node stands for `mass` rows."""
        edges = view.graph().tocoo()
        edges.data *= island[edges.row] == island[edges.col]
        graph = edges.tocsr() + 1e-12 * sp.eye_array(len(view.points), dtype=np.float32)
        # A node's own copies take up its places for neighbours.
        outward = np.maximum(1 - (mass - 1) / WIDE, 1 / mass).astype(np.float32)
        walk = sp.diags_array(outward / graph.sum(axis=1)) @ graph + sp.diags_array(1 - outward)
        tiles = _tile(view.points, walk, count, seed)
        _, first, home = np.unique(island * count + tiles, return_index=True, return_inverse=True)
        sizes = np.bincount(home, mass)
        members = membership_matrix(home, len(sizes))
        basis = (walk @ (walk @ members.T + members.T)).toarray() / 2

        links = (members @ walk) @ basis
        links = (links + links.T) / (2 * len(home))
        np.fill_diagonal(links, 0)
        squared = squareform(pdist(group_means(view.points, home), "sqeuclidean"))
        spacing = np.median(np.sort(squared)[:, :2].max(axis=1)) or 1.0
        closeness = np.outer(sizes, sizes) / (1 + squared / spacing) ** 2
        closeness[island[first, None] != island[first]] *= BETWEEN_ISLANDS
        np.fill_diagonal(closeness, 0)
        closeness *= max(links.sum(), 0.01) / (closeness.sum() or 1.0)

        near, shares = _largest(basis, OVERLAP)
        return cls(home, near, normalised(shares), links, closeness.astype(np.float32))

    def basis(self, rows: np.ndarray | slice = slice(None)) -> sp.csr_array:
        """Return the values of the m functions at these rows."""
        return as_sparse(self.near[rows], self.shares[rows], len(self))

    def together(self, labels: np.ndarray, pairs: np.ndarray, depth: int = OVERLAP) -> np.ndarray:
        """Return how surely each of T labellings (m, T) of the cells joins each pair of rows.

        The second row of a pair is taken to lie in its first `depth` cells.
        """
        a, b = pairs.T
        shares = self.shares[b, :depth] / self.shares[b, :depth].sum(axis=1, keepdims=True)
        first, chance = labels[self.near[a]], np.zeros((len(a), labels.shape[1]), np.float32)
        for cell, share in zip(self.near[b].T, shares.T, strict=False):
            same = (first == labels[cell][:, None]).astype(np.float32)
            chance += ((self.shares[a] * share[:, None])[:, None] @ same)[:, 0]
        return chance


def _largest(table: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns and values of each row's largest entries. It strikes them from `table`."""
    shape, rows = (len(table), min(count, table.shape[1])), np.arange(len(table))
    columns, values = np.empty(shape, np.int32), np.empty(shape, table.dtype)
    for place in range(shape[1]):
        best = columns[:, place] = table.argmax(axis=1)
        values[:, place], table[rows, best] = table[rows, best], -1
    return columns, values


def _tile(points: np.ndarray, walk: sp.csr_array, count: int, seed: int) -> np.ndarray:
    """K-means on coordinates smoothed along the graph, so that cells seldom straddle a gap."""
    if count >= len(points):
        return np.arange(len(points))
    for _ in range(SMOOTHING_STEPS):
        points = (points + walk @ points) / 2
    return k_means(points.astype(np.float64), count, LLOYD_STEPS, seed)[0]
