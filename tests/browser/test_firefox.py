"""The main job once more, in Firefox."""

import os
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from playwright.sync_api import expect

from harness import FIREFOX, firefox, visitor
from map_page import MapPage
from samples import blobs_table
from sheet_pages import ReviewPage, RowsPage


def from_upload_to_export(url, folder):
    blobs_table().drop(columns="kind").to_csv(csv := folder / "shells.csv", index=False)
    with firefox() as browser, visitor(browser) as page:
        page.goto(url)
        page.locator("input[type=file]").set_input_files(csv)
        page.get_by_role("spinbutton", name="Clusters").fill("4")
        page.get_by_role("button", name="Open the map").click()
        bench = MapPage(page).hold_still()
        a, b = (bench.clear_rows(range(row, row + 40))[0] for row in (0, 40))
        start = bench.clusters
        bench.link(a, b)
        assert start[a] != start[b] and bench.clusters[a] == bench.clusters[b]
        bench.press("Control+z")
        assert bench.clusters == start

        page.get_by_role("link", name="Rows", exact=True).click()
        table = RowsPage(page)
        labelled = table.rows[:3]
        table.tick(labelled[0])
        table.tick(labelled[-1], run=True)
        table.label("limpet")

        page.get_by_role("link", name="Review", exact=True).click()
        review = ReviewPage(page)
        review.open(start[-1])
        review.sign_off("whelk")
        expect(review.progress).to_have_text("25% of rows signed off")

        page.get_by_role("link", name="Export", exact=True).click()
        with page.expect_download() as saved:
            page.get_by_role("button", name="CSV").first.click()
        names = pd.read_csv(saved.value.path())["cluster_name"]
        assert set(names[labelled]) == {"limpet"} and set(names[120:]) == {"whelk"}


@pytest.mark.skipif(not (FIREFOX or os.environ.get("CI")), reason="Firefox is not installed")
def test_the_main_job_can_be_done_in_firefox(server, tmp_path):
    with ThreadPoolExecutor(1) as thread:  # this thread's Playwright may be driving Chromium
        thread.submit(from_upload_to_export, server.url, tmp_path).result()
