"""The Review page: look through one cluster, correct it, name it, sign it off, and go on."""

from pairloom.ui.frame import Visit
from pairloom.ui.review_page.page import ReviewPage
from pairloom.ui.sheet import show_sheet


def review_page(visit: Visit) -> None:
    show_sheet(visit, "review", ReviewPage)
