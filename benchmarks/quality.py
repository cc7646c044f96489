"""Clustering quality against the number of answers, beside the peers. Not a timing.

python benchmarks/quality.py DATA_FOLDER [--seeds 3] [--figure docs/images/quality.png]

The folder holds the labelled sets and peers.json, the peers' recorded curves on the same matrices.
"""

import argparse
from copy import copy
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from measuring import print_table
from quality_sets import ASKED, curve, error, interview, load_small, load_whole, read_peers
from scipy.optimize import linear_sum_assignment
from scipy.stats import gmean
from sklearn.metrics.cluster import contingency_matrix

from pairloom import LocalClustering

MODES = ("suggested", "noisy", "random")
PAPER_ERRORS = {
    "usps3568": 0.0256,
    "usps49": 0.0335,
    "umist": 0.2139,
    "umist5": 0.0,
    "news4_rec": 0.0484,
    "news4_sci": 0.0521,
}
Curves = dict[str, np.ndarray]


def measure_set(folder: Path, name: str, seeds: int) -> Curves:
    """Each mode's curve, and that of n_clusters="auto" up to 100 answers, averaged over seeds."""
    X, y = load_small(folder, name)
    found: dict[str, list[list[float]]] = {mode: [] for mode in (*MODES, "auto")}
    for seed in range(seeds):
        model = LocalClustering(len(set(y)), random_state=seed).fit(X)
        for mode in MODES:
            found[mode].append(curve(model, y, mode, seed))
        auto = copy(model).update(n_clusters="auto")
        found["auto"].append(curve(auto, y, "suggested", seed, ASKED[:-1]))
    return {mode: np.mean(curves, axis=0) for mode, curves in found.items()}


def paper_error(folder: Path, name: str, seeds: int) -> float:
    """The share of rows outside the best matching of clusters to classes, after 200 answers."""
    X, y = load_whole(folder, name)
    errors = []
    for seed in range(seeds):
        model = LocalClustering(len(set(y)), random_state=seed).fit(X)
        table = contingency_matrix(y, next(interview(model, y, seed, 0.0, [200])))
        errors.append(1 - table[linear_sum_assignment(table, maximize=True)].sum() / len(y))
    return float(np.mean(errors))


def report(ours: dict[str, Curves], peers: dict) -> None:
    def ratio(name: str, mode: str) -> float:
        rivals = peers[name][mode] | peers[name]["unconstrained"]
        return min(map(error, rivals.values())) / error(ours[name][mode][1:])

    def summary(mode: str) -> list[str]:
        ratios = {name: ratio(name, mode) for name in ours}
        falls = {
            name: (np.maximum.accumulate(curves[mode]) - curves[mode]).max()
            for name, curves in ours.items()
        }
        worst, fallen = min(ratios, key=ratios.__getitem__), max(falls, key=falls.__getitem__)
        mean = gmean(list(ratios.values()))
        return [
            mode,
            f"{mean:.2f}",
            f"{ratios[worst]:.2f} ({worst})",
            f"{falls[fallen]:.3f} ({fallen})",
        ]

    def row(scores: np.ndarray) -> list[str]:
        return [f"{score:.3f}" for score in scores]

    print_table(["Answers", "Ratio", "Worst set", "Largest fall in ARI"], map(summary, MODES))
    print_table(
        ["Set", *map(str, (0, *ASKED)), *MODES],
        (
            [name, *row(curves["suggested"]), *(f"{ratio(name, mode):.2f}" for mode in MODES)]
            for name, curves in ours.items()
        ),
    )
    print_table(
        ["Mean ARI", *map(str, (0, *ASKED))],
        ([mode, *row(mean_curve(ours, mode))] for mode in ("suggested", "noisy", "auto")),
    )


def mean_curve(ours: dict[str, Curves], mode: str) -> np.ndarray:
    return np.mean([curves[mode] for curves in ours.values()], axis=0)


def draw(ours: dict[str, Curves], peers: dict, path: Path) -> None:
    def peer(mode: str, name: str) -> np.ndarray:
        return np.mean([peers[each][mode][name] for each in ours], axis=0)

    everywhere = (0, *ASKED)
    unaided = np.repeat(peer("unconstrained", "UMAP+KMeans"), len(everywhere))
    lines = [
        ("Pairloom", everywhere, mean_curve(ours, "suggested"), "#1f5fd6", "-o"),
        ("Pairloom, 5% wrong answers", everywhere, mean_curve(ours, "noisy"), "#1f5fd6", ":"),
        ("UMAP, then COBRAS", ASKED, peer("suggested", "UMAP+COBRAS"), "#c2570c", "-o"),
        ("COBRAS", ASKED, peer("suggested", "COBRAS"), "#0f766e", "-o"),
        ("UMAP, then K-means (no answers)", everywhere, unaided, "#6b7280", "--"),
        ("A3S", ASKED, peer("suggested", "A3S"), "#9333ea", "-o"),
    ]
    figure = Figure(figsize=(8.4, 4.2), dpi=150, layout="constrained")
    axes = figure.subplots()
    ceiling = 1.0
    for label, answers, scores, colour, style in sorted(lines, key=lambda line: -line[2][-1]):
        axes.plot(answers, scores, style, color=colour, markersize=4)
        ceiling = min(scores[-1], ceiling - 0.03)  # keeps the labels apart
        axes.text(ASKED[-1] + 5, ceiling, label, color=colour, va="center")
    axes.set(xlabel="Questions answered", ylabel="Agreement with the true classes (ARI)")
    axes.set(xticks=everywhere, xlim=(-3, ASKED[-1] + 3))
    axes.set_title(f"Mean over {len(ours)} public data sets", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e5e7eb")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--figure", type=Path)
    args = parser.parse_args()
    peers, in_parallel = read_peers(args.folder), Parallel(n_jobs=-1)
    curves = in_parallel(delayed(measure_set)(args.folder, name, args.seeds) for name in peers)
    ours = dict(zip(peers, curves, strict=True))
    report(ours, peers)
    if args.figure:
        draw(ours, peers, args.figure)
    errors = in_parallel(delayed(paper_error)(args.folder, n, args.seeds) for n in PAPER_ERRORS)
    rows = zip(PAPER_ERRORS.items(), errors, strict=True)
    print_table(["Set", "Paper", "Ours"], ([*paper, f"{found:.4f}"] for paper, found in rows))


if __name__ == "__main__":
    main()
