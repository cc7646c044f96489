import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema, build_features, skewed_columns

RANDOM = np.random.default_rng(0)
CLEAN = RANDOM.normal(55, 5, (200, 3)).round(2)


def table(values):
    return Dataset("table", pd.DataFrame(values).add_prefix("c").astype("str"))


def features_of(values, **choices):
    dataset = table(values)
    return build_features(dataset, Schema(dict.fromkeys(dataset.table, Role.NUMBER), **choices))


def with_cells(cells, values=CLEAN):
    values = values.astype(float)
    values[: len(cells), 0] = cells
    return values


@pytest.mark.parametrize(
    "cells",
    [
        [550],
        [-5500],
        [1e30],
        [5500, 61_000, 480],
        [-999] * 4,
        [-999] * 60,
        [9999, -99, 9999],
        [32767] * 8,
        [-32768] * 40,
        [8888] * 40,
        [-1] * 30,
        [50_100, 49_000, 63_200, 57_000, 54_300],
        [5e3, 5e4, 5e5, 5e6, -5e3],
    ],
)
def test_wild_cells_are_gaps_and_are_pointed_out(cells):
    features = features_of(with_cells(cells))
    expected = features_of(with_cells([np.nan] * len(cells))).matrix
    np.testing.assert_allclose(features.matrix, expected, rtol=0.03, atol=0.1)
    assert f"'{float(cells[0])}' in row 1" in " ".join(features.report)


@pytest.mark.parametrize(
    ("column", "code"),
    [
        (RANDOM.integers(1, 6, 200), 99),
        (RANDOM.integers(0, 2, 200), -9),
        (RANDOM.uniform(0, 900, 200), -999),
        (RANDOM.lognormal(5, 1, 200), 1e7),
    ],
)
def test_other_kinds_of_column_are_not_flattened(column, code):
    matrix = features_of(with_cells([code] * 2, np.c_[column, CLEAN])).matrix
    assert matrix[2:, 0].std() == pytest.approx(1, abs=0.02)


def test_a_wild_cell_does_not_call_for_a_log_scale():
    assert skewed_columns(table(with_cells([55_000])), ["c0"]) == []


def test_a_code_is_a_gap_on_a_log_scale_too():
    matrix = features_of(with_cells([-999] * 30), logged=("c0",)).matrix
    assert abs(matrix[0, 0]) < 0.3


@pytest.mark.parametrize("distance", [60, 500, 50_000])
@pytest.mark.parametrize(("rows", "columns"), [(6, 1), (1, 3), (2, 2)])
def test_rows_that_really_differ_stay_far_and_flatten_nothing(distance, rows, columns):
    values = CLEAN.copy()
    values[:rows, :columns] += distance
    features = features_of(values)
    assert features.matrix[:rows, :columns].min() > 4
    assert features.matrix[rows:, 0].std() > 0.4
    np.testing.assert_allclose(features.transform(table(values[:1])), features.matrix[:1])


@pytest.mark.parametrize("seed", range(10))
def test_honest_tails_are_left_as_they_are(seed):
    random = np.random.default_rng(seed)
    values = np.c_[
        random.lognormal(0, 1.5, 500),
        random.exponential(size=500),
        random.standard_t(4, 500),
        random.negative_binomial(0.3, 0.05, 500),
        random.poisson(0.02, 500) * random.integers(1, 900, 500),
        random.choice([19, 49, 199, 499, 999], 500),
    ]
    expected = (values - values.mean(axis=0)) / values.std(axis=0)
    np.testing.assert_allclose(features_of(values).matrix, expected, atol=1e-4)


def test_a_wild_cell_in_a_later_file_is_a_gap():
    later = features_of(CLEAN).transform(table([[55_000, 50, 60], [np.nan, 50, 60]]))
    np.testing.assert_array_equal(later[0], later[1])


@pytest.mark.parametrize("units", [1, [1, 1000, 1]])
def test_a_wild_cell_does_not_flatten_an_array(units):
    dataset = Dataset("array", pd.DataFrame(index=range(200)), with_cells([55_000]) * units)
    features = build_features(dataset, Schema())
    np.testing.assert_allclose(features.matrix[1:].std(axis=0), 1, atol=0.15)
    np.testing.assert_array_equal(features.transform(dataset), features.matrix)
