"""What the panels beside the map have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pairloom.insight.row_cards import row_card
from pairloom.project import Pair, Project, Snapshot
from pairloom.ui.map.paint import row_swatch
from pairloom.ui.markup import Content, Html, button, join, tag
from pairloom.ui.row_html import preview, row_html, thumbnail
from pairloom.ui.text import kind_name

HOVERED_FIELDS = 6


@dataclass(frozen=True)
class Panel:
    """The panel's content, and what the map marks to go with it."""

    html: Html
    question: tuple[int, ...] | None = None
    """The one or two rows to point out."""
    asks: bool = False
    """Whether the visitor is to answer about them."""
    ringed: int | None = None
    emphasis: Sequence[Pair] = ()
    fades: bool = False
    """Whether rows outside the selection are faded."""
    advance: dict[str, int] | None = None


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


def page_link(label: str, page: str, style: str = "link", **query: object) -> Html:
    """Return a button that goes to another page, once the last clicks are saved."""
    return button(label, style, do="leave", link={"page": page, "query": query})


def link_line(project: Project, pair: Pair, action: str = "Remove", detail: str = "") -> Html:
    """Return one pair as a list item, with its rows' content and a button that removes it."""
    sign = tag("b.must", "=") if pair.same else tag("b.cannot", "≠")
    about = tag(
        "small", sign, " ", " · ".join(filter(None, [kind_name(pair.same), pair.author, detail]))
    )
    cards = [row_card(project, row) for row in (pair.row_a, pair.row_b)]
    first, second = (
        tag("div.end", thumbnail(card), tag("span.name", tag("b", card.id), " ", preview(card)))
        for card in cards
    )
    return tag(
        "li", first, tag("div.end", about, button(action, "small", event=removal(pair))), second
    )


def removal(pair: Pair) -> dict[str, Any]:
    return {"type": "remove", "a": pair.row_a, "b": pair.row_b, "same": pair.same}
