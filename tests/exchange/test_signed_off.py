"""Tables say which clusters are signed off, once any is."""

import pandas as pd
import pytest
from sklearn.datasets import load_wine

import pairloom
from pairloom.data import FEATURE_ROLES, guess_schema, read_dataset

WINE = load_wine(as_frame=True).data


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_the_column_comes_after_the_others_and_the_files_can_be_used_again(tmp_path, kind):
    rows, clusters = tmp_path / f"rows.{kind}", tmp_path / f"clusters.{kind}"
    read = pd.read_csv if kind == "csv" else lambda path: pd.read_excel(path, engine="calamine")
    with pairloom.open(WINE, clusters=3) as project:
        assert "signed_off" not in project.rows()
        project.name(2, "second")
        project.lock(2)
        project.export("rows", rows)
        project.export("clusters", clusters)
        assert "signed_off" not in project.predict(WINE[:5])
        table = read(rows)
        assert list(table)[13:] == ["cluster", "cluster_name", "confidence", "signed_off"]
        assert table["signed_off"].equals(table["cluster"] == 2)
        assert read(clusters)["signed_off"].tolist() == [False, True, False]
        project.undo()
        project.undo()
        project.import_pairs(clusters)
        assert project.clusters()["name"].tolist() == ["", "second", ""]
    assert list(guess_schema(read_dataset(rows)).columns(*FEATURE_ROLES)) == list(WINE)
