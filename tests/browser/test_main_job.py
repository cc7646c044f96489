"""From a CSV to exported pairs, with a crash on the way."""

import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import adjusted_rand_score

from harness import Server
from map_page import MapPage
from pairloom.cli import main
from samples import blobs_table


def download(page, name, path):
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name=name).first.click()
    saved.value.save_as(path)
    return pd.read_csv(path, dtype=str)


def test_upload_link_undo_restart_and_export(tmp_path, page):
    table = blobs_table().rename(columns={"x": "length", "y": "width"}).drop(columns="kind")
    table.to_csv(csv := tmp_path / "shells.csv", index=False)
    with Server(tmp_path / "home") as server:
        page.goto(server.url)
        page.locator("input[type=file]").set_input_files(csv)
        page.get_by_role("spinbutton", name="Clusters").fill("4")
        page.get_by_role("button", name="Open the map").click()
        bench = MapPage(page)
        box = bench.stage.bounding_box()
        assert box["y"] + box["height"] < 768
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.wheel(0, 60)
        expect(bench.stage).not_to_have_attribute("data-zoom", "1.000")
        start, zoom = bench.clusters, bench.number("zoom")
        a, b, c, d = (bench.clear_rows(range(row, row + 40)) for row in range(0, 160, 40))

        bench.link(a[0], b[0])
        linked = bench.clusters
        assert start[a[0]] != start[b[0]]
        assert linked[a[0]] == linked[b[0]]
        expect(bench.status).to_contain_text("moved")
        bench.link(c[0], c[-1], same=False)
        parted = bench.clusters
        assert parted[c[0]] != parted[c[-1]]
        bench.link(c[0], d[0])
        bench.press("Control+z")
        assert (bench.clusters, bench.number("zoom"), bench.number("pairs")) == (parted, zoom, 2)

        pairs = download(page, "Pairs CSV", tmp_path / "pairs.csv")
        assert [({x, y}, kind) for x, y, kind in pairs[["id_a", "id_b", "type"]].to_numpy()] == [
            ({f"r{a[0]}", f"r{b[0]}"}, "must_link"),
            ({f"r{c[0]}", f"r{c[-1]}"}, "cannot_link"),
        ]
        out = tmp_path / "rows.csv"
        options = ["--clusters", "4", "--pairs", str(tmp_path / "pairs.csv"), "--out", str(out)]
        assert main(["cluster", str(csv), *options]) == 0
        assert adjusted_rand_score(pd.read_csv(out)["cluster"], parted) == 1

        page.get_by_role("link", name="Map").first.click()
        bench.wait_until_painted()
        server.kill()
        bench.click(d[0], d[1])  # made while there is no server to hear it
        server.start()
        page.reload()
        expect(bench.stage).to_have_attribute("data-pairs", "3")
        bench.press("z")
        assert bench.clusters == parted
        pd.testing.assert_frame_equal(download(page, "Pairs CSV", tmp_path / "again.csv"), pairs)
