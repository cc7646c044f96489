"""The encoder with a project: the expert's labels, what was learned, and codes as features."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from pairloom import StochasticKMeansEncoder
from pairloom.data import Dataset, Role, Schema
from pairloom.encode.labels import Labels
from pairloom.encode.study import Plan, run_study
from pairloom.encode.summary import Summary
from pairloom.encode.verdict import LEARNED, PCA, PLAIN, RAW
from pairloom.insight.own_labels import Own, own_labels, with_learned
from pairloom.project import Commands, Project
from pairloom.project.teaching import Teaching
from pairloom.ui.encoder import staleness, work

PARAMETERS = {"n_clusters": 4, "n_runs": 8, "n_components": None}
STORED_BY_0_1_0 = {
    "outcome": "unscored",
    "verdict": "The encoding is ready.",
    "label_column": None,
    "sizes": [],
    "ceiling": None,
    "scores": [],
    "notes": [],
    "recipe": "general",
    "parameters": PARAMETERS,
    "respects_pairs": False,
    "stability": 0.8,
    "method": "Each row was encoded.",
    "data_key": "key",
    "stamp": "stamp",
}


def dataset(X, start=0):
    table = pd.DataFrame(X).add_prefix("x").assign(id=[f"r{start + n}" for n in range(len(X))])
    return Dataset("points", table.astype(str))


def create(X, n_clusters):
    roles = {f"x{column}": Role.NUMBER for column in range(X.shape[1])} | {"id": Role.ID}
    project = Project.in_memory(dataset(X), Schema(roles), n_clusters)
    return project, Commands(project, "ann")


def scores(project, labels):
    plan = with_learned(Plan("general", PARAMETERS, labels), project.snapshot())
    summary = run_study(project.features.matrix, plan, lambda *_: None).summary
    return summary, {score["name"]: score["alc"] for score in summary.scores}


@pytest.fixture
def blobs():
    X, y = make_blobs([50] * 3, centers=[[0, 0], [9, 0], [0, 9]], shuffle=False, random_state=0)
    return *create(X, 3), X, y


def test_only_rows_that_a_person_vouched_for_are_labels(blobs):
    project, do, *_ = blobs
    do.label([0, 1], "left")
    do.lock(project.snapshot().labels[50])
    assert own_labels(project.snapshot(), Own.PLACED).rows.tolist() == [0, 1]
    assert own_labels(project.snapshot(), Own.ALL).rows.tolist() == [0, 1, *range(50, 100)]
    do.name(project.snapshot().labels[100], "top")
    labels = own_labels(project.snapshot(), Own.ALL)
    assert pd.Series(np.take(labels.names, labels.classes)).value_counts()["top"] == 50
    assert "as whole clusters" in " ".join(scores(project, labels)[0].notes)


def test_what_was_learned_gets_no_credit_for_labels_it_was_told():
    rng = np.random.default_rng(0)
    project, do = create(rng.normal(size=(160, 40)), 2)
    y = rng.integers(2, size=160)
    for kind in (0, 1):
        do.label(np.flatnonzero(y == kind), "ab"[kind])
    labels = own_labels(project.snapshot(), Own.PLACED)
    summary, alc = scores(project, labels)
    assert labels.score(project.snapshot().learned_embedding()).alc > 0.4
    assert alc[LEARNED] < 0.15
    assert summary.scored_rows == sum(np.bincount(y) // 2)


def test_pairs_that_touch_a_scored_row_are_withheld(blobs, monkeypatch):
    project, do, _, y = blobs
    for row in range(0, 150, 2):
        do.link(f"r{row}", f"r{row + 1}", True)
    snapshot, told, given_to = project.snapshot(), [], Teaching.given_to
    monkeypatch.setattr(Teaching, "given_to", lambda *args: told.append(args[0]) or given_to(*args))
    plan = with_learned(Plan("general", PARAMETERS, Labels.from_codes("y", y, [*"abc"])), snapshot)
    assert len(plan.learned) == len(plan.labels.rows) == 75
    assert len(told[0].must_link)
    assert not np.isin(told[0].must_link, plan.labels.rows).any()


def test_a_grouping_that_was_taught_scores_above_the_features():
    rng = np.random.default_rng(0)
    y, other = rng.integers(2, size=(2, 300))
    nuisance = other[:, None] * 4 + rng.normal(size=(300, 6))
    project, do = create(np.column_stack([nuisance, 6 * y + rng.normal(size=300)]), 2)
    for kind in (0, 1):
        do.label(np.flatnonzero(y == kind)[:40], "ab"[kind])
    summary, alc = scores(project, own_labels(project.snapshot(), Own.PLACED))
    assert list(alc) == [RAW, PCA, LEARNED, PLAIN]
    assert alc[LEARNED] > max(alc[RAW], alc[PCA], alc[PLAIN]) + 0.1
    assert "better than the best of these" in summary.verdict
    assert (summary.own_labels, summary.label_column, summary.scored_rows) == (Own.PLACED, None, 40)


def test_codes_become_the_features_in_one_step_and_the_work_holds(blobs):
    project, do, X, _ = blobs
    do.sign_off(project.snapshot().labels[0], "left")
    do.label([50, 100], "odd")
    before, original = project.snapshot(), project.features.matrix
    work.use_codes(do, PARAMETERS)
    after = project.snapshot()
    expected = StochasticKMeansEncoder(**PARAMETERS).fit_transform(original)
    assert (project.features.matrix != expected).nnz == 0
    assert (after.names, after.locked) == (before.names, before.locked)
    held = before.pinned | before.in_locked
    np.testing.assert_array_equal(after.labels[held], before.labels[held])

    more = dataset(X[:5] + 0.01, start=150)
    assert project.features.transform(more).sum(axis=1).tolist() == [[8]] * 5
    assert set(after.place(more).names) == {"left"}
    do.append(more)
    assert project.features.matrix.shape == (155, 32)
    do.undo()
    do.undo()
    assert project.schema.codes is None
    np.testing.assert_array_equal(project.snapshot().labels, before.labels)


def test_a_verdict_goes_stale_with_what_it_rested_on_and_undo_revives_it(blobs):
    project, do, X, _ = blobs
    do.set_aside([149])
    work.use_codes(do, None)  # stores the data, which gives it a key
    plan = Plan("general", PARAMETERS)
    basis = {
        "data_key": project.source.key,
        "settings_key": staleness.settings_key(project.snapshot()),
    }
    project.put_result(work.RESULT, STORED_BY_0_1_0 | basis)

    def changed(plan=plan):
        summary = Summary.from_dict(project.get_result(work.RESULT))
        return staleness.changes_since(summary, project.snapshot(), plan)

    assert changed(replace(plan, parameters=PARAMETERS | {"n_runs": 9})) == ["the settings"]
    for edit, expected in [
        (lambda: do.label([0], "left"), ["your labels or pairs"]),
        (lambda: do.link("r0", "r1", True), ["your labels or pairs"]),
        (lambda: do.set_count(2), ["the settings"]),
        (lambda: do.replace(dataset(X * [1, 2]), project.schema), ["the data"]),
        (lambda: work.use_codes(do, PARAMETERS), []),
    ]:
        assert changed() == []
        edit()
        assert changed() == expected
        do.undo()


def test_a_stored_summary_opens_and_is_written_as_it_was():
    assert Summary.from_dict(STORED_BY_0_1_0).to_dict() == STORED_BY_0_1_0


def test_a_summary_that_says_locked_still_names_its_labels():
    stored = STORED_BY_0_1_0 | {"own_labels": "your labelled, named and locked rows"}
    assert Summary.from_dict(stored).own_labels == Own.ALL
