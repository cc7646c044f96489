import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize

from pairloom.numeric import scaling


@pytest.fixture
def counts():
    counts = (np.random.default_rng(0).poisson(0.5, (50, 9)) * 40).astype(np.uint8)
    counts[3] = counts[:, 2] = 0
    return counts


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array, sp.coo_matrix])
def test_each_step_matches_scikit_learn_and_keeps_the_form(counts, form):
    X, sparse = form(counts), form is not np.asarray
    for result, expected in [
        (
            scaling.standardise(X, *scaling.column_moments(X)),
            StandardScaler(with_mean=not sparse).fit_transform(counts),
        ),
        (scaling.normalise_rows(X), normalize(counts)),
        (
            scaling.tfidf(X, scaling.inverse_document_frequency(X)),
            TfidfTransformer().fit_transform(counts).toarray(),
        ),
    ]:
        assert (sp.issparse(result), result.dtype) == (sparse, np.float32)
        np.testing.assert_allclose(result.toarray() if sparse else result, expected, atol=1e-5)


def test_rounding_does_not_make_a_constant_column_vary():
    X = np.full((1000, 2), 0.1)
    assert np.abs(scaling.standardise(X, *scaling.column_moments(X))).max() < 1e-9


def test_a_stored_zero_is_no_use_of_a_word():
    counts = sp.csr_array(([0.0, 2, 1], [0, 1, 1], [0, 2, 3]))
    np.testing.assert_allclose(scaling.inverse_document_frequency(counts), [1 + np.log(3), 1])
