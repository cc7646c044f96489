"""The reliability drills at full size, on a real server from Chromium.

    python benchmarks/reliability.py [kills] [crowd] [clicks] [projects]

A drill stops with an error if an edit is lost, doubled or out of order, or the server falls over.
"""

import argparse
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


def kills(browser: Browser, home: Path) -> Rows:
    made, in_flight = kill_during_edits(browser, home, kills=100)
    result = f"All {made:,} edits stored once, {in_flight} of them unacknowledged at a kill"
    yield "SIGKILL at 100 random moments", result


def crowd(browser: Browser, home: Path) -> Rows:
    slow, env = add_synthetic(home, 100_000), {"NUMBA_THREADING_LAYER": "workqueue"}
    made, waits = click_together(browser, home, 10, 4, env, slow)
    result = f"All {made} edits stored once; a click shows in {measuring.spread(waits)}"
    yield "Ten visitors click while another opens 100,000 rows, workqueue threading", result


def clicks(browser: Browser, home: Path) -> Rows:
    yield (
        "Server memory by quarter of 2,000 clicks",
        quarters(memory_over_clicks(browser, home, 2000)),
    )


def projects(browser: Browser, home: Path) -> Rows:
    project_ids = [add_synthetic(home, 30_000 + extra) for extra in range(30)]
    sizes = memory_over_projects(browser, home, project_ids)
    yield "Server memory by quarter of 30 projects of 30,000 rows", quarters(sizes)


def add_synthetic(home: Path, n: int) -> str:
    return add_project(home, *measuring.as_dataset(measuring.mixture(n)[0]), 10)


def quarters(sizes: list[int]) -> str:
    return ", ".join(measuring.megabytes(np.median(part)) for part in np.array_split(sizes, 4))


def main() -> None:
    known = {drill.__name__: drill for drill in (kills, crowd, clicks, projects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drills", nargs="*", default=list(known), help="by default, all")
    names = parser.parse_args().drills
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        rows = (row for name in names for row in known[name](browser, Path(folder) / name))
        measuring.print_table(["Drill", "Result"], rows)


if __name__ == "__main__":
    main()
