"""The panel for pairs that contradict each other."""

from collections.abc import Sequence

from pairloom.project import Conflict, Project
from pairloom.ui.map.panels import Panel, body, link_line
from pairloom.ui.markup import button, heading, join, tag
from pairloom.ui.text import counted

LISTED_LINKS = 30
AGAINST_CLUSTERS = (
    "The clusters were signed off, labelled, named or arranged otherwise. It is not used."
)


def panel(project: Project, conflicts: Sequence[Conflict], postponed: object) -> Panel | None:
    """Return the panel for the latest conflict, unless there is none or it was put off."""
    if not conflicts or _name(conflict := conflicts[-1]) == postponed:
        return None
    newest = conflict.pair
    links = [newest, *(link for link in reversed(conflict.links) if link != newest)][:LISTED_LINKS]
    lines = [
        link_line(project, link, "Drop", "waiting" if link == newest else "")
        for link in conflict.links
        if link in links
    ]
    more = f"{counted(len(conflicts) - 1, 'more pair')} waiting" if len(conflicts) > 1 else None
    title = "People disagree here" if conflict.is_disagreement else "These pairs contradict"
    advice = "They cannot all hold. Drop the one that is wrong."
    if not conflict.chain:
        title, advice = "This pair goes against the clusters", AGAINST_CLUSTERS
    html = join(
        heading(title, closable=False),
        tag("p.notice", advice),
        body(tag("ul.links", lines)),
        tag("div.actions", button("Decide later", view={"postponed": _name(conflict)}), more),
    )
    return Panel(html, emphasis=conflict.links)


def _name(conflict: Conflict) -> str:
    return f"{conflict.pair.row_a} {conflict.pair.row_b} {conflict.pair.created_at}"
