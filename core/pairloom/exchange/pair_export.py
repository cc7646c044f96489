"""What people asserted in a project, written in one of the constraint formats."""

from collections.abc import Sequence
from typing import IO

import numpy as np
import pandas as pd

from pairloom.data.wording import counted
from pairloom.exchange import fingerprints
from pairloom.exchange.formats import FORMATS
from pairloom.project import Clustering, Pair, Project
from pairloom.project.implied import asserted_pairs


def write_pairs(project: Project, file: IO[bytes], format: str) -> None:
    """Write a format that is a single file, without waiting for the engine."""
    now = project.clustering()
    entries = fingerprints.entries(now.source) if format == "csv" else None
    file.write(*pair_files(now, format, entries).values())


def pair_files(now: Clustering, format: str, entries: np.ndarray | None = None) -> dict[str, bytes]:
    """The asserted pairs, by file name. Our own format also keeps those whose rows are missing."""
    frame = pair_frame(asserted_pairs(now) + (now.unmatched if format == "csv" else []))
    if entries is not None:
        entries = np.append(entries, "")  # for row -1
        frame[fingerprints.COLUMN] = entries[frame.row_a] + " " + entries[frame.row_b]
    return FORMATS[format].write(frame, now.ids)


def pair_frame(pairs: Sequence[Pair]) -> pd.DataFrame:
    types = dict.fromkeys(Pair._fields, "str")
    types |= dict.fromkeys(("same", "confirmed", "overruled"), "bool")
    types |= dict.fromkeys(("row_a", "row_b"), "int64")
    return pd.DataFrame(pairs, columns=Pair._fields).astype(types)


def left_out(now: Clustering, format: str) -> list[str]:
    """Say which stored pairs `pair_files` omits. No reader could cluster with them."""
    omitted = {
        "in conflict with earlier ones": len(now.conflicts),
        "with a row that is no longer in the data": len(now.unmatched) * (format != "csv"),
    }
    return [f"Left out: {counted(count, 'pair')} {why}." for why, count in omitted.items() if count]
