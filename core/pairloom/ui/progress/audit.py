"""The accuracy check on screen: its questions, and the figure that they give."""

import streamlit as st

from pairloom.insight import audit as audits
from pairloom.insight.accuracy import Estimate
from pairloom.project import Kind
from pairloom.ui.frame import Visit
from pairloom.ui.markup import Html, tag
from pairloom.ui.page_parts import attempt, report_back, save
from pairloom.ui.row_html import comparison_html
from pairloom.ui.text import counted

ANSWERS = (("Same", "S", True), ("Different", "D", False), ("Not sure", "N", None))
INVITATION = (
    f"Judge {audits.AUDIT_SIZE} pairs drawn at random, about two minutes' work, and get an estimate"
    " with its margin of error. The questions on the map cannot give one: they are the hard cases."
)


def audit_question(visit: Visit, audit: audits.Audit) -> None:
    """Ask the next pair. Neither its clusters nor a running score is shown, lest they sway it."""
    position, total = len(audit.answers), len(audit.questions)
    a, b = visit.project.snapshot().rows_of(audit.questions[position])
    report_back()
    with st.container(key="audit"):
        title = tag("h1", "Do these two belong in the same cluster?")
        count = tag("span.muted", f"Pair {position + 1} of {total}")
        st.html(tag("div.review-title", title, count))
        st.progress(position / total)
        st.html(comparison_html(visit.project, a, b))
        for column, (label, key, same) in zip(st.columns(3), ANSWERS, strict=True):
            column.button(
                label,
                f"audit-{key}-{audit.id}-{position}",
                shortcut=key,
                width="stretch",
                on_click=attempt,
                args=(lambda same=same: audits.answer(visit.project, audit.id, position, same),),
            )
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            st.button(
                "Back",
                f"audit-back-{position}",
                type="tertiary",
                shortcut="Z",
                disabled=not position,
                on_click=attempt,
                args=(lambda: audits.take_back(visit.project, audit.id, position - 1),),
            )
            st.button(
                "Finish early" if position else "Cancel",
                type="tertiary",
                on_click=attempt,
                args=(lambda: audits.stop_audit(visit.project, audit.id),),
            )


def audit_summary(visit: Visit) -> None:
    verdict = audits.latest_verdict(visit.project)
    unkept = audits.unkept_answers(visit.project, visit.author)
    current = verdict is not None and not verdict.stale
    with st.container(border=True, key="verdict"):
        st.html(_verdict(verdict))
        with st.container(horizontal=True, vertical_alignment="center"):
            again = f"Check {audits.AUDIT_SIZE} more" if current else "Check again"
            st.button(
                again if verdict else "Start the check",
                on_click=attempt,
                args=(lambda: audits.start_audit(visit.project, visit.author),),
            )
            if unkept:
                many = counted(len(unkept), "answer")
                st.button(
                    f"Keep my {many} as pairs",
                    on_click=save,
                    args=(visit, lambda do: do.add(Kind.AUDIT, unkept), f"Kept {many} as pairs."),
                )
                st.caption("The clusters learn from them; if rows move, the figure is out of date.")


def _verdict(verdict: audits.Verdict | None) -> Html:
    title = "How accurate are the clusters?"
    if verdict is None or verdict.overall.share is None:
        words = verdict.sentence if verdict else INVITATION
        return tag("div.reading", tag("h3", title), tag("p.muted", words))
    found = verdict.overall
    stale = tag("span.badge.doubt", "Out of date: the clusters have changed since")
    span = f"of pairs {'were' if verdict.stale else 'are'} placed rightly"
    interval = f"The true figure is between {found.low:.0%} and {found.high:.0%} (95% confidence)."
    headline = tag(
        "div.reading",
        tag("h3", title, stale if verdict.stale else None),
        tag("p", tag("b", f"{found.share:.0%}"), tag("span", span)),
        _scale(found),
        tag("p.muted", interval),
    )
    lines = [
        _finding(verdict.together, "pairs from one cluster were the same", "Try splitting."),
        _finding(verdict.apart, "pairs from neighbouring clusters were different", "Try merging."),
    ]
    if found.unsure:
        lines.append(tag("li", tag("b", str(found.unsure)), " “not sure”, which widens the range."))
    return tag("div.verdict", headline, tag("ul", lines))


def _scale(found: Estimate) -> Html:
    """Draw the interval on a line from 0 to 100%, with guessing marked half way."""
    band = tag("i.band", style=f"left:{found.low:.1%};right:{1 - found.high:.1%}")
    point = tag("i.point", style=f"left:{found.share:.1%}")
    marks = tag("div.marks.muted", (tag("small", mark) for mark in ("0%", "guessing", "100%")))
    return tag("div.scale", tag("div.track", band, point), marks, aria_hidden="true")


def _finding(found: Estimate, words: str, remedy: str) -> Html | None:
    if found.share is None:
        return None
    count = tag("b", f"{found.right} of {found.right + found.wrong}")
    poor = found.share < 0.75 and found.wrong > 2
    return tag("li", count, f" {words}. ", tag("span.muted", remedy) if poor else None)
