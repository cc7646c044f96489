import pytest


@pytest.fixture
def _share_the_groundwork():
    """Not here: these tests change the engine's constants, and check that it repeats itself."""
