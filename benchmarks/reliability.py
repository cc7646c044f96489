"""The reliability drills at full size, on a real server from Chromium.

    python benchmarks/reliability.py [kills] [crowd] [clicks] [projects] [--scale 1]

A drill stops with an error if an edit is lost, doubled or out of order, or the server falls over.
"""

import argparse
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measuring
import numpy as np
from playwright.sync_api import Browser

from drills import (
    add_project,
    click_together,
    kill_during_edits,
    memory_over_clicks,
    memory_over_projects,
)
from harness import chromium

Rows = Iterator[tuple[str, str]]


def kills(browser: Browser, home: Path, scale: float) -> Rows:
    count = math.ceil(100 * scale)
    made, in_flight = kill_during_edits(browser, home, count)
    result = f"All {made:,} edits stored once, {in_flight} of them unacknowledged at a kill"
    yield f"SIGKILL at {count} random moments", result


def crowd(browser: Browser, home: Path, scale: float) -> Rows:
    n = math.ceil(100_000 * scale)
    slow, env = add_synthetic(home, n), {"NUMBA_THREADING_LAYER": "workqueue"}
    made, waits = click_together(browser, home, 10, 4, env, slow)
    result = f"All {made} edits stored once; a click shows in {measuring.spread(waits)}"
    yield f"Ten visitors click while another opens {n:,} rows, workqueue threading", result


def clicks(browser: Browser, home: Path, scale: float) -> Rows:
    count = max(math.ceil(2000 * scale), 8)
    sizes = memory_over_clicks(browser, home, count)
    yield f"Server memory by quarter of {count:,} clicks", quarters(sizes)


def projects(browser: Browser, home: Path, scale: float) -> Rows:
    count = max(math.ceil(30 * scale), 4)
    project_ids = [add_synthetic(home, 30_000 + extra) for extra in range(count)]
    sizes = memory_over_projects(browser, home, project_ids)
    yield f"Server memory by quarter of {count} projects of 30,000 rows", quarters(sizes)


def add_synthetic(home: Path, n: int) -> str:
    return add_project(home, *measuring.as_dataset(measuring.mixture(n)[0]), 10)


def quarters(sizes: list[int]) -> str:
    return ", ".join(measuring.megabytes(np.median(part)) for part in np.array_split(sizes, 4))


def main() -> None:
    known = {drill.__name__: drill for drill in (kills, crowd, clicks, projects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drills", nargs="*", default=list(known), help="by default, all")
    parser.add_argument("--scale", type=float, default=1, help="the part of the full size to run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        drills = (known[name](browser, Path(folder) / name, args.scale) for name in args.drills)
        rows = (row for drill in drills for row in drill)
        measuring.print_table(["Drill", "Result"], rows)


if __name__ == "__main__":
    main()
