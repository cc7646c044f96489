"""Once a project is large, no button on the Export page writes its file in the server."""

import pickle
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import streamlit as st
from sklearn.datasets import load_wine
from streamlit.testing.v1 import AppTest

from harness import ROOT
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Library, jobs
from pairloom.ui.export import files


def test_every_file_but_the_projects_copy_is_made_from_what_a_worker_can_be_sent(home, monkeypatch):
    table = load_wine(as_frame=True).data.assign(x=np.arange(178.0), y=np.arange(178.0))
    roles = dict.fromkeys(table, Role.NUMBER) | {"x": Role.MAP_X, "y": Role.MAP_Y}
    buttons, sent = {}, []

    def submit(*call):
        function, *arguments = pickle.loads(pickle.dumps(call))
        sent.append(function(*arguments, progress=None))
        return SimpleNamespace(wait=lambda: True, state="done")

    with closing(Library(home)) as library:
        project = library.create(Dataset("wine", table), Schema(roles), 3)
        visit = SimpleNamespace(project=project, project_id=project.id, library=library)
        visit.author, visit.demo = "ann", True
        monkeypatch.setattr("pairloom.ui.frame.frame", lambda title: visit)
        monkeypatch.setattr(files, "QUICK_ROWS", 100)
        monkeypatch.setattr(jobs, "submit", submit)
        monkeypatch.setattr(st, "download_button", lambda a, b, *_, **__: buttons.update({a: b}))
        assert not AppTest.from_file(ROOT / "pages/export.py", default_timeout=60).run().exception
        for label, content in buttons.items():
            before = len(sent)
            assert content() and len(sent) - before == (label != "Project file")
    assert {"CSV", "Excel", "Report", "Pairs CSV", "Clusters CSV", "ZIP"} < buttons.keys()
