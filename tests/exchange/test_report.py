import re
from html.parser import HTMLParser

from pairloom.data import Role
from pairloom.exchange.report import drawing, render_report
from pairloom.project import Commands, Link, SetAside

MARKUP = "<img src=x onerror=alert(1)>"
ENCODER = {
    "verdict": f"The encoding wins on {MARKUP}.",
    "method": "It took 100 runs.",
    "notes": [],
    "label_column": "blob",
    "sizes": [1, 2, 4],
    "ceiling": {"alc": 0.9, "auc": [0.8, 0.95, 1.0]},
    "scores": [
        {
            "name": "Encoding",
            "alc": 0.75,
            "error": 0.01,
            "auc": [0.7, 0.8, 0.9],
            "auc_error": [0] * 3,
        }
    ],
}


class Page(HTMLParser):
    def __init__(self, project):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(render_report(project, lambda cluster: f"#00000{cluster + 1}"))
        self.text = " ".join("".join(self.words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.words.append(data)

    def paths(self, kind):
        return [attrs["d"] for _, attrs in self.tags if attrs.get("class") == kind]


def with_own_map(table, project_of, pairs=()):
    table = table.assign(u=table.x, v=table.y, blob=["a", "b", "c"] * 20)
    return project_of(table, pairs, u=Role.MAP_X, v=Role.MAP_Y, blob=Role.LABEL)


def test_the_report_shows_the_project_and_keeps_text_as_text(blobs, project_of):
    project = with_own_map(blobs, project_of, [(0, 1, True), (16, 2, False)])
    snapshot = project.snapshot()
    Commands(project, MARKUP).name(snapshot.labels[0], MARKUP)
    project.commit(MARKUP, "name", [Link("s20", "s23", True, note=MARKUP)])
    project.commit("ann", "aside", [SetAside(["s59"]), Link("007", "7", False)])
    project.rename(MARKUP)
    project.put_result("encoder", ENCODER | {"data_key": project.source.key})
    moved = (project.snapshot().labels != project.baseline().labels).sum()

    page = Page(project)

    assert not {"script", "img", "a", "iframe"} & {tag for tag, _ in page.tags}
    assert "".join(page.paths("dots")).count("M") == 2 * 60
    assert (len(page.paths("must")), len(page.paths("cannot"))) == (2, 1)
    for words in (
        f"Rows the work moved{moved}",
        "against 1.00 for 3 clusters from the data alone",
        "2 must-links and 1 cannot-link guided",
        "Not used: 1 pair in conflict",
        f"The encoding wins on {MARKUP}.",
        "0.750 ± 0.020",
        "higher y",
        "<b>&</b>",
    ):
        assert words in page.text


def test_without_pairs_there_is_one_map_and_any_sampling_is_stated(blobs, project_of, monkeypatch):
    monkeypatch.setattr(drawing, "MAX_POINTS", 25)
    project = with_own_map(blobs, project_of)
    project.put_result("encoder", ENCODER | {"data_key": "of data since replaced"})
    page = Page(project)
    assert len(re.findall("M", "".join(page.paths("dots")))) == 25
    assert "A random sample of 25 rows is drawn" in page.text
    assert "Encoder" not in page.text
