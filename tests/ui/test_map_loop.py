"""The map's side of the conversation with the browser, without a browser."""

import threading

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import Delaunay

from map_mail import Browser
from pairloom.cluster import LocalClustering
from pairloom.project import Link, StorageError
from pairloom.ui.map.focus import inside
from pairloom.ui.map.session import MapSession
from pairloom.ui.palette import N_COLOURS, appearance, cluster_colour
from samples import blobs_table


@pytest.fixture
def browser():
    return Browser(blobs_table())


def test_resent_events_are_saved_once_even_after_a_restart(browser):
    link = browser.event(type="link", a=0, b=50, same=True)
    events = [link, browser.event(type="link", a=1, b=2, same=True), browser.event(type="undo")]
    for _ in range(2):
        browser.send(*events)
        assert browser.header["acknowledged"] == [event["uid"] for event in events]
        assert (browser.project.revision, browser.header["pairs"]) == (3, 1)
        browser.session = MapSession()


def test_the_rows_that_moved_are_counted_and_marked(browser):
    before = browser.arrays["paint"]
    html = browser.send(browser.event(type="link", a=0, b=50, same=True))
    moved = np.flatnonzero(browser.arrays["paint"] != before)
    assert browser.arrays["moved"].tolist() == moved.tolist() != []
    assert f"Must-link added. {len(moved)} row" in html["status"]


def test_only_what_the_browser_lacks_is_sent(browser):
    browser.send(browser.event(type="link", a=0, b=1, same=True), have=browser.header["versions"])
    assert list(browser.arrays) == ["edges"]


def test_a_refused_event_is_acknowledged_and_the_next_still_counts(browser):
    events = [
        browser.event(type="count", value="many"),
        browser.event(type="move", value="0"),
        browser.event(type="link", a=0, b=1, same=True, data="older data"),
        browser.event(type="link", a=0, b=160, same=True),
        browser.event(type="link", a=0, b=2, same=True),
    ]
    assert "no longer in the data" in browser.send(*events)["status"]
    assert (len(browser.header["acknowledged"]), browser.header["pairs"]) == (5, 1)


def test_a_click_that_cannot_be_saved_is_not_acknowledged(browser, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    link = browser.event(type="link", a=0, b=1, same=True)
    with monkeypatch.context() as patch:
        patch.setattr(browser.project, "edit", full)
        assert "disk is full" in browser.send(link)["status"]
        assert browser.header["acknowledged"] == []
    assert "Must-link added" in browser.send(link)["status"]


def test_answering_everything_on_four_rows_leaves_nothing_to_ask():
    browser = Browser(blobs_table(n_blobs=2, size=2), n_clusters=2)
    for _ in range(12):
        if question := browser.header["question"]:
            a, b = question
            browser.send(browser.event(type="answer", a=a, b=b, same=a // 2 == b // 2), ask="pair")
    assert "Nothing left to ask" in browser.header["panel"]


def test_a_changed_number_of_clusters_is_explained():
    browser = Browser(blobs_table(), n_clusters=2)
    triangle = [(0, 50), (50, 90), (0, 90)]
    html = browser.send(*(browser.event(type="link", a=a, b=b, same=False) for a, b in triangle))
    [note] = browser.project.snapshot().notes
    assert len(set(browser.arrays["paint"])) == 3
    assert note in html["notes"]


def test_before_the_pairs_shows_the_first_clusters(browser):
    start = browser.arrays["paint"]
    browser.send(browser.event(type="link", a=0, b=50, same=True), before=True)
    assert (pd.crosstab(start, browser.arrays["paint"]) > 0).sum().eq(1).all()
    assert len(browser.arrays["edges"]) == 0


def test_colouring_by_a_column_follows_its_values(browser):
    browser.send(colourBy="column:kind")
    assert browser.arrays["paint"].tolist() == np.repeat([1, 2, 3, 4], 40).tolist()
    browser.send(colourBy="column:x")
    by_value = np.argsort(blobs_table()["x"].astype(float))
    assert (np.diff(browser.arrays["paint"][by_value].astype(int)) >= 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_lasso_holds_the_points_of_its_triangulation(seed):
    rng = np.random.default_rng(seed)
    angles = np.sort(rng.uniform(0, 2 * np.pi, 9))
    outline, points = np.column_stack([np.cos(angles), np.sin(angles)]), rng.normal(size=(500, 2))
    wanted = np.flatnonzero(Delaunay(outline).find_simplex(points) >= 0).tolist()
    for drawn in (outline, outline[::-1], np.tile(outline, (2, 1))):
        assert inside(points, drawn).tolist() == wanted


def test_colours_are_distinct_and_the_first_dozen_stay_apart_for_colour_blind_eyes():
    colours = [cluster_colour(cluster) for cluster in range(N_COLOURS)]
    assert len(set(colours)) == N_COLOURS
    lab = appearance(np.array([list(bytes.fromhex(colour[1:])) for colour in colours[:12]]))
    gaps = np.linalg.norm(lab[:, :, None] - lab[:, None], axis=-1) + np.eye(12)
    assert gaps.min() > 0.06  # three times the smallest difference that can be seen


@pytest.fixture
def hanging(monkeypatch):
    """An engine that hangs on any cannot-link until the event is set."""
    released, working = threading.Event(), LocalClustering.update

    def update(self, must_link=None, cannot_link=None, *args, **options):
        if cannot_link is not None and len(cannot_link):
            released.wait()
        return working(self, must_link, cannot_link, *args, **options)

    monkeypatch.setattr(LocalClustering, "update", update)
    monkeypatch.setattr("pairloom.ui.map.session.PATIENCE_SECONDS", 0.2)
    yield released
    released.set()


def until_clustered(browser, *events):
    browser.send(*events)
    while browser.session.busy:
        browser.send(*events)


def test_undo_takes_back_what_hangs_and_what_was_saved_after_it(browser, hanging):
    link = browser.event(type="link", a=0, b=1, same=False)
    count = browser.event(type="count", value="2")
    assert "Still forming" in browser.send(link, count)["status"]
    assert browser.header["acknowledged"] == [link["uid"], count["uid"]]
    until_clustered(browser, browser.event(type="undo"), browser.event(type="undo"))
    now = browser.project.snapshot()
    assert (now.pairs, now.n_clusters) == ([], 4)


def test_clicks_made_while_the_engine_is_slow_are_all_saved_once(browser, hanging):
    answer = browser.event(type="answer", a=0, b=1, same=False)
    count = browser.event(type="count", step=1)
    browser.send(answer, count)
    assert browser.header["acknowledged"] == [count["uid"]]
    hanging.set()
    while len(browser.header["acknowledged"]) < 2:
        until_clustered(browser, answer, count)
    assert (browser.project.revision, browser.project.snapshot().n_clusters) == (2, 5)


def test_a_gesture_is_painted_without_the_engine(browser, monkeypatch):
    released, working = threading.Event(), LocalClustering.update
    monkeypatch.setattr(
        LocalClustering, "update", lambda *a, **k: released.wait() and working(*a, **k)
    )
    try:
        html = browser.send(browser.event(type="merge", cluster=0, value="1"))
    finally:
        released.set()
    assert "Clusters merged. 40 rows moved" in html["status"]
    browser.project.prepare()
    assert browser.send()["status"] == html["status"]


def test_a_flip_keeps_the_note_and_revives_nothing(browser):
    browser.project.commit("Bo", "pair", [Link("r0", "r1", True, note="twins")])
    browser.send(browser.event(type="flip", a=0, b=1, same=True))
    assert [(p.same, p.note) for p in browser.project.snapshot().pairs] == [(False, "twins")]
    browser.send(browser.event(type="remove", a=0, b=1, same=False))
    html = browser.send(browser.event(type="flip", a=0, b=1, same=False))
    assert "flipped or deleted" in html["status"]
    assert browser.project.snapshot().pairs == []
