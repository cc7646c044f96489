"""How unlike every clustered row a new row is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import nbdtrc

from pairloom.graph.neighbours import query_neighbours
from pairloom.numeric.sampling import thinned

NEIGHBOURS, USUAL_SHARE, SAMPLE = 3, 0.95, 2000
COMPANIONS, MOST_COMPARED = 30, 8000
COINCIDENCE = 0.012  # of a known row's being both this far out and in this much company


@dataclass(frozen=True, eq=False)
class Novelty:
    points: np.ndarray
    """The clustered nodes."""
    usual: np.ndarray
    """Sorted: the mean distance of some of them to their nearest few."""

    @classmethod
    def fit(cls, points: np.ndarray) -> Self:
        own = query_neighbours(points, points[:SAMPLE], NEIGHBOURS + 1)[1][:, 1:]
        return cls(points, np.sort(own.mean(axis=1)) if own.size else np.zeros(1))

    def score(self, new: np.ndarray) -> np.ndarray:
        """Return the mean distance to the nearest few nodes, over that of nearly all the nodes."""
        return query_neighbours(self.points, new, NEIGHBOURS)[1].mean(axis=1) / self._limit

    def flag(self, new: np.ndarray) -> np.ndarray:
        """Tell which rows are far from the nodes, or fairly far and close to other new rows.

        A new kind often borders on a known one, but it arrives in a clump where no node is.
        """
        distances = query_neighbours(self.points, new, NEIGHBOURS)[1]
        further = 1 - np.searchsorted(self.usual, distances.mean(axis=1)) / len(self.usual)
        flagged = distances.mean(axis=1) > self._limit
        if len(suspects := np.flatnonzero(~flagged & (further < 0.5))):
            others = thinned(np.unique(new, axis=0), MOST_COMPARED)
            gaps = query_neighbours(others, new[suspects], COMPANIONS + 1)[1]
            company = np.count_nonzero(gaps < distances[suspects, -1:], axis=1) - 1
            # Were both files alike, this many new rows would come before the third node by chance.
            share = len(self.points) / (len(self.points) + len(others))
            chance = np.where(company > 0, nbdtrc((company - 1).clip(0), NEIGHBOURS, share), 1)
            flagged[suspects] = further[suspects] * chance < COINCIDENCE
        return flagged

    @property
    def _limit(self) -> float:
        return float(np.quantile(self.usual, USUAL_SHARE)) or 1.0
