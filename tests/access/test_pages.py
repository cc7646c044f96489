import pytest
from streamlit.testing.v1 import AppTest

from harness import ROOT
from pairloom.data import load_example
from pairloom.project import Library
from pairloom.ui import access
from pairloom.ui.access import gates, password

PASSWORD = "a password for tests"
PAGES = ["app.py", *sorted(f"pages/{path.name}" for path in (ROOT / "pages").glob("*.py"))]


@pytest.fixture(autouse=True)
def _fresh_server(monkeypatch):
    monkeypatch.setattr(access, "warm_up", lambda: None)
    monkeypatch.setattr(gates, "_attempts", password.Attempts())
    monkeypatch.setattr(type(gates.st.context), "ip_address", None)


def visit(page="app.py", **query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60)
    if page != "app.py":
        app.switch_page(page)
    app.query_params.update(query)
    return app.run()


def sign_in(typed, name="Reviewer 1"):
    app = visit()
    app.text_input[0].set_value(name)
    app.text_input[1].set_value(typed)
    return app.button[0].click().run()


def headers(app):
    assert not app.exception
    return [header.value for header in app.header]


@pytest.mark.parametrize("page", PAGES)
def test_no_page_touches_a_project_before_sign_in(page, home, monkeypatch):
    project_id = Library(home).create(*load_example("wine"), 3).id
    for method in ("open", "create", "recent"):
        monkeypatch.delattr(Library, method)
    monkeypatch.setenv("PAIRLOOM_PASSWORD", PASSWORD)
    assert headers(visit(page, project=project_id, example="wine")) == ["Sign in"]


def test_wrong_passwords_count_across_sessions(monkeypatch):
    monkeypatch.setenv("PAIRLOOM_PASSWORD", PASSWORD)
    for _ in range(password.MISSES_PER_ADDRESS):
        assert sign_in("a wrong guess").error[0].value == "That is not the password."
    app = sign_in(PASSWORD)
    assert app.error[0].value.startswith("Too many wrong passwords.")
    assert headers(app) == ["Sign in"]


def test_signing_in_takes_a_name(monkeypatch):
    monkeypatch.setenv("PAIRLOOM_PASSWORD", PASSWORD)
    assert sign_in(PASSWORD, " \u200b ").error[0].value.startswith("Give a name")
    assert "Sign in" not in headers(sign_in(PASSWORD))


def test_a_short_password_admits_no_one(monkeypatch):
    monkeypatch.setenv("PAIRLOOM_PASSWORD", "1234")
    assert headers(visit()) == ["This server needs a longer password"]


def test_a_password_guards_the_demo_too(monkeypatch):
    monkeypatch.setenv("PAIRLOOM_PASSWORD", PASSWORD)
    monkeypatch.setenv("PAIRLOOM_DEMO", "1")
    assert headers(visit()) == ["Sign in"]


def test_a_server_on_every_interface_serves_nothing_without_sign_in(monkeypatch):
    options = {"server.address": "0.0.0.0", "global.appTest": False}
    monkeypatch.setattr(gates.st, "get_option", options.get)
    local = {"Host": "127.0.0.1:8501", "Origin": "http://127.0.0.1:8501"}
    monkeypatch.setattr(type(gates.st.context), "headers", local)
    assert headers(visit()) == ["This server needs sign-in"]
    options["server.address"] = "127.0.0.1"
    assert "This server needs sign-in" not in headers(visit())
