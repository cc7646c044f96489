"""What the pairs say about the cells: the constraint terms of equation 7, in the smooth basis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from pairloom.constraints import PairSet
from pairloom.constraints.pairs import components
from pairloom.graph.cells import Cells
from pairloom.graph.weights import indicator

CONFIRMED_WEIGHT = 3.0
HUB_DAMPING = 0.25


@dataclass(frozen=True, eq=False)
class Answers:
    """The pairs between rows that are not set aside, each row stood for by its nearest node."""

    nodes: np.ndarray
    """(m, 2)."""
    same: np.ndarray
    weight: np.ndarray
    terms: sp.csr_array
    """Mm - Mc over the answered rows followed by their confirmed groups."""
    ends: np.ndarray
    """The node of each answered row."""
    means: sp.csr_array
    """Averages the answered rows of each confirmed group."""

    @classmethod
    def from_pairs(cls, pairs: PairSet, node_of: np.ndarray, kept: np.ndarray) -> Self:
        live = kept[pairs.pairs].all(axis=1)
        same, confirmed = pairs.same[live], pairs.confirmed[live]
        ends, n = np.searchsorted(pairs.rows, pairs.pairs[live]), len(pairs.rows)
        weight = np.where(confirmed, CONFIRMED_WEIGHT, 1).astype(np.float32)

        # One slip must not fuse two large groups, so only confirmed must-links form groups.
        # Such a group speaks through its mean, or its hub would drag its own surroundings along.
        bonds = same & confirmed
        group = components(n, ends[bonds])
        members = indicator(group, n)
        means = (members / np.maximum(members.sum(axis=0), 1)).T.tocsr()
        hub = np.bincount(ends[bonds].ravel(), minlength=n) > 1
        # A cannot-link between two such groups stands for many between their rows.
        implied = np.sqrt(np.bincount(group)[group[ends]].prod(axis=1))
        weight *= np.where(confirmed & ~same, implied, 1)
        # The errors of a row that is in many pairs are not independent.
        degree = np.where(hub, 1, np.bincount(ends.ravel(), minlength=n))
        values = np.where(same, weight, -weight) / degree[ends].prod(axis=1) ** HUB_DAMPING
        speakers = np.where(hub, n + group, np.arange(n))[ends]
        terms = sp.csr_array((values.astype(np.float32), speakers.T), (2 * n, 2 * n))
        return cls(node_of[pairs.pairs[live]], same, weight, terms, node_of[pairs.rows], means)

    def between_cells(self, cells: Cells) -> np.ndarray:
        """Return the (cells, cells) evidence that two cells share a cluster: B'(Mm - Mc)B."""
        rows = cells.basis(self.ends)
        basis = sp.vstack([rows, self.means @ rows], format="csr")
        evidence = (basis.T @ (self.terms @ basis)).toarray().astype(np.float32)
        evidence = np.ascontiguousarray(evidence + evidence.T)
        np.fill_diagonal(evidence, 0)
        return evidence
