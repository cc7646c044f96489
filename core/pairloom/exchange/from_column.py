"""Pairs made from a column: replicates of one sample, or labels for some of the rows."""

import numpy as np

from pairloom.data import column_codes
from pairloom.data.wording import counted, quoted
from pairloom.errors import InputError
from pairloom.exchange.formats.pair_file import MAX_PAIRS
from pairloom.project import Link
from pairloom.project.source import Source

MAX_APART = 200


def links_from_column(source: Source, column: str, apart: bool) -> list[Link]:
    """Must-link the rows that share a value; with `apart`, also cannot-link different values.

    Each value is a star round its first row, and only those centres are kept apart: the fewest
    pairs that imply all the others. Rows with no value get no pair.
    """
    codes, values = column_codes(source.dataset, column)
    rows = np.flatnonzero(codes >= 0)
    if apart and len(values) > MAX_APART:
        raise InputError(
            f"{quoted(column)} has {counted(len(values), 'different value')}; at most {MAX_APART} "
            "can be kept apart, since each needs a cluster of its own."
        )
    _, first, value = np.unique(codes[rows], return_index=True, return_inverse=True)
    hubs = rows[first]
    must = np.column_stack([hubs[value], rows])[hubs[value] != rows]
    cannot = hubs[np.column_stack(np.triu_indices(len(hubs) if apart else 0, 1))]
    if not 0 < (total := len(must) + len(cannot)) <= MAX_PAIRS:
        raise InputError(
            f"{quoted(column)} would give {total:,} pairs; the limit is {MAX_PAIRS:,}."
            if total
            else f"{quoted(column)} gives no pairs: no two rows share a value."
        )
    ids = source.ids.to_numpy()
    return [
        Link(a, b, same, source="column", note=f"From the column {column}")
        for same, ends in ((True, must), (False, cannot))
        for a, b in ids[ends].tolist()
    ]
