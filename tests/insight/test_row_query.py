import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema
from pairloom.insight.column_values import partly_filled
from pairloom.insight.row_query import Filter, Matches, RowQuery
from pairloom.project import Commands, Project

NO_ROWS = np.empty(0, int)


def matches(project, selected=NO_ROWS, **asked):
    return Matches(project, project.snapshot(), RowQuery(**asked), selected)


@pytest.fixture
def awkward():
    columns = {
        "x": (Role.NUMBER, ["10", "9", "", "-1", "100"]),
        "single": (Role.NUMBER, np.array([0.1, 0.2, 0.3, 0.7, 0.9], np.float32)),
        "note": (Role.DISPLAY, ["b (c)", "", "A", "c b", "B (C)"]),
        "empty": (Role.DISPLAY, [""] * 5),
    }
    table = pd.DataFrame({name: cells for name, (_, cells) in columns.items()})
    schema = Schema({name: role for name, (role, _) in columns.items()})
    return Project.in_memory(Dataset("awkward", table), schema, 2)


def test_filters_and_their_counts_agree_with_pandas(birds):
    table, do = birds.dataset.table, Commands(birds, "ann")
    wrens, gulls = birds.snapshot().labels[[0, 30]].tolist()
    do.set_themes({wrens: "small", gulls: "small"})
    filters = {
        "theme": Filter(["small"]),
        "column:wing": Filter(low=5.5, high=60.5),
        "column:visit": Filter(["spring"]),
    }
    found = matches(birds, filters=filters)
    others = table[(table["home"] != "lake") & table["wing"].astype(float).between(5.5, 60.5)]
    assert found.rows.tolist() == others.index[others["visit"] == "spring"].tolist()
    assert found.counts("column:visit") == others["visit"].value_counts().to_dict() | {"": 0}
    assert found.counts("cluster")[str(gulls)] == np.sum(found.rows >= 30)

    do.set_aside([3])
    states = {"state": Filter(["Selected", "Set aside"])}
    assert matches(birds, np.array([7, 80]), filters=states).rows.tolist() == [3, 7, 80]


def test_gaps_sort_last_either_way(awkward):
    def order(column, descending=False):
        return matches(awkward, sort=f"column:{column}", descending=descending).rows.tolist()

    assert (order("x"), order("x", True)) == ([3, 1, 0, 4, 2], [4, 0, 1, 3, 2])
    assert (order("note"), order("note", True)) == ([2, 0, 4, 3, 1], [3, 0, 4, 2, 1])


def test_limits_and_words_are_taken_as_typed(awkward):
    between = {"column:single": Filter(low=0.7, high=0.7), "column:x": Filter(high=0)}
    assert matches(awkward, filters=between).rows.tolist() == [3]
    assert matches(awkward, filters={"column:note": Filter(text="(c")}).rows.tolist() == [0, 4]
    assert matches(awkward, words="c b").rows.tolist() == [3, 0, 4]


def test_more_like_these_goes_by_the_nearest_example(birds):
    rows, points = matches(birds, like=[5, 70]).rows, birds.snapshot().learned_embedding()
    nearest = np.linalg.norm(points[:, None] - points[[5, 70]], axis=2).min(axis=1)
    assert set(rows[:2]) == {5, 70} and (np.diff(nearest[rows]) > -1e-3).all()


def test_only_partly_filled_columns_are_offered_as_labels(awkward, birds):
    assert (partly_filled(awkward.source), partly_filled(birds.source)) == (["note"], [])
