"""Which pair to ask about next."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from pairloom.cluster.candidates import Candidates
from pairloom.cluster.solution import Solution
from pairloom.cluster.trust import SLIP_TRUST

RIVALS = 3
ANSWER_NOISE = 0.02
TYPICAL_BONUS, GROUP_BONUS = 0.1, 0.02
REPEATED_ROW = 0.1  # the priority of a row that was skipped, or is already in this batch


def questions(solution: Solution, skipped: np.ndarray, avoided: np.ndarray) -> Iterator[np.ndarray]:
    """Yield pairs of rows, best first: likely slips, then those that would teach the most."""
    kept, geometry = solution.labels >= 0, solution.geometry
    base = np.array([len(kept), 1])

    def allowed(pairs: np.ndarray) -> np.ndarray:
        wanted = kept[pairs].all(axis=1) & ~avoided[pairs].all(axis=1)
        return wanted & ~np.isin(pairs @ base, np.sort(skipped) @ base)

    slips = np.sort(geometry.order[_slips(solution)])
    yield from slips[allowed(slips)]

    pool = Candidates.find(solution, avoided, naming=False)
    hubs = _hubs(solution, pool)
    found = [_placements(pool, hubs), _mergers(solution, pool, hubs)]
    if _lacks_contrast(solution):
        found.append(_contrast(solution, pool, hubs))
    candidates, gains = (np.concatenate(parts) for parts in zip(*found, strict=True))
    pairs = np.sort(pool.row[candidates])
    fresh = allowed(pairs) & (solution.answers.implied(geometry.rank[pairs]) == 0)
    candidates, gains, pairs = candidates[fresh], gains[fresh], pairs[fresh]
    # A row that the expert could not place against one cluster is seldom easier against the next.
    priority = np.where(np.isin(pool.row[candidates[:, 0]], skipped), REPEATED_ROW, 1)
    asked = set()
    for best in _by_gain(solution, pool, candidates, gains, priority):
        if (code := pairs[best] @ base) not in asked:
            asked.add(code)
            yield pairs[best]


def _slips(solution: Solution) -> np.ndarray:
    """Return the answers of low trust that could be reversed without a contradiction."""
    pairs, trusts = solution.pairs, solution.teaching.trust
    order = np.argsort(trusts, kind="stable")
    order = order[trusts[order] < SLIP_TRUST]
    groups = np.sort(pairs.group_of(pairs.pairs)) @ [pairs.n_groups, 1]
    _, inverse, listed = np.unique(groups, return_inverse=True, return_counts=True)
    named = (pairs.name[np.searchsorted(pairs.rows, pairs.pairs)] >= 0).all(axis=1)
    return pairs.pairs[order[((pairs.same | (listed[inverse] == 1)) & ~named)[order]]]


def _hubs(solution: Solution, pool: Candidates) -> np.ndarray:
    """Return a sure, typical node of each cluster. Busy ones make answers add up to classes."""
    pairs, ensemble = solution.pairs, solution.consensus.ensemble
    merit = pool.shares * (1 + TYPICAL_BONUS * (ensemble.purity + ensemble.firmness))[:, None]
    ties = 1 + np.log(np.bincount(pairs.group)[pairs.group] * (1 + pairs.degree))
    standing = np.flatnonzero(pool.row[pool.answered] == solution.rows)
    sure = solution.teaching.beliefs[standing] > 0.9
    merit[pool.answered[standing]] += GROUP_BONUS * ties[standing, None] * sure
    merit[solution.labels[pool.row] < 0] = -1
    return merit.argmax(axis=0)


def _placements(pool: Candidates, hubs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each candidate with the hubs of its likeliest clusters; return them and their gains."""
    others = np.setdiff1d(hubs, pool.nodes)
    nodes, reach = np.append(pool.nodes, others), np.append(pool.reach(), np.ones(len(others)))
    rivals = np.argsort(-pool.shares[nodes], axis=1)[:, :RIVALS]
    pairs = np.column_stack([nodes.repeat(rivals.shape[1]), hubs[rivals.ravel()]])
    first, second = pool.shares[pairs[:, 0]], pool.shares[pairs[:, 1]]
    same = np.einsum("ij,ij->i", first, second)
    partners = (first + second) @ pool.shares.mean(axis=0) / len(pool.shares)
    gain = 2 * same * (1 - same) * reach.repeat(rivals.shape[1]) * partners
    return pairs, gain * second.max(axis=1)


def _mergers(
    solution: Solution, pool: Candidates, hubs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pair the hub of each known cluster with those that it overlaps most: they may be one."""
    teaching = solution.teaching
    known = np.flatnonzero(teaching.known & (solution.consensus.ensemble.n_clusters is None))
    sample = pool.shares[:1000]
    overlap, sizes = sample.T @ sample, sample.mean(axis=0)
    np.fill_diagonal(overlap, 0)
    rivals = known[np.argsort(-overlap[np.ix_(known, known)], axis=1)[:, : 2 * RIVALS]]
    a, b = known.repeat(rivals.shape[1]), rivals.ravel()
    same = (1.1 - teaching.openness) * overlap[a, b] / (overlap.sum(axis=1)[a] + 1e-9)
    same = np.minimum(same, 0.5)
    return np.column_stack([hubs[a], hubs[b]]), 2 * same * (1 - same) * sizes[a] * sizes[b]


def _lacks_contrast(solution: Solution) -> bool:
    """With "auto", must-links alone do not show how few the kinds are."""
    pairs = solution.pairs
    auto = solution.consensus.ensemble.n_clusters is None
    return auto and len(pairs.pairs) > 1 and not len(pairs.apart)


def _contrast(
    solution: Solution, pool: Candidates, hubs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pair the busiest answered row with the hub farthest from them all. It outranks the rest."""
    points = solution.geometry.views[1].points
    answered = points[pool.answered]
    farthest = hubs[cdist(points[hubs], answered).min(axis=1).argmax()]
    return np.array([[farthest, pool.answered[solution.pairs.degree.argmax()]]]), np.ones(1)


def _by_gain(
    solution: Solution,
    pool: Candidates,
    candidates: np.ndarray,
    gains: np.ndarray,
    priority: np.ndarray,
) -> Iterator[int]:
    """Yield the candidates by their gain, plus the runs' disagreement that they would remove.

    Both are variances of the share of all pairs of rows that are joined.
    """
    consensus = solution.consensus
    weights, n_runs = consensus.weights, sum(labels.shape[1] for labels in consensus.runs)
    joined = consensus.ensemble.together(consensus.runs, candidates, depth=1)
    chance = joined @ weights
    swing = joined - chance[:, None]
    variance = np.maximum(chance * (1 - chance), 0)

    mean = consensus.overlap @ weights
    covariance = (consensus.overlap - mean - mean[:, None] + mean @ weights) * weights
    covariance = (covariance * weights[:, None]).astype(np.float32)
    # What is peculiar to one run is noise, not something to learn.
    covariance[np.diag_indices(n_runs)] = 0

    # The runs may still disagree about a row that its own answers have settled.
    same = np.einsum("ij,ij->i", *pool.shares[candidates.T])
    unknown = np.clip(same * (1 - same) / (variance + 1e-3), 0, 1)
    unknown[~np.isin(candidates[:, 0], pool.answered)] = 1
    unknown /= variance + ANSWER_NOISE
    waiting = np.ones(len(candidates), bool)
    while waiting.any():
        removed = np.maximum(np.einsum("ij,ij->i", swing @ covariance, swing), 0)
        best = int(np.where(waiting, (gains + unknown * removed) * priority, -np.inf).argmax())
        yield best
        # The next question should not ask the same thing in other words.
        waiting[best] = False
        priority = np.where(candidates[:, 0] == candidates[best, 0], REPEATED_ROW, 1) * priority
        asked = swing[best] * weights
        swing -= np.outer(swing @ asked / (swing[best] @ asked + 1e-9), swing[best])
