"""Each command on four far-apart blobs, where the right result is known."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.cluster import LocalClustering
from pairloom.data import Dataset, Role
from pairloom.errors import InputError
from pairloom.project import ASIDE, Commands, Library
from pairloom.project.implied import asserted_pairs
from samples import SCHEMA, blobs_project, blobs_table

BLOB = np.arange(160) // 40


@pytest.fixture
def ann(project):
    return Commands(project, "Ann")


@pytest.fixture
def bo(project):
    return Commands(project, "Bo")


@pytest.fixture
def at(project):
    """The cluster of each blob at the start."""
    return project.snapshot().labels[::40].tolist()


def labels(project):
    return project.snapshot().labels.tolist()


def test_merge_joins_two_clusters_and_their_names_then_split_parts_them(project, ann, at):
    ann.name(at[0], "East")
    ann.name(at[2], "West")
    ann.link("r1", "r91", False)
    ann.merge(at[0], at[2])
    now = project.snapshot()
    assert labels(project) == np.repeat([at[0], at[1], at[0], at[3]], 40).tolist()
    assert (now.names, now.n_clusters, asserted_pairs(now)) == ({at[0]: "East + West"}, 3, [])
    ann.split(at[0])
    assert adjusted_rand_score(BLOB, labels(project)) == 1
    assert (project.snapshot().n_clusters, asserted_pairs(project.snapshot())) == (4, [])


@pytest.mark.parametrize("n_clusters", [4, "auto"])
def test_a_split_and_a_merge_show_in_later_answers(library, n_clusters):
    project = blobs_project(library, n_clusters)
    ann, at = Commands(project, "Ann"), project.snapshot().labels[::40].tolist()
    ann.merge(at[0], at[2])
    ann.split(at[1])
    halves = project.snapshot().labels[BLOB == 1]
    ann.link("r120", "r121", True)
    now = project.snapshot()
    assert now.n_clusters == n_clusters
    assert now.labels[BLOB != 1].tolist() == np.repeat([at[0], at[0], at[3]], 40).tolist()
    assert (now.labels[BLOB == 1] == halves).mean() > 0.75


def test_a_group_takes_just_its_rows_and_a_second_one_does_nothing(project, ann, at):
    assert ann.group(np.arange(2, 70))
    assert labels(project) == [at[0]] * 70 + [at[1]] * 10 + [at[2]] * 40 + [at[3]] * 40
    assert len(project.snapshot().pairs) == 67
    assert not ann.group(np.arange(2, 70))
    ann.undo()
    assert (project.snapshot().pairs, ann.undo()) == ([], None)


def test_a_large_group_holds_without_a_pair_for_each_row_in_the_log(library):
    project = blobs_project(library, size=1200)
    west = np.flatnonzero(project.dataset.table["x"].astype(float) < 0.5)
    project.prepare()
    Commands(project, "Ann").group(west)
    Commands(project, "Ann").recluster()
    now = project.snapshot()
    assert (len(set(now.labels[west])), now.pairs) == (1, [])
    assert len(asserted_pairs(now)) == len(west) - 1


def test_keeping_apart_within_a_cluster_adds_one(project, ann, at):
    ann.keep_apart(np.arange(9), np.arange(9, 14))
    assert labels(project) == [at[0]] * 9 + [4] * 5 + np.repeat(at, 40)[14:].tolist()
    assert project.snapshot().n_clusters == 5


def test_moving_a_linked_row_leaves_its_group_behind_and_whole(project, ann, at):
    for b, same in [("r1", True), ("r2", True), ("r50", False)]:
        ann.link("r0", b, same)
    project.prepare()
    ann.move([0], at[1])
    assert labels(project) == [at[1], *np.repeat(at, 40)[1:]]
    assert [pair[:3] for pair in project.snapshot().pairs] == [("r1", "r2", True)]


def test_a_colleagues_pair_is_overruled_but_not_dropped(project, ann, bo, at):
    bo.link("r0", "r1", True)
    project.prepare()
    ann.move([0], at[1])
    ann.recluster()
    [conflict] = project.snapshot().conflicts
    assert (conflict.pair.author, labels(project)[0]) == ("Bo", at[1])
    ann.undo()
    ann.undo()
    assert [pair.author for pair in project.snapshot().pairs] == ["Bo"]


def test_rows_come_back_to_the_cluster_and_name_that_they_left(project, ann, at):
    ann.name(at[0], "East")
    ann.set_aside(np.arange(40))
    ann.link("r50", "r51", True)
    assert labels(project) == np.repeat([ASIDE, *at[1:]], 40).tolist()
    ann.put_back(np.arange(40))
    assert (labels(project), project.snapshot().names) == (
        np.repeat(at, 40).tolist(),
        {at[0]: "East"},
    )


def test_a_row_linked_while_set_aside_comes_back_to_its_partner(project, ann, at):
    ann.set_aside([0])
    ann.lock(at[0])
    ann.link("r0", "r50", True)
    project.prepare()
    ann.put_back([0])
    assert labels(project) == [at[1], *np.repeat(at, 40)[1:]]


def test_a_locked_cluster_is_offered_rows_and_takes_only_those_acted_on(project, ann, at):
    ann.lock(at[0])
    more = blobs_table(seed=1)[:6].assign(id=lambda t: "new " + t["id"])
    ann.append(Dataset("more", more))
    now = project.snapshot()
    assert (now.sizes[at[0]], len(now.sizes)) == (40, 4)
    assert sorted(now.additions(at[0])) == np.flatnonzero(now.new).tolist() == [*range(160, 166)]
    assert not now.in_locked[list(now.question)].any()
    ann.link("r0", "new r0", True)
    ann.move([161], at[0])
    assert project.snapshot().members(at[0]).tolist() == [*range(40), 160, 161]


def test_new_rows_far_from_every_cluster_are_flagged(project, ann, at):
    more = blobs_table()[:3].assign(id=["near", "far", "farther"], x=["10", "60", "-90"], y="0")
    assert project.snapshot().place(Dataset("more", more)).novel.tolist() == [False, True, True]
    ann.append(Dataset("more", more))
    now = project.snapshot()
    assert (now.ids[now.novel].tolist(), now.labels[160]) == (["far", "farther"], at[0])


def test_names_labels_and_locks_hold_through_other_features_and_another_count(project, ann, at):
    ann.name(at[1], "North")
    ann.lock(at[3])
    ann.label([0, 1], "East")
    ann.replace(project.dataset, SCHEMA.with_role("y", Role.DISPLAY))  # now North is like South
    for count in (4, 7):
        ann.set_count(count)
        now = project.snapshot()
        assert now.members(at[3]).tolist() == list(range(120, 160))
        assert (now.name_at(0), now.name_at(1), len(now.sizes)) == ("East", "East", count)
        assert (now.labels[40:80] == at[1]).sum() > 20


def test_a_named_cluster_neither_drifts_nor_fuses_whatever_the_engine_says(
    project, ann, at, monkeypatch
):
    working = LocalClustering.update

    def update(self, **given):
        working(self, **given)
        self.labels_ = np.roll(self.labels_, 40)
        return self

    for cluster in at[:2]:
        ann.name(cluster, f"blob {cluster}")
    project.prepare()
    monkeypatch.setattr(LocalClustering, "update", update)
    ann.link("r130", "r131", True)
    now = project.snapshot()
    for blob, cluster in enumerate(at[:2]):
        assert (now.labels[blob == BLOB] == cluster).mean() > 0.5
        assert (BLOB[now.labels == cluster] == blob).mean() > 0.5


def test_another_engine_reopens_the_very_same_clusters(library, project, ann, at, monkeypatch):
    ann.link("r0", "r50", True)
    ann.set_count(6)
    seen, working = labels(project), LocalClustering.update

    def update(self, *args, **given):
        working(self, *args, **given)
        self.labels_ = self.labels_[::-1]
        return self

    monkeypatch.setattr(LocalClustering, "update", update)
    reopened = Library(library.folder).open(project.id)
    assert labels(reopened) == seen
    Commands(reopened, "Ann").recluster()
    assert labels(reopened) != seen
    reopened.undo("Ann")
    assert labels(reopened) == seen


def test_undoing_a_merge_keeps_a_colleagues_later_split(project, ann, bo, at):
    ann.merge(at[0], at[1])
    bo.split(at[2])
    split = labels(project)[80:]
    ann.undo()
    assert labels(project) == np.repeat(at[:2], 40).tolist() + split
    assert project.snapshot().n_clusters == 5
    bo.link("r120", "r121", True)
    assert len(project.snapshot().sizes) == 5
    ann.redo()
    assert set(labels(project)[:80]) == {at[0]}
    assert project.snapshot().n_clusters == 4


def test_an_undo_that_would_spoil_a_colleagues_lock_is_refused(project, ann, bo, at):
    ann.merge(at[0], at[1])
    bo.lock(at[0])
    with pytest.raises(InputError, match="signed off since"):
        ann.undo()
    bo.unlock(at[0])
    ann.undo()
    assert labels(project) == np.repeat(at, 40).tolist()


@pytest.mark.parametrize(
    "touch",
    [
        lambda bo: bo.confirm("r0", "r1", True),
        lambda bo: bo.annotate("r1", "r0", True, "twins"),
        lambda bo: bo.answer("r0", "r1", True),
    ],
)
def test_confirming_or_noting_a_pair_leaves_it_its_authors_to_undo(project, ann, bo, touch):
    ann.answer("r0", "r1", True)
    assert touch(bo)
    assert [pair.author for pair in project.snapshot().pairs] == ["Ann"]
    ann.undo()
    assert project.snapshot().pairs == []


def test_pairs_are_implied_by_labels_moves_and_locks_only(project, ann, at):
    ann.label([0, 1], "East")
    ann.label([40], "North")
    project.prepare()
    ann.move([2], at[2])
    ann.lock(at[3])
    pairs = asserted_pairs(project.snapshot())
    found = [(pair.source, pair.same) for pair in pairs]
    assert {kind: found.count(kind) for kind in found} == {
        ("label", True): 1,
        ("label", False): 1,
        ("move", True): 1,
        ("sign-off", True): 39,
        ("sign-off", False): 2,
    }
    ann.merge(at[0], at[1])
    assert set(asserted_pairs(project.snapshot())) < set(pairs)


def test_the_log_grows_with_the_rows_that_changed(library):
    project = blobs_project(library, size=2500)
    ann, cluster = Commands(project, "Ann"), int(project.snapshot().labels[-1])

    def size():
        project.prepare()
        with closing(sqlite3.connect(project.path)) as db:
            query = "SELECT total(length(changes)) FROM {}"
            return sum(db.execute(query.format(t)).fetchone()[0] for t in ("edits", "results"))

    ann.move([0], cluster)
    for step in (lambda: ann.move([1], cluster), lambda: ann.link("r5", "r6", True), ann.undo):
        before, labels = size(), project.snapshot().labels
        step()
        assert size() - before < 400 + 1.5 * (project.snapshot().labels != labels).sum()


def test_impossible_commands_say_why_and_change_nothing(project, ann, at):
    ann.group(np.arange(40))
    ann.name(at[0], "East")
    ann.lock(at[1])
    ann.lock(at[2])
    revision = project.revision
    for cause, command in [
        ("joined by must-links", lambda: ann.split(at[0])),
        ("share some rows", lambda: ann.keep_apart(np.arange(5), np.arange(3))),
        ("every row", lambda: ann.set_aside(np.arange(160))),
        ("at least two", lambda: ann.group([3])),
        ("has that name", lambda: ann.name(at[3], " East ")),
        ("no cluster 18", lambda: ann.merge(0, 17)),
        ("is signed off", lambda: ann.merge(at[0], at[1])),
        ("is signed off", lambda: ann.split(at[1])),
        ("goes against", lambda: ann.link("r40", "r80", True)),
        ("goes against", lambda: ann.link("r40", "r41", False)),
        ("goes against", lambda: ann.link("r0", "r41", True)),
        ("cannot be only 2", lambda: ann.set_count(2)),
        ("already has 2 ids of again", lambda: ann.append(Dataset("again", blobs_table()[:2]))),
        (
            "again: rows 1 and 2 both",
            lambda: ann.append(Dataset("again", blobs_table()[:2].assign(id="a"))),
        ),
        ("lacks 'y'", lambda: ann.append(Dataset("less", blobs_table()[["id", "x"]]))),
    ]:
        with pytest.raises(InputError, match=cause):
            command()
    assert project.revision == revision
