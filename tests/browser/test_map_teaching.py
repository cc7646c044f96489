"""Teaching by name, working beside a colleague, and the map's ways of looking."""

import numpy as np
import pytest
from playwright.sync_api import expect

from map_page import MapPage
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Commands, Library
from samples import SCHEMA, blobs_table
from sheet_pages import RowsPage

BLOBS = [range(start, start + 40) for start in range(0, 160, 40)]
OWN_MAP = Schema(SCHEMA.roles | {"u": Role.MAP_X, "v": Role.MAP_Y})


@pytest.fixture
def project(server):
    table = blobs_table()
    dataset = Dataset("blobs", table.assign(u=table["x"], v=table["y"]))
    return Library(server.home).create(dataset, OWN_MAP, 4)


@pytest.fixture
def address(server, project):
    return f"{server.url}/map?project={project.id}"


@pytest.fixture
def bench(page, address):
    return MapPage(page, address)


def test_names_are_taught_by_keyboard_alone(bench, project):
    keyboard = bench.page.keyboard

    def named(typed, key):
        [row] = bench.asked_rows
        keyboard.type(typed)
        bench.press(key)
        now = project.snapshot()
        assert now.labelled[row]
        return now.name_at(row)

    bench.ask("Names")
    assert named("Frozen female card", "Enter") == "Frozen female card"  # z, n and c are just text
    assert named("male", "Enter") == "male"
    assert named("card fro", "Enter") == "Frozen female card"
    assert named("frozen  FEMALE_card ", "Shift+Enter") == "Frozen female card"
    assert named("Frozen", "Shift+Enter") == "Frozen"
    keyboard.type("fro")
    keyboard.press("ArrowDown")
    assert named("", "Enter") == "Frozen female card"
    second = bench.choices[1]
    assert named("", "2") == second
    assert len(project.snapshot().names) == 3

    [row], offered = bench.asked_rows, bench.choices
    bench.press("0")
    assert project.snapshot().name_at(row) not in offered
    skipped = bench.asked_rows
    bench.press("?")
    assert bench.asked_rows != skipped
    bench.press("Control+z")
    assert bench.asked_rows == skipped

    # Both presses come before any reply can: the second must not answer the next question.
    before = project.revision
    bench.act(
        bench.name_field.evaluate,
        """field => ["1", "2"].forEach(key =>
            field.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))""",
    )
    expect(bench.stage.get_by_role("alert")).to_contain_text("Not counted")
    assert project.revision == before + 1


def test_looking_hiding_and_browsing_change_nothing(bench, project):
    page, start = bench.page, bench.clusters
    page.keyboard.press("v")
    for row in (bench.clear_rows(blob)[0] for blob in BLOBS[:2]):
        bench.click(row)
        expect(bench.panel).to_contain_text(f"Row r{row}")

    page.get_by_label("Find a row").fill("k1")  # a value of the known label
    expect(bench.panel).to_contain_text("No rows found")
    page.keyboard.press("Escape")

    page.locator(f'.legend [data-code="{start[0] + 1}"]').click()
    bench.lasso(range(160), exact=False)
    expect(bench.panel).to_contain_text("120 rows selected")
    assert project.revision == 0
    bench.label_as("Seen")
    assert np.flatnonzero(project.snapshot().labelled).tolist() == list(range(40, 160))
    bench.leave_field()
    bench.press("z")

    bench.open_cluster("Cluster 1")
    bench.panel.get_by_label("Merge with").focus()
    for key in ("ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(bench.button("Confirm")).to_be_visible()
    bench.press("Enter")
    assert bench.clusters == [0 if cluster == 2 else cluster for cluster in start]

    revision = project.revision
    page.get_by_label("More settings").click()
    bench.button("Watch it learn").click()
    expect(bench.panel).to_contain_text("simulated expert")
    page.keyboard.press("z")
    expect(bench.stage.get_by_role("alert")).to_contain_text("Nothing was changed")
    bench.button("Your turn").click()
    expect(bench.panel).not_to_contain_text("simulated expert")
    assert project.revision == revision


def test_a_colleague_disturbs_neither_question_nor_typing(bench, project, address, new_page):
    mine = bench.question
    other = MapPage(new_page(), address)
    for _ in range(3):
        a, b = other.question
        assert {a, b} != set(mine)
        other.press("s" if a // 40 == b // 40 else "d")
    expect(bench.stage).to_have_attribute("data-pairs", "3")
    assert bench.question == mine

    bench.open_cluster("Cluster 1")
    bench.panel.get_by_label("Cluster name").click()
    bench.page.keyboard.type("Fro")
    bench.act(Commands(project, "Bo").set_aside, project.snapshot().members(0)[:5])
    bench.page.keyboard.type("zen")
    bench.press("Enter")
    assert project.snapshot().names == {0: "Frozen"}


def test_an_idle_tab_costs_under_five_megabytes_an_hour(page, address):
    frames = []

    def listen(socket):
        socket.on("framesent", lambda data: frames.append((True, len(data))))
        socket.on("framereceived", lambda data: frames.append((False, len(data))))

    page.on("websocket", listen)
    MapPage(page, address)
    expect(page.locator(".legend .suggested").first).to_be_visible()
    frames.clear()
    page.wait_for_timeout(4500)
    polls = sum(sent for sent, _ in frames)
    assert 1 <= polls <= 2
    assert sum(size for _, size in frames) / polls * 3600 / 2 < 5e6


def test_an_upright_tablet_shows_map_and_question_and_can_pinch(new_page, address):
    page = new_page(viewport={"width": 820, "height": 1180}, has_touch=True)
    bench = MapPage(page, address)
    for part in (bench.stage, bench.button("Different")):
        expect(part).to_be_in_viewport(ratio=1)
    [(x, y)], touch = bench.spots([0]), page.context.new_cdp_session(page)
    for kind, reach in [("Start", 10), ("Move", 20), ("Move", 30), ("End", None)]:
        fingers = [{"x": x, "y": y + side * reach} for side in (-1, 1)] if reach else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    expect(bench.stage).to_have_attribute("data-zoom", "3.000")
    assert bench.spots([0])[0] == pytest.approx((x, y), abs=4)
    assert bench.read("stage.first") is None


def test_a_selection_goes_to_the_rows_page_and_back(bench):
    page = bench.page
    bench.lasso(BLOBS[1])
    bench.button("Open in Rows").click()
    rows = RowsPage(page)
    assert set(rows.rows) <= set(BLOBS[1])
    rows.tick(40)
    rows.wait()
    page.get_by_role("link", name="Map").first.click()
    expect(bench.panel).to_contain_text("39 rows selected")
    assert bench.read("Array.from(stage.arrays.selected)") == list(range(41, 80))
    bench.button("Compare").click()
    page.wait_for_url("**/compare?*a=selection*")


def test_the_map_is_redrawn_and_can_be_put_back(bench):
    first = bench.spots([0])
    bench.press("s")
    bench.redraw()
    redrawn = bench.spots([0])
    bench.page.reload()
    expect(bench.stage).to_have_attribute("data-layout", "redrawn")
    assert bench.spots([0]) == redrawn != first
    bench.lasso(range(160))
    bench.button("Back to the first map").click()
    expect(bench.stage).to_have_attribute("data-layout", "final")
    assert bench.spots([0]) == first
