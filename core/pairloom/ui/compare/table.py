"""The ranked markers as HTML, each with its distribution on both sides."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pairloom.insight.comparing import CATEGORY, GENE, NUMBER, WORD, Comparison
from pairloom.insight.contrast import format_number
from pairloom.insight.shares import percent
from pairloom.ui.markup import Html, tag

CHANCE = 0.05
SEPARATION = "From 0%, no difference, to 100%, no overlap between the two sides"


def marker_table(comparison: Comparison, shown: pd.DataFrame, names: Sequence[str]) -> Html:
    sides = [tag(f"th.{side}", tag("i.dot"), name) for side, name in zip("ab", names, strict=True)]
    separation = tag("th", "Separation", title=SEPARATION)
    header = tag("tr", tag("th", "Marker"), sides, separation, tag("th", "Distribution"))
    lines = [
        _line(shown.loc[index], comparison.distribution(index), names) for index in shown.index
    ]
    return tag("table.markers", tag("thead", header), tag("tbody", lines))


def _line(marker: pd.Series, distribution: pd.DataFrame, names: Sequence[str]) -> Html:
    effect, name = marker["effect"], marker["marker"]
    higher = "a" if effect > 0 else "b"
    figures = [
        tag("td", tag("b" if side == higher and effect else "span", _figure(marker, side)))
        for side in "ab"
    ]
    bar = tag(f"span.meter.{higher}", tag("i", style=f"width:{abs(effect):.0%}"))
    doubt = tag("small.muted", "could be chance") if marker["p_adjusted"] > CHANCE else None
    return tag(
        "tr",
        tag("th", f"“{name}”" if marker["kind"] == WORD else name, scope="row"),
        figures,
        tag("td", bar, percent(abs(effect)), doubt),
        tag("td", _chart(marker, distribution, names)),
    )


def _figure(marker: pd.Series, side: str) -> str:
    mean, median = marker[f"mean_{side}"], marker.get(f"median_{side}", np.nan)
    if marker["kind"] == GENE:
        return f"{mean:.2f} on average, seen in {percent(marker[f'seen_{side}'])}"
    if marker["kind"] != NUMBER:
        return percent(mean)
    if np.isnan(mean):
        return "no values"
    if np.isnan(median) or marker["median_a"] == marker["median_b"]:
        return f"{format_number(mean)} on average"
    return format_number(median)


def _chart(marker: pd.Series, distribution: pd.DataFrame, names: Sequence[str]) -> Html:
    if marker["kind"] in (CATEGORY, WORD):
        widths = {side: f"width:{marker[f'mean_{side}']:.1%}" for side in "ab"}
        return tag("div.rates", (tag(f"i.{side}", style=widths[side]) for side in "ab"))
    counts = distribution[["rows_a", "rows_b"]].to_numpy()
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    heights, values = shares / shares.max(initial=1e-9), distribution["value"].tolist()
    bins = [
        tag(
            "span",
            (tag(f"i.{side}", style=f"height:{h:.0%}") for side, h in zip("ab", tall, strict=True)),
            title=f"{value}: {a:,} of {names[0]}, {b:,} of {names[1]}",
        )
        for value, tall, (a, b) in zip(values, heights, counts, strict=True)
    ]
    ends = [values[0].split(" to ")[0], values[-1].split(" to ")[-1]] if values else ["", ""]
    low, high = (tag("small.muted", end) for end in ends)
    return tag("div.histogram", low, tag("div", bins), high)
