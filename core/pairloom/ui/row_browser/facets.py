"""The filters beside the rows. Each choice says how many rows it would show."""

from collections.abc import Mapping

import numpy as np

from pairloom.insight.column_values import Column, column_of
from pairloom.insight.row_query import CLUSTER, COLUMN, STATE, THEME, Matches
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Project
from pairloom.ui.markup import Content, Html, join, tag
from pairloom.ui.row_browser.view import listed_columns
from pairloom.ui.row_html import known_as
from pairloom.ui.sheet.exchange import View

BINS = 24


def facets(project: Project, matches: Matches, view: View, n_selected: int) -> Html:
    snapshot = matches.snapshot

    def choices(key: str, labels: Mapping[str, Content], **known: int) -> Html:
        counts, ticked = matches.counts(key) | known, view.get(f"values:{key}", [])
        return join(
            tag(
                "label",
                tag("input", type="checkbox", value=value, data_toggles=f"values:{key}"),
                labels.get(value) or tag("span", value or "(empty)", title=value),
                tag("small", f"{counts.get(value, 0):,}"),
            )
            for value in dict.fromkeys([*labels, *ticked])
            if counts.get(value) or value in ticked or key == STATE
        )

    def column_filter(column: Column) -> Html:
        key = COLUMN + column.name
        if column.is_choice:
            return choices(key, dict.fromkeys(column.categories[1]))
        if column.is_number:
            return _range(column, matches.without(key))
        label = f"{column.name} contains"
        return tag("input", aria_label=label, placeholder="Contains…", data_sets=f"text:{key}")

    states = [name for name, rows in matches.states.items() if rows.any() or name == "Selected"]
    suggested = suggested_names(snapshot)
    clusters = {str(each): known_as(snapshot, suggested, each) for each in snapshot.clusters}
    themes = dict.fromkeys(sorted(snapshot.themes.values()))
    return join(
        (
            _facet(name, column_filter(column_of(snapshot.source, name)), _remove(name))
            for name in listed_columns(project, view, "filtered")
        ),
        _facet("Show only", choices(STATE, dict.fromkeys(states), Selected=n_selected)),
        _facet("Theme", choices(THEME, themes)) if themes or view.get(f"values:{THEME}") else None,
        _facet("Cluster", choices(CLUSTER, clusters)),
    )


def _facet(title: str, body: Content, remove: Content = None) -> Html:
    head = tag("div.bar", tag("h2", title, title=title), remove)
    return tag("div.facet", head, tag("div.values", body), role="group", aria_label=title)


def _remove(column: str) -> Html:
    label = f"Remove the filter on {column}"
    return tag("button.icon.quiet", "✕", aria_label=label, value=column, data_drops="filtered")


def _range(column: Column, among: np.ndarray) -> Html:
    """Return how the values are spread, over fields for the least and the most."""
    known = np.isfinite(column.numbers)
    if not known.any():
        return tag("p.muted", "No numbers")
    ends = column.numbers[known].min(), column.numbers[known].max()
    # Counted from the least: long serial numbers can lie too close for bins to fit between them.
    heights = np.histogram(column.numbers[known & among] - ends[0], BINS, (0, np.ptp(ends)))[0]
    bars = [tag("i", style=f"height:{each / max(heights.max(), 1):.0%}") for each in heights]
    fields = [
        tag(
            "input",
            type="number",
            step="any",
            placeholder=f"{end:g}",
            aria_label=f"{column.name} {word}",
            data_sets=f"{side}:{COLUMN}{column.name}",
        )
        for side, word, end in zip(("low", "high"), ("from", "to"), ends, strict=True)
    ]
    return join(tag("div.histogram", bars), tag("div.range", fields[0], "to", fields[1]))
