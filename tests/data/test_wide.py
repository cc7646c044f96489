"""A table of thousands of columns is read in bulk, to the same effect as column by column."""

import numpy as np
import pandas as pd
import pytest

from pairloom.cli import main
from pairloom.data import Role, build_features, guess_schema, read_dataset, wide

WIDTH = 300


@pytest.fixture(autouse=True)
def wide_sooner(monkeypatch):
    monkeypatch.setattr(wide, "FEWEST_COLUMNS", WIDTH)


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(24, WIDTH)).round(3)
    table = pd.DataFrame(values).add_prefix("g").astype(object)
    table.iloc[3, 100], table.iloc[4, 101], table.iloc[5, 170] = "", "inf", "n.d."
    table.insert(150, "class", [0, 1, 2] * 8)
    table.insert(200, "remark", ["=1+1", 'a "b", c'] * 12)
    return table.rename(index="S{}".format).rename_axis("sample")


@pytest.mark.parametrize("comma", [False, True])
def test_roles_features_and_output_do_not_depend_on_it(table, tmp_path, monkeypatch, comma):
    if comma:
        table["g250"], table["g251"] = [f"{row},5" for row in range(24)], ["1.250", "3"] * 12
    table.to_csv(path := tmp_path / "wide.csv")

    def results():
        dataset = read_dataset(path)
        features = build_features(dataset, schema := guess_schema(dataset))
        out = tmp_path / "out.csv"
        assert main(["cluster", str(path), "--out", str(out)]) == 0
        return dataset, (schema, features.matrix.tolist(), features.report, out.read_text())

    dataset, in_bulk = results()
    assert len(dataset.parsed) > 250 and in_bulk[0].label_column == "class"
    assert "'=1+1" in in_bulk[-1]
    monkeypatch.setattr(wide, "FEWEST_COLUMNS", 10**6)
    assert results()[1] == in_bulk


def test_a_gene_called_like_an_id_is_still_a_gene(table, tmp_path):
    table.insert(90, "ID2", np.arange(24) * 7 % 24)
    table.reset_index(drop=True).to_csv(path := tmp_path / "wide.csv", index=False)
    assert guess_schema(read_dataset(path)).roles["ID2"] == Role.NUMBER
