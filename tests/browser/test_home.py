import re
import sys

import psutil
import pytest
from playwright.sync_api import expect

from harness import Server, settle
from map_page import MapPage
from pairloom.data import load_example
from pairloom.project import Library

MARKUP = "![x](http://127.0.0.1:9/x)<img src=x onerror=alert(1)>"


def upload(page, url, name, content):
    page.goto(url)
    expect(page.get_by_text("Your own data")).to_be_visible()
    settle(page)
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def test_an_ambiguous_file_is_settled_on_the_page_and_its_text_stays_text(server, page):
    rows = "".join(f"{row + 1},250;{row % 3};{900 + row * row}\n" for row in range(12))
    upload(page, server.url, "odd.csv", f"{MARKUP};dose;mass\n{rows}".encode())
    expect(page.get_by_role("alert")).to_contain_text("1,250 could be 1.250 or 1250")
    page.get_by_role("combobox", name="Decimal mark").click()
    page.get_by_role("option", name="Comma").click()
    report = page.get_by_test_id("data-report")
    expect(report).to_contain_text("Put 3 number columns")

    page.get_by_role("combobox", name="Known label").click()
    page.get_by_role("option", name=MARKUP).click()
    expect(report).to_contain_text(f"Not used to compare rows: '{MARKUP}'")
    expect(page.locator("[class*='st-key-roles-number'] [data-tag]")).to_have_count(2)
    assert page.locator("img[src$='x']").count() == 0


def test_a_project_file_opens_takes_other_roles_and_is_deleted_only_when_confirmed(
    server, page, home
):
    project = Library(home).create(*load_example("wine"), 3)
    project.save_copy(home / "copy.pairloom")
    upload(page, server.url, "copy.pairloom", (home / "copy.pairloom").read_bytes())
    assert len(MapPage(page).clusters) == 178
    stored = server.home / "projects" / f"{re.search('project=([^&]+)', page.url)[1]}.pairloom"

    page.get_by_role("link", name="Data", exact=True).click()
    page.locator("[data-tag]").filter(has_text="alcohol").get_by_role("button").click()
    page.get_by_role("button", name="Apply and re-cluster").click()
    expect(page.get_by_test_id("data-report")).to_contain_text("Put 12 number columns")

    page.get_by_role("link", name="Pairloom").click()
    page.locator(f".st-key-delete-{stored.stem} button").click()
    confirm = page.get_by_role("button", name="Delete the project")
    expect(confirm).to_be_visible()
    assert stored.exists()
    confirm.click()
    expect(page.locator(f".st-key-delete-{stored.stem}")).to_have_count(0)
    assert not stored.exists()


def test_the_example_link_opens_a_new_project_on_its_map(server, page):
    assert len(MapPage(page, f"{server.url}/?example=digits").clusters) == 1797
    assert "example" not in page.url


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the allocator keeps freed pages")
def test_cancelled_uploads_give_their_memory_back(page, tmp_path):
    path = tmp_path / "notes.csv"
    with Server(tmp_path) as server:
        memory = psutil.Process(server.process.pid).memory_info

        def upload_and_cancel(n_rows):
            """The server's resident bytes with the file, and after it."""
            rows = (f"{n % 97}.5,{n % 89}.5,{'x' * 400}\n" for n in range(n_rows))
            path.write_text("a,b,note\n" + "".join(rows))
            page.locator("input[type=file]").set_input_files(path)
            expect(page.get_by_test_id("data-report")).to_contain_text("Put 2 number columns")
            settle(page)
            held = memory().rss
            page.get_by_role("button", name="Cancel").click()
            expect(page.get_by_text("Your own data")).to_be_visible()
            settle(page)
            return held, memory().rss

        page.goto(server.url)
        expect(page.get_by_text("Your own data")).to_be_visible()
        settle(page)
        _, start = upload_and_cancel(1000)  # loads the code that reads and describes a file
        for _ in range(2):
            held, left = upload_and_cancel(100_000)
            assert left - start < path.stat().st_size < held - start
