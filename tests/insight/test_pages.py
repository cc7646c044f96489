"""The pages' corner cases, without a browser."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from harness import ROOT
from pairloom.data import Dataset, Role, Schema
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Commands, Link, Name, Project
from pairloom.ui.row_browser.listing import listing


def create(n_rows, n_clusters):
    table = pd.DataFrame({"x": [str(row**2) for row in range(n_rows)]})
    return Project.in_memory(Dataset("squares", table), Schema({"x": Role.NUMBER}), n_clusters)


@pytest.fixture
def run(monkeypatch):
    def run(name, project):
        visit = SimpleNamespace(project=project, project_id=project.id, author="eve")
        visit.library = SimpleNamespace(cache=None)
        visit.commands = Commands(project, "eve")
        monkeypatch.setattr("pairloom.ui.frame.frame", lambda title: visit)
        return AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=60).run()

    return run


def shown(app):
    assert not app.exception
    return "".join(element.proto.body for element in app.get("html"))


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


@pytest.mark.parametrize(("n_rows", "n_clusters"), [(2, 1), (3, 3)])
def test_the_smallest_projects_open_on_every_page(run, n_rows, n_clusters):
    project = create(n_rows, n_clusters)
    assert shown(run("clusters", project)).count('class="cluster"') == n_clusters
    assert "Compare" in shown(run("compare", project))
    assert "No pairs yet" in shown(run("pairs", project))
    assert "Pair 1 of" in shown(press(run("progress", project), "Start the check"))


def test_a_refused_name_is_explained_and_cleared(run):
    project = create(30, 2)
    project.commit("ann", "name", [Name("Low", ["1"])])
    app = run("clusters", project)
    app.text_input[1].input("Low").run()
    assert "Another cluster has that name" in app.toast[0].value
    assert [box.value for box in app.text_input[1:]] == [""]
    assert list(project.snapshot().names.values()) == ["Low"]


def test_suggestions_are_marked_and_become_names_and_themes_only_when_taken(run):
    project = create(60, 4)
    app = run("clusters", project)
    offered = suggested_names(project.snapshot())
    assert shown(app).count(">suggested<") == len(offered) > 2
    assert not project.snapshot().names
    app.button(f"use-name-{min(offered)}").click().run()
    assert project.snapshot().names == {min(offered): offered[min(offered)]}
    app.button("use-all-names").click().run()
    assert len(project.snapshot().names) == len(offered)

    app.button_group("view").set_value("Themes").run()
    app.number_input("theme-count").set_value(3).run()
    assert not project.snapshot().themes
    press(app, "Use the suggested themes")
    assert len(set(project.snapshot().themes.values())) == 3
    press(app, "Remove all themes")
    assert not project.snapshot().themes


def test_deleting_what_was_listed_spares_a_pair_added_since(run):
    project = create(30, 2)
    project.commit("ann", "import", [Link("1", "2", True), Link("3", "4", True)])
    project.commit("bob", "pair", [Link("1", "30", False)])
    app = run("pairs", project)
    app.text_input[0].input("ann").run()
    project.commit("ann", "pair", [Link("5", "6", True)])
    press(app, "Delete these 2")
    assert {pair[:2] for pair in project.snapshot().pairs} == {("1", "30"), ("5", "6")}


def test_contradictions_are_worked_through_from_any_page_of_them(run):
    project = create(30, 2)
    links = [Link(a, b, same) for a, b in ["12", "34", "56"] for same in (True, False)]
    project.commit("ann", "import", [*links, Link("9", "9", False)])
    app = run("pairs", project)
    app.session_state["page:conflicts"] = 4
    assert "cannot-link from “x 64” (row 9) to itself" in shown(app.run())
    for left in (3, 2, 1, 0):
        assert ("contradict each other" in shown(press(app, "Drop this link"))) == bool(left)
        assert len(project.snapshot().conflicts) == left


def test_an_unnamed_neighbour_goes_by_its_number_and_suggested_name(run):
    project = create(60, 2)
    now = project.snapshot()
    cards, rows = shown(run("clusters", project)), listing(project, now, np.array([0, 59]), {})
    names = suggested_names(now)
    assert len(names) == 2
    for cluster, name in names.items():
        assert f"{cluster + 1} <em>{name}</em>" in cards and f"<em>{name}</em>" in rows


def test_one_large_name_does_not_make_labels_the_encoders_default(run):
    project = create(60, 3)
    do = Commands(project, "ann")
    for name, rows in [("Low", [*range(25)]), ("Middle", [40]), ("High", [59])]:
        do.label(rows, name)
    assert run("encoder", project).selectbox[0].value == "My pairs (no labels)"
    assert "(27 rows) is on the Rows page" in shown(run("pairs", project))
    do.label([39, 41], "Middle")
    do.label([57, 58], "High")
    assert run("encoder", project).selectbox[0].value == "My labels: rows placed by hand"


def test_pictures_are_compared_by_eye(run):
    pixels = np.repeat(np.eye(2), 32, axis=1)[np.arange(20) % 2] + np.arange(20)[:, None] / 99
    dataset = Dataset("halves", pd.DataFrame(index=range(20)), pixels, image_shape=(8, 8))
    page = shown(run("compare", Project.in_memory(dataset, Schema(), 2)))
    assert page.count("typical pictures of 10") == 2 and page.count("<img") == 20
