"""From an .h5ad file to a clickable map, beside scanpy; and the first clusters of real cells.

    python benchmarks/single_cell.py [--cells 50000] [--genes 20000] [--runs 1]

The counts are made up: related kinds of cell, of uneven frequency and depth. Ours is timed from
starting `pairloom open FILE`, imports and saving included, to the map in Chromium; its memory is
that process's peak, as Linux reports it.
scanpy reads, normalises, picks 2,000 genes and runs PCA, neighbours, Leiden and UMAP, in a
process that has already compiled everything. The real cells are scanpy's pbmc68k_reduced.
"""

import argparse
import multiprocessing
import tempfile
import time
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import anndata
import measuring
import numpy as np
import pandas as pd
from playwright.sync_api import Browser
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from clicker import Clicker
from drills import map_url
from harness import Server, chromium, visitor
from pairloom.api.loading import as_dataset
from pairloom.data import guess_schema
from pairloom.project import Library, Project
from single_cells import objects

LINEAGES, KINDS_IN_EACH, DEPTH = 4, 3, 3000
Result = tuple[float, int, np.ndarray]
"""Seconds, peak bytes and each cell's cluster."""


def write_cells(path: Path, n_cells: int, n_genes: int) -> tuple[np.ndarray, int]:
    """Return each cell's kind, and how many counts are not zero."""
    rng, n_kinds = np.random.default_rng(0), LINEAGES * KINDS_IN_EACH

    def changes(count: int, share: float) -> np.ndarray:
        return rng.normal(0, 1.2, (count, n_genes)) * (rng.random((count, n_genes)) < share)

    lineages = changes(LINEAGES, 0.1).repeat(KINDS_IN_EACH, axis=0)
    rates = np.exp(rng.normal(0, 1.8, n_genes) + lineages + changes(n_kinds, 0.03))
    rates /= rates.sum(axis=1, keepdims=True)
    kind = rng.choice(n_kinds, n_cells, p=rng.dirichlet(np.full(n_kinds, 3)))
    blocks = []
    for kinds in np.array_split(kind, n_cells // 500 + 1):
        block = np.zeros((len(kinds), n_genes), np.float32)
        for row, depth in enumerate(rng.lognormal(np.log(DEPTH), 0.5, len(kinds))):
            block[row] = rng.poisson(rates[kinds[row]] * depth)
        blocks.append(sparse.csr_matrix(block))
    cells = anndata.AnnData(
        sparse.vstack(blocks, "csr"),
        pd.DataFrame(index=objects(f"cell-{row}" for row in range(n_cells))),
        pd.DataFrame(index=objects(f"GENE{column}" for column in range(n_genes))),
    )
    cells.write_h5ad(path)
    return kind, cells.X.nnz


def leiden(cells: anndata.AnnData, seed: int = 0) -> np.ndarray:
    import scanpy

    scanpy.pp.pca(cells, random_state=seed)
    scanpy.pp.neighbors(cells, random_state=seed)
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2, random_state=seed)
    return cells.obs["leiden"].cat.codes.to_numpy()


def theirs(path: Path) -> Result:
    import scanpy

    def steps(cells: anndata.AnnData) -> np.ndarray:
        scanpy.pp.normalize_total(cells)
        scanpy.pp.log1p(cells)
        scanpy.pp.highly_variable_genes(cells, n_top_genes=2000)
        clusters = leiden(cells)
        scanpy.tl.umap(cells)
        return clusters

    warnings.simplefilter("ignore")
    # scanpy 1.11 expects a sparse matrix from pynndescent, which now returns a sparse array.
    sparse.csr_array.getnnz = lambda graph, axis=None: sparse.csr_matrix(graph).getnnz(axis)
    steps(scanpy.read_h5ad(path)[:9000].copy())  # enough cells for the approximate neighbours
    with measuring.PeakMemory() as memory:
        start = time.perf_counter()
        clusters = steps(scanpy.read_h5ad(path))
    return time.perf_counter() - start, memory.peak, clusters


def own_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def ours(browser: Browser, path: Path, home: Path) -> Result:
    with visitor(browser) as page:
        clicker, start = Clicker(page), time.perf_counter()
        with Server(home, "open", path) as server:
            [project_file] = home.glob("projects/*.pairloom")
            clicker.open(map_url(server, project_id := project_file.stem))
            elapsed = time.perf_counter() - start
            status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak = 1024 * int(status.partition("VmHWM:")[2].split()[0])
    with closing(Library(home)) as library:
        clusters = library.open(project_id).clustering().labels
    return elapsed, peak, clusters


def real_cells(seeds: int = 5) -> None:
    import scanpy

    cells, found = scanpy.datasets.pbmc68k_reduced(), defaultdict(list)
    dataset, truth = as_dataset(cells, {}), cells.obs["bulk_labels"]
    for seed in range(seeds):
        project = Project.in_memory(dataset, guess_schema(dataset), "auto", seed)
        found["Pairloom"].append(project.prepare().labels)
        found["scanpy"].append(leiden(cells.copy(), seed))
    measures = (adjusted_rand_score, adjusted_mutual_info_score, lambda _, ours: len(set(ours)))
    measuring.print_table(
        [f"700 real cells of 10 kinds, mean of {seeds} seeds", "ARI", "AMI", "Clusters"],
        (
            [name, *(f"{np.mean([each(truth, run) for run in runs]):.2f}" for each in measures)]
            for name, runs in found.items()
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=50_000)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    results: dict[str, list[Result]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        kind, n_counts = write_cells(path := Path(folder, "cells.h5ad"), args.cells, args.genes)
        for run in range(args.runs):
            results["Pairloom"].append(ours(browser, path, Path(folder, f"home-{run}")))
            with own_process() as process:
                results["scanpy"].append(process.submit(theirs, path).result())

    def row(name: str) -> list[str]:
        times, peaks, clusters = zip(*results[name], strict=True)
        gain = np.median([result[0] for result in results["scanpy"]]) / np.median(times)
        score = adjusted_rand_score(kind, clusters[0])
        memory = measuring.megabytes(max(peaks))
        return [name, measuring.spread(times), f"{gain:.1f}x", memory, f"{score:.2f}"]

    title = f"{args.cells:,} cells, {args.genes:,} genes, {n_counts:,} counts"
    measuring.print_table([title, "Time", "Faster by", "Peak memory", "ARI"], map(row, results))
    with warnings.catch_warnings(action="ignore"):
        real_cells()


if __name__ == "__main__":
    main()
