"""Euclidean nearest neighbours: exact on small data, from an inverted-file index on large data."""

import numpy as np
from scipy.spatial.distance import cdist

from pairloom.numeric.blocks import row_blocks
from pairloom.numeric.copies import first_copies

Neighbours = tuple[np.ndarray, np.ndarray]
"""Rows (int32) and distances (float32), both (n, k), nearest first; the lower row wins a tie."""

UNCOMPILED_WORK = 6e8
"""Up to this many subtractions, SciPy is done sooner than numba is loaded."""
EXACT_ROWS = 12_000


def nearest_neighbours(X: np.ndarray, k: int, random_state: int | None = 0) -> Neighbours:
    """Each row's `k` nearest other rows, or all the others if there are fewer.

    The result depends on the data and the seed, never on the number of threads.
    """
    rows, distances = query_neighbours(X, X, k + 1, random_state)
    dropped = rows == np.arange(len(rows))[:, None]
    dropped[:, -1] |= ~dropped.any(axis=1)  # crowded out by its own copies
    shape = (len(rows), rows.shape[1] - 1)
    return rows[~dropped].reshape(shape), distances[~dropped].reshape(shape)


def query_neighbours(
    X: np.ndarray, queries: np.ndarray, k: int, random_state: int | None = 0
) -> Neighbours:
    """The `k` rows of `X` nearest to each query, or all of them if there are fewer."""
    k = min(k, len(X))
    scale = _safe_scale(X)
    points = _as_float32(X, scale)
    queries = points if queries is X else _as_float32(queries, scale)
    if len(points) * len(queries) * (points.shape[1] + 16) <= UNCOMPILED_WORK:
        keys = _uncompiled_keys(points, queries, k)
    else:
        keys = _compiled_keys(points, queries, k, random_state)
    rows = keys.astype(np.int32)
    keys >>= 32
    return rows, np.sqrt(keys.astype(np.int32).view(np.float32)) / np.float32(scale)


def neighbours_of(points: np.ndarray, row: int, k: int) -> np.ndarray:
    """The `k` other rows nearest to one row, in a single pass."""
    steps = (points[rows] - points[row] for rows in row_blocks(len(points), points.shape[1], 2**16))
    squared = np.concatenate([np.einsum("ij,ij->i", step, step) for step in steps])
    squared[row], k = np.inf, min(k, len(points) - 1)
    nearest = np.sort(squared.argpartition(k)[:k])
    return nearest[squared[nearest].argsort(kind="stable")]


def _safe_scale(X: np.ndarray) -> float:
    """A power of two that keeps squared distances within the range of float32."""
    exponent = int(np.frexp(max(float(X.max(initial=0)), -float(X.min(initial=0))))[1])
    return 1.0 if abs(exponent) < 30 else 2.0 ** -max(exponent, -120)


def _as_float32(X: np.ndarray, scale: float) -> np.ndarray:
    # numba would compile a second time for an array that is read-only.
    return np.require(X if scale == 1 else X * scale, np.float32, ["C", "W"])


def _uncompiled_keys(points: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    best = np.empty((len(queries), k), np.int64)
    points = points.astype(np.float64)
    for rows in row_blocks(len(queries), len(points), cells=2**18):
        squared = cdist(queries[rows], points, "sqeuclidean").astype(np.float32)
        keys = squared.view(np.int32).astype(np.int64) << 32 | np.arange(len(points))
        keys.partition(k - 1)
        best[rows] = np.sort(keys[:, :k])
    return best


def _compiled_keys(
    points: np.ndarray, queries: np.ndarray, k: int, random_state: int | None
) -> np.ndarray:
    from pairloom.graph.neighbours_index import ROW_BITS, approximate_keys, exact_keys

    if min(len(points), len(queries)) <= EXACT_ROWS:
        return exact_keys(points, queries, k)
    # Only a row's first k copies can be anyone's neighbours; the rest would swell a single cell.
    first = first_copies(points)
    order = np.argsort(first, kind="stable")
    kept = np.sort(np.concatenate([order[:k], order[k:][first[order[k:]] != first[order[:-k]]]]))
    rng = np.random.default_rng(random_state)
    if len(kept) == len(points):
        return approximate_keys(points, queries, k, rng)
    keys = approximate_keys(points[kept], queries, k, rng)
    return keys & ~ROW_BITS | kept[keys & ROW_BITS]
