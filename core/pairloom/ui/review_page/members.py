"""The rows under review, each with the clusters that it could go to, and those that could join."""

import io
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from PIL import Image, ImageOps

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.data import FEATURE_ROLES, Role, row_image
from pairloom.insight.clusters import describe_clusters
from pairloom.insight.review_order import near_misses
from pairloom.insight.row_cards import row_card
from pairloom.project import Project, Snapshot
from pairloom.ui.markup import Html, button, join, tag
from pairloom.ui.palette import cluster_colour
from pairloom.ui.row_html import image_source, preview
from pairloom.ui.sheet.listing import Entry, gallery, has_pictures, readable_columns, table

CHOICES, COLUMNS = 3, 6
LIKELY_ADDITIONS, OFFERED = 60, 12
FACE_PIXELS = 40, 40


def cluster_label(snapshot: Snapshot, suggested: Mapping[int, str], cluster: int) -> Html:
    """Return a cluster's colour or picture, and its name. One that is only suggested slants."""
    name = suggested.get(cluster) or snapshot.name_of(cluster)
    return join(
        tag(f"i.face.face-{cluster}", style=f"background-color:{cluster_colour(cluster)}"),
        tag("span" if cluster in snapshot.names else "em", name, title=name),
    )


def faces(project: Project, snapshot: Snapshot) -> Html:
    """Return a typical picture of each cluster, which says more than "Cluster 4", as styles."""
    rules = [
        f".sheet .face-{each.cluster}{{background-image:url({_tiny(image)});--face:20px}}"
        for each in (describe_clusters(project, snapshot) if has_pictures(project) else ())
        if (image := row_image(project.dataset, project.schema, each.typical[0]))
    ]
    return tag("style", Html("".join(rules)))


def listing(
    project: Project,
    snapshot: Snapshot,
    suggested: Mapping[int, str],
    cluster: int,
    rows: np.ndarray,
) -> Html:
    def choices(ranked: np.ndarray) -> Html:
        chips = [
            tag(
                "button.chip",
                cluster_label(snapshot, suggested, other),
                tag("kbd", str(key), aria_hidden="true"),
                data_to=other,
                data_row_key=key,
                data_testid="send-to",
                tabindex=-1,
            )
            for key, other in enumerate(ranked[ranked != cluster][:CHOICES].tolist(), 1)
        ]
        return tag("div.choices", chips[:1], tag("div.more", chips[1:]))

    ranked = snapshot.likely_clusters(rows)
    entries = [Entry(row, [choices(each)]) for row, each in zip(rows.tolist(), ranked, strict=True)]
    if has_pictures(project):
        return gallery(project, entries)
    genes = project.source.expression is not None
    if genes:
        entries = [Entry(e.row, [preview(row_card(project, e.row)), *e.notes]) for e in entries]
    columns = [] if genes else _telling_columns(project, snapshot, cluster)
    titles = [tag(f"th.{project.schema.roles[name]}", name, title=name) for name in columns]
    titles += [tag("th", "Genes that mark it")] if genes else []
    header = tag("tr", tag("th", "Row"), titles, tag("th.note", "Or does it go in…"))
    return table(project, entries, columns, header)


def additions(
    project: Project, snapshot: Snapshot, suggested: Mapping[int, str], cluster: int
) -> Html:
    """Return the likely additions, then some near misses. Most do not belong, so none is ticked."""
    likely = snapshot.additions(cluster)[:LIKELY_ADDITIONS].tolist()
    possible = near_misses(snapshot, cluster)[: max(OFFERED - len(likely), 0)].tolist()
    if not likely and not possible:
        return Html()

    def entry(row: int) -> Entry:
        home = cluster_label(snapshot, suggested, int(snapshot.labels[row]))
        return Entry(row, [tag("small", "In", home)])

    return join(
        tag("div.bar", tag("h2", "These too?"), button("Tick all", "plain", "a", do="tickAll")),
        gallery(project, [entry(row) for row in likely + possible]),
        button(tag("span.words", "Take in"), "take-in", "i", do="saveMarks"),
    )


@lru_cache(MAX_CLUSTERS)
def _tiny(image: bytes) -> str:
    with Image.open(io.BytesIO(image), formats=("PNG", "JPEG")) as picture:
        ImageOps.fit(picture.convert("RGB"), FACE_PIXELS).save(file := io.BytesIO(), "JPEG")
    return image_source(file.getvalue())


def _telling_columns(project: Project, snapshot: Snapshot, cluster: int) -> list[str]:
    """Return the compared columns, or of many those that set the cluster apart."""
    columns = readable_columns(project, *FEATURE_ROLES) or readable_columns(project)
    if len(columns) > COLUMNS:
        [traits] = [p.traits for p in describe_clusters(project, snapshot) if p.cluster == cluster]
        telling = [*project.schema.columns(Role.TEXT), *(trait.column for trait in traits)]
        readable = set(readable_columns(project))
        columns = [name for name in dict.fromkeys([*telling, *columns]) if name in readable]
    return columns[:COLUMNS]
