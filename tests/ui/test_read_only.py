import pytest
from streamlit.testing.v1 import AppTest

from harness import ROOT
from pairloom.project import Library
from pairloom.ui import frame
from pairloom.ui.access import Visitor
from pairloom.ui.access.gates import Identity
from samples import blobs_project


@pytest.mark.parametrize("page", ["clusters", "pairs", "progress", "encoder", "data", "export"])
def test_a_read_only_project_is_shown_under_a_notice(home, monkeypatch, page):
    library = Library(home)
    project = blobs_project(library)
    monkeypatch.setattr(frame, "admit", lambda: Visitor(Identity("ann"), library))
    monkeypatch.setattr("os.access", lambda path, *_, **__: ".pairloom" not in str(path))
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page(f"pages/{page}.py")
    app.query_params["project"] = project.id
    assert not app.run().exception
    assert "changes cannot be saved" in app.warning[0].value
