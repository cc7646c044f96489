"""Work survives a bad replacement, a missing file and an engine that hangs or fails."""

import sys
from contextlib import closing
from itertools import chain

import numpy as np
from playwright.sync_api import expect

from harness import Server, settle
from map_page import MapPage
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Library, Link
from pairloom.ui.frame import MENUS
from samples import SCHEMA, blobs_table, set_writable

FAULTY_ENGINE = """
import sys, threading
from pairloom.cli import main
from pairloom.cluster import LocalClustering

def update(self, must_link=None, cannot_link=None, *args, working=LocalClustering.update, **more):
    if cannot_link is not None and len(cannot_link):
        threading.Event().wait()
    if must_link is not None and len(must_link):
        raise ZeroDivisionError
    return working(self, must_link, cannot_link, *args, **more)

LocalClustering.update = update
sys.exit(main(sys.argv[1:]))
"""
OWN_MAP = Schema(SCHEMA.roles | {"u": Role.MAP_X, "v": Role.MAP_Y})


def stored(home, *links):
    table = blobs_table().assign(u=lambda t: t.x, v=lambda t: t.y, id=list(map(str, range(160))))
    with closing(Library(home)) as library:
        project = library.create(Dataset("blobs.csv", table), OWN_MAP, 4)
        project.commit("ann", "pair", links)
        return project.id, table


def saved_pairs(home, project_id):
    with closing(Library(home)) as library:
        return list(library.open(project_id).state.pairs)


def test_undo_is_at_hand_while_the_engine_hangs_or_fails(home, page):
    project_id, _ = stored(home)
    with Server(home, command=(sys.executable, "-c", FAULTY_ENGINE)) as server:
        bench = MapPage(page, f"{server.url}/map?project={project_id}")
        a, b = bench.clear_rows(range(160))[::40][:2]
        page.keyboard.press("c")
        bench.click(a, b)
        expect(bench.status).to_contain_text("Still forming the clusters")
        bench.act(page.locator(".bench .undo").click)
        expect(bench.status).to_contain_text("Undid a pair")

        page.locator(".bench .redo").click()
        expect(bench.status).to_contain_text("Still forming the clusters")
        server.restart()
        page.reload()
        page.get_by_role("button", name="Undo a pair").click()
        bench.wait_until_painted()

        page.keyboard.press("m")
        bench.click(a, b)
        expect(page.get_by_role("alert")).to_contain_text("The clusters could not be formed")
        page.get_by_role("button", name="Undo a pair").click()
        bench.wait_until_painted()
        expect(bench.stage).to_have_attribute("data-pending", "0")
        assert "Uncaught app" not in server.log
    assert saved_pairs(home, project_id) == []


def test_clicks_wait_for_a_file_that_is_read_only_or_gone(server, page, new_page):
    project_id, _ = stored(server.home, Link("0", "1", True))
    path = server.home / "projects" / f"{project_id}.pairloom"
    bench, pairs = MapPage(page, f"{server.url}/map?project={project_id}"), new_page()
    pairs.goto(f"{server.url}/pairs?project={project_id}")
    a, b = bench.clear_rows(range(2, 160))[:2]
    delete = pairs.get_by_role("button", name="Delete", exact=True)
    expect(delete).to_be_visible()

    set_writable(path, False)
    delete.click()
    expect(pairs.get_by_role("alert")).to_contain_text("read-only")
    bench.click(a, b)
    expect(bench.status).to_contain_text("read-only")
    away = path.rename(path.with_suffix(".away"))
    for visitor in (page, pairs):
        expect(visitor.get_by_role("alert")).to_contain_text("may have been deleted")
        settle(visitor)
    away.rename(path)
    set_writable(path, True)
    expect(page.locator(".bench [data-pending='0'][data-pairs='1']")).to_be_visible()
    expect(pairs.get_by_role("alert")).to_have_count(0)
    assert [set(pair[:2]) for pair in saved_pairs(server.home, project_id)] == [{str(a), str(b)}]


def test_a_click_on_any_page_of_a_deleted_project_is_explained(server, page):
    project_id, _ = stored(server.home)
    path = server.home / "projects" / f"{project_id}.pairloom"
    page.goto(f"{server.url}/export?project={project_id}")
    page.get_by_role("combobox", name="Format").click()
    path.unlink()
    page.get_by_role("option", name="conclust").click()
    expect(page.get_by_role("alert")).to_contain_text("may have been deleted")
    for name in chain(*MENUS.values()):
        page.goto(f"{server.url}/{name.lower()}?project={project_id}")
        expect(page.get_by_role("alert")).to_contain_text("may have been deleted")


def test_a_renumbered_file_is_asked_about_and_its_replacement_undone(server, page):
    project_id, table = stored(server.home, Link("0", "1", True))
    order = np.random.default_rng(0).permutation(160)
    content = table.iloc[order].assign(id=range(160)).to_csv(index=False).encode()
    page.goto(f"{server.url}/data?project={project_id}")
    expect(page.get_by_test_id("data-report")).to_be_visible()
    settle(page)
    file = {"name": "sorted.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("radio", name="was renumbered")).to_be_checked()
    expect(page.get_by_text("found again, by their content")).to_be_visible()
    page.get_by_role("button", name="Replace the data").click()
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    [pair] = saved_pairs(server.home, project_id)
    assert {order[int(end)] for end in pair[:2]} == {0, 1}

    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_role("tab", name="Import pairs").click()
    settle(page)
    file = {"name": "pairs.txt", "mimeType": "text/plain", "buffer": b"0 2 1\n"}
    page.get_by_role("tabpanel").locator("input[type=file]").first.set_input_files(file)
    page.get_by_text("The rows as they were in blobs.csv").click()
    expect(page.get_by_role("button", name="Add 1 pair")).to_be_visible()

    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undid a change to the data")).to_be_visible()
    assert saved_pairs(server.home, project_id) == [("0", "1", True)]
