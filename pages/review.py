"""Review: correct, name and sign off one cluster at a time."""

from pairloom.ui.frame import frame
from pairloom.ui.review_page import review_page

review_page(frame("Review"))
