"""With "auto", a few true answers must not melt the first map into one or two clusters."""

from copy import copy

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from pairloom import LocalClustering

DIGITS, DIGIT = load_digits(return_X_y=True)


@pytest.fixture(scope="module")
def fitted():
    return LocalClustering("auto").fit(DIGITS)


@pytest.mark.parametrize("seed", range(3))
def test_must_links_alone_mend_the_map(fitted, seed):
    pairs = np.random.default_rng(seed).integers(len(DIGIT), size=(5000, 2))
    parted = pairs[np.equal(*DIGIT[pairs.T]) & np.not_equal(*fitted.labels_[pairs.T])]
    start = adjusted_rand_score(DIGIT, fitted.labels_)
    for count in (1, 3, 8):
        labels = copy(fitted).update(parted[:count]).labels_
        assert adjusted_rand_score(DIGIT, labels) > start - 0.08


def test_after_must_links_alone_the_next_question_looks_for_a_difference(fitted):
    [(a, b)] = copy(fitted).update([(0, 10), (1, 11)]).suggest()
    assert DIGIT[a] != DIGIT[b]


def test_answers_among_many_blurred_kinds_do_not_sink_the_clusters():
    X, y = make_blobs(1500, 30, centers=25, cluster_std=8.5, random_state=2)
    model, answers = LocalClustering("auto").fit(X), ([], [])
    start = adjusted_rand_score(y, model.labels_)
    for _ in range(20):
        [(a, b)] = model.suggest()
        answers[int(y[a] != y[b])].append((a, b))
        assert adjusted_rand_score(y, model.update(*answers).labels_) > start - 0.08
