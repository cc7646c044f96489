import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from pairloom.numeric.reduce import principal_components


def low_rank(n, d, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n, 5)) * [9, 7, 5, 4, 3] @ rng.normal(size=(5, d))
    return np.maximum(signal + rng.normal(size=(n, d)), 0)


@pytest.mark.parametrize("width", [12, 200, 1300])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array, sp.csc_matrix])
@pytest.mark.parametrize("correlation", [False, True])
def test_components_match_scikit_learn(width, form, correlation):
    X = low_rank(90, width)
    reference = PCA(4, svd_solver="full")
    expected = reference.fit_transform(StandardScaler().fit_transform(X) if correlation else X)
    projection = principal_components(form(X), 4, 0, correlation=correlation)
    scores = pickle.loads(pickle.dumps(projection)).transform(form(X))
    assert scores.dtype == np.float32
    np.testing.assert_allclose(scores, expected, atol=1e-3 * expected.std())
    np.testing.assert_allclose(projection.eigenvalues, reference.explained_variance_, rtol=1e-3)


@pytest.mark.parametrize("width", [12, 200, 1300])
def test_a_large_offset_changes_nothing(width):
    X = low_rank(60, width)
    near, far = (principal_components(A, 3).transform(A) for A in (X, X + 1e9))
    np.testing.assert_allclose(far, near, atol=1e-2)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2000), (3, 2000), (40, 1), (40, 2000)])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_identical_rows_give_zeros(shape, form):
    X = form(np.ones(shape, np.uint8))
    scores = principal_components(X, 10).transform(X)
    assert scores.shape == (shape[0], min(10, *shape))
    np.testing.assert_allclose(scores, 0, atol=1e-4)
