import numpy as np
import pytest
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import load_digits

from pairloom.numeric.kmeans import k_means


@pytest.mark.parametrize("seed", range(3))
def test_k_means_takes_the_steps_of_scikit_learns(seed):
    points = load_digits().data + np.random.default_rng(seed).normal(size=(1797, 64))
    start = kmeans_plusplus(points, 30, random_state=seed, n_local_trials=1)[0]
    expected = KMeans(30, init=start, n_init=1, max_iter=3, tol=0).fit(points).labels_
    assert (k_means(points, 30, 4, seed)[0] == expected).all()
