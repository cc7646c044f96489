"""Uploading, going from page to page and downloading, as a visitor does."""

from playwright.sync_api import expect

from harness import settle


def upload(page, *paths):
    settle(page)
    page.locator("input[type=file]").first.set_input_files(paths)


def start(page, url, *paths):
    page.goto(url)
    expect(page.get_by_text("Your own data")).to_be_visible()
    upload(page, *paths)
    expect(page.get_by_role("button", name="Open the map")).to_be_visible()
    settle(page)


def visit(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator(".st-key-here")).to_have_text(name)
    settle(page)


def download(page, key):
    with page.expect_download() as event:
        page.locator(f"[class*='{key}'] button").first.click()
    return event.value.path()
