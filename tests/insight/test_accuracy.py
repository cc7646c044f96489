import itertools

import numpy as np
import pytest
from scipy.stats import binomtest

from pairloom.errors import InputError
from pairloom.insight.accuracy import Estimate, estimate_accuracy, sample_pairs


def blobs(n_classes, size, seed=0):
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(n_classes), size)
    centres = 10 * rng.normal(size=(n_classes, 5))
    return (centres[classes] + rng.normal(size=(len(classes), 5))).astype(np.float32), classes


def next_nearest(X, labels):
    clusters = np.unique(labels[labels >= 0])
    if len(clusters) < 2:
        return np.full(len(X), -1)
    centres = np.array([X[labels == cluster].mean(axis=0) for cluster in clusters])
    distances = np.linalg.norm(X[:, None] - centres, axis=2)
    distances[labels[:, None] == clusters] = np.inf
    return clusters[distances.argmin(axis=1)]


def audit(X, labels, classes, size, seed=0):
    a, b = sample_pairs(labels, next_nearest(X, labels), size, np.random.default_rng(seed)).T
    return estimate_accuracy(zip(labels[a] == labels[b], classes[a] == classes[b], strict=True))


@pytest.mark.parametrize("right", [0, 1, 20, 39, 40])
def test_interval_is_the_exact_binomial_one(right):
    estimate = Estimate(right, 40 - right, 0)
    assert (estimate.low, estimate.high) == pytest.approx(binomtest(right, 40).proportion_ci())


def test_interval_holds_however_the_unsure_pairs_would_have_gone():
    estimate = estimate_accuracy([(True, True)] * 30 + [(False, True)] * 4 + [(True, None)] * 6)
    assert estimate.share == 30 / 34
    assert estimate.low == pytest.approx(binomtest(30, 40).proportion_ci().low)
    assert estimate.high == pytest.approx(binomtest(36, 40).proportion_ci().high)


def test_only_unsure_answers_give_no_figure():
    estimate = estimate_accuracy([(True, None), (False, None)])
    assert (estimate.share, estimate.low, estimate.high) == (None, 0, 1)


@pytest.mark.parametrize("n_clusters", [2, 150])
def test_random_clusters_score_a_half_and_true_ones_score_all(n_clusters):
    X, classes = blobs(n_clusters, 3000 // n_clusters)
    shuffled = np.random.default_rng(1).permutation(classes)
    assert audit(X, shuffled, classes, 1000).share == pytest.approx(0.5, abs=0.05)
    assert audit(X, classes, classes, 200).share == 1


def test_needless_splits_are_found_among_many_clusters():
    X, classes = blobs(75, 40)
    halved = 2 * classes + np.arange(len(X)) % 2
    assert audit(X, halved, classes, 200).share == 0.5


def test_the_estimate_is_centred_on_the_figure_counted_over_all_pairs():
    X, classes = blobs(4, 25)
    rng = np.random.default_rng(0)
    labels = np.where(rng.random(100) < 0.3, rng.choice([0, 1, 7], 100), classes)
    centres = {cluster: X[labels == cluster].mean(axis=0) for cluster in set(labels)}
    shares = []
    for row in range(100):
        rival = min(
            set(centres) - {labels[row]}, key=lambda other: np.linalg.norm(X[row] - centres[other])
        )
        mates = (labels == labels[row]) & (np.arange(100) != row)
        shares.append(np.mean(classes[mates] == classes[row]))
        shares.append(np.mean(classes[labels == rival] != classes[row]))
    assert audit(X, labels, classes, 10_000).share == pytest.approx(np.mean(shares), abs=0.015)


def test_every_small_clustering_gives_real_pairs_or_a_message():
    X = np.arange(4, dtype=np.float32)[:, None]
    for labels in map(np.array, itertools.product([-1, 0, 3], repeat=4)):
        if (labels >= 0).sum() < 2:
            with pytest.raises(InputError, match="at least two rows"):
                sample_pairs(labels, next_nearest(X, labels), 6, np.random.default_rng(0))
            continue
        pairs = sample_pairs(labels, next_nearest(X, labels), 6, np.random.default_rng(0))
        assert pairs.shape == (6, 2)
        assert (pairs[:, 0] != pairs[:, 1]).all()
        assert (labels[pairs] >= 0).all()
