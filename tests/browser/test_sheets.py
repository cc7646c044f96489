"""The Review and Rows pages. The test itself plays a colleague on the project."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from map_page import MapPage
from pairloom.data import Dataset, Role, Schema, guess_schema, read_dataset
from pairloom.project import Commands, Library
from sheet_pages import ReviewPage, RowsPage

MARKUP = "<img src=x onerror=alert(1)>"
KIND = np.repeat([0, 1, 2], 50)


@pytest.fixture
def library(server):
    library = Library(server.home)
    yield library
    library.close()


@pytest.fixture
def project(library):
    """Three kinds of 50 rows. The column `checked` labels two rows of the last kind."""
    columns = {
        "size": (Role.NUMBER, (100 * KIND + np.random.default_rng(0).normal(size=150)).round(2)),
        MARKUP: (Role.CATEGORY, np.array([MARKUP, "rocky coast", "lake"])[KIND]),
        "checked": (Role.DISPLAY, [""] * 148 + ["swan"] * 2),
    }
    table = pd.DataFrame({name: cells for name, (_, cells) in columns.items()}).astype(str)
    schema = Schema({name: role for name, (role, _) in columns.items()})
    return library.create(Dataset("kinds", table), schema, 3)


def test_clusters_are_corrected_named_and_signed_off(page, server, project):
    review = ReviewPage(page, f"{server.url}/review?project={project.id}")
    first, rows = review.cluster, review.rows
    before = project.snapshot()
    assert sorted(rows) == before.members(first).tolist()
    assert (np.diff(before.confidence[rows]) >= 0).all()
    expect(review.root.get_by_text("Suggested")).to_be_visible()

    other = list(review.choices(rows[3]))[1]
    review.tick(rows[0])
    review.tick(rows[2], run=True)
    review.send(rows[3], other)
    page.keyboard.press("n")
    page.keyboard.type("lax")  # each of these letters is also a shortcut
    Commands(project, "bob").name(other, MARKUP)
    expect(review.root.get_by_label("Clusters")).to_contain_text(MARKUP)
    page.keyboard.type(" zone")
    assert (review.rows, review.ticked) == (rows, rows[:4])
    page.reload()
    expect(review.name).to_have_value("lax zone")
    assert review.ticked == rows[:4]

    page.keyboard.press("Enter")
    review.press("Enter")  # too soon to be meant for the next cluster
    after = project.snapshot()
    assert after.locked == [first] and after.names[first] == "lax zone"
    assert after.members(first).tolist() == sorted(rows[4:]) and after.labels[rows[3]] == other
    expect(review.progress).to_have_text("31% of rows signed off")
    assert review.cluster != first

    review.press("z")
    assert review.cluster == first and not project.snapshot().locked
    rows = review.rows
    for key in ("ArrowDown", "Space", "ArrowDown", "1", "t"):
        page.keyboard.press(key)
    page.keyboard.type("odd one")
    review.press("Enter")
    assert project.snapshot().name_at(rows[0]) == "odd one" and rows[1] not in review.rows

    review.tick(*review.rows[:1])
    review.tick(review.rows[-1], run=True)
    review.press("x")
    expect(review.status).to_contain_text("That is every row")
    assert review.ticked == review.rows
    review.click("Clear marks")

    now = project.snapshot()
    rival = int(now.runner_up[~now.pinned].max())
    review.open(rival)
    refused, *taken = review.offered
    review.press("a")
    review.tick(refused)
    review.sign_off("larger")
    assert set(project.snapshot().members(rival)) == {*now.members(rival), *taken}
    while (cluster := review.cluster) is not None:
        review.sign_off(f"kind {cluster}")
    expect(review.progress).to_have_text("100% of rows signed off")
    review.button("Go to Export").click()
    expect(page).to_have_url(re.compile("/export"))
    page.get_by_role("link", name="Review").click()
    expect(review.root).to_contain_text("Every cluster is signed off")


def test_rows_are_found_selected_and_labelled(page, server, project):
    table = RowsPage(page, f"{server.url}/rows?project={project.id}")
    assert table.rows == list(range(120))
    table.press("]")
    assert table.rows == list(range(120, 150))
    table.search("coast rocky")
    assert table.rows == list(range(50, 100))
    table.choose("Filter by a column", "size")
    table.enter("size from", "100")
    table.click("size")
    sizes = project.dataset.table["size"].astype(float)[50:100]
    wanted = sizes[sizes >= 100].sort_values(kind="stable").index.tolist()
    assert table.rows == wanted

    table.press("a")
    table.tick(wanted[0])
    table.label("gull")
    now = project.snapshot()
    assert np.flatnonzero(now.pinned).tolist() == sorted(wanted[1:])
    assert now.name_at(wanted[1]) == "gull"

    table.click("Clear filters")
    table.choose("Pin a column", MARKUP)
    expect(table.lines.first.locator("td").first).to_have_text(MARKUP)
    # Ten clicks and a command within one turn of the browser, so that none waits for a reply.
    table.root.evaluate("""sheet => {
        for (let row = 0; row < 10; row++) sheet.querySelector(`[data-row="${row}"]`).click();
        sheet.querySelector("[data-submits=aside]").click();
    }""")
    table.wait()
    table.filter("Show only", "Set aside")
    assert sorted(table.rows) == np.flatnonzero(project.snapshot().aside).tolist() == [*range(10)]
    table.filter("Show only", "Set aside")

    table.choose("Column with labels", "checked")
    table.click("Use as labels")
    assert project.snapshot().name_at(120) == "swan"
    table.row(60).get_by_label("More like this").click()
    table.wait()
    assert table.rows[0] == 60 and set(KIND[table.rows[:50]]) == {1}

    table.tick(60, 61, 62)
    table.button("Show on map").click()
    expect(MapPage(page).panel).to_contain_text("3 rows selected")
    page.get_by_role("link", name="Rows", exact=True).click()
    expect(table.selected).to_have_text("3 selected")


def test_class_folders_stay_hidden(page, server, library, tmp_path):
    rng = np.random.default_rng(0)
    with zipfile.ZipFile(tmp_path / "pictures.zip", "w") as archive:
        for number in range(24):
            pixels = rng.integers(60, size=(8, 8), dtype=np.uint8) + number % 2 * 150
            Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
            kind = ["heron", "otter"][number % 2]
            archive.writestr(f"{kind}/{kind}_{number}.png", file.getvalue())
    dataset = read_dataset(tmp_path / "pictures.zip")
    project = library.create(dataset, guess_schema(dataset).with_role("folder", Role.LABEL), 2)

    def assert_hidden(part):
        expect(part.locator("img").first).to_be_visible()
        assert not re.search("heron|otter", re.sub(r'base64,[^")]+', "", part.inner_html()))

    assert_hidden(MapPage(page, f"{server.url}/map?project={project.id}").panel)
    page.get_by_role("searchbox").first.fill("otter")
    expect(MapPage(page).panel).to_contain_text("No rows found")
    page.get_by_role("link", name="Review").click()
    assert_hidden(ReviewPage(page).root)
    page.get_by_role("link", name="Rows", exact=True).click()
    table = RowsPage(page)
    table.click("Table")
    assert_hidden(table.root)
    table.search("otter")
    expect(table.matching).to_have_text("0 of 24 rows")
