import os

import pytest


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
