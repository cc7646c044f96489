"""The Encoder page: one button, a verdict, and the evidence for it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from pairloom.encode.study import Plan, Study
from pairloom.encode.summary import Summary
from pairloom.errors import InputError
from pairloom.ui.encoder.downloads import download_menu
from pairloom.ui.encoder.features import codes_in_use, use_button
from pairloom.ui.encoder.settings import choose_plan
from pairloom.ui.encoder.staleness import changes_since
from pairloom.ui.encoder.tabs import evidence_tabs
from pairloom.ui.encoder.work import Work, latest, start, work_on
from pairloom.ui.frame import Visit
from pairloom.ui.markup import tag
from pairloom.ui.page_parts import empty_state, heading, load_styles
from pairloom.ui.text import plain

POLL_SECONDS = 0.4
PURPOSE = "Would another description of your rows tell their kinds apart with fewer labels?"
HOW = (
    "Your rows are clustered many times, each time from a different random start. A row's code"
    " lists the clusters it fell in. You are then told whether these codes beat the data as it is."
)


def encoder_page(visit: Visit) -> None:
    project, cache = visit.project, visit.library.cache
    snapshot = project.snapshot()
    load_styles(Path(__file__).with_name("encoder.css"))
    work = work_on(project)
    running = work.running
    summary, study = latest(project, cache)

    heading(visit, snapshot, "Encoder", PURPOSE)
    codes_in_use(visit, snapshot)
    with st.container(horizontal=True, vertical_alignment="bottom", key="encoder-controls"):
        plan = choose_plan(project, snapshot, summary)
        changed = changes_since(summary, snapshot, plan) if summary else []
        kind: Any = "primary" if changed or not summary else "secondary"
        pressed = st.button(
            "Encode", "encode", type=kind, icon=":material/play_arrow:", disabled=running
        )
    if pressed:
        _start(visit, plan)

    def search_button() -> None:
        if st.button(
            "Search for better settings",
            icon=":material/search:",
            disabled=running or not plan.labels,
        ):
            _start(visit, replace(plan, search=True))

    if running:
        _progress(work)
    elif work.job and work.job.state == "failed":
        st.error(plain(work.job.message))
    elif work.job and work.job.state == "cancelled":
        st.caption("Cancelled." + " The earlier result is below." * bool(summary))
    if summary:
        _verdict(visit, summary, study, changed)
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


def _start(visit: Visit, plan: Plan) -> None:
    try:
        with st.spinner("Getting ready"):
            start(visit.project, visit.library.cache, plan)
    except InputError as error:
        st.error(plain(error))
    else:
        st.rerun()


def _verdict(visit: Visit, summary: Summary, study: Study | None, changed: list[str]) -> None:
    headline, _, rest = summary.verdict.partition(". ")
    stale = tag("span.badge.doubt", f"Out of date: {' and '.join(changed)} changed since")
    method = tag("details", tag("summary", "How the codes were made"), summary.method)
    small_print = tag("div.muted.small-print", tag("p", " ".join(summary.notes)), method)
    words = tag("strong", headline), stale if changed else None, tag("p", rest), small_print
    key = f"verdict-{'stale' if changed else summary.outcome}"
    with st.container(horizontal=True, vertical_alignment="center", key=key):
        st.html(tag("div.verdict", words))
        with st.container(width=220, gap="xsmall", horizontal_alignment="right"):
            if not changed:
                use_button(visit, summary)
            download_menu(visit, summary, study)
