"""A project's pairs, written in one of the constraint formats."""

from typing import IO

import numpy as np
import pandas as pd

from pairloom.data.wording import counted
from pairloom.exchange import fingerprints
from pairloom.exchange.formats import FORMATS
from pairloom.project import Pair, Project
from pairloom.project.pairs import SortedPairs


def stored_pairs(project: Project) -> SortedPairs:
    """The pairs as saved this moment, without waiting for their clustering."""
    return SortedPairs.from_statements(project.state.statements.values(), project.ids)


def write_pairs(project: Project, file: IO[bytes], format: str) -> None:
    """Write a format that is a single file."""
    source = project.source
    entries = fingerprints.entries(source) if format == "csv" else None
    pairs = SortedPairs.from_statements(project.state.statements.values(), source.ids)
    file.write(*pair_files(pairs, source.ids, format, entries).values())


def pair_files(
    pairs: SortedPairs, ids: pd.Index, format: str, entries: np.ndarray | None = None
) -> dict[str, bytes]:
    """The pairs in force, by file name. Our own format also keeps those whose rows are missing."""
    kept = pairs.in_force + (pairs.unmatched if format == "csv" else [])
    types = dict.fromkeys(Pair._fields, "str")
    types |= {"same": "bool", "confirmed": "bool", "row_a": "int64", "row_b": "int64"}
    frame = pd.DataFrame(kept, columns=Pair._fields).astype(types)
    if entries is not None:
        entries = np.append(entries, "")  # for row -1
        frame[fingerprints.COLUMN] = entries[frame.row_a] + " " + entries[frame.row_b]
    return FORMATS[format].write(frame, ids)


def left_out(pairs: SortedPairs, format: str) -> list[str]:
    """Say which stored pairs `pair_files` omits. No reader could cluster with them."""
    omitted = {
        "in conflict with earlier ones": len(pairs.conflicts),
        "with a row that is no longer in the data": len(pairs.unmatched) * (format != "csv"),
    }
    return [f"Left out: {counted(count, 'pair')} {why}." for why, count in omitted.items() if count]
