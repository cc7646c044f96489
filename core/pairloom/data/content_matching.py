"""Match the rows of two versions of the data by what they hold, whatever their ids."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
import pandas as pd

from pairloom.data.cells import column_numbers, column_text
from pairloom.data.dataset import Dataset
from pairloom.data.fingerprints import cell_hashes, numbered, row_hashes
from pairloom.data.ids import is_running, positions
from pairloom.data.schema import FEATURE_ROLES, Schema

FEWEST_AGREEING = 4  # columns that must still match for a row to count as corrected
ALIKE = 0.8  # the rank correlation of a column with a rounded or converted copy is near 1
SAMPLE_ROWS, SAMPLE_COLUMNS = 2000, 50
MOST_DECIMALS = 9


class Table(Protocol):
    dataset: Dataset
    schema: Schema
    ids: pd.Index


class SharedContent:
    """The columns that two tables share, but for ids and running numbers."""

    def __init__(self, new: Dataset, old: Table, ids: set[str | None]) -> None:
        self.new, self.old = new, old.dataset
        compared = old.schema.columns(*FEATURE_ROLES)
        own = [name for name in self.old.table if name not in ids]
        counters = [name for name in own if name in new.table and self._counts(name)]
        if self.old.vectors is None and set(compared) <= set(counters):
            counters = [name for name in counters if name not in compared]  # all there is to go by
        own = [name for name in own if name not in counters]
        self.columns = [name for name in own if name in new.table]
        self.compared = [name for name in self.columns if name in compared]
        self.vectors = new.vectors is not None and self.old.vectors is not None
        self.width = new.vectors.shape[1] if self.vectors and new.vectors is not None else 0
        self.ours, self.theirs = self._hashes(self.columns)
        self.lost = [name for name in own if name not in new.table]
        self.lost_vectors = self.old.vectors is not None and not self.vectors

    def match(self, found: np.ndarray | None = None) -> np.ndarray:
        """Fill in the -1s of `found`, by the strictest likeness that singles a row out."""
        found = np.full(self.new.n_rows, -1) if found is None else found.copy()
        if not (self.columns or self.vectors):
            return found
        lost = row_hashes(self.old, self.lost, self.lost_vectors)
        for ours, theirs, twins in self._likenesses():
            new, gone = np.flatnonzero(found < 0), np.setdiff1d(np.arange(len(theirs)), found)
            if not (len(new) and len(gone)):
                break
            ours, theirs = ours[new], theirs[gone]
            if twins != "none":
                # Rows that differed only in what the new data lacks can no longer be told apart.
                kinds = pd.Series(lost[gone]).groupby(theirs).transform("nunique").to_numpy()
                gone = np.where(kinds > 1, -1, gone)
                if twins == "as many":
                    ours, theirs = ours + _occurrences(ours), theirs + _occurrences(theirs)
                ours, theirs = numbered(ours), numbered(theirs)
            found[new] = np.append(gone, -1)[positions(ours, theirs)]
        return found

    def are_corrections(self, rows: np.ndarray, by_id: np.ndarray) -> bool:
        """Tell whether rows that look like others only do so because some columns were edited."""
        rows = rows[by_id[rows] >= 0]
        intact = []
        for name in self.columns[:SAMPLE_COLUMNS]:
            ours = cell_hashes(self.new, name)[rows]
            if len(np.unique(ours)) > 1:
                intact.append((ours == cell_hashes(self.old, name)[by_id[rows]]).all())
        return bool(intact) and not self.vectors and np.mean(intact) >= 0.5

    def are_alike(self, by_id: np.ndarray) -> bool:
        """Tell whether most columns still rank the rows of each id as they did."""
        rows = np.flatnonzero(by_id >= 0)
        rows = rows[:: len(rows) // SAMPLE_ROWS + 1]
        alike = []
        for name in (self.compared or self.columns)[:SAMPLE_COLUMNS]:
            ours, theirs = _ranks(self.new, name, rows), _ranks(self.old, name, by_id[rows])
            if ours.std() and theirs.std():
                alike.append(abs(np.corrcoef(ours, theirs)[0, 1]) > ALIKE)
        return not alike or np.mean(alike) >= 0.5

    def _likenesses(self) -> Iterator[tuple[np.ndarray, np.ndarray, str]]:
        """Yield ever looser hashes of both tables, and which identical rows may pair in order."""
        yield self.ours, self.theirs, "any"
        others = [name for name in self.columns if name not in self.compared]
        core = self._hashes(self.compared) if others else (self.ours, self.theirs)
        if others and (self.compared or self.vectors):
            for name in others:
                ours, theirs = self._hashes([name], vectors=False)
                yield core[0] + ours, core[1] + theirs, "none"
            yield *core, "as many"
        if self.compared:
            yield *self._rounded(), "none"
        wholes = [(self.columns, (self.ours, self.theirs)), (self.compared, core)]
        for columns, whole in wholes if others else wholes[:1]:
            for name in columns if len(columns) + self.width > FEWEST_AGREEING else ():
                ours, theirs = self._hashes([name], vectors=False)
                yield whole[0] - ours, whole[1] - theirs, "none"

    def _rounded(self) -> tuple[np.ndarray, np.ndarray]:
        """Hash the compared columns to the decimals that both have: spreadsheets save fewer."""
        ours, theirs = self._hashes([])
        for name in self.compared:
            numbers = [column_numbers(each, name) for each in (self.new, self.old)]
            decimals = min(map(_decimals, numbers))
            for total, dataset, values in zip(
                (ours, theirs), (self.new, self.old), numbers, strict=True
            ):
                rounded = pd.util.hash_array(np.round(values, decimals) + 0.0)
                cells = np.where(np.isnan(values), cell_hashes(dataset, name), rounded)
                total[:] = pd.util.hash_array(total + cells)
        return ours, theirs

    def _hashes(self, columns: list[str], vectors: bool = True) -> tuple[np.ndarray, np.ndarray]:
        vectors = vectors and self.vectors
        return row_hashes(self.new, columns, vectors), row_hashes(self.old, columns, vectors)

    def _counts(self, name: str) -> bool:
        """A running number that is in order in both has been rewritten, or says nothing."""

        def counts(dataset: Dataset) -> bool:
            text = column_text(dataset, name)
            return is_running(text[:3]) and is_running(text) and _ascends(text)

        return counts(self.old) and counts(self.new)


def _ascends(text: pd.Series) -> bool:
    return pd.MultiIndex.from_arrays([text.str.len(), text]).is_monotonic_increasing


def _occurrences(hashes: np.ndarray) -> np.ndarray:
    return pd.Series(hashes).groupby(hashes).transform("size").to_numpy(np.uint64)


def _decimals(numbers: np.ndarray) -> int:
    known = numbers[~np.isnan(numbers)][:SAMPLE_ROWS]
    exact = (d for d in range(MOST_DECIMALS) if (np.round(known, d) == known).all())
    return next(exact, MOST_DECIMALS)


def _ranks(dataset: Dataset, column: str, rows: np.ndarray) -> np.ndarray:
    numbers = pd.Series(column_numbers(dataset, column)[rows])
    if numbers.notna().mean() > 0.5:
        return numbers.rank(na_option="top").to_numpy(float)
    return column_text(dataset, column)[rows].str.casefold().rank().to_numpy(float)
