"""Nobody's click waits for someone else's download of the project."""

import sqlite3
from contextlib import closing

import pairloom
from pairloom.project import Project, store
from samples import blobs_table


def test_an_edit_is_saved_in_the_middle_of_a_copy_which_stays_whole(tmp_path, monkeypatch):
    connect, chunks = sqlite3.connect, []

    def edit_midway(statement):
        if statement.startswith("INSERT INTO main.data"):
            chunks.append(statement)
            if len(chunks) == 3:
                project.link("r2", "r3", same=True)

    def watched(*args, **options):
        (db := connect(*args, **options)).set_trace_callback(edit_midway)
        return db

    monkeypatch.setattr(store, "CHUNK_BYTES", 500)
    with pairloom.open(blobs_table(), clusters=4) as project:
        project.link("r0", "r1", same=True)
        monkeypatch.setattr(sqlite3, "connect", watched)
        project.export("project", tmp_path / "copy.pairloom")
        assert len(project.pairs()) == 2 and len(chunks) > 3
    with closing(Project.from_file(tmp_path / "copy.pairloom")) as copy:
        assert (len(copy.clustering().pairs), copy.dataset.n_rows) == (1, 160)
