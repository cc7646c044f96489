"""The pairs: search and correct them, and settle contradictions."""

from pairloom.ui.frame import frame
from pairloom.ui.pairs import pairs_page

pairs_page(frame("Pairs"))
