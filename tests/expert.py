"""A simulated expert who sees only the screen, and counts their clicks and keys.

They know a row by the text, values or picture shown, never by its number or id. Typing a name and
its Enter is one action. Reading, pointing and scrolling are free.
"""

import io
from base64 import b64decode
from collections import Counter
from itertools import islice

from PIL import Image
from playwright.sync_api import expect

from app_pages import download, start, visit
from harness import settle
from map_page import MapPage
from sheet_pages import ReviewPage

READ_ROWS = """rows => rows.map(row => ({
    picture: row.querySelector("img")?.src,
    cells: [...row.querySelectorAll("p, td:not(.note)")].map(cell => cell.textContent),
}))"""


def look_of(*cells):
    """How a row with these compared cells reads."""
    return tuple(" ".join(cell.split()) for cell in cells)


class Expert:
    """`knowledge` pairs each row's look, or its picture's pixels, with its kind."""

    def __init__(self, page, knowledge):
        self.page, self.kinds = page, {}
        for look, kind in knowledge:  # rows that look the same but differ cannot be told
            self.kinds[look] = kind if self.kinds.get(look, kind) == kind else None
        self.counts, self.phase = Counter(), "set-up"

    @property
    def actions(self):
        return self.counts["work"]

    def did(self, count=1):
        self.counts[self.phase] += count

    def click(self, target):
        self.did()
        target.click()

    def recognise(self, rows):
        """The kind of each of these rows on screen."""
        return [self._kind(**seen) for seen in rows.evaluate_all(READ_ROWS)]

    def _kind(self, picture, cells):
        if picture:
            with Image.open(io.BytesIO(b64decode(picture.partition(",")[2]))) as shown:
                return self.kinds[shown.convert("RGB").tobytes()]
        words = look_of(*cells)
        [kind] = {self.kinds[run] for run in _runs(words) if run in self.kinds} or [None]
        return kind

    def upload(self, url, *paths):
        self.did()
        start(self.page, url, *paths)

    def only_show(self, *columns):
        for column in columns:
            self.click(self.page.get_by_role("button", name=f"Remove {column}", exact=True))
            shown = self.page.get_by_test_id("stMultiSelect").filter(has_text="Only show")
            expect(shown.filter(has_text=column).first).to_be_visible()
            settle(self.page)

    def open_map(self, clusters=None):
        if clusters:
            self.did(2)
            self.page.get_by_role("spinbutton", name="Clusters").fill(str(clusters))
        self.click(self.page.get_by_role("button", name="Open the map"))
        self.phase = "work"

    def ask_for(self, clusters):
        bench, field = MapPage(self.page), self.page.get_by_role("textbox", name="Clusters")
        if field.input_value() != str(clusters):
            self._type(field, str(clusters))
            self.did()
            bench.press("Enter")

    def go(self, name):
        self.did()
        visit(self.page, name)

    def save(self, key):
        self.did()
        return download(self.page, key)

    def answer(self, until, name_for=lambda kind: kind):
        """Answer "Which is it?" until so many actions are spent. No name means "Not sure"."""
        bench = MapPage(self.page)
        question = bench.panel.get_by_test_id("question-rows")
        expect(question).to_be_visible()
        if not bench.asks_name:
            self.did(2)
            bench.ask("Names")
        while self.actions < until:
            asked, [kind] = question.text_content(), self.recognise(question)
            name, choices = kind and name_for(kind), bench.choices
            self.did()
            if not name:
                bench.press("?")
            elif name in choices:
                bench.press(str(choices.index(name) + 1))
            else:
                self._type(bench.name_field, name)
                bench.press("Shift+Enter")
            expect(question).not_to_have_text(asked)

    def review(self, until, name_for=lambda kind: kind):
        """Sign off every cluster, and return how many. The spare actions go on their strangers."""
        sheet = ReviewPage(self.page)
        waiting = sheet.root.get_by_role("heading", name="To review")
        while waiting.count():
            left = _count_in(waiting)
            kinds = [(kind and name_for(kind)) or None for kind in self.recognise(sheet.lines)]
            shown = sheet.name.input_value()
            name = shown if shown in kinds else Counter(filter(None, kinds)).most_common(1)[0][0]
            spare = until - self.actions - left - (name != shown)
            for chip in islice(self._ways_out(sheet, kinds, name), max(spare // left, 0)):
                self.click(chip)
            if name != shown:
                self._type(sheet.name, name)
            self.did()
            sheet.press("Enter")
        return _count_in(sheet.root.get_by_role("heading", name="Signed off ·"))

    def _ways_out(self, sheet, kinds, name):
        """Point at each stranger's three other clusters, and yield the right one if it is there."""
        for at, kind in enumerate(kinds):
            if kind not in (name, None):
                chips = sheet.lines.nth(at).get_by_test_id("send-to")
                right = chips.filter(has=self.page.get_by_text(kind, exact=True))
                if right.count():
                    chips.first.hover()
                    yield right

    def _type(self, field, name):
        if not field.evaluate("field => field.matches(':focus')"):
            self.click(field)
        field.fill(name)


def _runs(words):
    """A card may show other cells before and after the compared ones."""
    return (words[a:b] for b in range(len(words) + 1) for a in range(b))


def _count_in(heading):
    return int(heading.inner_text().split()[-1])
