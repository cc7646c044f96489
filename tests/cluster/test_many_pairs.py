"""More pairs than the runs and the learner hear one by one."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from pairloom.cluster import SLIP_TRUST, LocalClustering
from pairloom.cluster.solution import MOST_HEARD

X, y = load_digits(return_X_y=True)
TOLD = 1200


@pytest.fixture(scope="module")
def model():
    return LocalClustering(10).fit(X)


def random_pairs(count):
    pairs = np.random.default_rng(0).integers(TOLD, size=(count, 2))
    same = np.equal(*y[pairs.T])
    return pairs[same], pairs[~same]


def test_every_pair_holds_whatever_the_order_of_rows_and_pairs(model):
    must, cannot = random_pairs(3 * MOST_HEARD)
    aside, names = [5, 1500], {1300: "one", 1301: "other"}
    unaided = adjusted_rand_score(y[TOLD:], model.update().labels_[TOLD:])
    labels = model.update(must, cannot, set_aside=aside, labels=names).labels_
    assert np.equal(*labels[must[(must != 5).all(axis=1)].T]).all()
    assert np.not_equal(*labels[cannot.T]).all()
    assert model.cluster_names_ == {labels[row]: name for row, name in names.items()}
    assert model.n_clusters_ == 10
    assert adjusted_rand_score(y[TOLD:], labels[TOLD:]) > unaided
    assert (model.memberships_.argmax(axis=1) == labels)[labels >= 0].all()
    assert not {*map(tuple, model.suggest(20).tolist())} & {
        pair for pair, trust in model.trust_.items() if trust >= SLIP_TRUST + 0.4
    }

    place = np.random.default_rng(1).permutation(len(X))
    other = LocalClustering(10).fit(X[np.argsort(place)])
    moved = {place[row]: name for row, name in names.items()}
    other.update(place[must[::-1]], place[cannot[:, ::-1]], set_aside=place[aside], labels=moved)
    assert (other.labels_[place] == labels).all()


def test_a_slip_is_doubted_even_if_it_was_not_heard(model):
    must, cannot = random_pairs(3 * MOST_HEARD)
    zero, six = (int(np.flatnonzero(y == digit)[-1]) for digit in (0, 6))
    model.update(np.vstack([must, [[zero, six]]]), cannot)
    assert model.labels_[zero] == model.labels_[six]
    assert model.trust_[min(zero, six), max(zero, six)] < SLIP_TRUST
    assert np.mean([*model.trust_.values()]) > 0.95


def test_long_chains_with_few_cannot_links_teach_the_other_rows(model):
    members = [np.flatnonzero(y[:TOLD] == digit) for digit in range(10)]
    must = [
        each
        for rows in members
        for gap in range(1, 9)
        for each in zip(rows, rows[gap:], strict=False)
    ]
    cannot = [(a[0], b[0]) for number, a in enumerate(members) for b in members[:number]]
    assert len(must) > 2 * MOST_HEARD
    labels = model.update(must * 2, cannot * 2).labels_
    assert adjusted_rand_score(y[:TOLD], labels[:TOLD]) == 1
    assert adjusted_rand_score(y[TOLD:], labels[TOLD:]) > 0.8
