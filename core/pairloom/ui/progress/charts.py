"""Three small charts against the number of answers."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pairloom.insight.trend import Trend, rounded
from pairloom.project import Kind, Project, Snapshot
from pairloom.project.overlap import agreement
from pairloom.ui.markup import tag

ACCENT = "#6366F1"
HEIGHT = 175
MIN_ANSWERS_SHOWN = 10
MAX_MARKS, MARK = 50, {"color": "#8A90A2", "width": 1, "dash": "dot"}
NO_READING = "–", "nothing to show yet"


def trend_charts(project: Project, snapshot: Snapshot, trend: Trend) -> None:
    truth, count = project.source.truth, len(trend.answers)
    columns = st.columns(2 if truth is None else 3, border=True)
    with columns[0]:
        moved, recent = trend.answers["moved"], trend.recent("moved")
        bars = go.Bar(x=moved.index, y=moved, marker_color=ACCENT, hovertemplate="%{y:,.0f} rows")
        span = f"on average over the last {len(recent)}" if len(recent) > 1 else "by the last one"
        reading = rounded(recent.mean()), span
        _caption("Rows moved per answer", *(reading if len(recent) else NO_READING))
        _chart(bars, trend, "moved", range=[0, max(4, moved.fillna(0).max() * 1.05)])
    with columns[1]:
        recent = trend.recent("predicted")
        reading = f"{recent.mean():.0%}", f"of the last {len(recent)}; not accuracy"
        hint = "Questions are the hard cases, so this says little about the other rows."
        _caption("Answers the clusters foresaw", *(reading if len(recent) else NO_READING), hint)
        line = _line(trend.running_mean("predicted"), "%{y:.0%}")
        _chart(line, trend, "predicted", range=[-0.03, 1.05], tickformat=".0%")
    if truth is not None:
        with columns[2]:
            now, first, scale = agreement(snapshot.labels, truth), [], "out of 1"
            if trend.same_settings:
                start = agreement(snapshot.without_pairs.labels, truth)
                first, scale = [pd.Series({0: start})], f"{scale}; {start:z.2f} untaught"
            scores = pd.concat([*first, trend.agreement, pd.Series({count: now})])
            title = f"Match with the “{project.schema.label_column}” column"
            hint = "Adjusted Rand index (ARI): 1 is a perfect match and 0 is chance."
            _caption(title, f"{now:z.2f}", scale, hint)
            _chart(_line(scores, "%{y:.3f}"), trend, "ari", range=[scores.min() - 0.05, 1.01])
            if any(step.kind == Kind.LABEL_COLUMN for step in project.history()):
                st.caption("Some rows were labelled from a column, so this may flatter.")
    if trend.breaks:
        st.caption(
            "A dotted line marks an import, or a change to the clusters or data as a whole."
            f" The readings count only the answers since {trend.breaks[-1].words}."
        )


def _caption(title: str, figure: str, detail: str, hint: str | None = None) -> None:
    reading = tag("p", tag("b", figure), tag("span.muted", detail))
    st.html(tag("div.reading", tag("h3", title), reading, title=hint))


def _line(values: pd.Series, hover: str) -> go.Scatter:
    mode = "lines" if len(values) >= MIN_ANSWERS_SHOWN else "lines+markers"
    style = {"color": ACCENT, "width": 2.5}
    return go.Scatter(x=values.index, y=values, mode=mode, line=style, hovertemplate=hover)


def _chart(trace: go.Bar | go.Scatter, trend: Trend, key: str, **y_axis: object) -> None:
    x_range = [-0.3, max(len(trend.answers), MIN_ANSWERS_SHOWN) + 0.6]
    layout: dict[str, object] = {
        "height": HEIGHT,
        "margin": {"l": 0, "r": 0, "t": 10, "b": 0},
        "hovermode": "x",
        "xaxis": {
            "title": {"text": "Answers", "standoff": 4},
            "range": x_range,
            "fixedrange": True,
        },
        "yaxis": {"fixedrange": True, "nticks": 5, **y_axis},
    }
    layout["shapes"] = [
        {"type": "line", "x0": after, "x1": after, "yref": "paper", "y0": 0, "y1": 1, "line": MARK}
        for after in {each.after for each in trend.breaks[-MAX_MARKS:]}
    ]
    figure = go.Figure(trace.update(name=""), layout)
    st.plotly_chart(figure, key=f"chart-{key}", config={"displayModeBar": False})
