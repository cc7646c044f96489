"""One clustering from the weighted runs, and each node's share of the vote."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pairloom.cluster.agreement import adjusted_rand, co_association, overlaps
from pairloom.cluster.ensemble import Ensemble
from pairloom.cluster.evidence import FOLDS, Evidence
from pairloom.cluster.kernels import join
from pairloom.constraints import PairSet
from pairloom.graph.weights import as_sparse, normalised

BALANCES = (1.0, 1.3, 2.0)
INERTIA = 0.4  # the unaided consensus stays unless another gains this much ARI over K, at first
SHORTFALL = 0.03  # the ARI that a consensus must gain if it leaves a cluster unused


@dataclass(frozen=True, eq=False)
class Consensus:
    ensemble: Ensemble
    runs: list[np.ndarray]
    """For each view, the (cells, runs) labels."""
    weights: np.ndarray
    """(T,) over the runs of all views, then the rival groupings."""
    overlap: np.ndarray
    """(T, T) the share of all pairs of rows that both of two join."""
    chosen: np.ndarray
    """The cluster of each occupied cell of the last view."""
    votes: np.ndarray
    """(nodes, K) summing to one."""
    fair_votes: np.ndarray
    """(answered rows, K) from the runs that did not hear the row's own answers."""

    @classmethod
    def find(
        cls, ensemble: Ensemble, evidence: Evidence, live: np.ndarray, picked: float = 0
    ) -> Self:
        """Cluster one typical node per cell by how often runs join them, then poll every run."""
        runs, chances = ensemble.solve(evidence, live, picked)
        # A rival that is only possible is worth a question, but not yet a vote.
        weights, n_runs = chances.copy(), len(chances) - len(ensemble.rivals)
        weights[n_runs:] *= min(chances[n_runs:].sum() / chances[:n_runs].sum(), 1)
        weights = weights / weights.sum() + np.float32(1e-9)
        home = ensemble.cells[-1].home
        sizes = np.bincount(home, ensemble.mass * live)
        occupied = np.flatnonzero(sizes)
        landmarks = ensemble.typical[occupied]
        share = (sizes[occupied] / sizes.sum()).astype(np.float32)
        views = list(zip(ensemble.cells, runs, strict=True))
        marks = np.vstack(
            [labels[cells.home[landmarks]].T for cells, labels in views]
            + [rival[landmarks].argmax(axis=1) for rival in ensemble.rivals]
        )
        counts = ensemble.counts(runs)
        median = np.quantile(counts, 0.5, weights=weights, method="inverted_cdf")
        count = ensemble.n_clusters or int(median)
        standing = ensemble.unaided if np.array_equal(live, ensemble.live) else None
        inertia = INERTIA / count / (1 + ensemble.surprises(evidence))
        chosen, overlap = _best_summary(marks, weights, share, count, standing, inertia)

        # A run's cluster votes for the chosen clusters in the proportions in which it covers them.
        shape = (len(marks), int(counts.max()), count)
        slots = (np.arange(len(marks))[:, None] * shape[1] + marks) * count + chosen
        covered = np.bincount(slots.ravel(), np.tile(share, len(marks)), np.prod(shape))
        ballots = covered.reshape(shape).astype(np.float32) + np.float32(1e-12)
        ballots *= weights[:, None, None] / ballots.sum(axis=2, keepdims=True)
        votes, fair = _poll(ensemble, runs, ballots, evidence)

        # A cluster that is outvoted everywhere keeps its own cells.
        for outvoted in np.setdiff1d(chosen, votes.argmax(axis=1)[live]):
            own = np.isin(home, occupied[chosen == outvoted])
            votes[own] /= 4
            votes[own, outvoted] += 0.75
        return cls(ensemble, runs, chances, overlap, chosen, votes, fair)


def with_unaided(ensemble: Ensemble) -> Ensemble:
    """Return the ensemble with the consensus that answers will have to overturn."""
    none = np.empty(0, int)
    silence = Evidence.from_pairs(PairSet.from_pairs(1), none, none > 0, ensemble.firmness)
    consensus = Consensus.find(ensemble, silence, ensemble.live)
    return replace(ensemble, unaided=consensus.chosen, unaided_votes=consensus.votes)


def _poll(
    ensemble: Ensemble, runs: list[np.ndarray], ballots: np.ndarray, evidence: Evidence
) -> tuple[np.ndarray, np.ndarray]:
    """Return the votes of all nodes and the fair votes of the answered rows."""
    votes = np.zeros((len(ensemble.mass), ballots.shape[2]), np.float32)
    fair = np.zeros((len(evidence.nodes), ballots.shape[2]), np.float32)
    weight = ballots[: len(ballots) - len(ensemble.rivals), 0].sum()
    for cells, labels in zip(ensemble.cells, runs, strict=True):
        cast, ballots = (
            ballots[np.arange(labels.shape[1])[:, None], labels.T],
            ballots[len(labels.T) :],
        )
        by_fold = cast.reshape(-1, FOLDS, *cast.shape[1:]).sum(axis=0)
        votes += cells.basis() @ by_fold.sum(axis=0)
        near = cells.near[evidence.nodes] + len(cells) * evidence.fold[:, None]
        fair += as_sparse(near, cells.shares[evidence.nodes], FOLDS * len(cells)) @ np.vstack(
            by_fold
        )
    fair = weight * normalised(fair)
    for rival, ballot in zip(ensemble.rivals, ballots, strict=True):
        if ballot[0].sum() > 1e-3:
            cast = rival @ ballot[: rival.shape[1]]
            votes += cast
            fair += cast[evidence.nodes]
    return votes, normalised(fair)


def _best_summary(
    marks: np.ndarray,
    weights: np.ndarray,
    share: np.ndarray,
    count: int,
    standing: np.ndarray | None,
    inertia: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the candidate labelling of highest mean ARI with the runs, and the runs' overlap."""
    links = (co_association(marks, weights) + 1e-4) * np.outer(share, share)
    merged = [join(links, np.zeros_like(links), share, count, b)[0] for b in BALANCES]
    candidates = np.vstack([marks, *merged, *([] if standing is None else [standing])])
    both = overlaps(candidates, share)
    scores = adjusted_rand(both)[:, : len(marks)] @ weights
    scores[-1] += 0 if standing is None else inertia
    # Only answers can show that there are fewer kinds than were asked for.
    short = (candidates.max(axis=1) < merged[0].max()) * (9 if standing is None else SHORTFALL)
    scores -= np.where(candidates.max(axis=1) < count, short, np.inf)
    return candidates[scores.argmax()], both[: len(marks), : len(marks)]
