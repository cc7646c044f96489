"""The estimator that ties the engine together."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pairloom.cluster.candidates import rows_to_name
from pairloom.cluster.learned_metric import learned_points
from pairloom.cluster.notes import count_notes
from pairloom.cluster.novelty import Novelty
from pairloom.cluster.precomputed import Precomputed
from pairloom.cluster.questions import questions
from pairloom.cluster.solution import Solution
from pairloom.constraints import PairSet
from pairloom.constraints.pairs import MAX_CLUSTERS, Labels, as_pairs
from pairloom.errors import InputError
from pairloom.graph.geometry import Placement
from pairloom.numeric.blocks import Matrix, as_matrix, row_blocks
from pairloom.numeric.progress import Progress

METHODS = ("default", "paper")


class LocalClustering(ClusterMixin, BaseEstimator):
    """Learn the grouping that the pairs and labels point to, so that every one of them holds.

    It builds on Pham The, Lee and Lee, "Semi-supervised Local Clustering"; see docs/engine.md. The
    result depends on the data, the parameters and the answers, never on their order or history.

    Parameters
    ----------
    n_clusters : int or "auto"
        With "auto" the number follows from the data and the answers.
    random_state : int, RandomState or None
    method : "default", or "paper" for equations 1 to 7 as printed

    Attributes
    ----------
    labels_ : (n,) each row's cluster, or -1 if it is set aside.
    n_clusters_ : the number of clusters used; `notes_` says why, if it is not the one asked for.
    cluster_names_ : {cluster: name} for the clusters that hold labelled rows.
    memberships_ : (n, n_clusters_) soft memberships, computed when read.
    confidence_ : (n,) each row's membership of its own cluster.
    runner_up_ : (n,) each row's second likeliest cluster, or -1.
    trust_ : {(low row, high row): the chance that the pair is not a slip}.
    embedding_ : (n, up to 100) the features, centred and reduced.
    """

    def __init__(
        self, n_clusters: int | str = 2, random_state: Any = 0, method: str = "default"
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.method = method

    def fit(
        self,
        X: Any,
        y: Any = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        progress: Progress | None = None,
        labels: Labels | None = None,
    ) -> Self:
        """Build the graphs of `X` (dense, sparse or a DataFrame) and cluster it under the answers.

        Pairs are row positions. One that is listed twice is confirmed: it is trusted fully.
        `labels` maps rows to names. `y` is ignored, as in any scikit-learn clusterer.
        """
        X = self._validate(X, reset=True)
        _refuse_answers_in(y, X.shape[0])
        _check_settings(self.n_clusters, self.method, X.shape[0])
        pairs = PairSet.from_pairs(X.shape[0], must_link, cannot_link, labels=labels)
        self._derive(X, progress)
        everyone = np.ones(X.shape[0], bool)
        return self._solve(pairs, self.n_clusters, self.method, everyone, ~everyone, ~everyone)

    def update(
        self,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        n_clusters: int | str | None = None,
        set_aside: ArrayLike | None = None,
        labels: Labels | None = None,
        method: str | None = None,
        presumed: ArrayLike | None = None,
        picked: ArrayLike | None = None,
    ) -> Self:
        """Cluster again under the whole current set of pairs and labels, reusing the graphs.

        `n_clusters` and `method` replace the parameters. Rows in `set_aside` do not shape the
        clusters. Rows in `presumed` were picked for being right, or wrong, rather than asked about,
        so they do not sway the confidence. Rows in `picked` were paired or labelled to correct the
        clusters, so with "auto" they are no sign that the kinds are few. Nothing changes on
        failure, and `copy.copy` gives an independent model.
        """
        check_is_fitted(self, "embedding_")
        n = len(self.embedding_)
        kept = ~_row_mask(set_aside, n, "set_aside")
        if not kept.any():
            raise InputError("Every row is set aside. Leave some to cluster.")
        pairs = PairSet.from_pairs(n, must_link, cannot_link, labels=labels)
        asked = self.n_clusters if n_clusters is None else n_clusters
        method = self.method if method is None else method
        chosen = _row_mask(presumed, n, "presumed"), _row_mask(picked, n, "picked")
        return self._solve(pairs, asked, method, kept, *chosen)

    def suggest(
        self, n: int = 1, skip: Iterable[tuple[int, int]] = (), avoid: ArrayLike | None = None
    ) -> np.ndarray:
        """Return up to `n` pairs worth asking about, best first, leaving out those in `skip`.

        Each is an earlier answer that looks like a slip, or a pair that the answers do not imply.
        Rows in `avoid` appear only as examples of their clusters, beside some other row.
        """
        avoided = self._avoided(n, avoid)
        skipped = as_pairs(list(skip), len(self.labels_), "skip")
        found = list(islice(questions(self._solution, skipped, avoided), n))
        return np.array(found, np.int64).reshape(-1, 2)

    def suggest_rows(self, n: int = 1, avoid: ArrayLike | None = None) -> np.ndarray:
        """Return up to `n` unlabelled rows worth naming, best first, none of them in `avoid`."""
        avoided = self._avoided(n, avoid)
        return np.array(list(islice(rows_to_name(self._solution, avoided), n)), np.int64)

    @property
    def memberships_(self) -> np.ndarray:
        return np.concatenate([self._solution.memberships(b) for b in self._solution.blocks()])

    @property
    def confidence_(self) -> np.ndarray:
        return self._solution.standing[0]

    @property
    def runner_up_(self) -> np.ndarray:
        return self._solution.standing[1]

    @cached_property
    def trust_(self) -> dict[tuple[int, int], float]:
        found = self._solution
        keys = map(tuple, np.sort(found.geometry.order[found.answers.pairs]).tolist())
        return dict(zip(keys, found.trust().tolist(), strict=True))

    def cluster_scores(self, rows: ArrayLike) -> np.ndarray:
        """Return (len(rows), n_clusters_) scores, which also rank the very unlikely clusters."""
        check_is_fitted(self, "labels_")
        return self._solution.scores(np.asarray(rows, np.intp))

    def learned_embedding(self) -> np.ndarray:
        """Return the (n, d) rows in the metric that the answers taught."""
        check_is_fitted(self, "labels_")
        return learned_points(self._solution)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the (n, n_clusters_) memberships of new rows, each independent of the others."""
        placed = map(self._place, self._blocks(X))
        return np.concatenate(
            [self._solution.classifier.memberships(p) for p in placed], dtype=float
        )

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest cluster of each new row."""
        placed = map(self._place, self._blocks(X))
        return np.concatenate(
            [self._solution.classifier.predict(p) for p in placed], dtype=np.int64
        )

    def novelty(self, X: Any) -> np.ndarray:
        """Return how far each new row is from every cluster; 19 in 20 known rows are under 1."""
        points = self._embed(X)
        return self._novelty().score(points)

    def novel(self, X: Any) -> np.ndarray:
        """Tell which new rows seem to be of no known kind, judging them together as one file."""
        points = self._embed(X)
        return self._novelty().flag(points)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return all that `fit` derived from `X`, as plain arrays."""
        check_is_fitted(self, "embedding_")
        names = np.array(getattr(self, "feature_names_in_", []), dtype=str)
        return self._precomputed.to_arrays() | {"feature_names": names}

    def from_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Restore what `to_arrays` returned, ready for `update`."""
        self._adopt(Precomputed.from_arrays(arrays))
        self.n_features_in_ = len(self._precomputed.geometry.embedding.mean)
        if len(arrays["feature_names"]):
            self.feature_names_in_ = arrays["feature_names"].astype(object)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # scikit-learn's checks read this tag from any estimator that has predict_proba.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_clusters != 2)
        return tags

    def _derive(self, X: Matrix, progress: Progress | None) -> None:
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self._adopt(Precomputed.build(X, seed, progress or (lambda share, message: None)))

    def _adopt(self, precomputed: Precomputed) -> None:
        self._precomputed = precomputed
        self.embedding_ = precomputed.geometry.rows.points

    def _solve(
        self,
        pairs: PairSet,
        asked: int | str,
        method: str,
        kept: np.ndarray,
        presumed: np.ndarray,
        picked: np.ndarray,
    ) -> Self:
        count = _check_settings(asked, method, len(kept))
        found = Solution.find(
            self._precomputed, pairs, count, kept, presumed, picked, method == "paper"
        )
        self._solution, self.n_clusters, self.method = found, asked, method
        self.labels_, self.n_clusters_ = found.labels, found.classifier.scores.shape[1]
        named = (pairs.name >= 0) & kept[pairs.rows]
        homes = dict(zip(found.labels[pairs.rows[named]].tolist(), pairs.name[named], strict=True))
        self.cluster_names_ = {cluster: pairs.names[homes[cluster]] for cluster in sorted(homes)}
        self.__dict__.pop("trust_", None)
        self.notes_ = count_notes(asked, self.n_clusters_, pairs)
        return self

    def _avoided(self, n: object, avoid: ArrayLike | None) -> np.ndarray:
        check_is_fitted(self, "labels_")
        if not isinstance(n, Integral) or int(n) < 0:
            raise InputError(f"The number of suggestions must be 0 or more; got {n!r}.")
        return _row_mask(avoid, len(self.labels_), "avoid")

    def _validate(self, X: Any, reset: bool) -> Matrix:
        checked = validate_data(self, X, accept_sparse="csr", reset=reset)
        # Integers stay as they are: a float copy of a table of pixels is many times its size.
        fine = checked.dtype.kind in "iu" or checked.dtype in (np.float32, np.float64)
        return as_matrix(checked if fine else checked.astype(np.float32))

    def _blocks(self, X: Any) -> Iterator[Matrix]:
        check_is_fitted(self, "labels_")
        X = self._validate(X, reset=False)
        width = max(self.n_clusters_, self.embedding_.shape[1])
        return (X[rows] for rows in row_blocks(X.shape[0], width))

    def _embed(self, X: Any) -> np.ndarray:
        blocks, embedding = self._blocks(X), self._precomputed.geometry.embedding
        return np.concatenate([embedding.transform(block) for block in blocks])

    def _novelty(self) -> Novelty:
        geometry = self._precomputed.geometry
        live = self.labels_[geometry.nodes] >= 0
        return Novelty.fit(geometry.views[0].points[live if live.any() else ~live])

    def _place(self, X: Matrix) -> Placement:
        geometry = self._precomputed.geometry
        return geometry.place(geometry.embedding.transform(X))


def _check_settings(n_clusters: object, method: object, n_rows: int) -> int | None:
    """Return the number of clusters to aim for, or None for "auto"."""
    if method not in METHODS:
        raise InputError(f'method must be "default" or "paper"; got {method!r}.')
    if isinstance(n_clusters, str) and n_clusters == "auto":
        return None
    if not isinstance(n_clusters, Integral) or int(n_clusters) < 1:
        raise InputError(f'n_clusters must be "auto" or a whole number from 1; got {n_clusters!r}.')
    count = min(int(n_clusters), n_rows)
    if count > MAX_CLUSTERS:
        raise InputError(f"Up to {MAX_CLUSTERS} clusters can be asked for; got {n_clusters}.")
    return count


def _refuse_answers_in(y: Any, n_rows: int) -> None:
    """A pipeline passes its targets as `y`. Anything else there was meant as answers."""
    if isinstance(y, list | tuple):
        targets = len(y) == n_rows and not np.ndim(y[0])
    else:
        targets = y is None or (hasattr(y, "__array__") and np.asarray(y).shape[:1] == (n_rows,))
    if not targets:
        raise InputError(
            "The second argument of fit is y, which is ignored. Pairs belong in must_link= and "
            "cannot_link=, and named rows in labels=."
        )


def _row_mask(given: Any, n_rows: int, name: str) -> np.ndarray:
    rows = given if isinstance(given, np.ndarray) else np.array([] if given is None else [*given])
    if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows):
        raise InputError(f"{name} must list row positions from 0 to {n_rows - 1}.")
    mask = np.zeros(n_rows, bool)
    mask[rows.astype(int)] = True
    return mask
