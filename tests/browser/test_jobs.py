"""Whole jobs, small: spreadsheets, support texts, and image embeddings."""

import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.datasets import make_blobs

from app_pages import download, start, visit
from expert import Expert, look_of
from map_page import MapPage
from pairloom.data import load_example, row_image


def open_map(page):
    page.get_by_role("button", name="Open the map").click()
    return MapPage(page).hold_still()


def answer(bench, truth, count):
    for _ in range(count):
        a, b = bench.question
        bench.press("s" if truth[a] == truth[b] else "d")


def name_cluster_of(bench, row, name):
    bench.open_cluster(f"Cluster {bench.clusters[row] + 1}")
    field = bench.panel.get_by_label("Cluster name")
    field.fill(name)
    bench.act(field.press, "Enter")


def test_a_spreadsheet_comes_back_with_named_clusters_even_after_a_correction(
    server, page, tmp_path
):
    values, truth = make_blobs(90, 12, centers=3, random_state=0)
    sheet = pd.DataFrame(values.round(3)).add_prefix("protein ").astype(object)
    sheet.iloc[::7, 2], sheet.iloc[3, 4] = None, "n.d."
    sheet.insert(0, "Sample ID", [f"{row:03}" for row in range(90)])
    sheet.insert(1, "Batch", np.arange(90) // 30)
    sheet.to_excel(tmp_path / "assay.xlsx", index=False, startrow=2)

    start(page, server.url, tmp_path / "assay.xlsx")
    report = page.get_by_test_id("data-report")
    expect(report).to_contain_text("Could not read 1 cell of 'protein 4'")
    expect(report).to_contain_text("Not used to compare rows: 'Sample ID' and 'Batch'")
    page.get_by_role("spinbutton", name="Clusters").fill("3")
    bench = open_map(page)
    dropped = bench.question[0]
    answer(bench, truth, 1)
    name_cluster_of(bench, 0, "Controls")

    corrected = sheet.drop(index=dropped)[::-1]
    corrected.to_csv(tmp_path / "corrected.csv", index=False, sep=";")
    visit(page, "Data")
    page.locator("input[type=file]").set_input_files(tmp_path / "corrected.csv")
    expect(page.get_by_text("89 of the 90 current rows were found again")).to_be_visible()
    page.get_by_role("button", name="Replace the data").click()
    expect(page.get_by_text("No longer matching any row: 1 pair")).to_be_visible()

    visit(page, "Export")
    result = pd.read_excel(download(page, "rows-xlsx"), dtype={"Sample ID": str}, engine="openpyxl")
    assert result["Sample ID"].tolist() == corrected["Sample ID"].tolist()
    named = (result["cluster_name"] == "Controls").tolist()
    assert named == (truth[corrected.index] == truth[0]).tolist()


def test_intents_found_in_texts_are_applied_to_next_months(server, page, tmp_path):
    tickets = load_example("support")[0].table
    tickets = tickets[tickets["intent"].isin(["cannot sign in", "double charge"])]
    now, later = tickets[:120], tickets[120:]
    now.to_csv(tmp_path / "may.csv", index=False)
    later.drop(columns="intent").to_csv(tmp_path / "june.csv", index=False, encoding="utf-16")

    start(page, server.url, tmp_path / "may.csv")
    bench = open_map(page)
    answer(bench, now["intent"].tolist(), 6)
    name_cluster_of(bench, 0, "First intent")
    visit(page, "Export")
    page.get_by_role("tab", name="Label a new file").click()
    page.get_by_role("tabpanel").locator("input[type=file]").last.set_input_files(
        tmp_path / "june.csv"
    )
    result = pd.read_csv(download(page, "new-csv"))
    assert result["ticket"].tolist() == later["ticket"].tolist()
    expected = (later["intent"] == now["intent"].iloc[0]).to_numpy()
    assert np.mean((result["cluster_name"] == "First intent") == expected) > 0.85


def test_embeddings_are_grouped_while_looking_at_their_pictures(server, page, tmp_path):
    digits, schema = load_example("digits")
    rows = np.flatnonzero(digits.table["digit"].isin(["0", "1", "4"]))[:90]
    truth = digits.table["digit"].to_numpy()[rows]
    np.save(
        tmp_path / "vectors.npy",
        digits.vectors[rows] @ np.random.default_rng(0).normal(size=(64, 32)),
    )
    pd.DataFrame({"file": [f"img{row}.png" for row in rows], "class": truth}).to_csv(
        tmp_path / "about.csv", index=False
    )
    with zipfile.ZipFile(tmp_path / "thumbs.zip", "w") as archive:
        for row in rows[::-1]:
            archive.writestr(f"thumbs/img{row}.png", row_image(digits, schema, row))

    start(
        page, server.url, *(tmp_path / name for name in ("about.csv", "thumbs.zip", "vectors.npy"))
    )
    expect(page.get_by_test_id("data-report")).to_contain_text("Matched 90 pictures")
    bench = open_map(page)
    expect(bench.panel.locator("img")).to_have_count(2)
    asked = {f"img{rows[row]}.png" for row in bench.question}
    answer(bench, truth, 1)
    visit(page, "Export")
    pairs = pd.read_csv(download(page, "pairs"))
    assert {*pairs["id_a"], *pairs["id_b"]} == asked


def test_overlapping_kinds_are_named_reviewed_and_exported_without_a_mistake(
    server, page, tmp_path
):
    values, truth = make_blobs(60, centers=[(0, 0), (3, 0), (0, 3)], random_state=0)
    shells = pd.DataFrame(values, columns=["length", "width"]).map("{:.3f}".format)
    kinds = np.array(["cockle", "mussel", "whelk"])[truth].tolist()
    shells.to_csv(tmp_path / "shells.csv", index=False)
    expert = Expert(page, zip((look_of(*row) for row in shells.to_numpy()), kinds, strict=True))

    expert.upload(server.url, tmp_path / "shells.csv")
    expert.open_map(3)
    expert.answer(until=6)
    expert.go("Review")
    assert expert.review(until=60) == 3
    assert expert.actions > 6 + 1 + 3, "there were no strangers to move"
    expert.go("Export")
    assert pd.read_csv(expert.save("rows-csv"))["cluster_name"].tolist() == kinds
