"""A million rows of 50 numbers, from `pairloom open` through the browser to `pairloom export`.

    python benchmarks/million.py [--rows 1000000]

The rows are synthetic. Memory is the peak of the server and its workers together.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import measuring
import numpy as np
import pandas as pd
from playwright.sync_api import Page, expect
from sklearn.metrics import adjusted_rand_score

from app_pages import visit
from clicker import Clicker
from drills import map_url
from harness import PAIRLOOM, Server, chromium, visitor
from pairloom.project import Library
from sheet_pages import RowsPage

PATIENCE_MS = 300_000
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
            page.goto("about:blank")
            with visitor(browser) as other:  # the clicker's recorder understands only the map
                yield from other_pages(other, f"{server.url}/rows?project={listing.id}", n)
        yield "Peak memory", measuring.megabytes(memory.peak)

    report, out = home / "report.html", home / "rows.csv"
    yield (
        "Report",
        f"{export(home, listing.id, report)}, {measuring.megabytes(report.stat().st_size)}",
    )
    yield "Export", export(home, listing.id, out)
    clusters = pd.read_csv(out, usecols=["cluster"])["cluster"]
    yield "Rows exported with a cluster", f"{clusters.count():,} of {n:,}"
    yield "Adjusted Rand index", f"{adjusted_rand_score(y, clusters):.3f}"


def other_pages(page: Page, rows_url: str, n: int) -> Iterator[tuple[str, str]]:
    def rows() -> None:
        expect(RowsPage(page, rows_url).matching).to_contain_text(f"{n:,}")

    def encoder() -> None:
        visit(page, "Encoder")
        expect(page.get_by_role("button", name=re.compile(r"Encode$"))).to_be_enabled()

    page.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    for name, show in [("Rows page, newly loaded", rows), ("Encoder page", encoder)]:
        yield name, measuring.spread([measuring.seconds(show)])
        expect(page.get_by_test_id("stException")).to_have_count(0)


def export(home: Path, project_id: str, out: Path) -> str:
    """Write the format that the file is named after, and return how long that took."""
    command = [*PAIRLOOM, "export", project_id, "--format", out.stem, "--out", str(out)]
    env = os.environ | {"PAIRLOOM_HOME": str(home)}
    return measuring.spread(
        [measuring.seconds(lambda: subprocess.run(command, env=env, check=True))]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    n = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        measuring.print_table([f"{n:,} x 50", "Result"], steps(Path(folder), n))


if __name__ == "__main__":
    main()
