"""What the answers and the clusters make of each other, row by row."""

import numpy as np

from pairloom.constraints import PairSet
from pairloom.graph.weights import normalised
from pairloom.numeric.membership import membership_matrix

SLIP_RATE, CERTAIN = 0.03, 1e-6  # the chance that an answer is wrong, and that a confirmed one is
SLIP_TRUST = 0.55
"""An unconfirmed answer with less trust than this is asked again."""
DISBELIEVED = 0.3
SWEEPS = 5


def weigh_answers(pairs: PairSet, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how its pairs support each cluster for each answered row, and each pair's trust.

    Trust is the chance that the pair is no slip. `prior` and the support are (rows, K).
    """
    support, trust = _propagate(pairs, prior, np.where(pairs.confirmed, CERTAIN, SLIP_RATE))
    return support, np.where(pairs.confirmed, 1.0, trust)


def firm_support(pairs: PairSet, prior: np.ndarray) -> np.ndarray:
    """Return the support if every pair is right, but for those that look plainly wrong.

    A poor prior would otherwise wear down a long chain of answers, link by link.
    """
    if pairs.confirmed.all():
        return weigh_answers(pairs, prior)[0]
    doubted = weigh_answers(pairs, prior)[1] < DISBELIEVED
    return _propagate(pairs, prior, np.where(doubted, DISBELIEVED, CERTAIN))[0]


def _propagate(
    pairs: PairSet, prior: np.ndarray, slip: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Belief propagation over the pairs, each of which is wrong with the chance `slip`."""
    m = len(pairs)
    ends = np.searchsorted(pairs.rows, pairs.pairs)
    senders, inbox = ends.T.ravel(), membership_matrix(ends[:, ::-1].T.ravel(), len(prior))
    base = np.tile(np.where(pairs.same, slip, 1 - slip), 2).astype(np.float32)[:, None]
    own = np.log(prior + np.float32(1e-20))
    messages = np.zeros((2 * m, prior.shape[1]), np.float32)
    for sweep in range(SWEEPS):
        # What each end believes without the pair itself.
        beliefs = _shares(own + inbox @ messages)[senders] / np.exp(np.roll(messages, m, axis=0))
        beliefs = normalised(beliefs)
        fresh = np.log(np.maximum(base + (1 - 2 * base) * beliefs, np.float32(CERTAIN)))
        messages = 0.3 * messages + 0.7 * fresh if sweep else fresh
    joined = np.minimum(np.einsum("mk,mk->m", beliefs[:m], beliefs[m:]), 1)
    right = np.where(pairs.same, joined, 1 - joined)
    trust = (1 - slip) * right / ((1 - slip) * right + slip * (1 - right))
    return normalised(_shares(inbox @ messages)), trust


def _shares(logs: np.ndarray) -> np.ndarray:
    return np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -50))
