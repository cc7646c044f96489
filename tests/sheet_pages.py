"""The Review and Rows pages as a visitor works them, for tests and benchmarks.

Everything is read from the screen. `actions` counts the clicks, and each name that is typed.
"""

from playwright.sync_api import expect


class Sheet:
    def __init__(self, page, name, url=None):
        self.page, self.root, self.actions = page, page.get_by_test_id(name), 0
        self.status = self.root.get_by_test_id("status")
        self.lines = self.root.locator(".rows").get_by_test_id("row")
        if url:
            page.goto(url)
        self.wait()

    def wait(self):
        """Wait until every click is saved and its result is shown."""
        expect(self.root).to_have_attribute("aria-busy", "false")

    @property
    def rows(self):
        """The positions of the rows on this page, in the order shown."""
        return _rows_of(self.lines)

    @property
    def ticked(self):
        return _rows_of(self.lines.filter(has=self.page.locator(".tick:checked")))

    def row(self, row):
        return self.root.locator(f'[data-row="{row}"]')

    def tick(self, *rows, run=False):
        """Click rows. With `run`, every row since the last click is ticked too."""
        for row in rows:
            self._click(self.row(row).get_by_role("checkbox"), modifiers=["Shift"] * run)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=isinstance(name, str))

    def click(self, name):
        self._click(self.button(name))
        self.wait()

    def press(self, key):
        self.actions += 1
        self.page.keyboard.press(key)
        self.wait()

    def enter(self, label, text):
        """Type into a field and press Enter."""
        self.root.get_by_label(label, exact=True).fill(text)
        self.press("Enter")

    def _click(self, target, **options):
        self.actions += 1
        target.click(**options)


class ReviewPage(Sheet):
    def __init__(self, page, url=None):
        super().__init__(page, "review", url)
        self.name = self.root.get_by_label("Cluster name")
        self.progress = self.root.get_by_test_id("signed-off")
        self.offers = self.root.get_by_label("Possible additions").get_by_test_id("row")

    @property
    def cluster(self):
        """The cluster under review, from 0; None once all are signed off."""
        shown = self.root.get_attribute("data-cluster")
        return int(shown) if shown else None

    @property
    def offered(self):
        """By row that could join, whether it is ticked."""
        ticks = self.offers.get_by_role("checkbox").evaluate_all("all => all.map(b => b.checked)")
        return dict(zip(_rows_of(self.offers), ticks, strict=True))

    def open(self, cluster):
        self._click(self.root.get_by_label("Clusters").locator(f'[value="{cluster}"]'))
        self.wait()

    def choices(self, row):
        """The names of the clusters that a row can be sent to with one click, by number."""
        chips = self.row(row).get_by_test_id("send-to")
        read = "all => all.map(chip => [Number(chip.dataset.to), chip.children[1].textContent])"
        return dict(chips.evaluate_all(read))

    def send(self, row, cluster, run=False):
        self.row(row).get_by_test_id("send-to").first.hover()
        self._click(self.row(row).locator(f'[data-to="{cluster}"]'), modifiers=["Shift"] * run)

    def sign_off(self, name=None):
        """Sign off under this name, or under the one shown."""
        if name is None:
            self._click(self.root.get_by_test_id("sign-off"))
            self.wait()
        else:
            self.enter("Cluster name", name)


class RowsPage(Sheet):
    def __init__(self, page, url=None):
        super().__init__(page, "rows", url)
        self.matching = self.root.get_by_test_id("matching")
        self.selected = self.root.get_by_test_id("selected")

    def search(self, words):
        self.enter("Search rows", words)

    def choose(self, menu, option):
        self.actions += 1
        self.root.get_by_label(menu, exact=True).select_option(label=option)
        self.wait()

    def filter(self, group, value):
        """Tick or untick one value of a filter."""
        choices = self.root.get_by_role("group", name=group, exact=True)
        self._click(choices.get_by_text(value, exact=True))
        self.wait()

    def label(self, name):
        self.enter("Label as", name)


def _rows_of(items):
    return items.evaluate_all("all => all.map(item => Number(item.dataset.row))")
