"""The labelled sets, prepared as they were for the peers, and a simulated expert."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import StandardScaler, normalize

from pairloom import ContradictionError, LocalClustering
from pairloom.numeric.blocks import Matrix

ASKED, DRAWN = (10, 25, 50, 100, 200), (20, 100, 400)
SLIPS = {"suggested": 0.0, "noisy": 0.05, "auto": 0.0}
WITHOUT_COUNT = ("unaided", "auto", "labels")  # the modes in which the number of clusters is open
MAX_ROWS = 5000


def read_peers(folder: Path) -> dict[str, dict[str, dict[str, list[float]]]]:
    """The peers' recorded ARI curves, by set, mode and peer."""
    return json.loads((folder / "peers.json").read_text())


def rivals(recorded: dict[str, dict[str, list[float]]], mode: str) -> dict[str, list[float]]:
    """One set's curves of the peers that are told no more than Pairloom is in this mode."""
    if mode == "auto":
        asking = recorded["suggested"].items()
        told = {peer: scores for peer, scores in asking if "COBRAS" in peer or peer == "A3S"}
    else:
        told = recorded[mode] | ({} if mode in WITHOUT_COUNT else recorded["unconstrained"])
    return told | recorded["unaided"]


def load_whole(folder: Path, name: str) -> tuple[Matrix, np.ndarray]:
    """TF-IDF, embeddings, pixels or standardised columns, and the classes, shuffled."""
    if (texts := folder / f"{name}.csv.gz").exists():
        table = pd.read_csv(texts, keep_default_na=False)
        X = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(table["text"])
        y = pd.factorize(table["label"], sort=True)[0]
    else:
        file = np.load(folder / f"{name}.npz")
        y = file["y"]
        if "indptr" in file:
            entries = (file["data"].astype(float), file["indices"], file["indptr"])
            counts = sp.csr_matrix(entries, shape=file["shape"])
            X = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
        else:
            X = file["X"].astype(float)
            if "embedding" in file:
                X = normalize(X)
            else:
                X = X / X.std() if "image_shape" in file else StandardScaler().fit_transform(X)
    order = np.random.default_rng(0).permutation(len(y))
    return X[order], y[order]


@cache
def load_small(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The dense matrix that the peers were given."""
    X, y = (part[:MAX_ROWS] for part in load_whole(folder, name))
    if sp.issparse(X):
        return normalize(TruncatedSVD(100, random_state=0).fit_transform(X)), y
    if X.shape[1] > 100 and np.allclose(np.linalg.norm(X, axis=1), 1):
        return normalize(PCA(100, random_state=0).fit_transform(X)), y
    return (PCA(50, random_state=0).fit_transform(X) if X.shape[1] > 100 else X), y


def drawn_pairs(y: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """True pairs, drawn as for the peers: distinct, and the same ones first at any count."""
    rng, found = np.random.default_rng(seed), set()
    while len(found) < count:
        found.add(tuple(sorted(rng.choice(len(y), 2, replace=False))))
    pairs = np.array(sorted(found), int).reshape(-1, 2)
    same = np.equal(*y[pairs.T])
    return pairs[same], pairs[~same]


def interview(
    model: LocalClustering, y: np.ndarray, seed: int, slips: float, budgets: Sequence[int]
) -> Iterator[np.ndarray]:
    """Answer the suggestions and yield the labels at each budget. A second ask costs an answer."""
    rng = np.random.default_rng(seed)
    must: list[tuple[int, int]] = []
    cannot: list[tuple[int, int]] = []
    for spent in range(1, max(budgets) + 1):
        for a, b in model.suggest(1).tolist():
            same = (y[a] == y[b]) != (rng.random() < slips)
            agreeing, opposite = (must, cannot) if same else (cannot, must)
            sides = [[*agreeing, (a, b)], [pair for pair in opposite if pair != (a, b)]]
            with suppress(ContradictionError):
                revised = sides if same else sides[::-1]
                model.update(*revised)
                must, cannot = revised
        if spent in budgets:
            yield model.labels_


def naming(model: LocalClustering, y: np.ndarray, budgets: Sequence[int]) -> Iterator[np.ndarray]:
    """Name the suggested rows and yield the labels at each budget."""
    names: dict[int, int] = {}
    for spent in range(1, max(budgets) + 1):
        names |= {row: y[row] for row in model.suggest_rows(1).tolist()}
        model.update(labels=names)
        if spent in budgets:
            yield model.labels_


def curve(
    fitted: LocalClustering, y: np.ndarray, mode: str, seed: int, asked: Sequence[int] = ASKED
) -> list[float]:
    """The ARI with no answers and at each budget of the mode."""
    model = copy(fitted).update(n_clusters="auto" if mode in WITHOUT_COUNT else len(set(y)))
    first = model.labels_
    if mode == "unaided":
        later = [first]
    elif mode == "random":
        later = [model.update(*drawn_pairs(y, count, seed)).labels_ for count in DRAWN]
    elif mode == "labels":
        later = list(naming(model, y, asked))
    else:
        later = list(interview(model, y, seed, SLIPS[mode], asked))
    return [adjusted_rand_score(y, labels) for labels in (first, *later)]


def accuracy(y: np.ndarray, labels: np.ndarray) -> float:
    """The share of rows inside the best one-to-one matching of clusters to classes."""
    table = contingency_matrix(y, labels)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(y))


def error(scores: Sequence[float] | np.ndarray) -> float:
    """1 - mean ARI, with a floor that keeps one solved set from dominating a mean of ratios."""
    return max(1 - float(np.mean(scores)), 0.02)
