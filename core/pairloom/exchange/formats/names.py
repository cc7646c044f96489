"""Cluster names, carried by the table of clusters as the ids of some of each cluster's rows."""

import json

import pandas as pd

from pairloom.errors import InputError
from pairloom.exchange.fingerprints import read_entries
from pairloom.exchange.formats.documents import parse_json
from pairloom.exchange.formats.pair_file import PairFile, listed_pairs
from pairloom.project.shaping import MAX_NAME

NAME, ANCHORS = "name", "typical_ids"


def anchors_cell(ids: pd.Index) -> str:
    """Ids as a JSON list, since an id may hold any separator."""
    return json.dumps(ids.tolist(), ensure_ascii=False)


def read_names(name: str, table: pd.DataFrame) -> PairFile:
    """Read the named clusters of a table of clusters, whose names may have been typed in since."""
    if NAME not in table:
        raise InputError(f"{name}: a table of clusters needs the columns {NAME} and {ANCHORS}.")
    names: dict[str, list[str]] = {}
    for row, (typed, cell) in enumerate(zip(table[NAME], table[ANCHORS], strict=True), 1):
        if not typed:
            continue
        place = f"{name}, row {row:,}, column {ANCHORS}"
        ids = parse_json(place, cell)
        if not (isinstance(ids, list) and ids and all(isinstance(each, str) for each in ids)):
            raise InputError(f'{place}: expected a list of ids, such as ["a", "b"].')
        # A cluster that several names have followed shows them joined.
        for text in typed.split(" + ") if len(typed) > MAX_NAME else [typed]:
            if len(text) > MAX_NAME:
                raise InputError(f"{name}, row {row:,}: a name has at most {MAX_NAME} characters.")
            names.setdefault(" ".join(text.split()), []).extend(ids)
    return PairFile(
        name,
        "clusters",
        listed_pairs(name, []),
        by_id=True,
        names=names,
        fingerprints=read_entries(table),
    )
