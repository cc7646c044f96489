"""What the map offers, draws and sends as the teaching goes on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

import pairloom
from map_mail import Browser
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Commands, Library, Link
from pairloom.project.asking import NameQuestion
from pairloom.project.redrawing import redraw, redrawn_map
from pairloom.project.simulation import Simulation
from samples import blobs_table
from single_cells import cells


def test_a_new_name_is_not_made_by_a_near_miss_of_a_colleagues():
    browser = Browser(blobs_table())
    Commands(browser.project, "Bo").label([0], "Lost card")
    browser.send(browser.event(type="answer", row=1, value="lost_Card"))
    now = browser.project.snapshot()
    assert (list(now.names.values()), now.labelled[1]) == (["Lost card"], True)


@pytest.mark.parametrize(("choice", "labelled"), [("take_labels", 16), ("leave_labels", 0)])
def test_a_partly_filled_label_column_is_offered_once(choice, labelled):
    table = blobs_table()
    assert "Use as labels" not in Browser(table, kind=Role.LABEL).send()["guide"]
    browser = Browser(table.assign(kind=table["kind"][::10]), kind=Role.LABEL)
    assert "filled in for 16 rows" in browser.send()["guide"]
    guide = browser.send(browser.event(type=choice))["guide"]
    assert browser.project.snapshot().labelled.sum() == labelled
    assert ("Review the clusters" in guide) == bool(labelled)
    assert "Use as labels" not in browser.send(browser.event(type="undo"))["guide"]


def test_emptying_the_number_of_clusters_makes_it_automatic():
    browser = Browser(blobs_table())
    browser.send(browser.event(type="count", value="2"))
    browser.send(browser.event(type="count", value=""))
    assert browser.project.snapshot().n_clusters == "auto"


def test_lines_are_drawn_for_the_latest_pairs_and_the_selection():
    browser = Browser(blobs_table())
    browser.project.commit("Bo", "pair", [Link(f"r{a}", f"r{a + 20}", True) for a in range(12)])

    def drawn(**view):
        browser.send(**view)
        return browser.arrays["edges"][::3].tolist()

    assert drawn() == [7, 8, 9, 10, 11]
    assert drawn(focus={"kind": "row", "row": 22}) == [2, 7, 8, 9, 10, 11]
    assert drawn(allPairs=True) == list(range(12))


def test_questions_and_contradictions_send_only_the_start_of_long_documents():
    table = blobs_table()
    browser = Browser(table.assign(note="Dear sir " * 2000 + table["id"]), note=Role.DISPLAY)
    links = [(0, 1, True), (1, 2, True), (0, 2, False)]
    asked = [browser.send(ask=kind)["panel"] for kind in ("pair", "name")]
    events = [browser.event(type="link", a=a, b=b, same=same) for a, b, same in links]
    for panel in [*asked, browser.send(*events)["panel"]]:
        assert "Dear sir" in panel and len(panel) < 12_000
    assert "These pairs contradict" in panel


def test_the_simulated_expert_names_rows_where_there_are_many_clusters():
    project = Browser(blobs_table(n_blobs=16, size=8), 16, kind=Role.LABEL).project
    simulation = Simulation(project.snapshot())
    for _ in range(3):
        simulation.step()
        question, said = simulation.last
        assert isinstance(question, NameQuestion)
        assert said == simulation.snapshot.name_at(question.row) == f"k{question.row // 8}"
    assert project.revision == 0


def test_cells_are_coloured_by_the_gene_that_was_typed():
    data, browser = cells(), Browser(blobs_table())
    browser.project = pairloom.open(data)._project
    html = browser.send(colourBy="gene:", gene="gene1")
    assert "<h3>GENE1</h3>" in html["legend"] and html["genes"].count("<option") == 20
    by_value = np.argsort(browser.project.source.expression.of_gene("GENE1"))
    shades = browser.arrays["paint"][by_value].astype(int)
    assert (np.diff(shades) >= 0).all() and shades[0] < shades[-1]


def test_a_grouping_across_the_first_map_comes_apart_and_is_kept(home):
    rng = np.random.default_rng(0)
    batch, kind = rng.integers(5, size=200), rng.integers(2, size=200)
    values = np.column_stack([12 * np.eye(5)[batch], 4 * kind]) + rng.normal(size=(200, 6))
    table = pd.DataFrame(values).add_prefix("c").astype("str")
    library = Library(home)
    project = library.create(Dataset("t", table), Schema(dict.fromkeys(table, Role.NUMBER)), 2)
    for each in (0, 1):
        Commands(project, "Ann").label(np.flatnonzero(kind == each)[:15], f"Kind {each}")
    project.prepare()
    first = project.layout().xy
    redraw(project)
    redrawn = redrawn_map(project)
    assert redrawn.work.done.wait(600) and not redrawn.work.error
    assert silhouette_score(first, kind) < 0.2 < 0.4 < silhouette_score(redrawn.layout.xy, kind)

    library.close()
    reopened = Library(home).open(project.id)
    assert np.array_equal(redrawn_map(reopened).layout.xy, redrawn.layout.xy)
    Commands(reopened, "Ann").replace(
        Dataset("t", table[::-1].reset_index(drop=True)), project.schema
    )
    assert redrawn_map(reopened).layout is None
