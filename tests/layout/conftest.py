import pytest

from pairloom.layout.lean_import import import_umap_lean


@pytest.fixture(autouse=True)
def _import_umap_as_a_worker_does():
    """The plain import spends most of a minute compiling what no map needs."""
    import_umap_lean()
