import subprocess
import sys
import tomllib

import pytest

from pairloom.cli import main, serve
from pairloom.data.limits import MAX_BYTES
from pairloom.project import Library


def modules_after(code):
    script = f"import sys\ntry:\n {code}\nfinally:\n print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


@pytest.fixture
def served(monkeypatch):
    """The flags of each launch, in place of the launch."""
    launches = []
    monkeypatch.setattr(serve, "_serve", lambda flags, page="", begin=None: launches.append(flags))
    monkeypatch.setattr(serve.os, "environ", dict(serve.os.environ))
    return launches


def test_the_library_imports_neither_the_app_nor_umap():
    loaded = modules_after("from pairloom import LocalClustering, StochasticKMeansEncoder")
    assert "sklearn" in loaded
    assert not loaded & {"streamlit", "plotly", "umap"}


def test_help_loads_no_large_library():
    loaded = modules_after("from pairloom.cli import main; main(['--help'])")
    assert not loaded & {"numpy", "pandas", "streamlit"}


@pytest.mark.parametrize("flags", [[], ["--server.port", "9000"], ["--server.port=9000"]])
def test_streamlits_flags_pass_through_wherever_they_stand(flags, served, tmp_path, home):
    table = tmp_path / "a.b.csv"
    table.write_text("x,y\n" + "".join(f"{n % 7}.5,{n % 3}.25\n" for n in range(30)))
    assert main(flags) == 0
    assert main(["open", *flags, str(table), "--clusters", "3"]) == 0
    assert served == [flags, flags]
    assert [listing.n_rows for listing in Library(home).recent()] == [30]


def test_other_commands_refuse_streamlits_flags(capsys):
    with pytest.raises(SystemExit):
        main(["cluster", "table.csv", "--server.port", "9000"])
    assert "--server.port applies only to" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["missing.csv", "missing.pairloom", "empty.csv", "empty.pairloom"])
def test_bad_input_is_one_line_and_starts_nothing(name, served, tmp_path, home, capsys):
    if name.startswith("empty"):
        (tmp_path / name).touch()
    assert main(["open", str(tmp_path / name)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("pairloom: ")
    assert name in line
    assert served == []
    assert Library(home).recent() == []


@pytest.mark.parametrize(
    ("flags", "any_host"),
    [
        ([], False),
        (["--server.address", "localhost"], False),
        (["--server.address", "0.0.0.0"], True),
        (["--server.address=0.0.0.0", "--server.allowedHosts", "clusters.example.org"], False),
    ],
)
def test_host_names_open_up_only_with_the_address(flags, any_host):
    assert ("--server.allowedHosts=*" in serve.streamlit_arguments(flags)) is any_host


def test_the_settings_beside_the_app_keep_it_private():
    config = tomllib.loads((serve.app_script().parent / ".streamlit/config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert set(config["server"]["allowedHosts"]) == set(serve.LOOPBACK)
    assert config["browser"]["gatherUsageStats"] is False
    assert config["server"]["maxUploadSize"] * 2**20 <= MAX_BYTES
