"""What a cluster's card says, as HTML."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from pairloom.insight.clusters import ClusterProfile
from pairloom.insight.contrast import Trait
from pairloom.insight.rows import row_card, row_values
from pairloom.insight.shares import percent
from pairloom.project import Project, Snapshot
from pairloom.ui.markup import Html, join, tag
from pairloom.ui.palette import cluster_colour
from pairloom.ui.rows import dot, preview, thumbnail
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


def cluster_title(snapshot: Snapshot, cluster: int) -> Html:
    return tag("h3.cluster-title", dot(snapshot, cluster), snapshot.name_of(cluster))


def cluster_content(
    project: Project, snapshot: Snapshot, profile: ClusterProfile, depth: Depth
) -> Html:
    """Return a cluster's size, what sets it apart, and its typical and borderline rows."""
    words = [tag("span.badge", word) for word in profile.keywords[: depth.keywords]]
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
        (tag("h4", "What sets it apart"), apart) if words or traits else None,
        examples,
        style=f"--cluster:{cluster_colour(profile.cluster)}",
    )


def _size(snapshot: Snapshot, profile: ClusterProfile) -> Html:
    share = f"{percent(profile.share)} of rows"
    known = None
    if profile.known_label:
        label, agreeing = profile.known_label
        hint = f"“{label}” is the commonest known label. Labels play no part in the clustering."
        known = tag("span.muted", f"{agreeing:.0%} labelled “{label}”", title=hint)
    size = tag("span", tag("b", counted(profile.size, "row")), tag("span.muted", f" · {share}"))
    length = profile.size / max(snapshot.sizes.values())
    return join(tag("p.size", size, known), tag("div.bar", tag("i", style=f"width:{length:.1%}")))


def _trait(trait: Trait) -> Html:
    if trait.share is None:
        value = f"{'▲' if trait.direction == 'higher' else '▼'} {trait.value}"
    else:
        value = f"{trait.share:.0%} {trait.value}"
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
    lines = []
    for row, (card, rival) in zip(rows, shown[: depth.lines], strict=False):
        if worded:
            cells = [tag("td.words", preview(card) or f"Row {card.id}", title=preview(card))]
        else:
            values = row_values(project, row, columns)
            cells = [tag("td.muted", card.id), *(tag("td", value or "–") for value in values)]
        if rival is not None:
            name = snapshot.name_of(rival)
            cells.append(tag("td.muted", dot(snapshot, rival), name, title=f"Close to {name}"))
        lines.append(tag("tr", cells))
    names = [] if worded else ["Row", *columns, *(["Close to"] if rivals else [])]
    header = tag("tr", (tag("th", name, title=name) for name in names)) if names else None
    return tag("table.examples", header, lines)
