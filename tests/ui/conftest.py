import pytest

from harness import PATIENCE
from pairloom.ui.map import session
from pairloom.ui.sheet import exchange


@pytest.fixture(autouse=True)
def _wait_for_the_engine(monkeypatch):
    """A page soon stops waiting and asks again. These tests ask once, maybe as numba compiles."""
    for module in (session, exchange):
        monkeypatch.setattr(module, "PATIENCE_SECONDS", PATIENCE)
