"""How far labellings of weighted landmarks agree, for many labellings in one matrix product."""

import numpy as np


def co_membership(labellings: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return, for (T, m) labels, (T, m * m) rows whose dot products are shares of pairs of rows.

    The product of two rows is the share of all pairs that both labellings join.
    """
    labellings = np.ascontiguousarray(labellings, np.int16)
    same = labellings[:, :, None] == labellings[:, None]
    return same.reshape(len(labellings), -1) * np.sqrt(np.outer(share, share)).ravel()


def adjusted_rand(both: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the ARI matrix, from the shares of pairs joined by both labellings and by each."""
    chance = np.outer(first, second)
    return (both - chance) / ((first[:, None] + second) / 2 - chance + 1e-6)
