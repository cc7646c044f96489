import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score

from pairloom import StochasticKMeansEncoder, alc_score
from pairloom.encode.alc import Exam, area
from pairloom.errors import InputError


def plain_auc(X, positive, train):
    sides = train[positive[train]], train[~positive[train]]
    plus, minus = (X[rows].mean(axis=0) if len(rows) else np.zeros(X.shape[1]) for rows in sides)
    test = np.setdiff1d(np.arange(len(X)), train)
    if positive[test].all() or not positive[test].any():
        return np.nan
    # Rounded, so that scores which are equal on paper do tie.
    return roc_auc_score(positive[test], (X[test] @ (plus - minus)).round(9))


@pytest.mark.parametrize("kind", ["two classes", "codes", "tiny class"])
def test_alc_matches_a_plain_loop_on_the_same_draws(kind):
    X, y = make_blobs(
        90, 5, centers=2 if kind == "two classes" else 3, cluster_std=7, random_state=0
    )
    if kind == "tiny class":
        y[:2] = 3
    given = StochasticKMeansEncoder(4, 7).fit_transform(X) if kind == "codes" else X
    X = given.toarray().astype(float) if kind == "codes" else X
    exam = Exam.of(y, 0, repeats=12)
    curve, means = exam.curve(given), []
    for draws, aucs in zip(exam.draws, curve.aucs, strict=True):
        tasks = range(1 if kind == "two classes" else y.max() + 1)
        expected = [
            [plain_auc(X, exam.classes == c, train) for c in tasks] for train in draws[: len(aucs)]
        ]
        np.testing.assert_allclose(aucs, expected, atol=1e-12)
        means.append(np.nanmean(expected, axis=0).mean())
    assert curve.alc == pytest.approx((np.trapezoid(means) - 3) / 3)


@pytest.mark.parametrize(("k", "ceiling"), [(2, 1.0), (3, 0.952), (4, 0.905), (10, 0.726)])
def test_perfect_codes_reach_the_ceiling(k, ceiling):
    y = np.arange(3000) % k
    assert area(Exam.of(y).ceiling()) == pytest.approx(ceiling, abs=0.001)
    assert alc_score(sp.csr_array(np.eye(k)[y]), y, random_state=0) == pytest.approx(
        ceiling, abs=0.012
    )


def test_the_ceiling_allows_for_uneven_classes():
    y = np.repeat(np.arange(4), [900, 200, 50, 50])
    scores = [alc_score(np.eye(4)[y], y, seed) for seed in range(10)]
    assert area(Exam.of(y).ceiling()) == pytest.approx(np.mean(scores), abs=0.008)


def test_repeats_continue_until_the_error_is_small():
    X, y = make_blobs(400, 5, centers=3, cluster_std=6, random_state=0)
    repeats = []
    for aucs in Exam.of(y).curve(X).aucs:
        repeats.append(len(aucs))
        assert len(aucs) == 500 or (aucs.std(axis=0, ddof=1) <= 0.01 * len(aucs) ** 0.5).all()
    assert 10 <= min(repeats) < 100 < max(repeats) <= 500


def test_the_stated_error_is_the_spread_over_seeds():
    X, y = make_blobs(200, 5, centers=3, cluster_std=6, random_state=0)
    pairs = [
        (exam.curve(X), exam.curve(X[:, :3])) for exam in (Exam.of(y, seed) for seed in range(25))
    ]
    first, second = pairs[0]
    assert np.std([a.alc for a, _ in pairs]) == pytest.approx(first.alc_error(), rel=0.4)
    assert np.std([a.alc - b.alc for a, b in pairs]) == pytest.approx(
        first.alc_error(second), rel=0.4
    )


def test_draws_are_uniform_and_without_replacement():
    draws = Exam.of(np.arange(80) % 2).draws[5]
    assert all(len(set(draw)) == 32 for draw in draws)
    assert np.abs(np.bincount(draws.ravel()) - 200).max() < 45


def test_the_papers_mixture_becomes_separable():
    """Figure 1: a positive group ringed by three negative ones, which no line can part."""
    centres = [[0, 0], [0, 8], [7, -4], [-7, -4]]
    X, group = make_blobs([300, 100, 100, 100], centers=centres, random_state=0)
    exam = Exam.of(group == 0)
    codes = StochasticKMeansEncoder(4, 30).fit_transform(X)
    assert exam.curve(X).auc.max() < 0.65
    assert exam.curve(codes).auc[-1] > 0.99
    assert alc_score(codes, group == 0) > alc_score(X, group == 0) + 0.6


def test_noise_and_constants_score_chance():
    y = np.arange(600) % 3
    assert alc_score(np.ones((600, 4)), y) == pytest.approx(0)
    assert abs(alc_score(np.random.default_rng(0).normal(size=(600, 4)), y)) < 0.03


@pytest.mark.parametrize(("n", "largest"), [(4, 2), (30, 16), (64, 32), (66, 64)])
def test_small_data_uses_fewer_sizes(n, largest):
    y = np.arange(n) % 2
    assert Exam.of(y).sizes[-1] == largest
    assert alc_score(np.eye(2)[y], y) == pytest.approx(1)


def test_labels_may_be_words_with_gaps_and_units_do_not_matter():
    X, y = make_blobs(120, 3, cluster_std=5, random_state=0)
    words = pd.Series(np.array(["b", "c", "a"])[y]).mask(np.arange(120) < 20)
    expected = alc_score(X[20:], y[20:])
    assert alc_score(pd.DataFrame(X), words) == alc_score(X, words.tolist()) == expected
    assert alc_score((X * 1e-30).astype(np.float32), words) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1] * 6, "only one class"),
        ([0, 1, 1, None, None, None], "at least 4 labelled rows; there are 3"),
        ([None] * 6, "there are 0"),
        (range(6), "Every label is different"),
        ([0, 1] * 4, "6 rows but 8 labels"),
        (np.eye(6), "one label for each row"),
    ],
)
def test_unusable_labels_are_explained(y, message):
    with pytest.raises(InputError, match=message):
        alc_score(np.eye(6), y)
