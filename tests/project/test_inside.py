"""Work done inside a cluster, and its return to the whole project."""

import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema
from pairloom.errors import InputError
from pairloom.project import Commands, Library
from pairloom.project.inside import bring_back, look_inside, waiting


@pytest.fixture
def library(home):
    yield (opened := Library(home))
    opened.close()


@pytest.fixture
def whole(library):
    """Two species of 40 rows, the first of them named; the sexes alternate."""
    rng, row = np.random.default_rng(0), np.arange(80)
    sizes = np.column_stack([row // 40 * 100.0] * 3) + row[:, None] % 2 * 8
    table = pd.DataFrame(sizes + rng.normal(size=(80, 3)), columns=[*"xyz"])
    project = library.create(Dataset("birds", table), Schema(dict.fromkeys("xyz", Role.NUMBER)), 2)
    Commands(project, "ann").label([0, 1], "Adelie")
    project.snapshot()
    return project


def sexed(library, whole, row=0):
    inner = look_inside(library, whole, [int(whole.snapshot().labels[row])])
    do = Commands(inner, "ann")
    do.set_count(2)
    do.label([2], "female")
    do.label([3], "male")
    return inner, do


def back(library, whole):
    for work in waiting(library, whole):
        bring_back(library, whole, work.project_id, "ann")
    return whole.snapshot()


def names(now, rows):
    return [now.name_at(row) for row in rows]


def test_all_that_is_done_inside_returns_as_one_undo_step(library, whole):
    before = whole.snapshot()
    inner, do = sexed(library, whole)
    do.answer("5", "7", True)
    do.annotate("5", "7", True, "same nest")
    do.answer("9", "10", None)
    do.set_aside([39])
    do.describe(male := inner.snapshot().labels[3], "The larger")
    do.lock(male)
    assert [work.authors for work in waiting(library, whole)] == [["ann"]]

    now = back(library, whole)
    assert names(now, range(39)) == (["Adelie: female", "Adelie: male"] * 20)[:39]
    assert now.themes == dict.fromkeys(now.labels[:2], "Adelie")
    assert (now.descriptions, now.locked) == ({now.labels[3]: "The larger"}, [now.labels[3]])
    assert np.flatnonzero(now.labelled).tolist() == [2, 3]
    assert [(pair.a, pair.b, pair.note) for pair in now.pairs] == [("5", "7", "same nest")]
    assert (now.state.skipped, now.aside[39], now.n_clusters) == ((("9", "10"),), True, 3)
    assert (now.labels[40:] == before.labels[40:]).all()
    assert not waiting(library, whole)

    Commands(whole, "ann").undo()
    undone = whole.snapshot()
    assert (undone.labels == before.labels).all()
    assert (undone.names, undone.themes, undone.pairs) == (before.names, {}, [])
    assert look_inside(library, whole, [int(before.labels[0])]).id == inner.id
    assert names(back(library, whole), [0, 1]) == ["Adelie: female", "Adelie: male"]


def test_parts_stay_unless_labels_alone_made_them(library, whole):
    inner = look_inside(library, whole, [int(whole.snapshot().labels[40])])
    Commands(inner, "ann").set_count(3)
    sexed(library, whole)
    now = back(library, whole)
    assert (len(now.kept), now.at_home[40:].all(), now.at_home[:40].any()) == (5, True, False)


def test_only_looking_changes_nothing(library, whole):
    revision = whole.revision
    inner = look_inside(library, whole, [int(whole.snapshot().labels[0])])
    Commands(inner, "ann").label([0], "slip")
    Commands(inner, "ann").undo()
    assert back(library, whole).revision == revision
    sexed(library, whole)
    assert len(back(library, whole).sizes) == 3


def test_later_work_inside_returns_too_and_spares_later_work_outside(library, whole):
    _, do = sexed(library, whole)
    do.link("11", "13", True)
    now = back(library, whole)
    Commands(whole, "bob").name(now.labels[1], "Cocks")
    Commands(whole, "bob").move([4], now.labels[40])
    do.label([6], "male")
    do.remove([("11", "13", True)])
    now = back(library, whole)
    assert names(now, [2, 3, 6]) == ["Adelie: female", "Cocks", "Cocks"]
    assert (now.labels[4], now.pairs, len(now.sizes)) == (now.labels[40], [], 3)


def test_a_guess_inside_gives_way_to_a_colleague_but_a_click_does_not(library, whole):
    sexed(library, whole)
    other = whole.snapshot().labels[40]
    Commands(whole, "bob").move([2, 4], other)
    whole.replace_data(whole.dataset.take(np.arange(80)[::-1]), whole.schema, "bob")
    now = back(library, whole)
    assert (now.name_at(79 - 2), now.labels[79 - 4]) == ("Adelie: female", other)


def test_a_theme_opens_as_it_stands_and_deeper_work_comes_all_the_way_back(library, whole):
    sexed(library, whole)
    theme = look_inside(library, whole, list(back(library, whole).themes))
    assert names(theme.snapshot(), range(40)) == names(whole.snapshot(), range(40))
    assert not waiting(library, whole)
    males = look_inside(library, theme, [int(theme.snapshot().labels[1])])
    Commands(males, "ann").label([0], "young")
    Commands(males, "ann").label([1], "old")
    now = back(library, whole)
    assert names(now, [0, 1, 3]) == ["Adelie: female", "Adelie: male: young", "Adelie: male: old"]
    assert [now.themes[now.labels[row]] for row in (0, 1)] == ["Adelie", "Adelie: male"]


def test_a_project_inside_is_not_listed_takes_no_rows_and_goes_with_its_parent(library, whole):
    inner, do = sexed(library, whole)
    with pytest.raises(InputError, match="You are inside Adelie"):
        do.append(whole.dataset)
    copy = library.adopt(inner.path)
    assert {listing.id for listing in library.recent()} == {whole.id, copy.id}
    library.delete(whole.id)
    assert [path.stem for path in library.folder.glob("projects/*")] == [copy.id]
