"""How far the runs agree with one another, and with the expert. None of it needs labels."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

from pairloom.numeric.blocks import Matrix
from pairloom.numeric.scaling import squared_lengths

COMPARED_CELLS = 20_000_000


def stability(runs: np.ndarray) -> np.ndarray:
    """Return, for each row, the mean Jaccard overlap of its clusters in two different runs.

    Small data compares all pairs of runs; large data compares each run with the next few.
    """
    n_runs, n = runs.shape
    if n_runs == 1:
        return np.ones(n, np.float32)
    reach = max(COMPARED_CELLS // runs.size, 1)
    compared = [(t, u) for t in range(n_runs) for u in range(t + 1, min(t + 1 + reach, n_runs))]
    n_clusters, total = int(runs.max()) + 1, np.zeros(n)
    for t, u in compared:
        cells = runs[t].astype(np.intp) * n_clusters + runs[u]
        both = np.bincount(cells, minlength=n_clusters**2).reshape(n_clusters, n_clusters)
        either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
        total += (both / either.clip(1)).ravel()[cells]
    return (total / len(compared)).astype(np.float32)


def co_association(runs: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `rows` with like ones side by side, and the share of runs that join each two."""
    apart = pdist(runs[:, rows].T, "hamming")
    order = leaves_list(linkage(apart, "average")) if len(rows) > 1 else np.arange(1)
    return rows[order], 1 - squareform(apart)[np.ix_(order, order)]


def shared_runs(runs: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return the share of runs that put each pair in one cluster."""
    return (runs[:, pairs[:, 0]] == runs[:, pairs[:, 1]]).mean(axis=0)


def closeness(X: Matrix, pairs: np.ndarray) -> np.ndarray:
    return -squared_lengths(X[pairs[:, 0]].astype(float) - X[pairs[:, 1]])


def separation(similarity: np.ndarray, same: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the AUC of must-links over cannot-links, and each pair's part in its error.

    The parts are DeLong's: their norm is the standard error, and they subtract between scores.
    """
    ranks, parts = rankdata(similarity), np.empty(len(same))
    for kind, sign in ((~same, -1), (same, 1)):
        beaten = (ranks[kind] - rankdata(similarity[kind])) / (~kind).sum()
        parts[kind] = (
            sign * (beaten - beaten.mean()) / np.sqrt(len(beaten) * max(len(beaten) - 1, 1))
        )
    return float(beaten.mean()), parts


def purity(clusters: np.ndarray, classes: np.ndarray) -> float:
    """Return the share of rows that belong to the commonest class of their cluster."""
    table = np.zeros((int(clusters.max()) + 1, classes.max() + 1))
    np.add.at(table, (clusters, classes), 1)
    return float(table.max(axis=1).sum() / len(classes))
