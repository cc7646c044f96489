"""The box above the panel. It holds one thing at most: an offer, first steps or the next page."""

import numpy as np

from pairloom.insight.shares import share_of_rows
from pairloom.project import Project, Snapshot
from pairloom.ui.map.panels import page_link
from pairloom.ui.markup import Content, Html, button, tag
from pairloom.ui.row_html import shortened
from pairloom.ui.text import counted

LABELS_OFFERED = "labels_offered"
"""The project's result that names the label column about which someone has decided."""
MOSTLY_NAMED, LABELS_EACH = 0.8, 4


def guide(project: Project, now: Snapshot, guided: bool, watched: bool, settled: bool) -> Html:
    return _label_offer(project, now) or (guided and _steps(now, watched)) or _onward(now, settled)


def labels_to_take(now: Snapshot) -> int:
    """Return how many rows a partly filled label column would label."""
    truth = now.source.truth
    if truth is None or truth.min() >= 0:
        return 0
    return int(np.count_nonzero((truth >= 0) & ~(now.pinned | now.in_locked | now.aside)))


def _label_offer(project: Project, now: Snapshot) -> Html:
    column, count = now.source.schema.label_column, labels_to_take(now)
    if not column or not count or project.get_result(LABELS_OFFERED) == column:
        return Html()
    return _box(
        "label-offer",
        f"“{shortened(column, 40)}” is filled in for {counted(count, 'row')}. Start from these?",
        button("Use as labels", "small.primary", event={"type": "take_labels"}),
        button("No thanks", "small", event={"type": "leave_labels"}),
    )


def _steps(now: Snapshot, watched: bool) -> Html:
    """Return a demo's three steps, until all are done."""
    made_by = now.pair_table.made_by
    watch = button("Watch it learn", "small.primary", view={"watch": 0, "focus": None})
    steps = [
        (made_by("map").any(), "Click two points that belong together"),
        (made_by("question").any() or now.labelled.any(), "Answer the question below"),
        (watched or now.source.truth is None, watch),
    ]
    if all(done for done, _ in steps):
        return Html()
    return tag("ol", (tag("li.done" if done else "li", step) for done, step in steps))


def _onward(now: Snapshot, settled: bool) -> Html:
    if len(now.locked) == len(now.sizes):
        export = page_link("Export", "export", "small.primary")
        return _box("next-step", "Every cluster is signed off.", export)
    named = share_of_rows(now, sum(now.sizes[cluster] for cluster in now.names))
    # An answer moves many rows and a correction in Review only one, so labelling comes first.
    teaching = 0 < np.count_nonzero(now.labelled) < LABELS_EACH * len(now.sizes)
    if not settled and (named < MOSTLY_NAMED or teaching):
        return Html()
    # While answers still move rows, the question below stays the one thing that stands out.
    reason, style = (
        ("Answers move few rows now.", "small.primary")
        if settled
        else ("Most rows have a name.", "small")
    )
    return _box("next-step", reason, page_link("Review the clusters", "review", style))


def _box(name: str, words: str, *buttons: Content) -> Html:
    return tag("div.offer", tag("p", words), buttons, data_testid=name)
