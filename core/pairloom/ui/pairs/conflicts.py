"""Pairs that cannot all hold, one contradiction at a time, with a choice of the link to drop."""

import streamlit as st

from pairloom.project import Conflict, Pair, Snapshot
from pairloom.ui.frame import Visit
from pairloom.ui.markup import tag
from pairloom.ui.page_parts import current_page, save
from pairloom.ui.pairs.lines import line, pair_html, pair_name
from pairloom.ui.row_words import conflict_in_words, pair_in_words

LINKS_PER_PAGE = 8


def conflict_panel(visit: Visit, snapshot: Snapshot) -> None:
    conflicts = snapshot.conflicts
    if not conflicts:
        return
    part, conflict_chooser = current_page(len(conflicts), 1, "conflicts")
    conflict = conflicts[part.start]
    place = f"{part.stop:,} of {len(conflicts):,}" if len(conflicts) > 1 else ""
    what = conflict_in_words(visit.project, conflict)
    advice = f"{what} Drop the link that is wrong; until then the earlier ones apply."
    if not conflict.chain:
        advice = f"{what} Drop it, or move its rows on the map; until then it is not used."
    with st.container(border=True, gap="xsmall", key="conflict"):
        title = tag("h3", _title(conflict), tag("small.muted", place))
        st.html(tag("div.conflict", title, tag("p", advice)))
        links = _along_chain(conflict)
        part, link_chooser = current_page(len(links), LINKS_PER_PAGE, pair_name(conflict.pair))
        with st.container(gap=None):
            for stored, shown in links[part]:
                with line(f"link-{pair_name(stored)}"):
                    flags = ["contradicts"] if stored == conflict.pair else []
                    st.html(pair_html(visit.project, snapshot, shown, flags))
                    key = f"drop-{pair_name(stored)}"
                    st.button("Drop this link", key, on_click=_drop, args=(visit, stored))
        link_chooser()
        conflict_chooser()


def _title(conflict: Conflict) -> str:
    if not conflict.chain:
        return "This pair goes against the clusters"
    if not conflict.is_disagreement:
        return "These pairs contradict each other"
    *others, last = dict.fromkeys(link.author for link in conflict.links)
    return f"Disagreement between {', '.join(others)} and {last}"


def _along_chain(conflict: Conflict) -> list[tuple[Pair, Pair]]:
    """Return each link as stored, and turned to start where the one before it ends."""
    if not conflict.chain:
        return [(conflict.pair, conflict.pair)]
    starts = [*conflict.chain[:-1], conflict.chain[0]]
    return [
        (link, link._replace(a=link.b, b=link.a, row_a=link.row_b, row_b=link.row_a))
        if link.a != start
        else (link, link)
        for link, start in zip(conflict.links, starts, strict=True)
    ]


def _drop(visit: Visit, pair: Pair) -> None:
    news = f"Dropped the {pair_in_words(visit.project, pair)}."
    save(visit, lambda do: do.remove([pair[:3]]), news)
