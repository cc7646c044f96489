"""Small, degenerate and oddly typed input."""

import pickle
from copy import copy
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from pairloom import ContradictionError, LocalClustering
from pairloom.errors import InputError
from pairloom.graph import geometry

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def blobs(n=120, centers=3, d=4):
    return make_blobs(n, d, centers=centers, cluster_std=0.3, random_state=1)


@parametrize_with_checks([LocalClustering()])
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_two_far_rows_share_a_cluster_when_both_must_avoid_a_third():
    model = LocalClustering(2).fit([[0.0], [100.0], [1.0]], cannot_link=[(0, 2), (1, 2)])
    assert model.labels_[0] == model.labels_[1] != model.labels_[2]


def test_a_contradiction_gives_its_chain_and_changes_nothing():
    model = LocalClustering(3).fit(blobs()[0])
    before = dict(vars(model))
    for a, b, c in permutations([5, 6, 7]):
        with pytest.raises(ContradictionError) as raised:
            model.update([(a, b), (b, c)], [(a, c)], n_clusters=4)
        assert raised.value.chain in ([a, b, c], [c, b, a])
    assert all(vars(model)[name] is value for name, value in before.items())


def test_a_triangle_of_cannot_links_adds_a_cluster_and_says_why():
    X = blobs(centers=2)[0]
    model = LocalClustering(2).fit(X, cannot_link=[(0, 1), (1, 2), (0, 2)])
    assert model.n_clusters_ == len(set(model.labels_[:3])) == 3
    assert model.notes_ == ["Using 3 clusters, not 2: the cannot-links need that many."]
    assert (model.predict(X) == model.labels_).all()


def test_must_links_that_leave_two_groups_give_two_clusters_and_say_why():
    model = LocalClustering(3).fit(blobs(6)[0], must_link=[(0, 1), (1, 2), (3, 4), (4, 5)])
    assert adjusted_rand_score([0, 0, 0, 1, 1, 1], model.labels_) == 1
    assert model.n_clusters_ == 2
    assert "must-links leave only 2" in model.notes_[0]


@pytest.mark.parametrize("listed", [1, 2])
def test_a_must_link_joins_two_distant_blobs(listed):
    y = np.arange(250) % 5
    X = 100 * np.eye(5)[y] + np.random.default_rng(0).normal(size=(250, 5))
    for other in range(1, 5):
        labels = LocalClustering(3).fit(X, must_link=[(0, other)] * listed).labels_
        assert len(set(labels[np.isin(y, [0, other])])) == 1
        assert len(set(zip(y, labels, strict=True))) == 5


def test_identical_rows_share_a_cluster_unless_a_pair_parts_them():
    X, y = blobs(200)
    X[100:], y[100:] = X[0], y[0]
    model = LocalClustering(3).fit(X)
    assert adjusted_rand_score(y, model.labels_) == 1
    model.update(cannot_link=[(100, 101)])
    assert model.labels_[100] != model.labels_[101]
    assert np.isfinite(model.memberships_).all()


def test_rows_that_are_all_alike_make_one_cluster():
    model = LocalClustering(3).fit(np.ones((50, 200)))
    assert not model.labels_.any()
    assert model.notes_ == ["Using 1 cluster, not 3: the rows make only 1 distinct group."]
    assert not len(model.suggest())


@pytest.mark.parametrize("n", [1, 2, 3, 5])
@pytest.mark.parametrize("n_clusters", [1, 2, 8, "auto"])
def test_a_handful_of_rows(n, n_clusters):
    X = np.column_stack([np.arange(n) ** 2, np.ones(n)])
    model = LocalClustering(n_clusters).fit(X)
    assert set(model.labels_) == set(range(model.n_clusters_))
    assert n_clusters == "auto" or model.n_clusters_ == min(n, n_clusters)
    assert (model.predict(X) == model.labels_).all()


def test_the_questions_run_out():
    y = [0, 0, 1, 1]
    model, answers = LocalClustering(2).fit([[0.0], [1.0], [5.0], [6.0]]), ([], [])
    for _ in range(12):
        for a, b in model.suggest():
            answers[y[a] != y[b]].append((a, b))
            model.update(*answers)
    assert model.suggest(5).shape == (0, 2)
    assert adjusted_rand_score(y, model.labels_) == 1


@pytest.mark.parametrize(
    "form",
    [
        sp.csr_array,
        sp.coo_matrix,
        pd.DataFrame,
        lambda X: X * 1e-200,
        lambda X: X * 1e200,
        lambda X: X + 1e9,
        lambda X: (X * 100).astype(int),
        lambda X: X[:, :1],
    ],
)
def test_the_form_and_scale_of_the_input_do_not_matter(form):
    X, y = blobs(centers=2)
    model = LocalClustering(2).fit(form(X))
    assert adjusted_rand_score(y, model.labels_) == 1
    assert (model.predict(form(X)) == model.labels_).all()


def test_wide_sparse_text_with_blank_rows():
    rng = np.random.default_rng(0)
    topic = np.arange(300) % 3
    counts = rng.poisson(np.where(np.arange(1500) % 3 == topic[:, None], 0.05, 0.005))
    counts[270:] = 0
    labels = LocalClustering(3).fit(normalize(sp.csr_array(counts.astype(float)))).labels_
    assert adjusted_rand_score(topic[:270], labels[:270]) > 0.95
    assert len(set(labels[270:])) == 1


def test_rows_beyond_the_nodes_are_clustered_and_can_be_linked(monkeypatch):
    monkeypatch.setattr(geometry, "MAX_NODES", 200)
    X, y = blobs(1500, centers=4)
    shares = []
    model = LocalClustering(4).fit(X, progress=lambda share, words: shares.append(share))
    assert adjusted_rand_score(y, model.labels_) == 1
    assert shares == sorted(shares) and len(shares) > 3
    first, second = (np.flatnonzero(y == blob)[:3] for blob in (0, 1))
    model.update(2 * list(zip(first, second, strict=True)), n_clusters=3)
    assert adjusted_rand_score(np.maximum(y, 1), model.labels_) == 1


def test_it_pickles_restores_from_arrays_and_fits_in_a_pipeline(tmp_path):
    X, y = blobs()
    table = pd.DataFrame(X, columns=list("abcd"))
    model = LocalClustering(4).fit(table, must_link=[(0, 1)])
    np.savez(tmp_path / "model.npz", **model.to_arrays())
    restored = LocalClustering(4).from_arrays(dict(np.load(tmp_path / "model.npz")))
    for other in (restored.update([(0, 1)]), pickle.loads(pickle.dumps(model)), copy(model)):
        assert (other.labels_ == model.labels_).all()
        assert (other.predict_proba(table) == model.predict_proba(table)).all()
    pipeline = make_pipeline(StandardScaler(), LocalClustering(3))
    assert adjusted_rand_score(y, pipeline.fit(X).predict(X + 0.01)) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"n_clusters": 0}, "whole number from 1"),
        ({"n_clusters": "many"}, "whole number from 1"),
        ({"set_aside": [120]}, "from 0 to 119"),
        ({"set_aside": range(120)}, "Every row"),
        ({"must_link": [(0, 120)]}, "row 120"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        LocalClustering(3).fit(blobs()[0]).update(**arguments)


def test_too_many_clusters_are_refused_before_any_work():
    with pytest.raises(InputError, match="Up to 500"):
        LocalClustering(501).fit(np.zeros((600, 2)), progress=pytest.fail)


def test_pairs_may_come_from_an_iterator():
    X, y = blobs()
    a, b = np.flatnonzero(y == 0)[:2], np.flatnonzero(y == 1)[:2]
    for pairs in (zip(a, b, strict=True), ((i, j) for i, j in zip(a, b, strict=True))):
        labels = LocalClustering(3).fit(X, must_link=pairs).labels_
        assert (labels[a] == labels[b]).all()


@pytest.mark.parametrize(
    "second", [[(0, 1)], np.array([[0, 1]]), {(0, 1)}, [(0, 1)] * 120, {0: "a"}]
)
def test_answers_given_as_y_are_refused(second):
    with pytest.raises(InputError, match="belong in must_link"):
        LocalClustering(3).fit(blobs()[0], second)


@pytest.mark.parametrize(("n", "links"), [(1797, 50_000), (1797, 5000)])
def test_many_true_cannot_links_fit_the_true_number_of_clusters(n, links):
    X, digit = load_digits(return_X_y=True)
    y, pairs = digit % 3, np.random.default_rng(0).integers(n, size=(links * 3 // 2, 2))
    cannot = pairs[np.not_equal(*y[pairs.T])]
    model = LocalClustering(3).fit(X, cannot_link=cannot)
    assert np.not_equal(*model.labels_[cannot.T]).all()
    assert model.n_clusters_ == 3 and not model.notes_


def test_cannot_links_that_defeat_the_search_still_hold_and_the_note_claims_no_proof():
    rng = np.random.default_rng(0)
    pairs = np.unique(np.sort(rng.integers(1500, size=(6000, 2))), axis=0)
    cannot = pairs[pairs[:, 0] != pairs[:, 1]]
    model = LocalClustering(3).fit(rng.normal(size=(1500, 3)), cannot_link=cannot)
    assert np.not_equal(*model.labels_[cannot.T]).all()
    assert 3 < model.n_clusters_ < 8
    assert "no way was found" in model.notes_[0]
