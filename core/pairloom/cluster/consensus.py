"""One clustering from the weighted runs, and each node's share of the vote."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pairloom.cluster.agreement import adjusted_rand, co_membership
from pairloom.cluster.ensemble import Ensemble
from pairloom.cluster.evidence import Answers
from pairloom.cluster.kernels import join
from pairloom.constraints import PairSet

BALANCES = (1.0, 1.3, 2.0)
CENTRAL_RUNS = 2
INERTIA = 0.2  # the unaided consensus stays unless another gains this much ARI, over K


@dataclass(frozen=True, eq=False)
class Consensus:
    ensemble: Ensemble
    runs: list[np.ndarray]
    """For each view, the (cells, runs) labels."""
    weights: np.ndarray
    """(T,) over the runs of all views."""
    overlap: np.ndarray
    """(T, T) the share of all pairs of rows that both of two runs join."""
    chosen: np.ndarray
    """The cluster of each occupied cell of the last view."""
    votes: np.ndarray
    """(nodes, K) summing to one."""

    @classmethod
    def find(
        cls, ensemble: Ensemble, runs: list[np.ndarray], weights: np.ndarray, live: np.ndarray
    ) -> Self:
        """Cluster one typical node per cell by how often runs join them, then poll every run."""
        home = ensemble.cells[-1].home
        sizes = np.bincount(home, live)
        occupied = np.flatnonzero(sizes)
        landmarks = ensemble.typical[-1][occupied]
        share = (sizes[occupied] / sizes.sum()).astype(np.float32)
        views = list(zip(ensemble.cells, runs, strict=True))
        marks = np.vstack([labels[cells.home[landmarks]].T for cells, labels in views])
        counts = np.concatenate([labels.max(axis=0) + 1 for labels in runs])
        median = np.quantile(counts, 0.5, weights=weights, method="inverted_cdf")
        count = ensemble.n_clusters or int(median)

        standing = ensemble.unaided if live.all() else None
        chosen, overlap = _best_summary(marks, weights, share, count, standing)
        # A run's cluster votes for the chosen clusters in the proportions in which it covers them.
        shape = (len(marks), int(counts.max()), count)
        slots = (np.arange(len(marks))[:, None] * shape[1] + marks) * count + chosen
        covered = np.bincount(slots.ravel(), np.tile(share, len(marks)), np.prod(shape))
        ballots = covered.reshape(shape).astype(np.float32) + np.float32(1e-12)
        ballots *= weights[:, None, None] / ballots.sum(axis=2, keepdims=True)
        votes = np.zeros((len(home), count), np.float32)
        for (cells, labels), part in zip(views, np.split(ballots, len(views)), strict=True):
            votes += cells.basis() @ part[np.arange(len(part))[:, None], labels.T].sum(axis=0)

        # A cluster that is outvoted everywhere keeps its own cells.
        for outvoted in np.setdiff1d(chosen, votes[live].argmax(axis=1)):
            own = np.isin(home, occupied[chosen == outvoted])
            votes[own] /= 4
            votes[own, outvoted] += 0.75
        return cls(ensemble, runs, weights, overlap, chosen, votes)


def with_unaided(ensemble: Ensemble) -> Ensemble:
    """Return the ensemble with the consensus that answers will have to overturn."""
    live = np.ones(len(ensemble.purity), bool)
    silence = Answers.from_pairs(
        PairSet.from_pairs(len(live)), np.arange(len(live)), live, ensemble.firmness
    )
    consensus = Consensus.find(ensemble, *ensemble.solve(silence, live), live)
    return replace(ensemble, unaided=consensus.chosen)


def _best_summary(
    marks: np.ndarray,
    weights: np.ndarray,
    share: np.ndarray,
    count: int,
    standing: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the candidate labelling of highest mean ARI with the runs, and the runs' overlap."""
    joined = co_membership(marks, share)
    overlap = joined @ joined.T
    own = np.diag(overlap)
    mass = np.outer(share, share)
    links = (weights @ joined).reshape(mass.shape) * np.sqrt(mass) + 1e-4 * mass
    candidates = [join(links, np.zeros_like(links), share, count, b)[0] for b in BALANCES]
    central = np.argsort(-adjusted_rand(overlap, own, own) @ weights, kind="stable")
    candidates += [marks[run] for run in central if marks[run].max() == count - 1][:CENTRAL_RUNS]
    bonus = np.zeros(len(candidates))
    if standing is not None and standing.max() == count - 1:
        candidates, bonus = [*candidates, standing], np.append(bonus, INERTIA / count)
    trial = co_membership(np.array(candidates), share)
    scores = adjusted_rand(trial @ joined.T, np.einsum("ij,ij->i", trial, trial), own) @ weights
    return candidates[(scores + bonus).argmax()], overlap
