"""The Review page's side of the conversation with the browser."""

import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Schema
from pairloom.insight.review_order import near_misses, review_order
from pairloom.insight.signed_off import signed_off
from pairloom.project import Commands, Project, StorageError
from pairloom.ui.review_page.page import ReviewPage
from pairloom.ui.sheet.exchange import Exchange


@pytest.fixture
def project():
    """Three clusters, of which the first is three times the size of the others."""
    kind = np.repeat([0, 1, 2], [60, 20, 20])
    points = np.eye(3)[kind] * 9 + np.random.default_rng(0).normal(size=(100, 3))
    dataset = Dataset("kinds", pd.DataFrame(index=range(100)), vectors=points)
    return Project.in_memory(dataset, Schema(), 3)


def open_page(project):
    exchange = Exchange(project.id, "review", ReviewPage())
    first = exchange.respond(project, "ann", {})
    known = {"project": project.id, "data": first["data"], "have": dict(first["versions"])}
    return first, lambda **mail: exchange.respond(project, "ann", known | mail)


def sign_off(first, **changed):
    event = {"type": "review", "uid": "1", "data": first["data"], "name": "wrens", "lock": True}
    return event | {"cluster": first["facts"]["cluster"], "strangers": [], "moves": []} | changed


def test_an_idle_page_is_sent_no_rows(project):
    first, send = open_page(project)
    assert first["parts"]["rows"] and send(view=first["view"])["parts"] == {}


def test_a_click_waits_for_the_disk_and_is_saved_once(project, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    first, send = open_page(project)
    events = [sign_off(first), {"type": "undo", "uid": "2"}, sign_off(first, uid="3", name="gulls")]
    with monkeypatch.context() as patch:
        patch.setattr(Project, "edit", full)
        reply = send(events=events)
    assert reply["stuck"] and reply["saved"] == {} and "The disk is full" in reply["status"]
    assert send(events=events)["saved"] == {"1": True, "2": True, "3": True}
    revision = project.revision
    open_page(project)[1](events=events)  # as after a restart
    assert project.revision == revision and [*project.snapshot().names.values()] == ["gulls"]


def test_a_click_on_other_data_is_refused_and_the_page_stays(project):
    first, send = open_page(project)
    reply = send(events=[sign_off(first, data="older")], view=first["view"] | {"onward": True})
    assert reply["saved"] == {"1": False} and reply["trouble"] and not project.snapshot().locked
    assert reply["facts"]["cluster"] == first["facts"]["cluster"]


def test_an_outsize_cluster_is_reviewed_late_and_a_postponed_one_last(project):
    snapshot = project.snapshot()
    first, second, large = review_order(snapshot)
    assert large == snapshot.labels[0]
    assert review_order(snapshot, [first]) == [second, large, first]


def test_a_stranger_is_not_offered_back(project):
    cluster = int(project.snapshot().labels[0])
    Commands(project, "ann").rule_out([0], [cluster])
    assert 0 not in near_misses(project.snapshot(), cluster)


def test_progress_counts_the_rows_that_are_in_clusters(project):
    do = Commands(project, "ann")
    do.set_aside(range(20))
    assert signed_off(project.snapshot()).outlook == ""
    do.sign_off(int(project.snapshot().labels[99]), "swans")
    done = signed_off(project.snapshot())
    assert (done.headline, done.others) == ("25% of rows signed off", 60)
    assert 0.6 < done.right[0] < done.right[1] == 1
