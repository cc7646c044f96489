"""Data: what was done to it, the roles of its columns, and replacing it."""

from pairloom.ui.frame import frame
from pairloom.ui.home import data_page

data_page(frame("Data", needs_clusters=False))
