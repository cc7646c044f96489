import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize, scale
from sklearn.utils import estimator_checks

from pairloom import StochasticKMeansEncoder as Encoder
from pairloom.encode import RECIPES
from pairloom.encode.centred_rows import lay_out
from pairloom.encode.kmeans_runs import KMeans as Runs
from pairloom.errors import InputError


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    topics = rng.gamma(0.4, 1.5, (4, 120))
    return rng.poisson(topics[rng.integers(4, size=200)] * rng.uniform(0.3, 2, (200, 1)))


def lloyd(X, start, **options):
    return KMeans(len(start), init=X[start], n_init=1, algorithm="lloyd", **options).fit(X)


@estimator_checks.parametrize_with_checks(
    [Encoder(n_runs=3), Encoder(n_runs=3, n_components=2, metric="cosine")]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("n", "d", "k"), [(700, 2, 9), (1001, 50, 3), (517, 17, 20), (130, 300, 4)]
)
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("stop", [{}, {"tol": 0}, {"max_iter": 2}])
def test_each_run_is_scikit_learns_from_the_same_rows(n, d, k, form, stop):
    X = make_blobs(n, d, centers=5, cluster_std=6, random_state=n)[0]
    encoder = Encoder(k, 5, **stop)
    runs = encoder.fit_runs(form(X))
    for t, start in enumerate(encoder.start_rows_):
        reference = lloyd(X, start, **stop)
        np.testing.assert_array_equal(runs[t], reference.labels_)
        np.testing.assert_allclose(
            encoder.cluster_centers_[t], reference.cluster_centers_, atol=1e-4
        )
        assert encoder.errors_[t] == pytest.approx(reference.inertia_ / n, rel=1e-4)


def test_an_empty_cluster_is_refilled_as_scikit_learn_does():
    X = make_blobs(200, 3, random_state=1)[0]
    start = np.vstack([X[:2], [[99, 99, 99]]])
    centres, _ = Runs(lay_out(X, np.zeros(3), False), 3, False, 300, 0.0).improve(start)
    reference = KMeans(3, init=start, n_init=1, tol=0).fit(X)
    np.testing.assert_allclose(centres[:, :3], reference.cluster_centers_, atol=1e-4)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(
    ("steps", "prepare"),
    [
        ({}, lambda X: X),
        ({"standardise": True}, scale),
        ({"tfidf": True}, lambda X: TfidfTransformer().fit_transform(X).toarray()),
        ({"normalise_rows": True, "standardise": True}, lambda X: scale(normalize(X))),
    ],
)
def test_cosine_runs_match_a_plain_spherical_k_means(counts, form, steps, prepare):
    encoder = Encoder(5, 3, metric="cosine", tol=0, **steps)
    runs, X = encoder.fit_runs(form(counts)), normalize(prepare(counts.astype(float)))
    for run, start in zip(runs, encoder.start_rows_, strict=True):
        centres = X[start]
        for _ in range(50):
            labels = (X @ centres.T).argmax(axis=1)
            centres = normalize(np.eye(5)[labels].T @ X)
        np.testing.assert_array_equal(run, labels)


@pytest.mark.parametrize("pca", ["covariance", "correlation"])
@pytest.mark.parametrize(
    ("scaling", "power"), [("plain", 0), ("standardised", -0.5), ("weighted", 1)]
)
def test_every_kind_of_component(counts, pca, scaling, power):
    encoder = Encoder(4, 3, 6, pca=pca, component_scaling=scaling)
    runs, reference = encoder.fit_runs(counts), PCA(6, svd_solver="full")
    X = reference.fit_transform(scale(counts) if pca == "correlation" else counts)
    X *= reference.explained_variance_**power
    np.testing.assert_array_equal(runs, [lloyd(X, start).labels_ for start in encoder.start_rows_])


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_new_rows_are_encoded_alike_whole_in_parts_or_after_pickling(counts, recipe, form):
    X, encoder = form(counts), Encoder(n_runs=6, **RECIPES[recipe].parameters)
    codes = encoder.fit_transform(X)
    assert sp.issparse(codes)
    assert (codes.toarray().reshape(200, 6, encoder.n_clusters).sum(axis=2) == 1).all()
    loaded = pickle.loads(pickle.dumps(encoder))
    parts = sp.vstack([loaded.transform(X[start : start + 67]) for start in (0, 67, 134)])
    assert (parts != codes).nnz == (loaded.transform(X) != codes).nnz == 0


def test_rows_past_one_block_are_encoded_in_order():
    X = np.random.default_rng(0).random((9000, 300), np.float32)
    encoder = Encoder(3, 2, max_iter=2)
    assert (encoder.fit_transform(X) != encoder.transform(X)).nnz == 0


def test_threads_and_further_runs_leave_a_run_as_it_was(counts):
    runs = Encoder(6, 12, n_jobs=3).fit_runs(counts)
    np.testing.assert_array_equal(runs[:5], Encoder(6, 5, n_jobs=1).fit_runs(counts))
    assert (runs != Encoder(6, 12, random_state=1).fit_runs(counts)).any()


@pytest.mark.parametrize("change", [lambda X: X * 1e-30, lambda X: X * 1e30, lambda X: X + 1e9])
@pytest.mark.parametrize("n_components", [None, 3])
def test_units_do_not_matter(change, n_components):
    X, encoder = make_blobs(150, 140, cluster_std=9, random_state=0)[0], Encoder(4, 4, n_components)
    np.testing.assert_array_equal(encoder.fit_runs(change(X)), encoder.fit_runs(X))


@pytest.mark.parametrize("recipe", ["motion", "text", "measurements"])
def test_sparse_input_is_never_made_dense(recipe):
    X = sp.random_array((4000, 10_000), density=0.001, format="csr", rng=0)
    encoder = Encoder(n_runs=2, max_iter=3, **RECIPES[recipe].parameters)
    encoder.fit(X[:50])  # compiling is not part of the measurement
    tracemalloc.start()
    encoder.fit(X).transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 10_000 / 2


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_repeated_and_blank_rows_leave_no_cluster_empty(form, metric):
    X = form(np.repeat(np.eye(4, 3), [90, 1, 1, 60], axis=0))
    assert all(len(set(run)) == 3 for run in Encoder(3, 10, metric=metric).fit_runs(X))
    with pytest.raises(InputError, match=r"5 clusters need as many distinct rows.* has [34] "):
        Encoder(5, metric=metric).fit(X)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be a whole number"),
        ({"n_runs": 2.5}, "n_runs must be a whole number"),
        ({"n_components": -1}, "n_components must be a whole number"),
        ({"metric": "manhattan"}, "metric must be one of"),
        ({"tfidf": True}, "TF-IDF is for counts"),
        ({"n_runs": 10**9}, "the limit is"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(InputError, match=message):
        Encoder(**parameters).fit(-np.eye(5))


def test_progress_can_cancel(counts):
    def cancel(share, words):
        if share:
            raise KeyboardInterrupt

    encoder = Encoder().fit(counts)
    with pytest.raises(KeyboardInterrupt):
        encoder.fit(counts, progress=cancel)
    with pytest.raises(ValueError, match="not fitted"):
        encoder.transform(counts)


def test_in_a_pipeline_with_feature_names():
    X, y = load_digits(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(Encoder(20, 10, 20), RidgeClassifier()).fit(X[:900], y[:900])
    assert pipeline.score(X[900:], y[900:]) > 0.85
    names = pipeline[:-1].get_feature_names_out()
    assert (len(names), names[21], pd.Index(names).is_unique) == (200, "run2_cluster2", True)
    estimator_checks.check_transformer_get_feature_names_out_pandas("encoder", Encoder(n_runs=2))
