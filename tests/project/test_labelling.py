import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import silhouette_score

import pairloom
from pairloom.errors import InputError
from pairloom.project import Commands
from pairloom.project.asking import NameQuestion, PairQuestion, next_question


@pytest.fixture
def wine():
    """Overlapping classes, with a name for every tenth row."""
    table, truth = load_wine(return_X_y=True, as_frame=True)
    names = truth.map("cultivar {}".format)
    table["note"] = names.where(table.index % 10 == 0)
    with pairloom.open(table, ignore=["note"], clusters=3) as opened:
        opened.rows()
        yield opened._project, Commands(opened._project, "Ann"), names.to_numpy()


def names_of(project):
    return np.array(project.snapshot().placement.names)


def test_a_partly_filled_column_becomes_labels_in_one_step(wine):
    project, do, truth = wine
    before = names_of(project)
    assert do.label_from("note")
    assert np.flatnonzero(project.snapshot().labelled).tolist() == list(range(0, 178, 10))
    assert np.mean(names_of(project) == truth) > 0.9
    do.undo()
    assert (names_of(project) == before).all()


def test_a_column_leaves_the_experts_own_labels_alone(wine):
    project, do, _ = wine
    do.label([0], "odd one")
    do.label_from("note")
    assert names_of(project)[0] == "odd one"


def test_strangers_leave_and_no_other_row_moves(wine):
    project, do, _ = wine
    before = project.snapshot()
    strangers = before.members(0)[np.argsort(before.confidence[before.members(0)])[:4]]
    do.rule_out(strangers, [0])
    after = project.snapshot()
    assert set(np.flatnonzero(before.labels != after.labels)) == set(strangers)
    assert (after.labels[strangers] == before.runner_up[strangers]).all()
    do.recluster()
    assert 0 not in project.snapshot().labels[strangers]


def test_a_row_that_is_none_of_the_names_gets_none_until_it_is_labelled(wine):
    project, do, truth = wine
    do.label_from("note")
    question = next_question(project.snapshot())
    assert len(question.choices) == 3
    do.none_of(question.row, question.choices)
    now = project.snapshot()
    assert now.labels[question.row] not in now.names
    assert next_question(now).row != question.row
    do.label([question.row], truth[question.row])
    assert names_of(project)[question.row] == truth[question.row]
    assert not project.snapshot().conflicts


def test_a_skipped_row_is_not_asked_again_and_pairs_still_are(wine):
    project, do, _ = wine
    question = next_question(project.snapshot(), "name")
    do.skip_row(question.row)
    assert not question.is_open(project.snapshot())
    assert next_question(project.snapshot(), "name").row != question.row
    assert next_question(project.snapshot(), "pair").is_open(project.snapshot())


@pytest.mark.parametrize("kind", ["pair", "name"])
def test_two_people_get_different_questions(wine, kind):
    now = wine[0].snapshot()
    first = next_question(now, kind)
    assert set(next_question(now, kind, taken=first.rows).rows) != set(first.rows)


def test_names_are_asked_for_among_many_clusters_or_once_there_are_labels(wine):
    project, do, _ = wine
    assert isinstance(next_question(project.snapshot()), PairQuestion)
    do.set_count(20)
    assert isinstance(next_question(project.snapshot()), NameQuestion)
    do.undo()
    do.label([0], "first")
    assert isinstance(next_question(project.snapshot()), NameQuestion)


def test_the_likeliest_name_comes_first(wine):
    project, do, _ = wine
    do.label_from("note")
    now = project.snapshot()
    rows = np.flatnonzero(~now.pinned)
    assert (now.likely_clusters(rows)[:, 0] == now.likeliest[rows]).all()


def test_signing_off_locks_the_very_rows_that_were_reviewed(wine):
    project, do, _ = wine
    rows = project.snapshot().members(1)
    with pytest.raises(InputError, match="name"):
        do.sign_off(1, " ")
    do.sign_off(1, "done")
    now = project.snapshot()
    assert now.locked == [1] and now.names == {1: "done"} and (now.members(1) == rows).all()
    do.undo()
    assert not project.snapshot().kept


def test_descriptions_and_themes_follow_splits_and_merges(wine):
    project, do, _ = wine
    do.describe(0, "Dry.")
    do.describe(1, "Sweet.")
    do.set_themes({1: "Red"})
    do.split(1)
    assert project.snapshot().themes == {1: "Red", 3: "Red"}
    do.merge(0, 1)
    now = project.snapshot()
    assert now.descriptions == {0: "Dry.\nSweet."} and now.themes == {0: "Red", 3: "Red"}


def test_two_clusters_cannot_take_one_name(wine):
    with pytest.raises(InputError, match="same name"):
        wine[1].name_many({0: "twin", 1: "twin "})


def test_a_grouping_across_the_plain_one_comes_apart_in_the_learned_metric():
    rng = np.random.default_rng(0)
    wanted, plain = rng.integers(2, size=(2, 400))
    points = rng.normal(size=(400, 6)) + np.outer(plain, [9, 9, 9, 0, 0, 0])
    points[:, 5] += 4 * wanted
    with pairloom.open(pd.DataFrame(points), clusters=2) as opened:
        for side in (0, 1):
            opened.label(list(opened.rows().index[:30][wanted[:30] == side]), f"side {side}")
        now = opened._project.snapshot()
        assert silhouette_score(now.embedding, wanted) < 0.25
        assert silhouette_score(now.learned_embedding(), wanted) > 0.5


def test_correcting_one_cluster_does_not_cast_doubt_on_all_the_others(wine):
    project, do, _ = wine
    before = project.snapshot()
    do.rule_out(before.members(0)[::4], [0])
    do.sign_off(0, "done")
    others = before.labels != 0
    assert project.snapshot().confidence[others].mean() > before.confidence[others].mean() - 0.15
