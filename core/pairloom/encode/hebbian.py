"""The Hebbian classifier's AUC, for many training draws and all classes at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from numba import njit

from pairloom.numeric.blocks import Matrix, as_matrix, row_blocks
from pairloom.numeric.copies import first_copies
from pairloom.numeric.scaling import safe_unit


@dataclass(frozen=True, eq=False)
class Hebbian:
    """Labelled rows, of which identical ones in one class are kept once, with a count."""

    items: Matrix
    item_of: np.ndarray
    """For each original row, its item."""
    classes: np.ndarray
    counts: np.ndarray
    twins: np.ndarray
    """For each item, the first one with the same values; the two must tie whatever the rounding."""

    @classmethod
    def of(cls, X: Matrix, classes: np.ndarray) -> Self:
        X, n_classes = as_matrix(X), classes.max() + 1
        keys, item_of, counts = np.unique(
            first_copies(X) * n_classes + classes, return_inverse=True, return_counts=True
        )
        rows, item_classes = np.divmod(keys, n_classes)
        items = X[rows].astype(np.result_type(X.dtype, np.float32), copy=False)
        if (unit := safe_unit(items)) != 1:
            items = items / unit
        return cls(items, item_of, item_classes, counts, np.searchsorted(rows, rows))

    def aucs(self, draws: np.ndarray) -> np.ndarray:
        """Return (draws, tasks) AUCs on the rows outside each draw; NaN where it is undefined.

        There is a task for each class against the rest, or one task for two classes.
        """
        n_classes = int(self.classes.max()) + 1
        n_tasks = 1 if n_classes == 2 else n_classes
        trained = self.item_of[draws]
        drawn = self.classes[trained]
        # Classes missing from a draw all get the same weights, so one ranking serves them all.
        ranked = np.full((len(draws), n_classes), n_classes)
        np.put_along_axis(ranked, drawn, drawn, axis=1)
        keys = np.arange(len(draws))[:, None] * (n_classes + 1) + ranked[:, :n_tasks]
        keys, ranking_of = np.unique(keys, return_inverse=True)
        draw, positive = np.divmod(keys, n_classes + 1)

        results = np.empty((len(keys), n_classes))
        mask = (1 << len(self.classes).bit_length()) - 1
        for block in row_blocks(len(keys), max(self.items.shape), 1 << 20):
            training = trained[draw[block]]
            scores = self._scores(training, drawn[draw[block]] == positive[block, None])
            tagged = _tag(scores, self.twins, mask)
            tagged.sort(axis=1)
            _rank(tagged, mask, training, self.classes, self.counts, results[block])
        return results[ranking_of, np.arange(n_tasks)]

    def _scores(self, training: np.ndarray, positive: np.ndarray) -> np.ndarray:
        """Return (classifiers, items) scores, with `w` = mean of positives - mean of negatives.

        `w` is scaled to whole coefficients, so that 0/1 codes that should tie do so exactly.
        """
        size = training.shape[1]
        positives = positive.sum(axis=1, keepdims=True)
        coefficients = np.where(positive, (size - positives).clip(1), -positives.clip(1))
        starts = size * np.arange(len(training) + 1)
        mixing = sp.csr_array(
            (coefficients.ravel().astype(self.items.dtype), training.ravel(), starts),
            (len(training), len(self.classes)),
        )
        weights = mixing @ self.items
        if sp.issparse(weights):
            return np.ascontiguousarray((self.items @ weights.toarray().T).T)
        return weights @ self.items.T


@njit(cache=True, nogil=True)
def _tag(scores: np.ndarray, twins: np.ndarray, mask: int) -> np.ndarray:
    """Return integers that sort as the scores do, each with its item in its lowest bits.

    A sort of plain integers is several times as fast as `argsort`.
    """
    tagged = np.empty(scores.shape, np.int64)
    for ranking in range(len(scores)):
        for item in range(len(twins)):
            bits = np.float64(scores[ranking, np.uint64(twins[item])]).view(np.int64)
            size = ((bits & 0x7FFFFFFFFFFFFFFF) + mask // 2) & ~mask
            tagged[ranking, item] = (-size if bits < 0 else size) | item
    return tagged


@njit(cache=True, nogil=True)
def _rank(
    tagged: np.ndarray,
    mask: int,
    training: np.ndarray,
    classes: np.ndarray,
    counts: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each class's AUC from its sum of ranks, ties sharing theirs."""
    n, totals = len(classes), np.zeros(out.shape[1], np.int64)
    for item in range(n):
        totals[classes[item]] += counts[item]
    for ranking in range(len(tagged)):
        order, tested, sizes = tagged[ranking], counts.copy(), totals.copy()
        for item in training[ranking]:
            tested[item] -= 1
            sizes[classes[item]] -= 1
        doubled = np.zeros(len(sizes), np.int64)
        end = below = tied = 0  # `tied` rows share the current score, up to place `end`
        for place in range(n):
            entry = np.uint64(order[place] & mask)
            if place == end:
                below, tied, end = below + tied, tested[entry], place + 1
                while end < n and order[np.uint64(end)] | mask == order[place] | mask:
                    tied += tested[order[end] & mask]
                    end += 1
            doubled[np.uint64(classes[entry])] += tested[entry] * (2 * below + tied)
        for label, size in enumerate(sizes):
            pairs = size * (below + tied - size)
            out[ranking, label] = (doubled[label] - size**2) / (2 * pairs) if pairs else np.nan
