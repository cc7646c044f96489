"""An export gives back what came in, also after the project was closed and opened again."""

import codecs
import csv
import datetime
import decimal
import io
import json
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pairloom.data import guess_schema, read_dataset
from pairloom.exchange.formats.matrix import write_matrix
from pairloom.exchange.rows import export_rows
from pairloom.project import Library, Project
from workbooks import FIRST_ROW, HEADER, N_SAMPLES, assert_given_back, lab_workbook

X = np.random.default_rng(0).normal(size=12) + np.arange(12) % 2 * 9
DAY = datetime.datetime(2026, 3, 1)
TYPED = {
    "id": pa.array(range(12), pa.uint16()),
    "x": pa.array(X),
    "small": pa.array(X, pa.float32()),
    "digits": pa.array(["12", None] * 6),
    "blank": pa.array(["", None, "a"] * 4),
    "count": pa.array([1, None] * 6, pa.int8()),
    "flag": pa.array([True, None, False] * 4),
    "day": pa.array([DAY.date()] * 12),
    "moment": pa.array([DAY] * 12, pa.timestamp("ns")),
    "zoned": pa.array([DAY] * 12, pa.timestamp("us", "Europe/Paris")),
    "wait": pa.array([datetime.timedelta(hours=2)] * 12),
    "price": pa.array([decimal.Decimal("1.10")] * 12),
    "kind": pa.array(["b", "a"] * 6).dictionary_encode(),
    "tags": pa.array([["a", "b"], []] * 6),
    "user": pa.array([{"age": 3, "seen": DAY}] * 12),
    "raw": pa.array([b"\xff\x00"] * 12),
    "parts": pa.array([[{"a": 1}]] * 12),
}


@pytest.fixture
def reopened(home):
    """Return a function that exports the project made of a file, from a fresh copy of it."""

    def reopened(path, **options):
        dataset = read_dataset(path, **options)
        copy = home / f"{path.stem}.pairloom"
        Library(home).create(dataset, guess_schema(dataset), 2).save_copy(copy)
        project = Project.from_file(copy)

        def export(kind):
            export_rows(project, file := io.BytesIO(), kind)
            return io.BytesIO(file.getvalue())

        return export

    return reopened


def csv_rows(file):
    return list(csv.reader(io.TextIOWrapper(file, "utf-8-sig", newline="")))


def test_a_workbook_comes_back_cell_for_cell(reopened, tmp_path):
    export = reopened(path := lab_workbook(tmp_path / "lab.xlsx"))
    cluster, *_ = assert_given_back(path, export("xlsx"))
    assert cluster[: FIRST_ROW - 1] == [None, None, "cluster", None]
    assert set(cluster[FIRST_ROW - 1 :][:N_SAMPLES]) == {1, 2}
    assert not any(cluster[FIRST_ROW - 1 + N_SAMPLES :])

    assert export("csv").read(3) == codecs.BOM_UTF8
    header, units, first, *_ = csv_rows(export("csv"))
    assert (header[:8], units[3:7]) == (HEADER, ["g", "µU/mL", "%", ""])
    assert first[:3] + first[5:8] == ["0001", "2026-03-01", "'+/+", "70%", "TRUE", "007"]

    table = pq.read_table(export("parquet"))
    first = table.to_pylist()[0]
    wanted = {"Sample ID": "0001", "Collected": DAY.date(), "Viability": 0.7, "Fasted": True}
    assert {name: first[name] for name in wanted} == wanted
    assert table.schema.field("Weight").metadata == {b"unit": b"g"}


def test_an_exported_workbook_can_be_clustered_again(reopened, tmp_path):
    again = tmp_path / "again.xlsx"
    again.write_bytes(reopened(lab_workbook(tmp_path / "lab.xlsx"))("xlsx").read())
    sheet = openpyxl.load_workbook(reopened(again)("xlsx")).active
    assert [cell.value for cell in sheet[3]][8::3] == ["cluster_original", "cluster"]


@pytest.mark.parametrize("vectors", [pa.list_(pa.float32(), 8), pa.list_(pa.float64())])
def test_parquet_comes_back_with_its_types(reopened, tmp_path, vectors):
    table = pa.table(TYPED).add_column(2, "v", pa.array(np.outer(X, range(8)).tolist(), vectors))
    pq.write_table(table, path := tmp_path / "t.parquet")
    export = reopened(path)
    assert pq.read_table(export("parquet")).select(range(len(TYPED) + 1)) == pq.read_table(path)

    header, first = list(openpyxl.load_workbook(export("xlsx")).active.values)[:2]
    cells = dict(zip(header, first, strict=True))
    wanted = {"x": X[0], "digits": "12", "count": 1, "flag": True, "moment": DAY, "price": 1.1}
    assert {name: cells[name] for name in wanted} == wanted and cells["flag"] is True

    cells = dict(zip(*csv_rows(export("csv"))[:2], strict=True))
    assert (cells["moment"], cells["wait"]) == ("2026-03-01", "0 days 02:00:00")
    np.testing.assert_allclose(json.loads(cells["v"]), X[0] * np.arange(8), rtol=1e-6)


def test_pandas_gets_its_own_types_back(reopened, tmp_path):
    frame = pd.DataFrame(
        {
            "x": X,
            "n": pd.array([1, None] * 6, "Int64"),
            "grade": pd.Categorical(["low", "high"] * 6, ["low", "mid", "high"], ordered=True),
            "cluster": pd.array([True, None] * 6, "boolean"),
        }
    )
    frame.to_parquet(path := tmp_path / "t.parquet")
    found = pd.read_parquet(reopened(path)("parquet"))
    pd.testing.assert_frame_equal(found.iloc[:, :3], frame.iloc[:, :3])
    assert set(found["cluster"]) == {1, 2}


def test_a_csv_file_keeps_its_units_and_both_vector_columns(reopened, tmp_path):
    vectors = [str([value] * 8) for value in X.tolist()]
    rows = [["id", "a", "size", "b"], ["", "", "µm", ""]]
    rows += [[f"s{row}", vectors[row], f"{row}.50", vectors[-row]] for row in range(12)]
    with (path := tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    export = reopened(path, vectors="a")
    assert [row[:4] for row in csv_rows(export("csv"))] == rows
    sheet = list(openpyxl.load_workbook(export("xlsx")).active.values)
    assert [row[1:3] for row in sheet[1:3]] == [(None, "µm"), (vectors[0], 0.5)]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_project_of_the_first_release_still_exports(kind):
    project = Project.from_file(Path(__file__).parents[1] / "project/released/format-1.pairloom")
    export_rows(project, file := io.BytesIO(), kind)
    read = (
        partial(pd.read_excel, engine="openpyxl") if kind == "xlsx" else getattr(pd, f"read_{kind}")
    )
    rows = read(io.BytesIO(file.getvalue()))
    assert (list(rows)[:-3], len(rows)) == (list(project.dataset.table), project.dataset.n_rows)


def test_the_matrix_of_pairs_is_real():
    pairs = pd.DataFrame({"row_a": [0], "row_b": [1], "same": [False]})
    assert write_matrix(pairs, 2).startswith(b"%%MatrixMarket matrix coordinate real symmetric")


def test_a_vector_too_long_for_one_excel_cell_is_spread_over_several(reopened, tmp_path):
    vectors = np.outer(X, np.linspace(1, 2, 2000))
    pd.DataFrame({"v": vectors.tolist()}).to_parquet(path := tmp_path / "t.parquet")
    header, first, *_ = openpyxl.load_workbook(reopened(path)("xlsx")).active.values
    assert header[:2] == ("v", "v (part 2)")
    assert json.loads("".join(first[:2])) == vectors[0].tolist()


def test_metadata_that_shares_a_column_name_is_exported_beside_it(reopened, tmp_path):
    pd.DataFrame({"x": X, "lot": [True, False] * 6}).to_parquet(path := tmp_path / "t.parquet")
    pd.DataFrame({"lot": ["a", "b"] * 6}).to_csv(described := tmp_path / "m.csv", index=False)
    rows = pd.read_parquet(reopened(path, metadata=described)("parquet"))
    assert rows.loc[0, ["lot", "lot (2)"]].tolist() == ["a", "true"]
