"""Labels among many overlapping classes, labels that prove nothing, and kinds that are new."""

from copy import copy

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from pairloom import LocalClustering
from pairloom.cluster import counting, nearby


def families(seed, size=25):
    """Forty classes in ten families; each class is two clumps, and siblings overlap."""
    rng = np.random.default_rng(0)
    classes = rng.normal(size=(10, 20)).repeat(4, axis=0) + 0.5 * rng.normal(size=(40, 20))
    clumps = classes[:, None] + 0.35 * rng.normal(size=(40, 2, 20))
    rng, kind = np.random.default_rng(seed), np.arange(40).repeat(size)
    noise = 0.45 * rng.normal(size=(len(kind), 20))
    return clumps[kind, rng.integers(2, size=len(kind))] + noise, kind


X, KIND = families(1)


@pytest.fixture(scope="module")
def fitted():
    return LocalClustering("auto").fit(X)


def test_asked_labels_beat_a_plain_classifier_given_as_many(fitted):
    model, names = copy(fitted), {}
    for _ in range(20):
        names |= {row: KIND[row] for row in model.suggest_rows(4).tolist()}
        model.update(labels=names)
    named = np.array([model.cluster_names_.get(each, -1) for each in range(model.n_clusters_)])
    rows = np.random.default_rng(0).choice(len(X), len(names), replace=False)
    plain = LogisticRegression(max_iter=500).fit(X[rows], KIND[rows]).score(X, KIND)
    assert np.mean(named[model.labels_] == KIND) > plain + 0.05


def test_the_local_scores_are_those_of_a_gaussian_process(fitted):
    terrain, nodes = fitted._precomputed.terrain, np.arange(30)
    targets = np.eye(6, dtype=np.float32)[nodes % 6]
    found = nearby.Nearby.fit(terrain, nodes, targets, kinds=40)
    process = GaussianProcessRegressor(Matern(1, "fixed", nu=0.5), alpha=nearby.NOISE)
    expected = process.fit(terrain.points[nodes], targets).predict(terrain.points)
    np.testing.assert_allclose(found.scores, expected, atol=0.01)
    held_out = process.fit(terrain.points[nodes[1:]], targets[1:]).predict(terrain.points[:1])
    np.testing.assert_allclose(found.held_out[:1], held_out, atol=0.01)


def test_of_too_many_labels_every_small_class_is_kept_whole():
    classes = np.repeat([0, 1, 2], [2000, 3, 1])
    targets = np.eye(3)[classes]
    kept = nearby.most_telling(targets, targets * np.random.default_rng(0).random((2004, 1)))
    assert np.bincount(classes[kept]).tolist() == [nearby.MOST_ROWS - 4, 3, 1]


def test_naming_a_sure_cluster_does_not_make_the_others_look_sure(fitted):
    before = copy(fitted).update(n_clusters=40)
    surest = np.flatnonzero(before.labels_ == before.labels_[before.confidence_.argmax()])
    after = copy(before).update(labels=dict.fromkeys(surest.tolist(), "done"), presumed=surest)
    others = np.setdiff1d(np.arange(len(X)), surest)
    assert after.confidence_[others].mean() < before.confidence_[others].mean() + 0.05


def test_a_new_kind_beside_known_ones_is_flagged_by_its_company():
    model = LocalClustering("auto").fit(X[KIND % 4 > 0])
    later, kind = families(2, size=12)
    flagged, far = model.novel(later), model.novelty(later) > 1
    assert flagged[kind % 4 == 0].mean() > max(far[kind % 4 == 0].mean(), 0.5)
    assert flagged[kind % 4 > 0].mean() < 0.1


def test_repeating_a_known_row_does_not_make_it_new(fitted):
    later = families(3, size=3)[0]
    once = fitted.novel(later)
    assert (fitted.novel(later.repeat(6, axis=0))[::6] == once).all()


def embedded(points):
    rng = np.random.default_rng(0)
    return normalize(points @ rng.normal(size=(20, 128)) + 6 * rng.normal(size=(len(points), 128)))


def test_a_models_embedding_starts_finer_where_that_is_nearly_as_good(monkeypatch):
    tilted = LocalClustering("auto").fit(embedded(X[::2])).n_clusters_
    plain = np.random.default_rng(0).normal(size=(3, 20)).repeat(100, axis=0)
    assert LocalClustering("auto").fit(embedded(plain)).n_clusters_ == 3
    monkeypatch.setattr(counting, "FINER", 0)
    assert LocalClustering("auto").fit(embedded(X[::2])).n_clusters_ < tilted <= 40


def test_the_next_likeliest_cluster_is_a_near_one_whether_or_not_it_has_a_name(fitted):
    rows = np.flatnonzero(KIND % 4 == 0)[::25]  # one class of each family
    model = copy(fitted).update(n_clusters=40, labels={row: KIND[row] for row in rows.tolist()})
    named = np.flatnonzero(np.isin(model.labels_, list(model.cluster_names_)))
    own, second = np.argsort(-model.cluster_scores(named), axis=1).T[:2]
    family = np.array(
        [np.bincount(KIND[model.labels_ == each] // 4).argmax() for each in range(40)]
    )
    assert (own == model.labels_[named]).all()
    assert np.mean(family[second] == family[own]) > 0.8
