"""The rules of Windows and macOS, as far as any system can check them."""

import ast
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest

import pairloom
from pairloom.cli.output import say, show_progress
from pairloom.data.file_names import safe_name
from pairloom.errors import InputError
from pairloom.exchange.files import open_output
from pairloom.project import Library, Project
from pairloom.project.store import Store, address_of
from samples import blobs_project


def test_a_network_drive_is_part_of_the_path_and_not_a_host():
    path = PureWindowsPath(r"\\server\lab data\a.pairloom")
    address = urlsplit(address_of(SimpleNamespace(resolve=lambda: path), "rw"))
    assert (address.netloc, unquote(address.path)) == ("", str(path))


def test_a_project_is_saved_and_copied_under_a_name_that_a_uri_would_misread(tmp_path):
    folder = tmp_path / "100%25 #1 & größe"
    with closing(Library(folder)) as library:
        blobs_project(library).save_copy(copy := folder / "copy #2")
    with closing(Project.from_file(copy)) as project:
        assert len(project.source.ids) == 160


def test_a_commit_asks_macos_to_empty_the_drives_cache(tmp_path):
    with closing(Store.create(tmp_path / "a")) as store, store.transaction() as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_a_refused_file_is_not_left_open(tmp_path, monkeypatch):
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda *a, **k: opened.append(connect(*a, **k)) or opened[-1]
    )
    (tmp_path / "empty").touch()
    with pytest.raises(InputError, match="not a Pairloom project"):
        Store.open(tmp_path / "empty")
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        opened[0].execute("SELECT 1")


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere, the file is simply replaced")
def test_an_output_that_excel_holds_is_refused_before_the_work(tmp_path):
    import _winapi as api

    (out := tmp_path / "rows.csv").touch()
    others_may_only_read = 1
    held = api.CreateFile(
        str(out), api.GENERIC_READ, others_may_only_read, 0, api.OPEN_EXISTING, 0, 0
    )
    with pytest.raises(InputError, match="such as Excel"), open_output(out):
        pytest.fail("the work began")
    api.CloseHandle(held)
    with open_output(out) as file:
        file.write(b"new")
    assert out.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("given", "safe"),
    [
        ("aux.csv", "_aux.csv"),
        ("COM1 .tar.gz", "_COM1 .tar.gz"),
        ("conout$", "_conout$"),
        ("console.csv", "console.csv"),
        ("a.csv:stream", "a.csv_stream"),
        ("..\\up. ", "_up"),
    ],
)
def test_a_users_name_is_never_a_device_a_stream_or_a_path(given, safe):
    assert safe_name(given) == safe


def test_progress_needs_no_escape_code_and_stays_on_one_line(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    show_progress(0.5, "Finding the neighbours of every row")
    say("Done")
    line = ""
    for written in capsys.readouterr().err.rstrip("\n").split("\r"):
        assert len(written) < 20 and written.isprintable()
        line = written + line[len(written) :]
    assert line.rstrip() == "Done"


def test_no_text_is_read_in_the_systems_own_encoding():
    calls = [
        (path.name, node)
        for path in Path(pairloom.__file__).parent.rglob("*.py")
        if "read_text" in (source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "read_text"
    ]
    assert calls and not [name for name, call in calls if not (call.args or call.keywords)]
