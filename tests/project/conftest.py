import pytest

from pairloom.project import Library
from samples import blobs_project


@pytest.fixture
def library(tmp_path):
    library = Library(tmp_path / "library")
    yield library
    library.close()


@pytest.fixture
def project(library):
    """Four blobs of 40 rows: r0-r39, r40-r79 and so on."""
    return blobs_project(library)
