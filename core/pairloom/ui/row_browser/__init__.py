"""The Rows page: every row, to filter, sort, search, select and then label, move or set aside."""

from pairloom.ui.frame import Visit
from pairloom.ui.row_browser.page import RowsPage
from pairloom.ui.sheet import show_sheet


def rows_page(visit: Visit) -> None:
    show_sheet(visit, "rows", RowsPage)
