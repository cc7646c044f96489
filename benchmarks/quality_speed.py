"""The engine's speed beside scikit-learn's, on Fashion-MNIST reduced to 50 components.

python benchmarks/quality_speed.py DATA_FOLDER [--rows 60000]

Needs fashion60k.npz (`X`, `y`) and pyamg, for SpectralClustering's fastest solver. Both sides use
every thread the environment allows, and take turns.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from pathlib import Path

import numpy as np
from measuring import print_table, seconds, spread, true_pairs
from pynndescent import NNDescent
from sklearn.cluster import KMeans, SpectralClustering

from pairloom import LocalClustering
from pairloom.graph.neighbours import nearest_neighbours
from pairloom.numeric.reduce import principal_components

MANY = 8  # more than the likely slips, which are asked about with no search
PAUSE = 0.2  # lets one library's idle threads stop spinning before the other starts


def side_by_side(
    work: str, ours: Callable[[int], object], peer: str, theirs: Callable[[int], object], turns: int
) -> list[str]:
    times = np.empty((turns, 2))
    for turn, side in np.ndindex(times.shape):
        time.sleep(PAUSE)
        times[turn, side] = seconds(partial((ours, theirs)[side], turn))
    share = np.divide(*np.median(times, axis=0))
    return [work, spread(times[:, 0].tolist()), peer, spread(times[:, 1].tolist()), f"{share:.2f}"]


def rows(X: np.ndarray, y: np.ndarray) -> Iterator[list[str]]:
    fitted = LocalClustering(10).fit(X)  # also compiles

    def spectral(turn: int) -> None:
        with warnings.catch_warnings(action="ignore"):
            SpectralClustering(
                10, affinity="nearest_neighbors", eigen_solver="amg", n_jobs=-1, random_state=turn
            ).fit(X)

    def fit(turn: int) -> None:
        LocalClustering(10, random_state=turn).fit(X)

    yield side_by_side("`fit`", fit, "`SpectralClustering`, amg", spectral, 3)
    NNDescent(X[:5000], n_neighbors=15)  # compiles
    yield side_by_side(
        "The map's neighbour graph",
        lambda turn: nearest_neighbours(X, 14, turn),
        "pynndescent",
        lambda turn: NNDescent(X, n_neighbors=15),
        3,
    )
    for n_clusters, n_pairs, turns in ((10, 200, 21), (150, 200, 5), (10, 5000, 9), (150, 5000, 3)):
        model = copy(fitted).update(n_clusters=n_clusters)
        pairs = [true_pairs(y, n_pairs, turn) for turn in range(turns)]
        yield side_by_side(
            f"`update` and `suggest`, {n_clusters} clusters, {n_pairs:,} pairs",
            lambda turn, model=model, pairs=pairs: model.update(*pairs[turn]).suggest(MANY),
            f"`KMeans({n_clusters}, n_init=1)`",
            lambda turn, k=n_clusters: KMeans(k, n_init=1, random_state=turn).fit(X),
            turns,
        )
    named = copy(fitted).update(n_clusters="auto")
    yield side_by_side(
        "`update` and `suggest_rows`, 2,000 labels",
        lambda turn: named.update(labels=dict(enumerate(y[: 2000 + turn]))).suggest_rows(1),
        "`KMeans(10, n_init=1)`",
        lambda turn: KMeans(10, n_init=1, random_state=turn).fit(X),
        9,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=60_000)
    args = parser.parse_args()
    file = np.load(args.folder / "fashion60k.npz")
    pixels, y = file["X"][: args.rows], file["y"][: args.rows]
    X = principal_components(pixels, 50).transform(pixels)
    print_table(["Work", "Ours", "Baseline", "Its time", "Ours over its"], rows(X, y))


if __name__ == "__main__":
    main()
