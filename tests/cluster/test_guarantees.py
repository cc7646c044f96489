"""What holds for any pairs, and how much the answers teach."""

from copy import copy

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from pairloom import LocalClustering
from pairloom.cluster import SLIP_TRUST
from pairloom.constraints import PairSet

DIGITS, DIGIT = load_digits(return_X_y=True)


@pytest.fixture(scope="module")
def fitted():
    return LocalClustering(10).fit(DIGITS)


@pytest.fixture
def digits(fitted):
    return copy(fitted)


def pairs_from(labels, count, rng):
    pairs = rng.integers(len(labels), size=(count, 2))
    same = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    return pairs[same], pairs[~same]


def answer(model, y, count, must=(), cannot=()):
    must, cannot = list(must), list(cannot)
    for _ in range(count):
        for a, b in model.suggest():
            (must if y[a] == y[b] else cannot).append((a, b))
            model.update(must, cannot)
    return adjusted_rand_score(y, model.labels_)


def moved(before, after):
    """The share of rows that left the cluster where most of their old cluster went."""
    table = np.zeros((before.max() + 1, after.max() + 1))
    np.add.at(table, (before, after), 1)
    return 1 - table.max(axis=1).sum() / len(before)


@pytest.mark.parametrize("seed", range(12))
def test_satisfiable_pairs_hold_whatever_their_order_and_history(seed):
    rng = np.random.default_rng(seed)
    n, count = rng.integers(8, 60), int(rng.integers(2, 6))
    X = rng.integers(6, size=(n, 3)) if seed % 2 else rng.normal(size=(n, 3))
    must, cannot = pairs_from(rng.permutation(n) % count, rng.integers(3 * n), rng)
    model = LocalClustering(count).fit(X, must_link=must, cannot_link=cannot)
    labels, shares = model.labels_, model.memberships_
    assert (labels[must[:, 0]] == labels[must[:, 1]]).all()
    assert (labels[cannot[:, 0]] != labels[cannot[:, 1]]).all()
    assert set(labels) == set(range(count))
    assert (shares.argmax(axis=1) == labels).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(shares.max(axis=1), model.confidence_, atol=1e-5)

    other = LocalClustering(count + 1).fit(X, must_link=[(0, 1)]).update(set_aside=[2])
    other.update(rng.permutation(must)[:, ::-1], rng.permutation(cannot), n_clusters=count)
    assert (other.labels_ == labels).all()
    assert other.trust_ == model.trust_
    assert (other.suggest(3) == model.suggest(3)).all()


def test_a_copy_is_independent(fitted, digits):
    before = fitted.labels_.copy(), fitted.predict_proba(DIGITS[:20])
    digits.update([(0, 1)] * 2, n_clusters=9)
    assert (fitted.labels_ == before[0]).all() and fitted.n_clusters == 10
    assert (fitted.predict_proba(DIGITS[:20]) == before[1]).all()


@pytest.mark.parametrize("listed", [1, 2])
def test_an_agreeing_pair_moves_under_one_row_in_a_hundred(fitted, digits, listed):
    must, cannot = pairs_from(fitted.labels_, 100, np.random.default_rng(0))
    changes = [([pair] * listed, []) for pair in must[:5]]
    changes += [([], [pair] * listed) for pair in cannot[:5]]
    shares = [moved(fitted.labels_, digits.update(*change).labels_) for change in changes]
    assert np.median(shares) < 0.01


def test_true_random_pairs_do_no_harm(digits):
    def mean_ari(count):
        draws = [pairs_from(DIGIT, count, np.random.default_rng(seed)) for seed in range(30)]
        return np.mean([adjusted_rand_score(DIGIT, digits.update(*d).labels_) for d in draws])

    assert 0.85 < adjusted_rand_score(DIGIT, digits.labels_) <= mean_ari(20) <= mean_ari(100)


def test_fifty_suggested_answers_all_but_solve_the_digits(digits):
    assert answer(digits, DIGIT, 50) >= 0.95


def test_a_confirmed_pair_moves_a_region(fitted, digits):
    rng = np.random.default_rng(0)
    pairs = pairs_from(fitted.labels_, 9, rng)[1]
    shares = [moved(fitted.labels_, digits.update([pair] * 2).labels_) for pair in pairs]
    assert np.median(shares) * len(DIGIT) >= 8


def test_suggestions_are_new_distinct_and_skippable(digits):
    must, cannot = pairs_from(DIGIT, 300, np.random.default_rng(1))
    must, cannot = np.tile(must, (2, 1)), np.tile(cannot, (2, 1))
    found = digits.update(must, cannot).suggest(20)
    assert len(np.unique(found, axis=0)) == 20
    assert not PairSet.from_pairs(len(DIGIT), must, cannot).implied(found).any()
    later = digits.suggest(20, skip=found[:3, ::-1].tolist())
    assert not set(map(tuple, later)) & set(map(tuple, found[:3]))


def test_a_slip_does_little_harm_and_is_asked_again_until_confirmed(digits):
    zeros, sixes = (np.flatnonzero(digit == DIGIT)[:8].tolist() for digit in (0, 6))
    must = [(rows[0], row) for rows in (zeros, sixes) for row in rows[1:]]
    before = digits.update(must).labels_
    slip = tuple(sorted([zeros[3], sixes[3]]))
    digits.update([*must, slip])
    assert moved(before, digits.labels_) < 0.02
    assert adjusted_rand_score(before, digits.labels_) > 0.95
    assert min(digits.trust_, key=digits.trust_.get) == slip
    assert digits.trust_[slip] < SLIP_TRUST
    assert tuple(digits.suggest()[0]) == slip
    digits.update([*must, slip, slip])
    assert digits.trust_[slip] == 1
    assert slip not in map(tuple, digits.suggest(5))


def test_wrong_rows_have_less_confidence(digits):
    majority = np.array([np.bincount(DIGIT[digits.labels_ == k]).argmax() for k in range(10)])
    wrong = majority[digits.labels_] != DIGIT
    assert digits.confidence_[wrong].mean() < digits.confidence_[~wrong].mean() - 0.1


def test_new_rows_are_predicted_as_well_as_fitted_ones():
    model = LocalClustering(10).fit(DIGITS[::2])
    assert (model.predict(DIGITS[::2]) == model.labels_).all()
    fitted = adjusted_rand_score(DIGIT[::2], model.labels_)
    assert adjusted_rand_score(DIGIT[1::2], model.predict(DIGITS[1::2])) > fitted - 0.05


def test_rows_set_aside_shape_no_cluster_and_are_never_suggested():
    X, y = make_blobs([60] * 4, centers=[[0, 0], [8, 0], [0, 8], [90, 90]], random_state=0)
    aside = np.flatnonzero(y == 3)
    model = LocalClustering(3).fit(X).update([(aside[0], aside[1])], set_aside=aside)
    assert adjusted_rand_score(y, model.labels_) == 1
    assert (model.labels_[aside] == -1).all()
    assert not np.isin(model.suggest(30), aside).any()


def test_curved_and_very_uneven_clusters():
    X, y = make_moons(400, noise=0.06, random_state=0)
    assert adjusted_rand_score(y, LocalClustering(2).fit(X).labels_) == 1
    X, y = make_blobs([900, 60, 20], n_features=5, random_state=3)
    assert answer(LocalClustering(3).fit(X), y, 10) > 0.98


def test_auto_finds_plain_blobs_starts_modest_and_is_revised_by_answers():
    X, _ = make_blobs(350, 6, centers=7, cluster_std=0.5, random_state=0)
    assert LocalClustering("auto").fit(X).n_clusters_ == 7
    rng = np.random.default_rng(0)
    for shape in ((5, 2), (12, 4), (1000, 2), (600, 10)):
        assert LocalClustering("auto").fit(rng.normal(size=shape)).n_clusters_ <= 4
    X, y = load_iris(return_X_y=True)
    model = LocalClustering("auto").fit(X)
    assert answer(model, y, 30) > 0.9
    assert model.n_clusters_ == 3
