import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema
from pairloom.insight.hidden_label import shown_columns, shown_ids
from pairloom.insight.row_cards import compare_rows, find_rows, row_card
from pairloom.project import Project

KINDS = np.repeat(["cat", "dog", "sea_lion"], 20)


def animals(ids, label=Role.LABEL, kind=KINDS, **shown):
    table = pd.DataFrame({"id": ids, "size": np.arange(60), "kind": kind, **shown}).astype(str)
    roles = {"id": Role.ID, "size": Role.NUMBER, "kind": label} | dict.fromkeys(shown, Role.DISPLAY)
    return Project.in_memory(Dataset("animals", table), Schema(roles), 3)


def named(pattern):
    return [
        pattern.format(kind=kind, code=row // 20, row=row, nth=row % 20, KIND=kind.upper())
        for row, kind in enumerate(KINDS)
    ]


@pytest.mark.parametrize(
    "pattern",
    ["{kind}/{nth}.png", "train/{kind}/{kind}.{row}.jpg", "n0{code}\\{nth}.png", "{row}-{KIND}"],
)
def test_ids_that_tell_the_label_become_numbers_in_no_order(pattern):
    project = animals(named(pattern))
    shown = shown_ids(project.source)
    assert shown.is_unique and shown.str.fullmatch(r"#\d+").all()
    assert abs(np.corrcoef(shown.str[1:].astype(int), np.arange(60))[0, 1]) < 0.3
    assert row_card(project, 7).id == shown[7]
    assert not len(find_rows(project, "cat")) and not len(find_rows(project, "n01"))
    assert find_rows(project, shown[7])[0] == find_rows(project, project.ids[7])[0] == 7


def test_a_file_keeps_its_own_name_if_only_the_folder_tells():
    assert row_card(animals(named("{kind}/IMG_{row}.png")), 25).id == "IMG_25.png"


@pytest.mark.parametrize("pattern", ["{row}", "S{row}", "cat_dog/{row}.png", "day{nth}/{row}.png"])
def test_ids_that_tell_nothing_stay(pattern):
    assert shown_ids(animals(named(pattern)).source).tolist() == named(pattern)


def test_nothing_is_hidden_without_a_known_label():
    project = animals(named("{kind}/{nth}.png"), label=Role.DISPLAY)
    assert row_card(project, 0).id == "cat/0.png" and len(find_rows(project, "cat")) == 20


@pytest.mark.parametrize("pattern", ["n01/{row}.png", "cat_{row}.png"])
def test_rows_of_one_kind_keep_the_secret_too(pattern):
    project = animals(named(pattern), kind="cat", caption="A cat")
    assert not any(len(find_rows(project, query)) for query in ("cat", "n01"))


def test_the_label_and_its_copies_are_neither_searched_nor_shown():
    project = animals(
        named("r{row}"),
        code=named("k{code}"),
        caption=named("A {kind}, number {row}"),
        file=named("n0{code}/{nth}.png"),
        day=named("day {nth}"),
    )
    assert shown_columns(project.source, *Role) == ["id", "size", "day"]
    assert [len(find_rows(project, query)) for query in ("dog", "k1", "day 7")] == [0, 0, 3]
    assert {each.column for each in compare_rows(project, 0, 59)} == {"size", "day"}
