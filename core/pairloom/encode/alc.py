"""The area under the learning curve (ALC), as in the 2011 Unsupervised and Transfer challenge."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state

from pairloom.encode.hebbian import Hebbian
from pairloom.errors import InputError

SIZES = (1, 2, 4, 8, 16, 32, 64)
MIN_REPEATS, MAX_REPEATS = 10, 500
TARGET_ERROR = 0.01
MIN_ROWS, MAX_CLASSES = 4, 1000


def alc_score(X: Any, y: ArrayLike, random_state: int | np.random.RandomState | None = 0) -> float:
    """Return how well a Hebbian classifier learns `y` from 1 to 64 rows: 0 is chance, 1 perfect.

    Rows whose label is None or NaN are left out. The same `y` and seed give the same draws.
    """
    return Exam.of(y, random_state).curve(X).alc


@dataclass(frozen=True, eq=False)
class Curve:
    """One representation's results."""

    aucs: list[np.ndarray]
    """For each training size, (repeats, tasks); NaN where the test rows lack one side."""

    @property
    def task_aucs(self) -> np.ndarray:
        """(sizes, tasks) means over the repeats; chance for a task that could never be tested."""
        return np.array([_mean(aucs) for aucs in self.aucs])

    @property
    def auc(self) -> np.ndarray:
        return self.task_aucs.mean(axis=1)

    @property
    def auc_error(self) -> np.ndarray:
        return np.linalg.norm(self._influence, axis=1)

    @property
    def alc(self) -> float:
        return float(area(self.auc))

    def alc_error(self, other: Self | None = None) -> float:
        """Return the standard error of the ALC, or of its difference from `other`'s."""
        influence = self._influence - (other._influence if other else 0)
        return float(np.linalg.norm(2 * _trapezoid(len(self.aucs))[:, None] * influence))

    @property
    def _influence(self) -> np.ndarray:
        """(sizes, draws) what each draw adds to the error of the mean AUC at its size."""
        influence = np.zeros((len(self.aucs), MAX_REPEATS))
        for row, aucs in zip(influence, self.aucs, strict=True):
            row[: len(aucs)] = _deviations(aucs).mean(axis=1)
        return influence


@dataclass(frozen=True, eq=False)
class Exam:
    """The labels and the training draws that every representation is scored on."""

    labelled: np.ndarray
    """For each row, whether it has a label."""
    classes: np.ndarray
    """The class of each labelled row, from 0."""
    names: list[Any]
    draws: list[np.ndarray]
    """For each training size, (repeats, size) positions among the labelled rows."""

    @classmethod
    def of(
        cls,
        y: ArrayLike,
        random_state: int | np.random.RandomState | None = 0,
        repeats: int = MAX_REPEATS,
    ) -> Self:
        labels = y if isinstance(y, np.ndarray) else np.asarray(y, dtype=object)
        if labels.ndim != 1 and labels.shape[1:] != (1,):
            raise InputError(f"Expected one label for each row; got shape {labels.shape}.")
        codes, names = pd.factorize(labels.ravel())
        classes = codes[codes >= 0]
        _check_classes(np.bincount(classes))
        rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
        sizes = [size for size in SIZES if size <= len(classes) - 2]
        draws = [_draw(rng, len(classes), size)[:repeats] for size in sizes]
        return cls(codes >= 0, classes, list(names), draws)

    @property
    def sizes(self) -> list[int]:
        return [draws.shape[1] for draws in self.draws]

    def curve(self, X: Any) -> Curve:
        """Score `X`, repeating each size until every task's standard error is small enough."""
        X = check_array(X, accept_sparse="csr", input_name="X")
        if X.shape[0] != len(self.labelled):
            raise InputError(f"There are {X.shape[0]:,} rows but {len(self.labelled):,} labels.")
        classifier = Hebbian.of(X if self.labelled.all() else X[self.labelled], self.classes)
        results = []
        for draws in self.draws:
            aucs = classifier.aucs(draws[:MIN_REPEATS])
            while len(aucs) < len(draws) and (excess := _excess_variance(aucs)) > 1:
                wanted = max(int(len(aucs) * excess), len(aucs) + MIN_REPEATS)
                aucs = np.vstack([aucs, classifier.aucs(draws[len(aucs) : wanted])])
            results.append(aucs)
        return Curve(results)

    def ceiling(self) -> np.ndarray:
        """Return the expected AUC at each size of codes that spell out each row's class.

        Such codes tie two classes when the draw holds neither, and make no other mistake.
        """
        sizes, classes = np.unique(np.bincount(self.classes), return_counts=True)
        n = len(self.classes)
        pairs = np.outer(classes, classes) - np.diag(classes)
        missed = pairs * sizes / (n - sizes[:, None]) / classes.sum()
        tied = []
        for drawn in range(self.sizes[-1]):
            missed = missed * (n - drawn - sizes - sizes[:, None]).clip(0) / (n - drawn)
            tied.append(missed.sum())
        return 1 - np.array(tied)[np.array(self.sizes) - 1] / 2


def area(auc: np.ndarray) -> np.ndarray:
    """Return the ALC of AUCs whose first axis is the training size: (A - 3) / 3 for seven sizes."""
    return 2 * _trapezoid(len(auc)) @ auc - 1


def _trapezoid(count: int) -> np.ndarray:
    return np.array([0.5, *[1.0] * (count - 2), 0.5]) / (count - 1)


def _mean(aucs: np.ndarray) -> np.ndarray:
    return 0.5 + np.nansum(aucs - 0.5, axis=0) / np.isfinite(aucs).sum(axis=0).clip(1)


def _deviations(aucs: np.ndarray) -> np.ndarray:
    """Return terms whose squares sum, for each task, to its squared standard error."""
    valid = np.isfinite(aucs).sum(axis=0).clip(2)
    return np.nan_to_num(aucs - _mean(aucs)) / np.sqrt(valid * (valid - 1))


def _excess_variance(aucs: np.ndarray) -> float:
    return float(np.square(_deviations(aucs)).sum(axis=0).max()) / TARGET_ERROR**2


def _draw(rng: np.random.Generator, n: int, size: int) -> np.ndarray:
    """Return samples without replacement, by Floyd's algorithm on all repeats at once."""
    draws = np.empty((MAX_REPEATS, size), np.int64)
    for place, top in enumerate(range(n - size, n)):
        picks = rng.integers(top + 1, size=MAX_REPEATS)
        draws[:, place] = np.where((draws[:, :place] == picks[:, None]).any(axis=1), top, picks)
    return draws


def _check_classes(sizes: np.ndarray) -> None:
    if sizes.sum() < MIN_ROWS:
        raise InputError(
            f"Scoring needs at least {MIN_ROWS} labelled rows; there are {sizes.sum()}."
        )
    if len(sizes) == 1:
        raise InputError("Scoring needs at least two classes, but the labels hold only one class.")
    if sizes.max() == 1:
        raise InputError("Every label is different, so there are no classes to learn.")
    if len(sizes) > MAX_CLASSES:
        raise InputError(f"The labels hold {len(sizes):,} classes; the limit is {MAX_CLASSES:,}.")
