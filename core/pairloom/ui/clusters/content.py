"""What a cluster's card says, as HTML."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from pairloom.insight.clusters import ClusterProfile
from pairloom.insight.contrast import Trait
from pairloom.insight.row_cards import row_card, row_values
from pairloom.insight.shares import percent
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Project, Snapshot
from pairloom.ui.markup import Html, join, tag
from pairloom.ui.palette import cluster_colour
from pairloom.ui.row_html import (
    PREVIEW_CHARACTERS,
    dot,
    known_as,
    preview,
    row_title,
    shortened,
    thumbnail,
)
from pairloom.ui.text import counted


class Depth(NamedTuple):
    """How much of each kind to show."""

    traits: int
    keywords: int
    pictures: int
    lines: int
    columns: int


BRIEF = Depth(traits=3, keywords=6, pictures=8, lines=3, columns=2)
FULL = Depth(traits=8, keywords=10, pictures=24, lines=10, columns=5)


def suggested(name: str) -> Html:
    return tag("span.suggested", tag("i", name), " ", tag("span.badge", "suggested"))


def cluster_name(snapshot: Snapshot, cluster: int, suggestion: str) -> Html:
    """Return a cluster's colour, number and name, or the name suggested for it."""
    name = suggested(suggestion) if suggestion else snapshot.names.get(cluster)
    words = (tag("span.muted", f"{cluster + 1} "), name) if name else snapshot.name_of(cluster)
    return tag("span.cluster-name", tag("span", dot(snapshot, cluster), aria_hidden="true"), words)


def cluster_title(snapshot: Snapshot, cluster: int, suggestion: str) -> Html:
    return tag("h3.cluster-title", cluster_name(snapshot, cluster, suggestion))


def cluster_content(
    project: Project, snapshot: Snapshot, profile: ClusterProfile, depth: Depth
) -> Html:
    """Return a cluster's size, what sets it apart, and its typical and borderline rows."""
    words = [
        tag("span.badge", word, title=f"In {percent(here)}; others {percent(elsewhere)}")
        for word, (here, elsewhere) in [*profile.keywords.items()][: depth.keywords]
    ]
    traits = [_trait(trait) for trait in profile.traits[: depth.traits]]
    columns = [trait.column for trait in profile.traits[: depth.columns]]
    examples = [
        (tag("h4", title), _examples(project, snapshot, rows, rivals, columns, depth))
        for title, rows, rivals in [
            ("Typical", profile.typical, []),
            ("Borderline", profile.borderline, profile.rivals),
        ]
        if rows
    ]
    apart = [tag("p.keywords", words) if words else None, tag("table.traits", traits)]
    return tag(
        "div.cluster",
        _size(snapshot, profile),
        _description(snapshot, profile) if depth is BRIEF else _known_label(profile),
        (tag("h4", "What sets it apart"), apart) if words or traits else None,
        examples,
        style=f"--cluster:{cluster_colour(profile.cluster)}",
    )


def _size(snapshot: Snapshot, profile: ClusterProfile) -> Html:
    share = f"{percent(profile.share)} of rows"
    theme = snapshot.themes.get(profile.cluster)
    within = tag("span.muted", f"Theme: {theme}") if theme else None
    size = tag("span", tag("b", counted(profile.size, "row")), tag("span.muted", f" · {share}"))
    length = profile.size / max(snapshot.sizes.values())
    return join(tag("p.size", size, within), tag("div.bar", tag("i", style=f"width:{length:.1%}")))


def _description(snapshot: Snapshot, profile: ClusterProfile) -> Html | None:
    text = snapshot.descriptions.get(profile.cluster)
    return tag("p.description", shortened(text, PREVIEW_CHARACTERS)) if text else None


def _known_label(profile: ClusterProfile) -> Html | None:
    """It gives the answer away, so it is shown only on a closer look."""
    if not profile.known_label:
        return None
    label, agreeing = profile.known_label
    return tag("p.description.muted", f"Commonest known label: “{label}” ({percent(agreeing)})")


def _trait(trait: Trait) -> Html:
    if trait.share is None:
        value = f"{'▲' if trait.direction == 'higher' else '▼'} {trait.value}"
    else:
        value = f"{trait.share:.0%} “{trait.value}”"
    cells = tag("td", trait.column), tag("td", tag("b", value))
    return tag("tr", cells, tag("td.muted", f"others {trait.elsewhere}"), title=trait.sentence)


def _examples(
    project: Project,
    snapshot: Snapshot,
    rows: Sequence[int],
    rivals: Sequence[int],
    columns: Sequence[str],
    depth: Depth,
) -> Html:
    """Show rows as pictures if they have them, else as texts, else by their telling values."""
    cards = [row_card(project, row) for row in rows[: depth.pictures]]
    shown = list(zip_longest(cards, rivals[: len(cards)]))
    if any(card.image for card in cards):
        pictures = [
            thumbnail(card, "" if rival is None else f", close to {snapshot.name_of(rival)}")
            or tag("small.muted", card.id)
            for card, rival in shown
        ]
        return tag("div.pictures", pictures)

    worded = not columns or any(card.text for card in cards)
    lines, suggestions = [], suggested_names(snapshot)
    for row, (card, rival) in zip(rows, shown[: depth.lines], strict=False):
        if worded:
            cells = [tag("td.words", preview(card) or row_title(card), title=preview(card))]
        else:
            values = row_values(project, row, columns)
            cells = [tag("td.muted", card.id), *(tag("td", value or "–") for value in values)]
        if rival is not None:
            cells.append(tag("td.muted.rival", known_as(snapshot, suggestions, rival)))
        lines.append(tag("tr", cells))
    names = [] if worded else ["Row", *columns, *(["Close to"] if rivals else [])]
    header = tag("tr", (tag("th", name, title=name) for name in names)) if names else None
    return tag("table.examples", header, lines)
