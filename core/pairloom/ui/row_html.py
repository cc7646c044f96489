"""Rows as HTML: a thumbnail, a one-line preview, and two rows side by side."""

from base64 import b64encode
from collections.abc import Mapping

from pairloom.data.readers.picture_decoding import IMAGE_SUFFIXES
from pairloom.insight.row_cards import RowCard, compare_rows, row_card
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Project, Snapshot
from pairloom.ui.markup import Content, Html, join, tag
from pairloom.ui.palette import cluster_colour

PREVIEW_CHARACTERS, CELL_CHARACTERS, FULL_CHARACTERS = 240, 1000, 4000
COMPARED_COLUMNS = 40


def dot(snapshot: Snapshot, cluster: int, title: str = "") -> Html:
    colour = f"background:{cluster_colour(cluster)}"
    return tag("i.dot", style=colour, title=title or snapshot.name_of(cluster))


def cluster_label(snapshot: Snapshot, suggestions: Mapping[int, str], cluster: int) -> str:
    """Return a cluster's entry in a list to choose from."""
    name = snapshot.name_of(cluster)
    return f"{name} (suggested: {suggestions[cluster]})" if cluster in suggestions else name


def known_as(
    snapshot: Snapshot, suggested: Mapping[int, str], cluster: int, name: str = ""
) -> Html:
    """Return a cluster's colour and name, or else its number and, slanting, a suggested name."""
    name = name or snapshot.name_of(cluster)
    words: Content = name
    if hint := suggested.get(cluster):
        name, words = (
            cluster_label(snapshot, suggested, cluster),
            [f"{cluster + 1} ", tag("em", hint)],
        )
    return join(dot(snapshot, cluster, name), tag("span", words, title=name))


def image_source(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{b64encode(image).decode()}"


def row_title(card: RowCard) -> str:
    """A picture's file name needs no "Row" before it."""
    return card.id if card.id.lower().endswith(IMAGE_SUFFIXES) else f"Row {card.id}"


def thumbnail(card: RowCard, hint: str = "") -> Html | None:
    if card.image is None:
        return None
    name = row_title(card)
    return tag("img", src=image_source(card.image), alt=name, title=name + hint)


def preview(card: RowCard, sought: str = "") -> str:
    """Return the start of a row's text, or else its first values. Cells with `sought` lead."""
    hits = [field for field in card.fields if sought and sought.casefold() in field[1].casefold()]
    fields = hits if card.text else list(dict.fromkeys(hits + card.fields))
    if len(fields) == 1 and not card.text and " " in fields[0][1]:  # words need no heading
        return shortened(fields[0][1], PREVIEW_CHARACTERS)
    parts = [*(f"{column} {value}" for column, value in fields[:4]), card.text]
    return shortened(" · ".join(filter(None, parts)), PREVIEW_CHARACTERS)


def row_chip(project: Project, snapshot: Snapshot, row_id: str, row: int) -> Html:
    """Return a row in brief: its picture, id, cluster and first words. `row` is -1 if missing."""
    if row < 0:
        about = tag("div", tag("b", row_id), tag("small.warning", "Not in the data"))
        return tag("div.row-chip", about)
    card, cluster = row_card(project, row), int(snapshot.labels[row])
    name = known_as(snapshot, suggested_names(snapshot), cluster, snapshot.name_at(row))
    home = tag("span.muted", name)
    words = tag("small", preview(card), title=preview(card))
    about = tag("div", tag("p", tag("b", card.id), home), words)
    return tag("div.row-chip", thumbnail(card), about)


def row_html(project: Project, row: int, most: int | None = None) -> Html:
    """Return a row's id, picture, text and values; with `most`, only the start of them."""
    card = row_card(project, row)
    length = FULL_CHARACTERS if most is None else PREVIEW_CHARACTERS
    text = tag("p", shortened(card.text, length)) if card.text else None
    lines = [
        tag("tr", tag("th", name), tag("td", shortened(value, length)))
        for name, value in card.fields[:most]
    ]
    values = tag("table", lines) if lines else None
    return tag("div.row-card", tag("b", row_title(card)), thumbnail(card), text, values)


def comparison_html(project: Project, a: int, b: int) -> Html:
    """Return two rows side by side, with no hint of their clusters or known labels."""
    cards = [row_card(project, row) for row in (a, b)]
    sides = [
        tag(
            "div.row-side",
            tag("small", tag("b", letter), f" {row_title(card)}", title=card.id),
            thumbnail(card),
            tag("p", shortened(card.text, FULL_CHARACTERS)) if card.text else None,
        )
        for letter, card in zip("AB", cards, strict=True)
    ]
    lines = [
        tag(
            "tr",
            tag("td", shortened(each.a, CELL_CHARACTERS) or "–"),
            tag("th", each.column, tag("i", style=f"width:{each.size:.0%}")),
            tag("td", shortened(each.b, CELL_CHARACTERS) or "–"),
        )
        for each in compare_rows(project, a, b)[:COMPARED_COLUMNS]
    ]
    values = tag("div.row-values", tag("table", lines)) if lines else None
    return tag("div.row-comparison", tag("div.row-sides", sides), values)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
