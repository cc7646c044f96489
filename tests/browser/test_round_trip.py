import codecs

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from harness import settle
from workbooks import assert_given_back, lab_workbook


def upload(page, server, path):
    page.goto(server.url)
    expect(page.get_by_text("Your own data")).to_be_visible()
    settle(page)
    page.locator("input[type=file]").set_input_files(path)


def download(page, button, folder):
    with page.expect_download() as started:
        button.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_a_workbook_goes_in_and_comes_back_cell_for_cell(server, page, tmp_path):
    upload(page, server, original := lab_workbook(tmp_path / "lab.xlsx"))
    page.get_by_role("button", name="Open the map").click()
    expect(page.get_by_test_id("pairloom-map")).to_be_visible()
    page.get_by_role("link", name="Export").first.click()
    expect(page.get_by_text("Your rows, with their clusters")).to_be_visible()
    settle(page)

    first = page.get_by_test_id("stDownloadButton").get_by_role("button").first
    added = assert_given_back(original, download(page, first, tmp_path))
    assert [column[2] for column in added] == ["cluster", "cluster_name", "confidence"]
    text = download(page, page.locator(".st-key-rows-csv button").first, tmp_path).read_bytes()
    assert text.startswith(codecs.BOM_UTF8) and "µU/mL" in text.decode()


def test_the_vector_column_is_chosen_on_the_page(server, page, tmp_path):
    title, body = np.random.default_rng(0).normal(size=(2, 20, 8)).tolist()
    pd.DataFrame({"title": title, "body": body}).to_parquet(path := tmp_path / "two.parquet")
    upload(page, server, path)
    expect(page.get_by_role("alert")).to_contain_text("several columns of vectors")
    page.get_by_role("combobox", name="Vector column").click()
    page.get_by_role("option", name="body").click()
    expect(page.get_by_test_id("data-report")).to_contain_text("Took the column 'body'")
