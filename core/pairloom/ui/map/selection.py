"""The panel for whatever is selected: a row, a pair, a cluster or many rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pairloom.insight.clusters import describe_clusters
from pairloom.insight.row_cards import row_card
from pairloom.numeric.sampling import thinned
from pairloom.project import ASIDE, Pair, Project, Snapshot
from pairloom.ui.map.focus import Focus
from pairloom.ui.map.name_field import name_field
from pairloom.ui.map.paint import row_swatch, swatch
from pairloom.ui.map.panels import Panel, body, link_line, membership, page_link, removal
from pairloom.ui.markup import Html, button, heading, join, tag
from pairloom.ui.row_html import comparison_html, preview, row_html, thumbnail
from pairloom.ui.text import counted, kind_name

LISTED_ROWS, LISTED_NEIGHBOURS, LISTED_PAIRS = 30, 5, 8
FITTING_NAME = 36  # characters that the name's field shows at once
LOCKED = "Rows join or leave a signed-off cluster only when you move them."
WHY_BLANK = (
    "The compared columns are empty here, or hold only a stock answer or words that no other row "
    "has. Such a row joins a cluster only if you move it there."
)


def panel(
    project: Project,
    snapshot: Snapshot,
    view: dict[str, Any],
    rows: np.ndarray,
    suggested: Mapping[int, str] | None = None,
) -> Panel | None:
    """Return the panel for the view's focus, or None if there is none or it is gone."""
    focus, kept = view.get("focus") or {}, view.get("kept")
    match focus:
        case {"kind": "pair"}:
            return _pair(project, snapshot, focus)
        case {"kind": "row"} if not kept:
            return _row(project, snapshot, int(rows[0]), focus)
        case {"kind": "cluster", "cluster": cluster} if len(rows) and not kept and cluster != ASIDE:
            return _cluster(project, snapshot, cluster, rows, (suggested or {}).get(cluster))
        case {"kind": "additions", "cluster": cluster} if len(rows) and not kept:
            return _additions(project, snapshot, cluster, rows)
        case {"kind": kind} if len(rows) or kind == "search":
            return _many(project, snapshot, rows, focus, kept)
    if kept:
        hint = tag("p", "Now lasso, search for or click the rows to keep apart from the first.")
        return Panel(join(heading("Keep apart from…"), hint))
    return None


def _gesture(label: str, event: dict[str, Any], style: str = "", keys: str = "") -> Html:
    """Return a button that acts on the selection and then lets go of it."""
    return button(label, style, keys, event=event, view={"focus": None, "kept": None})


def _cluster_menu(snapshot: Snapshot, prompt: str, but: int, event: dict[str, Any]) -> Html:
    options = [
        tag("option", snapshot.name_of(cluster), value=cluster)
        for cluster in snapshot.clusters
        if cluster != but
    ]
    first = tag("option", prompt, selected="", disabled="")
    does = {"data_event": event, "data_field": "value", "data_view": {"focus": None}}
    menu = tag("select", first, options, aria_label=prompt.rstrip("…"), **does)
    return tag("span.choice", menu, button("Confirm", "primary", do="confirm"))


def _label_as(focus: Focus) -> Html:
    event = {"type": "label", "rows": focus}
    return name_field("Label as", "Label as…", event, view={"focus": None}, keys="enter")


def _elsewhere(*more: Html, compared: object = "selection") -> Html:
    rows = page_link("Open in Rows", "rows", selected=1)
    return tag("div.elsewhere", rows, page_link("Compare", "compare", a=compared), more)


def _row_list(
    project: Project, snapshot: Snapshot, rows: np.ndarray, action: str, sought: str = ""
) -> Html:
    items = []
    for row in rows.tolist():
        card = row_card(project, row)
        gist = preview(card, sought)
        # A picture with nothing else to say is shown as a tile.
        words = tag("span.name", tag("b", card.id), " ", gist) if gist or not card.image else None
        label = [row_swatch(snapshot, row), thumbnail(card), words]
        items.append(tag("li", button(label, "entry", title=gist, do=action, row=row)))
    return tag("ul.rows", items)


def _pairs_of(snapshot: Snapshot, row: int) -> list[Pair]:
    table, waiting = snapshot.pair_table, (conflict.pair for conflict in snapshot.conflicts)
    in_force = table[table.touching(np.array([row]))].records()
    return in_force + [pair for pair in waiting if row in (pair.row_a, pair.row_b)]


def _row(project: Project, snapshot: Snapshot, row: int, focus: Focus) -> Panel:
    cluster = int(snapshot.labels[row])
    pairs = _pairs_of(snapshot, row)
    nearest = snapshot.neighbours(row, LISTED_NEIGHBOURS)
    aside = ("Put back", "restore") if cluster == ASIDE else ("Set aside", "aside")
    similar = [tag("h3", "Most similar rows"), _row_list(project, snapshot, nearest, "visit")]
    html = join(
        heading(membership(snapshot, row)),
        body(
            row_html(project, row),
            [tag("h3", counted(len(pairs), "pair"))] if pairs else None,
            tag("ul.links", (link_line(project, pair) for pair in pairs[-LISTED_PAIRS:])),
            tag("p.aside", WHY_BLANK) if snapshot.blank[row] else similar,
        ),
        _label_as(focus),
        tag(
            "div.actions",
            _cluster_menu(snapshot, "Move to…", cluster, {"type": "move", "rows": focus}),
            None if snapshot.blank[row] else _gesture(aside[0], {"type": aside[1], "rows": focus}),
        ),
    )
    return Panel(html, ringed=row)


def _pair(project: Project, snapshot: Snapshot, focus: Focus) -> Panel | None:
    ends = {focus["a"], focus["b"]}
    for pair in _pairs_of(snapshot, focus["a"]):
        if {pair.row_a, pair.row_b} == ends and focus.get("same", pair.same) == pair.same:
            flip = removal(pair) | {"type": "flip"}
            html = join(
                heading(kind_name(pair.same), tag("small", f" by {pair.author}")),
                tag("p", pair.note) if pair.note else None,
                body(comparison_html(project, pair.row_a, pair.row_b)),
                tag(
                    "div.actions",
                    _gesture("Remove", removal(pair), keys="delete"),
                    _gesture(f"Make it a {kind_name(not pair.same).lower()}", flip),
                ),
            )
            return Panel(html, question=(pair.row_a, pair.row_b), emphasis=[pair])
    return None


def _cluster(
    project: Project, snapshot: Snapshot, cluster: int, rows: np.ndarray, suggestion: str | None
) -> Panel:
    [profile] = [each for each in describe_clusters(project, snapshot) if each.cluster == cluster]
    known = snapshot.names.get(cluster, "")
    name = tag(
        "input.cluster-name",
        value=known,
        placeholder=f"Name cluster {cluster + 1}",
        aria_label="Cluster name",
        data_event={"type": "name", "cluster": cluster},
        data_field="value",
    )
    this: dict[str, Any] = {"cluster": cluster}
    take = {"type": "name", "value": suggestion} | this
    idea = tag("span.name", "Suggested: ", tag("i.suggested", suggestion))
    if locked := cluster in snapshot.locked:
        count, view = len(snapshot.additions(cluster)), {"focus": {"kind": "additions"} | this}
        actions = [
            button("Reopen", event={"type": "unlock"} | this),
            button(f"Review {counted(count, 'likely addition')}", view=view) if count else None,
        ]
    else:
        actions = [
            _cluster_menu(snapshot, "Merge with…", cluster, {"type": "merge"} | this),
            _gesture("Split", {"type": "split"} | this),
            _gesture("Set aside", {"type": "aside", "rows": {"kind": "cluster"} | this}),
            button("Sign off", title=LOCKED, event={"type": "lock"} | this),
        ]
    html = join(
        heading(swatch(cluster), name),
        body(
            tag("p.end", idea, button("Use it", "small", event=take)) if suggestion else None,
            tag("p.whole-name", known) if len(known) > FITTING_NAME else None,
            tag("p.notice", f"Signed off. {LOCKED}") if locked else None,
            [tag("h3", "What sets it apart"), tag("p", profile.summary)]
            if profile.summary
            else None,
            tag("h3", f"{counted(len(rows), 'row')}, such as"),
            _row_list(project, snapshot, np.array(profile.typical), "visit"),
        ),
        tag("div.actions", actions),
        _elsewhere(page_link("Look inside", "clusters", inside=cluster), compared=cluster),
    )
    return Panel(html, fades=True)


def _additions(project: Project, snapshot: Snapshot, cluster: int, rows: np.ndarray) -> Panel:
    """The button carries the rows that are listed, so that nothing unseen is taken in."""
    listed, name = rows[:LISTED_ROWS], snapshot.name_of(cluster)
    move = {
        "type": "move",
        "value": str(cluster),
        "rows": {"kind": "rows", "rows": listed.tolist()},
    }
    html = join(
        heading(counted(len(rows), "likely addition")),
        body(
            tag("p.aside", f"These seem to belong in {name}. Click one to move only that."),
            _row_list(project, snapshot, listed, "visit"),
        ),
        tag("div.actions", _gesture(f"Take in the {len(listed)} listed", move, "must")),
    )
    return Panel(html, fades=True)


def _many(
    project: Project, snapshot: Snapshot, rows: np.ndarray, focus: Focus, kept: Focus | None
) -> Panel:
    if not len(rows):
        return Panel(join(heading("No rows found"), tag("p", "No id or text contains that.")))
    all_aside = (snapshot.labels[rows] == ASIDE).all()
    all_blank = snapshot.blank[rows].all()
    if kept:
        actions = [
            _gesture("Keep apart", {"type": "apart", "rows": focus, "kept": kept}, "cannot", "k")
        ]
    elif all_blank:
        actions = []
    elif all_aside:
        actions = [_gesture("Put back", {"type": "restore", "rows": focus})]
    else:
        actions = [
            _gesture("Group", {"type": "group", "rows": focus}, "must", "g"),
            button("Keep apart from…", view={"kept": focus, "focus": None}),
            _gesture("Set aside", {"type": "aside", "rows": focus}),
            _cluster_menu(snapshot, "Move to…", ASIDE, {"type": "move", "rows": focus}),
        ]
    found = focus["kind"] == "search"
    listed = rows[:LISTED_ROWS] if found else thinned(rows, LISTED_ROWS)
    rest = len(rows) - len(listed)
    which = "found" if found else "with nothing to compare" if all_blank else "selected"
    html = join(
        heading(f"{counted(len(rows), 'row')} {which}"),
        body(
            tag("p.aside", WHY_BLANK) if all_blank else None,
            _row_list(
                project,
                snapshot,
                listed,
                "pick" if found else "visit",
                focus.get("text", "").strip(),
            ),
            tag("p.aside", f"and {rest:,} more") if rest else None,
        ),
        None if kept else _label_as(focus),
        tag("div.actions", actions),
        None if kept else _elsewhere(),
    )
    return Panel(html, fades=True)
