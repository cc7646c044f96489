"""The map page as a visitor works it: with the real mouse and keyboard."""

from playwright.sync_api import expect


class MapPage:
    def __init__(self, page, url=None):
        self.page = page
        self.stage = page.get_by_test_id("pairloom-map")
        self.panel = page.locator(".bench .panel")
        self.name_field = self.panel.get_by_test_id("name-field")
        self.status = page.locator(".bench .status")
        if url:
            page.goto(url)
        self.wait_until_painted()

    def wait_until_painted(self):
        expect(self.stage).not_to_have_attribute("data-revision", "0")

    def read(self, expression, argument=None):
        """Evaluate JavaScript in which `stage` is the drawn map and `it` is the argument."""
        return self.stage.evaluate(f"({{stage}}, it) => {expression}", argument)

    def number(self, name):
        return float(self.stage.get_attribute(f"data-{name}"))

    @property
    def clusters(self):
        """Each row's cluster as painted, from 0; -1 if set aside."""
        return self.read("Array.from(stage.arrays.paint, code => code - 1)")

    @property
    def question(self):
        """The two rows of the pair question. If a name is being asked for, pairs are chosen."""
        if self.asks_name:
            self.ask("Pairs")
        return self.asked_rows

    @property
    def asked_rows(self):
        return [int(row) for row in self.stage.get_attribute("data-question").split(",")]

    @property
    def asks_name(self):
        return self.panel.get_by_role("heading", name="Which is it?").count() > 0

    @property
    def shown_question(self):
        """The text of the row or rows being asked about, as a visitor reads it."""
        return self.panel.get_by_test_id("question-rows").inner_text()

    @property
    def choices(self):
        """The names on keys 1 to 5."""
        return self.panel.get_by_test_id("name-choice").locator(".name").all_inner_texts()

    def ask(self, kind):
        """Fix the kind of question: "Pairs" or "Names"."""
        self.panel.get_by_label("Kind of question").select_option(kind)
        title = self.panel.get_by_test_id("question-title")
        (expect(title).to_have_text if kind == "Names" else expect(title).not_to_have_text)(
            "Which is it?"
        )

    def answer_name(self, name):
        """Answer "Which is it?" by a number key if the name is on offer, or else by typing it."""
        offered = self.panel.get_by_test_id("name-choice")
        if name in (choices := self.choices) and offered.locator("kbd").count():
            self.press(str(choices.index(name) + 1))
        else:
            self.label_as(name)

    def label_as(self, name):
        """Give exactly this name, known or new, to the selection or the row being asked about."""
        self.name_field.fill(name)
        self.press("Shift+Enter")

    def redraw(self):
        self.button("Redraw with what I taught").click()
        expect(self.stage).to_have_attribute("data-layout", "redrawn")

    def spots(self, rows):
        box = self.stage.bounding_box()
        found = self.read("it.map(row => stage.locate(row))", [int(row) for row in rows])
        return [(box["x"] + 1 + x, box["y"] + 1 + y) for x, y in found]

    def clear_rows(self, rows):
        """Those of `rows` that are on screen, with no other point within a few pixels."""
        return self.read(
            """it.filter(row => {
                const [x, y] = stage.locate(row);
                const alone = [[-1, -1], [-1, 1], [1, -1], [1, 1]].every(
                    ([dx, dy]) => stage.rowsNear([x + dx, y + dy]).rows[0] === row);
                return alone && stage.camera.shows([x, y], 45);
            })""",
            [int(row) for row in rows],
        )

    def hold_still(self):
        """Zoom a little: the finished map never replaces the draft under a zoomed view."""
        self.leave_field()
        self.page.keyboard.press("ArrowLeft")
        self.page.keyboard.press("-")
        expect(self.stage).not_to_have_attribute("data-zoom", "1.000")
        return self

    def leave_field(self):
        """Under "Which is it?" the name field has the focus, and letters are not shortcuts."""
        self.name_field.evaluate_all("fields => fields.forEach(field => field.blur())")

    def act(self, action, *args):
        """Do something that edits the project, and wait until its result is painted."""
        before = self.stage.get_attribute("data-revision")
        action(*args)
        expect(self.stage).not_to_have_attribute("data-revision", before)
        expect(self.stage).to_have_attribute("data-pending", "0")

    def click(self, *rows):
        for spot in self.spots(rows):
            self.page.mouse.click(*spot)

    def link(self, a, b, same=True):
        self.leave_field()
        self.page.keyboard.press("m" if same else "c")
        self.act(self.click, a, b)

    def press(self, key):
        self.act(self.page.keyboard.press, key)

    def button(self, name):
        return self.page.locator(".bench").get_by_role("button", name=name, exact=True)

    def lasso(self, rows, exact=True):
        xs, ys = zip(*self.spots(rows), strict=True)
        left, right, top, bottom = min(xs) - 8, max(xs) + 8, min(ys) - 8, max(ys) + 8
        self.leave_field()
        self.page.keyboard.press("l")
        self.page.mouse.move(left, top)
        self.page.mouse.down()
        for corner in [(right, top), (right, bottom), (left, bottom), (left, top + 6)]:
            self.page.mouse.move(*corner)
        self.page.mouse.up()
        expect(self.panel).to_contain_text(f"{len(rows) if exact else ''} rows selected")

    def open_cluster(self, name):
        self.page.locator(".legend .entry").filter(
            has=self.page.get_by_text(name, exact=True)
        ).click()
        expect(self.panel.get_by_label("Cluster name")).to_be_visible()
