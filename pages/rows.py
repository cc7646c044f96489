"""The rows: filter, sort and search them, then label, move or set aside a selection."""

from pairloom.ui.frame import frame
from pairloom.ui.row_browser import rows_page

rows_page(frame("Rows"))
