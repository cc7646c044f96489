"""Algorithm 1 of Liu, Xie, Ge and Xiong, as a scikit-learn transformer."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pairloom.constraints import PairSet
from pairloom.encode.centred_rows import CentredRows, lay_out
from pairloom.encode.guidance import Guide, damping
from pairloom.encode.kmeans_runs import KMeans, assign, each_run
from pairloom.encode.preparation import EIGENVALUE_POWERS, Preparation
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix, row_blocks
from pairloom.numeric.progress import Progress

MAX_CELLS = 500_000_000  # in the codes, and in the centres
CHOICES = {
    "pca": ("covariance", "correlation"),
    "component_scaling": tuple(EIGENVALUE_POWERS),
    "metric": ("euclidean", "cosine"),
}


class StochasticKMeansEncoder(TransformerMixin, BaseEstimator):
    """Describe each row by its cluster in each of many K-means runs, started from random rows.

    Parameters
    ----------
    n_clusters, n_runs : K and T. The codes are a sparse 0/1 matrix, K * T wide.
    n_components : principal components to cluster on; None clusters the features themselves.
    pca : decompose the "covariance" or the "correlation" matrix.
    component_scaling : "plain", "standardised" to unit variance or "weighted" by eigenvalue.
    tfidf, normalise_rows, standardise : steps applied to the features first, in this order.
    metric : "euclidean" or "cosine".
    max_iter, tol : when a run stops, as in scikit-learn's `KMeans`.
    n_jobs : threads; None uses `NUMBA_NUM_THREADS`, by default every core. Results do not vary.

    Attributes
    ----------
    start_rows_ : (T, K) the rows that each run started from.
    cluster_centers_ : (T, K, p) in the space that `preparation_.apply` maps to.
    errors_ : (T,) each run's mean squared distance from a row to its nearest centre.
    n_iter_ : the most iterations that any run took.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        n_runs: int = 100,
        n_components: int | None = None,
        *,
        pca: str = "covariance",
        component_scaling: str = "plain",
        tfidf: bool = False,
        normalise_rows: bool = False,
        standardise: bool = False,
        metric: str = "euclidean",
        max_iter: int = 300,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_runs = n_runs
        self.n_components = n_components
        self.pca = pca
        self.component_scaling = component_scaling
        self.tfidf = tfidf
        self.normalise_rows = normalise_rows
        self.standardise = standardise
        self.metric = metric
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, **options: Any) -> Self:
        """Run K-means on the rows of `X`. `y` is ignored; the options are those of `fit_runs`."""
        self.fit_runs(X, **options)
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> sp.csr_matrix:
        """Fit, and return the codes of the rows of `X`."""
        return one_hot(self.fit_runs(X, **options), self.n_clusters)

    def transform(self, X: Any) -> sp.csr_matrix:
        """Return the codes of any rows: the nearest centre in each run."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        n_runs, n_clusters, _ = self.centres_.shape
        runs = np.empty((n_runs, X.shape[0]), np.min_scalar_type(n_clusters))
        stored = X.nnz // X.shape[0] if sp.issparse(X) else X.shape[1]
        for block in row_blocks(X.shape[0], stored + n_runs):
            runs[:, block] = self._nearest_centres(X[block])
        return one_hot(runs, n_clusters)

    def fit_runs(
        self,
        X: Any,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> np.ndarray:
        """Fit, and return each row's cluster in each run, (T, n). Every pair holds in every run."""
        self.__dict__.pop("centres_", None)  # a refit that fails must not leave a mixture of two
        self._check_parameters()
        X = self._checked(X, reset=True)
        _refuse_past_limit(self.n_runs * X.shape[0], "runs times rows", "Use fewer runs.")
        _refuse_past_limit(
            self.n_runs * self.n_clusters * min(self.n_components or X.shape[1], X.shape[1]),
            "runs times clusters times columns",
            "Use fewer runs or clusters, or principal components.",
        )
        pairs = PairSet.from_pairs(X.shape[0], must_link, cannot_link)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        report = progress or (lambda share, words: None)
        report(0.0, "Preparing the features")
        kmeans, width = self._prepare(X, pairs, seed)
        starts = [kmeans.draw_start(np.random.default_rng([seed, t])) for t in range(self.n_runs)]
        guide = Guide(kmeans, pairs) if len(pairs) else None

        runs = np.empty((self.n_runs, X.shape[0]), np.min_scalar_type(self.n_clusters))
        centres = np.empty((self.n_runs, self.n_clusters, width), np.float32)

        def run(t: int) -> tuple[float, int]:
            found, iterations = kmeans.improve(kmeans.rows.take(starts[t]))
            found, placed = guide.steer(found) if guide else (found, [])
            runs[t], errors = assign(kmeans.rows, found)
            runs[t, pairs.rows], centres[t] = placed, found[:, :width]
            return errors.mean(dtype=float), iterations

        outcomes = []
        for outcome in each_run(run, self.n_runs, self.n_jobs):
            outcomes.append(outcome)
            report(len(outcomes) / self.n_runs, f"Run {len(outcomes):,} of {self.n_runs:,}")
        errors, iterations = zip(*outcomes, strict=True)
        self.start_rows_, self.centres_ = np.array(starts), centres
        self.errors_, self.n_iter_ = np.array(errors), max(iterations)
        return runs

    @property
    def cluster_centers_(self) -> np.ndarray:
        return self.centres_ + self.origin_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return "run1_cluster1", "run1_cluster2" and so on."""
        check_is_fitted(self)
        if input_features is not None:
            given = np.asarray(input_features, dtype=object)
            if not np.array_equal(given, getattr(self, "feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_")
            if len(given) != self.n_features_in_:
                raise InputError(
                    f"input_features should have length equal to {self.n_features_in_}"
                )
        return code_names(*self.centres_.shape[:2])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "centres_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = bool(self.tfidf)
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _prepare(self, X: Matrix, pairs: PairSet, seed: int) -> tuple[KMeans, int]:
        """Fit the steps before K-means; return what the runs share, and its number of columns."""
        self.preparation_ = Preparation.fit(X, self.get_params(), seed)
        prepared = self.preparation_.apply(X)
        if len(pairs) and isinstance(prepared, np.ndarray):
            self.preparation_ = replace(self.preparation_, damping=damping(prepared, pairs))
            prepared = self.preparation_.damp(prepared)
        width = prepared.shape[1]
        self.spherical_, self.origin_ = self.metric == "cosine", np.zeros(width)
        if not self.spherical_:  # distances near the origin lose least to rounding
            self.origin_ = prepared.mean(axis=0, dtype=float) - self.preparation_.centring(prepared)
        rows = self._lay_out(prepared)
        tolerance = self.tol * float(rows.squares.mean(dtype=float)) / width
        return KMeans(
            rows, int(self.n_clusters), self.spherical_, int(self.max_iter), tolerance
        ), width

    def _nearest_centres(self, X: Matrix) -> list[np.ndarray]:
        rows, centres = self._lay_out(self.preparation_.apply(X)), self.centres_
        return list(each_run(lambda t: assign(rows, centres[t])[0], len(centres), self.n_jobs))

    def _lay_out(self, prepared: Matrix) -> CentredRows:
        origin = self.origin_ + self.preparation_.centring(prepared)
        return lay_out(prepared, origin, self.spherical_)

    def _checked(self, X: Any, reset: bool) -> Matrix:
        return validate_data(self, X, accept_sparse="csr", reset=reset)

    def _check_parameters(self) -> None:
        counts = ["n_clusters", "n_runs", "max_iter"]
        for name in counts if self.n_components is None else [*counts, "n_components"]:
            value = getattr(self, name)
            if not isinstance(value, Integral) or isinstance(value, bool) or value < 1:
                raise InputError(f"{name} must be a whole number of at least 1; got {value!r}.")
        if not isinstance(self.tol, Real) or not self.tol >= 0:
            raise InputError(f"tol must be a number of at least 0; got {self.tol!r}.")
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of {allowed}; got {getattr(self, name)!r}.")


def one_hot(runs: np.ndarray, n_clusters: int) -> sp.csr_matrix:
    """Return the codes for (T, n) cluster numbers: the paper's matrix Y."""
    n_runs, n = runs.shape
    columns = np.empty((n, n_runs), np.int32)
    np.add(runs.T, n_clusters * np.arange(n_runs, dtype=np.int32), out=columns)
    ones, starts = np.ones(runs.size, np.float32), n_runs * np.arange(n + 1)
    return sp.csr_matrix((ones, columns.ravel(), starts), (n, n_runs * n_clusters))


def code_names(n_runs: int, n_clusters: int) -> np.ndarray:
    names = [f"run{t + 1}_cluster{k + 1}" for t in range(n_runs) for k in range(n_clusters)]
    return np.array(names, dtype=object)


def _refuse_past_limit(cells: int, what: str, advice: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The {what} come to {cells:,}; the limit is {MAX_CELLS:,}. {advice}")
