"""What every constraint format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pairloom.data.limits import check_limit
from pairloom.project.restoring import SavedClusters

MAX_PAIRS = 200_000
MAX_BYTES = 100_000_000
_UNSTATED = {"confirmed": False, "author": "", "source": "", "note": "", "created_at": ""}


@dataclass(frozen=True, eq=False)
class PairFile:
    """The pairs and cluster names in a file, not yet matched to any data."""

    name: str
    format: str
    pairs: pd.DataFrame
    """The columns a, b, same, confirmed, author, source, note and created_at."""
    by_id: bool = False
    """Whether a and b are ids. Otherwise they are row numbers."""
    base: int | None = None
    """The number that this format gives the first row, if it has a convention."""
    n_rows: int | None = None
    """The size of the data that the file was made for, if it says."""
    names: dict[str, list[str]] = field(default_factory=dict)
    """Each cluster name, with the ids of some rows that it belongs to."""
    fingerprints: pd.DataFrame | None = None
    """By id, hashes of each row's content, for data whose ids were only numbers."""
    notes: tuple[str, ...] = ()
    saved: SavedClusters | None = None


def listed_pairs(name: str, found: Sequence[tuple] | np.ndarray | pd.DataFrame) -> pd.DataFrame:
    """The `pairs` of a `PairFile`, from (a, b, same) triples."""
    check_count(name, len(found))
    pairs = pd.DataFrame(found, columns=["a", "b", "same"]).astype({"same": bool})
    return pairs.assign(**_UNSTATED)


def check_count(name: str, n_pairs: int) -> None:
    check_limit(name, n_pairs, MAX_PAIRS, "pairs")


def check_size(name: str, n_bytes: int) -> None:
    check_limit(name, n_bytes, MAX_BYTES, "bytes")
