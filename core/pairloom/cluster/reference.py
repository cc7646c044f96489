"""The paper's equations as printed, which `LocalClustering` solves with `method="paper"`."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from pairloom.constraints import PairSet
from pairloom.errors import InputError
from pairloom.graph.geometry import Geometry
from pairloom.graph.neighbours import nearest_neighbours
from pairloom.graph.weights import as_sparse
from pairloom.numeric.blocks import row_blocks
from pairloom.numeric.membership import group_means


def printed_objective(
    X: ArrayLike,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    n_neighbours: int = 10,
    ridge: float = 1.0,
) -> sp.csr_array:
    """Return the sparse matrix A + Lm - Lc of equation 7, for dense `X`."""
    points = np.asarray(X, np.float64)
    pairs = PairSet.from_pairs(len(points), must_link, cannot_link)
    return _objective(points, pairs.pairs, pairs.same, n_neighbours, ridge)


def printed_scores(
    geometry: Geometry, pairs: PairSet, nodes: np.ndarray, live: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """Return the (nodes, count) one-hot solution. `nodes` stand for the answered rows."""
    scores = np.zeros((len(live), count), np.float32)
    labels = np.arange(np.count_nonzero(live)) % count
    if 1 < count < len(labels):
        ends = nodes[np.searchsorted(pairs.rows, pairs.pairs)]
        heard = live[ends].all(axis=1)
        # The equations have no intercept, so they are given the features' own origin.
        points = geometry.views[0].points[live] + geometry.embedding.centre
        objective = _objective(points, (live.cumsum() - 1)[ends[heard]], pairs.same[heard])
        labels = solve_printed(objective, count, seed)
    # The equations give no second choice, so a trace of nearness to each cluster supplies one.
    points = geometry.views[0].points
    distances = euclidean_distances(points, group_means(points[live], labels))
    scores[:, np.unique(labels)] = 1e-5 / (1 + distances / (distances.mean() or 1))
    scores[np.flatnonzero(live), labels] = 1
    return scores


def _objective(
    points: np.ndarray,
    pairs: np.ndarray,
    same: np.ndarray,
    n_neighbours: int = 10,
    ridge: float = 1.0,
) -> sp.csr_array:
    n = len(points)
    neighbours = nearest_neighbours(points, n_neighbours)[0]
    k = neighbours.shape[1]
    weights = np.empty((n, k))
    for rows in row_blocks(n, k * points.shape[1]):
        # Equation 3, whose transposes are muddled in print, in its equivalent k x k form.
        local = points[neighbours[rows]]
        gram = local @ local.transpose(0, 2, 1) + ridge * k * np.eye(k)
        weights[rows] = np.linalg.solve(gram, local @ points[rows, :, None])[:, :, 0]
    residual = as_sparse(neighbours, weights, n) - sp.eye_array(n)
    signs = sp.coo_array((np.where(same, 1.0, -1.0), pairs.T), (n, n))
    return sp.csr_array(residual.T @ residual + laplacian(signs + signs.T))


def solve_printed(objective: sp.csr_array, n_clusters: int, random_state: int = 0) -> np.ndarray:
    """Return labels: K-means on the objective's lowest eigenvectors, in rows of unit length."""
    n = objective.shape[0]
    if not 0 < n_clusters < n:
        raise InputError(f"n_clusters must be from 1 to {n - 1}; got {n_clusters}.")
    start = np.random.default_rng(random_state).random(n)
    krylov = min(n, 2 * n_clusters + 100)  # the lowest eigenvalues of A lie very close together
    vectors = eigsh(objective, n_clusters, which="SA", v0=start, ncv=krylov, tol=1e-6)[1]
    return KMeans(n_clusters, n_init=10, random_state=random_state).fit_predict(normalize(vectors))
