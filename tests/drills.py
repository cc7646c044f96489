"""Hard use of a real server from a real browser. Each drill asserts that nothing is lost.

The tests run them briefly, and benchmarks/reliability.py at length.
"""

import sqlite3
import threading
from contextlib import ExitStack, closing

import numpy as np
import psutil
from playwright.sync_api import expect

from clicker import Clicker
from harness import Server, settle, visitor
from map_page import MapPage
from pairloom.data import Dataset, load_example
from pairloom.project import Library


def add_project(home, dataset, schema, n_clusters):
    with closing(Library(home)) as library:
        return library.create(dataset, schema, n_clusters).id


def add_digits(home):
    dataset, schema = load_example("digits")
    return add_project(home, dataset, schema, 10), dataset.table["digit"].to_numpy()


def map_url(server, project_id):
    return f"{server.url}/map?project={project_id}"


def stored_edits(home, project_id):
    """The ids of a project's edits in order, read from its file with none of the app's code."""
    with closing(sqlite3.connect(home / "projects" / f"{project_id}.pairloom")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [uid for (uid,) in db.execute("SELECT uid FROM edits ORDER BY seq")]


def kill_during_edits(browser, home, kills):
    """SIGKILL the server at random moments. Return the edits made, and those caught in flight."""
    project_id, y = add_digits(home)
    made, in_flight = [], 0
    with Server(home) as server, visitor(browser) as page:
        url = map_url(server, project_id)
        clicker = Clicker(page, y).open(url)
        for _ in range(kills):
            killer = threading.Timer(clicker.random.uniform(0.1, 0.6), server.process.kill)
            killer.start()
            while killer.is_alive():
                clicker.link()
            server.process.wait()
            posted, unacknowledged = clicker.posted()
            made = list(dict.fromkeys(made + posted))
            in_flight += len(unacknowledged)
            stored = stored_edits(home, project_id)
            assert stored == made[: len(stored)], "an edit was doubled or is out of order"
            assert set(made) - set(unacknowledged) <= set(stored), "an acknowledged edit was lost"
            server.restart()
            clicker.open(url).wait_until_saved()
        assert stored_edits(home, project_id) == made, "an edit in flight was not sent again"
    return len(made), in_flight


def click_together(browser, home, visitors, rounds, env=None, slow_project=None):
    """Visitors click at once: half of them in one project, the rest in one each.

    One more may open `slow_project` meanwhile. Return the edits made, and how long each took to
    show.
    """
    shared, y = add_digits(home)
    projects = [add_digits(home)[0] if i % 2 else shared for i in range(visitors)]
    with Server(home, env=env) as server, ExitStack() as pages:
        clickers = [Clicker(pages.enter_context(visitor(browser)), y, i) for i in range(visitors)]
        for clicker, project_id in zip(clickers, projects, strict=True):
            clicker.page.goto(map_url(server, project_id), wait_until="commit")
        for clicker, project_id in zip(clickers, projects, strict=True):
            clicker.open(map_url(server, project_id))
        if slow_project:
            pages.enter_context(visitor(browser)).goto(map_url(server, slow_project))
        waits = []
        for _ in range(rounds):
            for clicker in clickers:
                clicker.link()
            clickers[1].wait_until_saved()
            waits.append(clickers[1].timed(clickers[1].link))
        made = {project_id: [] for project_id in projects}
        for clicker, project_id in zip(clickers, projects, strict=True):
            clicker.wait_until_saved()
            made[project_id] += clicker.posted()[0]
        for project_id, edits in made.items():
            assert sorted(stored_edits(home, project_id)) == sorted(edits)
        total = sum(map(len, made.values()))
        assert total == (visitors + 1) * rounds
        assert server.process.poll() is None and "Traceback" not in server.log
    return total, waits


def memory_over_clicks(browser, home, clicks):
    """The server's resident bytes after each pair."""
    project_id, y = add_digits(home)
    with Server(home) as server, visitor(browser) as page:
        clicker = Clicker(page, y).open(map_url(server, project_id))
        sizes = []
        for _ in range(clicks // 2):
            clicker.timed(clicker.link)
            sizes.append(psutil.Process(server.process.pid).memory_info().rss)
        assert len(stored_edits(home, project_id)) == clicks // 2
    return sizes


def memory_over_projects(browser, home, project_ids):
    """The server's resident bytes after each project has been opened, each in a new session."""
    with Server(home) as server, visitor(browser) as page:
        clicker, sizes = Clicker(page), []
        for project_id in project_ids:
            clicker.open(map_url(server, project_id))
            sizes.append(psutil.Process(server.process.pid).memory_info().rss)
    return sizes


def work_then_restart(browser, home, dataset, schema, n_clusters, sizes):
    """Name, lock, split, answer and append by hand, `sizes` of each, then kill the server.

    Return how many of the named clusters' rows are still in them, and how many there were.
    """
    n_named, n_locked, n_split, n_answers, n_added = sizes
    table = dataset.table.sample(frac=1, random_state=0, ignore_index=True)
    y, n_rows = table[schema.label_column].to_numpy(), len(table) - n_added
    project_id = add_project(home, Dataset(dataset.name, table[:n_rows]), schema, n_clusters)
    with Server(home) as server, visitor(browser) as page:
        bench = MapPage(page, url := map_url(server, project_id))
        largest = np.argsort(-np.bincount(np.add(bench.clusters, 1))[1:], kind="stable")
        names = {int(cluster): f"Kind {cluster}" for cluster in largest[:n_named]}
        for place, (cluster, name) in enumerate(names.items()):
            bench.open_cluster(f"Cluster {cluster + 1}")
            expect(bench.panel.get_by_placeholder(f"Name cluster {cluster + 1}")).to_be_visible()
            bench.panel.get_by_label("Cluster name").fill(name)
            bench.press("Enter")
            before = np.array(bench.clusters)
            if place < n_split:
                bench.act(bench.button("Split").click)
                assert set(before[before != bench.clusters]) == {cluster}
            elif place < n_split + n_locked:
                bench.act(bench.button("Sign off").click)
        locked, left = list(names)[n_split : n_split + n_locked], np.array(bench.clusters)
        page.keyboard.press("Escape")
        for _ in range(n_answers):
            expect(bench.button("Not sure")).to_be_visible()
            a, b = bench.question
            bench.press("s" if y[a] == y[b] else "d")
        answered = bench.clusters

        page.get_by_role("link", name="Data", exact=True).click()
        expect(page.get_by_test_id("data-report")).to_be_visible()
        settle(page)
        content = table[n_rows:].to_csv(index=False).encode()
        file = {"name": "more.csv", "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("button", name="Add as further rows").click()
        expect(page.get_by_text(f"Added {n_added} rows.")).to_be_visible()
        appended = MapPage(page, url).clusters
        server.restart()
        now = np.array(MapPage(page, url).clusters)

        assert now.tolist() == appended and appended[:n_rows] == answered
        expect(bench.button(f"{n_added} new rows")).to_be_visible()
        expect(page.locator(".legend .lock")).to_have_count(n_locked)
        for cluster, name in names.items():
            entry = page.locator(f'.legend li:has([data-code="{cluster + 1}"])')
            expect(entry.locator(".name")).to_have_text(name)
            was, rows = np.flatnonzero(left == cluster), np.flatnonzero(now == cluster)
            if cluster in locked:
                assert rows.tolist() == was.tolist()
            assert (
                np.isin(was, rows).mean() > 0.5 and np.isin(rows[rows < n_rows], was).mean() > 0.5
            )
        assert "Traceback" not in server.log
    named = np.isin(left, list(names))
    return int((now[:n_rows] == left)[named].sum()), int(named.sum())
