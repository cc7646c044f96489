"""One round with the browser: save its events, each once, and send the parts that it lacks."""

import json
import logging
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from pairloom.errors import InputError
from pairloom.project import Commands, Project, Snapshot, StorageError
from pairloom.project.cache import content_key
from pairloom.ui.markup import Html
from pairloom.ui.row_words import in_words
from pairloom.ui.sheet.controls import row_detail, undo_and_redo
from pairloom.ui.text import describe

Event = dict[str, Any]
View = dict[str, Any]
PATIENCE_SECONDS = 5.0
UNKNOWN = "That action is not known. Reload the page."


@dataclass
class Drawing:
    parts: dict[str, Html]
    """By the `data-part` that each fills. The first is "page", which holds the others."""
    view: View
    """What was asked for, with whatever was left open or has become impossible settled."""
    facts: dict[str, Any] = field(default_factory=dict)
    """What the page's script needs to know."""


class Page(Protocol):
    LINK_KEYS: tuple[str, ...]

    def linked_view(self, query: Mapping[str, str]) -> View:
        """Return the view that a link from another page asks for."""

    def apply(self, do: Commands, event: Event) -> str:
        """Do what an event asks, and return the words for it."""

    def draw(self, project: Project, snapshot: Snapshot, view: View) -> Drawing:
        """Called for every message, so it should remember what is slow."""


@dataclass
class Exchange:
    project_id: str
    name: str
    page: Page
    status: str = ""
    trouble: bool = False
    _saved: dict[str, bool] = field(default_factory=dict)
    """The events of the last mail that were dealt with: whether each was saved, or refused."""
    _link: dict[str, Any] | None = None
    _snapshot: Snapshot | None = None

    def follow_link(self, query: Mapping[str, str]) -> None:
        self._link = {"uid": uuid.uuid4().hex, "view": self.page.linked_view(query)}

    def respond(self, project: Project, author: str, mail: dict[str, Any]) -> dict[str, Any] | None:
        """Return the reply, or None if there are no clusters to show."""
        mail = mail if mail.get("project") == project.id else {}
        events = mail.get("events", [])
        self._save(project, author, events)
        try:
            ready = project.prepare_within(PATIENCE_SECONDS, eager=True)
        except Exception:  # `frame` tries again, and reports it
            return None
        snapshot = self._snapshot = ready or self._snapshot
        if snapshot is None or snapshot.source is not project.source:
            return None
        data = _data_version(project)
        view = mail.get("view", {}) if mail.get("data") == data else {}
        if self._link and mail.get("followed") == self._link["uid"]:
            self._link = None
        view = self._link["view"] if self._link else view
        drawing = self.page.draw(project, snapshot, view)
        parts = drawing.parts | {
            "steps": undo_and_redo(project, author),
            "detail": row_detail(project, view.get("open")),
        }
        versions = {name: content_key(html)[:12] for name, html in parts.items()}
        have, stuck = mail.get("have", {}), len(self._saved) < len(events)
        return {
            "page": self.name,
            "project": project.id,
            "data": data,
            "serial": mail.get("serial"),
            "link": self._link and self._link["uid"],
            "view": drawing.view,
            "facts": drawing.facts,
            "versions": list(versions.items()),
            "parts": {name: parts[name] for name in parts if have.get(name) != versions[name]},
            "saved": self._saved,
            "stuck": stuck,
            "busy": not ready,
            "status": self.status if ready else "Still forming the clusters. Wait, or undo.",
            "trouble": self.trouble,
            "leaving": None if stuck else mail.get("leaving"),
        }

    def _save(self, project: Project, author: str, events: list[Event]) -> None:
        """A refused event counts as dealt with. One that could not be saved comes again."""
        known, self._saved, troubles = self._saved, {}, []
        for event in events:
            uid, saved = event["uid"], known.get(event["uid"], True)
            try:
                if uid not in known and not project.has_edit(uid):
                    self.status = self._apply(Commands(project, author, uid), event)
                    self.trouble = False
            except StorageError as error:
                troubles.append(f"{error} Your clicks are kept here until they can be saved.")
                break
            except InputError as error:
                troubles.append(in_words(project, error))
                saved = False
            except Exception:  # left unanswered, it would come back and block every later click
                logging.getLogger(__name__).exception("Could not do %s", json.dumps(event)[:200])
                troubles.append("That could not be done, and nothing was changed.")
                saved = False
            self._saved[uid] = saved
        if troubles:
            self.status, self.trouble = troubles[-1], True

    def _apply(self, do: Commands, event: Event) -> str:
        if event["type"] in ("undo", "redo"):
            edit, verb = (do.undo(), "Undid") if event["type"] == "undo" else (do.redo(), "Redid")
            return f"{verb} {describe(edit.kind)}." if edit else ""
        if event.get("data") != _data_version(do.project):
            raise InputError("The data was changed just before that click. Please make it again.")
        return self.page.apply(do, event)


def _data_version(project: Project) -> str:
    return f"{project.source.version}:{project.source.key}"
