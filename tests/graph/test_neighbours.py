import subprocess
import sys

import numba
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from pairloom.graph import neighbours, neighbours_index
from pairloom.graph.neighbours import nearest_neighbours, query_neighbours


@pytest.fixture(params=["uncompiled", "exact", "indexed"])
def path(request, monkeypatch):
    """Send small data down each of the three paths."""
    if request.param != "uncompiled":
        monkeypatch.setattr(neighbours, "UNCOMPILED_WORK", 0)
    if request.param == "indexed":
        monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
        monkeypatch.setattr(neighbours_index, "CELL_ROWS", 20)
        monkeypatch.setattr(neighbours_index, "REGION_CELLS", 3)
    return request.param


def blobs(n, d=9, seed=0):
    return make_blobs(n, d, centers=6, random_state=seed)[0].astype(np.float32)


def recall(X, rows, distances):
    """The share of neighbours that are no farther than the true kth, by a full float64 table."""
    table = cdist(X, X)
    np.fill_diagonal(table, np.inf)
    found = np.take_along_axis(table, rows, axis=1)
    np.testing.assert_allclose(distances, found, rtol=1e-5)
    assert (np.diff(distances) >= 0).all()
    assert (np.diff(np.sort(rows)) > 0).all()
    return (found <= np.sort(table)[:, [rows.shape[1] - 1]] * (1 + 1e-6)).mean()


@pytest.mark.parametrize("d", [1, 2, 9, 50])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e5), (1e25, 0), (1e-25, 0)])
def test_matches_a_full_distance_table(path, d, scale, offset):
    X = blobs(601, d) * np.float32(scale) + np.float32(offset)
    rows, distances = nearest_neighbours(X, 7)
    assert (rows.dtype, distances.dtype, rows.shape) == (np.int32, np.float32, (601, 7))
    assert recall(X, rows, distances) >= (0.97 if path == "indexed" else 1)


def test_groups_far_apart_keep_their_fine_structure(path):
    X = blobs(600)
    X[::2] += 1e6
    assert recall(X, *nearest_neighbours(X, 7)) >= (0.97 if path == "indexed" else 1)


@pytest.mark.parametrize("copies", [3, 300, 600])
def test_identical_rows_are_each_others_neighbours(path, copies):
    X = blobs(600)
    X[-copies:] = X[-1]
    rows, distances = nearest_neighbours(X, 7)
    assert recall(X, rows, distances) >= 0.97
    assert not distances[-copies:, : min(7, copies - 1)].any()


@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_few_rows_give_all_the_others(path, n):
    rows, _ = nearest_neighbours(blobs(6)[:n], 15)
    assert [sorted(row) for row in rows] == [[j for j in range(n) if j != i] for i in range(n)]


def test_the_lower_row_wins_a_tie(path):
    X = np.arange(9, dtype=np.float32)[:, None]
    assert nearest_neighbours(X, 3)[0][4].tolist() == [3, 5, 2]


def test_new_rows_find_their_neighbours(path):
    X, queries = np.split(blobs(900), [700])
    X.flags.writeable = False
    rows, _ = query_neighbours(X, queries, 5)
    assert (rows == cdist(queries, X).argsort()[:, :5]).mean() > 0.95
    assert query_neighbours(X, queries[:0], 5)[0].shape == (0, 5)


def test_the_index_is_accurate_and_the_same_on_any_number_of_threads(monkeypatch):
    X = blobs(14_000, 20)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(nearest_neighbours(X, 15, 0)[0])
    np.testing.assert_array_equal(*results)
    truth = cdist(X[:200], X).argsort()[:, 1:16]
    assert (results[0][:200, :, None] == truth[:, None]).any(axis=2).mean() >= 0.97


def test_small_data_does_not_load_the_compiler():
    script = (
        "import sys, numpy; from pairloom.graph.neighbours import nearest_neighbours as find;"
        "find(numpy.eye(1800, 64), 15); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("n", [1, 4, 3000])
def test_one_rows_neighbours_are_those_of_a_full_sort(n):
    X = np.random.default_rng(n).normal(size=(n, 50)).astype(np.float32)
    expected = np.linalg.norm(X - X[-1], axis=1).argsort()[1:6]
    assert neighbours.neighbours_of(X, n - 1, 5).tolist() == expected.tolist()
