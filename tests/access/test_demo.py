import os
import time

import pytest

from pairloom.data import load_example
from pairloom.errors import InputError
from pairloom.project import Library
from pairloom.ui.access import demo


@pytest.fixture
def sandboxes(home):
    return demo.Sandboxes(home / "demo", Library(home).cache)


def add_project(library):
    return library.create(*load_example("wine"), 3).id


def leave(library, seconds):
    os.utime(library.folder, (0, time.time() - seconds))


def test_a_visitor_sees_neither_stored_projects_nor_another_visitors(home, sandboxes):
    stored, theirs = add_project(Library(home)), add_project(sandboxes.library("a"))
    library = sandboxes.library("..")
    assert library.recent() == []
    for project_id in (stored, theirs, f"../../../projects/{stored}"):
        with pytest.raises(InputError, match="no such project"):
            library.open(project_id)


def test_work_outlives_a_restart_and_a_reset_clears_only_ones_own(home, sandboxes):
    kept, _ = (add_project(sandboxes.library(token)) for token in "ab")
    restarted = demo.Sandboxes(home / "demo", Library(home).cache)
    library = restarted.library("b")
    restarted.reset(library)
    assert not restarted.usable(library)
    assert restarted.library("b").recent() == []
    assert [listing.id for listing in restarted.library("a").recent()] == [kept]


def test_a_full_demo_turns_newcomers_away_until_someone_has_left(sandboxes, monkeypatch):
    monkeypatch.setattr(demo, "MAX_VISITORS", 2)
    first, second = sandboxes.library("a"), sandboxes.library("b")
    with pytest.raises(InputError, match="Every place is taken"):
        sandboxes.library("c")
    leave(second, demo.IDLE + 1)
    third = sandboxes.library("c")
    assert set(first.folder.parent.iterdir()) == {first.folder, third.folder}


def test_idle_libraries_are_closed_and_abandoned_ones_deleted(sandboxes):
    idle, abandoned = sandboxes.library("a"), sandboxes.library("b")
    project_id = add_project(idle)
    leave(idle, demo.IDLE + 1)
    leave(abandoned, demo.LIFETIME + 1)
    sandboxes.library("c")
    assert not abandoned.folder.exists()
    assert not sandboxes.usable(idle)
    assert sandboxes.library("a").open(project_id).id == project_id


def test_a_library_is_bounded_in_projects_and_bytes(sandboxes, monkeypatch):
    monkeypatch.setattr(demo, "MAX_PROJECTS", 1)
    monkeypatch.setattr(demo, "MAX_BYTES", 1000)
    library = sandboxes.library("a")
    assert sandboxes.usable(library)
    add_project(library)
    assert not sandboxes.usable(library)
    with pytest.raises(InputError, match="fit here"):
        add_project(library)
