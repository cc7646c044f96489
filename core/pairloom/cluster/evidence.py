"""What the pairs say about the cells: the constraint terms of equation 7, in the smooth basis."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.constraints import PairSet
from pairloom.constraints.pairs import components
from pairloom.graph.cells import Cells
from pairloom.graph.neighbours import cell_means

CONFIRMED_WEIGHT = 3.0
DAMPING = 0.25


@dataclass(frozen=True, eq=False)
class Answers:
    """The m pairs between rows that are not set aside. A row's nearest node stands for it."""

    nodes: np.ndarray
    """The node of each answered row."""
    group: np.ndarray
    """Each answered row's group under the confirmed must-links."""
    hubs: np.ndarray
    """The answered rows with several confirmed must-links."""
    ends: np.ndarray
    """(m, 2) answered rows."""
    same: np.ndarray
    weight: np.ndarray
    """(m,) how many answers a pair counts for."""
    pull: np.ndarray
    """(m,) the entries of Mm - Mc."""

    @classmethod
    def from_pairs(
        cls, pairs: PairSet, node_of: np.ndarray, kept: np.ndarray, firmness: np.ndarray
    ) -> Self:
        live = kept[pairs.pairs].all(axis=1)
        same, confirmed = pairs.same[live], pairs.confirmed[live]
        ends, n = np.searchsorted(pairs.rows, pairs.pairs[live]), len(pairs.rows)

        # One slip must not fuse two large groups, so only confirmed must-links form groups.
        bonds = ends[same & confirmed]
        group = components(n, bonds) if len(bonds) else np.arange(n)
        hub = np.bincount(bonds.ravel(), minlength=n) > 1
        # A cannot-link between two groups stands for many between their rows.
        implied = np.where(same, 1, np.sqrt(np.bincount(group)[group[ends]].prod(axis=1)))
        # An answer about a row between two clusters says little about the rows around it.
        nodes = node_of[pairs.rows]
        telling = np.square(firmness[nodes[ends]]).prod(axis=1)
        weight = np.where(confirmed, CONFIRMED_WEIGHT * implied, telling)
        # If a row is unlike its cell, all its pairs mislead together.
        degree = np.where(hub, 1, np.bincount(ends.ravel(), minlength=n))
        pull = np.where(same, weight, -weight) / degree[ends].prod(axis=1) ** DAMPING
        hubs = np.flatnonzero(hub)
        return cls(nodes, group, hubs, ends, same, weight, pull.astype(np.float32))

    def between_cells(self, cells: Cells) -> np.ndarray:
        """Return the (cells, cells) evidence that two cells share a cluster: B'(Mm - Mc)B."""
        basis = np.zeros((len(self.nodes), len(cells)), np.float32)
        # Squared, so that many answers near a boundary do not add up to a pull across it.
        shares = np.square(cells.shares[self.nodes])
        np.put_along_axis(basis, cells.near[self.nodes], shares / shares.sum(axis=1)[:, None], 1)
        if len(self.hubs):
            # A hub speaks for its whole group, or it would drag its own surroundings along.
            basis[self.hubs] = cell_means(basis, self.group)[self.group[self.hubs]]
        half = (basis[self.ends[:, 0]].T * self.pull) @ basis[self.ends[:, 1]]
        np.fill_diagonal(half, 0)
        return np.ascontiguousarray(half + half.T)
