import csv
import io
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pairloom.data import Dataset
from pairloom.errors import InputError
from pairloom.exchange import excel
from pairloom.exchange.rows import export_clusters, export_rows
from pairloom.exchange.spreadsheet import unguarded
from pairloom.exchange.tables import csv_bytes, write_table
from pairloom.project import Commands, SetAside


def rows_as(project, kind, new=None):
    export_rows(project, buffer := io.BytesIO(), kind, new)
    buffer.seek(0)
    return buffer


def cells_of(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def test_formulas_become_text_and_signed_numbers_stay():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-cmd|x", "'=1"]
    harmless = ["-5", "+1.5e-3", "-1,5", "-.5", "-3%", "-inf", "-", "a=b", "'tis", "'-5"]
    header, *rows = cells_of(csv_bytes(pd.DataFrame({"=x": formulas + harmless})))
    assert header == ["'=x"]
    assert [cell for (cell,) in rows] == ["'" + cell for cell in formulas] + harmless


def test_any_text_survives_csv_and_excel(monkeypatch):
    monkeypatch.setattr(excel, "_BLOCK_CELLS", 100)
    rng = np.random.default_rng(0)
    pieces = [*"'=+-@ \t\n\r\",;15eµ<&\x01", "_x0041_", "😀"]
    texts = ["".join(rng.choice(pieces, rng.integers(6))) for _ in range(1000)]
    frame = pd.DataFrame({"text": texts, "row": range(1000)})

    written = pd.Series([text for text, _ in cells_of(csv_bytes(frame))[1:]])
    assert unguarded(written).tolist() == texts

    write_table(frame, buffer := io.BytesIO(), "xlsx")
    buffer.seek(0)
    sheet = pd.read_excel(buffer, engine="calamine", dtype=object, na_filter=False)
    assert sheet.to_numpy().tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize(
    ("kind", "read"),
    [
        ("csv", pd.read_csv),
        ("xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("parquet", pd.read_parquet),
    ],
)
def test_blocks_make_one_table(kind, read):
    frame = pd.DataFrame({"id": list("abcde"), "value": [-1.5, 0, np.nan, 1e-9, 4]})
    write_table([frame[:2], frame[2:]], buffer := io.BytesIO(), kind)
    pd.testing.assert_frame_equal(read(io.BytesIO(buffer.getvalue())), frame)


def test_rows_come_back_as_typed_with_their_clusters(blobs, project_of):
    project = project_of(blobs)
    snapshot = project.snapshot()
    Commands(project, "ann").name(snapshot.labels[0], "West")
    project.commit("ann", "name", [SetAside(["s59"])])
    snapshot = project.snapshot()

    rows = pd.read_csv(rows_as(project, "csv"), dtype=str, keep_default_na=False)

    pd.testing.assert_frame_equal(rows.iloc[:, :3].apply(unguarded), blobs)
    assert rows.cluster[:59].tolist() == [str(label + 1) for label in snapshot.labels[:59]]
    assert rows.cluster_name[:2].tolist() == ["West", f"Cluster {snapshot.labels[1] + 1}"]
    assert np.allclose(rows.confidence[:59].astype(float), snapshot.confidence[:59], atol=1e-4)
    assert rows.iloc[59, 3:].tolist() == ["", "Set aside", ""]


def test_excel_and_parquet_keep_ids_as_text_and_numbers_as_numbers(blobs, project_of):
    table = blobs.assign(zip=["01234", "99999"] * 30, count=["3", "NA"] * 30)
    table.loc[1, "y"] = "n.d."
    project = project_of(table)

    sheet = openpyxl.load_workbook(rows_as(project, "xlsx")).active
    columns = {column[0].value: column[1:] for column in sheet.columns}
    assert [(cell.value, cell.data_type) for cell in columns["id"]] == [(i, "s") for i in table.id]
    assert [cell.value for cell in columns["x"]] == table.x.astype(float).tolist()
    assert [cell.value for cell in columns["y"][:2]] == [float(table.y[0]), "n.d."]
    assert [cell.value for cell in columns["zip"][:2]] == ["01234", "99999"]

    parquet = pd.read_parquet(rows_as(project, "parquet"), dtype_backend="numpy_nullable")
    for text in ("id", "y", "zip"):
        assert parquet[text].tolist() == table[text].tolist()
    assert parquet.x.tolist() == table.x.astype(float).tolist()
    assert parquet["count"][:2].tolist() == [3, pd.NA]


def test_a_clash_of_column_names_loses_nothing(blobs, project_of):
    table = blobs.assign(cluster="mine", cluster_original="older", confidence="high")
    rows = pd.read_csv(rows_as(project_of(table), "csv"))
    assert rows.iloc[0, 3:6].to_dict() == {
        "cluster_original_2": "mine",
        "cluster_original": "older",
        "confidence_original": "high",
    }
    assert set(rows.cluster) == {1, 2, 3}


def test_excel_refuses_what_it_would_cut_short(monkeypatch):
    with pytest.raises(InputError, match="'text' has a cell longer"):
        write_table(pd.DataFrame({"text": ["x" * 40_000]}), io.BytesIO(), "xlsx")
    monkeypatch.setattr(excel, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="Use CSV or Parquet"):
        write_table(pd.DataFrame({"row": range(3)}), io.BytesIO(), "xlsx")


def test_new_rows_get_the_clusters_and_names_of_their_like(blobs, project_of):
    project = project_of(blobs)
    snapshot = project.snapshot()
    Commands(project, "ann").name(snapshot.labels[2], "North")
    new = pd.DataFrame({"y": ["15", "0"], "note": ["p", "q"], "x": ["0", "-9"]})

    rows = pd.read_csv(rows_as(project, "csv", Dataset("new.csv", new)))

    assert rows.cluster.tolist() == (snapshot.labels[[2, 0]] + 1).tolist()
    assert (rows.cluster_name[0], rows.note.tolist()) == ("North", ["p", "q"])
    with pytest.raises(InputError, match=r"new\.csv lacks 'x'"):
        rows_as(project, "csv", Dataset("new.csv", new[["y"]]))


@pytest.mark.parametrize("columns", [["id", "x", "y"], ["x", "y"]])
def test_names_follow_their_rows_through_the_table_of_clusters(
    columns, blobs, project_of, import_into, tmp_path
):
    project = project_of(blobs[columns])
    for row, name in enumerate(["=West", 'East, "far"']):
        snapshot = project.snapshot()
        Commands(project, "ann").name(snapshot.labels[row], name)
    with (tmp_path / "clusters.csv").open("wb") as file:
        export_clusters(project, file)
    later = project_of(pd.concat([blobs[::-1], blobs[:3].assign(id=["n1", "n2", "n3"])])[columns])

    import_into(later, [tmp_path / "clusters.csv"])

    after = later.snapshot()
    assert [after.names.get(label) for label in after.labels[-3:]] == ["=West", 'East, "far"', None]
    assert pd.read_csv(tmp_path / "clusters.csv").rows.tolist() == [20, 20, 20]
