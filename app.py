"""Home: the examples, your own data, and recent projects."""

from pairloom.ui.frame import frame
from pairloom.ui.home import home_page

home_page(frame("Home", needs_project=False))
