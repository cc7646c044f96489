import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.data import load_example
from pairloom.errors import InputError
from pairloom.project import ASIDE, Link, Project, gestures
from samples import blobs_project

BLOB = np.arange(160) // 40


def do(project, changes):
    project.commit("Ann", "gesture", changes)
    assert not project.snapshot().conflicts
    return project.snapshot()


def test_merge_joins_two_clusters_and_their_names_then_split_parts_them(project):
    first, second = project.snapshot().labels[[0, 90]].tolist()
    do(project, gestures.name(project.snapshot(), first, "East"))
    do(project, gestures.name(project.snapshot(), second, "West"))
    now = do(project, [Link("r1", "r91", False)])
    now = do(project, gestures.merge(now, "Ann", first, second))
    assert adjusted_rand_score(np.where(BLOB == 2, 0, BLOB), now.labels) == 1
    assert list(now.names.values()) == ["East + West"]
    now = do(project, gestures.split(now, "Ann", now.labels[0]))
    assert adjusted_rand_score(BLOB, now.labels) == 1
    assert [now.name_of(now.labels[row]) for row in (0, 90)] == ["East", "West"]


@pytest.fixture(scope="module")
def digits():
    return Project.in_memory(*load_example("digits"), 10).snapshot()


@pytest.mark.parametrize("cluster", [0, 4, 8])
def test_merge_and_split_leave_the_other_digits_alone(digits, cluster):
    merged = digits.after(gestures.merge(digits, "Ann", cluster, 9))
    assert len(merged.sizes) == 9
    wanted = np.where(digits.labels == 9, cluster, digits.labels)
    assert adjusted_rand_score(wanted, merged.labels) > 0.93

    split = digits.after(gestures.split(digits, "Ann", cluster))
    [new] = set(split.clusters) - set(digits.clusters)
    assert (digits.labels[split.labels == new] == cluster).mean() > 0.8
    assert (split.labels != digits.labels)[digits.labels != cluster].mean() < 0.04


def test_a_group_over_two_clusters_makes_them_one(project):
    now = do(project, gestures.group(project.snapshot(), np.arange(2, 78)))
    assert adjusted_rand_score(np.maximum(BLOB, 1), now.labels) == 1
    assert len(now.pairs) == 75
    project.undo("Ann")
    assert project.snapshot().pairs == []


def test_keeping_apart_within_a_cluster_adds_one(library):
    project = blobs_project(library, n_clusters=3)
    before = project.snapshot()
    first, second = np.unique(BLOB[before.labels == before.clusters[0]]) * 40
    now = do(project, gestures.keep_apart(before, np.arange(9) + first, np.arange(9) + second))
    assert adjusted_rand_score(BLOB, now.labels) == 1


def test_moving_a_linked_row_leaves_its_group_behind_and_whole(project):
    now = do(project, [Link("r0", "r1", True), Link("r0", "r2", True), Link("r0", "r50", False)])
    now = do(project, gestures.move(now, "Ann", 0, now.labels[50]))
    assert now.labels[0] == now.labels[50] != now.labels[1]
    assert now.pair_set.implied([(1, 2)]) == 1


def test_setting_a_whole_cluster_aside_does_not_split_another(project):
    now = do(project, gestures.set_aside(project.snapshot(), np.arange(40)))
    assert (now.labels[:40] == ASIDE).all()
    assert adjusted_rand_score(BLOB, now.labels) == 1
    now = do(project, gestures.set_aside(now, np.arange(40), aside=False))
    assert now.labels.min() == 0
    assert adjusted_rand_score(BLOB, now.labels) == 1


def test_setting_most_of_a_cluster_aside_leaves_the_others_whole(library):
    project = blobs_project(library, n_clusters=3, n_blobs=3, size=100)
    now = do(project, gestures.set_aside(project.snapshot(), np.arange(93)))
    assert [len(set(now.labels[start : start + 100])) for start in (100, 200)] == [1, 1]


def test_a_large_selection_is_grouped_whole_with_fewer_pairs_than_rows(library):
    project = blobs_project(library, size=1200)
    west = np.flatnonzero(project.dataset.table["x"].astype(float) < 0.5)
    now = do(project, gestures.group(project.snapshot(), west))
    assert len(set(now.labels[west])) == 1
    assert len(now.pairs) < len(west) / 2


def test_two_people_setting_everything_aside_does_not_lock_the_project(project):
    start = project.snapshot()
    for rows in (np.arange(80), np.arange(80, 160)):
        project.commit("Ann", "aside", gestures.set_aside(start, rows))
    assert project.snapshot().labels.min() == 0


def test_impossible_gestures_say_why(project):
    now = do(project, gestures.group(project.snapshot(), np.arange(40)))
    now = do(project, gestures.name(now, now.labels[0], "East"))
    for cause, gesture in {
        "joined by must-links": lambda: gestures.split(now, "Ann", now.labels[0]),
        "share some rows": lambda: gestures.keep_apart(now, np.arange(5), np.arange(3)),
        "every row": lambda: gestures.set_aside(now, np.arange(160)),
        "at least two": lambda: gestures.group(now, np.array([3])),
        "has that name": lambda: gestures.name(now, now.labels[50], " East "),
        "has changed": lambda: gestures.merge(now, "Ann", 0, 17),
    }.items():
        with pytest.raises(InputError, match=cause):
            gesture()
