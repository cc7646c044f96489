"""All that one visitor's map should show: arrays for the canvas, and HTML for the rest."""

import json
from typing import Any

import numpy as np

from pairloom.project import Project, Snapshot
from pairloom.project.cache import content_key
from pairloom.project.redrawing import redrawn_map
from pairloom.ui.map import conflicts, guide, layouts, paint, panels, questions, selection, watching
from pairloom.ui.map.edges import edge, edges
from pairloom.ui.map.focus import FOLLOW_CLUSTERS
from pairloom.ui.map.session import NO_ROWS, MapSession
from pairloom.ui.markup import Html, button, join, tag
from pairloom.ui.text import counted, describe

View = dict[str, Any]


def scene(
    project: Project, author: str, session: MapSession, view: View, hover: int | None, guided: bool
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """`view` is empty until the browser has said what it is looking at."""
    assert session.snapshot is not None
    current = shown = session.snapshot
    memo, focus, moved, status = session.memo, view.get("focus"), session.moved, session.status
    version = current if focus and focus.get("kind") in FOLLOW_CLUSTERS else current.source.version
    selected = memo(
        "rows", (json.dumps(focus), version), lambda: session.rows_in(project, focus, current)
    )
    if view:
        session.selected = selected
        if view.get("ask") in questions.KINDS:
            session.interview.fix_kind(view["ask"])
    suggested, redrawn, simulated = session.hints.names(current), redrawn_map(project), None
    if view.get("watch") is not None and project.source.truth is not None:
        simulation = watching.advance(project, session, view)
        shown, moved, selected = simulation.snapshot, simulation.moved, NO_ROWS
        panel, status = watching.panel(project, simulation, view), watching.STATUS
        redrawn, simulated = session.simulated_map, simulation.n_answers
    else:
        panel = _panel(project, author, session, view, selected, suggested)
    taught = shown
    if view.get("before") and simulated is None:
        shown = current.without_pairs
        moved = np.flatnonzero(shown.labels != current.labels)
        work = "Your work" if current.kept else "The pairs"
        status = f"The clusters without any pairs. {work} moved {counted(len(moved), 'row')}."

    layout = layouts.shown(project.layout(), redrawn, view)
    colour_by, editable = paint.chosen(project, view), shown is current
    if colour_by != paint.BY_CLUSTER:
        moved = NO_ROWS  # outlines would read as part of the other colouring
    by_data = colour_by not in (paint.BY_CLUSTER, paint.BY_CONFIDENCE)
    colours = memo(
        "paint",
        (colour_by, project.source.key if by_data else (shown, tuple(suggested.items()))),
        lambda: paint.paint(project, shown, colour_by, editable, suggested if editable else None),
    )
    every = bool(view.get("allPairs"))
    arrays = {
        "paint": colours.codes,
        "edges": memo(
            "edges", (shown, every, json.dumps(focus)), lambda: edges(shown, selected, every)
        ),
        "moved": moved.astype(np.int32),
        "selected": selected.astype(np.int32) if panel.fades else NO_ROWS,
    }
    progress = session.simulation is not None, session.hints.settled
    header = {
        "versions": {name: content_key(a) for name, a in arrays.items()} | {"xy": layout.key},
        "revision": current.revision + 1,
        "pairs": len(current.pairs) + len(current.conflicts),
        "layout": "redrawn" if layout is redrawn.layout else "final" if layout.final else "draft",
        "refining": session.busy or redrawn.running or not (layout.final or layout.failed),
        "keys": colours.keys,
        "captions": memo(
            "names", (shown, layout.key), lambda: paint.captions(project, shown, layout.xy)
        ),
        "names": sorted(current.names.values(), key=str.casefold),
        "question": panel.question,
        "asks": panel.asks,
        "ringed": panel.ringed,
        "emphasis": [edge(pair) for pair in panel.emphasis],
        "advance": panel.advance,
        "hover": hover,
        "panel": panel.html,
        "controls": _controls(project, current, author, view, layout is redrawn.layout),
        "html": {
            "notes": memo("notes", current, lambda: _notes(current)),
            "legend": colours.legend,
            "guide": guide.guide(project, current, guided, *progress)
            if panel.asks or guided
            else "",
            "status": _status(status, session.trouble, len(moved), current),
            "maps": layouts.corner(layout, redrawn, taught, simulated),
            "hover-row": memo(
                "hover", (shown, hover), lambda: panels.hover_card(project, shown, hover)
            ),
            "genes": join(tag("option", value=g) for g in paint.matching_genes(project, view)),
            "colour-by": memo("columns", project.source.key, lambda: paint.choices(project)),
        },
    }
    return header, arrays | {"xy": layout.xy.astype(np.float32, copy=False)}


def _panel(
    project: Project,
    author: str,
    session: MapSession,
    view: View,
    selected: np.ndarray,
    suggested: dict[int, str],
) -> panels.Panel:
    """Return the panel for what is selected, or else for the next step."""
    now, interview = session.snapshot, session.interview
    assert now is not None
    key = now, json.dumps(view), tuple(suggested.items())
    if found := session.memo(
        "panel",
        key,
        lambda: (
            selection.panel(project, now, view, selected, suggested)
            or conflicts.panel(project, interview.conflicts(now, author), view.get("postponed"))
        ),
    ):
        return found
    question = interview.ask(now)
    return session.memo(
        "question",
        (key, question),
        lambda: questions.panel(project, now, question, interview.kind, suggested),
    )


def _status(words: str, trouble: bool, n_moved: int, snapshot: Snapshot) -> Html:
    if trouble:
        return tag("span.trouble", words)
    return join(tag("span.moved-key") if n_moved else None, words or f"{len(snapshot.ids):,} rows")


def _notes(snapshot: Snapshot) -> Html:
    notes = list(snapshot.notes)
    if snapshot.unmatched:
        unused = counted(len(snapshot.unmatched), "pair")
        notes.append(f"Kept but not used, as a row is missing from the data: {unused}.")
    arrivals = [
        button(f"{counted(int(rows.sum()), noun)}{words}", "small", view={"focus": {"kind": kind}})
        for kind, rows, noun, words in [
            ("new", snapshot.new, "new row", ""),
            ("novel", snapshot.novel, "new row", " unlike any cluster"),
        ]
        if rows.any()
    ]
    return join(
        (tag("p.notice", n) for n in notes), tag("p.arrivals", arrivals) if arrivals else None
    )


def _controls(
    project: Project, snapshot: Snapshot, author: str, view: View, redrawn: bool
) -> dict[str, dict[str, Any]]:
    asked = snapshot.n_clusters
    by_gene = view.get("colourBy") == paint.BY_GENE and project.source.expression is not None
    controls: dict[str, dict[str, Any]] = {
        ".n-clusters": {"value": len(snapshot.sizes) if asked == "auto" else asked},
        ".automatic": {"checked": asked == "auto"},
        ".paper": {"checked": snapshot.method == "paper"},
        ".count-word": {"textContent": "Clusters (auto)" if asked == "auto" else "Clusters"},
        ".colour-by": {"value": paint.BY_GENE if by_gene else paint.chosen(project, view)},
        ".gene": {"hidden": not by_gene, "value": view.get("gene", "")},
        ".before": {"checked": bool(view.get("before"))},
        ".all-pairs": {"checked": bool(view.get("allPairs"))},
        ".watch": {"hidden": project.source.truth is None},
        ".take-labels": {"hidden": not guide.labels_to_take(snapshot)},
        ".swap": {"textContent": f"Show the {'redrawn' if redrawn else 'finished'} map"},
    }
    for word, edit in [("Undo", project.next_undo(author)), ("Redo", project.next_redo(author))]:
        # Never disabled: a key pressed right after a click must count before the reply arrives.
        title = f"{word} {describe(edit.kind)}" if edit else f"Nothing to {word.lower()}"
        controls[f".{word.lower()}"] = {"title": title, "value": "" if edit else "idle"}
    return controls
