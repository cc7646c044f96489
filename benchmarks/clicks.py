"""From a click or a key to the recoloured frame, beside a bare `st.plotly_chart` page.

    python benchmarks/clicks.py [--rows 20000 100000] [--clicks 20] [--pairs 200 100000] [--counts]

Both pages show the same map of synthetic rows in headless Chromium, one after the other. Ours
saves the pair or label, clusters again and picks the next question; the baseline only recolours.
Times run from the input event to the frame after the drawing: medians, with the 95th percentile in
brackets.
Without a GPU, Plotly's WebGL is drawn in software, so the baseline is also timed with its WebGL
drawing switched off, which no graphics card could better.
With --counts, changing the number of clusters is timed instead, beside a click at that number.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import measuring
import numpy as np
from playwright.sync_api import Browser

from clicker import Clicker
from drills import map_url
from harness import Server, chromium, visitor
from pairloom.project import Library, Link

BASELINE = (sys.executable, "-m", "streamlit", "run", str(Path(__file__).parent / "plotly_page.py"))
BASELINE_FLAGS = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
COUNTS = (150, 151, 175, 200, 250, 275, 300)
NO_WEBGL_DRAWING = """
for (const name of ["drawArrays", "drawElements", "clear"]) {
  WebGLRenderingContext.prototype[name] = () => {};
}
"""
WATCH_PLOTLY = """
let turn = null;
setInterval(() => {
  const drawn = document.querySelector(".legendtext")?.textContent;
  if (drawn && drawn !== turn) [turn] = [drawn, turn && painted()];
}, 4);
"""


def make_project(home: Path, n: int, n_pairs: int, k: int = 10) -> tuple[str, np.ndarray]:
    """A project with its map finished and some pairs made. The baseline gets the same map."""
    X, y = measuring.mixture(n, k)
    with closing(Library(home)) as library:
        project = library.create(*measuring.as_dataset(X), k)
        for pairs, same in zip(measuring.true_pairs(y, n_pairs), (True, False), strict=True):
            project.commit("bench", "import", [Link(*project.ids[pair], same) for pair in pairs])
        while not (layout := project.layout()).final:
            assert not layout.failed, layout.message
            time.sleep(0.2)
        np.savez(home / "map.npz", xy=layout.xy, labels=project.snapshot().labels)
        return project.id, y


def ours(browser: Browser, home: Path, project_id: str, y: np.ndarray, count: int) -> list[list]:
    with Server(home) as server, visitor(browser) as page:
        clicker = Clicker(page, y).open(map_url(server, project_id)).wait_for_final_map()
        page.wait_for_timeout(3000)  # for the server to finish starting its worker

        def answer() -> None:
            page.wait_for_timeout(300)
            clicker.answer()

        def label() -> None:
            page.wait_for_timeout(300)
            clicker.map.answer_name(f"Kind {y[clicker.map.asked_rows[0]]}")

        clicker.map.ask("Pairs")
        clicks = [clicker.timed(lambda: clicker.link(pause=0.3)) for _ in range(count + 1)]
        page.mouse.move(0, 0)
        answers = [clicker.timed(answer) for _ in range(count)]
        clicker.map.ask("Names")
        return [clicks[1:], answers, [clicker.timed(label) for _ in range(count + 1)][1:]]


def baseline(browser: Browser, home: Path, count: int, script: str = "") -> list[float]:
    with Server(home, *BASELINE_FLAGS, command=BASELINE) as server, visitor(browser) as page:
        clicker = Clicker(page)
        page.add_init_script(script + WATCH_PLOTLY)
        page.goto(server.url)
        page.wait_for_selector(".legendtext")

        def click() -> None:
            while not page.locator(".hovertext").count():
                box = page.locator(".nsewdrag").bounding_box()
                assert box
                x, y = (clicker.random.random() * box[side] for side in ("width", "height"))
                page.mouse.move(box["x"] + x, box["y"] + y)
                page.wait_for_timeout(120)
            page.mouse.down()
            page.mouse.up()

        times = []
        for _ in range(count + 1):
            page.mouse.move(0, 0)
            page.wait_for_timeout(300)
            times.append(clicker.timed(click))
        return times[1:]


def compare(browser: Browser, n: int, count: int, sizes: list[int]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        timings = [ours(browser, home, *make_project(home, n, size), count) for size in sizes]
        theirs = [baseline(browser, home, count // 3 + 1, js) for js in ("", NO_WEBGL_DRAWING)]
    for size, mine in zip(sizes, timings, strict=True):
        medians = np.median(mine, axis=1)
        ratios = np.median(theirs[1]) / medians, medians / np.median(timings[0], axis=1)
        figures = (", ".join(f"{ratio:.1f}x" for ratio in each) for each in ratios)
        yield [f"{n:,}", f"{size:,}", *map(measuring.spread, mine + theirs), *figures]


def change_counts(browser: Browser, n: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        project_id, y = make_project(Path(folder), n, 200, COUNTS[0])
        with Server(folder) as server, visitor(browser) as page:
            clicker = Clicker(page, y).open(map_url(server, project_id)).wait_for_final_map()
            page.wait_for_timeout(3000)
            field = page.locator("input.n-clusters")
            for before, after in pairwise(COUNTS):
                field.fill(str(after))
                change = clicker.timed(lambda: field.press("Enter"))
                field.blur()
                clicks = [clicker.timed(lambda: clicker.link(pause=0.3)) for _ in range(3)]
                times = map(measuring.spread, ([change], clicks))
                yield [
                    f"{n:,}",
                    f"{before} to {after}",
                    *times,
                    f"{change / np.median(clicks):.1f}x",
                ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 100_000])
    parser.add_argument("--clicks", type=int, default=20)
    parser.add_argument(
        "--pairs", type=int, nargs="+", default=[200, 100_000], help="already stored"
    )
    parser.add_argument("--counts", action="store_true")
    args = parser.parse_args()
    header = ["Rows", "Pairs", "Second click", "Answer key", "Label", "Baseline", "Without drawing"]
    header += ["Faster than that by", f"Over the time with {args.pairs[0]:,} pairs"]
    with chromium() as browser:
        rows = (row for n in args.rows for row in compare(browser, n, args.clicks, args.pairs))
        if args.counts:
            header = ["Rows", "Clusters", "Change", "Click", "Over a click"]
            rows = (row for n in args.rows for row in change_counts(browser, n))
        measuring.print_table(header, rows)


if __name__ == "__main__":
    main()
