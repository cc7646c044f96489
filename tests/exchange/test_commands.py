import io
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from pairloom.cli import main
from pairloom.data import guess_schema, read_dataset
from pairloom.exchange.formats import FORMATS
from pairloom.project import Commands, Library, Link, Project


@pytest.fixture
def data(blobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blobs.to_csv("data.csv", index=False)
    return tmp_path / "data.csv"


@pytest.fixture
def stored(data, home):
    """A project as the app makes it, whose pairs go against the blobs."""
    dataset = read_dataset(data)
    project = Library(home).create(dataset, guess_schema(dataset).with_role("id", "id"), 3)
    for link in [
        Link("007", "7", True),
        Link("s20", "s23", False),
        Link("=1+1", "NA", True, False),
    ]:
        project.snapshot()
        project.commit("ann", "link", [link])
    snapshot = project.snapshot()
    Commands(project, "ann").name(snapshot.labels[6], "First")  # in the first blob, and in no pair
    return project


@pytest.fixture
def run(capsysbinary):
    def call(line):
        status = main(line.split())
        out, err = capsysbinary.readouterr()
        return status, out, err.decode()

    return call


def partition(labels):
    return pd.factorize(pd.Series(labels))[0].tolist()


@pytest.mark.parametrize("out", ["csv pairs.csv", "conclust pairs.zip"])
def test_cluster_gives_the_apps_partition(out, stored, run):
    format, name = out.split()
    assert run(f"export {stored.id} --format {format} --out {name}")[0] == 0
    status, table, _ = run(f"cluster data.csv --id id --clusters 3 --pairs {name}")
    rows = pd.read_csv(io.BytesIO(table))
    assert status == 0
    assert partition(rows.cluster) == partition(stored.snapshot().labels)
    if name.endswith(".zip"):  # a name teaches the engine too, and only a bundle carries it
        assert rows.confidence.tolist() == pytest.approx(stored.snapshot().confidence, abs=1e-4)
    added = (
        ["cluster", "confidence"] if format == "csv" else ["cluster", "cluster_name", "confidence"]
    )
    assert list(rows) == ["id", "x", "y", *added]


def test_cluster_names_unmatched_ids_and_writes_the_kind_asked_for(data, run):
    data.with_name("p.csv").write_text("id_a,id_b,type\n007,7,must_link\n07,s20,cannot_link\n")
    status, out, err = run("cluster data.csv --id id --clusters 2 --pairs p.csv --out o.parquet")
    assert (status, out) == (0, b"")
    assert "not used: '07'." in err
    assert pd.read_parquet("o.parquet").cluster[:2].nunique() == 1


@pytest.mark.parametrize(
    ("options", "pairs", "message"),
    [
        ("--id id --pairs p", "0 1 1\n1 2 1\n0 2 -1", "must-links join them: 007 - 7 - 1E3."),
        ("--id id --pairs p", "id_a,id_b,type\n7,7,cl", "Row 7 has a cannot-link with itself"),
        ("--pairs p", "1 60 1", "Add --index-base 0 or --index-base 1"),
        ("--pairs absent.csv", "", "absent.csv"),
        ("--ignore z", "", "--ignore: data.csv has no column 'z'"),
        ("--text x --ignore x", "", "given two roles: text and display"),
        ("--id x --id y", "", "Only one column can be the row id"),
        ("--role x=colour", "", "ROLE is one of"),
        ("--out data.csv", "", "data.csv is also an input"),
        ("--pairs p --out ./p", "", "p is also an input"),
        ("--out no/such.csv", "", "folder that does not exist"),
        ("--out o.pdf", "", "cannot be written as .pdf"),
    ],
)
def test_bad_input_is_one_message_and_changes_no_file(options, pairs, message, data, run):
    data.with_name("p").write_text(pairs)
    data.with_name("old.csv").write_text("an earlier result")
    before = {path: path.read_bytes() for path in data.parent.iterdir()}
    status, out, err = run(f"cluster data.csv --out old.csv {options}")
    assert (status, out, err.count("\n")) == (1, b"", 1)
    assert message in err
    assert {path: path.read_bytes() for path in data.parent.iterdir()} == before


def test_a_reader_that_stops_early_causes_no_traceback(data):
    command = [sys.executable, "-m", "pairloom", "cluster", data, "--clusters", "3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        complaint = process.stderr.read().decode()
    assert process.returncode == 141
    assert "Error" not in complaint and "Traceback" not in complaint


def test_help_imports_nothing_heavy():
    code = "import sys, pairloom.cli.cluster, pairloom.cli.export; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "streamlit"} & set(loaded)


@pytest.mark.parametrize("format", FORMATS)
def test_export_writes_each_format(format, stored, run, data, project_of, blobs, import_into):
    assert run(f"export {stored.id} --format {format} --out out")[0] == 0
    assert zipfile.is_zipfile("out") == (format == "conclust")
    assert import_into(project_of(blobs), [data.with_name("out")]) == set(stored.state.pairs)


def test_a_project_is_found_by_id_name_or_file(stored, run, tmp_path):
    assert run(f"export {stored.id} --format project --out copy.pairloom")[0] == 0
    results = {
        run(f"export {project} --format rows --out -")
        for project in (stored.id, stored.name, "copy.pairloom")
    }
    [(status, table, _)] = results
    assert (status, pd.read_csv(io.BytesIO(table)).cluster_name[6]) == (0, "First")
    elsewhere = Library(tmp_path / "elsewhere").adopt(tmp_path / "copy.pairloom")
    assert elsewhere.state == stored.state == Project.from_file(tmp_path / "copy.pairloom").state


def test_export_refuses_to_guess_a_project_or_to_replace_one(stored, run, home):
    twin = Library(home).create(stored.dataset, stored.schema, 2)
    for line, message in {
        f"{stored.name} --out x": "2 projects are named",
        "nothing --out x": twin.id,
        f"{stored.id} --out {home}/projects/{twin.id}.pairloom": "is also an input",
    }.items():
        status, _, err = run(f"export --format csv {line}")
        assert status == 1 and message in err


def test_export_labels_a_new_file(stored, run, data):
    data.with_name("new.csv").write_text("x;y\n-9,5;0,5\n")
    assert run(f"export {stored.id} --format rows --new new.csv --out new.xlsx")[0] == 0
    assert pd.read_excel("new.xlsx", engine="openpyxl").iloc[0, :2].tolist() == [-9.5, 0.5]
    assert pd.read_excel("new.xlsx", engine="openpyxl").cluster_name[0] == "First"
