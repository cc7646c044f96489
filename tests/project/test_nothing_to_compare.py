import io

import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema, build_features, guess_schema
from pairloom.exchange.report import render_report
from pairloom.exchange.rows import export_rows
from pairloom.project import ASIDE, Commands, Name, Project
from pairloom.project.cache import ArrayCache
from pairloom.project.derived import Derived
from pairloom.project.source import Source
from pairloom.ui.map import paint, panels, selection
from pairloom.ui.map.focus import rows_in

RANDOM = np.random.default_rng(0)
TOPICS = ["parcel late courier tracking box", "refund invoice price charge bill"]
ANSWERS = [" ".join(RANDOM.choice(TOPICS[row % 2].split(), 6)) for row in range(60)]
SURVEY = Dataset("survey", pd.DataFrame({"answer": ANSWERS + ["", "No comment", "...", "-"] * 5}))
BLANK = list(range(60, 80))


@pytest.fixture
def project():
    return Project.in_memory(SURVEY, guess_schema(SURVEY), 2)


def exported(project, new=None):
    file = io.BytesIO()
    export_rows(project, file, "csv", new)
    return pd.read_csv(io.BytesIO(file.getvalue()), skip_blank_lines=False)


def test_only_rows_of_nothing_but_gaps_are_blank():
    cells = {
        "x": ["1", "2", "4", "3", "", "-999", "", "5"],
        "kind": ["a", "b", "a", "b", "NA", "", "a", ""],
    }
    schema = Schema({"x": Role.NUMBER, "kind": Role.CATEGORY})
    features = build_features(Dataset("t", pd.DataFrame(cells)), schema)
    assert np.flatnonzero(features.blank).tolist() == [4, 5]
    vectors = np.array([[1, 2], [np.nan, 3], [np.nan, np.nan], [0, 0]])
    features = build_features(Dataset("v", pd.DataFrame(index=range(4)), vectors), Schema())
    assert np.flatnonzero(features.blank).tolist() == [2]


def test_blank_rows_join_no_cluster_and_use_up_none(project):
    snapshot = project.snapshot()
    assert snapshot.members(ASIDE).tolist() == BLANK
    assert len({*snapshot.labels[:60:2]}) == len({*snapshot.labels[1:60:2]}) == 1
    assert list(snapshot.sizes.values()) == [30, 30]
    assert not set(snapshot.question) & set(BLANK)


def test_they_are_told_from_rows_set_aside_everywhere(project):
    Commands(project, "me").set_aside(np.array([0]))
    snapshot, rows = project.snapshot(), exported(project)
    assert rows["cluster_name"][[0, 60]].tolist() == ["Set aside", "Nothing to compare"]
    assert rows[["cluster", "confidence"]][60:].isna().all(axis=None)
    assert rows_in(project, {"kind": "blank"}).tolist() == BLANK
    assert rows_in(project, {"kind": "cluster", "cluster": ASIDE}).tolist() == [0]
    assert "Nothing to compare" in paint.paint(project, snapshot, "cluster", True).legend
    assert "Nothing to compare" in panels.hover_card(project, snapshot, 60)
    view = {"focus": {"kind": "row", "row": 60}}
    assert "Put back" not in selection.panel(project, snapshot, view, np.array([60])).html
    report = render_report(project, lambda cluster: "#888888")
    assert "20 rows with nothing to compare" in report and "1 row set aside" in report


def test_a_next_file_has_them_too():
    full = Dataset("full", pd.DataFrame({"answer": ANSWERS}))
    project = Project.in_memory(full, guess_schema(full), 2)
    rows = exported(
        project, Dataset("next", pd.DataFrame({"answer": ["late box", "None", "żółw"]}))
    )
    assert rows["cluster"][0] == project.snapshot().labels[0] + 1
    assert rows["cluster_name"][1:].tolist() == ["Nothing to compare"] * 2


def test_the_expert_can_still_move_one_to_a_cluster(project):
    cluster = int(project.snapshot().labels[1])
    Commands(project, "me").move([60], cluster)
    assert project.snapshot().labels[60] == project.snapshot().labels[1]
    assert np.flatnonzero(project.snapshot().blank).tolist() == BLANK[1:]


def test_a_name_that_was_given_to_such_rows_keeps_them(project):
    project.commit("me", "name", [Name("No answer", project.ids[BLANK].tolist())])
    assert project.snapshot().name_at(60) == "No answer"


def test_reopening_from_the_cache_builds_no_features(tmp_path, monkeypatch):
    cache = ArrayCache(tmp_path)
    Derived(Source.new(SURVEY, guess_schema(SURVEY)), 2, 0, cache)
    monkeypatch.delattr(Source, "features")
    reopened = Derived(Source.new(SURVEY, guess_schema(SURVEY)), 2, 0, cache)
    assert reopened.model.blank_.tolist() == BLANK
