"""What the app preselects, and what it says when a model cannot be had."""

import shutil

import pandas as pd
import pytest
from huggingface_hub import constants
from PIL import Image
from streamlit.testing.v1 import AppTest

from harness import ROOT
from pairloom.data import load_example
from pairloom.data.models import catalogue
from pairloom.project import Library
from pairloom.ui import models
from pairloom.ui.home.upload import Upload


def uploaded(path):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=90)
    app.session_state["remembered:upload"] = Upload([path])
    return app.run()


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


def test_offline_the_app_says_so_and_one_click_opens_by_words(offline, tmp_path, home):
    load_example("support")[0].table[:30].to_csv(tmp_path / "may.csv", index=False)
    app = uploaded(tmp_path / "may.csv")
    assert app.radio[0].value == "sentences"
    assert "Downloads 24 MB once" in app.radio[0].proto.captions[0]
    assert "offline" in press(app, "Open the map").error[0].value
    assert not press(app, "Compare texts by their words instead").exception
    library = Library(home)
    assert [library.open(each.id).schema.text_model for each in library.recent()] == ["words"]
    library.close()


@pytest.mark.parametrize("installed", [False, True])
def test_the_extras_models_are_preselected_or_else_its_command_is_given(
    installed, offline, tmp_path, monkeypatch
):
    monkeypatch.setattr(models, "extra_installed", lambda: installed)
    things = ["Paket", "Geld", "Buch", "Handy", "Formular", "Geschenk"]
    texts = [f"Mein {thing} ist leider immer noch nicht angekommen" for thing in things]
    pd.DataFrame({"Nachricht": texts}).to_csv(tmp_path / "mai.csv", index=False)
    (tmp_path / "shots").mkdir()
    for shade in range(3):
        Image.new("L", (9, 9), 90 * shade).save(tmp_path / "shots" / f"{shade}.png")
    shutil.make_archive(tmp_path / "shots", "zip", tmp_path / "shots")

    for file, by_model, plain, size in [
        ("mai.csv", "sentences", "words", "480 MB"),
        ("shots.zip", "objects", "shades", "88 MB"),
    ]:
        app = uploaded(tmp_path / file)
        assert app.radio[0].value == (by_model if installed else plain)
        assert (size in app.radio[0].proto.captions[0]) == installed
        assert any("[models]" in code.value for code in app.code) != installed


def test_a_demo_is_a_server_for_others(monkeypatch):
    monkeypatch.setattr(catalogue, "_serving_others", False)
    monkeypatch.setenv("PAIRLOOM_DEMO", "1")
    AppTest.from_file(ROOT / "app.py", default_timeout=90).run()
    assert catalogue.permitted_names() == []
