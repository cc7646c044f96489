"""What the answers and the clusters make of each other, row by row."""

import numpy as np
from scipy.special import softmax

from pairloom.constraints import PairSet
from pairloom.graph.weights import indicator

SLIP_RATE, CONFIRMED_SLIP_RATE = 0.03, 0.001
SWEEPS = 6


def weigh_answers(pairs: PairSet, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the answered rows' (rows, K) memberships and the chance that each pair is right.

    This is belief propagation over the pairs, any of which may be a slip.
    """
    m = len(pairs)
    ends = np.searchsorted(pairs.rows, pairs.pairs)
    senders, inbox = ends.T.ravel(), indicator(ends[:, ::-1].T.ravel(), len(prior)).T
    slip = np.where(pairs.confirmed, CONFIRMED_SLIP_RATE, SLIP_RATE).astype(np.float32)
    base = np.tile(np.where(pairs.same, slip, 1 - slip), 2)[:, None]
    own = np.log(prior)
    messages = np.zeros((2 * m, prior.shape[1]), np.float32)
    for sweep in range(SWEEPS):
        # What each end believes without the pair itself.
        beliefs = softmax((own + inbox @ messages)[senders] - np.roll(messages, m, axis=0), axis=1)
        fresh = np.log(base + (1 - 2 * base) * beliefs)
        messages = 0.3 * messages + 0.7 * fresh if sweep else fresh
    joined = np.minimum((beliefs[:m] * beliefs[m:]).sum(axis=1), 1)
    right = np.where(pairs.same, joined, 1 - joined)
    trust = (1 - slip) * right / ((1 - slip) * right + slip * (1 - right))
    return softmax(own + inbox @ messages, axis=1), np.where(pairs.confirmed, 1.0, trust)
