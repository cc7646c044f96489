"""The sets of rows that can be compared, and the choice of two."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import streamlit as st

from pairloom.insight.suggested_names import suggested_names
from pairloom.insight.themes import given_themes
from pairloom.project import ASIDE, Snapshot
from pairloom.ui.frame import Visit
from pairloom.ui.row_html import cluster_label
from pairloom.ui.shared_selection import Selection, selection
from pairloom.ui.state import remember

REST, SELECTION, EARLIER, THEME = "rest", "selection", "earlier", "theme:"


class Side(NamedTuple):
    name: str
    rows: np.ndarray


@dataclass
class Selections:
    """The last two that were brought to the page."""

    latest: Selection = field(default_factory=Selection)
    earlier: Selection = field(default_factory=Selection)


def choose_sides(visit: Visit, snapshot: Snapshot) -> tuple[Side, Side]:
    """Draw the two choosers. They start from the address's `a` and `b`, and keep it current."""
    held = remember(f"compared:{visit.project_id}:{snapshot.source.version}", Selections)
    if len((now := selection(visit.project)).rows) and now.stamp != held.latest.stamp:
        held.latest, held.earlier = now, held.latest
    selected = {
        SELECTION: ("Selected rows", held.latest),
        EARLIER: ("Earlier selection", held.earlier),
    }
    sets = {key: Side(name, each.rows) for key, (name, each) in selected.items() if len(each.rows)}
    suggestions, themes = suggested_names(snapshot), given_themes(snapshot)
    labels = {key: side.name for key, side in sets.items()}
    labels |= {str(each): cluster_label(snapshot, suggestions, each) for each in snapshot.sizes}
    labels |= {THEME + theme.name: f"Theme: {theme.name}" for theme in themes}

    def side(key: str) -> Side:
        if key.isdecimal():
            return Side(snapshot.name_of(int(key)), snapshot.members(int(key)))
        for theme in themes:
            if key == THEME + theme.name:
                return Side(theme.name, np.flatnonzero(np.isin(snapshot.labels, theme.clusters)))
        return sets[key]

    first = side(_choose("Compare", "a", labels))
    second = _choose("With", "b", {REST: "All other rows", **labels})
    rest = np.setdiff1d(np.flatnonzero(snapshot.labels != ASIDE), first.rows, assume_unique=True)
    return first, Side("All other rows", rest) if second == REST else side(second)


def _choose(label: str, parameter: str, labels: dict[str, str]) -> str:
    keys, asked = list(labels), st.query_params.get(parameter)
    index = keys.index(asked) if asked in keys else 0
    chosen = st.selectbox(
        label, keys, index, labels.__getitem__, f"side-{parameter}", width="stretch"
    )
    if chosen != asked:
        st.query_params[parameter] = chosen
    return chosen
