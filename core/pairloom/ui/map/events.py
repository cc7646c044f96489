"""Each event from the browser, turned into one command."""

import numpy as np

from pairloom.errors import InputError
from pairloom.project import Commands
from pairloom.project.redrawing import redraw
from pairloom.ui.inbox import UNKNOWN, Event
from pairloom.ui.map.focus import checked_row
from pairloom.ui.map.guide import LABELS_OFFERED
from pairloom.ui.map.session import MapSession
from pairloom.ui.row_edits import edit_rows, label_rows
from pairloom.ui.text import counted, kind_name


def apply(session: MapSession, do: Commands, event: Event) -> str:
    """Do what an event asks. Return the words for it, or none if it changed nothing."""
    changed, words = _apply(do, session, event)
    return words if changed else ""


def _apply(do: Commands, session: MapSession, event: Event) -> tuple[bool, str]:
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
            return label_rows(do, np.array([row]), typed, asked=True)
        case {"type": "answer", "cluster": int(cluster)}:
            if not (name := do.project.clustering().names.get(cluster)):
                raise InputError("That name was taken away just now. Please answer again.")
            return label_rows(do, np.array([row]), name, asked=True)
        case {"type": "answer", "none": list(clusters)}:
            return do.none_of(row, clusters), "Answered “none of these”."
        case {"type": "answer"}:
            return do.skip_row(row), "Skipped."
    raise InputError(UNKNOWN)


def _on_rows(do: Commands, session: MapSession, event: Event) -> tuple[bool, str]:
    rows = session.rows_in(do.project, event["rows"])
    match event:
        case {"type": "group"}:
            return do.group(rows), f"Grouped {counted(len(rows), 'row')}."
        case {"type": "apart", "kept": kept}:
            changed = do.keep_apart(session.rows_in(do.project, kept), rows)
            return changed, "The two selections are kept apart."
    return edit_rows(do, event, rows)


def _on_cluster(do: Commands, event: Event) -> tuple[bool, str]:
    match event:
        case {"type": "name", "cluster": int(cluster), "value": str(text)}:
            return do.name(cluster, text), "Name saved."
        case {"type": "merge", "cluster": int(cluster), "value": str(other)}:
            return do.merge(cluster, int(other)), "Clusters merged."
        case {"type": "split", "cluster": int(cluster)}:
            return do.split(cluster), "Cluster split."
        case {"type": "lock", "cluster": int(cluster)}:
            return do.lock(cluster), "Cluster signed off."
        case {"type": "unlock", "cluster": int(cluster)}:
            return do.unlock(cluster), "Cluster reopened."
    raise InputError(UNKNOWN)


def _on_settings(do: Commands, event: Event) -> tuple[bool, str]:
    now = do.project.clustering()
    match event:
        case {"type": "count", "step": int(step)}:
            asked = now.n_clusters
            return _count(do, (asked if isinstance(asked, int) else len(now.sizes)) + step)
        case {"type": "count", "value": str(typed)}:
            typed = typed.strip().lower() or "auto"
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
