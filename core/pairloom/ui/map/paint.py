"""The colour of each point, and the legend that explains it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from plotly.colors import sample_colorscale

from pairloom.data import Role, column_codes, column_numbers, row_image
from pairloom.project import ASIDE, Project, Snapshot
from pairloom.project.snapshot import NOTHING_TO_COMPARE
from pairloom.ui.markup import Html, button, join, tag
from pairloom.ui.palette import ASIDE_COLOUR, cluster_colour
from pairloom.ui.row_html import image_source, shortened

BY_CLUSTER, BY_CONFIDENCE, BY_COLUMN, BY_GENE = "cluster", "confidence", "column:", "gene:"
COLOURS_PER_SHAPE, SHAPES = 12, 4
MAX_CATEGORIES, MAX_COLUMNS, SHADES = 159, 2000, 32
CAPTION_SAMPLE, CAPTION_LENGTH, MAX_PICTURES = 6000, 32, 24
SHORT_NAME = 15  # fits half of the legend's width
BLANK_KEY: dict[str, str | int] = {"colour": ASIDE_COLOUR, "shape": 1}
RAMP = [
    "#{:02X}{:02X}{:02X}".format(*(round(255 * part) for part in rgb))
    for rgb in sample_colorscale("Viridis", SHADES, low=0.12, high=0.95, colortype="tuple")
]


@dataclass(frozen=True, eq=False)
class Paint:
    codes: np.ndarray
    """For each row, its place in `keys`. Place 0 is for rows set aside or with no value."""
    keys: list[dict[str, str | int]]
    legend: Html


def chosen(project: Project, view: dict[str, Any]) -> str:
    """Return what to colour by: the visitor's choice, unless its column is gone."""
    choice = str(view.get("colourBy"))
    if choice == BY_GENE and (genes := matching_genes(project, view)):
        return BY_GENE + genes[0]
    has_column = choice.startswith(BY_COLUMN) and choice[len(BY_COLUMN) :] in project.dataset.table
    return choice if has_column or choice == BY_CONFIDENCE else BY_CLUSTER


def matching_genes(project: Project, view: dict[str, Any]) -> list[str]:
    """Return the few genes that fit what was typed, the best first."""
    if view.get("colourBy") != BY_GENE or not (typed := str(view.get("gene") or "").strip()):
        return []
    return expression.search(typed) if (expression := project.source.expression) else []


def paint(
    project: Project,
    snapshot: Snapshot,
    colour_by: str,
    editable: bool,
    suggested: Mapping[int, str] | None = None,
) -> Paint:
    column = colour_by.removeprefix(BY_COLUMN)
    if colour_by == BY_CONFIDENCE:
        confidence = np.where(snapshot.labels == ASIDE, np.nan, snapshot.confidence)
        return _by_number(confidence, "Confidence", "{:.0%}", reverse=True)
    if colour_by.startswith(BY_GENE) and (expression := project.source.expression):
        gene = colour_by.removeprefix(BY_GENE)
        return _by_number(expression.of_gene(gene), gene, "{:.2g}")
    if colour_by == BY_CLUSTER:
        names = [snapshot.name_of(cluster) for cluster in range(ASIDE, max(snapshot.sizes) + 1)]
        codes = np.where(snapshot.blank, len(names), snapshot.labels + 1)
        return _by_category(codes, names, "Clusters", editable, snapshot, suggested)
    codes, values = column_codes(project.dataset, column)
    if len(values) > COLOURS_PER_SHAPE and project.schema.roles.get(column) != Role.LABEL:
        numbers = column_numbers(project.dataset, column)
        if np.isfinite(numbers).sum() > 0.8 * (codes >= 0).sum():
            return _by_number(numbers, column, "{:,.6g}")
    if len(values) <= MAX_CATEGORIES:
        return _by_category(codes + 1, ["No value", *values], column)
    commonest = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")[:MAX_CATEGORIES]
    place = np.zeros(len(values) + 1, dtype=int)
    place[commonest + 1] = np.arange(1, MAX_CATEGORIES + 1)
    return _by_category(place[codes + 1], ["Other", *(values[i] for i in commonest)], column)


def choices(project: Project) -> Html:
    columns = project.dataset.table.columns[:MAX_COLUMNS]
    return join(
        tag("option", "Cluster", value=BY_CLUSTER),
        tag("option", "Confidence", value=BY_CONFIDENCE),
        tag("option", "A gene…", value=BY_GENE, data_asks="gene")
        if project.source.expression
        else None,
        (tag("option", column, value=BY_COLUMN + column) for column in columns),
    )


def captions(project: Project, snapshot: Snapshot, xy: np.ndarray) -> list[dict[str, Any]]:
    """Return each cluster's name, the row to write it on and its picture, the largest first."""
    rows = np.arange(0, len(xy), -(-len(xy) // CAPTION_SAMPLE))
    labels = snapshot.labels[rows]
    middles = pd.DataFrame(xy[rows]).groupby(labels).transform("median").to_numpy()
    order = np.argsort(((xy[rows] - middles) ** 2).sum(axis=1))
    clusters, nearest = np.unique(labels[order], return_index=True)
    central = dict(zip(clusters.tolist(), rows[order[nearest]].tolist(), strict=True))
    pictured = central if len(central) <= MAX_PICTURES else {}
    images = {c: row_image(project.dataset, project.schema, row) for c, row in pictured.items()}
    return [
        {
            "row": central[each],
            "text": shortened(snapshot.names.get(each, str(each + 1)), CAPTION_LENGTH),
            "picture": (image := images.get(each)) and image_source(image),
        }
        for each in sorted(
            snapshot.sizes, key=lambda c: (c not in snapshot.names, -snapshot.sizes[c])
        )
        if each in central
    ]


def swatch(cluster: int) -> Html:
    return _swatch(_key(cluster))


def row_swatch(snapshot: Snapshot, row: int) -> Html:
    return _swatch(BLANK_KEY) if snapshot.blank[row] else swatch(int(snapshot.labels[row]))


def _swatch(key: dict[str, str | int]) -> Html:
    return tag(f"span.swatch.shape-{key['shape']}", style=f"background: {key['colour']}")


def _key(cluster: int) -> dict[str, str | int]:
    shape = max(cluster, 0) // COLOURS_PER_SHAPE % SHAPES
    return {"colour": cluster_colour(cluster), "shape": shape}


def _by_category(
    codes: np.ndarray,
    names: list[str],
    title: str,
    selectable: bool = False,
    clusters: Snapshot | None = None,
    suggested: Mapping[int, str] | None = None,
) -> Paint:
    """Code 0 is the grey of `names[0]`. The code past the names is for nothing to compare."""
    blank = len(names)
    names, keys = [*names, NOTHING_TO_COMPARE], [*map(_key, range(-1, blank - 1)), BLANK_KEY]
    counts = np.bincount(codes, minlength=len(names))
    locked, named = (clusters.locked, clusters.names) if clusters else ([], {})
    entries, suggested = [], suggested or {}
    listed = [code for code in [*range(1, len(names)), 0] if counts[code]]
    if len(listed) > COLOURS_PER_SHAPE:  # too many to scan, so names are looked up
        listed.sort(key=lambda code: (0, names[code].casefold()) if code - 1 in named else (1, ""))
    for code in listed:
        lock = tag("span.lock", title="Signed off") if code - 1 in locked else None
        idea = suggested.get(code - 1) if code != blank else None
        words = (
            tag("span", names[code]),
            idea and tag("i.suggested", f" {idea}?", title="A suggested name"),
        )
        label = [tag("span.name", words), lock, tag("span.size", f"{counts[code]:,}")]
        focus = {"kind": "blank"} if code == blank else {"kind": "cluster", "cluster": code - 1}
        toggle = button(_swatch(keys[code]), "eye", title="Hide or show", do="hide", code=code)
        entry = (
            button(label, "entry", view={"focus": focus})
            if selectable
            else tag("span.entry", label)
        )
        entries.append(tag("li", toggle, entry))
    hint = "click one to name, split or sign it off" if selectable else ""
    hint = "names in italics are suggestions" if suggested else hint
    wide = suggested or any(len(names[code]) > SHORT_NAME for code in listed)
    legend = join(
        tag("h3", title, tag("span", hint)),
        tag("ul.wide" if wide else "ul", entries, style=f"--entries: {len(listed)}"),
    )
    return Paint(codes.astype(np.min_scalar_type(len(names))), keys, legend)


def _by_number(values: np.ndarray, title: str, form: str, reverse: bool = False) -> Paint:
    """Shade between the 1st and 99th percentiles, so that an outlier does not flatten the rest."""
    known = np.isfinite(values)
    low, high = np.percentile(values[known], [1, 99], method="nearest")
    if low == high:  # as for a gene that few cells have
        low, high = values[known].min(), values[known].max()
    shade = (np.where(known, values, low).clip(low, high) - low) / (high - low or 1) * (SHADES - 1)
    ramp = RAMP[::-1] if reverse else RAMP
    keys: list[dict[str, str | int]] = [{"colour": c, "shape": 0} for c in [ASIDE_COLOUR, *ramp]]
    legend = join(
        tag("h3", title),
        tag("div.ramp", style=f"background: linear-gradient(90deg, {', '.join(ramp[::3])})"),
        tag("div.ends", tag("span", form.format(low)), tag("span", form.format(high))),
        None if known.all() else tag("p.aside", f"Grey: no value ({(~known).sum():,})"),
    )
    return Paint(np.where(known, shade.round() + 1, 0).astype(np.uint8), keys, legend)
