"""One exchange with the browser: act on its mail, then describe all that it should show.

Nothing here touches Streamlit, so the whole loop can be tested as a function.
"""

import json
from typing import Any

import numpy as np

from pairloom.project import Pair, Project, Snapshot
from pairloom.project.cache import content_key
from pairloom.project.derived import Layout
from pairloom.ui.map import events, lesson, paint, panels, selection
from pairloom.ui.map.desk import Desk
from pairloom.ui.map.focus import rows_in
from pairloom.ui.markup import Html, button, join, tag
from pairloom.ui.text import counted, describe

SAME, BULK, WAITING = 1, 2, 4  # the bits of an edge, as in overlay.js
BULK_SOURCES = frozenset({"group", "apart", "merge", "split", "column"})
NO_ROWS = np.empty(0, np.int32)


def respond(
    project: Project, author: str, desk: Desk, mail: dict[str, Any] | None, guided: bool = False
) -> bytes | None:
    """Return the reply, or None if there are no clusters to show."""
    mail = mail if mail and mail.get("project") == project.id else {}
    posted = mail.get("events", [])
    _catch_up(project, author, desk, posted)
    if desk.failed or desk.snapshot is None or desk.snapshot.source is not project.source:
        return None
    # Until its effect shows, an answer stays in the outbox, where it blocks a second one.
    answers = {event["uid"] for event in posted if desk.busy and event["type"] == "answer"}
    view = mail.get("view", {})
    if view.get("data") != project.source.key:
        view, mail = {}, {**mail, "hover": None}  # they name rows of other data
    header, arrays = _scene(project, desk, view, mail.get("hover"), guided)
    header |= {
        "project": project.id,
        "data": project.source.key,
        "heard": bool(mail),
        "stamp": mail.get("stamp"),
        "acknowledged": [uid for uid in desk.handled if uid not in answers],
        "stuck": len(desk.handled) < len(posted) or desk.busy,
        "answered": any(event["type"] == "answer" for event in posted),
        "jump": desk.jump,
        "controls": _controls(project, desk.snapshot, author, view),
    }
    have = mail.get("have", {})
    return _pack(header, {k: v for k, v in arrays.items() if have.get(k) != header["versions"][k]})


def _catch_up(project: Project, author: str, desk: Desk, posted: list[events.Event]) -> None:
    news, trouble = events.handle(project, author, desk, posted)
    snapshot = desk.clusters_in_time(project)
    desk.news, desk.busy = news or desk.news, snapshot is None
    if snapshot is None:
        desk.say(f"{desk.news} Still forming the clusters. You can wait, or undo.".lstrip())
    elif snapshot is not desk.snapshot:
        editor = project.last_author
        elsewhere = "Updated." if editor in (author, "") else f"{editor} made a change."
        if desk.news or desk.snapshot is None or desk.snapshot.partition is not snapshot.partition:
            desk.say(desk.news)
        desk.turn_to(snapshot, desk.news or elsewhere, own=editor == author)
        desk.news = ""
    if trouble:
        desk.say(trouble, trouble=True)


def _scene(
    project: Project, desk: Desk, view: dict[str, Any], hover: int | None, guided: bool
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    assert desk.snapshot is not None
    current = shown = desk.snapshot
    layout, focus, moved, status = project.layout(), view.get("focus"), desk.moved, desk.status
    selected = desk.memo(
        "rows", _selection_key(current, focus), lambda: rows_in(project, focus, current)
    )
    if view.get("watch") is not None and project.source.truth is not None:
        simulation = lesson.advance(project, desk, view["watch"])
        shown, moved, selected = simulation.snapshot, simulation.moved, NO_ROWS
        panel, status = lesson.panel(project, simulation, view), lesson.STATUS
    else:
        panel = desk.memo(
            "panel",
            (current, desk.question, json.dumps(view)),
            lambda: (
                selection.panel(project, current, view, selected)
                or panels.next_step(project, current, desk.question, view)
            ),
        )
        if view.get("before"):
            shown = current.without_pairs
            moved = np.flatnonzero(shown.labels != current.labels)
            work = "Your work" if current.kept else "The pairs"
            status = f"The clusters without any pairs. {work} moved {counted(len(moved), 'row')}."

    colour_by = paint.chosen(project, view)
    if colour_by != paint.BY_CLUSTER:
        moved = NO_ROWS  # outlines would read as part of the other colouring
    colours = desk.memo(
        "paint",
        (colour_by, project.source.key if colour_by.startswith(paint.BY_COLUMN) else shown),
        lambda: paint.paint(project, shown, colour_by, editable=shown is current),
    )
    arrays = {
        "paint": colours.codes,
        "edges": desk.memo("edges", shown, lambda: _edges(shown)),
        "moved": moved.astype(np.int32),
        "selected": selected.astype(np.int32) if panel.fades else NO_ROWS,
    }
    hovered = desk.memo("hover", (shown, hover), lambda: panels.hover_card(project, shown, hover))
    header = {
        "versions": {name: content_key(a) for name, a in arrays.items()} | {"xy": layout.key},
        "revision": current.revision + 1,
        "pairs": len(current.pairs) + len(current.conflicts),
        "final": layout.final,
        "refining": desk.busy or not (layout.final or layout.failed),
        "keys": colours.keys,
        "captions": desk.memo(
            "names", (shown, layout.key), lambda: paint.captions(project, shown, layout.xy)
        ),
        "question": panel.question,
        "ringed": panel.ringed,
        "emphasis": [_edge(pair, 0) for pair in panel.emphasis],
        "advance": panel.advance,
        "hover": hover,
        "html": {
            "panel": panel.html,
            "notes": desk.memo("notes", current, lambda: _notes(current)),
            "legend": colours.legend,
            "guide": lesson.guide(project, current, desk) if guided else "",
            "status": _status(status, desk.trouble, len(moved), current),
            "progress": _progress(layout),
            "hover-row": hovered,
            "colour-by": desk.memo("columns", project.source.key, lambda: paint.choices(project)),
        },
    }
    return header, arrays | {"xy": layout.xy.astype(np.float32, copy=False)}


def _selection_key(snapshot: Snapshot, focus: dict[str, Any] | None) -> tuple[object, ...]:
    """A search or a lasso stays the same set of rows when the clusters change."""
    by_cluster = focus is not None and focus.get("kind") not in ("row", "search", "lasso")
    return json.dumps(focus), snapshot if by_cluster else id(snapshot.ids)


def _edge(pair: Pair, flags: int) -> tuple[int, int, int]:
    return pair.row_a, pair.row_b, flags | SAME * pair.same


def _edges(snapshot: Snapshot) -> np.ndarray:
    edges = [_edge(pair, BULK * (pair.source in BULK_SOURCES)) for pair in snapshot.pairs]
    edges += [_edge(conflict.pair, WAITING) for conflict in snapshot.conflicts]
    return np.array(edges, dtype=np.int32)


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


def _progress(layout: Layout) -> Html:
    if layout.final:
        return Html()
    if layout.failed:
        return tag("span", f"This is the draft map, as the finished one failed. {layout.message}")
    bar = tag("progress", value=f"{layout.share:.2f}")  # an animated one repaints without end
    return tag("span", "Draft map, ready to click. Refining it", bar, title=layout.message)


def _controls(
    project: Project, snapshot: Snapshot, author: str, view: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    asked = snapshot.n_clusters
    controls: dict[str, dict[str, Any]] = {
        ".n-clusters": {"value": len(snapshot.sizes) if asked == "auto" else asked},
        ".automatic": {"checked": asked == "auto"},
        ".paper": {"checked": snapshot.method == "paper"},
        ".count-word": {"textContent": "Clusters (auto)" if asked == "auto" else "Clusters"},
        ".colour-by": {"value": paint.chosen(project, view)},
        ".before": {"checked": bool(view.get("before"))},
        ".watch": {"hidden": project.source.truth is None},
    }
    for word, edit in [("Undo", project.next_undo(author)), ("Redo", project.next_redo(author))]:
        # Never disabled: a key pressed right after a click must count before the reply arrives.
        title = f"{word} {describe(edit.kind)}" if edit else f"Nothing to {word.lower()}"
        controls[f".{word.lower()}"] = {"title": title, "value": "" if edit else "idle"}
    return controls


def _pack(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> bytes:
    listed = [(name, array.dtype.name, array.nbytes) for name, array in arrays.items()]
    text = json.dumps(header | {"arrays": listed}).encode()
    return b"".join(
        [len(text).to_bytes(4, "little"), text, *(a.tobytes() for a in arrays.values())]
    )
