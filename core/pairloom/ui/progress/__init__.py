"""The Progress page: whether more answers are worth giving, and how good the clusters are."""

from pathlib import Path

import streamlit as st

from pairloom.insight.audit import open_audit
from pairloom.insight.signed_off import signed_off
from pairloom.insight.trend import Advice, Trend
from pairloom.project import Snapshot
from pairloom.ui.frame import Visit, go
from pairloom.ui.markup import tag
from pairloom.ui.page_parts import heading, load_styles
from pairloom.ui.progress.audit import audit_question, audit_summary
from pairloom.ui.progress.charts import trend_charts
from pairloom.ui.text import counted


def progress_page(visit: Visit) -> None:
    project = visit.project
    load_styles(Path(__file__).with_name("progress.css"))
    if audit := open_audit(project, visit.author):
        audit_question(visit, audit)
        return
    snapshot, trend = project.snapshot(), Trend.from_history(project.history())
    heading(visit, snapshot, "Progress", _summary(trend))
    advice = trend.advice(len(snapshot.ids), questions_left=snapshot.question is not None)
    _signed_off(visit, snapshot, is_next_step=advice.stage in ("slowing", "settled"))
    _advice(visit, advice)
    trend_charts(project, snapshot, trend)
    audit_summary(visit)


def _summary(trend: Trend) -> str:
    batches = [(trend.batch_pairs, "pair"), (trend.batch_labels, "label")]
    brought = " and ".join(counted(count, noun) for count, noun in batches if count)
    answers = f"{counted(len(trend.answers), 'answer')} so far"
    return f"{answers} · {brought} brought in" if brought else answers


def _signed_off(visit: Visit, snapshot: Snapshot, is_next_step: bool) -> None:
    done = signed_off(snapshot)
    words = tag("p", tag("strong", done.headline), tag("span.muted", done.outlook))
    bar = tag("div.track", tag("i", style=f"width:{done.share:.1%}"), aria_hidden="true")
    label, page = ("Review clusters", "review") if done.others else ("Export", "export")
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="signed-off"):
        st.html(tag("div.signed-off", words, bar))
        if st.button(label, type="primary" if is_next_step else "secondary"):
            go(page, visit.project)


def _advice(visit: Visit, advice: Advice) -> None:
    key = f"advice-{advice.stage}"
    with st.container(horizontal=True, vertical_alignment="center", key=key):
        st.html(tag("div.advice", tag("strong", advice.headline), tag("p", advice.reason)))
        if advice.stage in ("early", "moving") and st.button("Answer questions", type="primary"):
            go("map", visit.project)
