import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from pairloom.graph.geometry import Geometry
from pairloom.graph.neighbours import nearest_neighbours
from pairloom.layout import provisional_layout, umap_layout

both = pytest.mark.parametrize("layout", ["draft", "final"])


def draw(layout, X, **options):
    geometry = Geometry.build(np.asarray(X, np.float32), 0, lambda *_: None)
    geometry.anchor_rows(lambda *_: None)
    xy = provisional_layout(geometry)
    if layout == "final":
        xy = umap_layout(geometry.rows.points, xy, **options)
    assert (xy.shape, xy.dtype) == ((len(X), 2), np.float32)
    assert np.isfinite(xy).all()
    return xy


def purity(xy, y):
    return (y[nearest_neighbours(xy, 5)[0]] == y[:, None]).mean()


def test_both_maps_show_the_digits_in_the_same_places():
    X, y = load_digits(return_X_y=True)
    shares = []
    first = draw("draft", X)
    final = draw("final", X, progress=lambda share, message: shares.append(share))
    assert trustworthiness(X, first) > 0.96 > trustworthiness(X, PCA(2).fit_transform(X)) + 0.1
    assert trustworthiness(X, final) > 0.98
    assert min(purity(first, y), purity(final, y)) > 0.95
    assert np.median(np.linalg.norm(final - first, axis=1)) < 0.1 * np.ptp(first)
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)


@both
def test_the_same_data_gives_the_same_map(layout):
    X = make_blobs(1200, 5, random_state=0)[0]
    np.testing.assert_array_equal(draw(layout, X), draw(layout, X))


@both
@pytest.mark.parametrize("copies", [2, 250, 500])
def test_identical_rows_share_a_place_and_no_others_do(layout, copies):
    X = make_blobs(500, 5, random_state=0)[0]
    X[-copies:] = X[-1]
    xy = draw(layout, X)
    assert (xy[-copies:] == xy[-1]).all()
    assert len(np.unique(xy, axis=0)) == 501 - copies


@both
@pytest.mark.parametrize("d", [1, 4])
@pytest.mark.parametrize("n", [1, 2, 3, 5, 15, 16, 17])
def test_a_few_rows_each_get_a_place(layout, n, d):
    xy = draw(layout, np.random.default_rng(n).normal(size=(n, d)))
    assert len(np.unique(xy, axis=0)) == n


@both
def test_rows_equally_far_from_each_other_can_be_told_apart(layout):
    assert nearest_neighbours(draw(layout, np.eye(8)), 1)[1].min() > 0.2


@both
@pytest.mark.parametrize("scale", [1, 1e-20, 1e20])
def test_disconnected_groups_and_an_outlier_leave_the_groups_visible(layout, scale):
    X, y = make_blobs(600, 10, centers=12, cluster_std=0.2, random_state=0)
    X[0] = 1e5
    xy = draw(layout, X * scale)
    assert purity(xy, y) > 0.97
    assert np.ptp(xy[1:]) > 0.5 * np.ptp(xy)


@both
def test_rows_beyond_the_nodes_lie_with_their_kind_and_copies_together(layout, monkeypatch):
    monkeypatch.setattr("pairloom.graph.geometry.MAX_NODES", 500)
    X, y = load_digits(return_X_y=True)
    xy = draw(layout, np.vstack([X, X[:200]]))
    np.testing.assert_allclose(xy[len(X) :], xy[:200], atol=1e-4)
    assert len(np.unique(xy[: len(X)], axis=0)) == len(X)
    assert purity(xy[: len(X)], y) > 0.93
