"""A project's file is restored, deleted or locked while it is open."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from pairloom.cli import main, serve
from pairloom.data import Dataset
from pairloom.errors import InputError
from pairloom.project import Library, Link, StorageError
from samples import SCHEMA, blobs_project, blobs_table, set_writable


@pytest.fixture
def path(library, project):
    project.commit("Ann", "pair", [Link("r0", "r1", True)])
    return library.folder / "projects" / f"{project.id}.pairloom"


def ends(project):
    return [pair.b for pair in project.snapshot().pairs]


@pytest.mark.parametrize("put", [shutil.copyfile, shutil.copy2, shutil.move])
@pytest.mark.parametrize("since", ["pair", "data", "both moved on"])
def test_a_backup_put_over_an_open_project_is_used(library, project, path, tmp_path, put, since):
    (tmp_path / "projects").mkdir()
    backup, expected = shutil.copy(path, tmp_path / "projects"), ["r1"]
    if since == "both moved on":
        with closing(Library(tmp_path)) as elsewhere:
            elsewhere.open(project.id).commit("Bo", "pair", [Link("r0", "r7", True)])
        expected.append("r7")
    if since == "data":
        project.replace_data(Dataset("short", blobs_table()[:50]), SCHEMA)
    project.commit("Ann", "pair", [Link("r0", "r2", True)])
    project.snapshot()
    put(backup, path)
    assert (ends(library.open(project.id)), len(project.ids)) == (expected, 160)
    project.commit("Ann", "pair", [Link("r0", "r3", True)])
    assert ends(project) == ends(Library(library.folder).open(project.id)) == [*expected, "r3"]


def test_another_project_put_in_its_place_is_used(library, tmp_path):
    first, second = blobs_project(library), blobs_project(library, size=10)
    first.snapshot()
    second.save_copy(tmp_path / "copy")
    shutil.copy(tmp_path / "copy", library.folder / "projects" / f"{first.id}.pairloom")
    assert len(first.snapshot().labels) == 40


@pytest.mark.parametrize("remains", [None, b"", b"SQLite format 3\0 half copied"])
def test_no_edit_goes_into_a_file_that_is_gone(project, path, remains):
    whole = path.read_bytes()
    path.unlink() if remains is None else path.write_bytes(remains)
    with pytest.raises(StorageError, match=r"deleted|not a Pairloom project"):
        project.commit("Ann", "pair", [Link("r0", "r2", True)])
    path.write_bytes(whole)
    project.commit("Ann", "pair", [Link("r0", "r3", True)])
    assert ends(project) == ["r1", "r3"]


def test_a_read_only_project_opens_and_takes_edits_once_it_is_writable(library, project, path):
    library.close()
    set_writable(path, False)
    project = library.open(project.id)
    assert ends(project) == ["r1"]
    with pytest.raises(StorageError, match="is read-only"):
        project.undo("Ann")
    set_writable(path, True)
    project.undo("Ann")
    assert ends(project) == []


def test_too_many_clusters_are_refused_before_a_project_is_made(home, capsys, monkeypatch):
    monkeypatch.setattr(serve, "_serve", lambda *_: None)
    blobs_table(size=160).to_csv(home / "t.csv", index=False)
    assert main(["open", str(home / "t.csv"), "--clusters", "600"])
    assert "from 1 to 500; got 600" in capsys.readouterr().err
    with pytest.raises(InputError, match="from 1 to 500"):
        blobs_project(Library(home), 501)
    assert not Library(home).recent()


def test_a_project_stored_with_too_many_clusters_opens(library):
    project = blobs_project(library, size=130)
    library.close()
    path = library.folder / "projects" / f"{project.id}.pairloom"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE meta SET value = '600' WHERE key = 'n_clusters'")
    now = library.open(project.id).snapshot()
    assert (now.state.n_clusters, len(now.labels)) == (500, 520)


def test_a_draft_left_by_a_killed_upload_is_removed_but_not_one_being_written(library, path):
    left, busy = (shutil.copy(path, path.with_name(name)) for name in ("a.part", "b.part"))
    with closing(sqlite3.connect(busy)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        Library(library.folder)
    assert (left.exists(), busy.exists()) == (False, True)
