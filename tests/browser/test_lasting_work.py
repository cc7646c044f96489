"""Work stays done on screen: through double clicks, colleagues, new rows and a restart."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

import drills
from harness import ROOT, settle
from map_page import MapPage
from pairloom.data import Dataset, load_example
from pairloom.insight.audit import open_audit
from pairloom.project import Commands, Library, Link
from pairloom.project.library import login_name
from samples import blobs_project, blobs_table


@pytest.fixture
def project(server):
    with closing(Library(server.home)) as library:
        yield blobs_project(library)


def visit(page, server, project, name, query=""):
    page.goto(f"{server.url}/{name}?project={project.id}{query}")


def slow_double_click(button, until):
    """The second click comes once the first has taken effect, on whatever is there by then."""
    button.hover()
    mouse = button.page.mouse
    mouse.down()
    mouse.up()
    until()
    settle(button.page)
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    button.page.wait_for_timeout(700)


def test_names_and_locks_outlive_splits_answers_new_rows_and_a_restart(browser, home):
    drills.work_then_restart(browser, home, *load_example("support"), 8, (5, 2, 2, 8, 40))


def test_a_double_click_on_the_map_acts_once(server, page, project):
    visit(page, server, project, "map")
    bench = MapPage(page).hold_still()
    same = page.locator(".answers .must")
    slow_double_click(same, lambda: expect(bench.stage).to_have_attribute("data-pairs", "1"))
    assert project.revision == 1
    page.get_by_label("Find a row").fill("r15")
    slow_double_click(bench.button("Group"), lambda: expect(same).to_be_visible())
    assert project.revision == 2


def test_a_double_click_on_the_other_pages_acts_once(server, page, project):
    project.commit("Ann", "import", [Link(f"r{row}", f"r{row + 10}", True) for row in range(5)])
    visit(page, server, project, "pairs")
    for revision, (name, summary) in enumerate([("Flip", "1 cannot"), ("Delete", "0 cannot")], 2):
        title = page.locator(".review-title")
        button = page.get_by_role("button", name=name, exact=True).first
        slow_double_click(button, lambda t=title, s=summary: expect(t).to_contain_text(s))
        assert project.revision == revision
    visit(page, server, project, "progress")
    page.get_by_role("button", name="Start the check").click()
    button = page.get_by_role("button", name="Same").first
    slow_double_click(button, lambda: expect(page.get_by_text("Pair 2 of")).to_be_visible())
    assert open_audit(project, login_name()).answers == [True]


def test_a_colleagues_work_and_mine_are_undone_separately(server, page, project):
    bo, at = Commands(project, "Bo"), project.snapshot().labels[::40].tolist()
    bo.answer("r0", "r1", True)
    visit(page, server, project, "pairs")
    page.get_by_role("button", name="Confirm", exact=True).click()
    expect(page.get_by_role("button", name="Confirmed")).to_be_visible()
    bo.undo()
    expect(page.get_by_text("No pairs yet")).to_be_visible()

    visit(page, server, project, "map")
    bench = MapPage(page)
    start = bench.clusters
    bench.open_cluster(f"Cluster {at[0] + 1}")
    bench.act(bench.panel.get_by_label("Merge with").select_option, f"Cluster {at[1] + 1}")
    bench.act(bo.split, at[2])
    split = bench.clusters
    bench.press("z")
    assert bench.clusters == start[:80] + split[80:] != start
    expect(page.get_by_label("Clusters", exact=True)).to_have_value("5")


def test_a_flip_on_the_map_keeps_the_note(server, page, project):
    project.commit("Bo", "pair", [Link("r0", "r50", False, note="other batch")])
    visit(page, server, project, "map", "&a=r0&b=r50")
    bench = MapPage(page)
    bench.act(bench.button("Make it a must-link").click)
    assert [(pair.same, pair.note) for pair in project.snapshot().pairs] == [(True, "other batch")]


def test_a_cluster_locked_on_its_card_is_offered_its_likely_additions(server, page, project):
    cluster = int(project.snapshot().labels[0])
    visit(page, server, project, "clusters")
    card = page.locator(f".st-key-cluster-{cluster}")
    card.get_by_role("button", name="Sign off").click()
    expect(page.locator(".review-title")).to_contain_text("1 signed off")
    more = blobs_table(seed=1)[:3].assign(id=["a", "b", "c"])
    Commands(project, "Bo").append(Dataset("more", more))
    card.get_by_role("button", name="Review 3 likely additions").click()
    bench = MapPage(page)
    bench.act(bench.button("Take in the 3 listed").click)
    assert bench.clusters[160:] == [cluster] * 3


def test_every_project_is_listed_and_can_be_renamed_and_an_old_one_says_so_once(server, page):
    with closing(Library(server.home)) as library:
        for _ in range(11):
            blobs_project(library, size=3)
    shutil.copy(ROOT / "tests/project/released/format-1.pairloom", server.home / "projects")
    page.goto(server.url)
    expect(page.locator(".listing")).to_have_count(12)
    page.locator(".st-key-rename-format-1 button").click()
    page.get_by_label("Project name").fill("Spring <b>survey</b>")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".listing b").get_by_text("Spring <b>survey</b>")).to_be_visible()
    page.locator(".st-key-open-format-1 button").click()
    expect(page.get_by_text("the unnamed clusters were recomputed")).to_be_visible()
    MapPage(page, page.url)
    expect(page.get_by_text("the unnamed clusters were recomputed")).to_have_count(0)


def test_a_file_with_none_of_the_rows_points_to_adding_them(server, page, project):
    visit(page, server, project, "data")
    expect(page.get_by_test_id("data-report")).to_be_visible()
    settle(page)
    more = blobs_table(seed=1)[:3].assign(id=["a", "b", "c"]).to_csv(index=False)
    file = {"name": "more.csv", "mimeType": "text/csv", "buffer": more.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("To keep the current rows too, choose Add")).to_be_visible()
