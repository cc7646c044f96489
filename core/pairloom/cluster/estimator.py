"""The estimator that ties the engine together."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import eigsh
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted, validate_data

from pairloom.constraints import PairSet
from pairloom.constraints.assignment import assign_groups
from pairloom.graph.neighbours import nearest_neighbours, query_neighbours
from pairloom.graph.weights import local_weights
from pairloom.numeric.progress import Progress
from pairloom.numeric.reduce import principal_components

MAX_DIMENSIONS = 100
N_NEIGHBOURS = 15
N_FUNCTIONS = 40


class LocalClustering(ClusterMixin, BaseEstimator):
    """Cluster rows so that neighbours agree and every must-link and cannot-link holds."""

    def __init__(self, n_clusters: int | str = 8, random_state: int | None = 0) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: None = None,
        must_link: Any = None,
        cannot_link: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Build the graph of X, then cluster it under the pairs."""
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float32, np.float64])
        seed = self.random_state or 0
        n = X.shape[0]
        if progress:
            progress(0.0, "Finding similar rows")
        arrays = {}
        if X.shape[1] > MAX_DIMENSIONS:
            projection = principal_components(X, min(50, n), seed)
            arrays["axes"] = projection.components
            arrays["origin"] = -projection.mean @ projection.components
        embedding = _embed(X, arrays)
        indices, distances = nearest_neighbours(embedding, min(N_NEIGHBOURS, n - 1), seed)
        values, basis = np.ones(1), np.ones((n, 1))
        if n > 1:
            weights = local_weights(embedding, indices)
            weights = weights + weights.T
            scale = sp.diags_array(weights.sum(axis=1) ** -0.5)
            weights = scale @ weights @ scale
            if n < 500:
                values, basis = np.linalg.eigh(weights.toarray())
            else:
                start = np.random.default_rng(seed).random(n)
                values, basis = eigsh(weights, N_FUNCTIONS, which="LA", v0=start, tol=1e-3)
        arrays |= {
            "embedding": embedding,
            "indices": indices,
            "distances": distances,
            "gaps": 1 - values[::-1][:N_FUNCTIONS],
            "basis": basis[:, ::-1][:, :N_FUNCTIONS].astype(np.float32),
            "n_features": np.array(X.shape[1]),
        }
        return self.from_arrays(arrays).update(must_link, cannot_link)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return all that `fit` derived from X, as plain arrays."""
        return dict(self._arrays)

    def from_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Restore what `to_arrays` returned, ready for `update`."""
        self._arrays = dict(arrays)
        self.n_features_in_ = int(arrays["n_features"])
        self.embedding_ = arrays["embedding"]
        self.neighbours_ = (arrays["indices"], arrays["distances"])
        return self

    def update(
        self,
        must_link: Any = None,
        cannot_link: Any = None,
        n_clusters: int | str | None = None,
        set_aside: Any = None,
    ) -> Self:
        """Cluster again under the whole current set of pairs, reusing the graph."""
        check_is_fitted(self, "embedding_")
        basis, gaps = self._arrays["basis"], self._arrays["gaps"]
        n = len(basis)
        pairs = PairSet.from_pairs(n, must_link, cannot_link)
        asked = self.n_clusters if n_clusters is None else n_clusters
        wanted = int(np.diff(gaps[1:20], append=0).argmax() + 2) if asked == "auto" else int(asked)
        count = min(wanted, n - len(pairs.rows) + len(np.unique(pairs.group)))

        # Equation 7 in the basis, with the cannot-links' pull bounded by adding it to the inverse.
        smooth = basis / (gaps + gaps[min(count, len(gaps) - 1)] + 1e-3)
        steps = (
            normalize(smooth[pairs.pairs[:, 0]] - smooth[pairs.pairs[:, 1]])
            if len(pairs.pairs)
            else np.zeros((0, len(gaps)))
        )
        must, cannot = steps[pairs.same], steps[~pairs.same]
        inverse = np.linalg.inv(np.eye(len(gaps)) + 3 * must.T @ must)
        inverse += 0.1 * inverse @ cannot.T @ cannot @ inverse
        sample = slice(None, None, n // 2000 + 1)
        smooth = smooth @ np.linalg.cholesky(inverse)
        points = normalize(
            smooth @ np.linalg.svd(smooth[sample], full_matrices=False)[2][: count + 1].T
        )
        kmeans = KMeans(count, n_init=3, random_state=self.random_state or 0).fit(points[sample])
        cost = kmeans.transform(points) ** 2
        labels = cost.argmin(axis=1)
        if len(pairs.rows):
            group_cost = np.zeros((pairs.group.max() + 1, count))
            np.add.at(group_cost, pairs.group, cost[pairs.rows])
            labels[pairs.rows] = assign_groups(group_cost, pairs.apart)[pairs.group]
        shares = np.zeros((n, max(count, labels.max() + 1)))
        shares[:, :count] = np.exp(-5 * cost)
        shares[pairs.rows] = np.eye(shares.shape[1])[labels[pairs.rows]]
        used, labels = np.unique(labels, return_inverse=True)
        self.memberships_ = normalize(shares[:, used], "l1")
        self.confidence_ = self.memberships_[np.arange(n), labels]
        if set_aside is not None:
            labels[np.asarray(list(set_aside), dtype=int)] = -1
        self.n_clusters, self.n_clusters_, self.labels_ = asked, len(used), labels
        self.trust_ = {(int(a), int(b)): 1.0 for a, b in pairs.pairs}
        self.notes_ = [f"The pairs need {len(used)} clusters."] if len(used) != wanted else []
        self._pairs = pairs
        return self

    def suggest(self, n: int = 1, skip: Iterable[tuple[int, int]] = ()) -> np.ndarray:
        """Return up to n pairs of rows worth asking about, best first."""
        kept = np.flatnonzero(self.labels_ >= 0)
        doubtful = kept[np.argsort(self.confidence_[kept], kind="stable")[:200]]
        typical = kept[self.memberships_[kept].argmax(axis=0)]
        found = np.sort([(row, other) for row in doubtful for other in typical], axis=1)
        found = found[(found[:, 0] != found[:, 1]) & (self._pairs.implied(found) == 0)]
        skipped = {tuple(sorted(pair)) for pair in skip}
        fresh = [pair for pair in dict.fromkeys(map(tuple, found)) if pair not in skipped]
        return np.array(fresh[:n], dtype=np.int64).reshape(-1, 2)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each new row's memberships: the mean of its nearest fitted rows'."""
        check_is_fitted(self, "labels_")
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        k = min(5, len(self.embedding_))
        indices, distances = query_neighbours(self.embedding_, _embed(X, self._arrays), k)
        weights = normalize(1 / (distances.astype(float) + 1e-9), "l1")
        return np.einsum("nk,nkc->nc", weights, self.memberships_[indices])

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest cluster of each new row."""
        return self.predict_proba(X).argmax(axis=1)


def _embed(X: Any, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    if "axes" in arrays:
        X = X @ arrays["axes"] + arrays["origin"]
    return np.ascontiguousarray(X.toarray() if sp.issparse(X) else X, dtype=np.float32)
