import os

import pytest
import streamlit as st
from streamlit.runtime.secrets import Secrets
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
    monkeypatch.setattr(type(st.context), "ip_address", None)


@pytest.fixture
def secrets(tmp_path, monkeypatch):
    """Writes secrets.toml, and has Streamlit reload it as its file watcher would."""
    path, store = tmp_path / "secrets.toml", Secrets()
    monkeypatch.setattr(st, "secrets", store)
    monkeypatch.setattr(Secrets, "_maybe_install_file_watchers", lambda _: None)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    option = st.config.get_config_options()["secrets.files"]
    monkeypatch.setattr(option, "_get_val_func", lambda: [str(path)])

    def write(content, name=path.name):
        path.with_name(name).write_bytes(content.encode() if isinstance(content, str) else content)
        store._on_secrets_changed(str(path))

    return write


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
    # Not even with Streamlit's own switch for tests, which a flag or a variable can set.
    monkeypatch.setattr(
        st.config.get_config_options()["global.appTest"], "_get_val_func", lambda: True
    )
    st.config.set_option("server.address", "0.0.0.0")
    assert headers(visit()) == ["This server needs sign-in"]
    st.config.set_option("server.address", "127.0.0.1")
    assert "This server needs sign-in" not in headers(visit())


SHUT = ["Sign-in is not set up correctly"]
LIST = '["someone@example.org"]'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f'PAIRLOOM_PASSWORD = "{PASSWORD}', "Unterminated string"),
        (f"\nPAIRLOOM_PASSWORD = {PASSWORD}", "line 2"),
        (f"PAIRLOOM_PASSWORD = “{PASSWORD}”", "line 1"),
        (f'\ufeffPAIRLOOM_PASSWORD = "{PASSWORD}"', "line 1"),
        (f'PAIRLOOM_PASSWORD = ["{PASSWORD}"]', "must be text"),
        ("PAIRLOOM_PASSWORD = true", "must be text"),
        (f'PAIRLOOM_PASWORD = "{PASSWORD}"', "has PAIRLOOM_PASWORD"),
        (f'pairloom-password = "{PASSWORD}"', "has pairloom-password"),
        (f'password = "{PASSWORD}"', "has password"),
        (f'[pairloom]\npassword = "{PASSWORD}"', "has pairloom.password"),
        (f'[db]\nhost = "x"\nPAIRLOOM_PASSWORD = "{PASSWORD}"', "has db.PAIRLOOM_PASSWORD"),
        (f"[auth]\nalowed_emails = {LIST}", "has auth.alowed_emails"),
        (f"[auth]\nwho = {LIST}", "no allowed_emails"),
        (f"[Auth]\nallowed_emails = {LIST}", "has Auth.allowed_emails"),
        (f"[auth.google]\nallowed_emails = {LIST}", "has auth.google.allowed_emails"),
        (f"[[auth]]\nallowed_emails = {LIST}", "directly under [auth]"),
        (f"allowed_emails = {LIST}", "directly under [auth]"),
        (f'[login]\nwho = {LIST}\ncookie_secret = "{PASSWORD}"', "has login.cookie_secret"),
        ("[auth]\nallowed_emails = true", "list of addresses"),
        (f'PAIRLOOM_PASSWORD = "{PASSWORD}"\n[auth]\nallowedEmail = {LIST}', "auth.allowedEmail"),
    ],
)
def test_faulty_secrets_shut_the_server_and_name_the_cause(content, cause, secrets):
    secrets(content)
    app = visit()
    assert headers(app) == SHUT
    assert cause in words(app)
    assert PASSWORD not in words(app)


def words(app):
    return " ".join(text.value for text in app.markdown).replace("\\", "")


def test_faulty_secrets_shut_the_demo_too_until_they_are_corrected(secrets, monkeypatch):
    monkeypatch.setenv("PAIRLOOM_DEMO", "1")
    secrets("PAIRLOOM_PASSWORD =")
    assert headers(visit()) == SHUT
    secrets(f'PAIRLOOM_PASSWORD = "{PASSWORD}"')
    assert headers(visit()) == ["Sign in"]


def test_secrets_in_another_encoding_shut_the_server(secrets, tmp_path):
    (tmp_path / "secrets.toml").write_text(f'PAIRLOOM_PASSWORD = "{PASSWORD}"', "utf-16")
    assert "not saved as UTF-8" in words(visit())


@pytest.mark.parametrize("name", ["secret.toml", "secrets.toml.txt"])
def test_a_misnamed_secrets_file_shuts_the_server(name, secrets):
    secrets(f'PAIRLOOM_PASSWORD = "{PASSWORD}"', name)
    assert f"{name} is not read" in words(visit())


def test_a_secrets_file_that_was_asked_for_must_exist(secrets, monkeypatch):
    option = st.config.get_config_options()["secrets.files"]
    monkeypatch.setattr(option, "where_defined", "command-line argument or environment variable")
    assert "secrets.toml, which does not exist" in words(visit())


def test_a_misspelt_or_empty_variable_shuts_the_server(monkeypatch):
    monkeypatch.setenv("PAIRLOOM_PASSWD", PASSWORD)
    assert "has PAIRLOOM_PASSWD" in words(visit())
    monkeypatch.setenv("PAIRLOOM_PASSWORD", "")
    assert headers(visit()) == ["This server needs a longer password"]


def test_the_secrets_of_other_apps_ask_for_no_sign_in(secrets):
    secrets('PAIRLOOM_PASSWORD = "…"', "secrets.toml.example")
    assert visit().get("popover")
    secrets('author = "x"\nDB_PASSWORD = "x"\n[connections.db]\npassword = "x"\nclient_id = "x"')
    assert visit().get("popover")


@pytest.mark.parametrize("meanwhile", ["another password", "short", None])
def test_going_back_to_a_password_revives_no_sign_in(meanwhile, monkeypatch):
    monkeypatch.setenv("PAIRLOOM_PASSWORD", PASSWORD)
    tab = sign_in(PASSWORD)
    with monkeypatch.context() as patch:
        patch.delenv("PAIRLOOM_PASSWORD")
        if meanwhile:
            patch.setenv("PAIRLOOM_PASSWORD", meanwhile)
        visit()
    assert headers(tab.run()) == ["Sign in"]


def test_a_change_of_password_that_no_visitor_saw_ends_sign_ins_but_a_slip_does_not(secrets):
    right = f'PAIRLOOM_PASSWORD = "{PASSWORD}"'
    secrets(right)
    tab = sign_in(PASSWORD)
    secrets(right[:-1])
    assert headers(tab.run()) == SHUT
    secrets(right)
    assert tab.run().get("popover")
    secrets('PAIRLOOM_PASSWORD = "another password"')
    secrets(right)
    assert headers(tab.run()) == ["Sign in"]
