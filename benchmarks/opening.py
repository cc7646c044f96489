"""From a file to a clickable map and to the final one, beside a PCA, UMAP and K-means script.

    python benchmarks/opening.py DATA_FOLDER [--runs 3] [--rows N]

DATA_FOLDER holds fashion60k.npz. Ours is timed from reading the file, through saving the project,
to the map in Chromium, on a server that is already running. It is then reopened after a restart.
The script is timed in a process that has already imported and compiled everything, with
umap-learn's default optimiser and with its newer, faster one. Trustworthiness is over 15
neighbours, for 1,000 rows against all the others, in the original pixels.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import measuring
import numpy as np
from playwright.sync_api import Browser
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances
from umap import UMAP

from clicker import Clicker
from drills import add_project, map_url
from harness import Server, chromium, visitor
from pairloom.data import guess_schema, load_example, read_dataset
from pairloom.graph.neighbours import query_neighbours
from pairloom.project import Library

CLICKABLE, FINAL, REOPENED = "Clickable, clustered map", "Final map", "Reopened after a restart"
SCRIPTS = {"Script": True, "Script, newer optimiser": False}
# Notes the frame that first shows each map, which is finer than asking from outside.
NOTE_FRAMES = """
window.shownAt = {};
new MutationObserver(() => {
  const { layout, revision } = document.querySelector(".stage[data-layout]")?.dataset ?? {};
  if (!layout || revision === "0") return;
  requestAnimationFrame(() => setTimeout(() => (shownAt[layout] ??= Date.now() / 1000)));
}).observe(document, { subtree: true, childList: true, attributes: true });
"""


def script(path: Path, compatibility_layout: bool, rows: int | None = None) -> np.ndarray:
    reduced = PCA(50).fit_transform(np.load(path)["X"][:rows].astype(np.float32))
    KMeans(10, n_init=1).fit(reduced)
    return UMAP(compatibility_layout=compatibility_layout).fit_transform(reduced)


def trustworthiness(X: np.ndarray, xy: np.ndarray, k: int = 15) -> float:
    """scikit-learn's measure, over a sample of the rows, as the whole is n x n."""
    sample = np.random.default_rng(0).choice(len(X), min(len(X), 1000), replace=False)
    near = query_neighbours(xy, xy[sample], k + 1)[0][:, 1:]
    table = euclidean_distances(X[sample], X)
    ranks = np.array([np.sort(d).searchsorted(d[j]) for d, j in zip(table, near, strict=True)])
    return 1 - 2 * np.maximum(ranks - k, 0).mean() / (2 * len(X) - 3 * k - 1)


def ours(browser: Browser, path: Path, home: Path) -> tuple[dict[str, float], np.ndarray]:
    with Server(home) as server, visitor(browser) as page:
        clicker, times = Clicker(page), {}
        page.add_init_script(NOTE_FRAMES)

        def shown_after(start: float, url: str) -> tuple[float, float]:
            """The seconds to the first map, and to the final one."""
            clicker.open(url).wait_for_final_map()
            shown = page.wait_for_function("shownAt.final && shownAt").json_value()
            return min(shown.values()) - start, shown["final"] - start

        small = add_project(home, *load_example("wine"), 3)
        clicker.open(map_url(server, small)).wait_for_final_map()

        start = time.time()
        dataset = read_dataset(path)
        project_id = add_project(home, dataset, guess_schema(dataset), 10)
        times[CLICKABLE], times[FINAL] = shown_after(start, map_url(server, project_id))

        page.goto("about:blank")
        server.restart()
        clicker.open(map_url(server, small))
        page.wait_for_timeout(4000)  # for the server to finish starting its worker
        times[REOPENED] = shown_after(time.time(), map_url(server, project_id))[1]
    with closing(Library(home)) as library:
        return times, library.open(project_id).layout().xy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--rows", type=int, help="use only the first rows")
    args = parser.parse_args()
    X = np.load(args.data / "fashion60k.npz")["X"][: args.rows]
    times, scores = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder) / "fashion.npz"
        np.savez_compressed(path, X=X)
        X = X.astype(np.float32)
        for compatible in SCRIPTS.values():
            script(path, compatible, rows=5000)
        for run in range(args.runs):
            measured, xy = ours(browser, path, Path(folder) / f"home-{run}")
            scores[FINAL].append(trustworthiness(X, xy))
            for name, compatible in SCRIPTS.items():
                start = time.perf_counter()
                xy = script(path, compatible)
                measured[name] = time.perf_counter() - start
                scores[name].append(trustworthiness(X, xy))
            for name, value in measured.items():
                times[name].append(value)

    def row(name: str) -> list[str]:
        rivals = {CLICKABLE: SCRIPTS, FINAL: SCRIPTS, REOPENED: [CLICKABLE, FINAL]}.get(name, [])
        gains = [f"{np.median(times[r]) / np.median(times[name]):.1f}x ({r})" for r in rivals]
        score = f"{np.median(scores[name]):.4f}" if name in scores else ""
        return [name, measuring.spread(times[name]), score, "; ".join(gains)]

    measuring.print_table(
        [f"{len(X):,} images", "Time", "Trustworthiness", "Faster by"], map(row, times)
    )


if __name__ == "__main__":
    main()
