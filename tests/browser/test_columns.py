"""The form between an upload and its map."""

from playwright.sync_api import expect

from harness import settle
from pairloom.data import load_example


def test_prose_starts_by_meaning_and_a_shown_column_is_compared_only_when_asked(server, page):
    tickets = load_example("support")[0].table[:40].assign(minutes=[n * n % 37 for n in range(40)])
    page.goto(server.url)
    expect(page.get_by_text("Your own data")).to_be_visible()
    settle(page)
    file = {
        "name": "may.csv",
        "mimeType": "text/csv",
        "buffer": tickets.to_csv(index=False).encode(),
    }
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("radio", name="Their meaning")).to_be_checked()
    page.get_by_text("Their words").click()
    report = page.get_by_test_id("data-report")
    expect(report).to_contain_text("Not used to compare rows: 'ticket', 'intent' and 'minutes'")

    shown = page.locator("[class*='st-key-roles-display'] [data-tag]").filter(has_text="minutes")
    shown.get_by_role("button").click()
    expect(page.get_by_text("Still only shown: 'minutes'")).to_be_visible()
    settle(page)
    expect(shown).to_have_count(1)
    expect(report).to_contain_text("and 'minutes'")

    page.get_by_role("button", name="numbers", exact=True).click()
    expect(report).to_contain_text("Put 1 number column")
    expect(shown).to_have_count(0)
