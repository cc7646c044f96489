"""Dialogs that outlive a rerun."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from pairloom.ui.frame import Visit
from pairloom.ui.state import forget, remember


class Dialog:
    """A dialog that stays open through reruns. The page behind it waits until it closes."""

    def __init__(self, title: str, width: Literal["small", "medium", "large"] = "small") -> None:
        self.title, self.width = title, width

    def open(self, visit: Visit, subject: object) -> None:
        _held().update(title=self.title, project=visit.project_id, subject=subject)

    def close(self) -> None:
        forget("dialog")

    def draw(self, visit: Visit, body: Callable[[Visit, Any], None]) -> None:
        held = _held()
        if (held.get("title"), held.get("project")) == (self.title, visit.project_id):
            held["drawn"] = True
            dialog = st.dialog(self.title, width=self.width, on_dismiss=self.close)
            dialog(body)(visit, held["subject"])

    @staticmethod
    def start_run() -> None:
        _held().pop("drawn", None)

    @staticmethod
    def is_showing() -> bool:
        """Tell whether the latest run drew a dialog."""
        return "drawn" in _held()


def _held() -> dict[str, Any]:
    return remember("dialog", dict)
