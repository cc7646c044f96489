"""The Review and Rows pages take names and odd columns as the map does."""

import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema
from pairloom.project import Commands, Project
from pairloom.ui.review_page.page import ReviewPage
from pairloom.ui.row_browser.page import RowsPage
from pairloom.ui.sheet.exchange import Exchange


@pytest.fixture
def project(monkeypatch):
    selection = {}
    monkeypatch.setattr("pairloom.ui.shared_selection._latest", lambda: selection)
    rows = np.arange(40)
    table = pd.DataFrame(
        {"x": rows // 20 * 100.0 + rows, "serial": [str(10**17 + r) for r in range(40)]}
    )
    schema = Schema({"x": Role.NUMBER, "serial": Role.DISPLAY})
    return Project.in_memory(Dataset("birds", table), schema, 2)


def talk_to(project, page):
    exchange, known = Exchange(project.id, "", page), {"project": project.id, "data": ""}
    return lambda **mail: exchange.respond(project, "ann", known | mail)


@pytest.mark.parametrize("page", [RowsPage, ReviewPage])
def test_a_name_in_another_case_makes_no_second_cluster(project, page):
    Commands(project, "ann").label([0], "Sea birds")
    event = {"type": "label", "rows": [39], "value": "sea Birds"}
    if page is ReviewPage:
        event = {"type": "review", "cluster": int(project.snapshot().labels[39]), "name": ""}
        event |= {"lock": False, "strangers": [], "moves": [[39, "sea Birds"]]}
    talk_to(project, page())(events=[event | {"uid": "1", "data": ""}])
    now = project.snapshot()
    assert now.name_at(39) == "Sea birds" and len(now.names) == 1


def test_long_serial_numbers_can_be_filtered(project):
    reply = talk_to(project, RowsPage())(view={"filtered": ["serial"]})
    assert 'class="histogram"' in reply["parts"]["facets"]


def test_a_link_is_followed_once_though_its_mail_comes_again(project):
    send, link = talk_to(project, RowsPage()), {"page": "map"}
    assert [send(leaving=link, stamp=at)["leaving"] for at in (1, 1, 2)] == [link, None, link]
