"""The Clusters, Pairs and Progress pages. The test itself plays a colleague on the project."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from harness import settle
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Library, Link

MARKUP = "![x](http://127.0.0.1:9/x) <img src=x onerror=alert(1)>"


@pytest.fixture
def project(server):
    """Three kinds of 40 rows, r0 to r119, with markup in a column's name and in its cells."""
    kind = np.repeat([0, 1, 2], 40)
    sizes = (100 * kind + np.random.default_rng(0).normal(size=120)).round(2)
    ids, homes = [f"r{row}" for row in range(120)], np.array([MARKUP, "coast", "lake"])[kind]
    table = pd.DataFrame({"id": ids, MARKUP: sizes, "home": homes, "kind": kind}).astype(str)
    roles = dict(zip(table, [Role.ID, Role.NUMBER, Role.CATEGORY, Role.LABEL], strict=True))
    library = Library(server.home)
    yield library.create(Dataset("kinds", table), Schema(roles), 3)
    library.close()


def visit(page, server, project, name):
    page.goto(f"{server.url}/{name}?project={project.id}")
    expect(page.get_by_role("heading", name=name.title(), exact=True)).to_be_visible()
    settle(page)


def click(within, name):
    within.get_by_role("button", name=name).locator("visible=true").click()


def line(within, a, b):
    lines = within.locator('[class*="st-key-line-"]')
    for row_id in (a, b):
        lines = lines.filter(has=within.page.get_by_text(row_id, exact=True))
    return lines


def stored(project):
    return {pair[:3] for pair in project.state.pairs.values()}


def test_clusters_are_described_named_merged_and_split(page, server, project):
    visit(page, server, project, "clusters")
    first, last = project.snapshot().labels[[0, 119]]
    card, summary = page.locator(f".st-key-cluster-{last}"), page.locator(".review-title")
    expect(card).to_contain_text("100% “lake”")
    expect(card).to_contain_text(MARKUP)

    card.get_by_role("textbox").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(summary).to_contain_text("3 clusters · 1 named")
    assert project.snapshot().names == {last: MARKUP}

    click(card, "Merge")
    click(page.get_by_role("dialog"), "Merge these two")
    expect(summary).to_contain_text("2 clusters")
    assert len(set(project.snapshot().labels[40:])) == 1
    click(page, "Undo")
    expect(summary).to_contain_text("3 clusters")

    click(page.locator(f".st-key-cluster-{first}"), "Split")
    expect(summary).to_contain_text("4 clusters")
    assert len(set(project.snapshot().labels[:40])) == 2

    page.get_by_role("searchbox").fill("LAKE")
    expect(page.locator('[class*="st-key-cluster-"]')).to_have_count(1)
    click(card, "Show on map")
    expect(page.get_by_test_id("pairloom-map")).to_be_visible()


def test_a_colleagues_contradiction_appears_and_one_click_repairs_it(page, server, project):
    project.commit("Ann", "import", [Link("r0", "r1", True), Link("r50", "r1", True)])
    visit(page, server, project, "pairs")
    project.commit(MARKUP, "pair", [Link("r0", "r50", False)])

    panel = page.locator(".st-key-conflict")
    expect(panel).to_contain_text(f"Disagreement between Ann and {MARKUP}")
    expect(panel).to_contain_text(re.compile(r"row r0.*apart from.*row r50.*through.*row r1\)"))
    click(line(panel, "r1", "r50"), "Drop this link")
    expect(panel).to_have_count(0)
    assert stored(project) == {("r0", "r1", True), ("r0", "r50", False)}
    assert project.snapshot().labels[0] != project.snapshot().labels[50]
    click(page, "Undo")
    expect(panel).to_be_visible()


def test_actions_hit_the_pair_shown_as_the_list_changes(page, server, project):
    links = [Link("r0", f"r{row}", True, confirmed=False) for row in range(1, 20)]
    project.commit("Ann", "import", [*links, Link("r1", "r2", True), Link("r0", "gone", False)])
    visit(page, server, project, "pairs")
    pairs = page.locator(".st-key-pair-list")
    expect(line(pairs, "r1", "r2")).to_contain_text("Implied")
    expect(line(pairs, "r0", "gone")).to_contain_text("Not in the data")

    click(line(pairs, "r0", "r19"), "Note")
    note = page.get_by_role("dialog").get_by_role("textbox")
    note.fill(MARKUP)
    project.commit("Ben", "pair", [Link("r60", "r61", True)])  # moves every line down
    note.press("Enter")
    expect(line(pairs, "r60", "r61")).to_be_attached()
    expect(line(pairs, "r0", "r19")).to_contain_text(MARKUP)
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("combobox").click()
    page.get_by_role("option", name="Oldest first").click()
    click(line(pairs, "r0", "r3"), "Flip")
    expect(line(pairs, "r0", "r3")).to_have_count(0)  # now the newest, on the next page
    click(line(pairs, "r0", "r4"), "Confirm")
    expect(line(pairs, "r0", "r4")).to_contain_text("Confirmed")
    click(line(pairs, "r0", "r5"), "Delete")
    expect(line(pairs, "r0", "r5")).to_have_count(0)
    found = {pair.b: pair for pair in project.state.pairs.values() if pair.a == "r0"}
    assert (found["r3"].same, found["r4"].confirmed, "r5" in found) == (False, True, False)
    assert [pair.b for pair in found.values() if pair.note] == ["r19"]

    page.get_by_role("searchbox").fill("ben")
    expect(pairs.locator(".pair")).to_have_count(1)
    click(pairs, "Map")
    expect(page.get_by_test_id("pairloom-map")).to_be_visible()


def test_a_check_by_keyboard_survives_a_reload_and_its_answers_can_be_kept(page, server, project):
    project.snapshot()
    project.commit("Ann", "answer", [Link("r0", "r1", True)])
    visit(page, server, project, "progress")
    expect(page.get_by_text("Too few answers to tell")).to_be_visible()
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(3)

    def press(number, key=None):
        expect(page.get_by_text(re.compile(f"Pair {number} of"))).to_be_visible()
        settle(page)
        shown = page.locator(".row-side small").all_inner_texts()
        a, b = (int(text.rsplit("r", 1)[1]) // 40 for text in shown)
        page.keyboard.press(key or ("s" if a == b else "d"))

    click(page, "Start the check")
    press(1, "n")
    press(2, "z")
    press(1)
    press(2, "n")
    expect(page.get_by_text("Pair 3 of")).to_be_visible()
    page.reload()
    press(3)
    expect(page.get_by_text("Pair 4 of")).to_be_visible()
    settle(page)
    click(page, "Finish early")

    verdict = page.locator(".st-key-verdict")
    expect(verdict).to_contain_text("100%of pairs are placed rightly")
    assert len(stored(project)) == 1
    click(verdict, "Keep my 2 answers as pairs")
    expect(page.locator(".review-title")).to_contain_text("2 pairs brought in")
    assert [pair.source for pair in project.snapshot().pairs].count("audit") == 2
    project.commit("Ann", "pair", [Link("r2", "r119", True)])
    expect(verdict).to_contain_text("Out of date")
