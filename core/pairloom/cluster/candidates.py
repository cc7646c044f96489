"""The rows worth asking about, and how many others each would settle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.cluster.solution import Solution
from pairloom.cluster.teaching import doubt

POOL, UNSETTLED = 100, 20
UNNAMED_DOUBT, FADING = 0.6, 1.5  # the doubt, and the power of its names that it fades with


@dataclass(frozen=True, eq=False)
class Candidates:
    """A random sample of nodes, a sample of the doubtful ones, and a typical one from each cell."""

    shares: np.ndarray
    """(nodes, K) the chances of all nodes, given their own answers too."""
    row: np.ndarray
    """(nodes,) the row to ask about: an answered one that the node stands for, or its own."""
    answered: np.ndarray
    """The node of each answered row."""
    nodes: np.ndarray
    doubt: np.ndarray
    influence: np.ndarray
    """(candidates, sample) how far each of the first candidates would follow each one."""

    @classmethod
    def find(cls, solution: Solution, avoided: np.ndarray, naming: bool) -> Self:
        """Leave out the `avoided` rows. For `naming`, a cluster with no name is in doubt too."""
        geometry, teaching = solution.geometry, solution.teaching
        answered = geometry.rows.anchors[solution.rows, 0]
        busiest_last = np.argsort(solution.pairs.degree, kind="stable")
        shares, row = teaching.calibration.chances(teaching.scores), geometry.nodes.copy()
        shares[answered[busiest_last]] = teaching.beliefs[busiest_last]
        row[answered[busiest_last]] = solution.rows[busiest_last]
        doubts = doubt(shares)
        if naming:
            doubts = _naming_doubts(solution, shares, doubts)
            # A node with a name may still stand for rows that have none.
            row = np.where(avoided[row], geometry.nodes, row)

        askable = (solution.labels[row] >= 0) & ~avoided[row]
        ranked = np.flatnonzero(askable)[np.argsort(-doubts[askable], kind="stable")]
        sample = np.flatnonzero(askable)[:POOL]  # the nodes are shuffled
        doubtful = np.sort(ranked[: max(POOL, len(ranked) // 10)])[:POOL]
        unsettled = ranked[np.isin(ranked, answered)][:UNSETTLED]
        typical = solution.consensus.ensemble.typical
        others = [unsettled, typical[askable[typical]]]
        if naming and (nearby := teaching.nearby):
            others.append(ranked[np.argsort(-nearby.gains[ranked], kind="stable")[:POOL]])
        more = np.setdiff1d(np.concatenate(others), doubtful)
        judges = np.union1d(sample, doubtful)
        nodes = np.concatenate([judges, np.setdiff1d(more, judges)])
        influence = teaching.learner.influence(solution.precomputed.bank.values[nodes], len(judges))
        return cls(shares, row, answered, nodes, doubts[nodes], influence)

    def reach(self, settled: np.ndarray | float = 0.0) -> np.ndarray:
        """Return how many nodes' worth of doubt each candidate's class would settle."""
        left = self.doubt[: self.influence.shape[1]] * (1 - settled)
        return 1 + len(self.shares) * np.square(self.influence) @ left / max(len(left), 1)


def _naming_doubts(solution: Solution, shares: np.ndarray, doubts: np.ndarray) -> np.ndarray:
    """A cluster with few names may hide another kind, and one with none is wholly in doubt.

    A cluster's first name spreads to all of it, so it must not come from a stranger at its edge.
    """
    teaching, named = solution.teaching, solution.pairs.name >= 0
    counts = np.bincount(teaching.beliefs[named].argmax(axis=1), minlength=shares.shape[1])
    counts = np.maximum(counts, teaching.known)
    doubts = doubts + UNNAMED_DOUBT * shares @ (1.0 + counts) ** -FADING
    best = teaching.scores.argmax(axis=1)
    lead = teaching.scores[np.arange(len(best)), best]
    return np.where(counts[best] > 0, doubts, np.square(lead))


def rows_to_name(solution: Solution, avoided: np.ndarray) -> Iterator[int]:
    """Yield rows without a name, those whose names would teach the most first."""
    avoided = avoided.copy()
    avoided[solution.rows[solution.pairs.name >= 0]] = True
    pool = Candidates.find(solution, avoided, naming=True)
    waiting, settled = np.ones(len(pool.nodes), bool), np.zeros(pool.influence.shape[1])
    nearby = solution.teaching.nearby
    while waiting.any():
        gains = pool.doubt * pool.reach(settled)
        if nearby:
            gains = gains ** (1 - nearby.weight) * nearby.gains[pool.nodes] ** nearby.weight
        best = np.where(waiting, gains, -1).argmax()
        row = pool.row[pool.nodes[best]]
        yield int(row)
        # The next row should not teach the same thing again.
        waiting[best], avoided[row] = False, True
        settled += (1 - settled) * np.minimum(np.abs(pool.influence[best]), 1)
        nearby = nearby and nearby.asking(pool.nodes[best])
    rest = solution.geometry.order
    yield from rest[~avoided[rest] & (solution.labels[rest] >= 0)].tolist()
