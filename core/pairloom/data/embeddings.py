"""What a model made of texts or pictures. It is slow to make, so it is stored with the data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

TEXT, PICTURES = "text", "pictures"


@dataclass(frozen=True, eq=False)
class Embeddings:
    model: str
    revision: str
    """Which weights: vectors of two revisions are never mixed."""
    keys: np.ndarray
    """A 64-bit hash of each different text or picture."""
    vectors: np.ndarray
    notes: tuple[str, ...] = ()

    def places(self, keys: np.ndarray) -> np.ndarray:
        """Return the position of each of these keys, or -1."""
        return pd.Index(self.keys).get_indexer(keys)
