import itertools
import pickle

import numpy as np
import pytest

from pairloom.constraints import ContradictionError, PairSet
from pairloom.constraints.contradictions import Ledger
from pairloom.errors import InputError


def closure(n, must, cannot):
    """Dense reference: +1 together, -1 apart, 0 open, and whether the pairs clash."""
    together = np.eye(n, dtype=int)
    apart = np.zeros((n, n), dtype=int)
    for matrix, pairs in [(together, must), (apart, cannot)]:
        for a, b in pairs:
            matrix[a, b] = matrix[b, a] = 1
    for _ in range(n):
        together = np.minimum(together @ together, 1)
    apart = np.minimum(together @ apart @ together, 1)
    return together - apart, bool((together & apart).any())


@pytest.mark.parametrize("seed", range(20))
def test_ledger_and_implied_pairs_match_the_dense_closure(seed):
    rng = np.random.default_rng(seed)
    n, kept, ledger = 12, {True: [], False: []}, Ledger()
    for _ in range(25):
        a, b = rng.choice(n, 2, replace=False).tolist()
        same = bool(rng.random() < 0.4)
        trial = {**kept, same: [*kept[same], (a, b)]}
        chain = ledger.add(a, b, same)
        assert (chain is not None) == closure(n, trial[True], trial[False])[1]
        if chain is None:
            kept = trial
        else:
            assert all({*link} in map(set, trial[True]) for link in itertools.pairwise(chain))
            assert {chain[0], chain[-1]} in map(set, trial[False])
    implied = PairSet.from_pairs(n, kept[True], kept[False]).implied(list(np.ndindex(n, n)))
    assert (implied.reshape(n, n) == closure(n, kept[True], kept[False])[0]).all()


def test_order_and_direction_do_not_matter_and_repeats_confirm():
    one = PairSet.from_pairs(9, [(5, 1), (2, 3), (1, 5)], [(8, 0)])
    other = PairSet.from_pairs(9, np.array([(3, 2), (1, 5), (1, 5), (4, 4)]), {(0, 8)})
    for pairs in (one, other):
        assert pairs.pairs.tolist() == [[0, 8], [1, 5], [2, 3]]
        assert pairs.same.tolist() == [False, True, True]
        assert pairs.confirmed.tolist() == [False, True, False]


def test_a_contradiction_gives_a_shortest_chain_in_every_order():
    for must in itertools.permutations([(0, 1), (1, 2), (0, 3), (3, 4), (4, 2)]):
        with pytest.raises(ContradictionError, match="0 - 1 - 2") as caught:
            PairSet.from_pairs(5, must, [(2, 0)])
        assert pickle.loads(pickle.dumps(caught.value)).chain == [0, 1, 2]


def test_a_row_cannot_be_kept_from_itself():
    with pytest.raises(ContradictionError, match="with itself") as caught:
        PairSet.from_pairs(5, [], [(3, 3)])
    assert caught.value.chain == [3]


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([(0, 5)], "names row 5"),
        ([(-1, 2)], "names row -1"),
        ([(0, 1, 2)], "shape"),
        ([(0, 1), (2,)], "differ in length"),
        ([(0.5, 1)], "whole numbers"),
        ([(np.nan, 1)], "whole numbers"),
        ([("a", "b")], "whole numbers"),
    ],
)
def test_bad_pairs_name_the_cause(pairs, cause):
    with pytest.raises(InputError, match=cause):
        PairSet.from_pairs(5, pairs)


def test_no_pairs_imply_nothing():
    assert PairSet.from_pairs(3).implied([(0, 1), (2, 2)]).tolist() == [0, 1]
