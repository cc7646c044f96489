"""The panel's next step: a contradiction to repair, or a question to answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pairloom.project import Conflict, Pair, Project, Snapshot
from pairloom.ui.map.paint import row_swatch
from pairloom.ui.markup import Content, Html, button, heading, join, tag
from pairloom.ui.rows import comparison_html, row_html
from pairloom.ui.text import counted, kind_name

LISTED_LINKS, HOVERED_FIELDS = 30, 6


@dataclass(frozen=True)
class Panel:
    """The panel's content, and what the map marks to go with it."""

    html: Html
    question: tuple[int, int] | None = None
    ringed: int | None = None
    emphasis: Sequence[Pair] = ()
    fades: bool = False
    """Whether rows outside the selection are faded."""
    advance: dict[str, int] | None = None


def next_step(
    project: Project, snapshot: Snapshot, question: tuple[int, int] | None, view: dict[str, Any]
) -> Panel:
    if snapshot.conflicts and view.get("postponed") != _name(snapshot.conflicts[-1]):
        return _conflict(snapshot.conflicts)
    if question is None:
        done = tag("p", "Every pair worth asking about is settled. You can still link points.")
        return Panel(join(heading("Nothing left to ask", closable=False), done))
    a, b = snapshot.ids[list(question)]
    earlier = [same for same in (True, False) if snapshot.stored_pair(a, b, same)]
    again = [
        tag("p.notice", f"The earlier answer, “{word}”, sits oddly with the others. Is it right?")
        for word in ("same" if same else "different" for same in earlier)
    ]
    asked = {"type": "answer", "a": question[0], "b": question[1]}
    return Panel(
        join(
            heading("A second look" if again else "Do these belong together?", closable=False),
            again,
            body(comparison_html(project, *question)),
            tag(
                "div.actions.answers",
                button("Same", "must", "s", event=asked | {"same": True}),
                button("Different", "cannot", "d", event=asked | {"same": False}),
                button("Not sure", "", "n", event=asked),
            ),
        ),
        question=question,
    )


def hover_card(project: Project, snapshot: Snapshot, row: object) -> Html:
    if not isinstance(row, int) or not 0 <= row < len(snapshot.ids):
        return Html()
    return join(membership(snapshot, row), row_html(project, row, HOVERED_FIELDS))


def membership(snapshot: Snapshot, row: int) -> Html:
    cluster = int(snapshot.labels[row])
    sure = f"{snapshot.confidence[row]:.0%} sure" if cluster in snapshot.sizes else ""
    if snapshot.pinned[row] or snapshot.in_locked[row]:
        sure = "locked" if snapshot.in_locked[row] else "put here by hand"
    if snapshot.new[row]:
        sure += " · new, unlike any cluster" if snapshot.novel[row] else " · new"
    name = tag("span.name", snapshot.name_at(row))
    return tag("div.membership", row_swatch(snapshot, row), name, tag("span.size", sure))


def body(*content: Content) -> Html:
    """Return the part of the panel that scrolls."""
    return tag("div.body", *content)


def link_line(pair: Pair, action: str = "Remove", detail: str = "") -> Html:
    """Return one pair as a list item, with a button that removes it."""
    sign = tag("b.must", "=") if pair.same else tag("b.cannot", "≠")
    about = tag("small", " · ".join(filter(None, [kind_name(pair.same), pair.author, detail])))
    words = tag("span.name", pair.a, " ", sign, " ", pair.b, about)
    return tag("li", words, button(action, "small", event=removal(pair)))


def removal(pair: Pair) -> dict[str, Any]:
    return {"type": "remove", "a": pair.row_a, "b": pair.row_b, "same": pair.same}


def _name(conflict: Conflict) -> str:
    return f"{conflict.pair.row_a} {conflict.pair.row_b} {conflict.pair.created_at}"


def _conflict(conflicts: Sequence[Conflict]) -> Panel:
    conflict = conflicts[-1]
    newest = conflict.pair
    links = [newest, *(link for link in reversed(conflict.links) if link != newest)][:LISTED_LINKS]
    lines = [
        link_line(link, "Drop", "saved, but waiting" if link == newest else "")
        for link in conflict.links
        if link in links
    ]
    more = f"{counted(len(conflicts) - 1, 'more pair')} waiting" if len(conflicts) > 1 else None
    title = "People disagree here" if conflict.is_disagreement else "These pairs contradict"
    advice = "They cannot all hold. Drop the one that is wrong."
    if not conflict.chain:
        title, advice = "This pair goes against the clusters", f"{conflict} It is not used."
    html = join(
        heading(title, closable=False),
        tag("p.notice", advice),
        body(tag("ul.links", lines)),
        tag("div.actions", button("Decide later", view={"postponed": _name(conflict)}), more),
    )
    return Panel(html, emphasis=conflict.links)
