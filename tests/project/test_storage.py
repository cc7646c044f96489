import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.data import Dataset, Role, Schema
from pairloom.errors import InputError
from pairloom.project import Commands, Library, Link, Name
from samples import SCHEMA, blobs_table


def test_a_saved_copy_opens_whole_elsewhere(project, tmp_path):
    project.commit("Ann", "pair", [Link("r0", "r50", True, note="µ")])
    Commands(project, "Ann").name(0, "Main")
    project.put_result("encoder", {"alc": 0.5})
    project.save_copy(tmp_path / "copy.pairloom")
    copy = Library(tmp_path / "elsewhere").adopt(tmp_path / "copy.pairloom")
    ours, theirs = project.snapshot(), copy.snapshot()
    assert (theirs.labels == ours.labels).all()
    assert (theirs.pairs, theirs.names) == (ours.pairs, ours.names)
    assert copy.get_result("encoder") == {"alc": 0.5}
    pd.testing.assert_frame_equal(copy.dataset.table, project.dataset.table)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 99", "newer version"),
        ("CREATE VIEW extra AS SELECT 1", "not a Pairloom project"),
        ("DELETE FROM data", "damaged"),
        ('UPDATE edits SET changes = \'[{"op": "other"}]\'', "damaged"),
        ('UPDATE edits SET changes = \'[{"op": "skip", "a": [], "b": 1}]\'', "damaged"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: b"id,x\n" * 500, "not a Pairloom project"),
    ],
)
def test_a_bad_project_file_is_refused_and_leaves_nothing(
    library, project, tmp_path, damage, cause
):
    project.commit("Ann", "pair", [Link("r0", "r1", True)])
    project.save_copy(path := tmp_path / "sent.pairloom")
    if callable(damage):
        path.write_bytes(damage(path.read_bytes()))
    else:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(damage)
    with pytest.raises(InputError, match=f"sent.pairloom.*{cause}"):
        library.adopt(path)
    assert {path.stem for path in (library.folder / "projects").iterdir()} == {project.id}


@pytest.mark.parametrize("name", ["../library/projects/x", "", "/etc/passwd", "missing"])
def test_only_the_librarys_projects_can_be_opened(library, name):
    with pytest.raises(InputError, match="no such project"):
        library.open(name)


def test_pairs_names_and_colours_follow_ids_into_a_resorted_longer_file(project):
    project.commit("Ann", "pair", [Link("r0", "r1", True), Link("r2", "r159", False)])
    Commands(project, "Ann").name(project.snapshot().labels[0], "E")
    before, table = project.snapshot(), blobs_table()
    added = blobs_table(seed=1)[::20].assign(id=lambda rows: "new-" + rows["id"])
    revised = pd.concat([table[:-1], added]).sample(frac=1, random_state=0, ignore_index=True)
    project.replace_data(Dataset("revised", revised), SCHEMA)

    now = project.snapshot()
    [pair] = now.pairs
    assert revised["id"][[pair.row_a, pair.row_b]].tolist() == ["r0", "r1"]
    assert now.name_of(now.labels[pair.row_a]) == "E"
    assert (now.labels[now.rows_of(table["id"][:-1])] == before.labels[:-1]).all()
    assert [pair.b for pair in now.unmatched] == ["r159"]
    project.replace_data(Dataset("restored", table), SCHEMA)
    assert len(project.snapshot().pairs) == 2


def test_choosing_an_id_column_later_keeps_pairs_on_their_rows(library):
    table = blobs_table().assign(id=[str(160 - row) for row in range(160)])
    project = library.create(Dataset("t", table), SCHEMA.with_role("id", Role.DISPLAY), 4)
    project.commit("Ann", "pair", [Link("1", "2", True)])
    project.commit("Ann", "pair", [Link("3", "4", True)])
    project.undo("Ann")
    project.replace_data(project.dataset, SCHEMA)
    project.redo("Ann")
    for opened in (project, Library(library.folder).open(project.id)):
        found = [(pair.a, pair.row_a) for pair in opened.snapshot().pairs]
        assert found == [("160", 0), ("158", 2)]


def test_rows_without_ids_are_found_again_after_a_correction(library):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 6)).round(3), columns=list("abcdef")).astype("str")
    schema = Schema(dict.fromkeys(table, Role.NUMBER))
    project = library.create(Dataset("t", table[:50]), schema, 3)
    one_cell, whole_column = table[5:].copy(), table[5:].assign(f="1.5")
    one_cell.loc[7, "b"] = "99"
    for revised in (one_cell, whole_column):
        project.replace_data(Dataset("t", revised[::-1].reset_index(drop=True)), schema)
        assert project.ids[:9:-1].tolist() == [str(row + 1) for row in range(5, 50)]
        assert project.ids[:10].str.startswith("new-").all()
        project = library.create(Dataset("t", table[:50]), schema, 3)


def test_unusable_replacement_data_changes_nothing(library, project):
    with pytest.raises(InputError, match="both have the id"):
        project.replace_data(Dataset("bad", blobs_table().assign(id="same")), SCHEMA)
    assert Library(library.folder).open(project.id).ids.tolist() == blobs_table()["id"].tolist()


def test_one_changed_cell_is_not_served_from_the_cache(library):
    vectors = np.repeat(np.eye(3, 200) * 9, 300, axis=0) + np.random.default_rng(0).random(
        (900, 200)
    )
    for value, joins in [(0, 0), (30, 899)]:
        vectors[5, 2] = value
        dataset = Dataset("v", pd.DataFrame(index=range(900)), vectors.copy())
        labels = library.create(dataset, Schema(), 3).snapshot().labels
        assert labels[5] == labels[joins]


def test_a_second_process_sees_edits_and_new_data(library, project):
    other = Library(library.folder).open(project.id)
    other.snapshot()
    project.commit("Ann", "pair", [Link("r0", "r50", True)])
    project.replace_data(Dataset("shorter", blobs_table()[:120]), SCHEMA)
    assert other.snapshot().pairs == project.snapshot().pairs
    assert adjusted_rand_score(other.snapshot().labels, project.snapshot().labels) == 1


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("released").iterdir()))
def test_a_file_of_each_released_format_opens_whole(library, path):
    project = library.adopt(path)
    now = project.snapshot()
    assert project.dataset.table["x"].tolist() == blobs_table(3, 8)["x"].tolist()
    assert (project.dataset.vectors.shape, list(project.dataset.images)) == ((24, 2), ["dot.png"])
    assert [(p.a, p.b, p.same, p.confirmed, p.author, p.note) for p in now.pairs] == [
        ("r0", "r1", True, True, "first", "µ"),
        ("r0", "r8", False, False, "second", ""),
    ]
    assert [now.name_of(now.labels[row]) for row in (0, 23)] == ["East", "Set aside"]
    assert (now.state.n_clusters, now.state.skipped) == (3, (("r5", "r6"),))
    assert project.get_result("note") == {"kept": True}
    assert project.redo("second").changes == (Link("r9", "r10", True),)


def test_a_format_2_file_opens_with_the_clusters_that_it_stored(library):
    project = library.adopt(Path(__file__).with_name("released") / "format-2.pairloom")
    now = project.snapshot()
    assert now.labels.tolist() == [0] * 8 + [1] * 7 + [2] * 8 + [-1]
    assert (now.names, now.locked) == ({0: "East", 1: "North"}, [2])
    assert [project.undo("third").kind for _ in range(4)] == ["data", "label", "lock", "move"]
    assert project.snapshot().labels.tolist() == [0] * 8 + [1] * 8 + [2] * 7 + [-1]


def test_names_from_format_1_get_the_rows_that_they_were_given_to(project):
    """Two of these names share a blob, and one has a row in another."""
    given = {"A": ["r0", "r1", "r2"], "B": ["r10", "r11"], "C": ["r40", "r41", "r90"]}
    for name, ids in given.items():
        project.commit("Ann", "name", [Name(name, ids)])
    now = project.snapshot()
    assert all(now.name_at(row) == name for name in given for row in now.rows_of(given[name]))
    assert now.name_at(60) == "C"
    project.commit("Bo", "pair", [Link("r150", "r151", True)])
    project.undo("Ann")
    assert sorted(project.snapshot().names.values()) == ["A", "B"]
