"""Clicks that the project's file could not take. They are kept, and saved as soon as it can."""

from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from pairloom.errors import InputError
from pairloom.project import StorageError
from pairloom.ui.state import remember
from pairloom.ui.text import plain


@dataclass
class Unsaved:
    actions: list[tuple[Callable[[], object], str]] = field(default_factory=list)
    """Each with what to say once it is done."""
    saving: bool = False
    refusal: str = ""

    def add(self, action: Callable[[], object], news: str) -> None:
        # A button that seems dead gets pressed again.
        if not (news and self.actions and self.actions[-1][1] == news):
            self.actions.append((action, news))

    def save(self) -> str:
        """Do the actions in order, and return the news of the last. Raise what stops them."""
        news, self.saving = "", True
        try:
            while self.actions:
                action, news = entry = self.actions.pop(0)
                try:
                    action()
                except StorageError:
                    self.actions.insert(0, entry)
                    raise
        finally:
            self.saving = False
        return news

    def retry(self) -> bool:
        """Tell whether nothing is left waiting."""
        try:
            self.save()
        except StorageError as error:
            self.refusal = str(error)
        except InputError as error:
            st.toast(plain(error), icon=":material/error:", duration="long")
        return not self.actions


def unsaved(project_id: str) -> Unsaved:
    return remember(f"unsaved:{project_id}", Unsaved)
