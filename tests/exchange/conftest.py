import io

import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema
from pairloom.exchange.bundle import write_bundle
from pairloom.exchange.fingerprints import entries
from pairloom.exchange.importing import match, read_pairs
from pairloom.exchange.pair_export import pair_files
from pairloom.project import Commands, Kind, Link, Project

AWKWARD_IDS = [
    *("007", "7", "1E3", "NA", "None", "9007199254740993", "-5", "0", "µm 1,5"),
    *("=1+1", "'=1+1", "@home", "-x", "'quoted", 'say "hi"; go', "two\nlines", "<b>&</b>"),
]


@pytest.fixture
def blobs():
    """Sixty rows in three far-apart blobs, as text. Row i lies in blob i % 3."""
    blob = np.arange(60) % 3
    xy = np.array([[-9, 0], [9, 0], [0, 15]])[blob] + np.random.default_rng(0).normal(size=(60, 2))
    ids = AWKWARD_IDS + [f"s{row}" for row in range(len(AWKWARD_IDS), 60)]
    return pd.DataFrame({"id": ids, "x": xy[:, 0].round(3), "y": xy[:, 1].round(3)}).astype("str")


@pytest.fixture
def project_of():
    """Make a project from a table, with (row, row, same) pairs."""

    def make(table, pairs=(), n_clusters=3, **roles):
        guessed = {"id": Role.ID, "x": Role.NUMBER, "y": Role.NUMBER} | roles
        schema = Schema({column: guessed.get(column, Role.DISPLAY) for column in table})
        dataset = Dataset("blobs.csv", table.reset_index(drop=True).astype("str"))
        project = Project.in_memory(dataset, schema, n_clusters)
        ids = project.ids
        project.commit("ann", "link", [Link(ids[a], ids[b], same) for a, b, same in pairs])
        return project

    return make


@pytest.fixture
def exported(tmp_path):
    """Write a project's pairs, and return the paths."""

    def write(project, format, bundle=False):
        files = pair_files(project.clustering(), format, entries(project.source))
        if bundle:
            write_bundle(project, format, buffer := io.BytesIO())
            files = {"bundle.zip": buffer.getvalue()}
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return [tmp_path / name for name in files]

    return write


@pytest.fixture
def import_into():
    """Import files into a project, and return its pairs as a set of (id, id, same)."""

    def run(project, paths, base=None):
        for file in (file for path in paths for file in read_pairs(path)):
            found = match(file, project.source, base)
            Commands(project, "bob").add(Kind.IMPORT, found.links, found.names, found.saved)
        return set(project.state.pairs)

    return run
