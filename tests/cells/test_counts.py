"""Counts are recognised, and normalised as scanpy does it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scanpy
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import pairloom
import single_cells
from pairloom.api.loading import as_dataset
from pairloom.data import Schema, build_features, guess_schema
from pairloom.data.expression import expression_of

RNG = np.random.default_rng(0)
COUNTS, KIND = single_cells.counts(90, 60)
MOOD = RNG.normal(size=(300, 1))
RATINGS = (3 + MOOD + RNG.normal(size=(300, 40))).round().clip(1, 5)
OTHER_WHOLE_NUMBERS = {
    "pixels": load_digits().data,
    "dim pixels": (load_digits().data * RNG.uniform(5, 15, (1797, 1))).round(),
    "ratings": RATINGS,
    "ratings, mostly missing": RATINGS
    * (RNG.random((300, 40)) < np.exp(MOOD - 2 + RATINGS[0] / 2)),
    "a survey": np.column_stack([RATINGS, RNG.integers(18, 90, 300), RNG.integers(0, 9e4, 300)]),
    "marks": (60 + 15 * MOOD + RNG.normal(0, 9, (300, 40))).round().clip(0, 100),
    "flags": (MOOD + RNG.normal(size=(300, 60)) > np.linspace(0, 3, 60)).astype(int),
    "mixed units": (RNG.lognormal(0, 0.5, (300, 40)) * np.geomspace(5, 1e5, 40)).round(),
}


def table(values):
    return pd.DataFrame(values).add_prefix("g")


def test_features_and_genes_are_those_of_scanpy():
    cells = single_cells.cells(n_cells=150, n_genes=2600, depth=4000)
    dataset = as_dataset(cells, {})
    schema = guess_schema(dataset)
    features, expression = build_features(dataset, schema), expression_of(dataset, schema)
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    scanpy.pp.highly_variable_genes(cells, n_top_genes=2000)
    scanpy.pp.pca(cells)

    logged = cells.X.toarray()
    np.testing.assert_allclose(expression.of_rows(np.arange(150)).toarray(), logged, atol=1e-5)
    np.testing.assert_allclose(expression.of_gene("GENE7"), logged[:, 7], atol=1e-5)
    wanted = np.flatnonzero(cells.var["highly_variable"])
    np.testing.assert_array_equal(features.encoders[0].variable, wanted)
    theirs = np.abs(cells.obsm["X_pca"][:, :2])
    np.testing.assert_allclose(np.abs(features.matrix[:, :2]), theirs, atol=0.01)
    assert "as counts" in features.report[0] and "2,000 genes" in features.report[1]

    normalised = as_dataset(cells, {})
    again = build_features(normalised, guess_schema(normalised))
    np.testing.assert_allclose(again.matrix[:, :2], features.matrix[:, :2], atol=0.01)
    assert "normalised already" in again.report[0]


@pytest.mark.parametrize("data", [COUNTS, table(COUNTS).assign(rin=RNG.uniform(6, 9, 90))])
def test_kinds_are_found_rather_than_depth(data):
    with pairloom.open(data, clusters=3) as project:
        assert adjusted_rand_score(KIND, project.rows()["cluster"]) == 1
        deeper = project.predict(data * 20)["cluster"]
        assert deeper.tolist() == project.rows()["cluster"].tolist()


@pytest.mark.parametrize("kind", OTHER_WHOLE_NUMBERS)
def test_other_whole_numbers_are_not_counts(kind):
    values = OTHER_WHOLE_NUMBERS[kind]
    assert not any(guess_schema(as_dataset(data, {})).counts for data in (values, table(values)))


def test_a_project_stored_before_counts_were_noticed_keeps_its_features():
    dataset = as_dataset(table(COUNTS), {})
    stored = guess_schema(dataset).to_dict()
    assert stored.pop("counts")
    matrix = build_features(dataset, Schema.from_dict(stored)).matrix
    assert np.corrcoef(matrix[:, 5], COUNTS[:, 5])[0, 1] > 0.95


def test_counts_can_be_declared_or_denied_and_an_empty_row_joins_no_cluster():
    with pairloom.open(np.vstack([COUNTS[:, :12], np.zeros(12)]), scaling="counts") as project:
        assert project.rows()["cluster"].isna().tolist() == [False] * 90 + [True]
    with pairloom.open(COUNTS, scaling="together", clusters=3) as project:
        assert adjusted_rand_score(KIND, project.rows()["cluster"]) < 0.9
    with pytest.raises(pairloom.InputError, match="negative numbers"):
        pairloom.open(COUNTS - 1, scaling="counts")


def test_genes_are_searched_by_the_start_of_their_name_first():
    dataset = as_dataset(COUNTS[:, :4], {})
    dataset = replace(dataset, genes=("ABCD3", "CD3E", "CD4", "CD3"))
    expression = expression_of(dataset, Schema())
    assert expression.search(" cd3") == ["CD3", "CD3E", "ABCD3"]
    assert (expression.search("cd", 1), expression.search(".*")) == (["CD4"], [])


def test_real_counts_are_noticed_without_the_names_of_their_genes():
    cells = scanpy.datasets.pbmc68k_reduced()
    counts = np.expm1(cells.raw.X.toarray()) * cells.obs[["n_counts"]].to_numpy() / 1e4
    assert guess_schema(as_dataset(counts.round(), {})).counts


def test_real_cells_start_as_well_as_with_the_clustering_that_they_came_with():
    cells = scanpy.datasets.pbmc68k_reduced()
    with pairloom.open(cells) as project:
        ours = adjusted_rand_score(cells.obs["bulk_labels"], project.rows()["cluster"])
    assert ours > adjusted_rand_score(cells.obs["bulk_labels"], cells.obs["louvain"]) + 0.05
