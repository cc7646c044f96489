import itertools

import numpy as np
import pytest

from pairloom.constraints.assignment import assign_groups
from pairloom.constraints.colouring import colour


def holds(labels, apart):
    return (labels[..., apart[:, 0]] != labels[..., apart[:, 1]]).all(axis=-1)


@pytest.mark.parametrize("seed", range(60))
def test_extra_clusters_appear_only_when_brute_force_finds_no_way(seed):
    rng = np.random.default_rng(seed)
    n, k = 8, int(rng.integers(1, 4))
    apart = rng.permutation(list(itertools.combinations(range(n), 2)))[: rng.integers(4, 19)]
    cost = rng.random((n, k))
    possible = holds(np.array(list(itertools.product(range(k), repeat=n))), apart).any()

    labels = assign_groups(cost, apart)
    assert holds(labels, apart)
    assert (labels.max() < k) == possible

    neighbours = [[a + b - node for a, b in apart if node in (a, b)] for node in range(n)]
    found = colour(neighbours, cost.argsort(axis=1).tolist())
    assert holds(np.array(found), apart) if possible else found is None


def test_the_case_that_defeats_greedy_assignment():
    labels = assign_groups(np.array([[0, 9], [9, 0], [1, 2]]), np.array([[0, 2], [1, 2]]))
    assert labels.tolist() == [1, 1, 0]


def test_the_group_with_least_to_lose_moves():
    assert assign_groups(np.array([[0, 5, 6], [0, 3, 1]]), np.array([[0, 1]])).tolist() == [0, 2]


@pytest.mark.parametrize(("k", "n"), [(2, 3000), (3, 2000), (4, 600), (10, 300)])
def test_thousands_of_true_cannot_links_fit_the_true_number(k, n):
    rng = np.random.default_rng(0)
    truth = rng.integers(k, size=n)
    apart = np.unique(np.sort(rng.integers(n, size=(6000, 2)), axis=1), axis=0)
    apart = apart[truth[apart[:, 0]] != truth[apart[:, 1]]]
    cost = rng.normal(size=(n, k)) - 2 * np.eye(k)[truth]
    labels = assign_groups(cost, apart)
    assert holds(labels, apart)
    assert labels.max() < k
    assert (labels == truth).mean() >= (cost.argmin(axis=1) == truth).mean()
