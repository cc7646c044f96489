"""The encoder's runs against K-means loops, and ALC against a plain loop.

python benchmarks/encoder_speed.py DATA_FOLDER [--threads 1] [--runs 100]

Needs mnist10k.npz and fashion60k.npz (`X`, `y`), and the faiss-cpu package.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from time import perf_counter

import faiss
import numpy as np
from measuring import print_table
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from pairloom import StochasticKMeansEncoder, alc_score
from pairloom.encode.alc import Exam, area
from pairloom.numeric.reduce import principal_components


def scikit_learn_run(X: np.ndarray, start: np.ndarray) -> float:
    return KMeans(len(start), init=X[start], n_init=1).fit(X).inertia_ / len(X)


def faiss_run(X: np.ndarray, start: np.ndarray, sampled: bool = False) -> float:
    """faiss's default 25 iterations. By default it also trains on only 256 rows a cluster."""
    every_row = {} if sampled else {"max_points_per_centroid": len(X)}
    kmeans = faiss.Kmeans(X.shape[1], len(start), **every_row)
    kmeans.train(X, init_centroids=X[start])
    return float(kmeans.index.search(X, 1)[0].mean(dtype=float))


def run_rows(folder: Path, n_runs: int, threads: int) -> Iterator[list[str]]:
    for name in ("mnist10k", "fashion60k"):
        pixels = np.load(folder / f"{name}.npz")["X"]
        X = principal_components(pixels, 50).transform(pixels)
        for n_clusters in (3, 10):
            encoder = StochasticKMeansEncoder(n_clusters, n_runs, n_jobs=threads)
            encoder.fit(X[:100])  # compiles, or loads what was compiled
            began = perf_counter()
            encoder.fit_transform(X)
            ours, cells, times = perf_counter() - began, [], []
            for run in (scikit_learn_run, faiss_run, lambda X, start: faiss_run(X, start, True)):
                began = perf_counter()
                error = np.mean([run(X, start) for start in encoder.start_rows_])
                times.append(perf_counter() - began)
                cells.append(f"{times[-1]:.2f} s ({error / encoder.errors_.mean() - 1:+.3%})")
            ratio = f"{min(times[:2]) / ours:.1f}x"
            yield [f"{len(X):,}", str(n_clusters), f"{ours:.2f} s", *cells[:2], ratio, cells[2]]


def plain_alc(X: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return the ALC on the draws that `alc_score` uses, and the seconds taken."""
    exam = Exam.of(y)
    used, means, began = exam.curve(X).aucs, [], perf_counter()
    for draws, (repeats, tasks) in zip(exam.draws, map(np.shape, used), strict=True):
        aucs = []
        for train, label in product(draws[:repeats], range(tasks)):
            positive = exam.classes == label
            sides = positive[train]
            weights = np.where(sides, 1 / max(sides.sum(), 1), -1 / max((~sides).sum(), 1))
            scores = X @ (X[train].T @ weights.astype(np.float32))
            aucs.append(roc_auc_score(np.delete(positive, train), np.delete(scores, train)))
        means.append(np.mean(aucs))
    return float(area(np.array(means))), perf_counter() - began


def alc_rows(folder: Path) -> Iterator[list[str]]:
    stored = np.load(folder / "mnist10k.npz")
    for digits in ([4, 9], [0, 2, 4, 6]):
        chosen = np.isin(stored["y"], digits)
        pixels, y = stored["X"][chosen].astype(np.float32), stored["y"][chosen]
        for name, X in {
            "784 pixels": pixels,
            "50 components": principal_components(pixels, 50).transform(pixels),
            "Codes of 100 runs": StochasticKMeansEncoder(4, 100, 50).fit_transform(pixels),
        }.items():
            alc_score(X[:100], y[:100])
            began = perf_counter()
            alc = alc_score(X, y)
            ours = perf_counter() - began
            expected, theirs = plain_alc(X, y)
            cells = [f"{ours:.3f} s ({alc:.3f})", f"{theirs:.1f} s ({expected:.3f})"]
            yield [f"{len(y):,}", str(len(digits)), name, *cells, f"{theirs / ours:.0f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=100)
    args = parser.parse_args()
    with threadpool_limits(args.threads):
        print(f"{args.runs} runs on 50 components from the same starts; threads: {args.threads}.")
        print("In brackets, the mean error relative to the encoder's.")
        header = ["Rows", "K", "Encoder", "scikit-learn", "faiss", "Speed-up", "faiss on a sample"]
        print_table(header, run_rows(args.folder, args.runs, args.threads))
        header = ["Rows", "Classes", "Features", "alc_score (ALC)", "Plain loop (ALC)", "Speed-up"]
        print_table(header, alc_rows(args.folder))


if __name__ == "__main__":
    main()
