"""What the pages made of Streamlit's own widgets have in common."""

from pairloom.ui.page_parts.dialog import Dialog
from pairloom.ui.page_parts.layout import current_page, empty_state, heading, load_styles
from pairloom.ui.page_parts.saving import attempt, feedback, report_back, save, undo_and_redo

__all__ = [
    "Dialog",
    "attempt",
    "current_page",
    "empty_state",
    "feedback",
    "heading",
    "load_styles",
    "report_back",
    "save",
    "undo_and_redo",
]
