import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_iris

from pairloom.cli import encode, main
from pairloom.encode import RECIPES
from pairloom.encode.encoder import CHOICES

IDS = ["007", "7", "1E3", "NA", "=1+1", *(f"r{row}" for row in range(145))]


@pytest.fixture(autouse=True)
def flowers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    iris = load_iris(as_frame=True)
    kinds = np.where(np.arange(150) % 5, iris.target_names[iris.target], "")
    iris.data.assign(code=IDS, kind=kinds, site="north").to_csv("iris.csv", index=False)


def run(options):
    return main(["encode", "iris.csv", "--id", "code", "--runs", "6", *options.split()])


def test_every_format_holds_the_same_codes_and_ids():
    for name in ("a.npz", "a.csv", "a.parquet"):
        assert run(f"--clusters 3 --out {name}") == 0
    codes, table = sp.load_npz("a.npz").toarray(), pd.read_parquet("a.parquet")
    text = pd.read_csv("a.csv", dtype={"id": str}, keep_default_na=False)
    assert codes.shape == (150, 18)
    with np.load("a.npz") as stored:
        assert stored["ids"].tolist() == table.pop("id").tolist() == IDS
        assert stored["columns"].tolist() == list(table)
    assert text.pop("id").tolist()[:5] == ["007", "7", "1E3", "NA", "'=1+1"]
    np.testing.assert_array_equal(table, codes)
    np.testing.assert_array_equal(text, codes)


def test_labels_are_scored_and_do_not_shape_the_codes(tmp_path, capsys):
    assert run("--role kind=category --labels kind --out a.npz --diagnostics a.json") == 0
    assert "Encoding: ALC 0." in capsys.readouterr().err
    summary = json.loads((tmp_path / "a.json").read_text())
    assert (summary["scored_rows"], summary["parameters"]["n_clusters"]) == (120, 5)
    assert run("--ignore kind --clusters 5 --out b.npz") == 0
    assert (sp.load_npz("a.npz") != sp.load_npz("b.npz")).nnz == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--labels colour", "no column 'colour'"),
        ("--labels site", "only one class"),
        ("--clusters 200", "200 clusters need as many distinct rows"),
        ("--clusters 0", "--clusters takes a number from 1"),
        ("--search", "--search needs --labels"),
        ("--out iris.csv", "is also an input"),
        ("--out a.pdf", ".npz"),
    ],
)
def test_bad_input_gives_one_message_and_no_file(tmp_path, capsys, options, message):
    assert run(f"--out a.npz {options}") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.glob("a.*"))


def test_the_options_are_the_librarys():
    assert tuple(RECIPES) == encode.RECIPES
    assert encode.CHOICES == CHOICES
