"""Retake the user guide's pictures: python docs/take_pictures.py"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect
from sklearn.datasets import load_digits

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from harness import Server, chromium, settle, visitor
from map_page import MapPage

IMAGES = Path(__file__).with_name("images")
DIGITS = load_digits().target


def shoot(page, name):
    settle(page)
    page.wait_for_timeout(1500)
    page.screenshot(path=IMAGES / f"{name}.png")


def answer(bench, count):
    for _ in range(count):
        a, b = bench.question
        bench.press("s" if DIGITS[a] == DIGITS[b] else "d")


def tour(page, url):
    page.goto(url)
    shoot(page, "start")
    bench = MapPage(page, f"{url}/?example=digits")
    expect(bench.stage).to_have_attribute("data-layout", "final")
    answer(bench, 4)
    clusters, clear = bench.clusters, bench.clear_rows(range(len(DIGITS)))
    apart = [(a, b) for a in clear for b in clear if clusters[a] != clusters[b]]
    bench.link(*next((a, b) for a, b in apart if DIGITS[a] == DIGITS[b] == 1))
    page.mouse.move(0, 0)
    shoot(page, "map")
    answer(bench, 36)
    for name in ("Review", "Rows", "Clusters", "Export"):
        page.get_by_role("link", name=name).first.click()
        shoot(page, name.lower())


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as home,
        Server(home, env={"LOGNAME": "You"}) as server,
        chromium() as browser,
        visitor(browser) as page,
    ):
        tour(page, server.url)
