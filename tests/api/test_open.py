"""`pairloom.open`, as a script or a notebook uses it."""

import shutil
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import pairloom
from pairloom.cli import main
from samples import blobs_table

BLOB = np.arange(160) // 40
TABLE = blobs_table().astype({"x": float, "y": float})
POINTS = TABLE[["x", "y"]].to_numpy()
FORMAT_1 = Path(__file__).parents[1] / "project" / "released" / "format-1.pairloom"


def opened(table=TABLE, **options):
    return pairloom.open(table, **{"id": "id", "ignore": ["kind"], "clusters": 4} | options)


@pytest.fixture
def project():
    with opened() as project:
        yield project


@pytest.fixture
def worked(project):
    at = project.rows()["cluster"]
    project.name(at["r0"], "East")
    project.lock(at["r40"])
    project.label(["r80", "r81"], "West")
    project.move(["r1"], at["r40"])
    project.split(at["r120"])
    project.link("r2", "r3", True)
    project.set_aside(["r4"])
    return project


@pytest.mark.parametrize(
    ("data", "first_id"),
    [
        (TABLE.set_index("id").drop(columns="kind"), "r0"),
        (pd.DataFrame(POINTS), "1"),
        (POINTS, "1"),
        (sparse.csr_array(POINTS), "1"),
        (AnnData(POINTS, TABLE.set_index("id")[[]].rename_axis(None)), "r0"),
    ],
)
def test_data_goes_in_without_a_file(data, first_id):
    with pairloom.open(data, clusters=4) as project:
        rows = project.rows()
    assert (rows.index[0], list(rows)) == (first_id, ["cluster", "cluster_name", "confidence"])
    assert adjusted_rand_score(BLOB, rows["cluster"]) == 1


def test_its_path_opens_the_same_project_and_a_copy_elsewhere_another(worked, home, tmp_path):
    with pairloom.open(worked.path) as again:
        pd.testing.assert_frame_equal(again.rows(), worked.rows())
        again.undo()
    assert worked.rows()["cluster"].notna().all()
    worked.export("project", tmp_path / "copy.pairloom")
    with pairloom.open(tmp_path / "copy.pairloom") as copy:
        assert copy.path.parent == worked.path.parent != tmp_path and copy.path != worked.path
        pd.testing.assert_frame_equal(copy.clusters(), worked.clusters())


def test_pairs_are_those_of_the_csv_file(worked, tmp_path):
    worked.export("csv", tmp_path / "pairs.csv")
    written, pairs = pd.read_csv(tmp_path / "pairs.csv"), worked.pairs()
    assert list(written) == [*pairs, "fingerprints"]
    assert written[["id_a", "id_b", "source"]].equals(pairs[["id_a", "id_b", "source"]])
    assert set(pairs["source"]) == {"map", "label", "move", "sign-off"}


@pytest.mark.parametrize("format", ["csv", "json"])
@pytest.mark.parametrize("named", [True, False])
def test_a_bundle_brings_back_names_labels_locks_and_k(worked, tmp_path, format, named):
    worked.export(format, bundle := tmp_path / "bundle.zip")
    with opened(TABLE[::-1].reset_index(drop=True), clusters="auto") as other:
        if named:
            other.name(other.rows()["cluster"]["r150"], "Mine")
        other.import_pairs(bundle)
        rows, theirs = other.rows().loc[TABLE["id"]], worked.rows()
        for name in ("East", "West"):
            assert (rows["cluster_name"] == name).equals(theirs["cluster_name"] == name)
        [locked] = other.clusters().query("locked").index
        assert set(rows.query(f"cluster == {locked}").index) == {"r1", *TABLE["id"][40:80]}
        assert sorted(other.pairs()["source"]) == sorted(worked.pairs()["source"])
        assert other._project.snapshot().n_clusters == 5
        assert named or rows["cluster"].equals(theirs["cluster"])


def test_the_command_line_gives_a_bundles_very_clusters(worked, tmp_path):
    TABLE.to_csv(data := tmp_path / "t.csv", index=False)
    worked.export("csv", bundle := tmp_path / "bundle.zip")
    command = ["cluster", data, "--ignore", "kind", "--pairs", bundle, "--out", tmp_path / "o.csv"]
    assert main(list(map(str, command))) == 0
    written = pd.read_csv(tmp_path / "o.csv")
    assert written["cluster_name"].tolist() == worked.rows()["cluster_name"].tolist()


def test_predict_keeps_the_files_order_and_changes_nothing(worked):
    new = pd.DataFrame({"id": ["c", "a", "b"], "x": [-10, 10, 70], "y": [0, 0, 70]})
    before, found = worked.rows(), worked.predict(new)
    assert found.index.tolist() == ["c", "a", "b"]
    assert found["cluster_name"][:2].tolist() == ["West", "East"]
    assert found["novel"].tolist() == [False, False, True]
    assert worked.rows().equals(before)


def test_rows_without_ids_can_be_appended_even_if_they_repeat(tmp_path):
    (tmp_path / "more.csv").write_text("x;y\n10,5;0,25\n10,5;0,25\n")
    with pairloom.open(TABLE[["x", "y"]], clusters=4) as project:
        before = project.rows()["cluster"]
        project.append(tmp_path / "more.csv")
        assert project.rows()["cluster"][:160].equals(before)
        assert project.new_rows()["cluster"].tolist() == [before["1"]] * 2


def test_a_call_that_changes_nothing_is_still_one_step(project):
    project.lock(1)
    project.lock(1)
    project.undo()
    assert project.clusters()["locked"][1]


def test_bad_calls_name_their_cause(project, tmp_path):
    project.link("r0", "r1", True)
    project.link("r1", "r2", True)
    before = project.pairs()
    for cause, call in {
        "must-links join them": lambda: project.link("r0", "r2", False),
        "No row has the id 'x'": lambda: project.move(["r0", "x"], 1),
        "no cluster 0": lambda: project.split(0),
        "No rows": lambda: project.label([], "a"),
        "needs a name": lambda: project.label(["r0"], " "),
        "True or False": lambda: project.link("r0", "r5", "no"),
        "nothing to redo": project.redo,
        "no format 'pdf'": lambda: project.export("pdf", tmp_path / "x"),
        "also an input": lambda: project.export("project", project.path),
        "no column 'Id'": lambda: opened(id="Id"),
        "no option 'shet'": lambda: opened(shet="a"),
        "got list": lambda: pairloom.open([1, 2]),
    }.items():
        with pytest.raises(pairloom.InputError, match=cause):
            call()
    assert project.pairs().equals(before)


def test_a_format_1_project_is_migrated_and_says_so_once(home):
    (home / "projects").mkdir()
    path = shutil.copy(FORMAT_1, home / "projects")
    with pytest.warns(UserWarning, match="recomputed"), pairloom.open(path) as project:
        rows = project.rows()
    assert rows["cluster_name"][["r0", "r7", "r23"]].tolist() == ["East", "East", "Set aside"]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    with warnings.catch_warnings(action="error"), pairloom.open(path) as project:
        assert project.rows().equals(rows)


def test_exporting_a_format_1_file_leaves_it_as_it_is(tmp_path, capsys):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    assert main(["export", str(path), "--format", "rows", "--out", str(tmp_path / "o.csv")]) == 0
    assert path.read_bytes() == FORMAT_1.read_bytes()
    assert "recomputed" in capsys.readouterr().err


def test_further_rows_carry_on_the_row_numbers_but_take_none_that_a_row_has_had():
    table = TABLE[["x", "y"]]
    with pairloom.open(table[:150], clusters=4) as project:
        project.append(table[150:153].reset_index(drop=True))
        project.append(table[153:155].reset_index(drop=True))
        assert project.rows().index.tolist() == [str(row) for row in range(1, 156)]
        project.label(["155"], "last")
        project.replace(table[:154])
        project.append(table[:1] + 0.01)
        assert "155" not in project.rows().index
        project.replace(table[:155])
        assert project.rows().loc["155", "cluster_name"] == "last"


def test_naming_a_cluster_as_it_was_labelled_keeps_its_rows():
    with opened(clusters=2) as project:
        project.label(["r0"], "East")
        at = project.rows()["cluster"]
        rows = at.index[at == at["r0"]]
        project.name(at["r0"], "East")
        project.label(rows[1::8], "Other")
        assert (project.rows()["cluster"][rows] == at["r0"]).mean() > 0.5
