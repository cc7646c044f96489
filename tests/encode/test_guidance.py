import numpy as np
import pytest
import scipy.sparse as sp

from pairloom import ContradictionError, alc_score
from pairloom import StochasticKMeansEncoder as Encoder
from pairloom.errors import InputError


@pytest.mark.parametrize("seed", range(6))
def test_every_pair_holds_in_every_run_however_odd(seed):
    rng = np.random.default_rng(seed)
    X, hidden, pairs = rng.random((80, 4)), rng.integers(3, size=80), rng.integers(80, size=(60, 2))
    same = hidden[pairs[:, 0]] == hidden[pairs[:, 1]]
    encoder = Encoder(3, 5, metric=["euclidean", "cosine"][seed % 2])
    runs = encoder.fit_runs(sp.csr_array(X) if seed % 3 else X, pairs[same], pairs[~same])
    assert ((runs[:, pairs[:, 0]] == runs[:, pairs[:, 1]]) == same).all()


def test_pairs_teach_the_rows_they_do_not_touch():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    X = np.column_stack([y + rng.normal(0, 0.1, 600), rng.normal(0, 2, 600)])
    must = np.column_stack([np.arange(30), np.arange(30, 60)])
    encoder = Encoder(2, 20)
    plain = encoder.fit_transform(X)
    guided = encoder.fit_transform(X, must_link=must, cannot_link=[(0, 1)])
    assert alc_score(plain[60:], y[60:]) < 0.1 < 0.8 < alc_score(guided[60:], y[60:])
    assert (encoder.transform(X[60:]) != guided[60:]).nnz == 0


def test_pairs_that_cannot_hold_are_explained():
    with pytest.raises(InputError, match="need 3 clusters, but only 2"):
        Encoder(2).fit(np.eye(5), cannot_link=[(0, 1), (1, 2), (0, 2)])
    with pytest.raises(ContradictionError):
        Encoder(2).fit(np.eye(5), must_link=[(0, 1), (1, 2)], cannot_link=[(0, 2)])
