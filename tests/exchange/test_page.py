from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from harness import ROOT
from pairloom.exchange.formats import FORMATS


@pytest.mark.parametrize("demo", [False, True])
def test_each_format_is_previewed_and_the_demo_takes_no_uploads(
    demo, blobs, project_of, monkeypatch
):
    project = project_of(blobs, [(0, 3, True)])
    visit = SimpleNamespace(project=project, project_id=project.id, author="ann", demo=demo)
    monkeypatch.setattr("pairloom.ui.frame.frame", lambda title: visit)
    app = AppTest.from_file(str(ROOT / "pages" / "export.py"), default_timeout=60).run()

    assert bool(app.get("file_uploader")) != demo
    previews = {app.selectbox[0].set_value(format).run().code[0].value for format in FORMATS}
    assert not app.exception
    assert len(previews) == len(FORMATS) and "0 3 1" in previews
