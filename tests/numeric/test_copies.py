import numpy as np
import pytest
import scipy.sparse as sp

from pairloom.numeric.copies import first_copies


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_only_identical_rows_are_matched(form):
    rng = np.random.default_rng(0)
    X = rng.integers(-1, 2, (3000, 7)) * rng.choice([-1.0, 1.0], (3000, 7))  # with -0 and 0
    seen = {}
    expected = [seen.setdefault(tuple(row), i) for i, row in enumerate(X.tolist())]
    assert first_copies(form(X)).tolist() == expected
