"""The closer look at a cluster."""

from types import SimpleNamespace

import pandas as pd
from streamlit.testing.v1 import AppTest

from harness import ROOT
from pairloom.data import Dataset, Role, Schema
from pairloom.project import Commands, Project
from pairloom.project.describing import MAX_DESCRIPTION


def test_two_long_descriptions_are_shown_whole_after_a_merge(monkeypatch):
    table = pd.DataFrame({"x": [float(row**2) for row in range(12)]})
    project = Project.in_memory(Dataset("squares", table), Schema({"x": Role.NUMBER}), 2)
    do, texts = Commands(project, "eve"), ["a" * MAX_DESCRIPTION, "b" * MAX_DESCRIPTION]
    for cluster, text in enumerate(texts):
        do.describe(cluster, text)
    do.merge(0, 1)
    visit = SimpleNamespace(project=project, project_id="", author="eve", library=None, commands=do)
    monkeypatch.setattr("pairloom.ui.frame.frame", lambda title: visit)
    app = AppTest.from_file(ROOT / "pages" / "clusters.py", default_timeout=60).run()
    [box] = app.button("more-0").click().run().text_area
    assert box.value == "\n".join(texts) and box.max_chars >= len(box.value)
