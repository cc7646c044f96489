import numpy as np

from pairloom.graph.neighbours import nearest_neighbours
from pairloom.layout.learned import _bridged


def test_the_islands_of_one_kind_are_joined_and_different_kinds_are_not():
    island = np.arange(240) // 20
    kind, noise = island // 4, np.random.default_rng(0).normal(0, 0.005, (240, 7))
    points = (np.hstack([np.eye(3)[kind], 0.2 * np.eye(4)[island % 4]]) + noise).astype(np.float32)
    neighbours = nearest_neighbours(points, 15, 0)[0]
    assert (island[neighbours] == island[:, None]).all()
    rows = _bridged(points, neighbours, 0)
    assert (kind[rows] == kind[:, None]).all()
    assert (island[rows] != island[:, None]).any(axis=1).mean() > 0.9
