"""Naming beside a colleague, looking inside a cluster, themes and comparing, in a browser."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from harness import settle
from map_page import MapPage
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Commands, Library
from pairloom.ui.page_parts.layout import POLL_SECONDS

LONG = "Very long name " * 5


def expect_title(page, words):
    """The list form also waits for the last run's title to go away."""
    expect(page.locator(".review-title")).to_have_text([re.compile(re.escape(words))])


@pytest.fixture
def project(server):
    """Four kinds of 50, 40, 30 and 20 rows. In each, the rows are short and tall in turn."""
    kind, tall = np.repeat(range(4), [50, 40, 30, 20]), np.arange(140) % 2
    noise = np.random.default_rng(0).normal(size=(140, 2))
    table = pd.DataFrame(noise + (kind * 100 + tall * 9)[:, None], columns=["length", "height"])
    library = Library(server.home)
    yield library.create(Dataset("kinds", table), Schema(dict.fromkeys(table, Role.NUMBER)), 4)
    library.close()


def open_clusters(page, server, project):
    page.goto(f"{server.url}/clusters?project={project.id}")
    expect_title(page, "4 clusters")
    settle(page)
    return project.snapshot().labels[[0, 50, 90, 120]].tolist()


def click(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_typing_survives_a_colleague_and_a_merge_waits_to_be_confirmed(page, server, project):
    first, second, third, last = open_clusters(page, server, project)
    summary, colleague = page.locator(".review-title"), Commands(project, "Bo")
    page.get_by_label(f"Name of cluster {last + 1}").click()
    page.keyboard.type("Sma")
    colleague.merge(second, third)
    colleague.name_many({last: "Theirs", first: LONG})
    expect(summary).to_contain_text("3 clusters · 2 named")
    settle(page)
    page.keyboard.type("llest\n")
    card = page.locator(f".st-key-cluster-{last}")
    expect(card.get_by_role("heading", level=3)).to_contain_text("Smallest")
    title = page.locator(f".st-key-cluster-{first}").get_by_role("heading", level=3)
    expect(title).to_contain_text(LONG.strip())
    assert title.evaluate("title => title.scrollWidth <= title.clientWidth")

    click(card, "More")
    page.get_by_label("Description").click()
    page.keyboard.type("Only tw")
    colleague.lock(first)
    page.wait_for_timeout(1500 * POLL_SECONDS)
    page.keyboard.type("enty")
    click(page, "Done")
    expect(summary).to_contain_text("1 signed off")
    expect(card).to_contain_text("Only twenty")

    revision = project.revision
    click(card, "Merge")
    page.get_by_role("dialog").get_by_role("combobox").click()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    settle(page)
    assert project.revision == revision


def test_parts_made_inside_a_cluster_become_a_theme_and_are_compared(page, server, project):
    first, second, *_ = open_clusters(page, server, project)
    Commands(project, "Bo").name(first, "Wren")
    page.get_by_role("link", name="Map", exact=True).click()
    MapPage(page).ask("Names")
    page.get_by_role("link", name="Clusters").click()
    click(page.locator(f".st-key-cluster-{first}"), "Look inside")
    assert MapPage(page).asks_name  # the choice of question goes along
    page.get_by_role("link", name="Clusters").click()
    expect_title(page, "2 clusters")
    page.get_by_label("Name of cluster 1").fill("one half")
    page.get_by_role("link", name="Inside Wren · back to all rows").click()
    expect_title(page, "5 clusters · 2 named · 1 theme")
    now = project.snapshot()
    assert sorted(now.names.values()) == ["Wren", "Wren: one half"]
    assert [len(set(now.labels[start:50:2])) for start in (0, 1)] == [1, 1]

    page.get_by_role("radio", name="Themes").click()
    click(page.locator(f".st-key-group-{min(now.themes)}"), "Rename")
    page.get_by_label("Name of the theme").fill("Small birds")
    click(page, "Save")
    expect(page.get_by_role("heading", name="Small birds")).to_be_visible()
    settle(page)
    click(page.locator(f".st-key-group-{second}"), "Move a cluster")
    page.get_by_role("combobox", name="Move to").click()
    page.get_by_role("option", name="Small birds").click()
    click(page, "Move")
    theme = page.locator('[class*="st-key-group-"]').filter(has_text="Small birds")
    expect(theme).to_contain_text("3 clusters · 90 rows")

    click(theme, "Compare")
    expect(page.locator(".markers")).to_contain_text("Small birds (90 rows)")
    with page.expect_download() as download:
        page.locator(".st-key-download-markers button").click()
    assert pd.read_csv(download.value.path()).auc.tolist() == [0, 0]
