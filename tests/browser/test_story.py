"""The top bar, the lead example, and what Progress and Pairs say after upheavals."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from harness import settle
from map_page import MapPage
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Commands, Kind, Library, Link
from pairloom.ui.frame import MENUS

TEXTS = ["refund my order", "reset my password", "track my parcel"]


@pytest.fixture
def project(server):
    """Three kinds of 20 rows, whose ids spell their hidden label."""
    rows = [
        (f"secret{'abc'[n // 20]}/{n}.txt", f"{TEXTS[n // 20]} {n % 5}", f"secret{'abc'[n // 20]}")
        for n in range(60)
    ]
    table = pd.DataFrame(rows, columns=["id", "text", "kind"]).astype(str)
    schema = Schema({"id": Role.ID, "text": Role.TEXT, "kind": Role.LABEL})
    library = Library(server.home)
    yield library.create(Dataset("tickets", table), schema, 3)
    library.close()


def test_the_start_page_leads_to_one_goal_and_on_to_the_other(server, page):
    page.goto(server.url)
    page.get_by_role("button", name="Teach it: by shape").first.click()
    expect(page.get_by_text("Your goal: sort the tiles by shape.")).to_be_visible()
    first = MapPage(page).clusters
    page.get_by_role("link", name="Try by border").click()
    expect(page.get_by_text("Your goal: sort the tiles by border.")).to_be_visible()
    bench = MapPage(page)
    assert bench.clusters == first
    bench.button("Watch it learn").first.click()
    expect(bench.panel).to_contain_text("match with the true labels")


def test_the_whole_menu_is_on_screen_at_any_width(server, page, project):
    page.goto(f"{server.url}/pairs?project={project.id}")
    names = [name for pages in MENUS.values() for name in pages]
    bar = page.locator(".st-key-top-bar")
    expect(bar.locator(".st-key-menu a")).to_have_text(names)
    for width in (1366, 1070, 820, 600, 375):
        page.set_viewport_size({"width": width, "height": 1000})
        for each in bar.locator("a, button").locator("visible=true").all():
            expect(each).to_be_in_viewport(ratio=1)
        assert bar.locator("a:visible").count() == len(names) + 1
    bar.get_by_role("link", name="Progress").click()
    expect(page.get_by_role("heading", name="Progress")).to_be_visible()


def test_progress_starts_afresh_after_a_new_count_or_an_import(server, page, project):
    do, ids = Commands(project, "Ann"), project.ids
    project.snapshot()
    for row in range(1, 20):
        do.answer(ids[0], ids[row], True)
    do.label([59], "Parcels")
    project.snapshot()
    page.goto(f"{server.url}/progress?project={project.id}")
    title, advice = page.locator(".review-title"), page.locator(".advice")
    expect(title).to_contain_text("20 answers so far")
    expect(advice).not_to_contain_text("Too few")

    do.set_count(2)
    expect(advice).to_contain_text("0 answers since the number of clusters changed")
    do.add(Kind.IMPORT, [Link(ids[20], ids[row], True) for row in range(21, 30)])
    expect(title).to_contain_text("20 answers so far · 9 pairs brought in")
    expect(advice).to_contain_text("0 answers since the import")

    do.set_aside(range(1, 11))
    do.sign_off(cluster := int(project.snapshot().labels[59]), "Parcels")
    size = project.snapshot().sizes[cluster]
    expect(page.locator(".signed-off")).to_contain_text(f"{size / 50:.0%} of rows signed off")
    expect(page.locator(".signed-off")).to_contain_text(f"other {50 - size}")


def test_contradictions_and_refusals_give_the_rows_content(server, page, project):
    do, ids = Commands(project, "Ann"), project.ids
    for a, b, same in [(0, 20, True), (20, 40, True), (0, 40, False), (1, 2, True)]:
        do.link(ids[a], ids[b], same)
    do.label([1, 2], "Refunds")
    page.goto(f"{server.url}/pairs?project={project.id}")
    for text in TEXTS:
        expect(page.locator(".conflict")).to_contain_text(f"“{text} 0”")
    settle(page)
    page.get_by_role("button", name="Flip").first.click()
    toast = page.get_by_test_id("stToast")
    expect(toast).to_contain_text("goes against")
    expect(toast).to_contain_text("refund my order 1")
    assert "secret" not in page.get_by_test_id("stApp").inner_html()
    page.get_by_placeholder("Search rows").fill("secreta")
    expect(page.get_by_text("No pairs match")).to_be_visible()
