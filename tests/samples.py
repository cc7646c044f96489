"""Small projects for tests."""

import numpy as np
import pandas as pd

from pairloom.data import Dataset, Role, Schema

SCHEMA = Schema({"id": Role.ID, "x": Role.NUMBER, "y": Role.NUMBER, "kind": Role.LABEL})


def blobs_table(n_blobs=4, size=40, seed=0):
    """Rows r0, r1... in well separated blobs: row i belongs to blob i // size."""
    kind = np.repeat(np.arange(n_blobs), size)
    angle = 2 * np.pi * kind / n_blobs
    noise = np.random.default_rng(seed).normal(size=(2, len(kind)))
    x, y = (10 * np.array([np.cos(angle), np.sin(angle)]) + noise).round(4)
    ids = [f"r{row}" for row in range(len(kind))]
    return pd.DataFrame({"id": ids, "x": x, "y": y, "kind": [f"k{k}" for k in kind]}).astype("str")


def blobs_project(library, n_clusters=4, **options):
    return library.create(Dataset("blobs", blobs_table(**options)), SCHEMA, n_clusters)


def set_writable(path, writable):
    """Permissions do not bind root, but SQLite never writes a file whose write version is 3."""
    with path.open("r+b") as file:
        file.seek(18)
        file.write(b"\1" if writable else b"\3")
