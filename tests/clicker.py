"""A simulated expert at the map, for the reliability drills and the speed benchmarks."""

import random

from map_page import MapPage

MAP_OR_FAULT = (
    ".stage[data-layout]:not([data-revision='0']), [data-testid=stException], [data-testid=stAlert]"
)

# Runs in the page. It notes every event that enters the outbox, and times each input from the
# browser's own time stamp to the first frame after the map's revision changes.
RECORDER = """
window.posted = new Map();
window.waits = [];
const setItem = Storage.prototype.setItem;
Storage.prototype.setItem = function (key, text) {
  if (key.startsWith("pairloom:")) {
    window.saved = JSON.parse(text);
    for (const event of saved.outbox) posted.set(event.uid, event);
  }
  setItem.call(this, key, text);
};
let acted = null;
for (const type of ["pointerup", "keydown"]) {
  addEventListener(type, (event) => (acted = event.timeStamp), true);
}
window.painted = () => {
  const since = acted;
  requestAnimationFrame(() => setTimeout(() => waits.push((performance.now() - since) / 1000)));
};
const watched = { subtree: true, attributeOldValue: true, attributeFilter: ["data-revision"] };
new MutationObserver((changes) => {
  const raised = ({ target, oldValue }) => target.dataset.revision !== oldValue;
  if (acted !== null && changes.some(raised)) painted();
}).observe(document, watched);
"""


class Clicker:
    """Links random points with the mouse, truthfully by the classes `y`."""

    def __init__(self, page, y=None, seed=0):
        self.page, self.y, self.random = page, y, random.Random(seed)
        page.add_init_script(RECORDER)

    def open(self, url, timeout=600):
        """Load a map, and wait until it can be clicked."""
        self.page.goto(url)
        shown = self._await(MAP_OR_FAULT, timeout)
        assert shown.get_attribute("data-layout"), shown.inner_text()
        self.map = MapPage(self.page)
        return self

    def wait_for_final_map(self, timeout=600):
        self._await("[data-layout=final]", timeout)
        return self

    def _await(self, selector, timeout):
        """Playwright's own waits look only every 0.5 to 1 s, too seldom for a timing."""
        find = "selector => document.querySelector(selector)"
        found = self.page.wait_for_function(find, arg=selector, polling=10, timeout=timeout * 1000)
        return found.as_element()

    def link(self, pause=0):
        """Click two points, `pause` seconds apart, without waiting for the result."""
        while True:
            first, second = self.map.spots(self.random.sample(range(len(self.y)), 2))
            self.page.mouse.move(*second)
            b = self.map.read("stage.hover")
            self.page.mouse.click(*first)
            a = self.map.read("stage.first")
            if a is not None and b not in (a, None):
                break
            self.page.keyboard.press("Escape")
        self.page.keyboard.press("m" if self.y[a] == self.y[b] else "c")
        self.page.mouse.move(*second)
        self.page.wait_for_timeout(pause * 1000)
        self.page.mouse.click(*second)

    def answer(self):
        """Answer the question on show with one key."""
        a, b = self.map.question
        self.page.keyboard.press("s" if self.y[a] == self.y[b] else "d")

    def timed(self, act):
        """The seconds from the last input of `act` to the frame that shows its result."""
        self.page.evaluate("waits.length = 0")
        act()
        return self.page.wait_for_function("waits[0]", polling=50).json_value()

    def posted(self):
        """The ids of the edits made since the page was loaded, and of those not acknowledged."""
        return self.page.evaluate("[[...posted.keys()], saved.outbox.map((event) => event.uid)]")

    def wait_until_saved(self):
        self.page.wait_for_function("window.saved && !saved.outbox.length", polling=50)
