import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from harness import settle
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Commands, Library, Link

MARKUP = "![x](http://127.0.0.1:9/x) <img src=x onerror=alert(1)>"


@pytest.fixture
def project(server):
    """Three blobs with a map of their own. Row i is named r{i} and lies in blob i % 3."""
    blob = np.arange(60) % 3
    xy = np.array([[-9, 0], [9, 0], [0, 15]])[blob] + np.random.default_rng(0).normal(size=(60, 2))
    table = pd.DataFrame(np.tile(xy, 2), columns=["x", "y", "u", "v"])
    table = table.assign(id=[f"r{row}" for row in range(60)], lot=["", MARKUP, ""] * 2 + [""] * 54)
    roles = [Role.NUMBER, Role.NUMBER, Role.MAP_X, Role.MAP_Y, Role.ID, Role.DISPLAY]
    schema = Schema(dict(zip(table, roles, strict=True)))
    project = Library(server.home).create(Dataset("blobs.csv", table.astype("str")), schema, 3)
    project.commit("ann", "link", [Link("r0", "r3", True), Link("r0", "r1", False, note=MARKUP)])
    return project


@pytest.fixture
def export(page, server, project):
    page.goto(f"{server.url}/export?project={project.id}")
    page.get_by_text("See how the file looks").click()
    expect(page.get_by_text("Preview of pairs.json")).to_be_visible()
    settle(page)
    return page


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).locator("visible=true").first.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def upload(page, tab, name, text):
    page.get_by_role("tab", name=tab).click()
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_role("tabpanel", name=tab).locator("input[type=file]").first.set_input_files(file)


def test_downloads_are_current_and_the_report_opens_offline(export, project, new_page, tmp_path):
    project.commit("bob", "link", [Link("r1", "r5", True)])
    snapshot = project.snapshot()
    Commands(project, "bob").name(snapshot.labels[0], MARKUP)

    pairs = pd.read_csv(download(export, "Pairs CSV", tmp_path))
    assert pairs.id_b.tolist() == ["r3", "r1", "r5"]
    rows = pd.read_excel(download(export, "Excel", tmp_path), engine="openpyxl")
    assert rows.cluster.tolist() == (snapshot.labels + 1).tolist()
    with zipfile.ZipFile(download(export, "ZIP", tmp_path)) as bundle:
        assert b'"ml": [[0, 3], [1, 5]]' in bundle.read("pairs.json")
    copy = Library(tmp_path).adopt(download(export, "Project file", tmp_path))
    assert copy.state == project.state

    report, requests = download(export, "Report", tmp_path).as_uri(), []
    reader = new_page(offline=True, java_script_enabled=False)
    reader.on("request", lambda request: requests.append(request.url))
    reader.goto(report)
    expect(reader.get_by_role("img", name="Map of the rows")).to_have_count(2)
    expect(reader.get_by_role("heading", name=MARKUP)).to_be_visible()
    listed = reader.get_by_role("table").filter(has_text="must-link")
    expect(listed.get_by_role("row")).to_have_count(4)
    assert requests == [report]


def test_pairs_and_new_rows_are_brought_in(export, project, tmp_path):
    page = export
    upload(page, "Import pairs", "r.txt", "2 4 1\n3 60 1\n")
    expect(page.get_by_text("seems to count from 1")).to_be_visible()
    page.get_by_role("radiogroup").get_by_text("1", exact=True).click()
    expect(page.get_by_text("1 pair would contradict others")).to_be_visible()
    page.get_by_role("button", name="Add 2 pairs").click()
    expect(page.get_by_role("button", name="Resolve 1 conflict")).to_be_visible()
    assert [conflict.chain for conflict in project.snapshot().conflicts] == [("r1", "r3", "r0")]

    upload(page, "Import pairs", "ids.csv", f"id_a,id_b,type\nr8,r11,ml\nr8,{MARKUP},cl\n")
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()

    page.get_by_role("tab", name="Pairs from a column").click()
    page.get_by_role("combobox", name="A column that marks replicates").click()
    page.get_by_role("option", name="lot").click()
    page.get_by_role("button", name="Add 1 pair").click()
    expect(page.get_by_text("Added 1 pair.")).to_be_visible()
    assert ("r1", "r4", True) in project.state.pairs

    upload(page, "Label a new file", "next.csv", "x,y\n0.5,15\n-9.5,0\n")
    expect(page.get_by_text("Where the 2 new rows fall")).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("tabpanel", name="Label a new file").get_by_text("CSV").last.click()
    labelled = pd.read_csv(started.value.path())
    assert labelled.cluster.tolist() == (project.snapshot().labels[[11, 9]] + 1).tolist()
