import json

import numpy as np
import pandas as pd
import scipy.sparse as sp
from playwright.sync_api import expect

from harness import settle


def button(page, name):
    return page.get_by_role("button", name=name)


def fetch(page, name, folder):
    with page.expect_download() as started:
        button(page, name).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_encode_digits_after_a_cancel_and_download_after_a_reload(server, page, tmp_path):
    page.goto(f"{server.url}/?example=digits")
    page.get_by_role("link", name="Encoder").click()
    button(page, "Encode").click()
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()

    button(page, "Encode").click()
    expect(button(page, "Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_text("The encoding helps")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_contain_text("Ceiling")
    for tab, words in [
        ("By class", "telling each class"),
        ("Runs", "Single runs score"),
        ("Stability", "How often are two rows together?"),
    ]:
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(words)).to_be_visible()
        settle(page)

    button(page, "Download").click()
    codes = sp.load_npz(fetch(page, "sparse (npz)", tmp_path))
    table = pd.read_csv(fetch(page, "ids (CSV)", tmp_path), index_col="id")
    scores = json.loads(fetch(page, "Diagnostics", tmp_path).read_text())["scores"]
    assert codes.shape == (1797, 1200)
    assert (codes.sum(axis=1) == 100).all()
    assert table.index.tolist() == list(range(1, 1798))
    np.testing.assert_array_equal(table, codes.toarray())
    assert scores[0]["alc"] < scores[1]["alc"] < scores[2]["alc"]

    page.keyboard.press("Escape")
    button(page, "Compare rows by the codes").first.click()
    expect(page.get_by_text("now compare rows by their codes")).to_contain_text("; it was 0.")
    expect(page.get_by_text("Out of date")).to_have_count(0)
    page.locator(".st-key-undo button:visible").click()
    expect(page.get_by_text("now compare rows by their codes")).to_have_count(0)
    settle(page)
    button(page, "Settings").click()
    page.get_by_text("Standardise features").click()
    expect(page.get_by_text("Out of date: the settings changed since")).to_be_visible()
