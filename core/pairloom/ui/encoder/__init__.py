"""The Encoder page: one button, a verdict, and the evidence for it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from pairloom.encode.study import Study
from pairloom.ui.encoder.downloads import download_menu
from pairloom.ui.encoder.settings import choose_plan
from pairloom.ui.encoder.tabs import evidence_tabs
from pairloom.ui.encoder.work import Work, latest, start, work_on
from pairloom.ui.frame import Visit
from pairloom.ui.markup import tag
from pairloom.ui.review import empty_state, load_styles
from pairloom.ui.text import plain

POLL_SECONDS = 0.4
PURPOSE = "Turn your rows into codes that a classifier can learn from with only a few labels"
HOW = (
    "Your rows are clustered many times, each time from a different random start. A row's code"
    " lists the clusters it fell in. You are then told whether these codes beat the data as it is."
)


def encoder_page(visit: Visit) -> None:
    project, cache = visit.project, visit.library.cache
    load_styles(Path(__file__).with_name("encoder.css"))
    work = work_on(project)
    running = work.running
    summary, study = latest(project, cache)

    st.html(tag("div.review-title", tag("h1", "Encoder"), tag("span.muted", PURPOSE)))
    with st.container(horizontal=True, vertical_alignment="bottom", key="encoder-controls"):
        plan = choose_plan(project, project.snapshot(), summary)
        if st.button("Encode", type="primary", icon=":material/play_arrow:", disabled=running):
            start(project, cache, plan)
            st.rerun()

    def search_button() -> None:
        if st.button(
            "Search for better settings",
            icon=":material/search:",
            disabled=running or not plan.labels,
        ):
            start(project, cache, replace(plan, search=True))
            st.rerun()

    if running:
        _progress(work)
    elif work.job and work.job.state == "failed":
        st.error(plain(work.job.message))
    elif work.job and work.job.state == "cancelled":
        st.caption("Cancelled." + " The earlier result is below." * bool(summary))
    if summary:
        _verdict(visit, summary, study)
        evidence_tabs(project, summary, study, search_button)
    elif not running:
        empty_state("Press Encode to begin", HOW)


@st.fragment(run_every=POLL_SECONDS)
def _progress(work: Work) -> None:
    if not work.running or work.job is None:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.progress(work.job.share, plain(work.job.message))
        st.button("Cancel", on_click=work.job.cancel)


def _verdict(visit: Visit, summary: dict[str, Any], study: Study | None) -> None:
    headline, _, rest = summary["verdict"].partition(". ")
    small_print = tag("p.muted", " ".join([summary["method"], *summary["notes"]]))
    key = f"verdict-{summary['outcome']}"
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key=key):
        st.html(tag("div.verdict", tag("strong", headline), tag("p", rest), small_print))
        download_menu(visit, summary, study)
