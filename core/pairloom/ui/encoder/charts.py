"""The encoder page's figures."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pairloom.encode.ensemble_scores import co_association
from pairloom.encode.labels import sample_rows
from pairloom.encode.summary import Summary
from pairloom.encode.verdict import GUIDED, LEARNED, PCA, PLAIN, RAW

GREY = "#8A90A2"
COLOURS = {RAW: GREY, PCA: "#E69F00", PLAIN: "#6366F1", GUIDED: "#009E73", LEARNED: "#CC79A7"}
HEIGHT = 320
MAP_ROWS, HEAT_ROWS = 6000, 150
ALC_AXIS = {"title": "Score"}


def learning_curves(summary: Summary) -> None:
    sizes, bands, lines = summary.sizes, [], []
    for score in summary.scores:
        colour = COLOURS[score["name"]]
        bands.append(_band(sizes, score["auc"], score["auc_error"], colour))
        lines.append(_line(sizes, score["auc"], score["name"], colour))
    lines[0].update(line={"width": 6}, opacity=0.6)  # the next curve often lies right on top of it
    assert summary.ceiling
    ceiling = _line(sizes, summary.ceiling["auc"], "Ceiling", GREY)
    ceiling.update(mode="lines", line={"dash": "dash", "width": 1.5})
    x = {"title": "Labelled rows to learn from", "type": "log", "tickvals": sizes}
    y = {"title": "How well the others are told apart"}
    _show("curves", [*bands, *lines, ceiling], x, y, hovermode="x")


def growth(summary: Summary) -> None:
    steps, name = pd.DataFrame(summary.growth), summary.scores[-1]["name"]
    runs, colour = steps["runs"].tolist(), COLOURS[name]
    traces = [
        _band(runs, steps["alc"], steps["error"], colour),
        _line(runs, steps["alc"], name, colour),
    ]
    x = {"title": "Runs combined", "type": "log", "tickvals": runs}
    _show("growth", traces, x, ALC_AXIS, showlegend=False, hovermode="x")


def single_runs(summary: Summary) -> None:
    runs, whole = pd.DataFrame(summary.single_runs), summary.scores[-1]
    points = go.Scatter(
        x=runs["error"],
        y=runs["alc"],
        customdata=runs[["run", "purity"]],
        name="One run",
        mode="markers",
        marker={"color": GREY, "size": 7, "opacity": 0.7},
        hovertemplate="Run %{customdata[0]}: %{y:.3f}, purity %{customdata[1]:.0%}<extra></extra>",
    )
    span = [runs["error"].min(), runs["error"].max()]
    together = _line(span, [whole["alc"]] * 2, "All runs together", COLOURS[whole["name"]])
    _show("singles", [points, together], {"title": "How loose the run's clusters are"}, ALC_AXIS)


def stability_map(xy: np.ndarray, stability: np.ndarray, ids: pd.Index) -> None:
    rows = sample_rows(len(xy), MAP_ROWS)
    rows = rows[np.argsort(-stability[rows])]  # the unsteady rows are drawn last, on top
    points = go.Scatter(
        x=xy[rows, 0],
        y=xy[rows, 1],
        text=[escape(name) for name in ids[rows]],
        mode="markers",
        marker={
            "color": stability[rows],
            "colorscale": [[0, "#D55E00"], [0.5, "#C9B8A8"], [1, "#0072B2"]],
            "size": 8 if len(rows) < 500 else 4,
            "colorbar": {"thickness": 10, "tickformat": ".0%", "outlinewidth": 0},
        },
        hovertemplate="Row %{text}: %{marker.color:.0%}<extra></extra>",
    )
    _show("stability", [points], {"visible": False}, {"visible": False})


def heat_map(runs: np.ndarray, ids: pd.Index) -> None:
    rows, together = co_association(runs, sample_rows(len(ids), HEAT_ROWS))
    names = [escape(name) for name in ids[rows]]
    cells = go.Heatmap(
        z=together.astype(np.float32),
        x=names,
        y=names,
        zmin=0,
        zmax=1,
        colorscale=[[0, "rgba(99,102,241,0.04)"], [1, "rgba(99,102,241,1)"]],
        colorbar={"thickness": 10, "tickformat": ".0%", "outlinewidth": 0},
        hovertemplate="Rows %{x} and %{y}: together in %{z:.0%} of runs<extra></extra>",
    )
    axis = {"visible": False, "type": "category"}
    _show("heat", [cells], axis, axis | {"autorange": "reversed"})


def _line(x: Any, y: Any, name: str, colour: str) -> go.Scatter:
    style = {"color": colour, "width": 2.5}
    return go.Scatter(
        x=x, y=y, name=name, mode="lines+markers", line=style, hovertemplate="%{y:.3f}"
    )


def _band(x: list[int], y: Any, error: Any, colour: str) -> go.Scatter:
    """Two standard errors either side."""
    y, reach = np.asarray(y), 2 * np.asarray(error)
    outline = np.concatenate([y + reach, (y - reach)[::-1]])
    style = {"fill": "toself", "fillcolor": colour, "opacity": 0.2, "mode": "none"}
    return go.Scatter(x=x + x[::-1], y=outline, showlegend=False, hoverinfo="skip", **style)


def _show(key: str, traces: list[Any], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> None:
    layout |= {
        "height": HEIGHT,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": x | {"fixedrange": True},
        "yaxis": y | {"fixedrange": True},
    }
    st.plotly_chart(go.Figure(traces, layout), key=f"chart-{key}", config={"displayModeBar": False})
