import gc
import os
import pickle
import sys
from hashlib import sha256

import pytest
import streamlit as st

from pairloom.cluster import precomputed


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


def _remembered(function):
    results = {}

    def call(*args):
        key = sha256(pickle.dumps(args)).digest()
        if key not in results:
            results[key] = pickle.dumps(function(*args))
        return pickle.loads(results[key])

    return call


_GROUNDWORK = [
    (owner, name, _remembered(getattr(owner, name)))
    for owner, name in [
        (precomputed.FeatureBank, "build"),
        (precomputed.Ensemble, "build"),
        (precomputed, "with_unaided"),
    ]
]


@pytest.fixture(autouse=True)
def _share_the_groundwork(monkeypatch):
    """Hundreds of tests fit the same few tables. These steps follow from their arguments alone."""
    for patch in _GROUNDWORK:
        monkeypatch.setattr(*patch)


def pytest_configure():
    gc.set_threshold(50_000)  # at the usual 700, collections are a fifth of the cost of an import


def pytest_collection_modifyitems(items):
    """Browser tests that start their own servers go first: at the end, one would idle a core."""
    items.sort(key=lambda item: ("browser" not in item.fixturenames, "server" in item.fixturenames))


def pytest_collection_finish():
    """Modules live for good, and every full collection would otherwise visit them all."""
    gc.freeze()


def pytest_xdist_auto_num_workers(config):
    """Spread the whole suite over the cores; run a selection in this process."""
    if config.args_source is pytest.Config.ArgsSource.ARGS or config.option.keyword:
        return 0
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(pool, "1")  # the workers would otherwise fight over the cores
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    return min(os.cpu_count() or 1, 4)
