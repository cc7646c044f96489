"""A project through a full disk, a damaged cache and a file from a later version."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from pairloom.data import load_example
from pairloom.project import Library, Link, StorageError


@pytest.fixture
def saved(home):
    """A closed project with one pair, and its clusters."""
    with closing(Library(home)) as library:
        project = library.create(*load_example("wine"), 3)
        project.commit("ann", "pair", [Link("1", "170", True)])
        return project.id, project.snapshot().labels


@pytest.mark.parametrize("damage", ["empty", "truncated", "flipped", "not a folder"])
def test_a_damaged_cache_is_rebuilt(home, saved, damage):
    project_id, labels = saved
    (path,) = (home / "cache").iterdir()
    good = path.read_bytes()
    half = len(good) // 2
    flipped = good[:half] + bytes([good[half] ^ 1]) + good[half + 1 :]
    path.write_bytes({"truncated": good[:half], "flipped": flipped}.get(damage, b""))
    if damage == "not a folder":
        shutil.rmtree(path.parent)
        path.parent.touch()
    with closing(Library(home)) as library:
        np.testing.assert_array_equal(library.open(project_id).snapshot().labels, labels)
    assert damage == "not a folder" or path.stat().st_size == len(good)


def test_a_project_from_a_newer_version_is_named_and_left_alone(home, saved):
    (path,) = (home / "projects").iterdir()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA user_version = 99; CREATE TABLE later (x)")
    before, library = path.read_bytes(), Library(home)
    for attempt in (lambda: library.open(saved[0]), lambda: library.adopt(path)):
        with pytest.raises(StorageError, match="newer version of Pairloom"):
            attempt()
    assert "newer version" in library.recent()[0].problem
    assert path.read_bytes() == before and not list(path.parent.glob("*.part*"))


def test_a_project_taken_from_a_killed_servers_folder_has_its_last_edits(home, saved, tmp_path):
    (path,) = (home / "projects").iterdir()
    with closing(Library(home)) as library, closing(Library(tmp_path)) as elsewhere:
        library.open(saved[0]).commit("ann", "pair", [Link("2", "3", False)])
        left_behind = shutil.copytree(path.parent, tmp_path / "left behind") / path.name
        assert len(elsewhere.adopt(left_behind).state.pairs) == 2


@pytest.mark.parametrize("when", ["open", "closed"])
def test_a_full_disk_is_explained_and_damages_nothing(tmp_path, when):
    """Runs `fill_the_disk` on a 2 MB file system that only that process can see."""
    mounted = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=2m none "$0" && exec "$@"']
    if not shutil.which("unshare") or subprocess.run([*mounted, tmp_path, "true"]).returncode:
        pytest.skip("this system cannot make a private file system")
    run = [*mounted, tmp_path, sys.executable, __file__, tmp_path, when]
    done = subprocess.run(run, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def fill_the_disk(folder, when):
    library = Library(folder)
    project = library.create(*load_example("wine"), 3)
    project.commit("ann", "pair", [Link("1", "170", True)])
    project_id = project.id
    if when == "closed":
        library.close()
    with pytest.raises(OSError, match="No space"):
        (folder / "ballast").write_bytes(bytes(3 << 20))

    project = library.open(project_id)
    for attempt in (
        lambda: project.commit("ann", "pair", [Link("2", "3", False)]),
        lambda: project.undo("ann"),
        lambda: project.replace_data(*load_example("digits")),
        lambda: project.save_copy(folder / "copy"),
        lambda: library.create(*load_example("digits"), 10),
        lambda: library.adopt(folder / "projects" / f"{project.id}.pairloom"),
    ):
        with pytest.raises(StorageError, match=r"disk is full|No space"):
            attempt()
    for reader in (project, Library(folder).open(project.id)):
        snapshot = reader.snapshot()
        assert (len(snapshot.pairs), len(snapshot.labels)) == (1, 178)
        assert snapshot.labels[0] == snapshot.labels[169]

    (folder / "ballast").unlink()
    project.commit("ann", "pair", [Link("2", "3", False)])
    assert len(Library(folder).open(project.id).snapshot().pairs) == 2
    assert len(library.recent()) == 1 and not list(folder.glob("projects/*.part*"))


if __name__ == "__main__":
    from pathlib import Path

    fill_the_disk(Path(sys.argv[1]), sys.argv[2])
