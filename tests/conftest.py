import os
import sys

import pytest
import streamlit as st


@pytest.fixture(scope="session", autouse=True)
def _keep_clear_of_the_users_own(tmp_path_factory):
    """Wider-scoped fixtures run before ``home``; they too must not touch real projects."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PAIRLOOM_")]:
            patch.delenv(name)
        patch.setenv("PAIRLOOM_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty PAIRLOOM_HOME for each test."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PAIRLOOM_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def _restore_main(monkeypatch):
    """AppTest leaves its page as ``__main__``, which a later test's subprocesses would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(autouse=True)
def _visit_from_this_computer(monkeypatch):
    """AppTest has no server and no browser, so give the gate what a local visit would."""
    st.config.set_option("server.address", "127.0.0.1")
    monkeypatch.setattr(type(st.context), "headers", {"Host": "127.0.0.1:8501"})


def pytest_xdist_auto_num_workers(config):
    """Spread the whole suite over the cores; run a selection in this process."""
    if config.args_source is pytest.Config.ArgsSource.ARGS or config.option.keyword:
        return 0
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(pool, "1")  # the workers would otherwise fight over the cores
    return min(os.cpu_count() or 1, 4)
