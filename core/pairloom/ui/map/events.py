"""What each event from the browser does to the project."""

import logging
from itertools import accumulate
from typing import Any

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.errors import InputError
from pairloom.project import Change, Link, Project, Setting, Skip, StorageError, Unlink, gestures
from pairloom.ui.map.desk import Desk
from pairloom.ui.map.focus import checked_row, rows_in
from pairloom.ui.text import counted, describe, kind_name

Event = dict[str, Any]


def handle(project: Project, author: str, desk: Desk, events: list[Event]) -> tuple[str, str]:
    """Save each event exactly once, in order. Return what was done last, and any trouble.

    A refused event counts as handled. One that could not be saved does not, so it comes again.
    """
    done, desk.handled = set(desk.handled), []
    news = trouble = ""
    for place, event in enumerate(events):
        try:
            if event["uid"] not in done and not project.has_edit(event["uid"]):
                if not _needs_clusters(event) or desk.clusters_in_time(project):
                    news = _apply(project, author, event)
                elif withdrawn := _withdrawn(events[place:]):
                    done |= withdrawn
                else:
                    break
        except StorageError as error:
            return news, f"{error} Your clicks are kept here until it can be saved."
        except InputError as error:
            trouble = str(error)
        except Exception:  # left unacknowledged, it would come back and block every later click
            logging.getLogger(__name__).exception("An event from the map failed")
            trouble = "That could not be done, and nothing was changed."
        desk.handled.append(event["uid"])
    return news, trouble


def _needs_clusters(event: Event) -> bool:
    return "a" not in event and event["type"] not in ("undo", "redo")


def _withdrawn(events: list[Event]) -> set[str]:
    """Return the first events, if the undos among them take all the others back."""
    standing = accumulate(-1 if event["type"] == "undo" else 1 for event in events)
    end = next((place + 1 for place, count in enumerate(standing) if count == 0), 0)
    return {event["uid"] for event in events[:end]}


def _apply(project: Project, author: str, event: Event) -> str:
    if event["type"] == "undo":
        edit = project.undo(author, event["uid"])
        return f"Undid {describe(edit.kind)}." if edit else ""
    if event["type"] == "redo":
        edit = project.redo(author, event["uid"])
        return f"Redid {describe(edit.kind)}." if edit else ""
    if event.get("data") != project.source.key:
        raise InputError("The data was changed just before that click. Please make it again.")
    kind, changes, news = (_on_pair if "a" in event else _on_clusters)(project, author, event)
    project.commit(author, kind, changes, event["uid"])
    return news if changes else ""


def _on_pair(project: Project, author: str, event: Event) -> tuple[str, list[Change], str]:
    """These need no clustering, so a burst of clicks is saved first and solved once."""
    a, b = (project.ids[checked_row(project, event[end])] for end in "ab")
    match event:
        case {"type": "link", "same": bool(same)}:
            changes = gestures.link(project.state, author, a, b, same)
            return "pair", changes, f"{kind_name(same)} added."
        case {"type": "answer", "same": bool(same)}:
            changes = gestures.link(project.state, author, a, b, same, "question")
            return "answer", changes, f"Answered “{'same' if same else 'different'}”."
        case {"type": "answer"}:
            return "skip", [Skip(a, b)], "Skipped."
        case {"type": "flip", "same": bool(same)}:
            changes = [Unlink(a, b, same), Link(a, b, not same)]
            return "pair", changes, f"Changed to a {kind_name(not same).lower()}."
        case {"type": "remove", "same": bool(same)}:
            return "remove", [Unlink(a, b, same)], f"{kind_name(same)} removed."
    raise InputError("That action is not known. Reload the page.")


def _on_clusters(project: Project, author: str, event: Event) -> tuple[str, list[Change], str]:
    now, rows = project.snapshot(), rows_in(project, event.get("rows"))
    many = counted(len(rows), "row")
    match event:
        case {"type": "count", "step": int(step)}:
            asked = now.state.n_clusters
            return _count(
                project, str((asked if isinstance(asked, int) else len(now.sizes)) + step)
            )
        case {"type": "count", "value": str(typed)}:
            return _count(project, typed)
        case {"type": "automatic", "value": bool(on)}:
            return _count(project, "auto" if on else str(len(now.sizes)))
        case {"type": "paper", "value": bool(on)}:
            news = f"Using the {'paper’s method as printed' if on else 'usual method'}."
            return "method", [Setting("method", "paper" if on else "default")], news
        case {"type": "name", "cluster": int(cluster), "value": str(text)}:
            return "name", gestures.name(now, cluster, text), "Name saved."
        case {"type": "group"}:
            return "group", gestures.group(now, rows), f"Grouped {many}."
        case {"type": "apart", "kept": kept}:
            changes = gestures.keep_apart(now, rows_in(project, kept), rows)
            return "apart", changes, "The two selections are kept apart."
        case {"type": "aside"}:
            return "aside", gestures.set_aside(now, rows), f"Set {many} aside."
        case {"type": "restore"}:
            rows = rows[~now.blank[rows]]
            news = f"Put {counted(len(rows), 'row')} back."
            return "restore", gestures.set_aside(now, rows, aside=False), news
        case {"type": "merge", "cluster": int(cluster), "value": str(other)}:
            return "merge", gestures.merge(now, author, cluster, int(other)), "Clusters merged."
        case {"type": "split", "cluster": int(cluster)}:
            return "split", gestures.split(now, author, cluster), "Cluster split."
        case {"type": "move", "value": str(cluster)}:
            changes = gestures.move(now, author, int(rows[0]), int(cluster))
            return "move", changes, f"Row put in {now.name_of(int(cluster))}."
    raise InputError("That action is not known. Reload the page.")


def _count(project: Project, typed: str) -> tuple[str, list[Change], str]:
    most, typed = min(len(project.ids), MAX_CLUSTERS), typed.strip().lower()
    if typed == "auto":
        return "count", [Setting("n_clusters", "auto")], "The number of clusters is now automatic."
    if not (typed.isdecimal() and len(typed) < 9 and 1 <= int(typed) <= most):
        raise InputError(f"The number of clusters must be a whole number from 1 to {most}.")
    return (
        "count",
        [Setting("n_clusters", int(typed))],
        f"Asked for {counted(int(typed), 'cluster')}.",
    )
