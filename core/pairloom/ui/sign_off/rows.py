"""The rows under review, each with the clusters that it could go to, and those that could join."""

from collections.abc import Mapping

import numpy as np

from pairloom.data import FEATURE_ROLES, Role, row_image
from pairloom.insight.clusters import describe_clusters
from pairloom.insight.sign_off import near_misses
from pairloom.project import Project, Snapshot
from pairloom.ui.markup import Html, button, join, tag
from pairloom.ui.palette import cluster_colour
from pairloom.ui.rows import image_source
from pairloom.ui.sheet.listing import Entry, gallery, has_pictures, readable_columns, table

CHOICES, COLUMNS = 3, 6
LIKELY_ADDITIONS, OFFERED = 60, 12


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
        f".sheet .face-{each.cluster}{{background-image:url({image_source(image)});--face:20px}}"
        for each in (describe_clusters(project, snapshot) if has_pictures(project) else ())
        if (image := row_image(project.dataset, project.schema, each.typical[0]))
    ]
    return tag("style", Html("".join(rules)))


def members(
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
    columns, roles = _telling_columns(project, snapshot, cluster), project.schema.roles
    titles = [tag(f"th.{roles[column]}", column, title=column) for column in columns]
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


def _telling_columns(project: Project, snapshot: Snapshot, cluster: int) -> list[str]:
    """Return the compared columns, or of many those that set the cluster apart."""
    columns = readable_columns(project, *FEATURE_ROLES) or readable_columns(project)
    if len(columns) > COLUMNS:
        [traits] = [p.traits for p in describe_clusters(project, snapshot) if p.cluster == cluster]
        telling = [*project.schema.columns(Role.TEXT), *(trait.column for trait in traits)]
        columns = [*dict.fromkeys([*telling, *columns])]
    return columns[:COLUMNS]
