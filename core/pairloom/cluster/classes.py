"""The classes that the answers prove to be distinct, and the cluster that stands for each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment

from pairloom.cluster.calibration import Calibration
from pairloom.constraints import PairSet
from pairloom.graph.weights import normalised
from pairloom.numeric.membership import membership_matrix

NEW_CLUSTER_VOTE, VOTE_FLOOR = 0.05, 0.1


@dataclass(frozen=True, eq=False)
class Classes:
    """Every name, then the best-connected groups that are kept apart from all before them."""

    width: int
    """The runs' clusters, any new ones that the classes need and, with "auto", a spare."""
    cluster: np.ndarray
    """Of each class."""
    keystone: np.ndarray
    """Each class's answered row with the most pairs."""
    name: np.ndarray
    """The class of each answered row that has a name, or -1."""
    taken: np.ndarray
    """The clusters that a name had to take although none of its rows lie there."""

    @classmethod
    def find(cls, pairs: PairSet, votes: np.ndarray, present: np.ndarray, auto: bool) -> Self:
        """`votes` is (answered rows, K). Rows that are not `present` prove nothing."""
        count, named = votes.shape[1], present & (pairs.name >= 0)
        _, firsts, number = np.unique(pairs.name[named], return_index=True, return_inverse=True)
        groups = pairs.group[named][firsts].tolist()
        size = pairs.n_groups
        apart = sp.csr_array((np.ones(len(pairs.apart)), pairs.apart.T), (size, size))
        apart = apart + apart.T
        degree = pairs.degree * present
        bulk = np.bincount(pairs.group, degree, size)
        eligible = (apart[groups].sum(axis=0) == len(groups)) & (bulk > 0)
        while eligible.any() and (auto or len(groups) < count):
            groups.append(int((bulk * eligible).argmax()))
            eligible &= apart[groups[-1:]].toarray()[0] > 0

        spare = len(groups) if auto else max(len(groups) - count, 0)
        votes = np.pad(votes, [(0, 0), (0, spare)], constant_values=NEW_CLUSTER_VOTE)
        members = membership_matrix(pairs.group, size)[groups]
        # A class that fits nowhere takes a cluster that answers have claimed, not a strange one.
        claimed = np.minimum(present @ votes, 1) * (np.arange(count + spare) < count) * (not auto)
        fit = members @ np.log(votes + VOTE_FLOOR) + claimed
        cluster = linear_sum_assignment(fit, maximize=True)[1]
        new = cluster >= count
        cluster[new] = count + np.arange(new.sum())

        busiest = np.argsort(-degree, kind="stable")
        keystone = busiest[np.unique(pairs.group[busiest], return_index=True)[1]][groups]
        name = np.full(len(named), -1)
        name[named] = number
        inside = np.bincount(number, votes[named][np.arange(len(number)), cluster[number]])
        taken = cluster[: len(inside)][(inside < VOTE_FLOOR * np.bincount(number)) & (not auto)]
        return cls(count + int(new.sum()) + auto, cluster, keystone, name, taken)

    def widened(self, votes: np.ndarray) -> np.ndarray:
        """Return the runs' votes for the `width` clusters; those that were taken start empty."""
        wide = np.pad(votes, [(0, 0), (0, self.width - votes.shape[1])])
        if not len(self.taken):
            return wide
        wide[:, self.taken] = 1e-9
        return normalised(wide)

    def prior(self, calibration: Calibration, scores: np.ndarray) -> np.ndarray:
        """Return the answered rows' chances before their pairs are heard.

        Where the scores say nothing, the keystones settle which cluster is which.
        """
        chances = calibration.chances(scores)
        chances[self.keystone] -= 0.999 * calibration.surprise / self.width
        chances[self.keystone, self.cluster] += 0.999 * calibration.surprise
        return self.with_names(chances)

    def with_names(self, shares: np.ndarray) -> np.ndarray:
        """Put each named row wholly in its name's cluster, in place."""
        named = np.flatnonzero(self.name >= 0)
        shares[named] = 0
        shares[named, self.cluster[self.name[named]]] = 1
        return shares
