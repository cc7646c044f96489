"""What the answers say about the cells: the constraint terms of equation 7, in the smooth basis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from pairloom.constraints import PairSet
from pairloom.graph.cells import Cells
from pairloom.graph.weights import as_sparse
from pairloom.numeric.membership import membership_matrix

FOLDS = 4
CONFIRMED_WEIGHT = 3.0
DAMPING = 0.25
COHESIVE, SHARED = 0.75, 0.5


@dataclass(frozen=True, eq=False)
class Evidence:
    """The answers about rows that are not set aside. A row's nearest node stands for it."""

    nodes: np.ndarray
    """The node of each answered row."""
    fold: np.ndarray
    """Each run is deaf to the rows of one fold, so that its verdict on them is a fair test."""
    ends: np.ndarray
    """(m, 2) answered rows: the pairs, then some that the names imply. A pair is about its
    first row, which is the one in fewer pairs."""
    same: np.ndarray
    weight: np.ndarray
    """(m,) how many answers a pair counts for."""
    speakers: sp.csr_array
    """A block a fold: for each answered row, then each name, the rows that it speaks for."""
    pulls: sp.csr_array
    """A block a fold: Mm - Mc between the speakers."""

    @classmethod
    def from_pairs(
        cls,
        pairs: PairSet,
        nodes: np.ndarray,
        present: np.ndarray,
        firmness: np.ndarray,
        judges: np.ndarray | bool = True,
    ) -> Self:
        """The names of rows that are not `judges` shape the runs, but do not judge them."""
        n, n_names, fold = len(pairs.rows), len(pairs.names), nodes % FOLDS
        ends = np.searchsorted(pairs.rows, pairs.pairs)
        live = present[ends].all(axis=1) & np.not_equal(*nodes[ends.T])
        ends, same, confirmed = ends[live], pairs.same[live], pairs.confirmed[live]
        degree = np.bincount(ends.ravel(), minlength=n)
        ends = np.where((degree[ends[:, 0]] > degree[ends[:, 1]])[:, None], ends[:, ::-1], ends)

        # An answer about a row between two clusters says little about the rows around it.
        telling = np.square(firmness[nodes])
        # A cannot-link between two hubs stands for many between the rows linked to them.
        followers = np.bincount(ends[same & confirmed, 1], minlength=n)
        implied = np.where(same, 1, np.sqrt((1 + followers)[ends].prod(axis=1)))
        weight = np.where(confirmed, CONFIRMED_WEIGHT * implied, telling[ends].prod(axis=1))
        # If a row is unlike its cell, all its pairs mislead together.
        damping = np.where(followers > 1, 1, degree)[ends].prod(axis=1) ** DAMPING
        pull = np.where(same, weight, -weight) / damping

        # A hub speaks for its followers too, or it would drag its own surroundings along.
        bonds = ends[same]
        named = np.flatnonzero(present & (pairs.name >= 0))
        speaker = np.concatenate([np.arange(n), bonds[:, 1], n + pairs.name[named]])
        spoken_for = np.concatenate([np.arange(n), bonds[:, 0], named])
        size, folds = n + n_names, np.arange(FOLDS)[:, None]
        heard = ((fold[spoken_for] != folds) | (speaker == spoken_for)) * telling[spoken_for]
        speaker = speaker + size * folds
        totals = np.bincount(speaker.ravel(), heard.ravel(), FOLDS * size)
        shares = heard / np.maximum(totals[speaker], 1e-6)
        speakers = _sparse(shares, speaker, spoken_for + n * folds, (FOLDS * size, FOLDS * n))

        rows_named = totals.reshape(FOLDS, size)[:, n:]
        first, second = np.triu_indices(n_names)
        among_names = np.where(
            first == second,
            np.maximum(rows_named[:, first] - 1, 0),
            -np.sqrt(rows_named[:, first] * rows_named[:, second]),
        )
        values = np.hstack([pull * (fold[ends[:, 0]] != folds), among_names])
        a, b = np.append(ends[:, 0], n + first), np.append(ends[:, 1], n + second)
        pulls = _sparse(values, a + size * folds, b + size * folds, (FOLDS * size,) * 2)

        # To judge the runs by, each named row is paired with a namesake and with any other.
        named = np.flatnonzero(present & judges & (pairs.name >= 0))
        shuffled = named[np.argsort(nodes[named], kind="stable")]
        for chain in (shuffled[np.argsort(pairs.name[shuffled], kind="stable")], shuffled):
            links = np.column_stack([chain[1:], chain[:-1]])
            ends, same = np.vstack([ends, links]), np.append(same, np.equal(*pairs.name[links.T]))
            weight = np.append(weight, telling[links].prod(axis=1))
        return cls(nodes, fold, ends, same, weight, speakers, pulls)

    def between_cells(self, cells: Cells) -> np.ndarray:
        """Return the (folds, cells, cells) evidence that two share a cluster: B'(Mm - Mc)B."""
        # Squared, so that many answers near a boundary do not add up to a pull across it.
        shares = np.square(cells.shares[self.nodes])
        shares /= shares.sum(axis=1, keepdims=True)
        near = cells.near[self.nodes] + len(cells) * np.arange(FOLDS)[:, None, None]
        basis = as_sparse(np.vstack(near), np.tile(shares, (FOLDS, 1)), FOLDS * len(cells))
        voices = self.speakers @ basis
        sums = (voices.T @ (self.pulls @ voices)).tocoo()
        half = np.zeros((FOLDS * len(cells), len(cells)), np.float32)
        half[sums.row, sums.col % len(cells)] = sums.data * (sums.row != sums.col)
        folds = half.reshape(FOLDS, len(cells), -1)
        return np.ascontiguousarray(folds + folds.transpose(0, 2, 1))


def against_first_map(name: np.ndarray, nodes: np.ndarray, votes: np.ndarray | None) -> np.ndarray:
    """Tell which rows have a name that joins clusters of the first map, or divides one."""
    named = name >= 0
    if votes is None or not named.any():
        return named
    members, own = membership_matrix(name[named], name.max() + 1), votes[nodes[named]]
    sizes = np.maximum(members.sum(axis=1), 1)
    means = members @ own / sizes[:, None]
    joined = means @ means.T
    joins = np.diag(joined) < COHESIVE * (members @ np.square(own).sum(axis=1)) / sizes
    np.fill_diagonal(joined, 0)
    return named & (joins | (joined.max(axis=1) > SHARED))[name]


def _sparse(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]
) -> sp.csr_array:
    return sp.csr_array((values.astype(np.float32).ravel(), (rows.ravel(), columns.ravel())), shape)
