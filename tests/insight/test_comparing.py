import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_auc_score

from pairloom.data import Dataset, Role, Schema
from pairloom.errors import InputError
from pairloom.exchange.markers import write_distributions, write_markers
from pairloom.insight import ranks
from pairloom.insight.clusters import describe_clusters
from pairloom.insight.comparing import compare
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Project
from pairloom.project.source import Source


@pytest.mark.parametrize("seed", range(3))
def test_sparse_ranks_are_scipys_with_ties_negatives_and_empty_columns(seed, monkeypatch):
    monkeypatch.setattr(ranks, "BLOCK_ENTRIES", 100)
    rng = np.random.default_rng(seed)
    values = rng.integers(-3, 5, (90, 40)) * (rng.random((90, 40)) < np.linspace(-0.2, 1, 40))
    groups, weights = rng.integers(3, size=90), rng.uniform(1, 9, 90)
    found = ranks.rank_groups(sp.csr_matrix(values), groups)
    weighted = ranks.rank_groups(sp.csr_matrix(values), groups, weights)
    for group in range(3):
        here = groups == group
        wins, p_value = mannwhitneyu(values[here], values[~here], method="asymptotic")
        np.testing.assert_allclose(found.auc[group], wins / here.sum() / (~here).sum())
        np.testing.assert_allclose(found.p_value[group], np.nan_to_num(p_value, nan=1))
        expected = [roc_auc_score(here, column, sample_weight=weights) for column in values.T[::4]]
        np.testing.assert_allclose(weighted.auc[group, ::4], expected)


@pytest.fixture
def mixed():
    rng, first = np.random.default_rng(0), np.arange(200) < 80
    kind = np.where(first, "cat", "dog")
    columns = {
        "mass": (Role.NUMBER, np.where(np.arange(200) % 9, rng.normal(first * 2.0), np.nan)),
        "gaps": (Role.NUMBER, np.where(first, np.nan, rng.normal(size=200))),
        "=coat": (Role.CATEGORY, np.where(rng.random(200) < 0.2 + 0.4 * first, "long", "short")),
        "note": (Role.TEXT, np.where(rng.random(200) < 0.1 + 0.5 * first, "sleeps late", "eats")),
        "age": (Role.DISPLAY, rng.normal(5 - first * 1.0)),
        "kind": (Role.LABEL, kind),
        "kind again": (Role.DISPLAY, kind),
    }
    table = pd.DataFrame({name: cells for name, (_, cells) in columns.items()})
    schema = Schema({name: role for name, (role, _) in columns.items()})
    return Source.new(Dataset("pets", table), schema)


def test_numbers_categories_and_words_are_ranked_together_without_the_known_label(mixed):
    table, first = mixed.dataset.table, np.arange(200) < 80
    markers = compare(mixed, np.arange(80), np.arange(200)).markers.set_index("marker")
    for name, values in {
        "mass": table["mass"].dropna(),
        "age": table["age"],
        "=coat: long": table["=coat"] == "long",
        "sleeps late": table["note"] == "sleeps late",
    }.items():
        here = first[values.index]
        assert markers.auc[name] == pytest.approx(roc_auc_score(here, values))
        expected = mannwhitneyu(values[here] * 1.0, values[~here] * 1.0).pvalue
        assert markers.p_value[name] == pytest.approx(expected)
        assert markers.mean_a[name] == pytest.approx(values[here].mean())
    assert (markers.index[0], markers.index[-1], markers.p_value["gaps"]) == ("mass", "gaps", 1)
    assert not markers.index.str.contains("kind").any()
    with pytest.raises(InputError, match="two different sets"):
        compare(mixed, np.arange(80), np.arange(80))


def test_downloads_hold_every_marker_and_every_row(mixed):
    comparison, tables = compare(mixed, np.arange(80), np.arange(80, 200)), []
    for write in (write_markers, write_distributions):
        write(comparison, ("Cats", "Dogs"), file := io.BytesIO())
        tables.append(pd.read_csv(io.BytesIO(file.getvalue()), index_col="marker"))
    markers, distributions = tables
    assert markers.higher_in[["mass", "age", "'=coat: long"]].tolist() == ["Cats", "Dogs", "Cats"]
    totals = distributions.groupby("marker")[["rows_a", "rows_b"]].sum()
    assert totals.loc[["age", "eats", "gaps"]].to_numpy().tolist() == [[80, 120]] * 2 + [[0, 120]]


def test_genes_are_ranked_after_allowing_for_depth():
    rng, kind = np.random.default_rng(0), np.repeat([0, 1], 60)
    rates = np.tile(rng.uniform(0.1, 1, 300), (120, 1))
    rates[kind == 0, :20] *= 6
    rates[:, 7] = np.where(kind == 0, 15, 0.01)
    counts = sp.csr_matrix(rng.poisson(rates * np.where(kind == 0, 1, 4)[:, None]), dtype="f4")
    genes = tuple(f"G{number}" for number in range(300))
    dataset = Dataset("cells", pd.DataFrame(index=range(120)), counts, genes=genes)
    project = Project.in_memory(dataset, Schema(counts=True), 2)
    markers = compare(project.source, np.arange(60), np.arange(60, 120)).markers
    assert len(markers) == 300
    assert set(markers.marker[markers.effect > 0][:15]) <= set(genes[:20])
    cluster = project.snapshot().labels[0]
    [profile] = [each for each in describe_clusters(project) if each.cluster == cluster]
    assert "G7" in profile.keywords
    assert set(suggested_names(project.snapshot())[cluster].split(", ")) <= set(genes[:20])
