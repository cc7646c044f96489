from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pairloom.encode import ensemble_scores


@pytest.fixture
def runs():
    return np.random.default_rng(0).integers(3, size=(6, 25), dtype=np.uint8)


def test_stability_is_the_mean_overlap_of_a_rows_clusters(runs):
    together = runs[:, :, None] == runs[:, None, :]
    overlaps = [(a & b).sum(axis=1) / (a | b).sum(axis=1) for a, b in combinations(together, 2)]
    np.testing.assert_allclose(
        ensemble_scores.stability(runs), np.mean(overlaps, axis=0), rtol=1e-6
    )


def test_co_association_is_the_papers_kernel(runs):
    rows, shares = ensemble_scores.co_association(runs, np.arange(5, 20))
    codes = np.hstack(np.eye(3)[runs])[rows]
    assert sorted(rows) == list(range(5, 20))
    np.testing.assert_allclose(shares, codes @ codes.T / 6, atol=1e-12)


def test_separation_is_an_auc_with_a_true_error():
    same = np.arange(60) < 20
    samples = (np.random.default_rng(0).normal(size=(200, 60)) + same).round()
    found = [ensemble_scores.separation(sample, same) for sample in samples]
    assert found[0][0] == pytest.approx(roc_auc_score(same, samples[0]))
    stated = np.mean([np.linalg.norm(parts) for _, parts in found])
    assert stated == pytest.approx(np.std([auc for auc, _ in found]), rel=0.15)


def test_purity():
    assert ensemble_scores.purity(np.array([0, 0, 0, 1, 1]), np.array([2, 2, 0, 1, 1])) == 0.8
