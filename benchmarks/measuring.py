"""What the speed and reliability benchmarks share: made-up data, meters and tables."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import psutil

from pairloom.data import Dataset, Schema, guess_schema

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))  # for the server and browser


def mixture(n: int, n_clusters: int = 10, width: int = 50) -> tuple[np.ndarray, np.ndarray]:
    """Synthetic rows and their classes: each class is a noisy ten-dimensional sheet."""
    rng, shapes = np.random.default_rng(n), np.random.default_rng(0)
    y = rng.integers(n_clusters, size=n)
    X = rng.standard_normal((n, width), np.float32) * 0.3
    for label in range(n_clusters):
        rows = np.flatnonzero(y == label)
        axes = shapes.standard_normal((10, width), np.float32) / 10**0.5
        centre = shapes.standard_normal(width, np.float32) * 0.5
        X[rows] += rng.standard_normal((len(rows), 10), np.float32) @ axes + centre
    return X, y


def as_dataset(X: np.ndarray) -> tuple[Dataset, Schema]:
    dataset = Dataset("Synthetic rows", pd.DataFrame(index=range(len(X))), X)
    return dataset, guess_schema(dataset)


def true_pairs(y: np.ndarray, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Random pairs of different rows, as must-links and cannot-links that agree with `y`."""
    rng = np.random.default_rng(seed)
    first = rng.integers(len(y), size=count)
    pairs = np.column_stack([first, (first + rng.integers(1, len(y), count)) % len(y)])
    same = y[pairs[:, 0]] == y[pairs[:, 1]]
    return pairs[same], pairs[~same]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def spread(times: Sequence[float]) -> str:
    """The median and, given several runs, the 95th percentile in brackets."""
    median, slow = np.percentile(times, [50, 95])
    scale, digits, unit = (1000, 0, "ms") if median < 1 else (1, 1, "s")
    bracket = f" ({slow * scale:,.{digits}f})" if len(times) > 1 else ""
    return f"{median * scale:,.{digits}f}{bracket} {unit}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


class PeakMemory:
    """Samples the resident memory of a process and its workers while the block runs."""

    def __init__(self, pid: int | None = None, every: float = 0.1) -> None:
        self._process, self._every = psutil.Process(pid or os.getpid()), every
        self._finished = threading.Event()
        self._sampler = threading.Thread(target=self._watch, daemon=True)
        self._workers = pid is not None
        self.start = self.peak = self._resident()

    def __enter__(self) -> Self:
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._sampler.join()

    def _watch(self) -> None:
        while not self._finished.wait(self._every):
            with suppress(psutil.NoSuchProcess):
                self.peak = max(self.peak, self._resident())

    def _resident(self) -> int:
        workers = self._process.children(recursive=True) if self._workers else []
        return sum(each.memory_info().rss for each in [self._process, *workers])
