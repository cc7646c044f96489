"""Events from the browser, which sends each again until it hears back. Each is saved once."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pairloom.errors import InputError
from pairloom.project import Commands, Project, StorageError
from pairloom.ui.row_words import in_words
from pairloom.ui.text import describe

Event = dict[str, Any]
Apply = Callable[[Commands, Event], str]
"""Does what an event asks, and returns the words for it."""
UNKNOWN = "That action is not known. Reload the page."


class Receipt(NamedTuple):
    news: str | None
    """The last words for what was done; None if no event was."""
    trouble: str


@dataclass
class Inbox:
    saved: dict[str, bool] = field(default_factory=dict)
    """The events of the last mail that were dealt with: whether each was saved, or refused."""

    def save(self, project: Project, author: str, events: list[Event], apply: Apply) -> Receipt:
        """Take events in order. One that the file cannot take stops the rest, to come again."""
        known, self.saved = self.saved, {}
        news, trouble = None, ""
        for event in events:
            uid, saved = event["uid"], known.get(event["uid"], True)
            try:
                if uid not in known and not project.has_edit(uid):
                    news = _do(Commands(project, author, uid), event, apply) or news or ""
            except StorageError as error:
                return Receipt(news, f"{error} Your clicks are kept here until they can be saved.")
            except InputError as error:
                trouble, saved = in_words(project, error), False
            except Exception:  # left unanswered, it would come back and block every later click
                logging.getLogger(__name__).exception("The event %r failed", event.get("type"))
                trouble, saved = "That could not be done, and nothing was changed.", False
            self.saved[uid] = saved
        return Receipt(news, trouble)


def _do(do: Commands, event: Event, apply: Apply) -> str:
    if event["type"] in ("undo", "redo"):
        edit, verb = (do.undo(), "Undid") if event["type"] == "undo" else (do.redo(), "Redid")
        return f"{verb} {describe(edit.kind)}." if edit else ""
    if event.get("data") != do.project.source.key:  # its row numbers are of other data
        raise InputError("The data was changed just before that click. Please make it again.")
    return apply(do, event)
