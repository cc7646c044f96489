"""The recipe in docs/scripting.md, run as printed on a local cluster."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from pairloom import LocalClustering, StochasticKMeansEncoder

distributed = pytest.importorskip("distributed")
PAGE = Path(__file__).parents[2] / "docs" / "scripting.md"


def test_parts_on_a_cluster_give_the_same_result_as_the_whole(tmp_path):
    recipe = {"__name__": "__main__"}
    exec(re.search(r"(import dask.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1], recipe)
    columns = list("abcde")
    X, _ = make_blobs(3000, 5, centers=4, cluster_std=3, random_state=0)
    rows = pd.DataFrame(X, columns=columns).assign(id=np.arange(3000))
    source, target = tmp_path / "rows", tmp_path / "labelled"
    source.mkdir()
    for number, part in enumerate([rows[:1], rows[1:1], rows[1:1200], rows[1200:]]):
        part.to_parquet(source / f"part.{number}.parquet", index=False)
    sample = rows[columns][::5]
    model = LocalClustering(4).fit(sample, must_link=[(0, 1)], cannot_link=[(2, 3)])
    encoder = StochasticKMeansEncoder(4, n_runs=5).fit(sample)

    local = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with distributed.Client(**local, dashboard_address="127.0.0.1:0") as client:
        recipe["label_parts"](client, model, source, columns, target)
        codes = recipe["encode_parts"](client, encoder, source, columns)

    labelled = pd.read_parquet(target)
    assert labelled["id"].tolist() == rows["id"].tolist()
    np.testing.assert_array_equal(labelled["cluster"], model.predict(rows[columns]) + 1)
    assert (codes != encoder.transform(rows[columns])).nnz == 0
