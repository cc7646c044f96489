"""Which pair to ask about next."""

from collections.abc import Iterator

import numpy as np

from pairloom.cluster.solution import Solution

SLIP_TRUST = 0.3
"""An unconfirmed answer with less trust than this is asked again."""
DOUBTFUL, RIVALS = 100, 3
OWN_ROWS = 4.0  # how many rows' worth of doubt an answer about one row settles
ANSWER_NOISE = 0.02
PURITY_BONUS, GROUP_BONUS = 0.1, 0.05
REPEATED_ROW = 0.1  # the priority of a row that was skipped, or is already in this batch


def questions(solution: Solution, skipped: np.ndarray) -> Iterator[np.ndarray]:
    """Yield pairs, best first: likely slips, then those whose answers would teach the most."""
    kept = solution.labels >= 0
    base = np.array([len(kept), 1])

    def allowed(pairs: np.ndarray) -> np.ndarray:
        return kept[pairs].all(axis=1) & ~np.isin(np.sort(pairs) @ base, np.sort(skipped) @ base)

    slips = _slips(solution)
    yield from slips[allowed(slips)]

    candidates = _candidates(solution)
    pairs = np.sort(solution.geometry.nodes[candidates])
    fresh = np.zeros(len(pairs), bool)
    fresh[np.unique(pairs @ base, return_index=True)[1]] = True
    fresh &= allowed(pairs) & (solution.pairs.implied(pairs) == 0)
    candidates, pairs = candidates[fresh], pairs[fresh]
    # A row that the expert could not place against one cluster is seldom easier against the next.
    priority = np.where(
        np.isin(solution.geometry.nodes[candidates[:, 0]], skipped), REPEATED_ROW, 1
    )
    for best in _by_gain(solution, candidates, priority):
        yield pairs[best]


def _slips(solution: Solution) -> np.ndarray:
    """Return the answers of low trust that could be reversed without a contradiction."""
    pairs = solution.pairs
    order = np.argsort(solution.trust, kind="stable")
    order = order[solution.trust[order] < SLIP_TRUST]
    groups = np.sort(pairs.group_of(pairs.pairs)) @ [pairs.n_groups, 1]
    _, inverse, listed = np.unique(groups, return_inverse=True, return_counts=True)
    return pairs.pairs[order[(pairs.same | (listed[inverse] == 1))[order]]]


def _candidates(solution: Solution) -> np.ndarray:
    """Pair typical and doubtful nodes with an exemplar of each of their likeliest clusters."""
    pairs, nodes, shares = solution.pairs, solution.geometry.nodes, solution.node_shares
    ensemble, votes = solution.consensus.ensemble, solution.consensus.votes
    labels = shares.argmax(axis=1)
    sure = shares[np.arange(len(nodes)), labels]
    aside = solution.labels[nodes] < 0

    # Exemplars come from large must-link groups, so that answers add up to labelled rows.
    group_sizes = np.append(np.bincount(pairs.group), 1)[pairs.group_of(nodes)]
    merit = votes[np.arange(len(nodes)), labels] + PURITY_BONUS * ensemble.purity
    merit += GROUP_BONUS * np.log(group_sizes) * (sure > 0.9)
    merits = shares - 1
    merits[np.arange(len(nodes)), labels] = merit
    merits[aside] = -2
    exemplars = merits.argmax(axis=0)

    doubtful = np.argsort(sure + aside)[:DOUBTFUL]
    asked = np.unique(np.concatenate([doubtful, *ensemble.typical]))
    rivals = np.argsort(-shares[asked], axis=1)[:, :RIVALS]
    return np.column_stack([np.repeat(asked, rivals.shape[1]), exemplars[rivals.ravel()]])


def _by_gain(solution: Solution, candidates: np.ndarray, priority: np.ndarray) -> Iterator[int]:
    """Yield the candidates by the variance of the co-association that their answers remove."""
    consensus, shares = solution.consensus, solution.node_shares
    weights = consensus.weights
    views = zip(consensus.ensemble.cells, consensus.runs, strict=True)
    joined = np.hstack([cells.together(labels, candidates, depth=1) for cells, labels in views])
    chance = joined @ weights
    swing = joined - chance[:, None]
    variance = chance * (1 - chance)

    mean = consensus.overlap @ weights
    covariance = (consensus.overlap - mean - mean[:, None] + mean @ weights) * weights
    covariance *= weights[:, None]
    # Without the diagonal, what is peculiar to one run is not mistaken for something to learn.
    np.fill_diagonal(covariance, 0)

    first, second = shares[candidates[:, 0]], shares[candidates[:, 1]]
    same = (first * second).sum(axis=1)
    doubt = same * (1 - same)
    # The runs may still disagree about a row whose own answers have settled it.
    answered = solution.pairs.group_of(solution.geometry.nodes[candidates[:, 0]]) >= 0
    unknown = np.where(answered, np.minimum(1, doubt / (variance + 1e-3)), 1)
    unknown /= variance + ANSWER_NOISE
    own = 2 * OWN_ROWS * doubt * ((first + second) @ shares.mean(axis=0)) / len(shares)
    waiting = np.ones(len(candidates), bool)
    while waiting.any():
        gain = unknown * np.maximum(((swing @ covariance) * swing).sum(axis=1), 0) + own
        best = int(np.where(waiting, gain * priority, -np.inf).argmax())
        yield best
        # The next question should not ask the same thing in other words.
        waiting[best] = False
        priority = np.where(candidates[:, 0] == candidates[best, 0], REPEATED_ROW, 1) * priority
        asked = swing[best] * weights
        swing -= np.outer(swing @ asked / (swing[best] @ asked + 1e-9), swing[best])
