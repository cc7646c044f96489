"""The estimator that ties the engine together."""

from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pairloom.cluster.groundwork import Groundwork
from pairloom.cluster.questions import questions
from pairloom.cluster.reference import printed_objective, solve_printed
from pairloom.cluster.rounding import round_answered
from pairloom.cluster.solution import Solution
from pairloom.constraints import PairSet
from pairloom.constraints.pairs import as_pairs
from pairloom.errors import InputError
from pairloom.graph.geometry import Geometry
from pairloom.numeric.blocks import Matrix, as_matrix, row_blocks
from pairloom.numeric.progress import Progress

MAX_CLUSTERS = 500
METHODS = ("default", "paper")


class LocalClustering(ClusterMixin, BaseEstimator):
    """Cluster rows so that neighbours agree and every must-link and cannot-link holds.

    After Pham The, Lee and Lee, "Semi-supervised Local Clustering"; see docs/engine.md. The result
    depends on the data, the parameters and the set of pairs, never on their order or history.

    Parameters
    ----------
    n_clusters : int or "auto"
        With "auto" the number follows from the data and the pairs.
    random_state : int, RandomState or None
    method : "default", or "paper" for equations 1 to 7 as printed

    Attributes
    ----------
    labels_ : (n,) each row's cluster, or -1 if it is set aside.
    n_clusters_ : the number of clusters used; `notes_` says why, if it is not the one asked for.
    memberships_ : (n, n_clusters_) soft memberships, computed when read.
    confidence_ : (n,) each row's membership of its own cluster.
    runner_up_ : (n,) each row's second likeliest cluster, or -1; computed when read.
    trust_ : {(low row, high row): the chance that the pair is not a slip}.
    embedding_ : (n, up to 100) the features, centred and reduced.
    neighbours_ : the rows and distances, both (n, up to 15), of each row's nearest neighbours.
    """

    def __init__(
        self, n_clusters: int | str = 2, random_state: Any = 0, method: str = "default"
    ) -> None:
        self.method = method
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: None = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Build the graphs of `X` (dense, sparse or a DataFrame) and cluster it under the pairs.

        Pairs are row positions. One that is listed twice is confirmed: it is trusted fully.
        """
        X = self._validate(X, reset=True)
        _check_count(self.n_clusters, X.shape[0])
        PairSet.from_pairs(X.shape[0], must_link, cannot_link)  # fail before the long part
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        report = progress or (lambda share, message: None)
        geometry = Geometry.build(X, seed, report)
        report(0.95, "Forming the clusters")
        return self._adopt(Groundwork(geometry, seed)).update(must_link, cannot_link)

    def update(
        self,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        n_clusters: int | str | None = None,
        set_aside: ArrayLike | None = None,
        method: str | None = None,
    ) -> Self:
        """Cluster again under the whole current set of pairs, reusing the graphs.

        `n_clusters` replaces the parameter. Rows in `set_aside` do not shape the clusters. Nothing
        changes on failure, and no array is written to, so `copy.copy` gives an independent model.
        """
        check_is_fitted(self, "embedding_")
        n = len(self.embedding_)
        asked = self.n_clusters if n_clusters is None else n_clusters
        count = _check_count(asked, n)
        method = self.method if method is None else method
        if method not in METHODS:
            raise InputError(f'method must be "default" or "paper"; got {method!r}.')
        pairs = PairSet.from_pairs(n, must_link, cannot_link)
        kept = _kept_rows(set_aside, n)
        ensemble = self._groundwork.ensemble(count)
        self._solution = found = Solution.find(self._groundwork.geometry, ensemble, pairs, kept)
        self.n_clusters, self.n_clusters_ = asked, found.classifier.n_clusters
        self.labels_, self.confidence_ = found.labels, found.confidence
        self.method = method
        if method == "paper" and 1 < self.n_clusters_ < n:
            self.labels_ = self._printed_labels(pairs, kept)
        keys = map(tuple, pairs.pairs.tolist())
        self.trust_ = dict(zip(keys, found.trust.tolist(), strict=True))
        self.notes_ = _notes(asked, self.n_clusters_, pairs)
        return self

    def suggest(self, n: int = 1, skip: Iterable[tuple[int, int]] = ()) -> np.ndarray:
        """Return up to `n` pairs worth asking about, best first, leaving out those in `skip`.

        Each is an earlier answer that looks like a slip, or a pair that the answers do not imply.
        """
        check_is_fitted(self, "labels_")
        if not isinstance(n, Integral) or n < 0:
            raise InputError(f"The number of suggestions must be 0 or more; got {n!r}.")
        skipped = as_pairs(list(skip), len(self.labels_), "skip")
        found = list(islice(questions(self._solution, skipped), n))
        return np.array(found, np.int64).reshape(-1, 2)

    @property
    def memberships_(self) -> np.ndarray:
        return self._solution.memberships()

    @property
    def runner_up_(self) -> np.ndarray:
        shares, clustered = self.memberships_, self.labels_ >= 0
        shares[np.arange(len(shares)), self.labels_] = -1
        shares[:, np.setdiff1d(np.arange(shares.shape[1]), self.labels_)] = -1
        return np.where(clustered & (shares.max(axis=1) >= 0), shares.argmax(axis=1), -1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the (n, n_clusters_) memberships of new rows, each independent of the others."""
        return np.concatenate(list(self._predict_blocks(X)))

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest cluster of each new row."""
        return np.concatenate([shares.argmax(axis=1) for shares in self._predict_blocks(X)])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return all that `fit` derived from `X`, as plain arrays."""
        check_is_fitted(self, "embedding_")
        names = np.array(getattr(self, "feature_names_in_", []), dtype=str)
        return self._groundwork.to_arrays() | {"feature_names": names}

    def from_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Restore what `to_arrays` returned, ready for `update`."""
        self._adopt(Groundwork.from_arrays(arrays))
        self.n_features_in_ = len(self._groundwork.geometry.embedding.mean)
        if len(arrays["feature_names"]):
            self.feature_names_in_ = arrays["feature_names"].astype(object)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # scikit-learn's checks read this tag from any estimator that has predict_proba.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_clusters != 2)
        return tags

    def _printed_labels(self, pairs: PairSet, kept: np.ndarray) -> np.ndarray:
        must, cannot = pairs.pairs[pairs.same], pairs.pairs[~pairs.same]
        objective = printed_objective(self.embedding_, must, cannot)
        labels = solve_printed(objective, self.n_clusters_, self._groundwork.seed)
        beliefs = np.eye(self.n_clusters_)[labels[pairs.rows]]
        groups = round_answered(pairs, beliefs, kept[pairs.rows])
        labels[pairs.rows] = groups[pairs.group].clip(max=self.n_clusters_ - 1)
        return np.where(kept, labels, -1)

    def _adopt(self, groundwork: Groundwork) -> Self:
        self._groundwork = groundwork
        self.embedding_ = groundwork.geometry.rows.points
        self.neighbours_ = groundwork.geometry.neighbours
        return self

    def _validate(self, X: Any, reset: bool) -> Matrix:
        checked = validate_data(self, X, accept_sparse="csr", reset=reset)
        # Integers stay as they are: a float copy of a table of pixels is many times its size.
        fine = checked.dtype.kind in "iu" or checked.dtype in (np.float32, np.float64)
        return as_matrix(checked if fine else checked.astype(np.float32))

    def _predict_blocks(self, X: Any) -> Iterable[np.ndarray]:
        check_is_fitted(self, "labels_")
        X = self._validate(X, reset=False)
        geometry = self._groundwork.geometry
        for rows in row_blocks(X.shape[0], max(self.n_clusters_, self.embedding_.shape[1])):
            placed = geometry.place(geometry.embedding.transform(X[rows]))
            yield self._solution.classifier.memberships(placed).T.astype(np.float64)


def _check_count(n_clusters: object, n_rows: int) -> int | None:
    """Return the number of clusters to aim for, or None for "auto"."""
    if isinstance(n_clusters, str) and n_clusters == "auto":
        return None
    if not isinstance(n_clusters, Integral) or int(n_clusters) < 1:
        raise InputError(f'n_clusters must be "auto" or a whole number from 1; got {n_clusters!r}.')
    count = min(int(n_clusters), n_rows)
    if count > MAX_CLUSTERS:
        raise InputError(f"Up to {MAX_CLUSTERS} clusters can be asked for; got {n_clusters}.")
    return count


def _kept_rows(set_aside: Any, n_rows: int) -> np.ndarray:
    rows = np.array([] if set_aside is None else list(set_aside))
    if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows):
        raise InputError(f"set_aside must list row positions from 0 to {n_rows - 1}.")
    kept = np.ones(n_rows, bool)
    kept[rows.astype(int)] = False
    if not kept.any():
        raise InputError("Every row is set aside. Leave some to cluster.")
    return kept


def _notes(asked: int | str, used: int, pairs: PairSet) -> list[str]:
    if isinstance(asked, str) or used == asked:
        return []
    if used > asked:
        return [f"Using {used} clusters, not {asked}: the cannot-links need that many."]
    cause = "the must-links leave" if pairs.same.any() else "the rows make"
    groups = "1 distinct group" if used == 1 else f"{used} distinct groups"
    return [f"Using {used} cluster{'s' * (used > 1)}, not {asked}: {cause} only {groups}."]
