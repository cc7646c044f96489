"""A bundle's `partition.json`: every row's cluster, with the names, themes, labels, locks and K."""

import json

import numpy as np
import pandas as pd

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.errors import InputError
from pairloom.exchange.formats.documents import parse_json
from pairloom.project.changes import MAX_VALUE, Mark, Pin
from pairloom.project.restoring import COLUMNS, SavedClusters
from pairloom.project.shaping import tidy_name

FILE = "partition.json"


def write_saved(saved: SavedClusters) -> bytes:
    document = {
        "n_clusters": saved.n_clusters,
        "marks": [vars(mark) for mark in saved.marks],
        "pins": [vars(pin) for pin in saved.pins],
        "ids": saved.rows.index.tolist(),
        **{column: saved.rows[column].tolist() for column in COLUMNS},
    }
    return json.dumps(document, separators=(",", ":")).encode()


def read_saved(text: str) -> SavedClusters:
    document = parse_json(FILE, text)
    ids = pd.Index([str(each) for each in document["ids"]], dtype=object)
    rows = pd.DataFrame({name: np.array(document[name], np.int64) for name in COLUMNS}, ids)
    marks = [
        Mark(
            int(m["cluster"]),
            _joined_name(m["name"]),
            bool(m["locked"]),
            str(m["locked_by"]),
            str(m["locked_at"]),
            int(m["quorum"]),
            str(m.get("description", "")),
            tidy_name(m.get("theme", "")),
        )
        for m in document["marks"]
    ]
    pins = [
        Pin(
            int(p["code"]),
            int(p["cluster"]),
            str(p["source"]),
            str(p["author"]),
            str(p["created_at"]),
            bool(p.get("asked")),
        )
        for p in document["pins"]
    ]
    count, cells = document["n_clusters"], rows.to_numpy()
    if count != "auto" and not (isinstance(count, int) and 1 <= count <= MAX_CLUSTERS):
        raise InputError(f"{FILE}: n_clusters must be auto, or from 1 to {MAX_CLUSTERS}.")
    in_range = cells.min(initial=0) >= -1 and cells.max(initial=0) < MAX_VALUE
    if not (ids.is_unique and in_range and rows["cluster"].nunique() <= 2 * MAX_CLUSTERS):
        raise InputError(f"{FILE} repeats an id, or names clusters that cannot exist.")
    return SavedClusters(rows, marks, pins, count)


def _joined_name(text: str) -> str:
    """Several names that found one cluster may be longer, together, than any one name."""
    parts = text.split(" + ") if isinstance(text, str) else [text]
    return " + ".join(map(tidy_name, parts))
