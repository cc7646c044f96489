"""Pairs as lines of a list.

Each button is keyed by its pair and carries it, so a click acts on the pair that was on screen
however the list has been sorted or changed since.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import pandas as pd
import streamlit as st

from pairloom.insight.pair_listing import as_pairs
from pairloom.project import Commands, Pair, Project, Snapshot
from pairloom.project.cache import content_key
from pairloom.ui.frame import Visit, go
from pairloom.ui.markup import Html, tag
from pairloom.ui.page_parts import Dialog, save
from pairloom.ui.row_html import row_chip
from pairloom.ui.row_words import pair_in_words
from pairloom.ui.text import kind_name

NOTE = Dialog("Note on this pair")
MAX_NOTE = 1000
BADGES = {
    "slip": ("Possible slip", "It goes against the data and the other pairs. Confirm or flip it."),
    "contradicts": ("Not in use", "It contradicts earlier pairs, or what was done by hand."),
    "unmatched": ("Not in use", "One of its rows is not in the data."),
    "implied": ("Implied", "It follows from other pairs."),
}


def pair_name(pair: Pair) -> str:
    """Return a name for a pair's widgets that no other pair has."""
    return content_key(pair.a, pair.b, pair.same)[:16]


def pair_html(project: Project, snapshot: Snapshot, pair: Pair, flags: Sequence[str] = ()) -> Html:
    """Return both rows, the kind of link, who made it and when, and its note and flags."""
    sign = tag("b", "=" if pair.same else "≠"), tag("small", kind_name(pair.same))
    badges = [
        tag("span.badge" if flag == "implied" else "span.badge.doubt", words, title=hint)
        for flag, (words, hint) in BADGES.items()
        if flag in flags
    ]
    made = " · ".join(filter(None, [pair.author, _local_time(pair.created_at)]))
    return tag(
        "div.pair",
        row_chip(project, snapshot, pair.a, pair.row_a),
        tag("div.link.must" if pair.same else "div.link.cannot", sign),
        row_chip(project, snapshot, pair.b, pair.row_b),
        tag("div.made", tag("p.muted", made, title=made), tag("p", pair.note, title=pair.note)),
        tag("div.flags", badges),
    )


def pair_list(visit: Visit, snapshot: Snapshot, table: pd.DataFrame) -> None:
    with st.container(border=True, gap=None, key="pair-list"):
        for pair, (_, about) in zip(as_pairs(table), table.iterrows(), strict=True):
            with line(f"pair-{pair_name(pair)}"):
                flags = [flag for flag in BADGES if about[flag]]
                st.html(pair_html(visit.project, snapshot, pair, flags))
                _actions(visit, pair)


def line(key: str) -> Any:
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"line-{key}")


def edit_note(visit: Visit, pair: Pair) -> None:
    st.text(f"The {pair_in_words(visit.project, pair)}")
    with st.form(f"note-form-{pair_name(pair)}", border=False):
        note = st.text_input("Note", pair.note, max(MAX_NOTE, len(pair.note)), autocomplete="off")
        if st.form_submit_button("Save", type="primary"):
            save(visit, lambda do: do.annotate(*pair[:3], note), "Note saved.")
            NOTE.close()
            st.rerun()


def _actions(visit: Visit, pair: Pair) -> None:
    def button(label: str, **options: Any) -> bool:
        return st.button(label, f"{label.lower()}-{pair_name(pair)}", type="tertiary", **options)

    def saving(command: Callable[..., object], done: str) -> Any:
        def act() -> None:
            news = f"{done} the {pair_in_words(visit.project, pair)}."
            save(visit, lambda do: command(do, *pair[:3]), news)

        return act

    if pair.confirmed:
        button("Confirmed", disabled=True)
    else:
        button("Confirm", on_click=saving(Commands.confirm, "Confirmed"))
    button("Flip", on_click=saving(Commands.flip, "Flipped"))
    button("Note", on_click=NOTE.open, args=(visit, pair))
    if button("Map", disabled=min(pair.row_a, pair.row_b) < 0):
        go("map", visit.project, a=pair.a, b=pair.b)
    button("Delete", on_click=saving(lambda do, *key: do.remove([key]), "Deleted"))


def _local_time(stamp: str) -> str:
    """Show a time in the visitor's zone. An imported one may be any text, which stays as it is."""
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    try:
        given = datetime.fromisoformat(stamp)
        time = given.astimezone(zone) if given.tzinfo else given
    except (ValueError, OverflowError):
        return stamp
    year = "" if time.year == datetime.now(UTC).year else f" {time.year}"
    return f"{time.day} {time:%b}{year}, {time:%H:%M}"
