"""With "auto": whether the clusters that no answer has reached are kinds of their own.

The *openness* is the chance that such a cluster is one, rather than a piece of a known kind.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.cluster.evidence import Evidence
from pairloom.constraints import PairSet
from pairloom.graph.weights import normalised

POWER = 3
REACHED = (0.5, 0.8)  # shares of the first map's clusters
PAIR_FLOOR = 0.2  # questions are chosen for being doubtful, so none counts as a great surprise
RELUCTANCE = 0.5  # in nats, times the log of the number of clusters that would be given up


@dataclass(frozen=True, eq=False)
class Corrections:
    """Answers that someone picked because the first map had them wrong.

    Taken for a fair sample, a few of them would prove that everything is of one or two kinds.
    """

    rows: np.ndarray
    """Which answered rows they are about."""
    joins: float
    """How many of them join clusters of the first map."""

    @classmethod
    def find(
        cls, first_map: np.ndarray | None, pairs: PairSet, evidence: Evidence, picked: np.ndarray
    ) -> Self:
        """`first_map` holds the nodes' votes before any answer; None if the count is given."""
        if first_map is None:
            return cls(picked, 0.0)
        votes = first_map[evidence.nodes]
        # Names that have reached most of the map describe it all, however their rows were chosen.
        reached = len(np.unique(votes.argmax(axis=1))) / first_map.shape[1]
        weights = picked * np.where(pairs.name < 0, 1, np.interp(reached, REACHED, (1, 0)))
        if not len(pairs.apart):  # a fair sample soon has two rows that differ
            weights[:] = 1
        ends = evidence.ends[evidence.same]
        apart = 1 - np.einsum("ij,ij->i", *votes[ends.T])
        return cls(weights > 0.5, float(apart @ weights[ends].min(axis=1)))


def openness_of(first_votes: np.ndarray, homes: np.ndarray) -> float:
    """Compare the kinds that the placed rows show with the first map's clusters that they touch."""
    if not len(homes):
        return 1.0
    clearness = np.square(first_votes)
    kinds = np.zeros(homes.max() + 1)
    np.maximum.at(kinds, homes, clearness.max(axis=1))
    touched = clearness.max(axis=0).sum()
    return float(min((kinds.sum() + 1) / (touched + 1.1), 1) ** POWER)


def tested_openness(
    openness: float,
    pairs: PairSet,
    asked: np.ndarray,
    votes: np.ndarray,
    taught: np.ndarray,
    known: np.ndarray,
    unlabelled: float,
) -> float:
    """Raise `openness` unless it foresees the pairs better than leaving every cluster alone would.

    Pairs overstate how few the kinds are, since a row that differs from all those known is never
    placed. Only those between `asked` rows count. `votes` and `taught` are the answered rows'
    held-out scores, and `unlabelled` is the share of those rows that have no name.
    """
    ends = np.searchsorted(pairs.rows, pairs.pairs)
    heard = asked[ends].all(axis=1)

    def fit(openness: float) -> float:
        shares = blend(votes, taught, known, openness * ~known)
        joined = np.einsum("ij,ij->i", *shares[ends[heard].T])
        return np.log(PAIR_FLOOR + np.where(pairs.same[heard], joined, 1 - joined)).sum()

    odds = fit(1.0) - fit(openness) + RELUCTANCE * unlabelled * np.log1p(np.count_nonzero(~known))
    return openness + (1 - openness) * float(np.tanh(max(odds, 0) / 2))


def blend(
    votes: np.ndarray, taught: np.ndarray, known: np.ndarray, vacant: np.ndarray
) -> np.ndarray:
    """Other clusters keep their votes as far as they are `vacant`. The known share the rest."""
    if not known.any():
        return votes
    others = votes * vacant.astype(np.float32)
    own = normalised((np.maximum(taught, 0) + 1e-3 * votes + 1e-6) * known)
    return others + own * np.maximum(1 - others @ np.ones(len(known), np.float32), 0)[:, None]
