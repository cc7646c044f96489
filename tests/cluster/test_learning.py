"""Groupings that the data does not favour, labels, the first map, confidence and novelty."""

from copy import copy

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment
from sklearn.datasets import load_breast_cancer, load_digits, load_wine, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import scale

from pairloom import ContradictionError, LocalClustering
from pairloom.errors import InputError

DIGITS, DIGIT = load_digits(return_X_y=True)


@pytest.fixture(scope="module")
def fitted():
    return LocalClustering("auto").fit(DIGITS)


@pytest.fixture
def digits(fitted):
    return copy(fitted)


def answer(model, y, count):
    answers = ([], [])
    for _ in range(count):
        for a, b in model.suggest():
            answers[int(y[a] != y[b])].append((a, b))
            model.update(*answers)
    return adjusted_rand_score(y, model.labels_)


def label(model, y, count):
    names = {}
    for _ in range(count):
        [row] = model.suggest_rows()
        names[row] = f"kind {y[row]}"
        model.update(labels=names)
    return adjusted_rand_score(y, model.labels_)


def wine_in_batches(seed=0):
    """Real cultivars, under a batch effect that is several times larger."""
    X, y = load_wine(return_X_y=True)
    rng = np.random.default_rng(seed)
    batch = rng.integers(3, size=len(y))
    return scale(scale(X) + 3 * rng.normal(size=(3, 13))[batch]), y, batch


@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_pairs_teach_the_class_within_a_batch(n_clusters):
    X, y, batch = wine_in_batches()
    model = LocalClustering(n_clusters).fit(X)
    assert adjusted_rand_score(batch, model.labels_) > 0.8
    assert answer(model, y, 30) > 0.85
    assert model.n_clusters_ == 3


def test_a_class_may_be_several_clumps_and_auto_comes_down_to_it(digits):
    assert digits.n_clusters_ >= 9
    assert label(digits, DIGIT % 2, 30) > 0.9
    assert sorted(digits.cluster_names_.values()) == ["kind 0", "kind 1"]
    assert digits.n_clusters_ == 2


def test_labels_teach_a_direction_that_no_clump_shows():
    X = scale(load_breast_cancer().data)
    y = (X[:, 1] - X[:, 4] > 0).astype(int)
    rows = np.random.default_rng(0).permutation(len(y))[:80]
    peer = adjusted_rand_score(y, LogisticRegression().fit(X[rows], y[rows]).predict(X))
    assert label(LocalClustering("auto").fit(X), y, 80) > peer


def test_a_class_of_one_row_in_a_hundred_is_found():
    rows = np.concatenate([np.flatnonzero(DIGIT < 5), np.flatnonzero(DIGIT == 7)[:9]])
    model, y = LocalClustering("auto").fit(DIGITS[rows]), DIGIT[rows]
    label(model, y, 40)
    [rare] = [cluster for cluster, name in model.cluster_names_.items() if name == "kind 7"]
    assert np.array_equal(model.labels_ == rare, y == 7)


def test_clusters_without_a_labelled_row_live_on_unnamed(digits):
    before = digits.labels_
    digits.update(labels={0: "zero", 10: "zero", 6: "six"})
    assert digits.cluster_names_ == {digits.labels_[0]: "zero", digits.labels_[6]: "six"}
    assert adjusted_rand_score(before, digits.labels_) > 0.9


def test_many_labels_approach_a_supervised_model(digits):
    digits.update(labels=dict(enumerate(DIGIT[:1200])))
    names = np.array([digits.cluster_names_.get(cluster, -1) for cluster in digits.labels_])
    peer = LogisticRegression(max_iter=2000).fit(DIGITS[:1200], DIGIT[:1200])
    assert (names[1200:] == DIGIT[1200:]).mean() > peer.score(DIGITS[1200:], DIGIT[1200:])


def test_two_names_in_one_clump_leave_an_unlabelled_clump_unnamed():
    X, y = make_blobs([40] * 4, centers=20 * np.eye(4), random_state=0, shuffle=False)
    side = 40 + np.argsort(X[40:80, 0])
    names = dict.fromkeys([*range(10), *range(80, 90)], "A")
    names |= dict.fromkeys(side[:5], "B") | dict.fromkeys(side[-5:], "C")
    model = LocalClustering(4).fit(X, labels=names)
    assert len(set(model.labels_[y == 3])) == 1
    assert model.labels_[-1] not in model.cluster_names_


@pytest.mark.parametrize("seed", range(10))
def test_labels_and_pairs_hold_together_in_any_order(seed):
    rng = np.random.default_rng(seed)
    n, kinds = int(rng.integers(10, 80)), int(rng.integers(1, 7))
    X, y = (
        rng.integers(5, size=(n, 3)) if seed % 2 else rng.normal(size=(n, 3)),
        rng.integers(kinds, size=n),
    )
    pairs = rng.integers(n, size=(int(rng.integers(n)), 2))
    must, cannot = (pairs[np.equal(*y[pairs.T]) == same] for same in (True, False))
    rows = rng.permutation(n)[: rng.integers(1, n)]
    model = LocalClustering([3, "auto"][seed // 5])
    labels = model.fit(X, None, must, cannot, labels={row: y[row] for row in rows}).labels_
    assert [model.cluster_names_[cluster] for cluster in labels[rows]] == y[rows].tolist()
    assert len(set(model.cluster_names_.values())) == len(model.cluster_names_)
    assert np.equal(*labels[must.T]).all() and not np.equal(*labels[cannot.T]).any()
    assert set(labels) == set(range(model.n_clusters_))
    assert (model.memberships_.argmax(axis=1) == labels).all()
    asked = model.suggest_rows(n)
    assert sorted(asked) == sorted(set(range(n)) - set(rows))

    model.update(must[::-1], cannot[::-1, ::-1], labels={row: str(-y[row]) for row in rows[::-1]})
    assert (model.labels_ == labels).all() and (model.suggest_rows(n) == asked).all()


def test_labels_that_clash_with_pairs_give_the_chain_and_change_nothing(digits):
    before = digits.labels_
    with pytest.raises(ContradictionError, match=r"0 \('a'\) - 5 - 9 \('b'\)"):
        digits.update([(0, 5), (5, 9)], labels={0: "a", 9: "b"})
    with pytest.raises(ContradictionError) as raised:
        digits.update(cannot_link=[(3, 4)], labels={3: "a", 4: "a"})
    assert raised.value.chain == [3, 4] and digits.labels_ is before


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({1797: "a"}, "from 0 to 1796"),
        ({"3": "a"}, "row '3'"),
        ({3: None}, "Give it a name"),
        ({3: float("nan")}, "Give it a name"),
        (["a", "b"], "dict of row: name"),
        (dict(enumerate(range(501))), "Up to 500 names"),
    ],
)
def test_bad_labels_name_the_cause(digits, labels, cause):
    with pytest.raises(InputError, match=cause):
        digits.update(labels=labels)


def test_avoided_rows_are_not_the_subject_of_a_question(digits):
    avoided = np.flatnonzero(DIGIT < 7)
    assert not np.isin(digits.suggest_rows(20, avoid=avoided), avoided).any()
    assert not np.isin(digits.suggest(20, avoid=avoided), avoided).all(axis=1).any()


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array, lambda X: np.tile(X, 2)])
@pytest.mark.parametrize("most_nodes", [8000, 300])
def test_the_order_of_the_rows_does_not_matter(form, most_nodes, monkeypatch):
    monkeypatch.setattr("pairloom.graph.geometry.MAX_NODES", most_nodes)
    X = np.vstack([DIGITS[:600], DIGITS[100:130]]) / 3
    order = np.random.default_rng(0).permutation(len(X))
    place = np.argsort(order)
    must, cannot, names = np.array([(0, 10), (1, 11)]), np.array([(3, 8), (5, 9)]), {2: "a", 7: "b"}
    one = LocalClustering("auto").fit(form(X), None, must, cannot, labels=names)
    moved = {place[row]: name for row, name in names.items()}
    other = LocalClustering("auto").fit(
        form(X[order]), None, place[must], place[cannot], labels=moved
    )
    assert (other.labels_[place] == one.labels_).all()
    np.testing.assert_allclose(other.confidence_[place], one.confidence_, atol=1e-5)
    assert (X[order][other.suggest_rows(3)] == X[one.suggest_rows(3)]).all()


@pytest.mark.parametrize("n_clusters", [None, "auto"])
@pytest.mark.parametrize("sizes", [[1900, 40, 20], [4, 4, 4], [11, 1], [300, 200, 6, 6]])
def test_small_far_groups_are_found_unaided(sizes, n_clusters):
    X, y = make_blobs(sizes, centers=60 * np.eye(5)[: len(sizes)], random_state=0)
    X = X if len(y) < 20 else scale(X[:, : len(sizes)])
    assert adjusted_rand_score(y, LocalClustering(n_clusters or len(sizes)).fit(X).labels_) == 1


def test_many_identical_rows_weigh_as_many():
    X, y = make_blobs([60, 60, 60], centers=5 * np.eye(4)[:3], random_state=0)
    X, y = np.vstack([X, np.tile(6 * np.eye(4)[3], (50, 1))]), np.append(y, [3] * 50)
    assert adjusted_rand_score(y, LocalClustering(4).fit(X).labels_) > 0.95


def test_the_first_map_has_many_clusters_where_the_data_has():
    X, y = make_blobs(2000, 30, centers=40, cluster_std=5.5, random_state=0)
    assert adjusted_rand_score(y, LocalClustering("auto").fit(X).labels_) > 0.8


@pytest.mark.parametrize("blur", [0, 6, 10])
def test_confidence_is_near_accuracy(blur):
    X = DIGITS[:900] + blur * np.random.default_rng(0).normal(size=(900, 64))
    model = LocalClustering(10).fit(X)
    answer(model, DIGIT[:900], 40)
    table = contingency_matrix(DIGIT[:900], model.labels_)
    accuracy = table[linear_sum_assignment(table, maximize=True)].sum() / 900
    assert model.confidence_.mean() == pytest.approx(accuracy, abs=0.15)


def test_the_runner_up_is_the_second_likeliest_cluster(digits):
    assert np.bincount(digits.runner_up_).max() < len(DIGIT) / 3
    digits.update([(0, 10)], [(1, 11)], set_aside=[5])
    rows, shares = np.arange(len(DIGIT)), digits.memberships_
    assert (shares[rows, digits.runner_up_] == np.sort(shares)[:, -2]).all()
    assert digits.runner_up_[5] == -1 and (digits.runner_up_ != digits.labels_)[6:].all()
    assert (digits.update(n_clusters=1).runner_up_ == -1).all()


def test_rows_of_an_unseen_kind_are_novel():
    known = (DIGIT < 8) & (np.arange(len(DIGIT)) % 4 > 0)
    novelty = LocalClustering(8).fit(DIGITS[known]).novelty(DIGITS[~known])
    unseen = DIGIT[~known] >= 8
    assert roc_auc_score(unseen, novelty) > 0.95
    assert np.mean(novelty[~unseen] > 1) < 0.1 and np.mean(novelty[unseen] > 1) > 0.5


def test_plain_groups_of_unequal_size_are_the_first_map():
    centres = [[0, 0], [-4, 4], [4, 4], [-4, -4], [4, -4]]
    X, y = make_blobs([150, 30, 50, 30, 50], centers=centres, random_state=0)
    assert adjusted_rand_score(y, LocalClustering("auto").fit(X).labels_) > 0.9
