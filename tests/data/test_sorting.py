import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pairloom.data import Dataset, Schema, build_features, guess_schema

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcdefgh"), 5)) for _ in range(150)]


def numbers(n):
    values = RANDOM.normal(50, 9, (n, 3)).round(2)
    values[RANDOM.random(n) < 0.05, 0] = np.nan
    values[:2, 1] = 9000
    return dict(zip("pqr", values.T, strict=True))


def categories(n):
    return {
        "sex": RANDOM.choice(["male", "Male", "female", "FEMALE", "Other", "other", ""], n),
        "town": RANDOM.choice([f"t{town}" for town in range(min(n // 4, 70))], n),
    }


def words(n):
    texts = [" ".join(row) for row in RANDOM.choice(WORDS, (n, 6))]
    return {"body": ["", "No comment", *texts[2:]]}


def mixed(n):
    return numbers(n) | categories(n) | words(n)


def features_of(table):
    dataset = Dataset("table", table.astype("str").fillna("").reset_index(drop=True))
    return build_features(dataset, guess_schema(dataset))


@pytest.mark.parametrize("n", [60, 21_000])
@pytest.mark.parametrize("columns", [numbers, categories, words, mixed])
def test_a_table_sorted_differently_has_the_same_features(columns, n):
    table, order = pd.DataFrame(columns(n)), RANDOM.permutation(n)
    first, second = features_of(table), features_of(table.iloc[order])
    assert first.names == second.names
    assert abs(sparse.csr_array(first.matrix[order] - second.matrix)).max() < 1e-5


def test_an_array_sorted_differently_has_the_same_features():
    vectors, order = RANDOM.normal(size=(5000, 120)), RANDOM.permutation(5000)
    vectors[::9, 3] = np.nan
    first, second = (
        build_features(Dataset("array", pd.DataFrame(index=range(5000)), rows), Schema()).matrix
        for rows in (vectors, vectors[order])
    )
    np.testing.assert_array_equal(first[order], second)
