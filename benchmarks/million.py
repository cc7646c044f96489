"""A million rows of 50 numbers, from `pairloom open` through the browser to `pairloom export`.

    python benchmarks/million.py [--rows 1000000]

The rows are synthetic. Memory is the peak of the server and its workers together.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import measuring
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from clicker import Clicker
from drills import map_url
from harness import PAIRLOOM, Server, chromium, visitor
from pairloom.project import Library

NOTE_PROGRESS = """
window.progress = new Set();
setInterval(() => progress.add(document.querySelector("[data-testid=stProgress]")?.innerText), 100);
"""


def steps(home: Path, n: int) -> Iterator[tuple[str, str]]:
    X, y = measuring.mixture(n)
    np.save(home / "rows.npy", X)
    with chromium() as browser, visitor(browser) as page:
        page.add_init_script(NOTE_PROGRESS)
        start = time.perf_counter()
        with (
            Server(home, "open", home / "rows.npy", "--clusters", 10) as server,
            measuring.PeakMemory(server.process.pid) as memory,
        ):
            yield "Read, saved and serving after", measuring.spread([time.perf_counter() - start])
            (listing,) = Library(home).recent()
            clicker = Clicker(page, y).open(map_url(server, listing.id))
            yield "Clickable after", measuring.spread([time.perf_counter() - start])
            shown = page.evaluate("[...progress].filter(Boolean)")
            yield "Progress shown", "; ".join(words.strip() for words in shown)
            clicker.wait_for_final_map()
            yield "Final map of every row after", measuring.spread([time.perf_counter() - start])
            clicks = [clicker.timed(lambda: clicker.link(pause=0.5)) for _ in range(10)]
            yield "Second click to recoloured frame", measuring.spread(clicks)
        yield "Peak memory", measuring.megabytes(memory.peak)

    out = home / "rows.csv"
    command = [*PAIRLOOM, "export", listing.id, "--format", "rows", "--out", str(out)]
    yield "Export", measuring.spread([measuring.seconds(lambda: run(command, home))])
    clusters = pd.read_csv(out, usecols=["cluster"])["cluster"]
    yield "Rows exported with a cluster", f"{clusters.count():,} of {n:,}"
    yield "Adjusted Rand index", f"{adjusted_rand_score(y, clusters):.3f}"


def run(command: list[str], home: Path) -> None:
    subprocess.run(command, env=os.environ | {"PAIRLOOM_HOME": str(home)}, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    n = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        measuring.print_table([f"{n:,} x 50", "Result"], steps(Path(folder), n))


if __name__ == "__main__":
    main()
