"""One round with the browser: save its events, each once, and send the parts that it lacks."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from pairloom.project import Commands, Project, Snapshot
from pairloom.project.cache import content_key
from pairloom.ui.inbox import Event, Inbox
from pairloom.ui.markup import Html
from pairloom.ui.sheet.controls import row_detail, undo_and_redo

View = dict[str, Any]
PATIENCE_SECONDS = 5.0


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
    _inbox: Inbox = field(default_factory=Inbox)
    _link: dict[str, Any] | None = None
    _snapshot: Snapshot | None = None
    _last_mail: dict[str, Any] | None = None

    def follow_link(self, query: Mapping[str, str]) -> None:
        self._link = {"uid": uuid.uuid4().hex, "view": self.page.linked_view(query)}

    def respond(self, project: Project, author: str, mail: dict[str, Any]) -> dict[str, Any] | None:
        """Return the reply, or None if there are no clusters to show."""
        mail = mail if mail.get("project") == project.id else {}
        events = mail.get("events", [])
        news, trouble = self._inbox.save(project, author, events, self.page.apply)
        if trouble or news is not None:
            self.status, self.trouble = trouble or news or "", bool(trouble)
        try:
            ready = project.prepare_within(PATIENCE_SECONDS, eager=True)
        except Exception:  # `frame` tries again, and reports it
            return None
        snapshot = self._snapshot = ready or self._snapshot
        if snapshot is None or snapshot.source is not project.source:
            return None
        data = project.source.key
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
        have, stuck = mail.get("have", {}), len(self._inbox.saved) < len(events)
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
            "saved": self._inbox.saved,
            "stuck": stuck,
            "busy": not ready,
            "status": self.status if ready else "Still forming the clusters. Wait, or undo.",
            "trouble": self.trouble,
            "leaving": None if stuck else self._leaving(mail),
        }

    def _leaving(self, mail: dict[str, Any]) -> dict[str, Any] | None:
        """Streamlit may hand over the same mail again when the visitor comes back."""
        if "leaving" not in mail or mail == self._last_mail:
            return None
        self._last_mail = mail
        return mail["leaving"]
