"""Each event from the browser, turned into one command."""

import logging
from typing import Any

import numpy as np

from pairloom.errors import InputError
from pairloom.project import Commands, Project, StorageError
from pairloom.project.redrawing import redraw
from pairloom.ui.map.focus import checked_row
from pairloom.ui.map.guide import LABELS_OFFERED
from pairloom.ui.map.name_field import as_known
from pairloom.ui.map.session import MapSession
from pairloom.ui.row_words import in_words
from pairloom.ui.text import counted, describe, kind_name

Event = dict[str, Any]
UNKNOWN = "That action is not known. Reload the page."


def handle(
    project: Project, author: str, session: MapSession, events: list[Event]
) -> tuple[str, str]:
    """Save each event exactly once, in order. Return what was done last, and any trouble.

    A refused event counts as handled. One that could not be saved does not, so it comes again.
    """
    done, session.handled = set(session.handled), []
    news = trouble = ""
    for event in events:
        try:
            if event["uid"] not in done and not project.has_edit(event["uid"]):
                changed, words = _apply(Commands(project, author, event["uid"]), session, event)
                news = words if changed else news
        except StorageError as error:
            return news, f"{error} Your clicks are kept here until it can be saved."
        except InputError as error:
            trouble = in_words(project, error)
        except Exception:  # left unacknowledged, it would come back and block every later click
            logging.getLogger(__name__).exception("An event from the map failed")
            trouble = "That could not be done, and nothing was changed."
        session.handled.append(event["uid"])
    return news, trouble


def _apply(do: Commands, session: MapSession, event: Event) -> tuple[bool, str]:
    if event["type"] in ("undo", "redo"):
        edit, verb = (do.undo(), "Undid") if event["type"] == "undo" else (do.redo(), "Redid")
        return bool(edit), f"{verb} {describe(edit.kind)}." if edit else ""
    if event.get("data") != do.project.source.key:
        raise InputError("The data was changed just before that click. Please make it again.")
    if "a" in event:
        return _on_pair(do, event)
    if "row" in event:
        return _on_name_answer(do, event, checked_row(do.project, event["row"]))
    if "rows" in event:
        return _on_rows(do, session, event)
    return _on_cluster(do, event) if "cluster" in event else _on_settings(do, event)


def _on_pair(do: Commands, event: Event) -> tuple[bool, str]:
    a, b = (do.project.ids[checked_row(do.project, event[end])] for end in "ab")
    match event:
        case {"type": "link", "same": bool(same)}:
            return do.link(a, b, same), f"{kind_name(same)} added."
        case {"type": "answer", "same": bool(same)}:
            return do.answer(a, b, same), f"Answered “{'same' if same else 'different'}”."
        case {"type": "answer"}:
            return do.answer(a, b, None), "Skipped."
        case {"type": "flip", "same": bool(same)}:
            return do.flip(a, b, same), f"Changed to a {kind_name(not same).lower()}."
        case {"type": "remove", "same": bool(same)}:
            return do.remove([(a, b, same)]), f"{kind_name(same)} removed."
    raise InputError(UNKNOWN)


def _on_name_answer(do: Commands, event: Event, row: int) -> tuple[bool, str]:
    match event:
        case {"type": "answer", "value": str(typed)}:
            return _label(do, np.array([row]), typed)
        case {"type": "answer", "cluster": int(cluster)}:
            if not (name := do.project.clustering().names.get(cluster)):
                raise InputError("That name was taken away just now. Please answer again.")
            return _label(do, np.array([row]), name)
        case {"type": "answer", "none": list(clusters)}:
            return do.none_of(row, clusters), "Answered “none of these”."
        case {"type": "answer"}:
            return do.skip_row(row), "Skipped."
    raise InputError(UNKNOWN)


def _label(do: Commands, rows: np.ndarray, typed: str) -> tuple[bool, str]:
    """The browser's list of names may be a moment behind a colleague's new one."""
    names = do.project.clustering().names.values()
    name = as_known(typed, names)
    new = "" if name in names else ", a new name"
    return do.label(rows, name), f"Labelled {counted(len(rows), 'row')} “{name}”{new}."


def _on_rows(do: Commands, session: MapSession, event: Event) -> tuple[bool, str]:
    rows = session.rows_in(do.project, event["rows"])
    now, many = do.project.clustering(), counted(len(rows), "row")
    match event:
        case {"type": "group"}:
            return do.group(rows), f"Grouped {many}."
        case {"type": "apart", "kept": kept}:
            changed = do.keep_apart(session.rows_in(do.project, kept), rows)
            return changed, "The two selections are kept apart."
        case {"type": "label", "value": str(typed)}:
            return _label(do, rows, typed)
        case {"type": "aside"}:
            return do.set_aside(rows), f"Set {many} aside."
        case {"type": "restore"}:
            return do.put_back(rows), f"Put {counted(int(now.aside[rows].sum()), 'row')} back."
        case {"type": "move", "value": str(cluster)}:
            return do.move(rows, int(cluster)), f"Put {many} in {now.name_of(int(cluster))}."
    raise InputError(UNKNOWN)


def _on_cluster(do: Commands, event: Event) -> tuple[bool, str]:
    match event:
        case {"type": "name", "cluster": int(cluster), "value": str(text)}:
            return do.name(cluster, text), "Name saved."
        case {"type": "merge", "cluster": int(cluster), "value": str(other)}:
            return do.merge(cluster, int(other)), "Clusters merged."
        case {"type": "split", "cluster": int(cluster)}:
            return do.split(cluster), "Cluster split."
        case {"type": "lock", "cluster": int(cluster)}:
            return do.lock(cluster), "Cluster locked."
        case {"type": "unlock", "cluster": int(cluster)}:
            return do.unlock(cluster), "Cluster unlocked."
    raise InputError(UNKNOWN)


def _on_settings(do: Commands, event: Event) -> tuple[bool, str]:
    now = do.project.clustering()
    match event:
        case {"type": "count", "step": int(step)}:
            asked = now.n_clusters
            return _count(do, (asked if isinstance(asked, int) else len(now.sizes)) + step)
        case {"type": "count", "value": str(typed)}:
            typed = typed.strip().lower()
            return _count(do, int(typed) if typed.isdecimal() and len(typed) < 9 else typed)
        case {"type": "automatic", "value": bool(on)}:
            return _count(do, "auto" if on else len(now.sizes))
        case {"type": "paper", "value": bool(on)}:
            words = f"Using the {'paper’s method as printed' if on else 'usual method'}."
            return do.set_method("paper" if on else "default"), words
        case {"type": "recluster"}:
            return do.recluster(), "Re-clustered."
        case {"type": "redraw"}:
            redraw(do.project)
            return False, ""
        case {"type": "take_labels" | "leave_labels"} if column := now.source.schema.label_column:
            taken = event["type"] == "take_labels" and do.label_from(column)
            do.project.put_result(LABELS_OFFERED, column)
            return taken, f"Took “{column}” as labels."
    raise InputError(UNKNOWN)


def _count(do: Commands, wanted: int | str) -> tuple[bool, str]:
    changed = do.set_count(wanted)
    if isinstance(wanted, int):
        return changed, f"Asked for {counted(wanted, 'cluster')}."
    return changed, "The number of clusters is now automatic."
