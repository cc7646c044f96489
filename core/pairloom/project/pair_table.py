"""Stored pairs beside their array form, so that no click has to walk through them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pairloom.project.pairs import Pair, rows_of


@dataclass(frozen=True, eq=False)
class PairTable:
    """Some of the pairs of a `LocatedPairs`, oldest first. Choosing among them copies no record."""

    pool: np.ndarray
    """`Pair` records, with their rows."""
    sources: tuple[str, ...]
    cells: np.ndarray
    """(7, m): row a, row b, same, confirmed, overruled, and places in `sources` and `pool`."""

    def __len__(self) -> int:
        return self.cells.shape[1]

    def __getitem__(self, which: np.ndarray) -> Self:
        places = np.flatnonzero(which) if which.dtype == bool else which
        return type(self)(self.pool, self.sources, self.cells.take(places, axis=1))

    @property
    def ends(self) -> np.ndarray:
        return self.cells[:2].T

    @property
    def same(self) -> np.ndarray:
        return self.cells[2] == 1

    @property
    def confirmed(self) -> np.ndarray:
        return self.cells[3] == 1

    @property
    def overruled(self) -> np.ndarray:
        return self.cells[4] == 1

    def records(self) -> list[Pair]:
        return self.pool[self.cells[6]].tolist()

    def made_by(self, *sources: str) -> np.ndarray:
        """Tell which pairs have one of these sources."""
        return np.array([each in sources for each in self.sources], bool)[self.cells[5]]

    def touching(self, rows: np.ndarray) -> np.ndarray:
        """Tell which pairs have an end among these rows."""
        return np.logical_or(*np.isin(self.cells[:2], rows))


class LocatedPairs:
    """A state's pairs with their rows. An edit keeps most records, and they keep their cells."""

    def __init__(self, pairs: Collection[Pair], ids: pd.Index, earlier: Self | None = None) -> None:
        self.ids, self._stored = ids, list(pairs)  # held, so that no other record gets their `id`
        self._identities = np.fromiter(map(id, self._stored), np.uint64, len(pairs))
        known, places = NO_PAIRS, np.full(len(pairs), -1)
        if earlier is not None and earlier.ids is ids:
            known, places = earlier.table, _places(earlier._identities, self._identities)
        new = np.flatnonzero(places < 0)
        self.table: PairTable = known
        if len(new) or not np.array_equal(places, np.arange(len(known))):
            places[new] = len(known) + np.arange(len(new))
            added = [self._stored[place] for place in new.tolist()]
            self.table = _extended(known, added, ids)[places]


NO_PAIRS = PairTable(np.empty(0, object), (), np.empty((7, 0), np.int64))


def _places(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Return where each of `later` is in `earlier`, or -1. Most are still where they were."""
    shared = min(len(earlier), len(later))
    start = int(np.append(earlier[:shared] != later[:shared], True).argmax())
    rest = pd.Index(earlier[start:]).get_indexer(pd.Index(later[start:]))
    return np.append(np.arange(start), np.where(rest < 0, -1, start + rest))


def _extended(table: PairTable, pairs: list[Pair], ids: pd.Index) -> PairTable:
    rows = rows_of(ids, [end for pair in pairs for end in pair[:2]]).reshape(-1, 2).tolist()
    located = [Pair._make((*pair[:-2], *ends)) for pair, ends in zip(pairs, rows, strict=True)]
    codes = {source: code for code, source in enumerate(table.sources)}
    cells = [
        (*p[-2:], p.same, p.confirmed, p.overruled, codes.setdefault(p.source, len(codes)), place)
        for place, p in enumerate(located, len(table.pool))
    ]
    pool = np.append(table.pool, np.fromiter(located, object, len(located)))
    added = np.array(cells, np.int64).reshape(-1, len(table.cells)).T
    return PairTable(pool, tuple(codes), np.hstack([table.cells, added]))
